"""Answers as 0/1 indicators, so that the E-step is two matrix products."""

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
    """

    def __init__(
        self,
        answers: Answers,
        n_answers: Integers,
        weights: Floats | None = None,
        dtype: DTypeLike = np.float64,
    ) -> None:
        self.dtype = np.dtype(dtype)
        self.weights = np.ones(len(answers)) if weights is None else weights
        self._shape = (len(n_answers), int(n_answers.max()))
        self._items, lower = np.nonzero(np.arange(1, self._shape[1]) < n_answers[:, None])
        self._answers = lower + 1
        has_gaps = answers.min(initial=0) == MISSING
        self._gaps = np.flatnonzero(answers.min(axis=0) == MISSING) if has_gaps else lower[:0]

        columns = np.concatenate([self._items, self._gaps])
        values = np.full((len(columns), 1), MISSING, np.int8)
        values[: len(self._answers), 0] = self._answers
        # Bytes are converted as they are used, unless there is only one block to keep.
        kept = self.dtype if len(answers) <= BLOCK_ROWS else np.dtype(np.uint8)
        self.blocks: list[tuple[slice, Floats]] = []
        for first in range(0, len(answers), BLOCK_ROWS):
            rows = slice(first, first + BLOCK_ROWS)
            by_item = np.ascontiguousarray(answers[rows].T)
            block = np.ones((1 + len(columns), by_item.shape[1]), kept)
            block[1:] = by_item[columns] == values
            self.blocks.append((rows, block))

    def __len__(self) -> int:
        return len(self.weights)

    def coefficients(self, log_probabilities: Floats, log_prior: Floats) -> Floats:
        """(indicators, nodes), whose product with a person's indicators is ln p(answers, node).

        `log_probabilities` is (items, answers, nodes) and `log_prior` is (nodes,).
        """
        lowest = log_probabilities[:, 0]
        others = log_probabilities[self._items, self._answers] - lowest[self._items]
        return np.concatenate([[lowest.sum(axis=0) + log_prior], others, -lowest[self._gaps]])

    def counts(self, sums: Floats) -> Floats:
        """(items, answers, nodes), from the (indicators, nodes) sums of the posterior."""
        counts = np.zeros((*self._shape, sums.shape[1]))
        counts[self._items, self._answers] = sums[1 : 1 + len(self._items)]
        counts[:, 0] = sums[0] - counts.sum(axis=1)
        counts[self._gaps, 0] -= sums[1 + len(self._items) :]
        return counts


def merge_repeats(answers: Answers, n_answers: Integers, weights: Floats) -> tuple[Answers, Floats]:
    """Equal rows as one with their summed weight, if the test is short enough to have many."""
    if np.log(n_answers).sum() > np.log(200 * max(len(answers), 1)):
        return answers, weights
    place_values = np.cumprod(n_answers + 1) // (n_answers + 1)
    keys = np.einsum("pi,i->p", answers, place_values)
    _, first, pattern = np.unique(keys, return_index=True, return_inverse=True)
    return answers[first], np.asarray(np.bincount(pattern, weights), float)
