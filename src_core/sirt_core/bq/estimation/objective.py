"""What the engine maximizes: a log-likelihood on fixed nodes or draws, plus the log prior."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg.lapack import dpotrs

from sirt_core.arrays import Floats, Mask
from sirt_core.bq.estimation.parameters import FactorModel, FactorTable
from sirt_core.irt import Likelihood, Point, ascend, straight

# In logits or SDs. The curvature at the start of a step holds no further.
LONGEST_STEP = 3.0


class Objective:
    """A likelihood that was placed for `model`, with that model as the `start`.

    Attributes:
        moving: (size,), False where the gradient at the start presses a loading against its bound.
        factor: The preconditioner's upper Cholesky factor, which must be set before any step.
    """

    factor: Floats

    def __init__(self, likelihood: Likelihood[Any], table: FactorTable, model: FactorModel) -> None:
        self.likelihood, self.table, self.model = likelihood, table, model
        self.start, self.moving = self._evaluate(model)

    def steps(self) -> Iterator[tuple[Point, float]]:
        """L-BFGS from the start."""
        return ascend(self._at, self.start, 20, partial(straight, longest=LONGEST_STEP))

    def _at(self, position: Floats) -> Point | None:
        model = self.table.model(position)
        return self._evaluate(model)[0] if model.items.is_valid() else None

    def _evaluate(self, model: FactorModel) -> tuple[Point, Mask]:
        table, position = self.table, self.table.position(model)
        log_likelihood, by_items = self.likelihood.evaluate(model.whitened)
        prior = table.log_prior(table.expand(position))
        gradient = table.chain(model, by_items) + table.collect(prior.gradient)
        moving = position != np.where(gradient > 0, table.bounds[1], table.bounds[0])
        value = log_likelihood + prior.value
        noise = self.likelihood.rounding * abs(value)

        def solve(vector: Floats) -> Floats:
            return np.asarray(dpotrs(self.factor, vector * moving)[0] * moving)

        return Point(position, log_likelihood, value, gradient * moving, noise, solve), moving
