"""Names for the kinds of array that the core passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def total(parts: Floats) -> Floats:
    """The sum along the first axis; a view, and so far quicker, where there is one part."""
    summed: Floats = parts[0] if len(parts) == 1 else np.add.reduce(parts)
    return summed
