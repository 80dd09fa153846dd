"""Standard errors of growth, from the observed information."""

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.tracking.e_step import EStep
from sirt_core.tracking.parameters import Free, Parameters, bounded, unbounded

# Differences of the gradient. Tabulated answer curves need a step that spans their cells.
EXACT_STEP, STEP = 1e-4, 0.02
# Below this, an eigenvalue of the information with a unit diagonal counts as 0.
EXACT_FLAT, FLAT = 1e-6, 1e-4


def growth_errors(e_step: EStep, estimate: Parameters, free: Free, with_items: bool) -> Floats:
    """(skills, skills + inputs): 0 where the mask fixes a cell, and NaN if the data leave it open.

    Args:
        with_items: Whether to vary every item parameter. Otherwise the items vary only together,
            in each skill's origin and unit, which is nearly all that long scales pass on to growth.
    """
    if with_items:
        start = free.start.copy()
        start[:, 0] = False
        free = free._replace(start=start, start_root=np.tril(free.start_root, -1))
    else:
        free = free._replace(items=np.zeros_like(free.items))
    like, exact = unbounded(estimate), estimate.measurement.is_normal.all()
    position, settled = free.pack(like), e_step.factors
    curvature, changes = [], []
    for place, step in enumerate(free.pack(_steps(estimate, like, EXACT_STEP if exact else STEP))):
        gradients, coefficients = [], []
        for sign in (1, -1):
            moved = position.copy()
            moved[place] += sign * step
            parts = free.unpack(moved, like)
            gradients.append(free.pack(_gradient(e_step, parts)))
            coefficients.append(bounded(parts).standardized().coefficients.ravel())
            e_step.factors = settled
        curvature.append((gradients[1] - gradients[0]) / (2 * step))
        changes.append((coefficients[0] - coefficients[1]) / (2 * step))
    information = (np.array(curvature) + np.array(curvature).T) / 2
    unit = np.sqrt(np.maximum(np.abs(information.diagonal()), 1e-8))
    sizes, axes = np.linalg.eigh(information / unit / unit[:, None])
    # The delta method, along each axis of the information.
    along = axes.T @ (np.array(changes) / unit[:, None])
    flat = sizes < (EXACT_FLAT if exact else FLAT)
    variances = (along[~flat] ** 2 / sizes[~flat, None]).sum(axis=0)
    is_open = (along[flat] ** 2).sum(axis=0) > 1e-4 * (along**2).sum(axis=0)
    return np.where(is_open, np.nan, np.sqrt(variances)).reshape(free.coefficients.shape)


def _steps(estimate: Parameters, like: list[Floats], step: float) -> list[Floats]:
    """Smaller for thresholds that lie close together."""
    steps = [np.full(part.shape, step) for part in like]
    intercepts, size = estimate.measurement.intercepts, len(like[1])
    with np.errstate(invalid="ignore"):
        gaps = np.fmin.reduce(-np.diff(intercepts), axis=1, initial=np.inf)
    steps[0][:, size:-1] = np.minimum(step, gaps / 10)[:, None]
    return list(steps)


def _gradient(e_step: EStep, parts: list[Floats]) -> list[Floats]:
    """By Fisher's identity: the expected gradient of the complete data, by each of `parts`."""
    table, start, start_root, coefficients, innovation_root = parts
    measurement, dynamics = bounded(parts)
    expectation = e_step(measurement, dynamics)
    by_items = expectation.item_gradient
    by_items[:, -1] *= 2 * table[:, -1]
    gradient = [by_items]
    for count, products, slopes, root, covariance in (
        (e_step.people.sum(), expectation.start, start, start_root, dynamics.start_covariance),
        (
            e_step.steps.sum(),
            expectation.growth,
            coefficients,
            innovation_root,
            dynamics.innovation,
        ),
    ):
        precision = np.linalg.inv(covariance)
        contrast = np.hstack([-slopes, np.eye(len(slopes))])
        residual = contrast @ products
        gradient.append(count * precision @ residual[:, : slopes.shape[1]])
        gradient.append(count * precision @ (residual @ contrast.T - covariance) @ precision @ root)
    return gradient
