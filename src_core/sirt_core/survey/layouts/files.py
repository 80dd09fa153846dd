"""From a file to its cells."""

import csv
import io
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import pandas as pd

from sirt_core.survey.layouts.options import Options
from sirt_core.survey.limits import MAX_FILE_BYTES, check_size
from sirt_core.survey.table import Table
from sirt_core.survey.values import parse, tidy
from sirt_core.words import quoted

_SAMPLE_CHARACTERS = 1 << 20
_SAMPLE_LINES = 40


@dataclass(frozen=True)
class Grid:
    """All the rows of a sheet or text file, before a header is known.

    Attributes:
        widths: In a text file, how many cells each of the first records has.
    """

    table: Table
    widths: tuple[int, ...] = ()


def read_file(source: str | os.PathLike[str] | IO[Any], options: Options) -> Grid | Table:
    """The cells of a sheet or text file, or the named columns of an SPSS or Stata file."""
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        _check_bytes(path.stat().st_size)
        data, name = path.read_bytes(), path.name
    elif hasattr(source, "read"):
        data, name = source.read(MAX_FILE_BYTES + 1), str(getattr(source, "name", ""))
        _check_bytes(len(data))
    else:
        raise TypeError(
            f"Expected a path, an open file or a DataFrame, not {type(source).__name__}."
        )
    if isinstance(data, str):
        return _read_text(data, options.separator)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _read_workbook(data, options.sheet)
    if data.startswith((b"$FL2", b"$FL3")):
        return _read_labeled(data, "SPSS")
    if data.startswith(b"<stata_dta>") or name.lower().endswith(".dta"):
        return _read_labeled(data, "Stata")
    return _read_text(_as_text(data, options.encoding), options.separator)


def _check_bytes(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise ValueError(f"The file is larger than the limit of {MAX_FILE_BYTES:,} bytes.")
    if size == 0:
        raise ValueError("The file is empty, or was already read to its end.")


def _as_text(data: bytes, encoding: str | None) -> str:
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    encoding = encoding or chardet.detect(data, max_bytes=len(data), encoding_era=era)["encoding"]
    if encoding is None:
        raise ValueError("The file is not CSV, TSV, Excel, SPSS or Stata.")
    try:
        return data.decode(encoding)
    except UnicodeError as error:
        raise ValueError(f"The file is not {encoding} text: name its encoding=.") from error


def _read_text(text: str, separator: str | None) -> Grid:
    import clevercsv

    if "\0" in text:
        raise ValueError("The file holds NUL characters: it is damaged, or needs its encoding=.")
    lines = io.StringIO(text[:_SAMPLE_CHARACTERS], newline=None).readlines()
    if separator is None:
        sample = "".join(lines[:_SAMPLE_LINES])[:10_000]
        dialect = clevercsv.Detector().detect(sample, delimiters=list(",;\t|"))
        separator = (dialect and dialect.delimiter) or ","
    try:
        records = csv.reader(lines[:1000], delimiter=separator, skipinitialspace=True)
        widths = tuple(len(record) for record in records)
        check_size(max(1, text.count("\n")), max(widths, default=0))
        cells = pd.read_csv(
            io.BytesIO(text.encode()),  # StringIO would take four bytes for each character.
            sep=separator,
            header=None,
            names=range(max(widths)),
            index_col=False,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except (pd.errors.ParserError, csv.Error) as error:
        raise ValueError(
            f"The file is no table of cells separated by {separator!r}: {str(error).strip()}. "
            "Look for a stray quote or separator there, or name the separator=."
        ) from None
    return Grid(Table.of(cells), widths)


def _read_workbook(data: bytes, sheet: str | int | None) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = book.sheet_names
        wanted = [name for number, name in enumerate(names) if sheet in (None, name, number)]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in wanted]
    except CalamineError as error:
        raise ValueError(f"The file is damaged, locked or no workbook: {error}") from None
    if not sheets:
        raise ValueError(f"The workbook has no sheet {sheet!r}. It has {quoted(names)}.")
    largest = max(sheets, key=lambda each: each.height * each.width)
    last_row, last_column = largest.end or (-1, -1)
    check_size(last_row + 1, last_column + 1)
    table = Table.of(pd.DataFrame(largest.to_python(skip_empty_area=False), dtype=object))
    if len(sheets) > 1:
        table = table.noting(f"Read the largest of {len(sheets)} sheets, {largest.name!r}.")
    return Grid(table)


def _read_labeled(data: bytes, program: str) -> Table:
    import pyreadstat

    read: Any = pyreadstat.read_sav if program == "SPSS" else pyreadstat.read_dta
    try:
        about = read(io.BytesIO(data), metadataonly=True)[1]
        check_size(about.number_rows or 1, about.number_columns)
        # Stata's .a to .z are missing whatever one thinks; SPSS's declared codes can be overruled.
        frame, about = read(io.BytesIO(data), user_missing=program == "SPSS")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError(f"The {program} file is damaged or cut off: {error}") from None
    table = Table.of(frame)
    columns = []
    for column in table.columns:
        labels = about.variable_value_labels.get(column.name, {})
        ranges = about.missing_ranges.get(column.name, [])
        missing = [
            v for span in ranges for v in column.distinct.tolist() if span["lo"] <= v <= span["hi"]
        ]
        columns.append(
            replace(
                column,
                text=tidy(about.column_names_to_labels.get(column.name) or ""),
                labels={parse(value).plain: label for value, label in labels.items()},
                missing=tuple(missing),
            )
        )
    return replace(table, columns=tuple(columns))
