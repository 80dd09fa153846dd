"""From `key=`, in any of its forms, to each column's right answers."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from sirt_core.survey.cells.table import Column, Table
from sirt_core.survey.cells.values import key_of, parse
from sirt_core.survey.coding.choices import as_list
from sirt_core.survey.exams.options import (
    is_among,
    option_of,
    options_in,
    share_of,
    takes_one_letter,
)
from sirt_core.survey.question import ItemName
from sirt_core.survey.readers.files import Grid, read_file
from sirt_core.survey.readers.options import Options
from sirt_core.words import counted, quoted

SCORED, FULL_MARKS = "scored", "full marks"
KEY_TITLE = re.compile(
    r"(answer|scoring|master) ?key|key|(correct|right)( (answer|option|response)s?)?|solutions?"
    r"|answers"
)
POINTS_TITLE = re.compile(
    r"out of|(max|maximum|full|available) (marks?|points|score)"
    r"|(marks|points)( available| possible)?"
)
_QUESTION_TITLE = re.compile(r"(question|item|q)( (number|no))?|number|no|#")
# A sheet's row of the key or of the full marks is titled in one of so many first columns.
EDGE = 3
_FILE_NAME = re.compile(r".+\.(csv|tsv|txt|xlsx?|ods)", re.IGNORECASE)
_LETTERS = re.compile("[A-Za-z]|[A-Ha-h]+")
# So many students do not make the very double mark that the key has.
_CHOSEN = 0.1
_EITHER = re.compile(r" ?[/|;,+&] ?| or ", re.IGNORECASE)


class _Sheet(NamedTuple):
    """A key, with the points and the questions' numbers that its sheet has for each entry."""

    key: Any
    points: Sequence[str] = ()
    numbers: Sequence[float] = ()


def read_key(
    key: Any, table: Table, possible: Sequence[Column], ignored: Sequence[Column]
) -> tuple[dict[ItemName, Any], dict[ItemName, Any]]:
    """Each column's entry, and its points if the key is a sheet that has them.

    A key without names runs along the `possible` columns or, if it is too long for that, along the
    `ignored` ones too.
    """
    sheet = _Sheet(key)
    is_path = isinstance(key, os.PathLike) or (isinstance(key, str) and _FILE_NAME.fullmatch(key))
    if is_path or hasattr(key, "read") or isinstance(key, pd.DataFrame):
        sheet = _in_sheet(_rows_of(key), table)
    entries = _by_column(sheet.key, table, possible, ignored)
    # The sheet's columns may stand in another order than their numbers, such as Q1, Q10, Q2.
    by_number = {_number_in(name): name for name in entries}
    if by_number.keys() == {*sheet.numbers} and len(by_number) == len(entries):
        names = [by_number[number] for number in sheet.numbers]
        entries = dict(zip(names, entries.values(), strict=True))
    return entries, {n: worth for n, worth in zip(entries, sheet.points, strict=False) if worth}


def is_scored_entry(entry: Any) -> bool:
    return isinstance(entry, str) and entry == SCORED


def is_exam_row(cells: Sequence[str]) -> bool:
    """Whether its title says that it holds the key or the full marks."""
    titles = [key_of(cell) for cell in cells[:EDGE]]
    return any(KEY_TITLE.fullmatch(title) or POINTS_TITLE.fullmatch(title) for title in titles)


def _number_in(name: ItemName) -> float:
    found = re.search(r"\d+", str(name))
    return int(found[0]) if found else -1


def _by_column(
    key: Any, table: Table, possible: Sequence[Column], ignored: Sequence[Column]
) -> dict[ItemName, Any]:
    if is_scored_entry(key):
        return dict.fromkeys((column.name for column in possible), SCORED)
    if isinstance(key, pd.Series) and not isinstance(key.index, pd.RangeIndex):
        key = key.to_dict()
    if isinstance(key, Mapping):
        return {table.find(name, "key").name: entry for name, entry in key.items()}
    if isinstance(key, str):
        parts = re.split(r"[\s,;]+", key.strip())
        is_spelled_out = len(parts) > 1 and not all(re.fullmatch(r"[A-H]{4,}", p) for p in parts)
        key = parts if is_spelled_out else list("".join(parts))
    return _along(as_list(key), possible, [c for c in table.columns if c in (*possible, *ignored)])


