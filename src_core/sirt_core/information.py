"""Inverting an information matrix that may be flat in some directions."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotri

from sirt_core.arrays import Floats
from sirt_core.threads import one_pool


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
    standard = information / scales
    # A Cholesky factor shows that nothing is flat far sooner than eigenvalues do.
    if not deficiency and (inverse := _inverse_if_above(standard, least)) is not None:
        return Inverse(inverse / scales, np.empty((len(scale), 0)), scale)
    sizes, axes = np.linalg.eigh(standard)
    flat = sizes < least
    flat[np.argsort(np.abs(sizes))[:deficiency]] = True
    curved = axes[:, ~flat]
    return Inverse((curved / sizes[~flat]) @ curved.T / scales, axes[:, flat], scale)


def _inverse_if_above(matrix: Floats, least: float) -> Floats | None:
    """None unless every eigenvalue of this symmetric matrix is above `least`."""
    with one_pool():
        if dpotrf(matrix.T - least * np.eye(len(matrix)), overwrite_a=True)[1]:
            return None
        upper = dpotri(dpotrf(matrix.T)[0], overwrite_c=True)[0]
    return np.asarray(upper + np.triu(upper, 1).T)
