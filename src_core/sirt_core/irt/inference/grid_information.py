"""The costly term of the observed information on a grid over several skills (Louis, 1982)."""

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.irt.inference.observed_information import answer_scores
from sirt_core.irt.integration.evidence import person_blocks
from sirt_core.irt.items.base import Items
from sirt_core.irt.items.compensatory import intercepts_per_shift
from sirt_core.survey.survey import Answers

# Single precision could not add a smaller share to a sum.
NEGLIGIBLE_POSTERIOR = 1e-8
# Nodes are taken in runs that hold about 100 MB.
RUN_CELLS = 25_000_000


def score_squares(
    items: Items, nodes: Floats, answers: Answers, weights: Floats, posterior: Floats
) -> Floats:
    """(items, parameters, items, parameters): the outer squares of everyone's scores at each node.

    They are summed by weight and (nodes, people) posterior. A loading's score is the node times a
    fixed sum of the item's intercepts' scores, so only the intercepts' squares are taken.
    """
    n_items, n_thresholds = items.intercepts.shape
    n_skills, width, n_places = nodes.shape[1], items.intercepts.size, n_thresholds + 2
    cells = answers % n_places + n_places * np.arange(n_items)
    factors = np.column_stack([nodes, np.ones(len(nodes))])
    roots = np.sqrt(weights)
    moments = np.zeros(((n_skills + 1) ** 2, width * width))
    reached = np.flatnonzero(posterior.max(axis=1) > NEGLIGIBLE_POSTERIOR)
    for run in person_blocks(len(reached), width * (width + 200), RUN_CELLS):
        chosen = reached[run]
        scores = answer_scores(items.curves(nodes[chosen]))[..., n_skills:]
        # Smaller numbers would give denormal products, which processors are slow on.
        scores = np.where(np.abs(scores) > 1e-12, scores, 0).astype(np.float32, order="C")
        squares = np.empty((len(chosen), width, width), np.float32)
        for node, table, square in zip(chosen, scores, squares, strict=True):
            shares = posterior[node]
            people = np.flatnonzero(shares > NEGLIGIBLE_POSTERIOR)
            rows = table.reshape(-1, n_thresholds).take(cells[people], 0).reshape(-1, width)
            rows *= (np.sqrt(shares[people]) * roots[people]).astype(np.float32)[:, None]
            np.matmul(rows.T, rows, out=square)
        pairs = (factors[chosen, :, None] * factors[chosen, None]).astype(np.float32)
        moments += pairs.reshape(len(chosen), -1).T @ squares.reshape(len(chosen), -1)

    # For each of an item's parameters, which factor it takes and which intercepts it sums.
    parts = np.zeros((n_skills + n_thresholds, n_skills + 1, n_thresholds))
    parts[:n_skills, :-1] = np.eye(n_skills)[:, :, None] * intercepts_per_shift(items.blocks[0][1])
    parts[n_skills:, -1] = np.eye(n_thresholds)
    by_factors = moments.reshape(n_skills + 1, n_skills + 1, *items.intercepts.shape * 2)
    total: Floats = np.einsum("pcs,cdisjt,qdt->ipjq", parts, by_factors, parts, optimize=True)
    return total
