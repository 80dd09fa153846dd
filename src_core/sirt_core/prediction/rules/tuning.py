"""Algorithm 2: choosing k, the threshold and the separation by scores from held-out folds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.prediction.cases.cases import Cases, translated
from sirt_core.prediction.neighbors.metric import learned_metric
from sirt_core.prediction.neighbors.votes import REFERENCE_SIZE, candidate_ks, neighbor_scores
from sirt_core.prediction.outcome_model import OutcomeModel
from sirt_core.prediction.rules.roc import Roc
from sirt_core.prediction.rules.rule import Rule, calibrated_rule
from sirt_core.prediction.rules.thinning import thinned
from sirt_core.survey import Answers

# Each fold costs an item fit. With five, it still learns from most of the people.
N_FOLDS = 5
# The fits to all the cases are kept after those of the folds.
WHOLE = N_FOLDS
# A fold learns from at most this many rows, which pin an answer's share within a point.
MOST_ROWS = 16_000
# Folds are held out in turn until each class has half of this many rows: enough where scoring
# them is costly, and ample elsewhere.
ENOUGH_ROWS, AMPLE_ROWS = 1500, 20_000
# Sampling alone costs a fit 0.5 of log-likelihood for each parameter; stopping early adds this.
FOLD_TOLERANCE = 1e-3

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
    return neighbor_scores(metric.to, training, answers, ks)


def unconverged_folds_note(unconverged: int) -> tuple[str, ...]:
    note = f"Fits in the folds that stopped short of the optimum: {unconverged}."
    return (note,) if unconverged else ()


class Tuner:
    """Folds of some training cases, with the item fits that all rules share.

    Args:
        template: A model with the settings to fit by. No fold starts from its estimates.
    """

    def __init__(self, template: OutcomeModel, cases: Cases) -> None:
        self._template = template
        self._cases = cases
        self._held_out = list(cases.folds(N_FOLDS))
        self._training: dict[int, Cases] = {}
        self._fits: list[dict[float | None, OutcomeModel]] = [{} for _ in range(WHOLE + 1)]

    @property
    def unconverged(self) -> int:
        return sum(not model.converged_ for fits in self._fits for model in fits.values())

    def whole_fit(self, separation: float | None) -> OutcomeModel:
        """The fit to all the cases, started from one to most of them."""
        return self._fit(WHOLE, self._cases, separation, self._fits[0].get(separation))

    def ks(self, k: int | None) -> list[int]:
        return candidate_ks(min(len(self._cases), REFERENCE_SIZE)) if k is None else [k]

    def rule(
        self, rule: str, separation: float | None, k: int | None, enough: int = AMPLE_ROWS
    ) -> Tuned:
        """Tune one of the paper's rules. The choice is k, or 0 for the likelihood ratio."""
        searches = rule != "likelihood_ratio"
        ks = self.ks(k) if searches else [0]

        def score(fold: int, training: Cases, answers: Answers) -> Floats:
            # A start from the same fold's last fit has seen none of its held-out outcomes.
            warm = next(reversed(self._fits[fold].values()), None)
            model = self._fit(fold, training, separation, warm)
            return rule_scores(rule, model, training, answers, ks)

        return self.choose(score, ks, searches, enough)

    def fitted_rule(self, rule: str, separation: float | None, k: int | None) -> Rule:
        """One of the paper's rules, tuned, and calibrated for any number of answers."""
        tuned = self.rule(rule, separation, k)
        fewer = thinned(tuned.cases)
        scores = np.zeros(len(fewer))
        for fold, rows, training in self._splits(fewer):
            model, answers = self._fit(fold, training, separation, None), fewer.answers[rows]
            scores[rows] = rule_scores(rule, model, training, answers, [tuned.choice])[0]
        k = tuned.choice or None
        return calibrated_rule(rule, tuned.cases, tuned.scores, k, (fewer, scores))

    def separation(
        self, rule: str, candidates: Sequence[float | None], k: int | None
    ) -> float | None:
        """The candidate with the best F-score."""
        if len(candidates) == 1:
            return candidates[0]
        return max(candidates, key=lambda value: self.rule(rule, value, k).f_score)

    def choose(
        self, score: FoldScorer, candidates: Sequence[Any], searches: bool, enough: int = AMPLE_ROWS
    ) -> Tuned:
        """The candidate whose held-out scores give the best F-score (Eq. 45).

        A method that `searches` for neighbors scores just `ENOUGH_ROWS`.
        """
        first = self._cases.in_first(self._held_out, ENOUGH_ROWS if searches else enough)
        scored = self._cases.represented_by(first)
        scored = scored.sample(ENOUGH_ROWS) if searches else scored
        scores = np.zeros((len(candidates), len(scored)))
        for fold, rows, training in self._splits(scored):
            scores[:, rows] = score(fold, training, scored.answers[rows])
        f_scores = [Roc(row, scored.classes, scored.weights).best()[1] for row in scores]
        best = int(np.round(f_scores, 12).argmax())
        return Tuned(candidates[best], scored, scores[best], f_scores[best])

    def _splits(self, scored: Cases) -> Iterator[tuple[int, Mask, Cases]]:
        """Each fold that holds out some of `scored`: its number, those rows, and its training."""
        cases = self._cases
        for fold, held_out in enumerate(self._held_out):
            rows = np.isin(scored.groups, cases.groups[held_out])
            if rows.any():
                if fold not in self._training:
                    self._training[fold] = cases.take(~held_out).sample(MOST_ROWS)
                if self._training[fold].can_teach():
                    yield fold, rows, self._training[fold]

    def _fit(
        self, fold: int, training: Cases, separation: float | None, warm: OutcomeModel | None
    ) -> OutcomeModel:
        fits = self._fits[fold]
        if separation not in fits:
            survey = training.in_canonical_order().survey()
            fits[separation] = self._template._refit(survey, separation, warm, FOLD_TOLERANCE)
        return fits[separation]
