"""What shows only when columns are seen together: totals, codes for no answer, and scales' ends."""

import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shared_files import shared_data
from sirt_core.survey.inputs import as_survey
from sirt_widgets import read_survey

SEEDS = st.integers(0, 999)
QUICK = settings(max_examples=15, derandomize=True, deadline=None)


def answers(seed=0, people=200, items=8, points=5):
    """From 1, on one trait, with every third item keyed the other way."""
    random = np.random.default_rng(seed)
    signs = np.where(np.arange(items) % 3 == 2, -1, 1)
    leaning = random.normal(size=(people, 1)) * signs + random.normal(size=(people, items))
    leaning += random.uniform(-0.5, 0.5, items)
    codes = np.digitize(leaning, np.linspace(-2.4, 2.4, points + 1)[1:-1]) + 1
    return pd.DataFrame(codes).add_prefix("q")


def some(frame, share, seed=0):
    return np.random.default_rng(seed).random(frame.shape) < share


def as_spss(tmp_path, frame, **about):
    pyreadstat.write_sav(frame, str(tmp_path / "survey.sav"), **about)
    return tmp_path / "survey.sav"


DERIVED = {
    "sum": lambda x: x.sum(axis=1),
    "mean": lambda x: x.mean(axis=1).round(2),
    "percent": lambda x: (100 * x.mean(axis=1)).round(),
    "subscale with a reversed item": lambda x: x["q0"] + x["q3"] + 1 - x["q5"],
    "weighted marks": lambda x: 2 * x["q0"] + x["q1"] + 0.5 * x["q2"],
    "pass": lambda x: np.where(x.sum(axis=1) >= 4, "Pass", "Fail"),
    "grade": lambda x: 5 - x.sum(axis=1) // 2,
}


@pytest.mark.parametrize("kind", DERIVED)
@given(seed=SEEDS)
@QUICK
def test_a_function_of_the_items_is_no_item(kind, seed):
    marks = answers(seed, points=2) - 1
    assert read_survey(marks.assign(Ergebnis=DERIVED[kind](marks))).items == list(marks)


@given(SEEDS)
@QUICK
def test_a_total_that_counts_gaps_as_nothing(seed):
    marks = (answers(seed, people=80, points=2) - 1).pipe(lambda x: x.mask(some(x, 0.05, seed)))
    assert as_survey(marks.assign(nota=marks.sum(axis=1))).items == list(marks)


def test_a_mean_of_two_items_is_no_item_with_imputed_halves():
    frame = answers()
    close = frame.assign(q1=frame["q0"].mask(some(frame, 0.3)[:, 0], frame["q1"]))
    close.loc[0, "q7"] = None
    more = close.fillna(close.mean()).assign(ego=close[["q0", "q1"]].mean(axis=1))
    assert read_survey(more).items == list(frame)


def test_a_band_of_a_long_total_is_no_item_unless_asked_for():
    frame = answers()
    total = frame[["q0", "q1", "q3", "q4"]].sum(axis=1)
    more = frame.assign(puntos=total, nivel=np.where(total > 14, "Severe", "Mild"))
    assert read_survey(more).items == list(frame)
    assert read_survey(more, include="nivel").items == [*frame, "nivel"]


@given(SEEDS, st.sampled_from([25, 60, 400]))
@QUICK
def test_questions_on_scales_of_several_lengths_all_stay(seed, people):
    parts = [answers(seed, people, 12, n).iloc[:, at::3] for at, n in enumerate((2, 5, 9))]
    assert len(read_survey(pd.concat(parts, axis=1)).items) == 12


def test_a_file_that_holds_a_question_twice():
    frame = answers()
    text = frame.assign(q2_umgepolt=6 - frame["q2"], q3_hoch=frame["q3"] > 3).to_csv(index=False)
    assert read_survey(io.StringIO(text)).items == list(frame)


