"""Whether one trait describes the answers: item fit and local dependence."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtrc

from sirt_core.arrays import Floats, Integers
from sirt_core.irt.answer_tables import looked_up
from sirt_core.irt.diagnostics.item_fit import s_x2, score_tables
from sirt_core.irt.estimation.fitting import Counts
from sirt_core.irt.inference.scoring import Scorer
from sirt_core.irt.integration.patterns import BLOCK_ROWS
from sirt_core.irt.parameters import Parameters
from sirt_core.irt.population.people import effective_weights, head_count
from sirt_core.moments import pair_correlations
from sirt_core.survey.survey import MISSING, Answers, Survey
from sirt_core.threads import threads_for


def item_fit_columns(
    parameters: Parameters,
    scorer: Scorer,
    n_parameters: Integers,
    answers: Answers,
    classes: Answers,
    survey: Survey,
) -> dict[str, Floats]:
    """S-X2 of each item, from the rows without gaps, with each item keyed along the trait.

    `answers` are the rows of `survey`, coded by the fitted items.
    """
    items = parameters.items_in(0)
    n_answers, order = items.n_answers, items.answer_order()
    complete = (answers != MISSING).all(axis=1)
    keyed = order.argsort(axis=1).astype(np.int8)[np.arange(len(order)), answers[complete]]
    # Pearson's statistic takes for granted that the cells of each total score vary as counts do.
    totals = np.zeros(len(answers), int)
    totals[complete] = keyed.sum(axis=1)
    weights = effective_weights(survey, complete, totals)
    probabilities = scorer.probabilities[:, np.arange(len(order))[:, None], order]
    with threads_for(answers.size):
        tables = [
            score_tables(probabilities[y], prior, n_answers, keyed[rows], weights[rows])
            for y, prior in enumerate(scorer.priors)
            for rows in [classes[complete] == y]
        ]
    observed, expected = np.sum(tables, axis=0)
    results = [s_x2(observed[j, :, :n], expected[j, :, :n]) for j, n in enumerate(n_answers)]
    statistic, cells = np.array(results).T
    degrees = np.where(cells > n_parameters, cells - n_parameters, np.nan)
    people = float(observed[0].sum())
    return {
        "s_x2": np.where(np.isnan(degrees), np.nan, statistic),
        "df": degrees,
        "p_value": chdtrc(degrees, statistic),
        "rmsea": np.sqrt(np.maximum(statistic - degrees, 0) / (degrees * max(people - 1, 1))),
        "people": np.full(len(degrees), head_count(survey, complete)),
    }


def residual_correlations(
    parameters: Parameters, scorer: Scorer, answers: Answers, classes: Answers, weights: Floats
) -> Floats:
    """Yen's Q3, (items, items): correlations of answer minus expected answer at the trait score."""
    n_items = answers.shape[1]
    pairs, sums, squares, products = np.zeros((4, n_items, n_items))
    values = scorer.answer_values.astype(float)
    with threads_for(answers.size):
        traits = scorer.moments(answers, classes)[0]
        for y, rows in _blocks(classes):
            expected = (values[:, None] @ parameters.probabilities(traits[rows], y))[:, 0]
            answered = (answers[rows] != MISSING).T * np.sqrt(weights[rows])
            residuals = looked_up(values, answers[rows]).T - expected
            weighted = residuals * answered
            pairs += answered @ answered.T
            sums += weighted @ answered.T
            squares += (weighted * residuals) @ answered.T
            products += weighted @ weighted.T
    return np.where(pairs > 2, pair_correlations(pairs, sums, squares, products), np.nan)


def mean_squares(parameters: Parameters, counts: Counts) -> dict[str, Floats]:
    """Infit and outfit, with each squared residual averaged over the person's posterior (Wu, 1997).

    Both are 1 under the model. Residuals from a point estimate of the trait would put them lower.
    """
    chances = np.array([parameters.probabilities(nodes, y) for y, nodes in enumerate(counts.nodes)])
    places = np.arange(chances.shape[2])[:, None]
    squares = (places - (chances * places).sum(axis=2, keepdims=True)) ** 2
    variances = (chances * squares).sum(axis=2, keepdims=True)

    def total(values: Floats | float) -> Floats:
        return np.asarray((counts.expected * values).sum(axis=(0, 2, 3)))

    # The counts' rounding must not be magnified where an answer is all but certain.
    standardized = squares / np.maximum(variances, 1e-4)
    with np.errstate(invalid="ignore"):
        return {
            "infit": total(squares) / total(variances),
            "outfit": total(standardized) / total(1),
        }


def _blocks(classes: Answers) -> Iterator[tuple[int, Integers]]:
    """Each class, with blocks of its rows."""
    for y in range(classes.max() + 1):
        rows = np.flatnonzero(classes == y)
        for first in range(0, len(rows), BLOCK_ROWS):
            yield y, rows[first : first + BLOCK_ROWS]
