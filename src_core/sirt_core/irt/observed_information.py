"""The observed information of a one-trait model (Louis, 1982), and its inverse.

Its parameters are `Items.table` row by row, then the separation as the mean of the trait's prior.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sirt_core.arrays import Floats, Mask
from sirt_core.information import invert_information
from sirt_core.irt.estep import posteriors
from sirt_core.irt.layout import Parameters
from sirt_core.irt.missing_information import TOLERANCE, Expansion
from sirt_core.irt.objective import Evaluation
from sirt_core.irt.priors import SEPARATION_SD
from sirt_core.survey.survey import Answers

MOST_PARAMETERS = 10_000


class InverseInformation(NamedTuple):
    """The inverse of the observed information plus the priors' curvature.

    Attributes:
        matrix: (size, size), 0 for what is fixed or on a bound.
        prior: (size,), that curvature.
        unknown: (size,), what is fixed, on a bound, or has a part in a flat direction.
    """

    matrix: Floats
    prior: Floats
    unknown: Mask


def inverse_information(
    point: Evaluation,
    answers: Sequence[Answers],
    keep_scores: Callable[[int, slice, Floats], None] | None = None,
) -> InverseInformation:
    """At a maximum, from the answers behind each class's patterns.

    `keep_scores` is given each class, its rows and their (rows, size) gradients, block by block.
    """
    objective, grid = point.objective, point.objective.grid
    people = point.expectation.people.sum()
    information = _complete_information(point)
    precision = people / np.maximum(information.diagonal(), 1.0)
    directions, estimated = _free_directions(point)
    scores = np.split(_answer_scores(point, estimated), len(answers))
    logs = np.split(np.log(point.curves.probabilities), len(answers), axis=2)
    for y, patterns in enumerate(objective.classes):
        expansion = Expansion(scores[y], y * grid.nodes, grid.nodes, precision)
        for block in posteriors(patterns, patterns.coefficients(logs[y], grid.log_weights)):
            rows, posterior = block.rows, np.divide(block.odds, block.total, dtype=float).T
            mean = expansion.take_from(
                information, answers[y][rows], posterior, patterns.weights[rows]
            )
            if keep_scores:
                keep_scores(y, rows, mean)

    prior = np.append(point.prior_precision, objective.layout.design.priors / SEPARATION_SD**2)
    information[np.diag_indices(len(prior))] += prior
    information = directions.T @ information @ directions
    # Just off the optimum a flat direction curves a little, in proportion to the gradient.
    spread = np.sqrt(np.abs(information.diagonal()) * people) + 1e-12
    slack = np.abs(point.gradient[:-1] @ directions / spread).max(initial=0)
    # But only the trait's prior resists moving all the items at once, and that is not flat.
    slopes = point.parameters.items.slopes[:, 0]
    gentlest = 1 / (slopes**2 @ (1 / precision[:-1]).reshape(len(slopes), -1)).sum()
    inverse = invert_information(information, 3 * TOLERANCE + min(3 * slack, 0.1 * gentlest))
    shares = abs(directions) @ (inverse.flat**2).sum(axis=1)
    unknown = ~estimated | (shares >= min(1e-3, 0.1 / len(shares)))
    return InverseInformation(directions @ inverse.covariance @ directions.T, prior, unknown)


def _answer_scores(point: Evaluation, estimated: Mask) -> Floats:
    """(nodes, items, answers + 1, parameters): the gradient of log p; 0 last, for no answer.

    It is 0 for what is not `estimated`: by a guessing of 0 it would overflow single precision.
    """
    shape = point.curves.probabilities.shape
    unit = np.eye(shape[1] + 1, shape[1])
    moves = estimated[:-1].reshape(shape[0], -1, 1)
    scores = [point.curves.scores(np.broadcast_to(row[:, None], shape)) * moves for row in unit]
    return np.ascontiguousarray(np.array(scores, np.float32).transpose(3, 1, 0, 2))


def _complete_information(point: Evaluation) -> Floats:
    """Minus the Hessian with the counts held, by differences of the exact gradient."""
    items, objective = point.parameters.items, point.objective
    n_items, n_own = items.table.shape
    information = np.zeros((n_items * n_own + 1,) * 2)
    cells = np.arange(n_items * n_own).reshape(n_items, n_own)

    def gradient(change: Floats) -> Floats:
        moved = Parameters(items.with_table(items.table + change), point.parameters.separation)
        total: Floats = objective.curves(moved).scores(point.expectation.counts).sum(axis=2)
        return total

    with np.errstate(all="ignore"):  # Guessing that is fixed at 0 may step below it.
        for column, change in enumerate(1e-6 * np.eye(n_own)):
            if items.fits_guessing and column == n_own - 1:
                change = change * (items.guessing > 1e-6)[:, None]
            information[cells, cells[:, [column]]] = (gradient(-change) - gradient(change)) / 2e-6
    information[-1, -1] = point.expectation.people @ objective.outcome
    symmetric: Floats = (information + information.T) / 2
    return symmetric


def _free_directions(point: Evaluation) -> tuple[sparse.csc_array, Mask]:
    """(size, estimated parameters): how each moves the table and the separation; and what moves."""
    layout = point.objective.layout
    table = point.parameters.items.table
    inside = layout.free & (table > layout.lower + 1e-6) & (table < layout.upper - 1e-6)
    moves = np.append(inside, layout.shared[0])
    directions = sparse.eye_array(len(moves), format="csc")[:, moves]
    if layout.shared[1]:
        tied = np.zeros((len(moves), 1))
        tied[: -1 : table.shape[1], 0] = layout.signs
        directions = sparse.hstack([directions, sparse.csc_array(tied)], format="csc")
    return directions, abs(directions).sum(axis=1) > 0
