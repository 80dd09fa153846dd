"""The sampling covariance of the estimates."""

from dataclasses import dataclass

import numpy as np

from sirt_core.arrays import Floats, Integers
from sirt_core.irt.estimation.design import Design
from sirt_core.irt.estimation.objective import evaluate_at
from sirt_core.irt.inference.observed_information import MOST_PARAMETERS, inverse_information
from sirt_core.irt.inference.sandwich import Sandwich, needs_sandwich
from sirt_core.irt.integration.e_step import Block
from sirt_core.irt.integration.grid import resolving_spacing
from sirt_core.irt.integration.patterns import Patterns, merge_repeats
from sirt_core.irt.integration.quadrature import REACH, even_grid
from sirt_core.irt.parameters import Parameters
from sirt_core.survey.survey import Answers, Survey
from sirt_core.threads import threads_for

# Small data sets have nearly flat directions, which magnify the grid's error of 1e-6. This share
# of the spacing makes that 3e-9.
FEW_ANSWERS, FINER = 20_000, 0.7


@dataclass(frozen=True)
class Covariance:
    """NaN marks what the data do not identify, and what lies on a bound. What is fixed has 0.

    Attributes:
        blocks: (items, parameters, parameters), in the order of `Items.table`.
        population: (2 * classes, 2 * classes), of the means and then the SDs.
    """

    blocks: Floats
    population: Floats

    @property
    def separation(self) -> float:
        """The variance of the last class's mean, or NaN if that was fixed."""
        last = len(self.population) // 2 - 1
        return float(self.population[last, last]) or np.nan


def estimate_covariance(
    parameters: Parameters, design: Design, survey: Survey, answers: Answers, classes: Answers
) -> Covariance:
    """The inverse information; a sandwich under sampling weights or with several rows a person.

    `answers` and `classes` are those of the rows of `survey`, coded by the fitted model.
    """
    if (size := parameters.items.table.size) > MOST_PARAMETERS:
        raise ValueError(
            f"Standard errors take up to {MOST_PARAMETERS:,} parameters, not {size:,}."
        )
    weights = survey.case_weights
    members = [np.flatnonzero(classes == y) for y in range(len(parameters.means))]
    by_class = [(answers[rows], weights[rows]) for rows in members]
    if not needs_sandwich(survey):
        by_class = [merge_repeats(own, design.n_answers, counts) for own, counts in by_class]
    patterns = [Patterns(own, design.n_answers, counts) for own, counts in by_class]
    spacing = resolving_spacing(parameters) * (FINER if answers.size <= FEW_ANSWERS else 1)

    def keep(y: int, block: Block, scores: Floats) -> None:
        if sandwich:
            sandwich.add(members[y][block.rows], scores)

    with threads_for(answers.size):
        point = evaluate_at(patterns, design, parameters, even_grid(spacing, REACH + 1))
        table = point.objective.table
        sandwich = Sandwich(survey, len(table.values)) if needs_sandwich(survey) else None
        inverse, prior, unknown = inverse_information(point, [own for own, _ in by_class], keep)
        half = inverse @ (sandwich.meat() + np.diag(prior)) if sandwich else None

    def among(cells: Integers) -> Floats:
        rows, columns = cells[..., :, None], cells[..., None, :]
        own = inverse[rows, columns] if half is None else half[cells] @ inverse[cells].mT
        return np.where(unknown[rows] | unknown[columns], np.nan, own)

    return Covariance(among(table.cells["items"]), among(np.arange(size, len(table.values))))
