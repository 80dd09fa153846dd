"""Cells that list several answers, such as "Cough, Fever"."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

import numpy as np

from sirt_core.arrays import Mask
from sirt_core.survey.cells.table import Column
from sirt_core.survey.cells.values import parse
from sirt_core.survey.limits import CROWDED, FEWEST_TO_SHARE

# More parts that recur are words of free text.
_MOST_BOXES = 100
# Sentences have commas too, but their parts don't recur.
_RECURRING = 0.7


def boxes_in(column: Column) -> list[str]:
    """The boxes that its cells list, or none if it is not such a column."""
    if column.distinct.dtype.kind not in "OU" or len(column.distinct) < 3 or column.order:
        return []
    commonest = np.argsort(-column.counts, kind="stable")[:CROWDED]
    cells = {str(column.distinct[cell]): int(column.counts[cell]) for cell in commonest}
    found = (_boxes(cells, separator) for separator in _separators(cells))
    return next(filter(None, found), [])


def ticks_in(column: Column, labels: Sequence[str]) -> list[Mask]:
    """For each box, the rows that list it. A label is not found inside a longer one."""
    cells = [str(cell) for cell in column.distinct.tolist()]
    edge = "|".join(map(re.escape, _separators(cells) or ","))
    longest_first = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    box = re.compile(rf"(?:^|{edge})\s*({longest_first})\s*(?={edge}|$)")
    listed = [box.findall(cell) for cell in cells]
    return [column.rows_with([label in each for each in listed]) for label in labels]


def _separators(cells: Iterable[str]) -> list[str]:
    """A slash is mostly part of a label or a date, so it counts only where nothing else does."""
    every = "".join(cells)
    usual = [separator for separator in ";|,\n" if separator in every]
    return usual or ["/"] * bool(re.search(r"[^\W\d]{2} ?/ ?[^\W\d]{2}", every))


def _boxes(cells: dict[str, int], separator: str) -> list[str]:
    split = [[part for part in cell.split(separator) if part.strip()] for cell in cells]
    if separator == "," and _are_decimals(split):
        return []
    lists = _rejoined(split, separator)
    people: Counter[str] = Counter()
    for parts, count in zip(lists, cells.values(), strict=True):
        people.update(dict.fromkeys(parts, count))
    boxes = {part for part, count in people.items() if count >= FEWEST_TO_SHARE}
    # In "Yes, often" and "Yes, rarely", no part both opens one cell and follows in another.
    opening = {part for parts in lists for part in parts[:1]}
    following = {part for parts in lists for part in parts if part != parts[0]}
    recurring = sum(people[box] for box in boxes) >= _RECURRING * people.total()
    if not (boxes & opening & following and recurring and 1 < len(boxes) <= _MOST_BOXES):
        return []
    # Ticked labels are always spelled alike, and typed ones are not.
    several = sum(n for parts, n in zip(lists, cells.values(), strict=True) if len(parts) > 1)
    if _respellings(boxes) or (_respellings(people) > 1 and 4 * several < sum(cells.values())):
        return []
    # "Don't know" is a box only where people tick it beside others.
    beside_others = {part for parts in lists if len(parts) > 1 for part in parts}
    boxes = {box for box in boxes if box in beside_others or not parse(box).is_no_answer}
    return sorted(boxes, key=lambda box: (len(box) if box.isdigit() else 0, box))


def _respellings(parts: Collection[str]) -> int:
    return len(parts) - len({part.casefold() for part in parts})


def _rejoined(lists: list[list[str]], separator: str) -> list[list[str]]:
    """A label may hold the separator: its parts never occur apart, or it goes on in lower case."""
    parts = Counter(part.strip() for each in lists for part in each)
    pairs = Counter((a.strip(), b.strip()) for each in lists for a, b in pairwise(each))
    # A label in lower case shows itself by opening a cell, or by following several whole labels.
    closers = {each[-1].strip() for each in lists if each}
    follows = Counter(second for first, second in pairs if first in closers)
    own = {each[0].strip() for each in lists if each} | {p for p, n in follows.items() if n > 1}
    joined = []
    for each in lists:
        labels = each[:1]
        for before, part in pairwise(each):
            first, second = before.strip(), part.strip()
            together = pairs[first, second] == parts[first] == parts[second]
            goes_on = second[0].islower() and labels[-1].strip()[0].isupper() and second not in own
            if separator in ",/" and (together or goes_on) and not second.isdigit():
                labels[-1] += separator + part
            else:
                labels.append(part)
        joined.append([label.strip() for label in labels])
    return joined


def _are_decimals(lists: list[list[str]]) -> bool:
    """Whether "1,5" is a number. A list of codes ascends, and does not always end in 5."""
    longer = [[part.strip() for part in parts] for parts in lists if len(parts) > 1]
    if not all(len(p) == 2 and p[0].lstrip("-").isdigit() and p[1].isdigit() for p in longer):
        return False
    ascending = all(int(whole) < int(rest) < 20 for whole, rest in longer)
    return not ascending or len(longer) < 3 or all(rest == "5" for _, rest in longer)
