"""Tick-all-that-apply questions, as an item of 0 and 1 for each box.

Tools write a column for each box, with its label or 1 where it is ticked, or list the ticked boxes
in one cell. A blank is 0 for someone who reached the question, and missing for anyone else.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from sirt_core.arrays import Mask
from sirt_core.survey.cells.factorize import BLANK
from sirt_core.survey.cells.table import Column, Table
from sirt_core.survey.cells.values import Value, key_of, parse
from sirt_core.survey.coding import roles
from sirt_core.survey.coding.lists import boxes_in, ticks_in
from sirt_core.survey.limits import FEWEST_TO_SHARE
from sirt_core.survey.question import ItemName, Question
from sirt_core.survey.readers.wording import in_grid, question_in, stem_of
from sirt_core.words import quoted

UNTICKED, TICKED = "Not ticked", "Ticked"
# What R writes for a blank.
_NA = parse("NA")
# A box holds its tick, a word or two for no tick, and a few slips.
_MOST_SPELLINGS = 8
# A question that this share of the people who ticked a box answered was put to them all.
_ASKED_OF_ALL = 0.8
# So many people who each tick one box show that only one could be; so many cells, what a slip is.
_MANY = 20
# Of those who ticked a box, at least this share ticked some and not all.
_CHOOSING = 0.1


def with_ticks(
    table: Table, untouched: Collection[ItemName], included: Collection[ItemName]
) -> Table:
    """The table with each box as a column of 0 and 1.

    Args:
        untouched: The columns that are to stay as they are.
        included: Those that the user called items, though they ask for background.
    """
    made: dict[ItemName, list[Column]] = {}
    names = []
    for block, ticks, unticked in _blocks_of_boxes(table, untouched):
        if single := _as_one_choice(block, ticks, table):
            made |= {column.name: [] for column in block} | {block[0].name: [single]}
            continue
        reached = _reached(table, block, ticks)
        why = roles.reason_in_tick_list(_question_of(block[0]), stem_of(block[0].text))
        for column, ticked, unseen in zip(block, ticks, _not_shown(block, ticks), strict=True):
            box = _box(column, ticked, reached & ~unseen, unticked)
            made[column.name] = [replace(box, aside=why * (why == roles.BACKGROUND))]
            names.append(column.name)
    for column in table.columns:
        if column.aside or column.name in untouched or not (labels := boxes_in(column)):
            continue
        why = roles.reason_in_tick_list(column.name, column.text)
        if why and column.name not in included:
            made[column.name] = [replace(column, aside=why)]
        elif _is_a_choice(np.array(ticks_in(column, labels))):
            made[column.name] = [replace(column, aside=roles.SEVERAL)]
            made[column.name] += _split(table, column, labels)
            names.append(column.name)
    if not made:
        return table
    columns = tuple(new for column in table.columns for new in made.get(column.name, [column]))
    note = (
        f"Read {quoted(names, 6)} as boxes to tick: 1 if ticked, 0 if not, and missing for anyone "
        "who did not reach the question."
    )
    return replace(table, columns=columns).noting(*[note] * bool(names))


def ticked_like(table: Table, questions: Sequence[Question]) -> Table:
    """New answers with the boxes that these questions are. A few rows would not show them."""
    boxes = {str(q.column or q.name): q for q in questions if {TICKED, UNTICKED} & {*q.labels}}
    given = {column: boxes[name] for name in boxes if (column := table.get(name))}
    made = []
    if not _are_coded(given):
        words = {
            column: next(iter({*q.labels} - {TICKED}), UNTICKED) for column, q in given.items()
        }
        stems = {column: question_in(column.name) for column in given}
        marks = {
            column: _without(_marks(column), [Value(0), parse(words[column])]) for column in given
        }
        ticks = [_rows_with(column, marks[column]) for column in given]
        for column, ticked in zip(given, ticks, strict=True):
            block = [other for other in given if stems[other] == stems[column]]
            own = [t for c, t in zip(given, ticks, strict=True) if c in block]
            unseen = _not_shown(block, own)[block.index(column)]
            reached = _reached(table, [column], own, given) & ~unseen
            made.append(_box(column, ticked, reached, words[column]))
    for column in table.columns:
        start = f"{column.name} ["
        if labels := [
            n[len(start) : -1] for n in boxes if n.startswith(start) and not table.get(n)
        ]:
            made += _split(table, column, labels)
    return table.with_columns(made)


def _are_coded(columns: Collection[Column]) -> bool:
    """Whether they already tell an unticked box from no answer, as a survey's own responses do."""
    said = {value.words or value.number for column in columns for value in column.values}
    return bool(said & {0, UNTICKED}) and said <= {0, 1, TICKED, UNTICKED}


