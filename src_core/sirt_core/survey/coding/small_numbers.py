"""The quick way through a table of small whole numbers, as nearly every array of answers is.

Each cell fits in a byte, so one look-up table of 256 entries a column codes a whole block of rows
at once. The decisions are those of `coding`, cached by the set of numbers that a column holds.
It codes 100,000 x 100 in 20 ms, where the general way takes 200 ms and their fit 350 ms.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from sirt_core.survey.cells.table import Column
from sirt_core.survey.coding.candidate import Candidate
from sirt_core.survey.coding.missing_codes import possible_slips
from sirt_core.survey.coding.notes import describe_scales, ranked
from sirt_core.survey.coding.scales import Scale, find_scales
from sirt_core.survey.evidence.beside import some_rows
from sirt_core.survey.evidence.derived import derived_items
from sirt_core.survey.evidence.scale_ends import judge_ends
from sirt_core.survey.frames import Data
from sirt_core.survey.question import ItemName, Question
from sirt_core.survey.survey import MISSING, Answers, Survey

_BLANK = -128
_UNSEEN = -2
_CELLS_IN_BLOCK = 1 << 17
_BYTE_VALUES = np.arange(256, dtype=np.uint8).view(np.int8)


def index_of(data: Data) -> pd.Index:
    return (
        data.index if isinstance(data, pd.DataFrame) else pd.RangeIndex.from_range(range(len(data)))
    )


def code_small_numbers(data: Data, names: tuple[ItemName, ...]) -> Survey | None:
    """The survey, or None if some column takes more than its own set of numbers to judge."""
    cells = _as_bytes(data)
    if cells is None:
        return None
    coding = _plain_table(names, _numbers_present(cells), min(len(cells), 256))
    if coding is None:
        return None
    questions, notes, table, lowest = coding
    if lowest is None:
        cells = _look_up(cells, table)
    else:
        if np.minimum.reduce(cells, None) == _BLANK:
            cells.clip(np.int8(lowest + MISSING), np.int8(127), out=cells)
        if lowest:
            cells -= lowest
    survey = Survey(cells, questions, index_of(data), notes=notes)
    return None if _needs_review(survey) else survey


def _needs_review(survey: Survey) -> bool:
    """Whether the columns, seen together, show something that `review` acts on."""
    scales = [question.codes for question in survey.questions]
    codes = np.full((len(scales), max(map(len, scales)) + 1), np.nan)
    for row, scale in zip(codes, scales, strict=True):
        row[: len(scale)] = scale
    values = codes[np.arange(len(scales)), survey.answers[some_rows(*survey.answers.shape)]]
    return any(judge_ends(values, survey.questions)) or bool(derived_items(values, scales).any())


def encode_small_numbers(data: Data, questions: Sequence[Question]) -> Answers | None:
    """(people, items) from one column for each question, or None if a number is no known code."""
    cells = _as_bytes(data)
    if cells is None:
        return None
    answers = _look_up(cells, b"".join([_table_of(question.codes) for question in questions]))
    return None if answers.min() == _UNSEEN else answers


@lru_cache(maxsize=32)
def _plain_table(
    names: tuple[ItemName, ...], sets: bytes, rows: int
) -> tuple[tuple[Question, ...], tuple[str, ...], bytes, int | None] | None:
    """The questions, notes and look-up tables, from 32 bytes a column that mark its numbers.

    Last comes the lowest code, if all answers are only counted up from it and need no tables.
    """
    scales, tables, shifts = [], [], set()
    for position, name in enumerate(names):
        found = _plain_item(name, sets[32 * position : 32 * position + 32])
        # A column with another number in every row might count the rows.
        if found is None or len(found[0].places) == rows:
            return None
        scales.append(found[0])
        tables.append(found[1])
        shifts |= found[2]
    lowest = shifts.pop() if shifts in ({0}, {1}) else None
    questions = tuple(scale.question for scale in scales)
    return questions, ranked(describe_scales(scales)), b"".join(tables), lowest


@lru_cache(maxsize=16384)
def _plain_item(name: ItemName, present: bytes) -> tuple[Scale, bytes, set[int]] | None:
    """The scale, its look-up table, and how far the numbers lie above their places."""
    marks = np.unpackbits(np.frombuffer(present, np.uint8), bitorder="little")
    numbers = _BYTE_VALUES[marks.view(bool)]
    numbers = numbers[numbers != _BLANK]
    candidate = Candidate(Column(name, numbers, np.arange(len(numbers)).repeat(2)))
    (scale,) = find_scales([candidate])
    needs_counts = candidate.numbers.doubtful or possible_slips(candidate.numbers)
    # One number alone may be the tick of a box.
    if not isinstance(scale, Scale) or needs_counts or len(scale.question.codes) == 1:
        return None
    table = np.full(256, MISSING, dtype=np.int8)
    table[numbers] = scale.places
    return scale, table.tobytes(), set((numbers.astype(int) - scale.places).tolist())


@lru_cache(maxsize=1024)
def _table_of(codes: tuple[float, ...]) -> bytes:
    places = {code: place for place, code in enumerate(codes)} | {_BLANK: MISSING}
    return np.array([places.get(n, _UNSEEN) for n in _BYTE_VALUES.tolist()], np.int8).tobytes()


def _blocks(shape: tuple[int, ...]) -> list[slice]:
    step = max(1, _CELLS_IN_BLOCK // shape[1])
    return [slice(start, start + step) for start in range(0, shape[0], step)]


def _as_bytes(data: Data) -> Answers | None:
    # All that follows is quicker down the columns, if they stay in the cache together.
    cells = np.empty(data.shape, np.int8, "F" if data.size <= _CELLS_IN_BLOCK else "C")
    for rows in _blocks(cells.shape):
        if isinstance(data, pd.DataFrame):
            block = (data if cells.size <= _CELLS_IN_BLOCK else data.iloc[rows]).to_numpy()
        else:
            block = data[rows]
        blanks = 0
        if block.dtype.kind == "f":
            blanks = int(np.count_nonzero(np.isnan(block)))
            with np.errstate(invalid="ignore"):
                cells[rows] = np.fmax(block, _BLANK) if blanks else block
        elif block.dtype.kind in "biu":
            cells[rows] = block
            if 0 <= np.bitwise_or.reduce(block, None) <= 127:
                continue
        else:
            return None
        if np.count_nonzero(cells[rows] == block) + blanks < block.size:
            return None
    return cells


def _numbers_present(cells: Answers) -> bytes:
    """For each column, a bit for each of the 256 bytes. Those of 0 to 7 are found by shifting."""
    present = np.zeros((cells.shape[1], 32), np.uint8)
    for rows in _blocks(cells.shape):
        block = cells[rows].view(np.uint8)
        bits = np.left_shift(1, block)
        present[:, 0] |= np.bitwise_or.reduce(bits)
        if np.count_nonzero(bits) < bits.size:
            others = np.flatnonzero((bits == 0) & (cells[rows] != _BLANK))
            marks = np.zeros((len(present), 256), bool)
            marks[others % len(present), block.take(others)] = True
            present |= np.packbits(marks, axis=1, bitorder="little")
    return present.tobytes()


def _look_up(cells: Answers, tables: bytes) -> Answers:
    """Code the cells in place, by the columns' look-up tables laid end to end."""
    table = np.frombuffer(tables, dtype=np.int8)
    starts = np.arange(0, 256 * cells.shape[1], 256)
    for rows in _blocks(cells.shape):
        slots = cells[rows].view(np.uint8).astype(np.intp)
        slots += starts
        table.take(slots, out=cells[rows], mode="clip")
    return cells
