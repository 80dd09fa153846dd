"""All that a model derives from its people in order to predict, each part on first use."""

from dataclasses import replace
from functools import cached_property

from sirt_core.arrays import Floats
from sirt_core.prediction.cases.cases import Cases
from sirt_core.prediction.cases.duplicates import grouped_cases
from sirt_core.prediction.class_curves import ClassCurves
from sirt_core.prediction.neighbors.directory import Directory
from sirt_core.prediction.neighbors.metric import METRICS, Metric, learned_metric
from sirt_core.prediction.neighbors.votes import REFERENCE_SIZE, neighbor_scores
from sirt_core.prediction.rules.rule import Rule, own_metric, scorecard_rule
from sirt_core.prediction.rules.tuning import Tuner, unconverged_folds_note
from sirt_core.prediction.scorecard.factors import Factors
from sirt_core.prediction.scorecard.nearby import Nearby
from sirt_core.prediction.scorecard.scorecard import Scorecard, ScorecardFit
from sirt_core.prediction.scorecard.skipping import Skipping
from sirt_core.prediction.several_traits import SeveralTraits
from sirt_core.survey import MISSING, Answers, Survey
from sirt_core.threads import threads_for


class Predictor:
    """A rule in the making.

    Args:
        model: A fitted model that nothing will change, with or without its people.

    Attributes:
        fold_fits: The scorecards of the last cross-validation of its people, by the `Cases.rows`
            that taught each, as bytes. `evaluate` leaves them here, and `shorten` needs the same.
    """

    def __init__(self, model: SeveralTraits, rule: str, k: int | None) -> None:
        self.model, self._name, self._k = model, rule, k
        self.own_metric = own_metric(rule)
        self.fold_fits: dict[bytes, Nearby] = {}

    @property
    def survey(self) -> Survey:
        if self.model.survey_ is None:
            raise ValueError(
                "This needs people's answers, and the model was saved without them. "
                "Fit it again, or save it with include_people=True."
            )
        return self.model.survey_

    @cached_property
    def grouped(self) -> tuple[Cases, tuple[str, ...]]:
        return grouped_cases(self.survey, self.model.questions_, lambda: self.model)

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.survey, self.grouped[0])

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        return {name: learned_metric(self.model, name, self.model.questions_) for name in METRICS}

    @cached_property
    def rule(self) -> Rule:
        cases, notes = self.grouped
        with threads_for(cases.answers.size):
            if self._name == "scorecard":
                return replace(scorecard_rule(ScorecardFit(cases)), notes=notes)
            tuner = Tuner(self.model, cases)
            rule = tuner.fitted_rule(self._name, self.model.design_.separation, self._k)
        notes += unconverged_folds_note(tuner.unconverged)
        if rule.needs_people and len(cases) > REFERENCE_SIZE:
            notes += (f"The neighbors who vote are a seeded sample of {REFERENCE_SIZE:,} rows.",)
        return replace(rule, notes=notes)

    @cached_property
    def scorecard(self) -> Scorecard:
        """The rule's own, or else one that is fitted on the side."""
        if self._name == "scorecard" and self.rule.scorecard is not None:
            return self.rule.scorecard
        return _scorecard(self.grouped[0])

    @cached_property
    def explanation(self) -> Scorecard:
        """The rule's own points, or else the best stand-in for them."""
        if self._name == "scorecard" or (self.rule.needs_people and self.model.survey_ is not None):
            return self.scorecard
        weights = ClassCurves(self.model.parameters_).answer_weights()
        return Scorecard(
            weights, 0.0, 0.0, Factors.unknown(weights.shape), Skipping.none(len(weights))
        )

    @cached_property
    def on_paper(self) -> tuple[Cases, Scorecard]:
        """With the items that were set aside too: a form asks them, though they earn no points."""
        if not self.model.set_aside_:
            return self.grouped[0], self.scorecard
        cases, _ = grouped_cases(self.survey, self.survey.questions, lambda: self.model)
        return cases, _scorecard(cases)

    @property
    def skipping(self) -> Skipping:
        """The scorecard's, which is not fitted just to find that there is nothing to tell."""
        survey = self.model.survey_
        can_tell = self._name == "scorecard" if survey is None else MISSING in survey.answers
        if can_tell:
            return self.scorecard.skipping
        return Skipping.none(len(self.model.questions_))

    def scores(self, answers: Answers) -> Floats:
        """(people,), on the rule's own scale."""
        rule = self.rule
        if rule.scorecard is not None:
            return rule.scorecard.scores(answers)
        if rule.k is None:
            scores = self.model._likelihood_ratio(answers)
        else:
            metric = self.metrics[self.own_metric]
            scores = neighbor_scores(metric.to, self.grouped[0], answers, [rule.k])[0]
        return rule.allowance.applied(scores, answers)


def _scorecard(cases: Cases) -> Scorecard:
    with threads_for(cases.answers.size):
        return ScorecardFit(cases).scorecard
