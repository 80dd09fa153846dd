"""New students' answers, marked by the key that a model's questions carry."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sirt_core.survey.cells.table import Column, Table
from sirt_core.survey.exams.marks import marks_of, with_blanks_written, words_among
from sirt_core.survey.exams.options import GAPS, OTHER, WRONG_AND_RIGHT, is_among, options_in
from sirt_core.survey.question import Question, nearest_places
from sirt_core.survey.survey import MISSING, Answers
from sirt_core.words import quoted


def marked_like(
    table: Table, questions: Sequence[Question], columns: Sequence[Column | None]
) -> tuple[dict[int, Answers], list[str], list[str]]:
    """By position, each row's place on the question's scale; unknown options; and words for marks.

    A DataFrame that holds nothing but the questions' own codes is `survey.responses`, or like it,
    and is left to be read as any other.
    """
    exam = {
        place: (question, question.marking, column)
        for place, (question, column) in enumerate(zip(questions, columns, strict=True))
        if question.marking and column
    }
    all_marks = all(_holds_marks(column, question) for question, _, column in exam.values())
    if not exam or (all_marks and not table.from_file):
        return {}, [], []
    blank_is_wrong = any(marking.blank_is_wrong for _, marking, _ in exam.values())
    not_presented = {column.name: marking.not_presented for _, marking, column in exam.values()}
    table = with_blanks_written(table, not_presented, blank_is_wrong)
    answers, unknown, unread = {}, [], []
    for place, (question, marking, given) in exam.items():
        column = table.find(given.name, "X")
        could_be_options = {*options_in(column)} & {*marking.options}
        is_marked = _holds_marks(column, question) and (all_marks or not could_be_options)
        if is_marked and column.name != question.column:
            marking = replace(marking, options=(), right=())
        marks = marks_of(column, marking)
        known = [mark for mark in marks if mark is not None]
        near = nearest_places(known, question.codes) if known and question.codes else []
        places = dict(zip(known, near, strict=False))
        answers[place] = column.spread(
            [MISSING if m is None else places.get(m, MISSING) for m in marks]
        )
        listed = [*marking.options, *GAPS]
        strange = [option for option in options_in(column) if not is_among(option, listed)]
        if strange and marking.options and OTHER not in marking.options:
            unknown.append(f"{quoted(strange, 6)} in {question.name!r}")
        if words := words_among(column, marks):
            unread.append(f"{quoted(words, 6)} in {question.name!r}")
    return answers, unknown, unread


def _holds_marks(column: Column, question: Question) -> bool:
    marks = [*question.whole().labels, *WRONG_AND_RIGHT, "0", "1", *GAPS]
    return bool(np.isin(options_in(column), marks).all())
