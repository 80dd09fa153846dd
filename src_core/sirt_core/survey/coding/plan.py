"""The one path from a table, in whatever layout it came, to a `Survey`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from sirt_core.survey.cells.table import Table, side_by_side
from sirt_core.survey.cells.values import parse
from sirt_core.survey.coding.annotations import annotated
from sirt_core.survey.coding.background import MOST_GROUPS, NO_GROUPS, background_of
from sirt_core.survey.coding.candidate import candidate_for
from sirt_core.survey.coding.choices import Choices, Names, as_list
from sirt_core.survey.coding.nominal import nominal_scales
from sirt_core.survey.coding.notes import (
    describe_aside,
    describe_recoded,
    describe_scales,
    describe_unordered,
    ranked,
)
from sirt_core.survey.coding.outcome import with_outcome
from sirt_core.survey.coding.persons import repeating_id
from sirt_core.survey.coding.review import reviewed
from sirt_core.survey.coding.roles import SEVERAL
from sirt_core.survey.coding.rows import with_persons, with_weight_column
from sirt_core.survey.coding.scales import Scale, Unclear, reversed_scale
from sirt_core.survey.coding.ticks import with_ticks
from sirt_core.survey.coding.whole_scales import with_listed, with_whole_scales
from sirt_core.survey.exams.plan import exam_scales, with_students
from sirt_core.survey.question import ItemName
from sirt_core.survey.survey import Survey
from sirt_core.words import quoted

ASKED = "as asked"


@dataclass(frozen=True)
class Plan:
    """What each column is to be.

    Attributes:
        table: With the user's spellings, labels and wording, and what the review found.
        choices: With those that the layout adds.
        special: The role of the outcome's, the person's and the weight's column.
        scales: For the columns that are items.
        unclear: The columns whose answers have no known order.
        nominal: For those of them that are items all the same.
        aside: The reason for each column that is set aside.
        reversed: The columns whose key is reversed.
    """

    table: Table
    choices: Choices
    special: dict[ItemName, str]
    scales: dict[ItemName, Scale]
    unclear: dict[ItemName, Unclear]
    nominal: dict[ItemName, Scale]
    aside: dict[ItemName, str]
    reversed: list[ItemName]

    @property
    def items(self) -> dict[ItemName, Scale]:
        """Ordered and nominal, as `items=` lists them or else as the table does."""
        scales = self.scales | self.nominal
        chosen = _resolve(
            self.table, () if self.choices.items is None else self.choices.items, "items"
        )
        names = dict.fromkeys([*chosen, *(column.name for column in self.table.columns)])
        return {name: scales[name] for name in names if name in scales}


def code_table(table: Table, choices: Choices) -> Survey:
    """Code the items, the outcome, the persons and the weights."""
    return code_plan(plan_coding(table, choices))


def code_plan(plan: Plan) -> Survey:
    """Carry out a plan, or say what is still ambiguous."""
    table, choices = plan.table, plan.choices
    _require_whole_orders(plan)
    if not (plan.scales or plan.unclear):
        raise ValueError(
            " ".join(["No column holds answers on an ordered scale.", *describe_aside(plan.aside)])
            + " To use a column all the same, name it in read_survey(..., include=[...])."
            " For continuous scores and a Q-matrix, use pandas.read_csv instead."
        )
    _require_order_used(table, choices)
    items = plan.items
    by_item = [table.find(name, "items").spread(s.places) for name, s in items.items()]
    scales = list(items.values())
    survey = Survey(
        answers=side_by_side(by_item, len(table.index)),
        questions=tuple(scale.question for scale in scales),
        index=table.index,
        notes=(
            *table.notes,
            *describe_unordered(plan.unclear, plan.nominal),
            *describe_aside(plan.aside),
            *describe_scales(scales),
        ),
        background_columns=background_of(
            candidate_for(table, column, choices)
            for column in table.columns
            if column.name not in items and column.name not in plan.special
            if plan.aside.get(column.name) not in NO_GROUPS and len(column.distinct) <= MOST_GROUPS
        ),
    )
    survey = with_students(survey, table, items)
    if choices.outcome is not None:
        outcome = candidate_for(table, table.find(choices.outcome, "outcome"), choices)
        survey = with_outcome(survey, outcome, choices.positive, choices.cut)
    elif choices.positive is not None or choices.cut is not None:
        raise ValueError("positive= and cut= describe the outcome: name its column in outcome=.")
    if choices.person is not None and choices.person is not False:
        survey = with_persons(survey, table.find(choices.person, "person"))
    if choices.weight is not None:
        weights = table.find(choices.weight, "weight")
        survey = with_weight_column(survey, weights, choices.weight_kind or "sampling")
    survey = with_whole_scales(survey, {each.question.name for each in scales if each.is_listed})
    return replace(survey, notes=ranked([*survey.notes, *describe_recoded(survey.questions)]))


def plan_coding(table: Table, choices: Choices) -> Plan:
    """Decide about every column but the outcome, the person and the weight."""
    choices = _with_roles(table, choices)
    is_exam = choices.key is not None or any(column.key is not None for column in table.columns)
    if choices.points is not None and not is_exam:
        raise ValueError('points= is for an exam: give key= too, or key="scored" for marks.')
    if not is_exam:
        included = [column.name for column in map(table.get, as_list(choices.include)) if column]
        table = with_ticks(table, _as_given(table, choices), included)
    table = annotated(table, choices)
    special = {
        table.find(name, argument).name: argument
        for argument, name in (
            ("person", choices.person),
            ("weight", choices.weight),
            ("outcome", choices.outcome),
        )
        if name is not None and name is not False
    }
    chosen = _resolve(table, () if choices.items is None else choices.items, "items")
    reverse = _resolve(table, choices.reverse, "reverse")
    # To include a list of answers is to include its boxes.
    include = [table.find(name, "include") for name in as_list(choices.include)]
    forced = {*chosen, *reverse, *(column.name for column in include if column.aside != SEVERAL)}
    for name in forced & special.keys():
        raise ValueError(f"{name!r} is the {special[name]}, so it can't be an item too.")
    aside = dict.fromkeys(_resolve(table, choices.ignore, "ignore"), ASKED)
    for argument, given in (("order", choices.order), ("missing", choices.missing)):
        if isinstance(given, Mapping):
            named = _resolve(table, given, argument)
            forced |= set(named) if argument == "order" else set()
    names = [column.name for column in table.columns]
    if choices.items is not None:
        aside |= {name: ASKED for name in names if name not in forced and name not in special}
    names = [n for n in dict.fromkeys([*chosen, *names]) if n not in aside and n not in special]
    exam: dict[ItemName, Scale] = {}
    if is_exam:
        columns = [candidate_for(table, table.find(n, "key"), choices, n in forced) for n in names]
        table, exam = exam_scales(table, columns, choices, reverse)
    table, findings = reviewed(table, [n for n in names if n not in exam], choices, forced)
    scales = {name: _named(scale, table) for name, scale in exam.items()}
    plan = Plan(table, choices, special, scales, {}, {}, aside, reverse)
    for name, found in findings.found.items():
        waits = isinstance(found, str) or (isinstance(found, Unclear) and found.holds_letters)
        if is_exam and not waits and name not in forced:
            aside[name] = "not in the key"
        elif isinstance(found, Scale):
            scale = _named(reversed_scale(found) if name in reverse else found, table)
            item = findings.candidates[name]
            whole = with_listed(scale.question, item.order or item.column.choices, item.missing)
            plan.scales[name] = replace(scale, question=whole, is_listed=True) if whole else scale
        elif isinstance(found, Unclear):
            if name in reverse:
                raise ValueError(f"{name!r} can't be reversed until its answers have an order.")
            plan.unclear[name] = found
        else:
            aside[name] = found
    plan.nominal.update(nominal_scales(plan.unclear, findings.candidates))
    others = [(table.find(name, "items"), why) for name, why in aside.items() if why != ASKED]
    if choices.person is None and (person := repeating_id(others)):
        del aside[person.name]
        special[person.name] = "person"
        return replace(plan, choices=replace(choices, person=person.name))
    return plan


def _as_given(table: Table, choices: Choices) -> set[ItemName]:
    """The columns whose cells the user has a use for as they stand, so that they are no boxes."""
    ordered = choices.order if isinstance(choices.order, Mapping) else ()
    names = [choices.person, choices.weight, *ordered]
    lists = [choices.outcome, *as_list(choices.ignore)]
    columns = [table.get(name) for name in names if name is not None and name is not False]
    columns += [
        c for name in lists if name is not None and (c := table.get(name)) and len(c.distinct) > 2
    ]
    return {column.name for column in columns if column}


def _require_whole_orders(plan: Plan) -> None:
    """Someone who gives an order wants the item, and must hear why it can't be had."""
    for name in plan.unclear:
        item = candidate_for(plan.table, plan.table.find(name, "order"), plan.choices)
        if left := [
            v.plain for v in item.answers if item.order and not any(map(v.matches, item.order))
        ]:
            raise ValueError(
                f"order= leaves out {quoted(left)} in {name!r}. Add it there, name it in missing= "
                "if it is no answer, or mend a slip with respell={'typed': 'meant'}."
            )


