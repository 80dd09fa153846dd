"""Weighted means and correlations of columns with gaps. NaN is a gap, or undefined."""

import numpy as np

from sirt_core.arrays import Floats

# A 95% interval reaches so many standard errors to each side.
Z_95 = 1.959963984540054
# A variance below this is the rounding of a constant.
_NO_VARIANCE = 1e-12
# So many rows at a time keep the arrays in between small.
_ROWS = 1024


def ratio(above: Floats | float, below: Floats | float) -> Floats:
    """NaN where there is nothing to divide by."""
    return np.asarray(above / np.where(np.asarray(below) > _NO_VARIANCE, below, np.nan))


def effective_size(weights: Floats) -> float:
    """Kish's: how many people of equal weight these are worth. 0 if there are none."""
    return float(weights.sum() ** 2 / (weights @ weights + 1e-300))


def means(scores: Floats, weights: Floats) -> Floats:
    """(columns,), among those who have a score."""
    totals = np.zeros((2, scores.shape[1]))
    for start in range(0, len(weights), _ROWS):
        rows = slice(start, start + _ROWS)
        totals += [weights[rows] @ each for each in without_gaps(scores[rows], 0.0)]
    return ratio(*totals)


def as_correlations(covariance: Floats) -> Floats:
    """(..., items, items), NaN for an item that does not vary."""
    variances = covariance.diagonal(axis1=-2, axis2=-1)
    sds = np.sqrt(np.where(variances > _NO_VARIANCE, variances, np.nan))
    return np.asarray(covariance / sds[..., None] / sds[..., None, :])


def without_gaps(scores: Floats, centers: Floats | float) -> tuple[Floats, Floats]:
    """The (people, columns) scores less their centers, with 0 for a gap; and 1 for each score."""
    centered = scores - centers
    gaps = np.isnan(centered)
    centered[gaps] = 0
    return centered, 1.0 - gaps


def correlations_from(count: Floats, sums: Floats, squares: Floats, products: Floats) -> Floats:
    """Of pairs of variables, whose `sums` and `squares` stand along a first axis of two."""
    centers = ratio(sums, count)
    spreads = ratio(squares, count) - centers**2
    scale = np.sqrt(np.where(spreads.min(axis=0) > _NO_VARIANCE, spreads.prod(axis=0), np.nan))
    return np.asarray((ratio(products, count) - centers.prod(axis=0)) / scale)


def pair_correlations(counts: Floats, sums: Floats, squares: Floats, products: Floats) -> Floats:
    """From (columns, columns) sums over those who have both, which are of the row's variable."""
    return correlations_from(
        counts, np.array([sums, sums.T]), np.array([squares, squares.T]), products
    )


class PairSums:
    """Each column of (people, columns) `scores` with each, among those who have both.

    Attributes:
        means: (columns,).
        counts: (columns, columns), the weight of those people.
    """

    def __init__(self, scores: Floats, weights: Floats) -> None:
        self.means, totals = means(scores, weights), np.zeros((4, *scores.shape[1:] * 2))
        for start in range(0, len(weights), _ROWS):
            centered, seen = without_gaps(scores[start : start + _ROWS], self.means)
            own = weights[start : start + _ROWS]
            weighted = centered.T * own
            totals[:3] += [each @ seen for each in (seen.T * own, weighted, weighted * centered.T)]
            totals[3] += weighted @ centered
        self.counts, self._sums, self._squares, self._products = totals

    def covariances(self, one_person: float) -> Floats:
        """As R's pairwise `cov` has them, given the weight of one person."""
        shared = self._products - ratio(self._sums * self._sums.T, self.counts)
        return ratio(shared, self.counts - one_person)

    def correlations(self) -> Floats:
        """Each takes its variances too from those who have both."""
        return pair_correlations(self.counts, self._sums, self._squares, self._products)
