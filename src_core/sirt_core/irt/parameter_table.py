"""A model's parameters by name: each is free, fixed or tied, with bounds and perhaps a prior.

R mirt's `mod2values` is the model. A Q-matrix's zeros, the Rasch slope, anchors and published
values are all entries here, so that no solver knows of them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from sirt_core.arrays import Floats, Integers, Mask
from sirt_core.irt.priors import Penalty, Prior


@dataclass(frozen=True, eq=False)
class Parameter:
    """An array of like parameters. The other attributes are broadcast to the shape of `value`.

    Attributes:
        value: The start of a free entry, and the value of a fixed one. An entry that is not finite
            does not exist, and only pads the array.
        tie: Entries with the same number above 0 are one parameter. Its negative gives the
            opposite sign.
        priors: Each covers the free entries under its mask.
        labels: Further columns for `ParameterTable.frame`.
    """

    value: Floats
    free: ArrayLike = True
    tie: ArrayLike = 0
    lower: ArrayLike = -np.inf
    upper: ArrayLike = np.inf
    priors: Sequence[tuple[Prior, ArrayLike]] = ()
    labels: Mapping[str, ArrayLike] = field(default_factory=dict)


class ParameterTable:
    """Named arrays as one column of entries, and the shorter vector that a solver sees of them.

    The vector holds the untied free entries in order, and then one place for each tie.

    Attributes:
        values, free, tie, lower, upper: (entries,).
        places: (entries,), where each stands in the vector, or -1 if it is fixed.
        cells: By name, the entries' numbers in the shape of their array.
        size: The length of the vector.
    """

    def __init__(self, **parameters: Parameter) -> None:
        self._parameters = parameters
        self.cells: dict[str, Integers] = {}
        self._spans: dict[str, slice] = {}
        length = 0
        for name, parameter in parameters.items():
            self._spans[name] = slice(length, length + parameter.value.size)
            self.cells[name] = length + np.arange(parameter.value.size).reshape(
                parameter.value.shape
            )
            length += parameter.value.size
        self._length = length
        self.values: Floats = self._column("value", float)
        self.lower: Floats = self._column("lower", float)
        self.upper: Floats = self._column("upper", float)
        self.free: Mask = self._column("free", bool) & np.isfinite(self.values)
        self.tie: Integers = self._column("tie", int) * self.free

        self._single = np.flatnonzero(self.free & (self.tie == 0))
        self._tied = np.flatnonzero(self.tie)
        self._signs = np.sign(self.tie[self._tied])
        self.places: Integers = np.full(length, -1)
        self.places[self._single] = np.arange(len(self._single))
        self.size = len(self._single)
        self._priors: list[tuple[Prior, Integers]] = []
        for name, parameter in parameters.items():
            cells = self.cells[name]
            if len(self._tied) and len(tied := cells[self.tie[cells] != 0]):
                numbers, which = np.unique(np.abs(self.tie[tied]), return_inverse=True)
                self.places[tied] = self.size + which
                self.size += len(numbers)
            for prior, mask in parameter.priors:
                if len(covered := cells[self.free[cells] & np.asarray(mask, bool)]):
                    self._priors.append((prior, covered))
        # One entry speaks for each place in the vector.
        self._first = np.zeros(self.size, int)
        self._first[self.places[self.free][::-1]] = np.flatnonzero(self.free)[::-1]
        self._first_signs = np.where(self.tie[self._first] < 0, -1.0, 1.0)
        ends = (
            self.lower[self._first] * self._first_signs,
            self.upper[self._first] * self._first_signs,
        )
        self.bounds: tuple[Floats, Floats] = np.minimum(*ends), np.maximum(*ends)

    def pack(self, arrays: Mapping[str, ArrayLike] | None = None) -> Floats:
        """(size,): the vector of these arrays, or of the table's own. A tie takes its first."""
        values = self.values if arrays is None else self.flatten(arrays)
        return values[self._first] * self._first_signs

    def unpack(self, position: Floats) -> dict[str, Floats]:
        """The arrays at this (size,) position, with the fixed entries in their places."""
        return self.split(self.expand(position))

    def confine(self, position: Floats) -> Floats:
        """The nearest position within the bounds."""
        return np.minimum(np.maximum(position, self.bounds[0]), self.bounds[1])

    def pull_back(self, derivatives: Mapping[str, Floats]) -> Floats:
        """The chain rule, from (..., *shape) derivatives by the arrays to (..., size)."""
        name, first = next(iter(derivatives.items()))
        leading = first.shape[: first.ndim - self.cells[name].ndim]
        flat = np.zeros((*leading, self._length), first.dtype)
        for name, part in derivatives.items():
            flat[..., self._spans[name]] = part.reshape(*leading, -1)
        return self.collect(flat)

    def spread(self, vector: Floats, fill: float = 0.0) -> dict[str, Floats]:
        """Anything known of each place, such as its error, in arrays. Fixed entries get `fill`."""
        return self.split(np.append(vector, fill)[self.places])

    def expand(self, position: Floats) -> Floats:
        """(entries,): `unpack`, as one column."""
        values = self.values.copy()
        values[self._single] = position[: len(self._single)]
        values[self._tied] = position[self.places[self._tied]] * self._signs
        return values

    def collect(self, derivatives: Floats) -> Floats:
        """`pull_back`, from (..., entries)."""
        single = derivatives.take(self._single, axis=-1)
        if not len(self._tied):
            return single
        return np.concatenate([single, derivatives.take(self._tied, axis=-1) @ self._ties], -1)

    def flatten(self, arrays: Mapping[str, ArrayLike]) -> Floats:
        """(entries,), with the table's own values for the arrays that are left out."""
        values = self.values.copy()
        for name, array in arrays.items():
            values[self._spans[name]] = np.ravel(array)
        return values

    def split(self, column: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """Views of an (entries,) column in the shapes of the arrays."""
        return {
            name: column[span].reshape(self.cells[name].shape) for name, span in self._spans.items()
        }

    def collect_square(self, matrix: Floats) -> Floats:
        """`collect` on both sides of a symmetric (entries, entries) matrix."""
        return self.collect(self.collect(matrix).T)

    def spread_square(self, matrix: Floats) -> Floats:
        """(entries, entries), from the vector's (size, size) covariance. Fixed entries get 0."""
        signs = np.where(self.tie < 0, -1.0, 1.0)
        spread = np.pad(matrix, (0, 1)).take(self.places, 0).take(self.places, 1)
        spread *= signs
        spread *= signs[:, None]
        return spread

    def log_prior(self, values: Floats) -> Penalty:
        """At these (entries,) values, with derivatives by the entries."""
        value, gradient, precision = 0.0, np.zeros(self._length), np.zeros(self._length)
        for prior, cells in self._priors:
            own = prior.log_density(values[cells])
            value += own.value
            gradient[cells] += own.gradient
            precision[cells] += own.precision
        return Penalty(value, gradient, precision)

    def add_prior_information(self, information: Floats, values: Floats) -> Floats:
        """Add minus the log prior's Hessian to (entries, entries), and return its diagonal."""
        before = information.diagonal().copy()
        for prior, cells in self._priors:
            prior.add_information(information, cells, values[cells])
        return information.diagonal() - before

    def frame(self) -> pd.DataFrame:
        """A row for each entry that exists."""
        priors = np.full(self._length, "", object)
        for prior, cells in self._priors:
            priors[cells] += np.where(priors[cells] == "", "", " and ").astype(object) + repr(prior)
        parts = [
            pd.DataFrame(
                {
                    label: np.broadcast_to(np.asarray(each, object), parameter.value.shape).ravel()
                    for label, each in {"parameter": name, **parameter.labels}.items()
                }
            )
            for name, parameter in self._parameters.items()
        ]
        columns = {"value": self.values, "free": self.free, "tie": self.tie}
        bounds = {"lower": self.lower, "upper": self.upper, "prior": priors}
        frame = pd.concat(parts, ignore_index=True).assign(**columns, **bounds)
        return frame.loc[np.isfinite(self.values)].reset_index(drop=True)

    @cached_property
    def _ties(self) -> Floats:
        """(tied entries, ties)."""
        ties = np.arange(len(self._single), self.size)
        return np.asarray(self._signs[:, None] * (self.places[self._tied, None] == ties), float)

    def _column(self, attribute: str, dtype: type) -> NDArray[Any]:
        column: NDArray[Any] = np.empty(self._length, dtype)
        for name, each in self._parameters.items():
            column[self._spans[name]].reshape(each.value.shape)[...] = getattr(each, attribute)
        return column
