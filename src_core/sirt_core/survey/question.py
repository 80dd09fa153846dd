"""One question and its answer scale."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from sirt_core.survey.limits import USUAL_ANSWERS

ItemName = str | int
# A code, its label, and the number that stands for it in the column.
Answer = tuple[float, str, float]


@dataclass(frozen=True)
class Marking:
    """How an exam's question is marked.

    Attributes:
        options: What students could choose. Empty for a question that came already scored.
        right: The options that are accepted.
        points: What the file says that it is worth, or 1. Bonus marks have 0: they add to a score,
            but not to what it is out of.
        blank_is_wrong: Otherwise a blank was not presented.
        not_presented: The values which say that a student did not get the question.
        is_doubtful: Whether `points` is only the best mark, which few students got.
    """

    options: tuple[str, ...]
    right: tuple[str, ...]
    points: float = 1
    blank_is_wrong: bool = True
    not_presented: tuple[str, ...] = ()
    is_doubtful: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Question:
    """One question: its wording and its answers, lowest first.

    Attributes
    ----------
    name : str or int
        The column's name, or its position where columns have no names.
    text : str
        The wording.
    codes : tuple of float
        The number that stands for each answer, ascending.
    labels : tuple of str
        The words for each answer.
    column : str, int or None
        For an item that was reversed or reordered, the column that it was made from.
    column_codes : tuple of float
        The number that stands for each answer in that column.
    unused : tuple
        The code, label and column code of each answer on the scale that nobody gave.
    missing_codes : tuple of float
        The numbers in its column that were taken for no answer.
    ordered : bool
        False for a nominal item, whose answers stand in no order that means anything.
    marking : Marking or None
        How an exam's question is marked. Its answers are then its marks.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> question = sw.datasets.load("phq9").questions[0]
    >>> question.name, question.codes, question.labels[0]
    ('interest', (0, 1, 2, 3), 'Not at all')
    """

    name: ItemName
    text: str
    codes: tuple[float, ...]
    labels: tuple[str, ...]
    column: ItemName | None = None
    column_codes: tuple[float, ...] = ()
    unused: tuple[Answer, ...] = field(default=(), compare=False, repr=False)
    missing_codes: tuple[float, ...] = field(default=(), compare=False, repr=False)
    ordered: bool = True
    marking: Marking | None = field(default=None, repr=False)

    @property
    def answers(self) -> list[Answer]:
        """For each answer: its code, its label, and the number that stands for it in the column."""
        return list(zip(self.codes, self.labels, self.column_codes or self.codes, strict=True))

    @property
    def ends(self) -> tuple[float, float]:
        """The lowest and highest code, whether or not anyone chose them. NaN if there is none."""
        if not (self.ordered and (codes := self.whole().codes)):
            return np.nan, np.nan
        return 0 if self.marking else codes[0], codes[-1]

    @property
    def is_slider(self) -> bool:
        """Whether it has too many answers to list, so that any number between its ends is one."""
        return self.ordered and len(self.codes) > USUAL_ANSWERS

    def with_answers(self, places: Sequence[int]) -> Self:
        """The same question with only some of its answers, and the others `unused`.

        A nominal item has no `unused` answers, since none is nearest to them.

        Parameters
        ----------
        places : list of int
            The positions of the answers to keep, from 0.

        Returns
        -------
        Question
        """
        answers = self.answers
        kept = [answers[place] for place in places]
        return self._with(kept, sorted({*answers, *self.unused} - {*kept}) * self.ordered)

    def whole(self) -> Self:
        """The same question with its `unused` answers in their places.

        Returns
        -------
        Question
        """
        return self._with(sorted([*self.answers, *self.unused]), []) if self.unused else self

    def _with(self, answers: list[Answer], unused: list[Answer]) -> Self:
        return replace(
            self,
            codes=tuple(code for code, _, _ in answers),
            labels=tuple(label for _, label, _ in answers),
            column_codes=self.column_codes and tuple(number for _, _, number in answers),
            unused=tuple(unused),
        )


def nearest_places(codes: Sequence[float], among: Sequence[float]) -> list[int]:
    """For each of `codes`, the place of the nearest `among` these. A tie goes toward the middle."""
    if tuple(codes) == tuple(among):
        return list(range(len(codes)))
    known = np.array(among, float)
    inward_first = np.argsort(np.abs(known - (known[0] + known[-1]) / 2), kind="stable")
    distances = np.abs(np.subtract.outer(codes, known[inward_first]))
    return list(inward_first[distances.argmin(axis=1)].tolist())
