"""Questions that a file holds twice, and columns that belong to no block of questions."""

import io

import numpy as np
import pandas as pd
import pytest

from sirt_widgets import read_survey


def read(frame, **arguments):
    return read_survey(io.StringIO(frame.to_csv(index=False)), **arguments)


def ratings(people, items, seed=0, name="r{}"):
    random = np.random.default_rng(seed)
    scores = random.normal(size=(people, 1)) + random.normal(size=(people, items))
    names = [name.format(item + 1) for item in range(items)]
    return pd.DataFrame(np.digitize(scores, [-1.5, -0.5, 0.5, 1.5]) + 1, columns=names)


def codes(people, top, seed):
    return np.random.default_rng(seed).integers(1, top + 1, people)


def named(survey):
    notes = [note for note in survey.notes if "no block" in note]
    assert all(note.startswith("Check") and "ignore=" in note for note in notes)
    return [name for name in survey.items for note in notes if repr(name) in note]


def test_twins_among_few_people_count_once():
    frame = (ratings(16, 8) > 3).astype(int)
    worded = frame.map({0: "No", 1: "Yes"}.get).add_suffix(".factor")
    both = frame.join(worded)
    assert list(read(both).items) == list(frame)
    assert "r1.factor" in read(both, include="r1.factor").items


def test_a_rare_answer_is_a_twin_where_its_neighbours_are():
    frame = ratings(100, 4).assign(student=(np.arange(100) > 2).astype(int))
    assert list(read(frame.join(frame.add_suffix(" wartość"))).items) == list(frame)


def test_a_twin_with_answers_joined_or_a_few_slips_counts_once():
    words = np.array(["kot", "pies", "ryba"])
    places = {name: codes(200, 3, seed) - 1 for seed, name in enumerate("abc")}
    frame = ratings(200, 4).assign(**{name: words[each] for name, each in places.items()})
    scored = pd.DataFrame(
        {"k_a": 4 * (places["a"] == 1), "k_b": 4 * (places["b"] == 2), "k_c": places["c"]}
    )
    scored.loc[:3, "k_c"] = (scored["k_c"][:4] + 1) % 3
    assert list(read(frame.join(scored)).items) == list(frame)


@pytest.mark.parametrize("people", [16, 200])
def test_questions_asked_again_are_no_twins(people):
    before = (ratings(people, 8) > 3).astype(int)
    changed = np.random.default_rng(1).random(before.shape) < 0.1
    both = before.join((before ^ changed).add_suffix("_post"))
    assert list(read(both).items) == list(both)


def test_a_follow_up_is_no_twin():
    asked = (ratings(200, 4) > 2).astype(int)
    both = asked.join(ratings(200, 4, seed=1).where(asked == 1).add_suffix("_often"))
    assert list(read(both).items) == list(both)


@pytest.mark.parametrize("people", [60, 400])
def test_lone_columns_are_named_until_they_are_settled(people):
    lone = {
        "kjonn": codes(people, 2, 1),
        "jobb": np.array(["No", "Yes"])[codes(people, 2, 2) - 1],
        "utdanning": codes(people, 5, 3),
    }
    frame = pd.DataFrame(lone).join(ratings(people, 6))
    assert named(read(frame)) == list(lone)
    assert not named(read(frame, ignore="kjonn", outcome="jobb", include="utdanning"))


def test_numbering_that_runs_through_the_background_hides_nothing():
    frame = ratings(200, 8, name="Q{}").assign(Q1=codes(200, 2, 1), Q8=codes(200, 8, 2))
    assert named(read(frame)) == ["Q1", "Q8"]


def test_records_in_bare_codes_are_named():
    tops = {"design": 5, "status": 3, "arm_code": 2, "sharing": 4}
    frame = pd.DataFrame({name: codes(200, top, top) for name, top in tops.items()})
    assert named(read(frame)) == list(tops)


def test_boxes_of_which_everyone_ticks_one_are_named():
    boxes = pd.get_dummies(codes(200, 4, 1), dtype=int).rename(columns="Miasto [{}]".format)
    symptoms = (ratings(200, 4, name="Objawy [{}]") > 3).astype(int)
    assert named(read(boxes.join(symptoms))) == list(boxes)


@pytest.mark.parametrize("name", ["r{}", "{}. How true is this?"])
@pytest.mark.parametrize("people", [30, 100, 500])
def test_a_clean_questionnaire_has_no_note(people, name):
    for seed in range(5):
        assert not named(read(ratings(people, 8, seed, name)))


def test_a_question_on_its_own_scale_is_known_by_its_answers():
    frame = ratings(300, 7)
    frame["overall"] = frame.pop("r7").clip(2, 4)
    assert not named(read(frame))


def test_lone_bands_are_named():
    bands = np.array(["$0 - $9,999", "$10,000 - $49,999", "$50,000 - $99,999"])
    assert named(read(ratings(200, 5).assign(pay=bands[codes(200, 3, 1) - 1]))) == ["pay"]


def test_bands_that_ask_for_background_are_set_aside():
    bands = np.array(["$0 - $9,999", "$10,000 - $49,999", "$50,000 - $99,999"])
    survey = read(ratings(200, 5).assign(**{"Household income": bands[codes(200, 3, 1) - 1]}))
    assert list(survey.background) == ["Household income"] and not named(survey)


def test_a_long_question_is_named_only_if_it_mentions_background():
    asked = ["How likely is it that you will come back next year?"]
    asked += ["What is the highest level of education that you have completed?"]
    lone = {name: codes(200, 7 + place, place) for place, name in enumerate(asked)}
    assert named(read(ratings(200, 5).assign(**lone))) == asked[1:]


def test_a_grade_in_words_is_no_item_beside_its_score():
    frame = ratings(200, 8)
    score = frame.sum(axis=1)
    grade = pd.cut(score, [0, 18, 24, 30, 40], labels=["leicht", "mittel", "schwer", "akut"])
    assert read(frame.assign(Punkte=score, Stufe=grade)).items == list(frame)


def test_a_list_with_its_answers_joined_counts_once():
    drinks = np.array(["Tee", "Kaffee", "Saft", "Milch"])[codes(200, 4, 1) - 1]
    warm = np.where(np.isin(drinks, ["Tee", "Kaffee"]), "warm", "kalt")
    assert read(ratings(200, 3).assign(Art=warm, Wahl=drinks)).items == ["r1", "r2", "r3", "Wahl"]
