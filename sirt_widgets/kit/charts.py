"""A chart as plain data. `paper_charts` draws it with matplotlib, `reports.charts` as HTML."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np

from sirt_core.arrays import Floats
from sirt_widgets.kit.marks import Mark

# Of the marks' range, so that none lies on the frame.
_MARGIN = 0.05
_ROUND = (1, 2, 5)


@dataclass(frozen=True)
class Row:
    """`text` stands to the left of a panel, and `note` to the right."""

    text: str = ""
    bold: bool = False
    note: str = ""


@dataclass(frozen=True)
class Axis:
    """Ends and ticks that are not given follow from the panel's marks.

    Attributes:
        ticks: Their labels, by place.
        most_steps: Between the ticks.
        whole: Ticks fall on whole numbers.
        log: Equal ratios take equal room.
        rows: What stands beside 0, 1 and so on, in place of ticks.
        lines: How many a row's text may take.
    """

    title: str = ""
    low: float | None = None
    high: float | None = None
    _: KW_ONLY
    ticks: Mapping[float, str] | None = None
    most_steps: int = 7
    percent: bool = False
    whole: bool = False
    log: bool = False
    grid: bool = False
    rows: Sequence[Row] = ()
    lines: int = 2

    @classmethod
    def of_rows(cls, rows: Iterable[Row], lines: int = 2) -> Self:
        """From the top down."""
        rows = list(rows)
        return cls("", max(len(rows), 1) - 0.5, -0.5, ticks={}, rows=rows, lines=lines)

    def ticks_between(self, low: float, high: float) -> dict[float, str]:
        """By default at 1, 2 or 5 times a power of ten: at those, or in the least step of those."""
        if self.ticks is not None:
            return {at: label for at, label in self.ticks.items() if low <= at <= high}
        if self.log:
            powers = 10 ** np.arange(np.floor(np.log10(low)), np.log10(high))
            ticks = np.outer(powers, _ROUND).ravel().tolist()
            return {at: f"{at:,g}" for at in ticks if low <= at <= high}
        least = max((high - low) / self.most_steps, self.whole)
        steps = np.array([*_ROUND, 10]) * 10 ** np.floor(np.log10(least))
        step = steps[steps >= least][0]
        decimals = max(-int(np.floor(np.log10(step))) - 2 * self.percent, 0)
        form = f"z,.{decimals}{'%' if self.percent else 'f'}"
        places = step * np.arange(np.ceil(low / step), np.floor(high / step) + 1)
        return {place: format(place, form).replace("-", "−") for place in places}


@dataclass(frozen=True)
class Scale:
    """An axis with both its ends."""

    axis: Axis
    low: float
    high: float

    @classmethod
    def of(cls, axis: Axis, places: Iterable[Floats]) -> Self:
        values = np.concatenate([[], *(each.ravel() for each in places)])
        values = np.log(values[values > 0]) if axis.log else values[np.isfinite(values)]
        least, most = (values.min(), values.max()) if len(values) else (0, 1)
        ends = np.array([least, most]) + _MARGIN * (most - least or 1) * np.array([-1, 1])
        low, high = np.exp(ends) if axis.log else ends
        low = low if axis.low is None else axis.low
        if axis.high is not None:
            return cls(axis, low, axis.high)
        return cls(axis, low, high if high > low else low + 1)

    def ticks(self) -> dict[float, str]:
        return self.axis.ticks_between(self.low, self.high)

    def share(self, places: Floats | float) -> Floats:
        """How far along the axis they lie, from 0 to 1."""
        even = np.log if self.axis.log else np.asarray
        low, high = even([self.low, self.high])
        return np.asarray((even(places) - low) / (high - low))


@dataclass(frozen=True, eq=False)
class Panel:
    """Marks, the first at the back. With `own_legend`, their labels stay out of the chart's."""

    marks: Sequence[Mark]
    x: Axis
    y: Axis
    title: str = ""
    own_legend: bool = False

    def scales(self) -> tuple[Scale, Scale]:
        places = [mark.places() for mark in self.marks]
        return Scale.of(self.x, (x for x, _ in places)), Scale.of(self.y, (y for _, y in places))

    def legend(self) -> list[Mark]:
        return [mark for mark in self.marks if mark.label]


@dataclass(frozen=True)
class Chart:
    """Panels under a title, over a note and a legend.

    Attributes:
        grid: Rows of panels. A panel that is repeated spans those cells.
        size: In inches.
        widths, heights: Of the columns and the rows, against each other. By default all alike.
    """

    title: str
    grid: Sequence[Sequence[Panel]]
    size: tuple[float, float]
    widths: Sequence[float] = ()
    note: str = ""
    heights: Sequence[float] = ()

    def cells(self) -> Iterator[tuple[Panel, slice, slice]]:
        """Each panel with its rows and its columns."""
        places: dict[Panel, list[tuple[int, int]]] = {}
        for row, panels in enumerate(self.grid):
            for column, panel in enumerate(panels):
                places.setdefault(panel, []).append((row, column))
        for panel, own in places.items():
            (top, left), (bottom, right) = own[0], own[-1]
            yield panel, slice(top, bottom + 1), slice(left, right + 1)

    def shares(self) -> tuple[Floats, Floats]:
        """Those of the rows, and those of the columns."""
        heights = np.array(self.heights or [1] * len(self.grid))
        widths = np.array(self.widths or [1] * max(map(len, self.grid), default=0))
        return heights / heights.sum(), widths / widths.sum()

    def legend(self) -> list[Mark]:
        return [key for panel, *_ in self.cells() if not panel.own_legend for key in panel.legend()]


def in_columns(panels: Sequence[Panel], count: int) -> list[Sequence[Panel]]:
    """A chart's grid, filled row by row."""
    return [panels[start : start + count] for start in range(0, len(panels), count)]


def wrapped(text: object, width: float, lines: int = 2) -> str:
    """Wording broken into at most `lines` lines of `width` characters."""
    parts = textwrap.wrap(str(text), int(width))
    if len(parts) > lines:
        parts[lines - 1 :] = [parts[lines - 1][: int(width) - 1] + "…"]
    return "\n".join(parts)
