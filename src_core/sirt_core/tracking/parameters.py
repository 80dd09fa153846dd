"""A growth model's parameters, and the vector that EM's extrapolation and the Hessian see."""

from typing import NamedTuple

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.bq.measurement import Measurement
from sirt_core.bq.parameters import VARIANCE_FLOOR
from sirt_core.tracking.dynamics import Dynamics

# Added to the skills' covariances, so that a skill that never changes is an ordinary maximum.
NOISE_FLOOR = 1e-6


class Parameters(NamedTuple):
    """The items, which are the same at every wave, and growth."""

    measurement: Measurement
    dynamics: Dynamics

    @property
    def coefficients(self) -> Floats:
        """(skills, skills + inputs): the transition beside the effects."""
        return np.hstack([self.dynamics.transition, self.dynamics.effects])

    def standardized(self, signs: Floats | float = 1.0) -> "Parameters":
        """The same model, with first skills of mean 0 and variance 1, turned by `signs`."""
        items, origin = self.measurement, self.dynamics.start[:, 0]
        unit = signs * np.sqrt(self.dynamics.start_covariance.diagonal())
        intercepts = items.intercepts + (items.loadings @ origin)[:, None]
        rescaled = Measurement(items.loadings * unit + 0, intercepts, items.residual_variances)
        return Parameters(rescaled, self.dynamics.rescaled(origin, unit))


class Free(NamedTuple):
    """Which cells can change: of the items' table, and of the two regressions and their roots."""

    items: Mask
    start: Mask
    start_root: Mask
    coefficients: Mask
    innovation_root: Mask

    def pack(self, parts: list[Floats]) -> Floats:
        """The free cells of arrays like those of `unbounded`."""
        return np.concatenate([part[free] for part, free in zip(parts, self, strict=True)])

    def unpack(self, position: Floats, like: list[Floats]) -> list[Floats]:
        """Copies of `like`, with the free cells from `position`."""
        parts = [part.copy() for part in like]
        pieces = np.split(position, np.cumsum([free.sum() for free in self])[:-1])
        for part, free, piece in zip(parts, self, pieces, strict=True):
            part[free] = piece
        return parts


def unbounded(parameters: Parameters) -> list[Floats]:
    """Arrays in the order of `Free`, with square roots in place of variances."""
    table, dynamics = parameters.measurement.table, parameters.dynamics
    table[:, -1] = np.sqrt(np.maximum(table[:, -1] - VARIANCE_FLOOR, 0))
    start_root, innovation_root = map(_root, (dynamics.start_covariance, dynamics.innovation))
    return [table, dynamics.start, start_root, parameters.coefficients, innovation_root]


def bounded(parts: list[Floats]) -> Parameters:
    """The reverse of `unbounded`."""
    table, start, start_root, coefficients, innovation_root = parts
    size = len(start)
    table = np.column_stack([table[:, :-1], VARIANCE_FLOOR + table[:, -1] ** 2])
    first, innovation = (
        r @ r.T + NOISE_FLOOR * np.eye(size) for r in (start_root, innovation_root)
    )
    dynamics = Dynamics(start, first, coefficients[:, :size], coefficients[:, size:], innovation)
    return Parameters(Measurement.from_table(table, size), dynamics)


def _root(covariance: Floats) -> Floats:
    sizes, axes = np.linalg.eigh(covariance)
    return np.linalg.cholesky((axes * np.maximum(sizes - NOISE_FLOOR, 1e-12)) @ axes.T)
