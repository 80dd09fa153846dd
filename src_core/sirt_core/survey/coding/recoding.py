"""Code new answers by a model's own questions, guessing nothing."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from sirt_core.survey.cells.table import Column, Table
from sirt_core.survey.cells.values import Value, key_of, parse
from sirt_core.survey.coding.missing_codes import sort_numbers
from sirt_core.survey.coding.ticks import ticked_like
from sirt_core.survey.exams.new_answers import marked_like
from sirt_core.survey.frames import Data
from sirt_core.survey.limits import MAX_ANSWERS
from sirt_core.survey.question import ItemName, Question, nearest_places
from sirt_core.survey.survey import MISSING, Answers
from sirt_core.words import quoted

# So many answers stay in the cache while they are checked.
BLOCK_CELLS = 2**19


class UnusableAnswersWarning(UserWarning):
    """Some answers or columns could not be used, and count as unanswered."""


def recode(table: Table, questions: Sequence[Question]) -> Answers:
    """(people, questions), with one warning that names whatever could not be used.

    An answer on a question's scale that nobody gave in the fit takes the place of the nearest.
    """
    table = ticked_like(table, questions)
    fitted, questions = questions, [question.whole() for question in questions]
    answers = np.full((len(questions), len(table.index)), MISSING, dtype=np.int8)
    absent, unseen, renumbered = [], [], []
    matches = _match(table, questions)
    numbers: dict[tuple[str, ...], set[float]] = defaultdict(set)
    for question, (column, _) in zip(questions, matches, strict=True):
        values = column.values if column else ()
        numbers[question.labels] |= {v.number for v in values if v.number is not None}
    marked, unknown_options, unread = marked_like(table, fitted, [column for column, _ in matches])
    unseen += unread
    for position, (row, own, question, (column, codes)) in enumerate(
        zip(answers, fitted, questions, matches, strict=True)
    ):
        if column is None:
            absent.append(question.name)
            continue
        if position in marked:
            row[:] = marked[position]
            continue
        bare = any(not value.words for value in column.values)
        if bare and _is_shifted(numbers[question.labels], codes, question.labels):
            renumbered.append(question.name)
            continue
        declared = [parse(value) for value in column.missing]
        places = _places(column.values, codes, question)
        row[:] = column.spread(_among_given(places, column.values, declared, question, own))
        if strange := [
            value.words or value.number
            for value, place in zip(column.values, places, strict=True)
            if place == MISSING and not value.is_no_answer and not any(map(value.matches, declared))
        ]:
            unseen.append(f"{quoted(sorted(strange, key=str), 6)} in {question.name!r}")
    if renumbered:
        raise ValueError(
            f"The answers to {quoted(renumbered)} are numbered otherwise than the model's, so "
            "each would be taken for another. Give their labels, or the survey's own codes."
        )
    if questions and len(absent) == len(questions):
        raise ValueError(
            f"No column matches the model's items, {quoted(absent)}. "
            f"The columns given are {quoted(column.name for column in table.columns)}."
        )
    problems = []
    if absent:
        problems.append(f"Absent columns count as unanswered: {quoted(absent, len(absent))}.")
    if unseen:
        problems.append(
            f"Answers that the model has not seen count as missing: {'; '.join(unseen)}."
        )
    if unknown_options:
        problems.append(
            f"Options that the exam lacks count as wrong: {'; '.join(unknown_options)}."
        )
    if problems:
        warnings.warn(" ".join(problems), UnusableAnswersWarning, stacklevel=4)
    return np.ascontiguousarray(answers.T)


def places_of_codes(data: Data, questions: Sequence[Question]) -> Answers | None:
    """`recode` of a column for each question, if all count up in ones and no number is unknown.

    There is then nothing to match or to warn of, which takes 430 columns from 35 ms to 5.
    """
    scales = [question.codes for question in questions]
    if not all(map(_counts_up, set(scales))):
        return None
    lowest, highest = np.array([(codes[0], codes[-1]) for codes in scales], np.int8).T
    answers, step = np.empty(data.shape, np.int8), 1 + BLOCK_CELLS // len(scales)
    for rows in (slice(first, first + step) for first in range(0, len(data), step)):
        block = np.asarray(data.iloc[rows] if isinstance(data, pd.DataFrame) else data[rows])
        if block.dtype.kind not in "biuf":
            return None
        with np.errstate(invalid="ignore"):
            codes, blank = block.astype(np.int8), np.isnan(block)
        known = (codes == block) & (codes >= lowest) & (codes <= highest)
        if not (known | blank).all():
            return None
        answers[rows] = (codes - lowest) * known + MISSING * blank.astype(np.int8)
    return answers


def _counts_up(codes: tuple[float, ...]) -> bool:
    """Whether they are whole numbers with none left out, of a size that a byte holds."""
    is_small = bool(codes) and max(map(abs, codes)) <= MAX_ANSWERS
    return is_small and codes == tuple(range(int(codes[0]), int(codes[-1]) + 1))


def _among_given(
    places: Sequence[int],
    values: Sequence[Value],
    declared: Sequence[Value],
    whole: Question,
    own: Question,
) -> list[int]:
    """Places on the `whole` scale as the nearest of its `own`, unless `declared` to be missing."""
    nearest = dict(enumerate(nearest_places(whole.codes, own.codes)))
    exact = {
        place: near for place, near in nearest.items() if own.codes[near] == whole.codes[place]
    }
    return [
        (exact if any(map(value.matches, declared)) else nearest).get(place, MISSING)
        for value, place in zip(values, places, strict=True)
    ]


def _match(
    table: Table, questions: Sequence[Question]
) -> list[tuple[Column | None, tuple[float, ...]]]:
    """Each question's column, and the numbers that stand for its answers there."""
    exact = {column.name for column in table.columns}
    taken = exact & {name for q in questions for name in (q.name, q.column)}

    def find(name: ItemName | None) -> Column | None:
        column = None if name is None else table.get(name)
        return column if column and (name in exact or column.name not in taken) else None

    wordings = Counter(key_of(question.text) for question in questions)
    matches: list[tuple[Column | None, tuple[float, ...]]] = []
    for question in questions:
        if column := find(question.name):
            matches.append((column, question.codes))
        else:
            by_wording = find(question.text) if wordings[key_of(question.text)] == 1 else None
            matches.append(
                (find(question.column) or by_wording, question.column_codes or question.codes)
            )
    return matches


