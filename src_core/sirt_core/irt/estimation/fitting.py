"""Fitting a one-trait model: which solver runs on which grid, as stages for `maximize`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.irt.estimation.design import Design
from sirt_core.irt.estimation.ghem import ghem
from sirt_core.irt.estimation.lbfgs import ascend
from sirt_core.irt.estimation.maximize import Stage, maximize
from sirt_core.irt.estimation.objective import Evaluation, Objective
from sirt_core.irt.estimation.ridge import along_ridge
from sirt_core.irt.integration.grid import GridIntegral, resolving_spacing, spacing_from
from sirt_core.irt.integration.quadrature import (
    REACH,
    Grid,
    error_bound,
    even_grid,
    gauss_hermite,
    gauss_hermite_order,
    loosened,
)
from sirt_core.irt.parameters import Parameters
from sirt_core.irt.sample import Sample

# From this many answers on, single precision halves the time, and its error is still far below
# the sampling error.
SINGLE_PRECISION_FROM = 10_000
# A gain this small for each parameter is a five-hundredth of a standard error. EM can need
# thousands of steps for it.
TOLERANCE, MOST_ITERATIONS = 2e-6, 5000
# An error of the log-likelihood that no test or information criterion can see.
GRID_TOLERANCE = 0.01
# A slope of this over the spacing fits between two nodes, where it would run off to infinity.
OUTGROWN = 3.0
# Larger samples start from a rough fit to every tenth row. At 100,000 rows that saves a tenth of
# the time, and a third with the 3PL.
THINNED_FROM = 40_000
# Two sets of slopes with a larger cosine than this measure the same trait.
SAME_TRAIT = 0.97
# A longer step along the 3PL's ridge says little about the curvature where it ends.
SAME_RIDGE = 0.15


@dataclass(frozen=True)
class Settings:
    """How to fit; `IRT` describes each setting."""

    solver: str = "newton"
    quadrature: str = "grid"
    n_nodes: int | None = None
    tol: float = TOLERANCE
    max_iter: int = MOST_ITERATIONS


@dataclass(frozen=True)
class Counts:
    """The last E-step's aggregates.

    Attributes:
        nodes: (classes, nodes), values of the trait.
        expected: (classes, items, answers, nodes), people of a class and node with each answer.
    """

    nodes: Floats
    expected: Floats


@dataclass(frozen=True)
class Fit:
    """A solution.

    Attributes:
        trace: The objective (the log-likelihood plus any log prior) at each iteration.
        grid_error: How far the grid may have moved the log-likelihood.
        grid_settled: Whether that is within `GRID_TOLERANCE`, or what the solver was allowed.
    """

    parameters: Parameters
    log_likelihood: float
    converged: bool
    trace: Floats
    counts: Counts
    grid_error: float
    grid_settled: bool

    def turned(self) -> "Fit":
        """The same solution, with the ends of the trait swapped."""
        counts = Counts(-self.counts.nodes[:, ::-1], self.counts.expected[..., ::-1])
        return replace(self, parameters=self.parameters.turned(), counts=counts)


def best_fit(
    sample: Sample, design: Design, starts: Iterable[Parameters], settings: Settings
) -> Fit:
    """The fit from the first start, unless a rough fit from another ends clearly higher."""
    first, *others = starts
    best = fit(sample, design, first, settings)
    for start in others:
        if _rough_end(sample, design, start, best.parameters, settings) > best.trace[-1] + 1:
            best = max(best, fit(sample, design, start, settings), key=lambda end: end.trace[-1])
    return best


def _rough_end(
    sample: Sample, design: Design, start: Parameters, known: Parameters, settings: Settings
) -> float:
    """The objective where `start` leads, on the grid of a `known` maximum.

    Most further starts only roll back to that one, and are stopped on the way.
    """

    def has_returned(point: Evaluation) -> bool:
        own, theirs = point.parameters.items.slopes[:, 0], known.items.slopes[:, 0]
        return bool(abs(own @ theirs) > SAME_TRAIT * np.linalg.norm(own) * np.linalg.norm(theirs))

    rough = replace(settings, solver="newton", tol=1e-3, max_iter=50)
    stage = _Grids(sample, design, known, rough).stage(_from_a_tenth(sample, design, start))
    return maximize(replace(stage, outgrown=has_returned, refine=None)).point.value


def _from_a_tenth(sample: Sample, design: Design, start: Parameters) -> Parameters:
    """In a large sample, a better start."""
    if sample.n_rows < THINNED_FROM:
        return start
    tenth = [(answers[::10], weights[::10]) for answers, weights in sample.classes]
    careful, rough = replace(design, priors=True), Settings(tol=0.1, max_iter=20)
    return fit(replace(sample, classes=tenth), careful, start, rough).parameters


def fit(sample: Sample, design: Design, start: Parameters, settings: Settings) -> Fit:
    """The maximum that `start` leads to, on a grid that is refined until the result stands still.

    The ordered items' slopes sum above 0, unless fixed values say which way the trait points.
    """
    if settings.solver == "newton":
        start = _from_a_tenth(sample, design, start)
    grids = _Grids(sample, design, start, settings)
    found = maximize(grids.stage(start))
    if settings.solver == "ghem":
        # The grid is known by now, so EM runs on one grid from start to end and never falls.
        objective = found.point.objective
        tolerance = settings.tol * objective.table.size
        found = maximize(Stage(ghem(objective.at(start)), tolerance, settings.max_iter))
    point = found.point
    result = Fit(
        point.parameters, point.expectation.log_likelihood, found.converged,
        np.array(found.trace), counts_at(point), grids.error, grids.settled,
    )  # fmt: skip
    table = point.objective.table
    pointed = design.separation or table.free[table.cells["sd"][0]]
    return result.turned() if not pointed and _leaning(result, sample, design) < 0 else result


def _leaning(result: Fit, sample: Sample, design: Design) -> float:
    """Above 0 if the trait points the usual way, which is that of the ordered questions.

    If there is none, the positive class is at the high end, or else the rarer answers are.
    """
    ordered = np.array([question.ordered for question in sample.questions])
    if ordered.any():
        return float(result.parameters.items_in(0).slopes[ordered, 0].sum())
    if design.by_outcome:
        return result.parameters.separation
    people = result.counts.expected.sum(axis=(0, 3))
    sums = np.einsum("giak,gk->ia", result.counts.expected, result.counts.nodes)
    return float((people * (sums / (people + 1e-300) - sums.sum() / people.sum()) ** 3).sum())


class _Grids:
    """The stages of a fit: quasi-Newton steps on ever finer grids.

    Attributes:
        error, settled: `Fit.grid_error` and `Fit.grid_settled`, of the last grid.
    """

    def __init__(
        self, sample: Sample, design: Design, start: Parameters, settings: Settings
    ) -> None:
        single = settings.solver == "newton" and sample.n_cells >= SINGLE_PRECISION_FROM
        self._classes = sample.patterns(np.float32 if single else np.float64)
        self._design, self._settings = design, settings
        self._is_even = settings.quadrature == "grid" and settings.n_nodes is None
        n_parameters = np.count_nonzero(np.isfinite(start.items.table))
        self._allowed = max(GRID_TOLERANCE, settings.tol * n_parameters)
        self._reach, self._spacing = REACH, resolving_spacing(start)
        if self._is_even and self._allowed > GRID_TOLERANCE:
            self._reach, coarsening = loosened(sample.n_people, self._allowed)
            # A 3PL's slopes grow on the way, and use up that margin.
            self._spacing *= 1 if "3pl" in design.models else coarsening
        self.error, self.settled = np.inf, False

    def stage(self, start: Parameters, under_way: bool = False) -> Stage[Evaluation]:
        objective = Objective(self._classes, self._design, start, self._grid())
        steps = quasi_newton(objective.at(start))
        if under_way:
            # A slope that is running off gains far more than a climb with no memory expects.
            steps = ((point, gain if n > 1 else np.inf) for n, (point, gain) in enumerate(steps))
        # Under GHEM, these steps only find the grid.
        rough = Settings(tol=1e-4, max_iter=100)
        settings = self._settings if self._settings.solver == "newton" else rough
        tolerance = settings.tol * objective.table.size
        return Stage(steps, tolerance, settings.max_iter, self._is_outgrown, self._refine)

    def _is_outgrown(self, point: Evaluation) -> bool:
        chosen = self._settings.n_nodes is None
        return chosen and point.parameters.steepest * self._spacing > OUTGROWN

    def _refine(self, point: Evaluation, arrived: bool) -> Stage[Evaluation] | None:
        if self._is_outgrown(point):
            self._spacing = resolving_spacing(point.parameters)
            return self.stage(point.parameters, under_way=not arrived)
        if self._is_even:
            needed = spacing_from(
                point.parameters, point.curves, point.objective.integral.grid.nodes
            )
        else:
            needed = resolving_spacing(point.parameters)
        self._allowed = max(self._allowed, point.noise)
        self.error = self._error(point, needed)
        resolved = self._spacing < 1.5 * needed or not self._is_even
        self.settled = self.error <= self._allowed and resolved
        if self.settled or not arrived or self._settings.n_nodes is not None:
            return None
        self._spacing, self._reach = min(needed, 0.75 * self._spacing), self._reach + 0.5
        return self.stage(point.parameters)

    def _error(self, point: Evaluation, needed: float) -> float:
        """A bound where that is small enough, and otherwise the change on another grid."""
        if self._is_even:
            people = point.expectation.people.reshape(len(self._classes), -1)
            if (bound := error_bound(people, self._spacing, needed)) <= self._allowed:
                return bound
        # Midpoints err the other way, so they check an even grid at no finer spacing.
        check = even_grid(self._spacing if self._is_even else needed, self._reach + 1, between=True)
        checked = GridIntegral(self._classes, check).log_likelihood(point.parameters)
        return abs(checked - point.expectation.log_likelihood) / (2 if self._is_even else 1)

    def _grid(self) -> Grid:
        n_nodes = self._settings.n_nodes
        if self._settings.quadrature == "gauss_hermite":
            if n_nodes is not None:
                return gauss_hermite(n_nodes)
            return gauss_hermite(gauss_hermite_order(self._spacing), self._reach + 1)
        if n_nodes is not None:
            spacing = 2 * REACH / (n_nodes - 1)
            return even_grid(spacing, REACH - 0.75 * spacing, between=n_nodes % 2 == 0)
        return even_grid(self._spacing, self._reach)


def quasi_newton(start: Evaluation) -> Iterator[tuple[Evaluation, float]]:
    evaluate = start.evaluator()
    if start.objective.has_ridge:
        # On the 3PL's bending ridge older or longer steps mislead.
        yield from ascend(evaluate, start, 1, along_ridge, SAME_RIDGE)
        return
    for last, gain in ascend(evaluate, start, 5):
        yield last, gain
    # Around an answer of almost no weight, even the shortest straight step crosses thresholds.
    yield from islice(ascend(evaluate, last, 5, Evaluation.move_in_order), 1, None)


def counts_at(point: Evaluation) -> Counts:
    integral, parameters = point.objective.integral, point.parameters
    counts, groups = np.maximum(point.expectation.counts, 0.0), range(len(integral.classes))
    expected = np.array([counts[integral.cells(parameters, group)] for group in groups])
    return Counts(integral.covariates(parameters)[:, 0].reshape(len(groups), -1), expected)
