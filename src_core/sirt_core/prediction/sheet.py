"""A scorecard for pencil and paper: whole points for each answer, and a table of risks."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from sirt_core.arrays import Floats
from sirt_core.prediction import terms
from sirt_core.prediction.cases import Cases
from sirt_core.prediction.cutoff import Roc
from sirt_core.prediction.scorecard import Scorecard, ScorecardFit
from sirt_core.prediction.trial import Columns, Trial
from sirt_core.summary import MOST_ROWS, summary_html
from sirt_core.survey.survey import MISSING, Answers

# By default the scale is the coarsest that keeps this share of the variance of the points.
SCALES, LEAST_FIDELITY = (3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 30, 50), 0.99
NO_ANSWER = "(no answer)"


@dataclass(frozen=True, eq=False, repr=False)
class ScoringSheet:
    """Add up the points of a person's answers, and look up the total.

    Attributes:
        points: By item and answer, "(no answer)" last: the item's `text` and the whole `points`.
        risk: By total: the chance of the positive outcome (`risk`), whether it is `flagged`, and
            the `sensitivity` and `specificity` of flagging from there up, in the rows searched.
        cutoff: The lowest total that is flagged. It has the best F-score (Eq. 45).
        rounding: The held-out AUC with exact and with whole points, and the `loss` between them.
    """

    points: pd.DataFrame
    risk: pd.DataFrame
    cutoff: int
    rounding: "pd.Series[float]"

    def decisions(self) -> str:
        """What the cut-off does, as a sentence."""
        if self.cutoff not in self.risk.index:
            return "No total is flagged."
        return (
            "In the rows searched, the cut-off has a sensitivity of {sensitivity:.0%} and a "
            "specificity of {specificity:.0%}.".format(**dict(self.risk.loc[self.cutoff]))
        )

    def __repr__(self) -> str:
        lines = []
        for item, own in self.points.reset_index().groupby("item", sort=False):
            text = own["text"].iloc[0]
            question = text if text == str(item) else f"{item!s} ({text})"
            points = map("{} = {}".format, own["answer"], own["points"])
            lines.append(f"{question}: {', '.join(points)}")
        return "\n".join([self._headline(), *lines, self._cost(), self.decisions()])

    def _repr_html_(self) -> str:
        points = self.points.reset_index()
        answers = points["answer"].astype(str) + ": " + points["points"].astype(str)
        table = points.assign(points=answers).groupby("item", sort=False)
        by_item = table.agg({"text": "first", "points": " · ".join})
        by_total = self.risk["risk"].map("{:.0%}".format).to_frame().T
        # A sheet is no use without its last items, so it takes as many tables as it needs.
        pages = [
            summary_html("" if first else self._headline(), by_item[first : first + MOST_ROWS])
            for first in range(0, len(by_item), MOST_ROWS)
        ]
        notes = [self._cost(), self.decisions()]
        return "".join([*pages, summary_html("Risk by total", by_total, notes)])

    def _headline(self) -> str:
        return f"Scoring sheet: totals from 0 to {self.risk.index[-1]}, flagged from {self.cutoff}"

    def _cost(self) -> str:
        return "Held-out AUC: {auc_exact:.3f} with exact points, {auc_rounded:.3f} rounded.".format(
            **dict(self.rounding)
        )


@dataclass(frozen=True, eq=False)
class WholePoints:
    """Points that start at 0 on each item.

    Attributes:
        table: (items, 1 + answers), with a missing answer first.
    """

    table: Floats

    def scores(self, answers: Answers) -> Floats:
        missing = self.table[:, :1]
        return np.asarray(missing.sum() + terms.totals(self.table[:, 1:] - missing, answers))


def rounded(card: Scorecard, most_points: int) -> WholePoints:
    """The scorecard with 0 to `most_points` on its weightiest item."""
    table = np.column_stack([np.zeros(len(card.points)), card.points])
    table -= table.min(axis=1, keepdims=True)
    return WholePoints(np.rint(table * most_points / (table.max() + 1e-300)))


def scoring_sheet(trial: Trial, form: Columns, most_points: int | None) -> ScoringSheet:
    cases = trial.cases.select(form)
    card = ScorecardFit(cases).scorecard
    exact = card.base + terms.totals(card.points, cases.answers)
    for scale in SCALES if most_points is None else (most_points,):
        whole = rounded(card, scale)
        totals = whole.scores(cases.answers)
        spread = np.cov(totals, exact, aweights=cases.weights)
        if spread[0, 1] ** 2 >= LEAST_FIDELITY * spread[0, 0] * spread[1, 1]:
            break

    # Regressing the scorecard's log-odds on the total keeps its shrinkage.
    every_total = np.arange(int(whole.table.max(axis=1).sum()) + 1)
    mean_total, mean_odds = np.average([totals, exact], axis=1, weights=cases.weights)
    odds = mean_odds + (every_total - mean_total) * spread[0, 1] / (spread[0, 0] + 1e-300)
    cutoff = int(Roc(totals, cases.classes, cases.weights).best()[0]) + 1
    counts = np.zeros((2, len(every_total)))
    np.add.at(counts, (cases.classes, totals.round().astype(int)), cases.weights)
    below = (counts.cumsum(axis=1) - counts) / cases.class_sizes[:, None]
    risk = {"risk": expit(odds), "flagged": every_total >= cutoff}
    risk |= {"sensitivity": 1 - below[1], "specificity": below[0]}

    before = trial.auc(trial.fixed(form))
    after = trial.auc(trial.fixed(form), partial(rounded, most_points=scale))
    cost = {"auc_exact": before.value, "auc_rounded": after.value} | (before - after).columns(
        "loss"
    )
    return ScoringSheet(
        _points_table(cases, whole),
        pd.DataFrame(risk, pd.Index(every_total, name="total")),
        cutoff,
        pd.Series(cost),
    )


def _points_table(cases: Cases, whole: WholePoints) -> pd.DataFrame:
    rows = [
        (question.name, label, question.text, int(points[place + 1]))
        for question, points in zip(cases.questions, whole.table, strict=True)
        for place, label in (*enumerate(question.labels), (MISSING, NO_ANSWER))
    ]
    table = pd.DataFrame(rows, columns=["item", "answer", "text", "points"])
    return table.set_index(["item", "answer"])
