"""The default rule: a logistic regression that collapses to points for each answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.prediction import logistic
from sirt_core.prediction.cases import Cases
from sirt_core.prediction.terms import Terms, in_working_precision, looked_up, row_blocks, totals
from sirt_core.survey.survey import MISSING, Answers

# Up to this many answers the features are built once; beyond it, again for each pass.
MOST_KEPT_VALUES = 2**24
N_FOLDS = 10


@dataclass(frozen=True, eq=False)
class Scorecard:
    """Log-odds of the positive outcome, as a sum.

    Attributes:
        points: (items, answers). Each item's points average 0, which is what a missing answer gets.
        base: What the points are added to.
        prior: The score of someone who answers nothing.
    """

    points: Floats
    base: float
    prior: float

    def scores(self, answers: Answers) -> Floats:
        """(people,)."""
        return np.where(is_blank(answers), self.prior, self.base + totals(self.points, answers))


def is_blank(answers: Answers) -> Mask:
    """(people,): who answered nothing."""
    return np.asarray(answers.max(axis=1) == MISSING)


class ScorecardFit:
    """A regression on the trait (free), each answer (Student's t) and each bend (ridge).

    The trait is the answers' first principal component. Its weights play the part of the
    discriminations, but owe nothing to the outcome, so a free coefficient cannot overfit them.

    Args:
        terms: Those of `cases`, if they are known already.
    """

    def __init__(self, cases: Cases, terms: Terms | None = None) -> None:
        self._cases = cases
        terms = terms or Terms.of(cases)
        straight, bends, n_items = terms.straight, terms.bends, len(cases.questions)
        self._bent = np.flatnonzero(bends.any(axis=1))
        self._tables = [in_working_precision(table, cases) for table in (straight, bends)]
        self._loadings = terms.leading_axis()

        # Unequal weights and rows of one person carry less evidence than their sum suggests.
        starts, weights = cases.starts, cases.weights
        worth = weights.sum() / (weights @ weights) * len(starts) / len(cases)
        self._blank = is_blank(cases.answers)
        weights = weights * worth * ~self._blank
        kinds = [logistic.FREE, logistic.HEAVY_TAILED, logistic.NORMAL]
        priors = np.repeat(kinds, [2, n_items, len(self._bent)])
        self._blocks = self._blocks_of(cases.answers)
        self._fit = logistic.fit_logistic(self._blocks, cases.classes, weights, priors)

        (base, trait), own, bend = np.split(self._fit.coefficients, [2, 2 + n_items])
        points = (trait * self._loadings + own)[:, None] * straight
        points[self._bent] += bend[:, None] * bends[self._bent]
        negative, positive = cases.class_sizes
        self.scorecard = Scorecard(points, float(base), float(np.log(positive / negative)))

    def held_out_scores(self) -> Floats:
        """(rows,): each case's score without the fold that holds its group."""
        cases = self._cases
        folds = ((rows, self._blocks_of(cases.answers[rows])) for rows in cases.folds(N_FOLDS))
        scores = logistic.held_out_scores(self._fit, self._blocks, folds)
        return np.where(self._blank, self.scorecard.prior, scores)

    def _blocks_of(self, answers: Answers) -> logistic.Blocks:
        if answers.size > MOST_KEPT_VALUES:
            return partial(self._features, answers)
        return list(self._features(answers)).copy

    def _features(self, answers: Answers) -> Iterator[tuple[slice, Floats]]:
        straight_table, bend_table = self._tables
        bent = slice(None) if len(self._bent) == len(bend_table) else self._bent
        for rows in row_blocks(len(answers)):
            straight = looked_up(straight_table, answers[rows])
            bends = looked_up(bend_table[bent], answers[rows, bent])
            first = np.column_stack([np.ones(len(straight)), straight @ self._loadings])
            yield rows, np.concatenate([first, straight, bends], axis=1, dtype=straight.dtype)
