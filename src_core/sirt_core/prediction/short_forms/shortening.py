"""`shorten`: the best form of each length, and what each costs on new people."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sirt_core.classical import Reverse
from sirt_core.prediction import arguments
from sirt_core.prediction.evaluation.study import fold_fits, given_survey
from sirt_core.prediction.model import SupervisedIRT
from sirt_core.prediction.parallel import Progress, run
from sirt_core.prediction.short_forms.aims import Aims
from sirt_core.prediction.short_forms.constraints import (
    Constraints,
    ItemNames,
    Quotas,
    Subscales,
    as_lists,
)
from sirt_core.prediction.short_forms.form import Form
from sirt_core.prediction.short_forms.preparation import prepared, study_of
from sirt_core.prediction.short_forms.recommendation import by_outcome, by_scales
from sirt_core.prediction.short_forms.results import SearchResults
from sirt_core.prediction.short_forms.scale_table import scale_table
from sirt_core.prediction.short_forms.setting import Choice, Fit, Setting
from sirt_core.survey import Survey, as_list, as_survey
from sirt_core.threads import threads_for

# Every length is tried up to here; longer ones are this many times the last.
EVERY_LENGTH_TO, GROWTH = 30, 1.4
# Authors like scales of one length, so those forms are tried too, up to this many items a scale.
EVEN_SCALES_TO = 8
# The weights along a trade-off. The scales give way to the outcome only when it weighs far more.
WEIGHTS = {
    "agreement": (0.0, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0),
    "outcome": (0.0, 0.25, 0.5, 0.75, 0.9, 0.97, 1.0),
}


@dataclass(frozen=True, eq=False, repr=False)
class Shortening(SearchResults):
    """The result of `shorten`. A column `x` comes with `x_low` and `x_high`, its 95% interval.

    Attributes
    ----------
    curve : DataFrame
        By length, the `items` chosen from all rows, and what to expect of them on new people.
        With an outcome: the `auc`, and its `loss` against the full form. With scales: the means
        of `alpha`, `r` and `r_corrected` (see `Form.scales`), `lowest_alpha` and `lowest_r`.
    frequency : DataFrame
        Items by lengths: the share of folds that chose the item.
    full : Series
        The `auc` and the mean `alpha` with every item, dropped ones too.
    length : int
        The recommended one: the shortest from which on every form can be trusted to meet the
        `aims`, or else the longest that is allowed.
    verdict : str
        Why that length, in a sentence or two.
    aims : Aims
        `max_loss`, `min_alpha`, `min_agreement`, `agreement_weight` and `outcome_weight`.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> sw.shorten(sw.datasets.load("lsat7")).curve.index.tolist()
    [1, 2, 3, 4, 5]
    """

    def form(
        self, length: int | None = None, *, items: ItemNames = None, threshold: float | None = None
    ) -> Form:
        """The recommended form, the best of a `length`, or one of exactly these `items`.

        Parameters
        ----------
        length : int, optional
            The number of items. By default the recommended one.
        items : list of str, optional
            Your own choice of items, in place of a length.
        threshold : float, optional
            Its cut-off, on the scale of its own model's `rule_scores`.

        Returns
        -------
        Form

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> sw.shorten(sw.datasets.load("lsat7")).form(3).items
        ['item2', 'item3', 'item4']
        """
        if length is not None and items is not None:
            raise ValueError("Give a length or items, not both.")
        full, trial, limits = self._setting.full, self._setting.trial, self._constraints
        if items is None:
            found = self._choice(self._allowed(length), self.aims)
            columns = found.final
        else:
            columns = self._columns(items)
            found = self._choice(len(columns), self.aims)
        by_fold = found.by_fold
        if trial and columns != found.final:
            by_fold = min(trial.fixed(columns), by_fold, key=lambda forms: trial.auc(forms).value)
        names = [limits.names[column] for column in columns]
        fit = full if names == limits.names else Fit(full.template, full.survey.select(names))
        choice = Choice(columns, found.by_fold)
        return Form(self, fit, choice, columns == found.final, threshold, by_fold)

    def trade_off(
        self,
        length: int | None = None,
        along: Literal["agreement", "outcome"] = "agreement",
        *,
        progress: Progress = False,
    ) -> pd.DataFrame:
        """The forms of one length that other weights would choose, and what each gives up.

        Parameters
        ----------
        length : int, optional
            By default the recommended one.
        along : "agreement" or "outcome"
            Which weight varies: from reliability to agreement with the long form, or from the
            scales to the AUC. The other stays as it is.
        progress : bool or callable, default False
            True shows a text bar during long work, and a function is called with (done, total).

        Returns
        -------
        DataFrame
            By weight, with the columns of `curve`. Take one by passing its weight to `search`.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> short = sw.shorten(sw.datasets.load("bfi"), subscales=sw.datasets.q_matrix("bfi"))
        >>> short.trade_off(15).loc[[0, 1], ["alpha", "r"]].round(2)
                          alpha     r
        agreement_weight
        0.0                0.71  0.89
        1.0                0.60  0.94
        """
        if along not in WEIGHTS:
            raise ValueError(f'along must be "agreement" or "outcome", not {along!r}.')
        setting, length, name = self._setting, self._allowed(length), f"{along}_weight"
        setting.scale_trial()
        if along == "outcome":
            setting.outcome_trial()
        weights = sorted({*WEIGHTS[along], getattr(self.aims, name)})

        def choice(weight: float) -> Choice:
            return self._choice(length, replace(self.aims, **{name: weight}))

        choices = run(choice, weights, len(weights), "Weighing", progress, 1)
        index = pd.Index(weights, float, name=name)
        return _table(setting, self._constraints, choices, index, progress)

    def search(
        self,
        keep: ItemNames = None,
        drop: ItemNames = None,
        *,
        max_loss: float | None = None,
        min_alpha: float | None = None,
        min_agreement: float | None = None,
        agreement_weight: float | None = None,
        outcome_weight: float | None = None,
        progress: Progress = True,
    ) -> Shortening:
        """The search again, on the same folds and quotas.

        Parameters
        ----------
        keep, drop : list of str, optional
            Items that are in every form, or in none. Those of before are not carried over.
        max_loss : float, optional
            How much AUC the recommended form may lose. This and the next four stay as they were
            unless given.
        min_alpha, min_agreement : float, optional
            The least alpha of each scale, and its least correlation with the long scale.
        agreement_weight : float, optional
            From 0, the most reliable scales, to 1, those that correlate most with the long ones.
        outcome_weight : float, optional
            From 0, for the scales alone, to 1, for the AUC alone.
        progress : bool or callable, default True
            True shows a text bar during long work. A function is called with (done, total) in its
            place.

        Returns
        -------
        Shortening

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> sw.shorten(sw.datasets.load("lsat7")).search(keep=["item5"]).form(1).items
        ['item5']
        """
        setting = self._setting
        given = {
            "max_loss": max_loss,
            "min_alpha": min_alpha,
            "min_agreement": min_agreement,
            "agreement_weight": agreement_weight,
            "outcome_weight": outcome_weight,
        }
        aims = replace(self.aims, **{name: own for name, own in given.items() if own is not None})
        return _search(setting, setting.constraints(keep, drop), aims, progress)

    def _allowed(self, length: int | None) -> int:
        length, limits = self.length if length is None else length, self._constraints
        return arguments.whole("length", length, limits.shortest, limits.longest)

    def _choice(self, length: int, aims: Aims) -> Choice:
        """The search's form of any length."""
        limits, lengths = self._constraints, self.curve.index.tolist()
        if not limits.shortest <= length <= limits.longest:
            limits, lengths = Constraints(limits.names, None, None, None, None), [length]
        elif length not in lengths:
            lengths = [*(tried for tried in lengths if tried < length), length]
        return self._setting.choices(limits, aims, lengths)[lengths.index(length)]


