"""The sampling covariance of the estimates, from the exact observed information (Louis, 1982)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from sirt_core.arrays import Floats, Mask
from sirt_core.information import invert_information
from sirt_core.irt.estep import posteriors
from sirt_core.irt.fitting import first_point, resolving_spacing
from sirt_core.irt.layout import Layout, Parameters
from sirt_core.irt.missing_information import TOLERANCE, Expansion
from sirt_core.irt.objective import Evaluation, Objective
from sirt_core.irt.patterns import Patterns
from sirt_core.irt.priors import SEPARATION_SD
from sirt_core.irt.quadrature import REACH, even_grid
from sirt_core.irt.sandwich import Sandwich
from sirt_core.survey.survey import Answers, Survey

MOST_PARAMETERS = 10_000


@dataclass(frozen=True)
class Covariance:
    """NaN marks what the data do not identify, and what lies on a bound.

    Attributes:
        blocks: (items, parameters, parameters), in the order of `Items.table`.
        separation: Its variance.
    """

    blocks: Floats
    separation: float


def estimate_covariance(
    parameters: Parameters, layout: Layout, answers: Answers, survey: Survey, by_outcome: bool
) -> Covariance:
    """The inverse information; a sandwich under sampling weights or with several rows a person.

    `answers` are the rows of `survey`, coded by the fitted items.
    """
    if layout.free.size > MOST_PARAMETERS:
        raise ValueError(
            f"Standard errors take up to {MOST_PARAMETERS:,} parameters, not {layout.free.size:,}."
        )
    weights = survey.case_weights
    members = [survey.classes == y for y in (0, 1)] if by_outcome else [np.ones(len(survey), bool)]
    classes = [Patterns(answers[rows], layout.design.n_answers, weights[rows]) for rows in members]
    grid = even_grid(resolving_spacing(parameters, len(classes)), REACH + 1)
    point = first_point(Objective(classes, layout, grid), parameters)

    # The parameters here are the table, then the separation as the mean of the trait's prior.
    size = layout.free.size + 1
    information = _complete_information(point)
    sandwich = Sandwich(survey, size)
    scores = _answer_scores(point)
    precision = weights.sum() / np.maximum(information.diagonal(), 1.0)
    log_probabilities = np.log(point.curves.probabilities)
    n_nodes = len(grid.nodes)
    for y, (patterns, members_of) in enumerate(zip(classes, members, strict=True)):
        nodes = slice(y * n_nodes, (y + 1) * n_nodes)
        expansion = Expansion(scores[nodes], y * grid.nodes, grid.nodes, precision)
        coefficients = patterns.coefficients(log_probabilities[:, :, nodes], grid.log_weights)
        rows_of_class = np.flatnonzero(members_of)
        for block in posteriors(patterns, coefficients):
            rows = rows_of_class[block.rows]
            posterior = (block.odds / block.total).T
            mean, terms = expansion.terms(answers[rows], posterior, weights[rows])
            lost = np.concatenate(terms)
            information -= lost.T @ lost
            sandwich.add(rows, mean)

    prior = np.append(point.prior_precision, layout.design.priors / SEPARATION_SD**2)
    information[np.diag_indices(size)] += prior
    directions, estimated = _free_directions(point)
    information = directions.T @ information @ directions
    # Just off the optimum a flat direction curves a little, in proportion to the gradient.
    spread = np.sqrt(np.abs(information.diagonal()) * weights.sum()) + 1e-12
    slack = np.abs(point.gradient[:-1] @ directions / spread).max(initial=0)
    inverse = invert_information(information, 3 * (TOLERANCE + slack))
    full = directions @ inverse.covariance @ directions.T
    by_item = full[:-1].reshape(*layout.free.shape, size)
    cells = np.arange(size - 1).reshape(layout.free.shape)
    if sandwich.is_needed:
        half = full @ (sandwich.filling() + np.diag(prior))
        blocks, separation = half[cells] @ by_item.mT, half[-1] @ full[-1]
    else:
        blocks, separation = full[cells[:, :, None], cells[:, None, :]], full[-1, -1]
    unknown = ~estimated | (abs(directions) @ (inverse.flat**2).sum(axis=1) >= 1e-3)
    blocks[unknown[cells][:, :, None] | unknown[cells][:, None, :]] = np.nan
    return Covariance(blocks, np.nan if unknown[-1] else float(separation))


def _answer_scores(point: Evaluation) -> Floats:
    """(nodes, items, answers + 1, parameters): the gradient of log p; 0 last, for no answer."""
    shape = point.curves.probabilities.shape
    unit = np.eye(shape[1] + 1, shape[1])
    scores = [point.curves.scores(np.broadcast_to(row[:, None], shape)) for row in unit]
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
