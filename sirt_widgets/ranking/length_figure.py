"""Short forms on paper: how they do by length, and what other weights would choose."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from sirt_widgets.kit import palette
from sirt_widgets.kit.charts import Axis, Chart, Panel
from sirt_widgets.kit.marks import Area, Dots, Line, Mark, Rule, Whiskers

Drawing = Mapping[str, Any]

# Beyond this length, the short forms would crowd into a corner of an even axis.
_LONG = 40
# By weight: what it buys for alpha, and that in words.
_BOUGHT = {"agreement_weight": ("r", "Agreement (r)"), "outcome_weight": ("auc", "Accuracy (AUC)")}


def length_chart(curve: Drawing, form: Drawing | None, trade_offs: Drawing | None = None) -> Chart:
    """The curve, the ticked form and its trade-offs, from what the browser has of them."""
    title, above = "How short the questionnaire can be", _by_length(curve, form)
    below = [
        _trade_off(pd.DataFrame(points), *_BOUGHT[name], form)
        for name, points in (trade_offs or {}).items()
        if points
    ]
    if below:
        return Chart(title, [[above] * len(below), below], (7, 6.4))
    return Chart(title, [[above]], (7, 3.8))


def _by_length(curve: Drawing, form: Drawing | None) -> Panel:
    points = pd.DataFrame(curve["points"]).astype(float)
    lengths, recommended = points["length"], len(curve["recommended"])
    mean = ", mean of the scales" * (curve["n_scales"] > 1)
    lines = {"alpha": f"Reliability (alpha){mean}", "r": f"Agreement with the long form (r){mean}"}
    title = "On new people, with 95% bands"
    if "auc" in points:
        lines = {"auc": "Best form of each length, with its 95% band"}
        title = "Accuracy on new people (AUC)"
    marks: list[Mark] = []
    for place, (name, label) in enumerate(lines.items()):
        color = palette.series_color(2 * place)
        marks.append(Area(lengths, [points[f"{name}_low"], points[f"{name}_high"]], color))
        marks.append(Line(lengths, points[name], color, size=3, label=label))
    if (whole := curve["full"][next(iter(lines))]) is not None:
        marks.append(Rule(y=whole, width=1, dashes="--", label="All questions"))
    label = f"Recommended: {recommended}"
    marks.append(Rule(x=recommended, color=palette.series_color(1), width=1.6, label=label))
    if form is not None:
        values, *ends = ([form[name + end] for name in lines] for end in ("", "_low", "_high"))
        caution = "" if form["searched"] else " (flattered if chosen on these people)"
        at, label = form["length"], f"The chosen form{caution}"
        marks += [Whiskers(at, ends), Dots(at, values, symbol="ring", label=label)]
    is_long = lengths.max() > max(_LONG, 10 * lengths.min())
    across = Axis("Number of questions", most_steps=12, whole=True, log=is_long)
    return Panel(marks, across, Axis(title, grid=True))


def _trade_off(points: pd.DataFrame, bought: str, title: str, form: Drawing | None) -> Panel:
    marks = [Line(points[bought], points["alpha"], palette.series_color(0), size=3)]
    if form is not None:
        marks.append(Dots(form[bought], form["alpha"], symbol="ring"))
    title = f"{title} of other forms of {len(points['items'][0])}"
    return Panel(marks, Axis(title, most_steps=5, grid=True), Axis("Alpha", grid=True))
