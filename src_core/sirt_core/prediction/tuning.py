"""Algorithm 2: choosing k, the threshold and the separation by scores from held-out folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.prediction.cases import Cases, translated
from sirt_core.prediction.cutoff import Roc
from sirt_core.prediction.metric import learned_metric
from sirt_core.prediction.supervised import OutcomeModel
from sirt_core.prediction.votes import REFERENCE_SIZE, candidate_ks, neighbor_scores
from sirt_core.survey.survey import Answers

N_FOLDS = 5
SEPARATIONS = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
# The most rows that the folds are made of, and of those the most whose neighbors are sought.
MOST_ROWS, MOST_SEARCHES = 20_000, 1500

# From a fold's number, its training cases and held-out answers, to (candidates, people) scores.
FoldScorer = Callable[[int, Cases, Answers], Floats]


@dataclass(frozen=True, eq=False)
class Tuned:
    """The best candidate for a setting, with the (cases,) held-out scores that chose it."""

    choice: Any
    cases: Cases
    scores: Floats
    f_score: float


def rule_scores(
    rule: str, model: OutcomeModel, training: Cases, answers: Answers, ks: Sequence[int]
) -> Floats:
    """(ks, people): Eq. 21 or 31, for answers to the questions of `training`."""
    if rule == "likelihood_ratio":
        answers = translated(answers, training.questions, model.questions_)
        return model._likelihood_ratio(answers)[None]
    metric = learned_metric(model, rule.removeprefix("neighbors_"), training.questions)
    return neighbor_scores(metric, training, answers, ks)


def convergence_notes(unconverged: int) -> tuple[str, ...]:
    note = f"Fits in the folds that stopped short of the optimum: {unconverged}."
    return (note,) if unconverged else ()


class Tuner:
    """Folds of some training cases, with the item fits that all rules share.

    Args:
        template: A model with the settings to fit by. No fold starts from its estimates.
    """

    def __init__(self, template: OutcomeModel, cases: Cases) -> None:
        self._template = template
        self._cases = cases.sample(MOST_ROWS)
        self._held_out = [self._cases.groups[rows] for rows in self._cases.folds(N_FOLDS)]
        self._fits: list[dict[float | None, OutcomeModel]] = [{} for _ in self._held_out]

    @property
    def unconverged(self) -> int:
        return sum(not model.converged_ for fits in self._fits for model in fits.values())

    def ks(self, k: int | None) -> list[int]:
        return candidate_ks(min(len(self._cases), REFERENCE_SIZE)) if k is None else [k]

    def rule(self, rule: str, separation: float | None, k: int | None) -> Tuned:
        """Tune one of the paper's rules. The choice is k, or 0 for the likelihood ratio."""
        searches = rule != "likelihood_ratio"
        ks = self.ks(k) if searches else [0]

        def score(fold: int, training: Cases, answers: Answers) -> Floats:
            return rule_scores(rule, self._fit(fold, training, separation), training, answers, ks)

        return self.choose(score, ks, MOST_SEARCHES if searches else MOST_ROWS)

    def separation(
        self, rule: str, candidates: Sequence[float | None], k: int | None
    ) -> float | None:
        """The candidate with the best F-score."""
        if len(candidates) == 1:
            return candidates[0]
        return max(candidates, key=lambda value: self.rule(rule, value, k).f_score)

    def choose(self, score: FoldScorer, candidates: Sequence[Any], most_scored: int) -> Tuned:
        """The candidate whose held-out scores give the best F-score (Eq. 45)."""
        scored = self._cases.sample(most_scored)
        scores = np.zeros((len(candidates), len(scored)))
        for fold, groups in enumerate(self._held_out):
            rows = np.isin(scored.groups, groups)
            training = self._cases.take(~np.isin(self._cases.groups, groups))
            if rows.any() and training.can_teach():
                scores[:, rows] = score(fold, training, scored.answers[rows])
        f_scores = [Roc(row, scored.classes, scored.weights).best()[1] for row in scores]
        best = int(np.round(f_scores, 12).argmax())
        return Tuned(candidates[best], scored, scores[best], f_scores[best])

    def _fit(self, fold: int, training: Cases, separation: float | None) -> OutcomeModel:
        fits = self._fits[fold]
        if separation not in fits:
            # A start from the same fold's last fit has seen none of its held-out outcomes.
            warm = next(reversed(fits.values()), None)
            fits[separation] = self._template._refit(training.survey(), separation, warm)
        return fits[separation]
