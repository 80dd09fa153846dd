"""The cut-off on paper: both classes' scores, and the ROC curve."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sirt_widgets.kit import palette
from sirt_widgets.kit.charts import Axis, Chart, Panel, wrapped
from sirt_widgets.kit.marks import Dots, Line, Mark, Rule, Words, filled, stairs
from sirt_widgets.threshold.rates import roc

if TYPE_CHECKING:
    from sirt_core.prediction import Rule as PredictionRule

_BARS = 40


def threshold_chart(
    rule: "PredictionRule", groups: Sequence[str], rates: "pd.Series[float]"
) -> Chart:
    """For the cut-off and the rates of `ThresholdExplorer.rates`."""
    scores = rule.distribution
    above = roc(scores.counts)
    edges = np.linspace(scores.edges[0], scores.edges[-1], _BARS + 1)
    spread: list[Mark] = []
    for line, group, color in zip(above, groups, palette.CLASS_COLORS, strict=True):
        shares = -np.diff(np.interp(edges, scores.edges, line))
        spread += filled(*stairs(edges, shares), color, group, width=1)
    label = f"Cut-off {rates['cutoff']:z.2f}".replace(" -", " −")
    spread.append(Rule(x=rates["cutoff"], color=palette.INK, width=1, label=label))
    curve = [
        Line([0, 1], [0, 1], palette.MUTED, width=0.6, dashes="--"),
        Line(above[0], above[1], palette.ACCENT),
        Dots(1 - rates["specificity"], rates["sensitivity"]),
        Words(0.8, 0.06, text=f"AUC {scores.auc:.3f}"),
    ]
    panels = [
        Panel(spread, Axis(f"Score ({rule.title})"), Axis("Share of each group", 0, percent=True)),
        Panel(
            curve,
            Axis("False alarms (1 − specificity)", percent=True, most_steps=4),
            Axis("Found (sensitivity)", percent=True, most_steps=4),
        ),
    ]
    title = (
        f"The cut-off finds {rates['sensitivity']:.0%} of “{wrapped(groups[1], 28, 1)}”"
        f" and clears {rates['specificity']:.0%} of the others"
    )
    return Chart(title, [panels], (7.5, 3.7), widths=(5, 3))
