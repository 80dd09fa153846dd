"""EM for the growth model. Its M-step is three BQ-regressions: items, first wave and growth."""

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.bq import parameters as one_wave
from sirt_core.bq.importance_em import scoring_step
from sirt_core.bq.likelihood import Progress
from sirt_core.bq.m_step import regress_jointly
from sirt_core.bq.measurement import Measurement
from sirt_core.bq.normal_em import iterate_em
from sirt_core.bq.normal_items import regress_items
from sirt_core.tracking.dynamics import Dynamics
from sirt_core.tracking.e_step import EStep, Expectation, item_products
from sirt_core.tracking.parameters import Free, Parameters, bounded, unbounded

# The largest change of any parameter in one step, under the exact E-step and the approximate one.
EXACT_TOLERANCE, TOLERANCE = 1e-5, 2e-4
FIRST_CARRY_OVER = 0.7


def fit_by_em(
    e_step: EStep, free: Free, pooled: one_wave.Parameters, progress: Progress | None
) -> tuple[Parameters, bool, int]:
    """The estimates, whether they stood still, and the number of steps.

    Args:
        pooled: Starting values, from all waves taken as one.
    """
    size = len(pooled.root)
    transition = FIRST_CARRY_OVER * np.eye(size) * free.coefficients[:, :size]
    nothing, correlations = np.zeros(free.start.shape), pooled.correlations
    dynamics = Dynamics(nothing, correlations, transition, nothing, correlations / 2)
    like = unbounded(Parameters(pooled.measurement, dynamics))
    exact, steps = pooled.measurement.is_normal.all(), 0

    def step(position: Floats) -> tuple[Floats, float]:
        nonlocal steps
        steps += 1
        if progress:
            progress("Fitting")
        current = bounded(free.unpack(position, like))
        if not current.measurement.discrete_items.is_ordered():
            raise np.linalg.LinAlgError("The intercepts are out of order.")
        expectation = e_step(*current)
        improved = _maximize(e_step, current, expectation, free)
        return free.pack(unbounded(improved)), expectation.log_likelihood

    position, _, converged = iterate_em(
        step, free.pack(like), EXACT_TOLERANCE if exact else TOLERANCE
    )
    found = bounded(free.unpack(position, like))
    directions = one_wave.Parameters(found.measurement, np.eye(size)).standardized_loadings
    return found.standardized(np.where(directions.sum(axis=0) < 0, -1.0, 1.0)), converged, steps


def _maximize(
    e_step: EStep, current: Parameters, expectation: Expectation, free: Free
) -> Parameters:
    """The first wave's mean and variance are estimated and then absorbed, for longer steps."""
    before, size = current.dynamics, len(free.start)
    start, first = regress_jointly(expectation.start, free.start, before.start_covariance)
    growth, innovation = regress_jointly(expectation.growth, free.coefficients, before.innovation)
    dynamics = Dynamics(start, first, growth[:, :size], growth[:, size:], innovation)
    items = _improve_items(e_step, current.measurement, expectation, free.items)
    improved = Parameters(items, dynamics).standardized()
    table, steepest = improved.measurement.table, one_wave.STEEPEST_LOADING
    table[~items.is_normal, :size] = table[~items.is_normal, :size].clip(-steepest, steepest)
    return Parameters(Measurement.from_table(table, size), improved.dynamics)


def _improve_items(
    e_step: EStep, items: Measurement, expectation: Expectation, free: Mask
) -> Measurement:
    means, covariances = expectation.means, expectation.covariances
    table, normal, size = items.table, items.is_normal, means.shape[1]
    seen, filled = e_step.seen, e_step.filled
    if normal.any():
        predictors, products = item_products(seen, means, covariances)
        cross, squares = filled.T @ predictors, np.einsum("nj,nj->j", filled, filled)
        fitted = regress_items(
            products[normal], cross[normal], squares[normal], np.eye(size), free[normal, :size]
        )
        table[normal, : size + 1], table[normal, -1] = fitted[:, :-1], fitted[:, -1]
    if not normal.all():
        # The step takes skills of mean 0, and growth has moved them.
        center = means.mean(axis=0)
        spread = np.cov(means.T, bias=True) + covariances.mean(axis=0)
        shifted = items.intercepts + (items.loadings @ center)[:, None]
        centered = Measurement(items.loadings, shifted, items.residual_variances)
        gradient = expectation.item_gradient[~normal, :-1]
        gradient[:, :size] -= gradient[:, size:].sum(axis=1, keepdims=True) * center
        pooled = one_wave.Parameters(centered, np.linalg.cholesky(spread))
        fitted = scoring_step(pooled, gradient, seen[:, ~normal].sum(axis=0), free[~normal, :-1])
        fitted[:, size:] -= (fitted[:, :size] @ center)[:, None]
        table[~normal, :-1] = fitted
    return Measurement.from_table(table, size)
