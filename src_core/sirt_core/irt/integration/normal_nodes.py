"""Nodes for a mean over a whole population of several standard normal traits."""

from functools import cache

import numpy as np
from scipy.special import ndtri, softmax

from sirt_core.arrays import Floats
from sirt_core.irt.integration.quadrature import REACH, even_grid

# The nodes' variances exceed the traits' by this much in all, so that rare answers get nodes too.
# About 40% of their number is then effective, with any number of traits.
_WIDENING = 6.0


def normal_nodes(n_traits: int, n_nodes: int, spacing: float) -> tuple[Floats, Floats]:
    """(nodes, traits) and (nodes,) weights.

    One trait gets an even grid of this `spacing`, and several get `n_nodes` Sobol points in
    opposite pairs, which must be a power of 2.
    """
    if n_traits == 1:
        grid = even_grid(spacing, REACH + 1)
        return grid.nodes[:, None], grid.weights
    return sobol_nodes(n_traits, n_nodes, 1 + _WIDENING / n_traits)


@cache
def sobol_nodes(n_traits: int, n_nodes: int, variance: float = 1.0) -> tuple[Floats, Floats]:
    """Opposite pairs of nodes with about this `variance`, weighted to stand for the traits."""
    # Imported here, so that drawing a curve never waits for it.
    from scipy.stats import qmc

    half = ndtri(qmc.Sobol(n_traits, seed=0).random(n_nodes // 2))
    standard = np.vstack([half, -half])
    weights = softmax((1 - variance) * np.vecdot(standard, standard) / 2)
    # Turned so that their covariance is exactly that of the traits.
    root = np.linalg.cholesky((standard.T * weights) @ standard)
    return np.linalg.solve(root, standard.T).T, weights
