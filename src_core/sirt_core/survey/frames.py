"""Whatever users pass as a table or as weights, in the one form that every model reads."""

import os
from collections.abc import Mapping
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sirt_core.arrays import Floats
from sirt_core.survey.coding.rows import as_weights, require_weight_kind
from sirt_core.survey.survey import rescaled

Data = pd.DataFrame | NDArray[Any]


def is_file(X: Any) -> bool:
    tabular = isinstance(X, np.ndarray | pd.DataFrame | pd.Series)
    return not tabular and (isinstance(X, str | os.PathLike) or hasattr(X, "read"))


def as_frame(X: Any) -> pd.DataFrame:
    """Any library's data frame with its names, or columns numbered from 0 for an array."""
    data = X.to_frame() if isinstance(X, pd.Series) else as_data(X)
    return data if isinstance(data, pd.DataFrame) else pd.DataFrame(data)


def as_data(X: Any) -> Data:
    """Like `as_frame`, but an array stays one."""
    if isinstance(X, pd.DataFrame):
        return X
    if is_file(X):
        raise TypeError("Read the file first, with read_survey(path), and pass the survey.")
    if hasattr(X, "toarray"):
        raise TypeError("A sparse matrix can't tell 0 from no answer. Pass a dense array with NaN.")
    records = isinstance(X, list) and X and isinstance(X[0], Mapping)
    if records or isinstance(X, Mapping | np.ma.MaskedArray):
        return pd.DataFrame(X)
    if nw.dependencies.is_into_dataframe(X):
        return _from_another_library(nw.from_native(X, eager_only=True))
    try:
        array = np.asarray(X)
    except ValueError:
        raise ValueError("The rows of X differ in length.") from None
    if array.ndim != 2:
        raise ValueError(
            f"X must be a 2D table of people by items, but its shape is {array.shape}. "
            "For one person, pass a list of one row."
        )
    return np.asarray(X, dtype=object) if array.dtype.kind in "US" else array


def case_weights(sample_weight: Any, kind: str, rows: pd.Index) -> Floats:
    """What each of these rows counts for: sampling weights are rescaled to a mean of 1."""
    checked = require_weight_kind(kind)
    if sample_weight is None:
        return np.ones(len(rows))
    given = in_row_order(sample_weight, rows, "sample_weight")
    return rescaled(as_weights(given, len(rows)), checked)


def in_row_order(given: Any, rows: pd.Index, name: str) -> Any:
    """Values that have X's row labels in another order, matched to X by those labels."""
    if not isinstance(given, pd.Series | pd.DataFrame) or given.index.equals(rows):
        return given
    labels = given.index
    if len(labels) != len(rows) or not (labels.is_unique and labels.isin(rows).all()):
        return given
    # 0, 1, 2... may be what reset_index left, and then says nothing of whose row it is.
    if any(index.equals(pd.RangeIndex(len(rows))) for index in (labels, rows)):
        raise ValueError(
            f"{name} has the row labels of X in another order. To match rows by label, pass "
            f"{name}.loc[X.index]; to match them by position, pass {name}.to_numpy()."
        )
    return given.reindex(rows)


def _from_another_library(frame: nw.DataFrame[Any]) -> pd.DataFrame:
    """Such as polars' or Arrow's. An enumeration keeps its order."""
    columns = {
        name: pd.Categorical(frame[name].to_list(), kind.categories, ordered=True)
        if isinstance(kind, nw.Enum)
        else frame[name].to_numpy()
        for name, kind in frame.schema.items()
    }
    return pd.DataFrame(columns)
