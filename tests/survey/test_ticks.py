"""Tick-all-that-apply questions, in each tool's form."""

import io

import numpy as np
import pandas as pd
import pytest

from export_files import saved
from sirt_core.survey.inputs import encode
from sirt_widgets import read_survey

BOXES = ["Aches", "Cough", "Fever (high, or long)", "Rash"]
RANDOM = np.random.default_rng(0)
TICKED = RANDOM.random((80, 4)) < 0.35
RATINGS = RANDOM.integers(1, 6, (80, 2)).astype(float)
# The last five people left before the question.
TICKED[-5:], RATINGS[-5:, 1] = False, np.nan
EXPECTED = np.where(np.isnan(RATINGS[:, 1:]), np.nan, TICKED)


def in_columns(name, ticked, unticked):
    return {
        name.format(box=box, number=number): [ticked or box if t else unticked for t in ticks]
        for number, (box, ticks) in enumerate(zip(BOXES, TICKED.T, strict=True), 1)
    }


def in_one_cell(separator, end="", boxes=BOXES):
    return {"Ill": [separator.join(np.array(boxes)[row]) + end * bool(row.any()) for row in TICKED]}


FORMS = {
    "label or blank": in_columns("Ill - {box}", None, ""),
    "label under a code": in_columns("Q2_{number}", None, ""),
    "1 or blank": in_columns("Q2_{number}", "1", ""),
    "1 or NA": in_columns("Q2_{number}", "1", "NA"),
    "label or 0": in_columns("Q2_{number}", None, "0"),
    "1 or -99": in_columns("Q2_{number}", "1", "-99"),
    "Y or blank": in_columns("ill[SQ00{number}]", "Y", ""),
    "nicht gewählt": in_columns("Ill [{box}]", None, "nicht gewählt"),
    "Google Forms": in_one_cell(", "),
    "Microsoft Forms": in_one_cell(";", ";"),
    "Qualtrics": in_one_cell(","),
    "slashes": in_one_cell("/ ", boxes=["Aches", "Cough", "Fever/ chills", "Rash"]),
    "Qualtrics' codes": in_one_cell(",", boxes=list("1234")),
}


def exported(form):
    frame = pd.DataFrame({"before": RATINGS[:, 0], **FORMS[form], "after": RATINGS[:, 1]})
    return frame.replace("", None)


@pytest.mark.parametrize("form", FORMS)
def test_boxes_become_items_and_whoever_left_before_them_is_missing(form):
    survey = read_survey(io.StringIO(exported(form).to_csv(index=False)))
    np.testing.assert_array_equal(survey.responses.iloc[:, 1:-1], EXPECTED)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.filterwarnings("error")
def test_new_people_are_coded_alike_even_one_at_a_time(form):
    frame = exported(form)
    survey = read_survey(frame)
    # A lone row of zeros can't be told from answers that are coded already.
    alone = (0, 1, 2, 3, 4, 74 if form == "label or 0" else 79)
    for rows in (slice(None), *(slice(row, row + 1) for row in alone)):
        np.testing.assert_array_equal(
            encode(frame[rows], survey.questions)[0], survey.answers[rows]
        )
    np.testing.assert_array_equal(encode(survey.responses, survey.questions)[0], survey.answers)


@pytest.mark.parametrize("form", ["label or blank", "1 or blank", "nicht gewählt"])
def test_one_odd_cell_costs_no_box(form):
    frame = exported(form)
    ticked = np.flatnonzero(TICKED[:, 1])
    frame.iloc[ticked[0], 2] = frame.iloc[ticked[0], 2].upper() + "."
    frame.iloc[ticked[1], 2] = "see note"
    expected = EXPECTED.copy()
    expected[ticked[1], 1] = np.nan
    np.testing.assert_array_equal(read_survey(frame).responses.iloc[:, 1:-1], expected)


