"""A general factor and scales that share no item: two dimensions are enough, however many scales.

Given the general factor the scales are independent, so each is integrated over its own factor
first, and their product over the general one (Gibbons and Hedeker, 1992).
"""

from collections.abc import Iterator

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.irt.integration.e_step import posteriors
from sirt_core.irt.integration.likelihood import SINGLE_ROUNDING, Likelihood
from sirt_core.irt.integration.log_weights import normalize_log_weights
from sirt_core.irt.integration.patterns import Patterns
from sirt_core.irt.integration.principal_grid import axis_grid, most_information
from sirt_core.irt.integration.quadrature import needed_spacing
from sirt_core.irt.items.base import Items
from sirt_core.irt.items.compensatory import with_slopes
from sirt_core.survey.survey import Answers

# Every scale's posterior over both factors is held at once, so few people fill the cache.
BLOCK_ROWS = 128


class BifactorLikelihood(Likelihood[Items]):
    """Discrete items on uncorrelated factors, of which the last is the general one.

    The gradient of `evaluate` is 0 for a slope on a scale that is not the item's.

    Args:
        scales: (items, factors - 1), with at most one True in a row.
        sampled: The same likelihood on draws, which gives people's `scores` for every slope.
    """

    method = "quadrature"

    def __init__(
        self,
        answers: Answers,
        weights: Floats,
        near: Items,
        scales: Mask,
        sampled: Likelihood[Items],
    ) -> None:
        self._scales, self._sampled, self._weights = scales, sampled, weights
        members = [np.flatnonzero(column) for column in (*scales.T, ~scales.any(axis=1))]
        self._members = [rows for rows in members if len(rows)]
        self._patterns = [
            Patterns(answers[:, rows], near.n_answers[rows], weights, np.float32, BLOCK_ROWS)
            for rows in self._members
        ]
        peak, sharpness = most_information(near)
        information = near.slopes.T * peak @ near.slopes
        # The general factor's posterior is a marginal one, and a scale's is given that factor.
        general = 1 / np.linalg.inv(information + np.eye(len(information)))[-1, -1] - 1
        amounts = general, information.diagonal()[:-1].max()
        steepest = np.abs(self._in_plane(near).slopes * sharpness[:, None]).max(axis=0)
        self._general, self._own = (
            axis_grid(amount, needed_spacing(amount, slope))
            for amount, slope in zip(amounts, steepest, strict=True)
        )

    @property
    def rounding(self) -> float:
        return SINGLE_ROUNDING

    def evaluate(self, items: Items) -> tuple[float, Floats]:
        general, own = self._general, self._own
        shape = len(general.nodes), len(own.nodes)
        nodes = np.column_stack([general.nodes.repeat(shape[1]), np.tile(own.nodes, shape[0])])
        curves, prior = self._in_plane(items).curves(nodes), np.tile(own.log_weights, shape[0])
        logs, widths = np.log(curves.probabilities), items.n_answers
        tables = [
            patterns.coefficients(logs[rows, : widths[rows].max()], prior)
            for patterns, rows in zip(self._patterns, self._members, strict=True)
        ]
        value, sums = 0.0, [np.zeros(table.shape) for table in tables]
        for blocks in zip(*map(posteriors, self._patterns, tables), strict=True):
            weights = self._weights[blocks[0].rows]
            odds = [block.odds.reshape(*shape, -1) for block in blocks]
            margins = np.array([each.sum(axis=1) for each in odds], float)
            joint = np.log(margins).sum(axis=0).T + general.log_weights
            posterior, totals = normalize_log_weights(joint)
            units = sum(
                block.log_likelihood - np.log(block.total.astype(float)) for block in blocks
            )
            value += float(weights @ (totals + units))
            # Smaller shares would give denormal products, which processors are slow on.
            shares = (posterior.T * (posterior.T > 1e-12) * weights / margins).astype(np.float32)
            for total, block, each, share in zip(sums, blocks, odds, shares, strict=True):
                each *= share[:, None]
                total += block.indicators @ block.odds.T
        counts = np.zeros(logs.shape)
        for rows, patterns, total in zip(self._members, self._patterns, sums, strict=True):
            counts[rows, : widths[rows].max()] = patterns.counts(total)
        gradient = curves.scores(counts).sum(axis=2)
        by_scales = gradient[:, 1:2] * self._scales
        return value, np.column_stack([by_scales, gradient[:, 0], gradient[:, 2:]])

    def scores(self, items: Items) -> Iterator[tuple[Floats, Floats]]:
        return self._sampled.scores(items)

    def _in_plane(self, items: Items) -> Items:
        """With two slopes: on the general factor, and on that of the item's own scale."""
        slopes = items.slopes
        return with_slopes(items, np.column_stack([slopes[:, -1], slopes[:, :-1].sum(axis=1)]))
