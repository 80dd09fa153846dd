"""Short forms: the search against brute force, its constraints, the holdout and the sheet."""

from itertools import combinations
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import sirt_widgets as sw
from sirt_core.prediction.scorecard import nearby
from sirt_core.prediction.short_forms import shortening
from sirt_core.prediction.short_forms.constraints import Constraints
from sirt_core.prediction.short_forms.search import Target, best_forms

SURVEY = sw.simulate(500, 8, "graded", separation=1.0, direct_effect_sd=0.5, missing=0.03).survey
HALVES = {"first": ["q1", "q2", "q3", "q4"], "second": ["q5", "q6", "q7", "q8"]}


@pytest.fixture(scope="module")
def result():
    return sw.shorten(SURVEY)


@given(st.integers(0, 10**6))
def test_no_allowed_swap_improves_a_form(seed):
    random = np.random.default_rng(seed)
    joint = np.corrcoef(random.normal(size=(9, 14)))

    def explained(form):
        form = list(form)
        return joint[8, form] @ np.linalg.solve(joint[np.ix_(form, form)], joint[8, form])

    def allowed(form):
        first = sum(item < 4 for item in form)
        return 0 in form and 7 not in form and first <= 3 and len(form) - first >= 2

    limits = Constraints(SURVEY.items, "q1", ["q8"], HALVES, {"first": (0, 3), "second": 2})
    assert (limits.shortest, limits.longest) == (3, 6)
    for length, form in enumerate(
        best_forms(Target(joint[:8, :8], joint[8, :8]), limits, range(3, 7)), 3
    ):
        assert len(form) == length and allowed(form)
        rivals = filter(allowed, combinations(range(8), length))
        near = [rival for rival in rivals if len(set(rival) - set(form)) <= 1]
        assert explained(form) > max(map(explained, near)) - 1e-6


def test_the_curve_ends_at_the_full_form_and_the_shortest_good_one_is_recommended(result):
    curve = result.curve
    full = sw.evaluate(sw.SupervisedIRT(), SURVEY, methods=[]).summary["auc"].item()
    assert curve["auc"][8] == result.full["auc"] == pytest.approx(full)
    assert np.allclose(curve["auc"] + curve["loss"], full)
    bound = curve["loss"] + (curve["loss_high"] - curve["loss"]) * 1.645 / 1.96
    doubtful = (curve["loss"] > 0.01) | (bound > 0.015)
    assert result.length == doubtful[doubtful].index.max() + 1 < 8
    assert np.allclose(result.frequency.sum(), curve.index)
    assert tuple(result.form().items) == curve["items"][result.length]


def test_a_ticked_set_has_the_accuracy_of_its_model_refitted_in_each_fold(result):
    items = ["q5", "q2"]
    folds = sw.evaluate(sw.SupervisedIRT(), SURVEY, methods=[]).predictions["fold"].to_numpy()
    model, areas = result.form(items=items).model(), []
    for rows in (folds == fold for fold in range(5)):
        scores = model.fit(SURVEY.select(items).take(~rows)).decision_function(SURVEY)
        areas.append(roc_auc_score(SURVEY.outcome[rows], scores[rows]))
    assert result.accuracy(items)["auc"] == pytest.approx(np.mean(areas), abs=1e-3)


@pytest.mark.parametrize("name", ["phq9", "simulated"])
def test_one_step_from_the_full_scorecard_gives_the_curve_of_refits(name, monkeypatch):
    simulated = sw.simulate(600, 8, "graded", separation=1.0, direct_effect_sd=0.5, missing=0.1)
    survey = sw.datasets.load(name) if name == "phq9" else simulated.survey
    stepped = sw.shorten(survey)
    monkeypatch.setattr(nearby, "FEWEST_PEOPLE", np.inf)
    refitted = sw.shorten(survey)
    assert 0 < (stepped.curve["auc"] - refitted.curve["auc"]).abs().max() < 0.002
    assert stepped.form().items == refitted.form().items


@pytest.mark.parametrize(("options", "n_fits"), [({}, 1), ({"seed": 1}, 6), ({"holdout": 0.3}, 6)])
def test_shorten_takes_over_the_same_folds_from_evaluate_and_no_others(options, n_fits):
    model = sw.SupervisedIRT().fit(SURVEY)
    sw.evaluate(model, methods=[])
    with patch.object(nearby.Nearby, "of", wraps=nearby.Nearby.of) as fits:
        curve = sw.shorten(model, **options).curve
    assert fits.call_count == n_fits
    pd.testing.assert_frame_equal(curve, sw.shorten(SURVEY, **options).curve, check_exact=True)


