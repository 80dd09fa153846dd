"""Which integrator a model gets: the first that is both exact enough and affordable."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.bq.data.responses import Responses
from sirt_core.bq.data.scales import as_places
from sirt_core.bq.design.factors import Factors
from sirt_core.bq.estimation.settings import Settings
from sirt_core.irt import (
    BifactorLikelihood,
    GridLikelihood,
    GroupedLikelihood,
    Items,
    Likelihood,
    NormalLikelihood,
    Patterns,
    PropagatedLikelihood,
    SampledLikelihood,
    Sampling,
    items_by_group,
    plan_grid,
    residual_variances,
    sites_of,
)

# Small data sets get more draws: as many as make this many (person, item, draw) cells.
CELLS_A_PASS, FEWEST_DRAWS, MOST_DRAWS = 4_000_000, 32, 512
# Huge data get half as many, if many items for each skill make the posteriors nearly normal.
MANY_ANSWERS, MANY_ITEMS = 5_000_000, 20
# A log-likelihood that is reported comes from fresh draws, enough to halve its error.
FINAL_DRAWS = 4
# With this few answers loadings often run to their bound, which the noise of draws would hide. Two
# skills then get as many nodes as that takes.
FEW_ANSWERS, STEEP_PLANE = 2000, 50_000
# In one person's log-likelihood, before it is corrected. A tenth is left then, and for 3,000
# people that is about the error of the default draws.
PROPAGATION_ERROR = 1e-3
# Beyond these many nodes, or (person, node, threshold) cells, errors would take several seconds.
ERROR_NODES, ERROR_CELLS = 60_000, 400_000_000
# Scores are then within 0.02 of the exact ones, and equal answers get equal scores.
SCORING = Sampling(n_draws=256, alike=True)


@dataclass(frozen=True, eq=False)
class Integrators:
    """Likelihoods of the answers of `groups`, which are placed for whitened items."""

    groups: Sequence[Responses]
    factors: Factors
    settings: Settings = field(default_factory=Settings)

    @cached_property
    def sizes(self) -> Floats:
        """(groups,), the people in each."""
        return np.array([data.weights.sum() for data in self.groups])

    @cached_property
    def answered(self) -> Floats:
        """(items,), the share of all people who have each."""
        return np.asarray(sum(data.rows.counts for data in self.groups) / self.sizes.sum())

    @property
    def n_rows(self) -> int:
        return sum(len(data.weights) for data in self.groups)

    @cached_property
    def sampling(self) -> Sampling:
        """The draws of a fit."""
        cells, settings = self.factors.cells, self.settings
        answers = self.n_rows * len(cells)
        count = int(np.clip(CELLS_A_PASS // answers, FEWEST_DRAWS, MOST_DRAWS)) // 4 * 4
        if answers >= MANY_ANSWERS and (self.answered @ cells).min() >= MANY_ITEMS:
            count //= 2
        return Sampling(settings.n_draws or count, settings.proposal, settings.seed)

    @property
    def fresh(self) -> Sampling:
        """Draws that no fit has seen, for the figures that are reported."""
        return Sampling(FINAL_DRAWS * self.sampling.n_draws, "posterior", self.sampling.seed + 1)

    def placed(
        self, items: Items, before: Likelihood[Any] | None = None, draws: Sampling | None = None
    ) -> Likelihood[Any]:
        """Exact for normal items, else on a grid if one will do, by propagation, or on draws.

        Args:
            before: What it knows of the people shortens the work.
            draws: Take these in any case.
        """
        count = len(self.groups)
        earlier = before.parts if isinstance(before, GroupedLikelihood) else [before] * count
        parts = [
            (None if draws else self._without_draws(*each)) or _drawn(*each, draws or self.sampling)
            for each in zip(self.groups, items_by_group(items, count), earlier, strict=True)
        ]
        return parts[0] if count == 1 else GroupedLikelihood(parts)

    def _without_draws(
        self, data: Responses, items: Items, before: Likelihood[Any] | None
    ) -> Likelihood[Any] | None:
        cells = self.factors.cells
        if data.scales.is_normal.all():
            return NormalLikelihood(data.rows, data.values, data.weights)
        if data.scales.is_normal.any():
            return None
        is_small = cells.shape[1] == 2 and data.values.size <= FEW_ANSWERS
        if grid := plan_grid(items, data.rows, STEEP_PLANE if is_small else None):
            return GridLikelihood(*data.patterns, grid)
        answers, weights = data.patterns[0], data.patterns[1].weights
        if self.factors.is_bifactor:
            sampled = _drawn(data, items, None, self.sampling)
            return BifactorLikelihood(answers, weights, items, cells[:, :-1], sampled)
        if self.settings.n_draws or not has_scales(cells):
            return None
        if isinstance(propagated := before, PropagatedLikelihood):
            propagated.place(items)
        else:
            propagated = PropagatedLikelihood(answers, weights, items, cells)
        return propagated if propagated.error(items) <= PROPAGATION_ERROR else None


def grid_for_errors(items: Items, data: Responses) -> GridLikelihood | None:
    """The likelihood on which to take the observed information, unless that would take too long."""
    if data.scales.is_normal.any() or not items.ordered.all():
        return None
    width = items.intercepts.size
    # A node's own square matrix costs about as much as a person for every four of its rows.
    most = min(ERROR_NODES, ERROR_CELLS // (width * (len(data.patterns[0]) + width // 4)))
    for limit, fine in ((most // 3, True), (most, False)):
        if (grid := plan_grid(items, data.rows, limit, fine)) and len(grid.nodes) <= limit:
            return GridLikelihood(*data.patterns, grid)
    return None


def has_scales(cells: Mask) -> bool:
    """Whether the sites have two items on average. With fewer, draws are as quick and surer."""
    return 2 * len(sites_of(cells)) <= len(cells)


def row_likelihood(values: Floats, items: Items, cells: Mask) -> Likelihood[Items]:
    """To score (people, items) values. Rows keep their order, and none has a say in another's."""
    weights = np.ones(len(values))
    if np.isnan(residual_variances(items)).all():
        answers = as_places(values)
        if grid := plan_grid(items):
            return GridLikelihood(answers, Patterns(answers, items.n_answers), grid)
        if has_scales(cells):
            return PropagatedLikelihood(answers, weights, items, cells, precise=True)
    return SampledLikelihood(values, weights, items, SCORING)


def _drawn(
    data: Responses, items: Items, before: Likelihood[Any] | None, sampling: Sampling
) -> SampledLikelihood:
    modes = before.modes if isinstance(before, SampledLikelihood) else None
    return SampledLikelihood(*data.in_order, items, sampling, modes)
