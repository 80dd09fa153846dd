"""What a model needs to turn scores into predictions. It holds no person's row."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from sirt_core.arrays import Floats
from sirt_core.prediction.cases.cases import Cases, is_blank
from sirt_core.prediction.rules.roc import Roc, ScoreDistribution
from sirt_core.prediction.rules.thinning import GapAllowance
from sirt_core.prediction.scorecard.logistic import platt_scaling
from sirt_core.prediction.scorecard.scorecard import Scorecard, ScorecardFit
from sirt_core.survey import Answers

TITLES = {
    "scorecard": "Scorecard",
    "likelihood_ratio": "Likelihood ratio",
    "neighbors_kl": "Neighbors, KL metric",
    "neighbors_ks": "Neighbors, KS metric",
}
RULES = tuple(TITLES)
# A higher score never means a lower probability, even where scores are useless.
LEAST_SLOPE = 1e-3
NO_ALLOWANCE = GapAllowance()


@dataclass(frozen=True, eq=False)
class Rule:
    """A fitted decision rule.

    Attributes:
        threshold: Scores above it are predicted positive. It has the best F-score out of sample.
        calibration: The intercept and slope that turn a score into log-odds.
        scorecard: Only for that rule.
        k: The number of neighbors, only for those rules.
        allowance: For the gaps in the other rules' scores. The scorecard allows for them itself.
    """

    name: str
    threshold: float
    calibration: tuple[float, float]
    distribution: ScoreDistribution
    scorecard: Scorecard | None = None
    k: int | None = None
    notes: tuple[str, ...] = ()
    allowance: GapAllowance = NO_ALLOWANCE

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


def own_metric(rule: str) -> str:
    """The one that a rule's neighbors are found by, or "ks" if it has none."""
    return "kl" if rule == "neighbors_kl" else "ks"


def margins(scores: Floats, threshold: Floats | float, answers: Answers) -> Floats:
    """The (..., people) scores less the threshold: above 0 is flagged, which a blank never is."""
    return np.asarray(np.minimum(scores - threshold, np.where(is_blank(answers), 0, np.inf)))


def scorecard_rule(fit: ScorecardFit) -> Rule:
    threshold, distribution = _best_cut(fit.cases, fit.held_out_scores())
    return Rule("scorecard", threshold, (0.0, 1.0), distribution, fit.scorecard)


def calibrated_rule(
    name: str,
    cases: Cases,
    scores: Floats,
    k: int | None = None,
    thinned: tuple[Cases, Floats] | None = None,
) -> Rule:
    """The rule for scores that are not log-odds, from the (cases,) scores out of sample.

    Args:
        thinned: The cases with fewer answers, and the scores of those, for the `allowance`.
    """
    intercept, slope = platt_scaling(scores, cases.classes, cases.weights)
    if slope < LEAST_SLOPE:
        slope = LEAST_SLOPE
        mean = np.average(scores, weights=cases.weights)
        intercept = float(logit(cases.prevalence) - slope * mean)
    allowance = GapAllowance.of(cases, *thinned, (intercept, slope)) if thinned else NO_ALLOWANCE
    threshold, distribution = _best_cut(cases, allowance.applied(scores, cases.answers))
    return Rule(name, threshold, (intercept, slope), distribution, k=k, allowance=allowance)


def _best_cut(cases: Cases, scores: Floats) -> tuple[float, ScoreDistribution]:
    """Among the cases who answered anything, unless that leaves a class empty."""
    rows = ~is_blank(cases.answers)
    rows |= ~np.bincount(cases.classes[rows], minlength=2).all()
    roc = Roc(scores[rows], cases.classes[rows], cases.weights[rows])
    threshold = roc.best()[0]
    return threshold, roc.distribution(threshold)
