"""What follows a change of the state: the grid at once, and then the rest, the quickest first."""

from collections.abc import Callable
from functools import partial
from typing import Any

from sirt_core.irt import Progress
from sirt_widgets.kit.widget import action
from sirt_widgets.q_editor.exports import export_panel
from sirt_widgets.q_editor.history import CURRENT, START, History
from sirt_widgets.q_editor.panels import FITTED_TABS, OWN_TABS, grid_panel, shown_tab, tab_panel
from sirt_widgets.q_editor.pupils import pupil_panel, pupils_panel
from sirt_widgets.q_editor.review import Review, preview, review
from sirt_widgets.q_editor.state import FIT, PROPOSAL, PUPIL, SCALES, TAB, TEST
from sirt_widgets.q_editor.texts import Texts


class Refreshing(Texts):
    """The part of `QMatrixEditor` that keeps the view in step with the state."""

    def _alter(self, change: Callable[[History], History]) -> None:
        """The one place where the state changes."""
        with self.hold_sync():
            self._state = history = change(self._history)
            self._fits.pinned = {version.key for version in history.versions.values()}
            self._stop()
            for lane in (TEST, TAB, PUPIL):
                self._cancel(lane)
            self.set_trait("error", "")
            if not set(self.compared) <= set(history.versions):
                self.compared = [START, CURRENT]
            revision = self._design["revision"] + 1 if self._design else 0
            self._design = {"revision": revision, **grid_panel(history)}
            self._sum_up()
            self._refit(history, revision)
        # The browser has the grid by now, so an observer may wait for the fit.
        self.set_trait("revision", revision)

    def _begin(self, history: History) -> None:
        self._state, material = history, self._material
        items = history.design.grid.items
        with self.hold_sync():
            self._about = {
                "items": [{"name": item, "text": material.wording.get(item, "")} for item in items],
                "has_answers": material.has_answers,
                "notes": material.notes,
            }
            self._alter(lambda history: history)

    def _refit(self, history: History, revision: int) -> None:
        """Each step starts the next, and a newer edit cancels whichever is running."""
        label = "Refitting" if self._reviewed else "Fitting"
        label = label if self._material.has_answers else "Checking"

        def show_figures(figures: dict[str, Any] | None) -> None:
            """The new fit above the old cells, which stay marked as old until theirs arrive."""
            if figures and self._review and self._review["fit"]:
                early = {"fit": self._review["fit"] | figures, "figures_revision": revision}
                self._review = self._review | early
            self._in_turn(FIT, label, partial(review, self._fits, history), show_cells)

        def show_cells(reviewed: Review) -> None:
            self._reviewed = reviewed
            with self.hold_sync():
                self._review = {**reviewed.drawn, "revision": revision}
                self._fill_tab()

        self._in_turn(FIT, label, partial(preview, self._fits, history), show_figures)

    def _sum_up(self, change: object = None) -> None:
        if self._state is None:
            return
        work = partial(self._sums.panel, self._state, self.tab in OWN_TABS)
        self._in_background("Working", lambda _: work(), partial(self._show, "_scales"), SCALES)

    def _fill_tab(self, change: object = None) -> None:
        self._cancel(TAB)
        self._show_pupil()
        self._test_fit()
        if (reviewed := self._present_review()) is None:
            return
        history, revision = self._history, self._design["revision"]
        tab, fit = shown_tab(self.tab, reviewed.design), reviewed.fit

        def work(progress: Progress) -> tuple[object, dict[str, Any] | None]:
            has_pupils = tab == "class" and fit and self._material.has_answers
            pupils = (
                pupils_panel(fit.model, self._material.pupil_names) if fit and has_pupils else None
            )
            return tab_panel(tab, self._fits, history, progress), pupils

        def show(found: tuple[object, dict[str, Any] | None]) -> None:
            with self.hold_sync():
                self._tabs = {tab: {"revision": revision, "content": found[0]}}
                self._show("_pupils", found[1])

        if tab == "export":
            show((export_panel(reviewed, self._material, self._code({})), None))
        elif tab in FITTED_TABS:
            self._in_turn(TAB, "Working", work, show)

    def _test_fit(self) -> None:
        """It can't be stopped midway, so it takes no turn: the next click must not wait for it."""
        if (reviewed := self._present_review()) is None:
            return
        fit, is_asked, show = reviewed.fit, self.tab == "residuals", partial(self._show, "_indices")
        self._in_background(
            "Testing the fit", lambda _: fit.overall_test(is_asked) if fit else None, show, TEST
        )

    def _show_pupil(self, change: object = None) -> None:
        self._cancel(PUPIL)
        if (reviewed := self._present_review()) is None:
            return
        row, fit, show = self.pupil, reviewed.fit, partial(self._show, "_pupil")
        if row is not None and fit and shown_tab(self.tab, reviewed.design) == "class":
            names = self._material.pupil_names
            self._in_turn(PUPIL, "Working", lambda _: pupil_panel(fit.model, row, names), show)
        else:
            show(None)

    def _show(self, trait: str, content: dict[str, Any] | None) -> None:
        """An edit cancels the work for any earlier revision, so this is the present one's."""
        if content and self.trait_metadata(trait, "people") and trait not in self._withheld:
            self._withheld = [*self._withheld, trait]
        setattr(self, trait, content and {**content, "revision": self._design["revision"]})

    def _present_review(self) -> Review | None:
        is_present = self._review and self._review["revision"] == self._design["revision"]
        return self._reviewed if is_present else None

    @action
    def _stop(self) -> None:
        self._cancel(PROPOSAL)
        self._proposal = None
