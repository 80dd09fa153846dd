"""Scales of numbers with words at the ends, such as "None at all", 2 ... 9, "A great deal"."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.survey.cells.label_order import Keys, is_midpoint, rank_labels
from sirt_core.survey.cells.table import Column
from sirt_core.survey.cells.values import Value
from sirt_core.survey.coding.candidate import Candidate
from sirt_core.survey.evidence.beside import DECISIVE, expected_standing, log_odds

# How far from the average on the other items, in standard scores, the people at an end lie.
_OUT = 0.5


class Anchored(NamedTuple):
    """Columns that have the same words at their ends, and the numbers that the words stand for."""

    items: list[Candidate]
    words: tuple[str, ...]
    ends: tuple[int, int]
    middle: dict[str, int]


def find_anchored(candidates: Sequence[Candidate]) -> list[Anchored]:
    """Two words make the ends of numbers that start at 2, or that run from 1 to 9."""
    mixed = [c for c in candidates if c.keys and len(c.keys) <= 3 and len(c.answers) > len(c.keys)]
    groups: dict[Keys, list[Candidate]] = defaultdict(list)
    for item in mixed:
        # Where no one chose one end, the other questions on the scale have its word.
        groups[max((c.keys for c in mixed if c.keys >= item.keys), key=len)].append(item)
    found = []
    for keys, items in groups.items():
        numbers = {number for item in items for number in item.numbers.answers}
        words = tuple(sorted(key for key in keys if not is_midpoint(key)))
        if len(numbers) < 2 or any(number % 1 for number in numbers) or max(numbers) > 9:
            continue
        low, high = int(min(numbers)), int(max(numbers))
        ends = (1, high + 1) if low >= 2 else (0, 10)
        middle = dict.fromkeys(keys.difference(words), sum(ends) // 2)
        fits = low >= 2 or (low, high, len(words)) == (1, 9, 2)
        if fits and 0 < len(words) <= 2 and not numbers & {*middle.values()}:
            found.append(Anchored(items, words, ends, middle))
    return found


def with_ends(scale: Anchored, others: Floats, rows: slice) -> tuple[list[Column], bool]:
    """The columns with numbers for their words, and whether the answers showed which is which.

    Args:
        others: (people, items), the codes of the other items.
    """
    own = np.column_stack([item.numbers_at(rows) for item in scale.items])
    standing = expected_standing(np.column_stack([own, others]))[:, : len(scale.items)]
    # -1 where the first word was chosen and 1 for the second, which is right if the first is low.
    sides = np.column_stack([_sides(item, scale.words, rows) for item in scale.items])
    odds = log_odds(standing, _OUT * sides, -_OUT * sides)
    shown = abs(odds) > DECISIVE
    first_is_low = odds > 0 if shown else _is_first_lower(scale.words)
    if first_is_low is None:
        return [], False
    codes = dict(zip(scale.words, scale.ends[:: 1 if first_is_low else -1], strict=False))
    return [_numbered(item.column, codes | scale.middle) for item in scale.items], shown


def _sides(item: Candidate, words: tuple[str, ...], rows: slice) -> Floats:
    side = dict(zip(words, (-1, 1), strict=False))
    return item.column.numbered([side.get(value.key) for value in item.column.values], rows)


def _is_first_lower(words: tuple[str, ...]) -> bool | None:
    if len(words) == 2 and (ranks := rank_labels(frozenset(words))):
        return ranks[words[0]] < ranks[words[1]]
    negated = [re.match(r"(no|not|none|never)\b", word) is not None for word in words]
    return negated[0] if sum(negated) == 1 else None


def _numbered(column: Column, codes: dict[str, int]) -> Column:
    def cell(value: Value, given: object) -> object:
        return f"{codes[value.key]}. {value.words}" if value.key in codes else given

    cells = map(cell, column.values, column.distinct.tolist())
    return replace(column, distinct=np.array(list(cells), dtype=object))
