"""People's answers as the numbers that a table by item and answer gives them. A gap is 0."""

from typing import Any

import numpy as np

from sirt_core.arrays import Floats, Integers
from sirt_core.irt.integration.evidence import person_blocks
from sirt_core.irt.integration.patterns import BLOCK_ROWS
from sirt_core.survey.survey import MISSING, Answers


def flattened(table: Floats) -> tuple[Floats, Integers]:
    """A table with a 0 for a gap, and the (items,) offsets that take answers to its entries."""
    padded = np.zeros((len(table), table.shape[1] + 1), table.dtype)
    padded[:, 1:] = table
    return padded, np.arange(1, padded.size + 1, padded.shape[1])


def looked_up(table: Floats, answers: Answers) -> Floats:
    """(people, items): each answer's entry in an (items, answers) table."""
    padded, offsets = flattened(table)
    values = np.empty(answers.shape, table.dtype)
    for rows in person_blocks(len(answers), 1, BLOCK_ROWS):
        # No place is out of range; "clip" only spares the check.
        padded.take(answers[rows] + offsets, out=values[rows], mode="clip")
    return values


def pair_sums(
    answers: Answers,
    weights: Floats,
    table: Floats | None = None,
    precision: type[np.floating[Any]] = np.float64,
) -> Floats:
    """(items, items): the summed products of people's entries, or with no table of 1 for each."""
    sums = np.zeros((answers.shape[1],) * 2)
    for rows in person_blocks(len(answers), 1, BLOCK_ROWS):
        if table is None:
            block = (answers[rows] != MISSING).astype(precision)
        else:
            block = looked_up(table.astype(precision), answers[rows])
        block *= np.sqrt(weights[rows, None], dtype=precision)
        sums += block.T @ block
    return sums
