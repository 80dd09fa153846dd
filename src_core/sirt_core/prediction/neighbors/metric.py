"""Distances between people's answers (Eq. 30), with the items weighted by informativeness."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.prediction.class_curves import mean_squared_step
from sirt_core.prediction.outcome_model import OutcomeModel
from sirt_core.survey import MISSING, Answers, Question

METRICS = ("ks", "kl")
# Whole-number weights make every sum exact, so that equal distances tie in any order of items.
# They add up to the most that the precision allows. Single precision, which is twice as fast, is
# used if that leaves an average item this many units for a step on the longest scale.
SINGLE_TOTAL, DOUBLE_TOTAL, FEWEST_UNITS = 2**22, 2**40, 500
# So that a block's products stay in the processor's cache.
BLOCK_ROWS = 1024


class Metric:
    """A diagonal metric. Each scale runs from 0 to 1, so that yes/no items are the paper's.

    Any two answers to a nominal item are as far apart as they are on average over its orders.

    A distance uses the items that both people answered, rescaled to the weight of all items. It
    is infinite if they share none.

    Args:
        diagonal: (items,), the A of Eq. 30.
    """

    def __init__(self, diagonal: Floats, questions: Sequence[Question]) -> None:
        squared_spans = _spans(questions) ** 2
        single = len(questions) * squared_spans.max() * FEWEST_UNITS <= SINGLE_TOTAL
        self._dtype: type[np.floating[Any]] = np.float32 if single else np.float64
        diagonal = diagonal + 1e-12
        shares = diagonal / diagonal.sum() * (SINGLE_TOTAL if single else DOUBLE_TOTAL)
        self._steps = np.maximum(np.rint(shares / squared_spans), 1)
        self._weights = self._steps * squared_spans
        self._scale = diagonal.sum()
        self._ordered = np.array([question.ordered for question in questions])
        n_answers = np.array([len(question.codes) for question in questions])
        # Two nominal answers differ in two indicators.
        halves = np.rint(self._steps * mean_squared_step(n_answers) / 2)
        self._steps = np.where(self._ordered, self._steps, halves)
        widths = np.where(self._ordered, 1, n_answers)
        self._items = items = np.arange(len(widths)).repeat(widths)
        self._places = np.arange(len(items)) - items.searchsorted(items)
        self._column_steps = self._steps[items].astype(self._dtype)
        self._column_weights = (self._weights[items] * (self._places == 0)).astype(self._dtype)

    def __call__(self, people: Answers, others: Answers) -> Floats:
        """(people, others), squared distances."""
        blocks = (others[first : first + BLOCK_ROWS] for first in range(0, len(others), BLOCK_ROWS))
        distances = np.hstack([self.to(block)(people) for block in blocks])
        distances *= np.float32(self._scale)
        distances[np.isnan(distances)] = np.inf
        return distances

    def to(self, others: Answers) -> Callable[[Answers], Floats]:
        """From anyone's answers to (people, others) numbers that rank as their distances do.

        They are in single precision, and NaN where two people share no item.
        With gaps at 0, (x - y)^2 is expanded into products, less the squares that face a gap.
        """
        steps, weights, dtype = self._column_steps, self._column_weights, self._dtype
        by_item = np.ascontiguousarray(self._columns(others).T)
        gaps = np.flatnonzero(by_item.min(axis=1) == MISSING)
        places, ones = np.maximum(by_item, 0).astype(dtype), np.ones(len(others), dtype)
        squares = places**2
        theirs = np.vstack([ones, by_item[gaps] == MISSING, places, steps @ squares, squares])

        def distances(people: Answers) -> Floats:
            people = self._columns(people)
            places, lacking = np.maximum(people, 0).astype(dtype), people == MISSING
            squares, known = steps * places**2, weights * ~lacking
            terms = [squares.sum(axis=1), -squares[:, gaps], -2 * steps * places]
            terms.append(np.ones(len(people), dtype))
            mine = np.column_stack([*terms, -steps * lacking] if lacking.any() else terms)
            sums = mine @ theirs[: mine.shape[1]]
            shared = np.column_stack([known.sum(axis=1), -known[:, gaps]])
            with np.errstate(invalid="ignore"):
                sums /= shared @ theirs[: 1 + len(gaps)] if len(gaps) else shared
            return np.asarray(sums, np.float32)

        return distances

    def by_item(self, people: Answers, others: Answers) -> Floats:
        """(pairs, items): the parts of the squared distance between paired rows."""
        both = (people != MISSING) & (others != MISSING)
        squares = np.where(
            self._ordered, (people.astype(float) - others) ** 2, 2 * (people != others)
        )
        parts = both * self._steps * squares
        return np.asarray(parts * (self._scale / (both @ self._weights))[:, None])

    def _columns(self, answers: Answers) -> Answers:
        """The answers, with a nominal one as 1 in the column of its place and 0 in the others."""
        if self._ordered.all():
            return answers
        given = answers[:, self._items]
        as_given = self._ordered[self._items] | (given == MISSING)
        return np.where(as_given, given, given == self._places)


def learned_metric(model: OutcomeModel, name: str, questions: Sequence[Question]) -> Metric:
    """The KL metric (Eq. 37) or the KS metric (Eq. 39 or 42), for answers to `questions`."""
    ks, kl = informativeness_of(model, questions)
    return Metric(ks if name == "ks" else 1 + kl * _spans(questions) ** 2, questions)


def informativeness_of(model: OutcomeModel, questions: Sequence[Question]) -> Floats:
    """(`METRICS`, questions), with 0 for the items that the model set aside."""
    sizes = model._sizes(model.parameters_, model.counts_.expected.sum(axis=3))
    places = {question.name: place for place, question in enumerate(model.questions_)}
    chosen = [places.get(question.name, -1) for question in questions]
    return np.column_stack([sizes, np.zeros(len(METRICS))])[:, chosen]


def _spans(questions: Sequence[Question]) -> Floats:
    return np.array([max(len(question.codes) - 1, 1) for question in questions], float)
