"""A survey that is already coded, as a table again."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sirt_core.survey.cells.table import Column, Table
from sirt_core.survey.coding.roles import BACKGROUND, ID
from sirt_core.survey.exams.key import SCORED
from sirt_core.survey.exams.options import NOT_PRESENTED
from sirt_core.survey.question import Marking, Question
from sirt_core.survey.survey import MISSING, Answers, Survey


def table_of(survey: Survey) -> Table:
    """Its items, outcome, weights, persons and background."""
    columns = [
        _exam_column(q, q.marking, cells, survey.picks.get(q.name))
        if q.marking
        else _column(q, cells)
        for q, cells in zip(survey.questions, survey.answers.T, strict=True)
    ]
    columns += [
        replace(Column.of(name, cells), aside=ID)
        for name, cells in survey.name_columns.items()
        if name not in survey.background_columns
    ]
    roles: dict[str, Any] = {}
    if survey.classes is not None and survey.outcome_question is not None:
        columns.append(_column(survey.outcome_question, survey.classes))
        roles["outcome"] = survey.outcome_question.name
    for role, numbers in (("weight", survey.weights), ("person", survey.persons)):
        if numbers is not None:
            roles[role] = f"({role})"
            columns.append(Column.of(roles[role], numbers))
    columns += [
        replace(Column.of(name, pd.Series(groups)), aside=BACKGROUND)
        for name, groups in survey.background_columns.items()
    ]
    if survey.weights is not None:
        roles["weight_kind"] = survey.weight_kind
    return Table(tuple(columns), survey.index, survey.notes, roles)


def items_of(survey: Survey) -> Table:
    """Its items, and the columns that its reversed items were made from."""
    columns = []
    for question, cells in zip(survey.questions, survey.answers.T, strict=True):
        columns.append(_column(question, cells))
        if question.column is not None:
            original = Question(question.column, "", question.column_codes, question.labels)
            columns.append(_column(original, cells))
    return Table(tuple(columns), survey.index)


def _exam_column(
    question: Question, marking: Marking, marks: Answers, picks: Answers | None
) -> Column:
    """With the options that were chosen, so that it can take another key."""
    values, cells = (question.codes, marks) if picks is None else (marking.options, picks)
    points = None if marking.is_doubtful else marking.points
    return Column(
        question.name if question.column is None else question.column,
        np.array([*values, NOT_PRESENTED], dtype=object),
        np.where(marks == MISSING, len(values), cells),
        question.text,
        missing=marking.not_presented,
        key=SCORED if picks is None else marking.right,
        points=1 if marking.options and picks is None else points,
    ).compact()


def _column(question: Question, cells: Answers) -> Column:
    labels: dict[str | float, str] = dict(zip(question.codes, question.labels, strict=True))
    codes = np.array(question.codes)
    order, level = (question.codes, "") if question.ordered else ((), "unordered")
    return Column(question.name, codes, cells, question.text, labels, order, level=level).compact()
