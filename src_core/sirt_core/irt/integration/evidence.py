"""The likelihood of people's answers at traits that differ by person, for items of any family."""

from typing import Protocol

import numpy as np

from sirt_core.arrays import Floats, Integers, weighted_squares
from sirt_core.irt.integration.given_answers import GivenAnswers, PersonScores, Precision
from sirt_core.irt.items.base import Family, Items
from sirt_core.irt.items.graded import Graded
from sirt_core.irt.items.normal import NormalItems

# People are taken in blocks of this many (person, item, draw) cells, which stay in the cache.
BLOCK_CELLS = 160_000


def person_blocks(people: int, cells_each: int, limit: int = BLOCK_CELLS) -> list[slice]:
    """Runs of people that have about `limit` cells."""
    size = max(1, limit // cells_each)
    return [slice(first, first + size) for first in range(0, people, size)]


class Kernel(Protocol):
    """`Evidence` for one family's items and one block of people."""

    def log_likelihood(self, values: Floats, draws: Floats) -> Floats:
        return self.with_scores(values, draws)[0]

    def with_scores(self, values: Floats, draws: Floats) -> tuple[Floats, PersonScores]: ...

    def gradient_and_information(self, values: Floats, skills: Floats) -> tuple[Floats, Floats]: ...


class Evidence:
    """Evaluates one set of items. Single precision leaves an error of about 1e-7 an answer.

    Everywhere `values` is (people, items): a normal item's value, another's answer as a place on
    its scale (0, 1, ...), and NaN where missing.
    """

    def __init__(self, items: Items, precision: Precision = np.float32) -> None:
        self._shape, is_mixed = items.table.shape, len(items.blocks) > 1
        self._kernels: list[tuple[Integers | slice, Kernel]] = [
            (columns if is_mixed else slice(None), _kernel(block, precision))
            for columns, block in items.blocks
        ]
        # Normal items make one quadratic, however many they are.
        self._width = items.slopes.shape[1] if isinstance(items, NormalItems) else self._shape[0]

    def log_likelihood(self, values: Floats, draws: Floats) -> Floats:
        """(people, draws): ln p(answers | skills) at (people, draws, skills)."""
        parts = [
            kernel.log_likelihood(values[:, columns], draws) for columns, kernel in self._kernels
        ]
        return sum(parts[1:], parts[0])

    def with_scores(self, values: Floats, draws: Floats) -> tuple[Floats, PersonScores]:
        """`log_likelihood` for one block of people, and a function for its derivatives."""
        found = [kernel.with_scores(values[:, columns], draws) for columns, kernel in self._kernels]
        if len(found) == 1:
            return found[0]

        def scores(weights: Floats, cases: Floats | None = None) -> Floats:
            parts = [own(weights, cases) for _, own in found]
            table = np.zeros((*parts[0].shape[:-2], *self._shape))
            for (columns, _), part in zip(self._kernels, parts, strict=True):
                table[..., columns, : part.shape[-1]] = part
            return table

        return np.sum([logs for logs, _ in found], axis=0), scores

    def gradient_and_information(self, values: Floats, skills: Floats) -> tuple[Floats, Floats]:
        """The gradient (people, skills) and minus the Hessian of ln p, at (people, skills)."""
        gradient, information = np.zeros(skills.shape), np.zeros((*skills.shape, skills.shape[1]))
        for rows in person_blocks(len(values), 2 * self._width):
            for columns, kernel in self._kernels:
                own = kernel.gradient_and_information(values[rows, columns], skills[rows])
                gradient[rows] += own[0]
                information[rows] += own[1]
        return gradient, information


def _kernel(block: Family, precision: Precision) -> Kernel:
    if isinstance(block, NormalItems):
        return NormalValues(block)
    return GivenAnswers(block, precision) if isinstance(block, Graded) else AllAnswers(block)


class AllAnswers(Kernel):
    """Any discrete family, by its curves. They hold every answer, though only one was given."""

    def __init__(self, items: Family) -> None:
        self._items, self._places = items, np.arange(items.intercepts.shape[1] + 1)

    def with_scores(self, values: Floats, draws: Floats) -> tuple[Floats, PersonScores]:
        curves = self._items.curves(draws.reshape(-1, draws.shape[2]))
        given = self._given(values)
        chances = curves.probabilities.reshape(*given.shape, -1)
        own = np.take_along_axis(chances, given.argmax(axis=1)[:, None, :, None], axis=1)[:, 0]

        def scores(weights: Floats, cases: Floats | None = None) -> Floats:
            counts = (given[..., None] * weights).reshape(curves.probabilities.shape)
            each = curves.scores(counts).reshape(len(given), -1, *weights.shape).sum(axis=3)
            return np.asarray(each.transpose(2, 0, 1) if cases is None else each @ cases)

        return np.einsum("jnr,jn->nr", np.log(own), given.sum(axis=1)), scores

    def gradient_and_information(self, values: Floats, skills: Floats) -> tuple[Floats, Floats]:
        curves, given, slopes = self._items.curves(skills), self._given(values), self._items.slopes
        information = curves.shift_information() * given.sum(axis=1)
        gradient = curves.derivatives(given).by_shift.T @ slopes
        return gradient, weighted_squares(information.T, slopes)

    def _given(self, values: Floats) -> Floats:
        """(items, answers, people), of 0 and 1."""
        return np.asarray(values.T[:, None] == self._places[:, None], float)


class NormalValues(Kernel):
    """Normal items, whose ln p is at_zero + linear . skills - skills' precision skills / 2."""

    def __init__(self, items: NormalItems) -> None:
        self._items = items

    def with_scores(self, values: Floats, draws: Floats) -> tuple[Floats, PersonScores]:
        residuals, precisions = self._residuals(values)
        slopes, constants = self._items.slopes, np.log(2 * np.pi * self._items.variances)
        at_zero = -((precisions > 0) @ constants + (residuals**2 * precisions).sum(axis=1)) / 2
        linear, precision = (residuals * precisions) @ slopes, weighted_squares(precisions, slopes)
        logs = np.einsum("nrk,nrk->nr", linear[:, None] - draws @ (precision / 2), draws)

        def scores(weights: Floats, cases: Floats | None = None) -> Floats:
            weighted = draws * weights[:, :, None]
            table = self.scores(values, weighted.sum(axis=1), weighted.mT @ draws)
            return table if cases is None else np.tensordot(cases, table, 1)

        return logs + at_zero[:, None], scores

    def scores(self, values: Floats, means: Floats, squares: Floats) -> Floats:
        """(people, items, parameters), from the means of each one's skills and of their squares."""
        (residuals, precisions), slopes = self._residuals(values), self._items.slopes
        table = np.empty((*values.shape, slopes.shape[1] + 2))
        table[..., :-2] = residuals[:, :, None] * means[:, None] - slopes @ squares
        table[..., -2] = residuals - means @ slopes.T
        misfit = residuals * table[..., -2] - np.vecdot(table[..., :-2], slopes)
        table[..., -1] = (misfit * precisions - 1) / 2
        table *= precisions[:, :, None]
        return table

    def gradient_and_information(self, values: Floats, skills: Floats) -> tuple[Floats, Floats]:
        (residuals, precisions), slopes = self._residuals(values), self._items.slopes
        gradient = (residuals - skills @ slopes.T) * precisions @ slopes
        return gradient, weighted_squares(precisions, slopes)

    def _residuals(self, values: Floats) -> tuple[Floats, Floats]:
        """The values less their intercepts, and their precisions; 0 where missing."""
        residuals = values - self._items.intercepts[:, 0]
        seen = ~np.isnan(residuals)
        return np.where(seen, residuals, 0), seen / self._items.variances
