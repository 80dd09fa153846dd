"""What each question is worth, and who each student is, in a plain sheet."""

import numpy as np
import pandas as pd
import pytest

import sirt_widgets as sw

SHEET = pd.DataFrame(
    {
        "Name": list("abcdef"),
        "q1": list("AABABA"),
        "q2": list("CCCDDC"),
        "Essay": [7, 6, 4, 5, 3, 6],
    }
)
KEY = {"q1": "A", "q2": "C", "Essay": "scored"}
BY_HAND = (SHEET["q1"].eq("A") + 3 * SHEET["q2"].eq("C") + SHEET["Essay"]) / 14 * 100
KEY_SHEET = pd.DataFrame({"Question": [*KEY], "Answer": [*KEY.values()], "Points": [1, 3, 10]})
OUT_OF = pd.DataFrame([["Out of", 1, 3, 10]], columns=SHEET.columns)


@pytest.mark.parametrize(
    ("sheet", "options"),
    [
        (SHEET, {"key": KEY, "points": {"q2": 3, "essay": 10}}),
        (SHEET, {"key": KEY_SHEET}),
        (SHEET, {"key": KEY_SHEET.assign(Question=[1, 2, 3]), "include": "Essay"}),
        (SHEET, {"key": KEY_SHEET.set_index("Question").T}),
        (pd.concat([OUT_OF, SHEET]), {"key": KEY}),
        (pd.concat([SHEET, OUT_OF.assign(Name="Max marks")]), {"key": KEY}),
        (
            SHEET.rename(columns={"Essay": "Essay /10"}),
            {"key": {"q1": "A", "q2": "C", "Essay /10": "scored"}, "points": {"q2": 3}},
        ),
    ],
)
def test_every_way_to_state_the_points_gives_the_same_grades(sheet, options, tmp_path):
    sheet.to_csv(tmp_path / "exam.csv", index=False)
    review = sw.ExamReview(sw.read_survey(tmp_path / "exam.csv", **options), scoring="points")
    np.testing.assert_allclose(review.grades()["percent"], BY_HAND, atol=0.005)


def test_a_best_mark_that_few_got_is_never_graded_as_full_marks():
    survey = sw.read_survey(SHEET, key=KEY)
    assert "Took the best mark for full marks: 7 in 'Essay'" in " ".join(survey.notes)
    for each in (survey, sw.read_survey(survey, key=KEY)):
        with pytest.raises(ValueError, match=r"full marks of 'Essay'.*points="):
            sw.ExamReview(each)
    stated = sw.ExamReview(sw.read_survey(survey, points={"Essay": 10}), scoring="points")
    assert set(stated.grades()["out_of"]) == {12}
    piled = sw.read_survey(SHEET.assign(Essay=[2, 2, 0, 1, 2, 1]), key=KEY)
    assert set(sw.ExamReview(piled, scoring="points").grades()["out_of"]) == {4}


def test_a_student_called_marks_is_a_student():
    sheet = SHEET[["Name", "Essay"]].replace("a", "Marks")
    assert len(sw.read_survey(sheet, key={"Essay": "scored"})) == len(SHEET)


@pytest.mark.parametrize("points", [-1, "many", np.inf])
def test_points_are_numbers_from_0(points):
    with pytest.raises(ValueError, match="points of 'Essay'"):
        sw.read_survey(SHEET, key=KEY, points={"Essay": points})


@pytest.mark.parametrize("titles", [("First", "Last"), ("Forename", "Surname"), ("Prénom", "Nom")])
def test_a_grade_list_has_both_names_though_they_recur(titles):
    exam = sw.simulate_exam(60, 6)
    names = {
        title: [f"{start}{'abcdefghijklmnopqrst'[row * step % 20]}na" for row in range(60)]
        for title, start, step in zip(titles, "JK", (1, 7), strict=True)
    }
    sheet = pd.concat([pd.DataFrame(names), exam.iloc[1:, 1:].reset_index(drop=True)], axis=1)
    survey = sw.read_survey(sheet, key=exam.iloc[0, 1:].to_dict())
    assert sw.ExamReview(survey).grades(names=True)[[*titles]].to_dict("list") == names


def test_a_pass_mark_is_a_percentage():
    with pytest.raises(Exception, match="such as 50"):
        sw.ExamReview(sw.simulate_exam(), pass_mark=0.5)


def test_models_of_skills_score_a_file_and_name_pupils_only_on_the_screen(tmp_path):
    sw.simulate_exam(80, 6).to_csv(path := tmp_path / "exam.csv", index=False)
    survey = sw.read_survey(path)
    q = {"all": survey.items}
    fit = sw.MasteryModel(q).fit(survey)
    pd.testing.assert_frame_equal(fit.predict_proba(path), fit.predict_proba(survey))
    editor = sw.QMatrixEditor(survey, q, kind="mastery", tab="class", pupil=1)
    editor.wait()
    assert editor._pupils["names"][0] == "Student 1" and editor._pupil["name"] == "Student 2"
    assert "Student 2" not in editor.to_html(include_people=True)
