"""Fairness on paper: the items' effects, and one item's curve in each group."""

from collections.abc import Mapping
from typing import Any

from sirt_core.survey import ItemName
from sirt_widgets.kit import palette
from sirt_widgets.kit.charts import Axis, Chart, Panel, Row, wrapped
from sirt_widgets.kit.marks import Dots, Line, Mark, Rule

MOST_ROWS = 20


def fairness_chart(shown: Mapping[str, Any], focus: ItemName | None = None) -> Chart:
    """The leading rows of `drawn`, and the curves of the item in `focus` or else of the first."""
    tested = [item for item in shown["items"] if item["chart"]]
    rows, item = tested[:MOST_ROWS], next((x for x in tested if x["name"] == focus), tested[0])
    effects: list[Mark] = [Rule(x=0)]
    for place, row in enumerate(rows):
        color = palette.INK if row["flagged"] else "#999999"
        effects.append(Line([row["effect_low"], row["effect_high"]], place, color, width=1))
        effects.append(Dots(row["effect"], place, color, size=4))

    chart, curves = item["chart"], []
    trait = shown["scales"][chart["scale"]]["trait"]
    for group, name in enumerate(shown["groups"]):
        color, curve = palette.series_color(group), chart["curves"][group]
        curves.append(Line(trait, curve, color, dashes="--" if group else "-", label=name))
        places, points = chart["dots"][group]
        curves.append(Dots(places, points, color, size=3.5))
    panels = [
        Panel(
            effects,
            Axis(f"Points against “{wrapped(shown['groups'][0], 18, 1)}”", most_steps=5),
            Axis.of_rows((Row(row["text"], row["flagged"]) for row in rows), lines=1),
            f"The first {len(rows)}" if len(rows) < len(tested) else "Effects",
        ),
        Panel(curves, Axis("Trait"), Axis("Average points"), item["text"]),
    ]
    title = f"Flagged: {sum(each['flagged'] for each in tested)} of {len(tested)} items"
    return Chart(title, [panels], (8.5, max(3.6, 1.3 + 0.2 * len(rows))), widths=(2, 3))
