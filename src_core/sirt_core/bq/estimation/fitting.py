"""The fit of one Q: from each start to its maximum, and the highest of those."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.bq.estimation.importance_em import importance_em
from sirt_core.bq.estimation.integrators import FINAL_DRAWS, Integrators
from sirt_core.bq.estimation.objective import Objective
from sirt_core.bq.estimation.parameters import FactorModel, FactorTable
from sirt_core.bq.estimation.preconditioner import preconditioner
from sirt_core.bq.estimation.stages import Stages
from sirt_core.irt import (
    BifactorLikelihood,
    GridLikelihood,
    GroupedLikelihood,
    Likelihood,
    Maximum,
    Progress,
    SampledLikelihood,
    maximize,
)
from sirt_core.threads import threads_for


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

    parameters: FactorModel
    log_likelihood: float
    converged: bool
    steps: int
    method: str
    monte_carlo: MonteCarlo | None = None


class Fit(NamedTuple):
    """A solution, beside its likelihood, which holds people's rows."""

    solution: Solution
    likelihood: Likelihood[Any]
    log_prior: float
    n_parameters: int


def best_fit(
    starts: Sequence[FactorModel],
    integrators: Integrators,
    progress: Progress | None = None,
    direct_effects: bool = False,
    loose: bool = False,
) -> Fit:
    """The highest of the maxima that these starts lead to, with each skill turned the right way.

    Args:
        direct_effects: Whether groups differ in the items too, and not only in their mean skills.
        loose: Stop within about 0.01 of the maximum.
    """
    factors, settings, data = integrators.factors, integrators.settings, integrators.groups[0]
    # A loading that is held at its start would keep a correlation near 1 out of reach. An exact fit
    # does not mind the flat direction that freeing it leaves.
    freed = factors.held(data.scales.is_normal) & data.scales.is_normal.all()
    rasch = data.scales.is_rasch
    table = factors.table(starts[0].items, settings.has_priors, rasch, freed, direct_effects)
    starts = [table.model(table.position(start)) for start in starts]
    report = progress and partial(progress, "Fitting")

    def finished(found: Maximum[Any], likelihood: Likelihood[Any]) -> Fit:
        reached = table.model(found.point.position)
        model, method, sampling = reached.oriented(), likelihood.method, None
        items, mirrored = model.whitened, reached.root.diagonal() * reached.signs < 0
        if method == "sampling":
            if progress:
                progress("Measuring the Monte Carlo error")
            likelihood = integrators.placed(
                items, None if mirrored.any() else likelihood, integrators.fresh
            )
        elif isinstance(likelihood, GridLikelihood):
            nodes = np.where(mirrored, -likelihood.grid.nodes, likelihood.grid.nodes)
            likelihood = replace(likelihood, grid=replace(likelihood.grid, nodes=nodes))
        elif isinstance(likelihood, GroupedLikelihood):
            # Nothing is inferred from it later, so its grids are left as they are.
            items = reached.whitened
        is_known = method in ("exact", "quadrature")
        value = found.point.log_likelihood if is_known else likelihood.log_likelihood(items)
        if isinstance(likelihood, SampledLikelihood):
            sampling = _monte_carlo(model, table, likelihood, integrators)
        elif isinstance(likelihood, BifactorLikelihood):
            # Modification indices need the gradient in every cell, which only draws can give.
            likelihood = integrators.placed(items, None, integrators.fresh)
        value += data.change_of_units
        solution = Solution(model, value, found.converged, found.n_iter, method, sampling)
        log_prior = table.log_prior(table.expand(found.point.position)).value
        return Fit(solution, likelihood, log_prior, table.n_parameters - int(freed.sum()))

    if settings.solver == "importance_em":
        draws = integrators.sampling
        stages = (importance_em(data, table, start, draws) for start in starts)
        unused = integrators.placed(starts[0].whitened, None, draws)
        fits = (finished(maximize(stage, report), unused) for stage in stages)
    else:
        fits = (finished(*end) for end in Stages(table, integrators, loose).maxima(starts, report))
    with threads_for(integrators.n_rows * len(factors.items)):
        return max(fits, key=lambda fit: fit.solution.log_likelihood + fit.log_prior)


def _monte_carlo(
    model: FactorModel, table: FactorTable, fresh: SampledLikelihood, integrators: Integrators
) -> MonteCarlo:
    """The error of a fit, from `fresh` draws that it was not fitted to."""
    items, used = model.whitened, integrators.sampling
    final, objective = fresh.expect(items), Objective(fresh, table, model)
    # The curvature needs no more draws than the fit had.
    objective.likelihood = fitted = integrators.placed(items, fresh, used)
    objective.factor = preconditioner(objective, integrators, True)
    effective: Floats = final.effective_draws / FINAL_DRAWS
    if used.proposal == "prior" and isinstance(fitted, SampledLikelihood):
        effective = fitted.expect(items).effective_draws
    gradient = objective.start.gradient
    shortfall = float(gradient @ objective.start.solve(gradient)) / 2
    error = float(np.hypot(np.linalg.norm(final.deviations), shortfall))
    return MonteCarlo(
        used.n_draws, float(effective.mean()), float(effective.min()), error, shortfall
    )
