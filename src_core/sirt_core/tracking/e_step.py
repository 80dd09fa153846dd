"""The E-step: the moments of each person's path of skills, given all of their answers.

With normal items this is the Kalman smoother. Otherwise each wave's answers are replaced by the
normal factor that gives the same mean and covariance as they do (expectation propagation).
That takes no random draws, so EM converges instead of wandering.
"""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from sirt_core.arrays import Floats
from sirt_core.bq.evidence import Evidence, person_blocks, weighted_squares
from sirt_core.bq.log_weights import normalize_log_weights
from sirt_core.bq.measurement import Measurement
from sirt_core.bq.sweep import invert_stack
from sirt_core.tracking.dynamics import Dynamics, square_root, times
from sirt_core.tracking.factors import normal_filter
from sirt_core.tracking.kalman import Factor, Smoothed, smooth
from sirt_core.tracking.panel import Panel, still_ahead

# Gauss-Hermite nodes for each skill, by the number of skills. More skills take Sobol points.
NODES = {1: 11, 2: 5, 3: 4, 4: 3}
SOBOL_PAIRS = 64
FEWEST_SWEEPS, MOST_SWEEPS, SETTLED = 2, 20, 2e-3


class Expectation(NamedTuple):
    """What the M-step and the gradient need.

    Attributes:
        means, covariances: Of the skills at each of `EStep.values`' rows.
        item_gradient: (items, parameters), in the order of `Measurement.table`.
        start: The mean of zz' with z = (first inputs, first skills).
        growth: The mean of zz' with z = (skills, inputs, next skills).
    """

    log_likelihood: float
    means: Floats
    covariances: Floats
    item_gradient: Floats
    start: Floats
    growth: Floats


