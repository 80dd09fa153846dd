"""The answers on each question's scale that nobody in the sample gave."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.survey.cells.values import Value, parse
from sirt_core.survey.coding.missing_codes import sort_numbers
from sirt_core.survey.limits import BLOCK
from sirt_core.survey.question import Answer, ItemName, Question
from sirt_core.survey.survey import Survey
from sirt_core.words import quoted

SLIDER = range(101)
# An answer is seldom over six times as common as the next. So beyond one that has this many
# people, a sample would nearly always show another if there were one. Unless the question is the
# odd one out, a rare answer must also be a small share: in a small sample all answers have few.
FEW_PEOPLE, SMALL_SHARE = 20, 0.15
# Questions end where they seem to if more people than this, and so many for each of them, would be
# expected beyond. In samples from real questionnaires, these mistook the fewest ends either way.
MOST_BEYOND, MORE_FOR_EACH = 12, 1
# A question that lacks more of another's answers than this, and half of them, has its own scale.
FEW_ANSWERS = 3

# From a question's position to the (answers,) number of people who gave each.
Tally = Callable[[int], Floats]
# One question's people, by label.
Counts = Mapping[str, float]


def with_whole_scales(survey: Survey, listed: Collection[ItemName] = ()) -> Survey:
    """The survey with its questions' `unused` answers, and a note on any ends that they move.

    Args:
        listed: The questions whose file or user lists all their answers.
    """
    counts = survey.weights if survey.weight_kind == "frequency" else None

    def tally(item: int) -> Floats:
        length = len(survey.questions[item].codes)
        return np.bincount(survey.answers[:, item] + 1, counts, length + 1)[1:].astype(float)

    questions = tuple(map(_about_its_ends, whole_scales(survey.questions, tally, listed)))
    widened = [
        new.name
        for new, old in zip(questions, survey.questions, strict=True)
        if new.unused and new.ends != old.ends and len(old.codes) > 1 and not old.is_slider
    ]
    note = (
        f"Took {quoted(widened)} to have the longer scale of like questions, though nobody chose "
        "one of its ends. If that is wrong, list the answers in order=."
    )
    return replace(survey, questions=questions, notes=(*survey.notes, *[note] * bool(widened)))


def whole_scales(
    questions: Sequence[Question], tally: Tally, listed: Collection[ItemName] = ()
) -> tuple[Question, ...]:
    """Add what the numbers step over, a slider's 0 to 100, and what like questions have.

    A question takes another's longer scale if its own answers thin out where the two differ, or if
    it lacks just one answer and is the odd one out. Either way, chance must explain that nobody
    went further: five items from 1 to 5 stay so beside ten from 1 to 6.
    """
    has_sliders = any(q.is_slider and 50 < q.codes[-1] <= SLIDER[-1] for q in questions)
    questions = [_with_numbers(question, has_sliders) for question in questions]
    scales = [question.whole() for question in questions]
    sharing = Counter(frozenset(scale.labels) for scale in scales)
    by_labels = {frozenset(scale.labels): scale for scale in scales}
    longest_first = sorted(sharing, key=lambda labels: (-len(labels), sorted(labels)))

    @cache
    def counts(labels: frozenset[str]) -> list[Counts]:
        sharers = [item for item, scale in enumerate(scales) if frozenset(scale.labels) == labels]
        return [dict(zip(questions[item].labels, tally(item), strict=True)) for item in sharers]

    @cache
    def may_go_on(own: frozenset[str], labels: frozenset[str]) -> bool:
        return _may_go_on(own, by_labels[labels].labels, counts(own), counts(labels))

    def longer_scales(item: int) -> Iterator[tuple[frozenset[str], Question]]:
        question, own = questions[item], frozenset(scales[item].labels)
        for labels in () if question.name in listed or question.marking else longest_first:
            lacking = len(labels - own)
            is_part = len(own) > 1 and own < labels and lacking <= max(FEW_ANSWERS, len(own) - 1)
            if is_part and (longer := _extended(question, by_labels[labels])):
                is_odd = len(own) > 2 and (sharing[own] == 1 or sharing[labels] > sharing[own])
                people = tally(item)
                few = FEW_PEOPLE if is_odd else min(FEW_PEOPLE, SMALL_SHARE * people.sum())
                thins_out = (is_odd and lacking == 1) or _borders_on(longer, people <= few)
                if thins_out and may_go_on(own, labels):
                    yield labels, longer

    taken = [next(longer_scales(item), (frozenset(), own)) for item, own in enumerate(questions)]
    # Two lone questions, such as one on politics and one on work, are no block with one scale.
    blocks = sharing + Counter(labels for labels, _ in taken)
    questions = [
        longer if blocks[labels] >= min(BLOCK, len(questions)) else own
        for own, (labels, longer) in zip(questions, taken, strict=True)
    ]
    return tuple(_with_usual_scale(q, questions) if len(q.codes) == 1 else q for q in questions)


def _may_go_on(
    own: Collection[str], longer: Sequence[str], ours: list[Counts], theirs: list[Counts]
) -> bool:
    """Whether few would be expected beyond our ends, if our answers thinned out as theirs do."""
    for labels in (longer, longer[::-1]):
        if outside := next(place for place, label in enumerate(labels) if label in own):
            beyond, end = labels[outside - 1 : outside + 1]
            ratios = [each.get(beyond, 0) / (each.get(end, 0) + 1) for each in theirs]
            # A low one, since questions that lack an answer are those that thin out fastest.
            expected = np.quantile(ratios, 0.25) * sum(each.get(end, 0) for each in ours)
            if expected > MOST_BEYOND + MORE_FOR_EACH * len(ours):
                return False
    return True


def _about_its_ends(question: Question) -> Question:
    """A reversed question was turned about the answers that were given. Turn it about all."""
    whole = question.whole()
    if not (question.unused and whole.column_codes):
        return question
    is_reversed = np.ptp(np.add(whole.codes, whole.column_codes)) < 1e-9
    if not (is_reversed and (shift := whole.column_codes[-1] - whole.codes[0])):
        return question
    return replace(
        question,
        codes=tuple(code + shift for code in question.codes),
        unused=tuple((code + shift, label, number) for code, label, number in question.unused),
    )


def _with_usual_scale(question: Question, questions: Sequence[Question]) -> Question:
    """A question that everyone answered alike gets the commonest scale that has their answer."""
    scales = [other.whole() for other in questions if len(other.codes) > 1]
    sharing = Counter(scale.labels for scale in scales if question.labels[0] in scale.labels)
    if question.unused or not sharing:
        return question
    usual = max(scales, key=lambda scale: (sharing[scale.labels], scale.labels))
    return _extended(question, usual) or question


def with_listed(
    question: Question, listed: Sequence[Value], missing: Sequence[Value]
) -> Question | None:
    """With the answers that its file or user lists, but for missing codes. None if it lacks any."""
    numbers = [value.number for value in listed if value.number is not None]
    sure = sort_numbers(tuple(sorted(set(numbers)))).answers
    positions = numbers if len(numbers) == len(listed) else range(len(listed))
    scale: dict[str, float] = {}
    for place, value in enumerate(listed):
        given = [
            label
            for _, label, number in question.answers
            if value.matches(parse(label)._replace(number=number))
        ]
        is_missing = value.is_no_answer or any(map(value.matches, missing))
        if given or (not is_missing and value.number in (None, *sure)):
            scale[given[0] if given else value.label] = positions[place]
    if not question.codes or not {*question.labels} <= {*scale}:
        return None
    other = Question(question.name, question.text, tuple(scale.values()), tuple(scale))
    return _extended(question, other) or question


def _with_numbers(question: Question, has_sliders: bool) -> Question:
    """With the whole numbers of a slider, or the steps that a row of bare numbers leaves out."""
    known = {number: label for _, label, number in question.whole().answers}
    low, high = min(known, default=0), max(known, default=0)
    if has_sliders and question.is_slider and low >= SLIDER[0] and high <= SLIDER[-1]:
        wanted = SLIDER
    elif len(known) < 2 or high - low + 1 == len(known) or any(number % 1 for number in known):
        return question
    else:
        step = math.gcd(*(int(number - low) for number in known))
        worded = any(parse(label).key for label in question.labels[1:-1])
        if worded or (high - low) / step + 1 >= 2 * len(known):
            return question
        wanted = range(int(low), int(high) + 1, step)
    scale = {number: known.get(number, str(number)) for number in sorted({*known, *wanted})}
    other = Question(question.name, question.text, tuple(scale), tuple(scale.values()))
    return _extended(question, other) or question


def _extended(question: Question, other: Question) -> Question | None:
    """With `other`'s further answers as unused. None if they have no order in common."""
    theirs = dict(zip(other.labels, other.codes, strict=True))
    positions = np.array([theirs[label] for label in question.labels], float)
    new = [label for label in other.labels if label not in question.labels]
    in_line = abs(np.sign(np.diff(positions)).sum()) == len(positions) - 1
    if not (new and in_line and question.ordered and other.ordered):
        return None
    own = np.column_stack([question.codes, question.column_codes or question.codes])
    if len(own) == 1:
        positions, own = np.append(positions, positions + 1), np.vstack([own, own + 1])
    order, wanted = positions.argsort(), np.array([theirs[label] for label in new])
    # On the line through the two answers around each, or else the two at that end.
    above = np.searchsorted(positions[order], wanted).clip(1, len(order) - 1)
    low, high = order[above - 1], order[above]
    share = (wanted - positions[low]) / (positions[high] - positions[low])
    found = own[low] + share[:, None] * (own[high] - own[low])
    unused: list[Answer] = [
        (code, label, number)
        for label, (code, number) in zip(new, (found.round(9) + 0.0).tolist(), strict=True)
        if number not in question.missing_codes
    ]
    return replace(question, unused=tuple(sorted(unused))) if unused else None


def _borders_on(question: Question, rare: Mask) -> bool:
    """Whether each unused answer is next to one of the `rare` (answers,) that were given."""
    above = np.searchsorted(question.codes, [code for code, _, _ in question.unused])
    padded = np.pad(rare, 1)
    return bool((padded[above] | padded[above + 1]).all())
