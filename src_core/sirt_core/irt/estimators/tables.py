"""Item parameters and their standard errors as labeled columns."""

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.irt.estimation.design import cell_names
from sirt_core.irt.items.base import Items
from sirt_core.survey import Question

# Central differences with this step keep about ten digits.
_STEP = 1e-6


def parameter_columns(items: Items, unit: float = 1.0) -> dict[str, Floats]:
    """The estimates by column name. `unit` is the trait's SD on the scale that is reported."""
    return _columns(items, unit, cell_names(items)[0])


def error_columns(items: Items, unit: float, covariance: Floats) -> dict[str, Floats]:
    """Their errors by the delta method, from the (items, n, n) covariance. NaN if fixed."""
    n_items, size = items.table.shape
    # A copy of each item for each step, up and down in each of its parameters.
    rows = np.arange(n_items).repeat(2 * size)
    steps = np.tile(_STEP * np.vstack([np.eye(size), -np.eye(size)]), (n_items, 1))
    copies = items.take(rows).with_table(items.table[rows] + steps)
    columns = _columns(copies, unit, cell_names(items)[0][rows])
    up, down = np.split(np.reshape([*columns.values()], (-1, n_items, 2 * size)), 2, axis=2)
    gradients = (up - down) / (2 * _STEP)
    pairs = gradients[:, :, :, None] * gradients[:, :, None]
    variances = np.where(pairs == 0, 0, pairs * covariance).sum(axis=(2, 3))
    errors = np.sqrt(np.where(variances > 0, variances, np.nan))
    return dict(zip(columns, errors, strict=True))


def thresholds_in_words(question: Question) -> tuple[str, ...]:
    """The two answers that each threshold separates."""
    return tuple(map("{} | {}".format, question.labels, question.labels[1:]))


def _columns(items: Items, unit: float, names: np.ndarray) -> dict[str, Floats]:
    difficulties, table = unit * items.difficulties(), items.table
    known, is_binary = ~np.isnan(difficulties), difficulties.shape[1] == 1
    with np.errstate(invalid="ignore"):
        mean = difficulties.sum(axis=1, where=known) / known.sum(axis=1)
    # The sign of a nominal item's slopes would only say how its answers are listed.
    slopes = np.where(items.ordered[:, None], items.slopes, np.abs(items.slopes))
    columns = {
        "discrimination": slopes[:, 0] / unit,
        "difficulty": mean,
        "guessing": items.guessing,
    }
    if slopes.shape[1] > 1:
        columns["direct_effect"] = slopes[:, 1]
    if not is_binary:
        columns |= {f"difficulty_{k}": each for k, each in enumerate(difficulties.T, 1)}
    columns["slope"] = slopes[:, 0]
    for name in sorted({*names.ravel()} - {*columns, ""}, key=_kind_and_answer):
        own = (names == name) & np.isfinite(table)
        values = np.where(own.any(axis=1), table.sum(axis=1, where=own), np.nan)
        columns["intercept" if is_binary and name == "intercept_1" else name] = values
    return columns


def _kind_and_answer(name: str) -> tuple[str, int]:
    kind = name.rstrip("0123456789")
    return kind, int(name[len(kind) :] or 0)
