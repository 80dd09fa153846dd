"""Long tables, with one row for each person and item, as in the Item Response Warehouse."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from sirt_core.arrays import Integers
from sirt_core.survey.cells.factorize import BLANK
from sirt_core.survey.cells.table import Column, Table
from sirt_core.survey.cells.values import key_of, tidy
from sirt_core.survey.coding.roles import ID, reason_in_name
from sirt_core.survey.coding.rows import identify
from sirt_core.survey.limits import CROWDED, check_size
from sirt_core.survey.readers.options import Options
from sirt_core.words import counted, quoted

_ITEM = r"(item|question)( ?(id|name|code))?|variable"
_ANSWER = r"resp|response|answer|value|score|rating"
_WAVE = r"wave|occasion|visit|time ?point|time"


def is_long(table: Table) -> bool:
    found = _usual_columns(table)
    return found is not None and len(found[0].distinct) < len(table.index)


def read_long(table: Table, options: Options) -> Table:
    """One row for each person (and wave), and one column for each item."""
    found = (
        [table.find(name, "long") for name in options.long]
        if options.long
        else _usual_columns(table)
    )
    if found is None or len(found) != 3:
        raise ValueError("Name the table's three columns: long=(person, item, answer).")
    person, item, answer = found
    for column in (person, item):
        if (column.cells == BLANK).any():
            row = int(np.argmax(column.cells == BLANK)) + 1
            raise ValueError(
                f"Row {row} of the answers has no {column.name!r}. Fill it in or drop it."
            )
    rows = _in_order(person)
    wave = _named(table, _WAVE)
    items, names = _items(item)
    if wave and wave not in found and len(_repeated(rows, items)) and len(wave.distinct) <= 100:
        rows = _pairs(rows, _in_order(wave))
    if options.repeats == "keep":
        rows = _pairs(rows, pd.Series(items).groupby([rows, items]).cumcount().to_numpy())
    people = int(rows.max()) + 1
    check_size(people, len(names))
    table = table.noting(f"A long table: {len(table.index):,} rows became {people:,}.")
    table = table.noting(*_check_repeats(rows, items, answer, names, options))

    wide = one_value_each(
        answer, items * people + rows, len(names) * people, options.repeats == "last"
    )
    columns = [
        replace(wide, name=name, text="").take(slice(place * people, (place + 1) * people))
        for place, name in enumerate(names)
    ]
    varying = []
    for column in table.columns:
        if column in (item, answer):
            continue
        if column.name in names:
            raise ValueError(f"{column.name!r} is both a column and an item. Rename one of them.")
        if column is person or not len(_conflicts(column, rows)):
            single = one_value_each(column, rows, people)
            columns.append(replace(single, aside=ID if column is person else "a covariate"))
        else:
            varying.append(column.name)
    if varying:
        table = table.noting(f"Set aside (differs between a person's rows): {quoted(varying)}.")
    roles = {"person": person.name}
    return Table(tuple(columns), pd.RangeIndex(people), table.notes, roles, tuple(varying))


def one_value_each(column: Column, groups: Integers, count: int, last: bool = False) -> Column:
    """The first or last cell of each group that isn't blank."""
    cells = np.full(count, BLANK, dtype=column.cells.dtype)
    rows = np.flatnonzero(column.cells != BLANK)
    rows = rows[~pd.Index(groups[rows]).duplicated(keep="last" if last else "first")]
    cells[groups[rows]] = column.cells[rows]
    return replace(column, cells=cells).compact()


def _named(table: Table, pattern: str) -> Column | None:
    return next((c for c in table.columns if re.fullmatch(pattern, key_of(c.name))), None)


def _usual_columns(table: Table) -> list[Column] | None:
    item, answer = _named(table, _ITEM), _named(table, _ANSWER)
    ids = [c for c in table.columns if c is not item and reason_in_name(c.name) == ID]
    person = _named(table, "id") or min(
        ids, key=lambda c: len(c.distinct) == len(c.cells), default=None
    )
    return [person, item, answer] if person and item and answer else None


def _in_order(column: Column) -> Integers:
    """Number the IDs from 0: by size if they are numbers, else as they appear."""
    same = identify(column)
    numbers = pd.to_numeric(pd.Series(column.distinct), errors="coerce").to_numpy()
    if np.isnan(numbers).any() or (same == BLANK).any():
        return pd.factorize(same)[0]
    return _pairs(pd.factorize(numbers, sort=True)[0][column.cells], same)


def _pairs(first: Integers, second: Integers) -> Integers:
    joined: Integers = first.astype(np.int64) * (second.max() + 1) + second
    return pd.factorize(joined, sort=True)[0]


def _items(item: Column) -> tuple[Integers, list[str]]:
    """Each row's item, and the items' names: q2 before q10, or else as they appear."""
    check_size(1, len(item.distinct))
    spelled = [tidy(cell).removesuffix(".0") for cell in item.distinct.tolist()]
    first: dict[str, str] = {}
    for cell in pd.unique(item.cells).tolist():
        first.setdefault(spelled[cell].casefold(), spelled[cell])
    keys = list(first)
    if all(re.search(r"\d", key) for key in keys):
        keys.sort(key=lambda key: re.sub(r"\d+", lambda digits: digits[0].zfill(12), key))
    places = {key: place for place, key in enumerate(keys)}
    by_cell = np.array([places[name.casefold()] for name in spelled])
    return by_cell[item.cells], [first[key] for key in keys]


def _repeated(rows: Integers, items: Integers) -> Integers:
    return np.flatnonzero(pd.Index(rows * (items.max() + 1) + items).duplicated())


def _conflicts(column: Column, groups: Integers) -> Integers:
    """The rows that say something else than their group's first, however each is spelled."""
    meanings = column.distinct
    if len(meanings) <= CROWDED:
        meanings = np.array([value.key or value.number for value in column.values], dtype=object)
    rows = np.flatnonzero(column.cells != BLANK)
    said = pd.Series(pd.factorize(meanings)[0][column.cells[rows]])
    return rows[np.flatnonzero(said != said.groupby(groups[rows]).transform("first"))]


def _check_repeats(
    rows: Integers, items: Integers, answer: Column, names: list[str], options: Options
) -> list[str]:
    given = np.flatnonzero(answer.cells != BLANK)
    repeats = given[_repeated(rows[given], items[given])] if len(given) else given
    if not len(repeats):
        return []
    count = counted(len(repeats), "repeated answer")
    if options.repeats != "auto":
        return [f"Left out {count}, keeping each person's {options.repeats} to each item."]
    conflicts = _conflicts(answer, _pairs(rows, items))
    if len(conflicts):
        raise ValueError(
            f"{counted(len(conflicts), 'row')} repeat a person and item with another answer, first "
            f"row {conflicts[0] + 1} (item {names[items[conflicts[0]]]!r}). Choose repeats='first' "
            "or 'last', or 'keep' to make each repeat a further row of that person."
        )
    return [f"Left out {count}, each the same as the first."]
