"""The diagnostics on paper: information, people and items over one trait axis."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sirt_widgets.diagnostics.trait_map import RELIABLE
from sirt_widgets.kit import palette
from sirt_widgets.kit.charts import Axis, Chart, Panel, Row, wrapped
from sirt_widgets.kit.figures import paper
from sirt_widgets.kit.marks import Dots, Line, Mark, Rule, Whiskers, Words, stacked
from sirt_widgets.kit.paper_charts import draw_chart

_SIGNS = {"fact": "•", "good": "✓", "caution": "!", "unknown": "?"}
_LINE_HEIGHT = 0.25  # Inches.


def map_figure(
    drawn: Mapping[str, Any],
    table: pd.DataFrame,
    findings: Mapping[str, Any],
    selection: Collection[object],
) -> Figure:
    """The rows of `table` under the information and the people; selected rows are bold."""
    edges, groups = drawn["edges"], drawn["groups"]
    along = Axis("", edges[0], edges[-1], ticks={})
    information = [
        Line(drawn["trait"], drawn["information"], palette.ACCENT),
        Rule(y=drawn["enough"], width=0.8, dashes="--", label=f"Reliability {RELIABLE}"),
    ]
    colors = palette.group_colors(len(groups), bool(groups[0]["side"]))
    shares, labels = ([group[key] for group in groups[::-1]] for key in ("shares", "label"))
    people = stacked(edges, shares, colors[::-1], labels)
    title = f"{drawn['traitTitle']}; a dot for each step up in the answer"
    panels = [
        Panel(information, along, Axis("Information", 0, most_steps=5)),
        Panel(
            people, along, Axis("People" + ", as modeled" * (not drawn["estimated"]), 0, ticks={})
        ),
        Panel(
            _steps(table, edges[0], edges[-1]),
            replace(along, title=title, ticks=None, most_steps=10, grid=True),
            Axis.of_rows(_row(item, name in selection) for name, item in table.iterrows()),
        ),
    ]
    total, heights = len(drawn["items"]), (1.2, 1.0, 0.2 + 0.32 * max(len(table), 1))
    shown = f" ({len(table)} of {total} questions)" if len(table) < total else ""
    note = drawn["ends"] + " On the right: infit, outfit." * ("infit" in table)
    title, size = f"Whom the questions measure well{shown}", (7.5, sum(heights) + 1.5)
    grid = [[panel] for panel in panels]
    return with_findings(Chart(title, grid, size, note=note, heights=heights), findings)


def with_findings(chart: Chart, findings: Mapping[str, Any]) -> Figure:
    """The chart over one headline a line."""
    heights = [chart.size[1], _LINE_HEIGHT * max(len(findings), 1)]
    with paper(chart.size[0], sum(heights)) as figure:
        figure.suptitle(wrapped(chart.title, 85), x=0.01, ha="left")
        above, below = figure.subfigures(2, 1, squeeze=False, height_ratios=heights).flat
        draw_chart(above, replace(chart, title=""))
        for line, finding in enumerate(findings.values()):
            level, height = finding["level"], 1 - (line + 0.5) / len(findings)
            look = {"va": "center", "weight": "bold" if level == "caution" else "normal"}
            below.text(0.02, height, _SIGNS[level], ha="center", **look)
            below.text(0.04, height, wrapped(finding["headline"], 105, 1), **look)
    return figure


def _row(item: "pd.Series[Any]", is_selected: bool) -> Row:
    text = "(fits poorly) " * item["misfits"] + "(weak) " * item["weak"] + item["text"]
    if np.isnan(item.get("infit", np.nan)):
        return Row(text, is_selected)
    return Row(text, is_selected, f"{item['infit']:.2f}, {item['outfit']:.2f}")


def _steps(table: pd.DataFrame, low: float, high: float) -> list[Mark]:
    """Each item's thresholds. One that lies off the axis is an arrow at that end."""
    marks: list[Mark] = []
    dots: dict[str, dict[int, float]] = {}
    spans = np.full((2, len(table)), np.nan)
    for row, thresholds in enumerate(table["thresholds"]):
        if not thresholds:
            note = "Answers in no order, so no steps"
            marks.append(Words((low + high) / 2, row, palette.MUTED, text=note))
            continue
        spans[:, row] = min(thresholds), max(thresholds)
        for step, value in enumerate(thresholds, start=1):
            color = palette.ordered_color(step, len(thresholds) + 1)
            if low <= value <= high:
                dots.setdefault(color, {})[row] = value
            else:
                marks.append(Words(np.clip(value, low, high), row, color, text="◀▶"[value > high]))
    marks += [Dots([*own.values()], [*own], color, size=5) for color, own in dots.items()]
    return [Whiskers(spans, range(len(table)), palette.MUTED, width=0.8), *marks]
