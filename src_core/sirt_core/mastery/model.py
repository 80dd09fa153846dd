"""A model of skills that are mastered or not, measured by items as a Q-matrix says."""

from __future__ import annotations

from copy import copy
from dataclasses import asdict, replace
from functools import partial
from typing import Self, Unpack

import pandas as pd
from numpy.typing import ArrayLike

from sirt_core.bq import QLike, Responses, Table, as_q_matrix, beside_columns, prepare
from sirt_core.bq.estimators import Locked, QMatrixModel, Search, locked_cells, stepwise_search
from sirt_core.irt import Comparison, Progress, convergence_notes
from sirt_core.mastery.cases import Cases, right_answer_notes
from sirt_core.mastery.comparison import compare_fits
from sirt_core.mastery.design import Changes, Design, ItemModel, Population, Prerequisites, Settings
from sirt_core.mastery.estimation import Estimate, best_fit
from sirt_core.mastery.identification import gaps_in_words, structure_of
from sirt_core.mastery.saved import state_from, state_tables
from sirt_core.mastery.scoring import MasteryScoring
from sirt_core.mastery.state import State
from sirt_core.mastery.suggestions import NEAR_MISS, is_confirmed, suggested_cells
from sirt_core.storage import Tables
from sirt_core.survey import Survey, WeightKind
from sirt_core.threads import threads_for
from sirt_core.words import counted


