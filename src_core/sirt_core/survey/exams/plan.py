"""What `plan_coding` and `code_plan` do besides for an exam."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import get_args

from sirt_core.survey.cells.table import Table
from sirt_core.survey.coding.candidate import Candidate
from sirt_core.survey.coding.choices import Blank, Choices
from sirt_core.survey.coding.scales import Scale
from sirt_core.survey.exams.marks import marked, picks_of
from sirt_core.survey.exams.options import spelling_of
from sirt_core.survey.exams.questions import find_questions
from sirt_core.survey.exams.students import names_among
from sirt_core.survey.question import ItemName
from sirt_core.survey.survey import Survey


def exam_scales(
    table: Table, candidates: Sequence[Candidate], choices: Choices, reverse: Sequence[ItemName]
) -> tuple[Table, dict[ItemName, Scale]]:
    """The user's key goes over the file's. Numbers that are asked for and have none are marks."""
    if choices.blank not in get_args(Blank):
        raise ValueError(f'blank must be "wrong" or "missing", not {choices.blank!r}.')
    table, key = find_questions(table, candidates, choices)
    items = {each.column.name: each for each in candidates if each.column.name in key}
    if not items:
        raise ValueError("The key leaves no question to score.")
    for name, each in items.items():
        if name in reverse or (
            each.order and isinstance(choices.order, Mapping) and name in choices.order
        ):
            raise ValueError(f"{name!r} is ordered by its key: change key= instead.")
    missing = {
        name: tuple(spelling_of(value.plain, each.column) for value in each.missing)
        for name, each in items.items()
    }
    return marked(table, {name: key[name] for name in items}, missing, choices.blank == "wrong")


def with_students(survey: Survey, table: Table, items: Mapping[ItemName, Scale]) -> Survey:
    """If it is an exam, with the options that were chosen and with the students' names."""
    if not any(question.marking for question in survey.questions):
        return survey
    picks = {
        question.name: column.spread(picks_of(column, question.marking))
        for name, question in zip(items, survey.questions, strict=True)
        if question.marking and question.marking.options and (column := table.get(name))
    }
    names = names_among(table.columns, items)
    return replace(survey, picks=picks, name_columns=names)
