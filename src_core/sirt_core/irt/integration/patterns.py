"""Answers as 0/1 indicators, so that the E-step is two matrix products."""

from functools import lru_cache
from math import prod

import numpy as np
from numpy.typing import DTypeLike

from sirt_core.arrays import Floats, Integers, total
from sirt_core.survey.survey import MISSING, Answers

# One block's posterior stays in the processor's cache between the two products.
BLOCK_ROWS = 2048
# More indicators than this are kept as bytes, and converted in every pass.
KEPT_CELLS = 1_000_000


class Patterns:
    """People's answers, in blocks of (indicators, people).

    The first indicator is 1 for everyone. An item's lowest answer needs none, since it is what
    remains, and only items with gaps have one for a missing answer.

    Args:
        answers: (people, items), places on each scale or `MISSING`.
        n_answers: (items,), the length of each scale.
        weights: (people,), 1 each if not given.
        dtype: The precision of the matrix products.
        block_rows: How many people a block holds.
    """

    def __init__(
        self,
        answers: Answers,
        n_answers: Integers,
        weights: Floats | None = None,
        dtype: DTypeLike = np.float64,
        block_rows: int = BLOCK_ROWS,
    ) -> None:
        self.dtype = np.dtype(dtype)
        self.weights = np.ones(len(answers)) if weights is None else weights
        lengths, gaps = tuple(n_answers.tolist()), []
        if np.minimum.reduce(answers, None, initial=0) == MISSING:
            gaps = np.flatnonzero(answers.min(axis=0) == MISSING).tolist()
        self._gaps, self._shape = gaps, (max(lengths), len(lengths))
        columns, values, self._upper = _indicators(lengths, tuple(gaps))
        self._first_gap = 1 + len(columns) - len(gaps)

        few = len(answers) <= block_rows or len(answers) * len(columns) <= KEPT_CELLS
        kept = self.dtype if few else np.dtype(np.uint8)
        self.blocks: list[tuple[slice, Floats]] = []
        for first in range(0, len(answers), block_rows):
            rows = slice(first, first + block_rows)
            by_item = np.ascontiguousarray(answers[rows].T)
            block = np.empty((1 + len(columns), by_item.shape[1]), kept)
            block[0], block[1:] = 1, by_item.take(columns, axis=0) == values
            self.blocks.append((rows, block))

    def __len__(self) -> int:
        return len(self.weights)

    def coefficients(self, log_probabilities: Floats, log_prior: Floats) -> Floats:
        """(indicators, nodes), whose product with a person's indicators is ln p(answers, node).

        `log_probabilities` is (items, answers, nodes) and `log_prior` is (nodes,).
        """
        logs, n_nodes = log_probabilities.transpose(1, 0, 2), len(log_prior)
        coefficients = np.empty((self._first_gap + len(self._gaps), n_nodes))
        coefficients[0] = np.add.reduce(logs[0]) + log_prior
        coefficients[1 : self._first_gap] = (logs[1:] - logs[0]).reshape(-1, n_nodes)[self._upper]
        if self._gaps:
            coefficients[self._first_gap :] = -logs[0, self._gaps]
        return coefficients

    def counts(self, sums: Floats) -> Floats:
        """(items, answers, nodes), from the (indicators, nodes) sums of the posterior."""
        counts = np.zeros((*self._shape, sums.shape[1]))
        counts[1:].reshape(-1, sums.shape[1])[self._upper] = sums[1 : self._first_gap]
        counts[0] = sums[0] - total(counts[1:])
        if self._gaps:
            counts[0, self._gaps] -= sums[self._first_gap :]
        return counts.transpose(1, 0, 2)


@lru_cache(maxsize=16)
def _indicators(
    lengths: tuple[int, ...], gaps: tuple[int, ...]
) -> tuple[Integers, Answers, Integers | slice]:
    """Each indicator's item and (indicators, 1) answer, and which upper (answers, items) exist."""
    exists = np.arange(1, max(lengths))[:, None] < lengths
    lower, items = np.nonzero(exists)
    columns = np.concatenate([items, np.array(gaps, int)])
    values = np.concatenate([lower + 1, np.full(len(gaps), MISSING)]).astype(np.int8)
    return columns, values[:, None], slice(None) if exists.all() else np.flatnonzero(exists)


def merge_repeats(answers: Answers, n_answers: Integers, weights: Floats) -> tuple[Answers, Floats]:
    """Equal rows as one with their summed weight, if the test is short enough to have many."""
    if prod(n_answers.tolist()) > 200 * max(len(answers), 1):
        return answers, weights
    place_values = np.cumprod(n_answers + 1) // (n_answers + 1)
    keys = np.einsum("pi,i->p", answers, place_values)
    _, first, pattern = np.unique(keys, return_index=True, return_inverse=True)
    return answers[first], np.asarray(np.bincount(pattern, weights), float)
