"""GHEM (Algorithm 1) from a naive start, with every iteration kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.irt import (
    Counts,
    Design,
    Gaussian,
    Graded,
    Grid,
    Objective,
    Parameters,
    Patterns,
    Settings,
    even_grid,
    fit,
    gauss_hermite,
    ghem,
    posteriors,
    recast,
    resolving_spacing,
)
from sirt_core.irt.estimators import pooled
from sirt_widgets.teaching.lesson import Report
from sirt_widgets.teaching.thinning import lesson_sample

if TYPE_CHECKING:
    from sirt_core.irt.estimators import ItemModel

MOST_ITERATIONS = 60
# Of Newton's estimate of the gain to come, which can be several times too small.
SETTLED = 0.001


@dataclass(frozen=True)
class Iteration:
    """Parameters, and the E-step under them.

    Attributes:
        value: What EM raises: the log-likelihood, plus the log prior if the model has priors.
        counts: (items, answers, classes, nodes), the expected counts.
    """

    parameters: Parameters
    log_likelihood: float
    value: float
    counts: Floats


@dataclass(frozen=True)
class Run:
    """EM on one set of nodes.

    Attributes:
        settled: Whether next to nothing was left to gain at the last iteration.
        optimum: Where these nodes lead in the end.
        loss: How much worse that fits than the right answer, when both are judged on a fine grid.
        slope_error: The median relative error of its slopes.
        heaviest: The most weight that one person has in the counts.
    """

    grid: Grid
    iterations: list[Iteration]
    settled: bool
    optimum: Parameters
    loss: float
    slope_error: float
    heaviest: float

    def at(self, step: int) -> tuple[int, int]:
        """The iterations whose curves and whose counts are on show after so many half-steps."""
        step = min(step, 2 * (len(self.iterations) - 1))
        return step // 2, max(step - 1, 0) // 2

    def shown_counts(self, iteration: int, places: Sequence[int]) -> Floats:
        """Like `Iteration.counts`, for some items, with thinly peopled nodes pooled.

        Otherwise the outermost nodes would spell out the answers of the most extreme person.
        """
        expected = np.moveaxis(self.iterations[iteration].counts[list(places)], 2, 0)
        nodes = np.tile(self.grid.nodes, (len(expected), 1))
        weight = expected.sum(axis=2, dtype=float)
        # As if everyone were the heaviest, which can only undercount the people at a node.
        counts = pooled(Counts(nodes, expected), np.array([weight, weight * self.heaviest]))
        return np.moveaxis(counts.expected, 0, 2)

    def weights(self, iteration: int, patterns: Patterns) -> Floats:
        """(classes, people, nodes): people's posterior weights if they were of each (Eq. 15)."""
        parameters, found = self.iterations[iteration].parameters, []
        for y in range(len(parameters.means)):
            chances = parameters.items_in(y).probabilities(parameters.in_class(self.grid.nodes, y))
            coefficients = patterns.coefficients(np.log(chances), self.grid.log_weights)
            found.append(
                np.hstack([b.odds / b.total for b in posteriors(patterns, coefficients)]).T
            )
        return np.array(found)


class Estimation:
    """A model's data, ready to be fitted again on any number of nodes.

    Attributes:
        exact: The optimum on a grid that is fine enough, whatever grid the model used.
        note: Says so if only a sample of the people is fitted.
    """

    def __init__(self, model: "ItemModel") -> None:
        self._sample, self.note, self._heaviest = lesson_sample(model)
        self._classes = self._sample.patterns()
        self._design = model.design_
        found = fit(self._sample, self._design, model.parameters_, Settings()).parameters
        self.exact = _facing(found, model.parameters_)
        self._start = _naive(self.exact, self._design)
        fine = even_grid(resolving_spacing(self.exact) / 2)
        self._judge = Objective(self._classes, self._design, self.exact, fine)
        self._best = self._judge.at(self.exact).value

    def run(self, n_nodes: int, report: Report) -> Run:
        objective = Objective(self._classes, self._design, self._start, gauss_hermite(n_nodes))
        iterations, settled = [], False
        steps = ghem(objective.at(self._start))
        for point, remaining in islice(steps, MOST_ITERATIONS + 1):
            expected = point.expectation
            counts = expected.counts.reshape(*expected.counts.shape[:2], len(self._classes), -1)
            counts = np.maximum(counts, 0).astype(np.float32)
            iterations.append(
                Iteration(point.parameters, expected.log_likelihood, point.value, counts)
            )
            report(len(iterations) / (MOST_ITERATIONS + 1))
            if settled := remaining < SETTLED and len(iterations) > 1:
                break
        # Newton finishes the climb, so that EM's slowness is not blamed on the nodes.
        settings = Settings(quadrature="gauss_hermite", n_nodes=n_nodes, max_iter=200)
        found = fit(self._sample, self._design, iterations[-1].parameters, settings).parameters
        optimum = _facing(found, self.exact)
        loss = max(self._best - self._judge.at(optimum).value, 0)
        slopes, right = (np.abs(slopes_per_sd(p)) for p in (optimum, self.exact))
        error = float(np.median(slopes / np.maximum(right, 1e-9)) - 1)
        return Run(
            objective.integral.grid, iterations, settled, optimum, loss, error, self._heaviest
        )


def slopes_per_sd(parameters: Parameters) -> Floats:
    """(items,). Rasch items keep their slope of 1, and too few nodes show in the trait's SD."""
    return np.asarray(parameters.items.slopes[:, 0] * parameters.sds[0])


def _facing(found: Parameters, other: Parameters) -> Parameters:
    """The same solution, with the ends of its trait where the other has them."""
    return found.turned() if found.items.slopes[:, 0] @ other.items.slopes[:, 0] < 0 else found


def _naive(exact: Parameters, design: Design) -> Parameters:
    """Every item alike but for its direction: a start from which there is something to watch."""
    items, separation = exact.items_in(0), design.separation or 0.0
    slopes = np.zeros(items.slopes.shape)
    slopes[:, 0] = np.copysign(1 / (1 + separation / 4), items.slopes[:, 0])
    middles = (items.n_answers[:, None] - 2) / 2 - slopes[:, :1] * separation / 2
    intercepts = middles - np.arange(items.intercepts.shape[1])
    intercepts[np.isinf(items.intercepts)] = -np.inf
    guessing = np.where(items.guessing > 0, 0.15, 0.0)
    guide, grid = Graded(slopes, intercepts, guessing), even_grid(0.25, 4)
    points = np.vstack([exact.covariates(grid.nodes, y) for y in (0, 1)])
    order = np.where(
        items.ordered[:, None], np.arange(intercepts.shape[1] + 1), items.answer_values()
    )
    start = recast(guide, design.models, points, np.tile(grid.weights, 2), order)
    population = Gaussian.of(separation * np.arange(len(exact.means)))
    return Parameters(start, population)
