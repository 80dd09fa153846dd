"""A first Q from the answers alone, by exploratory factor analysis."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sirt_core.arrays import Floats, Mask
from sirt_core.bq.data.responses import Responses, prepare
from sirt_core.bq.data.tables import Table
from sirt_core.bq.design.identification import MOST_SKILLS
from sirt_core.bq.design.q_matrix import QMatrix, own_items
from sirt_core.irt import answer_counts, hermite_coefficients
from sirt_core.survey.survey import MISSING, Survey, WeightKind

# A second loading is marked if it reaches this size, and this share of the item's largest.
SALIENT, SALIENT_SHARE = 0.3, 0.6
# A skill stands above noise by this share of the first: curves' shapes leave smaller patterns.
LEAST_SHARE = 0.01


def suggest_q(
    responses: Table | Survey | Responses,
    n_skills: int | None = None,
    *,
    sample_weight: ArrayLike | None = None,
    weight_kind: WeightKind = "sampling",
) -> pd.DataFrame:
    """Propose a first Q-matrix from the answers alone, by exploratory factor analysis.

    Parameters
    ----------
    responses : Survey, DataFrame or array
        The answers, with a row for each person.
    n_skills : int, optional
        By default, as many as stand out from noise and have three items each.
    sample_weight : array-like, optional
        A weight for each row. Without it, a survey keeps its own weights and their kind.
    weight_kind : {"sampling", "frequency"}, default "sampling"
        Say "frequency" if each weight counts identical rows. The scale of sampling weights does not
        matter.

    Returns
    -------
    DataFrame
        Items by the skills "skill1", "skill2" and so on, the largest first: 1 where the item seems
        to measure the skill, and otherwise 0.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> sw.suggest_q(sw.datasets.load("holzinger_swineford")).T
    item    x1  x2  x3  x4  x5  x6  x7  x8  x9
    skill1   1   1   1   0   0   0   0   0   1
    skill2   0   0   0   1   1   1   0   0   0
    skill3   0   0   0   0   0   0   1   1   1
    """
    data = prepare(responses, None, "auto", sample_weight, weight_kind)
    correlations = _without_difficulty(data)
    most = int(np.clip(len(correlations) // 2, 1, MOST_SKILLS))
    if n_skills is not None and not 1 <= n_skills <= most:
        raise ValueError(f"With {len(correlations)} items, n_skills must lie in 1 to {most}.")
    for count in (
        [n_skills] if n_skills else range(min(_above_noise(data, correlations), most), 0, -1)
    ):
        cells = _simple_structure(correlations, count)
        if own_items(cells).min() >= 2 and cells.sum(axis=0).min() >= 3:
            break
    cells = cells[:, np.lexsort([cells.argmax(axis=0), -cells.sum(axis=0)])]
    skills = tuple(f"skill{number + 1}" for number in range(cells.shape[1]))
    return QMatrix(data.scales.items, skills, cells).frame()


def _without_difficulty(data: Responses) -> Floats:
    """The correlations, less what discrete items share only because they are alike in difficulty.

    To second order a correlation is r + r^2 c c', whose curvatures c would pass for a skill.
    """
    correlations: Floats = np.nan_to_num(data.correlations)
    if (discrete := ~data.scales.is_normal).any():
        answers = np.fmax(data.values[:, discrete], MISSING).astype(np.int8)
        tails = answer_counts(answers, data.weights, answers.max() + 1)[:, ::-1].cumsum(axis=1)
        shares = (tails[:, :-1] / tails[:, -1:]).clip(1e-300, 1 - 1e-16)
        rise, second = (each.sum(axis=1) for each in hermite_coefficients(shares))
        curvatures = np.zeros(len(correlations))
        curvatures[discrete] = second * data.scales.spreads[discrete] / rise**2
        alike = np.outer(curvatures, curvatures)
        np.fill_diagonal(alike, 0)
        correlations *= 2 / (1 + np.sqrt(np.maximum(1 + 4 * alike * correlations, 0.25)))
    return correlations


def _above_noise(data: Responses, correlations: Floats) -> int:
    """Horn's parallel analysis, against correlations with the noise that these pairs have."""
    seen, random = data.rows.seen, np.random.default_rng(0)
    pairs = np.maximum(seen.T * data.rows.weight @ seen / data.design_effect, 1)
    noise = np.triu(random.standard_normal((20, *pairs.shape)) / np.sqrt(pairs), 1)
    by_chance = 1 + np.quantile(np.linalg.eigvalsh(noise + noise.mT), 0.9, axis=0)
    sizes = np.linalg.eigvalsh(correlations)
    above = (sizes > by_chance + LEAST_SHARE * sizes[-1])[::-1]
    return max(int(above.cumprod().sum()), 1)


def _simple_structure(correlations: Floats, count: int) -> Mask:
    """Principal axes, rotated by promax; each item gets its largest loading and salient others."""
    reduced = correlations.copy()
    for _ in range(15):
        sizes, axes = np.linalg.eigh(reduced)
        loadings = axes[:, -count:] * np.sqrt(sizes[-count:].clip(1e-6))
        np.fill_diagonal(reduced, (loadings**2).sum(axis=1).clip(0.02, 0.95))
    sizes = np.abs(_promax(loadings))
    largest = sizes.max(axis=1, keepdims=True)
    cells: Mask = (sizes == largest) | (sizes >= np.maximum(SALIENT, SALIENT_SHARE * largest))
    return cells


def _promax(loadings: Floats) -> Floats:
    """Varimax on rows of length 1, then the oblique fit to their fourth powers."""
    unit = loadings / np.maximum(np.linalg.norm(loadings, axis=1, keepdims=True), 1e-9)
    rotation = np.eye(loadings.shape[1])
    for _ in range(200):
        turned = unit @ rotation
        left, _, right = np.linalg.svd(unit.T @ (turned**3 - turned * (turned**2).mean(axis=0)))
        # Half steps, since full ones can swing between two rotations for ever.
        left, _, right = np.linalg.svd(rotation + left @ right)
        before, rotation = rotation, left @ right
        if np.abs(rotation - before).max() < 1e-7:
            break
    turned = loadings @ rotation
    oblique = np.linalg.lstsq(turned, turned * np.abs(turned) ** 3)[0]
    pattern: Floats = turned @ oblique * np.sqrt(np.linalg.pinv(oblique.T @ oblique).diagonal())
    return pattern
