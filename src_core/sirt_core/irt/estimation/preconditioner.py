"""Solving with an approximation of the observed information, in time linear in the items.

EM is slow because it takes each item's information as if the trait were known. But stretching or
bending the trait's scale can be all but undone by moving every item, and the data resist that far
less. So each class's scale may move in a few such ways, held back only by the trait's prior, and
these moves are eliminated from the joint information (parameter expansion; Liu, Rubin and Wu,
1998). With it a fit takes a handful of passes, however long the test.

The joint information is an arrow: a block for each item's own parameters, and a border and corner
for the shared ones (the population's, and ties) and those moves.
"""

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.irt.integration.grid import GridIntegral
from sirt_core.irt.items.base import Curvature
from sirt_core.irt.parameter_table import ParameterTable
from sirt_core.irt.parameters import Parameters

# No step is longer than this many logits, which take a chance from 1 in 3,000 to its opposite.
LOGIT_RADIUS = 16.0
# Guessing is kept in by its bounds, so its radius is this many times their distance.
BOUNDED_RADIUS = 6.0
# The scale bends as the first Hermite polynomials f, on which one person from N(0, 1) has this
# information, E[f^2 + f'^2]. Letting every node move by itself saves no further pass.
STIFFNESS = (1.0, 2.0, 6.0, 24.0)
# A curvature that none rivals.
IMMOVABLE = 1e20


class Structure:
    """What a table and a grid fix of the arrow. The items' own parameters lead the vector.

    Attributes:
        own, lower, upper, radius: (items, parameters).
        ties: (items, parameters, n), how the shared parameters, and then the bends, move the items.
        moves: (nodes, n), how they move the trait at each node.
        stiffness: (classes, bends), the prior's information on each bend at an SD of 1.
    """

    def __init__(self, table: ParameterTable, integral: GridIntegral) -> None:
        self.table, cells = table, table.cells["items"]
        self.own = table.free[cells] & (table.tie[cells] == 0)
        self.n_own = int(np.count_nonzero(self.own))
        self.lower, self.upper = table.lower[cells], table.upper[cells]
        self.radius = np.minimum(LOGIT_RADIUS, BOUNDED_RADIUS * (self.upper - self.lower))
        z, group = integral.nodes[:, None], integral.class_of_node
        self.stiffness = np.outer([each.weights.sum() for each in integral.classes], STIFFNESS)
        places = np.arange(self.n_own, table.size + self.stiffness.size)
        signs = np.where(table.tie < 0, -1.0, 1.0)[:, None]
        self.shared = signs * (table.places[:, None] == places)
        self.ties = self.shared[cells]
        by_mean, by_sd = (self.shared[table.cells[name][group]] for name in ("mean", "sd"))
        self.moves = by_mean + by_sd * z
        bends = self.moves[:, -self.stiffness.size :].reshape(len(z), *self.stiffness.shape)
        bends[np.arange(len(z)), group] = np.hstack([z**0, z, z * z - 1, z * (z * z - 3)])

    def by_item(self, vector: Floats) -> Floats:
        """(items, parameters): the own part of a vector, and 0 elsewhere."""
        cells = np.zeros(self.own.shape)
        cells[self.own] = vector[: self.n_own]
        return cells


class Preconditioner:
    """The arrow at one point, solved by the Schur complement of the items' blocks.

    Args:
        precision: (entries,), of the priors.
        trait_known: Whether the scale is held, as in an M-step.
    """

    def __init__(
        self,
        structure: Structure,
        parameters: Parameters,
        curvature: Curvature,
        position: Floats,
        gradient: Floats,
        precision: Floats,
        trait_known: bool,
    ) -> None:
        self._structure, table, moves = structure, structure.table, structure.moves
        self._inverse = _inverted_blocks(
            curvature.blocks,
            precision[table.cells["items"]],
            structure.by_item(gradient),
            structure.by_item(position),
            structure,
        )
        slopes, shape = parameters.items.slopes[:, 0], (structure.own.size, -1)
        by_trait = curvature.cross @ moves * slopes[:, None, None]
        border = by_trait + curvature.blocks @ structure.ties
        self._border, ties = border.reshape(shape), structure.ties.reshape(shape)
        self._response = (self._inverse @ border).reshape(shape)
        corner = moves.T * (slopes**2 @ curvature.shift) @ moves + by_trait.reshape(shape).T @ ties
        self._complement = corner + (ties - self._response).T @ self._border

        shared, (lower, upper) = slice(structure.n_own, None), table.bounds
        pushed_out = position == np.where(gradient > 0, upper, lower)
        # Shared parameters get the same damping as the items.
        damping = (np.abs(gradient) + 1e-8 + IMMOVABLE * pushed_out)[shared]
        stiffness = structure.stiffness / parameters.sds[:, None] ** 2 + IMMOVABLE * trait_known
        diagonal = np.append(damping, stiffness) + precision @ structure.shared**2
        self._complement += np.diag(diagonal)

    def solve(self, vector: Floats) -> Floats:
        structure = self._structure
        shared = vector[structure.n_own :]
        alone = (self._inverse @ structure.by_item(vector)[:, :, None]).ravel()
        remainder = -alone @ self._border
        remainder[: len(shared)] += shared
        solution = np.linalg.solve(self._complement, remainder)
        own = alone - self._response @ solution
        return np.concatenate([own[structure.own.ravel()], solution[: len(shared)]])


def _inverted_blocks(
    blocks: Floats, precision: Floats, gradient: Floats, values: Floats, structure: Structure
) -> Floats:
    """(items, parameters, parameters): inverses whose steps are short and stay within bounds."""
    lower, upper, squared_radius = structure.lower, structure.upper, structure.radius**2
    free = structure.own & (values != np.where(gradient > 0, upper, lower))
    gradient, pairs = gradient * free, free[:, :, None] & free[:, None, :]
    damped = blocks * pairs
    # Damping in proportion to the gradient bounds the step, and vanishes at the optimum.
    length = np.sqrt(np.vecdot(gradient * gradient, squared_radius))[:, None]
    diagonal = np.einsum("ipp->ip", damped)
    diagonal[:] = (length + 1e-8) / squared_radius + precision + (1 + 1e-12) * diagonal
    inverse: Floats = np.linalg.inv(damped) * pairs
    within_reach = free & (np.minimum(values - lower, upper - values) < structure.radius)
    for column in np.flatnonzero(within_reach.any(axis=0)):
        row = inverse[:, column]
        step = np.vecdot(row, gradient)
        end = values[:, column] + step
        excess = end - np.minimum(np.maximum(end, lower[:, column]), upper[:, column])
        if np.count_nonzero(held := np.abs(excess) > 1e-12):
            # Stiffen the parameter until its step ends on the bound (Sherman-Morrison).
            share = np.divide(excess, step * row[:, column], out=np.zeros(len(row)), where=held)
            inverse -= (share[:, None] * row)[:, :, None] * row[:, None, :]
    return inverse
