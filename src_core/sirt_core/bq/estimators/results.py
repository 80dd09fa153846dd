"""The tables of a fitted Q-matrix model."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from sirt_core.arrays import Floats, Mask
from sirt_core.bq.design.identification import Finding, describe_structure
from sirt_core.bq.design.q_matrix import QMatrix, SkillName
from sirt_core.bq.estimation.fitting import MonteCarlo
from sirt_core.bq.estimators.base import QEstimator
from sirt_core.bq.estimators.score_tables import score_tables
from sirt_core.bq.estimators.state import Estimate, State
from sirt_core.bq.estimators.tables import cell_table, error_table, in_own_units, item_table
from sirt_core.bq.inference.diagnosis import diagnose
from sirt_core.bq.inference.general_factor import bifactor_indices
from sirt_core.bq.inference.shared_residuals import (
    common_covariance,
    on_common_factors,
    shared_correlations,
)
from sirt_core.irt import INDICES, Items, Reversed, fit_note
from sirt_core.survey import ItemName


class QMatrixResults(QEstimator[Estimate, State]):
    """Every table is made on request. Loadings are in the items' own units, or in logits."""

    @property
    def n_features_in_(self) -> int:
        """The number of columns that the model was given."""
        return len(self.estimate_.scales.columns or self.estimate_.q.items)

    @property
    def converged_(self) -> bool:
        """Whether the fit reached its maximum."""
        return self.estimate_.solution.converged

    @property
    def method_(self) -> str:
        """How skills were integrated out: "exact", "quadrature", "propagation" or "sampling"."""
        return self.estimate_.solution.method

    @property
    def monte_carlo_(self) -> MonteCarlo | None:
        """Effective sample sizes and the log-likelihood's error, if the fit used sampling."""
        return self.estimate_.solution.monte_carlo

    @property
    def item_models_(self) -> pd.Series[str]:
        """By item: "normal", "2pl", "graded", "gpcm", "rasch" or "nominal"."""
        return pd.Series(self.estimate_.scales.models, index=self._items, name="model")

    @property
    def notes_(self) -> tuple[str, ...]:
        """What was decided about the items and the weights, in words."""
        return (self.estimate_.scales.describe(), *self.estimate_.notes)

    @property
    def items_(self) -> Items:
        """For internal use: the items' parameters as arrays, in their own units."""
        return in_own_units(self.estimate_.scales, self._common_items)

    @property
    def loadings_(self) -> pd.DataFrame:
        """Items by skills and any general factor: what one SD of the skill adds to the item.

        They are in a continuous item's own units, and in log-odds for a discrete one.
        """
        return self._common.label(self.items_.slopes)

    @property
    def standardized_loadings_(self) -> pd.DataFrame:
        """The loadings in SDs of the item, or of the logistic variable behind its answers."""
        loadings = self.estimate_.solution.parameters.standardized_loadings
        return self._common.label(loadings[:, : len(self._common.skills)])

    @property
    def loading_errors_(self) -> pd.DataFrame:
        """Standard errors: 0 where Q is 0, NaN where a loading is undetermined or on a bound."""
        return self._common.label(self._loading_errors)

    @property
    def skill_correlations_(self) -> pd.DataFrame:
        """Skills by skills: their correlations, free of measurement error."""
        return self._by_skills(self.estimate_.solution.parameters.correlations)

    @property
    def skill_correlation_errors_(self) -> pd.DataFrame:
        """The standard errors of `skill_correlations_`."""
        return self._by_skills(self._fitted.inference.correlation_errors)

    @property
    def reliability_(self) -> pd.Series[float]:
        """By skill: the share of its variance that the scores capture. NaN if not identified."""
        skills = list(self._common.skills)
        shares = np.where(
            self.estimate_.is_identified, self._fitted.reliability[: len(skills)], np.nan
        )
        return pd.Series(shares, index=skills, name="reliability")

    def bifactor_indices(self) -> pd.DataFrame:
        """How much of each scale's sum, and of the total, the general factor explains.

        All figures come from `standardized_loadings_`, so for discrete items they are those of the
        continuous variables behind the answers. An item that runs against its scale counts in
        reverse, and in the total so does a scale that runs against the general factor. All are NaN
        if the model is not identified.

        Returns
        -------
        pandas.DataFrame
            A row for each skill's items, and the row "general" for all items. `omega` is the share
            of their sum's variance that all factors explain, and `omega_hierarchical` the share
            that the row's factor explains alone. `explained_common_variance` is that factor's part
            of all that the factors explain in the items, and adds up to 1.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> q = sw.datasets.q_matrix("holzinger_swineford").drop(columns="visual")
        >>> fit = sw.QMatrixModel(q, general=True).fit(sw.datasets.load("holzinger_swineford"))
        >>> fit.bifactor_indices().loc["general"].round(2).tolist()
        [0.85, 0.54, 0.41]
        """
        estimate = self.estimate_
        if not estimate.factors.general:
            raise ValueError("This model has no general factor. Fit it with general=True.")
        loadings = estimate.solution.parameters.standardized_loadings
        table = pd.DataFrame(
            bifactor_indices(loadings, self._common.cells), list(self._common.skills)
        )
        return table * np.nan if estimate.structure.loadings.any() else table

    def shared_correlations(self) -> pd.DataFrame:
        """How strongly the residuals of each pair in `shared_residuals=` correlate.

        Returns
        -------
        pandas.DataFrame
            By `item` and `other`: the `correlation` and its `standard_error`. For discrete items
            it is that of the continuous variables behind the answers. NaN if not identified.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> q = {"visual": ["x1", "x2", "x3"], "speed": ["x7", "x8", "x9"]}
        >>> model = sw.QMatrixModel(q, shared_residuals=[("x7", "x8")])
        >>> model.fit(sw.datasets.load("holzinger_swineford")).shared_correlations().round(2).values
        array([[0.39, 0.05]])
        """
        estimate, factors = self.estimate_, self.estimate_.factors
        found = shared_correlations(estimate.solution.parameters.items, factors)[0]
        found[estimate.structure.loadings[:, factors.n_common :].any(axis=0)] = np.nan
        pairs = [
            (factors.items[first], factors.items[second]) for first, second, _ in factors.pairs
        ]
        columns = {"correlation": found, "standard_error": self._fitted.inference.shared_errors}
        return pd.DataFrame(columns, pd.MultiIndex.from_tuples(pairs, names=["item", "other"]))

    def item_parameters(self) -> pd.DataFrame:
        """Each item's parameters, apart from `loadings_`.

        Returns
        -------
        DataFrame
            By item: its `model`, its intercepts, and a continuous item's `residual_variance`, each
            with its standard error beside it. A graded item's `intercept_k` is the log-odds of
            passing its first k answers, at skills of 0. A discrete item of one skill also has a
            `discrimination` or `slope` (how sharply its answers follow the skill) and a
            `difficulty` (the skill at which a higher answer becomes likely).

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> scores = sw.datasets.load("holzinger_swineford")
        >>> model = sw.QMatrixModel(sw.datasets.q_matrix("holzinger_swineford")).fit(scores)
        >>> model.item_parameters().dropna(axis=1).head(2).round(2)
               model  intercept  intercept_error  residual_variance  residual_variance_error
        item
        x1    normal       4.94             0.07               0.55                     0.12
        x2    normal       6.09             0.07               1.13                     0.10
        """
        table = item_table(self._common, self.estimate_.scales, self._common_items)
        for name, errors in self.standard_errors().filter(regex="^(intercept|residual)").items():
            table.insert(list(table).index(name) + 1, f"{name}_error", errors)
        return table

    def standard_errors(self) -> pd.DataFrame:
        """The standard errors of the numbers in `item_parameters`.

        Returns
        -------
        DataFrame
            By item, under the same column names. An error is NaN for a parameter that is fixed,
            lies on a bound, or is not determined by the data. See also `loading_errors_`.
        """
        estimate, covariance = self.estimate_, self._fitted.inference.covariance
        items, count = estimate.solution.parameters.items, estimate.factors.n_common
        covariance = common_covariance(items, count, covariance)
        return error_table(self._common, estimate.scales, self._common_items, covariance)

    def fit_indices(self) -> pd.Series[float]:
        """How well the model fits. The test is worked out on first use.

        The test is the likelihood ratio for continuous items. For discrete ones it is M2 or C2,
        which test the answers to single items and to pairs.

        Returns
        -------
        Series
            `log_likelihood`, `n_parameters`, `n_people`, and the information criteria `aic` and
            `bic`, which are lower for the better of two models. Then a test of exact fit,
            `chi_square` with its `df` and `p_value`. The comparative fit index `cfi` and the
            Tucker-Lewis index `tli` should be above 0.95. The root mean square error of
            approximation `rmsea` should be below 0.06, and has a 90% interval from `rmsea_low` to
            `rmsea_high`. `srmr` is the typical gap between an observed correlation and the model's,
            and should be below 0.08. `fit_note` names the test, and says why any index is NaN.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> scores = sw.datasets.load("holzinger_swineford")
        >>> model = sw.QMatrixModel(sw.datasets.q_matrix("holzinger_swineford")).fit(scores)
        >>> model.fit_indices()[["chi_square", "df", "rmsea", "cfi"]].round(2)
        chi_square    85.31
        df            24.00
        rmsea          0.09
        cfi            0.93
        Name: fit, dtype: float64
        """
        indices = {"log_likelihood": self.log_likelihood_}
        if self.monte_carlo_:
            indices["monte_carlo_error"] = self.monte_carlo_.error
        indices |= self.estimate_.summary.indices()
        known = self._fitted.overall_fit
        names = [INDICES[0], *{"scaling_factor"}.intersection(known), *INDICES[1:]]
        indices |= {name: known.get(name, np.nan) for name in names}
        return pd.Series(np.array(list(indices.values())), list(indices), name="fit")

    def fit_note(self) -> str:
        """Which statistic `fit_indices` gives, or why it gives none.

        Returns
        -------
        str

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> model = sw.QMatrixModel({"mood": ["N1", "N2", "N3", "N4"]})
        >>> model.fit(sw.datasets.load("bfi")).fit_note()
        'Chi-square is C2, which tests the answers to single items and to pairs.'
        """
        indices, normal = self.fit_indices(), self.estimate_.scales.is_normal
        if not normal.any():
            return fit_note(indices, self.items_.n_answers, self.responses_ is not None)
        if indices["df"] >= 0:
            return "Chi-square is the likelihood ratio against free means and covariances."
        why = "the items' covariances cannot all be estimated, or there are too many"
        if not normal.all():
            why = "continuous and discrete items are mixed"
        return f"There is no chi-square, RMSEA, CFI or TLI: {why}."

    def score_table(
        self,
        scale: SkillName | None = None,
        items: Iterable[ItemName] | None = None,
        *,
        reverse: Reversed = "auto",
    ) -> pd.DataFrame:
        """What each sum of a scale's items says about its skill.

        Parameters
        ----------
        scale : str, optional
            A skill of Q, or "general" for the total under a general factor. By default all that are
            identified, one below the other.
        items : list, optional
            A short form, whose sum is then also turned into the whole scale's. It may name the
            items of every scale.
        reverse : "auto" or list, default "auto"
            The reverse-keyed items, which are turned round before they are added. "auto" finds
            those that run against the rest. The table names them in its corner and in
            `attrs["reversed"]`.

        Returns
        -------
        DataFrame
            By `sum`, or by `scale` and `sum`: the mean `trait` of those who have it, with its
            `standard_error`; the same as `t_score` (mean 50, SD 10, rising with the sum) and
            `t_score_error`; and the sum's `percentile` and `share` under the model. With `items`,
            also the expected sum of all items, `long_sum`, and its `long_sum_error`.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> model = sw.QMatrixModel({"mood": ["N1", "N2", "N3", "N4"]})
        >>> table = model.fit(sw.datasets.load("bfi")).score_table("mood")
        >>> table.loc[[8, 16], ["t_score", "percentile"]].round()
             t_score  percentile
        sum
        8       42.0        21.0
        16      55.0        71.0
        """
        return score_tables(self.estimate_, scale, items, reverse)

    def modification_indices(self) -> pd.DataFrame:
        """The evidence for turning each 0 of Q into a 1.

        Returns
        -------
        DataFrame
            By item and skill, the most wanted first. `modification_index` is the expected fall in
            chi-square, with its `p_value`. `expected_loading` is the loading that the cell would
            get, also `standardized`. `bic_change` is below 0 where the change is expected to pay. A
            row is NaN where the data could not determine that loading.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> scores = sw.datasets.load("holzinger_swineford")
        >>> model = sw.QMatrixModel(sw.datasets.q_matrix("holzinger_swineford")).fit(scores)
        >>> model.modification_indices()[["modification_index", "bic_change"]].head(2).round(1)
                     modification_index  bic_change
        item skill
        x9   visual                36.4       -30.7
        x7   visual                18.6       -12.9
        """
        indices, estimate = self._fitted.indices, self.estimate_
        expected = indices.expected_loadings
        columns = {
            "modification_index": indices.modification_indices,
            "expected_loading": expected * estimate.scales.units[:, None],
            "standardized": expected / estimate.solution.parameters.item_spreads[:, None],
        }
        statistic = indices.modification_indices / estimate.design_effect
        return self._by_cells(~estimate.q.cells, columns, statistic, -1)

    def drop_evidence(self) -> pd.DataFrame:
        """The evidence for keeping each 1 of Q.

        Returns
        -------
        DataFrame
            By item and skill, the least needed first: the `loading` and its `standard_error`;
            `wald`, the expected rise in chi-square if the cell became 0, with its `p_value`; and
            `bic_change`, which is below 0 where dropping it is expected to pay.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> scores = sw.datasets.load("holzinger_swineford")
        >>> model = sw.QMatrixModel(sw.datasets.q_matrix("holzinger_swineford")).fit(scores)
        >>> model.drop_evidence()[["loading", "wald", "bic_change"]].head(2).round(1)
                     loading  wald  bic_change
        item skill
        x2   visual      0.5  38.0        32.3
        x7   speed       0.6  69.5        63.8
        """
        loadings, errors = self.items_.slopes, self._loading_errors
        # Where a skill has one loading, no cell can be dropped by setting it to 0.
        testable = (errors > 0) & (not self.estimate_.scales.shares_loadings)
        wald = (loadings / np.where(testable, errors, np.nan)) ** 2
        columns = {"loading": loadings, "standard_error": errors, "wald": wald}
        return self._by_cells(self.estimate_.q.cells, columns, wald, 1)

    def identification(self) -> list[Finding]:
        """What Q and these data leave undetermined or weak.

        Returns
        -------
        list of Finding
            Each has a `message` in plain words. Problems come first, and the list is empty if all
            is well.
        """
        q, structure = self.estimate_.factors, self.estimate_.structure
        findings = describe_structure(q, structure)
        findings += diagnose(q, structure, self.estimate_.solution, self._fitted.inference)
        return sorted(findings, key=lambda finding: finding.level != "problem")

    @property
    def _common(self) -> QMatrix:
        return self.estimate_.factors.common

    @property
    def _common_items(self) -> Items:
        estimate = self.estimate_
        return on_common_factors(estimate.solution.parameters.items, estimate.factors.n_common)

    @property
    def _loading_errors(self) -> Floats:
        errors = self._fitted.inference.errors[:, : self.estimate_.factors.n_common]
        return errors * self.estimate_.scales.units[:, None]

    def _by_skills(self, values: Floats) -> pd.DataFrame:
        skills = list(self._common.skills)
        return pd.DataFrame(
            values[: len(skills), : len(skills)], index=skills, columns=skills, copy=True
        )

    def _by_cells(
        self, cells: Mask, columns: dict[str, Floats], statistic: Floats, sign: int
    ) -> pd.DataFrame:
        """`sign` is 1 if the change would add `statistic` to chi-square, else -1."""
        change = sign * (statistic - np.log(self.estimate_.n_people))
        columns |= {"p_value": chdtrc(1, statistic), "bic_change": change}
        of_skills = {name: values[:, : cells.shape[1]] for name, values in columns.items()}
        return cell_table(self.estimate_.q, cells, of_skills)
