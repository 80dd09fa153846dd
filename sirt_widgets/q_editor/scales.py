"""The figures of Q's columns as sums of answers. They need no fit, and so come before it."""

import threading
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from sirt_core.arrays import Floats
from sirt_core.classical import ItemAnalysis, ScaleAnalyzer
from sirt_widgets.q_editor.design import Design
from sirt_widgets.q_editor.history import History
from sirt_widgets.q_editor.kinds import kind_of
from sirt_widgets.q_editor.material import Material

_RELIABILITIES = ["alpha", "omega"]
_COLUMNS = ["n_items", "floor", "ceiling"]
_COLUMNS += [name + end for name in _RELIABILITIES for end in ("", "_low", "_high")]


class ScaleFigures:
    """It takes no turn at the fits, so that it never waits for one."""

    def __init__(self, material: Material) -> None:
        self._material, self._turn = material, threading.Lock()
        # The present design and the one before it, with room for an undo.
        self._analysis = lru_cache(3)(lambda design: self._analyzer.analyze(design.q))

    def panel(self, history: History, with_details: bool) -> dict[str, Any] | None:
        """`Scales` in state.ts, or None where the editor shows none."""
        design = history.design
        if not self._material.has_answers or kind_of(design).tab != "scales":
            return None
        with self._turn:
            analysis: ItemAnalysis = self._analysis(design)
            keys = analysis.keys.reindex(design.grid.items, fill_value=0)
            return {
                "skills": design.grid.skills,
                "alphas": analysis.alphas,
                "keys": keys.to_numpy(),
                "details": self._details(history, analysis) if with_details else None,
            }

    @cached_property
    def _analyzer(self) -> ScaleAnalyzer:
        return ScaleAnalyzer(self._material.prepared)

    def _details(self, history: History, analysis: ItemAnalysis) -> dict[str, Any]:
        """What the tab shows. Unlike alpha, much of it takes a pass over all the people."""
        table = pd.concat([analysis.scales[_COLUMNS], analysis.subscores.astype(float)], axis=1)
        rows = table.reset_index(names="name").to_dict("records")
        changes: Floats = 0 * table[_RELIABILITIES].to_numpy()
        if last := history.last_change:
            old, new = (self._analysis(d).scales[_RELIABILITIES] for d in (last[0], last[1].design))
            # A skill that was renamed since is still in its column.
            changes = (new - old.reindex(new.index)).to_numpy()
        for row, (alpha, omega) in zip(rows, changes, strict=True):
            row.update(alpha_change=alpha, omega_change=omega)
        return {
            "scales": rows,
            **_by_cell(analysis.cells, history.design),
            "correlations": analysis.correlations.to_numpy().round(4),
            "true_correlations": analysis.true_correlations.to_numpy().round(4),
            "notes": analysis.notes,
        }


def _by_cell(cells: pd.DataFrame, design: Design) -> Mapping[str, Any]:
    rows, columns = np.array([*map(design.grid.place, cells.index)], int).reshape(-1, 2).T
    arrays = {
        name: np.full(design.grid.cells.shape, np.nan) for name in ("item_rest", "alpha_without")
    }
    for name, array in arrays.items():
        array[rows, columns] = cells[name].round(4)
    return arrays
