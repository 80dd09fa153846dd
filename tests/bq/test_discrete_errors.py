"""Standard errors of binary and graded items, against a numerical Hessian on a cube of nodes."""

import itertools
from functools import partial

import numpy as np
import pytest
from scipy.special import expit

from differences import numerical_errors
from sirt_core.bq.estimation import integrators
from sirt_core.bq.estimators import QMatrixModel

without_priors = partial(QMatrixModel, priors=False)


def both_errors(fit, table, weights, sandwich):
    """The fit's and the numerical ones: of loadings below their bound, intercepts, correlations."""
    items, n_skills = fit.items_, fit.q_.shape[1]
    is_steep = np.abs(items.slopes).max() > 6
    line = np.linspace(-5.5, 5.5, 121 if is_steep else {1: 81, 2: 45, 3: 21}[n_skills])
    nodes = np.array(list(itertools.product(line, repeat=n_skills)))
    nodes = nodes[(nodes**2).sum(axis=1) < 31]
    prior = np.exp(-(nodes**2).sum(axis=1) / 2)
    loads = (fit.q_.to_numpy() > 0) & (np.abs(items.slopes) < 25)
    steps, pairs = np.isfinite(items.intercepts), np.tril_indices(n_skills, -1)
    places = np.arange(steps.shape[1] + 1)
    given = (table.to_numpy(float)[:, :, None] == places).reshape(len(table), -1).astype(float)

    def by_person(x):
        loadings, intercepts, lower = (
            items.slopes.copy(),
            items.intercepts.copy(),
            np.eye(n_skills),
        )
        loadings[loads], intercepts[steps], lower[pairs] = np.split(
            x, np.cumsum([loads.sum(), steps.sum()])
        )
        shifts = loadings @ np.linalg.cholesky(lower + np.tril(lower, -1).T) @ nodes.T
        at_least = expit(shifts[:, None] + intercepts[:, :, None])
        chances = -np.diff(at_least, axis=1, prepend=1, append=0).reshape(-1, len(nodes))
        return np.log(np.exp(given @ np.log(np.maximum(chances, 1e-300))) @ prior)

    def flat(loadings, intercepts, correlations):
        parts = (loadings, loads), (intercepts, steps), (correlations, pairs)
        return np.concatenate([np.asarray(values)[cells] for values, cells in parts])

    at = flat(items.slopes, items.intercepts, fit.skill_correlations_)
    by_intercept = fit.item_parameters().filter(like="_error")
    found = flat(fit.loading_errors_, by_intercept, fit.skill_correlation_errors_)
    return found, numerical_errors(by_person, at, weights, sandwich=sandwich)


@pytest.mark.parametrize(
    ("people", "skills", "answers", "kind", "seed"),
    [
        (60, 1, [2, 3, 4], "frequency", 0),
        (150, 1, [4, 2, 3], "sampling", 1),
        (80, 2, [2, 3] * 3, "sampling", 0),
        (60, 2, 2, "frequency", 3),
        (120, 3, 2, "frequency", 2),
    ],
)
def test_errors_of_small_fits_with_gaps_and_weights(simulate, people, skills, answers, kind, seed):
    table, q = simulate(people, skills, 3, answers, seed)
    random = np.random.default_rng(seed)
    table = table.mask(random.random(table.shape) < 0.1).dropna(how="all")
    weights = random.integers(1, 4, len(table))
    fit = without_priors(q).fit(table, None, weights, kind)
    np.testing.assert_allclose(*both_errors(fit, table, weights, kind == "sampling"), rtol=0.02)


def test_the_outer_product_stands_in_where_no_grid_is_affordable(simulate, monkeypatch):
    table, q = simulate(3000, answers=[2, 4] * 4)
    observed = without_priors(q).fit(table).loading_errors_
    monkeypatch.setattr(integrators, "ERROR_CELLS", 0)
    products = without_priors(q).fit(table).loading_errors_
    assert not products.equals(observed)
    np.testing.assert_allclose(products, observed, rtol=0.05)
