"""Standard errors of a BQ-regression, from the observed Hessian or the sandwich around it."""

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.bq.regression.normal_em import BLOCK_CELLS
from sirt_core.irt import pattern_rows, person_blocks


def standard_errors(
    predictors: Floats,
    outcomes: Floats,
    weights: Floats,
    free: Mask,
    coefficients: Floats,
    covariance: Floats,
    residuals: str,
    sandwich: bool,
) -> tuple[Floats, Floats]:
    """The covariance of each outcome's coefficients, and the errors of the residual covariance.

    Returns:
        (outcomes, predictors, predictors) and (outcomes, outcomes).
    """
    spread = np.zeros((*free.shape, free.shape[1]))
    errors = np.zeros_like(covariance)
    everyone = np.arange(len(free))
    # Independent outcomes share no parameter, so each is a regression of its own.
    for group in [everyone] if residuals == "full" else everyone[:, None]:
        misfit = outcomes[:, group] - predictors @ coefficients[group].T
        own = covariance[np.ix_(group, group)]
        sampling = normal_information(predictors, misfit, weights, free[group], own, sandwich)[1]
        outcome, predictor = np.nonzero(free[group])
        left, right = np.nonzero(outcome[:, None] == outcome)
        spread[group[outcome[left]], predictor[left], predictor[right]] = sampling[left, right]
        first, second = (group[side] for side in np.triu_indices(len(group)))
        errors[first, second] = errors[second, first] = np.sqrt(sampling.diagonal()[len(outcome) :])
    return spread, errors


def normal_information(
    predictors: Floats,
    misfit: Floats,
    weights: Floats,
    free: Mask,
    covariance: Floats,
    sandwich: bool,
) -> tuple[Floats, Floats]:
    """Minus the Hessian, and the estimates' covariance, of a normal regression with gaps.

    The parameters are the `free` coefficients, and then the upper triangle of `covariance`.
    Everything is a sum over cases of their precision P, which is 0 for a gap, times a product.

    Args:
        misfit: (cases, outcomes), the residuals, NaN where missing.
    """
    rows, size = pattern_rows(misfit, np.ones(len(misfit)), compress=False), len(covariance)
    (outcome, predictor), (first, second) = np.nonzero(free), np.triu_indices(size)
    halves, n_predictors = np.where(first == second, 0.5, 1.0), free.shape[1]
    widths = np.cumsum([n_predictors**2, size * n_predictors, len(first)])
    sums, meat = np.zeros((len(first), widths[-1])), np.zeros((len(outcome) + len(first),) * 2)
    order = np.argsort(rows.pattern, kind="stable")
    for block in person_blocks(len(order), size**2 + widths[-1], BLOCK_CELLS):
        part = order[block]
        patterns, starts, member = np.unique(rows.pattern[part], True, True)
        both = rows.observed[patterns, :, None] & rows.observed[patterns, None]
        precisions = np.linalg.inv(np.where(both, covariance, np.eye(size))) * both
        whitened = np.einsum("njl,nl->nj", precisions[member], rows.values[part])
        given, weight = predictors[part], weights[part, None]
        precisions = precisions[:, first, second]
        squares, own = whitened[:, first] * whitened[:, second], precisions[member]
        with_given = np.hstack([given, whitened])[:, :, None] * given[:, None]
        products = np.hstack([with_given.reshape(len(part), -1), squares - own / 2]) * weight
        sums += precisions.T @ np.add.reduceat(products, starts)
        if sandwich:
            by_slopes = whitened[:, outcome] * given[:, predictor]
            scores = np.hstack([by_slopes, (squares - own) * halves]) * weight
            meat += scores.T @ scores
    slopes, mixed, spreads = np.split(sums, widths[:-1], axis=1)
    place = np.empty((size, size), np.intp)
    place[first, second] = place[second, first] = np.arange(len(first))
    row, column, ends = outcome[:, None], predictor[:, None], [(first, second), (second, first)]
    corner = halves * sum(mixed[place[row, a], b * n_predictors + column] for a, b in ends)
    spreads = spreads + spreads.T
    among = sum(spreads[place[first][:, c], place[second][:, d]] for c, d in ends)
    among = among * np.outer(halves, halves)
    of_slopes = slopes[place[row, outcome], column * n_predictors + predictor]
    information = np.block([[of_slopes, corner], [corner.T, among]])
    bread = np.linalg.inv(information)
    return information, bread @ meat @ bread if sandwich else bread
