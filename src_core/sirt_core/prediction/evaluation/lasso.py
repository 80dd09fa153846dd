"""L1 logistic regression, by Newton's method along a path of penalties.

scikit-learn's liblinear cannot start one solution from the last, and takes several times as long.
"""

from collections.abc import Sequence

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.prediction.scorecard import logistic
from sirt_core.survey import Answers

# Added to the curvature, since indicators, copies of an item and few people all make it singular.
DAMPING = 1e-5
# The mean square of a step in log-odds that is taken on trust, as the last.
LAST_STEP = 1e-3


def l1_path(
    features: Floats, classes: Answers, weights: Floats, penalties: Sequence[float]
) -> Floats:
    """(penalties, features): the coefficients of (rows, features), of which the first is 1.

    Args:
        weights: (rows,), which add up to one half in each class.
        penalties: In descending order, as shares of the one that zeroes every coefficient.
    """
    blocks, signs = logistic.in_one_block(features), 2.0 * classes - 1
    coefficients, path = np.zeros(features.shape[1]), []
    point = logistic.evaluated(blocks, coefficients, signs, weights)
    strongest = np.abs(point.gradient[1:]).max() * (np.arange(len(coefficients)) > 0)
    curvature = logistic.Curvature(blocks, point)
    for share in penalties:
        penalty = share * strongest
        for _ in range(logistic.MOST_STEPS):
            step = _step(curvature.information, point.gradient, coefficients, penalty)
            is_last = step @ curvature.information @ step < LAST_STEP * curvature.total_weight
            if is_last:
                break
            floor = point.value - penalty @ np.abs(coefficients)
            for _ in range(logistic.MOST_HALVINGS):
                point = logistic.evaluated(blocks, coefficients + step, signs, weights)
                if point.value - penalty @ np.abs(coefficients + step) >= floor:
                    break
                step /= 2
            coefficients = coefficients + step
            curvature.follow(point)
        path.append(coefficients + step * is_last)
    return np.array(path)


def _step(information: Floats, gradient: Floats, start: Floats, penalty: Floats) -> Floats:
    """To the maximum of the quadratic less the penalty, by active sets."""
    damping, found = np.full(len(start), DAMPING), start.copy()
    target = gradient + information @ start + damping * start
    for number in range(logistic.MOST_STEPS):
        slopes = target - information @ found
        entering = (found == 0) & (np.abs(slopes) > penalty + 1e-9)
        signs = np.sign(np.where(entering, slopes, found))
        if number and not entering.any():
            break
        while True:
            active, goal = np.flatnonzero((signs != 0) | (penalty == 0)), np.zeros(len(start))
            goal[active] = logistic.solve(
                information[active][:, active], damping[active], (target - penalty * signs)[active]
            )
            crossing = np.flatnonzero(goal * signs * penalty < 0)
            if not len(crossing):
                break
            # Go as far as the first coefficient that reaches 0, and take that one out.
            reaches = found[crossing] / (found - goal)[crossing]
            found += reaches.min() * (goal - found)
            leaving = crossing[reaches <= reaches.min() + 1e-9]
            found[leaving] = signs[leaving] = 0
        found = goal
    return found - start
