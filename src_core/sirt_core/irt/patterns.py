"""Answers as 0/1 indicators, so that the E-step is two matrix products."""

from functools import lru_cache
from math import prod

import numpy as np
from numpy.typing import DTypeLike

from sirt_core.arrays import Floats, Integers
from sirt_core.survey.survey import MISSING, Answers

# One block's posterior stays in the processor's cache between the two products.
BLOCK_ROWS = 2048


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
        lengths = tuple(n_answers.tolist())
        self._shape = (len(lengths), max(lengths))
        self._items, self._answers = _upper_answers(lengths)
        has_gaps = answers.min(initial=0) == MISSING
        self._gaps = np.flatnonzero(answers.min(axis=0) == MISSING) if has_gaps else self._items[:0]

        columns = np.concatenate([self._items, self._gaps])
        values = np.array(self._answers.tolist() + [MISSING] * len(self._gaps), np.int8)[:, None]
        # Bytes are converted as they are used, unless the people are few.
        kept = self.dtype if len(answers) <= BLOCK_ROWS else np.dtype(np.uint8)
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
        lowest = log_probabilities[:, 0]
        others = (log_probabilities - lowest[:, None])[self._items, self._answers]
        everyone = lowest.sum(axis=0, keepdims=True) + log_prior
        return np.concatenate([everyone, others, -lowest.take(self._gaps, axis=0)])

    def counts(self, sums: Floats) -> Floats:
        """(items, answers, nodes), from the (indicators, nodes) sums of the posterior."""
        counts = np.zeros((*self._shape, sums.shape[1]))
        counts[self._items, self._answers] = sums[1 : 1 + len(self._items)]
        counts[:, 0] = sums[0] - counts.sum(axis=1)
        if len(self._gaps):
            counts[self._gaps, 0] -= sums[1 + len(self._items) :]
        return counts


@lru_cache(maxsize=16)
def _upper_answers(lengths: tuple[int, ...]) -> tuple[Integers, Integers]:
    """The item and the place of every answer but the lowest."""
    items, lower = np.nonzero(np.arange(1, max(lengths)) < np.array(lengths)[:, None])
    return items, lower + 1


def merge_repeats(answers: Answers, n_answers: Integers, weights: Floats) -> tuple[Answers, Floats]:
    """Equal rows as one with their summed weight, if the test is short enough to have many."""
    if prod(n_answers.tolist()) > 200 * max(len(answers), 1):
        return answers, weights
    place_values = np.cumprod(n_answers + 1) // (n_answers + 1)
    keys = np.einsum("pi,i->p", answers, place_values)
    _, first, pattern = np.unique(keys, return_index=True, return_inverse=True)
    return answers[first], np.asarray(np.bincount(pattern, weights), float)
