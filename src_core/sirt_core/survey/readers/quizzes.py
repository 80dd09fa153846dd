"""Exams: a row that holds the key, and the grades of Moodle, Canvas and Microsoft Forms."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from sirt_core.arrays import Mask
from sirt_core.survey.cells.factorize import BLANK
from sirt_core.survey.cells.table import Column, Table
from sirt_core.survey.cells.values import key_of, parse
from sirt_core.survey.coding.roles import ID, RECORD, holds_codes, reason_in_name
from sirt_core.survey.exams.key import EDGE, FULL_MARKS, KEY_TITLE, POINTS_TITLE, SCORED
from sirt_core.survey.exams.marks import MOST_OPTIONS
from sirt_core.survey.exams.options import takes_one_letter
from sirt_core.survey.exams.students import is_titled_as_name
from sirt_core.survey.readers.options import Options

_MOODLE_MARK = re.compile(r"\D{1,10}\d+ ?/(?P<points>[\d.,]+)")  # "Q. 3 /1.00", in any language.
_CANVAS_ASSIGNMENT = re.compile(r"(?P<text>.+) \(\d+\)")
_CANVAS_QUESTION = re.compile(r"\d+: (?P<text>.+)", re.DOTALL)
_FORMS_POINTS = re.compile(r"Points [-–] (?P<question>.+)", re.DOTALL)
# Some of these are people's names too, and under a table they title the best marks.
_MAY_BE_POINTS = re.compile(r"max(imum)?|marks|weight(s|ing)?|worth|value")


def with_exam_rows(table: Table) -> Table:
    """Take out the rows that hold the key and the full marks, and give each column its own."""
    table = _with_key_row(table)
    likely = {
        row: title for row, title in _titled_rows(table, _MAY_BE_POINTS).items() if row < EDGE
    }
    for row, title in (_titled_rows(table, POINTS_TITLE) | likely).items():
        cells = {c: parse(c.text_at(row)).number for c in table.columns if c.text_at(row)}
        points = {c: number for c, number in cells.items() if c is not title and number is not None}
        name = key_of(table.index[row] if title is None else title.text_at(row))
        # No student has numbers where the others have letters.
        is_sure = name == "maximum" or not _MAY_BE_POINTS.fullmatch(name)
        if 2 * len(points) < len(cells):
            continue
        is_sure |= any(map(takes_one_letter, points))
        leads = row == 0 and all(_is_highest(*each) for each in points.items())
        if is_sure or (leads and name not in ("max", "marks")):
            worth = (replace(column, points=number) for column, number in points.items())
            return table.with_columns(worth).without(np.arange(len(table.index)) == row, FULL_MARKS)
        if leads:
            return table.noting(
                f"Check the first row: {name.title()!r} was taken for a student whom no one beats. "
                "If the row holds the full marks, title it 'Maximum'."
            )
    return table


def _is_highest(column: Column, number: float) -> bool:
    return all(value.number is None or value.number <= number for value in column.values)


def _titled_rows(table: Table, title: re.Pattern[str]) -> dict[int, Column | None]:
    """The rows near an end that have this title for a name, each with the column that holds it."""
    count = len(table.index)
    edges = sorted({*range(min(EDGE, count)), *range(max(0, count - EDGE), count)})
    return {row: None for row in edges if title.fullmatch(key_of(table.index[row]))} | {
        row: column
        for column in table.columns[:EDGE]
        for row in edges
        if title.fullmatch(key_of(column.text_at(row)))
        # "Correct" may be an answer too, but then it is not alone among names.
        and 2 * len(column.distinct) > count > 2 > column.counts[column.cells[row]]
    }


def _with_key_row(table: Table) -> Table:
    found = _titled_rows(table, KEY_TITLE).items()
    titled = {row: title for row, title in found if not _has_a_name(table, row)}
    if not titled:
        return table
    if len(titled) > 1:
        raise ValueError("More than one row holds a key. Read each version of the exam on its own.")
    [(row, title)] = titled.items()
    keyed = [
        replace(column, key=column.text_at(row))
        for column in table.columns
        if column is not title and column.text_at(row) and not reason_in_name(column.name)
        if not KEY_TITLE.fullmatch(key_of(column.text_at(row)))
        if not re.fullmatch(
            r"(\w+ )?(name|score|grade|points|percent|version)", key_of(column.name)
        )
    ]
    # A course's name or a date is filled down through the key's row, and is unlike its letters.
    if 2 * sum(len(column.key) == 1 for column in keyed) > len(keyed):
        keyed = [c for c in keyed if len(c.distinct) > 1 or len(c.key) == 1 or _is_true_or_false(c)]
    return table.with_columns(keyed).without(np.arange(len(table.index)) == row, "the key")


def _is_true_or_false(column: Column) -> bool:
    return key_of(column.key) in ("true", "false", "yes", "no")


def _has_a_name(table: Table, row: int) -> bool:
    """Whether it is the row of someone called Key, whose other name stands beside that."""
    names = (c for c in table.columns[:EDGE] if is_titled_as_name(c))
    words = (key_of(column.text_at(row)) for column in names)
    return any(w.isalpha() and w != "answer" and not KEY_TITLE.fullmatch(w) for w in words)


def is_moodle(table: Table) -> bool:
    return sum(_MOODLE_MARK.fullmatch(str(column.name)) is not None for column in table.columns) > 1


def read_moodle(table: Table, options: Options) -> Table:
    """A quiz's grades: all but each question's marks is the record of the attempt."""
    if not options.all_rows:
        means = _rows_titled(table, r"(overall|group) average")
        table = table.without(means, "totals or means")
    marks = [
        replace(column, key=SCORED, points=parse(found["points"]).number)
        for column in table.columns
        if (found := _MOODLE_MARK.fullmatch(str(column.name)))
    ]
    return _with_questions(table, marks)


def is_canvas(table: Table) -> bool:
    is_analysis = table.get("n correct") and table.get("n incorrect")
    return bool(is_analysis or (table.get("Student") and _points_possible(table).any()))


def read_canvas(table: Table, options: Options) -> Table:
    """A gradebook, with a column for each assignment, or a quiz's student analysis."""
    possible = _points_possible(table)
    if not possible.any():
        answered = (
            _answered(replace(column, text=found["text"]), marks)
            for column, marks in zip(table.columns, table.columns[1:], strict=False)
            if (found := _CANVAS_QUESTION.fullmatch(str(column.name)))
        )
        return _with_questions(table, answered)
    row = int(possible.argmax())
    marks = [
        replace(column, text=found["text"], key=SCORED, points=points, missing=("EX", "N/A"))
        for column in table.columns
        if (found := _CANVAS_ASSIGNMENT.fullmatch(str(column.name)))
        and (points := parse(column.text_at(row) or "0").number)
    ]
    no_one = (np.arange(len(possible)) <= row) | _rows_titled(table, "student test|test student")
    return _with_questions(table, marks).without(no_one, "points possible, or no student")


