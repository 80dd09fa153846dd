"""The option that a cell names.

Unlike the labels of a scale, options may differ in a sign alone, and "Unknown" may be right.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any

from sirt_core.survey.cells.table import Column
from sirt_core.survey.cells.values import parse, tidy

LEFT_BLANK, OTHER, NOT_PRESENTED = "(blank)", "(other)", "(not presented)"
GAPS = (LEFT_BLANK, NOT_PRESENTED)
WRONG_AND_RIGHT = ("Wrong", "Right")

# Even in a small class, fewer students than this spoil their answer to one question.
_MOST_SLIPS = 0.25
_LETTER = re.compile(r"\(?([^\W\d_])[.)]?")
_NOTHING = ("-", "–", "—", ".", "?", "na", "n/a", "nan", LEFT_BLANK)


def option_of(cell: Any, column: Column | None = None) -> str:
    """One spelling for "b", "B)" and "(b)", or for 2 and "2.0", in the `column`'s own labels."""
    value = parse(cell)
    if column is not None and value.plain in column.labels:
        return option_of(column.labels[value.plain])
    text = tidy(cell)
    if letter := _LETTER.fullmatch(text):
        return letter[1].upper()
    if text.casefold() in _NOTHING:
        return LEFT_BLANK
    return text if value.words else str(value.number)


def spelling_of(cell: Any, column: Column) -> str:
    """Like `option_of`, but it keeps "N/A" and "-" apart, since either may mean not presented."""
    option = option_of(cell, column)
    return tidy(cell) if option == LEFT_BLANK else option


def options_in(column: Column) -> list[str]:
    """For each distinct value."""
    return [option_of(cell, column) for cell in column.distinct.tolist()]


def is_letter(option: str) -> bool:
    return len(option) == 1 and option.isalpha()


def share_of(column: Column, kind: Callable[[str], object]) -> float:
    """How many of its answers are options of this kind."""
    pairs = zip(options_in(column), column.counts.tolist(), strict=True)
    given = [(option, count) for option, count in pairs if option not in GAPS]
    return float(sum(n for option, n in given if kind(option)) / (sum(n for _, n in given) or 1))


def takes_one_letter(column: Column) -> bool:
    """Whether anything else in it, such as a double mark, is a slip."""
    return share_of(column, is_letter) > 1 - _MOST_SLIPS


def holds_numbers(column: Column) -> bool:
    return share_of(column, lambda option: parse(option).number is not None) > 0.5


def is_among(option: str, others: Iterable[str]) -> bool:
    return option.casefold() in map(str.casefold, others)


def in_order(options: Iterable[str]) -> list[str]:
    """Numbers by size, then words by spelling, then what is no option of the question's own."""

    def rank(option: str) -> tuple[bool, bool, float, str]:
        number = parse(option).number
        return option == OTHER, number is None, number or 0, option.casefold()

    return sorted(options, key=rank)