class MasteryModel(MasteryScoring):
    """Cognitive diagnosis: who has which skill, from answers that are right or wrong.

    Parameters
    ----------
    q : DataFrame, dict or path
        Items by skills, of 0 and 1; a dict of skill -> items; or a CSV file. Up to 15 skills.
    item_model : {"gdina", "dina", "dino", "additive"} or dict, default "gdina"
        A "dina" item needs all of its skills and a "dino" item any one. Under "additive" each skill
        adds to the logit of success, and "gdina" gives each combination a chance of its own. A dict
        sets this by item, and leaves the rest "gdina".
    priors : bool, default True
        Weak priors, under which mastering a skill never lowers the chance of success. False is
        plain maximum likelihood, as in R's CDM.
    population : {"auto", "free", "pairwise"}, default "auto"
        "free" gives each profile of skills its own share. "pairwise" is log-linear, with a term for
        each skill and each pair. "auto" is free up to 16 profiles, or 256 without priors.
    prerequisites : dict, optional
        By skill, the skills that nobody has it without.

    Attributes
    ----------
    mastery_rates_ : Series
        By skill, the share of people who have it.
    profile_accuracy_ : float
        The share of people whose likeliest profile is wholly right.
    withheld_ : tuple
        The skills that cannot be classified.
    log_likelihood_, bic_ : float

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> test = sw.simulate_mastery()
    >>> fit = sw.MasteryModel(test.q, "dina").fit(test.responses)
    >>> fit.predict(test.responses.head(2))
       add  carry  borrow
    0    1      1       1
    1    1      1       1
    """

    def __init__(
        self,
        q: QLike,
        item_model: ItemModel = "gdina",
        *,
        priors: bool = True,
        population: Population = "auto",
        prerequisites: Prerequisites | None = None,
    ) -> None:
        self.q = as_q_matrix(q)
        self.item_model = item_model
        self.priors = priors
        self.population = population
        self.prerequisites = prerequisites

    @property
    def settings(self) -> Settings:
        """For internal use: the arguments other than Q, checked."""
        return Settings.checked(self.item_model, self.priors, self.population, self.prerequisites)

    def refit(
        self, q: QLike, *, progress: Progress | None = None, **changes: Unpack[Changes]
    ) -> Self:
        """What `fit` would give with another Q, without reading the data again or warning.

        Parameters
        ----------
        q : DataFrame, dict or path
            Cells may change, skills may be added, renamed or removed, and items dropped or
            restored. Prerequisites follow a renamed skill.
        progress : callable, optional
            It is called at every step with a few words. Raise an exception in it to cancel.
        **changes
            New values for `item_model`, `priors`, `population` or `prerequisites`.

        Returns
        -------
        MasteryModel
            A new model. This one is unchanged.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> test = sw.simulate_mastery()
        >>> fit = sw.MasteryModel(test.q, "dina").fit(test.responses)
        >>> fit.compare(fit.refit(fit.q.toggled(("q1", "borrow")))).verdict
        'worse'
        """
        state, model = self._fitted, copy(self)
        prepared, model.q = state.read, beside_columns(as_q_matrix(q), self.q.items)
        model.prerequisites = self.settings.carried(self.q, model.q).prerequisites
        model.set_params(**changes)
        model.settings.require_names((*prepared.scales.items, *prepared.set_aside), model.q.skills)
        old, new = state.estimate.design, model._design(prepared)
        if new.differs_only_in_names(old):
            renamed = replace(state.estimate, design=new, structure=structure_of(new))
            model._state = state.knowing(estimate=renamed)
            return model
        return model._fit(prepared, progress, quiet=True)

    def compare(self, other: MasteryModel | QMatrixModel) -> Comparison:
        """How another model of the same answers differs from this one.

        Parameters
        ----------
        other : MasteryModel or QMatrixModel
            With another Q, other item models or prerequisites, or with continuous skills.

        Returns
        -------
        Comparison
            The changes in fit, a verdict by BIC, and a likelihood-ratio test if one model's items
            are a special case of the other's.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> test = sw.simulate_mastery()
        >>> fit = sw.MasteryModel(test.q, "dina").fit(test.responses)
        >>> fit.compare(sw.MasteryModel(test.q, "gdina").fit(test.responses)).verdict
        'worse'
        """
        sampling = other.monte_carlo_ if isinstance(other, QMatrixModel) else None
        return compare_fits(self.estimate_, other.estimate_, sampling.error if sampling else 0.0)

    def suggestions(self, locked: Locked = ()) -> pd.DataFrame:
        """The cells that the answers speak against. Take one at a time, or use `search`.

        Q is presumed right, and the bar is ln(people) - 3 in chi-square. A change must gain that
        much, and 2 more for each parameter that it adds. A mark that costs parameters goes if it
        gains less, and also less than 2 ln(people / 120). No suggestion leaves an item without a
        skill, or a skill unidentified.

        Parameters
        ----------
        locked : list of (item, skill), or DataFrame
            Cells to leave alone.

        Returns
        -------
        DataFrame
            The best first: item, skill, the cell's new `value`, the `effect` of the skill on the
            chance of success, and the evidence as `chi_square` and `bic_change`.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> test = sw.simulate_mastery()
        >>> fit = sw.MasteryModel(test.q, "dina").fit(test.responses)
        >>> wrong = fit.refit(fit.q.toggled(("q1", "borrow")))
        >>> wrong.suggestions().loc[0, ["item", "skill"]].tolist()
        ['q1', 'borrow']
        """
        cells = list(suggested_cells(self._fitted, locked_cells(self.q, locked), self.estimate_.q))
        both = pd.concat(
            [self.modification_indices().assign(value=1), self.drop_evidence().assign(value=0)]
        )
        chosen = both.take([*map(both.index.tolist().index, cells)])
        return chosen[["value", "chi_square", "bic_change", "effect"]].reset_index()

    def search(
        self, locked: Locked = (), *, max_steps: int = 100, progress: Progress | None = None
    ) -> Search[Self]:
        """Follow the suggestions, one cell at a time, for as long as a refit confirms them.

        Parameters
        ----------
        locked : list of (item, skill), or DataFrame
            Cells to leave alone.
        max_steps : int, default 100
            The most cells to change.
        progress : callable, optional
            It is called at every step with a few words. Raise an exception in it to cancel.

        Returns
        -------
        Search
            Its `model`, its `q` and the `steps` that led there. This model is unchanged.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> test = sw.simulate_mastery()
        >>> fit = sw.MasteryModel(test.q, "dina").fit(test.responses)
        >>> wrong = fit.refit(fit.q.toggled(("q1", "borrow"), ("q7", "add")))
        >>> wrong.search().q.equals(fit.q_)
        True
        """
        given = self.estimate_.q
        return stepwise_search(
            self,
            locked,
            max_steps,
            progress,
            lambda model, fixed: suggested_cells(model._fitted, fixed, given, -NEAR_MISS),
            lambda model, trial: is_confirmed(model._fitted, trial._fitted, given),
        )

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
        model = cls(state.estimate.q, **asdict(state.estimate.design.settings))
        model._state = state
        return model

    def _saved(self, with_people: bool) -> tuple[str, Tables]:
        return "mastery", state_tables(self._fitted, with_people)

    def _in_words(self) -> list[str]:
        if self._state is None:
            return []
        models = " and ".join(sorted(set(self.estimate_.design.models)))
        withheld = [f"{counted(len(self.withheld_), 'skill')} withheld"] * bool(self.withheld_)
        return [models, f"log-likelihood {self.log_likelihood_:.1f}", *withheld]

    def _prepare(
        self, X: Table | Survey | Responses, weights: ArrayLike | None, kind: WeightKind
    ) -> Responses:
        # What is past the limits is refused before any answer is read.
        Design.of(self.q, self.item_model, self.prerequisites, self.population, self.priors)
        return prepare(X, self.q.items, "auto", weights, kind)

    def _design(self, prepared: Responses) -> Design:
        """Without the items that were set aside."""
        return Design(self.q.select(prepared.select(self.q.items).scales.items), self.settings)

    def _fit(self, prepared: Responses, progress: Progress | None, quiet: bool) -> Self:
        data = prepared.select(self.q.items)
        notes = data.notes + right_answer_notes(data.scales)
        design = self._design(prepared)
        structure = structure_of(design)
        self._warn_of([] if quiet else [*structure.problems, *gaps_in_words(design, structure)])
        cases = Cases.of(data, design.states)
        with threads_for(data.everyone.size):
            best = best_fit(design, cases, partial(progress, "Fitting") if progress else None)
        advice = "identification() says what the data leave open."
        estimate = Estimate(
            design,
            data.scales,
            structure,
            best.point.position,
            best.point.log_likelihood,
            best.converged,
            float(data.weights.sum()),
            data.design_effect,
            notes + convergence_notes(best.converged, best.n_iter, advice, quiet),
        )
        self._state = State(estimate, prepared).knowing(cases=cases)
        return self
