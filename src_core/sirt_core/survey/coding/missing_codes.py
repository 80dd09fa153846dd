"""Which of an item's numbers stand for no answer."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

FAR_CODES = {55, 66, 77, 88, 95, 96, 97, 98, 99, 555, 666, 777, 888, 996, 997, 998, 999}
FAR_CODES |= {7777, 8888, 9997, 9998, 9999, 77777, 88888, 99999}

# A scale ends at an answer that so many times as many people gave as all that lie beyond.
_CLIFF = 10

# How many people gave each answer.
Tally = Mapping[str | float, int]


class Ends(NamedTuple):
    """An item's first and last sure answers, and its lowest number that may be an answer."""

    low: float
    top: float
    lowest: float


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
    reach = max((abs(number) for number in numbers if abs(number) not in FAR_CODES), default=0)
    rest = [n for n in numbers if abs(n) not in FAR_CODES or abs(n) <= 2 * reach]
    if any(number % 1 for number in rest):
        return Numbers(tuple(rest), tuple(number for number in numbers if number not in rest))
    top = max(rest, default=0)
    if top > 0:
        # A scale that reached down to -9 would show some of the answers on the way there.
        apart = () if any(-6 < number < -2 for number in rest) else (-7, -8, -9)
        rest = [n for n in rest if n > -6 or (n >= -top - 2 and n not in apart)]
    usual = [number for number in rest if number <= 10]
    strays = len(rest) - len(usual)
    # On a scale up to 10, a few dozen people may well leave one answer unused.
    if (
        _is_run(usual, holes=int(10 in usual and strays == 1))
        and len(usual) > 2
        and 0 < strays <= 2
    ):
        # A slip such as 44 for 4 is no answer either.
        rest = [number for number in rest if number <= max(10, 2 * usual[-1])]
    doubtful = _doubtful(rest)
    answers = tuple(number for number in rest if number not in doubtful)
    return Numbers(answers, tuple(n for n in numbers if n not in rest), tuple(doubtful))


def possible_slips(item: Numbers) -> tuple[float, ...]:
    """The numbers above 10 that stand apart from an unbroken scale."""
    usual = [number for number in item.answers if number <= 10]
    others = item.answers[len(usual) :]
    apart = len(usual) > 2 and others and others[0] > usual[-1] + 2 and _is_run(usual, holes=0)
    return others if apart else ()


def without_slips(item: Numbers, counts: Tally) -> Numbers:
    """Any number of different slips, if they are one answer in a hundred at most.

    A count thins out toward its rare large values, so near ones are slips only beyond a common top.
    """
    if not (slips := possible_slips(item)):
        return item
    usual, n_slips = item.answers[: -len(slips)], sum(counts[number] for number in slips)
    is_off = slips[0] > 2 * usual[-1] or counts[usual[-1]] >= _CLIFF * n_slips
    if not is_off or 100 * n_slips > sum(counts.values()):
        return item
    return Numbers(usual, tuple(sorted(item.missing + slips)), item.doubtful)


def sort_labeled(numbers: tuple[float, ...], labeled: tuple[float, ...]) -> Numbers:
    """Judge an item's numbers by the codes that its file has labels for, both ascending.

    The labels show the whole scale, so a gap in them is no accident of the sample.
    """
    between = [n for n in numbers if labeled[0] < n < labeled[-1] and n not in labeled]
    # Where only the ends have labels, the numbers between them belong to the scale.
    on_ends = between and len(sort_numbers(labeled).missing) + 3 >= len(labeled)
    guess = sort_numbers(tuple(sorted({*labeled, *between})))
    scale = [*guess.answers, *(n for n in guess.doubtful if on_ends and n > 0)]
    if guess.doubtful and guess.doubtful[0] < 0 and 0 in scale:
        return sort_numbers(numbers)  # Only the other items tell whether -1, 0, 1 is a scale.
    inside = [n for n in labeled if n in scale]
    if len(inside) < 2:
        return sort_numbers(numbers)
    # Labels for "none" and "one" leave room for more.
    counts_on = inside == [0, 1] and 2 in numbers
    answers = [n for n in numbers if min(scale) <= n <= max(scale) or (counts_on and 0 < n <= 15)]
    return Numbers(tuple(answers), tuple(n for n in numbers if n not in answers))


