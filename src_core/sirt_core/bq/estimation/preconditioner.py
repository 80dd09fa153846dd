"""The curvature that steers the ascent. Where skills are measured well, it needs no people.

Around a person's scores m, an item is nearly linear in the skills. The information is then that of
known skills, which joins no two items, less the C V C' that their posterior covariance V takes
away. C is the information between the parameters and the skills. It is averaged over a few m.
"""

from collections.abc import Iterable
from functools import cache, partial

import numpy as np
from scipy.linalg.lapack import dpotrf
from scipy.special import ndtri

from sirt_core.arrays import Floats, weighted_squares
from sirt_core.bq.design.q_matrix import own_items
from sirt_core.bq.estimation.integrators import Integrators
from sirt_core.bq.estimation.objective import Objective
from sirt_core.bq.estimation.parameters import FactorModel, FactorTable
from sirt_core.irt import NormalItems

# The scores that discrete items are averaged over: enough for a curvature that only steers.
POINTS = 128
# The approximation is used if the answers leave at most this share of each skill's variance.
MOST_UNCERTAINTY = 0.35
# Turning the skills has no information, and an estimate of that must not fall below 0.
TURNING = 0.7
# For each person. They keep steps finite where the information vanishes: in directions that are
# not identified, at a floored variance, and at a singular correlation matrix.
RIDGE, ROOT_RIDGE = 1e-4, 2e-3
# The slope from which an item is nearly a step.
STEEP = 4.0


def preconditioner(objective: Objective, integrators: Integrators, approximate: bool) -> Floats:
    """The upper Cholesky factor of the information at the start, plus a little ridge.

    Args:
        approximate: Whether to try `linearized_information` before the likelihood's own.
    """
    table, model, people = objective.table, objective.model, float(integrators.sizes.sum())
    # The information about a steep item falls with the cube of its slope, and its ridge with it.
    by_item = RIDGE / (1 + (model.item_spreads / STEEP) ** 3)
    by_entry = np.broadcast_to(by_item[:, None], table.cells["items"].shape)
    ridge = people * table.flatten(
        {"items": by_entry, "root": np.full(table.cells["root"].shape, ROOT_RIDGE)}
    )
    ridge = table.collect(ridge + table.log_prior(table.expand(objective.start.position)).precision)
    # The other parameters' steps must not count on one that a bound holds.
    ridge[~objective.moving] = people

    def factored(information: Floats, share_of_diagonal: float) -> tuple[Floats, int]:
        information.flat[:: table.size + 1] += ridge + share_of_diagonal * information.diagonal()
        found: tuple[Floats, int] = dpotrf(information.T, clean=False, overwrite_a=True)
        return found

    seen = integrators.answered, integrators.sizes[1:] / people
    if approximate and (each := linearized_information(table, model, *seen)) is not None:
        each *= people
        factor, failed = factored(each, 0)
        if not failed:
            return factor
    information = objective.likelihood.information(
        model.whitened, partial(table.chain, model), True
    )
    # Products of scores are singular unless people, and rows, far outnumber parameters.
    crowding = min(table.size / min(people, integrators.n_rows), 1)
    factor, failed = factored(
        information, 0 if isinstance(model.items, NormalItems) else crowding**2
    )
    if failed:
        raise np.linalg.LinAlgError("The information matrix is not positive definite.")
    return factor


def linearized_information(
    table: FactorTable, model: FactorModel, answered: Floats, shares: Iterable[float] = ()
) -> Floats | None:
    """One person's, in `table`'s vector, for items that these shares of people answered.

    `shares` are those of the people in each group but the first.
    None unless every skill is measured well, partly by items of its own.
    """
    items, root = model.whitened, model.root
    n_skills, loadings = len(root), items.slopes[:, : len(root)]
    if own_items(table.split(table.free)["items"][:, :n_skills]).min() < 2:
        return None
    count = n_skills + 1 if isinstance(items, NormalItems) else POINTS
    nodes = standard_points(len(model.axes), count).copy()
    # To steer by, a group's covariate may be normal, with the right mean and variance.
    for column, share in enumerate(shares, n_skills):
        nodes[:, column] = share + np.sqrt(share * (1 - share)) * nodes[:, column]
    typical = items.curves(nodes).shift_information().mean(axis=1) * answered
    uncertain = np.linalg.inv(np.eye(n_skills) + loadings.T * typical @ loadings)
    leverage = typical * np.vecdot(loadings @ uncertain, loadings)
    if max(np.vecdot(root @ uncertain, root).max(), leverage.max()) > MOST_UNCERTAINTY:
        return None
    points = nodes
    points[:, :n_skills] = nodes[:, :n_skills] @ np.linalg.cholesky(np.eye(n_skills) - uncertain).T
    blocks, cross, shift = items.curves(points).curvature(np.outer(answered, np.ones(len(points))))
    covariances = np.linalg.inv(np.eye(n_skills) + weighted_squares(shift.T, loadings))
    directions = loadings @ np.linalg.cholesky(covariances)
    lost = table.chain(model, directions.mT[..., None] * cross.transpose(2, 0, 1)[:, None])
    lost = lost.reshape(-1, lost.shape[2]) / np.sqrt(len(points))
    information = table.chain_blocks(model, blocks / len(points))

    # The scores' spread tells of the loadings too: the term H H of `normal_information`.
    gain = np.einsum("jr,rjk->kj", shift, loadings @ covariances) / len(points)
    spread: Floats = np.zeros((n_skills, n_skills, *blocks.shape[:2]))
    for skill in range(n_skills):
        spread[:, skill, :, skill] = gain
    spread = table.chain(model, spread)
    turned = spread.transpose(1, 0, 2)
    partner = ((spread + turned) - TURNING * (spread - turned)) / 2
    information += spread.reshape(n_skills**2, -1).T @ partner.reshape(n_skills**2, -1)
    information -= lost.T @ lost
    return information


@cache
def standard_points(n_skills: int, count: int) -> Floats:
    """(count, skills): a Latin hypercube of normal quantiles, with exact means and covariances."""
    quantiles = np.tile(ndtri((np.arange(count) + 0.5) / count), (n_skills, 1))
    random = np.random.default_rng(0)
    points = random.permuted(quantiles, axis=1).T + 1e-3 * random.standard_normal((count, n_skills))
    left, _, right = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    return np.asarray(np.sqrt(count) * left @ right)
