"""What a fitted one-trait model holds, and its parameters as tables."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from sirt_core.arrays import Floats, Mask
from sirt_core.irt.estimation.design import Design, parameter_table
from sirt_core.irt.estimation.fitting import Counts
from sirt_core.irt.estimators.rows import parameter_rows
from sirt_core.irt.estimators.tables import error_columns, parameter_columns, thresholds_in_words
from sirt_core.irt.inference.comparison import FitSummary
from sirt_core.irt.inference.covariance import Covariance, estimate_covariance
from sirt_core.irt.inference.scoring import Scorer
from sirt_core.irt.items.base import Items
from sirt_core.irt.parameters import Parameters
from sirt_core.irt.sample import Sample, prepare
from sirt_core.survey import MISSING, NewAnswers
from sirt_core.survey.inputs import encode
from sirt_core.survey.question import ItemName, Question
from sirt_core.survey.survey import Answers, Survey


class ItemResults:
    """The estimates of an `ItemModel`.

    Attributes:
        questions_: The fitted items, each with the answers that were given.
        set_aside_: The items on which no two answers differ.
        items_: The (first group's) parameters as arrays; `item_parameters` labels them.
        separation_: The positive class's mean trait, in SDs above the other's. It is below 0
            where that class lies lower, but not clearly enough to turn the trait toward it.
        groups_: The labels of the groups in `IRT.fit(group=...)`, or none.
        row_groups_: The place among them of each row of `survey_`, or -1. It is never saved.
        design_effect_: How far sampling weights and repeated people inflate a chi-square.
        n_people_: The responses that were fitted. Sampling weights do not change it.
        class_shares_: (classes,), the weighted share of each class.
        log_likelihood_: The weighted sum of ln p(x | y), without priors on parameters.
        converged_: Whether the solver reached the optimum. If not, `fit` warned.
        trace_: The objective (with any priors) at each iteration on the final grid.
        counts_: The expected counts of the last E-step.
        notes_: What was decided and noticed, in words.
        survey_: The people that the model was fitted to. None on a model loaded without them.
        saved_with_few_: Its file said that a class was too small, which only its people can show.
    """

    questions_: tuple[Question, ...]
    set_aside_: tuple[Question, ...]
    columns_: tuple[ItemName, ...]
    outcome_question_: Question | None
    design_: Design
    groups_: tuple[Any, ...]
    row_groups_: Answers | None
    design_effect_: float
    n_people_: float
    class_shares_: Floats
    log_likelihood_: float
    converged_: bool
    trace_: Floats
    notes_: tuple[str, ...]
    counts_: Counts
    survey_: Survey | None
    saved_with_few_ = False
    covariance_: Covariance | None
    item_fit_: dict[str, Floats] | None
    residual_correlations_: Floats | None
    overall_fit_: dict[str, float] | None

    @property
    def parameters_(self) -> Parameters:
        """For internal use: the estimates as arrays. `item_parameters` labels them."""
        if "_parameters" not in vars(self):
            check_is_fitted(self, "_parameters")
        return self._parameters

    @parameters_.setter
    def parameters_(self, parameters: Parameters) -> None:
        self._parameters = parameters

    @property
    def items_(self) -> Items:
        """For internal use: the first group's item parameters as arrays."""
        return self.parameters_.items_in(0)

    @property
    def separation_(self) -> float:
        """With an outcome, the positive class's mean trait, in SDs above the other class's.

        It is below 0 where that class lies lower, but not clearly enough to turn the trait toward
        it.
        """
        return self.parameters_.separation

    @property
    def item_models_(self) -> tuple[str, ...]:
        """The model of each fitted item, such as "2pl" or "graded"."""
        return tuple(self.design_.models)

    @property
    def n_iter_(self) -> int:
        """The number of iterations on the fit's final grid."""
        return len(self.trace_) - 1

    @property
    def n_features_in_(self) -> int:
        """The number of columns that the model was given."""
        return len(self.columns_)

    def item_parameters(self, group: Hashable = None) -> pd.DataFrame:
        """How sharply each item follows the trait, and where on the trait it does so.

        Parameters
        ----------
        group : label, optional
            For a model with groups, whose parameters to give. By default the first group's.

        Returns
        -------
        DataFrame
            By item. `discrimination` says how sharply its answers follow the trait, and is below 0
            for a reverse-keyed item. `difficulty` is the trait at which the higher answer becomes
            as likely as the lower, guessing apart. `guessing` is the chance of a right answer at a
            very low trait. `slope` and `intercept` say the same in log-odds, and `model` names the
            item's model. With an outcome, `direct_effect` is the change in log-odds that the
            positive class brings beyond the trait.

            An item with more answers has `difficulty_1`, `difficulty_2` and so on, their mean in
            `difficulty`, and the answers that each separates in `thresholds`. A nominal item has a
            slope and an intercept for each answer against the first, and no difficulty. Items that
            were set aside have NaN.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> model = sw.IRT().fit(sw.datasets.load("lsat7"))
        >>> model.item_parameters()[["discrimination", "difficulty"]].head(3).round(2)
               discrimination  difficulty
        item
        item1            0.99       -1.88
        item2            1.08       -0.75
        item3            1.68       -1.07
        """
        items = self.parameters_.items_in(self._group(group))
        columns: dict[str, Any] = parameter_columns(items, self._trait_unit())
        columns["model"] = self.item_models_
        columns["thresholds"] = [*map(thresholds_in_words, self.questions_)]
        return self._by_item(columns)

    def standard_errors(self, group: Hashable = None) -> pd.DataFrame:
        """The standard errors of the numbers in `item_parameters`.

        Parameters
        ----------
        group : label, optional
            For a model with groups, whose errors to give. By default the first group's.

        Returns
        -------
        DataFrame
            By item, under the same column names. An error is NaN for a parameter that is fixed,
            lies on a bound, or is not determined by the data.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> model = sw.IRT().fit(sw.datasets.load("lsat7"))
        >>> model.standard_errors()[["discrimination", "difficulty"]].head(3).round(2)
               discrimination  difficulty
        item
        item1            0.18        0.26
        item2            0.17        0.11
        item3            0.31        0.12
        """
        blocks, parameters, place = self.covariance().blocks, self.parameters_, self._group(group)
        blocks = blocks if parameters.versions is None else blocks[parameters.versions[place]]
        return self._by_item(error_columns(parameters.items_in(place), self._trait_unit(), blocks))

    def group_parameters(self) -> pd.DataFrame:
        """Where each group, or each class of the outcome, lies on the trait.

        Returns
        -------
        DataFrame
            By group: its `share` of the people, and the trait's `mean` and `sd` with their standard
            errors `mean_error` and `sd_error`. An error is NaN for a value that is fixed to set the
            scale.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> survey = sw.datasets.load("bfi").select(["N1", "N2", "N3", "N4", "N5"])
        >>> sw.IRT().fit(survey, group="gender").group_parameters().round(2)
                share  mean    sd  mean_error  sd_error
        group
        Male     0.33  0.00  1.00         NaN       NaN
        Female   0.67  0.26  1.05        0.04      0.04
        """
        parameters, unit = self.parameters_, self._trait_unit()
        variances: Floats = np.zeros(2 * len(parameters.means))
        if self.covariance_ is not None or self.survey_ is not None:
            variances = self.covariance().population.diagonal()
        mean_error, sd_error = np.split(np.sqrt(np.where(variances > 0, variances, np.nan)), 2)
        columns = {
            "mean": parameters.means,
            "sd": parameters.sds,
            "mean_error": mean_error,
            "sd_error": sd_error,
        }
        table = unit * pd.DataFrame(columns, pd.Index(self._class_labels(), name="group"))
        table.insert(0, "share", self.class_shares_)
        return table

    def parameter_table(self) -> pd.DataFrame:
        """Every parameter of the model, with what constrains it.

        Returns
        -------
        DataFrame
            A row for each parameter: its item, group, value, bounds and prior, and whether it is
            `free`. The item is None for the trait's mean and SD, and the group for what all groups
            share. Rows with the same `tie` above 0 are one parameter.
        """
        rows = parameter_rows(self.design_, self.parameters_)
        items, groups = [*self._index(), None], [*self._class_labels(), None]
        rows["tie"] = rows["tie"].abs().where(rows["tie"].abs().duplicated(keep=False), 0)
        return rows.assign(
            item=pd.Series([items[item] for item in rows["item"]], dtype=object),
            group=pd.Series([groups[group] for group in rows["group"]], dtype=object),
        )

    def covariance(self) -> Covariance:
        """For internal use: the estimates' sampling covariance, computed when first needed.

        Returns
        -------
        Covariance
        """
        parameters = self.parameters_
        if self.covariance_ is None:
            rows = self.training_rows("Standard errors")
            self.covariance_ = estimate_covariance(parameters, self.design_, *rows)
        return self.covariance_

    def encode(self, X: NewAnswers) -> tuple[Answers, pd.Index]:
        """For internal use: code answers by the model's questions.

        Parameters
        ----------
        X : Survey, DataFrame, array, dict or path
            The answers.

        Returns
        -------
        tuple
            The places on each scale, as people by fitted items, and the rows' labels.
        """
        check_is_fitted(self, "items_")
        return encode(X, self.questions_, self.columns_)

    def scorer(self) -> Scorer:
        """For internal use: what turns coded answers into trait scores.

        Returns
        -------
        Scorer
        """
        return Scorer(self.parameters_, self.class_shares_)

    def training_rows(self, purpose: str) -> tuple[Survey, Answers, Answers]:
        """For internal use: the rows that were fitted.

        Parameters
        ----------
        purpose : str
            What needs them, for the error if the model has none.

        Returns
        -------
        tuple
            Their survey, their coded answers and their classes.
        """
        survey, classes = self.people(purpose)
        used = self._fitted_rows()
        if not used.all():
            survey = survey.take(used)
        return survey, self.encode(survey)[0], classes[used]

    def sample(self) -> Sample:
        """For internal use: the fitted rows as the engine takes them.

        Returns
        -------
        Sample
        """
        whole = [self.questions_[item].name for item, _ in self.design_.fixed]
        return prepare(*self.people("A refit"), whole)

    def people(self, purpose: str) -> tuple[Survey, Answers]:
        """For internal use: all the rows that the model was given.

        Parameters
        ----------
        purpose : str
            What needs them, for the error if the model has none.

        Returns
        -------
        tuple
            `survey_`, and each row's class or -1.
        """
        n_classes = len(self.parameters_.population.means)
        if (survey := self.survey_) is None:
            remedy = "was saved without them. Fit it again, or save it with include_people=True"
            raise ValueError(
                f"{purpose}: this needs people's answers, and the model "
                f"{remedy if self.n_people_ else 'was made from parameters'}."
            )
        classes = survey.classes if self.design_.by_outcome else self.row_groups_
        if n_classes == 1 or classes is None:
            return survey, np.zeros(len(survey), np.int8)
        return survey, classes

    def _summary(self) -> FitSummary:
        parameters = self.parameters_
        size = parameter_table(self.design_, parameters).size
        if not self.n_people_:
            raise ValueError("A model that was made from parameters has no fit.")
        return FitSummary(self.log_likelihood_, size, self.n_people_, self.design_effect_)

    def _fitted_rows(self) -> Mask:
        survey, classes = self.people("A fit")
        return np.asarray((survey.case_weights > 0) & (classes != MISSING))

    def _class_labels(self) -> tuple[Any, ...]:
        return self.outcome_question_.labels if self.outcome_question_ else self.groups_ or ("all",)

    def _group(self, label: Any) -> int:
        if label is not None and label not in self.groups_:
            raise ValueError(f"group must be one of {list(self.groups_)}, not {label!r}.")
        return 0 if label is None else self.groups_.index(label)

    def _trait_unit(self) -> float:
        """The trait's SD on the scale of `item_parameters`."""
        return 1.0

    def _index(self) -> pd.Index:
        return pd.Index([question.name for question in self.questions_], name="item")

    def _by_item(self, columns: dict[str, Any]) -> pd.DataFrame:
        """A table of the fitted items, with empty rows for those set aside."""
        table = pd.DataFrame(columns, self._index())
        names = [*table.index, *(question.name for question in self.set_aside_)]
        return table.reindex(pd.Index(names, name="item")) if self.set_aside_ else table
