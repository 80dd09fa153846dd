"""A path as a matplotlib figure."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from sirt_widgets.kit import palette
from sirt_widgets.kit.charts import Axis, Chart, Panel, wrapped
from sirt_widgets.kit.marks import Area, Line, Mark, Words
from sirt_widgets.kit.paper_charts import on_paper

MOST_LABELED_STEPS, MOST_TICKS = 12, 10


def path_figure(
    axis: list[int],
    group: dict[str, Any],
    path: dict[str, Any],
    title: str,
    skill: int,
    smooth: bool,
    forecast: tuple[int, str, int],
) -> Figure:
    """A path among the group's, with its forecast.

    Args:
        axis: Every wave that may be drawn. They are one step apart, whatever their numbers.
        forecast: The action's place, the legend's words for it, and the horizon.
    """
    action, words, horizon = forecast
    own, ahead, waves = (
        path["smoothed" if smooth else "filtered"],
        path["forecasts"][action],
        path["waves"],
    )
    joined = {name: {skill: [own[name][skill][-1], *ahead[name][skill][:horizon]]} for name in own}
    looks = (
        Line(color=palette.MUTED, label="The group, and 90% of it"),
        Line(color=palette.ACCENT, size=6, label="This person, with a 90% band"),
        Line(color=palette.series_color(1), dashes="--", label=words),
    )
    spans = group["waves"], waves, [waves[-1], *path["ahead"][:horizon]]
    marks: list[Mark] = []
    for across, band, look in zip(spans, (group, own, joined), looks, strict=True):
        steps = [axis.index(wave) for wave in across]
        marks.append(Area(steps, [band["lower"][skill], band["upper"][skill]], look.color))
        marks.append(replace(look, x=steps, y=band["mean"][skill]))
    if len(waves) <= MOST_LABELED_STEPS:
        width = 80 // (len(waves) + horizon)
        floor = np.nanmin(np.concatenate([mark.places()[1].ravel() for mark in marks]))
        marks += [
            Words(step + 0.5, floor, text=wrapped(taken, width))
            for step, taken in enumerate(path["actions"][:-1])
            if taken is not None
        ]
    n_steps = max(len(group["waves"]), len(waves) + horizon)
    ticks = {float(k): str(axis[k]) for k in range(0, n_steps, -(-n_steps // MOST_TICKS))}
    panel = Panel(marks, Axis("Wave", ticks=ticks), Axis("Skill"), title)
    return on_paper(Chart("", [[panel]], (7, 3.8)))
