"""What a model needs to turn scores into predictions. It holds no person's row."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from sirt_core.arrays import Floats
from sirt_core.prediction.cases import Cases
from sirt_core.prediction.cutoff import Roc, ScoreDistribution
from sirt_core.prediction.logistic import straight_line
from sirt_core.prediction.scorecard import Scorecard, ScorecardFit

TITLES = {
    "scorecard": "Scorecard",
    "likelihood_ratio": "Likelihood ratio",
    "neighbors_kl": "Neighbors, KL metric",
    "neighbors_ks": "Neighbors, KS metric",
}
RULES = tuple(TITLES)
# A higher score never means a lower probability, even where scores are useless.
LEAST_SLOPE = 1e-3


@dataclass(frozen=True, eq=False)
class Rule:
    """A fitted decision rule.

    Attributes:
        threshold: Scores above it are predicted positive. It has the best F-score out of sample.
        calibration: The intercept and slope that turn a score into log-odds.
        scorecard: Only for that rule.
        k: The number of neighbors, only for those rules.
    """

    name: str
    threshold: float
    calibration: tuple[float, float]
    distribution: ScoreDistribution
    scorecard: Scorecard | None = None
    k: int | None = None
    notes: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return TITLES[self.name]

    @property
    def needs_people(self) -> bool:
        return self.k is not None

    def probability(self, scores: Floats) -> Floats:
        """The chance of the positive outcome at these scores, at the prevalence of the data."""
        intercept, slope = self.calibration
        return np.asarray(expit(intercept + slope * np.asarray(scores)))


def scorecard_rule(cases: Cases) -> Rule:
    fit = ScorecardFit(cases)
    roc = Roc(fit.held_out_scores(), cases.classes, cases.weights)
    threshold = roc.best()[0]
    return Rule("scorecard", threshold, (0.0, 1.0), roc.distribution(threshold), fit.scorecard)


def calibrated_rule(name: str, cases: Cases, scores: Floats, k: int | None = None) -> Rule:
    """The rule for scores that are not log-odds, from the (cases,) scores out of sample."""
    roc = Roc(scores, cases.classes, cases.weights)
    threshold = roc.best()[0]
    intercept, slope = straight_line(scores, cases.classes, cases.weights)
    if slope < LEAST_SLOPE:
        slope = LEAST_SLOPE
        mean = np.average(scores, weights=cases.weights)
        intercept = float(logit(cases.prevalence) - slope * mean)
    return Rule(name, threshold, (intercept, slope), roc.distribution(threshold), k=k)
