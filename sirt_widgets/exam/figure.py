"""The review on paper: the grades, and some questions' options by ability."""

from collections.abc import Sequence

import numpy as np

from sirt_widgets.exam.drawn import Shown
from sirt_widgets.kit import palette
from sirt_widgets.kit.charts import Axis, Chart, Panel, in_columns, wrapped
from sirt_widgets.kit.marks import Line, Rule, stacked

_KINDS = {
    "Fail": palette.SERIES[2],
    "Too close to call": palette.SERIES[3],
    "Pass": palette.SERIES[1],
}
_ACROSS = 2


def review_chart(
    title: str, items: Sequence[Shown], grades: Shown | None, pass_mark: float
) -> Chart:
    """A panel for each of `items`, and one for the `grades` if they are given."""
    panels = [*map(_options, items), *([_grades(grades, pass_mark)] if grades else [])]
    grid = in_columns(panels, _ACROSS)
    return Chart(title, grid, (7.5, 0.4 + 3.2 * len(grid)))


def _options(item: Shown) -> Panel:
    lines = [
        Line(
            range(len(option["groups"])),
            option["groups"],
            palette.series_color(place),
            width=2 if option["right"] else 1,
            dashes="-" if option["right"] else "--",
            size=6 if option["right"] else 3,
            label=wrapped(option["label"], 14, 1) + " ✓" * option["right"],
        )
        for place, option in enumerate(item["options"])
    ]
    last = max((len(option["groups"]) for option in item["options"]), default=1) - 1
    ticks: dict[float, str] = {0: "Weakest", last: "Strongest"} if last else {0: "All"}
    return Panel(
        lines,
        Axis("Score on the other questions", -0.4, last + 0.4, ticks=ticks),
        Axis("Share of students", -0.03, 1.03, percent=True),
        wrapped(item["text"], 34, 1) + " (dropped)" * item["dropped"],
        own_legend=True,
    )


def _grades(grades: Shown, pass_mark: float) -> Panel:
    bars = np.array(grades["bars"])
    edges = grades["step"] * (np.arange(bars.shape[1] + 1) - 0.5)
    layers = stacked(edges, bars, _KINDS.values(), _KINDS)
    return Panel(
        [*layers, Rule(x=pass_mark, color=palette.INK, width=1)],
        Axis("Grade (%)"),
        Axis("Students", 0, whole=True),
        f"Grades, with the pass mark at {pass_mark:g}%",
        own_legend=True,
    )
