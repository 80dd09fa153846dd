"""Where in a sheet the header is, and where the answers begin and end."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from sirt_core.survey.cells.factorize import BLANK
from sirt_core.survey.cells.table import FILE_ROW, Column, Table
from sirt_core.survey.cells.values import is_on_a_scale, parse
from sirt_core.survey.exams.key import is_exam_row
from sirt_core.survey.question import ItemName
from sirt_core.survey.readers.files import Grid
from sirt_core.survey.readers.options import Options
from sirt_core.survey.readers.stray_rows import trim_rows
from sirt_core.survey.readers.tools import with_import_ids
from sirt_core.survey.readers.two_rows import (
    Row,
    is_split_header,
    is_surveymonkey_header,
    join_header,
)
from sirt_core.words import counted, quoted

# No title above a header is longer.
_HEAD_ROWS = 50
_IMPORT_ID = re.compile(r"\{ ?['\"]ImportId")


def split_header(grid: Grid, options: Options) -> Table:
    """The rows of answers under their names and wording."""
    table = replace(
        grid.table,
        columns=tuple(c for c in grid.table.columns if len(c.distinct)),
        index=pd.RangeIndex(1, len(grid.table.index) + 1, name=FILE_ROW),
    )
    if not table.columns:
        raise ValueError("The file is empty.")
    rows = _head(table)
    found = _find_header(table, rows) if options.header is None else _given(table, options.header)
    if not found:
        named = table.noting("The file has no header, so the columns are numbered from 0.")
        return trim_rows(named, 0, [], options)
    in_use = (c for c in table.columns if (c.cells[found[0] :] != BLANK).any())
    table = replace(table, columns=tuple(in_use))
    header = [[column.text_at(row) for column in table.columns] for row in found]
    if grid.widths[found[0] :] and len(found) == 1:
        _refuse_extra_cells(table, grid.widths[found[0]], found[0])
    if titles := sum(map(any, rows[: found[0]])):
        table = table.noting(f"Skipped {counted(titles, 'row')} above the header.")
    return trim_rows(_named(table, header), found[-1] + 1, header[0], options)


def lift_header_rows(table: Table) -> Table:
    """Take out the header rows of Qualtrics and SurveyMonkey that pandas left among the rows."""
    rows = _head(table, 2)
    names = [re.sub(r"^Unnamed: \d+$", "", str(column.name)) for column in table.columns]
    if len(rows) == 2 and _is_import_row(rows[1]):
        return _named(table, [names, *rows]).take(np.arange(len(table.index)) > 1)
    if rows and (is_surveymonkey_header(names, rows[0]) or _is_legacy_qualtrics(names, rows[0])):
        return _named(table, [names, rows[0]]).take(np.arange(len(table.index)) > 0)
    return table


def _head(table: Table, count: int = _HEAD_ROWS) -> list[Row]:
    return [list(row) for row in zip(*(c.texts(slice(count)) for c in table.columns), strict=True)]


def _given(table: Table, header: Any) -> list[int]:
    if header is False:
        return []
    numbers = [header] if isinstance(header, int) else list(header)
    if not 0 < len(numbers) <= 2 or not all(1 <= n <= len(table.index) for n in numbers):
        raise ValueError(f"header= takes one or two row numbers, counted from 1, not {header!r}.")
    return [number - 1 for number in numbers]


def _find_header(table: Table, rows: list[Row]) -> list[int]:
    """The positions of the header's rows: none, one, two or Qualtrics' three."""
    used = [number for number, row in enumerate(rows) if any(row)]
    for place, number in enumerate(used):
        if place >= 2 and _is_import_row(rows[number]):
            return used[place - 2 : place + 1]
    for first, second in pairwise(used):
        if _is_legacy_qualtrics(rows[first], rows[second]):
            return [first, second]
        # Under tick boxes the second row has the answers' own labels, and would pass for a person.
        if is_surveymonkey_header(rows[first], rows[second]) and is_split_header(
            rows[first], rows[second]
        ):
            return [first, second]
    filled = [sum(map(bool, row)) for row in rows]
    # A title with separators in it makes columns that hold nothing else.
    width = sum(int(column.counts.sum()) > 1 for column in table.columns)
    wide = [number for number in used if 2 * filled[number] > width]
    if not wide:
        raise ValueError("No header was found near the top. Give its row's number as header=.")
    first_answers = next((n for n in wide if _share_of_answers(table, n) > 0.3), wide[-1] + 1)
    # The last row has no one under it, so it is a person's even if its answers are on no scale.
    above = [number for number in used[:-1] or used if number < first_answers]
    for first, second in pairwise(above):
        adjacent = second == first + 1 or "Response" in rows[second]
        # Two people who left gaps look like a split header too, but name less than the real one.
        named = sum(map(any, zip(rows[first], rows[second], strict=True)))
        fullest = filled[first] > 1 and named >= min(max(filled[: first + 1]), width)
        if adjacent and fullest and is_split_header(rows[first], rows[second]):
            return [first, second]
    if wide[0] == first_answers:
        # Questions may be numbered 1, 2, 3..., which no one's answers are likely to be.
        numbers = [n for cell in rows[wide[0]] if cell and (n := parse(cell).number) is not None]
        counting = len(numbers) > 2 and all(b - a == 1 for a, b in pairwise(numbers))
        return [wide[0]] if counting or _share_of_answers(table, wide[0]) < 0.6 else []
    best = max(above, key=lambda n: (min(filled[n], width), filled[n] <= width))
    worded = best + 1 in wide and best + 1 < first_answers <= wide[-1]
    worded = worded and any(map(str.isalpha, "".join(rows[best + 1])))
    if worded and any(not parse(cell).words for cell in rows[best + 1] if cell):
        worded = not is_exam_row(rows[best + 1])
    return [best, best + 1] if worded and _share_of_answers(table, best + 1) == 0 else [best]


def _share_of_answers(table: Table, row: int) -> float:
    """How many of the row's cells are like the others in their column."""
    columns = [column for column in table.columns if column.cells[row] != BLANK]
    # Where a few values fill a long column, it is enough to see whether this is one of them.
    if telling := [c for c in columns if c.counts.sum() >= max(50, 5 * len(c.distinct))]:
        return sum(int(c.counts[c.cells[row]]) > 2 for c in telling) / len(telling)
    return sum(_is_like_the_rest(column, row) for column in columns) / len(columns)


