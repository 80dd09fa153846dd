"""Checking the arguments of rules, evaluations and searches."""

from numbers import Integral, Real
from typing import Any

import numpy as np

# What separation="tune" tries: from classes that overlap almost wholly to classes far apart.
SEPARATIONS = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
# In SDs. Far beyond any use: it turns a slip of the finger, or a damaged file, into an error.
WIDEST_SEPARATION = 1000


def whole(name: str, value: Any, least: int, most: int | None = None) -> int:
    fits = isinstance(value, Integral) and least <= int(value) <= (most or int(value))
    if not fits or isinstance(value, bool):
        allowed = f"of {least} or more" if most is None else f"from {least} to {most:,}"
        raise ValueError(f"{name} must be a whole number {allowed}, not {value!r}.")
    return int(value)


def between(name: str, value: Any, least: float, most: float) -> float:
    if not (isinstance(value, Real) and least <= float(value) <= most):
        raise ValueError(f"{name} must be a number from {least:g} to {most:g}, not {value!r}.")
    return float(value)


def positive(name: str, value: Any) -> None:
    if not (isinstance(value, Real) and 0 < float(value) < np.inf):
        raise ValueError(f"{name} must be a number above 0, not {value!r}.")


def threshold(value: Any) -> None:
    if value is not None and not (isinstance(value, Real) and np.isfinite(float(value))):
        raise ValueError(f"threshold must be None or a number, not {value!r}.")


def separations(value: Any, rule: str) -> list[float] | list[None]:
    """The candidates that `separation` names."""
    if value is None:
        return [None]
    if isinstance(value, str) and value != "tune":
        raise ValueError(f'separation must be None, a number, a list or "tune", not {value!r}.')
    given = SEPARATIONS if isinstance(value, str) else np.ravel(value).tolist() or [value]
    candidates = sorted(between("separation", one, 0, WIDEST_SEPARATION) for one in given)
    if len(candidates) > 1 and rule == "scorecard":
        raise ValueError(
            "The scorecard does not depend on the separation, so it cannot tune it. "
            'Use separation=None, or another rule, such as rule="neighbors_kl".'
        )
    return candidates
