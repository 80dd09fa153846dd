"""Answers on a scale that nobody in the sample gave, in every model that codes new answers."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import sirt_widgets as sw
from sirt_core.prediction.rules.rule import RULES
from sirt_core.survey.cells.values import parse
from sirt_core.survey.coding.recoding import UnusableAnswersWarning
from sirt_core.survey.coding.whole_scales import with_listed
from sirt_core.survey.inputs import as_survey, encode

pytestmark = pytest.mark.filterwarnings("error")
SURVEY = sw.simulate(300, 5, "graded", n_answers=4, separation=1.5).survey
# Nobody gives the top answer to q1, or the second to q2.
X = SURVEY.responses.replace({"q1": {3: 1, 2: 1}, "q2": {1: 0}})
X.loc[SURVEY.responses.sum(axis=1).nlargest(8).index, "q1"] = 2
OFTEN = ["Never", "Sometimes", "Often", "Always"]


def varying(item, answers):
    return pd.DataFrame(dict.fromkeys(X, 1) | {item: answers})


def scale(frame, item):
    return {q.name: q.whole().codes for q in as_survey(frame).questions}[item]


@pytest.mark.parametrize("rule", RULES)
def test_an_unseen_answer_has_the_risk_of_the_nearest(rule):
    model = sw.SupervisedIRT(rule=rule).fit(X.assign(q2=SURVEY.responses["q2"]), SURVEY.outcome)
    risks = model.predict_proba(varying("q1", range(4)))[:, 1]
    assert risks[3] == risks[2] != risks[0]


def test_it_is_so_for_the_trait_and_for_skills():
    new = varying("q1", [3, 2, 0]).assign(q2=[1, 2, 2])
    skills = sw.QMatrixModel({"skill": list(X)}).fit(X).skill_scores(new)
    for scores in (sw.IRT().fit(X).trait_scores(new), skills):
        assert scores.iloc[0, 0] == scores.iloc[1, 0] > scores.iloc[2, 0]


@pytest.mark.parametrize("code", [99, -1, 4, 9, 1.5])
def test_a_number_off_the_scale_stays_missing(code):
    with pytest.warns(UnusableAnswersWarning, match="q1"):
        assert encode(varying("q1", [code]), as_survey(X).questions)[0][0, 0] == -1


@pytest.mark.parametrize("worded", [False, True])
@pytest.mark.parametrize("reverse", [[], ["q1", "q2"]])
def test_reversed_and_worded_items_take_unseen_answers_too(worded, reverse):
    def shown(frame):
        return frame.map(lambda code: OFTEN[int(code)]) if worded else frame

    survey = sw.read_survey(shown(X).assign(y=SURVEY.outcome), outcome="y", reverse=reverse)
    questions = as_survey(survey).questions
    top, second = (
        encode(shown(varying(item, range(4))), questions)[0][:, column].tolist()
        for column, item in enumerate(["q1", "q2"])
    )
    assert top == ([2, 1, 0, 0] if reverse else [0, 1, 2, 2])
    assert second == ([2, 1, 1, 0] if reverse else [0, 1, 1, 2])


def test_a_short_form_keeps_the_scale_and_has_a_line_for_each_answer(tmp_path):
    form = sw.shorten(X, SURVEY.outcome).form(items=["q1"])
    points = form.scoring_sheet().points["points"]["q1"]
    assert list(points.index) == ["0", "1", "2", "3"]
    assert points["3"] == points["2"] > points["0"]
    form.model().save(tmp_path / "form.sirt")
    risks = sw.load(tmp_path / "form.sirt").predict_proba(pd.DataFrame({"q1": [2, 3]}))
    assert risks[0, 1] == risks[1, 1]


def test_small_samples_of_the_phq9_know_the_whole_scale():
    survey, lacking = sw.datasets.load("phq9"), 0
    for first in range(0, 2000, 100):
        questions = as_survey(survey.responses[first : first + 100]).questions
        lacking += any(len(question.codes) < 4 for question in questions)
        assert all(q.whole().codes == (0, 1, 2, 3) for q in questions if len(q.codes) > 1)
    assert lacking > 10


def test_a_question_with_a_scale_of_its_own_keeps_it():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {f"five{n}": random.integers(1, 6, 200) for n in range(3)}
        | {f"seven{n}": random.integers(1, 8, 200) for n in range(3)}
        | {f"ten{n}": random.integers(0, 11, 200) for n in range(4)}
        | {"yes": random.integers(1, 3, 200), "rare": 1 + (random.random(200) < 0.03)}
    )
    for item, top in {"five0": 5, "seven0": 7, "yes": 2}.items():
        assert scale(frame, item) == tuple(range(1, top + 1))
    assert max(scale(frame, "rare")) <= 5


def test_a_five_point_scale_among_six_point_ones_is_reversed_about_its_own_ends():
    table = sw.datasets.load("bfi").responses.dropna().head(200)
    names = list(table.filter(like="A"))
    table[names] = table[names].clip(upper=5)
    by_hand = table[names].assign(A1=6 - table["A1"]).sum(axis=1)
    survey = sw.read_survey(table)
    for options in ({}, {"ends": (1, 5)}):
        found = sw.item_analysis(survey, {"a": names}, reverse="A1", **options)
        np.testing.assert_allclose(found.scores["a"], by_hand)
    assert scale(survey.take(slice(12)), "A1") == (1, 2, 3, 4, 5)


def test_a_borrowed_end_is_noted_and_a_listed_scale_borrows_none():
    guessed = sw.read_survey(X, reverse="q1")
    assert "Took 'q1_r' to have the longer scale" in guessed.notes[0]
    assert "2, 1 and 0 became 1, 2 and 3" in guessed.notes[-1]
    assert set(guessed.responses["q1_r"]) == {1, 2, 3}
    assert scale(sw.read_survey(X, order={"q1": [0, 1, 2]}), "q1") == (0, 1, 2)


def sliders(n_people, seed):
    random = np.random.default_rng(seed)
    y = random.random(n_people) < 0.3
    values = 42 + 14 * (random.normal(size=(n_people, 1)) + 1.2 * y[:, None])
    values = np.rint(values + random.normal(0, 14, (n_people, 6))).clip(0, 100)
    return pd.DataFrame(values).add_prefix("slider"), y


@pytest.fixture(scope="module")
def slider_model():
    return sw.SupervisedIRT().fit(*sliders(400, 0))


def test_a_slider_loses_no_new_answer(slider_model):
    X, y = sliders(3000, 1)
    X.iloc[0] = [0, 100, 99, 37.5, 1, 77]
    assert slider_model.encode(X)[0].min() >= 0
    best = roc_auc_score(y, X.sum(axis=1))
    for scores in (slider_model.decision_function(X), slider_model.scoring_sheet().totals(X)):
        assert roc_auc_score(y, scores) > best - 0.02
    with pytest.warns(UnusableAnswersWarning):
        assert slider_model.encode(X[:2].assign(slider0=[-1, 999]))[0][:, 0].tolist() == [-1, -1]


def test_a_sliders_lines_are_a_few_bands_from_0_to_100(slider_model):
    sheet = slider_model.scoring_sheet()
    lines = sheet.points["points"]["slider0"].drop("(no answer)", errors="ignore")
    ends = [[int(end) for end in band.split(" to ")] for band in lines.index]
    assert [n for band in ends for n in range(band[0], band[-1] + 1)] == list(range(101))
    assert len(lines) <= 20
    rows = pd.DataFrame({q.name: 50 for q in slider_model.questions_} | {"slider0": range(101)})
    rises = sheet.totals(rows).diff().dropna()
    assert rises[rises != 0].index.tolist() == [band[0] for band in ends[1:]]


@pytest.mark.filterwarnings("ignore:.*set aside")
def test_a_question_that_all_answered_alike_is_on_the_sheet_with_its_whole_scale():
    model = sw.SupervisedIRT().fit(X.assign(q3=0), SURVEY.outcome)
    sheet = model.scoring_sheet()
    assert sheet.points["points"]["q3"][:4].to_dict() == dict.fromkeys("0123", 0)
    assert np.mean((sheet.totals(X) >= sheet.cutoff) == model.predict(X)) > 0.95


@pytest.mark.parametrize("reverse", [[], ["q1"]])
def test_listed_answers_are_on_the_scale_but_for_missing_codes(reverse):
    labels = {0: "Calm", 1: "Tense", 2: "Afraid", 3: "Panicked"}
    [question] = sw.read_survey(X[["q1"]], labels=labels, reverse=reverse).questions
    listed = [parse(f"{code}. {label}") for code, label in (labels | {4: "Other"}).items()]
    listed += [parse("9. No sabe"), parse("5. Don't know")]
    question = with_listed(question, listed, [parse(4)])
    assert [(label, number) for _, label, number in question.unused] == [("Panicked", 3)]
    places = encode(pd.DataFrame({"q1": ["Panicked", 3, "Afraid"]}), [question])[0]
    assert places.ravel().tolist() == [0 if reverse else 2] * 3


def test_a_number_that_was_read_as_missing_stays_missing():
    table = SURVEY.responses.assign(slider=np.arange(300) % 101)
    codes = {"q1": [3], "q2": [1], "slider": [99]}
    survey = as_survey(sw.read_survey(table, missing=codes))
    with pytest.warns(UnusableAnswersWarning):
        np.testing.assert_array_equal(encode(table, survey.questions)[0], survey.answers)


def test_the_reader_keeps_the_answers_of_an_order_that_nobody_gave():
    moods = ["Calm", "Tense", "Afraid", "Panicked"]
    table = X[["q1"]].map(lambda code: moods[int(code)])
    ordered = table.astype(pd.CategoricalDtype(moods, ordered=True))
    for survey in (sw.read_survey(table, order=moods), sw.read_survey(ordered)):
        places = encode(pd.DataFrame({"q1": moods}), survey.questions)[0]
        assert places.ravel().tolist() == [0, 1, 2, 2]


def test_a_lone_question_does_not_take_the_scale_of_another():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(1, 4, (300, 5)), columns=[*"abcde"])
    table["views"] = random.choice(7, 300, p=[0.05, 0.1, 0.15, 0.4, 0.15, 0.1, 0.05]) + 1
    table["work"] = random.integers(1, 9, 300)
    assert sw.read_survey(table).questions[-2].ends == (1, 7)
