"""The order of labels, and which values are no answer."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sirt_core.survey import as_survey
from sirt_widgets import read_survey

SCALES = [
    line.split(" < ")
    for line in """\
Strongly disagree < Disagree < Agree < Strongly agree
Strongly disagree < Disagree < Neutral < Agree < Strongly agree
Strongly disagree < Disagree < Undecided < Agree < Strongly agree
Strongly disagree < Somewhat disagree < Neither agree nor disagree < Somewhat agree < Strongly agree
Disagree strongly < Disagree a little < Neither agree or disagree < Agree a little < Agree strongly
Strongly disagree < Disagree < Slightly disagree < Slightly agree < Agree < Strongly agree
Completely disagree < Mostly disagree < Slightly disagree < Slightly agree < Mostly agree
Strongly disagree < Disagree < Somewhat disagree < Neutral < Somewhat agree < Agree < Strongly agree
Definitely disagree < Tend to disagree < Tend to agree < Definitely agree
Never < Rarely < Sometimes < Often < Always
Never < Seldom < Occasionally < Frequently < Very frequently
Never < Almost never < Sometimes < Fairly often < Very often
Never < Very rarely < Rarely < Occasionally < Frequently < Very frequently < Always
Never < Rarely < Occasionally < Sometimes < Frequently < Usually < Every time
Never < Sometimes < About half the time < Most of the time < Always
None of the time < A little of the time < Some of the time < Most of the time < All of the time
Not at all < Several days < More than half the days < Nearly every day
Never < Less than monthly < Monthly < Weekly < Daily or almost daily
Never < A few times a year < Once a month < A few times a month < Once a week < Every day
Never < Once < Twice < Three or more times
Never < 1-2 times < 3-5 times < 6-10 times < More than 10 times
0 days < 1-2 days < 3-4 days < 5-7 days
Very dissatisfied < Dissatisfied < Neither satisfied nor dissatisfied < Satisfied < Very satisfied
Very unsatisfied < Unsatisfied < Neutral < Satisfied < Very satisfied
Extremely dissatisfied < Moderately dissatisfied < Slightly dissatisfied < Slightly satisfied
Not at all satisfied < Slightly satisfied < Moderately satisfied < Very satisfied
None < Mild < Moderate < Severe < Very severe
None < Minimal < Mild < Moderate < Moderately severe < Severe < Extreme
No pain < Mild pain < Moderate pain < Severe pain
Not at all < A little bit < Somewhat < Quite a bit < Very much
Not at all < A little < Moderately < Quite a bit < Extremely
None at all < A little < A moderate amount < A lot < A great deal
Not at all < To a small extent < To some extent < To a moderate extent < To a great extent
Not at all important < Slightly important < Moderately important < Very important
Not important < Slightly important < Moderately important < Important < Very important
Not important < Somewhat important < Important < Very important < Essential
Unimportant < Of little importance < Moderately important < Important < Very important
Not at all important < Slightly important < Neutral < Very important < Extremely important
Not at all important < Not so important < Somewhat important < Very important
Very unimportant < Unimportant < Neutral < Important < Very important
Very poor < Poor < Fair < Good < Very good < Excellent
Terrible < Poor < Average < Good < Excellent
Very bad < Bad < Neither good nor bad < Good < Very good
Poor < Below average < Average < Above average < Excellent
Very unlikely < Unlikely < Neutral < Likely < Very likely
Extremely unlikely < Somewhat unlikely < Neither likely nor unlikely < Somewhat likely
Not at all likely < Not very likely < Somewhat likely < Very likely < Extremely likely
Definitely not < Probably not < Might or might not < Probably yes < Definitely yes
Definitely not < Probably not < Possibly < Probably < Definitely
Very difficult < Difficult < Neither easy nor difficult < Easy < Very easy
Not difficult at all < Somewhat difficult < Very difficult < Extremely difficult
No difficulty < Some difficulty < A lot of difficulty < Cannot do at all
No problems < Slight problems < Moderate problems < Severe problems < Extreme problems
Not at all true of me < Slightly true of me < Moderately true of me < Very true of me
Very untrue of me < Untrue of me < Somewhat untrue of me < Neutral < True of me < Very true of me
Never true < Rarely true < Sometimes true < Often true < Always true
Not true < Somewhat true < Certainly true
Not at all true < Hardly true < Moderately true < Exactly true
Definitely false < Mostly false < Mostly true < Definitely true
False < Mostly false < Mostly true < True
Not like me at all < Not much like me < Somewhat like me < Mostly like me < Very much like me
Very inaccurate < Moderately inaccurate < Neither < Moderately accurate < Very accurate
Not at all confident < Slightly confident < Fairly confident < Completely confident
Much worse < Somewhat worse < About the same < Somewhat better < Much better
Strongly oppose < Somewhat oppose < Neutral < Somewhat favor < Strongly favor
Very low < Low < Medium < High < Very high
No < Yes
No, never < Yes, I did
Never < Rarely (once a month) < Often (weekly) < Always
No < Maybe < Yes
False < True
1. Hardly < 2. Whatever < 3. Amply
1 - Cold < 2 < 3 < 4 < 5 - Hot
Cold (1) < Tepid (2) < Hot (3)
0 = Never < 1 = Rarely < 2 = Often
1 Never < 2 Rarely < 3 Often
Strongly disagree 1 < 2 < 3 < 4 < Strongly agree 5""".splitlines()
]


def read(*columns, **choices):
    frame = pd.DataFrame({f"q{n}": pd.Series(list(c) * 10) for n, c in enumerate(columns)})
    return read_survey(frame, **choices)


@pytest.mark.parametrize("scale", SCALES, ids=" < ".join)
def test_known_scales_are_ordered_whatever_their_case_or_spacing(scale):
    shouted = [f" {label.upper().replace(' ', '  ')} " for label in scale]
    survey = read([*scale[::-1], *shouted, "Don't know", "N/A", "Prefer not to say"])
    places = list(range(len(scale)))
    assert survey.answers[: 2 * len(scale) + 3, 0].tolist() == [*places[::-1], *places, -1, -1, -1]
    assert all(a in b for a, b in zip(survey.questions[0].labels, scale, strict=True))
    assert "Prefer not to say" in " ".join(survey.notes)


@given(st.sampled_from([s for s in SCALES if not set("(,") & set(str(s[1]))]), st.data())
def test_a_question_on_which_some_labels_are_unused_keeps_the_scale(scale, data):
    places = sorted(data.draw(st.sets(st.sampled_from(range(len(scale))), min_size=1)))
    whole, part = read(scale, [scale[place] for place in places]).questions
    assert part.codes == tuple(whole.codes[place] for place in places)


def test_scales_of_four_and_five_points_in_one_survey():
    four, five = SCALES[:2]
    survey = read(four * 5, four * 5, five * 4)
    assert [q.codes for q in survey.questions] == [(1, 2, 3, 4), (1, 2, 3, 4), (1, 2, 3, 4, 5)]
    assert read(five[1:]).questions[0].codes == (2, 3, 4, 5)


@pytest.mark.parametrize(
    "labels",
    [
        ["Zig", "Zag", "Zog"],
        ["Agree", "Agre", "Disagree"],
        [1, 2, 3, "x"],
        ["Quite important", "Important", "Not important"],
        ["Group 1", "Group 2", "Group 3"],
        ["3 months", "6 months", "1 year"],
        ["30 minutes or less", "1-2 hours", "3+ hours"],
        ["1-5 days", "3-7 days", "8-9 days"],
        ["No, definitely", "No, probably", "Yes"],
    ],
)
def test_an_unknown_order_is_never_guessed_or_offered(labels):
    survey = read(labels, range(len(labels)))
    assert [question.ordered for question in survey.questions] == [False, True]
    assert all(part in survey.notes[0] for part in ("'q0'", "order="))
    assert not any(repr(label) in survey.notes[0] for label in labels)
    for order in (labels, {"q0": labels}):
        assert read(labels, order=order).answers[: len(labels), 0].tolist() == [*range(len(labels))]


@pytest.mark.parametrize(
    "scale",
    [
        "Menos de 1 año < De 1 a 3 años < De 4 a 9 años < Más de 9 años",
        "unter 500 € < 500 - 999 € < 1.000 - 1.999 € < über 2.000 €",
        "Not at all < Once < Twice < Three times < More than three times",
        "None at all < Not very much < Quite a lot < A great deal",
        "No children < 1 child < 2 children < 3 or more children",
        "Under $20k < $20k-$50k < $50k-$100k < Over $100k",
        "Less than 1 year < 1 year < 2-5 years < 5+ years",
        "Less often than monthly < Monthly < 2-3 times a week < Several times a day",
        "No, not limited at all < Yes, limited a little < Yes, limited a lot",
    ],
)
def test_counts_ranges_and_rates(scale):
    labels = scale.split(" < ")
    assert list(read(labels[1:] + labels[:1]).questions[0].labels) == labels


@pytest.mark.parametrize("label", ["No answer; BH: Refused", "Don´t know", "Inapplicable"])
def test_no_answer_as_the_world_values_survey_writes_it(label):
    assert read(["Poor", "Fair", "Good", label]).answers[:4, 0].tolist() == [0, 1, 2, -1]


def test_numbers_formatted_as_money_are_numbers():
    assert read(["$1", "$2", "$3", "$99"]).questions[0].codes == (1, 2, 3)


def test_a_nominal_item_is_coded_alike_in_any_order_of_rows_and_holds_no_ones_own_words():
    frame = pd.DataFrame({"q": ["Oak", "elm", "Ash", "Elm"] * 10 + ["my secret"]})
    survey, turned = read_survey(frame), read_survey(frame[::-1])
    assert survey.questions == turned.questions
    assert survey.questions[0].labels == ("Ash", "Elm", "Oak")
    assert survey.answers[-3:, 0].tolist() == [0, 1, -1]
    assert "secret" not in repr(survey)
    with pytest.raises(ValueError, match="can't be reversed"):
        read_survey(frame, reverse="q")


def test_an_order_that_leaves_out_an_answer_names_it():
    with pytest.raises(ValueError, match="leaves out 'Zog' in 'q0'"):
        read(["Zig", "Zag", "Zog"], order={"q0": ["Zig", "Zag"]})


def test_one_garbled_cell_is_no_reason_to_take_a_scale_for_free_text():
    assert read([*SCALES[1] * 2, "<b>Agree</b>&nbsp;"]).notes[0].startswith("Used in no order")


def test_a_slip_is_mended_or_dropped():
    labels = ["Disagree", "Agre", "Agree"]
    assert read(labels, respell={"agre": "Agree"}).answers[:3, 0].tolist() == [0, 1, 1]
    assert read(labels, missing=["Agre"]).answers[:3, 0].tolist() == [0, -1, 1]


def test_many_different_slips_are_missing_only_while_they_are_rare():
    slips = [23, 25, 31, 44]
    rare = read([*range(1, 6)] * 100 + slips)
    assert rare.questions[0].codes == (1, 2, 3, 4, 5) and (rare.answers[-4:, 0] == -1).all()
    assert "Took 23, 25, 31 and 44 as missing" in " ".join(rare.notes)
    with pytest.raises(ValueError, match="no answer scale"):
        read([*range(1, 6)] * 10 + slips)


def test_a_near_slip_is_missing_beyond_a_scale_but_not_in_the_tail_of_a_count():
    rating, count = (
        [*range(1, 7)] * 50 + [12],
        [1] * 200 + [2] * 70 + [3] * 25 + [4, 4, 4, 5, 6, 12],
    )
    frame = pd.DataFrame({"rating": rating, "visits": count})
    for survey in (read_survey(frame), as_survey(frame)):
        assert [question.codes[-1] for question in survey.questions] == [6, 12]
        assert "Took 12 as missing in 'rating'" in " ".join(survey.notes)


@pytest.mark.parametrize(
    ("answers", "missing"),
    [
        *[(range(1, 6), [code]) for code in (99, -99, 77, -1, 9, 999, -9, 44)],
        (range(1, 6), [-99, -1, 8, 9, 98]),
        (range(4), [7, 9]),
        (range(4), [-1]),
        (range(1, 8), [9]),
        ([0, 1], [9]),
        ([1, 2, 4], [99]),
        (range(11), [99]),
        (range(-2, 3), [-9, 99]),
        *[(scale, []) for scale in (range(11), range(1, 10), range(-2, 3), range(-3, 4))],
        *[(scale, []) for scale in ([-1, 1], [-1, 0, 1, 2], [1, 3, 5, 7], [0, 33, 66, 100])],
        ([0, 0.5, 1], []),
    ],
)
def test_missing_codes_are_found(answers, missing):
    survey = read([*answers, *answers, *missing])
    assert survey.questions[0].codes == tuple(answers)
    assert (survey.answers == -1).sum() == 10 * len(missing)
    assert all(str(code) in survey.notes[0] for code in missing)


def test_missing_codes_are_decided_item_by_item():
    skewed = [0, 1, 2, 3, 4, 5, 7, 9]
    survey = read(
        range(11), range(11), skewed, [1, 2, 3, 4, 5, 9], range(-2, 3), [-1, 1, 2, 3, 4, 5]
    )
    codes = [question.codes for question in survey.questions[2:]]
    assert codes == [tuple(skewed), (1, 2, 3, 4, 5), (-2, -1, 0, 1, 2), (1, 2, 3, 4, 5)]


def test_other_items_show_whether_minus_one_is_an_answer():
    assert read([-1, 0, 1, 2], [-1, 0, 1, 2, 3]).questions[0].codes == (0, 1, 2)
    assert read([-1, 0, 1, 2, 3], range(-2, 4)).questions[0].codes == (-1, 0, 1, 2, 3)


def test_a_doubtful_number_that_is_kept_is_noted():
    assert read([-1, 0, 1, 2]).notes[0].startswith("Check -1 in 'q0': read as on the scale")


def test_missing_codes_can_be_overridden():
    assert read([1, 2, 3, 99], order={"q0": [1, 2, 3, 99]}).questions[0].codes == (1, 2, 3, 99)
    survey = read([1, 2, 3], [1, 2, 3], missing={"q1": [3]})
    assert [question.codes for question in survey.questions] == [(1, 2, 3), (1, 2)]
    labels = ["No", "Not sure", "Yes"]
    assert read(labels, order=labels).questions[0].labels == tuple(labels)


def test_none_is_an_answer_in_a_file(tmp_path):
    (tmp_path / "pain.csv").write_text("head,back\n" + "None,Mild\nMild,Severe\nSevere,None\n" * 3)
    survey = read_survey(tmp_path / "pain.csv")
    assert survey.questions[0].labels == ("None", "Mild", "Severe")
    assert not np.isnan(survey.responses).any(axis=None)
