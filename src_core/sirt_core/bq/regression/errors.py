"""Standard errors of a BQ-regression, from the observed Hessian or the sandwich around it."""

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.bq.regression.normal_em import BLOCK_CELLS
from sirt_core.irt import pattern_rows, person_blocks


def separate_errors(
    predictors: Floats,
    misfit: Floats,
    weights: Floats,
    free: Mask,
    covariance: Floats,
    sandwich: bool,
) -> tuple[Floats, Floats]:
    """`joint_errors` for independent outcomes, each of which is a least-squares fit of its own."""
    spread, errors = np.zeros((*free.shape, free.shape[1])), np.zeros(len(free))
    for outcome, (chosen, variance) in enumerate(zip(free, covariance.diagonal(), strict=True)):
        seen = ~np.isnan(misfit[:, outcome])
        given, weight = predictors[:, chosen], weights * seen
        bread = np.linalg.inv((given.T * weight) @ given)
        own, of_variance = bread * variance, 2 * variance**2 / weight.sum()
        if sandwich:
            squares = np.where(seen, misfit[:, outcome], 0) ** 2
            own = bread @ (given.T * (weight**2 * squares)) @ given @ bread
            of_variance = weight**2 @ (squares - variance) ** 2 / weight.sum() ** 2
        spread[outcome][np.ix_(chosen, chosen)], errors[outcome] = own, np.sqrt(of_variance)
    return spread, np.diag(errors)


def joint_errors(
    predictors: Floats,
    misfit: Floats,
    weights: Floats,
    free: Mask,
    covariance: Floats,
    sandwich: bool,
) -> tuple[Floats, Floats]:
    """The covariance of each outcome's coefficients, and the errors of the residual covariance.

    Returns:
        (outcomes, predictors, predictors) and (outcomes, outcomes).
    """
    spread, errors = np.zeros((*free.shape, free.shape[1])), np.zeros_like(covariance)
    sampling = normal_information(predictors, misfit, weights, free, covariance, sandwich)[1]
    outcome, predictor = np.nonzero(free)
    left, right = np.nonzero(outcome[:, None] == outcome)
    spread[outcome[left], predictor[left], predictor[right]] = sampling[left, right]
    first, second = np.triu_indices(len(free))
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
