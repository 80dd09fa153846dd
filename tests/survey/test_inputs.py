"""What models call: `as_survey` when they fit, and `encode` when they predict."""

import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sirt_core.survey.coding.recoding import UnusableAnswersWarning
from sirt_core.survey.inputs import as_survey, encode
from sirt_widgets import datasets, read_survey

pytestmark = pytest.mark.filterwarnings("error")
X = np.random.default_rng(0).integers(0, 5, (60, 3))
FRAME = pd.DataFrame(X, columns=["a", "b", "c"])
OFTEN = np.array(["Never", "Rarely", "Sometimes", "Often", "Always"])
WORDS = pd.DataFrame(OFTEN[X], columns=FRAME.columns)


@pytest.mark.parametrize(
    "codes", [range(5), range(1, 6), range(-2, 3), [1, 2, 4, 5, 6], range(0, 101, 25)]
)
def test_any_codes_give_the_same_answers_and_are_kept(codes):
    survey = as_survey(np.array(codes)[X])
    np.testing.assert_array_equal(survey.answers, X)
    assert survey.questions[0].codes == tuple(codes)


@given(
    st.lists(
        st.lists(
            st.sampled_from([*range(-3, 11), 99, -99, 999, 0.5, np.nan]), min_size=3, max_size=3
        ),
        min_size=1,
        max_size=30,
    )
)
def test_numbers_are_read_alike_however_they_are_stored(rows):
    rows = [[1, *row] for row in rows]
    quick, general = as_survey(rows), as_survey(np.array(rows, dtype=object))
    assert (quick.questions, quick.notes) == (general.questions, general.notes)
    np.testing.assert_array_equal(quick.answers, general.answers)


def test_a_frame_of_codes_gets_the_notes_of_its_file():
    frame = datasets.load("phq9").responses.head(600)
    frame["x9"] = np.random.default_rng(0).integers(1, 7, len(frame))
    notes = as_survey(frame).notes
    assert any(note.startswith("Check 'x9'") for note in notes)
    assert notes == read_survey(frame).notes


@given(
    st.sampled_from([range(5), range(1, 6), range(-2, 3), [1, 2, 4, 5, 6], range(6, 11)]),
    st.lists(st.sampled_from([*range(-3, 8), 99, 101, 257, -128, 0.5, np.nan]), max_size=6),
)
def test_new_numbers_are_coded_alike_however_they_are_stored(codes, strays):
    questions = as_survey(np.array(codes)[X]).questions
    new = np.array(codes, float)[X]
    new[: len(strays), 1] = strays
    found = []
    for stored in (new, new.astype(object)):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            answers = encode(stored, questions)[0]
        found.append((answers.tolist(), [str(each.message) for each in caught]))
    assert found[0] == found[1]


def test_standardized_answers_are_still_answers():
    survey = as_survey(scaled := (X - X.mean(axis=0)) / X.std(axis=0))
    np.testing.assert_array_equal(survey.answers, X)
    np.testing.assert_array_equal(encode(scaled, survey.questions)[0], X)


def test_every_kind_of_gap_and_column():
    frame = pd.DataFrame(
        {
            "float": [1.0, 2.0, np.nan],
            "object": pd.Series([1, "2", None], dtype=object),
            "nullable": pd.array([1, 2, pd.NA], dtype="Int64"),
            "boolean": pd.array([False, True, pd.NA], dtype="boolean"),
            "string": pd.array(["No", "Yes", pd.NA], dtype="string"),
            "category": pd.Categorical(["Rarely", "Often", None]),
            "ordered": pd.Categorical(["Zig", "Zag", None], ["Zig", "Zog", "Zag"], ordered=True),
        }
    )
    survey = as_survey(frame)
    assert survey.answers.T.tolist() == [[0, 1, -1]] * 7
    np.testing.assert_array_equal(encode(frame, survey.questions)[0], survey.answers)


def test_constant_and_empty_items_and_silent_people_stay():
    frame = FRAME.assign(same=3, empty=np.nan, word="Agree").astype(object)
    frame.iloc[0] = None
    survey = as_survey(frame)
    assert [len(question.codes) for question in survey.questions] == [5, 5, 5, 1, 0, 1]
    assert (survey.answers[0] == -1).all()
    assert "'empty'" in survey.notes[-2]
    assert "'same' and 'word'" in survey.notes[-1]


@pytest.mark.parametrize("people", [3, 5, 10])
@pytest.mark.parametrize("codes", [range(1, 6), range(1, 8), range(11), range(-2, 3), OFTEN])
def test_tiny_samples_lose_no_item_and_no_answer(people, codes):
    cells = np.random.default_rng(people).choice(codes, (people, 40))
    survey = as_survey(pd.DataFrame(cells).add_prefix("q").assign(id=range(people)))
    assert survey.answers.shape == (people, 40)
    assert survey.answers.min() == 0


def test_rows_and_columns_in_another_order():
    survey, turned = as_survey(WORDS), as_survey(WORDS.iloc[::-1, ::-1])
    assert survey.questions == turned.questions[::-1]
    np.testing.assert_array_equal(survey.answers, turned.answers[::-1, ::-1])