def _blocks_of_boxes(
    table: Table, untouched: Collection[ItemName]
) -> Iterator[tuple[list[Column], list[Mask], str]]:
    """The columns of each question that has one for each box, who ticked each, and its "no"."""
    columns = [column for column in table.columns if len(column.distinct) and not column.aside]
    for _, run in groupby(columns, _question_of):
        narrow = [
            c
            for c in run
            if len(c.distinct) <= _MOST_SPELLINGS and not (c.order or c.name in untouched)
        ]
        written = [_marks(column) for column in narrow]
        unticked = _unticked_word(written)
        marks = (_without(own, unticked) for own in written)
        boxes = [(column, own) for column, own in zip(narrow, marks, strict=True) if _is_box(own)]
        block, ticks = [column for column, _ in boxes], [_rows_with(*box) for box in boxes]
        chosen = 2 * len(block) > len(narrow) and _is_a_choice(np.array(ticks))
        if chosen or (len(block) == 1 and _own_label(block[0]) and not ticks[0].all()):
            yield block, ticks, "".join(value.words for value in unticked) or UNTICKED


def _is_a_choice(ticks: Mask) -> bool:
    """Not so consent forms or rankings, which hold every box, nor what hardly anyone was asked."""
    some = ticks.any(axis=0)
    used = ticks.sum(axis=1).max() >= FEWEST_TO_SHARE or ticks.shape[1] < _MANY
    return bool(used and (some & ~ticks.all(axis=0)).sum() > _CHOOSING * some.sum())


def _question_of(column: Column) -> str:
    """What the headers of one question's boxes share: all but the last part."""
    name = str(column.name)
    if label := _own_label(column):
        words = r"\W+".join(map(re.escape, key_of(label).split()))
        name = re.sub(rf"\W*{words}\W*$", "", name, flags=re.IGNORECASE)
        if name != column.name:
            return name
    return question_in(name)


def _own_label(column: Column) -> str:
    """Its value that its header ends in, as a box's label does."""
    if len(column.distinct) > _MOST_SPELLINGS or column.labels:
        return ""
    name = key_of(column.name)
    labels = (value for value in column.values if value.number is None and value.key)
    return next((v.words for v in labels if name.endswith(f" {v.key}") or name == v.key), "")


def _unticked_word(columns: list[list[Value]]) -> list[Value]:
    """The value that all have beside a label of their own, such as "Not selected" or 0."""
    marks = [value for column in columns for value in column]
    counts = Counter(value.identity for value in marks)
    shared = [value for value in marks if counts[value.identity] == len(columns) > 1]
    others = [value for value in marks if value not in shared]
    own = all(counts[value.identity] == 1 and value.number is None for value in others)
    return shared[:1] * (len(shared) == len(columns) and len(others) > 1 and own)


def _marks(column: Column) -> list[Value]:
    """The values that may tick it, each in one spelling.

    Qualtrics writes -99 for a box that was seen and left.
    """
    others = {value.identity for value in (Value(-99), *_slips(column))}
    marks = {
        value.identity: value
        for value in column.values
        if value.identity not in others
        and (not value.is_no_answer or value.words == _own_label(column))
    }
    return list(marks.values())


def _without(marks: list[Value], unticked: list[Value]) -> list[Value]:
    no_tick = {value.identity for value in unticked}
    return [value for value in marks if value.identity not in no_tick]


