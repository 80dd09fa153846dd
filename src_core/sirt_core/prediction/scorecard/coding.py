"""Answers as numbers for a regression: tables by item and answer, and their values by person."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Self

import numpy as np

from sirt_core.arrays import Floats, Integers, Mask
from sirt_core.irt import BLOCK_ROWS, flattened, looked_up, pair_sums
from sirt_core.prediction.cases.cases import Cases
from sirt_core.survey import USUAL_ANSWERS, Answers, Question, nearest_places

# From this many answers and items on, single precision halves the time of a regression, and its
# error is far below the sampling error. With fewer items, equal rows would all round the same way.
SINGLE_FROM_ANSWERS, SINGLE_FROM_ITEMS = 2**18, 16
# A block of `BLOCK_ROWS` rows of this many items fits the cache.
BLOCK_ITEMS = 64
# An SD below this is only rounding.
FLAT = 1e-9


@dataclass(frozen=True, eq=False)
class Coding:
    """Features that each depend on one item's answer, and are 0 where that is missing.

    Attributes:
        items: (features,), the item behind each.
        table: (features, answers).
    """

    items: Integers
    table: Floats

    @classmethod
    def of_items(cls, table: Floats, chosen: Mask) -> Self:
        """The chosen rows of an (items, answers) table."""
        return cls(np.flatnonzero(chosen), table[chosen])

    @classmethod
    def indicators(cls, cases: Cases) -> Self:
        """One for each answer given to a nominal item, less its share. None is the reference."""
        nominal = np.flatnonzero(~cases.ordered).tolist()
        if not nominal:
            return cls(np.zeros(0, np.intp), np.zeros((0, cases.n_answers.max())))
        pairs = [(item, place) for item in nominal for place in cases.given_answers(item)]
        items, places = np.array(pairs, np.intp).reshape(-1, 2).T
        counts = cases.counts[items]
        marks = np.eye(counts.shape[1])[places]
        centered = marks - (marks * counts).sum(axis=1, keepdims=True) / counts.sum(axis=1)[:, None]
        return cls(items, centered * (counts > 0))

    def __add__(self, other: Self) -> Self:
        return type(self)(np.append(self.items, other.items), np.vstack([self.table, other.table]))

    def __len__(self) -> int:
        return len(self.items)

    def __call__(self, answers: Answers) -> Floats:
        """(people, features)."""
        one_each = np.array_equal(self.items, np.arange(answers.shape[1]))
        return looked_up(self.table, answers if one_each else answers[:, self.items])

    def fill(self, features: Floats, by_item: Answers) -> None:
        """Write the (features, people) values of (items, people) answers."""
        padded, offsets = flattened(self.table)
        padded.take(by_item[self.items] + offsets[:, None], out=features, mode="clip")

    def in_working_precision(self, cases: Cases) -> Self:
        return replace(self, table=self.table.astype(working_precision(cases)))

    def points(self, coefficients: Floats, n_items: int) -> Floats:
        """(items, answers): what each answer adds to the features times (features,) weights."""
        points = np.zeros((n_items, self.table.shape[1]))
        np.add.at(points, self.items, coefficients[:, None] * self.table)
        return points


def mean_products(cases: Cases, table: Floats | None = None) -> Floats:
    """(items, items), of the cases' entries in an (items, answers) table, or else of 1 for each."""
    sums = pair_sums(cases.answers, cases.weights, table, working_precision(cases))
    return np.asarray(sums / cases.weights.sum())


def contrasts(counts: Floats, questions: Sequence[Question]) -> tuple[Floats, Floats]:
    """Two (items, answers) tables: the standardized answer, and the bend that it leaves.

    They are the first two orthonormal polynomials under each item's answer shares, and 0 where
    an item is nominal or has too few answers for them. Answers are one step apart, but on a slider
    as far as their numbers. One that nobody gave has the values of the nearest that somebody did.
    """
    given = counts > 0
    shares = counts / (counts.sum(axis=1, keepdims=True) + 1e-300)
    positions = np.zeros(counts.shape)
    for row, question, chosen in zip(positions, questions, given, strict=True):
        if question.ordered and (codes := list(compress(question.codes, chosen))):
            places = nearest_places(question.codes, codes)
            row[: len(places)] = np.take(codes, places) if len(codes) > USUAL_ANSWERS else places
            row[len(places) :] = row[0]
    linear = standardized(positions, shares)
    skewness = (shares * linear**3).sum(axis=1, keepdims=True)
    can_bend = given.sum(axis=1, keepdims=True) > 2
    return linear, standardized((linear**2 - linear * skewness) * can_bend, shares)


def standardized(table: Floats, shares: Floats) -> Floats:
    """An (items, answers) table with a mean of 0 and a variance of 1, or 0 where it is flat."""
    centered = table - (shares * table).sum(axis=1, keepdims=True)
    sds = np.sqrt((shares * centered**2).sum(axis=1, keepdims=True))
    return np.asarray(centered / np.where(sds > FLAT, sds, np.inf))


def working_precision(cases: Cases) -> type[np.floating[Any]]:
    """The one that a regression on these cases needs."""
    n_rows, n_items = cases.answers.shape
    single = n_rows * n_items >= SINGLE_FROM_ANSWERS and n_items >= SINGLE_FROM_ITEMS
    return np.float32 if single else np.float64


def totals(table: Floats, answers: Answers) -> Floats:
    """(people,): the sums of `looked_up`."""
    sums = np.empty(len(answers))
    for rows in row_blocks(len(answers)):
        sums[rows] = np.einsum("pi->p", looked_up(table, answers[rows]))
    return sums


def row_blocks(n_rows: int, n_items: int = BLOCK_ITEMS) -> Iterator[slice]:
    """With few items, a block has more rows."""
    size = BLOCK_ROWS * max(BLOCK_ITEMS // n_items, 1)
    return (slice(first, first + size) for first in range(0, n_rows, size))
