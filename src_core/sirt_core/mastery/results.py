"""The tables of a fitted mastery model that describe its items, its skills and its Q."""

from __future__ import annotations

from itertools import compress

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from sirt_core.arrays import Floats, Mask
from sirt_core.bq import Finding, SkillName
from sirt_core.bq.estimators import QEstimator, cell_table
from sirt_core.irt import fit_note
from sirt_core.mastery.classification import reading_kinds
from sirt_core.mastery.diagnosis import diagnose, skill_correlations
from sirt_core.mastery.estimation import Estimate
from sirt_core.mastery.evidence import Turned
from sirt_core.mastery.identification import describe
from sirt_core.mastery.state import State


class MasteryResults(QEstimator[Estimate, State]):
    """Every table is made on request, and holds no single person."""

    @property
    def converged_(self) -> bool:
        """Whether the fit reached a maximum."""
        return self.estimate_.converged

    @property
    def notes_(self) -> tuple[str, ...]:
        """What was decided about the profiles, the items and the weights, in words."""
        design = self.estimate_.design
        shares = "each have a share of their own"
        if not design.is_free:
            shares = "get their shares from a term for each skill and each pair of skills"
        return (f"The {len(design.nodes):,} profiles {shares}.", *self.estimate_.notes)

    @property
    def item_models_(self) -> pd.Series[str]:
        """By item: "dina", "dino", "additive" or "gdina"."""
        return pd.Series(self.estimate_.design.models, index=self._items, name="model")

    @property
    def withheld_(self) -> tuple[SkillName, ...]:
        """The skills that cannot be classified. `identification` says why."""
        return tuple(compress(self.estimate_.q.skills, self._fitted.withheld))

    @property
    def mastery_rates_(self) -> pd.Series[float]:
        """By skill: the share of the population that has it, or NaN if it is withheld."""
        return pd.Series(self._rate(self.estimate_.design.nodes), self._skills, name="rate")

    @property
    def profile_accuracy_(self) -> float:
        """The share of people whose likeliest profile is right in every skill that it states."""
        return float(self._fitted.accuracy[-1])

    @property
    def skill_correlations_(self) -> pd.DataFrame:
        """Skills by skills: the correlation (phi) between having one and having the other."""
        withheld = self._fitted.withheld
        values = np.where(withheld | withheld[:, None], np.nan, skill_correlations(self.estimate_))
        return pd.DataFrame(values, list(self._skills), list(self._skills))

    def skill_summary(self) -> pd.DataFrame:
        """How common each skill is, and how well it is classified.

        Returns
        -------
        DataFrame
            By skill: the mastery `rate` and its standard `error`; its `lowest` and `highest` value,
            which differ where some profiles answer alike; the share of people who are `classified`,
            and the `accuracy` among them; and `n_items`.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> test = sw.simulate_mastery()
        >>> fit = sw.MasteryModel(test.q, "dina").fit(test.responses)
        >>> fit.skill_summary()[["rate", "accuracy"]].round(2)
                rate  accuracy
        skill
        add     0.61      0.96
        carry   0.50      0.96
        borrow  0.29      0.97
        """
        state, nodes = self._fitted, self.estimate_.design.nodes
        structure = self.estimate_.structure
        # Only the population's form gives an error to a rate that the answers leave open.
        has_error = ~state.withheld & ~structure.is_open
        columns = {
            "rate": self._rate(nodes),
            "error": np.where(has_error, state.errors.rates, np.nan),
            "lowest": self._rate(nodes & structure.settled),
            "highest": self._rate(nodes | ~structure.settled),
            "classified": state.classified,
            "accuracy": state.accuracy[:-1],
            "n_items": self.estimate_.q.cells.sum(axis=0),
        }
        return pd.DataFrame(columns, self._skills)

    def profile_shares(self) -> pd.DataFrame:
        """How common each profile is. Those that the answers cannot tell apart share a row.

        Returns
        -------
        DataFrame
            The commonest first: 1, 0 or <NA> for each skill, and then the `share`.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> test = sw.simulate_mastery()
        >>> fit = sw.MasteryModel(test.q, "dina").fit(test.responses)
        >>> fit.profile_shares().columns.tolist()
        ['add', 'carry', 'borrow', 'share']
        """
        kinds, examples = reading_kinds(self.estimate_, self._fitted.withheld)
        shares = np.bincount(kinds, self.estimate_.shares).astype(float)
        order = np.argsort(-shares, kind="stable")
        return self._with_column(examples[order], "share", shares[order])

    def item_parameters(self) -> pd.DataFrame:
        """Each item's guess and slip.

        Returns
        -------
        DataFrame
            By item: its `model`; `guess`, the chance of success with none of its skills; `slip`,
            the chance of failure with all of them; their standard errors, which are NaN on a bound
            or where the data leave them open; and `discrimination`, 1 - slip - guess.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> test = sw.simulate_mastery()
        >>> fit = sw.MasteryModel(test.q, "dina").fit(test.responses)
        >>> fit.item_parameters()[["guess", "slip"]].head(2).round(2)
              guess  slip
        item
        q1     0.16  0.09
        q2     0.10  0.16
        """
        items, chances = self.estimate_.design.items, self.estimate_.chances
        errors = self._fitted.errors.chances
        columns = {
            "model": self.estimate_.design.models,
            "guess": chances[items.first],
            "guess_error": errors[items.first],
            "slip": 1 - chances[items.last],
            "slip_error": errors[items.last],
            "discrimination": chances[items.last] - chances[items.first],
        }
        return pd.DataFrame(columns, self._items)

    def success_chances(self) -> pd.DataFrame:
        """The chance of a right answer with each combination of an item's skills.

        Returns
        -------
        DataFrame
            By item and the skills that are `mastered`, such as "none" or "add + carry": the
            `chance` and its standard `error`. Combinations that prerequisites rule out have no row.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> test = sw.simulate_mastery()
        >>> fit = sw.MasteryModel(test.q, "dina").fit(test.responses)
        >>> fit.success_chances().loc["q7"].index.tolist()
        ['none', 'add', 'carry', 'add + carry']
        """
        design, labels, states = self.estimate_.design, [], []
        for item, cells, own in zip(design.q.items, design.q.cells, design.states, strict=True):
            has = design.nodes & cells
            for node in np.unique(has @ 2 ** np.arange(len(cells)), return_index=True)[1]:
                names = " + ".join(map(str, compress(design.q.skills, has[node])))
                labels.append((item, names or "none"))
                states.append(own[node])
        columns = {"chance": self.estimate_.chances, "error": self._fitted.errors.chances}
        index = pd.MultiIndex.from_tuples(labels, names=["item", "mastered"])
        return pd.DataFrame({name: each[states] for name, each in columns.items()}, index)

    def fit_indices(self) -> pd.Series[float]:
        """How well the model fits.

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
        >>> test = sw.simulate_mastery()
        >>> fit = sw.MasteryModel(test.q, "dina").fit(test.responses)
        >>> fit.fit_indices()[["rmsea", "srmr"]].round(2)
        rmsea    0.01
        srmr     0.04
        Name: fit, dtype: float64
        """
        indices = self.estimate_.summary.indices() | self._fitted.indices
        return pd.Series(indices, name="fit", dtype=float)

    def fit_note(self) -> str:
        """Which statistic `fit_indices` gives, or why it gives none.

        Returns
        -------
        str

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> test = sw.simulate_mastery()
        >>> sw.MasteryModel(test.q, "dina").fit(test.responses).fit_note()
        'Chi-square is M2, which tests the answers to single items and to pairs.'
        """
        return fit_note(self._fitted.indices, np.full(len(self._items), 2), has_people=True)

    def modification_indices(self) -> pd.DataFrame:
        """The evidence for marking each 0 of Q, from refitting that item with the rest held.

        Returns
        -------
        DataFrame
            By (item, skill), the most wanted first. `effect` is how much more often masters of the
            skill are right, among people otherwise alike. `chi_square` is twice the log-likelihood
            that the mark gains, with `df` further parameters. DINA and DINO add none, so they have
            no `p_value`, and can lose. A `bic_change` below 0 favors the change.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> test = sw.simulate_mastery()
        >>> fit = sw.MasteryModel(test.q, "dina").fit(test.responses)
        >>> bool(fit.modification_indices()["bic_change"].min() > 0)
        True
        """
        return self._by_cells(~self.estimate_.q.cells, self._fitted.added, 1)

    def drop_evidence(self) -> pd.DataFrame:
        """The evidence for keeping each 1 of Q.

        Returns
        -------
        DataFrame
            By item and skill, the least needed first. `effect` is how much more often masters of
            the skill are right, among people otherwise alike. `chi_square` is twice the
            log-likelihood that the mark gains, with its `df` and any `p_value`. A `bic_change`
            below 0 favors taking the mark away.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> test = sw.simulate_mastery()
        >>> fit = sw.MasteryModel(test.q, "dina").fit(test.responses)
        >>> bool(fit.drop_evidence()["bic_change"].min() > 0)
        True
        """
        return self._by_cells(self.estimate_.q.cells, self._fitted.dropped, -1)

    def identification(self) -> list[Finding]:
        """What Q and these answers leave undetermined or weak, in plain words.

        Returns
        -------
        list of Finding
            Problems first. The skills that they name are withheld.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> test = sw.simulate_mastery()
        >>> fit = sw.MasteryModel(test.q, "dina").fit(test.responses)
        >>> fit.identification()
        []
        """
        findings = describe(self.estimate_.design, self.estimate_.structure)
        return sorted(findings + diagnose(self._fitted), key=lambda each: each.level != "problem")

    @property
    def _skills(self) -> pd.Index:
        return pd.Index(self.estimate_.q.skills, name="skill")

    def _rate(self, counted: Mask) -> Floats:
        return np.where(self._fitted.withheld, np.nan, self.estimate_.shares @ counted)

    def _as_profiles(self, values: Floats, index: pd.Index | None = None) -> pd.DataFrame:
        columns = [
            pd.arrays.IntegerArray((each == 1).astype(np.int8), np.isnan(each)) for each in values.T
        ]
        return pd.DataFrame(dict(zip(self.estimate_.q.skills, columns, strict=True)), index)

    def _with_column(
        self, profiles: Floats, name: str, values: Floats, index: pd.Index | None = None
    ) -> pd.DataFrame:
        """A skill may itself bear that name."""
        table = self._as_profiles(profiles, index)
        table.insert(table.shape[1], name, values, allow_duplicates=True)
        return table

    def _by_cells(self, cells: Mask, turned: Turned, sign: int) -> pd.DataFrame:
        """`sign` is 1 where turning a cell marks it, else -1."""
        estimate = self.estimate_
        chi_square = 2 * sign * turned.log_likelihood / estimate.design_effect
        df = sign * turned.parameters + 0
        columns = {
            "effect": self._fitted.effects,
            "chi_square": chi_square,
            "df": df,
            "p_value": chdtrc(np.where(df > 0, df, np.nan), chi_square.clip(0)),
            "bic_change": sign * (df * np.log(estimate.n_people) - chi_square),
        }
        return cell_table(estimate.q, cells, columns)
