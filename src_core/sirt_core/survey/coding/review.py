"""What shows only when the columns are seen together.

Each step writes what it finds into the columns, as if the file had said so, and the scales are
then found again. So whatever the user says still comes first.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.survey.cells.label_order import (
    is_answer_code,
    is_unsure,
    lacks_a_middle,
    rank_labels,
)
from sirt_core.survey.cells.table import Column
from sirt_core.survey.cells.values import key_of, rank_values
from sirt_core.survey.coding import roles
from sirt_core.survey.coding.anchors import find_anchored, with_ends
from sirt_core.survey.coding.candidate import Candidate
from sirt_core.survey.coding.notes import describe_doubt, describe_lone
from sirt_core.survey.coding.scales import Scale, Unclear
from sirt_core.survey.coding.screening import Company, reason_in_values
from sirt_core.survey.evidence.beside import correlations, some_rows
from sirt_core.survey.evidence.copies import copies
from sirt_core.survey.evidence.derived import derived_items
from sirt_core.survey.evidence.lone import boxes_of_one_choice, lone_items
from sirt_core.survey.evidence.scale_ends import judge_ends
from sirt_core.survey.limits import CROWDED, USUAL_ANSWERS
from sirt_core.survey.question import ItemName
from sirt_core.words import quoted

# "Not sure" is a scale's middle if it has this share of the answers; a way out is rarer.
_MIDDLE_SHARE = 0.1
# A code is no answer everywhere if so many items show it, but not where it is a common answer.
_SEVERAL, _MOST_WITH_NO_ANSWER = 3, 0.25
# Background seldom has so many answers and so many items on its scale, and correlates so with one.
_FEWEST_ALIKE, _CLOSELY_RELATED = 4, 0.3


@dataclass(frozen=True)
class Doubt:
    """Something that the data could not settle. It is noted with the argument that does."""

    note: str


@dataclass(frozen=True)
class Findings:
    """Each column that may be an item, with its scale, or why it has none."""

    n_rows: int
    from_file: bool
    candidates: Mapping[ItemName, Candidate]
    found: Mapping[ItemName, Scale | Unclear | str]

    @cached_property
    def scales(self) -> dict[ItemName, Scale]:
        return {name: each for name, each in self.found.items() if isinstance(each, Scale)}

    @cached_property
    def rows(self) -> slice:
        return some_rows(self.n_rows, len(self.candidates))

    @cached_property
    def values(self) -> Floats:
        """(some people, items), the codes, with NaN for no answer."""
        n_rows = len(range(self.n_rows)[self.rows])
        values = np.empty((n_rows, len(self.scales)), order="F")
        for column, (name, scale) in zip(values.T, self.scales.items(), strict=True):
            codes = np.array([*scale.question.codes, np.nan])[[*scale.places, -1]]
            column[:] = codes[self.candidates[name].column.cells[self.rows]]
        return values

    @property
    def scores(self) -> list[Candidate]:
        """The totals and other numbers that are no items, but that a grade may be cut from."""
        return [
            item
            for name, item in self.candidates.items()
            if self.found[name] in (roles.MEASURE, roles.TOTAL)
            and len(item.column.distinct) <= CROWDED
        ]

    def open_to_review(self) -> list[Candidate]:
        """The columns that are not set aside, and whose answers no one has put in order."""
        return [
            item
            for name, item in self.candidates.items()
            if not (item.order or isinstance(self.found[name], str))
        ]


Step = Callable[[Findings], Iterator[Column | Doubt]]


def words_at_the_ends(findings: Findings) -> Iterator[Column | Doubt]:
    unclear = [c for c in findings.open_to_review() if c.column.name not in findings.scales]
    for scale in find_anchored(unclear):
        columns, shown = with_ends(scale, findings.values, findings.rows)
        yield from columns
        if columns and not shown:
            yield Doubt(
                f"Check which word is which end in {quoted(c.name for c in columns)}: it was taken "
                "from their meaning, since the answers don't show it. If it is wrong, use order=."
            )


def unsure_middles(findings: Findings) -> Iterator[Column | Doubt]:
    items = [item for item in findings.open_to_review() if lacks_a_middle(item.labels)]
    unsure = sum(
        count
        for item in items
        for value, count in zip(item.column.values, item.column.counts.tolist(), strict=True)
        if is_unsure(value.key)
    )
    common = unsure >= _MIDDLE_SHARE * (unsure + sum(item.n_answered for item in items))
    for item in items:
        ranks = {**(rank_labels(item.labels) or {})}
        middle = [value for value in item.column.values if is_unsure(value.key)]
        numbers = item.numbers.answers
        inside = any(numbers and numbers[0] < (v.number or 0) < numbers[-1] for v in middle)
        if middle and (inside or common) and not any(map(middle[0].matches, item.missing)):
            values = [value for value in item.answers if value.key in ranks] + middle
            rising = sorted(
                values, key=lambda v: (v.number or 0) if inside else ranks.get(v.key, 0)
            )
            yield replace(item.column, order=tuple({v.key: v.words for v in rising}.values()))


def codes_of_no_answer(findings: Findings) -> Iterator[Column | Doubt]:
    """A label or a number that stands apart from several scales is no answer in any."""
    apart = Counter(
        value.key or value.number
        for name, scale in findings.scales.items()
        for value in findings.candidates[name].answers
        if value.number in scale.missing and (value.key or (value.number or 0) < 10)
    )
    for item in findings.open_to_review():
        numbers = [value.number for value in item.answers if value.number is not None]
        kept = findings.scales.get(item.column.name)
        doubted = kept.doubted if kept else ()
        codes = {
            value.number: count
            for value, count in item.answers.items()
            if value.number is not None
            and apart[value.key or value.number] >= _SEVERAL
            and (
                value.number < 0
                or value.number in doubted
                or (value.key and value.number in (0, *sorted(numbers)[-2:]))
            )
        }
        still = kept is None or not codes.keys() <= {*kept.missing}
        rare = sum(codes.values()) < _MOST_WITH_NO_ANSWER * item.n_answered
        if codes and still and rare:
            yield replace(item.column, missing=(*item.column.missing, *codes))


def ends_that_are_no_answer(findings: Findings) -> Iterator[Column | Doubt]:
    names = list(findings.scales)
    questions = [
        # Labels of a known scale, and answers that someone put in order, are not in doubt.
        replace(scale.question, codes=())
        if findings.candidates[name].order or rank_labels(findings.candidates[name].labels)
        else scale.question
        for name, scale in findings.scales.items()
    ]
    missing, undecided = judge_ends(findings.values, questions)
    codes: dict[ItemName, list[float]] = {}
    for end in missing:
        for item in end.items:
            codes.setdefault(names[item], []).append(end.code)
    for name, own in codes.items():
        column = findings.candidates[name].column
        yield replace(column, missing=(*column.missing, *own))
    for code in dict.fromkeys(end.code for end in undecided):
        doubted = [names[item] for end in undecided if end.code == code for item in end.items]
        yield Doubt(describe_doubt((code,), doubted))


def questions_despite_their_names(findings: Findings) -> Iterator[Column | Doubt]:
    """Such as "Sex" with the others' labels, or "Country" among other kinds of music."""
    for name, item in findings.candidates.items():
        named = findings.found[name] == roles.reason_in_header(item.column)
        if named and not (item.column.aside or reason_in_values(item)) and _is_like(item, findings):
            yield replace(item.column, is_question=True)


