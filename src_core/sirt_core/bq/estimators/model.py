"""A model of latent, correlated skills, measured by items as a Q-matrix says."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import asdict, fields, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sirt_core.bq.data.responses import Responses, prepare
from sirt_core.bq.data.scales import ItemModel
from sirt_core.bq.data.tables import Table
from sirt_core.bq.design.factors import Pair
from sirt_core.bq.design.identification import analyze_structure, describe_structure
from sirt_core.bq.design.q_matrix import Cell, QLike, as_q_matrix, beside_columns
from sirt_core.bq.estimation.fitting import best_fit
from sirt_core.bq.estimation.integrators import Integrators
from sirt_core.bq.estimation.multistart import starts
from sirt_core.bq.estimation.settings import Settings
from sirt_core.bq.estimators.comparison import compare_fits
from sirt_core.bq.estimators.results import QMatrixResults
from sirt_core.bq.estimators.saved import state_from, state_tables
from sirt_core.bq.estimators.search import Locked, Search, stepwise_search
from sirt_core.bq.estimators.state import Estimate, State
from sirt_core.bq.inference.scoring import skill_scores
from sirt_core.irt import Comparison, Progress, Proposal, convergence_notes
from sirt_core.storage import Tables
from sirt_core.survey.question import ItemName
from sirt_core.survey.survey import Survey, WeightKind
from sirt_core.words import listed

# Indices only approximate a refit, so changes that just miss by their estimate are tried too.
NEAR_MISS = 2.0


class QMatrixModel(QMatrixResults):
    """Several correlated skills or scales, measured by items as a Q-matrix says.

    This is confirmatory factor analysis for continuous items, and multidimensional item response
    theory for discrete ones. Each 1 of Q gets a loading. Skills have mean 0 and variance 1, and
    point the way that makes their loadings sum above 0.

    Parameters
    ----------
    q : DataFrame, dict or path
        The Q-matrix, which says what each item measures: a table of items by skills with 0 and 1, a
        dict from each skill to its items, or a CSV or Excel file.
    item_model : str, default "auto"
        "auto" takes an item with two answers as two-parameter logistic ("2pl"), one with up to
        seven as "graded", one whose answers have no order as "nominal", and any other as continuous
        ("normal"). Name one of these to use it for all items. "gpcm" is the generalized partial
        credit model, and "rasch" the same with one loading for each skill.
    general : bool, default False
        Add a factor "general" that every item measures, and let no two factors correlate (a
        bifactor model). Each skill is then what its items share beyond that factor.
    shared_residuals : list of (item, item), optional
        Pairs of items that have more in common than their skills explain.
    priors : bool, default True
        Weak priors on discrete items, which keep the loadings of a small sample finite. False is
        plain maximum likelihood.
    solver : {"auto", "importance_em"}, default "auto"
        "auto" is exact for continuous items. Otherwise it sums over a grid of skills, or where that
        would be too large uses expectation propagation or random draws. "importance_em" is Almond's
        slower expectation-maximization algorithm, which has no priors.
    proposal : {"posterior", "prior"}, default "posterior"
        What "importance_em" draws skills from. The published method draws from the prior.
    n_draws : int, optional
        Random draws for each person, by default 16 to 512 by the data's size. If it is given, draws
        take the place of expectation propagation.
    seed : int, default 0
        The same seed gives the same draws.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> scores = sw.datasets.load("holzinger_swineford")
    >>> q = {"visual": ["x1", "x2", "x3"], "textual": ["x4", "x5", "x6"]}
    >>> sw.QMatrixModel(q).fit(scores).standardized_loadings_.round(2)
          visual  textual
    item
    x1      0.78     0.00
    x2      0.43     0.00
    x3      0.57     0.00
    x4      0.00     0.85
    x5      0.00     0.85
    x6      0.00     0.84
    """

    def __init__(
        self,
        q: QLike,
        item_model: ItemModel = "auto",
        *,
        general: bool = False,
        shared_residuals: Sequence[Pair] = (),
        priors: bool = True,
        solver: Literal["auto", "importance_em"] = "auto",
        proposal: Proposal = "posterior",
        n_draws: int | None = None,
        seed: int = 0,
    ) -> None:
        self.q = as_q_matrix(q)
        self.item_model = item_model
        self.general = general
        self.shared_residuals = shared_residuals
        self.priors = priors
        self.solver = solver
        self.proposal = proposal
        self.n_draws = n_draws
        self.seed = seed

    @property
    def settings(self) -> Settings:
        """For internal use: the arguments other than Q, checked."""
        return Settings(**{field.name: getattr(self, field.name) for field in fields(Settings)})

    def refit(
        self,
        q: QLike | None = None,
        *,
        general: bool | None = None,
        shared_residuals: Sequence[Pair] | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Fit another Q to the same answers, without reading them again.

        What is not given stays as it was. Nothing warns, so read `identification()`.

        Parameters
        ----------
        q : DataFrame, dict or path, optional
            The new Q. Cells may change, skills may be added, renamed or removed, and items dropped
            or restored.
        general : bool, optional
            Whether to add a factor that every item measures.
        shared_residuals : list of (item, item), optional
            Pairs of items that have more in common than their skills explain. A pair rests while Q
            lacks one of its items.
        progress : callable, optional
            It is called at every step with a few words. Raise an exception in it to cancel.

        Returns
        -------
        QMatrixModel
            A new model, equal to what `fit` would give. This one is unchanged.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> scores = sw.datasets.load("holzinger_swineford")
        >>> model = sw.QMatrixModel(sw.datasets.q_matrix("holzinger_swineford")).fit(scores)
        >>> revised = model.refit(model.q.toggled(("x9", "visual")))
        >>> revised.standardized_loadings_.loc[["x9"]].round(2)
              visual  textual  speed
        item
        x9      0.38      0.0   0.45
        """
        prepared, model = self._fitted.read, copy(self)
        model.q = self.q if q is None else beside_columns(as_q_matrix(q), self.q.items)
        if general is not None:
            model.general = general
        if shared_residuals is not None:
            model.shared_residuals = shared_residuals
            _refuse_strangers(
                model.settings.shared_residuals, (*prepared.scales.items, *prepared.set_aside)
            )
        settings = model.settings
        same_cells = model.q.items == self.q.items and np.array_equal(model.q.cells, self.q.cells)
        if same_cells and model.q.skills != self.q.skills and settings == self.estimate_.settings:
            settings.factors(model.q)  # It refuses a name that the settings need.
            renamed = replace(self.estimate_.q, skills=model.q.skills)
            model._state = self._fitted.knowing(estimate=replace(self.estimate_, q=renamed))
            return model
        return model._fit(prepared, progress, quiet=True)

    def compare(self, other: QMatrixModel) -> Comparison:
        """Say whether another model fits the same answers better.

        Parameters
        ----------
        other : QMatrixModel
            A fit to the same answers and items, such as one from `refit`.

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
        >>> scores = sw.datasets.load("holzinger_swineford")
        >>> model = sw.QMatrixModel(sw.datasets.q_matrix("holzinger_swineford")).fit(scores)
        >>> model.compare(model.refit(model.q.toggled(("x9", "visual")))).verdict
        'better'
        """
        if not isinstance(other, QMatrixModel):
            raise TypeError("Give another QMatrixModel. For a mastery model, call its own compare.")
        return compare_fits(self._fitted, other._fitted)

    def search(
        self, locked: Locked = (), *, max_steps: int = 100, progress: Progress | None = None
    ) -> Search[Self]:
        """Improve Q one cell at a time, for as long as a refit lowers BIC.

        BIC is the Bayesian information criterion. Standard errors after a search do not allow for
        the search.

        Parameters
        ----------
        locked : list of (item, skill) or DataFrame, optional
            The cells to leave alone, as pairs or as a table that is True for them.
        max_steps : int, default 100
            The most changes to make.
        progress : callable, optional
            It is called at every step with a few words. Raise an exception in it to cancel.

        Returns
        -------
        Search
            The suggested `q`, its fitted `model`, and the `steps` that led there. This model is
            unchanged.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> scores = sw.datasets.load("holzinger_swineford")
        >>> model = sw.QMatrixModel(sw.datasets.q_matrix("holzinger_swineford")).fit(scores)
        >>> model.search().steps.round(1)
          item    skill  value  bic_change
        0   x9   visual      1       -27.2
        1   x1  textual      1        -2.9
        2   x7   visual      1        -2.5
        """
        return stepwise_search(self, locked, max_steps, progress, type(self)._promising_cells)

    def skill_scores(self, responses: Table | Survey | None = None) -> pd.DataFrame:
        """Score people on each skill.

        Parameters
        ----------
        responses : Survey, DataFrame or array, optional
            The answers, with a row for each person. By default those of the fit.

        Returns
        -------
        DataFrame
            People by skills: the value that is expected given their answers (the posterior mean). A
            skill that Q does not determine has NaN, since its scores would be arbitrary.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> scores = sw.datasets.load("holzinger_swineford")
        >>> model = sw.QMatrixModel(sw.datasets.q_matrix("holzinger_swineford")).fit(scores)
        >>> model.skill_scores().head(2).round(2)
           visual  textual  speed
        0   -0.91    -0.14   0.10
        1    0.06    -1.02   1.01
        """
        return self._score(responses)[0]

    def skill_score_errors(self, responses: Table | Survey | None = None) -> pd.DataFrame:
        """The standard errors of `skill_scores`.

        Parameters
        ----------
        responses : Survey, DataFrame or array, optional
            The answers, with a row for each person. By default those of the fit.

        Returns
        -------
        DataFrame
            People by skills: the SD of the skill given their answers.
        """
        return self._score(responses)[1]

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
        state = state_from(tables)
        model = cls(state.estimate.q, **asdict(state.estimate.settings))
        model._state = state
        return model

    def _saved(self, with_people: bool) -> tuple[str, Tables]:
        return "q_matrix", state_tables(self._fitted, with_people)

    def _in_words(self) -> list[str]:
        words = ["a general factor"] * bool(self.general)
        if self._state is None:
            return words
        noise = f" ± {max(self.monte_carlo_.error, 0.1):.1f}" if self.monte_carlo_ else ""
        models = " and ".join(sorted(set(self.estimate_.scales.models)))
        words += [models, f"log-likelihood {self.log_likelihood_:.1f}{noise}"]
        return words + ["not identified"] * bool(self.estimate_.structure.deficiency)

    def _prepare(
        self, X: Table | Survey | Responses, weights: ArrayLike | None, kind: WeightKind
    ) -> Responses:
        _refuse_strangers(self.settings.shared_residuals, self.q.items)
        return prepare(X, self.q.items, self.item_model, weights, kind, nominal=True)

    def _fit(self, prepared: Responses, progress: Progress | None, quiet: bool) -> Self:
        settings, data = self.settings, prepared.select(self.q.items)
        factors = settings.factors(self.q.select(data.scales.items))
        structure = analyze_structure(factors, data.scales.shares_loadings)
        findings = () if quiet else describe_structure(factors, structure)
        self._warn_of([each for each in findings if each.level == "problem" or each.items])
        fit = best_fit(starts(data, factors), Integrators([data], factors, settings), progress)
        solution = fit.solution
        advice = "identification() says what the data leave open."
        stopped = convergence_notes(solution.converged, solution.steps, advice, quiet)
        estimate = Estimate(
            settings,
            factors.q,
            data.scales,
            structure,
            solution,
            fit.n_parameters - structure.deficiency,
            float(data.weights.sum()),
            data.design_effect,
            data.notes + stopped,
        )
        self._state = State(estimate, prepared, fit).knowing(data=data)
        return self

    def _promising_cells(self, fixed: set[Cell]) -> Iterator[Cell]:
        """Changes that promise a lower BIC and leave Q no less identified, the best first."""
        promises = pd.concat([self.modification_indices(), self.drop_evidence()])["bic_change"]
        q, deficiency = self.estimate_.q, self.estimate_.structure.deficiency
        # Changes that lead to the same model tie, and then go by their places in Q.
        near: dict[Any, float] = promises[promises < NEAR_MISS].round(4).to_dict()
        for cell in sorted(near, key=lambda cell: (near[cell], q.place(cell))):
            if (
                cell not in fixed
                and analyze_structure(self.settings.factors(q.toggled(cell))).deficiency
                <= deficiency
            ):
                yield cell

    def _score(self, responses: Table | Survey | None) -> list[pd.DataFrame]:
        if responses is None:
            values, index = self._fitted.data.everyone, self._fitted.data.index
        else:
            values, index = self.estimate_.scales.read(responses)
        known, skills = self.estimate_.is_identified, list(self._common.skills)
        return [
            pd.DataFrame(np.where(known, table[:, : len(skills)], np.nan), index, skills)
            for table in skill_scores(values, self.estimate_.solution.parameters)
        ]


def _refuse_strangers(pairs: Sequence[Pair], items: Sequence[ItemName]) -> None:
    if unknown := [item for pair in pairs for item in pair if item not in items]:
        raise ValueError(f"shared_residuals names {listed(unknown)}, which Q does not have.")
