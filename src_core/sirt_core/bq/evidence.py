"""The likelihood of people's answers at sampled skills, for items of any kind."""

from collections.abc import Callable

import numpy as np

from sirt_core.arrays import Floats, Integers
from sirt_core.bq.answer_lookup import AnswerLookup
from sirt_core.bq.measurement import Measurement, score_table

# People are taken in blocks of this many (person, item, draw) cells, which stay in the cache.
BLOCK_CELLS = 60_000


def person_blocks(people: int, cells_each: int) -> list[slice]:
    """Runs of people that have about `BLOCK_CELLS` cells."""
    size = max(1, BLOCK_CELLS // cells_each)
    return [slice(first, first + size) for first in range(0, people, size)]


class Evidence:
    """Evaluates one set of items. Building it tabulates their curves, so keep it between calls.

    Everywhere `values` is (people, items): a normal item's value, a binary or graded answer's
    place on its scale (0, 1, ...), and NaN where missing.
    """

    def __init__(self, measurement: Measurement) -> None:
        self._shape = measurement.table.shape
        self._is_normal = measurement.is_normal
        self._normal = measurement.select(self._is_normal)
        self._items = measurement.discrete_items
        self._lookup = None if self._is_normal.all() else AnswerLookup(self._items)

    def log_likelihood(self, values: Floats, draws: Floats) -> Floats:
        """(people, draws): ln p(answers | skills) at (people, draws, skills)."""
        result = np.empty(draws.shape[:2])
        width = max(len(self._items.slopes), draws.shape[2])
        for rows in person_blocks(len(draws), draws.shape[1] * width):
            result[rows] = self.with_scores(values[rows], draws[rows])[0]
        return result

    def with_scores(
        self, values: Floats, draws: Floats
    ) -> tuple[Floats, Callable[[Floats], Floats]]:
        """`log_likelihood` for one block of people, and a function for its derivatives.

        The function takes (people, draws) weights that sum to 1, and gives each person's mean
        derivatives (people, items, parameters), in the order of `Measurement.table`.
        """
        logs = np.zeros(draws.shape[:2])
        if self._is_normal.any():
            at_zero, pull, precision = self._quadratic(values)
            logs += at_zero[:, None]
            logs += np.einsum("nrk,nrk->nr", pull[:, None] - draws @ (precision / 2), draws)
        if (lookup := self._lookup) is not None:
            asked, answers = self._answers(values)
            shifts = self._items.slopes[asked] @ draws.mT
            cells = lookup.cells(asked, answers, shifts)
            slopes = lookup.slope.take(cells, mode="clip")
            shifts *= slopes
            shifts += lookup.level.take(cells, mode="clip")
            logs += shifts.sum(axis=1)

        def scores(weights: Floats) -> Floats:
            table = np.zeros((len(values), *self._shape))
            weighted = draws * weights[:, :, None]
            if self._is_normal.any():
                table[:, self._is_normal] = self._normal_scores(
                    values, weighted.sum(axis=1), weighted.mT @ draws
                )
            if lookup is not None:
                n_thresholds = self._items.intercepts.shape[1]
                into = out_of = np.einsum("njr,nr->nj", slopes, weights)
                if n_thresholds > 1:
                    into = np.einsum("njr,nr->nj", lookup.into.take(cells, mode="clip"), weights)
                    out_of = out_of - into
                people = np.arange(len(values))[:, None] if asked.ndim > 1 else slice(None)
                table[people, np.flatnonzero(~self._is_normal)[asked]] = score_table(
                    slopes @ weighted, into, out_of, answers, n_thresholds
                )
            return table

        return logs, scores

    def slope_and_bend(self, values: Floats, skills: Floats) -> tuple[Floats, Floats]:
        """The gradient (people, skills) and minus the Hessian of ln p, at (people, skills)."""
        _, pull, bend = self._quadratic(values)
        slope = pull - np.einsum("nkl,nl->nk", bend, skills)
        if self._lookup is not None:
            asked, answers = self._answers(values)
            loadings = self._items.slopes[asked]
            cells = self._lookup.cells(asked, answers, loadings @ skills[:, :, None])
            slope += (self._lookup.slope[cells].mT @ loadings)[:, 0]
            bend += (self._lookup.bend[cells] * loadings).mT @ loadings
        return slope, bend

    def _answers(self, values: Floats) -> tuple[Integers, Integers]:
        """Discrete items and answers to them. Where most are missing, each person has a list."""
        answers = np.fmax(values[:, ~self._is_normal], -1).astype(np.intp)
        most = int((answers >= 0).sum(axis=1).max(initial=1))
        if 2 * most > answers.shape[1]:
            return np.arange(answers.shape[1]), answers
        asked = np.argsort(answers < 0, axis=1, kind="stable")[:, :most]
        return asked, np.take_along_axis(answers, asked, axis=1)

    def _residuals(self, values: Floats) -> tuple[Floats, Floats]:
        """Normal items' values less their intercepts, and their precisions; 0 where missing."""
        residuals = values[:, self._is_normal] - self._normal.intercepts[:, 0]
        seen = ~np.isnan(residuals)
        return np.where(seen, residuals, 0), seen / self._normal.residual_variances

    def _quadratic(self, values: Floats) -> tuple[Floats, Floats, Floats]:
        """The normal items' ln p, as at_zero + pull . x - x' precision x / 2."""
        residuals, precisions = self._residuals(values)
        constants = np.log(2 * np.pi * self._normal.residual_variances)
        at_zero = -((precisions > 0) @ constants + (residuals**2 * precisions).sum(axis=1)) / 2
        loadings = self._normal.loadings
        return at_zero, (residuals * precisions) @ loadings, weighted_squares(precisions, loadings)

    def _normal_scores(self, values: Floats, means: Floats, squares: Floats) -> Floats:
        residuals, precisions = self._residuals(values)
        loadings = self._normal.loadings
        n_skills = loadings.shape[1]
        table = np.zeros((*residuals.shape, self._shape[1]))
        table[:, :, :n_skills] = residuals[:, :, None] * means[:, None] - loadings @ squares
        table[:, :, n_skills] = residuals - means @ loadings.T
        misfit = residuals * table[:, :, n_skills] - (table[:, :, :n_skills] * loadings).sum(axis=2)
        table[:, :, -1] = (misfit * precisions - 1) / 2
        return table * precisions[:, :, None]


def weighted_squares(weights: Floats, rows: Floats) -> Floats:
    """(count, n, n): sums of the outer squares of `rows` (rows, n), by weights (count, rows)."""
    size = rows.shape[1]
    squares = (rows[:, :, None] * rows[:, None]).reshape(len(rows), size * size)
    return (weights @ squares).reshape(len(weights), size, size)
