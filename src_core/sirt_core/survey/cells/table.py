"""A table before it is coded. Columns hold their distinct values, so each is read only once."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sirt_core.arrays import Floats, Integers, Mask
from sirt_core.survey.cells.factorize import BLANK, count_cells, factorize
from sirt_core.survey.cells.values import Value, as_anchor, as_code, key_of, parse, tidy
from sirt_core.survey.question import ItemName
from sirt_core.survey.survey import MISSING, Answers
from sirt_core.words import counted, listed, quoted

# The name of an index that numbers the rows as a spreadsheet shows them.
FILE_ROW = "row of the file"
# Numbers that a spreadsheet shows as money or percentages.
_SIGNED = re.compile(r"[$£€] ?\d+|\d+ ?[€%]")


@dataclass(frozen=True, eq=False)
class Column:
    """One column, and what its file says about it.

    Attributes:
        distinct: Each value that occurs, once.
        cells: (rows,), each row's position in `distinct`, or `BLANK`.
        text: The wording, if it is more than the name.
        labels: The file's words for its values.
        order: The file's order of the answers.
        missing: The values that the file declares to be no answer.
        aside: Why the layout says that this is no item.
        is_question: Whether the file or the other columns show that it is one, whatever its name.
        choices: All the answers that the file lists for it, chosen or not.
        level: SPSS's "nominal" or "ordinal", or "unordered" where that is sure.
        key: In an exam, the file's entry for it, as in `read_survey(key=...)`.
        points: What the file says that the question is worth. 0 is for bonus marks.
    """

    name: ItemName
    distinct: NDArray[Any]
    cells: Integers
    text: str = ""
    labels: Mapping[str | float, str] = field(default_factory=dict)
    order: tuple[Any, ...] = ()
    missing: tuple[Any, ...] = ()
    aside: str = ""
    is_question: bool = False
    choices: tuple[Value, ...] = ()
    level: str = ""
    key: Any = None
    points: float | None = None

    @classmethod
    def of(cls, name: ItemName, data: "pd.Series[Any] | NDArray[Any]") -> Self:
        if isinstance(data, pd.Series) and isinstance(data.dtype, pd.CategoricalDtype):
            cells, distinct = data.array.codes, data.cat.categories.to_numpy()
            order = tuple(distinct.tolist()) if data.cat.ordered else ()
            return cls(name, distinct, cells, order=order).compact()
        try:
            cells, distinct = factorize(data)
        except TypeError:
            raise ValueError(f"Column {name!r} holds lists or the like, not answers.") from None
        return cls(name, distinct, cells).compact()

    @property
    def wording(self) -> str:
        return self.text or (f"Item {self.name}" if isinstance(self.name, int) else self.name)

    @cached_property
    def counts(self) -> Integers:
        """How many rows hold each distinct value."""
        return count_cells(self.cells, len(self.distinct))

    @cached_property
    def values(self) -> tuple[Value, ...]:
        """What each distinct value says, with the file's label if it has one."""
        values = tuple(self._labeled(parse(cell)) for cell in self.distinct.tolist())
        if self.labels or all(v.number is not None or v.is_no_answer for v in values):
            return values
        signed = [_SIGNED.fullmatch(v.words) for v in values if not v.is_no_answer]
        if all(signed):
            return tuple(v if v.is_no_answer else parse(v.words.strip("$£€% ")) for v in values)
        if self._differ_in_commas(values):
            return tuple(value._replace(key=value.words.casefold()) for value in values)
        numbers = [v.number for v in values if v.number is not None and not v.is_no_answer]
        if len(numbers) > 1:
            ends = {min(numbers) - 1, max(numbers) + 1}
            values = tuple(as_anchor(value, ends) for value in values)
        # Beside "Mostly true", "True" is one more label and not the number 1.
        return tuple(v._replace(number=None) if v.key in ("true", "false") else v for v in values)

    def with_choices(self, labels: Mapping[Any, str]) -> Self:
        """With the file's list of its codes and their labels."""
        column = replace(self, labels={parse(code).plain: text for code, text in labels.items()})
        return replace(column, choices=tuple(column._labeled(parse(code)) for code in labels))

    def spread(self, places: Sequence[int]) -> Answers:
        """(rows,), from one small number for each distinct value."""
        if self.cells.dtype == np.int8 and list(places) == list(range(len(places))):
            return self.cells.view(np.int8)
        return np.array([*places, MISSING], dtype=np.int8).take(self.cells)

    def stored_in(self, room: Answers) -> Self:
        """With its cells in these (rows,) bytes, if they fit."""
        if self.cells.dtype != room.dtype:
            return self
        room[:] = self.cells
        return self._recounted(self.distinct, room, self.counts)

    def numbered(self, numbers: Sequence[float | None], rows: slice = slice(None)) -> Floats:
        """(rows,), from one number for each distinct value. None and blanks are NaN."""
        return np.array([*numbers, None], dtype=float)[self.cells[rows]]

    def rows_with(self, chosen: Sequence[bool]) -> Mask:
        """(rows,), from one verdict on each distinct value. A blank is False."""
        return np.array([*chosen, False], dtype=bool)[self.cells]

    def take(self, rows: Integers | Mask | slice) -> Self:
        return replace(self, cells=self.cells[rows]).compact()

    def texts(self, rows: slice = slice(None)) -> list[str]:
        """These rows' cells as a spreadsheet shows them."""
        cells = self.cells[rows].tolist()
        shown = {cell: self._shown(cell) for cell in set(cells)}
        return [shown[cell] for cell in cells]

    def text_at(self, row: int) -> str:
        return self._shown(self.cells[row])

    def refuse_unclear_commas(self) -> None:
        """In a column of amounts, "1,200" may be 1.2 or 1200."""
        marked = [tidy(cell) for cell in self.distinct if isinstance(cell, str) and "," in cell]
        if marked and all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell) for cell in marked):
            raise ValueError(
                f"The comma in {marked[0]!r}, in {self.name!r}, could mark decimals or thousands. "
                "Save the column with a decimal point and no thousands separator."
            )

    def _shown(self, cell: int) -> str:
        value = "" if cell == BLANK else self.distinct[cell]
        return tidy(as_code(value) if isinstance(value, float) else value)

    def _differ_in_commas(self, values: tuple[Value, ...]) -> bool:
        """Whether it is a choice between two ways to punctuate, and not one answer with a slip."""
        if len({value.key for value in values}) > 1:
            return False
        commas = np.bincount([value.words.count(",") for value in values], self.counts)
        return int((10 * commas > commas.sum()).sum()) == 2

    def _labeled(self, value: Value) -> Value:
        label = self.labels.get(value.plain)
        if not label:
            return value
        words = parse(label).words
        return Value(value.number, words, key_of(words))

    def compact(self) -> Self:
        """Without values that no row holds, and with empty text as a blank."""
        kept = self.counts > 0
        if self.distinct.dtype.kind in "OU":
            empty = (
                isinstance(cell, str) and not cell.strip(" \0").strip() for cell in self.distinct
            )
            kept &= ~np.fromiter(empty, dtype=bool, count=len(kept))
        cells = self.cells.astype(np.min_scalar_type(-len(kept) - 1), copy=False)
        if not kept.all():
            renumbered = np.append(np.where(kept, np.cumsum(kept) - 1, BLANK), BLANK)
            cells = renumbered.astype(cells.dtype).take(cells)
        return self._recounted(self.distinct[kept], cells, self.counts[kept])

    def _recounted(self, distinct: NDArray[Any], cells: Integers, counts: Integers) -> Self:
        column = replace(self, distinct=distinct, cells=cells)
        vars(column)["counts"] = counts  # Counting is most of the cost of a column.
        return column


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length, with what was decided while reading them.

    Attributes:
        roles: What the layout says for arguments such as `person`, unless the user says otherwise.
        varying: Columns that were lost in joining rows, since they differ within a person.
    """

    columns: tuple[Column, ...]
    index: pd.Index
    notes: tuple[str, ...] = ()
    roles: Mapping[str, Any] = field(default_factory=dict)
    varying: tuple[ItemName, ...] = ()
    from_file: bool = False

    @classmethod
    def of(cls, data: pd.DataFrame | NDArray[Any], as_answers: bool = False) -> Self:
        """With `as_answers`, the cells lie as a survey's answers do, for `side_by_side`."""
        given = data.T if isinstance(data, np.ndarray) else (each for _, each in data.items())
        columns = (Column.of(*pair) for pair in zip(names_of(data), given, strict=True))
        if as_answers:
            rooms = np.empty(data.shape, np.int8).T
            columns = (each.stored_in(room) for each, room in zip(columns, rooms, strict=True))
        return cls(tuple(columns), index_of(data))

    def take(self, rows: Mask) -> Self:
        if rows.all():
            return self
        columns = tuple(column.take(rows) for column in self.columns)
        return replace(self, columns=columns, index=self.index[rows])

    def without(self, rows: Mask, why: str) -> Self:
        """Leave these rows out, and say so."""
        return self.noting_rows("Left out", rows, why).take(~rows)

    def noting_rows(self, done: str, rows: Mask, why: str) -> Self:
        """Note what was done with these rows, if any. A DataFrame's labels may be people's IDs."""
        if not rows.any():
            return self
        numbered = self.index.name == FILE_ROW
        where = f": row {listed(self.index[rows], 30)} of the file" if numbered else ""
        return self.noting(f"{done} {counted(int(rows.sum()), 'row')} ({why}){where}.")

    def with_columns(self, changed: Iterable[Column]) -> Self:
        """With these in place of the columns of their names."""
        columns = self._by_name | {column.name: column for column in changed}
        return replace(self, columns=tuple(columns.values()))

    def setting_aside(self, reason: str, fits: Callable[[Column], object]) -> Self:
        return self.with_columns(replace(c, aside=reason) for c in self.columns if fits(c))

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))

    def get(self, name: ItemName) -> Column | None:
        """The column of this name or, failing that, the only one that is spelled or worded so."""
        return self._by_name.get(name) or self._by_key.get(key_of(name))

    def find(self, name: ItemName, argument: str) -> Column:
        """The column that an argument names."""
        if column := self.get(name):
            return column
        if name in self.varying:
            raise ValueError(
                f"{argument}= names {name!r}, which differs between the rows of one person. "
                "It must have one value for each person, or for each person and wave; "
                "repeats='keep' keeps all the rows."
            )
        spellings = {str(c.name).casefold(): c.name for c in self.columns}
        spellings |= {c.text.casefold(): c.name for c in self.columns if c.text}
        wanted = str(name).casefold()
        near = get_close_matches(wanted, spellings, cutoff=0.5)
        near += [spelling for spelling in spellings if wanted in spelling]
        advice = (
            f"Did you mean {quoted(dict.fromkeys(spellings[each] for each in near), 4)}?"
            if near
            else f"The columns are {quoted(self._by_name, 30)}."
        )
        raise ValueError(f"{argument}= names {name!r}, but there is no such column. {advice}")

    @cached_property
    def _by_name(self) -> dict[ItemName, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def _by_key(self) -> dict[str, Column]:
        by_text = _unique((key_of(c.text), c) for c in self.columns if c.text)
        # "V10: Feeling of happiness" is V10 to those who use the survey.
        coded = ((re.match(r"(\w*\d\w*)[:.] ", str(c.name)), c) for c in self.columns)
        by_code = _unique((key_of(code[1]), c) for code, c in coded if code)
        return by_code | by_text | _unique((key_of(c.name), c) for c in self.columns)


def side_by_side(by_item: Sequence[Answers], n_rows: int) -> Answers:
    """(rows, items). An array that has just these columns is not copied."""
    whole = by_item[0].base if by_item else None
    if isinstance(whole, np.ndarray) and whole.flags.c_contiguous and whole.ndim == 2:
        own, theirs = ([each.__array_interface__ for each in part] for part in (by_item, whole.T))
        if own == theirs:
            return whole
    return np.ascontiguousarray(np.array(by_item, np.int8).reshape(-1, n_rows).T)


def index_of(data: pd.DataFrame | NDArray[Any]) -> pd.Index:
    """The rows' labels, or their positions in an array."""
    return data.index if isinstance(data, pd.DataFrame) else pd.RangeIndex(len(data))


def names_of(data: pd.DataFrame | NDArray[Any]) -> tuple[ItemName, ...]:
    """The columns' names, or their positions in an array."""
    if not isinstance(data, pd.DataFrame):
        return tuple(range(data.shape[1]))
    names = tuple(
        int(name) if not isinstance(name, str) and isinstance(name, Integral) else str(name)
        for name in data.columns.tolist()
    )
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise ValueError(f"More than one column is named {quoted(repeated)}. Rename them.")
    return names


def _unique(pairs: Iterable[tuple[str, Column]]) -> dict[str, Column]:
    every = list(pairs)
    counts = Counter(key for key, _ in every)
    return {key: column for key, column in every if counts[key] == 1}
