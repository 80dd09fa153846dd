"""Expectation propagation (Minka, 2001): binary and graded answers as Gaussian factors.

Each wave's answers are replaced by the factor that gives its skills the same mean and covariance
as they do. Those moments come from quadrature, so the fit takes no random draws.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from sirt_core.arrays import Floats, weighted_squares
from sirt_core.irt import Evidence, gauss_hermite, normalize_log_weights, person_blocks, sobol_nodes
from sirt_core.sweep import invert_stack
from sirt_core.tracking.dynamics import times
from sirt_core.tracking.filters.kalman import Factor

# Gauss-Hermite nodes for each skill, by the number of skills: few, since they sit on a posterior
# that is nearly normal, and then more for items that are too steep for those.
NODES = {1: (11, 31), 2: (5, 11), 3: (4, 7), 4: (3, 5)}
# More skills take Sobol points, since even the coarse grid would have 243.
SOBOL_NODES = (128, 512)


class Match(NamedTuple):
    """One update of every wave's factor.

    Attributes:
        log_ratios: (cases,), the log of the mean of the true likelihood over the old factor.
        item_gradient: (items, parameters), of the weighted log-likelihood.
        change: How far the moments were from those that the old factors gave, in SDs.
    """

    factors: Factor
    log_ratios: Floats
    item_gradient: Floats
    change: float


def match_moments(
    evidence: Evidence,
    values: Floats,
    case_weights: Floats,
    factors: Factor,
    means: Floats,
    covariances: Floats,
    fine: bool,
) -> Match:
    """For (cases, items) answers, whose present factors give these posterior moments."""
    roots, size = np.linalg.cholesky(np.ascontiguousarray(covariances)), means.shape[1]
    nodes, log_weights = standard_nodes(size, fine)
    log_ratios, gradients, moments = np.empty(len(means)), [], []
    for rows in person_blocks(len(means), len(nodes) * values.shape[1]):
        points = roots[rows] @ nodes.T + means[rows, :, None]
        logs, scores = evidence.with_scores(values[rows], points.mT)
        logs = logs - factors.at(rows).log(points) + log_weights
        weights, log_ratios[rows] = normalize_log_weights(logs)
        gradients.append(scores(weights, case_weights[rows]))
        moments.append((weights @ nodes, weighted_squares(weights, nodes)))
    shifts, squares = map(np.concatenate, zip(*moments, strict=True))
    identity = np.eye(size)
    excess = squares - shifts[:, :, None] * shifts[:, None] - identity
    # Far from the posterior a few nodes carry all the weight, and their spread means little.
    damping = 1 / (1 + (shifts**2).sum(axis=1) + (excess**2).sum(axis=(1, 2)))
    inverse = invert_stack((identity + damping[:, None, None] * excess).T)[0].T
    whiten = np.linalg.inv(roots)
    added = whiten.mT @ (inverse - identity) @ whiten
    linear = factors.linear + times(whiten.mT, times(inverse, shifts)) + times(added, means)
    matched = Factor(linear, factors.precision + added)
    change = float(np.sqrt((shifts**2).mean() + (excess**2).mean()))
    return Match(matched, log_ratios, np.sum(gradients, axis=0), change)


@cache
def standard_nodes(n_skills: int, fine: bool) -> tuple[Floats, Floats]:
    """Points (points, skills) and log weights, with a standard normal's mean and covariance."""
    if n_skills in NODES:
        line = gauss_hermite(NODES[n_skills][fine])
        places = np.indices([len(line.nodes)] * n_skills).reshape(n_skills, -1).T
        return line.nodes[places], line.log_weights[places].sum(axis=1)
    nodes, weights = sobol_nodes(n_skills, SOBOL_NODES[fine])
    return nodes, np.log(weights)
