"""Solving with an approximation of the observed information, in time linear in the items.

EM is slow because it takes each item's information as if the trait were known. But stretching or
bending the trait's scale can be all but undone by moving every item, and the data resist that far
less. So each node gets a free displacement, held back only by the trait's prior, and these are
eliminated from the joint information: a Laplace approximation of the missing information, of rank
no more than the number of nodes. With it a fit takes a handful of passes, however long the test.
"""

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.irt.curves import Curvature
from sirt_core.irt.layout import STEEPEST_SLOPE, Layout, steepest

# The scale of the damping: no step is longer, in logits and in guessing.
LOGIT_RADIUS, GUESSING_RADIUS = 16.0, 6.0


def invert_blocks(
    blocks: Floats, precision: Floats, gradient: Floats, table: Floats, layout: Layout
) -> Floats:
    """(items, parameters, parameters): inverses whose steps are short and stay within bounds."""
    size = table.shape[1]
    guesses = layout.lower[-1] == 0
    reach = np.array(
        [LOGIT_RADIUS**2] * (size - 1) + [(GUESSING_RADIUS if guesses else LOGIT_RADIUS) ** 2]
    )
    # No step is long enough to take a moderate slope to its bound.
    steep = steepest(table[:, 0]) > STEEPEST_SLOPE - LOGIT_RADIUS
    bounded = [0] * steep + [size - 1] * bool(guesses)
    pairs: Mask | bool = True
    if bounded or layout.n_free < table.size:
        free = layout.free & (table != np.where(gradient > 0, layout.upper, layout.lower))
        gradient, pairs = gradient * free, free[:, :, None] & free[:, None, :]
    damped = blocks * pairs
    # Damping in proportion to the gradient bounds the step, and vanishes at the optimum.
    pull = np.sqrt(gradient * gradient @ reach)[:, None]
    diagonal = damped.reshape(len(table), -1)[:, :: size + 1]
    diagonal += precision + (pull + 1e-8) / reach + 1e-12 * diagonal
    inverse: Floats = np.linalg.inv(damped) * pairs

    for column in bounded:
        step = (inverse[:, column] * gradient).sum(axis=1)
        here = table[:, column]
        allowed = (here + step).clip(layout.lower[column], layout.upper[column]) - here
        held = np.flatnonzero(np.abs(allowed) < np.abs(step) - 1e-12)
        if len(held):
            # Stiffen the parameter until its step ends on the bound (Sherman-Morrison).
            row = inverse[held, column]
            share = (1 - allowed[held] / step[held]) / row[:, column]
            inverse[held] -= share[:, None, None] * row[:, :, None] * row[:, None, :]
    return inverse


def prior_stiffness(people: Floats, nodes: Floats) -> Floats:
    """(nodes, nodes): the information of N(0, 1) about a displacement f, E[f^2 + f'^2] a person.

    The slopes f' are taken between neighbors. Where `nodes` falls, another class begins.
    """
    size = len(nodes)
    links = np.sqrt(people[1:] * people[:-1]) * np.maximum(1 / (nodes[1:] - nodes[:-1]), 0) ** 2
    diagonal = people.copy()
    diagonal[1:] += links
    diagonal[:-1] += links
    stiffness = np.zeros(size * size)
    stiffness[:: size + 1] = diagonal
    stiffness[1 :: size + 1] = stiffness[size :: size + 1] = -links
    return stiffness.reshape(size, size)


def coupled_system(
    curvature: Curvature, shifts: Floats, slopes: Floats, stiffness: Floats | None
) -> tuple[Floats, Floats]:
    """The information that involves what all items share.

    Args:
        shifts: (shared, items, nodes), how each shared parameter moves each item's logits.
        slopes: (items,).
        stiffness: (nodes, nodes), from `prior_stiffness`. None takes the trait as known.

    Returns:
        (items, parameters, unknowns) and (unknowns, unknowns): the shared parameters come first,
        then the nodes' displacements.
    """
    n_shared, _, n_nodes = shifts.shape
    size = n_shared + (0 if stiffness is None else n_nodes)
    border = np.empty((*curvature.cross.shape[:2], size))
    corner = np.zeros((size, size))
    if stiffness is not None:
        np.multiply(curvature.cross, slopes[:, None, None], out=border[:, :, n_shared:])
        corner[n_shared:, n_shared:] = stiffness
        corner.ravel()[:: size + 1][n_shared:] += slopes * slopes @ curvature.shift + 1e-9
    if n_shared:
        weighted = shifts * curvature.shift
        border[:, :, :n_shared] = curvature.cross @ shifts.transpose(1, 2, 0)
        corner[:n_shared, :n_shared] = np.einsum("siq,tiq->st", weighted, shifts)
        if stiffness is not None:
            corner[:n_shared, n_shared:] = slopes @ weighted
            corner[n_shared:, :n_shared] = corner[:n_shared, n_shared:].T
    return border, corner


class BorderedSystem:
    """The items' inverted blocks with what they share, ready to solve by the Schur complement."""

    def __init__(self, inverse: Floats, border: Floats, corner: Floats) -> None:
        shape = (border.shape[0] * border.shape[1], len(corner))
        self._inverse, self._border = inverse, border.reshape(shape)
        self._response = (inverse @ border).reshape(shape)
        self._complement = corner - self._border.T @ self._response

    def solve(self, own: Floats, shared: Floats) -> tuple[Floats, Floats]:
        """The items' part, flattened, and the rest, for (items, parameters) and (shared,)."""
        alone = (self._inverse @ own[:, :, None]).ravel()
        remainder = -(alone @ self._border)
        remainder[: len(shared)] += shared
        solution = np.linalg.solve(self._complement, remainder)
        return alone - self._response @ solution, solution[: len(shared)]
