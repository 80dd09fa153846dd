"""Skipped items: what the other answers say of them, and what skipping itself says."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import sirt_widgets as sw
from shared_files import shared_data
from sirt_core.prediction.rules.rule import RULES
from sirt_core.prediction.scorecard.factors import Factors
from sirt_core.survey.survey import MISSING

N_TRAINING = 2500


def people(n_people, separation=1.5, seed=0):
    options = {"separation": separation, "prevalence": 0.2, "seed": seed}
    survey = sw.simulate(n_people, 12, "graded", **options).survey
    return survey.responses, survey.outcome.to_numpy()


def keeping(X, n_answers):
    return X.where(np.random.default_rng(n_answers).random(X.shape).argsort(axis=1) < n_answers)


def at_random(X, share):
    return X.where(np.random.default_rng(0).random(X.shape) > share)


def assert_calibrated(model, X, y):
    chances = model.predict_proba(X)[:, 1]
    slope = LogisticRegression(C=1e6).fit(logit(chances)[:, None], y).coef_.item()
    assert slope == pytest.approx(1, abs=0.2)
    assert chances.mean() == pytest.approx(np.mean(y), abs=0.03)


@pytest.fixture(scope="module", params=RULES)
def fitted(request):
    X, y = people(12_000)
    model = sw.SupervisedIRT(rule=request.param).fit(X[:N_TRAINING], y[:N_TRAINING])
    return model, X[N_TRAINING:], y[N_TRAINING:]


@pytest.mark.parametrize("n_answers", [1, 3, 6, 12])
def test_chances_are_calibrated_at_any_number_of_answers(fitted, n_answers):
    model, X, y = fitted
    assert_calibrated(model, keeping(X, n_answers), y)


def test_three_worst_answers_alone_carry_their_true_risk(fitted):
    model, X, y = fitted
    worst = dict.fromkeys(X) | dict.fromkeys(["q4", "q8", "q12"], 4)
    truth = y[(X[["q4", "q8", "q12"]] == 4).all(axis=1)].mean()
    # A vote among hundreds takes in people with milder answers, with or without gaps.
    tolerance = 0.15 if model.rule_.needs_people else 0.09
    assert model.predict_proba(worst)[0, 1] == pytest.approx(truth, abs=tolerance)
    assert model.predict(worst).item() == 1
    assert model.predict(keeping(X[y == 1], 3)).mean() > 0.55


def test_a_blank_questionnaire_is_never_flagged(fitted, monkeypatch):
    model, X, _ = fitted
    monkeypatch.setattr(model, "threshold", -99.0)
    assert model.predict({}).item() == 0
    assert model.predict(X[:2] * np.array([[np.nan], [1]])).tolist() == [0, 1]


@pytest.mark.parametrize("rule", ["scorecard", "likelihood_ratio", "neighbors_ks"])
def test_a_real_survey_of_several_traits_is_calibrated_on_three_answers(rule):
    X = shared_data("nonvoters").dropna().sample(frac=1, random_state=0)
    y = X.pop("outcome")
    model = sw.SupervisedIRT(rule=rule).fit(X[:N_TRAINING], y[:N_TRAINING])
    assert_calibrated(model, keeping(X[N_TRAINING:], 3), y[N_TRAINING:])


@pytest.mark.parametrize("n_answers", [2, 12])
def test_a_scorecard_learned_from_people_who_skipped_most_items_is_calibrated(n_answers):
    X, y = people(8000)
    model = sw.SupervisedIRT().fit(at_random(X[:4000], 0.6), y[:4000])
    assert_calibrated(model, keeping(X[4000:], n_answers), y[4000:])


def test_a_gap_follows_the_items_of_its_own_trait():
    first, second = (people(1000, 0.0, seed)[0].iloc[:, :6] for seed in (1, 2))
    X = pd.concat([first.add_prefix("a"), second.add_prefix("b")], axis=1)
    y = np.random.default_rng(0).random(len(X)) < expit((X.sum(axis=1) - 24) / 5)
    person = {item: 4 * item.startswith("a") for item in X} | {"aq1": None, "bq1": None}
    points = sw.SupervisedIRT().fit(X, y).points(person).iloc[0]
    assert points["aq1"] > 0.1 > -0.1 > points["bq1"]


@given(st.integers(0, 10**6))
def test_the_factors_give_the_normal_distributions_conditional_moments(seed):
    random = np.random.default_rng(seed)
    loadings, slopes = random.uniform(-0.4, 0.4, (6, 2)), random.normal(size=6)
    standardized = np.tile([-1.0, 1.0], (6, 1))
    factors = Factors(np.full((6, 2), 0.5), standardized, loadings)
    gaps = random.permutation(6) < random.integers(1, 6)
    answers = np.where(gaps, MISSING, random.integers(2, size=(1, 6))).astype(np.int8)

    covariance = loadings @ loadings.T
    np.fill_diagonal(covariance, 1)
    regression = covariance[gaps][:, ~gaps] @ np.linalg.inv(covariance[~gaps][:, ~gaps])
    left = covariance[gaps][:, gaps] - regression @ covariance[~gaps][:, gaps]
    expected = regression @ (2.0 * answers[0, ~gaps] - 1)
    assert np.allclose(factors.gaps(answers).expected_answers, expected.clip(-1, 1))
    doubt = factors.gaps(answers).hidden_variance(slopes[:, None] * standardized)
    assert np.allclose(doubt, slopes[gaps] @ left @ slopes[gaps])


def with_a_telling_skip():
    X, y = people(5000, 0.6)
    skips = np.random.default_rng(1).random(len(y)) < np.where(y, 0.65, 0.05)
    return at_random(X, 0.02).assign(q3=X["q3"].mask(skips)), y


@pytest.mark.parametrize("size", [150, 1500])
def test_a_skip_that_predicts_gets_points_of_its_own(size):
    X, y = with_a_telling_skip()
    model = sw.SupervisedIRT().fit(X[:size], y[:size])
    assert roc_auc_score(y[size:], model.decision_function(X[size:])) > 0.8
    [(item, found)] = model.skipping().iterrows()
    assert (item, found["alone"]) == ("q3", True)
    assert found["points"] == pytest.approx(logit(0.65) - logit(0.05), abs=0.8)
    shares = X["q3"][:size].isna().groupby(y[:size]).mean().tolist()
    assert [found["negative"], found["positive"]] == pytest.approx(shares)


def test_it_is_reported_under_other_rules_and_after_saving(tmp_path):
    X, y = (table[:500] for table in with_a_telling_skip())
    model = sw.SupervisedIRT().fit(X, y)
    model.save(tmp_path / "model.sirt")
    for other in (sw.load(tmp_path / "model.sirt"), sw.SupervisedIRT(rule=RULES[1]).fit(X, y)):
        pd.testing.assert_frame_equal(other.skipping(), model.skipping())


def test_the_number_of_skips_counts_up_to_what_was_seen():
    X, y = people(5000, 0.6)
    X = at_random(X, np.where(y, 0.12, 0.04)[:, None])
    model = sw.SupervisedIRT().fit(X[:1000], y[:1000])
    assert roc_auc_score(y[1000:], model.decision_function(X[1000:])) > 0.75
    found = model.skipping()
    assert len(found) == 12 and not found["alone"].any()
    chances = [model.predict_proba(keeping(X[:500].fillna(2), n))[:, 1].mean() for n in (8, 2)]
    assert chances[1] < chances[0] + 0.02


def test_random_gaps_seldom_get_points():
    X, y = people(4000)
    X = at_random(X, 0.1)
    pilots = [sw.SupervisedIRT().fit(X[first::20], y[first::20]) for first in range(20)]
    assert sum(len(model.skipping()) > 0 for model in pilots) <= 2


@pytest.mark.parametrize("weights", [None, np.r_[500, np.ones(299)]])
def test_one_skipper_with_a_rare_outcome_gives_no_points(weights):
    X, _ = people(300)
    X.iloc[0, 0] = np.nan
    assert sw.SupervisedIRT().fit(X, np.arange(300) < 6, weights).skipping().empty
