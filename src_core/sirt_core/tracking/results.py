"""A growth model's parameters as labeled tables."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtr
from sklearn.exceptions import NotFittedError

from sirt_core.arrays import Floats
from sirt_core.bq import IdentificationWarning
from sirt_core.bq.estimators import item_table
from sirt_core.irt import Comparison, residual_variances
from sirt_core.tracking.comparison import compare_fits
from sirt_core.tracking.filters.tracks import half_width
from sirt_core.tracking.state import GrowthState


class GrowthResults:
    """The tables of `GrowthModel`. Those ending in `_` can be passed to `from_parameters`."""

    _state: GrowthState | None = None
    _find_errors: Callable[[], Floats] | None = None

    @property
    def parameters_(self) -> GrowthState:
        """For internal use: `state()`, without waiting for the standard errors."""
        if self._state is None:
            raise NotFittedError(
                "This GrowthModel is not fitted. Call fit(panel) or from_parameters."
            )
        return self._state

    def state(self) -> GrowthState:
        """For internal use: parameters and standard errors, without anyone's answers.

        Returns
        -------
        GrowthState
        """
        if self._find_errors is not None:
            errors = self._find_errors()
            self._state, self._find_errors = replace(self.parameters_, errors=errors), None
            if np.isnan(errors).any():
                message = (
                    "The panel does not determine all of growth, so some standard errors are NaN. "
                    "More items for each skill, more waves or a mask would help."
                )
                warnings.warn(message, IdentificationWarning, stacklevel=3)
        return self.parameters_

    @property
    def loadings_(self) -> pd.DataFrame:
        """Items by skills, in each normal item's own units and in logits for the others."""
        state = self.parameters_
        return state.q.label(state.measurement.slopes * state.scales.units[:, None])

    @property
    def intercepts_(self) -> pd.DataFrame:
        """Items by thresholds; NaN where an item has fewer."""
        scales, intercepts = self.parameters_.scales, self.parameters_.measurement.intercepts
        own = intercepts * scales.units[:, None] + scales.origins[:, None]
        return pd.DataFrame(np.where(np.isfinite(own), own, np.nan), self.loadings_.index)

    @property
    def residual_variances_(self) -> pd.Series[float]:
        """By item; NaN for binary and graded items."""
        state = self.parameters_
        variances = residual_variances(state.measurement) * state.scales.units**2
        return pd.Series(variances, self.loadings_.index, name="residual_variance")

    @property
    def transition_(self) -> pd.DataFrame:
        """Rows are the skills at the next wave, and columns the skills now."""
        return self._square(self.parameters_.dynamics.transition)

    @property
    def drift_(self) -> pd.Series[float]:
        """What each step adds under the reference action, at the average background."""
        state = self.parameters_
        return pd.Series(state.dynamics.effects[:, 0], list(state.q.skills), name="drift")

    @property
    def innovation_(self) -> pd.DataFrame:
        """The covariance of each step's noise."""
        return self._square(self.parameters_.dynamics.innovation)

    @property
    def initial_covariance_(self) -> pd.DataFrame:
        """The covariance of the first wave's skills, among people of the same background."""
        return self._square(self.parameters_.dynamics.start_covariance)

    @property
    def log_likelihood_(self) -> float:
        """The log-likelihood of the fitted answers, given the actions and the background."""
        return self.parameters_.fit.log_likelihood

    @property
    def converged_(self) -> bool:
        """Whether the fit reached its maximum. If not, `fit` warned."""
        return self.parameters_.fit.converged

    @property
    def n_iter_(self) -> int:
        """The number of steps that the fit took."""
        return self.parameters_.fit.n_iterations

    @property
    def notes_(self) -> tuple[str, ...]:
        """What was assumed in reading the panel."""
        return self.parameters_.fit.notes

    def item_parameters(self) -> pd.DataFrame:
        """Each item's parameters, apart from `loadings_`.

        Returns
        -------
        DataFrame
            By item: its `model`, its intercepts, and a continuous item's `residual_variance`. A
            discrete item of one skill also has a `discrimination` (how sharply its answers follow
            the skill) and a `difficulty` (the skill at which a higher answer becomes likely).
        """
        state = self.parameters_
        return item_table(state.q, state.scales, state.measurement)

    def fit_indices(self) -> pd.Series[float]:
        """The figures by which fits to the same answers are compared.

        Returns
        -------
        Series
            `log_likelihood`, `n_parameters`, `n_people`, and the information criteria `aic` and
            `bic`, which are lower for the better model.
        """
        return pd.Series(self.parameters_.summary.indices())

    def compare(self, other: GrowthResults) -> Comparison:
        """Say whether another model fits the same answers better.

        Parameters
        ----------
        other : GrowthModel
            A fit to the same panel, such as one with no actions.

        Returns
        -------
        Comparison
            `other` less this model. Its `verdict` on `other` is "better", "worse" or "unclear" by
            `bic_change`, the change in the Bayesian information criterion (BIC). If one model is a
            special case of the other, it has the likelihood-ratio test too: `chi_square`, `df` and
            `p_value`.
        """
        return compare_fits(self.parameters_, other.parameters_)

    def action_effects(self, level: float = 0.95) -> pd.DataFrame:
        """What one step of each action adds to each skill, beyond the reference action.

        An effect is causal only if actions were assigned at random, or chosen from nothing but what
        the panel holds.

        Parameters
        ----------
        level : float, default 0.95
            The probability of the intervals.

        Returns
        -------
        DataFrame
            By action and skill: the `effect` in SDs of the first wave's skill, its
            `standard_error`, the interval from `lower` to `upper`, and the `p_value`.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> model = sw.GrowthModel.from_parameters(
        ...     {"reading": {"q1": 0.9, "q2": 0.8, "q3": 0.7}},
        ...     residual_variances=0.4,
        ...     transition=0.8,
        ...     innovation=0.2,
        ...     action_effects={"tutor": 0.4},
        ... )
        >>> panel = sw.simulate_panel(model, n_people=100, n_waves=3).panel
        >>> fitted = sw.GrowthModel({"reading": ["q1", "q2", "q3"]}).fit(panel, action="action")
        >>> fitted.action_effects().round(2)
                        effect  standard_error  lower  upper  p_value
        action skill
        tutor  reading    0.32            0.09   0.14   0.49      0.0
        """
        table = self.coefficients(level)
        if not self.parameters_.design.actions:
            raise ValueError("This model has no actions. Fit it with action=.")
        actions = table[table.index.get_level_values("kind") == "action"].droplevel("kind")
        return actions.rename_axis(["action", "skill"])

    def coefficients(self, level: float = 0.95) -> pd.DataFrame:
        """The effect of everything that moves the next wave's skills.

        Parameters
        ----------
        level : float, default 0.95
            The probability of the intervals.

        Returns
        -------
        DataFrame
            By `kind` ("transition", "drift", "action" or "background"), `term` and `skill`: the
            `effect`, its `standard_error`, the interval from `lower` to `upper`, and the `p_value`.
            Cells that the mask fixes, and given parameters, have NaN errors.
        """
        state = self.state()
        design, skills = state.design, state.q.skills
        terms = [("transition", skill) for skill in skills] + [("drift", "")]
        named = [*terms, *(("action", action) for action in design.actions)]
        units = np.array([1.0] * len(named) + [term.unit for term in design.background])
        named += [("background", term.name) for term in design.background]
        shown = np.arange(len(named)) != (len(terms) if design.actions else -1)
        estimates = np.hstack([state.dynamics.transition, state.dynamics.effects])
        errors = np.zeros(estimates.shape) if state.errors is None else state.errors
        effect, error = ((part / units).T[shown].ravel() for part in (estimates, errors))
        error = np.where(error > 0, error, np.nan)
        rows = [(*named[place], skill) for place in np.flatnonzero(shown) for skill in skills]
        reach = half_width(error, level)
        columns = {"effect": effect, "standard_error": error, "lower": effect - reach}
        columns |= {"upper": effect + reach, "p_value": 2 * ndtr(-np.abs(effect / error))}
        return pd.DataFrame(
            columns, pd.MultiIndex.from_tuples(rows, names=["kind", "term", "skill"])
        )

    def _square(self, matrix: Floats) -> pd.DataFrame:
        skills = list(self.parameters_.q.skills)
        return pd.DataFrame(matrix, skills, skills, copy=True)
