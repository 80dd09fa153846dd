"""Starting values, from the data alone or from the fit of a similar Q."""

import numpy as np
from scipy.special import logit

from sirt_core.arrays import Floats, Mask
from sirt_core.bq.measurement import Measurement
from sirt_core.bq.parameters import STEEPEST_LOADING, Parameters
from sirt_core.bq.q_matrix import QMatrix
from sirt_core.bq.responses import Responses
from sirt_core.irt.start import LOGISTIC_SCALE


def cold_start(data: Responses, q: QMatrix) -> Parameters:
    """Each skill's loadings from its items' leading eigenvector, whichever way they are keyed."""
    correlations = np.where(np.isnan(data.correlations), 0, data.correlations)
    directions, strengths = np.zeros(q.cells.shape), np.ones(len(q.skills))
    for skill, members in enumerate(q.cells.T):
        if count := members.sum():
            sizes, axes = np.linalg.eigh(correlations[members][:, members])
            directions[members, skill] = axes[:, -1] * (1 if axes[:, -1].sum() >= 0 else -1)
            # Exact if the items' correlations are all equal.
            strengths[skill] = max((sizes[-1] - 1) * count / max(count - 1, 1), 0.2)
    among = directions.T @ correlations @ directions
    spread = np.sqrt(np.maximum(among.diagonal(), 1))
    root = _interior_root(among / spread / spread[:, None])
    loadings = directions * np.sqrt(strengths) / np.maximum(q.cells.sum(axis=1, keepdims=True), 1)
    shared = ((loadings @ root) ** 2).sum(axis=1)
    if data.scales.is_normal.all():
        variances = np.maximum(1 - shared, 0.2)
        return Parameters(Measurement(loadings, np.zeros((len(shared), 1)), variances), root)
    return Parameters(_on_answer_scales(data, loadings, shared), root)


def warm_start(earlier: Parameters, before: QMatrix, q: QMatrix) -> Parameters | None:
    """The earlier solution with Q's new zeros, or None if too little of it carries over."""
    rows = {item: row for row, item in enumerate(before.items)}
    columns = matching_skills(before, q)
    if -1 in columns or not all(item in rows for item in q.items):
        return None
    items = earlier.measurement.select(np.array([rows[item] for item in q.items]))
    loadings = items.loadings[:, columns] * q.cells
    # Loadings of 0 are a fixed point, as are a variance on the floor and a singular root.
    if (np.count_nonzero(loadings, axis=0) < np.minimum(q.cells.sum(axis=0), 2)).any():
        return None
    intercepts = items.intercepts[:, np.isfinite(items.intercepts).any(axis=0)]
    measurement = Measurement(
        loadings.clip(-STEEPEST_LOADING, STEEPEST_LOADING),
        intercepts,
        np.maximum(items.residual_variances, 0.02),
    )
    return Parameters(measurement, _interior_root(earlier.correlations[columns][:, columns]))


def grown_start(earlier: Parameters, before: QMatrix, q: QMatrix, cold: Parameters) -> Parameters:
    """The earlier loadings where there are any, and small cold ones for new or emptied skills."""
    known, loadings = _carried_over(earlier.measurement.loadings, before, q)
    kept = np.count_nonzero(loadings * q.cells, axis=0) >= 2
    items, columns = cold.measurement, np.array(matching_skills(before, q))
    loadings = np.where(known & kept, loadings * q.cells, items.loadings / 2)
    correlations = earlier.correlations[columns][:, columns] * np.outer(kept, kept)
    measurement = Measurement(loadings, items.intercepts, items.residual_variances)
    return Parameters(measurement, _interior_root(correlations))


def matching_skills(before: QMatrix, q: QMatrix) -> list[int]:
    """Each skill's column in the earlier Q, or -1. A renamed skill is known by its items."""
    if q.skills == before.skills:
        return list(range(len(q.skills)))
    gone = {
        frozenset(np.array(before.items, dtype=object)[members]): column
        for column, members in enumerate(before.cells.T)
        if before.skills[column] not in q.skills
    }
    items = np.array(q.items, dtype=object)
    return [
        before.skills.index(skill)
        if skill in before.skills
        else gone.pop(frozenset(items[own]), -1)
        for skill, own in zip(q.skills, q.cells.T, strict=True)
    ]


def earlier_directions(earlier: Parameters, before: QMatrix, q: QMatrix) -> Floats:
    """(items, skills): what to orient a new solution toward, so that no skill turns round."""
    # A new skill is turned as in a first fit, so that its loadings sum above 0.
    return _carried_over(earlier.standardized_loadings, before, q)[1] + 1e-6


def _carried_over(loadings: Floats, before: QMatrix, q: QMatrix) -> tuple[Mask, Floats]:
    """Which of Q's cells the earlier Q had too, and their loadings, with 0 for the others."""
    rows = {item: row for row, item in enumerate(before.items)}
    old = np.array([rows.get(item, -1) for item in q.items])
    columns = np.array(matching_skills(before, q))
    known = (old >= 0)[:, None] & (columns >= 0)
    return known, np.where(known, loadings[old][:, columns], 0)


def _interior_root(correlations: Floats) -> Floats:
    """A Cholesky root of these correlations, shrunk if they are nearly singular."""
    identity = np.eye(len(correlations))
    correlations = correlations * (1 - identity) + identity
    smallest = np.linalg.eigvalsh(correlations)[0]
    if smallest < 0.02:
        correlations = identity + (correlations - identity) * 0.98 / (1 - smallest)
    return np.linalg.cholesky(correlations)


def _on_answer_scales(data: Responses, loadings: Floats, shared: Floats) -> Measurement:
    """Turn loadings of standardized answers into logistic slopes, where items are discrete."""
    normal = data.scales.is_normal
    values = np.where(normal, np.nan, data.values)
    counts = [data.weights @ (values >= place) for place in range(int(np.nanmax(values)) + 1)]
    at_least = np.array(counts[1:]).T / np.maximum(counts[0], 1e-300)[:, None]
    # Cutting a variable into a few answers weakens its correlations by about this much.
    gain = 1 + 0.3 / np.maximum(np.count_nonzero(at_least, axis=1), 1)
    underneath = np.minimum(shared * gain**2, 0.75)
    variance = LOGISTIC_SCALE**2 * underneath / (1 - underneath)
    stretch = np.where(normal, 1, np.sqrt(variance / np.maximum(shared, 1e-12)))
    intercepts = logit(at_least) * np.sqrt(1 + 0.35 * variance)[:, None]
    intercepts[normal, 0] = 0
    variances = np.where(normal, np.maximum(1 - shared, 0.2), np.nan)
    return Measurement(loadings * stretch[:, None], intercepts, variances)
