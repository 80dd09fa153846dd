"""Columns, codes and rows that could be taken for something else."""

import numpy as np
import pandas as pd
import pytest

from sirt_core.survey.coding.recoding import UnusableAnswersWarning
from sirt_core.survey.inputs import as_survey, encode
from sirt_widgets import read_survey

PLACES = np.random.default_rng(0).integers(0, 5, (60, 3))
OFTEN = np.array(["Never", "Rarely", "Sometimes", "Often", "Always"])
NUMBERS = pd.DataFrame(PLACES + 1, columns=["a", "b", "c"])
WORDS = pd.DataFrame(OFTEN[PLACES], columns=NUMBERS.columns)


def filled(*values):
    return np.resize(np.array(values, dtype=object), 60)


def test_outcomes_and_weights_in_another_row_order():
    frame = NUMBERS.rename(index="p{}".format)
    survey = as_survey(frame, (frame["a"] > 3)[::-1], frame["b"].sort_values())
    assert survey.classes.tolist() == (frame["a"] > 3).tolist()
    assert survey.weights.tolist() == frame["b"].tolist()
    turned = (NUMBERS["a"] > 3)[::-1]
    for X, y in ((NUMBERS, turned), (NUMBERS[::-1], turned[::-1].to_frame())):
        with pytest.raises(ValueError, match=r"y\.loc\[X\.index\]"):
            as_survey(X, y)
    assert as_survey(PLACES, turned).classes.tolist() == turned.tolist()


@pytest.mark.parametrize("values", [(1, 2), (1, 2, 9), (-1, 0), ("A1", "A2")])
def test_either_of_two_codes_may_mean_yes(values):
    frame = NUMBERS.assign(y=filled(*values))
    with pytest.raises(ValueError, match="positive="):
        read_survey(frame, "y")
    assert read_survey(frame, "y", positive=values[0]).classes[:2].tolist() == [1, 0]


def test_two_numbers_can_be_cut():
    assert read_survey(NUMBERS.assign(y=filled(1, 2)), "y", cut=2).classes[:2].tolist() == [0, 1]


@pytest.mark.parametrize("scale", [range(1, 8), range(10), range(11)])
def test_minus_nine_under_a_long_scale(scale):
    survey = read_survey(pd.DataFrame({"q": filled(*scale, -9, -8)}))
    assert survey.questions[0].codes == tuple(scale)


@pytest.mark.parametrize(
    ("other", "codes"),
    [((0, 1), (0, 1)), ((-1, 1, 2, 3, 4, 5), (0, 1)), ((-1, 0, 1), (-1, 0, 1))],
)
def test_minus_one_beside_zero_and_one(other, codes):
    frame = pd.DataFrame({"q": filled(-1, *[0, 1] * 10), "r": filled(*other), "s": filled(*other)})
    survey = read_survey(frame)
    assert survey.questions[0].codes == codes
    first = next(note for note in survey.notes if "-1" in note)
    assert first.startswith("Check -1" if -1 in codes else "Took -1 as missing")


@pytest.mark.parametrize("name", ["Sex", "Look age", "In total", "Valid ID", "Date", "Country"])
def test_a_question_with_the_others_labels_is_kept_whatever_its_name(name):
    assert read_survey(WORDS.rename(columns={"c": name})).items == ["a", "b", name]
    assert read_survey(NUMBERS.rename(columns={"c": name})).items == ["a", "b"]


def test_a_question_with_the_others_stem_and_numbers_is_kept():
    frame = NUMBERS.set_axis(["worry_money", "worry_health", "worry_age"], axis=1)
    assert as_survey(frame.assign(worry_total=filled(3, 5, 8))).items == list(frame)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Q4", ("Male", "Female", "Non-binary")),
        ("Q5", ("18-24", "25-34", "35-44", "45+")),
        ("Q6", ("", "", "no", "the canteen is cold")),
        ("What is your gender?", (1, 2)),
        ("area", ("rural", "suburban", "urban")),
        ("time", (1, 2, 3)),
        ("girl", (0, 1)),
        ("race___2", (0, 1)),
        ("Race (choice=Asian)", ("Checked", "Unchecked")),
        ("filter_$", (0, 1)),
        ("PHQ9Total", (0, 3, 7)),
    ],
)
def test_background_and_remarks_are_no_items(name, values):
    assert read_survey(NUMBERS.assign(**{name: filled(*values)})).items == ["a", "b", "c"]


def test_the_group_that_qualtrics_adds_to_a_recommendation_is_no_item():
    frame = NUMBERS.assign(c_NPS_GROUP=filled("Detractor", "Passive", "Promoter"))
    assert read_survey(frame, layout="qualtrics").items == ["a", "b", "c"]


@pytest.mark.parametrize(
    "scale",
    [
        ("1 No way", 2, 3, 4, "5 All the way"),
        (0, 1, 2, "3+"),
        ("Nay", "Yea"),
        ("Does not describe me", "Describes me slightly well", "Describes me very well"),
    ],
)
def test_anchors_and_stock_scales(scale):
    survey = read_survey(pd.DataFrame({"q": filled(*scale)}))
    assert survey.answers[: len(scale), 0].tolist() == [*range(len(scale))]
    assert encode({"q": scale[-1]}, survey.questions)[0].item() == len(scale) - 1


def test_labels_that_come_back_under_other_numbers_are_not_shifted():
    questions = as_survey(WORDS).questions
    for lowest in (0, -2):
        with pytest.raises(ValueError, match="'a', 'b' and 'c' are numbered otherwise"):
            encode(NUMBERS - 1 + lowest, questions)
    with pytest.warns(UnusableAnswersWarning, match="0 in 'a'"):
        answers, _ = encode(NUMBERS.assign(a=0), questions)
    np.testing.assert_array_equal(answers[:, 1:], PLACES[:, 1:])


def test_a_repeating_log_in_redcap_leaves_one_row_for_each_person():
    people = NUMBERS.assign(record_id=range(60), y=filled(0, 1))
    log = pd.DataFrame({"record_id": [*range(60)] * 2, "dose": range(200, 320)})
    frame = pd.concat([people, log.assign(redcap_repeat_instrument="drugs")])
    survey = read_survey(frame, "y")
    np.testing.assert_array_equal(survey.answers, PLACES)
    assert "'dose'" in " ".join(survey.notes)
    with pytest.raises(ValueError, match="repeats='keep'"):
        read_survey(frame, "dose", cut=250)


@pytest.mark.parametrize("answers", [[*range(6), 7, 8, 9], [*range(8), 9], [*range(6), 8, 9]])
def test_a_gap_in_a_small_sample_on_the_only_scale_to_ten(answers):
    survey = read_survey(pd.DataFrame({"q": answers * 2}))
    assert survey.questions[0].codes == tuple(answers)
