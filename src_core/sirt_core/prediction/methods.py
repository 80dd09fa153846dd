"""One fold of an evaluation: every method is tuned and fitted on its training rows alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.prediction import baselines
from sirt_core.prediction.cases import Cases
from sirt_core.prediction.model import SupervisedIRT
from sirt_core.prediction.rules import RULES, Rule, calibrated_rule, scorecard_rule
from sirt_core.prediction.scorecard import is_blank
from sirt_core.prediction.tuning import AMPLE_ROWS, ENOUGH_ROWS, Tuner, rule_scores
from sirt_core.survey.survey import Answers

BASELINES = ("sum_score", "euclidean_knn", "l1_logistic", "lmnn")
METHODS = (*RULES, *BASELINES)


@dataclass(frozen=True, eq=False)
class FoldResult:
    """What each method made of the held-out rows.

    Attributes:
        scores, chances, predicted: (methods, rows).
        unconverged: How many of the fold's item fits stopped short.
    """

    scores: Floats
    chances: Floats
    predicted: Mask
    unconverged: int


def predict_fold(
    template: SupervisedIRT, methods: Sequence[str], cases: Cases, held_out: Mask
) -> FoldResult:
    fold = _Fold(template, cases.take(~held_out), cases.answers[held_out])
    rules, scores = zip(*map(fold.predict, methods), strict=True)
    chances = np.array([rule.probability(row) for rule, row in zip(rules, scores, strict=True)])
    chances[:, is_blank(fold.answers)] = fold.training.prevalence
    thresholds = np.array([rule.threshold for rule in rules])
    if template.threshold is not None:
        thresholds[np.array(methods) == template._checked()[0]] = template.threshold
    predicted = np.array(scores) > thresholds[:, None]
    return FoldResult(np.array(scores), chances, predicted, fold.tuner.unconverged)


class _Fold:
    def __init__(self, template: SupervisedIRT, training: Cases, answers: Answers) -> None:
        self._template, self.training, self.answers = template, training, answers
        self.tuner = Tuner(template, training)

    def predict(self, method: str) -> tuple[Rule, Floats]:
        """The method's rule, and its (people,) scores of the held-out answers."""
        if method == "scorecard":
            rule = scorecard_rule(self.training)
            assert rule.scorecard is not None
            return rule, rule.scorecard.scores(self.answers)
        tuner, k = self.tuner, self._template.k
        score: Callable[[Cases, Answers, Any], Floats]
        if method in RULES:
            separation = tuner.separation(method, self._template._checked()[1], k)
            tuned = tuner.rule(method, separation, k)
            score = partial(rule_scores, method, tuner.whole_fit(separation))
        else:
            score, candidates, searches = self._baseline(method)
            tuned = tuner.choose(
                lambda _, training, answers: score(training, answers, candidates),
                candidates,
                ENOUGH_ROWS if searches else AMPLE_ROWS,
                searches,
            )
        scores = score(self.training, self.answers, [tuned.choice])[0]
        return calibrated_rule(method, tuned.cases, tuned.scores), scores

    def _baseline(
        self, method: str
    ) -> tuple[Callable[[Cases, Answers, Any], Floats], Sequence[Any], bool]:
        """Its scoring function, the candidates for its setting, and whether it seeks neighbors."""
        if method == "sum_score":
            return baselines.sum_scores, [0], False
        if method == "l1_logistic":
            return baselines.l1_scores, baselines.PENALTIES, False
        score = baselines.lmnn_scores if method == "lmnn" else baselines.euclidean_scores
        return score, self.tuner.ks(None), True
