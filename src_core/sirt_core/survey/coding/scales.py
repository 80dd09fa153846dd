"""From a column's values to its answer scale."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sirt_core.survey.cells.label_order import code_labels
from sirt_core.survey.cells.values import Value, is_on_a_scale, rank_values
from sirt_core.survey.coding import roles
from sirt_core.survey.coding.candidate import Candidate
from sirt_core.survey.coding.missing_codes import settle
from sirt_core.survey.coding.screening import Company, reason_to_set_aside, too_many
from sirt_core.survey.limits import MAX_ANSWERS, USUAL_ANSWERS
from sirt_core.survey.question import Question
from sirt_core.survey.survey import MISSING

# A question may list more options, such as jobs or states, than a scale has answers.
_MOST_OPTIONS = 30


@dataclass(frozen=True)
class Scale:
    """What a column's values mean.

    Attributes:
        question: With the answers that occur.
        places: For each distinct value, its place on the scale or `MISSING`.
        missing: The values that are taken for no answer.
        ordered_by: "words", for their meaning; "codes", for labels that may have no order; "chance"
            for two answers, which need none; "user"; or "" for numbers.
        doubted: The answers that might have been missing codes.
        imputed: How many cells held fractions that someone had filled in for no answer.
        n_rare: In a nominal item, how many cells held words that hardly anyone else wrote.
        is_listed: Whether its file or its user lists all its answers.
    """

    question: Question
    places: tuple[int, ...]
    missing: tuple[str | float, ...] = ()
    ordered_by: str = ""
    doubted: tuple[float, ...] = ()
    imputed: int = 0
    n_rare: int = 0
    is_listed: bool = False


@dataclass(frozen=True)
class Unclear:
    """A column that looks like a question, but whose answers have no known order."""

    answers: tuple[str | float, ...]

    @property
    def holds_letters(self) -> bool:
        """Whether the answers are an exam's options, with perhaps a code such as 9 for none."""
        words = [each for each in self.answers if isinstance(each, str)]
        return 2 * len(words) >= len(self.answers) and all(_is_letter(w.lower()) for w in words)


def find_scales(candidates: Sequence[Candidate]) -> list[Scale | Unclear | str]:
    """For each column its scale, or else the reason to set it aside."""
    reasons = [reason_to_set_aside(each) for each in candidates]
    company = Company([each for each, why in zip(candidates, reasons, strict=True) if not why])
    return [
        reason or _find_scale(candidate, company)
        for candidate, reason in zip(candidates, reasons, strict=True)
    ]


def _find_scale(item: Candidate, company: Company) -> Scale | Unclear | str:
    numbers = item.numbers
    common = company.common_answers(item)
    no_answers = [number for number in numbers.missing if number not in common]
    if numbers.doubtful and numbers.answers:
        no_answers += settle(numbers, item.tally, company.ends)
    answers = [
        value
        for value in item.answers
        if value.number not in no_answers or any(map(value.matches, item.order))
    ]
    if item.order:
        return _in_given_order(item, answers)
    if item.column.level == "unordered":
        return _unclear(answers)
    if item.keys:
        return _of_labels(item, answers, company)
    found = _of_numbers(item, answers, company)
    kept = {value.number for value in answers}
    doubted = tuple(number for number in (*numbers.doubtful, *numbers.missing) if number in kept)
    return replace(found, doubted=doubted) if doubted and isinstance(found, Scale) else found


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
    by = "user" if item.forced or not item.column.order else "words" * bool(item.keys)
    if None not in numbers and numbers == sorted(numbers, key=lambda number: number or 0):
        return scale_of(item, {value: value.number or 0 for value in answers})
    return scale_of(item, dict(places), by)


def _of_numbers(item: Candidate, answers: list[Value], company: Company) -> Scale | Unclear | str:
    if filled_in := company.imputed(item):
        whole = {value: value.number or 0 for value in answers if value not in filled_in}
        scale = scale_of(item, whole)
        fractions = {value.plain for value in filled_in}
        missing = tuple(value for value in scale.missing if value not in fractions)
        return replace(scale, missing=missing, imputed=sum(item.answers[v] for v in filled_in))
    codes = {value: value.number or 0 for value in answers}
    numbers = tuple(sorted(set(codes.values())))
    worded = bool(answers) and all(value.words for value in answers)
    ranks = rank_values(answers) if worded else None
    if ranks and not item.forced and len(numbers) > USUAL_ANSWERS:
        return roles.BACKGROUND
    if ranks:
        by_code = [ranks[value.key] for value in sorted(codes, key=codes.__getitem__)]
        if by_code not in (ordered := sorted(by_code), ordered[::-1]):
            places = {value: 1.0 + ordered.index(ranks[value.key]) for value in answers}
            return scale_of(item, places, "words")
    if ranks or item.forced:
        return scale_of(item, codes)
    if worded and (len(numbers) > _MOST_OPTIONS or roles.is_background(item.column)):
        return roles.BACKGROUND
    labeled = 2 * sum(bool(value.words) for value in answers) > len(answers)
    if not labeled and not company.is_scale(item, numbers):
        return roles.MEASURE
    # Labels such as "1 Not at all" and "(2)" show a scale.
    named = labeled and not all(re.search(r"\d", value.label) for value in answers)
    if len(numbers) > 2 and company.is_nominal(item, answers, named):
        return _unclear(answers)
    vouched = item.column.level == "ordinal" or not company.may_be_a_list(item)
    return scale_of(item, codes, "codes" * (named and len(numbers) > 2 and not vouched))


