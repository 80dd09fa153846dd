"""Each wave's answers as a normal curve in the skills: exact for normal items, else Laplace's."""

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.irt import Evidence, Posterior, person_blocks, posterior_modes
from sirt_core.tracking.dynamics import Dynamics, times
from sirt_core.tracking.filters.kalman import Factor, Filtered, filter_forward
from sirt_core.tracking.panels.panel import Panel


def tangent_factor(evidence: Evidence, values: Floats, skills: Floats, share: float = 1) -> Factor:
    """With the log-likelihood's slope at (people, skills), and this share of its curvature."""
    gradient, information = evidence.gradient_and_information(values, skills)
    return Factor(gradient + share * times(information, skills), share * information)


def normal_filter(
    dynamics: Dynamics, evidence: Evidence, panel: Panel, exact: bool, share: float = 1
) -> tuple[Filtered, Factor]:
    """The Kalman filter. Unless the items are `exact`, each factor touches at the wave's mode."""

    def observe(wave: int, mean: Floats, covariance: Floats) -> Factor:
        values = panel.values[panel.grid.rows[wave]]
        if exact:
            return tangent_factor(evidence, values, np.zeros_like(mean))
        modes = posterior_modes(evidence, values, mean, Posterior(mean, covariance))[0]
        return tangent_factor(evidence, values, modes, share)

    return filter_forward(dynamics, dynamics.offsets(panel.inputs), observe)


def log_levels(evidence: Evidence, panel: Panel, n_skills: int) -> Floats:
    """(people,): what normal items' log-likelihood holds beyond their factors."""
    blocks = (panel.values[rows] for rows in person_blocks(*panel.values.shape))
    at_zero = [evidence.log_likelihood(each, np.zeros((len(each), 1, n_skills))) for each in blocks]
    levels: Floats = np.concatenate(at_zero)[panel.grid.rows, 0].sum(axis=0)
    return levels
