"""The two-class item model and what it says about items. `SupervisedIRT` adds prediction."""

from __future__ import annotations

from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd

from sirt_core.arrays import Floats, Mask
from sirt_core.irt import Design, Fit, Parameters, Sample, prepare
from sirt_core.irt.estimators import ItemModel, known_classes, options
from sirt_core.prediction.class_curves import ClassCurves
from sirt_core.survey import MISSING, Answers, NewAnswers, Survey, in_row_order

# A 3PL without priors can creep along a ridge for long after its predictions have settled.
MOST_REFIT_STEPS = 150


def check_outcome(survey: Survey) -> None:
    """Refuse a survey that lacks one of the two classes."""
    if survey.classes is None:
        raise ValueError(
            "There is no outcome: pass y, or name it with read_survey(..., outcome=...). "
            "IRT fits the items alone."
        )
    if not np.bincount(survey.classes + 1, survey.case_weights, 3)[1:].all():
        raise ValueError(
            f"The rows that count have only one of the outcome's values {survey.outcome_values}."
        )


class OutcomeModel(ItemModel):
    """A one-trait model whose prior depends on a two-class outcome (Eq. 4).

    Attributes:
        classes_: The outcome's two values, the positive one last.
    """

    direct_effects: bool
    gamma: float
    marginals: str

    def _fit_classes(
        self, survey: Survey, separation: float | None, warm: ItemModel | None = None
    ) -> tuple[Sample, Fit]:
        """Fit the items to the rows that have an outcome."""
        check_outcome(survey)
        self.classes_ = np.array(survey.outcome_values)
        self.groups_, self.row_groups_ = (), None
        sample = prepare(survey, survey.classes)
        models = options.item_models(self.item_model, sample)
        design = Design(
            sample.n_answers, models, self.direct_effects, self.priors, separation, by_outcome=True
        )
        if warm and warm.questions_ == sample.questions and warm.design_.separation == separation:
            design = warm.design_
        return sample, self._fit_items(survey, sample, design, warm)

    def _refit(
        self,
        survey: Survey,
        separation: float | None,
        warm: ItemModel | None = None,
        tol: float = 0.0,
    ) -> Self:
        """Other people's item model, with no notes, to `tol` if that is the looser."""
        model = copy(self)
        # GHEM reaches the same optimum, but can take thousands of steps.
        model.solver, model.max_iter = "newton", min(self.max_iter, MOST_REFIT_STEPS)
        model.tol = max(self.tol, tol)
        model._fit_classes(survey, separation, warm)
        return model

    @property
    def separation_error_(self) -> float:
        """The separation's standard error; NaN if it was fixed."""
        return float(np.sqrt(self.covariance().separation))

    def informativeness(self) -> pd.DataFrame:
        """Rank the items by how much each tells about the outcome.

        Returns
        -------
        DataFrame
            By item, the most informative first, with its `text` and, under a Q, its `scale`.

            `ks`, the Kolmogorov-Smirnov distance, runs from 0 to 1. It is the largest gap between
            the two classes in the share who give some answer or a higher one, or any set of answers
            if they have no order. `observed_ks` is the same gap in the raw answers. `kl` is the
            Kullback-Leibler divergence between the classes' answers over the item's variance, which
            favors rare answers.

            `direction` is 1 if the positive class answers higher, -1 if lower, and 0 for answers in
            no order. `through_trait` and `direct` are the parts of the gap that the trait does and
            does not explain. They add up to `ks`, or to minus `ks` where `direction` is -1.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> survey = sw.datasets.load("phq9")
        >>> model = sw.SupervisedIRT().fit(survey)
        >>> model.informativeness()[["ks", "through_trait", "direct"]].head(3).round(2)
                    ks  through_trait  direct
        item
        down      0.39           0.36    0.03
        interest  0.32           0.32    0.01
        tired     0.31           0.31   -0.01
        """
        table = self._by_item(self._informativeness_columns()).fillna(0.0)
        table.insert(
            0, "text", [question.text for question in (*self.questions_, *self.set_aside_)]
        )
        return table.astype({"direction": int}).sort_values("ks", ascending=False, kind="stable")

    def answer_shares(self) -> pd.DataFrame:
        """How often each class of the outcome gives each answer.

        Returns
        -------
        DataFrame
            By item and answer: its share in the `negative` and in the `positive` class under the
            model, and the same as counted, `observed_negative` and `observed_positive`.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> survey = sw.datasets.load("phq9")
        >>> model = sw.SupervisedIRT().fit(survey)
        >>> model.answer_shares().loc["down", ["negative", "positive"]].round(2)
                                 negative  positive
        answer
        Not at all                   0.80      0.42
        Several days                 0.14      0.30
        More than half the days      0.03      0.13
        Nearly every day             0.02      0.16
        """
        modeled = ClassCurves(self.parameters_).shares()
        counts = self.counts_.expected.sum(axis=3)
        with np.errstate(invalid="ignore"):
            observed = counts / counts.sum(axis=2, keepdims=True)
        names = ["negative", "positive", "observed_negative", "observed_positive"]
        return self._by_answer(dict(zip(names, [*modeled, *observed], strict=True)))

    def likelihood_ratio(self, X: NewAnswers) -> pd.Series[float]:
        """How much likelier each person's answers are in the positive class than in the other.

        Parameters
        ----------
        X : Survey, DataFrame, array, dict or path
            Answers as codes or labels, with a row for each person. A dict holds one person's.
            Columns are matched by name, and gaps are allowed.

        Returns
        -------
        Series
            By person, the natural log of that ratio. Above 0 speaks for the positive class.
        """
        answers, index = self.encode(X)
        return pd.Series(self._likelihood_ratio(answers), index, name="likelihood_ratio")

    def answer_weights(self) -> pd.Series[float]:
        """Weights for the answers, whose sum approximates `likelihood_ratio`.

        Returns
        -------
        Series
            By item and answer.
        """
        return self._by_answer({"weight": ClassCurves(self.parameters_).answer_weights()})["weight"]

    @property
    def _ordered(self) -> Mask:
        """(items,). It goes by the question, whichever item model was fitted to it."""
        return np.array([question.ordered for question in self.questions_])

    def _likelihood_ratio(self, answers: Answers) -> Floats:
        negative, positive = self.scorer().log_likelihoods(answers)
        return np.asarray(positive - negative)

    def _informativeness_columns(self) -> dict[str, Floats]:
        """`informativeness` as arrays in the order of `questions_`."""
        curves = ClassCurves(self.parameters_)
        observed = self.counts_.expected.sum(axis=3)
        return curves.informativeness(observed, self._ordered, self.marginals == "geometric")

    def _sizes(self, parameters: Parameters, observed: Floats) -> Floats:
        """(2, items): KS and KL under these parameters and (2, items, answers) counts."""
        return ClassCurves(parameters).sizes(observed, self._ordered, self.marginals == "geometric")

    def _by_answer(self, columns: dict[str, Floats]) -> pd.DataFrame:
        """A table of (items, answers) arrays."""
        exists = np.arange(self.items_.n_answers.max()) < self.items_.n_answers[:, None]
        pairs = [
            (question.name, label) for question in self.questions_ for label in question.labels
        ]
        index = pd.MultiIndex.from_tuples(pairs, names=["item", "answer"])
        return pd.DataFrame({name: values[exists] for name, values in columns.items()}, index)

    def _classes(self, y: Any, X: Any, n_people: int) -> Answers | None:
        if y is None:
            return None
        if isinstance(X, Survey | pd.DataFrame):
            y = in_row_order(y, X.index, "y")
        if (size := np.size(np.asarray(y, object))) != n_people:
            raise ValueError(f"y has {size} values for {n_people} people.")
        return known_classes(y, self.classes_.tolist(), "y")

    def _classes_in(self, survey: Survey, by_value: bool = False) -> Answers | None:
        """A survey's own classes, swapped if its positive outcome is the model's negative one.

        Args:
            by_value: Whether its outcome came as `y`, whose values are then those of `classes_`.
        """
        theirs, own = survey.outcome_question, self.outcome_question_
        if survey.classes is None or theirs is None or own is None:
            return survey.classes
        is_turned = theirs.labels[::-1] == own.labels
        if by_value and set(survey.outcome_values) == set(self.classes_.tolist()):
            is_turned = survey.outcome_values[1] == self.classes_[0]
        return np.array([1, 0, MISSING], np.int8)[survey.classes] if is_turned else survey.classes

    def _trait_unit(self) -> float:
        return float(self.gamma**-0.5)
