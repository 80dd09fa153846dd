"""Weighted particles for a block of people. Particles are on the last axis of every array."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sirt_core.arrays import Floats, Integers
from sirt_core.bq.log_weights import effective_sample_size, normalize_log_weights


class Summary(NamedTuple):
    """One wave's beliefs by person, or with the waves on an axis before the people.

    Attributes:
        means, lower, upper: (people, skills).
        covariances: (people, skills, skills).
        effective: (people,), what the particles are worth.
    """

    means: Floats
    covariances: Floats
    lower: Floats
    upper: Floats
    effective: Floats


class Weights:
    """Normalized weights, kept in logs as well, so that a tiny one can recover.

    Attributes:
        shares: (people, particles).
        log_likelihood: (people,), the log of all that normalizing has divided out.
    """

    def __init__(self, people: int, particles: int) -> None:
        self.shares: Floats = np.full((people, particles), 1 / particles)
        self._logs = np.log(self.shares)
        self.log_likelihood = np.zeros(people)

    def multiply(self, logs: Floats) -> None:
        self._logs += logs
        self.shares, total = normalize_log_weights(self._logs)
        self._logs -= np.where(np.isfinite(total), total, 0)[:, None]
        self.log_likelihood += total

    def resample(self, offset: float) -> Integers | None:
        """Systematic resampling, of the people whose particles are worth under half their number.

        Returns each particle's parent (people, particles), or None if no one needed it.
        """
        people, count = self.shares.shape
        poor = np.flatnonzero(effective_sample_size(self.shares) < count / 2)
        if not len(poor):
            return None
        reached = np.minimum(
            (self.shares[poor].cumsum(axis=1) * count + offset).astype(np.intp), count
        )
        reached[:, -1] = count
        parents = np.tile(np.arange(count), (people, 1))
        copies = np.diff(reached, prepend=0).ravel()
        parents[poor] = parents[poor].repeat(copies).reshape(-1, count)
        self.shares[poor], self._logs[poor] = 1 / count, -np.log(count)
        return parents


def inherit(skills: Floats, parents: Integers | None) -> Floats:
    """The parents' (people, skills, particles)."""
    return skills if parents is None else _take_along_rows(skills, parents[:, None])


def pass_back(shares: Floats, parents: Integers | None) -> Floats:
    """(people, particles): each parent's weight is the sum of its children's."""
    if parents is None:
        return shares
    places = parents + np.arange(0, shares.size, shares.shape[1])[:, None]
    totals = np.bincount(places.ravel(), shares.ravel(), shares.size)
    return totals.astype(float, copy=False).reshape(shares.shape)


def summarize(skills: Floats, shares: Floats, level: float) -> Summary:
    """Moments and the central interval of (people, skills, particles)."""
    means = skills @ shares[:, :, None]
    centered = skills - means
    covariances = (centered * shares[:, None]) @ centered.mT
    order = skills.argsort(axis=2)
    below = _take_along_rows(shares[:, None], order).cumsum(axis=2)
    # The margin keeps equal weights, whose sums hit a tail exactly, clear of rounding.
    tails = ((1 - level) / 2 + 1e-12, (1 + level) / 2 - 1e-12)
    ranks = np.stack([(below >= tail).argmax(axis=2) for tail in tails], axis=2)
    ends = _take_along_rows(skills, _take_along_rows(order, ranks))
    return Summary(
        means[..., 0], covariances, ends[..., 0], ends[..., 1], effective_sample_size(shares)
    )


def _take_along_rows(array: NDArray[Any], places: Integers) -> NDArray[Any]:
    """`np.take_along_axis` on the last axis, through one flat index, which is far quicker."""
    starts = np.arange(0, array.size, array.shape[-1]).reshape(*array.shape[:-1], 1)
    return array.take(places + starts, mode="clip")