def shorten(
    X: Survey | SupervisedIRT | pd.DataFrame | ArrayLike,
    y: Survey | ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    *,
    weight_kind: str = "sampling",
    keep: ItemNames = None,
    drop: ItemNames = None,
    subscales: Subscales = None,
    quotas: Quotas = None,
    reverse: Reverse = "auto",
    agreement_weight: float = Aims.agreement_weight,
    outcome_weight: float = Aims.outcome_weight,
    min_alpha: float = Aims.min_alpha,
    min_agreement: float = Aims.min_agreement,
    max_loss: float = Aims.max_loss,
    holdout: float = 0.0,
    n_folds: int = 5,
    seed: int = 0,
    progress: Progress = True,
    n_jobs: int | None = None,
) -> Shortening:
    """Find short forms that measure the scales and predict any outcome, and cross-validate them.

    Parameters
    ----------
    X : Survey, DataFrame, array or SupervisedIRT
        The answers, with a row for each person. A fitted model brings its people and settings.
    y : array-like or Survey, optional
        Each person's outcome, if there is one. By default the survey's own. After a model, it may
        be the survey to search.
    sample_weight : array-like, optional
        A weight for each row. Without it, a survey keeps its own weights and their kind.
    weight_kind : {"sampling", "frequency"}, default "sampling"
        Say "frequency" if each weight counts identical rows.
    keep, drop : list of str, optional
        Items that are in every form, or in none.
    subscales : dict or DataFrame, optional
        The items of each scale, or a Q-matrix. By default those of the model, if it has any. With
        neither subscales nor an outcome, all the items make one scale.
    quotas : int, (least, most) or dict, optional
        The least number of items, or a range, for all subscales or by name. By default 1.
    reverse : "auto", list or dict, default "auto"
        The reverse-keyed items, or those of each scale. "auto" finds the items that run against
        most of their scale, and `[]` reverses none.
    agreement_weight : float, default 0.5
        From 0, the most reliable scales, to 1, those that correlate most with the long ones.
    outcome_weight : float, default 0.5
        With scales and an outcome: from 0, for the scales alone, to 1, for the AUC alone. That is
        the area under the ROC curve: how often a positive person scores above a negative one.
    min_alpha, min_agreement : float, default 0.7 and 0.9
        What each scale of the recommended form must reach: its alpha, unless that is within 0.05
        of the long scale's, and its correlation with the long scale.
    max_loss : float, default 0.01
        How much AUC the recommended form may lose against the full one. The fewer the people, the
        longer the form for which they can show that.
    holdout : float, default 0
        A share of the people that nothing sees until `holdout_accuracy` or `holdout_scales`.
    n_folds : int, default 5
        Into how many parts cross-validation splits the people.
    seed : int, default 0
        The same seed gives the same result.
    progress : bool or callable, default True
        True shows a text bar during long work. A function is called with (done, total) in its
        place.
    n_jobs : int, optional
        How many processes share the work, through joblib. By default one.

    Returns
    -------
    Shortening
        Its `curve` has the best items and their figures at each length, and `form()` gives the
        recommended form.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> survey, q = sw.datasets.load("bfi"), sw.datasets.q_matrix("bfi")
    >>> form = sw.shorten(survey, subscales=q, quotas=3).form(15)
    >>> form.scales()["n_items"].tolist()
    [3, 3, 3, 3, 3]
    """
    aims = Aims(max_loss, min_alpha, min_agreement, agreement_weight, outcome_weight)
    if hasattr(X, "fit") and hasattr(X, "get_params"):
        data, y = (y, None) if isinstance(y, Survey) else (None, y)
        given = given_survey(X, data, y, sample_weight, weight_kind)
        study = study_of(cast(SupervisedIRT, X), given)
        subscales = _scales_of(X) if subscales is None else subscales
    else:
        study = study_of(None, as_survey(X, y, sample_weight, weight_kind))
    # An item that `read_survey` reversed still answers to its column's name.
    now = {q.column: q.name for q in study[1].questions if q.column not in study[1].items}
    lists = {
        name: [now.get(item, item) for item in own] for name, own in as_lists(subscales).items()
    }
    keep, drop = ([] if names is None else as_list(names) for names in (keep, drop))
    # Made here too, so that a mistake shows before the slow work.
    Constraints(study[1].items, keep, drop, lists, quotas)
    known = fold_fits(X, study[1])
    with threads_for(study[1].answers.size):
        setting = prepared(
            study, known, lists, quotas, reverse, holdout, n_folds, seed, progress, n_jobs
        )
        return _search(setting, setting.constraints(keep, drop), aims, progress)


