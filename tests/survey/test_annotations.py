"""Wording and answer labels that the user gives."""

import numpy as np
import pandas as pd
import pytest

import sirt_widgets as sw

WORDS = {0: "Never", 1: "Sometimes", 2: "Often"}
TABLE = pd.DataFrame(
    {
        "sad": [0, 1, 2, 99] * 10,
        "tired": [2, 1, 0, 0] * 10,
        "smokes": [0, 1, 1, 0, 1] * 8,
        "pain": [0, 1, 2, 3] * 10,
        "health": [0, 2, 1, 1] * 10,
    }
)


def test_shared_labels_go_to_the_items_on_that_scale_and_change_no_answer():
    survey = sw.read_survey(TABLE, "health", cut=1, labels=WORDS)
    named = survey.codebook["labels"].map(lambda labels: labels == tuple(WORDS.values()))
    assert named.to_dict() == {"sad": True, "tired": True, "smokes": False, "pain": False}
    plain = sw.read_survey(TABLE, "health", cut=1)
    pd.testing.assert_frame_equal(survey.responses, plain.responses)
    assert survey.outcome_question == plain.outcome_question


def test_a_labeled_model_takes_numbers_or_words():
    survey = sw.read_survey(TABLE, "smokes", items=["sad", "tired", "health"], labels=WORDS)
    model, numbers = sw.SupervisedIRT().fit(survey), survey.responses
    expected = model.predict_proba(survey)
    for answers in (numbers, numbers.map(WORDS.get)):
        np.testing.assert_array_equal(model.predict_proba(answers), expected)


def test_labels_by_column_and_wording_as_a_series():
    survey = sw.read_survey(
        TABLE,
        "smokes",
        labels={"smokes": {0: "No", 1: "Yes"}},
        wording=pd.Series({"sad": "Were you sad?"}),
    )
    assert survey.outcome_question.labels == ("No", "Yes")
    assert survey.codebook["text"]["sad"] == "Were you sad?"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"labels": ["Never", "Often"]}, "labels= takes a dict"),
        ({"wording": "wording.csv"}, "wording= takes a dict"),
        ({"labels": {5: "a", 6: "b"}}, "No column has the scale"),
        ({"order": list(WORDS.values())}, "give labels="),
    ],
)
def test_arguments_that_would_do_nothing_are_refused(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        sw.read_survey(TABLE, **arguments)


def test_a_columns_name_is_not_taken_for_the_outcome():
    with pytest.raises(ValueError, match="not the name 'smokes'"):
        sw.SupervisedIRT().fit(TABLE, "smokes")
