"""The choices behind a scoring sheet: its scale of points and its cut-off."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from sirt_core.arrays import Floats, Mask
from sirt_core.prediction.cases.cases import Cases
from sirt_core.prediction.rules.rule import Rule
from sirt_core.prediction.scorecard import coding
from sirt_core.prediction.scorecard.scorecard import Scorecard
from sirt_core.prediction.sheets.whole_points import WholePoints, rounded

# The points for the weightiest answer that are tried, from the easiest to add up.
SCALES = (3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 30, 50)
# The default scale is the coarsest that keeps this share of the variance of the points, and whose
# sensitivity and specificity are within this of the closest that any scale comes to the model's.
LEAST_FIDELITY, CLOSE_ENOUGH = 0.99, 0.02


@dataclass(frozen=True, eq=False)
class SheetDesign:
    """Whole points on one scale, and what they make of the cases who get a total.

    Attributes:
        risks: (totals,).
        rates: (totals + 1, 2): the sensitivity and specificity of flagging from each total up.
        miss: How far those of `cutoff` are from the model's.
        fidelity: The share of the exact points' variance that the whole ones keep.
    """

    most_points: int
    whole: WholePoints
    risks: Floats
    rates: Floats
    cutoff: int
    miss: float
    fidelity: float


def sheet_design(
    cases: Cases, card: Scorecard, rule: Rule, threshold: float, most_points: int | None
) -> SheetDesign:
    """For the cases who get a total."""
    scores = card.scores(cases.answers)
    if rule.scorecard is None:
        below = rule.distribution.share_up_to(threshold)
        wanted = np.array([1 - below[1], below[0]])
    else:
        wanted = _rates(cases, scores > threshold, 1)[1]
    odds_at_threshold = logit(rule.probability(np.array(threshold)))

    def design(scale: int) -> SheetDesign:
        whole = rounded(card, scale)
        totals = whole.scores(cases.answers)
        # Regressing the scorecard's log-odds on the total keeps its shrinkage.
        odds = _line(totals, scores, cases.weights, np.arange(whole.highest + 1.0))
        rates = _rates(cases, totals, whole.highest)
        misses = np.hypot(*(rates - wanted).T).round(9)
        # Totals that nobody has leave the cut-off open, and then their risks settle it.
        by_risk = np.abs(np.arange(len(rates)) - np.count_nonzero(odds <= odds_at_threshold))
        cutoff = int(np.lexsort((by_risk, misses))[0])
        miss, fidelity = float(misses[cutoff]), _fidelity(card, whole, cases)
        return SheetDesign(scale, whole, expit(odds), rates, cutoff, miss, fidelity)

    designs = [design(scale) for scale in (SCALES if most_points is None else (most_points,))]
    faithful = [each for each in designs if each.fidelity >= LEAST_FIDELITY] or designs[-1:]
    closest = min(each.miss for each in faithful)
    return next(each for each in faithful if each.miss <= closest + CLOSE_ENOUGH)


def _fidelity(card: Scorecard, whole: WholePoints, cases: Cases) -> float:
    """The squared correlation of the exact and the whole points, with gaps at the average."""
    points = whole.table[:, 1:]
    points = points - (card.factors.shares * points).sum(axis=1, keepdims=True)
    exact, coarse = (coding.totals(table, cases.answers) for table in (card.points, points))
    spread = _covariance(exact, coarse, cases.weights)
    return float(spread[0, 1] ** 2 / (spread[0, 0] * spread[1, 1] + 1e-300))


def _rates(cases: Cases, totals: Floats | Mask, highest: int) -> Floats:
    """(highest + 2, 2): the sensitivity and specificity of flagging from each total up."""
    counts = np.zeros((2, highest + 2))
    np.add.at(counts, (cases.classes, totals.astype(int) + 1), cases.weights)
    below = counts.cumsum(axis=1) / (cases.class_sizes[:, None] + 1e-300)
    return np.column_stack([1 - below[1], below[0]]).clip(0, 1)


def _covariance(first: Floats, second: Floats, weights: Floats) -> Floats:
    both, shares = np.array([first, second]), weights / weights.sum()
    centered = both - (both @ shares)[:, None]
    return np.asarray(centered * shares @ centered.T)


def _line(x: Floats, y: Floats, weights: Floats, at: Floats) -> Floats:
    """The regression of y on x, `at` these values."""
    spread = _covariance(x, y, weights)
    mean_x, mean_y = np.array([x, y]) @ weights / weights.sum()
    return np.asarray(mean_y + (at - mean_x) * spread[0, 1] / (spread[0, 0] + 1e-12))