def _require_order_used(table: Table, choices: Choices) -> None:
    order = () if isinstance(choices.order, Mapping) else tuple(map(parse, as_list(choices.order)))
    if order and not any(candidate_for(table, c, choices).order == order for c in table.columns):
        raise ValueError(
            "No column has the answers that order= lists. To put words to numbers, "
            'give labels={0: "Never", 1: "Often"}.'
        )


def _with_roles(table: Table, choices: Choices) -> Choices:
    """The choices, with the layout's own wherever the user has said nothing of them."""
    spoken = [*as_list(choices.ignore), *as_list(choices.include), choices.outcome, choices.weight]
    own = {
        role: name
        for role, name in table.roles.items()
        if getattr(choices, role) is None and (name not in spoken or role == "person")
    }
    return replace(choices, **own)


def _resolve(table: Table, names: Names, argument: str) -> list[ItemName]:
    return [table.find(name, argument).name for name in as_list(names)]


def _named(scale: Scale, table: Table) -> Scale:
    """An item whose codes aren't its column's gets its own name, so the two are never confused."""
    question = scale.question
    if not question.column_codes:
        return scale
    if question.column_codes == question.codes:
        return replace(scale, question=replace(question, column_codes=()))
    name = f"{question.name}_r"
    while table.get(name):
        name += "r"
    return replace(scale, question=replace(question, name=name, column=question.name))
