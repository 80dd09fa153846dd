"""A growth model from parameters that the user gives."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sirt_core.arrays import Floats
from sirt_core.bq import QMatrix, Scales, refuse_repeats
from sirt_core.irt import Items, assemble
from sirt_core.tracking.labeled import as_vector, finite
from sirt_core.tracking.panels.actions import USUAL_REFERENCES
from sirt_core.tracking.panels.panel import Label, tidy
from sirt_core.words import listed


def given_items(
    loadings: Any, intercepts: Any, residual_variances: Any, item_model: str
) -> tuple[QMatrix, Scales, Items]:
    """The items of `GrowthModel.from_parameters`."""
    if item_model not in ("graded", "gpcm"):
        raise ValueError(f'item_model is "graded" or "gpcm" here, not {item_model!r}.')
    table = pd.DataFrame(loadings)
    table = table.set_index("item") if "item" in table else table
    if table.empty:
        raise ValueError("loadings needs a row for each item and a column for each skill.")
    items, slopes = tuple(table.index.tolist()), finite(table, "loadings")
    q = QMatrix(items, tuple(table.columns.tolist()), slopes != 0)
    refuse_repeats(q.items, "The items of loadings")
    refuse_repeats(q.skills, "The skills of loadings")
    given = np.nan if residual_variances is None else residual_variances
    variances = as_vector(given, items, "residual_variances")
    if ((variances <= 0) | np.isinf(variances)).any():
        raise ValueError("residual_variances must be above 0, or NaN for a binary or graded item.")
    steps, is_normal = _intercepts(intercepts, items), ~np.isnan(variances)
    counts = np.isfinite(steps).sum(axis=1)
    if (wrong := (counts < 1) | (is_normal & (counts > 1))).any():
        raise ValueError(
            f"{listed(table.index[wrong])} must have one intercept, or several if graded."
        )
    models = np.where(is_normal, "normal", np.where(counts > 1, item_model, "2pl"))
    measurement = assemble(models.tolist(), slopes, steps, variances)
    if not measurement.is_valid():
        raise ValueError("A graded item's intercepts must fall from each answer to the next.")
    return q, Scales.plain(items, models.tolist()), measurement


def given_effects(effects: Any, skills: Sequence[Any], what: str) -> dict[Any, Floats]:
    """Vectors (skills,) by name, from a dict or from a table with a column for each skill."""
    if isinstance(effects, pd.DataFrame):
        refuse_repeats(effects.index.tolist(), f"The rows of {what}")
        effects = dict(effects.iterrows())
    if not isinstance(effects, Mapping | None):
        raise TypeError(f"{what} must be a dict or a DataFrame, so that each effect has a name.")
    return {
        tidy(name): finite(as_vector(effect, skills, what, rest=0), what)
        for name, effect in (effects or {}).items()
    }


def with_reference(effects: dict[Label, Floats]) -> dict[Label, Floats]:
    """An action with no effect first. It is called "none" unless one was given."""
    if not effects:
        return effects
    idle = [name for name, effect in effects.items() if not effect.any()]
    unused = [name for name in ("none", *USUAL_REFERENCES) if name not in effects]
    return {[*idle, *unused][0]: 0 * next(iter(effects.values())), **effects}


def _intercepts(given: Any, items: Sequence[Any]) -> Floats:
    """(items, thresholds), padded with minus infinity."""
    if isinstance(given, Mapping):
        given = pd.DataFrame([np.atleast_1d(row) for row in given.values()], list(given))
    table: Any = pd.DataFrame(given) if np.ndim(given) == 2 else {0: given}
    columns = np.column_stack([as_vector(table[name], items, "intercepts") for name in table])
    return np.where(np.isnan(columns), -np.inf, columns)
