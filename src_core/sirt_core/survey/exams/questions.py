"""Which columns of an exam are its questions, and what each is worth."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sirt_core.survey.cells.table import Column, Table
from sirt_core.survey.cells.values import key_of, parse
from sirt_core.survey.coding.candidate import Candidate
from sirt_core.survey.coding.choices import Choices, as_list
from sirt_core.survey.coding.roles import TOTAL
from sirt_core.survey.coding.screening import reason_to_set_aside
from sirt_core.survey.exams.key import SCORED, is_scored_entry, read_key
from sirt_core.survey.exams.marks import is_bonus
from sirt_core.survey.exams.options import holds_numbers
from sirt_core.survey.exams.students import is_titled_as_name
from sirt_core.survey.exams.totals import totals_among
from sirt_core.survey.limits import MAX_ANSWERS, USUAL_ANSWERS
from sirt_core.survey.question import ItemName

_SEATING = re.compile(r"(\w+ )?group|class|section|seat|room|version|year|attempt")


def find_questions(
    table: Table, candidates: Sequence[Candidate], choices: Choices
) -> tuple[Table, dict[ItemName, Any]]:
    """The table with the points that the user gave and its totals set aside, and the whole key."""
    key = {each.column.name: each.column.key for each in candidates if each.column.key is not None}
    sure = {*key, *(each.column.name for each in candidates if each.forced)}
    points: dict[ItemName, Any] = {}
    if choices.key is not None:
        all_marks = is_scored_entry(choices.key)
        possible = [each.column for each in candidates if each.column.name in key] or [
            each.column for each in _possible(candidates, all_marks)
        ]
        ignored = [table.find(name, "ignore") for name in as_list(choices.ignore)]
        entries, points = read_key(choices.key, table, possible, ignored)
        key |= entries
        sure |= set() if all_marks else {*entries}
    if isinstance(choices.points, Mapping):
        points |= {table.find(name, "points").name: each for name, each in choices.points.items()}
    sure |= {*points}
    for each in candidates:
        name, column = each.column.name, each.column
        is_worth = column.points is not None and not reason_to_set_aside(each)
        is_asked_for = each.forced and not each.order
        if name in points or ((is_worth or is_asked_for) and holds_numbers(column)):
            key.setdefault(name, SCORED)
    if not (choices.points is None or isinstance(choices.points, Mapping)):
        points = dict.fromkeys(key, choices.points)
    table = table.with_columns(_worth(table.find(name, "points"), points[name]) for name in points)
    totals = totals_among({c: key[c.name] for c in table.columns if c.name in key}, sure)
    for column in totals:
        del key[column.name]
    return table.with_columns(replace(column, aside=TOTAL) for column in totals), key


def _worth(column: Column, points: object) -> Column:
    number = parse(points).number
    if number is None or not 0 <= number < math.inf:
        raise ValueError(
            f"The points of {column.name!r} must be a number above 0, or 0 for bonus marks, "
            f"not {points!r}."
        )
    return replace(column, points=number)


def _possible(candidates: Sequence[Candidate], all_marks: bool) -> Iterator[Candidate]:
    """The columns that a key without names may be meant for."""
    has_full_marks = any(each.column.points for each in candidates)
    for each in candidates:
        column = each.column
        if reason_to_set_aside(each):
            continue
        if each.forced or not all_marks:
            is_possible = each.forced or not _names_students(each)
        elif has_full_marks:
            is_possible = column.points is not None or is_bonus(column)
        else:
            is_possible = _may_be_marks(each) and not _SEATING.fullmatch(key_of(column.name))
        if is_possible:
            yield each


def _may_be_marks(candidate: Candidate) -> bool:
    """In a small class an essay has as many values as a student's number, but lower ones."""
    column = candidate.column
    is_low = all(abs(value.number or 0) < MAX_ANSWERS for value in column.values)
    is_essay = is_low and holds_numbers(column) and not is_titled_as_name(column)
    return is_essay or not _names_students(candidate)


def _names_students(candidate: Candidate) -> bool:
    """Or else totals their marks: either has many values, even in a small class."""
    column = candidate.column
    return is_titled_as_name(column) or len(column.distinct) > max(
        len(column.cells) // 2, USUAL_ANSWERS
    )
