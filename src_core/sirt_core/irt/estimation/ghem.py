"""Algorithm 1: EM as published, with an M-step that runs to its maximum."""

from collections.abc import Iterator
from itertools import islice

from sirt_core.irt.estimation.lbfgs import ascend
from sirt_core.irt.estimation.objective import Evaluation

# Newton's steps reach an M-step's maximum in three or four, except on the 3PL's ridge.
MOST_M_STEPS = 20


def ghem(start: Evaluation) -> Iterator[tuple[Evaluation, float]]:
    """Yield each iteration from `start` on, with an estimate of the gain that is still to come.

    EM's own steps are too short to tell how far the optimum is, so the estimate is Newton's.
    """
    objective = start.objective
    point: Evaluation | None = start
    while point is not None:
        remaining = float(point.gradient @ point.solve(point.gradient)) / 2
        yield point, remaining
        best = point.with_counts_held()  # Eq. 15
        steps = ascend(best.evaluator(), best, memory=1)  # Eq. 18
        _, first_gain = next(steps)
        for step, gain in islice(steps, MOST_M_STEPS):
            best = step
            if gain <= 1e-2 * first_gain:
                break
        moved = (best.position != point.position).any()
        point = objective.evaluate(best.position) if moved else None
