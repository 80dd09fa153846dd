"""Standard errors and modification indices, from one information matrix over all of Q's cells."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sirt_core.arrays import Floats, Integers, Mask
from sirt_core.bq.fitting import Fit
from sirt_core.bq.identification import (
    Structure,
    correlation_jacobian,
    independent_root_cells,
    invert_information,
    undetermined,
)
from sirt_core.bq.normal_items import NormalLikelihood
from sirt_core.bq.parameters import (
    STEEPEST_LOADING,
    VARIANCE_FLOOR,
    Layout,
    Parameters,
    root_cells,
)

# A skill is a combination of earlier ones if its own share of the root is below this.
SMALLEST_PIVOT = 0.05


@dataclass(frozen=True, eq=False)
class Inference:
    """In the units of `Parameters`. NaN marks what is on a bound or cannot be determined.

    Attributes:
        errors: (items, parameters), as in `Measurement.table`; 0 for fixed cells.
        correlation_errors: (skills, skills).
        modification_indices: (items, skills), for the zeros of Q.
        expected_loadings: (items, skills), for the same.
        undetermined: (items, skills), the loadings that these data leave open.
        undetermined_correlations: (skills, skills), likewise.
    """

    errors: Floats
    correlation_errors: Floats
    modification_indices: Floats
    expected_loadings: Floats
    undetermined: Mask
    undetermined_correlations: Mask


def on_bounds(parameters: Parameters) -> Mask:
    """(items, parameters): floored variances, and loadings that are as steep as they may be."""
    items = parameters.measurement
    held = np.zeros(items.table.shape, dtype=bool)
    steep = np.abs(items.loadings) >= STEEPEST_LOADING - 1e-3
    held[:, : len(parameters.root)] = steep & ~items.is_normal[:, None]
    held[:, -1] = items.residual_variances < 5 * VARIANCE_FLOOR
    return held


def infer(fit: Fit, cells: Mask, structure: Structure, sandwich: bool) -> Inference:
    """Indices use the expected information and errors the observed one, as in lavaan.

    Where the likelihood is not exact, the outer product of people's scores stands in for both.
    """
    parameters, likelihood = fit.solution.parameters, fit.likelihood
    items, root, n_skills = parameters.whitened, parameters.root, cells.shape[1]
    layout = Layout(parameters.measurement, np.ones_like(cells))
    project = partial(layout.pull_back, parameters)
    held, zeros = on_bounds(parameters), np.zeros_like(layout.free)
    zeros[:, :n_skills] = ~cells
    collapsed = np.broadcast_to(root.diagonal() < SMALLEST_PIVOT, root.shape)
    free_root = independent_root_cells(root) & ~collapsed[root_cells(n_skills)]
    free = np.flatnonzero(np.r_[(~held & ~zeros)[layout.free], free_root])
    candidates = np.flatnonzero(zeros[layout.free])

    information = likelihood.information(items, project, False)
    by_items = fit.expectation.gradient if fit.expectation else likelihood.evaluate(items)[1]
    gradient = project(by_items)
    # Holding a parameter on its bound may itself remove a null direction.
    deficiency = 0 if isinstance(likelihood, NormalLikelihood) else structure.deficiency
    inverse, found = invert_information(information[np.ix_(free, free)], deficiency)
    null = np.zeros((len(gradient), found.shape[1]))
    null[free] = found
    unknown = structure if found.shape[1] <= deficiency else undetermined(null, layout, root)
    open_loadings = unknown.loadings | structure.loadings

    across = information[np.ix_(candidates, free)]
    explained, alone = across @ inverse, information.diagonal()[candidates]
    remaining = alone - (explained * across).sum(axis=1)
    remaining[remaining <= 1e-6 * alone] = np.nan
    # Neyman's adjustment removes what is left of the free parameters' gradient.
    pull = gradient[candidates] - explained @ gradient[free]
    indices, expected = np.full((2, *cells.shape), np.nan)
    indices[~cells], expected[~cells] = pull**2 / remaining, pull / remaining

    def project_free(derivatives: Floats) -> Floats:
        return project(derivatives)[..., free]

    if isinstance(likelihood, NormalLikelihood):
        bend = _bend_of_product(by_items, layout, free)
        observed = likelihood.observed_information(items, project_free) - bend
        inverse = invert_information(observed, found.shape[1])[0]
    if sandwich:
        inverse = inverse @ likelihood.score_products(items, project_free, 2) @ inverse
    variances = np.zeros(len(gradient))
    variances[free] = inverse.diagonal()
    errors = layout.spread(_root(variances))
    errors[:, -1] *= 2 * np.sqrt(np.nan_to_num(items.residual_variances - VARIANCE_FLOOR))
    errors[held] = np.nan
    errors[:, :n_skills][open_loadings] = np.nan

    jacobian = correlation_jacobian(root)[:, :, free_root]
    last = slice(len(free) - free_root.sum(), None)
    correlation_errors = _root(((jacobian @ inverse[last, last]) * jacobian).sum(axis=2))
    merged = (np.abs(parameters.correlations) > 0.998) & ~np.eye(n_skills, dtype=bool)
    open_correlations = unknown.correlations | structure.correlations
    correlation_errors[open_correlations | merged] = np.nan
    return Inference(
        errors, correlation_errors, indices, expected, open_loadings, open_correlations
    )


def _bend_of_product(gradient: Floats, layout: Layout, free: Integers) -> Floats:
    """The part of the Hessian that comes from slopes being loadings times the root."""
    n_skills = layout.free.shape[1] - 2
    item, column = (side[free[free < layout.size]] for side in np.nonzero(layout.free))
    skill, axis = (
        side[free[free >= layout.size] - layout.size] for side in np.nonzero(root_cells(n_skills))
    )
    bend = np.zeros((len(free), len(free)))
    bend[: len(item), len(item) :] = (column[:, None] == skill) * gradient[item[:, None], axis]
    return bend + bend.T


def _root(variances: Floats) -> Floats:
    return np.sqrt(np.where(variances >= 0, variances, np.nan))
