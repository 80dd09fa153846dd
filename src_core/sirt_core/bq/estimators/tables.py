"""Item parameters as the tables of `IRT`, for any model with a Q-matrix.

Everywhere `items` are as they were fitted, with normal ones in the standard units of `scales`.
"""

import numpy as np
import pandas as pd

from sirt_core.arrays import Floats, Mask
from sirt_core.bq.data.scales import Scales
from sirt_core.bq.design.q_matrix import QMatrix
from sirt_core.irt import (
    Items,
    NormalItems,
    assemble,
    nominal_scores,
    residual_variances,
    with_slopes,
)
from sirt_core.irt.estimators import error_columns, parameter_columns, thresholds_in_words


def in_own_units(scales: Scales, items: Items) -> Items:
    """With each normal item back on the scale of its answers."""
    return assemble(
        scales.models,
        items.slopes * scales.units[:, None],
        items.intercepts * scales.units[:, None] + scales.origins[:, None],
        residual_variances(items) * scales.units**2,
        nominal_scores(items),
    )


def item_table(q: QMatrix, scales: Scales, items: Items) -> pd.DataFrame:
    """As `QMatrixModel.item_parameters`, without errors."""
    table = _by_item(
        q, items, parameter_columns(_on_own_skill(q, scales, in_own_units(scales, items)))
    )
    table.insert(0, "model", scales.models)
    if not isinstance(items, NormalItems):
        words = [
            thresholds_in_words(question) if question and model not in ("normal", "nominal") else ()
            for question, model in zip(scales.questions, scales.models, strict=True)
        ]
        table["thresholds"] = pd.Series(words, table.index)
    return table


def error_table(q: QMatrix, scales: Scales, items: Items, covariance: Floats) -> pd.DataFrame:
    """The errors of `item_table`, from the (items, parameters, parameters) covariance."""
    others = np.arange(len(q.skills), covariance.shape[1])
    own = np.column_stack([q.cells.argmax(axis=1), np.tile(others, (len(q.items), 1))])
    blocks = covariance[np.arange(len(own))[:, None, None], own[:, :, None], own[:, None]]
    table = _by_item(q, items, error_columns(_on_own_skill(q, scales, items), 1.0, blocks))
    table *= scales.units[:, None] ** np.where(table.columns == "residual_variance", 2, 1)
    return table


def _on_own_skill(q: QMatrix, scales: Scales, items: Items) -> Items:
    """With one slope each, which is NaN unless the item is discrete and has just one skill."""
    alone = (q.cells.sum(axis=1) == 1) & ~scales.is_normal
    return with_slopes(items, np.where(alone, items.slopes.sum(axis=1), np.nan)[:, None])


def _by_item(q: QMatrix, items: Items, columns: dict[str, Floats]) -> pd.DataFrame:
    names = ["intercept", "residual_variance"] if isinstance(items, NormalItems) else list(columns)
    return pd.DataFrame({name: columns[name] for name in names}, pd.Index(q.items, name="item"))


def cell_table(q: QMatrix, cells: Mask, columns: dict[str, Floats]) -> pd.DataFrame:
    """A row for each of these cells, from (items, skills) arrays, the lowest `bic_change` first."""
    change = columns["bic_change"]
    rows, skills = np.argwhere(cells)[np.argsort(change[cells], kind="stable")].T
    index = pd.MultiIndex(
        [list(q.items), list(q.skills)],
        [rows, skills],
        names=["item", "skill"],
        verify_integrity=False,
    )
    values = np.array(list(columns.values()))[:, rows, skills]
    return pd.DataFrame(values.T, index, list(columns), copy=False)
