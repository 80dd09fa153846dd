"""Several traits with two classes. references/structure.R makes mirt's values."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import sirt_widgets as sw
from sirt_core.bq import fit_traits, trait_covariance
from sirt_core.irt import prepare
from sirt_core.survey import as_survey

MIRT = json.loads((Path(__file__).parent / "references" / "structure.json").read_text())["groups"]


def fitted(survey, cells, model="graded", **options):
    models = [model] * len(cells)
    fit = fit_traits(prepare(survey, survey.classes), cells, models, **options)
    rows = survey, survey.answers, survey.classes
    return fit, trait_covariance(fit.parameters, models, options.get("priors", True), *rows)


def test_without_direct_effects_it_is_mirts_multiple_group_model():
    bfi = sw.datasets.load("bfi")
    women = (bfi.background["gender"] == "Female")[:600]
    survey = as_survey(bfi.responses.filter(regex="^[AN]")[:600], women)
    cells = np.repeat(np.eye(2, dtype=bool), 5, axis=0)
    fit, covariance = fitted(survey, cells, direct_effects=False, priors=False)
    assert fit.log_likelihood == pytest.approx(MIRT["log_likelihood"], abs=0.02)
    assert fit.n_parameters == MIRT["n_parameters"]
    signs = np.sign(np.array(MIRT["items"])[:, :2].sum(axis=0))
    assert_allclose(fit.parameters.items.table, MIRT["items"] * np.r_[signs, [1] * 5], atol=0.01)
    assert_allclose(fit.parameters.separation, signs * MIRT["means"], atol=0.003)
    assert_allclose(
        fit.parameters.correlations, signs * MIRT["covariance"] * signs[:, None], 0, 3e-3
    )
    assert_allclose(np.sqrt(covariance.separation.diagonal()), MIRT["mean_errors"], rtol=0.05)


@pytest.mark.parametrize("model", ["graded", "gpcm"])
def test_one_trait_is_the_one_trait_engine(model):
    survey = sw.simulate(2500, 8, model, separation=0.8, seed=1).survey
    fit, covariance = fitted(survey, np.ones((8, 1), bool), model)
    one = sw.SupervisedIRT(model).fit(survey)
    assert_allclose(fit.parameters.items.table, one.items_.table, atol=0.01)
    assert fit.parameters.separation[0] == pytest.approx(one.parameters_.separation, abs=0.003)
    assert np.sqrt(covariance.separation[0, 0]) == pytest.approx(one.separation_error_, 0.05)
    variances = [each.blocks.diagonal(axis1=1, axis2=2) for each in (covariance, one.covariance())]
    assert_allclose(*np.sqrt(variances), rtol=0.12)
    negative, positive = fit.parameters.posterior(survey.answers).log_likelihoods
    assert_allclose(positive - negative, one.likelihood_ratio(survey), atol=0.02)


def test_five_traits_give_back_their_means_and_a_direct_effect():
    random, cells = np.random.default_rng(0), np.repeat(np.eye(5, dtype=bool), 6, axis=0)
    outcome, means = random.integers(2, size=1500), np.array([0.8, -0.5, 0, 0, 0.3])
    traits = random.multivariate_normal(np.zeros(5), 0.3 + 0.7 * np.eye(5), 1500)
    leaning = 1.5 * (traits + np.outer(outcome, means)) @ cells.T + random.logistic(size=(1500, 30))
    leaning[:, 12] += outcome
    answers = np.digitize(leaning, [-2, 0, 2])
    fit, covariance = fitted(as_survey(answers, outcome), cells)
    errors = np.sqrt(covariance.separation.diagonal())
    assert (np.abs(fit.parameters.separation - means) < 2.5 * errors).all()
    sizes = np.abs(fit.parameters.direct_effects) / np.sqrt(covariance.blocks[:, 5, 5])
    assert np.flatnonzero(sizes > 3).tolist() == [12]
    posterior = fit.parameters.posterior(answers.astype(np.int8))
    assert posterior.log_likelihoods[outcome, np.arange(1500)].sum() == pytest.approx(
        fit.log_likelihood, abs=0.01
    )
    # Everyone twice under one name is no more evidence than everyone once.
    twice = as_survey(np.vstack([answers] * 2), np.tile(outcome, 2))
    twice = replace(twice, persons=np.tile(np.arange(1500), 2))
    rows = twice, twice.answers, twice.classes
    clustered = trait_covariance(fit.parameters, ["graded"] * 30, True, *rows)
    assert_allclose(np.sqrt(clustered.separation.diagonal()), errors, rtol=0.15)
