import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sirt_widgets as sw

EXPORTS = Path(__file__).parents[1] / "survey/exports"
DATA = pd.DataFrame(
    {
        "id": np.arange(70001, 70025),
        "note": ["classified", "confidential"] * 12,
        "tea": ["Warm", "Cold", "Hot"] * 8,
        "soup": ["Hot", "Hot", "Cold", "N/A"] * 6,
        "a": [1, 2, 3, 99] * 6,
        "b": [1, 2, 3] * 8,
        "mood": ["Poor", "Fair", "Good"] * 8,
        "left": ["Yes", "No"] * 12,
    }
)
HEAT = ["Cold", "Warm", "Hot"]


def assert_same(survey, other):
    assert (survey.questions, survey.notes) == (other.questions, other.notes)
    for part in ("answers", "classes", "weights", "persons"):
        np.testing.assert_array_equal(getattr(survey, part), getattr(other, part))


def run(source):
    return eval(source, {"sw": sw, "data": DATA})


def test_an_ambiguous_file_opens_at_what_is_left_to_decide():
    editor = sw.CodebookEditor(DATA, "left")
    assert editor.column == "tea"
    with pytest.raises(ValueError, match="order of these answers"):
        _ = editor.survey
    editor.set_order("tea", HEAT, alike=True)
    assert editor.survey.codebook.loc["soup", "codes"] == (1, 3)
    assert editor.choices == {"outcome": "left", "order": {"tea": HEAT, "soup": HEAT}}


def test_missing_codes_and_a_reversed_key_reach_the_codebook():
    editor = sw.CodebookEditor(DATA, order=HEAT, missing=[3])
    editor.set_missing("a", 99, False)
    editor.set_missing("b", 3, False)
    editor.set_reversed("mood")
    editor.set_order("mood", ["Fair", "Good", "Poor"])
    codebook = editor.survey.codebook
    assert codebook.loc[["a", "b"], "codes"].tolist() == [(1, 2, 99), (1, 2, 3)]
    assert codebook.loc["mood_r", "labels"] == ("Fair", "Good", "Poor")


def test_a_former_outcome_does_not_become_an_item():
    editor = sw.CodebookEditor(DATA, "left", order=HEAT)
    editor.set_role("mood", "outcome")
    assert "Tick the answers" in editor._overview["problem"]
    editor.set_positive("Good")
    editor.set_positive("Fair")
    assert editor.survey.items == ["tea", "soup", "a", "b"]
    assert editor.survey.outcome.tolist() == [0, 1, 1] * 8
    with pytest.raises(ValueError, match="must stay negative"):
        editor.set_positive("Poor")


EDITS = st.one_of(
    st.tuples(
        st.just("set_role"),
        st.sampled_from(["a", "b", "mood", "left", "id"]),
        st.sampled_from(["item", "outcome", "weight", "person", "ignored"]),
    ),
    st.tuples(st.just("set_missing"), st.just("a"), st.sampled_from([1, 99]), st.booleans()),
)


@given(st.lists(EDITS, max_size=5))
def test_every_edit_shows_and_the_call_makes_the_same_survey(edits):
    editor = sw.CodebookEditor(DATA, "left", order=HEAT, reverse="b")
    for method, column, *arguments in edits:
        getattr(editor, method)(column, *arguments)
        entry = editor._entry(column)
        if method == "set_role":
            assert entry.role == arguments[0]
        elif entry.role == "item":
            assert (arguments[0] not in entry.scale) == arguments[1]
    assert run(editor.code()).choices == editor.choices
    if editor._overview["problem"]:
        with pytest.raises(ValueError) as refusal:
            _ = editor.survey
        with pytest.raises(ValueError, match=re.escape(str(refusal.value))):
            run(editor.read_call())
    else:
        assert_same(run(editor.read_call()), editor.survey)


def test_the_call_keeps_the_path_and_the_reading_arguments():
    editor = sw.CodebookEditor(EXPORTS / "qualtrics.csv", "Q2", all_rows=True)
    editor.set_reversed("Q1_2")
    assert len(editor.survey) == 201
    assert_same(run(editor.read_call()), editor.survey)
    assert repr(editor) == "CodebookEditor(14 columns, 6 items)"


def test_a_survey_can_be_edited():
    editor = sw.CodebookEditor(sw.datasets.load("phq9"))
    editor.set_reversed("sleep")
    assert [entry.name for entry in editor._described if entry.flag] == ["sleep"]
    assert editor.survey.outcome.name == "medication"
    (axes,) = editor.figure().axes
    assert len(axes.collections[0].get_paths()) == 36
    assert "runs against the rest" in [text.get_text() for text in axes.texts]
    editor.set_role("medication", "item")
    assert editor.survey.outcome is None


def test_a_refused_choice_changes_nothing():
    editor = sw.CodebookEditor(DATA, "left", order=HEAT)
    with pytest.raises(ValueError, match="Did you mean 'mood'"):
        editor.choices = {"outcome": "mod"}
    assert editor.survey.outcome.name == "left"
    with pytest.raises(TypeError, match="'reverse'"):
        sw.CodebookEditor(DATA, revers="a")


@pytest.mark.parametrize("include_people", [False, True])
def test_set_aside_and_uncoded_values_never_leave(include_people, tmp_path):
    DATA.to_csv(tmp_path / "private.csv", index=False)
    page = sw.CodebookEditor(tmp_path / "private.csv", "id").to_html(None, include_people)
    assert "Poor" in page
    assert not any(value in page for value in ("70001", "classified", "Warm", "private.csv"))