def _doubtful(numbers: list[float]) -> list[float]:
    """Negative numbers under a lopsided scale, and 6 to 9 after a gap."""
    if len(numbers) < 2:
        return []
    if numbers == [-1, 0, 1]:
        return [-1]
    negative = [number for number in numbers if number < 0]
    from_one = {1, 2} <= {*numbers} and 0 not in numbers and len(negative) < numbers[-1]
    negative *= numbers[0] + numbers[-1] > 0 or from_one
    for below, number in pairwise(numbers):
        apart = number - below > (2 if number == 6 else 1)
        if number in (6, 7, 8, 9) and apart and numbers[-1] <= 9 and numbers[0] <= 5:
            return negative + numbers[numbers.index(number) :]
    return negative


def scale_ends(items: list[Numbers]) -> Counter[Ends]:
    """How many items have each set of ends."""
    return Counter(
        Ends(item.answers[0], item.answers[-1], min(item.answers + item.doubtful))
        for item in items
        if item.answers
    )


def settle(item: Numbers, counts: Tally, scales: Counter[Ends]) -> list[float]:
    """The doubtful numbers that are no answer, judged by the counts and the other items' scales."""
    if (item.doubtful, item.answers) == ((-1,), (0, 1)) and _is_yes_no(counts, scales):
        return [-1]
    negative = [number for number in item.doubtful if number < 0]
    high = [number for number in item.doubtful if number > 0]
    missing = negative if negative and not _is_two_sided(item, negative, scales) else []
    return missing + high if high and _ends_before(item, high, counts, scales) else missing


def _is_yes_no(counts: Tally, scales: Counter[Ends]) -> bool:
    """Whether a rare -1 beside 0 and 1 is no answer: it is so elsewhere, or most items lack it."""
    elsewhere = any(other.lowest == -1 and other.low > 0 and other.top > 3 for other in scales)
    lacking = scales[Ends(0, 1, 0)] > scales[Ends(0, 1, -1)]
    return (elsewhere or lacking) and 10 * counts[-1] < sum(counts.values())


def _is_two_sided(item: Numbers, negative: list[float], scales: Counter[Ends]) -> bool:
    top = item.answers[-1]
    wider = sum(n for other, n in scales.items() if other.low <= -top and other.top >= top - 1)
    # One index that runs from -2 to 2 says nothing of a hundred questions that run from 1 to 4.
    if 4 * wider > scales[Ends(item.answers[0], top, negative[0])]:
        return True
    if not _is_run([*negative, *item.answers], holes=0):
        return False
    # -1, 0, 1, 2 is a -2..2 scale on which no one chose -2, unless other items run from -1 to 3.
    signed = [other for other in scales if other.lowest < 0 and other.low <= 0]
    lowest = min((other.lowest for other in signed), default=negative[0])
    return lowest + max((other.top for other in signed), default=top) < 2


def _ends_before(item: Numbers, high: list[float], counts: Tally, scales: Counter[Ends]) -> bool:
    low, top, people = item.answers[0], item.answers[-1], sum(counts.values())
    if 2 * sum(counts[number] for number in high) >= people:
        return False
    longer = sum(n for other, n in scales.items() if other.top >= max(high[0] - 1, top + 1))
    alike = sum(n for other, n in scales.items() if other.top == top and other.low <= low)
    # Among a few people, a gap of one or two answers comes by chance.
    may_reach_ten = longer > 0 or (low == 0 and top >= 5)
    by_chance = may_reach_ten and people < 30 and high[0] - top <= 3
    cliff = high[0] - top > 2 and counts[top] >= 5 and (low == 1 or top < 5)
    return _is_run(list(item.answers), holes=1) and not by_chance and (alike > longer or cliff)


def _is_run(numbers: list[float], holes: int) -> bool:
    return bool(numbers) and numbers[-1] - numbers[0] + 1 <= len(numbers) + holes
