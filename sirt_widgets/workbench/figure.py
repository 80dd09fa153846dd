"""The overview on paper."""

from collections.abc import Mapping
from typing import Any

from matplotlib.figure import Figure

from sirt_widgets.diagnostics.figure import with_findings
from sirt_widgets.kit import palette
from sirt_widgets.kit.charts import Axis, Chart, Panel, Row
from sirt_widgets.kit.marks import Bars, Mark, Rule
from sirt_widgets.ranking.figure import direction_keys


def overview_figure(title: str, overview: Mapping[str, Any], findings: Mapping[str, Any]) -> Figure:
    """The leading questions over the findings' headlines."""
    leaders, groups = overview["leaders"], overview["groups"]
    texts = [row["text"] for row in leaders]
    bars = Bars([row["size"] for row in leaders], range(len(leaders)), palette.ACCENT)
    marks: list[Mark] = [bars]
    measure = "Cronbach's alpha" if overview.get("measuresOnly") else "Discrimination"
    if groups:
        directions, labels = [row["direction"] for row in leaders], [g["label"] for g in groups]
        bars.colors = list(map(palette.direction_color, directions))
        marks += direction_keys(directions, labels, texts)
        measure = "Largest gap between the groups (KS)"
    rows = Axis.of_rows(Row(row["text"], note=f"{row['size']:.2f}") for row in leaders)
    low = 0 if all(row["size"] >= 0 for row in leaders) else None
    panel = Panel([*marks, Rule(x=0)], Axis(measure, low, most_steps=5), rows)
    return with_findings(Chart(title, [[panel]], (7.5, 1.4 + 0.36 * len(leaders))), findings)
