"""A better Q, one cell at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Generic, Protocol, Self, TypeVar

import numpy as np
import pandas as pd

from sirt_core.bq.design.q_matrix import Cell, QLike, QMatrix, as_q_matrix
from sirt_core.irt import Comparison, Progress


class Refittable(Protocol):
    """What a search needs of a fitted model."""

    q: QMatrix

    def refit(self, q: QLike, *, progress: Progress | None = None) -> Self: ...
    def compare(self, other: Self) -> Comparison: ...


Model = TypeVar("Model", bound=Refittable)
Locked = Iterable[Cell] | pd.DataFrame
# At each step, this many changes are refitted before the search gives up.
MOST_TRIES = 5


@dataclass(frozen=True, eq=False)
class Search(Generic[Model]):
    """What a model's `search` for a better Q finds.

    Attributes
    ----------
    model : QMatrixModel or MasteryModel
        The fit of the suggested Q.
    steps : DataFrame
        A row for each change: the `item` and `skill`, the cell's new `value`, and the `bic_change`,
        which is below 0 for a gain.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> scores = sw.datasets.load("holzinger_swineford")
    >>> model = sw.QMatrixModel(sw.datasets.q_matrix("holzinger_swineford")).fit(scores)
    >>> model.search(max_steps=1).q.loc[["x9"]]
          visual  textual  speed
    item
    x9         1        0      1
    """

    model: Model
    steps: pd.DataFrame

    @property
    def q(self) -> pd.DataFrame:
        """The suggested Q."""
        return self.model.q.frame()

    def __repr__(self) -> str:
        added = int(self.steps["value"].sum())
        return (
            f"Search({added} added, {len(self.steps) - added} dropped, "
            f"BIC {self.steps['bic_change'].sum():+.1f})"
        )


def locked_cells(q: QMatrix, locked: Locked) -> set[Cell]:
    """Raises ValueError for a cell that Q does not have."""
    if isinstance(locked, pd.DataFrame):
        table = as_q_matrix(locked)
        locked = [(table.items[j], table.skills[k]) for j, k in np.argwhere(table.cells)]
    return {(q.items[row], q.skills[column]) for row, column in map(q.place, locked)}


def lowers_bic(model: Model, trial: Model) -> bool:
    """Whether it does so beyond its error."""
    return model.compare(trial).verdict == "better"


def stepwise_search(
    model: Model,
    locked: Locked,
    max_steps: int,
    progress: Progress | None,
    candidates: Callable[[Model, set[Cell]], Iterator[Cell]],
    confirms: Callable[[Model, Model], bool] = lowers_bic,
) -> Search[Model]:
    """Take the most promising change that a refit confirms, and repeat."""
    fixed = locked_cells(model.q, locked)
    steps: list[tuple[object, ...]] = []

    def report(_: str) -> None:
        if progress:
            progress(f"Searching: {len(steps)} changes so far")

    while len(steps) < max_steps:
        for cell in islice(candidates(model, fixed), MOST_TRIES):
            trial = model.refit(model.q.toggled(cell), progress=report)
            if confirms(model, trial):
                value = int(trial.q.cells[trial.q.place(cell)])
                steps.append((*cell, value, model.compare(trial).bic_change))
                model = trial
                break
        else:
            break
    return Search(model, pd.DataFrame(steps, columns=["item", "skill", "value", "bic_change"]))