def is_forms(table: Table) -> bool:
    return any(_forms_questions(table))


def read_forms(table: Table, options: Options) -> Table:
    """Each question has a column of answers, one of points and one of feedback."""
    graded = (pair for pair in _forms_questions(table) if len(pair[1].distinct))
    return _with_questions(table, (_answered(*pair) for pair in graded))


def _forms_questions(table: Table) -> Iterable[tuple[Column, Column]]:
    for marks in table.columns:
        found = _FORMS_POINTS.fullmatch(str(marks.name))
        if found and (answers := table.get(found["question"])):
            yield answers, marks


def _answered(answers: Column, marks: Column) -> Column:
    """The answers with the key that their marks imply or, if there is no such key, the marks."""
    earned = np.array([*(value.number or 0 for value in marks.values), 0])[marks.cells]
    points = float(earned.max(initial=0))
    right = np.unique(answers.cells[earned == points])
    follows = (earned == points * np.isin(answers.cells, right)).all() and BLANK not in right
    if points and follows and len(right) <= MOST_OPTIONS:
        return replace(answers, key=tuple(answers.distinct[right].tolist()), points=points)
    return replace(marks, name=answers.name, text=answers.text, key=SCORED, points=points or 1)


def _with_questions(table: Table, questions: Iterable[Column]) -> Table:
    # An address that repeats shows a student's several attempts.
    others = (
        replace(c, aside=reason_in_name(c.name) or (ID if holds_codes(c) else RECORD))
        for c in table.columns
    )
    return table.with_columns(others).with_columns(replace(c, is_question=True) for c in questions)


def _points_possible(table: Table) -> Mask:
    return _rows_titled(table, "points possible")


def _rows_titled(table: Table, pattern: str) -> Mask:
    first = table.columns[0]
    fits = [re.fullmatch(pattern, key_of(cell)) is not None for cell in first.distinct.tolist()]
    return first.rows_with(fits)
