"""The E-step: the moments of each person's path of skills, given all of their answers.

It is the Kalman smoother: exact for normal items, and with the factors of `propagation` otherwise.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.irt import (
    Evidence,
    Items,
    NormalItems,
    Stage,
    expected_sums,
    maximize,
    normal_expectation,
    normal_factors,
    pattern_rows,
)
from sirt_core.tracking.dynamics import Dynamics
from sirt_core.tracking.estimation.propagation import match_moments
from sirt_core.tracking.estimation.regression import Moments
from sirt_core.tracking.filters.kalman import Factor, Smoothed, smooth
from sirt_core.tracking.filters.laplace import log_levels, normal_filter
from sirt_core.tracking.panels.panel import Panel, still_ahead

# In posterior SDs. The likelihood is stationary in the factors, so its error is the square.
SETTLED = 2e-3
# Factors that still move are circling, and the next E-step goes on from them anyway.
MOST_SWEEPS = 8


class Sweep(NamedTuple):
    """One pass of expectation propagation. `value` is the weighted sum of `log_likelihoods`."""

    value: float
    log_likelihoods: Floats
    paths: Smoothed
    item_gradient: Floats
    factors: Factor
    noise: float = 0.0


class Expectation(NamedTuple):
    """What the gradient and the preconditioner need.

    Attributes:
        item_gradient: (items, parameters), in the order of `Items.table`.
        counts: (items,), the weighted number of answers.
        pooled: The mean and the covariance of the skills, over all waves with an answer.
        regressions: Of (first inputs, first skills), and of (skills, inputs, next skills).
    """

    log_likelihood: float
    item_gradient: Floats
    counts: Floats
    pooled: tuple[Floats, Floats]
    regressions: tuple[Moments, Moments]


class EStep:
    """Expectations for one panel. Each call starts from the factors that the last one left.

    Attributes:
        weights: (people,), what each counts for in every sum.
        counts: (items,), the weighted number of answers.
        fine: Whether the quadrature takes its larger number of nodes.
        people: (people,), who answered anything.
        steps: (waves - 1, people), the steps that an answer follows. Others say nothing of growth.
    """

    def __init__(self, panel: Panel, weights: Floats) -> None:
        self.panel, self.weights = panel, weights
        self._answered = panel.answered
        self.people: Mask = self._answered.sum(axis=0) > 0
        self.steps = still_ahead(self._answered)[:-1]
        self.factors: Factor | None = None
        self.fine = False
        # The cells of the grid that have an answer, and their (cells, items) values.
        self._cells = np.flatnonzero(self._answered)
        self._values = panel.values[panel.grid.rows[self._answered]]
        self._persons = self._cells % len(weights)
        self._cell_weights = weights[self._persons]
        self._rows = pattern_rows(self._values, self._cell_weights, compress=False)
        self.counts = self._rows.counts

    def __call__(self, items: Items, dynamics: Dynamics) -> Expectation:
        if isinstance(items, NormalItems):
            paths = self._smooth_exactly(items, dynamics)
        else:
            log_likelihood, _, paths, gradient, *_ = self._propagate(items, dynamics)
        means, covariances = self._at_cells(paths)
        sums = expected_sums(self._rows, means.T * self._rows.constant, covariances.T)
        if isinstance(items, NormalItems):
            at_zero, gradient = normal_expectation(self._rows, items, sums)
            log_likelihood = at_zero + float(self.weights @ paths.log_mass)
        if not np.isfinite(log_likelihood):
            raise np.linalg.LinAlgError("The likelihood is not finite.")
        moments = sums.overall / sums.overall[-1, -1]
        mean = moments[-1, :-1]
        pooled = mean, moments[:-1, :-1] - np.outer(mean, mean)
        return Expectation(log_likelihood, gradient, self.counts, pooled, self._moments(paths))

    def log_likelihoods(self, items: Items, dynamics: Dynamics) -> Floats:
        """(people,), unweighted."""
        if not isinstance(items, NormalItems):
            return self._propagate(items, dynamics).log_likelihoods
        levels = log_levels(Evidence(items), self.panel, items.slopes.shape[1])
        return self._smooth_exactly(items, dynamics).log_mass + levels

    def _smooth_exactly(self, items: NormalItems, dynamics: Dynamics) -> Smoothed:
        (linear, precisions), rows = normal_factors(self._rows, items), self._rows
        own = Factor((linear / rows.constant).T, precisions.take(rows.pattern, axis=2).T)
        return smooth(dynamics, dynamics.offsets(self.panel.inputs), self._on_grid(own))

    def _propagate(self, items: Items, dynamics: Dynamics) -> Sweep:
        if not items.is_valid():
            raise np.linalg.LinAlgError("The intercepts are out of order.")
        # The first sweep's gradient is at the last parameters' factors, however little they move.
        sweeps = islice(self._sweeps(Evidence(items), dynamics), 1, None)
        last = maximize(Stage(sweeps, SETTLED, MOST_SWEEPS)).point
        if np.isfinite(last.value):
            self.factors = self._on_grid(last.factors)
        return last

    def _sweeps(self, evidence: Evidence, dynamics: Dynamics) -> Iterator[tuple[Sweep, float]]:
        """Each with how far it moved the posteriors."""
        offsets = dynamics.offsets(self.panel.inputs)
        start = self.factors or normal_filter(dynamics, evidence, self.panel, False)[1]
        factors = Factor(*map(self._at_answers, start))
        paths = smooth(dynamics, offsets, self._on_grid(factors))
        while True:
            factors, log_ratios, gradient, change = match_moments(
                evidence,
                self._values,
                self._cell_weights,
                factors,
                *self._at_cells(paths),
                self.fine,
            )
            logs = paths.log_mass + np.bincount(self._persons, log_ratios, len(self.weights))
            paths = smooth(dynamics, offsets, self._on_grid(factors))
            yield Sweep(float(self.weights @ logs), logs, paths, gradient, factors), change

    def _on_grid(self, own: Factor) -> Factor:
        """(waves, people) factors from those of the cells, with people together in memory."""
        parts = []
        for part in own:
            grid = np.zeros((*part.T.shape[:-1], *self._answered.shape))
            grid[..., self._answered] = part.T
            parts.append(grid.T.swapaxes(0, 1))
        return Factor(*parts)

    def _at_answers(self, grid: Floats) -> Floats:
        """(cells, ...) from (waves, people, ...)."""
        turned = grid.swapaxes(0, 1).T
        return turned.reshape(*turned.shape[:-2], -1).take(self._cells, axis=-1).T

    def _at_cells(self, paths: Smoothed) -> tuple[Floats, Floats]:
        return self._at_answers(paths.means), self._at_answers(paths.covariances)

    def _moments(self, paths: Smoothed) -> tuple[Moments, Moments]:
        """`Expectation.regressions`."""
        inputs, means, size = self.panel.inputs.mT, paths.means.mT, paths.means.shape[2]
        first = np.zeros((inputs.shape[1] + size,) * 2)
        people, steps = self.people * self.weights, self.steps * self.weights
        first[-size:, -size:] = paths.covariances[0].T @ people
        later = np.zeros((len(first) + size,) * 2)
        before, lagged, after = (
            np.einsum("wpkl,wp->kl", part, steps)
            for part in (paths.covariances[:-1], paths.lagged, paths.covariances[1:])
        )
        later[:size, :size], later[-size:, -size:] = before, after
        later[-size:, :size], later[:size, -size:] = lagged, lagged.T
        return (
            _moments_of([inputs[:1], means[:1]], people[None], first),
            _moments_of([means[:-1], inputs[:-1], means[1:]], steps, later),
        )


def _moments_of(parts: list[Floats], weights: Floats, uncertainty: Floats) -> Moments:
    """From (waves, variables, people) means of z's parts, and its summed covariance."""
    means, cases = np.concatenate(parts, axis=1) * np.sqrt(weights[:, None]), float(weights.sum())
    products = (means @ means.mT).sum(axis=0) + uncertainty
    return Moments(cases, products / cases, uncertainty / cases)
