"""A column that may be an item, and which of its values are answers."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sirt_core.arrays import Floats, Integers
from sirt_core.survey.cells.label_order import Keys, is_unsure
from sirt_core.survey.cells.table import Column, Table
from sirt_core.survey.cells.values import Value, parse, rank_values
from sirt_core.survey.coding.choices import ByColumn, Choices, as_list
from sirt_core.survey.coding.missing_codes import Numbers, sort_labeled, sort_numbers, without_slips
from sirt_core.survey.limits import CROWDED


@dataclass(frozen=True)
class Candidate:
    """A column, with what the user said about it.

    Attributes:
        forced: Whether the user called it an item.
        order: Its answers, lowest first, if the user or the file gave them.
    """

    column: Column
    forced: bool = False
    order: tuple[Value, ...] = ()
    missing: tuple[Value, ...] = ()

    @cached_property
    def answers(self) -> dict[Value, int]:
        """How often each value occurs that isn't plainly no answer."""
        counts: Counter[Value] = Counter()
        for value, count in zip(self.column.values, self.column.counts.tolist(), strict=True):
            if self._may_be_answer(value):
                counts[value] += count
        return counts

    @cached_property
    def tally(self) -> Counter[str | float]:
        """How often each answer occurs, however it is spelled."""
        counts: Counter[str | float] = Counter()
        for value, count in self.answers.items():
            counts[value.identity] += count
        return counts

    @cached_property
    def n_answered(self) -> int:
        return sum(self.answers.values())

    @cached_property
    def keys(self) -> Keys:
        """The answers that are words alone."""
        return frozenset(value.key for value in self.answers if value.number is None)

    @cached_property
    def labels(self) -> Keys:
        """All of its answers' words, with a number or without."""
        return frozenset(value.key for value in self.answers if value.key)

    @cached_property
    def numbers(self) -> Numbers:
        """Its numbers. A label makes none an answer: codes for no answer have labels too."""
        every = tuple(sorted({v.number for v in self.answers if v.number is not None}))
        worded = [value for value in self.answers if value.words]
        if len(worded) == len(self.answers) > 2 and every and rank_values(worded):
            return Numbers(every)
        listed = [v.number for v in self.column.choices if self._may_be_answer(v)]
        codes = tuple(sorted(number for number in listed if number is not None))
        if len(codes) > 1:
            return sort_labeled(every, codes)
        return without_slips(sort_numbers(every), self.tally)

    def numbers_at(self, rows: slice) -> Floats:
        """These rows' answers that are surely numbers, and NaN for the rest."""
        sure = set(self.numbers.answers)
        numbers = [
            v.number if v.number in sure and v in self.answers else None for v in self.column.values
        ]
        return self.column.numbered(numbers, rows)

    def groups_at(self, rows: slice) -> Integers:
        """These rows' answers, numbered from 0 however each is spelled, and -1 for none."""
        known = [each for each in self.tally if each not in self.numbers.missing]
        places = {identity: place for place, identity in enumerate(known)}
        values = self.column.values
        groups = [places.get(v.identity, -1) if v in self.answers else -1 for v in values]
        return np.array([*groups, -1], dtype=np.int16)[self.column.cells[rows]]

    def _may_be_answer(self, value: Value) -> bool:
        no_answer = value.is_no_answer or (value.number is None and value in self._codes_in_letters)
        return not any(map(value.matches, self.missing)) and (
            not no_answer or any(map(value.matches, self.order))
        )

    @cached_property
    def _codes_in_letters(self) -> set[Value]:
        """Abbreviations in capitals among numbers, such as UNK or NS/NC."""
        words = {value for value in self.column.values if value.number is None}
        short = (v.words.isupper() and 1 < len(v.key.replace(" ", "")) <= 4 for v in words)
        return words if len(self.column.values) - len(words) > 1 and all(short) else set()


def candidate_for(
    table: Table, column: Column, choices: Choices, forced: bool = False
) -> Candidate:
    """A column with the order and the missing values that the user or its file gave for it."""
    order = _given(table, column, choices.order)
    declared = [v for v in map(parse, column.missing) if not any(map(v.matches, order))]
    missing = (*_given(table, column, choices.missing), *declared)
    if order and not isinstance(choices.order, Mapping):
        candidate = Candidate(column, forced, (), missing)
        answers = candidate.answers if len(column.distinct) <= CROWDED else {}
        listed = sum(count for value, count in answers.items() if any(map(value.matches, order)))
        # A list for all columns is not meant for one that merely shares a label with it.
        unlisted = {value.key or value.number for value in answers if value.words} - {
            value.key for value in order
        }
        if 2 * listed <= sum(answers.values()) or unlisted:
            order = ()
    listed_in_file = [parse(value) for value in column.order]
    middle = [value for value in listed_in_file[1:-1] if is_unsure(value.key)]
    from_file = (value for value in listed_in_file if value in middle or not value.is_no_answer)
    return Candidate(column, forced, order or tuple(from_file), missing)


def _given(table: Table, column: Column, given: ByColumn) -> tuple[Value, ...]:
    if isinstance(given, Mapping):
        exact = given.get(column.name)
        own = (values for name, values in given.items() if table.get(name) is column)
        given = next(own, ()) if exact is None else exact
    return tuple(parse(value) for value in as_list(given))
