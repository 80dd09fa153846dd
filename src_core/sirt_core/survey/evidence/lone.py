"""Items that belong to no block of questions, as sex, schooling or a condition's code do."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.survey.evidence.beside import correlations, related_items
from sirt_core.survey.limits import BLOCK
from sirt_core.survey.question import Question

# Strewn among other columns it takes more, but for like names on a scale longer than background's.
_STREWN, _FEW_ANSWERS = 5, 3
# From so many people on, only like names make 1 to 4 a part of 1 to 5.
_ALL_ANSWERS_SHOW = 300
# Sex, age and schooling seldom correlate this much with a question.
_CLOSELY_RELATED = 0.4
# A few people tick two boxes where one was meant.
_ONE_BOX_EACH = 0.95


def lone_items(values: Floats, questions: Sequence[Question]) -> Mask:
    """(items,), whether neither its scale and name nor its answers tie it to a block.

    Args:
        values: (people, items), the codes, with NaN for no answer. Each item has two or more.
    """
    patterns = _patterns(questions)
    kinds = [(own, q.codes[0], q.codes[-1]) for own, q in zip(patterns, questions, strict=True)]
    counts = Counter(kinds)
    few_people = len(values) < _ALL_ANSWERS_SHOW
    breaks = [
        kinds[a] != kinds[b]
        and not (
            patterns[a] == patterns[b]
            and (few_people or patterns[a] != "")
            and _is_part(questions[a], questions[b])
        )
        for a, b in pairwise(range(len(questions)))
    ]
    runs = np.cumsum([0, *breaks])
    named = np.array(patterns) != ""
    # Where names tell nothing, it takes one more.
    shortest = np.where(named, BLOCK, BLOCK + 1)
    in_a_row = np.bincount(runs)[runs] >= np.minimum(shortest, len(questions) // 2 + 1)
    blocks = {kind for kind, run in zip(kinds, in_a_row, strict=True) if run}
    enough = np.where(named & [len(q.codes) > _FEW_ANSWERS for q in questions], BLOCK, _STREWN)
    tied: Mask = in_a_row | (np.array([counts[kind] for kind in kinds]) >= enough)
    # In a small sample, a question amid a block may show only two of its answers.
    for item, (pattern, low, high) in enumerate(kinds):
        around = {*kinds[max(0, item - 1) : item + 2]} & blocks
        amid = 0 < item < len(kinds) - 1 and tied[item - 1] and tied[item + 1]
        tied[item] |= amid and any(p == pattern and a <= low and high <= b for p, a, b in around)
    if not tied.all():
        close = np.abs(correlations(values)) > _CLOSELY_RELATED
        # One partner is not enough: a year of birth has one in the year at school.
        tied |= related_items(values) & (close.sum(axis=1) > 1)
    return ~tied


def boxes_of_one_choice(values: Floats, questions: Sequence[Question]) -> Mask:
    """(items,), whether it is one of a row of boxes of which everyone ticks one, as for regions."""
    found = np.zeros(len(questions), dtype=bool)
    patterns = _patterns(questions)
    for pattern, run in groupby(range(len(questions)), patterns.__getitem__):
        boxes = list(run)
        if pattern and len(boxes) > 1 and all(len(questions[b].codes) == 2 for b in boxes):
            given = values[:, boxes]
            ticked = given == [questions[box].codes[1] for box in boxes]
            ones = np.count_nonzero(ticked.sum(axis=1) == 1)
            found[boxes] = ones > _ONE_BOX_EACH * np.count_nonzero(~np.isnan(given).all(axis=1))
    return found


def _patterns(questions: Sequence[Question]) -> list[str]:
    """What each name shares with others: a grid's heading, or a code's first letters, or ""."""
    stems = (
        re.match(r".*\[(?=[^[]*\]$)|[^\W\d_]+(?=[\d_.]\S*$)", str(q.name), re.S) for q in questions
    )
    patterns = [stem[0] if stem else "" for stem in stems]
    counts = Counter(patterns)
    return [pattern * (counts[pattern] > 1) for pattern in patterns]


def _is_part(first: Question, second: Question) -> bool:
    """An end of a scale may go unused, but two answers are not a part of five."""
    inner, outer = sorted((first.codes, second.codes), key=lambda codes: codes[-1] - codes[0])
    inside = outer[0] <= inner[0] and inner[-1] <= outer[-1]
    most = len(inner) > 2 and 3 * (inner[-1] - inner[0]) >= 2 * (outer[-1] - outer[0])
    worded = {any(map(str.isalpha, "".join(question.labels))) for question in (first, second)}
    return inside and most and len(worded) == 1
