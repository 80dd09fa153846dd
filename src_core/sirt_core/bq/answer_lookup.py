"""The log-probability of just the answer that was given, at each person's own draws.

`irt.curves` evaluates every answer at points that all people share. Draws differ by person, so
here its curves are tabulated once along the only thing that they depend on, loadings . skills,
and read off by linear interpolation. The error is about 1e-5 an answer, and 0 on average.
"""

from functools import cached_property

import numpy as np

from sirt_core.arrays import Floats, Integers
from sirt_core.bq.measurement import threshold_scores
from sirt_core.irt.items import Items

CELLS_PER_LOGIT = 32
# This far beyond the last intercept ln p is a straight line, which the outer cells continue.
MARGIN = 12.0
FARTHEST_INTERCEPT = 60.0


class AnswerLookup:
    """Piecewise linear ln p(answer | shift). Each table is flat, and is indexed by `cells`.

    Attributes:
        level, slope: ln p = level + slope * shift.
    """

    def __init__(self, items: Items) -> None:
        farthest = np.abs(items.intercepts[np.isfinite(items.intercepts)]).max()
        self._half = int((min(farthest, FARTHEST_INTERCEPT) + MARGIN) * CELLS_PER_LOGIT)
        knots = np.arange(-self._half, self._half + 1) / CELLS_PER_LOGIT
        by_shift = Items(np.ones((len(items.slopes), 1)), items.intercepts, items.guessing)
        self._curves = by_shift.curves(knots[:, None])
        logs = np.log(self._curves.probabilities)
        # Chords lie below a concave curve, by this much on average.
        logs[:, :, 1:-1] -= np.diff(logs, 2) / 12
        self._slopes = np.diff(logs) * CELLS_PER_LOGIT
        self._n_answers = logs.shape[1]
        self.slope = self._flat(self._slopes)
        self.level = self._flat(logs[:, :, :-1] - self._slopes * knots[:-1])

    def cells(self, items: Integers, answers: Integers, shifts: Floats) -> Integers:
        """Where to look for (people, items) answers, -1 if missing, at (people, items, draws).

        `items` numbers the columns: (items,), or (people, items) if they differ by person.
        """
        rows = items * (self._n_answers + 1) + answers + 1
        places = shifts * CELLS_PER_LOGIT
        places.clip(-self._half, self._half - 1, out=places)
        places += ((2 * rows + 1.0) * self._half)[:, :, None]
        return places.astype(np.intp)

    @cached_property
    def bend(self) -> Floats:
        """Minus the second derivative by the shift."""
        return self._flat(-np.gradient(self._slopes, axis=2) * CELLS_PER_LOGIT)

    @cached_property
    def into(self) -> Floats:
        """The derivative by the intercept that leads into the answer."""
        at_knots = threshold_scores(self._curves, 1)[0]
        return self._flat((at_knots[:, :, 1:] + at_knots[:, :, :-1]) / 2)

    @staticmethod
    def _flat(table: Floats) -> Floats:
        """With a row of zeros before each item's answers, for a missing one."""
        return np.concatenate([np.zeros_like(table[:, :1]), table], axis=1).ravel()
