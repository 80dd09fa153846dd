"""The one item model: 1PL, 2PL, 3PL and graded items are all cases of it.

    P(answer >= k) = guessing + (1 - guessing) * logistic(slopes . covariates + intercept_k)

With one trait and two answers this is Eq. 2. The covariates are the traits or skills, and the
outcome where it has a direct effect.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sirt_core.arrays import Floats, Integers
from sirt_core.irt.curves import Curves


@dataclass(frozen=True)
class Items:
    """The parameters of a set of items.

    Attributes:
        slopes: (items, covariates).
        intercepts: (items, thresholds), falling along each row, then -inf where an item has
            fewer answers than the longest scale.
        guessing: (items,), 0 for items with more than two answers.
        fits_guessing: Whether guessing counts as a parameter in `table` and in derivatives.
    """

    slopes: Floats
    intercepts: Floats
    guessing: Floats
    fits_guessing: bool = False

    @property
    def n_answers(self) -> Integers:
        """(items,), the length of each item's scale."""
        thresholds: Integers = np.isfinite(self.intercepts).sum(axis=1)
        return thresholds + 1

    @property
    def table(self) -> Floats:
        """(items, parameters): slopes, intercepts, then guessing. Derivatives keep this order."""
        guessing = [self.guessing[:, None]] if self.fits_guessing else []
        return np.concatenate([self.slopes, self.intercepts, *guessing], axis=1)

    def with_table(self, table: Floats) -> Self:
        """Items of the same kind with the parameters of `table`."""
        first = self.slopes.shape[1]
        intercepts = table[:, first : first + self.intercepts.shape[1]]
        guessing = table[:, -1] if self.fits_guessing else self.guessing
        return type(self)(table[:, :first], intercepts, guessing, self.fits_guessing)

    def is_ordered(self) -> bool:
        """Whether every answer has a probability above 0."""
        later = self.intercepts[:, 1:]
        return not later.size or bool(
            ((later < self.intercepts[:, :-1]) | (later == -np.inf)).all()
        )

    def curves(self, covariates: Floats) -> Curves:
        """The answer curves and their derivatives at (points, covariates)."""
        return Curves(self.slopes, self.intercepts, self.guessing, covariates, self.fits_guessing)

    def probabilities(self, covariates: Floats) -> Floats:
        """(items, answers, points). Answers that an item lacks get next to 0."""
        return self.curves(covariates).probabilities

    def information(self, covariates: Floats) -> Floats:
        """(items, points): the Fisher information about the first covariate."""
        return self.slopes[:, :1] ** 2 * self.curves(covariates).shift_information()
