"""Which items work differently in some group, and what that does to scores."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd
import traitlets

from sirt_core.bq import QLike
from sirt_core.fairness import MIN_SIZE, Dif, accuracy_by_group, dif, read_groups, usable_columns
from sirt_core.survey import AnswerTable, ColumnOrValues, ItemName, PerPerson, Survey
from sirt_widgets.fairness.drawn import drawn, leading_first
from sirt_widgets.kit.background import STATE_LOCK, Job
from sirt_widgets.kit.plain import Drawn, plain
from sirt_widgets.kit.selection import ItemNames, SelectingWidget
from sirt_widgets.kit.source import Source, variable_for, written
from sirt_widgets.kit.widget import Keywords, action

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class FairnessExplorer(SelectingWidget):
    """See which items work differently in some group, and what that does to the total score.

    An item is flagged if people with the same level of the trait answer it differently in some
    group. That is differential item functioning, as `dif` tests it.

    Parameters
    ----------
    survey : Survey or DataFrame
        The answers, with a row for each person.
    group : str or array-like, optional
        A column's name, or a value for each row. By default the first column of
        `survey.background` with groups that are large enough.
    q : DataFrame, dict or path, optional
        Which items make each scale. By default all items make one.
    reference : label, optional
        The group to compare the others with. It holds for the first `group` only.
    min_size : float, default 0.1
        A significant item is flagged only if the groups differ by this many standard deviations of
        its points.
    **settings
        Any of the attributes below, which can also be read and assigned later.

    Attributes
    ----------
    group : str or None
        The column that forms the groups, or None if values were given.
    anchors : list of str
        The items that are taken to work alike in all groups. A scale with none gets those of `dif`.
    cutoff : float or None
        A total score, for every scale. None is the one that half of the people reach.
    selection : list of str
        Item names. The last one's curves and scale are shown.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> survey = sw.datasets.load("bfi").select(["N1", "N2", "N3", "N4", "N5"])
    >>> explorer = sw.FairnessExplorer(survey, group="gender", cutoff=20)
    >>> explorer.result.flagged
    ['N1', 'N4', 'N5']
    >>> explorer.cutoff_table()["reaching"].round(2)
    scale      group
    All items  Male      0.22
               Female    0.32
    Name: reaching, dtype: float64
    """

    _bundle = "fairness-explorer"

    group = traitlets.Any().tag(sync=True)
    anchors = ItemNames()
    cutoff = traitlets.Float(None, allow_none=True).tag(sync=True)
    _columns = Drawn()
    _shown = Drawn()
    _cuts = Drawn()

    def __init__(
        self,
        survey: AnswerTable,
        group: ColumnOrValues = None,
        *,
        q: QLike | None = None,
        reference: Hashable = None,
        min_size: float = MIN_SIZE,
        **settings: object,
    ) -> None:
        self.survey, self._q, self._reference, self._min_size = survey, q, reference, min_size
        has_values = np.ndim(cast(PerPerson, group))
        self._values = group if has_values else None
        usable = usable_columns(survey) if isinstance(survey, Survey) else []
        self._usual = usable[0] if usable and self._values is None else None
        if group is None and not usable:
            raise ValueError(
                "No background column has two groups that are large enough to compare. Give "
                "group= a column's name, or a value for each row."
            )
        self._first = self._usual if group is None or has_values else plain(group)
        groups = read_groups(survey, self._grouping(self._first), reference, None, "sampling")
        self._names = survey.items if isinstance(survey, Survey) else groups.survey.items
        self._choices = usable if self._first in usable else [self._first]
        self._found: dict[Any, Dif] = {}
        super().__init__(group=self._first, **settings)
        self._columns = self._choices
        self.observe(self._analyze, ["group", "anchors"])
        self.observe(self._cut, "cutoff")
        self._analyze()

    @property
    def result(self) -> Dif:
        """What `dif` gives for these groups and anchors. It waits."""
        return self.wait()._result

    def cutoff_table(self) -> pd.DataFrame:
        """What the cut-off on the total score does in each group.

        Returns
        -------
        DataFrame
            By scale and group: the `cutoff`, the model's share of people `reaching` it, and
            `crossing`, how many more people that is than if the flagged items worked as in the
            reference group.

            An outcome adds `sensitivity` and `specificity`, the shares of positive and of negative
            people whom the cut-off gets right, and the outcome's rate as `predicted` from the
            totals and as `observed`.
        """
        with STATE_LOCK:
            result = self.result
            tables = [pd.DataFrame(cut, dtype=float) for cut in self._cuts]
        return pd.concat(tables).set_axis(result.groups.index)

    @action
    def toggle_anchor(self, item: ItemName) -> None:
        """Make an item an anchor, or free it if it is one, as a click on its box does.

        Parameters
        ----------
        item : str
            The item's name. Call `wait` first, so that the first anchors have been found.
        """
        with STATE_LOCK:
            found = self._found.get(self.group)
            if found is None:
                raise ValueError("The anchors are still being found. Try again in a moment.")
            if item not in found.items.index or item in found.untested:
                raise ValueError(f"{item!r} is not tested, so it can't be an anchor.")
            anchors: list[ItemName] = []
            for scale in found.by_scale.values():
                own = set(self.anchors).intersection(scale.items)
                own = own or set(found.anchors).intersection(scale.items)
                if own == {item}:
                    raise ValueError("A scale needs an anchor. Anchor another item first.")
                anchors += [name for name in scale.items if (name in own) != (name == item)]
            self.anchors = [] if set(anchors) == set(found.anchors) else anchors

    def figure(self) -> Figure:
        """The leading items' effects, and each group's curve for the item in focus.

        Returns
        -------
        matplotlib.figure.Figure
            Save it with `savefig`.
        """
        from sirt_widgets.fairness.figure import fairness_chart
        from sirt_widgets.kit.paper_charts import on_paper

        return on_paper(fairness_chart(self.wait()._shown, self.focused_item))

    def settings(self) -> Keywords:
        """The settings and arguments that differ from their defaults.

        Returns
        -------
        dict
            Keywords for the call that makes the widget. Data appear as the names of your variables.
        """
        settings = super().settings()
        if self._values is not None:
            settings["group"] = Source(variable_for(self._values, "group"))
        if self._q is not None:
            settings["q"] = written(self._q, "q")
        if self._reference is not None and self.group == self._first:
            settings["reference"] = written(self._reference, "reference")
        return settings | ({} if self._min_size == MIN_SIZE else {"min_size": self._min_size})

    @traitlets.default("group")
    def _usual_group(self) -> Any:
        return self._usual

    @traitlets.validate("group")
    def _check_group(self, proposal: Any) -> Any:
        if np.ndim(proposal.value) or proposal.value not in self._choices:
            raise traitlets.TraitError(
                f"group must be one of {self._choices}. For other groups, make a new explorer."
            )
        return proposal.value

    @traitlets.validate("cutoff")
    def _check_cutoff(self, proposal: Any) -> Any:
        if proposal.value is not None and not np.isfinite(proposal.value):
            raise traitlets.TraitError(f"cutoff is a total score, not {proposal.value}.")
        return proposal.value

    def _grouping(self, column: Any) -> Any:
        return self._values if column is None else column

    def _analyze(self, change: object = None) -> None:
        column, anchors, known = self.group, self.anchors, self._found.get(self.group)
        reference = self._reference if column == self._first else None
        options: dict[str, Any] = {"q": self._q, "reference": reference, "min_size": self._min_size}

        def work(job: Job) -> tuple[Dif, Dif, dict[str, Any]]:
            found = known or dif(self.survey, self._grouping(column), **options)
            # An anchor that other groups could test is kept for the way back to them.
            usable = [a for a in anchors if a in found.items.index and a not in found.untested]
            result = found.with_anchors(usable, job.report) if usable else found
            # Rows keep the first order, so that none moves away under a click.
            return found, result, drawn(result, leading_first(found))

        def show(done: tuple[Dif, Dif, dict[str, Any]]) -> None:
            with self.hold_sync():
                self._found[column], self._result, self._shown = done
                self._cut()

        self._in_background("Comparing the groups", work, show)

    def _cut(self, change: object = None) -> None:
        if self._shown is None:
            return
        cuts, compared = [], self._result.compared
        for scale, shown in zip(self._result.by_scale.values(), self._shown["scales"], strict=True):
            cutoff = shown["middle"] if self.cutoff is None else self.cutoff
            place = np.searchsorted(shown["totals"], cutoff)
            now, without = (
                np.pad(shown[name], [(0, 0), (0, 1)])[:, place]
                for name in ("reaching", "reaching_without")
            )
            accuracy = accuracy_by_group(compared, scale, cutoff)
            cuts.append(
                {
                    "cutoff": cutoff,
                    "reaching": now,
                    "crossing": (now - without) * shown["people"],
                    **({} if accuracy is None else accuracy.to_dict("list")),
                }
            )
        self._cuts = cuts

    def _item_names(self) -> list[ItemName]:
        return self._names

    def _picture(self) -> Figure | None:
        return self.figure() if self._is_ready_soon() else None

    def _summary(self) -> str:
        return f"{len(self._names)} items"

    def _arguments(self) -> dict[str, object]:
        return {"survey": self.survey}

    def _exported(self, include_people: bool) -> dict[str, Any]:
        """A page does not name the background's other columns."""
        return {} if include_people else {"_columns": [self.group]}
