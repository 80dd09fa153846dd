"""What several traits add to a saved file's tables, which hold the items as under one trait."""

from collections.abc import Mapping

import numpy as np

from sirt_core.bq import QMatrix, SkillName
from sirt_core.irt import Counts, Covariance, Gaussian
from sirt_core.irt.estimators import ItemResults
from sirt_core.prediction.arguments import WIDEST_SEPARATION
from sirt_core.prediction.traits.fitting import ScaleCovariance
from sirt_core.prediction.traits.parameters import ScaleParameters
from sirt_core.storage import Tables


def trait_tables(
    parameters: ScaleParameters,
    covariance: Covariance | None,
    counts: Mapping[SkillName, Counts] | None,
) -> Tables:
    """`counts` are each scale's, for a file that cannot work them out from its people."""
    q = parameters.q
    tables: Tables = {
        "traits": {
            "name": q.skills,
            "separation": parameters.separations,
            "cholesky": parameters.root,
        },
        "scales": {"q": q.cells, "blend": parameters.blends},
    }
    if isinstance(covariance, ScaleCovariance):
        tables["trait_covariance"] = {
            "separation": covariance.population,
            "weight": covariance.weights,
        }
    if counts is not None:
        width = parameters.items.n_answers.max()
        by_cell = [
            np.pad(own.expected, [(0, 0), (0, 0), (0, width - own.expected.shape[2]), (0, 0)])
            for own in counts.values()
        ]
        tables["scale_nodes"] = {"trait": np.array([own.nodes for own in counts.values()])}
        tables["scale_counts"] = {"count": np.concatenate(by_cell, axis=1).swapaxes(0, 1)}
    return tables


def restore_traits(model: ItemResults, tables: Tables) -> dict[SkillName, Counts] | None:
    """Give the traits to a model that has its items. Returns any counts of its scales."""
    traits, cells, blends = tables["traits"], tables["scales"]["q"], tables["scales"]["blend"]
    separations, root, names = traits["separation"], traits["cholesky"], tuple(traits["name"])
    is_sound = (
        len(set(names)) == len(names) > 0
        and cells.any(axis=0).all()
        and model.items_.ordered[cells.any(axis=1)].all()
        and (np.abs(separations) < WIDEST_SEPARATION).all()
        and np.allclose(np.linalg.norm(root, axis=1), 1)
        and np.allclose(np.linalg.norm(blends @ root, axis=1), cells.any(axis=1))
        and not blends[~cells].any()
    )
    if not is_sound:
        raise ValueError("the traits are not those of a fitted model")
    q = QMatrix(tuple(question.name for question in model.questions_), names, cells)
    population = Gaussian(np.array([np.zeros(len(names)), separations]), np.array([root, root]))
    model.parameters_ = ScaleParameters(model.items_, population, q=q, blends=blends)
    if model.covariance_ is not None:
        own = tables["trait_covariance"]
        blocks = model.covariance_.blocks
        model.covariance_ = ScaleCovariance(blocks, own["separation"], own["weight"])
    if model.survey_ is not None:
        return None
    by_cell = tables["scale_counts"]["count"].swapaxes(0, 1)
    if by_cell.shape[1] != cells.sum():
        raise ValueError("the counts are not those of the scales")
    parts = np.split(by_cell, cells.sum(axis=0).cumsum()[:-1], axis=1)
    return {
        name: Counts(nodes, part[:, :, : model.items_.n_answers[members].max()])
        for name, nodes, part, members in zip(
            names, tables["scale_nodes"]["trait"], parts, cells.T, strict=True
        )
    }
