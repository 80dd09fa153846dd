"""Many fits near one solution, at a cost that does not grow with the number of people.

The log-likelihood is sum(counts * log p) with the solution's expected counts, plus what the
posteriors gain by following the parameters. The first part is exact and needs no people. The second
is about one part in as many as there are items, so some of the people tell it well enough. Where
those are everyone, this is the likelihood itself.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.irt.estimation.design import Design
from sirt_core.irt.estimation.fitting import (
    MOST_ITERATIONS,
    SINGLE_PRECISION_FROM,
    TOLERANCE,
    Counts,
    counts_at,
    quasi_newton,
)
from sirt_core.irt.estimation.maximize import Stage, maximize
from sirt_core.irt.estimation.objective import Objective
from sirt_core.irt.inference.scoring import Scorer
from sirt_core.irt.integration.e_step import Expectation
from sirt_core.irt.integration.grid import GridIntegral
from sirt_core.irt.integration.quadrature import Grid
from sirt_core.irt.parameters import Parameters
from sirt_core.irt.sample import Sample
from sirt_core.survey.survey import MISSING, Answers

# Of a class's answers, so many keep a likelihood ratio within about 0.5%, however long the test.
MOST_ANSWERS = 200_000
# A rare answer, or an item that few were asked, must not rest on one or two heavy stand-ins.
FEWEST_OF_AN_ANSWER = 100


class Refit(NamedTuple):
    """As in `Fit`. Only the differences between one `Refits`' log-likelihoods mean anything."""

    parameters: Parameters
    log_likelihood: float
    converged: bool
    counts: Counts


class Refits(GridIntegral):
    """The likelihood near `solution`, for any design with the same classes and questions."""

    def __init__(self, sample: Sample, solution: Parameters, grid: Grid) -> None:
        dtype = np.float32 if sample.n_cells >= SINGLE_PRECISION_FROM else np.float64
        few = [_stand_ins(*people, solution, group) for group, people in enumerate(sample.classes)]
        super().__init__(replace(sample, classes=few).patterns(dtype), grid)
        logs = np.log(self.curves(solution).probabilities)
        whole = GridIntegral(sample.patterns(dtype), grid).expectation(solution, logs)
        part = super().expectation(solution, logs)
        lacking = whole.counts - part.counts
        self._counts = [lacking[self.cells(solution, group)] for group in range(len(few))]
        self._people = whole.people - part.people

    def expectation(self, parameters: Parameters, log_probabilities: Floats) -> Expectation:
        """That of the stand-ins, and the counts that they lack at the solution."""
        log_likelihood, counts, people = super().expectation(parameters, log_probabilities)
        for group, lacking in enumerate(self._counts):
            cells = self.cells(parameters, group)
            log_likelihood += float(np.vdot(lacking, log_probabilities[cells]))
            counts[cells] += lacking
        return Expectation(log_likelihood, counts, np.maximum(people + self._people, 0))

    def fit(self, design: Design, start: Parameters) -> Refit:
        """The maximum that `start` leads to."""
        objective = Objective(self.classes, design, start, self.grid)
        objective.integral = self
        tolerance = TOLERANCE * objective.table.size
        found = maximize(Stage(quasi_newton(objective.at(start)), tolerance, MOST_ITERATIONS))
        point = found.point
        log_likelihood = point.expectation.log_likelihood
        return Refit(point.parameters, log_likelihood, found.converged, counts_at(point))


def _stand_ins(
    answers: Answers, weights: Floats, solution: Parameters, group: int
) -> tuple[Answers, Floats]:
    """People at even steps along the trait, which is what their information mostly depends on."""
    given = np.count_nonzero(answers != MISSING)
    if given <= MOST_ANSWERS:
        return answers, weights
    scorer = Scorer(solution, np.ones(len(solution.means)))
    order = np.argsort(scorer.moments(answers, np.full(len(answers), group, np.int8))[0])
    shares = weights / weights.sum()
    rates = np.full(len(answers), MOST_ANSWERS * len(answers) / given)
    for column in answers.T:
        codes = column - MISSING
        rates = np.maximum(rates, FEWEST_OF_AN_ANSWER / np.bincount(codes, shares)[codes])
    chances = np.minimum(rates * shares, 1)
    chosen = order[np.diff(np.round(chances[order].cumsum()), prepend=0) > 0]
    return answers[chosen], weights[chosen] / chances[chosen]