@pytest.mark.parametrize("statistic", ["mean", "sum", "std", ["mean", "median", "count"]])
def test_rows_of_statistics_under_the_table_in_any_language(statistic):
    frame = answers()
    rows = frame.agg([statistic] if isinstance(statistic, str) else statistic).round(2)
    text = pd.concat([frame, rows.rename(index=lambda _: "Durchschnitt")]).to_csv()
    np.testing.assert_array_equal(read_survey(io.StringIO(text)).responses, frame)


@given(SEEDS, st.sampled_from([2, 5, 7]))
@QUICK
def test_zero_for_no_answer_is_missing(seed, points):
    frame = answers(seed, 400, 12, points)
    skipped = some(frame, 0.03, seed)
    survey = as_survey(frame.mask(skipped, 0))
    np.testing.assert_array_equal(survey.responses, frame.mask(skipped))


@given(SEEDS, st.sampled_from([30, 60, 400]), st.sampled_from([3, 5, 11]))
@settings(QUICK, max_examples=60)
def test_a_true_zero_stays(seed, people, points):
    frame = answers(seed, people, 8, points) - 1
    assert not (as_survey(frame).responses.isna() & (frame == 0)).any(axis=None)


@pytest.mark.parametrize(
    "name", ["bfi", "bfi2", "nonvoters", "promis_anxiety", "science", "nhanes_phq9", "ecpe"]
)
def test_no_real_scale_loses_an_answer_from_whichever_end_it_is_counted(name):
    data = shared_data(name).rename(columns=str.lower)
    data = data.drop(columns=["outcome", "gender", "age", "educ", "education"], errors="ignore")
    for frame in (data - data.min(axis=None), data.max(axis=None) - data):
        for rows in (frame, frame.head(150)):
            np.testing.assert_array_equal(read_survey(rows).responses, rows)


def test_where_the_data_cannot_tell_the_note_has_the_column_and_the_argument():
    frame = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (100, 4))).add_prefix("q")
    frame.loc[7, "q2"] = 0
    survey = as_survey(frame)
    assert survey.responses.loc[7, "q2"] == 0
    assert "missing={'q2': [0]}" in survey.notes[0]


def test_zero_for_no_answer_is_no_class_of_the_outcome():
    frame = answers(0, 400, 12)
    frame = frame.mask(some(frame, 0.03), 0)
    survey = read_survey(frame, "q0", cut=4)
    assert survey.outcome.isna().tolist() == (frame["q0"] == 0).tolist()


def test_negative_codes_beside_an_index_that_has_negative_values():
    frame = pd.concat(
        [answers(points=4), answers(1, items=2, points=3).add_suffix("b") - 1], axis=1
    )
    coded = frame.mask(some(frame, 0.03), -1).mask(some(frame, 0.02, 1), -2)
    index = answers(2)["q0"] - 3
    survey = read_survey(coded.assign(autonomy=index))
    np.testing.assert_array_equal(survey.responses, coded.where(coded >= 0).assign(last=index))


GERMAN = {1: "gar nicht", 2: "kaum", 3: "teils", 4: "ziemlich", 5: "sehr"}


@pytest.mark.parametrize("code", [0, 6, 8, -1, 98])
def test_a_labeled_code_for_no_answer_in_any_language(tmp_path, code):
    frame = answers(0, 400)
    skipped = some(frame, 0.08)
    labels = dict.fromkeys(frame, GERMAN | {code: "weiß nicht"})
    file = as_spss(tmp_path, frame.mask(skipped, code), variable_value_labels=labels)
    np.testing.assert_array_equal(read_survey(file).responses, frame.mask(skipped))


@pytest.mark.parametrize(
    "labels",
    [GERMAN | {6: "mehr", 7: "noch mehr", 8: "fast ganz", 9: "ganz"}, {1: "nie", 9: "oft"}],
)
def test_the_labels_show_that_a_lone_nine_is_on_the_scale(tmp_path, labels):
    frame = answers().assign(q0=lambda x: x["q0"].replace(5, 9))
    file = as_spss(tmp_path, frame, variable_value_labels={"q0": labels})
    assert read_survey(file, include="q0").questions[0].codes == (1, 2, 3, 4, 9)


