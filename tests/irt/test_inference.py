"""Posteriors, scores, errors and diagnostics, against the dense grid and brute force."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp, softmax

import dense_grid
import sirt_widgets as sw
from sirt_core.irt.diagnostics.item_fit import score_tables
from sirt_core.irt.estimation.objective import Objective
from sirt_core.irt.inference import missing_information
from sirt_core.irt.integration.quadrature import even_grid
from sirt_core.irt.sample import prepare


@pytest.fixture(scope="module")
def model():
    truth = sw.simulate(
        1500,
        5,
        "graded",
        n_answers=3,
        separation=1.0,
        prevalence=0.3,
        direct_effect_sd=0.5,
        missing=0.1,
    )
    return sw.SupervisedIRT().fit(truth.survey)


def joints(model, answers):
    return np.array(
        [dense_grid.class_log_joint(answers, model.items_, model.separation_, y) for y in (0, 1)]
    )


def test_posteriors_with_and_without_the_outcome(model):
    people = model.survey_.take(np.arange(40))
    joint = joints(model, people.answers)
    trait = dense_grid.NODES + model.separation_ * np.arange(2)[:, None]

    given = softmax(joint[people.classes, np.arange(40)], axis=1)
    known = model.trait_scores(people, people.outcome)
    assert_allclose(known["trait"], (given * trait[people.classes]).sum(axis=1), atol=1e-6)

    mixed = softmax(joint + np.log(model.class_shares_)[:, None, None], axis=(0, 2))
    mean, square = (np.einsum("ypq,yq->p", mixed, trait**k) for k in (1, 2))
    assert_allclose(
        model.trait_scores(people), np.column_stack([mean, np.sqrt(square - mean**2)]), atol=1e-6
    )
    posterior = model.posterior(people)
    assert_allclose(posterior.sum(axis=1), 1)
    assert_allclose(posterior @ posterior.columns.to_numpy(), mean, atol=1e-6)


def test_likelihood_ratio_and_its_linear_stand_in(model):
    survey = model.survey_
    negative, positive = logsumexp(joints(model, survey.answers), axis=2)
    assert_allclose(model.likelihood_ratio(survey), positive - negative, atol=1e-6)
    eq_27 = np.diff(joints(model, survey.answers[:5]), axis=0)[0] @ np.exp(dense_grid.LOG_WEIGHTS)
    weights = model.answer_weights().to_numpy().reshape(5, 3)
    summed = np.where(survey.answers[:5] < 0, 0, weights[np.arange(5), survey.answers[:5]]).sum(
        axis=1
    )
    assert_allclose(summed, eq_27, atol=1e-5)


def test_informativeness_by_enumeration(model):
    patterns = np.array(list(product(range(3), repeat=5)))
    chances = np.exp(logsumexp(joints(model, patterns), axis=2))
    at_least = np.einsum("yp,pjk->yjk", chances, patterns[:, :, None] >= [1, 2])
    table = model.informativeness().loc[model.survey_.items]
    assert_allclose(table["ks"], np.abs(at_least[1] - at_least[0]).max(axis=1), atol=1e-6)
    assert_allclose(table["through_trait"] + table["direct"], table["direction"] * table["ks"])


@pytest.mark.parametrize("design", ["plain", "sampling weights", "two rows a person"])
def test_errors_against_a_numerical_hessian(design):
    survey = sw.simulate(600, 4, separation=1.0, missing=0.1, seed=2).survey
    if design == "sampling weights":
        survey = replace(
            survey, weights=np.random.default_rng(0).lognormal(0, 0.6, 600), weight_kind="sampling"
        )
    elif design == "two rows a person":
        survey = replace(survey, persons=np.arange(600)).take(np.arange(1200) % 600)
    model = sw.SupervisedIRT(direct_effects=False, priors=False).fit(survey)
    rows, pattern = np.unique(
        np.column_stack([survey.answers, survey.classes]), axis=0, return_inverse=True
    )
    steps = 1e-3 * np.eye(9)

    def scores(at):
        def value(x):
            return dense_grid.by_person(
                rows[:, :4], model.items_.with_table(x[:8].reshape(4, 2)), x[8], rows[:, 4]
            )

        return np.array([value(at + h) - value(at - h) for h in steps]).T[pattern.ravel()] / 2e-3

    at, weights = np.append(model.items_.table, model.separation_), survey.case_weights
    covariance = np.linalg.inv([weights @ (scores(at - h) - scores(at + h)) / 2e-3 for h in steps])
    if design != "plain":
        by_person = (
            pd.DataFrame(scores(at) * weights[:, None])
            .groupby(survey.person.to_numpy())
            .sum()
            .to_numpy()
        )
        covariance = covariance @ by_person.T @ by_person @ covariance
    errors = model.standard_errors()
    found = np.append(errors[["slope", "intercept"]], model.separation_error_)
    assert_allclose(found, np.sqrt(covariance.diagonal()), rtol=0.005)
    slope, intercept = at[:2]
    delta = np.array([intercept / slope**2, -1 / slope])
    assert errors["difficulty"].iloc[0] == pytest.approx(
        np.sqrt(delta @ covariance[:2, :2] @ delta), rel=0.005
    )


def test_expected_tables_by_enumeration(model):
    patterns = np.array(list(product(range(3), repeat=5)), np.int8)
    chances = np.exp(dense_grid.by_person(patterns, model.items_))
    scorer = model.scorer()
    observed, expected = score_tables(
        scorer.probabilities[0], scorer.priors[0], np.full(5, 3), patterns, 1000 * chances
    )
    assert_allclose(expected, observed, atol=1e-5)


def test_diagnostics_find_what_is_planted():
    random = np.random.default_rng(0)
    truth = sw.simulate(3000, 14, seed=6)
    data = truth.survey.responses
    data["twin"] = np.where(
        random.random(3000) < 0.6, data["q1"], data["q2"].sample(frac=1, random_state=0)
    )
    data["humped"] = (random.random(3000) < np.exp(-((truth.trait - 0.5) ** 2))).astype(float)
    model = sw.IRT().fit(data)
    assert model.item_fit()["p_value"].idxmin() == "humped"
    q3 = model.local_dependence()
    assert q3.where(~np.eye(16, dtype=bool)).stack().idxmax() == ("q1", "twin")

    data.iloc[::7, 2] = np.nan
    model = sw.IRT().fit(data)
    residuals = data - model.curves(model.trait_scores(data)["trait"])[:, 1].T
    assert_allclose(model.local_dependence(), residuals.corr(), atol=1e-9)


def test_errors_of_a_long_test_against_differences_of_the_gradient():
    survey = sw.simulate(400, 40, "graded", missing=0.1, seed=5).survey
    model = sw.IRT(priors=False).fit(survey)
    parameters = model.parameters_
    objective = Objective(prepare(survey).patterns(), model.design_, parameters, even_grid(0.1, 7))
    at = objective.table.pack()
    hessian = [
        (objective.evaluate(at + h).gradient - objective.evaluate(at - h).gradient) / 2e-5
        for h in 1e-5 * np.eye(len(at))
    ]
    found = np.einsum("ipp->ip", model.covariance().blocks).ravel()
    assert_allclose(found, -np.linalg.inv(hessian).diagonal(), rtol=1e-3)


def test_the_errors_of_a_very_precise_test_include_that_of_the_origin():
    """However well the items measure, the trait's mean is known only to 1 / sqrt(people)."""
    random = np.random.default_rng(0)
    leaning = 4 * (random.normal(size=(300, 1)) + random.uniform(-0.5, 0.5, 80))
    answers = np.digitize(leaning + random.logistic(size=leaning.shape), [-3, -1, 1, 3])
    errors = sw.IRT(tol=1e-4).fit(answers).standard_errors()["difficulty"]
    assert errors.min() > 0.9 / np.sqrt(300)


@pytest.mark.parametrize("most_terms", [16, 7])
def test_errors_summed_over_the_nodes_equal_those_of_the_expansion(model, monkeypatch, most_terms):
    summed = model.standard_errors()
    monkeypatch.setattr(missing_information, "SHORT_TEST", 0)
    monkeypatch.setattr(missing_information, "MOST_TERMS", most_terms)
    expanded = sw.SupervisedIRT().fit(model.survey_)
    assert_allclose(expanded.standard_errors(), summed, rtol=1e-3)
    assert expanded.separation_error_ == pytest.approx(model.separation_error_, rel=1e-3)


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:The curve of")
def test_errors_of_steep_2pl_items_beside_a_3pl():
    data = sw.simulate(600, 5, seed=1).survey.responses
    data["twin"] = data.iloc[:, 1]
    errors = sw.IRT({data.columns[0]: "3pl"}).fit(data).standard_errors()
    assert errors["intercept"].between(0.05, 20).all()
