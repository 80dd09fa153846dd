"""What a person's other answers say of those that they skipped: a factor model of the answers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sirt_core.arrays import Floats, Integers
from sirt_core.irt import looked_up
from sirt_core.prediction.scorecard.skipping import Skips
from sirt_core.prediction.scorecard.terms import Terms, leading_axes
from sirt_core.survey import Answers
from sirt_core.sweep import invert_stack

# Each person with a gap costs a linear system of this size.
MOST_FACTORS = 10
# Further rounds of principal-axis factoring move no chance by as much as its sampling error.
FACTORING_ROUNDS = 4
# No answer is taken to tell a factor exactly, not even that of an item with a copy.
LEAST_UNIQUENESS = 0.1
# A correlation from this many people counts as much as the one that the factors imply.
FEW_PEOPLE = 10
# (16 sqrt(3) / 15 pi)^2, by which a logistic curve is taken for a normal one.
LOGISTIC_AS_NORMAL = 0.346


def attenuation(variances: Floats) -> Floats:
    """What log-odds shrink by when they are averaged over a normal error of these variances."""
    return np.asarray(1 / np.sqrt(1 + LOGISTIC_AS_NORMAL * variances))


@dataclass(frozen=True, eq=False)
class Factors:
    """How the standardized answers go together, whatever the outcome.

    Attributes:
        shares: (items, answers), of the people who answered the item.
        standardized: (items, answers), with a mean of 0 and a variance of 1 under `shares`.
        loadings: (items, factors), on independent factors with a variance of 1.
    """

    shares: Floats
    standardized: Floats
    loadings: Floats

    @classmethod
    def unknown(cls, shape: tuple[int, ...]) -> Self:
        """For an (items, answers) table of points in which a gap adds nothing."""
        return cls(np.zeros(shape), np.zeros(shape), np.zeros((shape[0], 1)))

    @classmethod
    def of(cls, terms: Terms) -> Self:
        """Principal-axis factors, as many as stand out from the noise (Marchenko and Pastur)."""
        n_items, pairs = len(terms.linear), terms.overlaps * terms.n_people
        observed = terms.correlations / (terms.overlaps + 1e-300)
        # The factors fill in the diagonal, and the pairs that few people answered together.
        trust = pairs / (pairs + FEW_PEOPLE) * (1 - np.eye(n_items))
        trusted = trust * observed
        implied = np.diag(np.abs(trusted).max(axis=1))
        sizes = np.linalg.eigvalsh(trusted + np.eye(n_items))[-MOST_FACTORS:]
        noise = (1 + np.sqrt(n_items / (pairs.mean() + 1e-300))) ** 2
        n_factors = max(int(np.count_nonzero(sizes > noise)), 1)
        for _ in range(FACTORING_ROUNDS):
            sizes, axes = leading_axes(trusted + (1 - trust) * implied, n_factors)
            loadings = within_bounds(axes * np.sqrt(np.maximum(sizes, 0)))
            implied = loadings @ loadings.T
        return cls(terms.shares, terms.linear, loadings)

    def gaps(self, answers: Answers) -> "Gaps":
        """What these people's answers say of those that they skipped."""
        skips, loadings, n_factors = Skips(answers), self.loadings, self.loadings.shape[1]
        weights = loadings / (1 - np.vecdot(loadings, loadings))[:, None]
        by_item = (weights[:, :, None] * loadings[:, None]).reshape(len(loadings), -1)
        of_all = np.eye(n_factors).ravel() + by_item.sum(axis=0)
        precisions = (of_all[:, None] - skips.sums(by_item.T)).reshape(n_factors, n_factors, -1)
        covariances = 1 / precisions if n_factors == 1 else invert_stack(precisions)[0]
        told = looked_up(self.standardized, answers.take(skips.rows, axis=0)) @ weights
        means = np.einsum("fgp,pg->pf", covariances, told)
        expected = np.einsum("sf,sf->s", means.take(skips.people, 0), loadings.take(skips.items, 0))
        return Gaps(self, skips, covariances, _within(expected, self.standardized, skips.items))

    def slopes(self, points: Floats) -> Floats:
        """(items,): the points for one standard deviation of the answer."""
        return np.asarray((self.shares * self.standardized * points).sum(axis=1))

    def variances(self, points: Floats) -> Floats:
        """(items,), of points that average 0."""
        return np.asarray((self.shares * points**2).sum(axis=1))

    def covariances(self, points: Floats) -> Floats:
        """(items, items), of points that average 0."""
        common = self.slopes(points)[:, None] * self.loadings
        covariances: Floats = common @ common.T
        np.fill_diagonal(covariances, self.variances(points))
        return covariances


@dataclass(frozen=True, eq=False)
class Gaps:
    """What some people's other answers say of their skips.

    Attributes:
        covariances: (factors, factors, skippers), of the factors given what each answered.
        expected_answers: (skips,), the standardized answer that each hides.
    """

    factors: Factors
    skips: Skips
    covariances: Floats
    expected_answers: Floats

    def expected_points(self, points: Floats) -> Floats:
        """(skips,): `expected_answers` in an (items, answers) table that averages 0."""
        items = self.skips.items
        return _within(self.expected_answers * self.factors.slopes(points)[items], points, items)

    def hidden_variance(self, points: Floats) -> Floats:
        """(skippers,): the variance of the sum of the points that their gaps hide."""
        common = self.factors.slopes(points)[:, None] * self.factors.loadings
        unique = self.factors.variances(points) - np.vecdot(common, common)
        hidden = self.skips.sums(common.T)
        shared = np.einsum("fp,fgp,gp->p", hidden, self.covariances, hidden)
        return np.asarray(shared + self.skips.sums(unique[None])[0])


def _within(values: Floats, table: Floats, items: Integers) -> Floats:
    """The values, held between the ends of these items' rows of a table."""
    return np.asarray(values.clip(table.min(axis=1)[items], table.max(axis=1)[items]))


def within_bounds(loadings: Floats) -> Floats:
    """(items, factors), scaled down where they would leave less than `LEAST_UNIQUENESS`."""
    common = (loadings**2).sum(axis=1, keepdims=True)
    return np.asarray(loadings / np.sqrt(np.maximum(common / (1 - LEAST_UNIQUENESS), 1)))