def _is_shifted(numbers: set[float], codes: Sequence[float], labels: Sequence[str]) -> bool:
    """Whether labels that the model knows as 1 to 5, say, come as 0 to 4 or -2 to 2."""
    found = sort_numbers(tuple(sorted(numbers))).answers
    if len(found) < 2 or len(codes) < 2 or not all(parse(label).key for label in labels):
        return False
    # Scales start at 1 or below: 2 to 5 against 1 to 4 is one scale with unused ends.
    starts = found[0] <= 1 and found[0] != min(codes) and min(codes) <= 1
    return starts and found[-1] - found[0] == max(codes) - min(codes)


def _places(values: Sequence[Value], codes: Sequence[float], question: Question) -> list[int]:
    """Words decide where both sides have them, since another export may number them otherwise."""
    keys = [parse(label).key for label in question.labels]
    by_key = {key: place for place, key in enumerate(keys) if key}
    by_code: dict[float | None, int] = {code: place for place, code in enumerate(codes)}
    numbers = {value.number for value in values if value.number is not None}
    numbers -= {*question.missing_codes}
    between = [n for n in numbers if question.is_slider and min(codes) < n < max(codes)]
    if between:
        by_code.update(zip(between, nearest_places(between, codes), strict=True))

    def place_of(value: Value) -> int:
        if value.number is None and value.words in question.labels:
            return question.labels.index(value.words)
        place = by_code.get(value.number, MISSING)
        if place != MISSING and value.key and keys[place] == value.key:
            return place
        if value.key in by_key:
            return by_key[value.key]
        worded = value.key not in ("", "true", "false")
        return (
            MISSING if worded and (place == MISSING or keys[place] or value.is_no_answer) else place
        )

    return [place_of(value) for value in values]
