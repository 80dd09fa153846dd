"""An exam's columns as scales: wrong and right by the key, or the marks that they already hold."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from sirt_core.survey.cells.factorize import BLANK
from sirt_core.survey.cells.table import Column, Table
from sirt_core.survey.cells.values import as_code, key_of, parse
from sirt_core.survey.coding.scales import Scale
from sirt_core.survey.coding.screening import too_many
from sirt_core.survey.exams.key import SCORED, is_scored_entry, right_answers
from sirt_core.survey.exams.options import (
    GAPS,
    LEFT_BLANK,
    NOT_PRESENTED,
    OTHER,
    WRONG_AND_RIGHT,
    in_order,
    is_among,
    is_letter,
    options_in,
    spelling_of,
    takes_one_letter,
)
from sirt_core.survey.limits import FEWEST_TO_SHARE, MAX_ANSWERS
from sirt_core.survey.question import ItemName, Marking, Question
from sirt_core.survey.survey import MISSING
from sirt_core.words import counted, listed, quoted

# A column with more answers was typed in, and what few students typed must not become a label.
MOST_OPTIONS = 8
# Marks pile up at full marks, and thin out short of them.
_SHARE_WITH_FULL_MARKS = 0.1
# Extra credit does not go past so many times the full marks, but a slip of the hand does.
_MOST_CREDIT = 2
_BONUS = re.compile(r"(bonus|extra credit)\b.*")
# Any of these may be an option too, so only a row of nothing else says that a student was away.
_ABSENT = re.compile(r"abs|absent|dns|did not (sit|attend)|no show")
_OUT_OF = re.compile(r".*(?:/|out of) ?(\d+(?:[.,]\d+)?)[)\]]?", re.IGNORECASE)


def marked(
    table: Table,
    key: Mapping[ItemName, Any],
    missing: Mapping[ItemName, tuple[str, ...]],
    blank_is_wrong: bool,
) -> tuple[Table, dict[ItemName, Scale]]:
    """The table with its blanks written out, and a scale for each column of the key.

    Args:
        missing: By column, the values which say that the question was not presented.
    """
    table = with_blanks_written(table, missing, blank_is_wrong)
    columns = {name: table.find(name, "key") for name in key}
    in_use = Counter(option for column in columns.values() for option in {*options_in(column)})
    scales = {}
    for name, column in columns.items():
        marking = Marking((), (), column.points or 1, blank_is_wrong, missing[name])
        if _is_scored(column, key[name]):
            scales[name] = _of_marks(column, marking)
        elif column.points == 0:
            raise ValueError(
                f"The points of {name!r} are 0, which is for a column of bonus marks. To leave a "
                "question out, name it in ignore=."
            )
        else:
            right = _fitting(column, right_answers(key[name], column), in_use)
            usual = [option for option, count in in_use.items() if 2 * count > len(columns)]
            options = _options(column, right, usual)
            right = [option for option in options if is_among(option, right)]
            scales[name] = _of_options(column, replace(marking, options=options, right=(*right,)))
    return table.noting(*_notes(scales, blank_is_wrong), *_points_notes(columns, scales)), scales


def with_blanks_written(
    table: Table, not_presented: Mapping[ItemName, tuple[str, ...]], blank_is_wrong: bool
) -> Table:
    """With `LEFT_BLANK` or `NOT_PRESENTED` in these columns' gaps. Who has only gaps was absent."""
    columns, gaps = [], []
    for name, values in not_presented.items():
        column = table.find(name, "key")
        cells = [
            NOT_PRESENTED if is_among(spelling_of(cell, column), values) else cell
            for cell in column.distinct.tolist()
        ]
        column = replace(column, distinct=np.array([*cells, LEFT_BLANK], dtype=object))
        options = np.array(options_in(column))
        columns.append((column, (options == LEFT_BLANK)[column.cells]))
        is_gap = [option in GAPS or bool(_ABSENT.fullmatch(key_of(option))) for option in options]
        gaps.append(np.array(is_gap)[column.cells])
    absent = np.all(gaps, axis=0)
    written = []
    for column, blank in columns:
        places = np.where(blank, len(column.distinct) - 1, column.cells.astype(np.intp))
        places[absent if blank_is_wrong else absent | blank] = BLANK
        written.append(replace(column, cells=places).compact())
    return table.with_columns(written).noting_rows("Took as absent", absent, "no answer at all")


