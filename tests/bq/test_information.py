from functools import partial

import numpy as np
import pytest
from scipy.linalg import eigh

import sirt_widgets as sw
from sirt_core.bq.estimation import integrators, stages
from sirt_core.bq.estimation.preconditioner import linearized_information
from sirt_core.irt import NormalItems
from sirt_core.irt.inference import normal_information
from sirt_core.irt.integration import principal_grid
from sirt_core.irt.integration.cross_products import pattern_rows
from sirt_core.irt.integration.exact_gaussian import NormalLikelihood, both_sides, condition

without_priors = partial(sw.QMatrixModel, priors=False)


def test_normal_information_meets_its_definitions():
    random = np.random.default_rng(0)
    values, weights = random.normal(size=(400, 9)), random.uniform(0.5, 2, 400)
    values[random.random(values.shape) < [0, 0.9, *[0.1] * 7]] = np.nan
    table = np.column_stack([random.normal(size=(9, 3)), random.uniform(0.3, 1, 9)])
    items, rows = (
        NormalItems(table[:, :2], table[:, 2:3], table[:, 3]),
        pattern_rows(values, weights),
    )
    likelihood = NormalLikelihood(rows, values, weights)
    hessian, means, covariances = [], [], []
    for step in 1e-6 * np.eye(table.size).reshape(-1, *table.shape):
        up, down = (items.with_table(table + sign * step) for sign in (1, -1))
        hessian.append((likelihood.evaluate(down)[1] - likelihood.evaluate(up)[1]) / 2e-6)
        change = step * 1e6
        half = change[:, :2] @ items.slopes.T
        means.append(change[:, 2])
        covariances.append(half + half.T + np.diag(change[:, 3]))
    found = normal_information.observed(rows, items, condition(rows, items))
    np.testing.assert_allclose(found.ravel(), np.ravel(hessian), atol=1e-4)

    expected, means = 0, np.array(means)
    implied = items.slopes @ items.slopes.T + np.diag(items.variances)
    for seen, weight in zip(rows.observed, rows.weight, strict=True):
        precision = np.zeros((9, 9))
        precision[np.ix_(seen, seen)] = np.linalg.inv(implied[np.ix_(seen, seen)])
        turned = precision @ covariances
        expected += weight * (means @ precision @ means.T)
        expected += weight * np.einsum("ajl,blj->ab", turned, turned) / 2
    found = normal_information.expected(rows.observed, rows.weight, items)
    np.testing.assert_allclose(found.ravel(), expected.ravel(), atol=1e-8)


@pytest.mark.parametrize(("cells", "within"), [(10**9, 0.005), (0, 0.1)], ids=["grid", "products"])
def test_more_parameters_than_people_are_still_identified(simulate, cells, within, monkeypatch):
    monkeypatch.setattr(integrators, "ERROR_CELLS", cells)
    table, q = simulate(150, skills=1, each=50, answers=4)
    fit = without_priors(q, "graded").fit(table)
    assert fit.identification() == []
    exact = sw.IRT(priors=False).fit(table).standard_errors().discrimination
    np.testing.assert_allclose(fit.loading_errors_.a, exact, rtol=within)


@pytest.mark.parametrize(("kind", "factor"), [("frequency", 0.1), ("sampling", 1)])
def test_weights_scale_the_outer_product_of_few_rows(simulate, kind, factor, monkeypatch):
    monkeypatch.setattr(integrators, "ERROR_CELLS", 0)
    table, q = simulate(150, skills=1, each=50, answers=4)
    plain = without_priors(q, "graded").fit(table).loading_errors_
    weighted = without_priors(q, "graded").fit(table, None, np.full(150, 100), kind)
    np.testing.assert_allclose(weighted.loading_errors_, factor * plain, rtol=0.01)


