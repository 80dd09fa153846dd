"""Which parameters of a one-trait model are free, and their places in the solver's vector."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sirt_core.arrays import Floats, Integers
from sirt_core.irt.items import Items

# Steeper curves are steps for any sample; plain maximum likelihood can ask for infinity.
STEEPEST_SLOPE = 25.0
MOST_GUESSING = 0.999


@dataclass(frozen=True)
class Parameters:
    """Items, and the trait's mean in the positive class (it is 0 in the other)."""

    items: Items
    separation: float = 0.0

    def moved_to(self, separation: float | None) -> "Parameters":
        """A start for another fixed separation: slopes shrink so that the classes' gap stays."""
        if separation is None or separation == self.separation:
            return self
        slopes = self.items.slopes.copy()
        slopes[:, 0] *= np.hypot(2, self.separation) / np.hypot(2, separation)
        intercepts = (
            self.items.intercepts
            + (self.items.slopes[:, :1] * self.separation - slopes[:, :1] * separation) / 2
        )
        return Parameters(replace(self.items, slopes=slopes, intercepts=intercepts), separation)

    def covariates(self, trait: Floats, outcome: Floats | int) -> Floats:
        """(points, covariates) for people of this trait and outcome."""
        covariates = np.empty((len(trait), self.items.slopes.shape[1]))
        covariates[:, 0] = trait
        covariates[:, 1:] = np.reshape(outcome, (-1, 1)) - 0.5
        return covariates

    def in_class(self, nodes: Floats, outcome: Floats | int) -> Floats:
        """The covariates at standard normal `nodes`, moved to a class's mean (Eq. 22)."""
        return self.covariates(nodes + self.separation * outcome, outcome)


@dataclass(frozen=True)
class Design:
    """The model to fit.

    Attributes:
        n_answers: (items,), the length of each scale.
        models: "1pl", "2pl", "3pl" or "graded" for each item.
        separation: Its fixed value, or None to estimate it.
    """

    n_answers: Integers
    models: Sequence[str]
    direct_effects: bool = False
    priors: bool = True
    separation: float | None = 0.0


class Layout:
    """The vector is `Items.table` row by row, the separation, then the slope of the 1PL items.

    Attributes:
        free: Like `Items.table`: what each item estimates by itself.
        signs: (items,), the direction of each 1PL item, and 0 for the others.
        shared: Whether the separation and the 1PL slope are estimated.
    """

    def __init__(self, design: Design, start: Parameters) -> None:
        self.design = design
        self._items = items = start.items
        table = items.table
        models = np.array(design.models)
        self._tied = models == "1pl"
        self._absent = np.isinf(table)
        self.free = ~self._absent
        self.free[:, 0] = ~self._tied
        self.signs = np.copysign(self._tied, items.slopes[:, 0])
        self.shared = np.array([design.separation is None, self._tied.any()])

        self.lower = np.full(table.shape[1], -np.inf)
        self.upper = np.full(table.shape[1], np.inf)
        self.lower[0], self.upper[0] = -STEEPEST_SLOPE, STEEPEST_SLOPE
        if items.fits_guessing:
            self.free[:, -1] = models == "3pl"
            self.lower[-1], self.upper[-1] = 0.0, MOST_GUESSING

    def pack(self, parameters: Parameters) -> Floats:
        tied = np.abs(parameters.items.slopes[self._tied, 0])
        table = np.where(self.free, parameters.items.table, 0)
        return np.append(table, [parameters.separation, tied.sum() / max(len(tied), 1)])

    def table(self, position: Floats) -> Floats:
        """A view of the items' part of a vector."""
        return position[:-2].reshape(self.free.shape)

    def confine(self, position: Floats) -> Floats:
        """The nearest position within the bounds."""
        position = position.copy()
        table = self.table(position)
        np.minimum(np.maximum(table, self.lower), self.upper, out=table)
        position[-1] = min(position[-1], STEEPEST_SLOPE)
        return position

    def unpack(self, position: Floats) -> Parameters:
        table = np.where(self._absent, -np.inf, self.table(position))
        table[:, 0] += self.signs * position[-1]
        return Parameters(self._items.with_table(table), float(position[-2]))
