"""The default rule: a logistic regression that collapses to points for each answer."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Generic, TypeVar

import numpy as np
import pandas as pd

from sirt_core.arrays import Floats, Integers
from sirt_core.irt import looked_up
from sirt_core.prediction.cases.cases import Cases, is_blank
from sirt_core.prediction.cases.fingerprints import CROWD, CROWD_SHARE, pattern_keys
from sirt_core.prediction.scorecard import logistic
from sirt_core.prediction.scorecard.coding import (
    Coding,
    row_blocks,
    totals,
)
from sirt_core.prediction.scorecard.factors import Factors, Gaps, attenuation
from sirt_core.prediction.scorecard.logistic import FREE, GROUPED, HEAVY_TAILED, NORMAL
from sirt_core.prediction.scorecard.skipping import Skippers, Skipping
from sirt_core.prediction.scorecard.terms import Terms
from sirt_core.survey import MISSING, Answers

Part = TypeVar("Part")

# Up to this many answers the features are built once; beyond it, again for each pass.
MOST_KEPT_VALUES = 2**24
# A fold costs one Newton step, which is close to a refit only if it takes out few of the rows.
N_FOLDS = 10
# Gaps that shrink the log-odds by less than this on average are not worth a second regression.
SLIGHT_ATTENUATION = 0.01
# A skip's feature is scaled so that its wide prior has an SD of 1.5 in log-odds.
SKIP_SCALE = 0.3


@dataclass(frozen=True, eq=False)
class Scorecard:
    """Log-odds of the positive outcome, as a sum.

    Attributes:
        points: (items, answers). Each item's points average 0.
        base: What the points are added to.
        prior: The score of someone who answers nothing.
        factors: They tell the points of a gap from the person's other answers.
        skipping: What a gap adds to those.
    """

    points: Floats
    base: float
    prior: float
    factors: Factors
    skipping: Skipping

    def scores(self, answers: Answers) -> Floats:
        """(people,)."""
        scores = self.base + totals(self.points, answers)
        for rows in row_blocks(*answers.shape):
            if answers[rows].min() == MISSING:
                gaps, block = self.factors.gaps(answers[rows]), scores[rows]
                block[gaps.skips.rows] += np.bincount(gaps.skips.people, self._gap_points(gaps))
                block[gaps.skips.rows] *= self.attenuations(gaps)
        scores[is_blank(answers)] = self.prior
        return scores

    def by_item(self, answers: Answers) -> Floats:
        """(people, items): the points that `base` and `scores` differ by.

        A gap has its expected points, a skip's own, and a share of the attenuation.
        """
        points, scores = looked_up(self.points, answers), self.scores(answers)
        for rows in row_blocks(*answers.shape):
            gaps, block = self.factors.gaps(answers[rows]), points[rows]
            skips = gaps.skips
            block[skips.rows[skips.people], skips.items] = self._gap_points(gaps)
            stakes = skips.marks() * (self.factors.variances(self.points) + 1e-12)
            lost = scores[rows][skips.rows] - self.base - block[skips.rows].sum(axis=1)
            block[skips.rows] += stakes * (lost / stakes.sum(axis=1))[:, None]
        return points

    def attenuations(self, gaps: Gaps) -> Floats:
        """(skippers,): how far the doubt about their gaps draws their log-odds toward 0."""
        return attenuation(gaps.hidden_variance(self.points))

    def _gap_points(self, gaps: Gaps) -> Floats:
        """(skips,): the expected points, and a skip's own."""
        own = gaps.skips.worth(self.skipping.usual) * self.skipping.points[gaps.skips.items]
        return gaps.expected_points(self.points) + own


@dataclass(frozen=True)
class _Rebuilt(Generic[Part]):
    """Blocks that are too large to keep, and so are built for each pass."""

    build: Callable[[], Iterator[Part]]

    def __iter__(self) -> Iterator[Part]:
        return self.build()


def _kept(build: Callable[[], Iterator[Part]], answers: Answers) -> Iterable[Part]:
    return _Rebuilt(build) if answers.size > MOST_KEPT_VALUES else list(build())


def _by_fold(blocks: logistic.Blocks, folds: Integers) -> Iterator[logistic.Blocks]:
    """Each fold's part of the blocks, where the (rows,) `folds` ascend."""
    ends = np.bincount(folds).cumsum().tolist()
    parts, done = [], 0
    for rows, features in blocks:
        while done < rows.start + len(features):
            end = min(ends[folds[done]], rows.start + len(features))
            parts.append((slice(done, end), features[done - rows.start : end - rows.start]))
            if (done := end) in ends:
                yield parts
                parts = []


