"""Keys for rows, so that folds, samples and ties go by what a row holds and not by its place."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sirt_core.arrays import Floats, Integers
from sirt_core.survey import Answers

Keys = NDArray[np.uint64]

# Among so many who answered alike nobody sways the score, and such a share moves a sensitivity.
CROWD, CROWD_SHARE = 30, 0.01


def pattern_keys(answers: Answers) -> Keys:
    """(rows,): equal for rows with the same answers."""
    padded = np.zeros((len(answers), -(-answers.shape[1] // 4) * 4), np.int8)
    padded[:, : answers.shape[1]] = answers
    # Four answers at a time, times a random number: other rows meet once in 2^33 at the worst.
    fours = padded.view(np.uint32)
    marks = np.random.default_rng(0).integers(2**64, size=fours.shape[1], dtype=np.uint64)
    return np.asarray(np.einsum("pf,f->p", fours, marks))


def label_keys(index: pd.Index) -> Keys:
    """(rows,): equal for equal labels."""
    return np.asarray(pd.util.hash_pandas_object(index), np.uint64)


def content_keys(answers: Answers, classes: Answers, weights: Floats) -> Keys:
    """(rows,): the same whatever the order of rows and items, their names or their keying.

    An answer is known by the rows that gave it, and a row by its answers (color refinement).
    """
    keys = _scrambled(_scrambled(weights.astype(np.float32)) + classes.astype(np.uint64))
    by_item = np.ascontiguousarray(answers.T)
    for _ in range(2):
        short = (keys >> np.uint64(40)).astype(float)  # Their sums are exact in any order.
        for column in by_item:
            places = column.astype(np.intp) + 1
            keys += _scrambled(np.bincount(places, short))[places]
        keys = _scrambled(keys)
    return keys


def shuffled(keys: Keys, groups: Integers, labels: Keys) -> tuple[Integers, Integers]:
    """A seeded order of the rows that keeps each group together, and the groups' new numbers."""
    groups = pd.factorize(groups)[0]
    sums = np.zeros((2, groups.max() + 1), np.uint64)
    np.add.at(sums[0], groups, labels)
    np.add.at(sums[1], groups, keys)
    # Left in order of their keys, equal rows would be dealt evenly to the folds, and each fold
    # would then look more like the others than new people do.
    ranks = np.empty(sums.shape[1], np.intp)
    ranks[np.lexsort(sums)] = np.random.default_rng(0).permutation(len(ranks))
    order = np.lexsort((labels, keys, ranks[groups]))
    return order, ranks[groups[order]]


def _scrambled(numbers: Floats | Integers) -> Keys:
    return pd.util.hash_array(numbers)
