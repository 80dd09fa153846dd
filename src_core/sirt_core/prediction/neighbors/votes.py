"""The neighbor score of Eq. 31, for every k from one search."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sirt_core.arrays import Floats, Integers
from sirt_core.prediction.cases.cases import Cases
from sirt_core.prediction.cases.fingerprints import pattern_keys
from sirt_core.survey import Answers

# Every person scored is compared with every voter, so the voters are a sample of this size.
REFERENCE_SIZE = 5000
# So many distances are found and ranked at a time, which suits the processor's cache.
BLOCK_PAIRS = 2**19
# Votes are counted in whole parts, so that a sum does not depend on who else is being scored.
PARTS = 2**40
# With so many votes a share is known within 2.5 points, and more would only blur it.
LARGEST_TRIED_K = 400

# Where more than this share of the voters count, ranking them takes up to 18 times as long as
# comparing everyone with the last who does.
LARGE_SHARE = 0.05

# From the voters' answers to a function like that of `Metric.to`.
Distances = Callable[[Answers], Callable[[Answers], Floats]]


def candidate_ks(n_rows: int) -> list[int]:
    largest = np.clip(n_rows // 3, 1, LARGEST_TRIED_K)
    return [int(k) for k in np.unique(np.geomspace(min(3, largest), largest, 12).round())]


def neighbor_scores(
    distances_to: Distances, cases: Cases, answers: Answers, ks: Sequence[int]
) -> Floats:
    """(ks, people): Eq. 31 with one vote added to each class, among a sample of `cases`."""
    reference = cases.sample(REFERENCE_SIZE)
    # Scaling the classes to one size is Eq. 31's division by their priors.
    shares = np.eye(2)[:, reference.classes] * reference.weights / reference.class_sizes[:, None]
    ballots = np.rint(shares * (len(reference) / 2 * PARTS)).astype(np.int64)
    places = np.minimum(ks, len(reference))
    pattern_of, keys = pd.factorize(pattern_keys(answers))
    patterns = np.empty((len(keys), answers.shape[1]), answers.dtype)
    patterns[pattern_of] = answers
    votes: list[Floats] = [np.empty((2, 0, len(ks)))]
    step, distances = BLOCK_PAIRS // len(reference), distances_to(reference.answers)
    for first in range(0, len(patterns), step):
        votes.append(_votes(distances(patterns[first : first + step]), ballots, places))
    negative, positive = 1 + np.concatenate(votes, axis=1) / PARTS
    return np.asarray(np.log(positive / negative).T[:, pattern_of])


def _votes(distances: Floats, ballots: Integers, ks: Integers) -> Floats:
    """(2, people, ks): the ballots of the k nearest. All who tie share the last places."""
    # Floats from 0 up, and then NaN, are in the order of their bits, which sort twice as fast.
    bits = distances.view(np.uint32)
    reach = np.partition(bits, ks.max() - 1, axis=1)[:, ks.max() - 1, None]
    if len(ks) == 1 and ks[0] > LARGE_SHARE * bits.shape[1]:
        tally = np.vstack([ballots, np.ones(bits.shape[1])])
        nearer, tied = (tally @ side.T.astype(float) for side in (bits < reach, bits == reach))
        share = (ks[0] - nearer[2]) / tied[2] * np.isfinite(reach.view(np.float32)[:, 0])
        return np.asarray((nearer[:2] + share * tied[:2])[:, :, None])
    people, voters, levels = _ranked(bits, np.flatnonzero(bits <= reach))
    totals = np.zeros((2, 1 + len(voters)), np.int64)
    ballots.take(voters, axis=1).cumsum(axis=1, out=totals[:, 1:])

    starts = people.searchsorted(np.arange(len(distances)))[:, None]
    kth = starts + ks - 1
    first_tied, beyond = levels.searchsorted(levels[kth]), levels.searchsorted(levels[kth], "right")
    comparable = np.isfinite(distances[people[kth], voters[kth]])
    share = (kth + 1 - first_tied) / (beyond - first_tied) * comparable
    nearer = totals[:, first_tied] - totals[:, starts]
    return np.asarray(nearer + share * (totals[:, beyond] - totals[:, first_tied]))


def _ranked(bits: NDArray[np.uint32], cells: Integers) -> tuple[Integers, Integers, Integers]:
    """The rows and columns of ascending flat `cells`, by row and distance, and keys in that order.

    All three are packed into one integer. With `np.lexsort` the votes take two or three times as
    long.
    """
    n_columns = bits.shape[1]
    rows, width = cells // n_columns, n_columns.bit_length()
    packed = np.sort((rows << 32 | bits.take(cells)) << width | cells - rows * n_columns)
    return rows, packed & (1 << width) - 1, packed >> width
