"""The stages that `maximize` runs: which integrator, for how long, and when it is placed anew."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.bq.estimation.integrators import Integrators
from sirt_core.bq.estimation.m_step import em_step
from sirt_core.bq.estimation.objective import Objective
from sirt_core.bq.estimation.parameters import FactorModel, FactorTable
from sirt_core.bq.estimation.preconditioner import preconditioner
from sirt_core.irt import (
    BifactorLikelihood,
    GridLikelihood,
    Likelihood,
    Maximum,
    NormalLikelihood,
    Point,
    Sampling,
    Stage,
    maximize,
)

# The gain that may be left. It is far below the error of each way to integrate, and exact
# estimates are then within 1/1000 of a standard error of the maximum.
EXACT_TOLERANCE, GRID_TOLERANCE, DRAWS_TOLERANCE, ROUGH_TOLERANCE = 3e-7, 1e-4, 0.01, 0.5
# For each parameter of a small model: a loading that runs off gains very little.
EACH_TOLERANCE = 1e-6
# A stage that gains less than this has begun at the maximum, as far as its integrator can tell.
GRID_ERROR, DRAWS_ERROR = 0.02, 1.0
# Nodes or draws also stand if no slope has moved further than this since they were placed.
SAME_PLACE = 0.05
# On new draws, a smaller gain over a whole stage is lost in their noise.
LASTING_GAIN = 0.05
# After this many steps the curvature is stale. Early draws are stale after the second number.
STEPS_A_STAGE, FIRST_STEPS = 20, 4
# EM is safe far from the maximum, and takes the variance of a copied item to its floor.
EM_STEPS = 2
# From this many (person, item, draw) cells on, a pass takes some 20 ms.
COSTLY_DRAWS = 2_000_000
# The first steps of such a fit need no more draws than this, in no more stages than this.
ROUGH_DRAWS, ROUGH_STAGES = 32, 3

End = tuple[Maximum[Point], Likelihood[Any]]


class Stages:
    """Each stage says in its `refine` which one follows.

    Args:
        loose: Whether the tolerance of draws will do for any integrator.
    """

    _likelihood: Likelihood[Any]

    def __init__(self, table: FactorTable, integrators: Integrators, loose: bool = False) -> None:
        self._table, self._integrators, self._loose = table, integrators, loose

    def maxima(
        self, starts: Sequence[FactorModel], progress: Callable[[], object] | None = None
    ) -> Iterator[End]:
        """Where each start leads, and the likelihood there.

        Where passes are costly, the starts first climb on a few draws, and only the best goes on.
        """
        placed, sampling = self._integrators.placed, self._integrators.sampling

        def run(stage: Stage[Point]) -> End:
            return maximize(stage, progress), self._likelihood

        first = placed(starts[0].whitened)
        count = min(sampling.n_draws // 8 * 4, ROUGH_DRAWS)
        cells = self._integrators.n_rows * len(self._integrators.answered) * sampling.n_draws
        is_slow = first.method == "sampling" or isinstance(first, BifactorLikelihood)
        # Fewer draws than a pair for each direction and one more can't span the skills.
        if is_slow and cells >= COSTLY_DRAWS and count >= 2 * len(starts[0].root) + 2:
            ends = (run(self._rough(start, replace(sampling, n_draws=count))) for start in starts)
            found, drawn = max(ends, key=lambda end: end[0].point.value)
            starts = [self._table.model(found.point.position)]
            first = placed(starts[0].whitened, drawn)
        yield run(self._stage(starts[0], first))
        yield from (run(self._stage(start, placed(start.whitened))) for start in starts[1:])

    def _rough(
        self,
        model: FactorModel,
        few: Sampling,
        before: Likelihood[Any] | None = None,
        left: int = ROUGH_STAGES,
    ) -> Stage[Point]:
        self._likelihood = likelihood = self._integrators.placed(model.whitened, before, few)
        objective = Objective(likelihood, self._table, model)
        objective.factor = preconditioner(objective, self._integrators, True)

        def refine(end: Point, arrived: bool) -> Stage[Point] | None:
            if arrived or left == 1:
                return None
            return self._rough(self._table.model(end.position), few, likelihood, left - 1)

        tolerance = max(ROUGH_TOLERANCE, 1e-6 * abs(objective.start.value))
        return Stage(objective.steps(), tolerance, FIRST_STEPS, refine=refine)

    def _stage(
        self,
        model: FactorModel,
        likelihood: Likelihood[Any],
        number: int = 0,
        factor: Floats | None = None,
        last: Point | None = None,
    ) -> Stage[Point]:
        """Stage `number`, whose nodes or draws are placed anew until that changes nothing."""
        table, integrators, placed = self._table, self._integrators, model.whitened.slopes
        factors = integrators.factors
        is_exact, on_draws = likelihood.method == "exact", likelihood.method == "sampling"
        if isinstance(likelihood, GridLikelihood):
            likelihood = likelihood.narrowed(model.whitened)
        elif isinstance(likelihood, NormalLikelihood):
            for _ in range(EM_STEPS):
                model = em_step(likelihood.rows, model, factors.cells, factors.n_correlated)
        self._likelihood, objective = likelihood, Objective(likelihood, table, model)
        start = objective.start
        if on_draws and number > 1 and last and start.value < last.value + LASTING_GAIN:
            # A whole stage gained nothing that lasts on new draws, so it was fitting their noise.
            return Stage([(max(start, last, key=lambda point: point.value), 0.0)], 0, 0)
        if factor is None:
            factor = preconditioner(objective, integrators, number < (1 if is_exact else 2))
        objective.factor = factor

        def refine(end: Point, arrived: bool) -> Stage[Point] | None:
            error = DRAWS_ERROR if self._loose or on_draws else GRID_ERROR
            if arrived and (is_exact or end.value - start.value < error):
                return None
            reached = table.model(end.position)
            if arrived and np.abs(reached.whitened.slopes - placed).max() < SAME_PLACE:
                return None
            draws = integrators.sampling if on_draws else None
            following = integrators.placed(reached.whitened, likelihood, draws)
            return self._stage(reached, following, number + 1, factor if arrived else None, start)

        def outgrown(point: Point) -> bool:
            """A curve twice as steep fits between two nodes, where it would run off to a step."""
            slopes = table.model(point.position).whitened.slopes
            return bool(np.abs(slopes).max() > 2 * max(np.abs(placed).max(), 2.5))

        if is_exact:
            return Stage(objective.steps(), EXACT_TOLERANCE, STEPS_A_STAGE, refine=refine)
        if on_draws:
            steps = min(FIRST_STEPS * (number + 1), STEPS_A_STAGE)
            return Stage(objective.steps(), DRAWS_TOLERANCE, steps, refine=refine)
        fine = min(GRID_TOLERANCE, EACH_TOLERANCE * table.size)
        tolerance = DRAWS_TOLERANCE if self._loose else fine
        return Stage(objective.steps(), tolerance, STEPS_A_STAGE, outgrown, refine)
