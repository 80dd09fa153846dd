"""One scale: its people's scores and its figures."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sirt_core import moments
from sirt_core.arrays import Floats, Mask
from sirt_core.classical import reliability
from sirt_core.classical.item_scores import ItemScores
from sirt_core.classical.one_factor import OneFactor


@dataclass(frozen=True, eq=False)
class Scale:
    """The sum of some items.

    Attributes:
        keys: (items,), 1, -1 for a reversed item, or 0 for one outside the scale.
        min_answered: The share of its items that a person needs for a score.
    """

    data: ItemScores
    keys: Floats
    min_answered: float

    @cached_property
    def members(self) -> Mask:
        return np.asarray(self.keys != 0)

    @cached_property
    def given(self) -> tuple[Floats, Floats]:
        """(people, members): the scores, keyed alike and with 0 for a gap; and 1 for each score."""
        own = self.data.values.compress(self.members, axis=1)
        values, seen = moments.without_gaps(own, self._pivots)
        values *= self.keys[self.members]
        return values, seen

    @cached_property
    def means(self) -> Floats:
        """(members,)."""
        return (self.data.pairs.means[self.members] - self._pivots) * self.keys[self.members]

    @cached_property
    def centered(self) -> tuple[Floats, Floats]:
        """`given`, less the items' means."""
        values, seen = self.given
        return values - seen * self.means, seen

    @property
    def _pivots(self) -> Floats:
        """(members,), 0 for those that are not reversed."""
        return np.where(self.keys < 0, self.data.pivots, 0)[self.members]

    @cached_property
    def pairwise(self) -> Floats:
        """(members, members), keyed alike. NaN for a pair that was never answered together."""
        signs = self.keys[self.members]
        return self.data.covariance[np.ix_(self.members, self.members)] * np.outer(signs, signs)

    @cached_property
    def covariance(self) -> Floats:
        return reliability.completed(self.pairwise, np.ones(len(self.pairwise)))

    @cached_property
    def scores(self) -> Floats:
        """(people,): the sum, with each gap as far up its item as the person's answers are."""
        (low, high), (values, seen) = self.data.ends[self.members].T, self.given
        if np.isnan(low).any():
            # Measurements have no ends, so a gap lies as many SDs from its item's mean.
            low, high = self.means, self.means + np.sqrt(self.covariance.diagonal().clip(0))
        total, gaps = values.sum(axis=1), 1 - seen
        height = np.nan_to_num(moments.ratio(total - seen @ low, seen @ (high - low)))
        enough = seen.sum(axis=1) >= max(self.min_answered * len(low) - 1e-9, 1)
        return np.where(enough, total + gaps @ low + height * (gaps @ (high - low)), np.nan)

    @property
    def alpha(self) -> float:
        covariance = self.covariance
        return float(reliability.alpha(len(covariance), covariance.trace(), covariance.sum()))

    @property
    def alpha_without(self) -> Floats:
        """(members,)."""
        return reliability.alpha_without_each(self.covariance)

    @cached_property
    def item_rest(self) -> Floats:
        """(members,)."""
        return reliability.item_rest(*self.centered, self.data.weights)

    @cached_property
    def figures(self) -> dict[str, float]:
        """Its row of `ItemAnalysis.scales`."""
        data, covariance, size = self.data, self.covariance, int(self.members.sum())
        seen, weights, alpha = self.given[1], data.weights, self.alpha
        # Gaps widen the interval: it takes the number who answered an item, on average.
        low, high = reliability.alpha_interval(
            alpha, size, data.n_answered[self.members].sum() / max(size, 1)
        )
        # Each correlation takes its variances too from those who have both items, as psych's.
        sds = np.sqrt(covariance.diagonal().clip(0)) * self.keys[self.members]
        pairs = data.pairs.correlations()[np.ix_(self.members, self.members)]
        factor = OneFactor(np.where(np.isnan(pairs), covariance, pairs * np.outer(sds, sds)))
        omega_low, omega_high = factor.interval(*self.centered, weights, data.counts_rows)
        sd = np.sqrt(np.clip(covariance.sum(), 0, None))
        floor, ceiling = shares_at(
            self.scores[:, None], data.ends[self.members].sum(0)[None], weights
        )
        return {
            "n_items": size,
            "n_people": float(data.head_counts(seen.sum(axis=1) > 0)) if size else data.n_people,
            "mean": self.means.sum(),
            "sd": sd,
            "alpha": alpha,
            "alpha_low": low,
            "alpha_high": high,
            "sem": sd * np.sqrt(1 - np.clip(alpha, 0, 1)),
            "omega": float(factor.omega()),
            "omega_low": omega_low,
            "omega_high": omega_high,
            "omega_raw": float(factor.omega(standardized=False)),
            "floor": floor[0],
            "ceiling": ceiling[0],
            "n_reversed": int((self.keys < 0).sum()),
            "n_scored": float(data.head_counts(~np.isnan(self.scores))),
        }


def shares_at(scores: Floats, ends: Floats, weights: Floats) -> list[Floats]:
    """The (columns,) shares of (people, columns) scores at each of their (columns, 2) ends."""
    return [
        moments.means((np.abs(scores - end) < 1e-9) + 0 * (scores + end), weights) for end in ends.T
    ]
