"""What a fitted model says about people: posteriors of the trait, and the likelihood ratio."""

from collections.abc import Iterator
from functools import reduce
from math import ceil, floor
from operator import add

import numpy as np

from sirt_core.arrays import Floats, Integers
from sirt_core.irt.integration.e_step import Block, posteriors
from sirt_core.irt.integration.grid import resolving_spacing
from sirt_core.irt.integration.patterns import BLOCK_ROWS, Patterns
from sirt_core.irt.integration.quadrature import REACH
from sirt_core.irt.parameters import Parameters
from sirt_core.survey.survey import MISSING, Answers


class Scorer:
    """Scores answers on one grid of trait values that covers every class.

    Attributes:
        trait: (nodes,).
        priors: (classes, nodes), each class's distribution over the nodes.
        probabilities: (classes, items, answers, nodes).
        answer_values: (items, answers), what each answer counts as in a sum or a correlation.
    """

    def __init__(self, parameters: Parameters, class_shares: Floats) -> None:
        means, sds = parameters.means, parameters.sds
        # Someone's own posterior is wanted to more digits than a sum over people, and further out.
        spacing, reach = 0.7 * resolving_spacing(parameters) * sds.min(), (REACH + 1) * sds
        low, high = (means - reach).min() / spacing, (means + reach).max() / spacing
        self.trait = spacing * np.arange(floor(low), ceil(high) + 1)
        log_priors = parameters.population.log_density(self.trait[:, None])
        self._log_priors = log_priors - np.log(np.exp(log_priors).sum(axis=1, keepdims=True))
        self.priors = np.exp(self._log_priors)
        items = parameters.items_in(0)
        self.probabilities = np.array(
            [parameters.probabilities(self.trait, y) for y in range(len(means))]
        )
        self.answer_values = items.answer_values()
        self._log_probabilities = np.log(self.probabilities)
        self._n_answers = items.n_answers
        self._class_shares = class_shares

    def log_likelihoods(self, answers: Answers) -> Floats:
        """(classes, people): ln p(x | y) (Eq. 20)."""
        result = np.empty((len(self.priors), len(answers)))
        for rows, blocks in self._blocks(answers, np.arange(len(answers)), slice(None)):
            result[:, rows] = [block.log_likelihood for block in blocks]
        return result

    def posterior(self, answers: Answers, classes: Answers | None = None) -> Floats:
        """(people, nodes). A known class gives Eq. 19 and 43; an unknown one Eq. 44."""
        result = np.empty((len(answers), len(self.trait)))
        for rows, posterior in self._posteriors(answers, classes):
            result[rows] = posterior.T
        return result

    def moments(self, answers: Answers, classes: Answers | None = None) -> tuple[Floats, Floats]:
        """The (people,) posterior mean and SD."""
        mean, square = np.empty((2, len(answers)))
        for rows, posterior in self._posteriors(answers, classes):
            mean[rows], square[rows] = self.trait @ posterior, self.trait**2 @ posterior
        return mean, np.sqrt(np.maximum(square - mean**2, 0))

    def _posteriors(
        self, answers: Answers, classes: Answers | None
    ) -> Iterator[tuple[Integers, Floats]]:
        """Blocks of rows, with their (nodes, people) posteriors."""
        known = np.full(len(answers), MISSING) if classes is None else classes
        for y in np.unique(known).tolist():
            possible = slice(None) if y == MISSING else slice(y, y + 1)
            for rows, blocks in self._blocks(answers, np.flatnonzero(known == y), possible):
                logs = np.array([block.log_likelihood for block in blocks])
                shares = np.exp(logs - logs.max(axis=0)) * self._class_shares[possible, None]
                pairs = zip(blocks, shares / shares.sum(axis=0), strict=True)
                yield rows, reduce(add, (each.odds * (share / each.total) for each, share in pairs))

    def _blocks(
        self, answers: Answers, rows: Integers, classes: slice
    ) -> Iterator[tuple[Integers, tuple[Block, ...]]]:
        """Some rows at a time, with their posteriors if they were of each of these classes."""
        tables = list(zip(self._log_probabilities[classes], self._log_priors[classes], strict=True))
        step = 4 * BLOCK_ROWS
        for first in range(0, len(rows), step):
            part = rows[first : first + step]
            patterns = Patterns(answers[part], self._n_answers)
            streams = [posteriors(patterns, patterns.coefficients(*table)) for table in tables]
            for blocks in zip(*streams, strict=True):
                yield part[blocks[0].rows], blocks
