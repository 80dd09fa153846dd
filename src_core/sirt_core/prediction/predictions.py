"""What a fitted `SupervisedIRT` predicts for people."""

from __future__ import annotations

from copy import copy

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from sirt_core.arrays import Floats
from sirt_core.prediction import arguments
from sirt_core.prediction.cases.cases import is_blank
from sirt_core.prediction.rules.predictor import Predictor
from sirt_core.prediction.rules.rule import Rule, margins
from sirt_core.prediction.trait_effects import TraitEffects
from sirt_core.survey import (
    NewAnswers,
)


class Predictions(TraitEffects):
    """The rule is fitted on first use, by a `Predictor`."""

    threshold: float | None

    @property
    def rule_(self) -> Rule:
        """The fitted rule, with its calibration and both classes' out-of-sample scores."""
        return self._predictor().rule

    @rule_.setter
    def rule_(self, rule: Rule) -> None:
        self._attach(rule.name, rule.k)
        self._predictor().rule = rule

    @property
    def threshold_(self) -> float:
        """The cut-off on `rule_scores`: `threshold` if that was given, or else a tuned one.

        Tuning seeks the highest harmonic mean of sensitivity and specificity, out of sample.
        """
        arguments.threshold(self.threshold)
        return self.rule_.threshold if self.threshold is None else float(self.threshold)

    def rule_scores(self, X: NewAnswers) -> pd.Series[float]:
        """The score by which the rule ranks people. Higher means likelier to be positive.

        Parameters
        ----------
        X : Survey, DataFrame, array, dict or path
            Answers as codes or labels, with a row for each person. A dict holds one person's.
            Columns are matched by name, and gaps are allowed.

        Returns
        -------
        Series
            By person: the scorecard's log-odds, the log of the likelihood ratio, or the neighbors'
            vote. The last two are adjusted for someone who skips more than the training people did,
            so that a score means one chance whatever the number of answers.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> survey = sw.datasets.load("phq9").take(range(600))
        >>> model = sw.SupervisedIRT().fit(survey)
        >>> model.rule_scores(survey).tail(3).round(1).tolist()
        [-3.0, -2.6, -2.3]
        """
        answers, index = self.encode(X)
        return pd.Series(self._predictor().scores(answers), index, name="score")

    def decision_function(self, X: NewAnswers) -> Floats:
        """Each person's score less the cut-off `threshold_`.

        Parameters
        ----------
        X : Survey, DataFrame, array, dict or path
            Answers as codes or labels, with a row for each person. A dict holds one person's.
            Columns are matched by name, and gaps are allowed.

        Returns
        -------
        ndarray
            By person, above 0 where the prediction is positive. For someone who answered nothing it
            is at most 0.
        """
        answers = self.encode(X)[0]
        return margins(self._predictor().scores(answers), self.threshold_, answers)

    def predict(self, X: NewAnswers) -> np.ndarray:
        """Predict each person's outcome.

        The default cut-off weighs both classes alike, so a rare outcome is predicted well below a
        chance of one half.

        Parameters
        ----------
        X : Survey, DataFrame, array, dict or path
            Answers as codes or labels, with a row for each person. A dict holds one person's.
            Columns are matched by name, and gaps are allowed.

        Returns
        -------
        ndarray
            By person, one of `classes_`.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> survey = sw.datasets.load("phq9").take(range(600))
        >>> model = sw.SupervisedIRT().fit(survey)
        >>> model.predict(dict.fromkeys(survey.items, "Nearly every day"))
        array([1])
        """
        positive = self.decision_function(X) > 0
        return np.asarray(self.classes_[positive.astype(int)])

    def predict_proba(self, X: NewAnswers) -> Floats:
        """Each person's chance of each outcome, where it is as common as in the training data.

        Parameters
        ----------
        X : Survey, DataFrame, array, dict or path
            Answers as codes or labels, with a row for each person. A dict holds one person's.
            Columns are matched by name, and gaps are allowed.

        Returns
        -------
        ndarray
            People by `classes_`, so column 1 is the chance of the positive outcome.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> survey = sw.datasets.load("phq9").take(range(600))
        >>> model = sw.SupervisedIRT().fit(survey)
        >>> model.predict_proba(dict.fromkeys(survey.items, "Several days")).round(2)
        array([[0.89, 0.11]])
        """
        answers = self.encode(X)[0]
        chances = self.rule_.probability(self._predictor().scores(answers))
        chances[is_blank(answers)] = self.class_shares_[1]
        return np.column_stack([1 - chances, chances])

    def _attach(self, rule: str, k: int | None) -> None:
        """Give the predictor a copy of the model, so that `set_params` cannot alter a fit."""
        self.__dict__.pop("_lazy", None)
        self._lazy = Predictor(copy(self), rule, k)

    def _predictor(self) -> Predictor:
        check_is_fitted(self, "items_")
        if self._lazy.model.survey_ is not self.survey_:
            # A copy that was given other people, or none, keeps its rule and forgets the rest.
            self.rule_ = self._lazy.rule
        return self._lazy