def _scales_of(model: object) -> Subscales:
    return getattr(model, "q_", getattr(model, "q", None))


def _search(setting: Setting, limits: Constraints, aims: Aims, progress: Progress) -> Shortening:
    names, lengths = limits.names, _lengths(limits, len(setting.subscales))
    index, choices = (
        pd.Index(lengths, name="length"),
        setting.choices(limits, aims, lengths, progress),
    )
    curve = _table(setting, limits, choices, index, progress)
    shares = [
        np.bincount(np.concatenate(forms), None, len(names)) / len(forms) for _, forms in choices
    ]
    frequency = pd.DataFrame(np.transpose(shares), pd.Index(names, name="item"), index)
    everything = tuple(range(len(names)))
    whole = Choice(everything, [everything] * setting.n_folds)
    full = pd.Series(setting.figures(whole, setting.counted(limits))).filter(regex="^auc|^alpha")

    reasons = []
    # Each kind of limit holds, unless the search is told to give its subject no weight.
    if setting.trial and (aims.outcome_weight > 0 or not setting.scales):
        reasons.append(by_outcome(curve, full, aims.max_loss))
    if (scales := setting.scales) and (aims.outcome_weight < 1 or not setting.trial):
        sound = [
            scale_table(scales, scales.fair_figures(*each), each.final, aims, False)["sound"]
            for each in choices
        ]
        table = pd.DataFrame(np.array(sound), index, scales.names)
        reasons.append(by_scales(table.loc[:, setting.counted(limits)], aims))
    length = max(length for length, _ in reasons)
    verdict = " ".join(reason for _, reason in sorted(reasons, key=lambda each: -each[0]))
    notes = (*setting.notes, verdict)
    return Shortening(curve, frequency, full, length, verdict, aims, notes, setting, limits)


def _lengths(limits: Constraints, n_scales: int) -> list[int]:
    lengths = [limits.shortest]
    while (last := lengths[-1]) < limits.longest:
        lengths.append(
            min(last + 1 if last < EVERY_LENGTH_TO else round(last * GROWTH), limits.longest)
        )
    even = (n_scales * each for each in range(1, EVEN_SCALES_TO + 1))
    return sorted({*lengths, *(each for each in even if limits.shortest < each < limits.longest)})


def _table(
    setting: Setting,
    limits: Constraints,
    choices: list[Choice],
    index: pd.Index,
    progress: Progress = False,
) -> pd.DataFrame:
    if setting.trial:
        setting.trial.prepare([choice.by_fold for choice in choices], progress)
    counted = setting.counted(limits)
    table = pd.DataFrame([setting.figures(choice, counted) for choice in choices], index)
    forms = [tuple(limits.names[item] for item in choice.final) for choice in choices]
    return table.assign(items=pd.Series(forms, index))
