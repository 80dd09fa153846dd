"""Gradebooks as lecturers keep them, against sums by pandas."""

import numpy as np
import pandas as pd
import pytest

import sirt_widgets as sw
from sirt_core.survey import UnusableAnswersWarning

POINTS = {"Q1": 5, "Q2": 5, "Q3": 10, "Q4": 20}
EXAM = sw.simulate_exam(40, 12, seed=1)
KEY, LETTERS = EXAM.iloc[0, 1:].to_dict(), EXAM.iloc[1:].reset_index(drop=True)
CORRECT = LETTERS[[*KEY]].eq(pd.Series(KEY)).astype(int)
WEIGHTS = dict.fromkeys(KEY, 1) | {"q1": 5}


def marks(n, seed=0):
    random = np.random.default_rng(seed)
    shares = 0.55 + 0.15 * random.normal(size=(n, 1)) + 0.13 * random.normal(size=(n, 4))
    table = pd.DataFrame(
        np.round(2 * shares.clip(0, 1) * [*POINTS.values()]) / 2, columns=[*POINTS]
    )
    return pd.concat([pd.DataFrame({"Name": [f"Student {i}" for i in range(n)]}), table], axis=1)


def with_row(sheet, title, cells, on_top=True):
    row = pd.DataFrame([{"Name": title, **cells}])
    return pd.concat([row, sheet] if on_top else [sheet, row])[sheet.columns]


@pytest.fixture
def graded(tmp_path):
    def graded(sheet, **options):
        sheet.to_csv(tmp_path / "exam.csv", index=False)
        survey = sw.read_survey(tmp_path / "exam.csv", **options)
        return sw.ExamReview(survey, scoring="points").grades()

    return graded


def assert_grades(grades, scores, out_of):
    np.testing.assert_allclose(grades["score"], scores)
    assert set(grades["out_of"]) == {out_of}


@pytest.mark.parametrize("n", [12, 30, 60, 300])
@pytest.mark.parametrize("totals", [(), ("Percent",), ("Summe", "Prozent"), ("Part A", "Score")])
@pytest.mark.parametrize("in_a_row", [False, True])
def test_every_question_counts_and_no_total_does(n, totals, in_a_row, graded):
    sheet = marks(n, seed=n)
    total, full = sheet[[*POINTS]].sum(axis=1), dict(POINTS)
    for name in totals:
        if name == "Part A":
            sheet.insert(3, name, sheet["Q1"] + sheet["Q2"])
            full[name] = 10
        else:
            full[name] = 100 if name.startswith("P") else 40
            sheet[name] = (total * full[name] / 40).round(1)
    if in_a_row:
        assert_grades(graded(with_row(sheet, "Max marks", full), key="scored"), total, 40)
    else:
        assert_grades(graded(sheet, key="scored", points=POINTS), total, 40)


def test_a_small_class_is_asked_for_full_marks_and_loses_no_question():
    assert sw.read_survey(marks(20), key="scored").items == [*POINTS]
    with pytest.raises(ValueError, match=r"full marks of .*'Q4'"):
        sw.ExamReview(marks(20))


def test_a_row_of_full_marks_is_never_dropped_for_want_of_a_key():
    sheet = with_row(marks(30), "Maximum", POINTS)
    assert set(sw.ExamReview(sheet, scoring="points").grades()["out_of"]) == {40}
    with pytest.raises(ValueError, match='key="scored"'):
        sw.ExamReview(sw.read_survey(sheet))


@pytest.mark.parametrize("columns", [[*KEY], sorted(KEY)])
@pytest.mark.parametrize(
    "titles", [["Question", "Answer", "Points"], ["Answer", "Points", "Question"]]
)
def test_a_key_goes_by_its_numbers(columns, titles, graded):
    key = pd.DataFrame(
        {"Question": range(1, 13), "Answer": [*KEY.values()], "Points": [*WEIGHTS.values()]}
    )
    shuffled = key.sort_values("Answer")[titles].reset_index(drop=True)
    assert_grades(
        graded(LETTERS[["Name", *columns]], key=shuffled), CORRECT @ pd.Series(WEIGHTS), 16
    )


def test_full_marks_make_an_essay_a_question(graded):
    sheet = LETTERS.assign(Essay=marks(40)["Q4"])
    total, full = CORRECT.sum(axis=1) + sheet["Essay"], dict.fromkeys(KEY, 1) | {"Essay": 20}
    key = pd.DataFrame({"Answer": KEY, "Points": full}).rename_axis("Question")
    rows = with_row(sheet.assign(Punkte=total), "Out of", full | {"Punkte": 32})
    assert_grades(graded(sheet, key=KEY, points={"Essay": 20}), total, 32)
    assert_grades(graded(sheet, key=key), total, 32)
    assert_grades(graded(with_row(rows, "KEY", KEY)), total, 32)


@pytest.mark.parametrize(
    ("title", "on_top"), [("Max marks", False), ("Max", True), ("Weight", True), ("Marks", True)]
)
def test_numbers_over_letters_are_points(title, on_top, graded):
    sheet = with_row(with_row(LETTERS, title, WEIGHTS, on_top), "KEY", KEY, on_top)
    assert_grades(graded(sheet), CORRECT @ pd.Series(WEIGHTS), 16)


