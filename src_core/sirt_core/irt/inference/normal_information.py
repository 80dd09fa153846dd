"""Derivatives of the normal model with covariance A A' + diag(variances).

For one pattern of gaps, P is the inverse covariance of the observed items with zeros for the
others, H = P A, and V = I - A' P A is the posterior covariance. An intercept is a slope on a
constant, for which H and V are 0. Matrices are (items, parameters, items, parameters).

P is a diagonal less H (A / variances)', so sums over many patterns need not form it.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from sirt_core.arrays import Floats, Integers, Mask, weighted_squares
from sirt_core.irt.integration.cross_products import PatternRows
from sirt_core.irt.integration.evidence import person_blocks
from sirt_core.irt.items.normal import NormalItems

# Patterns are taken in runs whose temporary arrays hold about 16 MB.
BLOCK_CELLS = 2_000_000
_blocks = partial(person_blocks, limit=BLOCK_CELLS)


class Conditional(NamedTuple):
    """The E-step for compressed rows.

    Attributes:
        means: (rows, skills).
        covariances: (patterns, skills, skills), V.
    """

    means: Floats
    covariances: Floats


def expected(observed: Mask, weight: Floats, items: NormalItems) -> Floats:
    """The expected information of patterns (patterns, items) with these weights."""
    n_skills = items.slopes.shape[1]
    inner = weighted_squares(observed / items.variances, items.slopes)
    covariances = np.linalg.inv(inner + np.eye(n_skills))
    known = np.eye(n_skills + 1) * weight[:, None, None]
    known[:, :-1, :-1] -= covariances * weight[:, None, None]
    total = _without_answers(observed, weight, covariances, items)
    total[:, :-1, :, :-1] += _precision_sums(observed, covariances, known, items)
    return _mirrored(total)


def observed(rows: PatternRows, items: NormalItems, given: Conditional) -> Floats:
    """Minus the Hessian of the log-likelihood."""
    n_items, n_skills = items.slopes.shape
    scaled, each = _scaled(items), np.arange(n_items)
    all_predictors = np.column_stack([given.means, rows.constant])
    # P times the residuals.
    all_whitened = all_predictors @ items.table[:, :-1].T
    all_whitened *= rows.present
    np.subtract(rows.values, all_whitened, out=all_whitened)
    all_whitened /= items.variances
    moments = np.empty((len(rows.weight), n_skills + 1, n_skills + 1))
    crossed = np.zeros((n_skills, n_items, n_skills + 1, n_items))
    for groups in _row_groups(rows.pattern, n_items * (n_skills + 1)):
        pattern = rows.pattern[groups[:, 0]]
        covariances = given.covariances[pattern]
        whitened, predictors = all_whitened[groups], all_predictors[groups]
        moments[pattern] = predictors.mT @ predictors
        gain = _gain(rows.observed[pattern], covariances, scaled)
        crossed += _summed(gain, predictors.mT @ whitened)
    squares = np.empty((n_skills, n_skills, n_items, n_items))
    for one, other in zip(*np.triu_indices(n_skills), strict=True):
        factors = given.covariances[rows.pattern, one, other]
        squares[one, other] = squares[other, one] = all_whitened.T * factors @ all_whitened
    moments[:, :-1, :-1] += given.covariances * rows.weight[:, None, None]

    total = _without_answers(rows.observed, rows.weight, given.covariances, items)
    total *= -1
    total[:, :-1, :, :-1] += _precision_sums(rows.observed, given.covariances, moments, items)
    total[:, :-2, :, :-2] -= squares.transpose(2, 0, 3, 1)
    total[:, :-1, :, :-2] += crossed.transpose(1, 2, 3, 0)
    total[:, :-2, :, :-1] += crossed.transpose(3, 0, 1, 2)
    by_variance = np.einsum("kajl,la->jkl", squares, scaled)
    total[:, :-2, :, -1] += by_variance
    total[:, :-1, :, -1] -= np.einsum("ajkl,la->jkl", crossed, scaled)
    total[:, -1, :, -1] -= np.einsum("jkl,jk->jl", by_variance, scaled)
    variances = items.variances
    total[each, :-1, each, -1] += all_whitened.T @ all_predictors / variances[:, None]
    total[each, -1, each, -1] += np.einsum("nj,nj->j", all_whitened, all_whitened) / variances
    return _mirrored(total)


def _without_answers(seen: Mask, weight: Floats, covariances: Floats, items: NormalItems) -> Floats:
    """The weighted sums of H H, P H and P P / 2, which all follow from the first."""
    n_items, n_skills = items.slopes.shape
    scaled, variances, each = _scaled(items), items.variances, np.arange(n_items)
    products, gains = np.zeros((n_skills, n_items) * 2), np.zeros((n_skills, n_items))
    for block in _blocks(len(weight), scaled.size):
        root = np.sqrt(weight[block])
        gain = _gain(seen[block], covariances[block] * root[:, None, None], scaled)
        products += _summed(gain, gain)
        gains += np.einsum("n,nkj->kj", root, gain)
    total = np.zeros((n_items, n_skills + 2) * 2)
    total[:, :-2, :, :-2] = products.transpose(1, 2, 3, 0)
    by_variance = np.einsum("ajkl,la->jkl", products, scaled)
    total[:, :-2, :, -1] = -by_variance
    total[:, -1, :, -1] = np.einsum("jkl,jk->jl", by_variance, scaled) / 2
    total[each, :-2, each, -1] += (gains / variances).T
    own = weight @ seen / variances / 2 - np.vecdot(gains.T, scaled)
    total[each, -1, each, -1] += own / variances
    return total


def _precision_sums(seen: Mask, covariances: Floats, factors: Floats, items: NormalItems) -> Floats:
    """[j, k, l, m]: the sum over patterns of P[j, l] * factors[k, m]."""
    scaled, flat = _scaled(items), factors.reshape(len(factors), -1)
    total = -_low_rank_sums(seen, covariances, flat, scaled)
    each = np.arange(len(scaled))
    total[each, each] += seen.T @ flat / items.variances[:, None]
    return total.reshape(*total.shape[:2], *factors.shape[1:]).transpose(0, 2, 1, 3)


def _low_rank_sums(seen: Mask, covariances: Floats, factors: Floats, scaled: Floats) -> Floats:
    """(items, items, factors): the same for what P takes off its diagonal, with no P formed.

    Each item's row is summed as if no pattern lacked the item, and its gaps are then taken out.
    """
    everyone = sum(
        _summed(_gain(seen[block], covariances[block], scaled), factors[block])
        for block in _blocks(len(seen), scaled.size)
    )
    total = np.tensordot(scaled, everyone, 1)
    for item in np.flatnonzero(~seen.all(axis=0)):
        is_rare = 2 * np.count_nonzero(seen[:, item]) < len(seen)
        listed = np.flatnonzero(seen[:, item] == is_rare)
        part = (covariances[listed] @ scaled[item] @ scaled.T * seen[listed]).T @ factors[listed]
        total[item] = part if is_rare else total[item] - part
    return total


def _row_groups(pattern: Integers, cells_each: int) -> Iterator[Integers]:
    """Blocks (patterns, rows of each) of the patterns that have equally many rows."""
    order, counts = np.argsort(pattern, kind="stable"), np.bincount(pattern)
    for count in np.unique(counts):
        groups = order[counts[pattern[order]] == count].reshape(-1, count)
        yield from (groups[block] for block in _blocks(len(groups), cells_each))


def _scaled(items: NormalItems) -> Floats:
    return items.slopes / items.variances[:, None]


def _gain(seen: Mask, covariances: Floats, scaled: Floats) -> Floats:
    """(patterns, skills, items): H' for each pattern."""
    gain = (covariances.reshape(-1, scaled.shape[1]) @ scaled.T).reshape(len(seen), *scaled.T.shape)
    gain *= seen[:, None]
    return gain


def _summed(left: Floats, right: Floats) -> Floats:
    """The outer products of two stacks of matrices, summed over the stack."""
    flat = left.reshape(len(left), -1).T @ right.reshape(len(right), -1)
    return flat.reshape(*left.shape[1:], *right.shape[1:])


def _mirrored(total: Floats) -> Floats:
    total[:, -1, :, :-1] = total[:, :-1, :, -1].transpose(2, 0, 1)
    return total
