"""Which columns are plainly no items, and what the remaining ones say about each other's scales."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from sirt_core.survey.cells.label_order import Keys
from sirt_core.survey.cells.table import Column
from sirt_core.survey.cells.values import Value, parse
from sirt_core.survey.coding import roles
from sirt_core.survey.coding.candidate import Candidate
from sirt_core.survey.coding.missing_codes import Ends, scale_ends
from sirt_core.survey.limits import BLOCK, CROWDED, MAX_ANSWERS, USUAL_ANSWERS
from sirt_core.survey.question import ItemName
from sirt_core.survey.readers.wording import question_in

# Gaps that were filled in are a minority. A mean of three items is whole a third of the time.
_MOSTLY_WHOLE = 0.6


def reason_to_set_aside(candidate: Candidate) -> str:
    """Why the column's name or its values are those of no question, or ""."""
    column = candidate.column
    if not candidate.forced:
        by_name = "" if column.is_question else roles.reason_in_header(column)
        return column.aside or by_name or reason_in_values(candidate)
    if len(column.distinct) > CROWDED:
        raise too_many(column, len(column.distinct))
    return ""


@dataclass(frozen=True)
class Company:
    """The columns that may be items, in the table's order."""

    items: Sequence[Candidate]

    @cached_property
    def ends(self) -> Counter[Ends]:
        return scale_ends([c.numbers for c in self.items if roles.is_scale(c.numbers.answers)])

    @cached_property
    def labels(self) -> Counter[Keys]:
        """How many have each set of answers in words alone."""
        return Counter(item.keys for item in self.items if 0 < len(item.keys) <= USUAL_ANSWERS)

    def stands_alone(self, item: Candidate) -> bool:
        """Whether no other column has its labels, as the questions on one scale do."""
        own, enough = item.labels, min(2, len(item.labels))
        sharing = (n for labels, n in self._all_labels.items() if len(own & labels) >= enough)
        return sum(sharing) <= (len(own) <= 2 * USUAL_ANSWERS)

    def may_be_a_list(self, item: Candidate) -> bool:
        """Whether no other column has its labels, nor do its neighbours have its codes."""
        return self.stands_alone(item) and item.column.name not in self._blocks

    def common_answers(self, item: Candidate) -> set[float | None]:
        """Labelled codes after a gap that many chose. Labels for no answer recur elsewhere."""
        own = {
            value.number: count
            for value, count in item.answers.items()
            if value.key and value.number in item.numbers.missing and 0 < (value.number or 0) < 10
            if sum(n for labels, n in self._all_labels.items() if value.key in labels) == 1
        }
        return set(own) if len(own) > 1 and 4 * sum(own.values()) > item.n_answered else set()

    def is_scale(self, item: Candidate, numbers: tuple[float, ...]) -> bool:
        """Whether its bare numbers, ascending, are the codes of answers."""
        rescaled = any(n % 1 for n in numbers) and roles.is_rescaled(item.column, numbers)
        # "10 or younger", 11 ... 20, "21 or older" is a closed question, though a long one.
        capped = len(numbers) <= 2 * USUAL_ANSWERS and len(item.labels) == 2
        return roles.is_scale(numbers) or rescaled or capped or item.column.name in self._sliders

    def is_nominal(self, item: Candidate, answers: list[Value], named: bool) -> bool:
        """Whether its numbers only name the answers, as those of jobs do.

        SPSS marks a new variable nominal, so the mark counts only where others are ordinal. With no
        mark, labels are those of a scale if other questions have them, or they share words.
        """
        column = item.column
        options = {value.number for value in (*answers, *column.choices)}
        too_many = (
            len(options) > USUAL_ANSWERS + 3 or len({v.number for v in answers}) > USUAL_ANSWERS
        )
        if named and (too_many or column.name in self._mentions):
            return True
        in_a_block = column.name in self._blocks
        if column.level == "nominal" and self._ordinal_labels:
            return not (in_a_block or (named and item.labels in self._ordinal_labels))
        if column.level == "ordinal" or not (named and column.choices and self.stands_alone(item)):
            return False
        words = Counter(word for value in answers for word in set(value.key.split()))
        return not in_a_block and max(words.values()) == 1

    def imputed(self, item: Candidate) -> list[Value]:
        """Its fractions, if they were filled in for no answer. Half points alone are answers."""
        return _fractions_among_whole(item) if self._has_imputed else []

    @cached_property
    def _all_labels(self) -> Counter[Keys]:
        return Counter(c.labels for c in self.items if 0 < len(c.labels) <= 2 * USUAL_ANSWERS)

    @cached_property
    def _ordinal_labels(self) -> set[Keys]:
        return {item.labels for item in self.items if item.column.level == "ordinal"}

    @cached_property
    def _mentions(self) -> set[ItemName]:
        """Columns for a first, second and third choice from one list: no one gives one twice."""
        names = set()
        for choices, group in groupby(self.items, lambda item: item.column.choices):
            run = list(group)
            if choices and len(run) > 1:
                first, second = (item.numbers_at(slice(None)) for item in run[:2])
                if (
                    np.count_nonzero(~np.isnan(first + second)) >= 15
                    and not (first == second).any()
                ):
                    names |= {item.column.name for item in run}
        return names

    @cached_property
    def _has_imputed(self) -> bool:
        fractions = (value for item in self.items for value in _fractions_among_whole(item))
        return any((value.number or 0) * 2 % 1 for value in fractions)

    @cached_property
    def _blocks(self) -> set[ItemName]:
        """Columns in a row with the same codes, whatever their labels, as in Beck's inventory."""

        def kind(item: Candidate) -> tuple[object, ...]:
            codes = [value.number for value in item.column.choices] or item.numbers.answers[-1:]
            return item.column.level, self.stands_alone(item), *codes

        runs = (list(run) for _, run in groupby(self.items, kind))
        return {item.column.name for run in runs if len(run) >= BLOCK for item in run}

    @cached_property
    def _sliders(self) -> set[ItemName]:
        """Numbers that fill 0 to 100: exactly in one column, or nearly in a block of them."""
        names = set()
        for alike, group in groupby(self.items, lambda c: roles.is_slider(c.numbers.answers)):
            run = list(group) if alike else []
            numbers = {number for item in run for number in item.numbers.answers}
            block = len(run) >= BLOCK - 1 and min(numbers) <= 10 and max(numbers) >= 90
            names |= {c.column.name for c in run if block or {0, 100} <= {*c.numbers.answers}}
        # On one slider of a grid, everyone may have kept to a few round numbers.
        stems = {question_in(name) for name in names} - {""}
        return names | {
            item.column.name
            for item in self.items
            if question_in(item.column.name) in stems and {*item.numbers.answers} <= {*range(101)}
        }


