"""Numbers at a scale's end that may be no answer, such as 0 under 1 to 5, or 6 for "can't say".

People who give a true end answer are beyond those who give the answer next to it, on the related
items too. People who gave no answer are about average there. And a true end is chosen most in the
items where its neighbor is, while no answer is spread over them all. Both give log odds.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.survey.evidence.beside import DECISIVE, expected_standing, log_odds, related_items
from sirt_core.survey.limits import BLOCK
from sirt_core.survey.question import Question

# An end that more people choose than this is not doubted.
_MOST_ZEROS, _MOST_AT_THE_TOP = 0.3, 0.15
# Few surveys leave more of their questions unanswered.
_RARE = 0.05
# Correlations say nothing below the first number, and twice the evidence is asked at the second.
_FEWEST_PEOPLE, _FEW_PEOPLE = 20, 120
# More rows would only cost time.
_ENOUGH_AT_AN_END, _ENOUGH_PEOPLE = 150, 400


class End(NamedTuple):
    """The same end answer, in the items at these positions."""

    code: float
    next_code: float
    items: tuple[int, ...]


def judge_ends(values: Floats, questions: Sequence[Question]) -> tuple[list[End], list[End]]:
    """The ends that are no answer, and those of which the data can't tell.

    Args:
        values: (people, items), the codes, with NaN for no answer.
    """
    ends = _suspects(values, questions) if len(values) >= _FEWEST_PEOPLE else []
    if not ends:
        return [], []
    # A common end shows what it is in fewer rows.
    fewest = min(np.count_nonzero((values[:, end.items] == end.code).any(axis=1)) for end in ends)
    values = values[:: max(1, min(fewest // _ENOUGH_AT_AN_END, len(values) // _ENOUGH_PEOPLE))]
    sure = values.copy()
    for end in ends:
        block = sure[:, end.items]
        sure[:, end.items] = np.where(block == end.code, np.nan, block)
    standing = np.where(related_items(sure), expected_standing(sure), np.nan)
    missing, undecided = [], []
    for end in ends:
        block = values[:, end.items]
        odds = _odds_by_people(end, block, standing[:, end.items]) + _odds_by_items(end, block)
        # Few people flatter the correlations. A last answer is often just odd ("I never do this"),
        # a file with blanks already has a way to write "no answer", and few surveys have so many.
        unlikely = end.code or np.isnan(block).any() or _share(0, end, values) > 2 * _RARE
        needed = DECISIVE * (1 + _FEW_PEOPLE / len(values)) * (3 if unlikely else 1)
        # People who agree with everything look like two such codes, so those are only doubted.
        is_outermost = end.code in (0, questions[end.items[0]].codes[-1])
        decisive = is_outermost and len(end.items) >= BLOCK and odds > needed
        if decisive or (odds > -DECISIVE / 2 and _is_left_blank(end, values)):
            missing.append(end)
        elif odds > (needed / 3 if end.code else -DECISIVE):
            undecided.append(end)
    last = [end for end in undecided if end.code]
    zeros = [end for end in undecided if not end.code]
    # A file has one way to write "no answer", and it is about as common in all its questions.
    if shares := [_share(0, end, values) for end in missing if not end.code]:
        missing += [end for end in zeros if _share(0, end, values) <= 2 * max(shares) + _RARE]
    return missing, last + [end for end in zeros if end not in missing and _is_odd(end, values)]


def _suspects(values: Floats, questions: Sequence[Question]) -> list[End]:
    """A 0 under two or more answers, and worded last answers that several items share."""
    blocks: dict[tuple[float, float, Hashable], list[int]] = defaultdict(list)
    for item, question in enumerate(questions):
        codes = question.codes
        if len(codes) < 3 or len(codes) > 12 or any(code % 1 for code in codes):
            continue
        if codes[0] == 0:
            blocks[0, 1, (codes[-1], question.labels[0])].append(item)
        if not re.search(r"\d", question.labels[-1]):
            blocks[codes[-1], codes[-2], question.labels[-1]].append(item)
            # "Can't say" and "won't say" often end a scale together, and hide each other.
            if len(codes) > 4 and np.mean(values[:, item] >= codes[-2]) < _MOST_AT_THE_TOP:
                blocks[codes[-2], codes[-3], question.labels[-2:]].append(item)
    ends = [End(code, beside, tuple(items)) for (code, beside, _), items in blocks.items()]
    return [
        end
        for end in ends
        if (end.code == 0 or len(end.items) >= BLOCK)
        and _share(end.code, end, values) < (_MOST_AT_THE_TOP if end.code else _MOST_ZEROS)
    ]


def _share(code: float, end: End, values: Floats) -> float:
    return float(np.mean(values[:, end.items] == code))


def _is_odd(end: End, values: Floats) -> bool:
    """Whether 0 is worth a word: it is very rare beside 1, or rare where no cell is blank."""
    zeros, ones = (_share(code, end, values) for code in (0, 1))
    return 10 * zeros < ones or (zeros < _RARE and not np.isnan(values[:, end.items]).any())


def _odds_by_items(end: End, values: Floats) -> float:
    at_end, beside = values == end.code, (values == end.next_code).sum(axis=0) + 2
    cells = np.where(at_end, -np.log(beside / beside.mean()), 0)
    odds = float((cells.sum(axis=1) / np.sqrt(np.maximum(at_end.sum(axis=1), 1))).sum())
    return min(odds, DECISIVE)  # A true end may be spread evenly too, so this never decides alone.


def _odds_by_people(end: End, values: Floats, standing: Floats) -> float:
    beside = (values == end.next_code) & ~np.isnan(standing)
    # The one more in the count draws the mean of a few people toward 0.
    next_mean = np.where(beside, standing, 0).sum(axis=0) / (beside.sum(axis=0) + 1)
    outward = np.sign(end.code - end.next_code)
    next_mean = outward * np.maximum(outward * next_mean, 0)
    at_end = np.where(values == end.code, standing, np.nan)
    # Nearly everyone gives a common end once, so the people who give it often must count for more.
    times = np.count_nonzero(~np.isnan(at_end), axis=1)
    return log_odds(at_end, 0.0, next_mean, times * np.count_nonzero(times) / max(times.sum(), 1))


def _is_left_blank(end: End, values: Floats) -> bool:
    """Whether some people have 0 throughout, while the others, who often give 1, hardly give it."""
    if end.code or len(end.items) <= BLOCK:
        return False
    block = values[:, end.items]
    throughout = (block == 0).all(axis=1)
    zeros, ones = (np.count_nonzero(block[~throughout] == code) for code in (0, 1))
    return bool(throughout.any() and zeros + 2 < _RARE * ones)
