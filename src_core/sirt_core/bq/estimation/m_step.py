"""The slides' M-step for normal items: one BQ-regression on the expected cross-products."""

from typing import cast

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.bq.estimation.parameters import FactorModel, may_correlate
from sirt_core.bq.regression.least_squares import regress_rows
from sirt_core.irt import (
    VARIANCE_FLOOR,
    Items,
    NormalItems,
    PatternRows,
    Sums,
    exact_sums,
    with_slopes,
)


def em_step(rows: PatternRows, model: FactorModel, cells: Mask, n_correlated: int) -> FactorModel:
    """One exact E-step and one BQ-regression."""
    sums = exact_sums(rows, cast(NormalItems, model.whitened))[0]
    items = model.items.with_table(regress_items(rows, sums, model.root, cells))
    return standardize_skills(items, sums.overall, model.root, n_correlated)


def regress_items(rows: PatternRows, sums: Sums, root: Floats, cells: Mask) -> Floats:
    """(items, skills + 2): loadings, intercept and variance, from sums over u = (z, 1)."""
    to_skills = np.eye(len(root) + 1)
    to_skills[:-1, :-1] = root
    free = np.column_stack([cells, np.ones(len(cells), dtype=bool)])
    coefficients, misfit = regress_rows(
        to_skills @ sums.products @ to_skills.T, sums.cross @ to_skills.T, rows.squares, free
    )
    return np.column_stack([coefficients, np.maximum(misfit / rows.counts, VARIANCE_FLOOR)])


def standardize_skills(
    items: Items, products: Floats, root: Floats, n_correlated: int
) -> FactorModel:
    """Estimate the skills' mean and covariance, and move both into the items' parameters.

    The slides leave them free, which is not identified. Estimating and then absorbing them keeps
    EM's larger steps. `products` is the expected sum of uu' with u = (z, 1). Only the first
    `n_correlated` skills correlate.
    """
    moments = products / products[-1, -1]
    mean = moments[-1, :-1]
    covariance = moments[:-1, :-1] - mean[:, None] * mean
    wider = root @ np.linalg.cholesky(covariance * may_correlate(len(root), n_correlated))
    spread = np.sqrt((wider * wider).sum(axis=1))
    rescaled = with_slopes(items, items.slopes * spread, items.slopes @ (root @ mean))
    return FactorModel.of(rescaled, wider / spread[:, None])
