"""Rows of a sheet that are no one's answers."""

import re
from statistics import median_low

import numpy as np

from sirt_core.arrays import Integers, Mask
from sirt_core.survey.layouts.options import Options
from sirt_core.survey.limits import USUAL_ANSWERS
from sirt_core.survey.roles import holds_remarks
from sirt_core.survey.table import BLANK, Column, Table
from sirt_core.survey.values import count_words, is_marked_as_remark, is_on_a_scale, parse, tidy

_FOOT_ROWS = 10
# The separators in a remark spread it over a few cells.
_REMARK_CELLS = 4
_SUMMARY = re.compile(r"(grand )?totals?|sums?|means?|averages?|avg|median|sd|std ?dev|count")


def trim_rows(table: Table, start: int, names: list[str], options: Options) -> Table:
    """Without the header, its repeats, empty rows, remarks, and totals under the table."""
    filled = np.zeros(len(table.index), dtype=np.int16)
    for column in table.columns:
        filled += column.cells != BLANK
    kept = np.arange(len(filled)) >= start
    if not options.all_rows:
        left_out = {
            "empty": (filled == 0) | _rule(table, start),
            "repeating the header": _repeats(table, names, kept),
            "totals or remarks": _footer(table, filled) | _remarks(table, filled, kept),
        }
        for why, rows in left_out.items():
            table = table.noting_rows("Left out", kept & rows, why)
            kept &= ~rows
        if len(table.columns) > _REMARK_CELLS:
            alone = kept & (filled == 1)
            table = table.noting_rows("Found", alone, "only one cell filled, taken for a person")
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


def _remarks(table: Table, filled: Integers, rows: Mask) -> Mask:
    """Rows of a few cells that begin with a remark and hold no answer."""
    remarks = np.zeros(len(filled), dtype=bool)
    few = min(_REMARK_CELLS, len(table.columns) // 2)
    waiting = np.flatnonzero(rows & (filled > 0) & (filled <= few))
    for place, column in enumerate(table.columns):
        begins = column.cells[waiting] != BLANK
        begun, waiting = waiting[begins], waiting[~begins]
        if not len(begun):
            continue
        for_remarks = holds_remarks(column)
        for row in begun if for_remarks else begun[_is_remark(column, begun, rows)]:
            repeats = 1 if for_remarks else column.counts[column.cells[row]]
            rest = (c for c in table.columns[place + 1 :] if c.cells[row] != BLANK)
            remarks[row] = filled[row] == 1 or not any(_is_answer(c, row, repeats) for c in rest)
    return remarks


def _is_remark(column: Column, begun: Integers, rows: Mask) -> Mask:
    """For each row in `begun`, whether its cell is text that is out of place among `rows`."""
    cells, places, counts = np.unique(column.cells[begun], return_inverse=True, return_counts=True)
    sample = column.cells[rows & (column.cells != BLANK)]
    usual = median_low(
        count_words(str(column.distinct[c])) for c in sample[:: len(sample) // 20 + 1]
    )
    # Among IDs or dates any word stands out. Among answers or names a short one may be a slip.
    most = 0 if usual == 0 and len(column.distinct) > 2 * USUAL_ANSWERS else usual + 1

    def stands_out(text: str, nowhere_else: bool) -> bool:
        odd = nowhere_else and (count_words(text) > most or is_marked_as_remark(text))
        return odd and not _reads_as_answer(text)

    texts = map(str, column.distinct[cells].tolist())
    found: Mask = np.fromiter(map(stands_out, texts, column.counts[cells] == counts), dtype=bool)
    return found[places]


def _is_answer(column: Column, row: int, repeats: int) -> bool:
    """A label that is on no known scale shows by occurring more often than the remark."""
    recurs = column.counts[column.cells[row]] > repeats
    return (recurs or _reads_as_answer(column.text_at(row))) and not holds_remarks(column)


def _reads_as_answer(text: str) -> bool:
    value = parse(text)
    if value.number is not None and value.words:
        # A footnote has a number too, and so has a key such as "99 = no answer".
        return is_on_a_scale(parse(value.words))
    return is_on_a_scale(value) or (bool(value.key) and value.is_no_answer)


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