def test_a_box_can_be_the_outcome():
    survey = read_survey(exported("Google Forms"), "Ill [Rash]")
    np.testing.assert_array_equal(survey.outcome, EXPECTED[:, 3])


def test_an_ignored_list_is_not_split():
    assert read_survey(exported("Google Forms"), ignore="Ill").items == ["before", "after"]


def test_what_one_person_wrote_is_no_items_name():
    frame = exported("Microsoft Forms")
    frame.loc[0, "Ill"] = "Cough;my secret;"
    survey = read_survey(frame)
    assert len(survey.items) == 6
    assert "secret" not in repr(survey) + str(survey.items)


def test_surveymonkeys_header_over_boxes():
    rows = [
        ["Respondent ID", "Ill", "", "", "", "Well?"],
        ["", *BOXES, "Response"],
        *(
            [900 + n, *np.where(row, BOXES, ""), ["No", "Yes"][n % 2]]
            for n, row in enumerate(TICKED)
        ),
    ]
    survey = read_survey(saved(rows))
    assert survey.items == [*(f"Ill [{box}]" for box in BOXES), "Well?"]
    np.testing.assert_array_equal(survey.answers[:, :4], TICKED)


def test_a_column_for_each_answer_to_one_question_is_one_item():
    labels = np.array(["Never", "Rarely", "Sometimes", "Often", "Always"])
    chosen = labels[RATINGS[:, 0].astype(int) - 1]
    frame = pd.DataFrame({f"Sleep - {x}": np.where(chosen == x, x, None) for x in labels})
    survey = read_survey(frame)
    assert survey.items == ["Sleep"]
    np.testing.assert_array_equal(survey.responses["Sleep"], RATINGS[:, 0])


@pytest.mark.parametrize(
    "cells",
    [
        ["Sí, siempre", "Sí, a veces", "No, nunca", "No, casi nunca"],
        ["1", "1,5", "2", "2,5", "5"],
        ["I agree", "I agree", None],
        ["Bon / Good", "Excellent / Excellent", "Mauvais / Bad"],
        ["1/2/2020", "2/1/2020", "2/2/2020"],
        ["Pay;Hours;Team;", "Hours;Pay;Team;", "Team;Hours;Pay;"],
        ["English", "english", "Polish", "polish", "English, Polish", "Dutch", "dutch"],
    ],
)
def test_separators_consent_and_rankings_make_no_boxes(cells):
    survey = read_survey(pd.DataFrame({"a": [1, 2] * 30, "b": np.resize(cells, 60)}))
    assert not any("Ticked" in question.labels for question in survey.questions)


@pytest.mark.parametrize(
    "question",
    [
        "Which languages do you speak?",
        "Which of the following best describes your race or ethnicity? Select all that apply.",
    ],
)
@pytest.mark.parametrize("in_one", [True, False])
def test_background_asked_as_boxes_is_set_aside_unless_included(question, in_one):
    columns = in_columns(question + " [{box}]", None, "")
    given = {question: in_one_cell(", ")["Ill"]} if in_one else columns
    frame = pd.DataFrame({"before": RATINGS[:, 0], **given, "after": RATINGS[:, 1]})
    survey = read_survey(frame)
    assert survey.items == ["before", "after"]
    assert any(note.startswith("Set aside (background") for note in survey.notes)
    included = read_survey(frame, include=list(given))
    np.testing.assert_array_equal(included.responses[list(columns)], EXPECTED)


def test_boxes_that_only_mention_a_group_stay():
    frame = exported("Google Forms").rename(columns={"Ill": "What ails your team?"})
    assert len(read_survey(frame).items) == 6


def test_a_box_is_not_found_inside_another():
    frame = pd.DataFrame(in_one_cell(",", boxes=["Bus", "Bus/tram", "Car", "Tram"]))
    np.testing.assert_array_equal(read_survey(frame).answers[TICKED.any(1)], TICKED[TICKED.any(1)])
