"""A short form as a measure of its scales: the tables of a validation paper."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sirt_core.bq.estimators import QMatrixModel
from sirt_core.classical import ItemAnalysis, Reverse, item_analysis
from sirt_core.irt.estimators import IRT
from sirt_core.prediction.short_forms.results import SearchResults
from sirt_core.prediction.short_forms.scale_table import scale_table
from sirt_core.prediction.short_forms.setting import Choice, Fit, with_known_outcome
from sirt_core.survey import ItemName, Question, Survey, encode
from sirt_core.words import quoted

_OMEGA = ["omega", "omega_low", "omega_high"]


@dataclass(frozen=True, eq=False, repr=False)
class MeasuringForm:
    """The part of a `Form` that needs no outcome.

    `_choice` has its columns, and those of the search's form of its length in each fold.
    """

    shortening: SearchResults
    _fit: Fit
    _choice: Choice

    @property
    def survey(self) -> Survey:
        """The rows that were searched, with only these items."""
        return self._fit.survey

    @property
    def items(self) -> list[ItemName]:
        """Its items' names, in the questionnaire's order."""
        return self.survey.items

    @property
    def q(self) -> pd.DataFrame:
        """Its Q-matrix: the items and the scales that it has, with 1 where they go together."""
        cells = self._long.keys.reindex(self.items, fill_value=0).abs()
        return cells.loc[cells.any(axis=1), cells.any()]

    def __len__(self) -> int:
        return len(self._choice.final)

    def scales(self, omega: bool = True) -> pd.DataFrame:
        """Each scale's reliability and agreement with its long form, as to expect on new people.

        Each figure is less what choosing the items gained when it was redone in the folds.

        Parameters
        ----------
        omega : bool, default True
            False leaves out omega, which is the slow part.

        Returns
        -------
        DataFrame
            By scale: `n_items`, `alpha` and `omega`, and the correlations of its sum: `r` with the
            long sum, `r_corrected` the same without the error that the two share (Levy 1967),
            `r_rest` with the sum of the items left out, and `r_outcome` with any outcome. `x_low`
            to `x_high` is a 95% interval, and `long_x` is the long form's. A scale is `sound` if
            it can be trusted to reach `min_alpha` and `min_agreement`.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> short = sw.shorten(sw.datasets.load("bfi"), subscales=sw.datasets.q_matrix("bfi"))
        >>> short.form().scales()[["n_items", "alpha", "r"]].tail(2).round(2)
                     n_items  alpha     r
        scale
        neuroticism        3   0.82  0.93
        openness           4   0.61  0.96
        """
        found, (columns, by_fold) = self.shortening, self._choice
        trial = found._setting.scale_trial()
        fair = trial.fair_figures(columns, by_fold)
        table = scale_table(trial, fair, columns, found.aims, found.has_outcome)
        table.index = trial.names
        if omega and len(self.q):
            # Omega moves with alpha, and pays what the choosing costs that.
            optimism = trial.figures(columns).columns()["alpha"] - table["alpha"]
            own = self.analysis().scales[_OMEGA].reindex(table.index).sub(optimism, axis=0)
            own.insert(0, "long_omega", self._long.scales["omega"])
            place = list(table).index("r")
            table = pd.concat([table.iloc[:, :place], own, table.iloc[:, place:]], axis=1)
        return table

    def analysis(self, survey: Survey | pd.DataFrame | None = None) -> ItemAnalysis:
        """The `item_analysis` of its scales, keyed as the long ones are. It has people's scores.

        Parameters
        ----------
        survey : Survey or DataFrame, optional
            New people, who need have answered only these items. By default those who were
            searched, whose figures the choice of items flatters.

        Returns
        -------
        ItemAnalysis

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> survey = sw.datasets.load("bfi")
        >>> form = sw.shorten(survey, subscales=sw.datasets.q_matrix("bfi")).form(15)
        >>> form.analysis(survey.responses[form.items].head(100)).scores.shape
        (100, 5)
        """
        q, turned = self.q, self._long.reversed
        reverse: Reverse = {
            scale: [item for item in turned[scale] if item in q.index] for scale in q.columns
        }
        if survey is None:
            return item_analysis(self._people.select(q.index.tolist()), q, reverse=reverse)
        return item_analysis(
            _coded_like(survey, self.survey.select(list(q.index))), q, reverse=reverse
        )

    def keyed_survey(self) -> Survey:
        """The searched rows with the reversed items turned, so that a model points as the sums do.

        Returns
        -------
        Survey
            Of the form's items, under the same names.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> short = sw.shorten(sw.datasets.load("bfi"), subscales=sw.datasets.q_matrix("bfi"))
        >>> short.form(items=["E1", "E4"]).keyed_survey().questions[0].text
        "Don't talk a lot (reversed)"
        """
        survey = _coded_like(self.survey, self.survey)
        turned = self._long.items["reversed"].reindex(self.items, fill_value=False).to_numpy(bool)
        highest = np.array([len(question.codes) - 1 for question in survey.questions], np.int8)
        answers = np.where(turned & (survey.answers >= 0), highest - survey.answers, survey.answers)
        pairs = zip(survey.questions, turned, strict=True)
        questions = tuple(_reversed(question) if turns else question for question, turns in pairs)
        return replace(survey, answers=answers, questions=questions)

    def correlations(self) -> pd.DataFrame:
        """How the scales correlate in this form and in the long one, on those who were searched.

        Returns
        -------
        DataFrame
            For each pair of scales: the `short` and the `long` sums' correlation.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> short = sw.shorten(sw.datasets.load("bfi"), subscales=sw.datasets.q_matrix("bfi"))
        >>> short.form(15).correlations().loc[("agreeableness", "extraversion"), "long"].round(2)
        np.float64(0.46)
        """
        short = self.analysis().correlations
        long, pairs = (
            self._long.correlations.loc[short.index, short.index],
            np.triu_indices(len(short), 1),
        )
        index = pd.MultiIndex.from_arrays(
            [short.index[side] for side in pairs], names=["scale", "other"]
        )
        return pd.DataFrame(
            {"short": short.to_numpy()[pairs], "long": long.to_numpy()[pairs]}, index
        )

    def fit_indices(self) -> pd.DataFrame:
        """The fit of one correlated factor for each scale, on those who were searched.

        The answers count as numbers, as in a confirmatory factor analysis by maximum likelihood.
        For graded items, use ``sw.QMatrixModel(form.q).fit(form.survey)``.

        Returns
        -------
        DataFrame
            The rows "short" and "long". The columns are the test of exact fit (`chi_square`, `df`
            and `p_value`); the comparative fit index `cfi` and the Tucker-Lewis index `tli`, which
            should be above 0.95; the root mean square error of approximation `rmsea`, which should
            be below 0.06; the typical residual correlation `srmr`; and the log-likelihood with its
            information criteria.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> form = sw.shorten(sw.datasets.load("lsat7")).form(4)
        >>> form.fit_indices()["df"].tolist()
        [2.0, 5.0]
        """
        rows = {}
        for name, q in {"short": self.q, "long": self._long.keys.abs()}.items():
            with warnings.catch_warnings():
                # What cannot be had is NaN in the table.
                warnings.simplefilter("ignore")
                fit = QMatrixModel(q[q.any(axis=1)], "normal").fit(self._people)
                rows[name] = fit.fit_indices()
        return pd.DataFrame(rows).T.astype(float).rename_axis("form")

    def score_table(self, scale: str | None = None) -> pd.DataFrame:
        """From a scale's short sum to the long sum, the trait, a T-score and a percentile.

        It rests on an item response model of the long scale, fitted to those who were searched.

        Parameters
        ----------
        scale : str, optional
            By default all the scales, one below the other.

        Returns
        -------
        DataFrame
            By the short `sum`, with reversed items turned: the expected `long_sum` and `trait`, the
            `t_score` (mean 50, SD 10), each with its error, and the sum's `percentile` and `share`.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> table = sw.shorten(sw.datasets.load("lsat7")).form(3).score_table("total")
        >>> table.index.tolist(), table["long_sum"].is_monotonic_increasing
        ([0, 1, 2, 3], True)
        """
        q, long = self.q, self._long
        if scale is None:
            return pd.concat({name: self.score_table(name) for name in q.columns}, names=["scale"])
        if scale not in q:
            raise ValueError(f"The form has no scale {scale!r}. Its scales: {quoted(q.columns)}.")
        members = self._people.select(long.keys.index[long.keys[scale] != 0].tolist())
        model = IRT().fit_survey(members, quiet=True)
        table = model.score_table(items=list(q.index[q[scale] == 1]), reverse=long.reversed[scale])
        # That model is not on show, so its trait may as well rise with the sum.
        table["trait"] *= np.sign(table["trait"].iloc[-1] - table["trait"].iloc[0]) or 1
        return table

    @property
    def _long(self) -> ItemAnalysis:
        self.shortening._setting.scale_trial()
        assert self.shortening.analysis is not None
        return self.shortening.analysis

    @property
    def _people(self) -> Survey:
        return with_known_outcome(self.shortening.survey)


def _reversed(question: Question) -> Question:
    pivot = question.codes[0] + question.codes[-1]
    codes = tuple(pivot - code for code in reversed(question.codes))
    return Question(question.name, f"{question.text} (reversed)", codes, question.labels[::-1])


def _coded_like(people: Survey | pd.DataFrame, model: Survey) -> Survey:
    """New answers on the scales of the searched questions, whose ends a reversal needs."""
    questions = tuple(question.whole() for question in model.questions)
    answers, index = encode(people, questions)
    if isinstance(people, Survey):
        return replace(people, answers=answers, questions=questions, given_columns=())
    return Survey(answers, questions, index)