def _of_labels(item: Candidate, answers: list[Value], company: Company) -> Scale | Unclear | str:
    keys, rows = item.keys, len(item.column.cells)
    only_words = all(value.number is None for value in answers)
    distinct = len({value.identity for value in answers})
    alone = company.stands_alone(item)
    # Comments such as "none" or "good" can look like a scale.
    comments = alone and not item.forced and 2 * item.n_answered <= rows
    if distinct <= USUAL_ANSWERS and not (
        comments and distinct < 3 and len(answers) > item.n_answered / 3
    ):
        codes = code_labels(keys, company.labels, rows) if only_words else None
        if codes is None and (ranks := rank_values(answers)):
            codes = {
                key: place for place, key in enumerate(sorted(ranks, key=ranks.__getitem__), 1)
            }
        if codes:
            return scale_of(item, {v: codes[v.key or v.label] for v in answers}, "words")
    if not item.forced and (why := _no_question(item, answers, alone)):
        return why
    exam = all(map(_is_letter, keys)) and any(other > keys for other in company.labels)
    if all(v.key for v in answers) and distinct == len(item.labels) == 2 and not (comments or exam):
        # Either order gives the same fit. This one does not depend on the order of the rows.
        return scale_of(item, {v: sorted(item.labels).index(v.key) for v in answers}, "chance")
    if only_words and distinct == 1 and not alone and not exam:
        return scale_of(item, dict.fromkeys(answers, 0))
    return _unclear(answers)


def _no_question(item: Candidate, answers: list[Value], alone: bool) -> str:
    """Why a column of words in no known order is not even a closed question, or ""."""
    counts = {value.identity: item.tally[value.identity] for value in answers}
    numbers = sum(item.answers[value] for value in answers if value.number is not None)
    if 2 * numbers > item.n_answered and not roles.is_scale(item.numbers.answers):
        return roles.MEASURE
    # A scale with a few slips in it must not vanish as free text.
    on_a_scale = (item.answers[value] for value in answers if is_on_a_scale(value))
    if 2 < len(counts) <= _MOST_OPTIONS and sum(on_a_scale) > 0.8 * item.n_answered:
        return ""
    if len(counts) == 1 and alone:
        return roles.CONSTANT
    if alone and len(counts) == 2 and item.column.level:
        return roles.TEXT  # SPSS and Stata keep closed questions as numbers with labels.
    # People repeat a question's options, but not each other's own words.
    own_words = sum(count == 1 for count in counts.values())
    if len(counts) > _MOST_OPTIONS + min(own_words, _MOST_OPTIONS) or (
        alone and 4 * own_words > item.n_answered
    ):
        return roles.TEXT
    if 2 * own_words > item.n_answered > 10:
        return roles.TEXT
    return roles.BACKGROUND if alone and roles.is_background(item.column) else ""


def _is_letter(key: str) -> bool:
    return len(key) == 1 and "a" <= key <= "j"


def _unclear(answers: list[Value]) -> Unclear:
    return Unclear(tuple({value.identity: value.plain for value in answers}.values()))


def scale_of(item: Candidate, code_of: dict[Value, float], ordered_by: str = "") -> Scale:
    """The scale on which these values have these codes, and all others are missing."""
    column, codes = item.column, sorted(set(code_of.values()))
    if len(codes) > MAX_ANSWERS:
        raise too_many(column, len(codes))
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
    labels = [shown[code].label for code in codes]
    # In "2-day course" and "3-day course", the number is all that differs.
    labels = [
        f"{shown[code].plain} {label}" if labels.count(label) > 1 else label
        for code, label in zip(codes, labels, strict=True)
    ]
    numbers = [shown[code].number for code in codes]
    is_recoded = None not in numbers and numbers != codes
    dropped = {v.number for v in column.values if v not in code_of and v.number is not None}
    question = Question(
        column.name,
        column.wording,
        tuple(codes),
        tuple(labels),
        column_codes=tuple(number or 0 for number in numbers) if is_recoded else (),
        missing_codes=tuple(sorted(n for n in dropped if not n % 1)),
    )
    places = tuple(codes.index(code_of[v]) if v in code_of else MISSING for v in column.values)
    missing = {value.identity: value.plain for value in column.values if value not in code_of}
    return Scale(question, places, tuple(sorted(missing.values(), key=str)), ordered_by)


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