def test_a_near_duplicate_is_not_taken_with_its_twin_whatever_the_order(result):
    X, (best,) = SURVEY.responses, result.form(1).items
    X["twin"] = X[best].where(X.index % 25 > 0, 2)
    X["same"] = X[best]
    forms = sw.shorten(X, SURVEY.outcome).curve["items"]
    assert len({best, "twin", "same"} & set(forms[4])) == 1
    backward = sw.shorten(X.iloc[::-1, ::-1], SURVEY.outcome[::-1]).curve["items"]
    assert list(backward.map(set)) == list(forms.map(set))


def test_searching_again_equals_starting_again(result):
    again = result.search(keep=["q3"], drop=["q1", "q2"])
    pd.testing.assert_frame_equal(
        again.curve, sw.shorten(SURVEY, keep="q3", drop=["q2", "q1"]).curve
    )
    assert (again.frequency.loc[["q1", "q2", "q3"]].T == [0, 0, 1]).all(axis=None)


def test_a_q_matrix_gives_each_subscale_a_place():
    q = pd.DataFrame(
        {name: np.isin(SURVEY.items, own) for name, own in HALVES.items()}, SURVEY.items
    )
    curve = sw.shorten(SURVEY, subscales=q).curve
    assert curve.index[0] == 2
    assert (q.loc[list(curve["items"][2])].sum() == 1).all()


def test_lengths_between_those_tried_still_have_a_form(monkeypatch):
    monkeypatch.setattr(shortening, "EVERY_LENGTH_TO", 4)
    result = sw.shorten(SURVEY, n_folds=2)
    assert list(result.curve.index) == [1, 2, 3, 4, 6, 8]
    assert len(result.form(7)) == 7


def test_the_holdout_is_untouched_until_it_is_asked_for():
    result = sw.shorten(SURVEY, holdout=0.3)
    untouched = ~SURVEY.index.isin(result.survey.index)
    assert result.holdout_size == untouched.sum() == 150
    scores = result.form(4).model().decision_function(SURVEY.take(untouched))
    expected = roc_auc_score(SURVEY.outcome[untouched], scores)
    assert result.holdout_accuracy(result.form(4).items)["auc"] == pytest.approx(expected)
    assert len(result.form().model().survey_) == 350


def test_the_sheet_scored_by_hand_gives_the_models_risks(result):
    form = result.form(4)
    sheet, X = form.scoring_sheet(), SURVEY.responses[form.items]
    totals = sheet.totals(X).dropna().astype(int)
    X, y = X.loc[totals.index], SURVEY.outcome[totals.index]
    risks, exact = sheet.risk["risk"][totals].to_numpy(), form.model().predict_proba(X)[:, 1]
    assert np.abs(risks - exact).mean() < 0.03
    assert sheet.points["points"].groupby("item").min().eq(0).all()
    assert sheet.risk["flagged"].idxmax() == sheet.cutoff
    assert np.mean((totals >= sheet.cutoff) == y) > 0.7
    assert np.mean((totals >= sheet.cutoff) == form.model().predict(X)) > 0.9
    assert abs(sheet.rounding["loss"]) < 0.01 < form.scoring_sheet(1).rounding["loss"]


@pytest.mark.parametrize("rule", ["scorecard", "likelihood_ratio"])
def test_the_model_and_the_sheet_follow_a_chosen_cutoff(rule, tmp_path):
    def found(model):
        return 1 - model.rule_.distribution.share_up_to(model.threshold_)[1]

    full = sw.SupervisedIRT(rule=rule).fit(SURVEY)
    full.set_params(threshold=np.quantile(full.rule_scores(SURVEY)[SURVEY.outcome == 1], 0.07))
    carried = sw.shorten(full).form(4)
    assert carried.threshold is None
    assert found(carried.model()) == pytest.approx(found(full), abs=0.01)
    assert carried.scoring_sheet().sensitivity == pytest.approx(found(full), abs=0.03)

    strict = carried.cut_at(1.0)
    strict.model().save(tmp_path / "form.sirt")
    assert sw.load(tmp_path / "form.sirt").threshold_ == 1.0
    assert strict.scoring_sheet().sensitivity == pytest.approx(found(strict.model()), abs=0.04)
    assert found(strict.model()) < 0.6 < found(carried.model())


def test_noise_supports_no_shortening_and_no_form_of_it_looks_good():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.integers(2, size=(150, 40))).add_prefix("q")
    searched, picked, flattered = [], [], []
    for y in random.integers(2, size=(4, 150)):
        result = sw.shorten(X, y)
        assert result.length == 40 and "cannot support shortening" in repr(result)
        best = list(X.corrwith(pd.Series(y)).abs().nlargest(6).index)
        searched.append(result.form(6).scoring_sheet().rounding["auc_exact"])
        picked.append(result.form(items=best).scoring_sheet().rounding["auc_exact"])
        flattered.append(result.accuracy(best)["auc"])
    assert np.mean([searched, picked], axis=1).max() < 0.55 < 0.62 < np.mean(flattered)


