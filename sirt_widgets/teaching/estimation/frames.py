"""A run of EM as the browser and the figure draw it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.irt import Items, Patterns
from sirt_core.survey import MISSING
from sirt_widgets.curves.fitted import REACH
from sirt_widgets.curves.shapes import Shape, direct_effects, fitted_shape
from sirt_widgets.teaching.estimation.runs import Run, slopes_per_sd
from sirt_widgets.teaching.lesson import significant
from sirt_widgets.teaching.made_up import most_points, orderly_answers


@dataclass(frozen=True)
class Examples:
    """The rows of the chart of weights: each class's prior, then made-up people from low to high.

    Attributes:
        patterns: Their answers. Someone with none has the prior for a posterior.
        outcomes: Each row's class.
    """

    labels: list[str]
    patterns: Patterns
    outcomes: list[int]

    def weights(self, run: Run, iteration: int) -> Floats:
        """(rows, nodes)."""
        by_class = run.weights(iteration, self.patterns)
        return np.asarray(by_class[self.outcomes, np.arange(len(self.outcomes))])


def examples(items: Items, n_classes: int) -> Examples:
    most = most_points(items)
    points = np.unique(np.rint(most * np.array([0, 0.15, 0.35, 0.6, 1]))).astype(int)
    blank = np.full((n_classes, len(items.slopes)), MISSING, np.int8)
    # A nominal item's answers earn no points, but each goes with some level of the trait.
    labels = [
        f"{count} of {most} points" if items.ordered.all() else f"{count / most:.0%} of the way up"
        for count in points
    ]
    return Examples(
        ["No answers"] * n_classes + labels,
        Patterns(np.vstack([blank, orderly_answers(items, points)]), items.n_answers),
        [*range(n_classes), *(int(n_classes == 2 and count > most / 4) for count in points)],
    )


def short_shape(items: Items, place: int, model: str) -> Shape:
    """An item for the browser's curve, with its direct effect."""
    shape = fitted_shape(items, place, model) | {"direct": direct_effects(items)[place]}
    return {key: value if key == "model" else significant(value, 5) for key, value in shape.items()}


def run_for_browser(run: Run, places: Sequence[int]) -> dict[str, Any]:
    """Where a run leads, for the items at `places`."""
    return {
        "count": len(run.grid.nodes),
        "nodes": run.grid.nodes[_seen(run)].round(4),
        "settled": run.settled,
        "loss": run.loss,
        "slopeError": run.slope_error,
        "slopes": slopes_per_sd(run.optimum)[list(places)],
    }


def frames_for_browser(
    run: Run, people: Examples, models: Mapping[int, str]
) -> list[dict[str, Any]]:
    """Every iteration, for some items, whose `models` are given by their places."""
    places = list(models)
    seen, lengths = _seen(run), run.optimum.items.n_answers
    return [
        {
            "value": round(iteration.value, 3),
            "separation": round(iteration.parameters.separation, 4),
            "sd": round(iteration.parameters.sds[0], 4),
            "items": {
                str(place): short_shape(iteration.parameters.items, place, model)
                for place, model in models.items()
            },
            "counts": {
                str(place): significant(counts[: lengths[place], :, seen].round(3), 3)
                for place, counts in zip(places, run.shown_counts(number, places), strict=True)
            },
            "weights": people.weights(run, number)[:, seen].round(3),
        }
        for number, iteration in enumerate(run.iterations)
    ]


def _seen(run: Run) -> Mask:
    """The nodes that fall inside the charts."""
    return np.asarray(np.abs(run.grid.nodes) <= REACH)
