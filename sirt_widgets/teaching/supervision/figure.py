"""One separation and what follows from it, on paper."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from sirt_core.arrays import Floats
from sirt_widgets.kit import palette
from sirt_widgets.kit.charts import Axis, Chart, Panel, Row
from sirt_widgets.kit.marks import Bars, Dots, Line, Mark, filled, stairs
from sirt_widgets.kit.models import wording_of
from sirt_widgets.kit.paper_charts import on_paper
from sirt_widgets.kit.trait_ends import trait_ends
from sirt_widgets.teaching.lesson import TRAIT_TITLE, class_names
from sirt_widgets.teaching.supervision.ladder import FALSE_ALARMS, Ladder, direction, separations

if TYPE_CHECKING:
    from sirt_core.irt.estimators import ItemModel

_MOST_BARS = 9


def supervision_figure(
    model: "ItemModel", ladder: Ladder, rung: int, hill: tuple[Floats, Floats], observed: Floats
) -> Figure:
    separation = separations(model.separation_)[rung]
    whose = "simulated" if np.isnan(ladder.log_likelihood[rung]) else "the fitted"
    priors: list[Mark] = []
    scores: list[Mark] = []
    for y, (name, color) in enumerate(zip(class_names(model), palette.CLASS_COLORS, strict=True)):
        priors += filled(hill[0] + direction(model) * separation * (y - 0.5), hill[1], color)
        scores += filled(*stairs(ladder.edges, ladder.shares[rung, y]), color, name)
    upper = [
        Panel(priors, Axis(TRAIT_TITLE), Axis("Density", 0), f"Priors {separation:g} apart"),
        Panel(
            scores,
            Axis("Score (log-likelihood ratio)"),
            Axis("Share of the group", 0),
            f"Scores of {whose} people",
        ),
    ]
    order = np.argsort(-ladder.ks[rung], kind="stable")[:_MOST_BARS]
    rows, wording = np.arange(len(order)), wording_of(model)
    longest = max(ladder.ks.max(), observed.max(), 0.01)
    lower = [
        Panel(
            [
                Line([0, 1], [0, 1], palette.MUTED, dashes="--", width=0.8),
                Line([0, *FALSE_ALARMS], [0, *ladder.hits[rung]], palette.ACCENT),
            ],
            Axis("Negatives flagged"),
            Axis("Positives found"),
            f"ROC curve: AUC {ladder.auc[rung]:.2f} on {whose} people, not new ones",
        ),
        Panel(
            [
                Bars(ladder.ks[rung, order], rows, palette.ACCENT),
                Dots(observed[order], rows, symbol="tick", size=11),
            ],
            Axis("KS (tick: in the real answers)", 0, 1.05 * longest, most_steps=5),
            Axis.of_rows((Row(wording[model.questions_[j].name]) for j in order), lines=1),
            "Informativeness",
        ),
    ]
    note = f"As fitted: {trait_ends(model)}"
    return on_paper(Chart("", [upper], (8.6, 2.8)), Chart("", [lower], (8.6, 3.2), note=note))