@pytest.mark.parametrize(
    "values",
    [(0, 1), (-1, 1), (False, True), (1, 99), ("No", "Yes"), ("High", "Low"), ("left", "stayed")],
)
@pytest.mark.parametrize("gap", [[], [None], [np.nan]])
def test_outcomes_keep_their_own_values(values, gap):
    y = [values[1], values[0], *gap] * 30
    survey = as_survey(X, y[:60])
    assert survey.outcome_values == values
    assert survey.classes.tolist() == ([1, 0, *[-1] * len(gap)] * 30)[:60]


@pytest.mark.parametrize("step", [1, -1])
def test_stray_spellings_do_not_turn_the_outcome_around(step):
    y = ["Yes", "no", "yes ", "No"][::step] * 15
    assert as_survey(X, y).classes.tolist() == [1, 0, 1, 0][::step] * 15


@pytest.mark.parametrize(
    ("y", "complaint"),
    [
        ([1] * 60, "has 1: 1"),
        ([0, 1, 2] * 20, "has 3: 0, 1 and 2"),
        (["a", "b", "c"] * 20, "'a', 'b' and 'c'"),
        ([np.nan] * 60, "has none"),
        ([0, 1], "each of 60 rows"),
    ],
)
def test_bad_outcomes(y, complaint):
    with pytest.raises(ValueError, match=complaint):
        as_survey(X, y)


def test_weights():
    assert as_survey(X, sample_weight=[1, 2] * 30).weight_kind == "sampling"
    assert as_survey(X, sample_weight=[1, 2.5] * 30).case_weights.mean() == pytest.approx(1)
    assert as_survey(X, None, [1, 2] * 30, "frequency").case_weights.sum() == 90
    for bad in ([0] * 60, [-1, 2] * 30, [np.nan, 1] * 30, [1]):
        with pytest.raises(ValueError, match=r"[wW]eight"):
            as_survey(X, sample_weight=bad)


@pytest.mark.parametrize(
    ("bad", "complaint"),
    [
        ([1, 2], "2D"),
        ([[1, 2], [1]], "differ in length"),
        (X[:0], "no rows"),
        (np.random.default_rng(0).random((20, 2)), "No column holds answers"),
        (FRAME.set_axis(["a", "a", "b"], axis=1), "named 'a'"),
    ],
)
def test_bad_tables(bad, complaint):
    with pytest.raises(ValueError, match=complaint):
        as_survey(bad)


@pytest.mark.parametrize("wrap", [np.asarray, pd.DataFrame])
def test_a_large_table_is_never_copied_whole(wrap):
    cells = np.tile(X, (1500, 30)).astype(np.float32)
    cells[-1, -1] = np.nan
    data = wrap(cells)
    tracemalloc.start()
    survey = as_survey(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * cells.size
    np.testing.assert_array_equal(survey.answers, np.nan_to_num(cells, nan=-1))


def test_columns_are_matched_by_name_and_answers_by_code_or_label():
    questions = as_survey(WORDS).questions
    for new in (WORDS, FRAME + 1, WORDS.map(str.upper).rename(columns=str.upper), as_survey(WORDS)):
        shuffled = new.iloc[:, ::-1].assign(extra="?") if isinstance(new, pd.DataFrame) else new
        np.testing.assert_array_equal(encode(shuffled, questions)[0], X)
    for person in (WORDS.iloc[7], WORDS.iloc[7].to_dict(), [list(X[7] + 1)]):
        np.testing.assert_array_equal(encode(person, questions)[0], X[7:8])
    assert encode(WORDS.iloc[5:9], questions)[1].tolist() == [5, 6, 7, 8]
    assert encode(WORDS.iloc[:0], questions)[0].shape == (0, 3)


def test_whatever_is_unusable_is_named_in_one_warning():
    a, b, c = as_survey(FRAME).questions
    with pytest.warns(UnusableAnswersWarning, match=r"'c'.*99 in 'a'; 'x' in 'b'") as caught:
        answers, _ = encode({"a": [99, 3], "b": ["x", "N/A"]}, [a.with_answers([0, 3]), b, c])
    assert len(caught) == 1
    assert answers.tolist() == [[-1, -1, -1], [1, -1, -1]]
    with pytest.raises(ValueError, match="No column matches"):
        encode(FRAME.add_prefix("other_"), [a, b, c])


def test_an_array_counts_every_training_column():
    cells = np.column_stack([np.arange(1000, 1060), X])
    survey = as_survey(cells)
    for new in (cells, X):
        np.testing.assert_array_equal(encode(new, survey.questions, survey.columns)[0], X)
    np.testing.assert_array_equal(encode(cells, survey.questions[1:], survey.columns)[0], X[:, 1:])
    with pytest.raises(ValueError, match="2 columns without names"):
        encode(X[:, :2], survey.questions, survey.columns)


@pytest.mark.parametrize("data", [FRAME, WORDS])
def test_a_reversed_key_is_never_applied_twice_or_not_at_all(data):
    plain, turned = read_survey(data), read_survey(data, reverse="b")
    for new in (
        data,
        plain,
        plain.responses,
        turned,
        turned.responses,
        turned.responses.to_numpy(),
    ):
        np.testing.assert_array_equal(encode(new, turned.questions)[0], turned.answers)
    np.testing.assert_array_equal(encode(turned, plain.questions)[0], plain.answers)


def test_a_survey_in_which_fewer_labels_turned_up():
    rows = (X > 1).all(axis=1)
    answers, _ = encode(as_survey(WORDS[rows]), as_survey(WORDS).questions)
    np.testing.assert_array_equal(answers, X[rows])
