"""The columns of a gradebook that add up the questions, and so must not be graded with them."""

import re
from collections.abc import Container, Mapping
from typing import Any

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.survey.cells.table import Column
from sirt_core.survey.cells.values import key_of, parse
from sirt_core.survey.evidence.beside import standard_scores
from sirt_core.survey.exams.key import is_scored_entry, right_answers
from sirt_core.survey.exams.options import is_among, options_in
from sirt_core.survey.question import ItemName

_TOTAL = re.compile(r"((final|overall|exam) )?(%|pct|percent(age)?|score|grade|marks?|result)( %)?")
_ROWS, _FEWEST_VALUES = 500, 4
# The share of a total's variance that rounding, or a key that was mended since, may leave.
# A small class is allowed less, since there a question may follow its neighbors by chance.
_UNEXPLAINED, _ENOUGH_STUDENTS = 0.03, 30


def totals_among(key: Mapping[Column, Any], sure: Container[ItemName]) -> list[Column]:
    """Those named so, and those that follow the sum of the questions before or after them.

    Args:
        key: The columns' entries, in the sheet's order.
        sure: The columns that someone called a question.
    """
    doubted = [c for c, entry in key.items() if c.name not in sure and is_scored_entry(entry)]
    totals = [column for column in doubted if _TOTAL.fullmatch(key_of(column.name))]
    doubted = [column for column in doubted if len(column.distinct) >= _FEWEST_VALUES]
    earned = {column: _earned(column, entry) for column, entry in key.items() if doubted}
    for columns in ([*earned], [*earned][::-1]):
        before: list[Floats] = []
        for column in columns:
            if column in doubted and column not in totals and _adds_up(earned[column], before):
                totals.append(column)
            if column not in totals:
                before.append(earned[column])
    return totals


def _earned(column: Column, entry: Any) -> Floats:
    options = options_in(column)
    if is_scored_entry(entry):
        marks = [parse(option).number for option in options]
    else:
        right = right_answers(entry, column)
        marks = [is_among(option, right) * (column.points or 1) for option in options]
    return np.nan_to_num(column.numbered(marks, slice(_ROWS)))


def _adds_up(total: Floats, before: list[Floats]) -> bool:
    """Whether it goes with the sum of the last two or more, none of which reaches higher."""
    sat = total != 0
    if len(before) < 2 or len(np.unique(total[sat])) < _FEWEST_VALUES:
        return False
    parts = np.column_stack(before[::-1])[sat]
    is_run = np.maximum.accumulate(parts.max(axis=0)) <= total.max()
    scores = standard_scores(np.column_stack([total[sat], parts.cumsum(axis=1)]))
    correlations = (scores[:, 0] @ scores[:, 2:] / len(scores))[is_run[1:]]
    allowed = _UNEXPLAINED * min(1, len(scores) / _ENOUGH_STUDENTS)
    return bool(1 - correlations.max(initial=0) ** 2 < allowed)
