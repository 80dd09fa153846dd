"""The folds on which short forms are tried, and what has been learned from them so far."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.prediction.cases import Cases
from sirt_core.prediction.constraints import Constraints
from sirt_core.prediction.estimates import Estimate, Judge, widening
from sirt_core.prediction.scorecard import Scorecard, ScorecardFit
from sirt_core.prediction.search import Target, best_forms
from sirt_core.prediction.work import Progress, run

Columns = tuple[int, ...]


class Trial:
    """Cases in folds, with the full scorecard of each fold's training rows.

    Attributes:
        target: That of all the cases, from which the final forms are chosen.
        full: The held-out AUC with every item.
    """

    def __init__(
        self, cases: Cases, folds: Sequence[Mask], progress: Progress, n_jobs: int | None
    ) -> None:
        self.cases, self.folds, self._n_jobs = cases, folds, n_jobs
        self._judge = Judge(cases, folds)
        tasks = [*folds, np.zeros(len(cases), bool)]
        learned = run(partial(_learn, cases), tasks, len(tasks), "Fitting", progress, n_jobs)
        *self._targets, self.target = (target for target, _ in learned)
        everything = tuple(range(len(cases.questions)))
        self._cards = {(fold, everything): card for fold, (_, card) in enumerate(learned[:-1])}
        self.full = self.auc([everything] * len(folds))

    def search(
        self, constraints: Constraints, lengths: Sequence[int], progress: Progress
    ) -> list[Sequence[Columns]]:
        """By length, the form that each fold chooses from its training rows."""
        chosen = [list(best_forms(target, constraints, lengths)) for target in self._targets]
        wanted = [(fold, form) for fold, forms in enumerate(chosen) for form in forms]
        new = [key for key in dict.fromkeys(wanted) if key not in self._cards]
        tasks = (self._training(*key) for key in new)
        cards = run(_scorecard, tasks, len(new), "Shortening", progress, self._n_jobs)
        self._cards.update(zip(new, cards, strict=True))
        return list(zip(*chosen, strict=True))

    def auc(
        self, forms: Sequence[Columns], alter: Callable[[Scorecard], Any] = lambda card: card
    ) -> Estimate:
        """The held-out AUC with one form for each fold, whose scorecards `alter` may change."""
        scores: Floats = np.empty(len(self.cases))
        for fold, (rows, form) in enumerate(zip(self.folds, forms, strict=True)):
            if (fold, form) not in self._cards:
                self._cards[fold, form] = _scorecard(self._training(fold, form))
            scores[rows] = alter(self._cards[fold, form]).scores(self.cases.answers[rows][:, form])
        return self._judge.auc(scores)

    def fixed(self, form: Columns) -> list[Columns]:
        """One form for every fold."""
        return [form] * len(self.folds)

    def columns(self, forms: Sequence[Columns]) -> dict[str, float]:
        """The AUC and its paired loss against the full form, with their intervals."""
        auc = self.auc(forms)
        factor = widening(auc, len(self.cases.questions))
        return auc.columns("auc", factor) | (self.full - auc).columns("loss", factor)

    def _training(self, fold: int, form: Columns) -> Cases:
        return self.cases.select(form).take(~self.folds[fold])


def _learn(cases: Cases, held_out: Mask) -> tuple[Target, Scorecard]:
    training = cases.take(~held_out)
    fit = ScorecardFit(training)
    return Target.of(training, fit), fit.scorecard


def _scorecard(training: Cases) -> Scorecard:
    return ScorecardFit(training).scorecard
