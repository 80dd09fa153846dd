"""Binary and graded items: quadrature along the principal axes of the test's information.

Correlated skills leave the posterior narrow in one direction and close to the prior in the
others. A grid that is fine only where it must be needs a tenth of the nodes of a cube.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil, log

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.bq.evidence import weighted_squares
from sirt_core.bq.likelihood import Likelihood, Posterior
from sirt_core.bq.measurement import Measurement, score_table, threshold_scores
from sirt_core.irt.estep import e_step, posteriors
from sirt_core.irt.patterns import Patterns
from sirt_core.irt.quadrature import Grid, even_grid, gauss_hermite, needed_spacing
from sirt_core.survey.survey import Answers

MOST_NODES = 6000
# Nodes whose log-weight is this far below the center's are left out.
PRUNING = 19.0
HERMITE_ERROR = 1e-5
ROUGH_COARSENING = 2.0


@dataclass(frozen=True, eq=False)
class SkillGrid:
    """Nodes (nodes, skills) for a standard normal vector, and their log-weights (nodes,)."""

    nodes: Floats
    log_weights: Floats


def plan_grid(items: Measurement, answered: Floats, rough: bool = False) -> SkillGrid | None:
    """A grid for items that these shares of people answered, or None if it would be too large.

    A `rough` one has a fraction of the nodes, and is good for coming near the maximum.
    """
    # The most that one answer can say about its logit: 1/4 if binary, 1/3 with many answers.
    n_answers = items.discrete_items.n_answers
    peak = answered * (1 - 1 / n_answers**2) / 3
    information, axes = np.linalg.eigh((items.loadings.T * peak) @ items.loadings)
    steepest = np.abs(items.loadings @ axes).max(axis=0)
    nodes, log_weights = np.zeros((1, 0)), np.zeros(1)
    coarsening = ROUGH_COARSENING if rough else 1.0 if len(axes) < 3 else 1.25
    for amount, slope in zip(information, steepest, strict=True):
        axis = _axis(amount, coarsening * needed_spacing(amount, slope))
        joint = log_weights[:, None] + axis.log_weights
        old, new = np.nonzero(joint > joint.max() - PRUNING)
        if len(old) > MOST_NODES and len(axes) > 1:
            return None
        nodes, log_weights = np.column_stack([nodes[old], axis.nodes[new]]), joint[old, new]
    return SkillGrid(nodes @ axes.T, log_weights - np.log(np.exp(log_weights).sum()))


def _axis(information: float, spacing: float) -> Grid:
    """The shorter of an even grid and a Gauss-Hermite rule."""
    even = even_grid(spacing)
    # Each further Gauss-Hermite node shrinks the error on a normal likelihood by this factor.
    rate = max(information, 0.02) / (information + 2)
    order = ceil(log(HERMITE_ERROR) / log(rate))
    return gauss_hermite(order) if order < len(even.nodes) - 2 else even


@dataclass(frozen=True, eq=False)
class GridLikelihood(Likelihood):
    """The E-step of `irt` on a grid over the skills. `patterns` are made from `answers`."""

    answers: Answers
    patterns: Patterns
    grid: SkillGrid

    @property
    def rounding(self) -> float:
        return 1e-8 if self.patterns.dtype == np.float32 else super().rounding

    def evaluate(self, items: Measurement) -> tuple[float, Floats]:
        curves = items.discrete_items.curves(self.grid.nodes)
        expected = e_step(self.patterns, np.log(curves.probabilities), self.grid.log_weights)
        gradient = curves.scores(expected.counts).sum(axis=2)
        return expected.log_likelihood, np.column_stack([gradient, np.zeros(len(gradient))])

    def scores(self, items: Measurement) -> Iterator[tuple[Floats, Floats]]:
        nodes = self.grid.nodes
        into, out_of = threshold_scores(items.discrete_items.curves(nodes), nodes.shape[1])
        by_loadings = (into + out_of)[:, :, None] * nodes.T
        table = np.concatenate([by_loadings, into[:, :, None], out_of[:, :, None]], axis=2)
        # Single precision is ample for an information matrix, and this product is the largest.
        table = np.where(np.abs(table) > 1e-12, table, 0).astype(np.float32)
        for rows, posterior in self._posteriors(items):
            answers = self.answers[rows]
            single = (posterior * (posterior > 1e-12)).astype(np.float32, copy=False)
            means = single @ table.reshape(-1, len(nodes)).T
            means = means.reshape(len(answers), *table.shape[:3])
            own = np.take_along_axis(means, answers[:, :, None, None], axis=2)[:, :, 0]
            own = own * (answers >= 0)[:, :, None]
            parts = own[:, :, :-2], own[:, :, -2], own[:, :, -1]
            yield self.patterns.weights[rows], score_table(*parts, answers, table.shape[1] - 1)

    def mirrored(self, skills: Mask) -> "GridLikelihood":
        """The same likelihood for items whose loadings on these skills have changed sign."""
        nodes = np.where(skills, -self.grid.nodes, self.grid.nodes)
        return replace(self, grid=SkillGrid(nodes, self.grid.log_weights))

    def posterior(self, items: Measurement) -> Posterior:
        """Each row's posterior moments."""
        nodes = self.grid.nodes
        blocks = [
            (posterior @ nodes, weighted_squares(posterior, nodes))
            for _, posterior in self._posteriors(items)
        ]
        means, squares = map(np.concatenate, zip(*blocks, strict=True))
        return Posterior(means, squares - means[:, :, None] * means[:, None])

    def _posteriors(self, items: Measurement) -> Iterator[tuple[slice, Floats]]:
        logs = np.log(items.discrete_items.probabilities(self.grid.nodes))
        coefficients = self.patterns.coefficients(logs, self.grid.log_weights)
        for block in posteriors(self.patterns, coefficients):
            yield block.rows, (block.odds / block.total).T
