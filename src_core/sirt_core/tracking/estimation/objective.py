"""What the engine maximizes: a panel's log-likelihood plus the log prior, with its gradient."""

from contextlib import suppress
from functools import partial

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.irt import NormalItems, Point, Stage, ascend, straight
from sirt_core.tracking.estimation.e_step import EStep, Expectation
from sirt_core.tracking.estimation.parameters import REGRESSIONS, Arrays, GrowthTable
from sirt_core.tracking.estimation.preconditioner import preconditioner
from sirt_core.tracking.estimation.regression import regression_gradient

# The error of the log-likelihood as a share of it: from rounding if the items are normal, and
# otherwise from quadrature, which steep items strain.
ROUNDING, QUADRATURE_ERROR = 1e-12, 1e-4
# With this gain left, estimates are within 1/200 of a standard error of the maximum.
TOLERANCE = 1e-5
# Most fits take 10 to 30 steps. One that takes more than this is following a ridge with no top.
MAX_ITER = 200
# The coarse nodes miss the step of a steeper item, and would lead the search astray.
COARSE_SLOPE = 6.0
# A step costs far more than remembering it, and the preconditioner knows no cross terms.
MEMORY = 50
# In SDs or logits. The curvature holds no further.
LONGEST_STEP = 1.0
# Within this distance in every parameter, the same preconditioner costs no further step.
SAME_CURVATURE = 0.1


def gradient(expectation: Expectation, table: GrowthTable, arrays: Arrays) -> Arrays:
    """Of the log-likelihood, by each of the table's arrays."""
    found: Arrays = {"items": expectation.item_gradient * table.entries.stretch(arrays["items"])}
    for moments, (slopes, root) in zip(expectation.regressions, REGRESSIONS, strict=True):
        found[slopes], found[root] = regression_gradient(moments, arrays[slopes], arrays[root])
    return found


class Objective:
    """A function of the `standardized` model, to which the bounds and the priors apply."""

    def __init__(self, e_step: EStep, table: GrowthTable) -> None:
        self._e_step, self._table = e_step, table
        self._is_exact = isinstance(table.model(table.split(table.values))[0], NormalItems)
        self._anchor = np.full(table.size, np.inf)

    def stage(self, position: Floats) -> Stage[Point]:
        """L-BFGS from this position, with the E-step's present nodes."""
        steps = ascend(
            self._try, self.evaluate(position), MEMORY, partial(straight, longest=LONGEST_STEP)
        )
        if self._is_exact:
            return Stage(steps, 0, MAX_ITER)
        # The value's error may excuse a step, but not end the search: the gradient is far finer.
        steps = ((point._replace(noise=0), gain) for point, gain in steps)
        if self._e_step.fine:
            return Stage(steps, TOLERANCE, MAX_ITER)
        return Stage(steps, TOLERANCE, MAX_ITER // 4, self._is_steep, self._refine)

    def evaluate(self, position: Floats) -> Point:
        """At the standardized position within the bounds. Raises LinAlgError if it is no model."""
        table = self._table
        position = table.confine(table.pack(table.standardized(table.unpack(position))))
        values = table.expand(position)
        arrays, prior = table.split(values), table.log_prior(values)
        expectation = self._e_step(*table.model(arrays))
        by_entry = table.flatten(gradient(expectation, table, arrays)) + prior.gradient
        moving = table.free & (values != np.where(by_entry > 0, table.upper, table.lower))
        by_array = table.through_standardizing(arrays, table.split(np.where(moving, by_entry, 0)))
        value = expectation.log_likelihood + prior.value
        noise = abs(value) * (ROUNDING if self._is_exact else QUADRATURE_ERROR)
        if np.abs(position - self._anchor).max() > SAME_CURVATURE or (moving != table.free).any():
            self._solve = preconditioner(expectation, table, arrays, moving, prior.precision)
            # One that knows of a bound serves only its own point.
            self._anchor = position if (moving == table.free).all() else position + np.inf
        by_position = table.pull_back(by_array)
        return Point(position, expectation.log_likelihood, value, by_position, noise, self._solve)

    def _is_steep(self, point: Point) -> bool:
        bounded = point.position[np.isfinite(self._table.bounds[1])]
        return bool(np.abs(bounded).max(initial=0) > COARSE_SLOPE)

    def _refine(self, point: Point, arrived: bool) -> Stage[Point] | None:
        if arrived and not self._is_steep(point):
            return None
        self._e_step.fine = True
        with suppress(np.linalg.LinAlgError):
            return self.stage(point.position)
        self._e_step.fine = False
        return None

    def _try(self, position: Floats) -> Point | None:
        with suppress(np.linalg.LinAlgError):
            return self.evaluate(position)
        return None
