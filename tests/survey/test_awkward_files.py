"""A small file of each kind that real exports have, and four real ones."""

import numpy as np
import pandas as pd
import pytest

import sirt_widgets as sw
from export_files import EXPORTS
from shared_files import shared_path
from sirt_core.survey.coding.choices import Choices
from sirt_core.survey.coding.plan import plan_coding
from sirt_core.survey.readers.detect import read_table

AWKWARD = EXPORTS / "awkward"
FIVE = (1, 2, 3, 4, 5)


def read(name, **arguments):
    return sw.read_survey(AWKWARD / name, **arguments)


@pytest.mark.parametrize(
    ("name", "shape", "codes"),
    [
        ("01_total_as_item.csv", (200, 8), (0, 1)),
        ("02_average_row.csv", (200, 8), (0, 1)),
        ("03_zero_unanswered.csv", (200, 8), (1, 2)),
        ("03_zero_unlabelled.sav", (200, 6), FIVE),
        ("04_labelled_missing_en.sav", (200, 6), FIVE),
        ("04_labelled_missing_es.sav", (200, 6), FIVE),
        ("05_six_and_nine.csv", (200, 8), (0, 1)),
        ("10_not_sure_midpoint.csv", (200, 6), FIVE),
        ("14_qualtrics_legacy.csv", (37, 3), FIVE),
        ("15_person_mean_imputed.csv", (200, 6), FIVE),
        ("16_country_music.csv", (200, 6), FIVE),
    ],
)
def test_people_items_and_codes(name, shape, codes):
    survey = read(name)
    assert survey.answers.shape == shape
    assert {question.codes for question in survey.questions} == {codes}


@pytest.mark.parametrize(
    "name", ["01_total_as_item", "03_zero_unanswered", "05_six_and_nine", "15_person_mean_imputed"]
)
def test_a_fit_reads_a_table_as_read_survey_reads_its_file(name):
    fitted = sw.IRT().fit(pd.read_csv(AWKWARD / f"{name}.csv"))
    np.testing.assert_array_equal(fitted.survey_.answers, read(f"{name}.csv").answers)


def test_someone_with_zeros_throughout_answered_nothing():
    assert read("03_zero_unanswered.csv").responses.iloc[0].isna().all()


def test_a_row_of_means_is_no_person_in_a_dataframe_either():
    assert len(sw.read_survey(pd.read_csv(AWKWARD / "02_average_row.csv"))) == 200


def test_letters_with_codes_for_no_answer_ask_for_a_key_too():
    letters = np.random.default_rng(0).choice(list("ABCDABCD89"), (80, 4))
    survey = sw.read_survey(pd.DataFrame(letters).add_prefix("q"))
    assert not survey.items and "need a key" in survey.notes[0]


def test_letters_ask_for_a_key_and_get_no_order():
    note = read("06_exam_letters.csv", layout="plain").notes[0]
    assert "key=" in note
    assert "order=" not in note


@pytest.mark.parametrize("form", ["label_or_blank", "not_selected", "one_or_blank"])
def test_ticks_are_items_of_zero_and_one(form):
    ticked = pd.read_csv(AWKWARD / "07_ticks_one_or_blank.csv").iloc[:, 3:].fillna(0)
    survey = read(f"07_ticks_{form}.csv")
    assert len(survey.items) == 7
    np.testing.assert_array_equal(survey.responses.iloc[:, 3:], ticked)


@pytest.mark.parametrize(
    ("name", "column"),
    [("08_one_unordered_column.csv", "How do you get to work?"), ("11_nominal.sav", "job")],
)
def test_a_column_with_no_order_is_nominal_and_first_in_the_notes(name, column):
    survey = read(name)
    assert [q.name for q in survey.questions if not q.ordered] == [column] == survey.items[-1:]
    assert column in survey.notes[0]
    assert not any(answer in " ".join(survey.notes) for answer in ("Bus", "Nurse"))
    assert sw.read_survey(survey).questions == survey.questions


