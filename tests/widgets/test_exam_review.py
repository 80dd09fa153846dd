import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

import sirt_widgets as sw
from shared_files import shared_path

FORMULA = "=SUM(1,2)"


@pytest.fixture
def review():
    sheet = sw.simulate_exam(60, flaws=True).replace({"Student 1": FORMULA})
    widget = sw.ExamReview(sheet, pass_mark=60)
    yield widget
    widget.close()


def test_a_rekey_counts_the_grades_that_change(review):
    flag = review.flags().iloc[0]
    assert (flag["item"], flag["kind"], review.focused_item) == ("q4", "miskey", "q4")
    before, chosen = review.grades(), review.survey.chosen["q4"]
    review.rekey("q4", flag["option"].lower())
    after, changes = review.grades(), review.changes()
    assert changes["up"] == (chosen == flag["option"]).sum()
    assert changes["down"] == chosen.isin(review.survey.key["q4"]).sum()
    assert changes["now_pass"] == ((before["percent"] < 60) & (after["percent"] >= 60)).sum() > 0
    review.drop("q14")
    again = sw.read_survey(review.survey, key={"q4": flag["option"]}, ignore="q14")
    assert review.marked_survey().responses.equals(again.responses)
    pd.testing.assert_frame_equal(review.analysis.scales, sw.item_analysis(again).scales)
    review.undo()
    review.undo()
    assert review.grades().equals(before) and review.settings().keys() == {"pass_mark", "selection"}


def test_names_leave_only_on_request_and_as_text(review, tmp_path):
    review.download("grades", names=True)
    assert pd.read_csv(io.StringIO(review._download["text"]))["Name"][0] == "'" + FORMULA
    report = review.report()
    review.save_grades(tmp_path / "grades.csv")
    texts = [report, review.to_html(include_people=True), str(review.get_state())]
    assert "The key is likely" in report and report.count("<figure>") == 2
    assert "Student 2" not in "".join([*texts, (tmp_path / "grades.csv").read_text()])
    review.save_grades(tmp_path / "grades.xlsx", names=True)
    cell = openpyxl.load_workbook(tmp_path / "grades.xlsx").active["B2"]
    assert (cell.value, cell.data_type) == (FORMULA, "s")
    (tmp_path / "mine.csv").write_text("my,own\nwork,here\n")
    with pytest.raises(FileExistsError):
        review.save_grades(tmp_path / "mine.csv")


def test_a_handful_of_students_is_graded_but_not_exported():
    review = sw.ExamReview(sw.simulate_exam(3, 4))
    assert review.flags().empty and np.isfinite(review.grades()["percent"]).all()
    for export in (review.to_html, review.report):
        with pytest.raises(ValueError, match="so few people"):
            export()
    review.close()


def test_answers_at_random_are_not_rekeyed():
    path = shared_path("exports/awkward/06_exam_letters.csv")
    review = sw.ExamReview(path)
    assert review.flags().empty and "agree too little" in review.report()
    assert repr(str(path)) in review.code()
    review.close()


def test_letters_with_no_key_are_refused():
    with pytest.raises(ValueError, match="key="):
        sw.ExamReview(sw.simulate_exam(30).iloc[1:])
