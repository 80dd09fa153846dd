"""The sampling covariance of the estimates, from the exact observed information (Louis, 1982)."""

from dataclasses import dataclass

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.irt.estep import posteriors
from sirt_core.irt.fitting import first_point, resolving_spacing
from sirt_core.irt.layout import Layout, Parameters
from sirt_core.irt.objective import Evaluation, Objective
from sirt_core.irt.patterns import Patterns
from sirt_core.irt.priors import SEPARATION_SD
from sirt_core.irt.quadrature import REACH, even_grid
from sirt_core.survey.survey import Answers, Survey

MOST_PARAMETERS = 10_000
NEGLIGIBLE_POSTERIOR = 1e-7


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
    weights, person = survey.case_weights, survey.person.to_numpy()
    members = [survey.classes == y for y in (0, 1)] if by_outcome else [np.ones(len(survey), bool)]
    classes = [Patterns(answers[rows], layout.design.n_answers, weights[rows]) for rows in members]
    grid = even_grid(resolving_spacing(parameters, len(classes)), REACH + 1)
    point = first_point(Objective(classes, layout, grid), parameters)

    # The parameters here are the table, then the separation as the mean of the trait's prior.
    size = layout.free.size + 1
    information = _complete_information(point)
    _, person = np.unique(person, return_inverse=True)
    robust = survey.weight_kind == "sampling" or person.max() + 1 < len(person)
    by_person = np.zeros((person.max() + 1 if robust else 0, size))
    scores = _answer_scores(point)
    log_probabilities = np.log(point.curves.probabilities)
    n_nodes = len(grid.nodes)
    for y, (patterns, members_of) in enumerate(zip(classes, members, strict=True)):
        nodes = slice(y * n_nodes, (y + 1) * n_nodes)
        coefficients = patterns.coefficients(log_probabilities[:, :, nodes], grid.log_weights)
        rows_of_class = np.flatnonzero(members_of)
        for block in posteriors(patterns, coefficients):
            rows = rows_of_class[block.rows]
            posterior = block.odds / block.total
            lost, mean = _missing_information(
                scores[nodes], y * grid.nodes, answers[rows], posterior, weights[rows]
            )
            information -= lost
            if robust:
                np.add.at(by_person, person[rows], mean * weights[rows, None])

    prior = np.diag(np.append(point.prior_precision, layout.design.priors / SEPARATION_SD**2))
    directions, estimated = _free_directions(point)
    slack = directions.T @ point.gradient[:-1] / np.sqrt(weights.sum())
    inverse, identified = _invert(directions.T @ (information + prior) @ directions, slack)
    if robust:
        if survey.weight_kind == "frequency":
            # A weight of 3 stands for three such people, not for one who counts thrice.
            by_person /= np.sqrt(np.bincount(person, weights) / np.bincount(person) + 1e-300)[
                :, None
            ]
        inverse = inverse @ directions.T @ (by_person.T @ by_person + prior) @ directions @ inverse
    full = directions @ inverse @ directions.T
    unknown = ~estimated | (np.abs(directions) @ ~identified > 0)
    full[unknown] = full[:, unknown] = np.nan
    cells = np.arange(size - 1).reshape(layout.free.shape)
    return Covariance(full[cells[:, :, None], cells[:, None, :]], float(full[-1, -1]))


def _answer_scores(point: Evaluation) -> Floats:
    """(nodes, items, answers + 1, parameters): the gradient of log p; 0 last, for no answer."""
    shape = point.curves.probabilities.shape
    unit = np.eye(shape[1] + 1, shape[1])
    scores = [point.curves.scores(np.broadcast_to(row[:, None], shape)) for row in unit]
    return np.ascontiguousarray(np.array(scores).transpose(3, 1, 0, 2))


def _missing_information(
    scores: Floats, prior_scores: Floats, answers: Answers, posterior: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """The summed posterior covariance of some people's scores, and their (people, size) means."""
    _, n_items, width, n_own = scores.shape
    cells = answers % width + np.arange(n_items) * width
    size = n_items * n_own + 1
    total, mean = np.zeros((size, size)), np.zeros((len(answers), size))
    for node, chances in enumerate(posterior):
        people = np.flatnonzero(chances > NEGLIGIBLE_POSTERIOR)
        if len(people):
            here = np.empty((len(people), size))
            here[:, :-1] = (
                scores[node].reshape(-1, n_own).take(cells[people], 0).reshape(-1, size - 1)
            )
            here[:, -1] = prior_scores[node]
            mean[people] += chances[people, None] * here
            here *= np.sqrt(chances[people] * weights[people])[:, None]
            total += here.T @ here
    weighted = mean * np.sqrt(weights)[:, None]
    return total - weighted.T @ weighted, mean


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


def _free_directions(point: Evaluation) -> tuple[Floats, Mask]:
    """(size, estimated parameters): how each moves the table and the separation; and what moves."""
    layout = point.objective.layout
    table = point.parameters.items.table
    inside = layout.free & (table > layout.lower + 1e-6) & (table < layout.upper - 1e-6)
    moves = np.append(inside, layout.shared[0])
    directions = np.eye(len(moves))[:, moves]
    if layout.shared[1]:
        tied = np.zeros(len(moves))
        tied[: -1 : table.shape[1]] = layout.signs
        directions = np.column_stack([directions, tied])
    return directions, np.asarray(directions.any(axis=1))


def _invert(information: Floats, slack: Floats) -> tuple[Floats, Mask]:
    """The inverse where there is one, and which parameters have no part in a flat direction.

    Just off the optimum a flat direction curves a little, in proportion to `slack`, the gradient.
    """
    scale = np.sqrt(np.abs(information.diagonal())) + 1e-12
    values, vectors = np.linalg.eigh(information / np.outer(scale, scale))
    flat = values < 1e-7 + 3 * np.abs(slack / scale).max(initial=0)
    kept = vectors[:, ~flat] / scale[:, None]
    return (kept / values[~flat]) @ kept.T, (vectors[:, flat] ** 2).sum(axis=1) < 1e-3
