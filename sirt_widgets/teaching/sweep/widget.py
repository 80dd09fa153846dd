"""Click a pivot, and see a matrix turn into a regression."""

from typing import TYPE_CHECKING, Any

import pandas as pd
import traitlets
from traitlets import TraitError

from sirt_core.survey import datasets
from sirt_widgets.kit.plain import Drawn
from sirt_widgets.kit.selection import ItemNames
from sirt_widgets.teaching.lesson import Lesson, significant
from sirt_widgets.teaching.sweep.subsets import Subsets

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_EXAMPLE = {"x1": "Visual", "x4": "Paragraphs", "x5": "Sentences", "x6": "Words"}


class SweepLab(Lesson):
    """The sweep operator on the mean cross-products of a constant and a few variables.

    Args:
        source: Up to 9 columns of numbers, a survey, or a fitted model that has its survey. By
            default, four of Holzinger and Swineford's tests.
        **settings: Any of the attributes.

    Attributes:
        swept: The names of the pivots. At first it is the constant alone, which gives the means
            and the covariances.
    """

    _bundle = "sweep-lab"

    swept = ItemNames()
    _lesson = Drawn()

    def __init__(self, source: Any = None, **settings: Any) -> None:
        self._subsets = subsets = Subsets(_example() if source is None else source)
        super().__init__(source, **settings)
        states = zip(subsets.matrices, subsets.explained, subsets.possible, strict=True)
        self._lesson = {
            "names": subsets.names,
            "note": subsets.note,
            "states": [
                {"matrix": significant(matrix, 6), "explained": explained.round(4)}
                if possible
                else None
                for matrix, explained, possible in states
            ],
        }

    def matrix(self) -> pd.DataFrame:
        """The matrix as it stands."""
        names = self._subsets.names
        return pd.DataFrame(self._subsets.matrices[self._subsets.number(self.swept)], names, names)

    def regression(self) -> pd.DataFrame:
        """For each variable that is not swept, its coefficients on those that are."""
        matrix = self.matrix()
        swept = matrix.columns.isin(self.swept)
        return matrix.loc[~swept, swept]

    def figure(self) -> "Figure":
        """The matrix, with each block in the color of what it holds."""
        from sirt_widgets.teaching.sweep.figure import sweep_figure

        return sweep_figure(self.matrix(), self.swept)

    @traitlets.default("swept")
    def _constant(self) -> list[str]:
        return self._subsets.names[:1]

    @traitlets.validate("swept")
    def _check_swept(self, proposal: Any) -> list[str]:
        swept = list(proposal.value)
        if not self._subsets.possible[self._subsets.number(swept)]:
            raise TraitError(f"{swept} cannot all be swept: one of them follows from the others.")
        return swept

    def _item_names(self) -> list[str]:
        return self._subsets.names

    def _summary(self) -> str:
        return f"{len(self._subsets.names) - 1} variables, {len(self.swept)} swept"


def _example() -> pd.DataFrame:
    return datasets.load("holzinger_swineford")[list(_EXAMPLE)].rename(columns=_EXAMPLE)
