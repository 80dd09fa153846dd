"""Models for the tests of widgets, each fitted once. Tests must not change them."""

from functools import cache
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import sirt_widgets as sw

AWKWARD = '</script><img src=x onerror="console.error(1)"> costs $5 to $10 \\frac{'


@cache
def phq9():
    return sw.SupervisedIRT().fit(sw.datasets.load("phq9"))


def _answers(n_people, n_items):
    """Yes/no and four-point items in turn, every fifth one reversed."""
    random = np.random.default_rng(n_items)
    outcome = random.integers(2, size=n_people)
    trait = random.normal(0.8 * outcome)
    slopes = random.uniform(0.6, 2, n_items) * np.where(np.arange(n_items) % 5 == 4, -1, 1)
    leaning = np.outer(trait, slopes) + random.logistic(size=(n_people, n_items))
    graded = np.digitize(leaning, [-1, 0.5, 2])
    return pd.DataFrame(np.where(np.arange(n_items) % 2, graded, leaning > 0.3)), outcome


@cache
def long_worded(n_items):
    answers, outcome = _answers(300, n_items)
    answers.columns = [
        f"Statement {number}: thinking back over the last twelve months, at work and at home, how"
        " often did you feel that the demands on you were more than you could reasonably meet?"
        for number in range(1, n_items + 1)
    ]
    return sw.SupervisedIRT().fit(answers, outcome)


@cache
def awkward():
    """Wording that looks like markup, and an item that is set aside."""
    answers, outcome = _answers(300, 3)
    answers.columns = [AWKWARD, "_second", "third"]
    return sw.SupervisedIRT().fit(answers.assign(constant=1), outcome)


@cache
def without_people():
    """`phq9()` as it is after saving and loading."""
    with TemporaryDirectory() as folder:
        phq9().save(f"{folder}/model.sirt")
        return sw.load(f"{folder}/model.sirt")


@cache
def two_traits():
    """Two sets of five items whose traits correlate 0.3, and no outcome."""
    random = np.random.default_rng(2)
    traits = random.multivariate_normal([0, 0], [[1, 0.3], [0.3, 1]], 600)
    leaning = 2 * np.repeat(traits, 5, axis=1) + random.logistic(size=(600, 10))
    names = [f"{skill} {number}" for skill in ("Reading", "Sums") for number in range(1, 6)]
    return sw.IRT().fit(pd.DataFrame(leaning > 0, columns=names))