def _is_like(item: Candidate, findings: Findings) -> bool:
    """Whether it is on the others' scale. Bare numbers need their stem, place or answers too."""
    if key_of(item.column.name) in ("female", "male"):
        return False
    worded = [value for value in item.answers if value.key and not is_answer_code(value.key)]
    if worded and rank_values(worded):
        return any(len(item.labels & findings.candidates[n].labels) > 1 for n in findings.scales)
    codes, names = item.numbers.answers, list(findings.candidates)
    alike = {name: scale.question.codes == codes for name, scale in findings.scales.items()}
    stem = key_of(item.column.name).partition(" ")[0] + " "
    if sum(same and key_of(name).startswith(stem) for name, same in alike.items()) > 1:
        return True
    if min(len(codes), sum(alike.values())) < _FEWEST_ALIKE:
        return False
    place = names.index(item.column.name)
    amid = sum(alike.get(name, False) for name in names[max(0, place - 1) : place + 2]) == 2
    values = np.column_stack(
        [item.numbers_at(findings.rows), findings.values[:, [*alike.values()]]]
    )
    return amid or bool(np.abs(correlations(values)[0]).max() > _CLOSELY_RELATED)


def copied_questions(findings: Findings) -> Iterator[Column | Doubt]:
    """In a file, a column that another tells. A score tells only a grade that is put in words."""
    found = findings.found
    items = [c for name, c in findings.candidates.items() if not isinstance(found[name], str)]
    if not (findings.from_file and items):
        return
    different = {(item.labels, *sorted(item.tally.values())) for item in items}
    uses = Counter(label for labels, *_ in different for label in labels)

    def is_unordered_scale(item: Candidate) -> bool:
        """Labels that other questions have too are a scale, whose order their codes give."""
        shared = sum(uses[label] > 1 for label in item.labels)
        return isinstance(found[item.column.name], Unclear) and shared > 2

    items = [*findings.scores, *sorted(items, key=is_unordered_scale)]
    answers = np.column_stack([item.groups_at(findings.rows) for item in items])
    names = [item.column.name for item in items]
    for source, copy in copies(answers, [*map(str, names)]):
        kind = found[names[copy]]
        if not isinstance(found[names[source]], str) and not isinstance(kind, str):
            yield replace(items[copy].column, aside=roles.COPY)
        elif isinstance(kind, Unclear):
            yield replace(items[copy].column, aside=roles.TOTAL)