@pytest.mark.parametrize("title", ["Weight", "Worth", "Maximum"])
def test_a_first_row_that_no_one_beats_holds_the_full_marks(title, graded):
    sheet = with_row(marks(30), title, POINTS)
    assert_grades(graded(sheet, key="scored"), marks(30)[[*POINTS]].sum(axis=1), 40)


def test_max_with_full_marks_in_the_first_row_is_doubted():
    survey = sw.read_survey(with_row(marks(30), "Max", POINTS), key="scored")
    assert len(survey) == 31
    assert any(note.startswith("Check the first row: 'Max'") for note in survey.notes)


def test_a_header_that_a_mark_exceeds_is_not_dropped_in_silence():
    sheet = marks(30).rename(columns={"Q3": "Essay /10"})
    sheet.loc[:5, "Essay /10"] = 11
    notes = sw.read_survey(sheet, key="scored").notes
    assert any("11 in 'Essay /10'" in note for note in notes)


def test_a_student_called_max_is_a_student(graded):
    sheet = marks(30).replace("Student 0", "Max")
    assert len(graded(sheet, key="scored", points=POINTS)) == 30


@pytest.mark.parametrize(
    "cells", [["abs"] * 4, ["ABSENT", None, None, None], ["DNS", "-", "-", "-"]]
)
def test_an_absent_student_gets_no_grade(cells, graded):
    sheet = marks(30).astype(object)
    sheet.iloc[1, 1:] = cells
    percent = graded(sheet, key="scored", points=POINTS)["percent"]
    assert percent.isna().tolist() == [row == 1 for row in range(30)]


def test_a_word_among_marks_excuses_no_one_unasked(graded):
    sheet = marks(60).astype(object)
    model = sw.IRT().fit(sw.read_survey(sheet, key="scored", points=POINTS))
    sheet.loc[0, "Q4"] = "abs"
    with pytest.raises(ValueError, match=r"'Q4'.*'abs'.*missing=.*respell="):
        graded(sheet, key="scored", points=POINTS)
    assert graded(sheet, key="scored", points=POINTS, missing=["abs"])["out_of"].iloc[0] == 20
    assert graded(sheet, key="scored", points=POINTS, respell={"abs": 0})["out_of"].iloc[0] == 40
    with pytest.warns(UnusableAnswersWarning, match="'abs' in 'Q4'"):
        model.trait_scores(sheet)


def test_a_mark_above_full_marks_is_noted_or_refused():
    sheet = marks(30)
    sheet.loc[0, "Q1"] = 6
    assert sw.read_survey(sheet, key="scored", points=POINTS).notes[0].startswith("Check 'Q1'")
    sheet.loc[0, "Q1"] = 44
    with pytest.raises(ValueError, match="'Q1' is out of 5, but holds 44"):
        sw.read_survey(sheet, key="scored", points=POINTS)


@pytest.mark.parametrize(("name", "points"), [("Bonus", {}), ("Puzzle", {"Puzzle": 0})])
def test_a_bonus_counts_against_no_one(name, points, tmp_path):
    sheet = marks(30).assign(**{name: np.where(np.arange(30) % 4 == 1, 2, np.nan)})
    survey = sw.read_survey(sheet, key="scored", points=POINTS | points)
    sw.IRT().fit(survey).save(tmp_path / "x.sirt")
    assert sw.load(tmp_path / "x.sirt").questions_[-1].marking.points == 0
    for each in (survey, sw.read_survey(survey)):
        review = sw.ExamReview(each, scoring="points")
        assert_grades(review.grades(), sheet.iloc[:, 1:].sum(axis=1), 40)
    with pytest.raises(ValueError, match="ignore="):
        sw.read_survey(LETTERS, key=KEY, points={"q1": 0})


def test_where_students_sat_is_no_question(graded):
    sheet, sets = marks(60), np.arange(60) % 4 + 1
    total = sheet[[*POINTS]].sum(axis=1)
    assert_grades(graded(sheet.assign(Group=sets), key="scored", points=POINTS), total, 40)
    rows = with_row(sheet.assign(Gruppe=sets), "Out of", POINTS | {"Gruppe": None})
    assert_grades(graded(rows, key="scored"), total, 40)


def test_what_is_filled_down_through_the_key_is_no_question(graded):
    sheet = with_row(LETTERS, "KEY", KEY).assign(Course="BIO101", q13="True", q14="B")
    assert_grades(graded(sheet), CORRECT.sum(axis=1) + 2, 14)


def test_a_word_excuses_no_one_where_the_keys_row_says_scored(graded):
    sheet = LETTERS.assign(Essay=["abs", *marks(39)["Q4"]])
    rows = with_row(sheet, "Out of", dict.fromkeys(KEY, 1) | {"Essay": 20})
    with pytest.raises(ValueError, match=r"'Essay'.*'abs'"):
        graded(with_row(rows, "KEY", KEY | {"Essay": "scored"}))


def test_a_platforms_word_for_no_mark_yet_is_no_mark(graded):
    sheet = marks(30).rename(columns={q: f"Q. {q[1]} /{n}.00" for q, n in POINTS.items()})
    sheet = sheet.astype(object)
    sheet.iloc[0, 4] = "Requires grading"
    assert graded(sheet)["out_of"].tolist() == [20, *[40] * 29]
