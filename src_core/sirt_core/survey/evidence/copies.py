"""Questions that a file holds twice: reversed, with answers joined, or in words and in codes."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from sirt_core.arrays import Integers, Mask
from sirt_core.survey.evidence.beside import few_rows

# Where fewer people stray from the commonest answer, two questions may agree by chance.
_FEWEST_TO_AGREE = 16
# Beside exact copies, one that was recoded by hand may have slips: this share of those people.
_SLIPS = 0.1
# A follow-up is answered by only some of those who answered its question.
_SAME_PEOPLE = 0.9

Pair = tuple[int, int]


def copies(answers: Integers, names: Sequence[str]) -> list[Pair]:
    """Each column that tells everyone's answer in another, with that other.

    Of two that tell each other, the later is the copy. One pair may be too small to show it, so
    the pairs whose names differ alike, as "sleep" and "sleep.factor" do, are also judged together.

    Args:
        answers: (people, columns), numbered from 0, with -1 for none.
    """
    found = []
    for pairs in [*([pair] for pair in _not_ruled_out(answers)), *_named_alike(names)]:
        votes, people, close = 0, 0, []
        for pair in pairs:
            ways = {way: _agreement(*answers[:, way].T) for way in (pair, pair[::-1])}
            exact = [way for way in sorted(ways) if not ways[way][1]]
            near = [way for way, (telling, slips) in ways.items() if slips <= _SLIPS * telling]
            close += [*exact, *near][:1]
            agreeing = ways[exact[0]][0] if exact else 0
            votes += agreeing > 0 if exact else -1
            people += agreeing
        # A recoding is exact in most pairs. The same questions asked again are in few.
        if votes > 0 and people >= _FEWEST_TO_AGREE:
            found += close
    return found


def _not_ruled_out(answers: Integers) -> list[Pair]:
    """Two people who answer alike in a column do so in its copy. A few rows rule out the rest."""
    few = answers[few_rows(len(answers))]
    possible = np.tile([_straying(own) >= _FEWEST_TO_AGREE for own in answers.T], (few.shape[1], 1))
    for column, own in enumerate(few.T):
        rows = few[own.argsort()][np.count_nonzero(own < 0) :]
        differ: Mask = (rows[1:] != rows[:-1]) & (np.minimum(rows[1:], rows[:-1]) >= 0)
        possible[column] &= ~differ[~differ[:, column]].any(axis=0)
    return [(first, second) for first, second in np.argwhere(np.triu(possible | possible.T, 1))]


def _named_alike(names: Sequence[str]) -> list[list[Pair]]:
    """For each start or end that some names have beyond another name, those pairs."""
    places = {name: place for place, name in enumerate(names)}
    by_affix: dict[tuple[str, str], list[Pair]] = {}
    for name, place in places.items():
        for affix, rest in _cuts(name):
            if (other := places.get(rest)) is not None:
                by_affix.setdefault(affix, []).append((other, place))
    return list(by_affix.values())


def _cuts(name: str) -> Iterator[tuple[tuple[str, str], str]]:
    """Each way to take words off its start or its end, and what is left."""
    for gap in re.finditer(r"[\W_]+", name):
        yield (name[: gap.end()], ""), name[gap.end() :]
        for place in range(*gap.span()):
            yield ("", name[place:]), name[:place]


def _straying(answers: Integers) -> int:
    """How many people gave another answer than the commonest."""
    counts = np.bincount(answers[answers >= 0])
    return int(counts.sum() - counts.max(initial=0))


def _agreement(source: Integers, copy: Integers) -> tuple[int, int]:
    """How many people could show that the source does not tell the copy, and how many do."""
    both, answered = np.minimum(source, copy) >= 0, int(np.count_nonzero(copy >= 0))
    if not both.any() or both.sum() < _SAME_PEOPLE * answered:
        return 0, answered
    table = np.zeros((source.max() + 1, copy.max() + 1), dtype=int)
    np.add.at(table, (source[both], copy[both]), 1)
    # The first to give each answer of the source can't disagree with anyone.
    telling = _straying(copy[both]) - int(table.any(axis=1).sum()) + 1
    return max(0, telling), int(table.sum() - table.max(axis=1).sum())
