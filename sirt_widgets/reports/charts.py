"""Charts as HTML with no script. The browser lays them out, by the rules in charts.css."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import SupportsFloat
from xml.etree.ElementTree import Element, tostring

import numpy as np

from sirt_core.arrays import Floats
from sirt_widgets.kit.charts import Axis, Chart, Panel, Scale
from sirt_widgets.kit.marks import Area, Bars, Line, Mark, Rule, Whiskers, Words

# In widths of the line, as matplotlib has them.
_DASHES = {"-": (), "--": (3.7, 1.6), ":": (1, 1.65), "-.": (6.4, 1.6, 1, 1.6)}
_UNIT = Scale(Axis(), 0, 1)
# The part of a chart's height that is not for titles, ticks and the legend.
_PLOTTED = 0.62


def chart_html(chart: Chart) -> str:
    """All of its text is escaped."""
    heights, widths = chart.shares()
    columns = " ".join(f"auto minmax(0, {share:.3f}fr) auto" for share in widths)
    panels = [
        _panel(panel, down, across, _PLOTTED * chart.size[1] * heights[down].sum())
        for panel, down, across in chart.cells()
    ]
    # On a phone, panels go one below the other, unless they share their rows.
    kind = "panels" + " stacking" * (sum(bool(panel.y.rows) for panel, *_ in chart.cells()) < 2)
    parts = [
        _div("title", text=chart.title),
        _div(kind, *panels, style=f"grid-template-columns: {columns}"),
        _div("note", text=chart.note),
        _legend(chart.legend()),
    ]
    return "".join(tostring(part, "unicode", method="html") for part in parts)


def _panel(panel: Panel, down: slice, across: slice, height: float) -> Element:
    """It takes three of the grid's tracks each way: before, at and after its plot."""
    x, y = panel.scales()
    marks = [shape for mark in panel.marks for shape in _shapes(mark, x, y)]
    plot = _tag("svg", *_frame(panel, x, y), _tag("svg", *marks), class_="plot")
    parts = [_div("heading", _div("title", text=panel.title), _div("axis", text=panel.y.title))]
    if rows := panel.y.rows:
        labels = [_div("bold" if row.bold else "", _div("", text=row.text)) for row in rows]
        notes = [_div("", _div("", text=row.note)) for row in rows]
        lines = f"--lines: {panel.y.lines}"
        parts += [_div("left rows", *labels, style=lines), _div("right rows", *notes, style=lines)]
    else:
        gutter = max(map(len, y.ticks().values()), default=0) + 2
        parts.append(_div("left", style=f"width: {gutter}ch"))
        plot.set("style", f"min-height: {height:.2f}in")
    keys = panel.legend() if panel.own_legend else []
    foot = _div("foot", _div("axis", text=panel.x.title), _legend(keys))
    area = " / ".join(str(3 * k + 1) for k in (down.start, across.start, down.stop, across.stop))
    return _div("panel", *parts, plot, foot, style=f"grid-area: {area}")


def _frame(panel: Panel, x: Scale, y: Scale) -> Iterator[Element]:
    for place, label in x.ticks().items():
        at = _percent(_along(x, place))
        if panel.x.grid:
            yield _tag("line", x1=at, x2=at, y2="100%", class_="grid")
        yield _tag("line", x1=at, x2=at, y2=4, class_="edge below")
        yield _tag("text", text=label, x=at, y="100%", dy="1.2em")
    for place, label in y.ticks().items():
        at = _percent(100 - _along(y, place))
        if panel.y.grid:
            yield _tag("line", y1=at, y2=at, x2="100%", class_="grid")
        yield _tag("line", y1=at, y2=at, x2=-4, class_="edge")
        yield _tag("text", text=label, x=-7, y=at, text_anchor="end")
    yield _tag("line", x2="100%", class_="edge below")
    if not panel.y.rows:
        yield _tag("line", y2="100%", class_="edge")