class EStep:
    """Expectations for one panel. Each call starts from the factors that the last one left.

    Attributes:
        values: (rows, items), the waves at which someone answered.
        people: (people,), who answered anything.
        steps: (waves - 1, people), the steps that an answer follows. Others say nothing of growth.
    """

    def __init__(self, panel: Panel) -> None:
        self.panel = panel
        self._answered = panel.answered
        self.values = panel.values[panel.grid.rows[self._answered]]
        self.people, self.steps = self._answered.any(axis=0), still_ahead(self._answered)[:-1]
        self.factors: Factor | None = None

    def __call__(self, measurement: Measurement, dynamics: Dynamics) -> Expectation:
        integrate = self._exact if measurement.is_normal.all() else self._propagate
        log_likelihood, paths, gradient = integrate(measurement, dynamics)
        if not np.isfinite(log_likelihood):
            raise np.linalg.LinAlgError("The likelihood is not finite.")
        at_answers = paths.means[self._answered], paths.covariances[self._answered]
        return Expectation(log_likelihood, *at_answers, gradient, *self._products(paths))

    @cached_property
    def seen(self) -> Floats:
        """(rows, items): 1.0 where `values` has an answer."""
        return (~np.isnan(self.values)).astype(float)

    @cached_property
    def filled(self) -> Floats:
        """`values` with 0 where missing."""
        return np.nan_to_num(self.values)

    def _exact(self, items: Measurement, dynamics: Dynamics) -> tuple[float, Smoothed, Floats]:
        """Normal items need only sums over the rows, each of which is one matrix product."""
        loadings, precisions = items.loadings, 1 / items.residual_variances
        residuals = self.filled - self.seen * items.intercepts[:, 0]
        own = Factor(
            residuals @ (loadings * precisions[:, None]),
            weighted_squares(self.seen, loadings * np.sqrt(precisions)[:, None]),
        )
        paths = smooth(dynamics, dynamics.offsets(self.panel.inputs), self._on_grid(own))
        counts, squares = self.seen.sum(axis=0), np.einsum("nj,nj->j", residuals, residuals)
        at_zero = (counts @ np.log(precisions / (2 * np.pi)) - squares @ precisions) / 2

        means, covariances = paths.means[self._answered], paths.covariances[self._answered]
        predictors, products = item_products(self.seen, means, covariances)
        cross = residuals.T @ predictors
        by_coefficients = cross - times(products[:, :, :-1], loadings)
        misfit = squares - np.vecdot((cross + by_coefficients)[:, :-1], loadings)
        gradient = np.zeros(items.table.shape)
        gradient[:, : predictors.shape[1]] = by_coefficients
        gradient[:, -1] = (misfit * precisions - counts) / 2
        return float(paths.log_mass.sum() + at_zero), paths, gradient * precisions[:, None]

    def _propagate(self, items: Measurement, dynamics: Dynamics) -> tuple[float, Smoothed, Floats]:
        evidence, offsets = Evidence(items), dynamics.offsets(self.panel.inputs)
        factors = self.factors or normal_filter(dynamics, evidence, self.panel, False)[1]
        own = Factor(*(part[self._answered] for part in factors))
        paths = smooth(dynamics, offsets, self._on_grid(own))
        for sweep in range(1, MOST_SWEEPS + 1):
            log_ratio, gradient, own, change = self._match(evidence, paths, own)
            log_likelihood = float(paths.log_mass.sum()) + log_ratio
            paths = smooth(dynamics, offsets, self._on_grid(own))
            if sweep >= FEWEST_SWEEPS and change < SETTLED:
                break
        if np.isfinite(log_likelihood):
            self.factors = self._on_grid(own)
        return log_likelihood, paths, gradient

    def _on_grid(self, own: Factor) -> Factor:
        factors = Factor(*(np.zeros(self._answered.shape + part.shape[1:]) for part in own))
        factors.pull[self._answered], factors.precision[self._answered] = own
        return factors

    def _match(
        self, evidence: Evidence, paths: Smoothed, own: Factor
    ) -> tuple[float, Floats, Factor, float]:
        """Weigh each wave's normal belief by its true likelihood over its factor.

        Returns the summed log of the mean weights, the items' gradient, the factors that match
        the weighted moments, and how far those moments were from the belief's, in its SDs.
        """
        means, roots = (
            paths.means[self._answered],
            np.linalg.cholesky(paths.covariances[self._answered]),
        )
        nodes, log_weights = _nodes(means.shape[1])
        log_ratio, gradients, moments = 0.0, [], []
        for rows in person_blocks(len(means), len(nodes) * self.values.shape[1]):
            points = roots[rows] @ nodes.T + means[rows, :, None]
            logs, scores = evidence.with_scores(self.values[rows], points.mT)
            weights, totals = normalize_log_weights(logs - own.at(rows).log(points) + log_weights)
            log_ratio += float(totals.sum())
            gradients.append(scores(weights).sum(axis=0))
            moments.append((weights @ nodes, weighted_squares(weights, nodes)))
        shifts, squares = map(np.concatenate, zip(*moments, strict=True))
        identity = np.eye(means.shape[1])
        excess = squares - shifts[:, :, None] * shifts[:, None] - identity
        # Far from the belief a few nodes carry all the weight, and their spread means little.
        trust = 1 / (1 + (shifts**2).sum(axis=1) + (excess**2).sum(axis=(1, 2)))
        inverse = invert_stack((identity + trust[:, None, None] * excess).T)[0].T
        whiten = np.linalg.inv(roots)
        sharper = whiten.mT @ (inverse - identity) @ whiten
        pull = own.pull + times(whiten.mT, times(inverse, shifts)) + times(sharper, means)
        change = float(np.sqrt((shifts**2).mean() + (excess**2).mean()))
        return log_ratio, np.sum(gradients, axis=0), Factor(pull, own.precision + sharper), change

    def _products(self, paths: Smoothed) -> tuple[Floats, Floats]:
        inputs, steps, size = self.panel.inputs, self.steps, paths.means.shape[2]
        rows = np.hstack([inputs[0], paths.means[0]])[self.people]
        start = rows.T @ rows / len(rows)
        start[-size:, -size:] += paths.covariances[0][self.people].mean(axis=0)
        rows = np.hstack([paths.means[:-1][steps], inputs[:-1][steps], paths.means[1:][steps]])
        growth = rows.T @ rows / len(rows)
        lagged = paths.lagged[steps].mean(axis=0)
        growth[:size, :size] += paths.covariances[:-1][steps].mean(axis=0)
        growth[-size:, -size:] += paths.covariances[1:][steps].mean(axis=0)
        growth[-size:, :size] += lagged
        growth[:size, -size:] += lagged.T
        return start, growth


def item_products(seen: Floats, means: Floats, covariances: Floats) -> tuple[Floats, Floats]:
    """Each row's mean of u = (skills, 1), and for each item the sum of E[uu'] where it is seen."""
    predictors = np.column_stack([means, np.ones(len(means))])
    squares = predictors[:, :, None] * predictors[:, None]
    squares[:, :-1, :-1] += covariances
    sums = seen.T @ squares.reshape(len(squares), -1)
    return predictors, sums.reshape(-1, *squares.shape[1:])


@cache
def _nodes(n_skills: int) -> tuple[Floats, Floats]:
    """Points (points, skills) and log weights, with a standard normal's mean and covariance."""
    if n_skills in NODES:
        line, weights = np.polynomial.hermite_e.hermegauss(NODES[n_skills])
        places = np.indices([len(line)] * n_skills).reshape(n_skills, -1).T
        return line[places], np.log(weights / weights.sum())[places].sum(axis=1)
    from scipy.stats import qmc

    half = ndtri(qmc.Sobol(n_skills, seed=0).random(SOBOL_PAIRS))
    half = half @ np.linalg.inv(square_root(half.T @ half / len(half)))
    return np.vstack([half, -half]), np.full(2 * len(half), -np.log(2 * len(half)))
