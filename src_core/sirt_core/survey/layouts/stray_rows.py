"""Rows of a sheet that are no one's answers."""

import re

import numpy as np

from sirt_core.arrays import Integers, Mask
from sirt_core.survey.layouts.options import Options
from sirt_core.survey.table import BLANK, Table
from sirt_core.survey.values import is_on_a_scale, parse, tidy
from sirt_core.words import counted

_FOOT_ROWS = 10
_SUMMARY = re.compile(r"(grand )?totals?|sums?|means?|averages?|avg|median|sd|std ?dev|count")


def trim_rows(table: Table, start: int, names: list[str], options: Options) -> Table:
    """Without the header, its repeats, empty rows, and totals or remarks under the table."""
    filled = np.zeros(len(table.index), dtype=np.int16)
    for column in table.columns:
        filled += column.cells != BLANK
    kept = np.arange(len(filled)) >= start
    if not options.all_rows:
        left_out = {
            "empty": kept & ((filled == 0) | _rule(table, start)),
            "repeating the header": _repeats(table, names, kept),
            "totals or remarks under the table": kept & _footer(table, filled),
        }
        for what, rows in left_out.items():
            if rows.any():
                table = table.noting(f"Left out {counted(int(rows.sum()), 'row')} ({what}).")
                kept &= ~rows
    return table.take(kept)


def _rule(table: Table, start: int) -> Mask:
    """A row of dashes or signs right under the header."""
    rule = np.zeros(len(table.index), dtype=bool)
    if start < len(rule):
        rule[start] = not any(re.search(r"\w", column.text_at(start)) for column in table.columns)
    return rule


def _repeats(table: Table, names: list[str], rows: Mask) -> Mask:
    """Rows that say what the header says, as where two exports were pasted together."""
    same = rows & any(name and parse(name).words for name in names)
    # Columns with few values come first: they are cheap, and one of them usually settles it.
    for column, name in sorted(
        zip(table.columns, names, strict=False), key=lambda pair: len(pair[0].distinct)
    ):
        if name and same.any():
            cells = np.unique(column.cells[same & (column.cells != BLANK)])
            same &= np.isin(column.cells, [c for c in cells if tidy(column.distinct[c]) == name])
    return same


def _footer(table: Table, filled: Integers) -> Mask:
    footer = np.zeros(len(filled), dtype=bool)
    for row in np.flatnonzero(filled)[::-1][:_FOOT_ROWS]:
        column = next(column for column in table.columns if column.cells[row] != BLANK)
        value = parse(column.text_at(row))
        if (column.counts[column.cells[row]] > 1 and value.key) or not value.words:
            break
        apart = (filled[max(0, row - _FOOT_ROWS) : row] == 0).any()
        remark = filled[row] == 1 < len(table.columns) and not is_on_a_scale(value)
        sentence = len(value.key.split()) > 2 or not value.key
        if not (_SUMMARY.fullmatch(value.key) or (remark and (apart or sentence))):
            break
        footer[row] = True
    return footer