def _shapes(mark: Mark, across: Scale, up: Scale) -> Iterator[Element]:
    """Places are percentages of the plot, so that it stretches while symbols keep their size."""
    x, y = mark.outline().T if isinstance(mark, Area) else mark.places()
    x, y = _along(across, x), 100 - _along(up, y)
    points = np.stack([x, y], axis=-1)[np.isfinite(x + y)].tolist()
    match mark:
        case Rule() if x.size:
            ends = np.array([0.0, 100.0])
            yield _path(mark, *(np.where(np.isnan(each), ends, each) for each in (x, y)))
        case Whiskers() if x.size:
            yield _path(mark, *(np.vstack([each, each[0] * np.nan]).T.ravel() for each in (x, y)))
        case Area():
            yield _path(mark, x, y)
        case Line():
            if mark.width:
                yield _path(mark, x, y)
            if mark.size:
                yield from (_symbol(mark, a, b) for a, b in points)
        case Bars():
            zero, high = _along(across, 0), 100 * mark.thickness / abs(up.high - up.low)
            for end, middle, color in zip(x, y, mark.colors or [mark.color] * len(x), strict=True):
                box = min(zero, end), middle - high / 2, abs(end - zero), high
                sides = dict(zip(("x", "y", "width", "height"), map(_percent, box), strict=True))
                if np.isfinite(end):
                    yield _tag("rect", fill=color, **sides)
        case Words():
            for a, b in points:
                if mark.circled:
                    yield _symbol(Line(width=0.6, size=11, symbol="ring"), a, b)
                yield _tag("text", text=mark.text, x=_percent(a), y=_percent(b), class_="words")


def _path(mark: Line | Area, x: Floats, y: Floats) -> Element:
    """A gap lifts the pen."""
    known = np.isfinite(x + y)
    moves = np.where(np.append(False, known)[:-1], "L", "M")
    steps = zip(moves[known], x[known].tolist(), y[known].tolist(), strict=True)
    path = _tag("path", d="".join(f"{move}{a:.2f} {b:.2f}" for move, a, b in steps))
    style = f"fill: {mark.color}"
    if isinstance(mark, Line):
        dashes = " ".join(f"{part * mark.width:.3g}pt" for part in _DASHES[mark.dashes]) or "none"
        style = f"stroke: {mark.color}; stroke-width: {mark.width}pt; stroke-dasharray: {dashes}"
    path.set("style", f"{style}; opacity: {mark.opacity}")
    return _tag("svg", path, viewBox="0 0 100 100", preserveAspectRatio="none")


def _symbol(mark: Line, x: float, y: float) -> Element:
    at, level, reach = _percent(x), _percent(y), f"{mark.size / 2}pt"
    if mark.symbol == "tick":
        look = {"stroke": mark.color, "stroke_width": f"{mark.size}pt"}
        # A stub of a line that is as wide as the tick is high.
        stub = _tag("line", x1=-0.7, x2=0.7, **look)
        return _tag("svg", stub, x=at, y=level, overflow="visible")
    fill = "white" if mark.symbol == "ring" else mark.color
    return _tag("circle", cx=at, cy=level, r=reach, fill=fill, stroke=mark.color)


def _legend(keys: Sequence[Mark]) -> Element:
    entries = []
    samples: list[Mark]
    for key in keys:
        match key:
            case Line():
                whole = Line([0, 1], 0.5, key.color, width=key.width, dashes=key.dashes)
                samples = [whole, replace(whole, x=0.5, width=0, size=key.size, symbol=key.symbol)]
            case _:
                samples = [Area([0, 1], [[0.2], [0.8]], key.color, opacity=key.opacity)]
        shapes = [shape for sample in samples for shape in _shapes(sample, _UNIT, _UNIT)]
        symbol = [] if isinstance(key, Words) else [_tag("svg", *shapes)]
        entries.append(_div("", *symbol, _div("", text=key.label)))
    return _div("legend", *entries)


def _along(scale: Scale, places: Floats | float) -> Floats:
    return 100 * scale.share(places)


def _percent(value: SupportsFloat) -> str:
    return f"{float(value):.2f}%"


def _div(kind: str, *children: Element, **attributes: str) -> Element:
    return _tag("div", *children, **attributes, **({"class_": kind} if kind else {}))


def _tag(name: str, /, *children: Element, **attributes: object) -> Element:
    """`text` is the element's own. Elsewhere, "_" stands for "-", or at the end for nothing."""
    text = str(attributes.pop("text", ""))
    named = {key.rstrip("_").replace("_", "-"): str(value) for key, value in attributes.items()}
    element = Element(name, named)
    element.text = text
    element.extend(children)
    return element