def picks_of(column: Column, marking: Marking) -> list[int]:
    """For each distinct value, its place among the marking's options, or `MISSING` for none."""
    places = {option.casefold(): place for place, option in enumerate(marking.options)}
    return [
        MISSING if option in GAPS else places.get(option.casefold(), places.get(OTHER, MISSING))
        for option in options_in(column)
    ]


def marks_of(column: Column, marking: Marking) -> list[float | None]:
    """For each distinct value, what it earns. None where the question does not count."""

    def earned(option: str) -> float | None:
        if option == NOT_PRESENTED:
            return None
        if marking.options or option == LEFT_BLANK:
            return int(is_among(option, marking.right))
        return 0 if option == "Wrong" else 1 if option == "Right" else parse(option).number

    return [earned(option) for option in options_in(column)]


def words_among(column: Column, marks: list[float | None]) -> list[str]:
    """The values for which `marks_of` found no mark, though the question was presented."""
    pairs = zip(options_in(column), marks, strict=True)
    return [option for option, mark in pairs if mark is None and option != NOT_PRESENTED]


def is_bonus(column: Column) -> bool:
    return _BONUS.fullmatch(key_of(column.name)) is not None


def scored_question(name: ItemName, text: str, marking: Marking) -> Question:
    """A question that is answered wrong or right."""
    return Question(name, text, (0, 1), WRONG_AND_RIGHT, marking=marking)


def _is_scored(column: Column, entry: Any) -> bool:
    """By the user's word, or since it holds 0 and 1 where the key has a letter."""
    if is_scored_entry(entry):
        return True
    right = right_answers(entry, column)
    given = {*options_in(column)} - {*GAPS}
    return bool(right and given) and all(map(is_letter, right)) and given <= {"0", "1"}


def _fitting(column: Column, right: list[str], in_use: Counter[str]) -> list[str]:
    """In a small class no one may find the right option, but then other questions have it too."""
    own = in_order({*options_in(column)} - {*GAPS})
    if not right:
        raise ValueError(f"The key has no answer for {column.name!r}. Give one, or use ignore=.")
    for option in right:
        is_alike = not own or any(is_letter(option) == is_letter(other) for other in own)
        if not is_among(option, own) and not (is_alike and is_among(option, in_use)):
            raise ValueError(
                f"The key for {column.name!r} is {option!r}, which is none of its answers: "
                f"{quoted(own)}."
            )
    return right


def _options(column: Column, right: list[str], usual: list[str]) -> tuple[str, ...]:
    """Those that were chosen, the right ones, and the exam's `usual` ones that these step over."""
    spelled: dict[str, str] = {}
    people: Counter[str] = Counter()
    pairs = zip(options_in(column), column.counts.tolist(), strict=True)
    for option, count in sorted(pairs, key=lambda pair: (-pair[1], pair[0])):
        if option not in GAPS:
            people[spelled.setdefault(option.casefold(), option)] += count
    kept = [option for option, _ in people.most_common()]
    if takes_one_letter(column):
        kept = [option for option in kept if is_letter(option)]
    elif len(kept) > MOST_OPTIONS:
        kept = [option for option in kept[:MOST_OPTIONS] if people[option] >= FEWEST_TO_SHARE]
    options = {*kept, *(spelled.get(option.casefold(), option) for option in right)}
    if all(len(option) == 1 for option in options) and len(options & {*usual}) > 1:
        options |= {option for option in usual if len(option) == 1 and option < max(options)}
    return tuple(in_order(options | ({OTHER} if people.keys() - options else set())))


def _of_options(column: Column, marking: Marking) -> Scale:
    question = scored_question(column.name, column.wording, marking)
    if marking.options == ("0", "1") and marking.right == ("0",):
        # Its marks could not be told from its options, so it gets a name of its own.
        question = replace(question, column_codes=(1, 0))
    return _scale(question, marks_of(column, marking))


