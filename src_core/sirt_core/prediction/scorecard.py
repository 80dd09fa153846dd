"""The default rule: a logistic regression that collapses to points for each answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import eigh

from sirt_core.arrays import Floats, Mask
from sirt_core.irt.patterns import BLOCK_ROWS
from sirt_core.prediction import logistic
from sirt_core.prediction.cases import Cases
from sirt_core.survey.survey import MISSING, Answers

# Up to this many answers the features are built once; beyond it, again for each pass.
MOST_KEPT_VALUES = 2**23
N_FOLDS = 10


@dataclass(frozen=True, eq=False)
class Scorecard:
    """Log-odds of the positive outcome, as a sum.

    Attributes:
        points: (items, answers). Each item's average 0, which is what a missing answer gets.
        base: What the points are added to.
        prior: The score of someone who answers nothing.
    """

    points: Floats
    base: float
    prior: float

    def scores(self, answers: Answers) -> Floats:
        """(people,)."""
        scores = np.empty(len(answers))
        for first in range(0, len(answers), BLOCK_ROWS):
            block = answers[first : first + BLOCK_ROWS]
            totals = self.base + looked_up(self.points, block).sum(axis=1)
            scores[first : first + BLOCK_ROWS] = np.where(is_blank(block), self.prior, totals)
        return scores


def is_blank(answers: Answers) -> Mask:
    """(people,): who answered nothing."""
    return np.asarray(answers.max(axis=1) == MISSING)


def looked_up(table: Floats, answers: Answers) -> Floats:
    """(people, items): each answer's entry in an (items, answers) table, or 0 if it is missing."""
    padded = np.column_stack([np.zeros(len(table)), table])
    return np.asarray(padded.take(answers + (1 + padded.shape[1] * np.arange(len(table)))))


def contrasts(counts: Floats) -> tuple[Floats, Floats]:
    """Two (items, answers) tables: the standardized answer, and the bend that it leaves.

    They are the first two orthonormal polynomials under each item's answer shares, and 0 where
    an item has too few answers for them.
    """
    given = counts > 0
    shares = counts / (counts.sum(axis=1, keepdims=True) + 1e-300)

    def mean(values: Floats) -> Floats:
        return np.asarray((shares * values).sum(axis=1, keepdims=True))

    def standardized(values: Floats, degree: int) -> Floats:
        values = (values - mean(values)) * given * (given.sum(axis=1, keepdims=True) > degree)
        return np.asarray(values / (np.sqrt(mean(values**2)) + 1e-300))

    straight = standardized(given.cumsum(axis=1, dtype=float), 1)
    return straight, standardized(straight**2 - straight * mean(straight**3), 2)


def moments(cases: Cases, table: Floats, other: Floats | None = None) -> Floats:
    """(items, items): mean products of the answers' entries in `table`, and in `other` or it."""
    products = np.zeros((len(table), len(table)))
    for first in range(0, len(cases), BLOCK_ROWS):
        rows = slice(first, first + BLOCK_ROWS)
        answers, roots = cases.answers[rows], np.sqrt(cases.weights[rows, None])
        block = looked_up(table, answers) * roots
        products += block.T @ (block if other is None else looked_up(other, answers) * roots)
    return np.asarray(products / cases.weights.sum())


def leading_axis(correlations: Floats) -> Floats:
    """(items,): the weights of the first principal component, scaled to a variance of 1."""
    last = len(correlations) - 1
    variance, axis = eigh(correlations, subset_by_index=(last, last))
    return np.asarray(axis[:, 0] / np.sqrt(variance[0] + 1e-12))


class ScorecardFit:
    """A regression on the trait (free), each answer (Student's t) and each bend (ridge).

    The trait is the answers' first principal component. Its weights play the part of the
    discriminations, but owe nothing to the outcome, so a free coefficient cannot overfit them.

    Attributes:
        correlations: (items, items), of the standardized answers, with gaps at the mean.
    """

    def __init__(self, cases: Cases) -> None:
        self._cases = cases
        self.straight, bends = contrasts(cases.counts())
        self._bent = np.flatnonzero(bends.any(axis=1))
        self._bends = bends[self._bent]
        self.correlations = moments(cases, self.straight)
        n_items = len(self.straight)
        self._loadings = leading_axis(self.correlations)

        # Unequal weights and rows of one person carry less evidence than their sum suggests.
        starts, weights = cases.starts, cases.weights
        worth = weights.sum() / (weights @ weights) * len(starts) / len(cases)
        self._blank = is_blank(cases.answers)
        self._weights = weights * worth * ~self._blank
        kinds = [logistic.FREE, logistic.HEAVY_TAILED, logistic.NORMAL]
        priors = np.repeat(kinds, [2, n_items, len(self._bent)])
        self._blocks = self._blocks_of(cases.answers)
        self._fit = logistic.fit_logistic(self._blocks, cases.classes, self._weights, priors)

        (base, trait), own, bend = np.split(self._fit.coefficients, [2, 2 + n_items])
        points = (trait * self._loadings + own)[:, None] * self.straight
        points[self._bent] += bend[:, None] * self._bends
        negative, positive = cases.class_sizes
        self.scorecard = Scorecard(points, float(base), float(np.log(positive / negative)))

    def held_out_scores(self) -> Floats:
        """(rows,): each case's score without the fold that holds its group."""
        cases = self._cases
        folds = ((rows, self._blocks_of(cases.answers[rows])) for rows in cases.folds(N_FOLDS))
        scores = logistic.held_out_scores(
            self._fit, self._blocks, folds, cases.classes, self._weights
        )
        return np.where(self._blank, self.scorecard.prior, scores)

    def _blocks_of(self, answers: Answers) -> logistic.Blocks:
        if answers.size > MOST_KEPT_VALUES:
            return partial(self._features, answers)
        return list(self._features(answers)).copy

    def _features(self, answers: Answers) -> Iterator[tuple[slice, Floats]]:
        for first in range(0, len(answers), BLOCK_ROWS):
            rows = slice(first, first + BLOCK_ROWS)
            straight = looked_up(self.straight, answers[rows])
            bends = looked_up(self._bends, answers[rows, self._bent])
            columns = [np.ones(len(straight)), straight @ self._loadings, straight, bends]
            yield rows, np.column_stack(columns)
