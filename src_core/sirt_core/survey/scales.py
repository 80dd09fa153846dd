"""From a column's values to its answer scale."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sirt_core.survey import roles
from sirt_core.survey.label_order import Keys, code_labels, is_answer_code
from sirt_core.survey.limits import CROWDED, MAX_ANSWERS, USUAL_ANSWERS
from sirt_core.survey.missing_codes import Ends, Numbers, scale_ends, settle, sort_numbers
from sirt_core.survey.question import Question
from sirt_core.survey.survey import MISSING
from sirt_core.survey.table import Column
from sirt_core.survey.values import Value, is_on_a_scale, key_of, parse, rank_values
from sirt_core.words import quoted


@dataclass(frozen=True)
class Scale:
    """What a column's values mean.

    Attributes:
        question: With the answers that occur.
        places: For each distinct value, its place on the scale or `MISSING`.
        missing: The values that are taken for no answer.
        ordered_by_words: Whether the order comes from the meaning of the labels.
        doubted: The answers that might have been missing codes.
    """

    question: Question
    places: tuple[int, ...]
    missing: tuple[str | float, ...] = ()
    ordered_by_words: bool = False
    doubted: tuple[float, ...] = ()


@dataclass(frozen=True)
class Unclear:
    """A column that looks like a question, but whose answers have no known order."""

    answers: tuple[str | float, ...]


@dataclass(frozen=True)
class Candidate:
    """A column that may be an item, with what the user said about it.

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
            if not any(map(value.matches, self.missing)) and (
                not value.is_no_answer or any(map(value.matches, self.order))
            ):
                counts[value] += count
        return counts

    @cached_property
    def keys(self) -> Keys:
        return frozenset(value.key for value in self.answers if value.number is None)

    @cached_property
    def numbers(self) -> Numbers:
        """Its numbers, of which those with a label are surely answers."""
        every = sorted({value.number for value in self.answers if value.number is not None})
        labeled = {value.number for value in self.answers if value.words}
        guess = sort_numbers(tuple(every))
        missing, doubtful = (tuple(n for n in part if n not in labeled) for part in guess[1:])
        return Numbers(tuple(n for n in every if n not in missing + doubtful), missing, doubtful)


def find_scales(candidates: Sequence[Candidate]) -> list[Scale | Unclear | str]:
    """For each column its scale, or else the reason to set it aside."""
    reasons = [_plainly_no_item(candidate) for candidate in candidates]
    named = ["" if each.forced else roles.reason_in_name(each.column.name) for each in candidates]
    sure = [each for each, *why in zip(candidates, reasons, named, strict=True) if not any(why)]
    for place, (each, by_name) in enumerate(zip(candidates, named, strict=True)):
        if by_name and not each.column.aside and (reasons[place] or not _is_like(each, sure)):
            reasons[place] = by_name
    items = [each for each, reason in zip(candidates, reasons, strict=True) if not reason]
    ends = scale_ends([item.numbers for item in items if roles.is_scale(item.numbers.answers)])
    labels = Counter(item.keys for item in items if 0 < len(item.keys) <= USUAL_ANSWERS)
    return [
        reason or _find_scale(candidate, ends, labels)
        for candidate, reason in zip(candidates, reasons, strict=True)
    ]


def _plainly_no_item(candidate: Candidate) -> str:
    column = candidate.column
    crowded = len(column.distinct) > CROWDED
    if candidate.forced:
        if crowded:
            raise _too_many(column, len(column.distinct))
        return ""
    if column.aside:
        return column.aside
    if roles.holds_dates(column):
        return roles.DATE
    if roles.holds_marks(column):
        return roles.TOTAL
    if crowded:
        return roles.TEXT if parse(column.distinct[0]).words else roles.MEASURE
    return roles.reason_in_labels(candidate.answers)


