"""People's skills given their answers."""

from typing import Any

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.bq.estimation.integrators import row_likelihood
from sirt_core.bq.estimation.parameters import FactorModel
from sirt_core.irt import Likelihood, NormalItems, normal_posterior


def skill_scores(values: Floats, parameters: FactorModel) -> tuple[Floats, Floats]:
    """Posterior means and SDs (people, skills). A row's result depends on no other row."""
    items, n_skills = parameters.whitened, len(parameters.root)
    means, spreads = np.zeros((len(values), n_skills)), np.ones((len(values), n_skills))
    if not (answered := ~np.isnan(values).all(axis=1)).any():
        return means, spreads
    values = values[answered]
    if isinstance(items, NormalItems):
        posterior = normal_posterior(values, items)
    else:
        likelihood = row_likelihood(values, items, parameters.items.slopes != 0)
        posterior = likelihood.persons(items).posterior
    root = parameters.root
    means[answered] = posterior.means @ root.T
    spreads[answered] = np.sqrt(np.vecdot(root @ posterior.covariances, root).clip(0))
    return means, spreads


def reliability(likelihood: Likelihood[Any], parameters: FactorModel) -> Floats:
    """(skills,): the variance of the scores, as a share of it plus their mean error variance."""
    root, moments = parameters.root, likelihood.score_moments(parameters.whitened)
    between, within = (np.vecdot(root @ each, root) for each in moments)
    return np.asarray(between / (between + within))
