"""Tables as CSV and Excel files, in which text stays text and numbers stay numbers."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd

from sirt_core.spreadsheet import csv_text
from sirt_core.storage import WORKBOOK_CREATOR, WORKBOOK_MODIFIED, PathName, replacing
from sirt_widgets.reports.tables import tables_of

Rows = list[list[Any]]
# Whatever `tables_of` knows: models, results, tables, and lists and dicts of them.
HasTables: TypeAlias = object

_LONGEST_NAME, _WIDEST_COLUMN = 31, 70
_SHEET_SIZE = (1_048_576, 16_384)


def export_tables(source: HasTables, path: PathName) -> list[Path]:
    """Write a model's or a result's tables for a spreadsheet.

    Parameters
    ----------
    source : model, result, DataFrame, list or dict
        A fitted model, a survey, or a result of `item_analysis`, `evaluate`, `shorten`, `dif`,
        `plan_study` or `adaptive`, of which only summaries are written. Or a DataFrame, or a list
        or a dict of any of these.
    path : str or path
        "results.xlsx" gets a sheet for each table. "results.csv" gets a single table, and several
        go beside it, as "results-item_fit.csv" and so on.

    Returns
    -------
    list of Path
        The files that were written.

    Raises
    ------
    FileExistsError
        A file of that name is not one that this package wrote, or was edited since.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> model = sw.IRT().fit(sw.datasets.load("lsat7"))
    >>> for file in sw.export_tables(model, "lsat.csv"):
    ...     print(file.name)
    lsat-item_parameters.csv
    lsat-standard_errors.csv
    lsat-item_fit.csv
    lsat-local_dependence.csv
    """
    target = Path(path).expanduser()
    if target.suffix.lower() not in (".csv", ".xlsx"):
        raise ValueError(f"The file's name must end in .xlsx or .csv, unlike {target.name!r}.")
    sheets: dict[str, Rows] = {}
    for name, table in tables_of(source):
        sheets[_free_name(name, sheets)] = _rows(table)
    if not sheets:
        raise ValueError("There is no table to export.")
    if target.suffix.lower() == ".xlsx":
        with replacing(target) as file:
            _write_workbook(sheets, file)
        return [target]
    files = [target.with_stem(f"{target.stem}-{name}") for name in sheets]
    files = files if len(files) > 1 else [target]
    # One stack, so that a refusal or a failure leaves no mix of old and new tables.
    with ExitStack() as stack:
        for place, rows in zip(files, sheets.values(), strict=True):
            file = stack.enter_context(replacing(place))
            # Without the byte order mark, Excel garbles every letter beyond ASCII.
            file.write(csv_text(rows).encode("utf-8-sig"))
            file.flush()
    return files


def _free_name(wish: object, taken: Mapping[str, Rows]) -> str:
    """A name that suits both a sheet and a file, whose names ignore case."""
    stem = re.sub(r"[^\w-]+", "_", str(wish)).strip("_") or "table"
    used = {name.lower() for name in taken}
    endings = ["", *(f"_{number}" for number in range(2, len(used) + 2))]
    names = (stem[: _LONGEST_NAME - len(ending)] + ending for ending in endings)
    return next(name for name in names if name.lower() not in used)


def _rows(table: pd.DataFrame | pd.Series[Any]) -> Rows:
    frame = pd.DataFrame(table)
    labeled = not isinstance(frame.index, pd.RangeIndex) or frame.index.name is not None
    levels = [frame.index.get_level_values(k) for k in range(frame.index.nlevels * labeled)]
    header = [*(level.name for level in levels), *frame.columns]
    body = np.column_stack([*(level.to_numpy(object) for level in levels), frame.to_numpy(object)])
    return [[_cell(value) for value in row] for row in (header, *body)]


def _cell(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, tuple | list):
        return ", ".join(map(str, value))
    if isinstance(value, float) and math.isinf(value):
        return str(value)
    if value is None or value is pd.NA or value != value:
        return None
    return value if isinstance(value, int | float) else str(value)


def _write_workbook(sheets: Mapping[str, Rows], file: BinaryIO) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter
    from openpyxl.writer.excel import ExcelWriter

    def cell(value: Any, font: Font | None = None) -> Any:
        is_text = isinstance(value, str)
        made = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value) if is_text else value)
        if is_text and made.data_type != "s":  # Taken for a formula, or for an error's name.
            made.data_type, made.quotePrefix = "s", True
        if font:
            made.font = font
        return made

    for name, rows in sheets.items():
        if len(rows) > _SHEET_SIZE[0] or len(rows[0]) > _SHEET_SIZE[1]:
            raise ValueError(f"The table {name!r} is too large for a sheet. Export it as .csv.")
    # Written row by row, so that a table of all pairs of items needs no object for each number.
    book, bold = Workbook(write_only=True), Font(bold=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.freeze_panes = "A2"
        for number, values in enumerate(zip(*rows, strict=True), start=1):
            longest = max((len(value) for value in values if isinstance(value, str)), default=0)
            width = np.clip(longest + 2, 12, _WIDEST_COLUMN)
            sheet.column_dimensions[get_column_letter(number)].width = width
        sheet.append([cell(value, bold) for value in rows[0]])
        for row in rows[1:]:
            sheet.append([cell(value) if isinstance(value, str) else value for value in row])
    book.properties.creator, book.properties.modified = WORKBOOK_CREATOR, WORKBOOK_MODIFIED
    # `book.save` would set the time.
    ExcelWriter(book, ZipFile(file, "w", ZIP_DEFLATED)).save()
