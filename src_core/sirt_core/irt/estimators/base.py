"""The common ground of `IRT` and `SupervisedIRT`."""

from __future__ import annotations

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from sirt_core.irt.diagnostics import notes
from sirt_core.irt.diagnostics.ends import ends_in_words
from sirt_core.irt.diagnostics.keys import Keys, keys_of
from sirt_core.irt.estimation.design import Design
from sirt_core.irt.estimation.fitting import Fit, best_fit
from sirt_core.irt.estimation.maximize import convergence_notes
from sirt_core.irt.estimation.orientation import oriented
from sirt_core.irt.estimation.start import starting_values
from sirt_core.irt.estimators import options
from sirt_core.irt.estimators.checks import FitChecks
from sirt_core.irt.estimators.nesting import is_special_case, require_same_data
from sirt_core.irt.estimators.privacy import has_small_class
from sirt_core.irt.estimators.results import ItemResults
from sirt_core.irt.estimators.saved import item_model_tables, restore
from sirt_core.irt.estimators.scores import TraitScores
from sirt_core.irt.inference.comparison import Comparison, compare
from sirt_core.irt.population.people import design_effect, head_count
from sirt_core.irt.sample import Sample
from sirt_core.storage import PathName, Tables, named_values, write_model
from sirt_core.summary import summary_html
from sirt_core.survey.survey import Survey
from sirt_core.threads import threads_for

# The fit's tolerance and the grid's error together leave a log-likelihood this uncertain.
PRECISION = 0.025


class ItemModel(TraitScores, FitChecks, BaseEstimator):  # type: ignore[misc]
    """A one-trait model of a questionnaire, with one class of people or more."""

    item_model: options.ItemModels
    priors: bool
    solver: str
    quadrature: str
    n_nodes: int | None
    tol: float
    max_iter: int

    def _fit_items(
        self, survey: Survey, sample: Sample, design: Design, warm: ItemModel | None = None
    ) -> Fit:
        """Set the estimates, starting from `warm` if it has the same items."""
        with threads_for(survey.answers.size):
            result = self._best_fit(survey, sample, design, warm)
        self.survey_, self.columns_ = survey, survey.columns
        self.questions_, self.set_aside_ = sample.questions, sample.set_aside
        self.outcome_question_ = survey.outcome_question if design.by_outcome else None
        self.design_, self.parameters_ = design, result.parameters
        self.n_people_ = head_count(survey, self._fitted_rows())
        self.class_shares_ = np.array(sample.class_sizes) / sample.n_people
        self.log_likelihood_, self.converged_ = result.log_likelihood, result.converged
        self.trace_, self.counts_ = result.trace, result.counts
        self.covariance_ = self.item_fit_ = self.residual_correlations_ = self.overall_fit_ = None
        return result

    def _best_fit(
        self, survey: Survey, sample: Sample, design: Design, warm: ItemModel | None
    ) -> Fit:
        settings = options.settings(
            self.solver, self.quadrature, self.n_nodes, self.tol, self.max_iter
        )
        if warm is not None and warm.questions_ == sample.questions:
            starts = [warm.parameters_.moved_to(design.separation)]
        else:
            starts = list(starting_values(sample, design))
        result = best_fit(sample, design, starts, settings)
        return oriented(result, survey) if design.by_outcome else result

    def _review(self, sample: Sample, result: Fit, quiet: bool) -> None:
        """Add what a user reads, which the many refits of a resampling can do without.

        `quiet` leaves concerns in `notes_` without warning.
        """
        survey = self.people("A fit")[0]
        self.design_effect_ = design_effect(survey, self._fitted_rows())
        remarks, concerns = self._notes(sample, result)
        for concern in () if quiet else concerns:
            warnings.warn(concern, stacklevel=4)
        advice = "Raise max_iter, or use priors=True if the data leave some parameters open."
        concerns += convergence_notes(result.converged, self.n_iter_, advice, quiet, stacklevel=5)
        self.notes_ = (*survey.notes, *remarks, *concerns)

    def _notes(
        self, sample: Sample, result: Fit, keys: Keys | None = None
    ) -> tuple[list[str], list[str]]:
        """The remarks on a fit, and the reasons to doubt it."""
        keys = keys or keys_of(self, sample)
        concerns = notes.concerns(sample, self.design_, result, keys)
        return list(notes.remarks(sample, keys)), list(concerns)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = True
        return tags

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
        fitted = f" and {self.n_people_:,.0f} people. Log-likelihood {self.log_likelihood_:,.1f}"
        headline = (
            f"{type(self).__name__} of {len(self.questions_):,} items"
            f"{fitted if self.n_people_ else ' with given parameters'}, "
            f"reliability {self.reliability():.2f}."
        )
        outcome = self.outcome_question_
        groups = [] if outcome is None else [f"{outcome.text}: {each}" for each in outcome.labels]
        headline += " " + ends_in_words(self, lambda question: f"“{question.text}”", groups)
        table = table if "3pl" in self.item_models_ else table.drop(columns="guessing")
        return summary_html(headline, table, self.notes_, digits=2)

    def compare(self, other: ItemModel) -> Comparison:
        """Say whether another model fits the same answers better.

        Parameters
        ----------
        other : IRT or SupervisedIRT
            A fit to the same answers, such as one with another item model.

        Returns
        -------
        Comparison
            `other` less this model. Its `verdict` on `other` is "better", "worse" or "unclear" by
            `bic_change`, the change in the Bayesian information criterion (BIC). If one model is a
            special case of the other, it has the likelihood-ratio test too: `chi_square`, `df` and
            `p_value`.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> survey = sw.datasets.load("lsat7")
        >>> sw.IRT("1pl").fit(survey).compare(sw.IRT("2pl").fit(survey))
        Comparison(worse: BIC +15.4, chi-square 12.2 on 4 df, p = 0.017)
        """
        if not isinstance(other, ItemResults):
            raise TypeError(f"compare takes an IRT or SupervisedIRT, not {type(other).__name__}.")
        first, second = self._summary(), other._summary()
        require_same_data(self, other)
        return compare(first, second, self._is_nested_with(other), PRECISION)

    def _is_nested_with(self, other: ItemResults) -> bool:
        return is_special_case(self, other) or is_special_case(other, self)

    def save(self, path: PathName, *, include_people: bool = False) -> None:
        """Write the model to a file that `load` opens. By default it holds no one's answers.

        Parameters
        ----------
        path : str or path
            The file to write, such as "model.sirt".
        include_people : bool, default False
            Also store everyone's answers, which refitting needs. Without it, a model of so few
            people that its numbers could give them away is refused.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> sw.IRT().fit(sw.datasets.load("lsat7")).save("model.sirt")
        """
        write_model(self, path, include_people)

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
        model = cls(**named_values(tables["settings"]))
        restore(model, tables)
        return model

    def _saved(self, with_people: bool) -> tuple[str, Tables]:
        return "irt", item_model_tables(self, self.get_params(), with_people)

    def _rests_on_few(self) -> bool:
        return hasattr(self, "class_shares_") and has_small_class(self)
