"""Weighted cross-products, and rows with gaps compressed to what a normal model needs of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sirt_core.arrays import Floats, Integers, Mask


def cross_products(values: Floats, weights: Floats | None = None) -> Floats:
    """The slides' T (Eq. 4) for complete rows (cases, n), divided by the sum of the weights.

    Returns:
        (1 + n, 1 + n), the weighted mean of zz' with z = (1, row). Sweeping it on 0 gives the
        means and covariances (Eq. 5), which the undivided T does not.
    """
    weights = np.ones(len(values)) if weights is None else weights
    augmented = np.column_stack([np.ones(len(values)), values])
    products: Floats = (augmented.T * (weights / weights.sum())) @ augmented
    return products


@dataclass(frozen=True, eq=False)
class PatternRows:
    """Rows sqrt(weight) * (1, values) that have the data's cross-products within each pattern.

    Attributes:
        constant: (rows,), the first column.
        values: (rows, variables), 0 where missing.
        present: (rows, variables), 1.0 where observed.
        pattern: (rows,), each row's pattern of gaps.
        observed: (patterns, variables).
        weight: (patterns,), the summed weight of the pattern's cases.
    """

    constant: Floats
    values: Floats
    present: Floats
    pattern: Integers
    observed: Mask
    weight: Floats

    @cached_property
    def seen(self) -> Floats:
        """`observed` as numbers, for matrix products."""
        return self.observed.astype(float)

    @cached_property
    def squares(self) -> Floats:
        """(variables,): the weighted sum of each one's squares."""
        squares: Floats = np.einsum("nj,nj->j", self.values, self.values)
        return squares

    @property
    def answered(self) -> Floats:
        """(items,): the weighted share of the cases that have each."""
        shares: Floats = self.counts / self.weight.sum()
        return shares

    @cached_property
    def counts(self) -> Floats:
        """(variables,): the weight of the cases that have each."""
        return self.constant**2 @ self.present

    def residuals(self, means: Floats) -> Floats:
        """(rows, variables): the values less their means, 0 where missing."""
        return self.values - self.constant[:, None] * means * self.present


def pattern_rows(values: Floats, weights: Floats, *, compress: bool = True) -> PatternRows:
    """Group rows (cases, variables), NaN where missing, by their gaps.

    With `compress`, a pattern with many cases is replaced by a square root of its cross-products,
    so that no later pass depends on their number. Without it the rows stay the cases, in order.
    """
    seen = ~np.isnan(values)
    pattern: Integers
    if seen.all():
        observed, pattern = seen[:1], np.zeros(len(values), dtype=np.intp)
    else:
        packed = np.ascontiguousarray(np.packbits(seen, axis=1))
        keys = packed.view(f"V{packed.shape[1]}")[:, 0]
        _, first, pattern = np.unique(keys, return_index=True, return_inverse=True)
        observed = seen[first]
    constant, weight = np.sqrt(weights), np.bincount(pattern, weights).astype(float)
    values = values * constant[:, None]
    values[~seen] = 0
    if compress:
        constant, values, pattern = _compress(constant, values, pattern, observed)
    return PatternRows(constant, values, observed[pattern].astype(float), pattern, observed, weight)


def _compress(
    constant: Floats, values: Floats, pattern: Integers, observed: Mask
) -> tuple[Floats, Floats, Integers]:
    counts, ranks = np.bincount(pattern), observed.sum(axis=1) + 1
    large = counts > 2 * ranks
    kept = ~large[pattern]
    parts = [(constant[kept], values[kept], pattern[kept])]
    order, ends = np.argsort(pattern, kind="stable"), counts.cumsum()
    for index in np.flatnonzero(large):
        own = order[ends[index] - counts[index] : ends[index]]
        members = np.column_stack([constant[own], values[own]])
        squares, axes = np.linalg.eigh(members.T @ members)
        root = (axes * np.sqrt(squares.clip(0))).T[-ranks[index] :]
        parts.append((root[:, 0], root[:, 1:] * observed[index], np.full(len(root), index)))
    constant, values, rows = map(np.concatenate, zip(*parts, strict=True))
    return constant, values, rows


def column_scales(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Each column's weighted mean and standard deviation, over the cases that have it."""
    missing = np.isnan(values)
    counts = weights @ ~missing if missing.any() else weights.sum()
    filled = np.where(missing, 0, values)
    means = weights @ filled / counts
    filled -= means
    filled[missing] = 0
    return means, np.sqrt(weights @ np.square(filled, out=filled) / counts)