def right_answers(entry: Any, column: Column) -> list[str]:
    """The options that an entry accepts: one, a list, or several in a text such as "A/C"."""
    given = [each for each in as_list(entry) if not pd.isna(each) and str(each).strip()]
    if len(given) == 1 and isinstance(text := given[0], str):
        letters = re.sub(r"\bor\b|\W", "", text, flags=re.IGNORECASE)
        # Where students tick several boxes, "A,C" is one answer. Elsewhere it is a double mark.
        is_chosen = share_of(column, lambda option: is_among(option, [text.strip()])) > _CHOSEN
        if takes_one_letter(column) and not is_chosen and _LETTERS.fullmatch(letters):
            given = list(letters)
        elif not is_among(option_of(text, column), options_in(column)):
            given = _EITHER.split(text.strip())
    return list(dict.fromkeys(option_of(each, column) for each in given))


def _along(
    entries: list[Any], possible: Sequence[Column], every: Sequence[Column]
) -> dict[ItemName, Any]:
    def is_like_the_key(column: Column) -> bool:
        if all(map(_LETTERS.fullmatch, used)):
            return share_of(column, _LETTERS.fullmatch) > 0.5
        return sum(is_among(option, used) for option in {*options_in(column)}) > (len(used) > 2)

    keyed = [str(as_list(entry)[0]) for entry in entries if not is_scored_entry(entry)]
    used = {option_of(part) for entry in keyed for part in _EITHER.split(entry)}
    alike = [column for column in possible if is_like_the_key(column)]
    for columns in (alike, possible, list(filter(is_like_the_key, every))):
        if len(columns) == len(entries):
            return {column.name: entry for column, entry in zip(columns, entries, strict=True)}
    names = [column.name for column in alike or possible]
    left = f" It ends before {names[len(entries)]!r}." if len(names) > len(entries) else ""
    raise ValueError(
        f"The key has {counted(len(entries), 'answer')}, but the file has "
        f"{counted(len(names), 'question')}: {quoted(names, 60)}.{left} Name any other column in "
        "ignore=, or give the key by column, as in key={'q1': 'B'}."
    )


def _rows_of(source: Any) -> list[list[str]]:
    rows = []
    if isinstance(source, pd.DataFrame):
        table = Table.of(source.reset_index(drop=isinstance(source.index, pd.RangeIndex)))
    else:
        cells = read_file(source, Options())
        table = cells.table if isinstance(cells, Grid) else cells
    if not all(isinstance(column.name, int) for column in table.columns):
        rows.append([str(column.name) for column in table.columns])
    rows += [[column.text_at(row) for column in table.columns] for row in range(len(table.index))]
    return [row for row in rows if any(row)]


def _in_sheet(rows: list[list[str]], table: Table) -> _Sheet:
    """A key with a row for each item or a column for each, named or not, and any points."""
    if not rows:
        raise ValueError("The key's file is empty.")

    def known(cells: Sequence[str]) -> int:
        return sum(table.get(cell) is not None for cell in cells)

    has_points_row = bool(POINTS_TITLE.fullmatch(key_of(rows[-1][0])))
    is_titled = any(key_of(cell) == "answer" for cell in rows[0])
    if (
        len(rows) < 3 + has_points_row
        and len(rows[0]) > 2 - (known(rows[0]) == 2)
        and not is_titled
    ):
        rows = [list(cells) for cells in zip(*rows, strict=True)]
    titles = [key_of(cell) for cell in rows[0]]
    titled = [
        n for n, title in enumerate(titles) if KEY_TITLE.fullmatch(title) or title == "answer"
    ]
    place = titled[0] if titled else min(1, len(titles) - 1)
    rows = rows[bool(titled) :]
    named = next((n for n, t in enumerate(titles) if titled and _QUESTION_TITLE.fullmatch(t)), 0)
    names = [row[named] for row in rows]
    worth = next((n for n, title in enumerate(titles) if POINTS_TITLE.fullmatch(title)), None)

    def points(keyed: list[list[str]]) -> list[str]:
        return [] if worth is None else [row[worth] for row in keyed]

    def entry(row: list[str]) -> str:
        """A question with points and no answer was marked by hand."""
        return row[place] or SCORED * any(points([row]))

    if place == named:
        return _Sheet(entry(rows[0]) if len(rows) == 1 else [*map(entry, rows)], points(rows))
    numbers = [parse(name).number or 0 for name in names]
    if not known(names) and all(numbers):
        if len({*numbers}) < len(numbers):
            raise ValueError("The key's file has a question's number twice. Give one row for each.")
        rows = [row for _, row in sorted(zip(numbers, rows, strict=True))]
        return _Sheet([*map(entry, rows)], points(rows), sorted(numbers))
    has_header = not titled and not known(names[:1]) and len(rows[0][place]) > 1
    by_name = {row[named]: row for row in rows[has_header:] if entry(row)}
    by_name = {name: row for name, row in by_name.items() if row[place] or known([name])}
    return _Sheet({name: entry(row) for name, row in by_name.items()}, points([*by_name.values()]))
