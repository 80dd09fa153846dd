"""Choosing the items of each length that best reproduce the full scorecard and the scales."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Protocol, Self

import numpy as np
from scipy.special import ndtr

from sirt_core.arrays import Floats, Integers, Mask
from sirt_core.irt import looked_up
from sirt_core.prediction.cases.cases import Cases
from sirt_core.prediction.scorecard.coding import (
    mean_products,
    row_blocks,
    standardized,
    totals,
)
from sirt_core.prediction.scorecard.scorecard import Scorecard
from sirt_core.prediction.scorecard.terms import Terms
from sirt_core.prediction.short_forms.aims import Aims
from sirt_core.prediction.short_forms.constraints import Constraints
from sirt_core.prediction.short_forms.scale_search import KeyedScale, ScaleObjective
from sirt_core.sweep import reverse_sweep, sweep

# Added to each item's variance, so that an exact copy of a chosen item adds nothing.
RIDGE = 1e-6
# Only a limit: every swap explains more, so they end by themselves.
MOST_SWAPS = 50
# A smaller gain may be rounding.
LEAST_GAIN = 1e-6
# At equal weights, 0.01 of AUC buys this many times 0.01 of one scale's quality, and less of a
# scale that has lost much already.
AUC_WORTH = 3.0


@dataclass(frozen=True, eq=False)
class Target:
    """The full scorecard, as the standardized answers see it.

    Its shrunken scores are a far steadier guide than the outcomes themselves. A nominal item's
    answers stand for their own points.

    Attributes:
        correlations: (items, items).
        covariances: (items,), with the full score, which has a variance of 1.
        spread: The SD that it had in log-odds.
    """

    correlations: Floats
    covariances: Floats
    spread: float = 1.0

    @property
    def auc_slope(self) -> float:
        """The AUC for a share of the full score's variance, so next to none if that is noise.

        Normal scores have an AUC of Phi(spread / sqrt 2), whose excess over 0.5 is about
        proportional to the root of the share.
        """
        return float(ndtr(self.spread / np.sqrt(2)) - 0.5) / 2

    @classmethod
    def of(cls, cases: Cases, terms: Terms, card: Scorecard) -> Self:
        table, correlations = terms.linear, terms.correlations
        if not cases.ordered.all():
            table = np.where(cases.ordered[:, None], table, standardized(card.points, terms.shares))
            correlations = mean_products(cases, table)
        weighted = totals(card.points, cases.answers) * cases.weights
        crossed = np.zeros(len(table))
        for rows in row_blocks(len(cases)):
            crossed += weighted[rows] @ looked_up(table, cases.answers[rows])
        correlations = correlations + RIDGE * np.eye(len(crossed))
        scale = np.sqrt(crossed @ np.linalg.solve(correlations, crossed)) + 1e-300
        return cls(correlations, crossed / scale, scale / cases.weights.sum())


class Objective(Protocol):
    """What a search climbs. It starts with no item chosen."""

    def toggle(self, item: int) -> None: ...

    def gains(self) -> Floats:
        """(items,): what adding an item would gain, or for a chosen one what dropping it would."""

    def swap_gains(self, leaving: Integers) -> Floats:
        """(leaving, items): the gain of replacing a chosen item by another."""

    def rivals(self) -> Iterator[Mask]:
        """Forms of the present length that single swaps may not lead to."""


def best_forms(
    target: Target | None,
    constraints: Constraints,
    lengths: Sequence[int],
    scales: Sequence[KeyedScale] = (),
    aims: Aims = Aims(),  # noqa: B008
) -> Iterator[tuple[int, ...]]:
    """The form of each of the ascending `lengths`: add the best item, then swap while it helps.

    For the outcome, an item is judged by what it adds to those already chosen, so a near-duplicate
    adds little.
    """
    share = 0 if target is None else aims.outcome_weight if scales else 1
    parts: list[tuple[float, Objective]] = []
    if share < 1:
        parts.append((1 - share, ScaleObjective(scales, aims.agreement_weight, constraints)))
    if target is not None and share > 0:
        worth = share * AUC_WORTH * target.auc_slope if parts else 1
        parts.append((worth, _Regression(target)))
    climb = _Climb(parts, constraints)
    for length in lengths:
        climb.grow(length)
        for _ in range(MOST_SWAPS):
            climb.try_rivals()
            if not climb.swap():
                break
        constraints.check(climb.chosen, length)
        yield tuple(np.flatnonzero(climb.chosen).tolist())


class _Climb:
    """A form on its way up a weighted sum of objectives."""

    def __init__(self, parts: Sequence[tuple[float, Objective]], constraints: Constraints) -> None:
        self._parts, self._limits = parts, constraints
        self.chosen: Mask = np.zeros(len(constraints.names), bool)
        self._toggle(*np.flatnonzero(constraints.kept).tolist())

    def grow(self, length: int) -> None:
        while (room := length - self.chosen.sum()) > 0:
            allowed = self._limits.additions(self.chosen, room)
            if not allowed.any():
                break
            self._toggle(_first_best(np.where(allowed, self._gains(), -np.inf), self._limits))

    def swap(self) -> bool:
        """Make the best swap, if there is one that helps."""
        leaving = np.flatnonzero(self.chosen)
        gains = np.sum([weight * part.swap_gains(leaving) for weight, part in self._parts], axis=0)
        gains *= self._limits.swaps(self.chosen)
        if gains.max(initial=0) < LEAST_GAIN:
            return False
        row = gains.max(axis=1).argmax()
        self._toggle(leaving[row], _first_best(gains[row], self._limits))
        return True

    def try_rivals(self) -> None:
        for rival in chain.from_iterable(part.rivals() for _, part in self._parts):
            changes, gain = np.flatnonzero(rival != self.chosen).tolist(), 0.0
            if not (changes and self._limits.allows(rival)):
                continue
            for item in changes:
                gain += self._gains()[item]
                self._toggle(item)
            if gain < LEAST_GAIN:
                self._toggle(*changes)

    def _gains(self) -> Floats:
        return np.asarray(sum(weight * part.gains() for weight, part in self._parts))

    def _toggle(self, *items: int) -> None:
        for item in items:
            self.chosen[item] ^= True
            for _, part in self._parts:
                part.toggle(item)


def _first_best(gains: Floats, constraints: Constraints) -> int:
    """Ties go by name, not by the order of the columns."""
    tied = np.flatnonzero(gains >= gains.max() - 1e-10)
    return int(min(tied, key=lambda item: str(constraints.names[item])))


class _Regression:
    """The full score on the chosen items, as a swept matrix whose last variable is the score."""

    def __init__(self, target: Target) -> None:
        border = target.covariances[:, None]
        self._matrix: Floats = np.block([[target.correlations, border], [border.T, np.ones(1)]])
        self.chosen: Mask = np.zeros(len(border), bool)

    def toggle(self, item: int) -> None:
        self._matrix = (reverse_sweep if self.chosen[item] else sweep)(self._matrix, [item])
        self.chosen[item] ^= True

    def gains(self) -> Floats:
        return np.asarray(self._matrix[-1, :-1] ** 2 / self._matrix.diagonal()[:-1])

    def swap_gains(self, leaving: Integers) -> Floats:
        matrix, diagonal = self._matrix, self._matrix.diagonal()[:-1]
        slopes, pivots = matrix[leaving, :-1] * ~self.chosen, diagonal[leaving, None]
        covariances = matrix[-1, :-1] - slopes * matrix[leaving, -1:] / pivots
        variances = diagonal - slopes**2 / pivots
        return np.asarray(covariances**2 / variances + self.gains()[leaving, None])

    def rivals(self) -> Iterator[Mask]:
        return iter(())
