"""Accuracy from held-out predictions, with intervals that treat a group of rows as one draw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit

from sirt_core.arrays import Floats, Mask
from sirt_core.moments import Z_95
from sirt_core.prediction.cases.cases import Cases
from sirt_core.prediction.rules.roc import Roc, f_score
from sirt_core.prediction.scorecard.logistic import platt_scaling

# Deciles of risk, as in Hosmer and Lemeshow's table.
N_BINS = 10
# In log-odds: a shift that turns the surest prediction into its opposite.
WIDEST = 50


@dataclass(frozen=True, eq=False)
class Estimate:
    """A statistic, and its linear approximation.

    Attributes:
        influences: (groups,), what each group adds to its error. Their squares sum to its variance.
        trials: For a proportion, how many answers it rests on; else None.
    """

    value: float
    influences: Floats
    trials: float | None = None

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.influences - other.influences)

    @property
    def variance(self) -> float:
        return float(self.influences @ self.influences)

    def columns(self, name: str, inflation: float = 1.0) -> dict[str, float]:
        """The value and its 95% interval: Wilson's for a proportion, which holds near 0 and 1."""
        middle, half = self.value, Z_95 * np.sqrt(inflation * self.variance)
        if self.trials is not None:
            spread = max(self.value * (1 - self.value), 0)
            trials = spread / self.variance if self.variance > 1e-20 else self.trials
            ratio = inflation * Z_95**2 / trials
            middle = (self.value + ratio / 2) / (1 + ratio)
            half = np.sqrt(ratio * spread + ratio**2 / 4) / (1 + ratio)
        return {name: self.value, f"{name}_low": middle - half, f"{name}_high": middle + half}


def variance_inflation(auc: Estimate, n_items: int) -> float:
    """From 1 to 2: how much the overlap of the folds' training rows adds to a variance.

    It is 1 plus the share of noise in a linear rule on this many items that has this AUC.
    """
    if auc.variance < 1e-20:
        return 1.0
    z_squared = max(auc.value - 0.5, 0) ** 2 / auc.variance
    signal = (z_squared + np.sqrt(z_squared**2 + 4 * z_squared * n_items)) / 2
    return float(1 + n_items / (signal + n_items))


class Judge:
    """Measures predictions of `cases`, each made without the rows of its fold."""

    def __init__(self, cases: Cases, folds: Sequence[Mask]) -> None:
        self._cases, self._folds = cases, [np.flatnonzero(rows) for rows in folds]
        self._starts = cases.starts
        self._positive = cases.classes == 1

    def measures(self, scores: Floats, predicted: Mask, chances: Floats) -> dict[str, Estimate]:
        return {"auc": self.auc(scores)} | self.decisions(predicted) | self.calibration(chances)

    def mean(self, values: Floats | Mask, among: Mask | bool = True) -> Estimate:
        weights = self._cases.weights * among
        weights /= weights.sum()
        mean = float(weights @ values)
        return Estimate(
            mean, self._by_group(weights * (values - mean)), 1 / float(weights @ weights)
        )

    def auc(self, scores: Floats) -> Estimate:
        """From pairs within a fold, since two folds' scores are not on one scale (DeLong)."""
        cases = self._cases
        placements, pairs = np.zeros((2, len(cases)))
        for rows in self._folds:
            classes, weights = cases.classes[rows], cases.weights[rows]
            sizes = np.bincount(classes, weights, 2)
            if sizes.all():
                placements[rows] = Roc(scores[rows], classes, weights).placements()
                pairs[rows] = weights * sizes[1 - classes]
        pairs /= pairs.sum() / 2
        area = float(np.clip(pairs @ placements / 2, 0, 1))
        trials = float(np.bincount(cases.classes).min())
        return Estimate(area, self._by_group(pairs * (placements - area)), trials)

    def decisions(self, predicted: Mask) -> dict[str, Estimate]:
        sensitivity = self.mean(predicted, self._positive)
        specificity = self.mean(~predicted, ~self._positive)
        rates = np.array([sensitivity.value, specificity.value])
        slopes = 2 * (rates[::-1] / (rates.sum() + 1e-300)) ** 2
        influences = slopes[0] * sensitivity.influences + slopes[1] * specificity.influences
        trials = min(sensitivity.trials or 1, specificity.trials or 1)
        harmonic = Estimate(float(f_score(rates[0], rates[1])), influences, trials)
        return {"f_score": harmonic, "sensitivity": sensitivity, "specificity": specificity}

    def calibration(self, chances: Floats) -> dict[str, Estimate]:
        """The Brier score, and how the true log-odds differ from the predicted ones.

        Calibration in the large is what they all lack (0 is right). The slope is that of the true
        on the predicted (1 is right).
        """
        classes, weights = self._cases.classes, self._cases.weights
        odds = logit(chances.clip(1e-9, 1 - 1e-9))
        intercept, slope = platt_scaling(odds, classes, weights)
        fitted = expit(intercept + slope * odds)
        spread = weights * fitted * (1 - fitted)
        centered = odds - np.average(odds, weights=spread)
        influences = weights * (classes - fitted) * centered / (spread @ centered**2 + 1e-12)
        return {
            "brier": self.mean((chances - classes) ** 2),
            "calibration_in_the_large": self._shift(odds),
            "calibration_slope": Estimate(slope, self._by_group(influences)),
        }

    def bins(self, chances: Floats) -> pd.DataFrame:
        """By tenth of the predicted chance: its people, and their predicted and observed share."""
        weights, shares = self._cases.weights, np.arange(1, N_BINS) / N_BINS
        edges = np.quantile(chances.round(9), shares, method="inverted_cdf", weights=weights)
        bins = np.searchsorted(edges, chances.round(9))
        rows = [
            {"people": weights @ members, "predicted": self.mean(chances, members).value}
            | self.mean(self._positive, members).columns("observed")
            for members in (bins == number for number in np.unique(bins))
        ]
        return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="bin"))

    def _shift(self, odds: Floats) -> Estimate:
        """What to add to all log-odds so that they expect as many positives as there are."""
        classes, weights = self._cases.classes, self._cases.weights
        shift = brentq(lambda by: weights @ (classes - expit(odds + by)), -WIDEST, WIDEST)
        fitted = expit(odds + shift)
        influences = weights * (classes - fitted) / (weights @ (fitted * (1 - fitted)))
        return Estimate(float(shift), self._by_group(influences))

    def _by_group(self, influences: Floats) -> Floats:
        return np.asarray(np.add.reduceat(influences, self._starts))
