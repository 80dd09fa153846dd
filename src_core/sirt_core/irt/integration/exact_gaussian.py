"""Normal items: the posterior of the skills is Gaussian, so the E-step is exact.

Rows are on the last axis, and u = (skills, 1) times the root of the row's weight. No array is as
large as the data.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.irt.inference import normal_information
from sirt_core.irt.inference.normal_information import Conditional
from sirt_core.irt.integration.cross_products import PatternRows, pattern_rows
from sirt_core.irt.integration.evidence import NormalValues, person_blocks
from sirt_core.irt.integration.likelihood import Likelihood, Posterior, Projection, both_sides
from sirt_core.irt.integration.log_weights import systematic_sample
from sirt_core.irt.items.normal import NormalItems
from sirt_core.sweep import invert_stack

# A sample of this many patterns of gaps gives an information that is good enough to steer by.
ROUGH_PATTERNS = 200


def normal_factors(rows: PatternRows, items: NormalItems) -> tuple[Floats, Floats]:
    """A row's answers as a normal curve in the skills, exp(linear . x - x' precision x / 2).

    Returns:
        The linear terms (skills, rows) times `rows.constant`, and the precisions
        (skills, skills, patterns).
    """
    scaled = items.slopes.T / items.variances
    terms = scaled[:, None] * items.table[:, :-1].T
    sums = (terms.reshape(-1, len(items.slopes)) @ rows.seen.T).reshape(*terms.shape[:2], -1)
    by_intercepts = sums[:, -1].take(rows.pattern, axis=1) * rows.constant
    return scaled @ rows.values.T - by_intercepts, sums[:, :-1]


class Sums(NamedTuple):
    """Expected sums over people: all that an M-step or a gradient needs.

    Attributes:
        products: (items, u, u), of uu' among those who have the item.
        cross: (items, u), of the value times u.
        overall: (u, u), of uu'.
    """

    products: Floats
    cross: Floats
    overall: Floats


def expected_sums(rows: PatternRows, means: Floats, covariances: Floats) -> Sums:
    """From posterior means (skills, rows) times `rows.constant`, and (skills, skills, rows)."""
    predictors = np.vstack([means, rows.constant])
    each = predictors[:, None] * predictors
    each[:-1, :-1] += covariances * each[-1, -1]
    products = (each.reshape(-1, each.shape[2]) @ rows.present).reshape(*each.shape[:2], -1)
    return Sums(products.T, (predictors @ rows.values).T, each.sum(axis=2))


def exact_sums(rows: PatternRows, items: NormalItems) -> tuple[Sums, float]:
    """The E-step, and what the log-likelihood has beyond its value at skills of 0."""
    means, covariances, log_mass = _posterior(rows, items)
    return expected_sums(rows, means, covariances.take(rows.pattern, axis=2)), log_mass


def normal_expectation(rows: PatternRows, items: NormalItems, sums: Sums) -> tuple[float, Floats]:
    """The log-likelihood at skills of 0, and the gradient (items, parameters)."""
    coefficients, variances, cross = items.table[:, :-1], items.variances, sums.cross
    unexplained = cross - np.vecdot(sums.products, coefficients[:, None])
    misfit = rows.squares - np.vecdot(cross + unexplained, coefficients)
    gradient = np.column_stack([unexplained, (misfit / variances - rows.counts) / 2])
    intercepts = coefficients[:, -1]
    at_zero = rows.squares + intercepts * (intercepts * rows.counts - 2 * cross[:, -1])
    deviance = rows.counts @ np.log(2 * np.pi * variances) + (at_zero / variances).sum()
    return -float(deviance) / 2, gradient / variances[:, None]


def _posterior(rows: PatternRows, items: NormalItems) -> tuple[Floats, Floats, float]:
    """Means (skills, rows), covariances (skills, skills, patterns), and ln E[the factors]."""
    linear, precisions = normal_factors(rows, items)
    covariances, log_determinants = invert_stack(precisions + np.eye(len(linear))[..., None])
    means = np.einsum("kln,ln->kn", covariances.take(rows.pattern, axis=2), linear)
    return means, covariances, float(np.vdot(linear, means) - rows.weight @ log_determinants) / 2


def condition(rows: PatternRows, items: NormalItems) -> Conditional:
    """The posterior of the skills for each row. Nothing is imputed."""
    means, covariances, _ = _posterior(rows, items)
    return Conditional(means.T, np.ascontiguousarray(covariances.T))


def normal_posterior(values: Floats, items: NormalItems) -> Posterior:
    """The exact posterior for each row of (people, items)."""
    rows = pattern_rows(values, np.ones(len(values)), compress=False)
    means, covariances = condition(rows, items)
    return Posterior(means, covariances[rows.pattern])


@dataclass(frozen=True, eq=False)
class NormalLikelihood(Likelihood[NormalItems]):
    """Exact. `rows` are the compressed `values` (people, items) with their `weights`."""

    method = "exact"
    rows: PatternRows
    values: Floats
    weights: Floats

    def evaluate(self, items: NormalItems) -> tuple[float, Floats]:
        sums, log_mass = exact_sums(self.rows, items)
        at_zero, gradient = normal_expectation(self.rows, items, sums)
        return at_zero + log_mass, gradient

    def scores(self, items: NormalItems) -> Iterator[tuple[Floats, Floats]]:
        for block in person_blocks(len(self.values), items.slopes.size // 4 + 1):
            values = self.values[block]
            means, covariances = normal_posterior(values, items)
            squares = covariances + means[:, :, None] * means[:, None]
            yield self.weights[block], NormalValues(items).scores(values, means, squares)

    def score_moments(self, items: NormalItems) -> tuple[Floats, Floats]:
        means, covariances = condition(self.rows, items)
        total = self.rows.weight.sum()
        center = self.rows.constant @ means / total
        between = means.T @ means / total - np.outer(center, center)
        return between, np.tensordot(self.rows.weight / total, covariances, 1)

    def information(self, items: NormalItems, project: Projection, rough: bool) -> Floats:
        """The expected information."""
        observed, weight = self.rows.observed, self.rows.weight
        if rough and len(weight) > ROUGH_PATTERNS:
            hit, hits = np.unique(systematic_sample(weight, ROUGH_PATTERNS), return_counts=True)
            observed, weight = observed[hit], weight.sum() / ROUGH_PATTERNS * hits
        return both_sides(normal_information.expected(observed, weight, items), project)

    def observed_information(self, items: NormalItems, project: Projection) -> Floats:
        given = condition(self.rows, items)
        return both_sides(normal_information.observed(self.rows, items, given), project)