def test_plain_english_scales():
    labels = [" < ".join(q.labels) for q in read("09_plain_english_scales.csv").questions]
    assert labels == [
        "No, not at all noisy < Yes, somewhat noisy < Yes, very noisy",
        "Never < Once a year or less < Once a month or less < A few times per month"
        " < A few times per week < Every day",
        "Very unfavorably < Somewhat unfavorably < Somewhat favorably < Very favorably",
        "$0 - $19,999 < $20,000 - $59,999 < $60,000+",
        "No < Some of them < Yes",
        "Not a problem < Minor problem < Moderate problem < Serious problem",
    ]


def test_not_sure_is_the_middle():
    assert read("10_not_sure_midpoint.csv").questions[0].labels[2] == "Not sure"


def test_a_stray_byte_names_the_encoding():
    with pytest.raises(ValueError, match="encoding='latin1'"):
        read("12_stray_byte.sav")
    assert read("12_stray_byte.sav", encoding="latin1").answers.shape == (200, 6)


def test_a_file_of_test_rows_says_so():
    with pytest.raises(ValueError, match=r"all 20 rows.*tests.*all_rows=True"):
        read("13_qualtrics_test_rows.csv")
    assert len(read("13_qualtrics_test_rows.csv", all_rows=True)) == 20


def test_imputed_fractions_are_missing_and_noted():
    given = pd.read_csv(AWKWARD / "15_person_mean_imputed.csv")
    survey = read("15_person_mean_imputed.csv")
    np.testing.assert_array_equal(survey.responses, given.where(given % 1 == 0))
    assert "imputed" in survey.notes[0]


def test_two_answers_need_no_order():
    survey = read("17_two_answers_as_free_text.csv")
    assert np.bincount(survey.answers[:, 3]).tolist() == [98, 102]


def test_words_at_the_ends_and_counts():
    *says, pets, view = read("19_words_at_the_ends.csv").questions
    assert {(q.codes, q.labels[0]) for q in says} == {(tuple(range(1, 11)), "No say at all")}
    assert pets.labels == ("No pets", "1 pet", "2 pets", "3 pets", "4 or more pets")
    assert len(view.codes) == 2


def test_a_survey_in_another_language_is_read_with_or_without_its_order():
    survey = read("20_another_language.csv", outcome="Repetiría", positive="Sí")
    assert ([q.ordered for q in survey.questions], survey.outcome.sum()) == ([False] * 5, 91)
    order = ["Nunca", "Casi nunca", "A veces", "A menudo", "Siempre"]
    ordered = read("20_another_language.csv", outcome="Repetiría", order=order)
    assert [question.ordered for question in ordered.questions] == [True] * 5
    assert f"Ordered as {' < '.join(order)}, as asked, in every item." in ordered.notes


def test_windows_text_keeps_its_pound_sign_and_is_noted():
    survey = read("21_windows_1252.csv")
    assert "£200" in survey.items[0]
    assert "Windows-1252" in survey.notes[0]


@pytest.mark.parametrize(
    ("name", "people", "items", "unordered"),
    [
        ("steak", 550, 8, 1),
        ("flying", 1040, 17, 4),
        ("thanksgiving", 1058, 48, 5),
        ("manifest_anxiety", 1500, 50, 0),
    ],
)
def test_real_exports_are_read_at_the_first_call(name, people, items, unordered):
    path = shared_path(f"exports/real/{name}.csv")
    survey = sw.read_survey(path)
    assert (len(survey), sum(question.ordered for question in survey.questions)) == (people, items)
    assert len(plan_coding(read_table(path), Choices()).unclear) == unordered


def test_in_the_real_anxiety_scale_zero_is_no_answer():
    path = shared_path("exports/real/manifest_anxiety.csv")
    given = pd.read_csv(path).filter(like="Q")
    np.testing.assert_array_equal(sw.read_survey(path).responses, given.where(given > 0))


def test_those_who_keep_no_thanksgiving_were_not_asked_about_its_pies():
    path = shared_path("exports/real/thanksgiving.csv")
    responses = sw.read_survey(path).responses
    pumpkin = responses.filter(like="Pumpkin").squeeze()
    assert pumpkin.sum() == 729
    assert pumpkin[responses["Do you celebrate Thanksgiving?"] == 0].isna().all()
    assert pumpkin.count() > 960
