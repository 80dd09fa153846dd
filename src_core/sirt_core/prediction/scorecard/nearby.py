"""The scorecard of fewer items, as one Newton step from that of all (Lawless and Singhal 1978)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from sirt_core.arrays import Integers
from sirt_core.prediction.scorecard.coding import Coding
from sirt_core.prediction.scorecard.factors import Factors
from sirt_core.prediction.scorecard.logistic import FREE, Expansion
from sirt_core.prediction.scorecard.scorecard import Scorecard, ScorecardFit
from sirt_core.prediction.scorecard.skipping import Skipping
from sirt_core.prediction.scorecard.terms import Terms

# With so many people in the rarer class, and a step with no larger a mean square in log-odds, a
# held-out AUC is on average that of a refit (benchmarks/short_forms.py). With a dozen it is not.
FEWEST_PEOPLE, LONGEST_STEP = 100, 0.1


@dataclass(frozen=True, eq=False)
class Nearby:
    """What a fit of all the items keeps, which is no person's row.

    Attributes:
        coding, priors: Of the features after the intercept and the trait.
        n_rarer: How many independent people the rarer class is worth.
    """

    scorecard: Scorecard
    terms: Terms
    coding: Coding
    priors: Integers
    expansion: Expansion
    n_rarer: float

    @classmethod
    def of(cls, fit: ScorecardFit) -> Self:
        n_rarer = fit.cases.effective_sizes.min()
        return cls(fit.scorecard, fit.terms, fit.coding, fit.priors, fit.expansion, n_rarer)

    def scorecard_of(self, items: Sequence[int], terms: Terms) -> Scorecard | None:
        """For some ordered items and their `terms`, or None if that takes a refit.

        Points for skipping do, since they depend on which items there are to skip.
        """
        full, coding, chosen = self.scorecard, self.coding, np.array(items)
        if self.n_rarer < FEWEST_PEOPLE or full.skipping.points.any():
            return None
        own = np.flatnonzero(np.bincount(chosen, None, len(full.points))[coding.items])
        basis = np.zeros((2 + len(coding), 2 + len(own)))
        basis[0, 0] = basis[2 + own, 2 + np.arange(len(own))] = 1
        basis[2 + chosen, 1] = terms.leading_axis()
        coefficients, step = self.expansion.within(basis, np.append([FREE, FREE], self.priors[own]))
        if step > LONGEST_STEP:
            return None
        points = coding.points(coefficients[2:], len(full.points))[chosen, : terms.linear.shape[1]]
        skipping = Skipping.none(len(chosen))
        return Scorecard(points, float(coefficients[0]), full.prior, Factors.of(terms), skipping)
