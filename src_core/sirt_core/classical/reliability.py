"""Covariances with gaps, rest scores and coefficient alpha. NaN is a gap, or undefined."""

import numpy as np
from scipy.special import fdtri

from sirt_core.arrays import Floats
from sirt_core.moments import correlations_from, ratio


def completed(covariance: Floats, keys: Floats) -> Floats:
    """With the mean correlation of the keyed items for each pair that was never seen together.

    Parameters
    ----------
    covariance : ndarray of shape (variables, variables)
        NaN for such a pair.
    keys : ndarray of shape (variables,)
        1, -1 for a reversed item, or 0 for a variable that is no item. Its gaps become 0.

    Returns
    -------
    ndarray of shape (variables, variables)
        It stays NaN if no pair at all was seen.

    Examples
    --------
    >>> from sirt_core.classical import completed
    >>> covariance = np.array([[1, 0.4, np.nan], [0.4, 1, 0.6], [np.nan, 0.6, 1]])
    >>> float(completed(covariance, np.ones(3))[0, 2])
    0.5
    """
    spreads = np.sqrt(np.nan_to_num(covariance.diagonal()).clip(0)) * keys
    largest = np.outer(spreads, spreads)
    correlations = ratio(covariance * np.sign(largest), np.abs(largest))
    known = correlations[~np.isnan(correlations) & ~np.eye(len(spreads), dtype=bool)]
    return np.where(np.isnan(covariance), largest * ratio(known.sum(), known.size), covariance)


def rest_scores(centered: Floats, seen: Floats) -> tuple[Floats, Floats]:
    """How far above the average each person is: (people,) on all items, and without each item.

    It is a mean over the items that they have, so that a gap neither raises nor lowers it. The
    arguments are those that `without_gaps` gives.
    """
    total, count = centered.sum(axis=1), seen.sum(axis=1)
    return ratio(total, count), ratio(total[:, None] - centered, count[:, None] - seen)


def item_rest(centered: Floats, seen: Floats, weights: Floats) -> Floats:
    """(items,): each one's correlation with its rest score, which is (total - own) / others."""
    total, others = centered.sum(axis=1), seen.sum(axis=1) - 1
    counted, share = weights * (others > 0), 1 / np.maximum(others, 1)
    # Sums over people of share^k total^l own^m, so that no rest score has to be formed.
    factors = np.array([counted, counted * share, counted * share**2])
    count, by_share, by_square = factors * total ** np.arange(3)[:, None] @ seen
    own, cross = factors[:2] @ centered, factors[1:] * total @ centered
    squares = factors @ centered**2
    sums = np.array([own[0], by_share - own[1]])
    both_squares = np.array([squares[0], by_square - 2 * cross[1] + squares[2]])
    return correlations_from(count, sums, both_squares, cross[0] - squares[1])


def alpha(n_items: int, item_variance: Floats | float, total_variance: Floats | float) -> Floats:
    """Cronbach's: k / (k - 1) * (1 - the sum of the items' variances / the variance of the sum)."""
    return ratio(n_items, n_items - 1) * (1 - ratio(item_variance, total_variance))


def alpha_without_each(covariance: Floats) -> Floats:
    """(items,)."""
    own = np.diag(covariance)
    rest = covariance.sum() - 2 * covariance.sum(axis=0) + own
    return alpha(len(own) - 1, own.sum() - own, rest)


def alpha_interval(value: float, n_items: int, n_people: float) -> Floats:
    """Feldt's 95% interval: (1 - true alpha) / (1 - alpha) has an F distribution."""
    quantiles = fdtri(n_people - 1, (n_people - 1) * (n_items - 1), np.array([0.975, 0.025]))
    return np.asarray(1 - (1 - value) * quantiles)
