"""What the editor shows of each column."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property

import numpy as np

from sirt_core.survey import (
    DATE,
    ID,
    MAX_ANSWERS,
    MISSING,
    TEXT,
    USUAL_ANSWERS,
    Column,
    ItemName,
    Plan,
    Scale,
    Survey,
    Value,
    answer_groups,
    candidate_for,
    check_keying,
    parse,
    with_outcome,
)
from sirt_widgets.kit.wording import stems_last


@dataclass(frozen=True)
class Answer:
    """One answer, in all its spellings.

    Attributes:
        value: How an argument of `read_survey` names it.
        code: The number that it gets; for the outcome, 1 if it is positive and 0 if not.
    """

    value: str | float
    label: str
    count: int
    code: float | None = None
    missing: bool = False


@dataclass(frozen=True)
class Entry:
    """One column.

    Attributes:
        role: "item", "outcome", "weight", "person" or "ignored".
        answers: Lowest first, then the missing codes. Empty if there are too many to show.
        reason: Why it is ignored.
        flag: "unordered" or "letters" for an item that is set aside until it has an order or a key;
            "nominal" for one that is used in no order; "constant", "reversed", "weak" or "".
        correlation: With the other items.
        has_order: Whether the order of its answers is known. Two answers make an item without.
    """

    name: ItemName
    text: str
    role: str
    distinct: int
    blank: int
    answers: list[Answer] = field(default_factory=list)
    reason: str = ""
    flag: str = ""
    correlation: float | None = None
    reversed: bool = False
    has_order: bool = False

    @property
    def scale(self) -> list[str | float]:
        """The answers that are not missing, in the order shown."""
        return [answer.value for answer in self.answers if not answer.missing]

    @property
    def values(self) -> list[str | float]:
        """The answers, with those that are missing."""
        return [answer.value for answer in self.answers]

    @property
    def order(self) -> list[str | float]:
        """`scale` as `order=` gives it, which is before any reversal."""
        return self.scale[::-1] if self.reversed else self.scale

    @property
    def ranks(self) -> list[str | float]:
        """`order`, however the answers are spelled."""
        return [parse(value).identity for value in self.order]

    @property
    def is_used(self) -> bool:
        """Whether it is an item of the survey."""
        return self.role == "item" and self.flag not in ("unordered", "letters")

    @cached_property
    def meanings(self) -> frozenset[str | float]:
        """The answers that are not missing, however they are spelled."""
        return frozenset(parse(value).identity for value in self.scale)

    def as_dict(self) -> dict[str, object]:
        """`dataclasses.asdict` without its deep copies, which a click on a wide file would feel."""
        own = {each.name: getattr(self, each.name) for each in fields(self)}
        return own | {"answers": [vars(answer) for answer in self.answers]}


def describe(plan: Plan) -> list[Entry]:
    """An entry for each of the table's columns."""
    entries = {column.name: entry_for(plan, column.name) for column in plan.table.columns}
    if plan.scales:
        cells = [plan.table.find(name, "items").spread(s.places) for name, s in plan.scales.items()]
        keying = check_keying(np.array(cells).T)
        for name, correlation, flag in zip(
            plan.scales, keying["correlation"], keying["flag"], strict=True
        ):
            entries[name] = replace(entries[name], correlation=correlation, flag=flag)
    return list(entries.values())


def listed_wording(entries: list[Entry]) -> dict[ItemName, str]:
    """By column, as the list and the figure show it."""
    return stems_last({entry.name: entry.text for entry in entries})


def entry_for(plan: Plan, name: ItemName) -> Entry:
    """One column's entry, without what the other items say of it."""
    column = plan.table.find(name, "column")
    role = plan.special.get(name, "ignored" if name in plan.aside else "item")
    blank = len(column.cells) - int(column.counts.sum())
    entry = Entry(
        name, column.wording, role, len(column.distinct), blank, reason=plan.aside.get(name, "")
    )
    if scale := plan.scales.get(name):
        answers, has_order = _on_scale(column, scale), scale.ordered_by != "chance"
        return replace(entry, answers=answers, reversed=name in plan.reversed, has_order=has_order)
    if scale := plan.nominal.get(name):
        answers = [replace(answer, code=None) for answer in _on_scale(column, scale)]
        return replace(entry, answers=answers, flag="nominal")
    if role == "person" or entry.reason in (ID, DATE, TEXT):
        return entry  # A notebook may be saved with its widgets' state.
    if len(column.distinct) > (MAX_ANSWERS if role in ("item", "outcome") else USUAL_ANSWERS):
        return replace(entry, flag="unordered" * (role == "item"))
    if role == "outcome":
        return replace(entry, answers=_classes(plan, column))
    if role == "item":
        kept = {parse(answer).identity for answer in plan.unclear[name].answers}
        groups = _spellings(value for value in column.values if value.identity in kept)
        flag = "letters" if plan.unclear[name].holds_letters else "unordered"
        return replace(entry, answers=_answers(column, groups), flag=flag)
    return replace(entry, answers=_answers(column, _spellings(column.values)))


def _on_scale(column: Column, scale: Scale) -> list[Answer]:
    groups: list[list[Value]] = [[] for _ in scale.question.codes]
    for value, place in zip(column.values, scale.places, strict=True):
        if place != MISSING:
            groups[place].append(value)
    answers = _answers(column, groups)
    for place, (code, label) in enumerate(
        zip(scale.question.codes, scale.question.labels, strict=True)
    ):
        named = label if isinstance(answers[place].value, str) else answers[place].value
        answers[place] = replace(answers[place], value=named, code=code, label=label)
    return answers


def _classes(plan: Plan, column: Column) -> list[Answer]:
    candidate = candidate_for(plan.table, column, plan.choices)
    answers = _answers(column, groups := answer_groups(candidate)[0])
    no_items = Survey(np.empty((len(column.cells), 0), np.int8), (), plan.table.index)
    try:
        classes = with_outcome(no_items, candidate, plan.choices.positive, plan.choices.cut).classes
    except ValueError:
        return answers  # The editor shows this complaint as what keeps it from making a survey.
    assert classes is not None
    positive = {column.values[cell] for cell in np.unique(column.cells[classes == 1])}
    for place, group in enumerate(groups):
        answers[place] = replace(answers[place], code=int(group[0] in positive))
    return answers


def _spellings(values: Iterable[Value]) -> list[list[Value]]:
    groups: dict[str | float, list[Value]] = {}
    for value in dict.fromkeys(values):
        groups.setdefault(value.identity, []).append(value)
    return sorted(
        groups.values(), key=lambda group: (group[0].number is None, group[0].number or 0)
    )


def _answers(column: Column, groups: list[list[Value]]) -> list[Answer]:
    """An answer for each group of spellings, then a missing code for each other value."""
    counts = dict.fromkeys(column.values, 0)
    for value, count in zip(column.values, column.counts.tolist(), strict=True):
        counts[value] += count
    grouped = {value for group in groups for value in group}
    others = _spellings(value for value in counts if value not in grouped)
    return [
        Answer(
            group[0].plain, group[0].label, sum(map(counts.__getitem__, set(group))), None, missing
        )
        for missing, part in ((False, groups), (True, others))
        for group in part
    ]
