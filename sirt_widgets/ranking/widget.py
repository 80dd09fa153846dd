"""Questions ranked by how well their answers tell the outcome's classes apart."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd
import traitlets

from sirt_core.survey import ItemName
from sirt_widgets.kit.background import Job
from sirt_widgets.kit.listing import first_rows
from sirt_widgets.kit.models import outcome_of, require_fitted, wording_of
from sirt_widgets.kit.plain import Drawn
from sirt_widgets.kit.trait_ends import trait_ends
from sirt_widgets.kit.widget import action
from sirt_widgets.ranking.rows import (
    arranged,
    browser_rows,
    ranking_table,
    scale_order,
    with_intervals,
)
from sirt_widgets.ranking.scales import drawn_effects, drawn_scales
from sirt_widgets.ranking.short_form import ShortFormWidget

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from sirt_core.prediction import Shortening, SupervisedIRT

_ROWS_IN_PICTURE = 12
# Up to this size, and with the quick solver, resampling starts unasked.
_FEW_ANSWERS, _FEW_ITEMS = 50_000, 30


class InformativenessRanking(ShortFormWidget):
    """Rank the questions by how well they tell an outcome's two classes apart.

    Each question has a bar, with its direction and each class's answers. In short-form mode the
    widget shows accuracy by length, and makes a form of the ticked questions.

    Parameters
    ----------
    model : SupervisedIRT
        A fitted model. It is never changed.
    **settings
        `subscales`, `quotas` and `reverse`, as in `shorten`. Also any of the attributes below,
        which can be read and assigned later.

    Attributes
    ----------
    selection : list of str
        The names of the selected items. The last is in focus.
    measure : {"ks", "kl"}, default "ks"
        "ks" (Kolmogorov-Smirnov) is the largest gap between the classes in the share who give some
        answer or a higher one. "kl" (Kullback-Leibler) favors rare answers.
    sort : {"informativeness", "through_trait", "direct", "questionnaire"}
        By the measure, by the part of the gap that the trait does or does not explain, or as asked.
    search : str
        Words that an item's name or wording must hold for it to be listed.
    by_scale : bool, default True
        In a model with several scales, whether the questions are grouped by scale.
    intervals : bool or None
        Whether to resample the people for 95% intervals. None does so on small data, once shown.
    mode : {"ranking", "short_form"}, default "ranking"
        Which view is shown.
    switch : bool, default True
        False hides the buttons that change the mode.
    ticked : list of str or None
        The items of the short form. None follows the recommended one.
    keep, drop : list of str
        The pinned and the banned items. They overrule `ticked`.
    max_loss : float, default 0.01
        How much area under the ROC curve (AUC) the recommended form may lose against the full one.
    agreement_weight, outcome_weight, min_alpha, min_agreement : float
        With scales, as in `shorten`.
    threshold : float or None
        The cut-off on the short form's scores. None is the tuned one.
    holdout : float, default 0
        The share of the people to keep out of the search and the ranking, for `check_holdout`.
    holdout_seen : bool
        Whether results that count those people have been on show, so that their test is not a fair
        one. Any change of `holdout` sets it.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> model = sw.SupervisedIRT().fit(sw.datasets.load("phq9"))
    >>> ranking = sw.InformativenessRanking(model, selection=["down"])
    >>> ranking.table()[["ks", "rank", "selected"]].head(3).round(2)
                ks  rank  selected
    item
    down      0.39     1      True
    interest  0.32     2     False
    tired     0.31     3     False
    """

    _bundle = "informativeness-ranking"

    measure = traitlets.CaselessStrEnum(["ks", "kl"], "ks").tag(sync=True)
    sort = traitlets.Enum(
        ["informativeness", "through_trait", "direct", "questionnaire"], "informativeness"
    ).tag(sync=True)
    search = traitlets.Unicode().tag(sync=True)
    by_scale = traitlets.Bool(True).tag(sync=True)
    intervals = traitlets.Bool(None, allow_none=True).tag(sync=True)
    _people = Drawn()
    _rows = Drawn()
    _outcome = Drawn()
    _ends = Drawn()
    _scales = Drawn()
    _effects = Drawn()

    def __init__(self, model: SupervisedIRT, **settings: object) -> None:
        self.model = require_fitted(model, "InformativenessRanking", supervised=True)
        self._table = ranking_table(model)
        self._names = self._table.index.tolist()
        super().__init__(**settings)
        with self.hold_sync():
            self._outcome, self._people = outcome_of(model), _crowd(model)
            if self.holdout and model.survey_ is not None:
                # Not even for a moment may the bars come from people who are to be set aside.
                self._ranked, self._resampled, self._rows = model, True, []
            else:
                self._rank(model)
        self.observe(self._follow_intervals, "intervals")
        self._search()

    def table(self) -> pd.DataFrame:
        """The questions that are listed now, in their order.

        Returns
        -------
        DataFrame
            By item: the columns of `SupervisedIRT.informativeness`, its `rank`, and whether it is
            `selected`. With `intervals`, and after `wait`, `ks_low` to `ks_high` is a 95% interval,
            and `ks_rank_low` to `ks_rank_high` that of the rank; likewise for `kl`.
        """
        if self.holdout:
            self.wait()
        scales = scale_order(self._ranked, self.sort) if self.by_scale else ()
        table = arranged(self._table, self.measure, self.sort, self.search, scales)
        return table.assign(selected=table.index.isin(self.selection))

    def figure(self, top: int = 25) -> Figure:
        """The ranking's bars or, in short-form mode, the accuracy by length.

        Parameters
        ----------
        top : int, default 25
            How many of the listed questions to draw.

        Returns
        -------
        matplotlib.figure.Figure
            Save it with `savefig`.
        """
        from sirt_widgets.kit.paper_charts import on_paper
        from sirt_widgets.ranking.figure import ranking_chart

        if self.mode == "short_form" and self._people != "none":
            return self._form_figure()
        rows, groups = first_rows(self.table(), top), self._outcome["labels"]
        chart = ranking_chart(
            rows, len(self._table), self.measure, groups, self.selection, wording_of(self.model)
        )
        return on_paper(chart)

    def _rank(self, model: SupervisedIRT) -> None:
        self._ranked, self._resampled = model, False
        self._cancel("intervals")
        self._show_rows(ranking_table(model).reindex(self._names))
        if model.traits_:
            self._scales, self._effects = drawn_scales(model), None
            show = partial(self.set_trait, "_effects")
            self._in_background(
                "Testing the scales", lambda _: drawn_effects(model), show, "scales"
            )
        if self.intervals:
            self._resample()

    def _show_rows(self, table: pd.DataFrame) -> None:
        self._table, self._rows = table, browser_rows(self._ranked, table)
        self._ends = trait_ends(self._ranked)

    def _on_split(self, found: Shortening) -> None:
        """Rank without the holdout: it would not be untouched if the bars came from it."""
        from sklearn.base import clone

        if self.holdout:
            refit = partial(clone(self.model).fit_survey, found.survey, quiet=True)
            self._in_background("Ranking", lambda job: refit(), self._rank, "rank")
        elif not self._rows or "rank" in self._lanes:
            self._cancel("rank")
            self._rank(self.model)

    def _follow_intervals(self, change: Any) -> None:
        if self.intervals:
            self._resample()
        elif self.intervals is False and self._rows:
            self._rank(self._ranked)

    @action
    def _resample(self) -> None:
        if self._resampled:
            return
        self._resampled, model, table = True, self._ranked, self._table

        def work(job: Job) -> pd.DataFrame:
            found = model.informativeness_intervals(progress=lambda done, of: job.report(done / of))
            return with_intervals(table, found)

        self._in_background("Resampling for intervals", work, self._show_rows, "intervals")

    def _picture(self) -> Figure | None:
        searching = self._asked is not None and (self.mode == "short_form" or self.holdout)
        return None if searching and not self._is_ready_soon() else self.figure(_ROWS_IN_PICTURE)

    def _item_names(self) -> list[ItemName]:
        return self._names

    def _summary(self) -> str:
        return f"{len(self._table)} items"

    def _arguments(self) -> dict[str, object]:
        return {"model": self.model}


def _crowd(model: SupervisedIRT) -> str:
    if model.survey_ is None:
        return "none"
    small = model.survey_.answers.size <= _FEW_ANSWERS and len(model.questions_) <= _FEW_ITEMS
    return "few" if small and model.solver == "newton" and not model.traits_ else "many"
