"""The four rules as estimators: scikit-learn's protocol, invariances and awkward inputs."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import sirt_widgets as sw
from sirt_core.prediction.rules.rule import RULES
from sirt_core.survey.coding.recoding import UnusableAnswersWarning


def people(n_people=300, n_items=6, **options):
    options = {"separation": 1.2, "prevalence": 0.3, "missing": 0.05} | options
    survey = sw.simulate(n_people, n_items, "graded", n_answers=4, **options).survey
    return survey.responses, survey.outcome


@pytest.fixture(scope="module", params=RULES)
def fitted(request):
    X, y = people()
    return sw.SupervisedIRT(rule=request.param).fit(X, y), X, y


def test_predictions_scores_and_probabilities_agree(fitted):
    model, X, y = fitted
    margins, chances = model.decision_function(X), model.predict_proba(X)
    assert np.array_equal(model.predict(X), margins > 0)
    assert np.allclose(margins + model.threshold_, model.rule_scores(X))
    assert np.allclose(chances.sum(axis=1), 1)
    assert (np.diff(chances[margins.argsort(), 1]) > -1e-12).all()
    assert chances[:, 1].mean() == pytest.approx(y.mean(), abs=0.02)
    assert roc_auc_score(y, margins) > 0.72
    assert np.array_equal(pickle.loads(pickle.dumps(model)).decision_function(X), margins)


def test_the_threshold_is_the_best_edge_of_the_distribution(fitted):
    model, _, y = fitted
    edges, counts = model.rule_.distribution.edges, model.rule_.distribution.counts
    assert np.allclose(counts.sum(axis=1), np.bincount(y))
    below = counts.cumsum(axis=1) / counts.sum(axis=1, keepdims=True)
    f_scores = 2 * below[0] * (1 - below[1]) / (below[0] + 1 - below[1])
    assert f_scores[edges[1:] == model.threshold_] == pytest.approx(f_scores.max())


def test_order_names_codes_and_keying_change_nothing(fitted):
    model, X, y = fitted

    def altered(table):
        table = table.assign(q2=7 - table["q2"], q3=2 * table["q3"] - 2)
        return table.iloc[:, ::-1].add_prefix("new_")

    rows = np.random.default_rng(0).permutation(len(X))
    other = clone(model).fit(altered(X).iloc[rows].reset_index(drop=True), y.to_numpy()[rows])
    assert other.rule_.k == model.rule_.k
    assert other.threshold_ == pytest.approx(model.threshold_, abs=1e-5)
    assert np.allclose(other.predict_proba(altered(X)), model.predict_proba(X), atol=1e-5)


def test_a_person_with_no_answers_gets_the_prior_and_no_neighbors(fitted):
    model, X, y = fitted
    blank = X.iloc[:2] * np.array([[np.nan], [1]])
    assert model.predict_proba(blank)[0, 1] == pytest.approx(y.mean())
    assert list(model.neighbors(blank).index.unique("person")) == [1]
    assert model.neighbors(blank[:1]).empty
    assert model.neighbor_distances(blank[:1]).empty


def test_columns_match_by_name_and_what_is_unusable_is_named(fitted):
    model, X, _ = fitted
    X = X[:20]
    shuffled = X.iloc[:, ::-1].assign(age=40).astype("Int64")
    assert np.array_equal(model.predict_proba(shuffled), model.predict_proba(X))
    expected = model.predict_proba(X.assign(q1=np.nan))
    for unusable in (X.drop(columns="q1"), X.assign(q1=9)):
        with pytest.warns(UnusableAnswersWarning, match="q1"):
            assert np.array_equal(model.predict_proba(unusable), expected)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("rule", ["scorecard", "likelihood_ratio", "neighbors_ks"])
@pytest.mark.parametrize(
    "kind", ["two items", "wide", "sparse", "leak", "one positive", "constant in a fold"]
)
def test_awkward_surveys_give_finite_predictions(rule, kind):
    X, y = people(*{"two items": (80, 2), "wide": (20, 40), "sparse": (200, 20)}.get(kind, (60, 5)))
    if kind == "sparse":
        X = X.where(np.random.default_rng(0).random(X.shape) < 0.1)
    if kind == "leak":
        X["copy"] = y
    if kind == "one positive":
        y = pd.Series(X.index == 3)
    if kind == "constant in a fold":
        X = X.assign(rare=X.index == 0, constant=1, q1=np.where(X.index == 1, 1, 2 * (X.q1 > 1)))
    model = sw.SupervisedIRT(rule=rule).fit(X, y)
    chances = model.predict_proba(X)
    assert ((chances > 0) & (chances < 1)).all()
    assert np.isfinite(model.decision_function(X)).all()
    if kind == "leak":
        assert roc_auc_score(y, chances[:, 1]) > 0.95
        assert any("gives the outcome away" in note for note in model.notes_)


def test_it_works_inside_scikit_learn():
    X, y = people()
    words = y.map({0: "stay", 1: "quit"})
    pipeline = make_pipeline(FunctionTransformer(), sw.SupervisedIRT())
    assert cross_val_score(pipeline, X, words, cv=3, scoring="roc_auc").mean() > 0.7
    search = GridSearchCV(sw.SupervisedIRT(), {"rule": RULES[:2]}, cv=2, scoring="neg_log_loss")
    search.fit(X.to_numpy(), words)
    assert set(search.predict(X.to_numpy())) == {"stay", "quit"}
    with pytest.raises(NotFittedError):
        sw.SupervisedIRT().predict(X)


def test_settings_changed_after_the_fit_wait_for_the_next_but_for_the_threshold():
    X, y = people()
    model = sw.SupervisedIRT().fit(X, y).set_params(rule="likelihood_ratio", threshold=99.0)
    assert model.rule_.name == "scorecard"
    assert not model.predict(X).any()
    assert model.fit(X, y).rule_.name == "likelihood_ratio"


@pytest.mark.parametrize("rule", ["scorecard", "neighbors_kl"])
def test_frequency_weights_equal_repeated_rows(rule):
    X, y = people(120, 5)
    times = np.random.default_rng(0).integers(0, 4, len(X))
    weighted = sw.SupervisedIRT(rule=rule).fit(X, y, times, weight_kind="frequency")
    repeated = sw.SupervisedIRT(rule=rule).fit(X.loc[X.index.repeat(times)], y.repeat(times))
    assert np.allclose(weighted.decision_function(X), repeated.decision_function(X), atol=1e-6)


def test_a_model_without_its_people_predicts_and_says_what_it_lacks():
    X, y = people()
    model = sw.SupervisedIRT().fit(X, y)
    bare = copy.copy(model)
    bare.survey_ = None
    assert np.array_equal(bare.predict_proba(X), model.predict_proba(X))
    with pytest.raises(ValueError, match="include_people"):
        bare.neighbors(X)
    assert len(model.neighbors(X[:1])) == 7


@pytest.mark.parametrize(
    "settings",
    [
        {"rule": "forest"},
        {"k": 0},
        {"k": 2.5},
        {"threshold": "high"},
        {"gamma": 0},
        {"marginals": "both"},
        {"separation": -1},
        {"separation": []},
        {"separation": "tune"},
    ],
)
def test_fit_refuses_bad_arguments(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        sw.SupervisedIRT(**settings).fit(*people(50, 3))


@pytest.mark.filterwarnings("ignore:These items are too few")
def test_the_published_method_on_table_1():
    survey = sw.datasets.load("paper_synthetic")
    model = sw.SupervisedIRT.from_paper(omega=0.95, gamma=1000, k=7).fit(survey)
    assert model.separation_ == pytest.approx(0.95 * 1000**0.5)
    assert (model.rule_.name, model.rule_.k) == ("neighbors_kl", 7)
    assert list(model.informativeness().index) == ["x1", "x2"]
    assert model.item_parameters()["discrimination"]["x2"] < 0
    # All who answered alike tie, so Eq. 31 sees Table 1's 6 positives and 16 negatives.
    votes = 7 * np.array([16, 6]) / 22 * 111 / 2 / np.array([61, 50]) + 1
    assert model.rule_scores({"x1": 0, "x2": 1}).item() == pytest.approx(
        np.log(votes[1] / votes[0])
    )


def test_algorithm_2_finds_the_separation_that_reveals_an_item_off_the_trait():
    X, y = people(400, 8, separation=0.0, missing=0.0)
    X["planted"] = y ^ (np.random.default_rng(0).random(len(y)) < 0.15)
    model = sw.SupervisedIRT(direct_effects=False, rule="neighbors_ks", separation=[0.1, 30])
    assert model.fit(X, y).separation_ == 30
    assert model.informativeness().index[0] == "planted"


@pytest.mark.parametrize(
    "labels",
    [
        ["Low", "High"],
        ["Disagree", "Agree"],
        ["2", "10"],
        pd.Categorical(["stay", "quit"], ["stay", "quit"], ordered=True),
        pd.Categorical([2, 1], [2, 1], ordered=True),
    ],
)
@pytest.mark.parametrize("scoring", ["roc_auc", "neg_log_loss"])
def test_scikit_learn_scores_any_labels_alike(labels, scoring):
    X, y = people()
    labeled = pd.Series(labels).iloc[y.astype(int)].set_axis(X.index)
    plain, named = (
        cross_val_score(sw.SupervisedIRT(), X, outcome, scoring=scoring, cv=2)
        for outcome in (y, labeled)
    )
    np.testing.assert_allclose(named, plain, atol=1e-6)


def test_score_matches_rows_by_label_as_fit_does():
    X, y = (table.rename(index="p{}".format) for table in people())
    weights = pd.Series(np.linspace(1, 2, len(X)), X.index)
    model = sw.SupervisedIRT().fit(X, y)
    assert model.score(X, y[::-1], weights[::-1]) == model.score(X, y, weights)


@pytest.mark.filterwarnings("ignore:These items are too few")
@pytest.mark.parametrize("omega", [1.0, 3.0])
def test_the_published_method_keeps_the_papers_ranking_unless_eq_42_is_asked_for(omega):
    survey = sw.datasets.load("paper_synthetic")
    exact, geometric = (
        sw.SupervisedIRT.from_paper(omega, k=7, solver="newton", **changes).fit(survey)
        for changes in ({}, {"marginals": "geometric"})
    )
    assert list(exact.informativeness().index) == ["x1", "x2"]
    assert list(geometric.informativeness().index) == ["x2", "x1"]


def test_whole_weights_are_sampling_weights_unless_called_frequencies():
    X, y = people(120, 5)
    weights = np.random.default_rng(0).integers(1000, 9000, len(X))
    whole, scaled = (sw.SupervisedIRT().fit(X, y, w) for w in (weights, weights / 7777))
    assert whole.n_people_ == len(X)
    assert np.allclose(whole.predict_proba(X), scaled.predict_proba(X), atol=1e-6)
    table = X.assign(y=y, times=weights // 1000)
    counted = sw.read_survey(table, outcome="y", weight="times", weight_kind="frequency")
    assert sw.SupervisedIRT().fit(counted).n_people_ == table["times"].sum()


def test_score_follows_the_labels_when_a_survey_has_the_other_positive_outcome():
    X, y = people()
    frame = X.assign(state=np.where(y, "ill", "well"))
    ill, well = (sw.read_survey(frame, outcome="state", positive=each) for each in ("ill", "well"))
    model = sw.SupervisedIRT().fit(ill)
    assert model.score(well) == model.score(ill) > 0.7
