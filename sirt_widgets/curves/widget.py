"""Item curves to drag: a teaching toy with no data, and a view of each item of a fitted model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import traitlets
from traitlets import TraitError

from sirt_core.survey import ItemName
from sirt_core.words import counted
from sirt_widgets.curves.fitted import Fitted
from sirt_widgets.curves.scales import FittedScales, fitted_curves
from sirt_widgets.curves.shapes import (
    Shape,
    answer_count,
    checked_shape,
    is_nominal,
    table_row,
    toy_item,
)
from sirt_widgets.kit.models import require_fitted
from sirt_widgets.kit.plain import Drawn, plain
from sirt_widgets.kit.selection import SelectingWidget
from sirt_widgets.kit.widget import suggestion

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from sirt_core.irt.estimators import ItemModel

_MOST_ITEMS = 24


class ItemCurves(SelectingWidget):
    """Drag an item's curves: the chance of each answer at each level of the trait.

    Parameters
    ----------
    model : IRT or SupervisedIRT, optional
        A fitted model, which is never changed. Without one, the items are made up.
    **settings
        Any of the attributes below, which can also be read and assigned later.

    Attributes
    ----------
    curves : {"cumulative", "answers"}, default "cumulative"
        For graded items: draw the chance of an answer or a higher one, or that of each answer.
    items : list of dict
        With no model: a dict for each item, with any of `model` (such as "2pl" or "graded"),
        `discrimination` (how steep the curve is), `difficulty` (where it rises: a number, or one
        for each threshold) and `guessing` (its floor). An item whose answers have no order has
        `slope` and `intercept` instead, for each answer after the first.
    active : int
        With no model: the item that the sliders change, counted from 0.
    selection : list of str
        With a model: item names, of which the last is shown.
    moved : list of dict
        With a model: the curves that were moved, as in `[{"item": "sleep", "discrimination": 1}]`.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> sketch = sw.ItemCurves(items=[{"difficulty": -1}, {"discrimination": 2, "guessing": 0.2}])
    >>> sketch.item_parameters()
           model  discrimination  guessing  difficulty
    item
    Item 1   2pl             1.0       0.0        -1.0
    Item 2   3pl             2.0       0.2         0.0
    """

    _bundle = "item-curves"

    curves = traitlets.Enum(["cumulative", "answers"], "cumulative").tag(sync=True)
    items: traitlets.List[Shape] = traitlets.List(traitlets.Dict()).tag(sync=True)
    active = traitlets.CInt(0, min=0).tag(sync=True)
    moved: traitlets.List[Shape] = traitlets.List(traitlets.Dict()).tag(sync=True)
    _fit = Drawn()
    _evidence = Drawn()
    _most_items = traitlets.Int(_MOST_ITEMS).tag(sync=True)

    def __init__(self, model: ItemModel | None = None, **settings: object) -> None:
        self.model = model
        self._fitted = None if model is None else fitted_curves(require_fitted(model, "ItemCurves"))
        super().__init__(**settings)
        if self._fitted is not None:
            self._fit = self._fitted.for_browser()
            self.observe(self._send_evidence, "selection")
            self._send_evidence()

    def item_parameters(self) -> pd.DataFrame:
        """The parameters as the sliders have them now.

        Returns
        -------
        DataFrame
            By item, in the form that `IRT.from_parameters` takes.
        """
        import pandas as pd

        rows = [table_row(shape) for shape in self._shapes()]
        names = self._item_names()[: len(rows)] or [f"Item {k + 1}" for k in range(len(rows))]
        return pd.DataFrame(rows, index=pd.Index(names, name="item"))

    def figure(self) -> Figure:
        """The curves as they are now, and how much the items tell at each level of the trait.

        Returns
        -------
        matplotlib.figure.Figure
            Save it with `savefig`.
        """
        from sirt_widgets.curves.figure import fitted_chart, toy_chart
        from sirt_widgets.kit.paper_charts import on_paper

        if self._fitted is None:
            return on_paper(toy_chart(self.items, self.active, self.curves))
        place = self._place(self._fitted)
        chart = fitted_chart(self._fitted, self._shapes(), place, self.curves, with_ends=True)
        return on_paper(chart)

    def _shapes(self) -> list[Shape]:
        if self._fitted is None:
            return self.items
        shapes = list(self._fitted.shapes)
        for moved in self.moved:
            place = self._fitted.places[moved["item"]]
            shapes[place] = {key: moved.get(key, value) for key, value in shapes[place].items()}
        return shapes

    def _place(self, fitted: Fitted | FittedScales) -> int:
        return 0 if self.focused_item is None else fitted.places[self.focused_item]

    def _send_evidence(self, change: object = None) -> None:
        if fitted := self._fitted:
            place = self._place(fitted)
            self._evidence = {str(place): fitted.evidence(place)} if fitted.has_curve(place) else {}

    @traitlets.default("items")
    def _first_items(self) -> list[Shape]:
        return [] if self._fitted else [toy_item({"discrimination": 1.5})]

    @traitlets.validate("items")
    def _check_items(self, proposal: Any) -> list[Shape]:
        items = proposal.value
        if self._fitted and items:
            raise TraitError("With a model, choose items by `selection` and reshape by `moved`.")
        if not self._fitted and not 1 <= len(items) <= _MOST_ITEMS:
            raise TraitError(f"Give from 1 to {_MOST_ITEMS} items, not {len(items)}.")
        return [toy_item(item) for item in items]

    @traitlets.validate("active")
    def _check_active(self, proposal: Any) -> int:
        if proposal.value >= max(1, len(self.items)):
            raise TraitError(f"`active` counts from 0, and `items` holds {len(self.items)}.")
        return int(proposal.value)

    @traitlets.observe("items")
    def _keep_active(self, change: object) -> None:
        self.active = max(0, min(self.active, len(self.items) - 1))

    @traitlets.validate("moved")
    def _check_moved(self, proposal: Any) -> list[Shape]:
        checked = {}
        for given in proposal.value:
            name, fitted = plain(given.get("item")), self._fitted
            if not fitted or name not in fitted.places or not fitted.has_curve(fitted.places[name]):
                close = suggestion(name, self._item_names())
                raise TraitError(f"There is no fitted item {name!r} to move.{close}")
            before = fitted.shapes[fitted.places[name]]
            shape = checked_shape(given, before, "item")
            if answer_count(before | shape) != (count := answer_count(before)):
                needed = f"one difficulty for each of {count - 1} thresholds"
                if is_nominal(before):
                    needed = f"a slope and an intercept for each of its last {count - 1} answers"
                raise TraitError(f"{name!r} needs {needed}.")
            checked[name] = {"item": name, **shape}
        return list(checked.values())

    def _item_names(self) -> list[ItemName]:
        return list(self._fitted.places) if self._fitted else []

    def _summary(self) -> str:
        count = len(self._item_names() or self.items)
        return counted(count, "item" if self._fitted else "made-up item")

    def _arguments(self) -> dict[str, object]:
        return {"model": self.model} if self._fitted else {}

    def _exported(self, include_people: bool) -> dict[str, Any]:
        """With no Python to ask, a page needs every item's observed shares."""
        if (fitted := self._fitted) is None:
            return {}
        places = range(len(fitted.shapes))
        return {"_evidence": {str(place): fitted.evidence(place) for place in places}}
