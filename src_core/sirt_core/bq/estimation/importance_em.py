"""The slides' EM: a stochastic E-step by importance sampling, and a weighted regression."""

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.bq.data.responses import Responses
from sirt_core.bq.estimation.m_step import regress_items, standardize_skills
from sirt_core.bq.estimation.parameters import FactorModel, FactorTable
from sirt_core.bq.estimation.preconditioner import POINTS, standard_points
from sirt_core.bq.regression.least_squares import regress_rows
from sirt_core.bq.regression.squarem import Iterate, squarem
from sirt_core.irt import (
    Items,
    NormalItems,
    SampledExpectation,
    SampledLikelihood,
    Sampling,
    Stage,
    expected_sums,
    pattern_rows,
)

# The largest change of a parameter in a step, far below what the draws' noise moves it by.
TOLERANCE = 2e-4


def importance_em(
    data: Responses, table: FactorTable, start: FactorModel, sampling: Sampling
) -> Stage[Iterate]:
    """Every step draws from the same random numbers, so the steps converge instead of wandering."""
    values, weights = data.in_order
    free = table.split(table.free)["items"]

    def step(position: Floats) -> tuple[Floats, float]:
        current = table.model(position)
        if not current.items.is_valid():
            raise np.linalg.LinAlgError("The intercepts are out of order.")
        items = current.whitened
        expectation = SampledLikelihood(values, weights, items, sampling).expect(items)
        improved = _m_step(values, weights, current, expectation, free, table.n_correlated)
        return table.confine(table.position(improved)), expectation.log_likelihood

    return squarem(step, table.position(start), TOLERANCE)


def _m_step(
    values: Floats,
    weights: Floats,
    current: FactorModel,
    expectation: SampledExpectation,
    free: Mask,
    n_correlated: int,
) -> FactorModel:
    """The stacked, weighted draws enter only through each person's moments."""
    (means, covariances), root, table = expectation.posterior, current.root, current.items.table
    for members, block in current.items.blocks:
        own = members, slice(block.table.shape[1])
        rows = pattern_rows(values[:, members], weights, compress=False)
        sums = expected_sums(rows, means.T * rows.constant, covariances.T)
        if isinstance(block, NormalItems):
            table[own] = regress_items(rows, sums, root, free[members, : len(root)])
        else:
            gradient = expectation.gradient[own]
            gradient[:, : len(root)] = gradient[:, : len(root)] @ root.T
            table[own] = _scoring_step(block, root, gradient, rows.counts, free[own])
    return standardize_skills(current.items.with_table(table), sums.overall, root, n_correlated)


def _scoring_step(
    items: Items, root: Floats, gradient: Floats, answered: Floats, free: Mask
) -> Floats:
    """One step of each discrete item's weighted logistic regression on its row of Q."""
    # Averaged over people the posterior is close to the prior, which will do for the curvature.
    points, shares = standard_points(len(root), POINTS), np.full(POINTS, 1 / POINTS)
    blocks = items.curves(points @ root.T).curvature(np.outer(answered, shares)).blocks
    step = regress_rows(blocks, gradient, np.zeros(len(blocks)), free)[0]
    step /= np.maximum(1, np.abs(step).max(axis=1, keepdims=True))
    while not items.with_table(items.table + step).is_valid():
        step /= 2
    return items.table + step
