"""A plan on paper: each measure against the number of people."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from sirt_widgets.kit import palette
from sirt_widgets.kit.charts import Axis, Chart, Panel, in_columns
from sirt_widgets.kit.marks import Area, Dots, Line, Rule, Whiskers
from sirt_widgets.kit.paper_charts import on_paper


def plan_figure(shown: Mapping[str, Any], n_people: int) -> Figure:
    """The measures of `drawn`, with a line at this size."""
    measures, sizes, simulated = shown["measures"], shown["sizes"], shown["simulated"]
    places, color, panels = np.isin(sizes, simulated), palette.series_color(0), []
    ticks = {size: f"{size:,}" for size in simulated[:: -(-len(simulated) // 4)]}
    for measure in measures:
        expected, margin = (np.array(measure[name], float) for name in ("expected", "margin"))
        marks = [
            Area(sizes, [measure["low"], measure["high"]], color),
            Line(sizes, expected, color),
            Whiskers(simulated, (expected + [[-1], [1]] * margin)[:, places], color),
            Dots(simulated, expected[places], color, size=3),
            Rule(y=measure["target"], dashes="--", width=0.8),
            Rule(x=n_people, color=palette.INK, width=0.8),
        ]
        up = Axis(percent=measure["percent"], most_steps=5)
        panels.append(Panel(marks, Axis("People", ticks=ticks, log=True), up, measure["title"]))
    columns = len(measures) if len(measures) <= 3 else 3 + (len(measures) > 6)
    grid = in_columns(panels, columns)
    key = "Bands: eight studies in ten. Bars: the simulation’s error. Dashes: targets."
    return on_paper(Chart("", grid, (2.5 * columns, 0.7 + 2.1 * len(grid)), note=key))