def test_a_block_that_spss_calls_nominal_by_default_is_a_scale(tmp_path):
    frame = answers()
    levels = dict.fromkeys(frame, "nominal") | {"q0": "ordinal"}
    file = as_spss(tmp_path, frame, variable_measure=levels)
    assert read_survey(file).items == list(frame)


def test_first_and_second_choices_from_a_list_have_no_order(tmp_path):
    ranking = np.random.default_rng(0).random((4, 200)).argsort(axis=0) + 1
    frame = answers().assign(a=ranking[0], b=ranking[1])
    drinks = {1: "Tee", 2: "Kaffee", 3: "Saft", 4: "Milch"}
    survey = read_survey(as_spss(tmp_path, frame, variable_value_labels={"a": drinks, "b": drinks}))
    assert "'a' and 'b'" in survey.notes[0]
    assert [question.ordered for question in survey.questions] == [True] * 8 + [False] * 2


@pytest.mark.parametrize("ends", [("Überhaupt nicht", "Völlig"), ("Völlig", "Gar nicht")])
@pytest.mark.parametrize("first", [0, 1])
def test_the_other_items_settle_which_word_is_which_end(ends, first):
    frame = answers(points=11 if first == 0 else 7) - 1 + first
    worded = frame.replace({first: ends[0], frame.max(axis=None): ends[1]})
    survey = read_survey(worded)
    np.testing.assert_array_equal(survey.responses, frame)
    assert (survey.questions[0].labels[0], survey.questions[0].labels[-1]) == ends


def test_the_answers_overrule_the_meaning_of_the_ends():
    frame = answers(points=7)
    words = {1: "Strongly agree", 4: "Neutral", 7: "Strongly disagree"}
    np.testing.assert_array_equal(read_survey(frame.replace(words)).responses, frame)


def test_ends_that_nothing_settles_are_not_guessed():
    lone = answers(points=7)[["q0"]]
    assert not read_survey(lone.replace({1: "Kalt", 7: "Heiß"})).questions[0].ordered
    survey = read_survey(lone.replace({1: "None at all", 7: "A great deal"}))
    np.testing.assert_array_equal(survey.responses, lone)
    assert survey.notes[0].startswith("Check which word")


def test_a_rare_not_sure_is_a_way_out():
    frame = answers(points=4)
    words = frame.replace(
        dict(enumerate(["Strongly disagree", "Disagree", "Agree", "Strongly agree"], 1))
    )
    unsure = some(frame, 0.04)
    np.testing.assert_array_equal(read_survey(words.mask(unsure, "Not sure")).answers == -1, unsure)


@pytest.mark.parametrize("marks", [(0, 0.5, 1), (0, 0.33, 0.67, 1), (1, 2, 2.5, 3, 4)])
def test_partial_credit_and_half_points_are_answers(marks):
    column = [*[m for m in marks if not m % 1] * 5, *marks] * 4
    assert read_survey(pd.DataFrame({"q": column})).questions[0].codes == marks


def test_a_gap_filled_with_a_wild_value_costs_only_itself():
    frame = answers().astype(float)
    frame.loc[:3, "q1"] = [2.31, 3.77, 30.79, 4.12]
    assert np.flatnonzero(read_survey(frame).responses["q1"].isna()).tolist() == [0, 1, 2, 3]


def test_ends_with_a_dash_before_their_numbers():
    frame = answers().replace({1: "No trust at all - 1", 5: "Complete trust - 5"})
    np.testing.assert_array_equal(read_survey(frame).responses, answers())


def test_a_gap_filled_with_the_items_mean():
    frame = answers()
    gappy = frame.mask(some(frame, 0.1))
    np.testing.assert_array_equal(read_survey(gappy.fillna(gappy.mean())).responses, gappy)


