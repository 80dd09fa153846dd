"""All that a model derives from its people in order to predict, each part on first use."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.prediction.cases import Cases
from sirt_core.prediction.informativeness import ClassCurves
from sirt_core.prediction.metric import METRICS, Metric, learned_metric
from sirt_core.prediction.neighbors import Directory
from sirt_core.prediction.repeats import grouped_cases
from sirt_core.prediction.rules import Rule, calibrated_rule, scorecard_rule
from sirt_core.prediction.scorecard import Scorecard, ScorecardFit
from sirt_core.prediction.supervised import OutcomeModel
from sirt_core.prediction.tuning import Tuner, convergence_notes
from sirt_core.prediction.votes import REFERENCE_SIZE, neighbor_scores
from sirt_core.survey.survey import Answers, Survey


class Predictor:
    """A rule in the making.

    Args:
        model: A fitted model that nothing will change, with or without its people.
    """

    def __init__(self, model: OutcomeModel, rule: str, k: int | None) -> None:
        self.model, self._name, self._k = model, rule, k
        self.own_metric = "kl" if rule == "neighbors_kl" else "ks"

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
        if self._name == "scorecard":
            return replace(scorecard_rule(cases), notes=notes)
        tuner = Tuner(self.model, cases)
        tuned = tuner.rule(self._name, self.model.design_.separation, self._k)
        notes += convergence_notes(tuner.unconverged)
        rule = calibrated_rule(self._name, tuned.cases, tuned.scores, tuned.choice or None)
        if rule.needs_people and len(cases) > REFERENCE_SIZE:
            notes += (f"The neighbors who vote are a seeded sample of {REFERENCE_SIZE:,} rows.",)
        return replace(rule, notes=notes)

    @cached_property
    def scorecard(self) -> Scorecard:
        """The rule's own points, or else the best stand-in for them."""
        if self.rule.scorecard is not None:
            return self.rule.scorecard
        if self.rule.needs_people and self.model.survey_ is not None:
            return ScorecardFit(self.grouped[0]).scorecard
        return Scorecard(ClassCurves(self.model.parameters_).answer_weights(), 0.0, 0.0)

    def scores(self, answers: Answers) -> Floats:
        """(people,), on the rule's own scale."""
        rule = self.rule
        if rule.scorecard is not None:
            return rule.scorecard.scores(answers)
        if rule.k is None:
            return self.model._likelihood_ratio(answers)
        metric = self.metrics[self.own_metric]
        return np.asarray(neighbor_scores(metric, self.grouped[0], answers, [rule.k])[0])
