"""The workbench's views: each is built when first needed, and linked to the others."""

from collections.abc import Mapping
from contextvars import copy_context
from typing import TYPE_CHECKING, Any

import anywidget
import traitlets

from sirt_core.survey.question import ItemName
from sirt_widgets.kit.background import STATE_LOCK
from sirt_widgets.kit.models import Cutoff
from sirt_widgets.kit.plain import Drawn
from sirt_widgets.kit.selection import SelectingWidget
from sirt_widgets.kit.widget import Widget, suggestion
from sirt_widgets.workbench.origin import Origin
from sirt_widgets.workbench.views import SHARED, VIEWS

if TYPE_CHECKING:
    from sirt_core.irt.model import ItemModel

TABS = ("overview", *VIEWS, "code")


class Tabs(SelectingWidget):
    """The part of `Workbench` that holds the model and the other widgets."""

    tab = traitlets.Unicode("overview").tag(sync=True)
    threshold = Cutoff()
    _tabs = Drawn()
    _ranking = anywidget.WidgetTrait().tag(sync=True)
    _curves = anywidget.WidgetTrait().tag(sync=True)
    _short_form = anywidget.WidgetTrait().tag(sync=True)
    _cutoff = anywidget.WidgetTrait().tag(sync=True)
    _neighbors = anywidget.WidgetTrait().tag(sync=True)
    _diagnostics = anywidget.WidgetTrait().tag(sync=True)
    _q_matrix = anywidget.WidgetTrait().tag(sync=True)

    def __init__(self, origin: Origin, **settings: Any) -> None:
        self._origin = origin
        # marimo opens a widget only on behalf of a cell, which it knows by a context variable.
        self._cell = copy_context()
        self._model: ItemModel | None = None
        self._given: dict[str, dict[str, Any]] = {}
        for name in [name for name in VIEWS if name in settings]:
            self._require(name)
            if not isinstance(given := settings.pop(name), Mapping):
                raise TypeError(f"{name} takes a dict of that view's settings, not {given!r}.")
            self._given[name] = {key: given[key] for key in given if key not in SHARED}
            settings = {key: given[key] for key in SHARED if key in given} | settings
        super().__init__(**settings)
        self._tabs = [{"name": name, "label": VIEWS[name].label} for name in self._possible()]
        self.observe(self._open, "tab")

    @property
    def model(self) -> "ItemModel":
        """The fitted model, which no view changes. On large data this waits for the fit."""
        if self._model is None:
            self._wait_for("fit")
        if self._model is None:
            raise ValueError("The workbench was closed before its model was fitted.")
        return self._model

    def _take(self, model: "ItemModel") -> None:
        self._model = model
        for name in self._given:
            self._view(name)
        self._open()

    def _open(self, change: object = None) -> None:
        if self._model is not None and self.tab in VIEWS:
            self._view(self.tab)

    def _view(self, name: str) -> Any:
        self._require(name)
        model = self.model
        with STATE_LOCK:
            if name not in self._built():
                if self._is_closed:
                    raise ValueError("This workbench is closed.")
                widget = self._cell.run(VIEWS[name].build, model, self._given.get(name, {}))
                for trait in filter(widget.has_trait, SHARED):
                    traitlets.link((self, trait), (widget, trait))
                self.set_trait(f"_{name}", widget)
            return self._built()[name]

    def _built(self) -> dict[str, Widget]:
        return {name: view for name in VIEWS if (view := getattr(self, f"_{name}")) is not None}

    def _possible(self) -> list[str]:
        return [name for name, view in VIEWS.items() if not view.obstacle(self._origin)]

    def _require(self, name: str) -> None:
        if obstacle := VIEWS[name].obstacle(self._origin):
            raise ValueError(obstacle)

    @traitlets.validate("tab")
    def _check_tab(self, proposal: Any) -> Any:
        if (tab := proposal.value) not in TABS:
            advice = f"{suggestion(tab, TABS)} The tabs are: {', '.join(TABS)}."
            raise traitlets.TraitError(f"There is no tab {tab!r}.{advice}")
        if tab in VIEWS and (obstacle := VIEWS[tab].obstacle(self._origin)):
            raise traitlets.TraitError(obstacle)
        return tab

    def _item_names(self) -> list[ItemName]:
        return [question.name for question in self._origin.questions]

    def _page_family(self) -> dict[str, Widget]:
        """Every view, less any whose work failed: that must not cost the page the others."""
        for name in self._possible():
            self._view(name)
        family = super()._page_family()
        failed = [f"root._{name}" for name in self._failed()]
        return {reference: view for reference, view in family.items() if reference not in failed}

    def _failed(self) -> list[str]:
        return [
            name
            for name, view in self._built().items()
            if any(lane.failure for lane in view._all_lanes())
        ]

    def _exported(self, include_people: bool) -> dict[str, Any]:
        return {f"_{name}": None for name in self._failed()}
