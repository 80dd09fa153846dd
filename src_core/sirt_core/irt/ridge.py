"""Steps that follow the 3PL's ridge.

More guessing with a steeper, harder curve fits almost as well, but along a bend that straight
steps leave at once. Steps are nearly straight in three other numbers: the guessing, and the height
and the slope of logit P where the item tells most.
"""

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.irt.curves import Curvature
from sirt_core.irt.layout import STEEPEST_SLOPE, Layout

# The expected information overstates the curvature along the ridge, so steps are made this longer.
STRIDE = 1.25


def follow_ridge(before: Floats, after: Floats, curvature: Curvature, layout: Layout) -> None:
    """Bend the 3PL items' step between two (items, parameters) tables, changing `after`."""
    rows = np.flatnonzero(layout.free[:, -1])
    own = 1 + layout.design.direct_effects
    columns = (rows[:, None], [0, own, -1])
    slope, intercept, guessing = before[columns].T
    slope_step, intercept_step, guessing_step = (after - before)[columns].T
    pivot = curvature.blocks[rows, 0, own] / (curvature.blocks[rows, own, own] + 1e-12)

    logit = (slope * pivot + intercept).clip(-15, 15)
    knows = 1 / (1 + np.exp(-logit))
    height = guessing + (1 - guessing) * knows
    logit_step = slope_step * pivot + intercept_step
    height_step = (knows * logit_step + guessing_step / (1 - guessing)) / height
    bend = (1 - knows) * logit_step - (1 - height) * height_step
    steepness = knows / height * (slope + slope_step + slope * bend)

    height /= height + (1 - height) * np.exp(-height_step.clip(-10, 10))
    # Guessing may not take over the whole curve in one step.
    guessing = np.minimum(guessing + guessing_step, (3 * height - knows) / (3 - knows)).clip(0)
    knows = (height - guessing) / (1 - guessing)
    new_slope = (steepness * height / knows).clip(-STEEPEST_SLOPE, STEEPEST_SLOPE)
    intercept += np.log(knows / (1 - knows)) - logit - (new_slope - slope) * pivot
    after[columns] = np.array([new_slope, intercept, guessing]).T