def _is_like(item: Candidate, others: list[Candidate]) -> bool:
    """Whether it is a question despite its name: it has the others' labels, or stem and numbers."""
    worded = [value for value in item.answers if value.key and not is_answer_code(value.key)]
    keys, numbers = {value.key for value in worded}, set(item.numbers.answers)
    if key_of(item.column.name) in ("female", "male"):
        return False
    if worded:
        shared = (keys.intersection(value.key for value in other.answers) for other in others)
        return rank_values(worded) is not None and any(len(both) > 1 for both in shared)
    stem, space, _ = key_of(item.column.name).partition(" ")
    alike = sum(
        key_of(other.column.name).startswith(stem + space) and numbers == set(other.numbers.answers)
        for other in others
    )
    return bool(space and numbers) and alike > 1


def _find_scale(
    item: Candidate, ends: Counter[Ends], labels: Counter[Keys]
) -> Scale | Unclear | str:
    numbers = item.numbers
    no_answers = list(numbers.missing)
    if numbers.doubtful and numbers.answers:
        counts: Counter[Any] = Counter()
        for value, count in item.answers.items():
            counts[value.number] += count
        no_answers += settle(numbers, counts, ends)
    answers = [
        value
        for value in item.answers
        if value.number not in no_answers or any(map(value.matches, item.order))
    ]
    if item.order:
        return _in_given_order(item, answers)
    if item.keys:
        return _of_labels(item, answers, labels)
    found = _of_numbers(item, answers)
    kept = {value.number for value in answers}
    doubted = tuple(number for number in numbers.doubtful if number in kept)
    return replace(found, doubted=doubted) if isinstance(found, Scale) else found


def _in_given_order(item: Candidate, answers: list[Value]) -> Scale | Unclear:
    places = {
        value: place
        for value in answers
        for place, given in enumerate(item.order, 1)
        if value.matches(given)
    }
    if len(places) < len(answers):
        return _unclear(answers)
    numbers = [value.number for value in sorted(places, key=places.__getitem__)]
    if None not in numbers and numbers == sorted(numbers, key=lambda number: number or 0):
        return _scale(item, {value: value.number or 0 for value in answers})
    return _scale(item, dict(places))


def _of_numbers(item: Candidate, answers: list[Value]) -> Scale | str:
    column, codes = item.column, {value: value.number or 0 for value in answers}
    numbers = tuple(sorted(set(codes.values())))
    worded = bool(answers) and all(value.words for value in answers)
    ranks = rank_values(answers) if worded else None
    if not item.forced:
        coded = roles.is_scale(numbers) or (
            any(n % 1 for n in numbers) and roles.is_rescaled(column, numbers)
        )
        if not (len(numbers) <= USUAL_ANSWERS if worded else coded):
            return roles.BACKGROUND if worded else roles.MEASURE
        if worded and ranks is None and roles.is_background(column):
            return roles.BACKGROUND
        if _counts_the_rows(column):
            return roles.ID
    if ranks:
        by_code = [ranks[value.key] for value in sorted(codes, key=codes.__getitem__)]
        if by_code not in (ordered := sorted(by_code), ordered[::-1]):
            places = {value: 1.0 + ordered.index(ranks[value.key]) for value in answers}
            return replace(_scale(item, places), ordered_by_words=True)
    return _scale(item, codes)


def _counts_the_rows(column: Column) -> bool:
    rows = len(column.cells)
    if isinstance(column.name, int) or len(column.distinct) != rows or rows < 8:
        return False
    return [column.values[cell].number for cell in column.cells] == list(range(1, rows + 1))


def _of_labels(
    item: Candidate, answers: list[Value], labels: Counter[Keys]
) -> Scale | Unclear | str:
    column, keys = item.column, item.keys
    only_words = all(value.number is None for value in answers)
    if only_words and len(keys) <= USUAL_ANSWERS:
        codes = code_labels(keys, labels, len(column.cells))
        if codes is None and (ranks := rank_values(answers)):
            codes = {key: place for place, key in enumerate(sorted(keys, key=ranks.__getitem__), 1)}
        # Comments such as "none" or "good" can look like a scale.
        chance = roles.is_open_question(column) and len(keys) < 3 and labels[keys] == 1
        if codes and (item.forced or not chance or (len(keys) > 1 and _is_mostly_answered(item))):
            scale = _scale(item, {value: codes[value.key] for value in answers})
            return replace(scale, ordered_by_words=True)
    if item.forced:
        return _unclear(answers)
    answered = sum(item.answers.values())
    on_a_scale = sum(count for value, count in item.answers.items() if is_on_a_scale(value))
    distinct = len({value.identity for value in answers})
    if not only_words and not roles.is_scale(item.numbers.answers):
        return roles.MEASURE
    if roles.is_open_question(column) and not _is_mostly_answered(item):
        return roles.TEXT
    # A scale with a few slips in it must not vanish as free text.
    if on_a_scale > 0.8 * answered and distinct > 2:
        return _unclear(answers)
    if roles.holds_several_answers(answers):
        return roles.SEVERAL
    shared = any(len(keys & other) > 1 for other in labels if other != keys or labels[keys] > 1)
    if not 1 < distinct <= USUAL_ANSWERS or (2 * distinct > answered and not shared):
        return roles.TEXT
    if not shared and (roles.is_open_question(column) or not _is_mostly_answered(item)):
        return roles.TEXT
    if not shared and roles.is_background(column):
        return roles.BACKGROUND
    return _unclear(answers)