def test_a_narrowed_grid_leads_to_the_same_maximum(simulate, largest_derivative, monkeypatch):
    table, q = simulate(400, skills=3, each=3, answers=4)
    direct = without_priors(q, "graded").fit(table)
    monkeypatch.setattr(principal_grid, "COSTLY_GRID", 0)
    staged = without_priors(q, "graded").fit(table)
    assert largest_derivative(direct) < 0.1
    assert staged.log_likelihood_ == pytest.approx(direct.log_likelihood_, abs=0.002)
    np.testing.assert_allclose(staged.loadings_, direct.loadings_, atol=0.01)


def test_a_narrowed_grid_gives_the_same_scores(simulate, monkeypatch):
    table, q = simulate(400, skills=3, each=3, answers=[4, 2, 3] * 3)
    fit = without_priors(q).fit(table.mask(np.eye(*table.shape, dtype=bool)))._fitted.fit
    items, whole = fit.solution.parameters.whitened, fit.likelihood
    monkeypatch.setattr(principal_grid, "COSTLY_GRID", 0)
    monkeypatch.setattr(principal_grid, "GROUP_ROWS", 50)
    narrowed = whole.narrowed(items)
    assert len(narrowed.groups) > 1
    gradient = sum(np.tensordot(weights, scores, 1) for weights, scores in narrowed.scores(items))
    np.testing.assert_allclose(gradient, whole.evaluate(items)[1], atol=1e-3)
    products = [
        each.score_products(items, lambda scores: scores.reshape(len(scores), -1), 1)
        for each in (narrowed, whole)
    ]
    np.testing.assert_allclose(*products, atol=1e-3)


def test_blocks_take_the_same_chain_rule_as_whole_matrices(simulate):
    table, q = simulate(100, skills=3, answers=[2, 0, 4, 3] * 3)
    fit = without_priors(q, n_draws=8).fit(table)
    parameters = fit.estimate_.solution.parameters
    table = fit.settings.factors(fit.q.toggled(("i0", "b"))).table(parameters.items)
    blocks = np.random.default_rng(0).normal(size=(12, 6, 6))
    blocks = blocks + blocks.mT
    whole = np.einsum("jkm,jl->jklm", blocks, np.eye(len(blocks)))
    expected = both_sides(whole, partial(table.chain, parameters))
    np.testing.assert_allclose(table.chain_blocks(parameters, blocks), expected, atol=1e-10)


@pytest.mark.parametrize("answers", [0, 4], ids=["normal", "graded"])
def test_the_linearized_information_is_near_the_true_one(simulate, answers):
    table, q = simulate(10_000, each=12, answers=answers)
    fit = without_priors(q).fit(table)
    parameters = fit.estimate_.solution.parameters
    table = fit.estimate_.factors.table(parameters.items)
    project = partial(table.chain, parameters)
    true = fit._fitted.fit.likelihood.information(parameters.whitened, project, False) / 10_000
    near = linearized_information(table, parameters, np.ones(len(q)))
    ridge = 1e-4 * np.eye(len(true))
    ratios = eigh(true + ridge, near + ridge, eigvals_only=True)
    assert 0.5 < ratios.min() < ratios.max() < 2


def test_the_error_of_a_staged_sampled_fit_covers_its_distance_from_the_maximum(
    simulate, monkeypatch
):
    table, q = simulate(600, each=20, answers=4)
    exact = without_priors(q).fit(table)
    monkeypatch.setattr(integrators, "plan_grid", lambda *_: None)
    monkeypatch.setattr(integrators, "CELLS_A_PASS", 0)
    monkeypatch.setattr(stages, "COSTLY_DRAWS", 0)
    monkeypatch.setattr(integrators, "MANY_ANSWERS", 0)
    monkeypatch.setattr(integrators, "PROPAGATION_ERROR", 0)
    sampled = without_priors(q).fit(table)
    assert sampled.monte_carlo_.n_draws == 16
    assert abs(exact.log_likelihood_ - sampled.log_likelihood_) < 3 * sampled.monte_carlo_.error < 1
    assert ((sampled.loadings_ - exact.loadings_).abs() <= exact.loading_errors_ / 4).all(axis=None)
