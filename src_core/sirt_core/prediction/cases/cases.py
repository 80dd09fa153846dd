"""The rows that a rule learns from, in an order that makes folds and samples reproducible."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from sirt_core.arrays import Floats, Integers, Mask
from sirt_core.irt import answer_counts
from sirt_core.prediction.cases.fingerprints import content_keys, label_keys, shuffled
from sirt_core.survey import MISSING, Answers, Question, Survey, nearest_places

# Frequency weights become rows, so that a fold can take some of them. Past this many, a row
# stands for several people.
MOST_COPIES = 200_000


@dataclass(frozen=True, eq=False)
class Cases:
    """Rows with an outcome and a weight, shuffled by their content.

    Attributes:
        answers: (rows, items), places on the scales of `questions`.
        classes: (rows,), 0 or 1.
        weights: (rows,).
        groups: (rows,), ascending; equal for rows that must never be on both sides of a split.
        rows: (rows,), positions in the survey.
    """

    answers: Answers
    questions: tuple[Question, ...]
    classes: Answers
    weights: Floats
    groups: Integers
    rows: Integers

    def __len__(self) -> int:
        return len(self.classes)

    @cached_property
    def n_answers(self) -> Integers:
        return np.array([len(question.codes) for question in self.questions])

    @cached_property
    def ordered(self) -> Mask:
        """(items,): False for the nominal ones."""
        return np.array([question.ordered for question in self.questions])

    def given_answers(self, item: int) -> Answers:
        """An item's answers as the rows first give them, which is an order that no coding sways."""
        places = pd.unique(self.answers[:, item])
        return np.asarray(places[places != MISSING])

    @property
    def class_sizes(self) -> Floats:
        """(2,), the weight of each class."""
        return np.bincount(self.classes, self.weights, 2).astype(float)

    @cached_property
    def effective_sizes(self) -> Floats:
        """(2,): how many independent rows of equal weight each class is worth, at the least."""
        cells = 2 * self.groups + self.classes
        totals = np.bincount(cells, self.weights, 2 * self.groups.max(initial=0) + 2)
        squares = [totals[y::2] @ totals[y::2] + 1e-300 for y in (0, 1)]
        return self.class_sizes**2 / squares

    @property
    def prevalence(self) -> float:
        return float(np.average(self.classes, weights=self.weights))

    @cached_property
    def starts(self) -> Integers:
        """(groups,), each group's first row."""
        return np.flatnonzero(np.append(len(self) > 0, self.groups[1:] != self.groups[:-1]))

    @cached_property
    def counts(self) -> Floats:
        """(items, answers): the weight behind each answer."""
        return answer_counts(self.answers, self.weights, int(self.n_answers.max()))

    def can_teach(self) -> bool:
        """Whether there are both classes, and an item that varies."""
        return bool(self.class_sizes.all() and (np.count_nonzero(self.counts, axis=1) > 1).any())

    def take(self, chosen: Mask | Integers | slice) -> Self:
        rows = np.arange(len(self))[chosen]
        by_row = ("answers", "classes", "weights", "groups", "rows")
        return replace(self, **{name: getattr(self, name).take(rows, axis=0) for name in by_row})

    def select(self, items: Sequence[int]) -> Self:
        questions = tuple(self.questions[item] for item in items)
        return replace(self, answers=self.answers.take(items, axis=1), questions=questions)

    def survey(self) -> Survey:
        index = pd.RangeIndex(len(self))
        return Survey(
            self.answers, self.questions, index, self.classes, None, self.groups, self.weights
        )

    def in_canonical_order(self) -> Self:
        """With each nominal item's answers listed as `given_answers`, and no others.

        An iteration that is stopped early then ends in the same place however they were coded.
        """
        questions = tuple(
            question
            if question.ordered or not self.counts[item].any()
            else question.with_answers(self.given_answers(item).tolist())
            for item, question in enumerate(self.questions)
        )
        answers = translated(self.answers, self.questions, questions)
        return replace(self, answers=answers, questions=questions)

    def in_sample(self, size: int) -> Mask:
        """(rows,): at most `size` of them, as balanced as can be."""
        positive = self.classes == 1
        n_rows = np.bincount(self.classes, minlength=2)
        quotas = np.maximum(size // 2, size - n_rows[::-1])
        turn = np.where(positive, positive.cumsum(), (~positive).cumsum())
        return np.asarray(turn <= quotas[self.classes])

    def sample(self, size: int) -> Self:
        """The cases as `represented_by` those `in_sample`."""
        if len(self) <= size:
            return self
        return self.represented_by(self.in_sample(size))

    def represented_by(self, chosen: Mask) -> Self:
        """These rows, weighted to the classes' true sizes."""
        part = self.take(chosen)
        scale = self.class_sizes[part.classes] / part.class_sizes[part.classes]
        return replace(part, weights=part.weights * scale)

    def group_outcomes(self) -> tuple[Floats, Integers]:
        """(groups,) each: the share of a group's rows that are positive, and how many it has."""
        starts = self.starts
        sizes = np.diff(starts, append=len(self))
        return np.add.reduceat(self.classes, starts, dtype=float) / sizes, sizes

    def turns(self, seed: int = 0) -> Integers:
        """(rows,): each group's turn in a shuffle that deals out one class after the other."""
        positive, sizes = self.group_outcomes()
        order = np.lexsort((np.random.default_rng(seed).permutation(len(sizes)), positive))
        return np.repeat(order.argsort(), sizes)

    def folds(self, n_folds: int, seed: int = 0) -> Iterator[Mask]:
        """The held-out rows of each fold, with whole groups and even classes."""
        fold = self.turns(seed) % n_folds
        return (fold == number for number in range(fold.max() + 1))

    def in_first(self, folds: Sequence[Mask], enough: int) -> Mask:
        """(rows,): those of as few folds as give each class half of `enough` people, or of all."""
        rows = np.zeros(len(self), bool)
        for held_out in folds:
            rows |= held_out
            if 2 * self.take(rows).effective_sizes.min() >= enough:
                break
        return rows

    def regrouped(self, groups: Integers, index: pd.Index) -> Self:
        """The same rows in other groups. The survey's `index` orders rows that are all alike."""
        keys = content_keys(self.answers, self.classes, self.weights)
        order, groups = shuffled(keys, groups, label_keys(index)[self.rows])
        return replace(self.take(order), groups=groups)


def is_blank(answers: Answers) -> Mask:
    """(people,): who answered nothing."""
    # NumPy is slow along short rows, and the first answer settles nearly all of them.
    blank: Mask = answers[:, 0] == MISSING
    blank[blank] = answers[blank].max(axis=1) == MISSING
    return blank


def cases_in_file_order(survey: Survey, questions: tuple[Question, ...]) -> Cases:
    """The rows that count, with persons as groups. They still need `Cases.regrouped`."""
    assert survey.classes is not None
    weights = survey.case_weights * (survey.classes != MISSING)
    copies = (weights > 0).astype(np.intp)
    if survey.weights is not None and survey.weight_kind == "frequency":
        copies = np.ceil(weights * min(1.0, MOST_COPIES / weights.sum())).astype(np.intp)
    rows = np.repeat(np.arange(len(survey)), copies)
    answers = translated(survey.answers, survey.questions, questions)
    return Cases(
        answers if (copies == 1).all() else answers[rows],
        questions,
        survey.classes[rows],
        weights[rows] / copies[rows],
        np.arange(len(rows)) if survey.persons is None else survey.persons[rows],
        rows,
    )


def translated(answers: Answers, given: Sequence[Question], wanted: Sequence[Question]) -> Answers:
    """Answers to `given`, as places among the fewer items and answers that a fit kept.

    An answer that the fit never met takes the place of the nearest that it did. Under a nominal
    item none is nearest, so it is missing.
    """
    if tuple(given) == tuple(wanted):
        return answers
    columns = {question.name: column for column, question in enumerate(given)}
    result = answers[:, [columns[question.name] for question in wanted]]
    for item, question in enumerate(wanted):
        codes = given[columns[question.name]].codes
        if codes != question.codes:
            places = nearest_places(codes, question.codes)
            if not question.ordered:
                places = np.where(np.isin(codes, question.codes), places, MISSING).tolist()
            result[:, item] = np.array([*places, MISSING])[result[:, item]]
    return result
