"""The observed information of a one-trait model (Louis, 1982), and its inverse.

Its rows are the parameter table's entries. A class's mean and SD are those of the trait's prior.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.information import invert_information
from sirt_core.irt.estimation.objective import Evaluation
from sirt_core.irt.inference.missing_information import TOLERANCE, MissingInformation
from sirt_core.irt.integration.e_step import Block, posteriors
from sirt_core.irt.items.base import Curves
from sirt_core.survey.survey import MISSING, Answers

# Their square matrix takes 800 MB.
MOST_PARAMETERS = 10_000
# A scaled eigenvalue above this is known to about 1%.
KNOWN_CURVATURE = 10 * TOLERANCE
# Larger scores, as of a tiny guessing, nearly cancel between complete and missing information.
LARGEST_SINGLE_SCORE = 1000.0


class InverseInformation(NamedTuple):
    """The inverse of the observed information plus the priors' curvature.

    Attributes:
        matrix: (size, size), 0 for what is fixed or on a bound.
        prior: (size,), that curvature where it is positive.
        unknown: (size,), what is on a bound, or has a part in a flat direction.
    """

    matrix: Floats
    prior: Floats
    unknown: Mask


def inverse_information(
    point: Evaluation,
    answers: Sequence[Answers],
    keep: Callable[[int, Block, Floats], None],
) -> InverseInformation:
    """At a maximum, from the answers behind each class's patterns.

    `keep` is given each class, each block of its posteriors, and their (rows, size) gradients.
    """
    table, integral, parameters = point.objective.table, point.objective.integral, point.parameters
    grid, cells = integral.grid, table.cells["items"]
    people = point.expectation.people.sum()
    inside = (point.position > table.bounds[0] + 1e-6) & (point.position < table.bounds[1] - 1e-6)
    estimated = np.append(inside, False)[table.places]
    information = _complete_information(point)
    precision = people / np.maximum(information.diagonal(), 1.0)
    moving = answer_scores(point.curves)[:, :, :-1].mT * estimated[cells][:, :, None]
    dtype = np.float32 if moving.max() < LARGEST_SINGLE_SCORE else np.float64
    scores = np.split(moving.astype(dtype, order="C"), len(answers))
    logs = np.log(point.curves.probabilities)
    for y, patterns in enumerate(integral.classes):
        prior_scores = np.zeros((len(grid.nodes), 2, len(answers)))
        prior_scores[:, :, y] = np.column_stack([grid.nodes, grid.nodes**2 - 1]) / parameters.sds[y]
        prior_scores = prior_scores.reshape(len(grid.nodes), -1) * estimated[cells.size :]
        missing = MissingInformation(scores[y], prior_scores, grid.nodes, precision)
        own = integral.cells(parameters, y)
        by_item = np.full((len(cells), len(answers[y])), MISSING, np.int8)
        by_item[own[0]] = answers[y].T
        for block in posteriors(patterns, patterns.coefficients(logs[own], grid.log_weights)):
            posterior = np.divide(block.odds, block.total, dtype=float)
            given, weights = by_item[:, block.rows].copy(), patterns.weights[block.rows]
            mean = missing.take_from(information, given, posterior, weights)
            keep(y, block, mean)
    prior = table.add_prior_information(information, table.expand(point.position)).clip(0)
    information = table.collect_square(information)[inside][:, inside]
    # Just off the optimum a flat direction curves a little, in proportion to the gradient.
    spread = np.sqrt(np.abs(information.diagonal()) * people) + 1e-12
    slack = np.abs(point.gradient[inside] / spread).max(initial=0)
    # But only the trait's prior resists moving all the items at once, and that is not flat.
    slopes = parameters.items.slopes[:, 0] * parameters.sds.max()
    gentlest = 1 / (slopes**2 @ (1 / precision[cells])).sum()
    least = 3 * TOLERANCE + min(3 * slack, 0.1 * gentlest)
    covariance, unknown = np.zeros((table.size,) * 2), ~inside
    covariance[np.ix_(inside, inside)], unknown[inside] = _invert(information, least)
    by_entry = np.append(unknown, False)[table.places]
    return InverseInformation(table.spread_square(covariance), prior, by_entry)


def _complete_information(point: Evaluation) -> Floats:
    """(entries, entries): what the information would be if everyone's trait were known."""
    table, integral, parameters = point.objective.table, point.objective.integral, point.parameters
    items, means, sds = (table.cells[name] for name in ("items", "mean", "sd"))
    information = np.zeros((len(table.values),) * 2)
    information[items[:, :, None], items[:, None]] = parameters.items.complete_information(
        integral.covariates(parameters), point.expectation.counts
    )
    nodes = integral.grid.nodes
    people = point.expectation.people.reshape(len(means), -1) / parameters.sds[:, None] ** 2
    information[means, means] = people.sum(axis=1)
    information[means, sds] = information[sds, means] = people @ (2 * nodes)
    information[sds, sds] = people @ (3 * nodes**2 - 1)
    return information


def _invert(information: Floats, least: float) -> tuple[Floats, Mask]:
    """The covariance, and the parameters that directions flatter than `least` leave open.

    Even a tiny part in such a direction can be much of a parameter's variance. That is counted
    where the curvature is known well enough, and otherwise leaves the parameter open too.
    """
    inverse = invert_information(information, least)
    axes, shares = inverse.flat / inverse.scale[:, None], (inverse.flat**2).sum(axis=1)
    sizes = np.vecdot(axes.T, axes.T @ information)
    known = sizes > KNOWN_CURVATURE
    covariance = inverse.covariance
    if known.any():
        covariance += axes[:, known] / sizes[known] @ axes[:, known].T
    doubt = axes**2 @ (~known / np.maximum(np.abs(sizes), 1e-3 * TOLERANCE))
    is_open = (shares >= min(1e-3, 0.1 / len(shares))) | (doubt > 0.01 * covariance.diagonal())
    return covariance, is_open


def answer_scores(curves: Curves) -> Floats:
    """(nodes, items, answers + 1, parameters): the gradient of log p; 0 last, for no answer."""
    shape = curves.probabilities.shape
    unit = np.eye(shape[1] + 1, shape[1])
    scores = [curves.scores(np.broadcast_to(row[:, None], shape)) for row in unit]
    return np.array(scores).transpose(3, 1, 0, 2)
