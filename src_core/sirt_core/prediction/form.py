"""One short form: its items, its model and its scoring sheet."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd
from sklearn.base import clone

from sirt_core.prediction import arguments
from sirt_core.prediction.model import SupervisedIRT
from sirt_core.prediction.sheet import ScoringSheet, scoring_sheet
from sirt_core.prediction.trial import Columns, Trial
from sirt_core.summary import summary_html
from sirt_core.survey.question import ItemName
from sirt_core.survey.survey import Survey
from sirt_core.words import counted, quoted

MOST_POINTS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Form:
    """A set of items. Make one with `Shortening.form`.

    Attributes:
        survey: The rows that were searched, with only these items.
    """

    survey: Survey
    _template: SupervisedIRT
    _trial: Trial
    _columns: Columns

    @property
    def items(self) -> list[ItemName]:
        """In the questionnaire's order."""
        return self.survey.items

    def __len__(self) -> int:
        return len(self._columns)

    def __repr__(self) -> str:
        return f"Form of {counted(len(self), 'item')}: {quoted(self.items)}"

    def _repr_html_(self) -> str:
        table = pd.DataFrame(self.survey.codebook["text"])
        return summary_html(f"Form of {counted(len(self), 'item')}", table)

    def model(self) -> SupervisedIRT:
        """A model of these items alone. Its concerns are in `notes_`.

        It has the settings of the model that was shortened, but for a threshold on the old scale.
        """
        model: SupervisedIRT = clone(self._template).set_params(threshold=None)
        if isinstance(kinds := model.item_model, Mapping):
            model.item_model = {name: kinds[name] for name in self.items if name in kinds}
        return model._fit_survey(self.survey, quiet=True)

    def scoring_sheet(self, most_points: int | None = None) -> ScoringSheet:
        """The form's scorecard in whole points.

        Args:
            most_points: For any one answer. By default the fewest that lose next to nothing.
        """
        if most_points is not None:
            arguments.whole("most_points", most_points, 1, MOST_POINTS)
        return scoring_sheet(self._trial, self._columns, most_points)
