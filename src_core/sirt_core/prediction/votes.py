"""The neighbor score of Eq. 31, for every k from one search."""

from collections.abc import Callable, Sequence

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.prediction.cases import Cases
from sirt_core.survey.survey import Answers

REFERENCE_SIZE = 5000
BLOCK_PAIRS = 2**20
LARGEST_TRIED_K = 400

# From two sets of answers to their (people, others) distances, in single precision.
Distances = Callable[[Answers, Answers], Floats]


def candidate_ks(n_rows: int) -> list[int]:
    largest = np.clip(n_rows // 3, 1, LARGEST_TRIED_K)
    return [int(k) for k in np.unique(np.geomspace(min(3, largest), largest, 12).round())]


def neighbor_scores(
    distances: Distances, cases: Cases, answers: Answers, ks: Sequence[int]
) -> Floats:
    """(ks, people): Eq. 31 with one vote added to each class, among a sample of `cases`."""
    reference = cases.sample(REFERENCE_SIZE)
    # Scaling the classes to one size is Eq. 31's division by their priors.
    ballots = np.eye(2)[reference.classes] * reference.weights[:, None]
    ballots *= len(reference) / 2 / reference.class_sizes
    last = np.minimum(ks, len(reference)) - 1
    patterns, pattern_of = np.unique(answers, axis=0, return_inverse=True)
    scores = np.empty((len(ks), len(patterns)))
    step = BLOCK_PAIRS // len(reference)
    for first in range(0, len(patterns), step):
        block = distances(patterns[first : first + step], reference.answers)
        negative, positive = 1 + _shared_places(block, ballots, last.max() + 1).cumsum(axis=2)
        scores[:, first : first + step] = np.log(positive[:, last] / negative[:, last]).T
    return scores[:, pattern_of.ravel()]


def _shared_places(distances: Floats, ballots: Floats, n_places: int) -> Floats:
    """(2, people, places): each place's vote, which is the mean of all who tie for it."""
    nearest = np.argpartition(distances, n_places - 1, axis=1)[:, :n_places]
    near = np.take_along_axis(distances, nearest, axis=1)
    # Floats from 0 up sort as their bits do, so one sort of (distance, row) pairs orders both.
    pairs = np.sort(near.view(np.int32).astype(np.int64) << 32 | nearest, axis=1)
    near, nearest = (pairs >> 32).astype(np.int32).view(np.float32), pairs & 0xFFFFFFFF

    is_first = np.ones(near.shape, bool)
    is_first[:, 1:] = near[:, 1:] != near[:, :-1]
    level = is_first.cumsum() - 1
    sums = np.array([np.bincount(level, votes[nearest.ravel()]) for votes in ballots.T])
    means = sums / np.bincount(level)
    # Those who tie for the last place may lie beyond it.
    people, tied = np.divmod(np.flatnonzero(distances == near[:, -1:]), distances.shape[1])
    beyond = np.array([np.bincount(people, votes[tied]) for votes in ballots.T])
    means[:, level[n_places - 1 :: n_places]] = beyond / np.bincount(people)
    return np.asarray(means[:, level].reshape(2, *near.shape) * np.isfinite(near))
