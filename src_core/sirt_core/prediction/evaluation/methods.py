"""One fold of an evaluation: every method is tuned and fitted on its training rows alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, logit

from sirt_core.arrays import Floats, Mask
from sirt_core.prediction.cases.cases import Cases, is_blank
from sirt_core.prediction.evaluation import baselines
from sirt_core.prediction.model import SupervisedIRT
from sirt_core.prediction.rules.rule import (
    RULES,
    TITLES,
    Rule,
    calibrated_rule,
    margins,
    scorecard_rule,
)
from sirt_core.prediction.rules.tuning import ENOUGH_ROWS, Tuner, rule_scores
from sirt_core.prediction.scorecard.nearby import Nearby
from sirt_core.prediction.scorecard.scorecard import ScorecardFit
from sirt_core.survey import Answers

METHOD_TITLES = TITLES | {
    "sum_score": "Sum score",
    "euclidean_knn": "Neighbors, Euclidean",
    "l1_logistic": "L1 logistic regression",
    "ridge_logistic": "Ridge logistic regression",
    "boosted_trees": "Boosted trees",
    "lmnn": "Neighbors, LMNN",
}
METHODS = tuple(METHOD_TITLES)
# These give log-odds, and leave no setting to choose.
SELF_TUNED = {"ridge_logistic": baselines.ridge_odds, "boosted_trees": baselines.tree_odds}
SEARCHING = ("neighbors_kl", "neighbors_ks", "euclidean_knn", "lmnn")
# Where these are only there to compare with, they are judged on `MOST_JUDGED` rows at most.
COSTLY = (*SEARCHING, "likelihood_ratio", "boosted_trees")
MOST_JUDGED = 10_000

# From training cases, other answers and the candidates for a setting, to (candidates, people).
Score = Callable[[Cases, Answers, Any], Floats]


@dataclass(frozen=True, eq=False)
class FoldResult:
    """What each method made of the held-out rows.

    Attributes:
        scores, chances, predicted: (methods, rows). Rows that are not judged get NaN scores.
        unconverged: How many of the fold's item fits stopped short.
        fits: The scorecard, if that is among the methods, as in `Predictor.fold_fits`.
    """

    scores: Floats
    chances: Floats
    predicted: Mask
    unconverged: int
    fits: dict[bytes, Nearby]


def judged_sample(cases: Cases, folds: Sequence[Mask]) -> Mask:
    """(cases,): the rows for the `COSTLY` methods, from few folds, since each fold needs a fit."""
    rows = cases.in_first(folds, MOST_JUDGED)
    rows[rows.copy()] = cases.take(rows).in_sample(MOST_JUDGED)
    return rows


def predict_fold(
    template: SupervisedIRT, methods: Sequence[str], cases: Cases, sampled: Mask, held_out: Mask
) -> FoldResult:
    training, answers = cases.take(~held_out), cases.answers[held_out]
    return predict_people(template, methods, training, answers, sampled[held_out])


def predict_people(
    template: SupervisedIRT,
    methods: Sequence[str],
    training: Cases,
    answers: Answers,
    sampled: Mask,
) -> FoldResult:
    """What each method, taught by `training`, makes of these answers or the `sampled` ones."""
    fold = _Fold(template, training)
    scores, chances = np.full((2, len(methods), len(answers)), np.nan)
    thresholds = np.zeros(len(methods))
    for place, method in enumerate(methods):
        is_own = method == template.rule
        rows = sampled | (is_own or method not in COSTLY)
        if not rows.any():
            continue
        scores[place, rows], chances[place, rows], tuned = fold.predict(method, answers[rows])
        thresholds[place] = (
            tuned if template.threshold is None or not is_own else template.threshold
        )
    chances[np.isfinite(chances) & is_blank(answers)] = training.prevalence
    predicted = margins(scores, thresholds[:, None], answers) > 0
    return FoldResult(scores, chances, predicted, fold.tuner.unconverged, fold.fits)


class _Fold:
    def __init__(self, template: SupervisedIRT, training: Cases) -> None:
        self._template, self._training = template, training
        self.tuner = Tuner(template, training)
        self.fits: dict[bytes, Nearby] = {}

    def predict(self, method: str, answers: Answers) -> tuple[Floats, Floats, float]:
        """The method's (people,) scores and chances of the held-out answers, and its threshold."""
        if method in SELF_TUNED:
            odds = SELF_TUNED[method](self._training, answers)
            # A cut at the prevalence weighs both classes alike, and needs no inner folds.
            return odds, expit(odds), float(logit(self._training.prevalence))
        rule, scores = self._scored(method, answers)
        return scores, rule.probability(scores), rule.threshold

    def _scored(self, method: str, answers: Answers) -> tuple[Rule, Floats]:
        """The method's rule, and its (people,) scores of the held-out answers."""
        if method == "scorecard":
            fit = ScorecardFit(self._training)
            self.fits[fit.cases.rows.tobytes()] = Nearby.of(fit)
            return scorecard_rule(fit), fit.scorecard.scores(answers)
        tuner, template, training = self.tuner, self._template, self._training
        if method not in RULES:
            score, candidates = self._baseline(method)
            tuned = tuner.choose(
                lambda _, taught, rows: score(taught, rows, candidates),
                candidates,
                method in SEARCHING,
            )
            scores = score(training, answers, [tuned.choice])[0]
            return calibrated_rule(method, tuned.cases, tuned.scores), scores
        separation = tuner.separation(method, template._checked()[1], template.k)
        if method == template.rule:
            rule = tuner.fitted_rule(method, separation, template.k)
        else:
            tuned = tuner.rule(method, separation, template.k, ENOUGH_ROWS)
            rule = calibrated_rule(method, tuned.cases, tuned.scores, tuned.choice)
        [scores] = rule_scores(
            method, tuner.whole_fit(separation), training, answers, [rule.k or 0]
        )
        return rule, rule.allowance.applied(scores, answers)

    def _baseline(self, method: str) -> tuple[Score, Sequence[Any]]:
        """Its scoring function, and the candidates for its setting."""
        if method == "sum_score":
            return baselines.sum_scores, [0]
        if method == "l1_logistic":
            return baselines.l1_scores, baselines.PENALTIES
        score = baselines.lmnn_scores if method == "lmnn" else baselines.euclidean_scores
        return score, self.tuner.ks(None)
