"""Inverting an information matrix that may be flat in some directions."""

from contextlib import nullcontext
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotri

from sirt_core.arrays import Floats
from sirt_core.threads import one_pool

# Smaller matrices are done before the limit would be set, and larger ones gain from more threads.
ONE_POOL_SIZES = range(64, 1500)


class Inverse(NamedTuple):
    """A generalized inverse.

    Attributes:
        covariance: (n, n), with nothing in the flat directions.
        flat: (n, directions), orthonormal once each parameter is multiplied by its `scale`.
        scale: (n,).
    """

    covariance: Floats
    flat: Floats
    scale: Floats

    @property
    def null(self) -> Floats:
        """The flat directions in the parameters' own units, each of length 1."""
        directions = self.flat / self.scale[:, None]
        unit: Floats = directions / np.linalg.norm(directions, axis=0)
        return unit


def invert_information(
    information: Floats, least: float, deficiency: int = 0, floor: Floats | None = None
) -> Inverse:
    """Invert all but the directions in which the information is flat, or curves the wrong way.

    Args:
        least: A smaller eigenvalue is 0, with the diagonal scaled to 1.
        deficiency: How many directions are known to be flat.
        floor: (n,), the least that a diagonal entry counts for in that scaling.
    """
    diagonal = np.abs(information.diagonal())
    if floor is None:
        floor = diagonal.max() * (diagonal <= 1e-14 * diagonal.max())
    scale = np.sqrt(np.maximum(diagonal, floor))
    scales = scale * scale[:, None]
    standard, identity = information / scales, np.eye(len(scale))
    # A Cholesky factor shows that nothing is flat far sooner than eigenvalues do.
    with one_pool() if len(scale) in ONE_POOL_SIZES else nullcontext():
        if not deficiency and not dpotrf((standard - least * identity).T, overwrite_a=True)[1]:
            upper = dpotri(dpotrf(standard.T, overwrite_a=True)[0], overwrite_c=True)[0]
            inverse = upper + upper.T
            inverse.flat[:: len(scale) + 1] /= 2
            return Inverse(inverse / scales, identity[:, :0], scale)
    sizes, axes = np.linalg.eigh(standard)
    flat = sizes < least
    flat[np.argsort(np.abs(sizes))[:deficiency]] = True
    curved = axes[:, ~flat]
    return Inverse((curved / sizes[~flat]) @ curved.T / scales, axes[:, flat], scale)
