"""Questions ranked by how well their answers tell the outcome's classes apart."""

from typing import TYPE_CHECKING, Any

import pandas as pd
import traitlets

from sirt_core.survey.question import ItemName
from sirt_widgets.kit.models import class_labels, require_fitted
from sirt_widgets.kit.plain import Drawn
from sirt_widgets.kit.selection import SelectingWidget
from sirt_widgets.ranking.rows import arranged, browser_rows, ranking_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from sirt_core.prediction.model import SupervisedIRT

_ROWS_IN_PICTURE = 12


class InformativenessRanking(SelectingWidget):
    """A bar for each question, with its direction, its two parts and each group's answers.

    Args:
        model: A fitted `SupervisedIRT`.
        **settings: Any of the attributes.

    Attributes:
        selection: The names of the ticked items; the last is in focus.
        measure: "ks" or "kl".
        sort: "informativeness", "through_trait", "direct" or "questionnaire".
        search: Words that an item's name or wording must hold for it to be listed.
    """

    _bundle = "informativeness-ranking"

    measure = traitlets.CaselessStrEnum(["ks", "kl"], "ks").tag(sync=True)
    sort = traitlets.Enum(
        ["informativeness", "through_trait", "direct", "questionnaire"], "informativeness"
    ).tag(sync=True)
    search = traitlets.Unicode().tag(sync=True)
    _rows = Drawn()
    _outcome = Drawn()

    def __init__(self, model: "SupervisedIRT", **settings: Any) -> None:
        self.model = require_fitted(model, "InformativenessRanking", supervised=True)
        self._table = ranking_table(model)
        super().__init__(**settings)
        outcome = model.outcome_question_
        assert outcome is not None
        with self.hold_sync():
            self._outcome = {"text": outcome.text, "labels": class_labels(outcome)}
            self._rows = browser_rows(model, self._table)

    def table(self) -> pd.DataFrame:
        """The rows that are listed now, in their order, with `rank` and `selected`."""
        table = arranged(self._table, self.measure, self.sort, self.search)
        return table.assign(selected=table.index.isin(self.selection))

    def figure(self, top: int = 25) -> "Figure":
        """The first `top` of the rows that are listed now, as a matplotlib figure."""
        from sirt_widgets.ranking.figure import ranking_figure

        if top < 1:
            raise ValueError(f"`top` is the number of rows to draw, at least 1, not {top}.")
        rows, groups = self.table().head(top), self._outcome["labels"]
        return ranking_figure(rows, len(self._table), self.measure, groups, self.selection)

    def _picture(self) -> "Figure":
        return self.figure(_ROWS_IN_PICTURE)

    def _item_names(self) -> list[ItemName]:
        return self._table.index.tolist()

    def _summary(self) -> str:
        return f"{len(self._table)} items"

    def _arguments(self) -> dict[str, object]:
        return {"model": self.model}
