"""The columns that Q names, as numbers. `sirt_core.survey` codes only answers on a scale."""

from collections.abc import Sequence
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sirt_core.arrays import Floats, Mask
from sirt_core.bq.design.q_matrix import refuse_repeats
from sirt_core.survey import FAR_CODES, as_frame
from sirt_core.survey.question import ItemName
from sirt_core.words import listed

Table = pd.DataFrame | ArrayLike


class NotNumeric(ValueError):
    """A column holds words where numbers are needed."""


def name_key(name: object) -> str:
    """What a column's name must share with Q's: an accent may be stored in two ways."""
    return normalize("NFC", str(name)).strip()


def named_columns(table: Table, names: Sequence[ItemName], what: str) -> pd.DataFrame:
    """The columns that Q names, in its order: by name where both have names, else by position."""
    frame = as_frame(table)
    columns: list[Any] = frame.columns.tolist()
    if columns == list(names):
        return frame
    known = {name_key(column): column for column in columns}
    absent = [name for name in names if name_key(name) not in known]
    if not absent:
        chosen = frame[[known[name_key(name)] for name in names]]
        refuse_repeats(chosen.columns.tolist(), f"The columns of {what}")
        return chosen.set_axis(list(names), axis=1)
    if list(range(len(columns))) == columns or list(range(len(names))) == list(names):
        if len(columns) != len(names):
            hint = " Have Q and the answers changed places?" * (len(names) > len(frame))
            raise ValueError(
                f"Q expects {len(names)} columns in {what}, not {len(columns)}. "
                f"Without names on both, they are matched by position.{hint}"
            )
        return frame.set_axis(list(names), axis=1)
    raise ValueError(
        f"Q names {listed(absent)}, which cannot be found in {what}. "
        f"The columns there are {listed(columns)}."
    )


def as_numbers(frame: pd.DataFrame) -> Floats:
    """(rows, columns) of finite numbers, NaN where missing."""
    values = frame.to_numpy()
    if values.dtype.kind not in "biuf":
        values = np.column_stack([_numeric(column) for _, column in frame.items()])
    values = values.astype(float, order="C")
    if np.isinf(values).any():
        infinite = np.isinf(values).any(axis=0)
        raise ValueError(f"There are infinite values in {listed(frame.columns[infinite])}.")
    return values


def varying_columns(values: Floats) -> Mask:
    """(columns,): which have two different values."""
    return np.asarray(np.fmax.reduce(values) > np.fmin.reduce(values))


def code_limits(values: Floats) -> Floats:
    """(columns, 2): below and above which a number like -99 or 999 stands for no answer.

    As on a scale, that is twice as far out as any other value, or below 0 if no other is.
    """
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    if (np.maximum(-lowest, highest) >= min(FAR_CODES)).any():
        others = np.where(_looks_like_code(values), np.nan, values)
        lowest, highest = np.fmin.reduce(others), np.fmax.reduce(others)
    # Rounded up to a code, so that a saved model holds nobody's own value.
    codes = np.array([*sorted(FAR_CODES), np.inf])
    far = codes[np.searchsorted(codes[:-1], 2 * np.maximum(-lowest, highest), "right")] - 1
    return np.column_stack([np.where(lowest >= 0, 0, -far), far])


def missing_codes(values: Floats, limits: Floats) -> Mask:
    """(rows, columns): where such a number stands beyond its column's `code_limits`."""
    found: Mask = (values < limits[:, 0]) | (values > limits[:, 1])
    found[found] = _looks_like_code(values[found])
    return found


def _looks_like_code(values: Floats) -> Mask:
    return np.isin(np.abs(values), list(FAR_CODES))


def _numeric(column: "pd.Series[Any]") -> Floats:
    try:
        return pd.to_numeric(column.astype(object)).to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise NotNumeric(f"Column {column.name} must hold numbers. {error}") from error
