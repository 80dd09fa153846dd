"""S-X2 (Orlando and Thissen, 2000; Kang and Chen, 2008): answers by total score, seen and due."""

from operator import add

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
    # A cell is observed + i * expected, a plain number, since the pooling goes cell by cell.
    rows: list[list[complex]] = (table[0] + 1j * table[1])[table[1].any(axis=1)].tolist()
    if not rows:
        return np.nan, 0

    at = 0
    while at < len(rows) and len(rows) > 1:
        if _too_sparse(rows[at]):
            sizes = [sum(row).real for row in rows[max(at - 1, 0) : at + 2]]
            into = _smaller_neighbor(at, len(rows), sizes)
            rows[into] = list(map(add, rows[into], rows[at]))
            del rows[at]
        else:
            at += 1

    statistic, free_cells = 0.0, 0
    for cells in rows:
        while len(cells) > 1 and min(sizes := [cell.imag for cell in cells]) < SMALLEST_EXPECTED:
            at = sizes.index(min(sizes))
            cells[_smaller_neighbor(at, len(cells), sizes[max(at - 1, 0) : at + 2])] += cells[at]
            del cells[at]
        statistic += sum((cell.real - cell.imag) ** 2 / cell.imag for cell in cells)
        free_cells += len(cells) - 1
    return statistic, free_cells


def _too_sparse(cells: list[complex]) -> bool:
    """Whether no cut of this score's answers leaves enough people on both sides."""
    below, total = 0.0, sum(cells).imag
    for cell in cells:
        below += cell.imag
        if below >= SMALLEST_EXPECTED:
            return total - below < SMALLEST_EXPECTED
    return True


def _smaller_neighbor(at: int, length: int, nearby_sizes: list[float]) -> int:
    downward = at == length - 1 or (at > 0 and nearby_sizes[0] <= nearby_sizes[-1])
    return at - 1 if downward else at + 1
