"""Distances between people's answers (Eq. 30), with the items weighted by informativeness."""

from collections.abc import Sequence

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.irt.patterns import BLOCK_ROWS
from sirt_core.prediction.supervised import OutcomeModel
from sirt_core.survey.question import Question
from sirt_core.survey.survey import MISSING, Answers

METRICS = ("ks", "kl")
# Whole-number weights make every sum exact, so that equal distances tie in any order of items.
RESOLUTION = 2**26


class Metric:
    """A diagonal metric. Each scale runs from 0 to 1, so that yes/no items are the paper's.

    A distance uses the items that both people answered, rescaled to the weight of all items. It
    is infinite if they share none.

    Args:
        diagonal: (items,), the A of Eq. 30.
    """

    def __init__(self, diagonal: Floats, questions: Sequence[Question]) -> None:
        unit = max(diagonal.max(), 1e-12) / RESOLUTION
        self._weights = np.maximum(np.rint(diagonal / unit), 1)
        self._steps = np.rint(self._weights / _spans(questions) ** 2)
        self._scale = unit * self._weights.sum()

    def __call__(self, people: Answers, others: Answers) -> Floats:
        """(people, others), squared distances."""
        answered = people != MISSING
        places, steps = people * answered.astype(float), self._steps * answered
        squares, crossed, weights = steps * places**2, -2 * steps * places, self._weights * answered
        left = np.column_stack([crossed, steps, squares.sum(axis=1)])
        result = np.empty((len(people), len(others)), np.float32)
        for first in range(0, len(others), BLOCK_ROWS):
            block = others[first : first + BLOCK_ROWS]
            theirs = np.maximum(block, 0).astype(float)
            sums = left @ np.column_stack([theirs, theirs**2, np.ones(len(block))]).T
            shared = weights.sum(axis=1, keepdims=True)
            with np.errstate(invalid="ignore"):
                distances = sums / shared
                if len(gapped := np.flatnonzero(block.min(axis=1) == MISSING)):
                    gaps = (block[gapped] == MISSING).T.astype(float)
                    left_over = shared - weights @ gaps
                    distances[:, gapped] = (sums[:, gapped] - squares @ gaps) / left_over
            result[:, first : first + BLOCK_ROWS] = distances
        result *= self._scale
        return np.fmin(result, np.inf, out=result)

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
