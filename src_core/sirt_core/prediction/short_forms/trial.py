"""The folds on which short forms are tried, and what has been learned from them so far."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.prediction.cases.cases import Cases
from sirt_core.prediction.evaluation.estimates import Estimate, Judge, variance_inflation
from sirt_core.prediction.parallel import Progress, run
from sirt_core.prediction.rules.tuning import MOST_ROWS
from sirt_core.prediction.scorecard.nearby import Nearby
from sirt_core.prediction.scorecard.scorecard import Scorecard, ScorecardFit
from sirt_core.prediction.short_forms.search import Target

Columns = tuple[int, ...]

# A form's points are learned from so many rows for each of its items, but no fewer than
# `MOST_ROWS`. More would move its AUC by less than 0.001. The full form learns from all.
ROWS_AN_ITEM = 1000


class Trial:
    """Cases in folds, with the full scorecard of each fold's training rows.

    Args:
        known: Fits that are at hand, as in `Predictor.fold_fits`.

    Attributes:
        targets: That of each fold's training rows, and last that of all the cases.
        full: The held-out AUC with every item.
    """

    def __init__(
        self,
        cases: Cases,
        folds: Sequence[Mask],
        known: Mapping[bytes, Nearby],
        progress: Progress,
        n_jobs: int | None,
    ) -> None:
        self.cases, self.folds, self._n_jobs = cases, folds, n_jobs
        self._held_out = [cases.answers[rows] for rows in folds]
        self._judge = Judge(cases, folds)
        taught = [*(~rows for rows in folds), np.ones(len(cases), bool)]
        tasks = [(rows, known.get(cases.rows[rows].tobytes())) for rows in taught]
        learned = run(partial(_learn, cases), tasks, len(tasks), "Fitting", progress, n_jobs)
        self._nearby, self.targets = zip(*learned, strict=True)
        everything = tuple(range(len(cases.questions)))
        self._cards = {(fold, everything): each.scorecard for fold, each in enumerate(self._nearby)}
        self.full = self.auc(self.fixed(everything))

    def prepare(self, choices: Sequence[Sequence[Columns]], progress: Progress) -> None:
        """Fit the scorecards of many choices, each with one form for each fold."""
        wanted = [(fold, forms[fold]) for fold in range(len(self.folds)) for forms in choices]
        self._fit_new(wanted, progress, self._n_jobs)

    def auc(
        self, forms: Sequence[Columns], alter: Callable[[Scorecard], Any] = lambda card: card
    ) -> Estimate:
        """The held-out AUC with one form for each fold, whose scorecards `alter` may change."""
        self._fit_new(enumerate(forms), False, 1)
        scores: Floats = np.empty(len(self.cases))
        for fold, (rows, form) in enumerate(zip(self.folds, forms, strict=True)):
            answers = self._held_out[fold].take(form, axis=1)
            scores[rows] = alter(self._cards[fold, form]).scores(answers)
        return self._judge.auc(scores)

    def fixed(self, form: Columns) -> list[Columns]:
        """One form for every fold."""
        return [form] * len(self.folds)

    def columns(self, forms: Sequence[Columns]) -> dict[str, float]:
        """The AUC and its paired loss against the full form, with their intervals."""
        auc = self.auc(forms)
        factor = variance_inflation(auc, len(self.cases.questions))
        return auc.columns("auc", factor) | (self.full - auc).columns("loss", factor)

    def _fit_new(
        self, wanted: Iterable[tuple[int, Columns]], progress: Progress, n_jobs: int | None
    ) -> None:
        """Give each (fold, form) its scorecard, if it has none yet."""
        new = [key for key in dict.fromkeys(wanted) if key not in self._cards]
        tasks = ((self.folds[fold], self._nearby[fold], form) for fold, form in new)
        cards = run(
            partial(_scorecard, self.cases), tasks, len(new), "Shortening", progress, n_jobs
        )
        self._cards.update(zip(new, cards, strict=True))


def _learn(cases: Cases, task: tuple[Mask, Nearby | None]) -> tuple[Nearby, Target]:
    training = cases.take(task[0])
    nearby = task[1] or Nearby.of(ScorecardFit(training))
    return nearby, Target.of(training, nearby.terms, nearby.scorecard)


def _scorecard(cases: Cases, task: tuple[Mask, Nearby, Columns]) -> Scorecard:
    held_out, nearby, form = task
    terms = None
    if cases.ordered.take(form).all():
        terms = nearby.terms.select(form, cases.n_answers.take(form).max())
        if card := nearby.scorecard_of(form, terms):
            return card
    training = cases.select(form).take(~held_out)
    return ScorecardFit(training.sample(max(MOST_ROWS, ROWS_AN_ITEM * len(form))), terms).scorecard
