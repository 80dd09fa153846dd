"""Values as JSON and back. What JSON lacks is an object with one key, its tag: {tag: content}."""

import math
import re
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from sirt_core.storage.scalars import SCALARS

_RAW_TYPES = re.compile(r"\|[biu]1|<[iuf][248]|<[Mm]8\[(D|s|ms|us|ns)\]")


def stored_fields(record: type) -> list[str]:
    """What a dataclass's constructor takes; caches are left behind."""
    return [field.name for field in fields(record) if field.init]


class Encoder:
    """Gathers the bytes of arrays in `arrays`, by the names that the JSON gives them.

    Args:
        records: The only dataclasses that may be stored, by tag.
    """

    def __init__(self, records: Mapping[str, type]) -> None:
        self._tags = {record: tag for tag, record in records.items()}
        self.arrays: dict[str, bytes] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.datetime64 | np.timedelta64):
            value = pd.Series([value]).iloc[0]
        elif isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, str | int):
            return value
        if isinstance(value, float) and math.isfinite(value):
            return value
        if isinstance(value, list | range):
            return [self.encode(part) for part in value]
        tag, content = self._tagged(value)
        return {tag: content}

    def _tagged(self, value: Any) -> tuple[str, Any]:
        if type(value) in self._tags:
            names = stored_fields(type(value))
            return self._tags[type(value)], {n: self.encode(getattr(value, n)) for n in names}
        if isinstance(value, np.ndarray):
            return self._array(value)
        tag, parts = _parts(value)
        return tag, self.encode(parts)

    def _array(self, array: np.ndarray[Any, Any]) -> tuple[str, Any]:
        if array.dtype.kind in "OUS":
            content = {"shape": array.shape, "values": self.encode(array.ravel().tolist())}
            return "objects" if array.dtype.kind == "O" else "strings", content
        array = array.astype(array.dtype.newbyteorder("<"), copy=False)
        if not _RAW_TYPES.fullmatch(array.dtype.str):
            raise ValueError(f"An array of {array.dtype} cannot be saved.")
        # Sums depend in their last digit on the order in memory, so that is kept.
        order: Any = "F" if array.ndim > 1 and array.strides[0] < array.strides[-1] else "C"
        name = f"arrays/{len(self.arrays)}"
        self.arrays[name] = array.tobytes(order)
        return "array", {
            "file": name,
            "type": array.dtype.str,
            "shape": array.shape,
            "order": order,
        }


def _parts(value: Any) -> tuple[str, list[Any]]:
    """The tag of a container or a scalar, and what its entry in `_BUILDERS` takes."""
    if isinstance(value, tuple):
        return "tuple", list(value)
    if isinstance(value, Mapping):
        return "map", [list(pair) for pair in value.items()]
    if isinstance(value, pd.RangeIndex):
        return "range_index", [value.start, value.stop, value.step, value.name]
    if isinstance(value, pd.MultiIndex):
        return "multi_index", [value.get_level_values(k) for k in range(value.nlevels)]
    if isinstance(value, pd.Index):
        plain = isinstance(value.dtype, np.dtype)
        return "index", [value.to_numpy() if plain else value.tolist(), value.name]
    if isinstance(value, pd.Series):
        return "series", [value.to_numpy(), value.index, value.name]
    if isinstance(value, pd.DataFrame):
        return "frame", [value.to_numpy(), value.index, value.columns]
    for tag, scalar in SCALARS.items():
        if isinstance(value, scalar.kind):
            return tag, scalar.parts(value)
    raise ValueError(
        f"A value of type {type(value).__name__} cannot be saved. Use text or numbers for the "
        "outcome's classes, and for the names of rows and columns."
    )


def _index(values: Any, name: Any) -> "pd.Index[Any]":
    if not isinstance(values, list | np.ndarray):
        raise ValueError("an index has no labels")
    dtype = getattr(values, "dtype", None)
    return pd.Index(values, dtype=dtype, name=name, tupleize_cols=False)


_BUILDERS: dict[str, Any] = {
    "tuple": lambda *parts: parts,
    "map": lambda *pairs: dict(pairs),
    "range_index": lambda start, stop, step, name: pd.RangeIndex(start, stop, step, name=name),
    "multi_index": lambda *levels: pd.MultiIndex.from_arrays(_checked(*levels)),
    "index": _index,
    "series": lambda values, index, name: pd.Series(*_checked(values, index)).rename(name),
    "frame": lambda values, index, columns: pd.DataFrame(*_checked(values, index, columns)),
    **{tag: scalar.build for tag, scalar in SCALARS.items()},
}


def _checked(first: Any, *indexes: Any) -> list[Any]:
    """pandas would stretch one value, or a range, to any length that a file declared."""
    lengths = [len(index) for index in indexes]
    if isinstance(first, np.ndarray) and list(first.shape) == lengths:
        return [first, *indexes]
    parts = [first, *indexes]
    if all(isinstance(part, pd.Index) and not isinstance(part, pd.RangeIndex) for part in parts):
        return parts
    raise ValueError("a table's labels do not match its values")


class Decoder:
    """Builds only what `records` and this module list: no name in a file is ever looked up."""

    def __init__(self, records: Mapping[str, type], arrays: dict[str, bytes]) -> None:
        self._records, self._arrays = records, arrays

    def decode(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self.decode(part) for part in node]
        if not isinstance(node, dict):
            return node
        [(tag, content)] = node.items()
        if tag in self._records:
            if set(content) != set(stored_fields(self._records[tag])):
                raise ValueError(f"{tag!r} has other fields than its format")
            return self._records[tag](**{name: self.decode(v) for name, v in content.items()})
        if tag == "array":
            return self._array(content)
        if tag in ("objects", "strings"):
            values = self.decode(content["values"])
            array = np.fromiter(values, object) if tag == "objects" else np.array(values)
            return array.reshape(content["shape"])
        if tag not in _BUILDERS:
            raise ValueError(f"the tag {tag[:40]!r} is unknown")
        return _BUILDERS[tag](*self.decode(content))

    def _array(self, content: dict[str, Any]) -> np.ndarray[Any, Any]:
        if not _RAW_TYPES.fullmatch(content["type"]):
            raise ValueError("an array is not of numbers")
        # Each member serves once, so a small file cannot unfold into a large model.
        raw, dtype = self._arrays.pop(content["file"]), np.dtype(content["type"])
        if math.prod(map(int, content["shape"])) * dtype.itemsize != len(raw):
            raise ValueError(
                f"an array declares the shape {content['shape']} in {len(raw):,} bytes"
            )
        array = np.frombuffer(raw, dtype).reshape(content["shape"], order=content["order"])
        return array.copy(order="K")
