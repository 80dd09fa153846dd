"""Maximum likelihood for one Q: chooses how to integrate, and owns convergence."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.bq.climb import Climb
from sirt_core.bq.importance import Expectation, SampledLikelihood, Sampling
from sirt_core.bq.importance_em import importance_em
from sirt_core.bq.likelihood import Likelihood, Progress
from sirt_core.bq.normal_items import NormalLikelihood
from sirt_core.bq.parameters import Layout, Parameters
from sirt_core.bq.proposals import Proposal
from sirt_core.bq.responses import Responses
from sirt_core.bq.scales import ItemModel
from sirt_core.bq.skill_grid import GridLikelihood, plan_grid

EM_STEPS = 2
STEPS_A_STAGE = 20
MOST_STAGES = 25
# Small data sets get more draws: as many as make this many (person, item, draw) cells.
CELLS_A_PASS, FEWEST_DRAWS, MOST_DRAWS = 4_000_000, 32, 512
# The log-likelihood that is reported comes from fresh draws, this many times as numerous.
FINAL_DRAWS = 4
# From this many (person, node) cells on, the first steps are taken on a rough grid.
ROUGH_FROM = 3_000_000


@dataclass(frozen=True)
class Settings:
    """How to fit; `QMatrixModel` describes each setting."""

    item_model: ItemModel = "auto"
    solver: Literal["auto", "importance_em"] = "auto"
    proposal: Proposal = "posterior"
    n_draws: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.solver not in ("auto", "importance_em"):
            raise ValueError(f'solver must be "auto" or "importance_em", not {self.solver!r}.')
        if self.proposal not in ("posterior", "prior"):
            raise ValueError(f'proposal must be "posterior" or "prior", not {self.proposal!r}.')
        if self.proposal == "prior" and self.solver == "auto":
            raise ValueError('proposal="prior" needs solver="importance_em".')
        if self.n_draws is not None and not (
            8 <= self.n_draws <= 100_000 and self.n_draws % 4 == 0
        ):
            raise ValueError("n_draws must be a multiple of 4 between 8 and 100,000.")


@dataclass(frozen=True)
class MonteCarlo:
    """How well importance sampling did.

    Attributes:
        n_draws: For each person, while fitting.
        effective_draws: What those are worth, on average over people.
        fewest_effective_draws: The same for the worst person.
        error: Of the log-likelihood: the noise of the draws and the shortfall together.
        shortfall: How far the log-likelihood may lie below its maximum.
    """

    n_draws: int
    effective_draws: float
    fewest_effective_draws: float
    error: float
    shortfall: float


@dataclass(frozen=True, eq=False)
class Solution:
    """The estimates. `log_likelihood` is that of the answers in their own units."""

    parameters: Parameters
    log_likelihood: float
    converged: bool
    steps: int
    method: Literal["exact", "quadrature", "sampling"]
    monte_carlo: MonteCarlo | None = None


class Fit(NamedTuple):
    """A solution beside what holds people's rows: its likelihood and its last sampled E-step."""

    solution: Solution
    likelihood: Likelihood
    expectation: Expectation | None = None


def fit_parameters(
    data: Responses,
    cells: Mask,
    start: Parameters,
    toward: Floats,
    settings: Settings,
    progress: Progress | None,
) -> Fit:
    """Maximize from `start`, and turn each skill `toward` these (items, skills) loadings."""
    task = _Task(data, cells, toward, settings, progress, Layout(start.measurement, cells))
    if settings.solver == "importance_em":
        found = importance_em(data, cells, start, task.sampling(), progress)
        return task.sampled(*found)
    if data.scales.is_normal.all():
        return task.exact(start)
    return task.integrated(start)