def _slips(column: Column) -> list[Value]:
    """What stands in one cell alone, beside values that fill many."""
    if 1 not in column.counts.tolist():
        return []
    counts: Counter[str | float] = Counter()
    for value, count in zip(column.values, column.counts.tolist(), strict=True):
        counts[value.identity] += count
    lone = {identity for identity, count in counts.items() if count == 1}
    own = key_of(_own_label(column))
    # Beside "Not selected" alone, the one other value is a box that one person ticked.
    settled = len(counts) - len(lone) > 1 or (column.cells == BLANK).any()
    if not settled or max(counts.values(), default=0) < _MANY:
        return []
    return [value for value in column.values if value.identity in lone - {own}]


def _is_box(marks: list[Value]) -> bool:
    """One value, but not the 0 or "No" of a question that everyone answered alike."""
    return len(marks) == 1 and marks[0].number != 0 and marks[0].key != "no"


def _rows_with(column: Column, values: list[Value]) -> Mask:
    wanted = {value.identity for value in values}
    return column.rows_with([value.identity in wanted for value in column.values])


def _not_shown(block: Sequence[Column], ticks: Sequence[Mask]) -> Mask:
    """(boxes, rows). LimeSurvey writes "N/A" for a box that someone never saw.

    Where "N/A" is what mostly stands beside a person's ticks, it only fills a blank.
    A slip says nothing either.
    """
    unseen = np.array([_rows_with(column, _no_answers(column)) for column in block])
    left = np.any(ticks, axis=0) & ~np.array(ticks)
    fills_blanks = 2 * unseen[left].sum() > left.sum()
    slips = np.array([_rows_with(column, _slips(column)) for column in block])
    return slips if fills_blanks else slips | unseen


def _no_answers(column: Column) -> list[Value]:
    others = (_own_label(column), _NA.words)
    return [value for value in column.values if value.is_no_answer and value.words not in others]


def _as_one_choice(block: list[Column], ticks: list[Mask], table: Table) -> Column | None:
    """One column for a question of one answer that was exported with a column for each answer."""
    marks = [c.distinct[c.cells[ticked.argmax()]] for c, ticked in zip(block, ticks, strict=True)]
    counts = np.sum(ticks, axis=0)
    name = _question_of(block[0])
    name += "]" * (name.count("[") > name.count("]"))
    one_each = counts.max() == 1 and counts.sum() >= _MANY
    if not (one_each and len(set(marks)) == len(block) > 1 and name) or table.get(name):
        return None
    cells = np.where(counts > 0, np.argmax(ticks, axis=0), BLANK)
    return Column(name, np.array(marks, dtype=object), cells).compact()


def _split(table: Table, column: Column, labels: Sequence[str]) -> list[Column]:
    ticks = ticks_in(column, labels)
    reached = _reached(table, [column], [column.cells != BLANK])
    reached &= np.any(ticks, axis=0) | ~_rows_with(column, _no_answers(column))
    return [
        _box(
            replace(column, name=f"{column.name} [{label}]", text=in_grid(column.wording, label)),
            ticked,
            reached,
        )
        for label, ticked in zip(labels, ticks, strict=True)
    ]


def _reached(
    table: Table, block: list[Column], ticks: list[Mask], boxes: Collection[Column] = ()
) -> Mask:
    """Who ticked a box, or answered the questions on both sides that were put to everyone."""
    some: Mask = np.any(ticks, axis=0)
    first, last = (table.columns.index(column) for column in (block[0], block[-1]))
    between = np.ones(len(some), dtype=bool)
    for side in (table.columns[:first][::-1], table.columns[last + 1 :]):
        given = (_filled(column) for column in side if not (column.aside or column in boxes))
        asked = (rows for rows in given if rows[some].sum() >= _ASKED_OF_ALL * some.sum())
        between &= next(asked, True)
    return some | between


def _filled(column: Column) -> Mask:
    return column.rows_with((column.distinct.astype(object) != _NA.words).tolist())


def _box(column: Column, ticked: Mask, reached: Mask, unticked: str = UNTICKED) -> Column:
    labels: dict[str | float, str] = {0: unticked, 1: TICKED}
    cells = np.where(reached, ticked, BLANK)
    return Column(column.name, np.arange(2), cells, column.text, labels, (0, 1)).compact()
