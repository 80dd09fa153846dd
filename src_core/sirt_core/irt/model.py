"""The estimators' common ground, and `IRT`."""

import warnings
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from sirt_core.arrays import Floats
from sirt_core.irt import notes, options
from sirt_core.irt.covariance import Covariance, estimate_covariance
from sirt_core.irt.diagnostics import item_fit_columns, residual_correlations
from sirt_core.irt.fitting import fit
from sirt_core.irt.layout import Design, Layout, Parameters
from sirt_core.irt.sample import prepare
from sirt_core.irt.scoring import Scorer
from sirt_core.irt.start import starting_values
from sirt_core.irt.tables import parameter_columns
from sirt_core.summary import summary_html
from sirt_core.survey.inputs import as_survey, encode
from sirt_core.survey.question import Question
from sirt_core.survey.survey import MISSING, Answers, Survey

TRAIT_AXIS = np.linspace(-4, 4, 81)


class ItemModel(BaseEstimator):  # type: ignore[misc]
    """A one-trait model of a questionnaire, with one class of people or two.

    Attributes:
        questions_: The fitted items, each with the answers that were given.
        set_aside_: The items on which no two answers differ.
        items_: The fitted parameters as arrays; `item_parameters` labels them.
        separation_: The positive class's mean trait, in SDs above the other's.
        class_shares_: (classes,), the weighted share of each class.
        log_likelihood_: The weighted sum of ln p(x | y), without priors on parameters.
        converged_: Whether the solver reached the optimum. If not, `fit` warned.
        trace_: The objective (with any priors) at each iteration on the final grid.
        counts_: The expected counts of the last E-step.
        notes_: What was decided and noticed, in words.
        survey_: The people that the model was fitted to. None on a model loaded without them.
    """

    item_model: options.ItemModels
    priors: bool
    solver: str
    quadrature: str
    n_nodes: int | None
    tol: float
    max_iter: int
    questions_: tuple[Question, ...]

    def _fit_items(
        self,
        survey: Survey,
        *,
        by_outcome: bool = False,
        direct_effects: bool = False,
        separation: float | None = 0.0,
        warm: "ItemModel | None" = None,
        quiet: bool = False,
    ) -> None:
        """Set the fitted attributes, starting from `warm` if it has the same items.

        `quiet` leaves concerns in `notes_` without warning, for callers that sum up many fits.
        """
        settings = options.settings(
            self.solver, self.quadrature, self.n_nodes, self.tol, self.max_iter
        )
        sample = prepare(survey, by_outcome)
        models = options.item_models(self.item_model, sample)
        design = Design(sample.n_answers, models, direct_effects, self.priors, separation)
        if warm is not None and warm.questions_ == sample.questions:
            start = warm.parameters_.moved_to(separation)
        else:
            start = starting_values(sample.classes, sample.counts, design)
        layout = Layout(design, start)
        result = fit(sample, layout, start, settings)

        sizes = np.array([weights.sum() for _, weights in sample.classes])
        self.survey_: Survey | None = survey
        self.columns_ = survey.columns
        self.questions_, self.set_aside_ = sample.questions, sample.set_aside
        self.outcome_question_ = survey.outcome_question if by_outcome else None
        self.design_ = design
        self.items_, self.separation_ = result.parameters.items, result.parameters.separation
        self.class_shares_, self.n_people_ = sizes / sizes.sum(), float(sizes.sum())
        self.log_likelihood_, self.converged_ = result.log_likelihood, result.converged
        self.trace_, self.counts_ = result.trace, result.counts
        self.covariance_: Covariance | None = None
        self.item_fit_: dict[str, Floats] | None = None
        self.residual_correlations_: Floats | None = None

        concerns = list(notes.concerns(sample, layout, result))
        for concern in () if quiet else concerns:
            warnings.warn(concern, stacklevel=3)
        if not result.converged:
            concerns.append(
                f"The fit stopped short of the optimum after {self.n_iter_} iterations. Raise "
                "max_iter, or use priors=True if the data leave some parameters open."
            )
            if not quiet:
                warnings.warn(concerns[-1], ConvergenceWarning, stacklevel=3)
        self.notes_ = (*survey.notes, *notes.remarks(sample, result), *concerns)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        if not hasattr(self, "items_"):
            return super()._repr_mimebundle_(**options)
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    @property
    def _repr_html_(self) -> Any:
        return self._summary_html if hasattr(self, "items_") else super()._repr_html_

    def _summary_html(self) -> str:
        table = self.item_parameters().filter(
            regex="^(discrimination|difficulty|guessing|direct_effect)$"
        )
        table.insert(
            0, "text", [question.text for question in (*self.questions_, *self.set_aside_)]
        )
        headline = (
            f"{type(self).__name__} of {len(self.questions_):,} items and {self.n_people_:,.0f} "
            f"people. Log-likelihood {self.log_likelihood_:,.1f}, "
            f"reliability {self.reliability():.2f}."
        )
        if (outcome := self.outcome_question_) is not None:
            headline += (
                f" {outcome.text}: the trait of “{outcome.labels[1]}” lies "
                f"{self.separation_:.2f} SD above that of “{outcome.labels[0]}”."
            )
        table = table if self.items_.fits_guessing else table.drop(columns="guessing")
        return summary_html(headline, table, self.notes_, digits=2)

    @property
    def parameters_(self) -> Parameters:
        check_is_fitted(self, "items_")
        return Parameters(self.items_, self.separation_)

    @property
    def item_models_(self) -> tuple[str, ...]:
        return tuple(self.design_.models)

    @property
    def n_iter_(self) -> int:
        return len(self.trace_) - 1

    @property
    def n_features_in_(self) -> int:
        return len(self.columns_)

    def item_parameters(self) -> pd.DataFrame:
        """By item: discrimination, difficulty and guessing, and the same as slope and intercepts.

        A graded item has `difficulty_k` for each threshold, their mean in `difficulty`, and the
        answers that each separates in `thresholds`. Items set aside have NaN.
        """
        columns: dict[str, Any] = parameter_columns(self.parameters_.items, self._trait_unit())
        columns["model"] = self.item_models_
        columns["thresholds"] = [
            tuple(map("{} | {}".format, question.labels, question.labels[1:]))
            for question in self.questions_
        ]
        return self._by_item(columns)

    def standard_errors(self) -> pd.DataFrame:
        """Of the numbers in `item_parameters`. NaN: fixed, on a bound, or not identified."""
        blocks = self.covariance().blocks
        return self._by_item(parameter_columns(self.items_, self._trait_unit(), blocks))

    def covariance(self) -> Covariance:
        """The estimates' sampling covariance, computed when it is first needed."""
        parameters = self.parameters_
        if self.covariance_ is None:
            survey, answers, _ = self._training_rows("Standard errors")
            layout, by_outcome = Layout(self.design_, parameters), len(self.class_shares_) == 2
            self.covariance_ = estimate_covariance(parameters, layout, answers, survey, by_outcome)
        return self.covariance_

    def curves(self, trait: ArrayLike, outcome: int | None = None) -> Floats:
        """(fitted items, answers, points): each answer's probability, in one class or in all."""
        trait = np.atleast_1d(np.asarray(trait, float))
        parameters = self.parameters_
        shares = self._class_shares_at(trait, outcome)
        curves: Floats = np.zeros(())
        for y, share in enumerate(shares):
            curves = curves + share * parameters.items.probabilities(
                parameters.covariates(trait, y)
            )
        return curves

    def item_information(self, trait: ArrayLike = TRAIT_AXIS) -> pd.DataFrame:
        """Trait values by fitted items: the Fisher information of one answer."""
        trait = np.atleast_1d(np.asarray(trait, float))
        parameters = self.parameters_
        information = sum(
            share * parameters.items.information(parameters.covariates(trait, y))
            for y, share in enumerate(self._class_shares_at(trait, None))
        )
        return pd.DataFrame(np.transpose(information), pd.Index(trait, name="trait"), self._index())

    def test_information(self, trait: ArrayLike = TRAIT_AXIS) -> "pd.Series[float]":
        """By trait value: the information of all items together."""
        return self.item_information(trait).sum(axis=1).rename("information")

    def reliability(self) -> float:
        """Marginal reliability: the mean of I / (I + 1 / variance) over the people's traits."""
        scorer = self.scorer()
        population = self.class_shares_ @ scorer.priors
        variance = population @ (scorer.trait - population @ scorer.trait) ** 2
        information = self.test_information(scorer.trait).to_numpy()
        return float(population @ (information / (information + 1 / variance)))

    def trait_scores(self, X: Any, y: Any = None) -> pd.DataFrame:
        """By person: the posterior mean (`trait`) and SD (`standard_error`) of the trait.

        A survey's own outcome is not used; pass `y` to condition on it (Eq. 43 in place of 44).
        """
        answers, index = self.encode(X)
        mean, sd = self.scorer().moments(answers, self._classes(y, X, len(answers)))
        return pd.DataFrame({"trait": mean, "standard_error": sd}, index)

    def posterior(self, X: Any, y: Any = None) -> pd.DataFrame:
        """People by evenly spaced trait values: probabilities that sum to 1 along each row.

        With `y` this is Eq. 19 and 43; without, or where `y` has a gap, Eq. 44.
        """
        answers, index = self.encode(X)
        scorer = self.scorer()
        posterior = scorer.posterior(answers, self._classes(y, X, len(answers)))
        return pd.DataFrame(posterior, index, pd.Index(scorer.trait, name="trait"))

    def item_fit(self) -> pd.DataFrame:
        """By item: S-X2 with its df, p-value and RMSEA, from the `people` who answered all."""
        parameters = self.parameters_
        if self.item_fit_ is None:
            survey, answers, classes = self._training_rows("Item fit")
            n_parameters = Layout(self.design_, parameters).free.sum(axis=1)
            n_parameters -= self.design_.direct_effects  # The table pools the classes.
            self.item_fit_ = item_fit_columns(
                parameters, self.scorer(), n_parameters, answers, classes, survey.case_weights
            )
        return self._by_item(self.item_fit_)

    def local_dependence(self) -> pd.DataFrame:
        """Yen's Q3, items by items. Pairs 0.2 above the mean share more than the trait."""
        parameters = self.parameters_
        if self.residual_correlations_ is None:
            survey, answers, classes = self._training_rows("Local dependence")
            self.residual_correlations_ = residual_correlations(
                parameters, self.scorer(), answers, classes, survey.case_weights
            )
        return pd.DataFrame(self.residual_correlations_, self._index(), self._index(), copy=True)

    def save(self, path: str | PathLike[str], *, include_people: bool = False) -> None:
        """Write the model for `load`, without anyone's answers unless `include_people`."""
        from sirt_core.storage.files import save

        save(self, path, include_people=include_people)

    def encode(self, X: Any) -> tuple[Answers, pd.Index]:
        """`X` as (people, fitted items) places on each scale, and the rows' labels."""
        check_is_fitted(self, "items_")
        return encode(X, self.questions_, self.columns_)

    def scorer(self) -> Scorer:
        return Scorer(self.parameters_, self.class_shares_)

    def _training_rows(self, purpose: str) -> tuple[Survey, Answers, Answers]:
        """The rows that were fitted, their coded answers and their classes."""
        check_is_fitted(self, "items_")
        survey = self.survey_
        if survey is None:
            raise ValueError(
                f"{purpose}: this needs people's answers, and the model was saved without them. "
                "Fit it again, or save it with include_people=True."
            )
        classes = survey.classes if len(self.class_shares_) == 2 else None
        if classes is None:
            classes = np.zeros(len(survey), np.int8)
        used = (classes != MISSING) & (survey.case_weights > 0)
        if not used.all():
            survey = survey.take(used)
        return survey, self.encode(survey)[0], classes[used]

    def _classes(self, y: Any, X: Any, n_people: int) -> Answers | None:
        if y is not None:
            raise ValueError("This model has no outcome, so it takes no y.")
        return None

    def _class_shares_at(self, trait: Floats, outcome: int | None) -> Floats:
        """(classes, points): who the people at each trait value are."""
        classes = np.arange(len(self.class_shares_))[:, None]
        if outcome is not None:
            if outcome not in classes:
                raise ValueError(f"outcome must be None or one of {classes.ravel().tolist()}.")
            return np.asarray(classes == outcome, float)
        logs = np.log(self.class_shares_)[:, None] - 0.5 * (trait - self.separation_ * classes) ** 2
        shares: Floats = np.exp(logs - np.logaddexp.reduce(logs, axis=0))
        return shares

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


