"""Distances between people's answers (Eq. 30), with the items weighted by informativeness."""

from collections.abc import Sequence

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.prediction.supervised import OutcomeModel
from sirt_core.survey.question import Question
from sirt_core.survey.survey import MISSING, Answers

METRICS = ("ks", "kl")
# Whole-number weights make every sum exact, so that equal distances tie in any order of items.
# They add up to the most that the precision allows. Single precision, which is twice as fast, is
# used if that leaves an average item this many units for a step on the longest scale.
SINGLE_TOTAL, DOUBLE_TOTAL, FEWEST_UNITS = 2**22, 2**40, 500
BLOCK_ROWS = 512


class Metric:
    """A diagonal metric. Each scale runs from 0 to 1, so that yes/no items are the paper's.

    A distance uses the items that both people answered, rescaled to the weight of all items. It
    is infinite if they share none.

    Args:
        diagonal: (items,), the A of Eq. 30.
    """

    def __init__(self, diagonal: Floats, questions: Sequence[Question]) -> None:
        squared_spans = _spans(questions) ** 2
        single = len(questions) * squared_spans.max() * FEWEST_UNITS <= SINGLE_TOTAL
        self._dtype = np.float32 if single else np.float64
        diagonal = diagonal + 1e-12
        shares = diagonal / diagonal.sum() * (SINGLE_TOTAL if single else DOUBLE_TOTAL)
        self._steps = np.maximum(np.rint(shares / squared_spans), 1)
        self._weights = self._steps * squared_spans
        self._scale = diagonal.sum()

    def __call__(self, people: Answers, others: Answers) -> Floats:
        """(people, others), squared distances."""
        answered = people != MISSING
        places, steps = people * answered.astype(float), self._steps * answered
        weights = self._weights * answered
        result = np.empty((len(people), len(others)), np.float32)
        gaps = np.flatnonzero(others.min(axis=0) == MISSING)
        squares = steps * places**2
        mine = np.column_stack([-2 * steps * places, steps, squares.sum(axis=1), -squares[:, gaps]])
        my_weights = np.column_stack([weights.sum(axis=1), -weights[:, gaps]])
        mine, my_weights = mine.astype(self._dtype), my_weights.astype(self._dtype)
        for first in range(0, len(others), BLOCK_ROWS):
            rows = slice(first, first + BLOCK_ROWS)
            known = np.maximum(others[rows], 0).astype(self._dtype)
            lacking = np.ones((len(known), 1 + len(gaps)), self._dtype)
            lacking[:, 1:] = others[rows, gaps] == MISSING
            sums = mine @ np.column_stack([known, known**2, lacking]).T
            shared = my_weights @ lacking.T if len(gaps) else my_weights
            with np.errstate(invalid="ignore"):
                np.divide(sums, shared, out=result[:, rows], casting="same_kind")
        result *= np.float32(self._scale)
        return np.fmin(np.abs(result, out=result), np.inf, out=result)

    def by_item(self, people: Answers, others: Answers) -> Floats:
        """(pairs, items): the parts of the squared distance between paired rows."""
        both = (people != MISSING) & (others != MISSING)
        parts = both * self._steps * (people.astype(float) - others) ** 2
        return np.asarray(parts * (self._scale / (both @ self._weights))[:, None])


def learned_metric(model: OutcomeModel, name: str, questions: Sequence[Question]) -> Metric:
    """The KL metric (Eq. 37) or the KS metric (Eq. 39 or 42), for answers to `questions`."""
    ks, kl = informativeness_of(model, questions)
    return Metric(ks if name == "ks" else 1 + kl * _spans(questions) ** 2, questions)


def informativeness_of(model: OutcomeModel, questions: Sequence[Question]) -> Floats:
    """(`METRICS`, questions), with 0 for the items that the model set aside."""
    columns = model._informativeness_columns()
    places = {question.name: place for place, question in enumerate(model.questions_)}
    chosen = [places.get(question.name, -1) for question in questions]
    return np.array([np.append(columns[name], 0)[chosen] for name in METRICS])


def _spans(questions: Sequence[Question]) -> Floats:
    return np.array([max(len(question.codes) - 1, 1) for question in questions], float)
