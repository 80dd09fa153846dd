"""The wording of a grid's rows."""

import re
from collections import Counter
from dataclasses import replace

from sirt_core.survey.cells.table import Table
from sirt_core.survey.cells.values import tidy
from sirt_core.survey.question import ItemName

# Google Forms and LimeSurvey write "Question [row]", and Qualtrics "Question - row".
_GRID = re.compile(r"(?P<stem>.+?) \[(?P<row>.+)\]|(?P<block>.+?) - (?P<part>.+)")
# A row's part of "Ill [cough]", "Ill - cough", "Ill: cough", "Q3_1", "Q3a" and "ill1"; not of "Q3".
_LAST_PART = (
    r" ?\[[^\[]*\]$| - .*|: .*|[_./][^_./]*$|(?<=\d)[a-z]$|(?<=\D\D)\d+$"
    r"|^(?!.*( - |: |\]$))[^\d_.]*$"  # Headers that are labels alone share nothing.
)


def question_in(name: ItemName) -> str:
    """What the headers of one question's rows or boxes share: all but the last part."""
    return re.sub(_LAST_PART, "", str(name), count=1)


def in_grid(stem: str, row: str) -> str:
    """The row first, since charts have little room and the row is what differs."""
    return f"{row} ({stem})" if stem else row


def stem_of(wording: str) -> str:
    """The question in what `in_grid` gives, or "" if the wording is no grid's."""
    found = re.fullmatch(r".+? \(((?:[^()]|\([^()]*\))+)\)", wording)
    return found[1] if found else ""


def with_grid_wording(table: Table) -> Table:
    """Reword the columns that share a question."""
    found = [_GRID.fullmatch(tidy(column.wording)) for column in table.columns]
    parts = [(m["stem"] or m["block"], m["row"] or m["part"]) if m else ("", "") for m in found]
    stems = Counter(stem for stem, _ in parts)
    columns = (
        replace(column, text=in_grid(stem, row)) if stem and stems[stem] > 1 else column
        for column, (stem, row) in zip(table.columns, parts, strict=True)
    )
    return replace(table, columns=tuple(columns))
