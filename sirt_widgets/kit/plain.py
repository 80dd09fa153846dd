"""Values as the browser gets them."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from sirt_widgets.kit.traits import Trait


def plain(value: Any) -> Any:
    """Turn arrays, Series, tuples and NumPy numbers into JSON's types; NaN and inf become None."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, (list, tuple)):
        return [plain(part) for part in value]
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return np.where(np.isfinite(value), value.astype(object), np.array(None)).tolist()
    if isinstance(value, np.ndarray) and value.dtype.kind in "iub":
        return value.tolist()
    if isinstance(value, Mapping):
        return {key: plain(part) for key, part in value.items()}
    return plain(value.tolist()) if hasattr(value, "tolist") else value


class Drawn(Trait[Any, Any]):
    """A synced trait for what Python computes and the browser draws. It accepts arrays."""

    default_value = None
    allow_none = True
    metadata = {"sync": True}  # noqa: RUF012

    def validate(self, owner: object, value: Any) -> Any:
        return plain(value)
