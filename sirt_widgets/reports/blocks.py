"""What a report is made of. All text here is plain: the template escapes it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from sirt_widgets.findings import Finding
from sirt_widgets.kit.charts import Chart

# A wider table of correlations runs off the page.
MOST_CORRELATED = 10
# A note on the data may list hundreds of columns.
_LONGEST_NOTE = 600


@dataclass(frozen=True)
class Table:
    """Cells as text. The first `n_worded` columns are set left, and the others right.

    Attributes:
        marked: The places of the rows to set in bold.
    """

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    n_worded: int = 1
    marked: Sequence[int] = ()


@dataclass(frozen=True)
class Picture:
    """`caption` also serves those who cannot see the picture."""

    chart: Chart
    caption: str


@dataclass(frozen=True)
class Notes:
    lines: Sequence[str]


@dataclass(frozen=True)
class Sheet:
    """Questions to answer on paper: each one's wording, and its answers with their points."""

    questions: Sequence[tuple[str, Sequence[tuple[str, str]]]]


Block = str | Finding | Table | Picture | Notes | Sheet


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    own_page: bool = False


def table(
    caption: str,
    columns: Mapping[str, Iterable[str]],
    n_worded: int = 1,
    marked: Sequence[int] = (),
) -> Table:
    return Table(
        caption, list(columns), list(zip(*columns.values(), strict=True)), n_worded, marked
    )


def abridged(notes: Iterable[str]) -> Notes:
    return Notes([note[:_LONGEST_NOTE] + "…" * (len(note) > _LONGEST_NOTE) for note in notes])


def shown(values: Iterable[Any], form: str = ".2f") -> list[str]:
    """Numbers with a real minus sign and no negative zero, and a blank for NaN."""
    form = re.sub(r"^\+?", r"\g<0>z", form)
    return ["" if pd.isna(value) else format(value, form).replace("-", "−") for value in values]


def with_interval(frame: pd.DataFrame, column: str, form: str = ".2f") -> list[str]:
    """A column with the ends that stand beside it as COLUMN_low and COLUMN_high."""
    parts = (shown(frame[column + end], form) for end in ("", "_low", "_high"))
    return [
        f"{value} ({low} to {high})" if low and high else value
        for value, low, high in zip(*parts, strict=True)
    ]
