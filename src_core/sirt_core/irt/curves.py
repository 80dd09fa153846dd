"""Answer probabilities at a set of points, with their exact first derivatives."""

from typing import NamedTuple

import numpy as np

from sirt_core.arrays import Floats, total

# A product of three probabilities this small still has a logarithm and a reciprocal.
LARGEST_LOGIT = 200.0


class Curvature(NamedTuple):
    """Complete-data Fisher information. A "shift" adds a constant to all of an item's logits.

    Attributes:
        blocks: (items, parameters, parameters), within each item.
        cross: (items, parameters, points), between each parameter and a shift at one point.
        shift: (items, points), of a shift at one point.
    """

    blocks: Floats
    cross: Floats
    shift: Floats


class Curves:
    """Items evaluated at (points, covariates). Make one with `Items.curves`.

    Inside, answers and parameters come before items: NumPy is several times as quick on small
    arrays when each slice is one piece of memory.

    Attributes:
        probabilities: (items, answers, points).
    """

    def __init__(
        self,
        slopes: Floats,
        intercepts: Floats,
        guessing: Floats,
        covariates: Floats,
        fits_guessing: bool,
    ) -> None:
        n_items, n_thresholds = intercepts.shape
        logits = np.add(slopes.dot(covariates.T), intercepts.T[:, :, None], order="C")
        np.maximum(logits, -LARGEST_LOGIT, out=logits)
        odds = np.exp(np.minimum(logits, LARGEST_LOGIT, out=logits), out=logits)
        below = np.reciprocal(odds + 1.0)
        above = np.multiply(odds, below, out=odds)

        probabilities = np.empty((n_thresholds + 1, n_items, len(covariates)))
        probabilities[0], probabilities[1:] = below[0], above
        if n_thresholds > 1:
            # A product, because the difference of two curves near 1 would lose all its digits.
            probabilities[1:-1] *= below[1:]
            finite = np.maximum(intercepts, -1e6 * np.arange(1, n_thresholds + 1)).T
            probabilities[1:-1] *= -np.expm1(finite[1:] - finite[:-1])[:, :, None]
        self._unguessed = None
        if fits_guessing or np.count_nonzero(guessing):
            lucky = below[0] * guessing[:, None]
            probabilities[0] *= (1 - guessing)[:, None]
            probabilities[1] += lucky
            self._unguessed = above[0] / (above[0] + lucky)
        # From here on `above` holds the derivative of each P(answer >= k) by its logit.
        above[0] *= probabilities[0]
        if n_thresholds > 1:
            above[1:] *= below[1:]

        self.probabilities: Floats = probabilities.transpose(1, 0, 2)
        self._probabilities, self._covariates = probabilities, covariates
        self._density = above
        self._guessing_density = below[0] if fits_guessing else None

    def scores(self, counts: Floats) -> Floats:
        """(items, parameters, points): the gradient of each point's sum(counts * log p).

        `counts` is (items, answers, points). Parameters are in the order of `Items.table`.
        """
        ratio = counts.transpose(1, 0, 2) / self._probabilities
        return self._by_parameter(ratio[1:] - ratio[:-1])[0]

    def shift_information(self) -> Floats:
        """(items, points): one answer's information about a shift of the item's logits."""
        return total(self._density * self._shift_contrast())

    def curvature(self, answered: Floats) -> Curvature:
        """The information in `answered` (items, points) answers."""
        cross, shift = self._by_parameter(self._shift_contrast() * answered)
        (n_items, size, n_points), first = cross.shape, self._covariates.shape[1]
        density, probabilities = self._density, self._probabilities
        # An item's only intercept is a shift, and so like a slope on a covariate of 1.
        predictors = np.empty((n_points, size))
        predictors[:, :first], predictors[:, first:] = self._covariates, 1.0
        blocks = cross @ predictors
        if len(density) > 1:
            # Only neighboring thresholds share an answer, and each row sums to the shift's entry.
            own = slice(first, first + len(density))
            shared = np.vecdot(density[:-1] * density[1:] / probabilities[1:-1], answered).T
            totals = blocks[:, first:, first].copy()
            blocks[:, :first] = blocks[:, :, :first].transpose(0, 2, 1)
            blocks[:, first:, first:] = 0
            flat = blocks.reshape(n_items, -1)
            diagonal = flat[:, :: size + 1][:, own]
            diagonal[:] = totals[:, : len(density)]
            diagonal[:, :-1] += shared
            diagonal[:, 1:] += shared
            for beside in (flat[:, 1 :: size + 1], flat[:, size :: size + 1]):
                beside[:, first : own.stop - 1] = -shared
            if self._guessing_density is not None:
                blocks[:, -1, first] = totals[:, -1]
        if self._guessing_density is not None:
            spread = self._guessing_density**2 / (probabilities[0] * probabilities[1])
            blocks[:, -1, -1] = np.vecdot(spread, answered)
            blocks[:, :-1, -1] = blocks[:, -1, :-1]
        return Curvature(blocks, cross, shift)

    def _shift_contrast(self) -> Floats:
        """How much more a shift raises log p of the answer above each threshold than below it."""
        contrast = self._probabilities[1:] + self._probabilities[:-1]
        if self._unguessed is not None:
            contrast[0] *= self._unguessed
        return contrast

    def _by_parameter(self, contrast: Floats) -> tuple[Floats, Floats]:
        """The chain rule, from each P(answer >= k) to the parameters and to a shift."""
        first = self._covariates.shape[1]
        last = first + len(contrast)
        result = np.empty((last + (self._guessing_density is not None), *contrast.shape[1:]))
        shift = total(np.multiply(self._density, contrast, out=result[first:last]))
        np.multiply(shift, self._covariates.T[:, None], out=result[:first])
        if self._guessing_density is not None:
            np.multiply(self._guessing_density, contrast[0], out=result[-1])
        return result.transpose(1, 0, 2), shift
