"""Weighted means and correlations of columns with gaps. NaN is a gap, or undefined."""

import numpy as np

from sirt_core.arrays import Floats

# A 95% interval reaches so many standard errors to each side.
Z_95 = 1.959963984540054
# A variance below this is the rounding of a constant.
_NO_VARIANCE = 1e-12
# So many rows at a time keep the arrays in between small.
_ROWS = 4096


def ratio(above: Floats | float, below: Floats | float) -> Floats:
    """NaN where there is nothing to divide by."""
    return np.asarray(above / np.where(np.asarray(below) > _NO_VARIANCE, below, np.nan))


def effective_size(weights: Floats) -> float:
    """Kish's: how many people of equal weight these are worth. 0 if there are none."""
    return float(weights.sum() ** 2 / (weights @ weights + 1e-300))


def means(scores: Floats, weights: Floats) -> Floats:
    """(columns,), among those who have a score."""
    gaps = np.isnan(scores)
    return ratio(weights @ np.where(gaps, 0, scores), weights @ ~gaps)


def as_correlations(covariance: Floats) -> Floats:
    """(..., items, items), NaN for an item that does not vary."""
    variances = covariance.diagonal(axis1=-2, axis2=-1)
    sds = np.sqrt(np.where(variances > _NO_VARIANCE, variances, np.nan))
    return np.asarray(covariance / sds[..., None] / sds[..., None, :])


def cross_correlations(first: Floats, second: Floats, weights: Floats) -> Floats:
    """(columns of `first`, columns of `second`), each among those who have both."""
    centers = means(first, weights), means(second, weights)
    sums = np.zeros((6, first.shape[1], second.shape[1]))
    for start in range(0, len(weights), _ROWS):
        rows = slice(start, start + _ROWS)
        one, other = first[rows] - centers[0], second[rows] - centers[1]
        gaps = np.isnan(one), np.isnan(other)
        has_one, has_other = ~gaps[0].T * weights[rows], 1.0 - gaps[1]
        one, other = np.where(gaps[0], 0, one).T, np.where(gaps[1], 0, other)
        weighted = one * weights[rows]
        sums[:3] += [each @ has_other for each in (has_one, weighted, weighted * one)]
        sums[3:] += [has_one @ other, has_one @ other**2, weighted @ other]
    mean_one, square_one, mean_other, square_other, product = ratio(sums[1:], sums[0])
    spread_one, spread_other = square_one - mean_one**2, square_other - mean_other**2
    shared = product - mean_one * mean_other
    varies = np.minimum(spread_one, spread_other) > _NO_VARIANCE
    return np.asarray(shared / np.sqrt(np.where(varies, spread_one * spread_other, np.nan)))