class _Task(NamedTuple):
    data: Responses
    cells: Mask
    toward: Floats
    settings: Settings
    progress: Progress | None
    layout: Layout

    def exact(self, parameters: Parameters) -> Fit:
        """EM steps, which are safe far from the maximum, between runs of quasi-Newton steps."""
        data, steps = self.data, 0
        likelihood = NormalLikelihood(data.rows, data.values, data.weights)
        for _ in range(MOST_STAGES):
            for _ in range(EM_STEPS):
                parameters = likelihood.em_step(parameters, self.cells)
            climb = self._climb(likelihood, parameters)
            converged = climb.run(3e-7, STEPS_A_STAGE, self.progress)
            parameters, steps = climb.point.parameters, steps + EM_STEPS + climb.steps
            if converged:
                break
        value = climb.point.log_likelihood + self._change_of_units()
        solution = Solution(parameters.oriented(self.toward), value, converged, steps, "exact")
        return Fit(solution, likelihood)

    def integrated(self, parameters: Parameters) -> Fit:
        """Climb on nodes or draws, placed anew for each stage until that changes nothing."""
        on_grid = not self.data.scales.is_normal.any()
        earlier, steps, last_start = None, 0, -np.inf
        for stage in range(MOST_STAGES):
            likelihood = self._place(parameters, on_grid)
            on_grid = isinstance(likelihood, GridLikelihood)
            if stage == 0 and (earlier := self._approach(likelihood, parameters)):
                parameters, steps = earlier.point.parameters, earlier.steps
                likelihood = self._place(parameters, on_grid)
                on_grid = isinstance(likelihood, GridLikelihood)
            climb = self._climb(likelihood, parameters, earlier)
            start = climb.point.value
            # If a whole stage gained nothing that lasts on new draws, it was fitting their noise.
            if converged := not on_grid and stage > 2 and start < last_start + 0.05:
                break
            if on_grid:
                arrived = climb.run(1e-4, STEPS_A_STAGE, self.progress)
            else:
                arrived = climb.run(0.01, min(4 + 4 * stage, STEPS_A_STAGE), self.progress)
            parameters, steps = climb.point.parameters, steps + climb.steps
            if converged := arrived and climb.point.value - start < (0.02 if on_grid else 1):
                break
            earlier, last_start = climb if arrived else None, start
        if not isinstance(likelihood, GridLikelihood):
            return self.sampled(parameters, converged, steps)
        turned = parameters.oriented(self.toward)
        mirrored = (turned.whitened.loadings * parameters.whitened.loadings).sum(axis=0) < 0
        solution = Solution(turned, climb.point.log_likelihood, converged, steps, "quadrature")
        return Fit(solution, likelihood.mirrored(mirrored))

    def sampled(self, parameters: Parameters, converged: bool, steps: int) -> Fit:
        """Judge the estimates on draws that they were not fitted to."""
        parameters, used = parameters.oriented(self.toward), self.sampling()
        fresh = Sampling(FINAL_DRAWS * used.n_draws, "posterior", used.seed + 1)
        likelihood = SampledLikelihood(*self.data.in_order, parameters.whitened, fresh)
        if self.progress:
            self.progress("Measuring the Monte Carlo error")
        final = likelihood.expect(parameters.whitened)
        fitted = SampledLikelihood(*self.data.in_order, parameters.whitened, used)
        effective = fitted.expect(parameters.whitened).effective_draws
        shortfall = self._climb(fitted, parameters).expected_gain(parameters, final.gradient)
        report = MonteCarlo(
            used.n_draws,
            float(effective.mean()),
            float(effective.min()),
            float(np.hypot(np.linalg.norm(final.deviations), shortfall)),
            shortfall,
        )
        value = final.log_likelihood + self._change_of_units()
        solution = Solution(parameters, value, converged, steps, "sampling", report)
        return Fit(solution, likelihood, final)

    def sampling(self) -> Sampling:
        affordable = np.clip(CELLS_A_PASS // self.data.values.size, FEWEST_DRAWS, MOST_DRAWS)
        count = self.settings.n_draws or int(affordable) // 4 * 4
        return Sampling(count, self.settings.proposal, self.settings.seed)

    def _approach(self, fine: Likelihood, start: Parameters) -> Climb | None:
        """A climb on a rough grid, if passes over the fine one are costly and this one arrives."""
        if not isinstance(fine, GridLikelihood) or len(start.root) < 3:
            return None
        if len(fine.patterns) * len(fine.grid.nodes) < ROUGH_FROM:
            return None
        climb = self._climb(self._place(start, True, rough=True), start)
        return climb if climb.run(1e-3, 2 * STEPS_A_STAGE, self.progress) else None

    def _place(self, parameters: Parameters, may_use_grid: bool, rough: bool = False) -> Likelihood:
        answered = self.data.rows.counts / self.data.rows.weight.sum()
        grid = may_use_grid and plan_grid(parameters.whitened, answered, rough)
        if grid:
            return GridLikelihood(*self.data.patterns, grid)
        return SampledLikelihood(*self.data.in_order, parameters.whitened, self.sampling())

    def _climb(
        self, likelihood: Likelihood, start: Parameters, earlier: Climb | None = None
    ) -> Climb:
        return Climb(likelihood, self.layout, start, self.data.weights, earlier)

    def _change_of_units(self) -> float:
        return -float(self.data.rows.counts @ np.log(self.data.scales.units))
