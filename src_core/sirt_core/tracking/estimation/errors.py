"""Standard errors of growth, from the observed information."""

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.information import invert_information
from sirt_core.irt import Items, NormalItems, PartialCredit
from sirt_core.threads import threads_for
from sirt_core.tracking.estimation.e_step import EStep
from sirt_core.tracking.estimation.objective import gradient
from sirt_core.tracking.estimation.parameters import REGRESSIONS, Arrays, GrowthTable

# Differences of the gradient. The approximate E-step needs a step well above its own error.
EXACT_STEP, STEP = 1e-4, 0.02
# Below this, an eigenvalue of the information with a unit diagonal counts as 0.
FLAT = 1e-3
# For each person. Near 0 a variance's root has hardly any information, which makes a poor unit.
LEAST_ROOT_INFORMATION = 0.1
# A coefficient is open if more than this share of it, squared, lies in flat directions.
OPEN = 1e-4


def growth_errors(
    e_step: EStep, table: GrowthTable, estimate: Arrays, varied: Mask, sampled: bool
) -> Floats:
    """(skills, skills + inputs): 0 where the mask fixes a cell, and NaN if the data leave it open.

    Args:
        varied: (items,), those whose parameters vary one by one. The rest vary only together, in
            each skill's origin and unit, which is nearly all that long scales pass on to growth.
        sampled: Whether the weights are sampling weights, which call for the sandwich.
    """
    table = _identified(table, estimate, varied)
    position, e_step.factors = table.pack(), None
    items, dynamics = table.model(estimate)
    e_step(items, dynamics)
    settled = e_step.factors
    curvature, changes, scores = [], [], []
    with threads_for(e_step.panel.values.size):
        for place, step in enumerate(_steps(table, items)):
            gradients, coefficients, logs = [], [], []
            for sign in (1, -1):
                moved = position.copy()
                moved[place] += sign * step
                arrays = table.unpack(moved)
                model = table.model(arrays)
                by_prior = table.collect(table.log_prior(table.expand(moved)).gradient)
                gradients.append(
                    table.pull_back(gradient(e_step(*model), table, arrays)) + by_prior
                )
                coefficients.append(table.standardized(arrays)["coefficients"].ravel())
                if sampled:
                    logs.append(e_step.log_likelihoods(*model))
                e_step.factors = settled
            curvature.append((gradients[1] - gradients[0]) / (2 * step))
            changes.append((coefficients[0] - coefficients[1]) / (2 * step))
            if sampled:
                scores.append(e_step.weights * (logs[0] - logs[1]) / (2 * step))
    information = (np.array(curvature) + np.array(curvature).T) / 2
    roots = {root: np.ones(estimate[root].shape) for _, root in REGRESSIONS}
    is_root = table.pull_back(roots | {"items": 1.0 * table.entries.is_variance})
    least = 1e-8 + LEAST_ROOT_INFORMATION * (e_step.weights @ e_step.people) * is_root
    inverse = invert_information(information, FLAT, floor=least)
    slopes = np.array(changes)
    variances = (inverse.covariance @ slopes * slopes).sum(axis=0)  # The delta method.
    if sampled:
        influences, people = np.array(scores).T @ inverse.covariance @ slopes, e_step.people.sum()
        variances = (influences**2).sum(axis=0) * people / (people - 1)
    scaled = slopes / inverse.scale[:, None]
    is_open = ((inverse.flat.T @ scaled) ** 2).sum(axis=0) > OPEN * (scaled**2).sum(axis=0)
    return np.sqrt(np.where(is_open, np.nan, variances)).reshape(estimate["coefficients"].shape)


def _identified(table: GrowthTable, estimate: Arrays, varied: Mask) -> GrowthTable:
    """With the other items fixed. A skill that has none of them has its origin and unit fixed."""
    n_skills, n_inputs = estimate["start"].shape
    unanchored = np.count_nonzero(estimate["items"][~varied, :n_skills], axis=0) == 0
    origins = unanchored[:, None] & (np.arange(n_inputs) == 0)
    return table.fixing(
        estimate, items=~varied[:, None], start=origins, start_root=np.diag(unanchored)
    )


def _steps(table: GrowthTable, items: Items) -> Floats:
    """(size,), smaller for thresholds that lie close together."""
    step = EXACT_STEP if isinstance(items, NormalItems) else STEP
    with np.errstate(invalid="ignore"):
        gaps = np.fmin.reduce(-np.diff(items.intercepts), axis=1, initial=np.inf)
    # Partial credit items' intercepts may cross.
    gaps = np.inf if isinstance(items, PartialCredit) else gaps
    by_items = np.where(table.per_shift, np.minimum(step, np.c_[gaps] / 10), step)
    steps = np.full(len(table.values), step)
    steps[table.cells["items"]] = by_items
    return table.pack(table.split(steps))