def possible_background(findings: Findings) -> Iterator[Column | Doubt]:
    """In bare codes, or a language that is not known, nothing tells sex from a question."""
    varies = [len(scale.question.codes) > 1 for scale in findings.scales.values()]
    questions = [scale.question for scale in compress(findings.scales.values(), varies)]
    if not questions:
        return
    values = findings.values[:, varies]
    company = Company(list(findings.candidates.values()))
    names = []
    for question, is_lone, is_box in zip(
        questions,
        lone_items(values, questions),
        boxes_of_one_choice(values, questions),
        strict=True,
    ):
        item = findings.candidates[question.name]
        if item.forced or item.order:
            continue
        if len(item.labels) > 1:  # With one, as in "5 or more", the numbers are bare.
            is_pair = len(item.labels) == len(question.codes) == 2
            odd = (is_pair and not rank_labels(item.labels)) or roles.may_be_ages(item.labels)
            # Bands of income or of years have numbers in their labels.
            odd |= is_lone and any(map(str.isdigit, "".join(item.labels)))
            if odd and company.stands_alone(item) and roles.is_background(item.column):
                yield replace(item.column, aside=roles.BACKGROUND)
                continue
            doubted = (is_pair and is_lone) or (odd and company.stands_alone(item))
        else:
            doubted = is_lone and len(question.codes) <= USUAL_ANSWERS
        if is_box or (doubted and roles.may_be_background(question.text)):
            names.append(question.name)
    if names:
        yield Doubt(describe_lone(names))


def totals_and_grades(findings: Findings) -> Iterator[Column | Doubt]:
    measures = [item.numbers_at(findings.rows) for item in findings.scores]
    scales = [scale.question.codes for scale in findings.scales.values()]
    values = findings.values.copy()
    for item, (name, scale) in enumerate(findings.scales.items()):
        if scale.imputed:  # Or it is a mean of a few items, which is often whole.
            values[:, item] = findings.candidates[name].numbers_at(findings.rows)
            scales[item] = findings.candidates[name].numbers.answers
    derived = derived_items(values, scales, np.array(measures).T if measures else None)
    for name, is_derived in zip(findings.scales, derived, strict=True):
        if is_derived and not findings.candidates[name].column.order:
            yield replace(findings.candidates[name].column, aside=roles.TOTAL)


STEPS: tuple[Step, ...] = (
    questions_despite_their_names,
    words_at_the_ends,
    unsure_middles,
    codes_of_no_answer,
    ends_that_are_no_answer,
    copied_questions,
    totals_and_grades,
    possible_background,
)
