"""From a panel to estimates: codes it, checks what it can determine, and finds the maximum."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.bq import (
    ItemEntries,
    ItemModel,
    QMatrix,
    Responses,
    analyze_structure,
    cold_start,
    prepare,
    refuse_repeats,
)
from sirt_core.irt import Progress, maximize, response_sds
from sirt_core.survey import WeightKind
from sirt_core.threads import threads_for
from sirt_core.tracking.estimation.e_step import EStep
from sirt_core.tracking.estimation.errors import growth_errors
from sirt_core.tracking.estimation.objective import Objective
from sirt_core.tracking.estimation.parameters import GrowthTable
from sirt_core.tracking.estimation.restrictions import free_coefficients, free_start
from sirt_core.tracking.panels.design import design_notes, learn_design
from sirt_core.tracking.panels.panel import KEYS, Grid, Panel, answered_cells
from sirt_core.tracking.panels.weights import lay_out_weighted
from sirt_core.tracking.state import FitRecord, GrowthState
from sirt_core.words import listed

# With this many items for a skill, single items' errors no longer matter to growth's.
LONG_SCALE = 6
# Correlations from this many answers are within 0.03, which is close enough for a start.
STARTING_ANSWERS = 1000


def fit_growth(
    frame: Any,
    q: QMatrix,
    *,
    item_model: ItemModel,
    priors: bool,
    action: str | None,
    background: Sequence[str],
    reference: object,
    lasting: bool | None,
    mask: Any,
    sample_weight: Any,
    weight_kind: WeightKind,
    progress: Progress | None,
) -> tuple[GrowthState, Callable[[], Floats]]:
    """The estimates, and a function that works out their standard errors."""
    grid, weights = lay_out_weighted(frame, sample_weight, weight_kind)
    data, q = _read_items(grid, q, item_model, [*background, *([] if action is None else [action])])
    answered = answered_cells(grid, data.everyone)
    if (answered.sum(axis=0) > 1).sum() < 2:
        raise ValueError("Growth needs people who answered at two or more waves.")
    if not answered[0].any():
        raise ValueError(f"No one answered at wave {grid.waves[0]}, the first. Leave its rows out.")
    design = learn_design(grid, answered, weights, action, background, reference, lasting)
    panel = Panel.of(grid, data.everyone, design.inputs(grid))

    e_step = EStep(panel, weights)
    coefficients = free_coefficients(mask, q.skills, design, panel)
    start = free_start(len(q.skills), design, panel)
    pooled = cold_start(_enough_to_start(data), q)
    is_rasch = data.scales.shares_loadings
    entries = ItemEntries(pooled.items, q.cells, priors, q.cells & is_rasch)
    table = GrowthTable.at_start(entries, pooled.root, start, coefficients)
    with threads_for(panel.values.size):
        stage = Objective(e_step, table).stage(table.pack())
        found = maximize(stage, progress and partial(progress, "Fitting"))
    arrays = table.unpack(found.point.position)
    # Each skill points the way that makes its standardized loadings sum above 0.
    items = entries.items(arrays["items"])
    leanings = (items.slopes / response_sds(items)[:, None]).sum(axis=0)
    estimate = table.standardized(arrays, np.where(leanings < 0, -1.0, 1.0))

    sampled = sample_weight is not None and weight_kind == "sampling"
    counted = weights[e_step.people]
    notes = (*data.notes, data.scales.describe(), *design_notes(design))
    notes += (f"The weights are taken as {weight_kind} weights.",) * (sample_weight is not None)
    record = FitRecord(
        log_likelihood=found.point.log_likelihood
        - float(e_step.counts @ np.log(data.scales.units)),
        converged=found.converged,
        n_iterations=found.n_iter,
        n_people=len(counted) if sampled else round(counted.sum()),
        n_waves=len(grid.waves),
        notes=notes,
        design_effect=float(np.mean(counted**2) / counted.mean()) if sampled else 1.0,
    )
    on_short_scale = q.cells @ (q.cells.sum(axis=0) < LONG_SCALE)
    is_open = analyze_structure(q, is_rasch).deficiency > 0
    # A loading that items share can't vary for some of them alone.
    varied = on_short_scale | is_open | (is_rasch and on_short_scale.any())
    errors = partial(growth_errors, e_step, table, estimate, varied, sampled)
    return GrowthState(q, data.scales, design, *table.model(estimate), record), errors


def _read_items(
    grid: Grid, q: QMatrix, item_model: ItemModel, inputs: Sequence[str]
) -> tuple[Responses, QMatrix]:
    """The answers of all waves taken as one, and Q without the items that were set aside."""
    refuse_repeats([*KEYS, *inputs, *q.items], "Person, wave, action, background and items")
    data = prepare(grid.items(q.items, inputs), q.items, item_model)
    q = q.select(data.scales.items)
    if empty := list(compress(q.skills, q.cells.sum(axis=0) == 0)):
        raise ValueError(f"No item with two different answers measures {listed(empty)}.")
    return data, q


def _enough_to_start(data: Responses) -> Responses:
    """A sample of rows: for 100,000 by 100, everyone's correlations take as long as the fit.

    Binary and graded items keep all rows, because even their rarest answer needs a threshold.
    """
    share = STARTING_ANSWERS / np.count_nonzero(~np.isnan(data.everyone), axis=0).min()
    if share >= 1 or not data.scales.is_normal.all():
        return data
    chosen = np.random.default_rng(0).random(len(data.everyone)) < share
    return replace(data, everyone=data.everyone[chosen], case_weights=data.case_weights[chosen])
