"""Charts as matplotlib figures. Import this where it is used: matplotlib loads slowly."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import XAxis, YAxis
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Polygon
from matplotlib.ticker import Locator, NullLocator

from sirt_widgets.kit.charts import Axis, Chart, Panel, wrapped
from sirt_widgets.kit.figures import label_rows, paper
from sirt_widgets.kit.marks import Area, Bars, Line, Mark, Rule, Whiskers, Words

# matplotlib wraps no text before the layout is made, so lengths are reckoned in letters an inch.
_LETTERS, _SMALL_LETTERS, _BOLD_LETTERS = 15, 16, 13
_ROW_LETTERS = 46
# Inches that the ticks and an axis's title take beside a panel, and a symbol beside its label.
_FRAME, _SYMBOL = 0.6, 0.5
_LEGEND_LINES = 4
_MARKERS = {"dot": "o", "ring": "o", "tick": "|"}


def on_paper(*charts: Chart) -> Figure:
    """Several charts stand one below the other."""
    widths, heights = zip(*(chart.size for chart in charts), strict=True)
    with paper(max(widths), sum(heights)) as figure:
        parts: Any = [figure]
        if charts[1:]:
            parts = figure.subfigures(len(charts), height_ratios=heights)
        for part, chart in zip(parts, charts, strict=True):
            draw_chart(part, chart)
    return figure


def draw_chart(figure: Figure | SubFigure, chart: Chart) -> None:
    width, height = chart.size
    if chart.title:
        figure.suptitle(wrapped(chart.title, (width - _FRAME) * _BOLD_LETTERS), x=0.01, ha="left")
    if not chart.grid:
        figure.text(0.01, 0.3, chart.note)
        return
    rows = [row for panel, *_ in chart.cells() for row in panel.y.rows]
    labels = min(max((len(row.text) for row in rows), default=0), _ROW_LETTERS) / _SMALL_LETTERS
    heights, widths = chart.shares()
    grid = figure.add_gridspec(
        len(heights), len(widths), height_ratios=heights, width_ratios=widths
    )
    for panel, down, across in chart.cells():
        wide = (width - labels) * widths[across].sum() - _FRAME * (not panel.y.rows)
        high = (height - _FRAME * (2 + bool(chart.note))) * heights[down].sum()
        _draw_panel(figure.add_subplot(grid[down, across]), panel, wide, high)
    if keys := chart.legend():
        note = wrapped(chart.note, width * _SMALL_LETTERS, 4)
        entries = _entries(keys, width)
        figure.legend(loc="outside lower center", title=note, title_fontsize=8, **entries)
    elif chart.note:
        figure.supxlabel(wrapped(chart.note, width * _SMALL_LETTERS, 4), size=8)


def _draw_panel(axes: Axes, panel: Panel, width: float, height: float) -> None:
    """`width` and `height` are about the axes' own, in inches."""
    x, y = panel.scales()
    _draw_axis(axes.xaxis, panel.x, width)
    _draw_axis(axes.yaxis, panel.y, height)
    axes.set_xlim(x.low, x.high)
    axes.set_ylim(y.low, y.high)
    axes.set_title(wrapped(panel.title, max(width, 1.5) * _BOLD_LETTERS, 4))
    if rows := panel.y.rows:
        texts = [wrapped(row.text, _ROW_LETTERS, panel.y.lines) for row in rows]
        label_rows(axes, texts, [row.bold for row in rows], [row.note for row in rows])
        axes.spines["left"].set_visible(False)
    for depth, mark in enumerate(panel.marks):
        _draw(axes, mark, 1 + depth / len(panel.marks))
    if panel.own_legend and panel.legend():
        below = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 4}
        axes.legend(**below, **_entries(panel.legend(), width + _FRAME))


def _draw_axis(drawn: XAxis | YAxis, axis: Axis, length: float) -> None:
    if axis.log:
        drawn.axes.set(**{f"{drawn.axis_name}scale": "log"})
        drawn.set_minor_locator(NullLocator())
    ticks = _Ticks(axis)
    drawn.set_major_locator(ticks)
    drawn.set_major_formatter(ticks.label)
    drawn.set_label_text(wrapped(axis.title, max(length, 1.5) * _LETTERS))
    drawn.grid(axis.grid)


class _Ticks(Locator):
    """They follow the ends that a user sets on the finished figure."""

    def __init__(self, axis: Axis) -> None:
        self._given, self._labels = axis, dict[float, str]()

    def __call__(self) -> list[float]:
        assert self.axis is not None
        self._labels = self._given.ticks_between(*sorted(self.axis.get_view_interval()))
        return list(self._labels)

    def label(self, place: float, _: object) -> str:
        return self._labels.get(place, f"{place:.0%}" if self._given.percent else f"{place:g}")


def _draw(axes: Axes, mark: Mark, depth: float) -> None:
    x, y = mark.places()
    look: dict[str, Any] = {**_look(mark), "zorder": depth}
    match mark:
        case _ if not x.size:
            pass
        case Rule() if np.isfinite(x[0]):
            axes.axvline(x[0], **look)
        case Rule():
            axes.axhline(y[0], **look)
        case Whiskers():
            axes.add_collection(LineCollection(np.transpose([x, y]).tolist(), **look), False)
        case Line():
            axes.add_line(Line2D(x, y, **look))
        case Area():
            axes.add_artist(Polygon(mark.outline(), **look))
        case Bars():
            look["color"] = mark.colors or mark.color
            axes.barh(y, x, mark.thickness, **look)
        case Words() if axes.viewLim.containsx(x[0]):
            circle = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "linewidth": 0.6}
            look |= {"ha": "center", "va": "center", "size": 8 - mark.circled, "in_layout": False}
            axes.text(x[0], y[0], mark.text, bbox=circle if mark.circled else None, **look)


def _look(mark: Mark) -> dict[str, Any]:
    look = {"color": mark.color, "alpha": mark.opacity if mark.opacity < 1 else None}
    if isinstance(mark, Area | Bars):
        return {**look, "linewidth": 0, "label": mark.label}
    if not isinstance(mark, Line):
        return look
    look |= {"linewidth": mark.width, "linestyle": mark.dashes if mark.width else ""}
    if mark.size:
        look |= {"marker": _MARKERS[mark.symbol], "markersize": mark.size}
        look |= {"markerfacecolor": "white" if mark.symbol == "ring" else mark.color}
    return {**look, "label": mark.label}


def _entries(keys: Sequence[Mark], width: float) -> dict[str, Any]:
    """A legend's keywords: as many columns as fit, or more with their labels cut short."""
    inches = np.array([len(key.label) for key in keys]) / _SMALL_LETTERS + _SYMBOL
    counts = range(-(-len(keys) // _LEGEND_LINES), len(keys) + 1)
    fitting = [count for count in counts if sum(map(max, np.array_split(inches, count))) <= width]
    columns = max(fitting, default=counts[0])
    letters = max((width / (1 if fitting else columns) - _SYMBOL) * _SMALL_LETTERS + 1, 8)
    handles = [
        Line2D([], [], **_look(key))
        if isinstance(key, Line)
        else Patch(**_look(key), visible=not isinstance(key, Words))
        for key in keys
    ]
    labels = [wrapped(key.label, letters, 1) for key in keys]
    return {"handles": handles, "labels": labels, "ncols": columns}
