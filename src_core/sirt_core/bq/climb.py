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

    @property
    def noise(self) -> float:
        return 1e-13 * abs(self.value)

    def solve(self, vector: Floats) -> Floats:
        return self.inverse @ vector


class Climb:
    """Steps from `start`, all with the curvature that is found there.

    Attributes:
        point: The highest point so far.
        gain: What the next step expects to add to the log-likelihood.
        steps: How many were taken.
    """

    def __init__(
        self, likelihood: Likelihood, layout: Layout, start: Parameters, people: float
    ) -> None:
        self._likelihood, self._layout = likelihood, layout
        self._discrete = ~start.measurement.is_normal[:, None]
        self._any_discrete = bool(self._discrete.any())
        position = layout.pack(start)
        information = likelihood.information(start.whitened, partial(layout.pull_back, start), True)
        # A little ridge keeps steps finite where the information vanishes: in directions that
        # are not identified, at a floored variance, and at a singular correlation matrix.
        ridge = np.full(len(position), 1e-4 * people)
        if self._any_discrete:
            ridge[: layout.size] += WALL * (self._excess(start) != 0)[layout.free]
            # Products of scores are singular unless people far outnumber parameters.
            ridge += information.diagonal() * min(len(position) / people, 1) ** 2
        ridge[layout.size :] += 2e-3 * people
        self._inverse = np.linalg.inv(information + np.diag(ridge))
        self.point = self._at(start, position)
        self.gain, self.steps = np.inf, 0

    def run(self, tolerance: float, most_steps: int, progress: Progress | None) -> bool:
        """Step until the expected gain is below `tolerance`. Returns whether it is."""
        for steps, (point, gain) in enumerate(ascend(self._evaluate, self.point, most_steps)):
            self.point, self.gain, self.steps = point, gain, steps
            if progress:
                progress("Fitting")
            if self.gain < max(tolerance, 10 * self.point.noise):
                return True
            if self.steps == most_steps:
                break
        return False

    def expected_gain(self, parameters: Parameters, gradient: Floats) -> float:
        """How far below its maximum a likelihood is, given its gradient by the whitened items."""
        vector = self._penalized(parameters, gradient)[1]
        return float(vector @ self._inverse @ vector) / 2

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
        return Point(parameters, position, value, value - penalty, vector, self._inverse)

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
