"""Which of an item's numbers stand for no answer."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

_FAR_CODES = {55, 66, 77, 88, 95, 96, 97, 98, 99, 555, 666, 777, 888, 996, 997, 998, 999}
_FAR_CODES |= {7777, 8888, 9997, 9998, 9999, 77777, 88888, 99999}
Ends = tuple[float, float]


class Numbers(NamedTuple):
    """An item's numbers, ascending: surely answers, surely not, and those that could be either."""

    answers: tuple[float, ...]
    missing: tuple[float, ...] = ()
    doubtful: tuple[float, ...] = ()


@lru_cache(maxsize=4096)
def sort_numbers(numbers: tuple[float, ...]) -> Numbers:
    """Judge an item's distinct numbers, given ascending, on their own."""
    steps = {high - low for low, high in pairwise(numbers)}
    if len(numbers) > 2 and len(steps) == 1 and steps != {1}:
        return Numbers(numbers)
    reach = max((abs(number) for number in numbers if abs(number) not in _FAR_CODES), default=0)
    rest = [n for n in numbers if abs(n) not in _FAR_CODES or abs(n) <= 2 * reach]
    top = max(rest, default=0)
    if top > 0:
        rest = [number for number in rest if number > -6 or number >= -top - 2]
    usual = [number for number in rest if number <= 10]
    if _is_run(usual, holes=0) and len(usual) > 2 and 0 < len(rest) - len(usual) <= 2:
        # A slip such as 44 for 4 is no answer either.
        rest = [number for number in rest if number <= max(10, 2 * usual[-1])]
    doubtful = _doubtful(rest)
    answers = tuple(number for number in rest if number not in doubtful)
    return Numbers(answers, tuple(n for n in numbers if n not in rest), tuple(doubtful))


def _doubtful(numbers: list[float]) -> list[float]:
    """Negative numbers under a lopsided scale, and 7, 8 or 9 after a gap."""
    if len(numbers) < 2:
        return []
    negative = [number for number in numbers if number < 0] if sum(_ends(numbers)) > 0 else []
    for below, number in pairwise(numbers):
        if number in (7, 8, 9) and number - below > 1 and numbers[-1] <= 9 and numbers[0] <= 5:
            return negative + numbers[numbers.index(number) :]
    return negative


def scale_ends(items: list[Numbers]) -> Counter[Ends]:
    """How many items' sure answers run between each pair of ends."""
    return Counter(_ends(item.answers) for item in items if item.answers)


def settle(item: Numbers, counts: Mapping[float, int], scales: Counter[Ends]) -> list[float]:
    """The doubtful numbers that are no answer, judged by the counts and the other items' scales."""
    low, top = _ends(item.answers)
    missing: list[float] = []
    if negative := [number for number in item.doubtful if number < 0]:
        two_sided = any(start <= -top and end >= top - 1 for start, end in scales)
        # -1, 0, 1, 2 is more likely a -2..2 scale on which no one chose -2.
        nearly_even = top + negative[0] < 2 and _is_run([*negative, *item.answers], holes=0)
        if not two_sided and not nearly_even:
            missing += negative
    if high := [number for number in item.doubtful if number > 0]:
        longer = sum(
            count for (_, end), count in scales.items() if end >= max(high[0] - 1, top + 1)
        )
        alike = sum(count for (start, end), count in scales.items() if end == top and start <= low)
        rare = 2 * sum(counts[number] for number in high) < sum(counts.values())
        whole = _is_run(list(item.answers), holes=1)
        cliff = high[0] - top > 2 and counts[top] >= 5 and (low == 1 or top < 5)
        if rare and whole and (alike > longer or cliff):
            missing += high
    return missing


def _ends(numbers: list[float] | tuple[float, ...]) -> Ends:
    return numbers[0], numbers[-1]


def _is_run(numbers: list[float], holes: int) -> bool:
    return bool(numbers) and numbers[-1] - numbers[0] + 1 <= len(numbers) + holes
