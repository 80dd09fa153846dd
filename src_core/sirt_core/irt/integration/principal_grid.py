"""Discrete items: quadrature along the principal axes of the test's information.

Correlated skills leave the posterior narrow in one direction and close to the prior in the
others. A grid that is fine only where it must be needs a tenth of the nodes of a cube.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil, log
from typing import Any

import numpy as np

from sirt_core.arrays import Floats, Integers, weighted_squares
from sirt_core.irt.inference.grid_information import score_squares
from sirt_core.irt.inference.observed_information import answer_scores
from sirt_core.irt.integration.cross_products import PatternRows
from sirt_core.irt.integration.e_step import Block, e_step, posteriors
from sirt_core.irt.integration.likelihood import (
    SINGLE_ROUNDING,
    Likelihood,
    Persons,
    Posterior,
    Projection,
    both_sides,
)
from sirt_core.irt.integration.patterns import Patterns
from sirt_core.irt.integration.quadrature import Grid, even_grid, gauss_hermite, needed_spacing
from sirt_core.irt.items.base import Items
from sirt_core.irt.items.compensatory import with_slopes
from sirt_core.survey.survey import Answers

# Beyond this, a pass over the grid costs more than one over each person's own draws.
MOST_NODES = 6000
# Nodes whose log-weight is this far below the center's are left out: 6 SDs out.
PRUNING = 19.0
# The error in one person's log-likelihood that a Gauss-Hermite rule may leave.
HERMITE_ERROR = 1e-5
# The grid suits at least this share of the best-measured person's information. Their error is
# then the usual one to this power, and a few gaps do not cost the grid of complete answers.
BEST_MEASURED = 0.7
# A group of like people has at most this many rows, and skips nodes where it has less posterior.
GROUP_ROWS, LEAST_MASS = 700, 1e-6
# From this many (person, node) cells on, a pass takes some 20 ms, and such groups pay.
COSTLY_GRID = 3_000_000


def plan_grid(
    items: Items, rows: PatternRows | None = None, most: int | None = None, fine: bool = False
) -> Grid | None:
    """(nodes, skills) for people with the gaps of these `rows`, or None if it would be too large.

    A `fine` one is for second derivatives, whose errors a nearly flat direction magnifies.
    """
    peak, sharpness = most_information(items)
    answered = rows.answered if rows else 1.0
    information, axes = np.linalg.eigh((items.slopes.T * (answered * peak)) @ items.slopes)
    slopes = items.slopes @ axes
    if rows:
        # The few who took a long form or a steep item have far narrower posteriors than most.
        best = (rows.seen @ (peak[:, None] * slopes**2)).max(axis=0)
        information = np.maximum(information, BEST_MEASURED * best)
    steepest = np.abs(slopes * sharpness[:, None]).max(axis=0)
    nodes, log_weights = np.zeros((1, 0)), np.zeros(1)
    coarsening = 1.0 if len(axes) < 3 else 1.25
    for amount, slope in zip(information, steepest, strict=True):
        spacing = coarsening * needed_spacing(amount, slope)
        axis = even_grid(0.7 * spacing) if fine else axis_grid(amount, spacing)
        joint = log_weights[:, None] + axis.log_weights
        old, new = np.nonzero(joint > joint.max() - PRUNING)
        if len(old) > (MOST_NODES if most is None else most) and len(axes) > 1:
            return None
        nodes, log_weights = np.column_stack([nodes[old], axis.nodes[new]]), joint[old, new]
    return Grid(nodes @ axes.T, log_weights - np.log(np.exp(log_weights).sum()))


def most_information(items: Items) -> tuple[Floats, Floats]:
    """(items,): the most that one answer can say about its logit, and its steepness per slope.

    The first is 1/4 for a binary item, and 1/3 with many graded answers.
    """
    lengths = np.maximum(np.linalg.norm(items.slopes, axis=1), 0.1)
    sharpness = with_slopes(items, lengths[:, None]).steepness / lengths
    return np.maximum((1 - 1 / items.n_answers**2) / 3, sharpness**2 / 4), sharpness


def axis_grid(information: float, spacing: float) -> Grid:
    """The shorter of an even grid and a Gauss-Hermite rule."""
    even = even_grid(spacing)
    # Each further Gauss-Hermite node shrinks the error on a normal likelihood by this factor.
    rate = max(information, 0.02) / (information + 2)
    order = ceil(log(HERMITE_ERROR) / log(rate))
    return gauss_hermite(order) if order < len(even.nodes) - 2 else even


@dataclass(frozen=True, eq=False)
class GridLikelihood(Likelihood[Items]):
    """The E-step of `irt` on a grid over the skills. `patterns` are made from `answers`.

    Attributes:
        groups: If any, `evaluate` and `scores` take the people in this order, and each group only
            at its own nodes.
    """

    method = "quadrature"

    answers: Answers
    patterns: Patterns
    grid: Grid
    groups: tuple[tuple[Answers, Patterns, Integers], ...] = ()

    @property
    def rounding(self) -> float:
        return SINGLE_ROUNDING if self.patterns.dtype == np.float32 else super().rounding

    def evaluate(self, items: Items) -> tuple[float, Floats]:
        curves = items.curves(self.grid.nodes)
        logs, log_weights = np.log(curves.probabilities), self.grid.log_weights
        if self.groups:
            value, by_node = 0.0, np.zeros((len(log_weights), *logs.shape[:2]))
            for _, patterns, nodes in self.groups:
                expected = e_step(patterns, logs.take(nodes, axis=2), log_weights[nodes])
                value += expected.log_likelihood
                by_node[nodes] += expected.counts.transpose(2, 0, 1)
            counts: Floats = np.ascontiguousarray(by_node.transpose(1, 2, 0))
        else:
            value, counts, _ = e_step(self.patterns, logs, log_weights)
        return value, curves.scores(counts).sum(axis=2)

    def narrowed(self, items: Items) -> "GridLikelihood":
        """Much the same likelihood near these items, for a fraction of the work in a pass."""
        n_nodes, n_skills = self.grid.nodes.shape
        if n_skills < 3 or len(self.answers) * n_nodes < COSTLY_GRID:
            return self
        answered = self.answers >= 0
        logs = np.log(items.probabilities(self.grid.nodes))
        middles = self.answers.sum(axis=0, where=answered) / answered.sum(axis=0)
        precision = np.eye(n_skills) + items.slopes.T @ items.slopes / 4
        scores = (self.answers - middles) * answered @ items.slopes @ np.linalg.inv(precision)
        groups = []
        for rows in _alike(scores @ np.linalg.cholesky(precision), np.arange(len(scores))):
            weights, dtype = self.patterns.weights[rows], self.patterns.dtype
            patterns = Patterns(self.answers[rows], items.n_answers, weights, dtype)
            blocks = posteriors(patterns, patterns.coefficients(logs, self.grid.log_weights))
            mass = sum(block.odds @ (1 / block.total) for block in blocks)
            groups.append((self.answers[rows], patterns, np.flatnonzero(mass > LEAST_MASS)))
        return replace(self, groups=tuple(groups))

    def scores(self, items: Items) -> Iterator[tuple[Floats, Floats]]:
        curves = items.curves(self.grid.nodes)
        logs, each = np.log(curves.probabilities), np.arange(len(items.slopes))
        # Single precision is ample for an information matrix, and this product is the largest.
        table = answer_scores(curves).transpose(2, 1, 3, 0).astype(np.float32)
        table[np.abs(table) < 1e-12] = 0
        # A graded answer moves only two intercepts, and a missing one nothing.
        used: Any = table.any(axis=3)
        for answers, patterns, nodes in self.groups or [(self.answers, self.patterns, slice(None))]:
            by_node, prior = table[used][:, nodes], self.grid.log_weights[nodes]
            for block in posteriors(patterns, patterns.coefficients(logs[..., nodes], prior)):
                posterior = (block.odds / block.total).astype(np.float32, copy=False)
                means = np.zeros((*used.shape, len(block.total)))
                means[used] = by_node @ (posterior * (posterior > 1e-12))
                people = np.arange(len(block.total))[:, None]
                yield patterns.weights[block.rows], means[answers[block.rows], each, :, people]

    def observed_information(self, items: Items, project: Projection) -> Floats:
        """That of known skills, less the posterior covariance of people's scores (Louis, 1982).

        Only for items that have nothing but slopes and intercepts.
        """
        nodes, logs = self.grid.nodes, np.log(items.probabilities(self.grid.nodes))
        counts = e_step(self.patterns, logs, self.grid.log_weights).counts
        posterior = np.empty((len(nodes), len(self.answers)), np.float32)
        for block in self._blocks(items):
            posterior[:, block.rows] = block.odds / block.total
        information = -score_squares(items, nodes, self.answers, self.patterns.weights, posterior)
        own = np.arange(len(information))
        information[own, :, own] += items.complete_information(nodes, counts)
        return both_sides(information, project) + self.score_products(items, project, 1)

    def persons(self, items: Items) -> Persons:
        nodes, parts = self.grid.nodes, []
        for block in self._blocks(items):
            shares = (block.odds / block.total).T
            parts.append((block.log_likelihood, shares @ nodes, weighted_squares(shares, nodes)))
        logs, means, squares = map(np.concatenate, zip(*parts, strict=True))
        posterior = Posterior(means, squares - means[:, :, None] * means[:, None])
        return Persons(self.patterns.weights, logs, posterior)

    def _blocks(self, items: Items) -> Iterator[Block]:
        logs = np.log(items.probabilities(self.grid.nodes))
        return posteriors(self.patterns, self.patterns.coefficients(logs, self.grid.log_weights))


def _alike(scores: Floats, rows: Integers) -> list[Integers]:
    """Groups of `rows`, from halving them again and again along their most varied score."""
    if len(rows) <= GROUP_ROWS:
        return [rows]
    own = scores[rows]
    halves = np.array_split(rows[np.argsort(own[:, own.var(axis=0).argmax()], kind="stable")], 2)
    return [group for half in halves for group in _alike(scores, half)]