def test_forms_from_small_pilots_keep_their_promise_on_unseen_people():
    survey = sw.datasets.load("phq9")
    losses = []
    for seed in range(10):
        pilot, rest = np.split(np.random.default_rng(seed).permutation(len(survey)), [150])
        result, unseen = sw.shorten(survey.take(pilot)), survey.take(rest)
        short, full = (
            roc_auc_score(unseen.outcome, result.form(length).model().rule_scores(unseen))
            for length in (result.length, 9)
        )
        losses.append(full - short)
        assert ("cannot support shortening" in result.verdict) == (result.length == 9)
    assert np.mean(losses) < 0.005 and np.count_nonzero(np.greater(losses, 0.01)) <= 1
    assert sw.shorten(survey).length == 3


def test_a_short_forms_model_is_evaluated_on_its_own_items(result):
    model = result.form(2).model()
    on_all, on_own = (sw.evaluate(model, data, methods=[]) for data in (SURVEY, None))
    assert on_all.items == tuple(result.form(2).items)
    assert on_all.summary.equals(on_own.summary)
    assert any("does not use them" in note for note in on_all.notes)
    other = sw.evaluate(model, SURVEY.responses.add_prefix("x"), SURVEY.outcome, methods=[])
    assert any("fitted to other items" in note for note in other.notes)


def test_wording_stays_text():
    X = SURVEY.responses.add_prefix("<script>")
    result = sw.shorten(X, SURVEY.outcome, n_folds=2)
    for shown in (result.form(), result.form().scoring_sheet()):
        assert "&lt;script&gt;" in shown._repr_html_() and "<script>" not in shown._repr_html_()


def test_an_item_on_which_one_person_differs_is_passed_over_and_breaks_nothing():
    survey = sw.read_survey(
        SURVEY.responses.assign(y=SURVEY.outcome, rare=SURVEY.index == 0), outcome="y"
    )
    result = sw.shorten(survey)
    assert "rare" not in result.form(4).items
    assert result.accuracy("rare")["auc"] == pytest.approx(0.5, abs=0.01)
    assert np.isfinite(result.form(items="rare").scoring_sheet().risk["risk"]).all()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"keep": ["q9"]}, "lacks: 'q9'"),
        ({"keep": "q1", "drop": "q1"}, "both kept and dropped"),
        ({"drop": SURVEY.items}, "Every item"),
        ({"quotas": 1}, "need subscales"),
        ({"subscales": HALVES, "quotas": 5}, "cannot be met"),
        ({"subscales": HALVES, "quotas": {"third": 1}}, "third"),
        ({"holdout": 1}, "holdout"),
        ({"max_loss": -1}, "max_loss"),
    ],
)
def test_impossible_requests_are_refused_in_words(options, words):
    with pytest.raises(ValueError, match=words):
        sw.shorten(SURVEY, **options)


def test_a_model_and_a_survey_are_taken_as_in_evaluate():
    survey = sw.simulate(200, 4, "graded", separation=1.0).survey
    short = sw.shorten(sw.SupervisedIRT(priors=False), survey)
    assert short.curve.equals(sw.shorten(survey).curve)
    assert short.form().model().priors is False


def test_the_rates_of_a_searched_form_are_those_of_new_people():
    """The cut-off is given, since tuning it is a further choice."""
    errors = []
    for seed in range(12):
        random = np.random.default_rng(seed)
        y = random.random(3200) < 0.35
        leaning = random.normal(size=(3200, 16)) + y[:, None] * np.linspace(0, 0.4, 16)
        X = pd.DataFrame(np.digitize(leaning, [-0.7, 0, 0.7])).add_prefix("q")
        form = sw.shorten(X[:200], y[:200]).form(4, threshold=-0.6)
        model, sheet = form.model(), form.scoring_sheet()
        scores = model.rule_.distribution
        assert scores.auc <= max(form.accuracy()["auc"], 0.5)
        cleared, missed = scores.share_up_to(model.threshold_)
        claimed = np.array([1 - missed + cleared, sum(sheet.expected)]) / 2
        new = X.loc[200:, form.items]
        flags = [model.predict(new), sheet.totals(new) >= sheet.cutoff]
        errors.append(claimed - [roc_auc_score(y[200:], flagged) for flagged in flags])
    assert np.abs(np.mean(errors, axis=0)).max() < 0.03
