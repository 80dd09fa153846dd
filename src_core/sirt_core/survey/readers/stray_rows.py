"""Rows of a sheet that are no one's answers."""

import re

import numpy as np

from sirt_core.arrays import Integers, Mask
from sirt_core.survey.cells.factorize import BLANK
from sirt_core.survey.cells.table import Column, Table
from sirt_core.survey.cells.values import (
    count_words,
    is_marked_as_remark,
    is_on_a_scale,
    parse,
    tidy,
)
from sirt_core.survey.coding.roles import holds_dates, holds_remarks
from sirt_core.survey.exams.key import EDGE, is_exam_row
from sirt_core.survey.limits import CROWDED, USUAL_ANSWERS
from sirt_core.survey.readers.options import Options

# Totals and notes under a table take no more rows.
_FOOT_ROWS = 10
# The separators in a remark spread it over a few cells.
_REMARK_CELLS = 4
# Fewer words may be a name, or an answer that was typed out.
_SENTENCE = 3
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
            "totals or remarks": _footer(table, filled)
            | _remarks(table, filled, kept)
            | (kept & summary_rows(table)),
        }
        for why, rows in left_out.items():
            table = table.noting_rows("Left out", kept & rows, why)
            kept &= ~rows
        if len(table.columns) > _REMARK_CELLS:
            alone = kept & (filled == 1)
            table = table.noting_rows("Found", alone, "only one cell filled, taken for a person")
    return table.take(kept)


def summary_rows(table: Table) -> Mask:
    """The last rows, from the first whose numbers are no one else's: sums, means, percentages."""
    rows = np.zeros(len(table.index), dtype=bool)
    foot = range(max(_FOOT_ROWS, len(rows) - _FOOT_ROWS), len(rows))
    telling, odd = np.zeros((2, len(foot)), dtype=int)
    for column in table.columns if foot else ():
        cells = column.cells[foot.start :]
        above = column.counts - np.bincount(cells[cells != BLANK], minlength=len(column.counts))
        # Only in a column of a few answers that recur does a new number stand out.
        if np.count_nonzero(above > 1) > USUAL_ANSWERS or 2 * above[above > 1].sum() <= above.sum():
            continue
        given = {column.values[cell].number for cell in np.flatnonzero(above)[:CROWDED]}
        for place, cell in enumerate(cells.tolist()):
            if cell != BLANK:
                telling[place] += 1
                odd[place] += not above[cell] and _is_statistic(column.distinct[cell], given)
    # An exam's full marks are no one else's numbers either, but they are wanted.
    titles = ([column.text_at(row) for column in table.columns[:EDGE]] for row in foot)
    wanted = np.array([*map(is_exam_row, titles)], dtype=bool)
    found = np.flatnonzero((odd >= 3) & (2 * odd > telling) & ~wanted)
    # A median or a maximum under the mean looks like a person, but many such rows are people.
    if len(found) and 3 * len(found) >= np.count_nonzero(telling[found[0] :]):
        rows[foot.start + found[0] :] = ~wanted[found[0] :]
    return rows


def _is_statistic(cell: object, given: set[float | None]) -> bool:
    number = parse(cell.removesuffix("%") if isinstance(cell, str) else cell).number
    if number is None or number in given:
        return False
    beyond = number % 1 or number > USUAL_ANSWERS or given <= {None}
    return bool(beyond) and number not in (99, 999)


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
    """Rows of a few cells that begin with a remark and hold nothing that could be a person's."""
    few = min(_REMARK_CELLS, len(table.columns) // 2)
    short = rows & (filled > 0) & (filled <= few)
    remarks, unbegun = short.copy(), short.copy()
    marked = np.zeros(len(filled), dtype=bool)
    for column in table.columns:
        if not remarks.any():
            break
        here = np.flatnonzero(remarks & (column.cells != BLANK))
        if not len(here) or holds_remarks(column):
            continue
        fewest = _fewest_words(column, rows & ~short)
        is_text, is_marked, is_odd = _judge(column, here, fewest)
        marked[here] |= unbegun[here] & is_marked
        # The rest of a remark may be short, but in a column of names it is someone's name.
        goes_on = ~unbegun[here] & (fewest is not None)
        remarks[here] = is_text & (marked[here] | is_odd | goes_on)
        unbegun[here] = False
    return remarks


def _judge(column: Column, rows: Integers, fewest: int | None) -> Mask:
    """(3, rows): which cells are text that is no answer; of those, marked; and out of place."""
    cells, places, counts = np.unique(column.cells[rows], return_inverse=True, return_counts=True)
    verdicts = np.zeros((3, len(cells)), dtype=bool)
    # What stands in other rows too is an answer or a name, though it is on no known scale.
    for place in np.flatnonzero(column.counts[cells] == counts):
        text = str(column.distinct[cells[place]])
        marked = is_marked_as_remark(text)
        if (marked or count_words(text)) and not _reads_as_answer(text):
            verdicts[:, place] = True, marked, fewest is not None and _is_prose(text, fewest)
    return verdicts[:, places]


def _fewest_words(column: Column, people: Mask) -> int | None:
    """How many words are out of place in it. None for names, free text and unknown labels."""
    texts = _sample(column, people)
    if not texts:
        return _SENTENCE if column.aside else None
    values = [parse(text) for text in texts]
    if holds_dates(column) or not any(value.words for value in values):
        # Among a scale's numbers, two words may be an answer that was typed out.
        return 2 if len(column.distinct) > 2 * USUAL_ANSWERS else _SENTENCE
    coded = sum(not count_words(text) or _reads_as_answer(text) for text in texts)
    return _SENTENCE if coded >= 0.9 * len(texts) else None


def _sample(column: Column, rows: Mask) -> list[str]:
    cells = column.cells[rows & (column.cells != BLANK)]
    return [str(column.distinct[cell]) for cell in cells[:: len(cells) // 20 + 1]]


def _is_prose(text: str, fewest: int) -> bool:
    """Whether it has that many words, and is no name such as "Maria de la Cruz"."""
    capitals = [word[0].isupper() for word in text.split()]
    return count_words(text) >= fewest and not (capitals[-1] and 2 * sum(capitals) >= len(capitals))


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
        ends = remark and (apart or not value.key or _is_only_sentence(column, row, filled > 1))
        if not (_SUMMARY.fullmatch(value.key) or ends):
            break
        footer[row] = True
    return footer


def _is_only_sentence(column: Column, row: int, people: Mask) -> bool:
    """Whether the cell is a sentence in a column where people write none."""
    written = any(
        _is_prose(text, 2) and not _reads_as_answer(text) for text in _sample(column, people)
    )
    text = column.text_at(row)
    return len(text.split()) >= _SENTENCE and _is_prose(text, 1) and not written