class ScorecardFit:
    """A regression on the trait (free), each answer (Student's t) and each bend (ridge).

    The trait is the answers' first principal component. Its weights play the part of the
    discriminations, but owe nothing to the outcome, so a free coefficient cannot overfit them.

    A nominal item enters by its optimal scaling, and in place of a bend by an indicator for each
    answer. Its indicators share one heavy tail, so that the item can stand out as a whole.

    A gap stands for its expected answer. If the gaps matter, a second regression attenuates each
    row as `Scorecard` will, and takes in the skips that predict.

    Args:
        terms: Those of `cases`, if they are known already.

    Attributes:
        coding, priors: Of the features between the trait and the skips.
    """

    def __init__(self, cases: Cases, terms: Terms | None = None) -> None:
        self.cases = cases
        self.terms = terms = terms or Terms.of(cases)
        n_items, indicators = len(terms.linear), Coding.indicators(cases)
        bends = Coding.of_items(terms.quadratic, np.asarray(terms.quadratic.any(axis=1)))
        self.coding = Coding(np.arange(n_items), terms.linear) + bends + indicators
        self._working = self.coding.in_working_precision(cases)
        sizes = [n_items, len(bends), len(indicators)]
        self.priors = np.repeat([HEAVY_TAILED, NORMAL, GROUPED], sizes)
        self._loadings, self._factors = terms.leading_axis(), Factors.of(terms)

        # Unequal weights and rows of one person carry less evidence than their sum suggests.
        starts, weights = cases.starts, cases.weights
        worth = weights.sum() / (weights @ weights) * len(starts) / len(cases)
        # From here on the rows stand fold by fold, so that each fold is a slice of the features.
        folds = cases.turns() % N_FOLDS
        self._order = np.argsort(folds, kind="stable")
        self._folds, self._dealt = folds[self._order], (cases := cases.take(self._order))
        self._blank = is_blank(cases.answers)
        self._weights = cases.weights * worth * ~self._blank
        self._skipping = Skipping.none(len(cases.questions))
        self._skips: Floats = np.zeros((len(cases.questions), 0))
        self._attenuations: Floats = np.ones(len(cases))
        self._gaps = _kept(self._gaps_by_block, cases.answers)
        self._regress()
        if cases.answers[~self._blank].min(initial=0) == MISSING:
            self._allow_for_gaps(Skippers(cases, self._weights))

    @cached_property
    def expansion(self) -> logistic.Expansion:
        return logistic.Expansion(self._fit, self._blocks)

    def held_out_scores(self) -> Floats:
        """(rows,): each case's score without the fold that holds its group.

        Leaving out one row at a time would not do: among people with the same answers, every
        positive would score below every negative.

        A crowd who answered alike keep their own score. A cut-off takes all of them or none, and
        the folds' scatter would promise a sensitivity between the two.
        """
        cases, scores = self._dealt, np.empty(len(self.cases))
        for blocks in _by_fold(self._blocks, self._folds):
            without = self.expansion.without(blocks, self._fit.residuals, self._fit.working_weights)
            for rows, features in blocks:
                # In double precision, so that equal answers tie.
                scores[rows] = features @ without
        pattern_of = pd.factorize(pattern_keys(cases.answers))[0]
        people = np.bincount(pattern_of, self._weights)[pattern_of]
        own = self._blank | (people >= max(CROWD, CROWD_SHARE * self._weights.sum()))
        scores[own] = self.scorecard.scores(cases.answers[own])
        return scores[self._order.argsort()]

    def _allow_for_gaps(self, skippers: Skippers) -> None:
        card, weights = self.scorecard, self._weights
        # A new array, since blocks that are built afresh still read the one before.
        self._attenuations = np.ones(len(weights))
        for rows, gaps in self._gaps:
            self._attenuations[rows][gaps.skips.rows] = card.attenuations(gaps)
        matter = 1 - weights @ self._attenuations / weights.sum() > SLIGHT_ATTENUATION
        if skippers.may_tell(self._fit):
            self._skips = skippers.telling(card.scores(self._dealt.answers))
        if matter or self._skips.size:
            self._skipping = replace(self._skipping, usual=skippers.usual, shares=skippers.shares)
            self._regress()

    def _regress(self) -> None:
        cases, coding, n_items = self._dealt, self.coding, len(self.cases.questions)
        own = slice(2, 2 + len(coding))
        priors = np.full(own.stop + self._skips.shape[1], FREE)
        priors[own], groups = self.priors, np.arange(len(priors))
        groups[priors == GROUPED] = len(groups) + coding.items[self.priors == GROUPED]
        self._blocks = _kept(partial(self._features, self._attenuations), cases.answers)
        self._fit = logistic.fit_logistic(
            self._blocks, cases.classes, self._weights, priors, groups
        )
        (base, trait), skip = self._fit.coefficients[:2], self._fit.coefficients[own.stop :]
        points = coding.points(self._fit.coefficients[own], n_items)
        points += trait * self._loadings[:, None] * self.terms.linear
        alone = self._skips @ (self._skips.sum(axis=0) == 1) > 0
        skipping = replace(self._skipping, points=SKIP_SCALE * self._skips @ skip, alone=alone)
        negative, positive = cases.class_sizes
        prior = float(np.log(positive / negative))
        self.scorecard = Scorecard(points, float(base), prior, self._factors, skipping)

    def _gaps_by_block(self) -> Iterator[tuple[slice, Gaps]]:
        answers = self._dealt.answers
        return ((rows, self._factors.gaps(answers[rows])) for rows in row_blocks(*answers.shape))

    def _features(self, attenuations: Floats) -> Iterator[tuple[slice, Floats]]:
        """Each feature's values lie side by side, which is the quicker way for a few of them."""
        answers, coding = self._dealt.answers, self._working
        n_items, n_skips = answers.shape[1], self._skips.shape[1]
        for rows, gaps in self._gaps:
            by_item = np.ascontiguousarray(answers[rows].T)
            features = np.empty((2 + len(coding) + n_skips, by_item.shape[1]), coding.table.dtype)
            coding.fill(features[2 : 2 + len(coding)], by_item)
            linear = features[2 : 2 + n_items]
            skips, people = gaps.skips, gaps.skips.rows[gaps.skips.people]
            linear[skips.items, people] = gaps.expected_answers
            features[0], features[1] = 1, self._loadings.astype(linear.dtype) @ linear
            if n_skips:
                worth = SKIP_SCALE * skips.worth(self._skipping.usual)
                for feature, counted in zip(features[-n_skips:], self._skips.T, strict=True):
                    feature[:] = np.bincount(people, worth * counted[skips.items], len(feature))
            if attenuations[rows].min() < 1:
                features *= attenuations[rows].astype(features.dtype)
            yield rows, features.T