class IRT(ItemModel):
    """Item response theory with one normal trait and no outcome.

    Args:
        item_model: "1pl" (one slope for all), "2pl", "3pl" or "graded", or a dict by item. "auto"
            is the 2PL. Items with more than two answers are always graded.
        priors: Weak priors that keep every estimate finite. False is maximum likelihood.
        solver: "newton", or "ghem" for plain EM (Algorithm 1), which reaches the same optimum.
        quadrature: "grid" (evenly spaced) or "gauss_hermite".
        n_nodes: By default as many as the items need.
        tol: Stop when the log-likelihood has less than this to gain for each parameter.
        max_iter: Warn and stop after this many iterations.
    """

    def __init__(
        self,
        item_model: options.ItemModels = "auto",
        *,
        priors: bool = True,
        solver: str = "newton",
        quadrature: str = "grid",
        n_nodes: int | None = None,
        tol: float = options.TOLERANCE,
        max_iter: int = options.MOST_ITERATIONS,
    ) -> None:
        self.item_model = item_model
        self.priors = priors
        self.solver = solver
        self.quadrature = quadrature
        self.n_nodes = n_nodes
        self.tol = tol
        self.max_iter = max_iter

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fit a `Survey`, or people by items. `y` is ignored.

        Whole-number weights count repeated rows; others are taken as sampling weights.
        """
        self._fit_items(as_survey(X, None, sample_weight))
        return self

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log-likelihood of a person, for comparing models out of sample."""
        return float(self.scorer().log_likelihoods(self.encode(X)[0]).mean())