def _is_mostly_answered(item: Candidate) -> bool:
    return 2 * sum(item.answers.values()) > len(item.column.cells)


def _unclear(answers: list[Value]) -> Unclear:
    return Unclear(tuple({value.identity: value.plain for value in answers}.values()))


def _scale(item: Candidate, code_of: dict[Value, float]) -> Scale:
    """The scale on which these values have these codes, and all others are missing."""
    column, codes = item.column, sorted(set(code_of.values()))
    if len(codes) > MAX_ANSWERS:
        raise _too_many(column, len(codes))
    # Of several spellings, "Strongly agree" is shown before "strongly agree" or "STRONGLY AGREE".
    # Of those that look alike the commonest is, so that a stray "Strongly agree." is not.
    by_looks = sorted(
        code_of,
        key=lambda v: (
            bool(v.words),
            v.words == v.words.capitalize(),
            not v.words.islower(),
            item.answers[v],
            v.words,
        ),
    )
    shown = {code_of[value]: value for value in by_looks}
    question = Question(
        column.name, column.wording, tuple(codes), tuple(shown[c].label for c in codes)
    )
    numbers = [shown[code].number for code in codes]
    if None not in numbers and numbers != codes:
        question = replace(question, column_codes=tuple(number or 0 for number in numbers))
    places = tuple(codes.index(code_of[v]) if v in code_of else MISSING for v in column.values)
    missing = {value.identity: value.plain for value in column.values if value not in code_of}
    return Scale(question, places, tuple(sorted(missing.values(), key=str)))


def reversed_scale(scale: Scale) -> Scale:
    """The same answers, highest first."""
    question = scale.question
    if not question.codes:
        return scale
    total, last = question.codes[0] + question.codes[-1], len(question.codes) - 1
    codes = tuple(total - code for code in reversed(question.codes))
    flipped = replace(
        question,
        codes=codes,
        labels=question.labels[::-1],
        column_codes=(question.column_codes or question.codes)[::-1],
    )
    places = tuple(place if place == MISSING else last - place for place in scale.places)
    return replace(scale, question=flipped, places=places)


def unclear_error(columns: dict[Any, Unclear]) -> ValueError:
    """One message for all the columns whose order is not known."""
    groups: dict[frozenset[str | float], list[Any]] = {}
    for name, unclear in columns.items():
        groups.setdefault(frozenset(unclear.answers), []).append(name)
    lines = [
        f"  {quoted(names, 6)}: {quoted(columns[names[0]].answers, 20)}"
        for names in list(groups.values())[:10]
    ]
    name, first = next(iter(columns.items()))
    return ValueError(
        "The order of these answers is not known:\n" + "\n".join(lines) + "\n"
        f"Put them in order, lowest first: read_survey(..., order={{{name!r}: "
        f"{list(first.answers)!r}}}). A plain list orders every column with those answers. "
        "If one is no answer, name it in missing=[...]; if it is a slip, use "
        f"respell={{'typed': 'meant'}}; if the column is no item, use ignore=[{name!r}]."
    )


def _too_many(column: Column, count: int) -> ValueError:
    return ValueError(
        f"Column {column.name!r} has {count:,} distinct answers; the limit for an item is "
        f"{MAX_ANSWERS}. Group them into bands first."
    )