def _is_like_the_rest(column: Column, row: int) -> bool:
    value = parse(column.distinct[column.cells[row]])
    last = parse(column.distinct[column.cells[column.cells != BLANK][-1]])
    same_kind = value.number is not None or last.number is None
    return bool(column.counts[column.cells[row]] > 3) or (same_kind and is_on_a_scale(value))


def _is_import_row(row: Row) -> bool:
    return any(map(_IMPORT_ID.match, row))


def _is_legacy_qualtrics(first: Row, second: Row) -> bool:
    return ("v1", "responseid") in zip(map(str.lower, first), map(str.lower, second), strict=True)


def _refuse_extra_cells(table: Table, width: int, header_row: int) -> None:
    for column in table.columns:
        rows = np.flatnonzero(column.cells[header_row:] != BLANK)
        if int(column.name) >= width and len(rows):
            raise ValueError(
                f"Row {header_row + rows[0] + 1} has more cells than the header's {width}, so its "
                "answers may be under the wrong questions. Look for a stray separator in it."
            )


def _named(table: Table, header: list[Row]) -> Table:
    names, texts = header[0], header[1] if len(header) > 1 else [""] * len(header[0])
    if len(header) > 1 and _is_legacy_qualtrics(names, texts):
        # Qualtrics once numbered its own columns, and named them in the second row.
        names = [
            text if re.fullmatch(r"[Vv]\d+", name) else name
            for name, text in zip(names, texts, strict=True)
        ]
    if len(header) == 3:
        table = with_import_ids(table, header[2])
    elif len(header) == 2 and (not all(names[1:]) or is_split_header(names, texts)):
        table, names, texts = join_header(table, names, texts)
    seen: Counter[str] = Counter()
    renamed: list[Column] = []
    taken = set(names)
    for position, (column, name, text) in enumerate(zip(table.columns, names, texts, strict=True)):
        unique: ItemName = name or f"Unnamed: {position}"
        while seen[name] and name and unique in taken:
            unique = f"{name}.{seen[name]}"
            seen[name] += 1
        taken.add(str(unique))
        seen[name] = seen[name] or 1
        aside = column.aside if name else "no name in the header"
        renamed.append(replace(column, name=unique, text=text, aside=aside))
    table = replace(table, columns=tuple(renamed))
    if repeated := [name for name, count in seen.items() if count > 1]:
        table = table.noting(f"More than one column is named {quoted(repeated)}: added .1, .2...")
    return table
