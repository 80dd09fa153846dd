"""Answer probabilities at a set of points, with their exact first derivatives."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from sirt_core.arrays import Floats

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
        logits = (slopes @ covariates.T)[:, None, :] + intercepts[:, :, None]
        odds = np.exp(logits.clip(-LARGEST_LOGIT, LARGEST_LOGIT, out=logits), out=logits)
        below = 1.0 / (1.0 + odds)
        above = np.multiply(odds, below, out=odds)

        # A product, because the difference of two curves near 1 would lose all its digits.
        probabilities = np.empty((n_items, n_thresholds + 1, len(covariates)))
        probabilities[:, 0] = below[:, 0]
        probabilities[:, 1:] = above
        if n_thresholds > 1:
            probabilities[:, 1:-1] *= below[:, 1:]
            finite = np.maximum(intercepts, -1e6 * np.arange(1, n_thresholds + 1))
            probabilities[:, 1:-1] *= -np.expm1(finite[:, 1:] - finite[:, :-1])[:, :, None]
        density = np.multiply(above, below, out=above)
        if np.count_nonzero(guessing):
            known = (1 - guessing)[:, None, None]
            probabilities *= known
            probabilities[:, 1] += guessing[:, None]
            density *= known

        self.probabilities: Floats = probabilities
        self._covariates = covariates
        self._density = density
        self._guessing_density = below[:, 0] if fits_guessing else None

    def scores(self, counts: Floats) -> Floats:
        """(items, parameters, points): the gradient of each point's sum(counts * log p).

        `counts` is (items, answers, points). Parameters are in the order of `Items.table`.
        """
        ratio = counts / self.probabilities
        contrast = ratio[:, 1:] - ratio[:, :-1]
        return self._by_parameter(contrast)[0]

    def shift_information(self) -> Floats:
        """(items, points): one answer's information about a shift of the item's logits."""
        information: Floats = (self._density * self._shift_contrast).sum(axis=1)
        return information

    def curvature(self, answered: Floats) -> Curvature:
        """The information in `answered` (items, points) answers."""
        cross, shift = self._by_parameter(self._shift_contrast * answered[:, None])
        first = self._covariates.shape[1]
        n_items, size, _ = cross.shape
        blocks = np.zeros((n_items, size, size))
        blocks[:, :, :first] = cross @ self._covariates
        blocks[:, :first] = blocks[:, :, :first].transpose(0, 2, 1)

        # Only neighboring thresholds share an answer, and each row must sum to the shift's entry.
        totals = cross[:, first:].sum(axis=2)
        density = self._density
        flat, n_thresholds = blocks.reshape(n_items, -1), density.shape[1]
        diagonal = flat[:, :: size + 1][:, first : first + n_thresholds]
        diagonal[:] = totals[:, :n_thresholds]
        if n_thresholds > 1:
            between = density[:, :-1] * density[:, 1:] / self.probabilities[:, 1:-1]
            shared = (between @ answered[:, :, None])[:, :, 0]
            for beside in (flat[:, 1 :: size + 1], flat[:, size :: size + 1]):
                beside[:, first : first + n_thresholds - 1] = -shared
            diagonal[:, :-1] += shared
            diagonal[:, 1:] += shared
        if self._guessing_density is not None:
            precision = answered / (self.probabilities[:, 0] * self.probabilities[:, 1])
            blocks[:, -1, -1] = (self._guessing_density**2 * precision).sum(axis=1)
            blocks[:, -1, first] = blocks[:, first, -1] = totals[:, -1]
        return Curvature(blocks, cross, shift)

    @cached_property
    def _shift_contrast(self) -> Floats:
        """How much more a shift raises log p of the answer above each threshold than below it."""
        density = self._density
        change = np.empty(self.probabilities.shape)
        change[:, 0] = -density[:, 0]
        change[:, 1:] = density
        if density.shape[1] > 1:
            change[:, 1:-1] -= density[:, 1:]
        change /= self.probabilities
        return change[:, 1:] - change[:, :-1]

    def _by_parameter(self, contrast: Floats) -> tuple[Floats, Floats]:
        """The chain rule, from each P(answer >= k) to the parameters and to a shift."""
        n_items, n_thresholds, n_points = contrast.shape
        first = self._covariates.shape[1]
        size = first + n_thresholds + (self._guessing_density is not None)
        result = np.empty((n_items, size, n_points))
        thresholds = result[:, first : first + n_thresholds]
        shift = np.multiply(self._density, contrast, out=thresholds).sum(axis=1)
        np.multiply(shift[:, None], self._covariates.T, out=result[:, :first])
        if self._guessing_density is not None:
            np.multiply(self._guessing_density, contrast[:, 0], out=result[:, -1])
        return result, shift
