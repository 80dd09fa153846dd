"""One run of quasi-Newton steps on a fixed likelihood, with its information as the curvature."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.bq.likelihood import Likelihood, Progress
from sirt_core.bq.parameters import STEEPEST_LOADING, Layout, Parameters
from sirt_core.irt.ascent import ascend

# The curvature of the penalty on loadings beyond the steepest.
WALL = 4.0
LONGEST_STEP = 3.0


@dataclass(frozen=True, eq=False)
class Point:
    """The penalized likelihood at one position, as `irt.ascent` wants it."""

    parameters: Parameters
    position: Floats
    log_likelihood: float
    value: float
    gradient: Floats
    inverse: Floats
    noise: float

    def solve(self, vector: Floats) -> Floats:
        return self.inverse @ vector


class Climb:
    """Steps from `start`, all with the curvature that is found there, or that `earlier` used.

    Attributes:
        point: The highest point so far.
        steps: How many were taken.
    """

    def __init__(
        self,
        likelihood: Likelihood,
        layout: Layout,
        start: Parameters,
        weights: Floats,
        earlier: "Climb | None" = None,
    ) -> None:
        self._likelihood, self._layout = likelihood, layout
        self._discrete = ~start.measurement.is_normal[:, None]
        self._any_discrete = bool(self._discrete.any())
        position = layout.pack(start)
        self._inverse: Floats = earlier._inverse if earlier else self._curvature(start, weights)
        self.point = self._at(start, position)
        self.steps = 0

    def run(self, tolerance: float, most_steps: int, progress: Progress | None) -> bool:
        """Step until the expected gain is below `tolerance`. Returns whether it is."""
        for steps, (point, gain) in enumerate(ascend(self._evaluate, self.point, most_steps)):
            self.point, self.steps = point, steps
            if progress:
                progress("Fitting")
            if gain < max(tolerance, 1e-12 * abs(point.value)):
                return True
            if self.steps == most_steps:
                break
        return False

    def expected_gain(self, parameters: Parameters, gradient: Floats) -> float:
        """How far below its maximum a likelihood is, given its gradient by the whitened items."""
        vector = self._penalized(parameters, gradient)[1]
        return float(vector @ self._inverse @ vector) / 2

    def _curvature(self, start: Parameters, weights: Floats) -> Floats:
        """The inverse of the information plus a little ridge.

        The ridge keeps steps finite where the information vanishes: in directions that are not
        identified, at a floored variance, and at a singular correlation matrix.
        """
        layout, people = self._layout, float(weights.sum())
        project = partial(layout.pull_back, start)
        information = self._likelihood.information(start.whitened, project, True)
        ridge = np.full(len(information), 1e-4 * people)
        ridge[layout.size :] += 2e-3 * people
        if self._any_discrete:
            ridge[: layout.size] += WALL * (self._excess(start) != 0)[layout.free]
            # Products of scores are singular unless people, and rows, far outnumber parameters.
            cases = min(people, len(weights))
            ridge += information.diagonal() * min(len(information) / cases, 1) ** 2
        return np.linalg.inv(information + np.diag(ridge))

    def _evaluate(self, position: Floats) -> Point | None:
        if np.abs(position - self.point.position).max() > LONGEST_STEP:
            return None
        parameters, position = self._layout.unpack(position)
        if self._any_discrete and not parameters.measurement.discrete_items.is_ordered():
            return None
        return self._at(parameters, position)

    def _at(self, parameters: Parameters, position: Floats) -> Point:
        value, gradient = self._likelihood.evaluate(parameters.whitened)
        penalty, vector = self._penalized(parameters, gradient)
        noise = self._likelihood.rounding * abs(value)
        return Point(parameters, position, value, value - penalty, vector, self._inverse, noise)

    def _penalized(self, parameters: Parameters, gradient: Floats) -> tuple[float, Floats]:
        vector = self._layout.pull_back(parameters, gradient)
        if not self._any_discrete:
            return 0.0, vector
        excess = self._excess(parameters)[self._layout.free]
        vector[: len(excess)] -= WALL * excess
        return WALL * float(excess @ excess) / 2, vector

    def _excess(self, parameters: Parameters) -> Floats:
        """(items, parameters): how far each discrete item's loadings pass the steepest."""
        loadings = parameters.measurement.loadings * self._discrete
        excess = np.zeros(self._layout.free.shape)
        excess[:, : loadings.shape[1]] = loadings - loadings.clip(
            -STEEPEST_LOADING, STEEPEST_LOADING
        )
        return excess
