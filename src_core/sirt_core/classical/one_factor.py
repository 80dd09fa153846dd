"""McDonald's omega total of one common factor, as psych's `omega(nfactors=1)` has it."""

import numpy as np
from scipy.special import stdtrit

from sirt_core.arrays import Floats
from sirt_core.moments import as_correlations, effective_size, ratio

# Omega is then right to seven digits. Only items that share next to nothing use up the steps.
_TOLERANCE, _MOST_STEPS = 1e-9, 500


def factor_loadings(correlations: Floats) -> Floats:
    """(..., items) within -1 and 1: least squares on the pairs of (..., items, items), or minres.

    Two items leave the loadings open, and get equal ones.
    """
    pairs = np.nan_to_num(correlations) * (1 - np.eye(correlations.shape[-1]))
    sizes, axes = np.linalg.eigh(pairs)
    loadings: Floats = axes[..., -1] * np.sqrt(sizes[..., -1:].clip(0))
    for _ in range(_MOST_STEPS):
        others = (loadings**2).sum(axis=-1, keepdims=True) - loadings**2
        best = np.vecdot(pairs, loadings[..., None, :]) / np.maximum(others, _TOLERANCE)
        # Each loading is at its best given the others, so a whole step for all would overshoot.
        step = (best.clip(-1, 1) - loadings) / 2
        loadings = loadings + step
        if np.abs(step).max() < _TOLERANCE:
            break
    return loadings


def omega(covariance: Floats, standardized: bool = True) -> Floats:
    """The share of a sum's variance that is not its items' own: 1 - sum(uniqueness) / variance.

    Parameters
    ----------
    covariance : ndarray of shape (..., items, items)
        Of items that are keyed alike. Items that do not vary add nothing.
    standardized : bool, default True
        Whether the sum is of standard scores, as in psych, or of the items as they are.

    Returns
    -------
    ndarray of shape (...)
        NaN for fewer than two items that vary.

    Examples
    --------
    >>> from sirt_core.classical import omega
    >>> float(omega(0.5 + 0.5 * np.eye(3)).round(2))
    0.75
    """
    return OneFactor(covariance).omega(standardized)


class OneFactor:
    """The loadings behind `omega`, for (..., items, items) covariances."""

    def __init__(self, covariance: Floats) -> None:
        correlations = as_correlations(covariance)
        self._covariance = covariance
        self._varies = varies = ~np.isnan(correlations.diagonal(axis1=-2, axis2=-1))
        self._correlations = np.where(varies[..., None] & varies[..., None, :], correlations, 0)
        self._loadings = factor_loadings(self._correlations) if varies.size else 1.0 * varies

    def omega(self, standardized: bool = True) -> Floats:
        summed = self._correlations if standardized else self._covariance
        own = summed.diagonal(axis1=-2, axis2=-1) * (1 - self._loadings**2)
        value = 1 - ratio(own.sum(axis=-1), summed.sum(axis=(-2, -1)))
        return np.where(self._varies.sum(axis=-1) > 1, value, np.nan)

    def interval(self, centered: Floats, seen: Floats, weights: Floats, counts: bool) -> Floats:
        """A 95% interval from each person's influence on omega, which assumes no normal answers.

        It is symmetric in ln(1 - omega). The first two are those of `without_gaps`, and `counts`
        says that the weights count people.
        """
        value, varies = float(self.omega()), self._varies
        if not value < 1:
            return np.full(2, np.nan)
        if not varies.all():
            centered, seen = centered[:, varies], seen[:, varies]
        correlations = self._correlations[np.ix_(varies, varies)]
        standard = centered / np.sqrt(self._covariance.diagonal()[varies])
        slopes = _by_correlations(correlations, self._loadings[varies])
        # A correlation moves with its variances, and with the covariance of those who have both.
        both = (seen.T * weights) @ seen
        measured = (both > 0) & ~np.eye(len(both), dtype=bool)
        # A pair that no one answered has the mean of the others' correlations, and moves with them.
        slopes = measured * (slopes + slopes[both == 0].sum() / max(measured.sum(), 1))
        by_pairs = np.nan_to_num(ratio(slopes, both))
        by_variances = (slopes * correlations).sum(axis=1) / (weights @ seen)
        influence = (
            np.vecdot(standard @ by_pairs, standard)
            - np.vecdot(seen @ (by_pairs * correlations), seen)
            - standard**2 @ by_variances
            + seen @ by_variances
        )
        error = np.sqrt((weights if counts else weights**2) @ influence**2)
        people = weights.sum() if counts else effective_size(weights)
        # A reach of 10 covers all there is.
        reach = min(stdtrit(people - 1, 0.975) * error / (1 - value), 10.0)
        return np.asarray(np.maximum(1 - (1 - value) * np.exp([reach, -reach]), min(value, 0)))


def _by_correlations(correlations: Floats, loadings: Floats) -> Floats:
    """(items, items): omega's derivatives, with the loadings following their normal equations."""
    apart = 1 - np.eye(len(correlations))
    curvature = (2 * np.outer(loadings, loadings) - correlations) * apart
    curvature += np.diag(loadings @ loadings - loadings**2)
    free = np.abs(loadings) < 1 - 1e-6
    response = np.linalg.pinv(curvature * np.outer(free, free), 1e-6, hermitian=True) @ loadings
    total, own = correlations.sum(), (1 - loadings**2).sum()
    moved = np.outer(response, loadings)
    return np.asarray(((moved + moved.T) / total + own / total**2) * apart)