def test_sliders_are_items_and_ages_and_totals_are_not():
    sliders = (answers(points=101) - 1).add_prefix("s")
    ratings = answers(1)
    years = np.random.default_rng(0).integers(18, 80, 200)
    frame = pd.concat([sliders.assign(edad=years), ratings], axis=1).assign(
        suma=ratings.sum(axis=1)
    )
    assert as_survey(frame).items == [*sliders, *ratings]


@pytest.mark.parametrize(
    ("name", "ids"), [("participant_id", "{}"), ("Teilnehmer", "P{:03}"), ("Nummer", "7{:03}")]
)
def test_an_id_that_repeats_is_the_person(name, ids):
    frame = answers().assign(**{name: [ids.format(row % 50) for row in range(200)]})
    assert as_survey(frame).person.tolist() == [row % 50 for row in range(200)]
    assert read_survey(frame, person=False).persons is None


def test_the_id_of_a_school_or_a_village_is_not_the_person():
    frame = answers().assign(school_id=np.arange(200) // 20 + 100)
    assert read_survey(frame.assign(pupil_id=range(1000, 1200))).persons is None
    assert read_survey(frame.assign(age=np.arange(200) % 47 + 18)).persons is None


@pytest.mark.parametrize("kind", ["sum", "percent", "grade and pass"])
@pytest.mark.parametrize(("people", "items"), [(25, 5), (30, 10), (40, 10), (60, 20)])
def test_a_small_class_keeps_its_questions_and_loses_its_total(kind, people, items):
    for seed in range(8):
        marks = answers(seed, people, items, points=2) - 1
        marks.iloc[:, 2::3] = 1 - marks.iloc[:, 2::3]
        share = marks.mean(axis=1)
        more = marks.assign(Punkte=DERIVED.get(kind, DERIVED["sum"])(marks))
        if kind not in DERIVED:
            more["Note"] = np.digitize(share, [0.3, 0.5, 0.7, 0.9]) + 1
            more["Bestanden"] = np.where(share > share.median() - 0.01, "ja", "nein")
        assert read_survey(io.StringIO(more.to_csv(index=False))).items == list(marks), seed


def test_two_labeled_codes_right_after_the_scale_do_not_hide_each_other(tmp_path):
    frame = answers(0, 600)
    unsure, refused = some(frame, 0.06), some(frame, 0.03, seed=1)
    labels = dict.fromkeys(frame, GERMAN | {6: "weiß nicht", 7: "verweigert"})
    file = as_spss(tmp_path, frame.mask(unsure, 6).mask(refused, 7), variable_value_labels=labels)
    assert any(note.startswith("Check 6 in") for note in read_survey(file).notes)
    settled = read_survey(file, missing=[6, 7])
    np.testing.assert_array_equal(settled.responses, frame.mask(unsure | refused))


def test_a_negative_code_for_no_answer_is_no_class_of_the_outcome(tmp_path):
    frame = answers().pipe(lambda x: x.mask(some(x, 0.05), -1))
    labels = dict.fromkeys(frame, GERMAN | {-1: "verweigert"})
    labels["y"] = {0: "nein", 1: "ja", -1: "verweigert"}
    more = frame.assign(y=[-1] * 10 + [0, 1] * 95)
    survey = read_survey(as_spss(tmp_path, more, variable_value_labels=labels), outcome="y")
    np.testing.assert_array_equal(survey.outcome, [np.nan] * 10 + [0, 1] * 95)


@pytest.mark.parametrize("loading", [0, 0.2, 0.5])
@pytest.mark.parametrize("seed", range(5))
def test_a_true_zero_stays_among_many_questions_that_have_little_in_common(seed, loading):
    random = np.random.default_rng(seed)
    leaning = loading * random.normal(size=(200, 1)) + random.normal(size=(200, 24))
    frame = pd.DataFrame(np.digitize(leaning, [-0.7, 0, 0.7])).add_prefix("q")
    np.testing.assert_array_equal(read_survey(frame).responses, frame)
