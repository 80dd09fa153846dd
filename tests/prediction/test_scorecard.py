"""The default rule against scikit-learn, refits and simulated truth."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve

import sirt_widgets as sw
from shared_files import shared_data
from sirt_core.prediction.rules.roc import Roc
from sirt_core.prediction.scorecard import coding, logistic, scorecard


def regression(features, classes):
    blocks = logistic.in_one_block(features)
    free = np.full(features.shape[1], logistic.FREE)
    return logistic.fit_logistic(blocks, classes, np.ones(len(classes)), free), blocks


def test_the_regression_matches_scikit_learn_and_its_shortcut_matches_refits():
    random = np.random.default_rng(0)
    features = np.column_stack([np.ones(600), random.normal(size=(600, 8))])
    classes = (random.random(600) < expit(features[:, 1] - 1)).astype(np.int8)
    fit, blocks = regression(features, classes)
    scores = features @ fit.coefficients
    peer = LogisticRegression(C=25, tol=1e-9).fit(features[:, 1:], classes)
    assert np.allclose(scores, peer.decision_function(features[:, 1:]), atol=2e-3)

    folds = [np.arange(600) % 10 == fold for fold in range(10)]
    expansion, (quick, exact) = logistic.Expansion(fit, blocks), np.empty((2, 600))
    for rows in folds:
        own = logistic.in_one_block(features[rows]), fit.residuals[rows], fit.working_weights[rows]
        quick[rows] = features[rows] @ expansion.without(*own)
        exact[rows] = features[rows] @ regression(features[~rows], classes[~rows])[0].coefficients
    assert np.std(quick - exact) < 0.05 * np.std(scores - exact)


@pytest.mark.parametrize("sd", [0.08, 0.6])
def test_the_learned_penalty_is_the_one_with_the_highest_evidence(sd):
    random = np.random.default_rng(0)
    features = np.column_stack([np.ones(3000), random.normal(size=(3000, 30))])
    classes = random.random(3000) < expit(features[:, 1:] @ random.normal(0, sd, 30))

    def evidence(variance):
        peer = LogisticRegression(C=variance, tol=1e-8).fit(features[:, 1:], classes)
        chances = peer.predict_proba(features[:, 1:])[:, 1]
        information = features[:, 1:].T * (chances * (1 - chances)) @ features[:, 1:]
        fit = np.log(np.where(classes, chances, 1 - chances)).sum()
        occam = np.linalg.slogdet(np.eye(30) + variance * information)[1]
        return fit - (peer.coef_**2).sum() / variance / 2 - occam / 2

    priors = np.repeat([logistic.FREE, logistic.NORMAL], [1, 30])
    blocks = logistic.in_one_block(features)
    fit = logistic.fit_logistic(blocks, classes.astype(np.int8), np.ones(3000), priors)
    best = max(np.geomspace(sd**2 / 3, sd**2 * 3, 25), key=evidence)
    assert 1 / fit.penalty_curvature[1] == pytest.approx(best, rel=0.15)


def test_points_add_up_to_the_score_with_or_without_gaps():
    survey = sw.datasets.load("phq9")
    model = sw.SupervisedIRT().fit(survey)
    assert np.allclose(model.points(survey)[survey.responses.notna()].mean(), 0)
    X = survey.responses[:300]
    X = X.where(np.random.default_rng(0).random(X.shape) < np.linspace(0, 1, 300)[:, None])
    assert np.allclose(model.points(X).sum(axis=1) + model.base_points_, model.rule_scores(X))
    points = model.points(dict.fromkeys(survey.items) | {"down": 3}).iloc[0]
    assert points["down"] == pytest.approx(model.answer_points()["down", "Nearly every day"])


def test_blocks_built_afresh_give_the_same_rule(monkeypatch):
    survey = sw.simulate(700, 6, "graded", separation=1.0, missing=0.1).survey
    kept = sw.SupervisedIRT().fit(survey).decision_function(survey)
    monkeypatch.setattr(scorecard, "MOST_KEPT_VALUES", 0)
    monkeypatch.setattr(coding, "BLOCK_ROWS", 64)
    assert np.allclose(sw.SupervisedIRT().fit(survey).decision_function(survey), kept)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_single_precision_gives_the_same_chances_even_with_copied_items(monkeypatch):
    survey = sw.simulate(2000, 20, "graded", separation=1.0, missing=0.1).survey
    X, y = survey.responses.assign(copy=survey.responses["q1"]), survey.outcome
    double = sw.SupervisedIRT().fit(X, y).rule_
    monkeypatch.setattr(coding, "SINGLE_FROM_ANSWERS", 0)
    single = sw.SupervisedIRT().fit(X, y).rule_
    assert 0 < np.abs(single.scorecard.points - double.scorecard.points).max() < 1e-4
    assert single.distribution.auc == pytest.approx(double.distribution.auc, abs=1e-5)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "truth", [lambda X: X[:, 0] + X[:, 1] / 2 - 3, lambda X: (X[:, 0] - 2) ** 2 * 0.7 - 1.5]
)
def test_it_finds_a_few_items_among_many_and_an_item_that_bends(truth):
    random = np.random.default_rng(0)
    X = random.integers(0, 5, (4000, 40))
    y = random.random(len(X)) < expit(truth(X))
    chances = sw.SupervisedIRT().fit(X[:600], y[:600]).predict_proba(X[600:])[:, 1]
    assert roc_auc_score(y[600:], chances) > roc_auc_score(y[600:], truth(X[600:])) - 0.05


def test_the_kept_distribution_is_not_flattered_by_the_fit():
    survey = sw.simulate(200, 60, separation=0.0).survey
    outcomes = np.random.default_rng(0).integers(2, size=(6, 200))
    areas = [sw.SupervisedIRT().fit(survey, y).rule_.distribution.auc for y in outcomes]
    assert np.mean(areas) == pytest.approx(0.5, abs=0.05)


def test_people_who_answered_alike_do_not_drag_the_kept_distribution_down():
    table = shared_data("nhanes_disability")
    outcome = table.pop("outcome")
    model = sw.SupervisedIRT().fit(table, outcome)
    in_sample = roc_auc_score(outcome, model.decision_function(table))
    assert model.rule_.distribution.auc == pytest.approx(in_sample, abs=0.015)


@given(st.integers(0, 10**6))
def test_the_roc_matches_scikit_learn(seed):
    random = np.random.default_rng(seed)
    classes = np.arange(30, dtype=np.int8) % 2
    scores, weights = random.integers(0, 6, 30) + classes * 1.0, random.uniform(0.1, 2, 30)
    roc = Roc(scores, classes, weights)
    assert roc.auc == pytest.approx(roc_auc_score(classes, scores, sample_weight=weights))
    false, true, _ = roc_curve(classes, scores, sample_weight=weights, drop_intermediate=False)
    assert roc.best()[1] == pytest.approx((2 * true * (1 - false) / (true + 1 - false)).max())
