"""Derivatives of the normal model with covariance A A' + diag(variances).

For one pattern of gaps, P is the inverse covariance of the observed items with zeros for the
others, H = P A, and V = I - A' P A is the posterior covariance. An intercept is a slope on a
constant, for which H and V are 0. Matrices are (items, parameters, items, parameters).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sirt_core.arrays import Floats, Integers, Mask
from sirt_core.bq.cross_products import PatternRows
from sirt_core.bq.evidence import weighted_squares
from sirt_core.bq.measurement import Measurement

BLOCK_CELLS = 4_000_000


class Conditional(NamedTuple):
    """The E-step for compressed rows.

    Attributes:
        means: (rows, skills).
        covariances: (patterns, skills, skills), V.
        whitened: (rows, items), P times the residuals.
    """

    means: Floats
    covariances: Floats
    whitened: Floats


def expected(observed: Mask, weight: Floats, items: Measurement) -> Floats:
    """The expected information of patterns (patterns, items) with these weights."""
    n_items, n_skills = items.loadings.shape
    total = np.zeros((n_items, n_skills + 2, n_items, n_skills + 2))
    for block in _blocks(len(weight), n_items):
        share = weight[block, None, None]
        inner = weighted_squares(observed[block] / items.residual_variances, items.loadings)
        covariances = np.linalg.inv(inner + np.eye(n_skills))
        precision, gain = _precision(observed[block], covariances, items)
        known = np.eye(n_skills + 1) * share
        known[:, :-1, :-1] -= covariances * share
        total[:, :-1, :, :-1] += _summed(precision, known).transpose(0, 2, 1, 3)
        total[:, :-2, :, :-2] += _summed(gain, gain * share).transpose(0, 3, 2, 1)
        total[:, :-2, :, -1] += _by_variance(precision, gain * share)
        total[:, -1, :, -1] += np.einsum("njl,njl->jl", precision * share, precision) / 2
    return _mirrored(total)


def observed(rows: PatternRows, items: Measurement, given: Conditional) -> Floats:
    """Minus the Hessian of the log-likelihood."""
    n_items, n_skills = items.loadings.shape
    total = np.zeros((n_items, n_skills + 2, n_items, n_skills + 2))
    all_predictors = np.column_stack([given.means, rows.constant])
    for groups in _row_groups(rows.pattern, n_items):
        pattern = rows.pattern[groups[:, 0]]
        covariances = given.covariances[pattern]
        precision, gain = _precision(rows.observed[pattern], covariances, items)
        whitened, predictors = given.whitened[groups], all_predictors[groups]
        moments, squares = predictors.mT @ predictors, whitened.mT @ whitened
        share, rest = moments[:, -1:, -1:], whitened.mT @ predictors
        moments[:, :-1, :-1] += covariances * share
        by_variance = rest.copy()
        by_variance[:, :, :-1] -= gain * share
        rest[:, :, :-1] -= gain * share / 2

        total[:, :-1, :, :-1] += _summed(precision, moments).transpose(0, 2, 1, 3)
        total[:, :-2, :, :-2] -= _summed(squares, covariances).transpose(0, 2, 1, 3)
        crossed = _summed(gain, rest)
        total[:, :-1, :, :-2] += crossed.transpose(0, 3, 2, 1)
        total[:, :-2, :, :-1] += crossed.transpose(2, 1, 0, 3)
        total[:, :-1, :, -1] += _by_variance(precision, by_variance)
        total[:, :-2, :, -1] += _by_variance(squares, gain)
        total[:, -1, :, -1] += np.einsum("njl,njl->jl", precision, squares - precision * share / 2)
    return _mirrored(total)


def scores(rows: PatternRows, items: Measurement, given: Conditional) -> Floats:
    """(rows, items, parameters): the gradient of each uncompressed, unweighted row."""
    precisions = rows.present / items.residual_variances
    gain = precisions[:, :, None] * (items.loadings @ given.covariances[rows.pattern])
    diagonal = precisions * (1 - (gain * items.loadings).sum(axis=2))
    whitened = given.whitened[:, :, None]
    by_variance = (whitened**2 - diagonal[:, :, None]) / 2
    return np.concatenate([whitened * given.means[:, None] - gain, whitened, by_variance], axis=2)


def _blocks(count: int, n_items: int) -> list[slice]:
    size = max(1, BLOCK_CELLS // n_items**2)
    return [slice(first, first + size) for first in range(0, count, size)]


def _row_groups(pattern: Integers, n_items: int) -> Iterator[Integers]:
    """Blocks (patterns, rows of each) of the patterns that have equally many rows."""
    order, counts = np.argsort(pattern, kind="stable"), np.bincount(pattern)
    for count in np.unique(counts):
        groups = order[counts[pattern[order]] == count].reshape(-1, count)
        yield from (groups[block] for block in _blocks(len(groups), n_items))


def _precision(seen: Mask, covariances: Floats, items: Measurement) -> tuple[Floats, Floats]:
    """P and H for each pattern."""
    diagonal = seen / items.residual_variances
    scaled = diagonal[:, :, None] * items.loadings
    gain = scaled @ covariances
    precision = -gain @ scaled.mT
    precision.reshape(len(seen), -1)[:, :: seen.shape[1] + 1] += diagonal
    return precision, gain


def _summed(left: Floats, right: Floats) -> Floats:
    """The outer products of two stacks of matrices, summed over the stack."""
    flat = left.reshape(len(left), -1).T @ right.reshape(len(right), -1)
    return flat.reshape(*left.shape[1:], *right.shape[1:])


def _by_variance(symmetric: Floats, by_item: Floats) -> Floats:
    """[j, k, l]: the sum over the stack of symmetric[j, l] * by_item[l, k]."""
    return (symmetric.transpose(1, 2, 0) @ by_item.transpose(1, 0, 2)).transpose(1, 2, 0)


def _mirrored(total: Floats) -> Floats:
    total[:, -1, :, :-1] = total[:, :-1, :, -1].transpose(2, 0, 1)
    return total
