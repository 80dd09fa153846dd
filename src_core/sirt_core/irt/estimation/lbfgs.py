"""L-BFGS that starts every step from the problem's own preconditioner.

SciPy's takes no preconditioner, and needs 18 evaluations where this takes 5.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.irt.estimation.maximize import Evaluated

# A step that fails at 1/4000 of its length does not lead up.
MOST_HALVINGS = 12


class Differentiated(Evaluated, Protocol):
    """What `ascend` needs of an objective at one position. `Point` says what each is."""

    @property
    def position(self) -> Floats: ...

    @property
    def gradient(self) -> Floats: ...

    def solve(self, vector: Floats, /) -> Floats: ...


class Point(NamedTuple):
    """An objective at one position.

    Attributes:
        value: `log_likelihood` plus the log prior.
        noise: How far rounding alone can move `value`.
        solve: A positive semidefinite approximation of the inverse information, times a vector.
    """

    position: Floats
    log_likelihood: float
    value: float
    gradient: Floats
    noise: float
    solve: Callable[[Floats], Floats]


PointT = TypeVar("PointT", bound=Differentiated)


def straight(point: Differentiated, step: Floats, longest: float = np.inf) -> Floats:
    """The position after a step, shortened if it moves any coordinate further than `longest`."""
    if longest < np.inf:
        step = step / max(1, np.abs(step).max() / longest)
    return point.position + step


def ascend(
    evaluate: Callable[[Floats], PointT | None],
    start: PointT,
    memory: int = 8,
    move: Callable[[PointT, Floats], Floats] = straight,
    longest_kept: float = np.inf,
) -> Iterator[tuple[PointT, float]]:
    """Yield each point from `start` on, with the gain that the next step expects (L-BFGS).

    The caller decides when to stop; the iteration ends by itself only if no step leads up.
    `evaluate` may move a position onto its bounds, and returns None for an impossible one.
    `move` gives the position that a step leads to, for paths that bend. A step that moves a
    coordinate further than `longest_kept` is not learned from.
    """
    point = start
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=memory)
    while True:
        direction = _direction(point, history)
        slope = float(point.gradient @ direction)
        if slope >= 0 or not history:
            yield point, slope / 2
        tries = 2 if history else MOST_HALVINGS
        reached = _search(evaluate, move, point, direction, slope, tries) if slope > 0 else None
        if reached is None:
            if not history:
                return
            history.clear()
            continue
        step, change = reached.position - point.position, point.gradient - reached.gradient
        curvature = float(step @ change)
        if curvature > 1e-3 * slope and np.abs(step).max() <= longest_kept:
            history.append((step, change, curvature))
        else:
            # Kept, it would ask again and again for a step that a bound takes back.
            history.clear()
        point = reached


def _direction(point: Differentiated, history: Sequence[tuple[Floats, Floats, float]]) -> Floats:
    """The two-loop recursion."""
    vector = point.gradient
    shares = []
    for step, change, curvature in reversed(history):
        shares.append(float(step @ vector) / curvature)
        vector = vector - shares[-1] * change
    vector = point.solve(vector)
    for step, change, curvature in history:
        vector = vector + (shares.pop() - float(change @ vector) / curvature) * step
    return vector


def _search(
    evaluate: Callable[[Floats], PointT | None],
    move: Callable[[PointT, Floats], Floats],
    point: PointT,
    direction: Floats,
    slope: float,
    tries: int,
) -> PointT | None:
    """The first point along `direction` that is no lower, stepping back to a parabola's top."""
    length = 1.0
    for _ in range(tries):
        trial = evaluate(move(point, length * direction))
        if trial is None or not np.isfinite(trial.value):
            length /= 2
        elif trial.value >= point.value - point.noise:
            return trial
        else:
            expected = slope * length
            length *= max(0.1, expected / (2 * (expected + point.value - trial.value)))
    return None
