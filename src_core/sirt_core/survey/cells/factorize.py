"""A column as its distinct values, and each row's position among them."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sirt_core.arrays import Integers

BLANK = -1
# Counting one value in a column of bytes takes a thirtieth of the time of `numpy.bincount`.
FEW_VALUES = 16


def factorize(data: "pd.Series[Any] | NDArray[Any]") -> tuple[Integers, NDArray[Any]]:
    """(rows,) positions or `BLANK`, and the values. Some of those may be in no row."""
    if data.dtype == object:
        return _of_objects(np.asarray(data))
    is_numeric = isinstance(data.dtype, np.dtype) and data.dtype.kind in "iuf" and len(data)
    if is_numeric and (found := _of_short_scale(np.ascontiguousarray(data))):
        return found
    cells, distinct = pd.factorize(data)
    return cells, np.asarray(distinct)


def count_cells(cells: Integers, n_values: int) -> Integers:
    """(values,), how many rows hold each."""
    if n_values <= FEW_VALUES:
        return np.array([np.count_nonzero(cells == cell) for cell in range(n_values)], np.intp)
    return np.bincount(np.add(cells, 1, dtype=np.intp), minlength=n_values + 1)[1:]


def _of_short_scale(values: NDArray[Any]) -> tuple[Integers, NDArray[Any]] | None:
    """Whole numbers that lie close together need no hashing, which takes three times as long."""
    low, high = np.fmin.reduce(values).item(), np.fmax.reduce(values).item()
    if not (high - low < FEW_VALUES and low % 1 == 0):
        return None
    steps = np.fmax(values - low, BLANK) if values.dtype.kind == "f" else values - low
    cells = steps.astype(np.int8)
    distinct = np.arange(int(high - low) + 1, dtype=values.dtype) + low
    return (cells, distinct) if (cells == steps).all() else None


def _of_objects(objects: NDArray[Any]) -> tuple[Integers, NDArray[Any]]:
    # A parser makes one object of each distinct text, and an array's bytes are its objects'
    # addresses: grouping by those first spares hashing the text of every cell.
    same, addresses = pd.factorize(np.frombuffer(objects.tobytes(), dtype=np.intp), size_hint=64)
    rows = np.empty(len(addresses), dtype=np.intp)
    rows[same] = np.arange(len(same))
    cells, distinct = pd.factorize(objects[rows])
    return cells.astype(np.min_scalar_type(-len(distinct) - 1)).take(same), distinct
