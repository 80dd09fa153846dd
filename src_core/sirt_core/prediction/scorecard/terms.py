"""One number for each answer, and how those of different items go together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg.lapack import dsyevr

from sirt_core.arrays import Floats
from sirt_core.prediction.cases.cases import Cases
from sirt_core.prediction.scorecard.coding import contrasts, mean_products, standardized
from sirt_core.prediction.scorecard.optimal_scaling import optimal_scaling
from sirt_core.survey import MISSING


@dataclass(frozen=True, eq=False)
class Terms:
    """What some cases' answers say of the items, whatever the outcome.

    Attributes:
        shares: (items, answers), of the people who answered the item.
        linear, quadratic: (items, answers), the `contrasts`. A nominal item's linear term is its
            optimal scaling, and it has no quadratic one.
        correlations: (items, items), of the linear terms, with gaps at the mean.
        overlaps: (items, items), the share of the people who answered both.
        n_people: How many independent rows of equal weight the cases are worth.
    """

    shares: Floats
    linear: Floats
    quadratic: Floats
    correlations: Floats
    overlaps: Floats
    n_people: float

    @classmethod
    def of(cls, cases: Cases) -> Self:
        shares = cases.counts / (cases.counts.sum(axis=1, keepdims=True) + 1e-300)
        linear, quadratic = contrasts(cases.counts, cases.questions)
        if not cases.ordered.all():
            linear += standardized(optimal_scaling(cases, linear), shares)
        overlaps: Floats = np.ones((len(shares), len(shares)))
        if cases.answers.min() == MISSING:
            overlaps = mean_products(cases)
        correlations = mean_products(cases, linear)
        return cls(shares, linear, quadratic, correlations, overlaps, cases.effective_sizes.sum())

    def select(self, items: Sequence[int], most_answers: int) -> Self:
        """Those of some ordered items. A nominal item's depend on which others there are."""
        chosen = np.array(items)
        cells, pairs = (chosen, slice(most_answers)), (chosen[:, None], chosen)
        by_item = self.shares[cells], self.linear[cells], self.quadratic[cells]
        return type(self)(*by_item, self.correlations[pairs], self.overlaps[pairs], self.n_people)

    def leading_axis(self) -> Floats:
        """(items,): the weights of the first principal component, scaled to a variance of 1."""
        variance, axis = leading_axes(self.correlations, 1)
        return np.asarray(axis[:, 0] / np.sqrt(variance[0] + 1e-12))


def leading_axes(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """The largest eigenvalues in ascending order, and their (items, count) vectors.

    LAPACK is called directly, since for a short form SciPy's checks cost more than the work.
    """
    size = len(matrix)
    first = max(size - count, 0) + 1
    values, vectors, found, _, failure = dsyevr(matrix, range="I", lower=1, il=first, iu=size)
    if failure:
        raise np.linalg.LinAlgError("The items' correlations have no eigenvalues.")
    return values[:found], vectors[:, :found]
