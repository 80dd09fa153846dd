"""A scale's last answer, which may also be a way of giving none."""

import numpy as np
import pandas as pd

import sirt_widgets as sw


def spending(labels):
    """Those who say "too much" are about average on the other questions."""
    random = np.random.default_rng(0)
    codes = 1 + (random.normal(size=(2000, 1)) + 0.7 * random.normal(size=(2000, 8)) > 0)
    codes[random.random(codes.shape) < 0.08] = 3
    return pd.DataFrame(codes).add_prefix("q").map(lambda code: f"{code}. {labels[code - 1]}")


def test_too_much_is_an_answer():
    survey = sw.read_survey(spending(["Too little", "About right", "Too much"]))
    assert {question.codes for question in survey.questions} == {(1, 2, 3)}


def test_a_label_that_is_taken_for_no_answer_is_named():
    survey = sw.read_survey(spending(["Poco", "Bastante", "No sabe"]))
    assert {question.codes for question in survey.questions} == {(1, 2)}
    assert any(note.startswith("Check 'No sabe'") for note in survey.notes)


def test_an_outcome_that_ends_in_the_items_missing_code_is_doubted():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.choice([1, 2, 3, 8], (300, 5), p=[0.4, 0.3, 0.25, 0.05]))
    table = table.add_prefix("q").assign(views=random.integers(1, 9, 300))
    notes = sw.read_survey(table, "views", cut=5).notes
    assert notes[0].startswith("Check 8 in 'views'")
    assert not any("Check" in n for n in sw.read_survey(table, "views", cut=5, missing=[8]).notes)