def _of_marks(column: Column, marking: Marking) -> Scale:
    marks = marks_of(column, marking)
    numbers = sorted({as_code(mark) for mark in marks if mark is not None})
    unread = words_among(column, marks)
    # A platform's own words, such as "Requires grading", say that there is no mark yet.
    if unread and not (column.points and column.key == SCORED and column.is_question):
        raise ValueError(
            f"{column.name!r} is taken as already scored, but holds {quoted(unread, 4)}. Give its "
            "right answer in key=. Or name these in missing= if the question is not to count for "
            f"those students, or give their mark, as in respell={{{unread[0]!r}: 0}}."
        )
    if len(numbers) > MAX_ANSWERS:
        raise too_many(column, len(numbers))
    marking = _with_full_marks(column, marking, marks)
    if max(numbers, default=0) > _MOST_CREDIT * marking.points > 0:
        raise ValueError(
            f"{column.name!r} is out of {marking.points:g}, but holds {numbers[-1]:g}. Mend that "
            "mark or the points. If it holds options, give its right answer in key=."
        )
    codes = tuple(sorted({0, as_code(marking.points), *numbers}))
    labels = tuple(f"{code:g}" for code in codes)
    question = Question(column.name, column.wording, codes, labels, marking=marking)
    return replace(_scale(question, marks), missing=tuple(unread))


def _with_full_marks(column: Column, marking: Marking, marks: list[float | None]) -> Marking:
    """They are those that are stated, also in a header such as "Essay /10", or the best mark."""
    best = max((mark for mark in marks if mark is not None), default=0)
    if column.points is not None:
        return replace(marking, points=column.points)
    if is_bonus(column):
        return replace(marking, points=0)
    # "Q 1/20" may as well number the question, and then marks stay at 1.
    if best != 1 and (stated := _in_header(column.name)) and stated >= best:
        return replace(marking, points=stated)
    reached = column.counts[[mark == best for mark in marks]].sum()
    is_rare = reached < max(FEWEST_TO_SHARE, _SHARE_WITH_FULL_MARKS * column.counts.sum())
    return replace(marking, points=best or 1, is_doubtful=bool(is_rare) and best not in (0, 1))


def _in_header(name: ItemName) -> float | None:
    return parse(header[1]).number if (header := _OUT_OF.fullmatch(str(name))) else None


def _scale(question: Question, marks: list[float | None]) -> Scale:
    given = question.with_answers([n for n, code in enumerate(question.codes) if code in marks])
    return Scale(given, tuple(MISSING if m is None else given.codes.index(m) for m in marks))


def _points_notes(
    columns: Mapping[ItemName, Column], scales: Mapping[ItemName, Scale]
) -> Iterator[str]:
    points = {
        name: marking.points
        for name, scale in scales.items()
        if (marking := scale.question.marking) and not marking.options
    }
    if guessed := [
        f"{full:g} in {name!r}"
        for name, full in points.items()
        if full not in (0, 1, columns[name].points, _in_header(name))
    ]:
        best_marks = listed(guessed, 30)
        yield f"Took the best mark for full marks: {best_marks}. To correct it, give points=."
    if bonuses := [name for name, full in points.items() if not full]:
        yield f"Took {quoted(bonuses)} as bonus marks, which add nothing to what a grade is out of."
    best = {name: max(scales[name].question.codes, default=0) for name in points}
    if beyond := [name for name, full in points.items() if best[name] > full > 0]:
        yield f"Check {quoted(beyond)}: a mark is above full marks, and counts as extra credit."


def _notes(scales: Mapping[ItemName, Scale], blank_is_wrong: bool) -> list[str]:
    keyed = {
        name: scale.question
        for name, scale in scales.items()
        if scale.question.marking and scale.question.marking.options
    }
    parts = [
        f"{counted(count, 'question')} {how}"
        for count, how in (
            (len(keyed), "scored by the key"),
            (len(scales) - len(keyed), "as marked"),
        )
        if count
    ]
    blank = "is wrong; if it means not presented, say blank='missing'"
    notes = [
        f"Read as an exam: {' and '.join(parts)}. "
        f"A blank {blank if blank_is_wrong else 'was not presented'}."
    ]
    if unsolved := [name for name, question in keyed.items() if question.codes == (0,)]:
        notes.append(f"Check the key of {quoted(unsolved)}: no one gave that answer.")
    return notes
