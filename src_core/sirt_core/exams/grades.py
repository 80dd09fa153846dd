"""Students' totals, and where they stand against a pass mark."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.moments import ratio

SCORINGS = ("correct", "points")
# Enough places for any marks, and few enough that 3 / 5 is exactly 60%.
_PLACES = 9


@dataclass(frozen=True, eq=False)
class Grades:
    """Sums of marks.

    Attributes:
        score: (people,).
        out_of: (people,), the most that each could score on the questions that they were given.
        weights: (people,), how many students each row counts for.
        margin: The standard error of measurement, in percentage points.
    """

    score: Floats
    out_of: Floats
    weights: Floats
    margin: float

    @cached_property
    def percent(self) -> Floats:
        """(people,), NaN for a student who was absent."""
        return (100 * ratio(self.score, self.out_of)).round(_PLACES)

    @property
    def sat(self) -> Mask:
        return ~np.isnan(self.percent)

    def passes(self, pass_mark: float) -> Mask:
        return self.percent >= round(pass_mark, _PLACES)

    def too_close(self, pass_mark: float) -> Mask:
        """Within one standard error: a like exam would put over one in six on the other side."""
        return np.asarray(np.abs(self.percent - pass_mark) < self.margin)

    def count(self, students: Mask) -> int:
        return round(float(self.weights @ students))

    def summary(self, pass_mark: float) -> dict[str, int]:
        """How many `sat` the exam, `pass`, and are `too_close` to call."""
        return {
            "sat": self.count(self.sat),
            "pass": self.count(self.passes(pass_mark)),
            "too_close": self.count(self.too_close(pass_mark)),
        }

    def changes(self, before: "Grades", pass_mark: float) -> dict[str, int]:
        """How many percentages go `up` and `down`, and how many `now_pass` and `now_fail`."""
        passes, passed = self.passes(pass_mark), before.passes(pass_mark)
        return {
            "up": self.count(self.percent > before.percent),
            "down": self.count(self.percent < before.percent),
            "now_pass": self.count(passes & ~passed),
            "now_fail": self.count(passed & ~passes & self.sat),
        }
