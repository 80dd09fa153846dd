"""`read_survey(key=...)`, a key row, and grade exports."""

import io
import warnings

import numpy as np
import pandas as pd
import pytest

import sirt_widgets as sw
from shared_files import shared_data, shared_path

SHEET = pd.DataFrame(
    {
        "Name": ["Ann", "Bo", "Cy", "Di", "Ed"],
        "q1": ["B", "b", "A", None, None],
        "q2": ["a", "C)", "D", "A", None],
        "q3": ["C", "-", "B", "C", None],
    }
)
SCORED = [[1, 1, 1], [1, 1, 0], [0, 0, 0], [0, 1, 1], [np.nan] * 3]


def read(text, **arguments):
    return sw.read_survey(io.BytesIO(text.encode()), **arguments)


@pytest.mark.parametrize(
    "key",
    [
        {"Q1": "b", "q2": ["A", "c"], "q3": "C"},
        ["B", "A/C", "C"],
        "B, AC, c",
        pd.Series({"q3": "C", "q1": "B", "q2": "A or C"}),
        pd.DataFrame({"item": ["q1", "q2", "q3"], "key": ["B", "A;C", "C"]}),
        b"q1,q2,q3\nB,A|C,C\n",
        b"number,answer\n1,B\n2,AC\n3,C\n",
        b"B\nAC\nC\n",
    ],
)
def test_every_form_of_a_key_scores_alike(key):
    survey = sw.read_survey(SHEET, key=io.BytesIO(key) if isinstance(key, bytes) else key)
    np.testing.assert_array_equal(survey.responses, SCORED)
    assert survey.key == {"q1": ["B"], "q2": ["A", "C"], "q3": ["C"]}
    assert survey.chosen["q2"].tolist()[:4] == ["A", "C", "D", "A"]


def test_a_blank_is_wrong_unless_it_was_not_presented():
    responses = sw.read_survey(SHEET, key="BAC", blank="missing").responses
    assert responses.isna().sum().tolist() == [2, 1, 2]
    responses = sw.read_survey(SHEET, key="BAC", missing={"q2": ["D"]}).responses
    assert responses.isna().sum().tolist() == [1, 2, 1]


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("BAE", "'q3' is 'E'"),
        ("BA", "ends before 'q3'"),
        ("BACD", "4 answers, but the file has 3"),
        ({"q1": 2}, "'q1' is '2'"),
        ({"q4": "A"}, "'q4'"),
        ({"q1": None}, "no answer for 'q1'"),
        ({"q1": "scored"}, "'q1' is taken as already scored"),
    ],
)
def test_a_key_that_does_not_fit_names_the_item(key, message):
    with pytest.raises(ValueError, match=message):
        sw.read_survey(SHEET, key=key)


def test_numbers_words_and_marks_in_one_exam():
    sheet = pd.DataFrame(
        {
            "a": [2, 1, 2],
            "b": ["-x", "x", "-X"],
            "c": [1, 0, None],
            "d": [2.5, 0, 1],
            "e": [0, 1, 0],
        }
    )
    survey = sw.read_survey(sheet, key={"a": "2", "b": "-x", "c": "B", "d": "scored", "e": 0})
    expected = [[1, 1, 1, 2.5, 1], [0, 0, 0, 0, 0], [1, 1, 0, 1, 1]]
    assert survey.responses.to_numpy().tolist() == expected
    assert sw.read_survey(survey).responses.equals(survey.responses)


def test_a_key_row_is_no_person():
    path = shared_path("exports/awkward/06_exam_letters.csv")
    sheet = pd.read_csv(path, index_col="Name")
    expected = (sheet.iloc[1:] == sheet.loc["KEY"]).to_numpy()
    for source in (path, sheet, sheet.iloc[::-1].reset_index()):
        survey = sw.read_survey(source)
        assert len(survey) == 200 and survey.responses.sum().tolist() == expected.sum(0).tolist()
    assert sw.read_survey(path, key={"q1": "A"}).key["q1"] == ["A"]
    small = read("Student,q1,q2,q3\nAnswer key,B,A,C\nAnn,B,A,A\nBo,A,A,C\nCy,B,B,C\n")
    assert small.responses.sum(axis=1).tolist() == [2, 2, 2]


def test_someone_called_key_is_a_person():
    survey = read("Surname,First name,q1,q2\nKey,Ann,1,2\nLow,Bo,2,3\nMay,Cy,3,1\nNye,Di,1,1\n")
    assert len(survey) == 4 and not survey.key


def test_a_key_in_order_may_cover_a_question_that_is_ignored():
    for key in ("BAC", "BC"):
        assert sw.read_survey(SHEET, key=key, ignore="q2").key == {"q1": ["B"], "q3": ["C"]}


