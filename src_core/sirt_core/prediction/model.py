"""`SupervisedIRT`: the item model with a rule that predicts the outcome."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from sirt_core.bq import QLike
from sirt_core.irt import Covariance
from sirt_core.irt.estimators import item_model_tables, options, pooled_counts, work_out_tables
from sirt_core.prediction import arguments
from sirt_core.prediction.bootstrap.intervals import bootstrap_columns
from sirt_core.prediction.cases.duplicates import grouped_cases
from sirt_core.prediction.explanations import Explanations
from sirt_core.prediction.outcome_model import check_outcome
from sirt_core.prediction.parallel import Progress
from sirt_core.prediction.rules.rule import RULES
from sirt_core.prediction.rules.tuning import Tuner, unconverged_folds_note
from sirt_core.prediction.saved import rule_from, rule_tables
from sirt_core.prediction.traits.saved import restore_traits, trait_tables
from sirt_core.storage import Tables, by_name, named_values
from sirt_core.survey import (
    MISSING,
    AnswerTable,
    NewAnswers,
    PerPerson,
    Survey,
    as_survey,
    in_row_order,
)

# Far beyond any use: it only turns a slip of the finger into an error.
MOST_RESAMPLES = 100_000


class SupervisedIRT(ClassifierMixin, Explanations):  # type: ignore[misc]
    """An item response theory (IRT) model with a two-class outcome, which it also predicts.

    `informativeness` ranks the items by what they tell about the outcome, and `predict_proba` gives
    each person's chance of it. It is a scikit-learn classifier. `fit` estimates the items, and the
    rule is built when a prediction first needs it.

    Parameters
    ----------
    item_model : str or dict, default "auto"
        The model of all items, or a dict of them by item. "auto", "2pl" and "graded" give each item
        a discrimination, and a difficulty between each answer and the next. "1pl" has one
        discrimination for all items. "3pl" adds guessing to items with two answers. "rasch" has
        equal discriminations, and is the partial credit model for more than two answers. "gpcm" is
        the generalized partial credit model. "nominal" takes the answers in no order, as happens to
        any question with no known order unless a dict names it.
    q : DataFrame, dict or path, optional
        Which items make each scale, as a table of 0 and 1 or a dict of lists. Each scale then has a
        trait of its own, and the traits correlate. An item that Q leaves out has only its direct
        effect.
    direct_effects : bool, default True
        Let each item depend on the outcome beyond the trait, shrunk toward 0.
    priors : bool, default True
        Weak priors that keep every estimate finite.
    separation : float, "tune" or list, optional
        The distance between the two classes' mean traits, in SDs. By default it is estimated.
        "tune", or a list of candidates, chooses it by how well the rule predicts.
    rule : {"scorecard", "likelihood_ratio", "neighbors_kl", "neighbors_ks"}, default "scorecard"
        How to predict: by adding up points for the answers, by how much likelier the answers are in
        the positive class, or by a vote of the people who answered most alike. The neighbor rules
        weigh the items by the `kl` or `ks` of `informativeness`.
    k : int, optional
        How many vote under a neighbor rule. By default it is tuned.
    threshold : float, optional
        The cut-off on `rule_scores`, which are not chances. By default it is tuned. A change needs
        no refit.
    gamma : float, default 1
        One over the trait's variance on the scale of `item_parameters`. It changes no fit.
    marginals : {"exact", "geometric"}, default "exact"
        How each class's answer shares are found for `ks`. "geometric" is the published
        approximation, which inflates steep items.
    solver : {"newton", "ghem"}, default "newton"
        "ghem" is the plain expectation-maximization (EM) algorithm, which reaches the same
        estimates more slowly.
    quadrature : {"grid", "gauss_hermite"}, default "grid"
        How the points at which the trait is evaluated are placed. "grid" spaces them evenly.
    n_nodes : int, optional
        The number of those points. By default there are as many as the items need.
    tol : float, default 2e-6
        Stop when the log-likelihood has less than this to gain for each parameter.
    max_iter : int, default 5000
        Warn and stop after this many iterations.

    Attributes
    ----------
    classes_ : ndarray
        The outcome's two values, the positive one last.
    notes_ : tuple of str
        What was decided and noticed in the fit, in words.
    log_likelihood_ : float
        That of the fitted answers given the outcomes, without the priors.
    converged_ : bool
        Whether the fit reached its maximum. If not, `fit` warned.
    survey_ : Survey or None
        The people of the fit. None in a model that was saved without them.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> survey = sw.datasets.load("phq9")
    >>> model = sw.SupervisedIRT().fit(survey)
    >>> model.informativeness()[["ks", "direction"]].head(3).round(2)
                ks  direction
    item
    down      0.39          1
    interest  0.32          1
    tired     0.31          1
    """

    def __init__(
        self,
        item_model: options.ItemModels = "auto",
        *,
        q: QLike | None = None,
        direct_effects: bool = True,
        priors: bool = True,
        separation: float | str | Sequence[float] | None = None,
        rule: str = "scorecard",
        k: int | None = None,
        threshold: float | None = None,
        gamma: float = 1.0,
        marginals: str = "exact",
        solver: str = "newton",
        quadrature: str = "grid",
        n_nodes: int | None = None,
        tol: float = options.TOLERANCE,
        max_iter: int = options.MOST_ITERATIONS,
    ) -> None:
        self.item_model = item_model
        self.q = q
        self.direct_effects = direct_effects
        self.priors = priors
        self.separation = separation
        self.rule = rule
        self.k = k
        self.threshold = threshold
        self.gamma = gamma
        self.marginals = marginals
        self.solver = solver
        self.quadrature = quadrature
        self.n_nodes = n_nodes
        self.tol = tol
        self.max_iter = max_iter

    @classmethod
    def from_paper(
        cls, omega: float | None = None, gamma: float = 1.0, k: int | None = None, **changes: object
    ) -> Self:
        """An unfitted model with the settings of the published method.

        These are three-parameter logistic items fitted by expectation-maximization, no priors or
        direct effects, and the rule "neighbors_kl". `ks` still comes from the exact answer shares,
        since the paper's approximation (`marginals="geometric"`) inflates steep items.

        Parameters
        ----------
        omega : float, optional
            The positive class's mean trait, on the paper's scale. By default it is tuned.
        gamma : float, default 1
            One over the trait's variance on that scale.
        k : int, optional
            How many neighbors vote. By default it is tuned.
        **changes
            Any other argument of the class, such as `rule="neighbors_ks"`.

        Returns
        -------
        SupervisedIRT

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> sw.SupervisedIRT.from_paper(omega=0.95, k=15).rule
        'neighbors_kl'
        """
        arguments.positive("gamma", gamma)
        published: dict[str, Any] = {
            "item_model": "3pl",
            "direct_effects": False,
            "priors": False,
            "separation": "tune" if omega is None else omega * gamma**0.5,
            "rule": "neighbors_kl",
            "solver": "ghem",
            "quadrature": "gauss_hermite",
        }
        published |= changes
        return cls(gamma=gamma, k=k, **published)

    def fit(
        self,
        X: AnswerTable,
        y: PerPerson | None = None,
        sample_weight: PerPerson | None = None,
        weight_kind: str = "sampling",
    ) -> Self:
        """Estimate how the items follow the trait and the outcome.

        Parameters
        ----------
        X : Survey, DataFrame or array
            The answers, with a row for each person. Gaps are allowed.
        y : array-like, optional
            Each person's outcome, with two values. By default the survey's own. A row whose outcome
            is missing is left out.
        sample_weight : array-like, optional
            A weight for each row. Without it, a survey keeps its own weights and their kind.
        weight_kind : {"sampling", "frequency"}, default "sampling"
            Say "frequency" if each weight counts identical rows. The scale of sampling weights does
            not matter.

        Returns
        -------
        SupervisedIRT
            This model, fitted.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> survey = sw.datasets.load("phq9")
        >>> round(sw.SupervisedIRT().fit(survey.responses, survey.outcome).separation_, 2)
        1.13
        """
        return self.fit_survey(as_survey(X, y, sample_weight, weight_kind))

    def fit_survey(self, survey: Survey, quiet: bool = False) -> Self:
        """For internal use: `fit` for a survey as it is.

        Parameters
        ----------
        survey : Survey
            The answers and the outcome.
        quiet : bool, default False
            Leave concerns in `notes_`, with no warning.

        Returns
        -------
        SupervisedIRT
        """
        rule, candidates = self._checked()
        self._read_q(survey)
        separation, unconverged = candidates[0], 0
        if len(candidates) > 1:
            check_outcome(survey)
            cases, _ = grouped_cases(survey, survey.questions, lambda: self._refit(survey, None))
            tuner = Tuner(self, cases)
            separation = tuner.separation(rule, candidates, self.k)
            unconverged = tuner.unconverged
        self._review(*self._fit_classes(survey, separation), quiet)
        self.notes_ += unconverged_folds_note(unconverged)
        self._attach(rule, self.k)
        return self

    def score(
        self, X: NewAnswers, y: PerPerson | None = None, sample_weight: PerPerson | None = None
    ) -> float:
        """The share of people whose outcome is predicted rightly. `evaluate` tells far more.

        Parameters
        ----------
        X : Survey, DataFrame, array, dict or path
            Answers as codes or labels, with a row for each person. A dict holds one person's.
            Columns are matched by name, and gaps are allowed.
        y : array-like, optional
            Their outcomes. By default the survey's own. Those who have none do not count.
        sample_weight : array-like, optional
            A weight for each row. A survey that brings its own outcome brings its weights too.

        Returns
        -------
        float
        """
        predicted = self.decision_function(X) > 0
        if isinstance(X, Survey | pd.DataFrame):
            sample_weight = in_row_order(sample_weight, X.index, "sample_weight")
        classes = self._classes(y, X, len(predicted))
        if classes is None and isinstance(X, Survey):
            classes = self._classes_in(X)
            sample_weight = X.case_weights if sample_weight is None else sample_weight
        if classes is None:
            raise ValueError("There is no outcome to score against: pass y.")
        weights = (classes != MISSING) * (1.0 if sample_weight is None else np.array(sample_weight))
        return float(np.average(predicted == classes, weights=weights))

    def with_rule(self, rule: str, k: int | None = None) -> Self:
        """A copy that predicts by another rule, from the same fit of the items.

        Parameters
        ----------
        rule : {"scorecard", "likelihood_ratio", "neighbors_kl", "neighbors_ks"}
            The new rule. Its cut-off is tuned afresh.
        k : int, optional
            How many vote under a neighbor rule. By default it is tuned.

        Returns
        -------
        SupervisedIRT

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> survey = sw.datasets.load("phq9").take(range(600))
        >>> model = sw.SupervisedIRT().fit(survey)
        >>> model.with_rule("likelihood_ratio").rule
        'likelihood_ratio'
        """
        check_is_fitted(self, "items_")
        other: Self = copy(self).set_params(rule=rule, k=k, threshold=None)
        other._attach(
            options.choice("rule", rule, RULES), k if k is None else arguments.whole("k", k, 1)
        )
        return other

    def informativeness_intervals(
        self,
        n_resamples: int = 200,
        *,
        seed: int = 0,
        progress: Progress = True,
        n_jobs: int | None = None,
    ) -> pd.DataFrame:
        """How sure the ranking of the items is, from resamples of the people.

        Parameters
        ----------
        n_resamples : int, default 200
            How many resamples to draw.
        seed : int, default 0
            The same seed gives the same result.
        progress : bool or callable, default True
            True shows a text bar during long work. A function is called with (done, total) in its
            place.
        n_jobs : int, optional
            How many processes share the work, through joblib. By default one.

        Returns
        -------
        DataFrame
            By item: the measures `ks` and `kl` of `informativeness`, and their ranks `ks_rank` and
            `kl_rank`, where 1 is the most informative. Each has a 95% interval, as from `ks_low` to
            `ks_high`.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> survey = sw.datasets.load("phq9")
        >>> model = sw.SupervisedIRT().fit(survey)
        >>> model.informativeness_intervals(50)[["ks", "ks_low", "ks_high"]].head(2).round(2)
                    ks  ks_low  ks_high
        item
        down      0.39    0.36     0.42
        interest  0.32    0.28     0.36
        """
        arguments.whole("n_resamples", n_resamples, 2, MOST_RESAMPLES)
        arguments.whole("seed", seed, 0)
        predictor = self._predictor()
        cases = predictor.grouped[0]
        table = self._by_item(
            bootstrap_columns(predictor.model, cases, n_resamples, seed, progress, n_jobs)
        )
        ranks = dict.fromkeys(table.filter(like="rank"), len(self.questions_) + 1)
        table = table.fillna(ranks).fillna(0.0).astype(dict.fromkeys(ranks, int))
        return table.sort_values("ks", ascending=False, kind="stable")

    @classmethod
    def from_saved(cls, tables: Tables) -> Self:
        """For internal use by `load`: the model in a saved file.

        Parameters
        ----------
        tables : dict
            The file's tables by name.

        Returns
        -------
        Self
        """
        model = super().from_saved(tables)
        model.classes_ = np.array(tables["classes"]["value"])
        model._scales, model._made = model._named_q(), None
        model._saved_counts = restore_traits(model, tables) if "traits" in tables else None
        model.rule_ = rule_from(tables, model)
        model.set_params(**named_values(tables["later_settings"]))
        return model

    def _saved(self, with_people: bool) -> tuple[str, Tables]:
        if self.rule_.needs_people and not with_people:
            raise ValueError(
                "This model predicts by neighbors, so it needs everyone's answers and outcomes. To "
                "put them in the file, say save(path, include_people=True). To keep them out, fit "
                'with rule="scorecard" or rule="likelihood_ratio".'
            )
        tables = self._item_tables(self._predictor().model._plain_settings(), with_people)
        tables["later_settings"] = by_name(self._plain_settings())
        tables["classes"] = {"value": self.classes_}
        return "supervised_irt", tables | rule_tables(self.rule_)

    def _item_tables(self, settings: dict[str, Any], with_people: bool) -> Tables:
        if not self.traits_:
            return item_model_tables(self, settings, with_people)
        if not with_people:
            work_out_tables(self)
        parameters, flat = self._several("Saving"), copy(self)
        flat.parameters_, counts = parameters.flat, None
        if self.covariance_ is not None:
            flat.covariance_ = Covariance(self.covariance_.blocks, np.zeros((4, 4)))
        if not with_people:
            flat.survey_, flat.saved_with_few_ = None, self._rests_on_few()
            counts = {trait: pooled_counts(self.scale(trait)) for trait in self.traits_}
        tables = item_model_tables(flat, settings, with_people)
        return tables | trait_tables(parameters, self.covariance_, counts)

    def _narrowed(self) -> None:
        super()._narrowed()
        self.threshold = None
        self._attach(self.rule, self.k)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _checked(self) -> tuple[str, list[float] | list[None]]:
        """The rule's name and the candidates for the separation, if all arguments are sound."""
        rule = options.choice("rule", self.rule, RULES)
        options.choice("marginals", self.marginals, ("exact", "geometric"))
        arguments.positive("gamma", self.gamma)
        arguments.threshold(self.threshold)
        if self.k is not None:
            arguments.whole("k", self.k, 1)
        return rule, arguments.separations(self.separation, rule)
