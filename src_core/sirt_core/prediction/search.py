"""Choosing the items of each length whose answers best reproduce the full scorecard."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.prediction.cases import Cases
from sirt_core.prediction.constraints import Constraints
from sirt_core.prediction.scorecard import ScorecardFit, moments

# Added to each item's variance, so that an exact copy of a chosen item adds nothing.
RIDGE = 1e-6
MOST_SWAPS = 50


@dataclass(frozen=True, eq=False)
class Target:
    """The full scorecard, as the standardized answers see it.

    Its shrunken scores are a far steadier guide than the outcomes themselves.

    Attributes:
        correlations: (items, items).
        covariances: (items,), with the full score, which has a variance of 1.
    """

    correlations: Floats
    covariances: Floats

    @classmethod
    def of(cls, cases: Cases, fit: ScorecardFit) -> Self:
        crossed = moments(cases, fit.straight, fit.scorecard.points).sum(axis=1)
        correlations = fit.correlations + RIDGE * np.eye(len(crossed))
        scale = np.sqrt(crossed @ np.linalg.solve(correlations, crossed)) + 1e-300
        return cls(correlations, crossed / scale)

    def explained(self, items: Sequence[int]) -> float:
        """The share of the full score's variance that these items reproduce."""
        own = self.covariances[list(items)]
        return float(own @ np.linalg.solve(self.correlations[np.ix_(items, items)], own))


def best_forms(
    target: Target, constraints: Constraints, lengths: Sequence[int]
) -> Iterator[tuple[int, ...]]:
    """The form of each of the ascending `lengths`: add the best item, then swap while it helps.

    An item is judged by what it adds to those already chosen, so a near-duplicate adds little.
    """
    regression = _Regression(target)
    for item in np.flatnonzero(constraints.kept):
        regression.toggle(item)
    for length in lengths:
        while (room := length - regression.chosen.sum()) > 0:
            allowed = constraints.additions(regression.chosen, room)
            if not allowed.any():
                break
            regression.toggle(_first_best(np.where(allowed, regression.gains(), -1), constraints))
        for _ in range(MOST_SWAPS):
            leaving, gains = regression.swap_gains()
            gains *= constraints.swaps(regression.chosen)
            if gains.max(initial=0) < 1e-6:
                break
            regression.toggle(leaving[gains.max(axis=1).argmax()])
            regression.toggle(_first_best(gains[gains.max(axis=1).argmax()], constraints))
        constraints.check(regression.chosen, length)
        yield tuple(np.flatnonzero(regression.chosen).tolist())


def _first_best(gains: Floats, constraints: Constraints) -> int:
    """Ties go by name, not by the order of the columns."""
    tied = np.flatnonzero(gains >= gains.max() - 1e-10)
    return int(min(tied, key=lambda item: str(constraints.names[item])))


class _Regression:
    """The full score on the chosen items, as a swept matrix (Goodnight's reversible form)."""

    def __init__(self, target: Target) -> None:
        self._matrix = np.column_stack([target.correlations, target.covariances])
        self.chosen: Mask = np.zeros(len(self._matrix), bool)

    def toggle(self, item: int) -> None:
        matrix = self._matrix
        pivot, column = matrix[item, item], matrix[:, item].copy()
        row = matrix[item] / pivot
        matrix -= np.outer(column, row)
        matrix[item], matrix[:, item] = row, -column / pivot
        matrix[item, item] = 1 / pivot
        self.chosen[item] ^= True

    def gains(self) -> Floats:
        """(items,): what adding an item would explain, or what dropping a chosen one would lose."""
        return np.asarray(self._matrix[:, -1] ** 2 / self._matrix.diagonal())

    def swap_gains(self) -> tuple[list[int], Floats]:
        """The chosen items, and the (chosen, items) gain of replacing one by another."""
        leaving = np.flatnonzero(self.chosen)
        matrix, pivots = self._matrix, self._matrix.diagonal()[leaving, None]
        slopes = matrix[leaving, :-1] * ~self.chosen
        covariances = matrix[:, -1] + slopes * matrix[leaving, -1:] / pivots
        variances = matrix.diagonal() + slopes**2 / pivots
        return leaving.tolist(), covariances**2 / variances - self.gains()[leaving, None]
