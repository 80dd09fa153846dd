"""`evaluate` and the bootstrap: honest numbers, sound intervals, and the same in parallel."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joblib import parallel_config
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score
from threadpoolctl import threadpool_info, threadpool_limits

import sirt_widgets as sw
from shared_files import shared_data
from sirt_core.prediction import parallel
from sirt_core.prediction.bootstrap import intervals
from sirt_core.prediction.cases.cases import cases_in_file_order
from sirt_core.prediction.evaluation import baselines, lasso, methods
from sirt_core.prediction.evaluation.estimates import Judge
from sirt_core.prediction.evaluation.methods import METHODS, predict_fold
from sirt_core.prediction.rules import tuning

MODEL = sw.SupervisedIRT()
SURVEY = sw.simulate(240, 6, "graded", separation=1.0, prevalence=0.3, missing=0.05).survey


def test_the_tables_follow_from_the_predictions():
    result = sw.evaluate(MODEL, SURVEY, methods="sum_score")
    rows, own = result.predictions, result.summary.loc["scorecard"]
    assert rows.index.equals(SURVEY.index)
    assert np.array_equal(rows["outcome"], SURVEY.outcome)
    areas = [roc_auc_score(fold["outcome"], fold["scorecard"]) for _, fold in rows.groupby("fold")]
    assert own["auc"] == pytest.approx(np.mean(areas), abs=2e-3)
    assert own["brier"] == pytest.approx(brier_score_loss(rows["outcome"], rows["scorecard"]))
    assert own["f_score"] == pytest.approx(2 / (1 / own["sensitivity"] + 1 / own["specificity"]))
    assert result.differences["auc"].item() == pytest.approx(result.summary["auc"].diff().iloc[1])
    bins = result.calibration.loc["scorecard"]
    assert bins["people"] @ bins["observed"] == pytest.approx(rows["outcome"].sum())
    assert "not F1" in repr(result) and "sum_score" in result._repr_html_()

    held_out = rows["fold"].to_numpy() == 0
    refit = sw.SupervisedIRT().fit(SURVEY.take(~held_out))
    assert np.allclose(refit.predict_proba(SURVEY)[held_out, 1], rows["scorecard"][held_out])


def test_no_method_sees_the_outcomes_of_its_held_out_rows():
    cases = cases_in_file_order(SURVEY.take(np.arange(100)), SURVEY.questions)
    held_out = np.arange(100) < 30
    before = predict_fold(MODEL, METHODS, cases, held_out, held_out)
    cases.classes[held_out] ^= 1
    after = predict_fold(MODEL, METHODS, cases, held_out, held_out)
    assert np.array_equal(before.chances, after.chances)
    assert np.array_equal(before.predicted, after.predicted)
    assert all(roc_auc_score(1 - cases.classes[:30], row) > 0.55 for row in before.scores)


def test_shuffled_outcomes_give_chance():
    survey = sw.simulate(600, 30).survey
    outcome = np.random.default_rng(0).integers(2, size=600)
    result = sw.evaluate(MODEL, survey, outcome, n_folds=3)
    assert np.allclose(result.summary[["auc", "f_score"]], 0.5, atol=0.07)
    assert "cannot be told from chance" in repr(result)
    assert np.allclose(sw.shorten(survey, outcome, n_folds=3).curve["auc"], 0.5, atol=0.07)


@pytest.mark.parametrize("person", ["who", None])
def test_a_persons_rows_and_unexplained_copies_stay_in_one_fold(person):
    outcome = np.random.default_rng(1).integers(2, size=100)
    table = sw.simulate(100, 20).survey.responses.assign(y=outcome, who=np.arange(100))
    table = pd.concat([table] * 3, ignore_index=True)
    survey = sw.read_survey(
        table if person else table.drop(columns="who"), outcome="y", person=person
    )
    result = sw.evaluate(MODEL, survey, methods="euclidean_knn")
    assert (result.predictions.groupby(table["who"])["fold"].nunique() == 1).all()
    assert (result.summary["auc_low"] < 0.5).all()
    assert "kept together" in result.notes[0]


@pytest.mark.parametrize(("name", "copies"), [("diabetes_symptoms", True), ("nhanes_phq9", False)])
def test_copies_are_told_from_chance_repeats_in_real_data(name, copies):
    table = shared_data(name)
    notes = sw.evaluate(MODEL, table.drop(columns="outcome"), table["outcome"], methods=[]).notes
    assert any("copies" in note for note in notes) == copies


def test_row_and_column_order_change_nothing():
    names = ["sum_score", "euclidean_knn"]
    X, y = SURVEY.responses, SURVEY.outcome
    turned = X.assign(q1=4 - X["q1"]).iloc[::-1, ::-1].reset_index(drop=True)
    pd.testing.assert_frame_equal(
        sw.evaluate(MODEL, X, y, methods=names).summary,
        sw.evaluate(MODEL, turned, y.to_numpy()[::-1], methods=names).summary,
    )


def test_standard_errors_match_the_spread_over_samples():
    cases = cases_in_file_order(SURVEY, SURVEY.questions)
    judge, random = Judge(cases, list(cases.folds(3))), np.random.default_rng(0)
    draws = []
    for _ in range(300):
        scores = random.normal(cases.classes)
        draws.append([judge.auc(scores), *judge.decisions(scores > 0.5).values()])
    for estimates in zip(*draws, strict=True):
        claimed = np.sqrt(np.mean([estimate.variance for estimate in estimates]))
        assert claimed == pytest.approx(np.std([each.value for each in estimates]), rel=0.12)


def test_the_l1_path_matches_scikit_learn():
    random = np.random.default_rng(0)
    features = random.normal(size=(300, 8))
    classes = (features[:, 0] + random.logistic(size=300) > 0).astype(np.int8)
    weights = 150 / np.bincount(classes)[classes]
    path = lasso.l1_path(np.insert(features, 0, 1, axis=1), classes, weights / 300, [1.0, 0.1])
    strongest = np.abs((weights * (classes - 0.5)) @ features).max()
    peer = LogisticRegression(C=10 / strongest, l1_ratio=1, solver="saga", tol=1e-8, max_iter=999)
    if peer.get_params().get("penalty") == "l2":  # Before 1.8, l1_ratio alone is ignored.
        peer.set_params(penalty="elasticnet")
    assert np.allclose(path[0, 1:], 0, atol=5e-3)
    assert np.allclose(path[1, 1:], peer.fit(features, classes, weights).coef_, atol=5e-3)


@given(st.integers(0, 10**6), st.sampled_from([12, 200]))
def test_the_l1_path_is_optimal_with_copied_items_and_more_items_than_people(seed, n_people):
    random = np.random.default_rng(seed)
    features = random.normal(size=(n_people, 20)) + random.normal(size=(n_people, 1))
    classes = (np.arange(n_people) % 2).astype(np.int8)
    features = np.column_stack([np.ones(n_people), features + classes[:, None], features[:, :2]])
    features[:, -1] = features[:, 1]
    shares = np.array(baselines.PENALTIES)
    path = lasso.l1_path(features, classes, np.full(n_people, 1 / n_people), shares)
    strongest = np.abs((classes - 0.5) @ features).max()
    slopes = (classes - expit(path @ features.T)) @ features[:, 1:] / strongest
    held = np.where(path[:, 1:], np.sign(path[:, 1:]), (slopes / shares[:, None]).clip(-1, 1))
    assert np.allclose(slopes, held * shares[:, None], atol=0.005)


def test_bad_requests_are_refused_in_words():
    with pytest.raises(ValueError, match="methods must be"):
        sw.evaluate(MODEL, SURVEY, methods=["forest"])
    with pytest.raises(ValueError, match="n_folds"):
        sw.evaluate(MODEL, SURVEY, n_folds=1)
    with pytest.raises(ValueError, match="Pass the survey"):
        sw.evaluate(MODEL)
    with pytest.raises(TypeError, match="SupervisedIRT"):
        sw.evaluate(SURVEY)
    with pytest.raises(ValueError, match="too few people"):
        sw.evaluate(MODEL, SURVEY, np.arange(240) == 0)


def test_the_rankings_intervals_pin_a_planted_item_and_have_the_binomial_width():
    X, y = SURVEY.responses, SURVEY.outcome
    planted = y ^ (np.random.default_rng(0).random(240) < 0.1)
    model = sw.SupervisedIRT().fit(X.assign(planted=planted, constant=1), y)
    table = model.informativeness_intervals(60)
    assert np.allclose(table[["ks", "kl"]], model.informativeness()[["ks", "kl"]])
    assert table.filter(like="ks_rank").loc["planted"].tolist() == [1, 1, 1]
    assert table.loc["constant", ["ks_high", "ks_rank_low"]].tolist() == [0, 8]
    binomial = np.sqrt((planted.groupby(y).var() / y.value_counts()).sum())
    width = table.loc["planted", "ks_high"] - table.loc["planted", "ks_low"]
    assert width == pytest.approx(2 * 1.96 * binomial, rel=0.3)


def resampler(survey, **settings):
    model = sw.SupervisedIRT(**settings).fit(survey)
    return intervals.Resampler(model, model._predictor().grouped[0], seed=0)


@pytest.mark.parametrize("settings", [{}, {"item_model": "1pl", "separation": 0.5}])
def test_one_step_reproduces_the_refits_of_a_large_sample(settings):
    draws = resampler(
        sw.simulate(3000, 15, "graded", separation=1.0, missing=0.05).survey, **settings
    )
    quick = draws.stepped(draws.sound_steps(), range(20, 35))[0]
    exact = draws.refitted(range(20, 35))[0]
    assert ((quick - exact).std(axis=0) < 0.2 * exact.std(axis=0)).all()
    assert np.allclose(quick.std(axis=0), exact.std(axis=0), rtol=0.1)


def test_resamples_are_refitted_where_one_step_is_not_enough():
    assert resampler(SURVEY).sound_steps() is None
    sparse = sw.simulate(2000, 12, separation=1.0, missing=0.7).survey
    assert resampler(sparse, item_model="1pl").sound_steps() is None
    assert resampler(sw.simulate(3000, 2, separation=1.0).survey).sound_steps() is None
    guessed = sw.simulate(3000, 15, "3pl", separation=1.0).survey
    assert resampler(guessed, item_model="3pl").sound_steps() is None
    table = shared_data("nhanes_disability")
    assert resampler(sw.read_survey(table, outcome="outcome")).sound_steps() is not None


def test_a_step_survives_the_loss_of_a_rare_answer_or_item():
    survey = sw.simulate(1000, 8, "graded", separation=1.0).survey
    X = survey.responses.assign(rare=np.arange(1000) == 0, y=survey.outcome)
    X["q1"] = (2 * X["q1"]).mask(X.index == 1, 3)
    model = sw.SupervisedIRT().fit(sw.read_survey(X, outcome="y"))
    cases = model._predictor().grouped[0]
    weights = np.array([cases.rows != 0, cases.rows != 1], float)
    without_item, (parameters, observed) = intervals.Linearized(model, cases).fits(weights)
    assert without_item is None
    assert np.allclose(
        model._sizes(parameters, observed)[0],
        model.informativeness()["ks"][X.columns[:-1]],
        atol=0.01,
    )


def test_tuning_holds_out_as_few_folds_as_it_needs_and_keeps_the_prevalence():
    cases = cases_in_file_order(SURVEY, SURVEY.questions)
    tuner, seen = tuning.Tuner(MODEL, cases), []

    def score(fold, training, answers):
        seen.append(len(training) + len(answers))
        return baselines.sum_scores(training, answers)

    tuned = tuner.choose(score, [0], False, enough=cases.classes.sum() * 0.7)
    assert seen == [240, 240] and len(tuned.cases) == 96
    assert np.allclose(tuned.cases.class_sizes, cases.class_sizes)


def test_compared_neighbors_are_judged_on_a_sample_and_the_own_rule_on_everyone(monkeypatch):
    model = sw.SupervisedIRT(rule="neighbors_ks")
    whole = sw.evaluate(model, SURVEY, methods="euclidean_knn", n_folds=2)
    monkeypatch.setattr(methods, "MOST_JUDGED", 120)
    result = sw.evaluate(model, SURVEY, methods="euclidean_knn", n_folds=2)
    pd.testing.assert_series_equal(result.summary.iloc[0], whole.summary.iloc[0])
    rows = result.predictions.dropna()
    pd.testing.assert_frame_equal(rows, whole.predictions.loc[rows.index])
    assert rows["outcome"].value_counts().tolist() == [60, 60]
    weights = rows["outcome"].map(SURVEY.outcome.value_counts())
    briers = [
        brier_score_loss(rows["outcome"], rows[name], sample_weight=weights)
        for name in result.summary.index
    ]
    assert result.differences["brier"].item() == pytest.approx(briers[1] - briers[0])
    assert "sample of 120 held-out rows: euclidean_knn" in repr(result)


@pytest.mark.parametrize(("prevalence", "n_folds"), [(0.5, 1), (0.05, 5)])
def test_costly_methods_are_judged_in_as_few_folds_as_hold_the_rarer_class(
    prevalence, n_folds, monkeypatch
):
    survey = sw.simulate(1000, 6, separation=1.5, prevalence=prevalence).survey
    names = ["ridge_logistic", "likelihood_ratio", "boosted_trees"]
    whole = sw.evaluate(MODEL, survey, methods=names)
    monkeypatch.setattr(methods, "MOST_JUDGED", 150)
    result = sw.evaluate(MODEL, survey, methods=names)
    pd.testing.assert_frame_equal(result.summary[:2], whole.summary[:2])
    rows = result.predictions.dropna()
    pd.testing.assert_frame_equal(rows, whole.predictions.loc[rows.index])
    assert rows["fold"].nunique() == n_folds and len(rows) == 150
    assert whole.summary["auc"].between(*result.summary[["auc_low", "auc_high"]].T.values).all()
    assert "held-out rows: likelihood_ratio and boosted_trees" in repr(result)


def test_progress_is_reported_can_cancel_and_leaves_no_output(capsys):
    calls = []
    sw.evaluate(MODEL, SURVEY, methods=[], progress=lambda *step: calls.append(step))
    assert calls == [(done, 5) for done in range(6)]
    with pytest.raises(ZeroDivisionError):
        sw.shorten(SURVEY, progress=lambda done, total: 1 / (done - 2))
    assert parallel.run(abs, [-1], 1, "Short", True, None) == [1]
    assert capsys.readouterr() == ("", "")


def test_workers_use_one_thread_each():
    def threads(_):
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2), parallel_config("threading"):
        assert parallel.run(threads, range(4), 4, "", False, 2) == [{1}] * 4
        assert threads(None) == {2}


def test_a_dask_cluster_gives_the_serial_results():
    from distributed import Client, LocalCluster

    model = sw.SupervisedIRT().fit(SURVEY)
    large = sw.SupervisedIRT().fit(
        sw.simulate(3000, 15, "graded", separation=1.0, missing=0.05).survey
    )

    def tables(n_jobs):
        return [
            sw.evaluate(model, methods="neighbors_ks", n_folds=2, n_jobs=n_jobs).summary,
            sw.shorten(model, n_folds=2, n_jobs=n_jobs).curve,
            model.informativeness_intervals(10, n_jobs=n_jobs),
            large.informativeness_intervals(40, n_jobs=n_jobs),
        ]

    local = {"host": "127.0.0.1", "dashboard_address": None, "processes": False, "protocol": "tcp"}
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster,
        Client(cluster) as client,
        parallel_config("dask"),
    ):
        parallel = tables(-1)
        assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > 2
    for theirs, ours in zip(parallel, tables(1), strict=True):
        pd.testing.assert_frame_equal(theirs, ours)


@pytest.mark.parametrize("leaks", [False, True])
def test_a_copy_of_the_outcome_is_named_beside_the_accuracy(leaks):
    y = SURVEY.outcome
    X = SURVEY.responses.assign(gone=1 - y) if leaks else SURVEY.responses
    for result in (sw.evaluate(MODEL, X, y, methods=[]), sw.shorten(X, y)):
        assert ("gone gives the outcome away" in repr(result)) == leaks


def test_the_user_is_told_when_trees_find_what_points_cannot():
    X = sw.simulate(600, 6).survey.responses
    flips = np.random.default_rng(0).random(600) < 0.15
    result = sw.evaluate(
        MODEL, X, (X["q1"] != X["q2"]) ^ flips, methods=["ridge_logistic", "boosted_trees"]
    )
    assert result.verdicts["boosted_trees"] == "better" != result.verdicts["ridge_logistic"]
    trees = result.summary["auc"]["boosted_trees"]
    assert trees > 0.8 and f"Boosted trees ({trees:.3f})" in repr(result)


def test_ridge_regression_ranks_people_as_scikit_learns_does():
    survey = sw.simulate(1500, 10, "graded", separation=1.0).survey
    X, cases = survey.responses, cases_in_file_order(survey, survey.questions)
    standard = (X - X.mean()) / X.std(ddof=0)
    ours = baselines.ridge_odds(cases, cases.answers)
    peers = (LogisticRegression(C=C).fit(standard, survey.outcome) for C in np.logspace(-3, 0, 31))
    assert min(np.abs(peer.decision_function(standard) - ours).max() for peer in peers) < 0.03


def test_whole_sampling_weights_add_no_people_and_no_certainty():
    random = np.random.default_rng(0)
    outcome, weights = random.permutation(SURVEY.outcome), random.integers(1_000, 90_000, 240)
    plain, weighted = (sw.evaluate(MODEL, SURVEY, outcome, w, methods=[]) for w in (None, weights))
    widths = [(each.summary.auc_high - each.summary.auc_low).item() for each in (plain, weighted)]
    assert weighted.n_people == 240 and 1 < widths[1] / widths[0] < 1.5
    assert sw.shorten(SURVEY, outcome, weights, holdout=0.25).holdout_size == 60
    counted = sw.evaluate(MODEL, SURVEY, None, np.full(240, 2), weight_kind="frequency", methods=[])
    assert counted.n_people == 480


def test_the_intervals_of_unrelated_items_reach_zero():
    survey = sw.simulate(300, 4, "graded", separation=1.5).survey
    noise = pd.DataFrame(np.random.default_rng(0).integers(3, size=(300, 8))).add_prefix("noise")
    model = sw.SupervisedIRT().fit(survey.responses.join(noise), survey.outcome)
    lows = model.informativeness_intervals(60)[["ks_low", "kl_low"]]
    assert ((lows.loc[noise.columns] == 0).sum() >= 7).all()
    assert (lows.loc[survey.items] > 0).all(axis=None)


def test_a_fold_predicts_people_with_gaps_as_a_model_of_its_training_rows_does():
    X, y = SURVEY.responses, SURVEY.outcome
    X.iloc[:8, 1:] = np.nan
    model = sw.SupervisedIRT(rule="likelihood_ratio")
    rows = sw.evaluate(model, X, y, methods=[], n_folds=2).predictions
    held_out = rows["fold"] == 0
    chances = model.fit(X[~held_out], y[~held_out]).predict_proba(X[held_out])[:, 1]
    assert np.abs(chances - rows["likelihood_ratio"][held_out]).max() < 0.03


def test_noise_stays_noise_on_every_path_when_an_id_repeats():
    random = np.random.default_rng(0)
    people = pd.DataFrame(random.integers(4, size=(120, 15))).add_prefix("q")
    table = pd.concat([people] * 4, ignore_index=True)
    table = table.mask(random.random(table.shape) < 0.15, random.integers(4, size=table.shape))
    table["respondent_id"] = [f"P{number % 120:03}" for number in range(480)]
    y = pd.Series(np.tile(random.integers(2, size=120), 4), name="y")
    model = sw.SupervisedIRT(rule="neighbors_ks").fit(sw.read_survey(table.join(y), outcome="y"))
    result = sw.evaluate(model, methods=["scorecard", "boosted_trees"], n_folds=3)
    found = sw.shorten(table, y, holdout=0.25, n_folds=3)
    assert (result.n_rows, result.n_people) == (480, 120)
    assert max(*result.summary["auc"], *found.curve["auc"], model.rule_.distribution.auc) < 0.62
    assert table["respondent_id"][found.survey.index].nunique() == 90
    near = model.neighbors(model.survey_.take(slice(20)))["row"]
    assert (near % 120 != near.index.get_level_values("person")).all()
