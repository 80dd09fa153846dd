"""A header of two rows: the first names blocks of columns, and the second the columns in them."""

import re
from dataclasses import replace

from sirt_core.survey.cells.table import Column, Table
from sirt_core.survey.cells.values import key_of
from sirt_core.survey.coding.roles import TEXT, holds_ratings
from sirt_core.survey.readers.wording import in_grid
from sirt_core.words import quoted

Row = list[str]
# SurveyMonkey's second row, under a question that is no grid.
_CHOICE, _OPEN = "Response", "Open-Ended Response"
_WHOLE_QUESTION = ("", _CHOICE, _OPEN)


def is_split_header(first: Row, second: Row) -> bool:
    pairs = list(zip(first, second, strict=True))
    only_first = any(top and not bottom for top, bottom in pairs)
    only_second = any(bottom and not top for top, bottom in pairs)
    return _CHOICE in second[1:] or (only_first and only_second)


def is_surveymonkey_header(first: Row, second: Row) -> bool:
    pairs = zip(first, second, strict=True)
    return any(not bottom and re.fullmatch("respondent ?id", key_of(top)) for top, bottom in pairs)


def join_header(table: Table, first: Row, second: Row) -> tuple[Table, Row, Row]:
    """The table with its open questions set aside, and each column's name and wording."""
    cells = list(zip(first, second, table.columns, strict=True))
    # SurveyMonkey writes a question over the first of its columns only, which moving them undoes.
    strict = is_surveymonkey_header(first, second)
    blocks = _blocks(cells, strict)
    if None in blocks and None not in (backward := _blocks(cells[::-1], strict)[::-1]):
        blocks = backward
        table = table.noting("The columns were moved: read each question as ending its grid.")
    if parted := [part for block, part in zip(blocks, second, strict=True) if block is None]:
        table = table.noting(
            f"No grid's question stands over {quoted(parted)}, as when columns are moved or "
            "deleted, so each is named without it."
        )
    names, texts, columns = [], [], []
    for block, (top, part, column) in zip(blocks, cells, strict=True):
        whole = part in _WHOLE_QUESTION
        names.append(top if whole else part if block is None else f"{block} [{part}]".strip())
        texts.append("" if whole else in_grid(block or "", part))
        columns.append(replace(column, aside=TEXT * (_is_open(part) and len(column.distinct) != 1)))
    return replace(table, columns=tuple(columns)), names, texts


def _blocks(cells: list[tuple[str, str, Column]], strict: bool) -> list[str | None]:
    """The last name at or before each column. If `strict`, None where that is not its question."""
    blocks: list[str | None] = []
    block = under = ""
    for top, part, column in cells:
        if top:
            block, under = top, part
        in_a_grid = under not in _WHOLE_QUESTION or part in _WHOLE_QUESTION
        # A question that is no grid may still have a box for "other" or for a comment.
        fits = in_a_grid or (under == _CHOICE and (_is_open(part) or not holds_ratings(column)))
        blocks.append(block if fits or not strict else None)
    return blocks


def _is_open(part: str) -> bool:
    return part == _OPEN or "please specify" in part