def too_many(column: Column, count: int) -> ValueError:
    return ValueError(
        f"Column {column.name!r} has {count:,} distinct answers; the limit for an item is "
        f"{MAX_ANSWERS}. Group them into bands first."
    )


def _fractions_among_whole(item: Candidate) -> list[Value]:
    """The fractions between the answers of a scale of whole numbers, but for partial credit."""
    fractions = [value for value in item.answers if (value.number or 0) % 1]
    if not fractions or item.keys:
        return []
    whole = tuple(number for number in item.numbers.answers if not number % 1)
    few = sum(item.answers[value] for value in fractions) <= (1 - _MOSTLY_WHOLE) * item.n_answered
    if not (few and len(whole) > 1 and roles.is_scale(whole)):
        return []
    shares = [((value.number or 0) - whole[0]) / (whole[-1] - whole[0]) for value in fractions]
    # An exam gives part of a mark in halves to sixths or in tenths, rounded to two places.
    parts = (all(abs(s * k - round(s * k)) < 0.006 * k for s in shares) for k in (4, 6, 10))
    credit = whole[0] == 0 and len(whole) <= 3 and any(parts)
    # A regression may fill in a value far off the scale, but not most of them.
    return [] if credit or not -0.25 <= np.median(shares) <= 1.25 else fractions


def reason_in_values(candidate: Candidate) -> str:
    """Why it is no question whatever its name, or ""."""
    column = candidate.column
    if roles.holds_remarks(column):
        return roles.TEXT
    if roles.holds_dates(column):
        return roles.DATE
    if roles.holds_marks(column):
        return roles.TOTAL
    if roles.holds_codes(column):
        return roles.ID
    if len(column.distinct) > CROWDED:
        return roles.TEXT if parse(column.distinct[0]).words else roles.MEASURE
    return roles.ID if _counts_the_rows(column) else roles.reason_in_labels(candidate.answers)


def _counts_the_rows(column: Column) -> bool:
    rows = len(column.cells)
    if isinstance(column.name, int) or len(column.distinct) != rows or rows < 8:
        return False
    numbers = [column.values[cell].number for cell in column.cells]
    return numbers in (list(range(rows)), list(range(1, rows + 1)))