def test_other_columns_are_background(hci):
    sheet, key = shared_data("hci_exam"), shared_data("hci_key")["key"]
    assert (hci.responses == (sheet.iloc[:, :20] == key.to_numpy())).all(axis=None)
    assert list(hci.background) == ["gender", "major"]
    assert sw.read_survey(sheet, key="".join(key)).responses.equals(hci.responses)
    again = sw.read_survey(hci.take(np.arange(50)), key={"Item 1": "A"})
    assert again.responses["Item 1"].sum() == (sheet["Item 1"][:50] == "A").sum()


def test_moodle():
    survey = read(
        "Surname,First name,State,Grade/3.00,Q. 1 /1.00,Q. 2 /2.00\nA,Ann,Finished,3,1.00,2.00\n"
        "B,Bo,Finished,1,-,1.00\nC,Cy,In progress,-,-,-\nOverall average,,,2,0.50,1.50\n"
    )
    np.testing.assert_array_equal(survey.responses, [[1, 2], [0, 1], [np.nan] * 2])
    assert list(survey.name_columns) == ["Surname", "First name"]


def test_canvas_gradebook():
    survey = read(
        "Student,ID,Section,Quiz 1 (101),Essay (102),Current Score\n"
        "    Points Possible,,,5.00,10.00,(read only)\n"
        '"A, Ann",11,S1,5.00,7.50,83\n"B, Bo",12,S1,,10.00,66\n"C, Cy",13,S1,3.00,EX,60\n'
        '"Student, Test",14,S1,5.00,,100\n'
    )
    np.testing.assert_array_equal(survey.responses, [[5, 7.5], [0, 10], [3, np.nan]])
    assert [question.marking.points for question in survey.questions] == [5, 10]


@pytest.mark.parametrize(
    "text",
    [
        "name,id,71: Capital?,2.0,72: Explain,2.0,n correct,n incorrect,score\n"
        "Ann,1,Paris,2.0,Because,1.0,1,1,3\nBo,2,Lyon,0.0,Since,2.0,1,1,2\n"
        "Cy,3,Paris,2.0,,0.0,1,1,2\n",
        "ID,Name,Total points,Capital?,Points - Capital?,Feedback - Capital?,Explain,"
        "Points - Explain\n1,Ann,3,Paris,2,,Because,1\n2,Bo,2,Lyon,0,,Since,2\n3,Cy,2,Paris,2,,,0",
    ],
    ids=["canvas", "forms"],
)
def test_answers_beside_their_points_give_the_key(text):
    survey = read(text)
    assert survey.responses.to_numpy().tolist() == [[1, 1], [0, 2], [1, 0]]
    assert list(survey.key.values()) == [["Paris"]]
    assert [question.text for question in survey.questions] == ["Capital?", "Explain"]
    assert "Because" not in repr(survey.questions) + repr(survey)


@pytest.mark.parametrize("numbered", [False, True])
def test_a_model_scores_new_students_from_their_options(hci, numbered, tmp_path):
    sheet, key = hci.chosen.iloc[:, :8].astype(object), {k: hci.key[k] for k in hci.items[:8]}
    if numbered:
        sheet = sheet.map("_ABCDE".index)
        key = {item: "_ABCDE".index(right) for item, (right,) in key.items()}
    sheet.iloc[600, 0] = None
    survey = sw.read_survey(sheet, key=key)
    model = sw.IRT().fit(survey.take(np.arange(400)))
    model.save(tmp_path / "exam.sirt", include_people=True)
    loaded = sw.load(tmp_path / "exam.sirt")
    assert loaded.survey_.chosen.equals(model.survey_.chosen)
    expected = model.trait_scores(survey).iloc[590:]
    with warnings.catch_warnings(action="error"):
        for new in (sheet.iloc[590:], survey.responses.iloc[590:]):
            pd.testing.assert_frame_equal(loaded.trait_scores(new), expected)
        one = loaded.trait_scores(sheet.iloc[595].to_dict())
    np.testing.assert_allclose(one.iloc[0], expected.loc[595])


def test_the_codebook_editor_takes_a_key():
    editor = sw.CodebookEditor(SHEET, key="BAC")
    assert editor.survey.responses.equals(sw.read_survey(SHEET, key="BAC").responses)
    editor.close()


def test_a_key_in_order_covers_questions_with_several_right_boxes():
    sheet = pd.DataFrame(
        {
            "q1": ["A", "B", "C", "B"] * 5,
            "q2": ["BD", "ACD", "BD", "AB"] * 5,
            "q3": ["A", "C", "B", "A", "AC"] * 4,
            "passed": [0, 1] * 10,
        }
    )
    survey = sw.read_survey(sheet, key=["B", "BD", "AC"])
    assert survey.responses.sum().to_dict() == {"q1": 10, "q2": 10, "q3": 4}
