"""The ranking's short-form mode: the search, the ticked form, and the holdout."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd
import traitlets

from sirt_core.survey import ItemName, Survey
from sirt_widgets.kit.background import Job
from sirt_widgets.kit.models import Cutoff
from sirt_widgets.kit.plain import Drawn, plain
from sirt_widgets.kit.selection import ItemNames, SelectingWidget
from sirt_widgets.kit.widget import Keywords, action
from sirt_widgets.ranking.lengths import LONGEST_SHEET, drawn_curve, drawn_form, drawn_trade_offs

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from sirt_core.classical import Reverse
    from sirt_core.prediction import Form, Quotas, Shortening, Subscales, SupervisedIRT

_BY_POINTS = "These are the AUCs of scorecards, as on the scoring sheet, not of the model’s rule."

# What a user picks by hand, and Undo brings back.
PICKS = ("ticked", "keep", "drop")
# A move along a trade-off changes one of these, and the ticks.
WEIGHTS = ("agreement_weight", "outcome_weight")
# What the search depends on.
SEARCH = ("keep", "drop", "max_loss", "min_alpha", "min_agreement", *WEIGHTS, "holdout")


def _report(job: Job, done: int, total: int) -> None:
    # A search whose forms were all scored before has nothing to count.
    job.report(done / total if total else None)


class _Ticks(ItemNames):
    allow_none = True

    def make_dynamic_default(self) -> Any:
        return None


class FormPicking(SelectingWidget):
    """A search for short forms, and the form that is ticked."""

    ticked = _Ticks()
    keep = ItemNames()
    drop = ItemNames()
    max_loss = traitlets.Float(0.01, min=0, max=0.5).tag(sync=True)
    min_alpha = traitlets.Float(0.7, min=0, max=1).tag(sync=True)
    min_agreement = traitlets.Float(0.9, min=0, max=1).tag(sync=True)
    agreement_weight = traitlets.Float(0.5, min=0, max=1).tag(sync=True)
    outcome_weight = traitlets.Float(0.5, min=0, max=1).tag(sync=True)
    holdout = traitlets.Float(0.0, min=0, max=0.5).tag(sync=True)
    holdout_seen = traitlets.Bool(False).tag(sync=True)
    threshold = Cutoff()

    _curve = Drawn()
    _form = Drawn()
    _trade_offs = Drawn()
    _sheet = Drawn()
    _checks = Drawn()
    _can_undo = traitlets.Bool(False).tag(sync=True)

    def __init__(
        self,
        subscales: Subscales = None,
        quotas: Quotas = None,
        reverse: Reverse | None = None,
        **settings: Any,
    ) -> None:
        if subscales is not None:
            from sirt_core.prediction import as_lists

            subscales = as_lists(subscales)
        given = {"subscales": subscales, "quotas": quotas, "reverse": reverse}
        self._limits = {name: plain(value) for name, value in given.items() if value is not None}
        self._found: Shortening | None = None
        self._last_form: Form | None = None
        self._weighed: tuple[Shortening, int] | None = None
        self._asked: dict[str, Any] | None = None
        self._searched: dict[str, Any] = {}
        super().__init__(**settings)
        self.observe(lambda change: self.set_trait("holdout_seen", True), "holdout")
        self.observe(self._search, SEARCH)
        self.observe(self._score, PICKS)
        self.observe(self._describe_sheet, "threshold")
        self._picked = [self._picks()]
        self._is_taken = False
        self.observe(self._remember, [*PICKS, *WEIGHTS])

    def shortening(self) -> Shortening:
        """The search for short forms, under the present pins and bans. It waits for it.

        Returns
        -------
        Shortening
            As from `shorten`. Its `curve` has the best items and their figures at each length.
        """
        if self._source() is None:
            raise ValueError(
                "A short form needs people's answers, and the model was saved without them. "
                "Fit it again, or save it with include_people=True."
            )
        self._search(needed=True)
        self._wait_for("search")
        assert self._found is not None
        return self._found

    def form(self) -> Form:
        """The ticked form, or else the recommended one, at the cut-off `threshold`.

        Returns
        -------
        Form
            With its `items`, its `model()` and its `scoring_sheet()`.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> picker = sw.ShortFormPicker(sw.datasets.load("lsat7"), keep=["item5"])
        >>> picker.take(3)
        >>> picker.form().items
        ['item2', 'item3', 'item5']
        """
        return self._form_at(self.threshold)

    def accuracy(self) -> pd.Series[float]:
        """What to expect of the ticked form on new people, as on the screen and in the report.

        Returns
        -------
        Series
            With an outcome: the `auc` (how often a positive person scores above a negative one),
            and its `loss` against the full form. With scales: the mean `alpha`, and the mean
            correlation `r` with the long scales. `x_low` to `x_high` is a 95% interval.
        """
        return self.form().accuracy()

    def check_holdout(self) -> pd.Series[float]:
        """Test the ticked form on those whom `holdout` set aside. Ask once, when it is settled.

        Returns
        -------
        Series
            The figures of `accuracy`. Its `name` says whether the test is still a fair one.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> picker = sw.ShortFormPicker(sw.datasets.load("lsat7"), holdout=0.25)
        >>> picker.check_holdout().name
        'untouched test'
        """
        if not self.holdout:
            raise ValueError("No one is set aside. Start with a holdout, such as holdout=0.25.")
        self.shortening()
        self._check()
        self._wait_for("check")
        if self.holdout_seen:
            return self._checked.rename("not a fair test: these people were on show before")
        if self._checks[0]["items"] != self._items():
            return self._checked.rename("not a fair test: another form was checked first")
        return self._checked.rename("untouched test")

    def _form_figure(self) -> Figure:
        from sirt_widgets.kit.paper_charts import on_paper
        from sirt_widgets.ranking.length_figure import length_chart

        self.shortening()
        if self._items():
            self._wait_for("form")
        if "trade_offs" in self._lanes:
            self._wait_for("trade_offs")
        return on_paper(length_chart(self._curve, self._form, self._trade_offs))

    def take(self, length: int) -> None:
        """Tick the best form of some length.

        Parameters
        ----------
        length : int
            The number of questions.
        """
        self.ticked = self.shortening().form(length).items

    def settings(self) -> Keywords:
        """The settings that differ from their defaults, and any subscales, quotas and keys.

        Returns
        -------
        dict
            Keywords for the call that makes the widget.
        """
        return super().settings() | self._limits

    @traitlets.validate("ticked", "keep", "drop")
    def _check_items(self, proposal: Any) -> Any:
        name, names = proposal.trait.name, set(proposal.value or ())
        other = {"keep": "drop", "drop": "keep"}.get(name)
        if other and (both := names.intersection(getattr(self, other))):
            raise traitlets.TraitError(f"{sorted(both, key=str)} can't be both kept and dropped.")
        useless = [item for item in self._useless() if item in names]
        if useless and name != "drop":
            raise traitlets.TraitError(f"{useless} can't be in a form: no two answers differ.")
        return proposal.value

    def _source(self) -> SupervisedIRT | Survey | None:
        """What is shortened, or None if it has no people."""
        raise NotImplementedError

    def _useless(self) -> list[ItemName]:
        """The items that everyone answered alike."""
        raise NotImplementedError

    def _is_on_show(self) -> bool:
        return True

    def _own_notes(self) -> list[str]:
        return []

    def _items(self) -> list[ItemName]:
        """The form in the questionnaire's order: ticks and pins, less bans."""
        ticked = self._curve["recommended"] if self.ticked is None else self.ticked
        chosen = {*ticked, *self.keep} - set(self.drop)
        return [name for name in self._item_names() if name in chosen]

    def _form_at(self, threshold: float | None) -> Form:
        self.shortening()
        return self._ticked_form().cut_at(threshold)

    def _ticked_form(self) -> Form:
        """One object while the ticks stand, so that its model is fitted once for all who ask."""
        assert self._found is not None
        items, form = self._some_items(), self._last_form
        if form is None or form.shortening is not self._found or set(form.items) != set(items):
            self._last_form = form = self._found.form(items=items)
        return form

    def _length(self) -> int | None:
        """That of `form()`: 0 if there is no form, and None until that is known."""
        search = self._lanes.get("search")
        if search is None or search.job is not None:
            return None
        return 0 if search.failure or self._curve is None else len(self._items())

    def _some_items(self) -> list[ItemName]:
        if not (items := self._items()):
            raise ValueError("No question is ticked.")
        return items

    def _search(self, change: Any = None, needed: bool = False) -> None:
        asked = {name: getattr(self, name) for name in SEARCH}
        wanted = needed or self._is_on_show() or self.holdout or self._asked is not None
        if not wanted or asked == self._asked or (source := self._source()) is None:
            return
        self._asked = asked
        if asked["holdout"] != self._searched.get("holdout"):
            for lane in ("form", "trade_offs", "sheet", "check"):
                self._cancel(lane)
            self._found = self._curve = self._form = self._sheet = self._checks = None
            self._trade_offs = None
        earlier, useless, limits = self._found, self._useless(), self._limits

        def work(job: Job) -> Shortening:
            from sirt_core.prediction import shorten

            progress = partial(_report, job)
            choices: dict[str, Any] = asked | {"drop": [*asked["drop"], *useless]}
            holdout = choices.pop("holdout")
            if earlier is None:
                return shorten(source, holdout=holdout, progress=progress, **choices, **limits)
            return earlier.search(progress=progress, **choices)

        def done(found: Shortening) -> None:
            self._found, self._searched = found, asked
            notes = [note for note in found.notes if note != found.verdict]
            notes += self._own_notes()
            self._curve = drawn_curve(found) | {"notes": notes, "verdict": found.verdict}
            self._score()
            if earlier is None:
                self._on_split(found)

        self._in_background("Searching for short forms", work, done, "search")

    def _on_split(self, found: Shortening) -> None:
        """Called when it is known who is set aside."""

    def _score(self, change: Any = None) -> None:
        if (found := self._found) is None:
            return
        self._describe_sheet()
        self._weigh(found, len(self._items()))
        if not self._items():
            self._cancel("form")
            self._form = None
            return
        form, names = self._ticked_form(), self._item_names()

        def work(job: Job) -> dict[str, Any]:
            length = min(found.curve.index, key=lambda tried: abs(tried - len(form)))
            return drawn_form(form) | {"chosen": found.frequency[length].reindex(names)}

        self._in_background(
            "Scoring the form", work, lambda form: self.set_trait("_form", form), "form"
        )

    def _weigh(self, found: Shortening, length: int) -> None:
        if found.analysis is None or self._weighed == (found, length):
            return
        self._weighed = found, length
        self._in_background(
            "Weighing the trade-off",
            lambda job: drawn_trade_offs(found, length, partial(_report, job)),
            lambda drawn: self.set_trait("_trade_offs", drawn),
            "trade_offs",
        )

    def _describe_sheet(self, change: Any = None) -> None:
        predicts = self._found is not None and self._found.has_outcome
        if not (predicts and 0 < len(self._items()) <= LONGEST_SHEET):
            self._cancel("sheet")
            self._sheet = None
            return
        form = self._ticked_form().cut_at(self.threshold)

        def work(job: Job) -> list[str]:
            try:
                sheet = form.scoring_sheet()
            except ValueError as refusal:
                # The form and its accuracy are of use without a sheet.
                return [str(refusal)]
            return [*sheet.instructions(), sheet.decisions()]

        self._in_background(
            "Making the sheet", work, lambda lines: self.set_trait("_sheet", lines), "sheet"
        )

    @action
    def _take(self, length: int) -> None:
        """Like `take`, but a click must not wait: it uses the curve that is on show."""
        if self._found is None or (items := self._found.form(length).items) == self.ticked:
            return
        if self._is_taken:
            # A drag passes many lengths, and is one step to undo.
            self._picked.pop()
        steps = len(self._picked)
        self.ticked = items
        self._is_taken = len(self._picked) > steps

    @action
    def _undo(self) -> None:
        if len(self._picked) > 1:
            self._picked.pop()
            with self.hold_sync(), self.hold_trait_notifications():
                for name, value in self._picked[-1].items():
                    self.set_trait(name, value)

    def _picks(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in (*PICKS, *WEIGHTS)}

    def _remember(self, change: Any) -> None:
        if (picks := self._picks()) != self._picked[-1]:
            self._picked.append(picks)
        self._is_taken, self._can_undo = False, len(self._picked) > 1

    @action
    def _check(self) -> None:
        if (found := self._found) is None:
            return
        items = self._some_items()

        def done(accuracy: pd.Series[float]) -> None:
            self._checked = accuracy
            looks = self._checks or []
            if all(look["items"] != items for look in looks):
                self._checks = [*looks, {**accuracy, "items": items}]

        self._in_background("Checking", lambda job: found.holdout_accuracy(items), done, "check")


class ShortFormWidget(FormPicking):
    """The part of `InformativenessRanking` that makes a short form."""

    model: SupervisedIRT

    mode = traitlets.Enum(["ranking", "short_form"], "ranking").tag(sync=True)
    switch = traitlets.Bool(True).tag(sync=True)

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.observe(self._search, "mode")

    def _source(self) -> SupervisedIRT | None:
        return None if self.model.survey_ is None else self.model

    def _useless(self) -> list[ItemName]:
        return [question.name for question in self.model.set_aside_]

    def _is_on_show(self) -> bool:
        return bool(self.mode == "short_form")

    def _own_notes(self) -> list[str]:
        return [_BY_POINTS] * (self.model.rule != "scorecard")
