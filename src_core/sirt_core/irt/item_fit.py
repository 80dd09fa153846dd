"""S-X2 (Orlando and Thissen, 2000; Kang and Chen, 2008): answers by total score, seen and due."""

import numpy as np
from scipy.fft import irfft, rfft

from sirt_core.arrays import Floats, Integers
from sirt_core.survey.survey import Answers

SMALLEST_EXPECTED = 1.0


def score_tables(
    probabilities: Floats, prior: Floats, n_answers: Integers, answers: Answers, weights: Floats
) -> tuple[Floats, Floats]:
    """Observed and expected people, both (items, total scores, answers).

    Args:
        probabilities: (items, answers, nodes).
        prior: (nodes,).
        answers: (people, items), with no gaps.
    """
    n_items, width, _ = probabilities.shape
    n_scores = int((n_answers - 1).sum()) + 1
    totals = answers.sum(axis=1, dtype=int)
    observed: Floats = np.array(
        [np.bincount(totals * width + column, weights, n_scores * width) for column in answers.T],
        float,
    ).reshape(n_items, n_scores, width)

    # A sum's transform is the product of its items', so leaving one out is a division. An odd
    # length has no frequency at which a fifty-fifty item's transform is 0.
    length = n_scores | 1
    phases = rfft(np.eye(width), length, axis=1)
    spectrum = np.zeros((n_items, width, phases.shape[1]), complex)
    for node in np.flatnonzero(prior > 1e-12):
        chances = probabilities[:, :, node]
        own = chances @ phases + 1e-150
        spectrum += (prior[node] * chances)[:, :, None] * (own.prod(axis=0) / own)[:, None]
    joint = irfft(spectrum * phases, length, axis=2)[:, :, :n_scores].transpose(0, 2, 1)
    joint = np.where(joint > 1e-15, joint, 0)
    shares = joint / np.maximum(joint.sum(axis=2, keepdims=True), 1e-300)
    return observed, shares * observed.sum(axis=2, keepdims=True)


def s_x2(observed: Floats, expected: Floats) -> tuple[float, int]:
    """Pearson's statistic of one item's (total scores, answers) table, and its free cells.

    Sparse cells are pooled until each expects at least one person.
    """
    width = observed.shape[1]
    table = np.stack([observed, expected])
    # The lowest and highest scores fix the answer, and those next to them rule some answers out.
    # They join the nearest score that allows every answer.
    if len(observed) < 2 * width - 1:
        return np.nan, 0
    starts = [0, *range(width - 1, len(observed) - width)]
    table = np.add.reduceat(table[:, 1:-1], starts, axis=1)
    rows = [row for row in table.transpose(1, 0, 2) if row[1].any()]
    if not rows:
        return np.nan, 0

    while len(rows) > 1:
        sparse = next((at for at, row in enumerate(rows) if _too_sparse(row)), None)
        if sparse is None:
            break
        _pool(rows, sparse, [row[0].sum() for row in rows[max(sparse - 1, 0) : sparse + 2]])

    statistic, free_cells = 0.0, 0
    for row in rows:
        cells = list(row.T)
        while len(cells) > 1 and min(sizes := [cell[1] for cell in cells]) < SMALLEST_EXPECTED:
            smallest = int(np.argmin(sizes))
            _pool(cells, smallest, sizes[max(smallest - 1, 0) : smallest + 2])
        statistic += sum((seen - due) ** 2 / due for seen, due in cells)
        free_cells += len(cells) - 1
    return float(statistic), free_cells


def _too_sparse(row: Floats) -> bool:
    """Whether no cut of this score's answers leaves enough people on both sides."""
    below = row[1].cumsum()
    return bool(np.minimum(below, below[-1] - below).max() < SMALLEST_EXPECTED)


def _pool(parts: list[Floats], at: int, nearby_sizes: list[float]) -> None:
    """Add a part to its smaller neighbor."""
    downward = at == len(parts) - 1 or (at > 0 and nearby_sizes[0] <= nearby_sizes[-1])
    into = at - 1 if downward else at + 1
    parts[into] = parts[into] + parts[at]
    del parts[at]
