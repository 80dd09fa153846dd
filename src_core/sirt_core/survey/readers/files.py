"""From a file to its cells."""

import csv
import io
import os
import re
import zipfile
from dataclasses import dataclass, replace
from importlib import import_module
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import IO, Any

import pandas as pd

from sirt_core.survey.cells.table import Table
from sirt_core.survey.cells.values import tidy
from sirt_core.survey.limits import MAX_FILE_BYTES, check_size
from sirt_core.survey.readers.options import Options
from sirt_core.words import quoted

# The separator and the widest row show within so much of a file's start.
_SAMPLE_CHARACTERS, _SAMPLE_LINES = 1 << 20, 1000
_QUOTED = re.compile(r'"(?<![^,;\t|\n]")[^"]*(""[^"]*)*"')
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".sav", ".dta")
# Tried in this order where no byte order mark decides. A survey has so few accented letters that a
# guess among other encodings is a toss of a coin, which garbles a fifth of Western files.
_ENCODINGS = ("utf-8", "windows-1252")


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
    return _read_bytes(*_unzipped(data, name), options)


def _read_bytes(data: bytes, name: str, options: Options) -> Grid | Table:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _read_workbook(data, options.sheet)
    if data.startswith((b"$FL2", b"$FL3")):
        return _read_labeled(data, "SPSS", options.encoding)
    if data.startswith(b"<stata_dta>") or name.lower().endswith(".dta"):
        return _read_labeled(data, "Stata", options.encoding)
    if encoding := options.encoding:
        try:
            return _read_text(data.decode(encoding), options.separator)
        except UnicodeError as error:
            raise ValueError(f"The file is not {encoding} text: name its encoding=.") from error
    text, encoding = _decoded(data)
    grid = _read_text(text, options.separator)
    if encoding == "utf-8":
        return grid
    name = encoding.upper() if encoding.startswith("utf") else encoding.title()
    note = (
        f"Read as {name} text. If letters look wrong, name the encoding=, such as 'cp1250' "
        "(Central European), 'cp1251' (Cyrillic), 'gbk' (Chinese) or 'cp932' (Japanese)."
    )
    return replace(grid, table=grid.table.noting(note))


def _unzipped(data: bytes, name: str) -> tuple[bytes, str]:
    """The one file in a ZIP archive, as Qualtrics and Google Forms send it. A workbook stays."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return data, name
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = archive.namelist()
            if {"[Content_Types].xml", "mimetype"} & set(names):
                return data, name
            names = [n for n in names if not n.endswith("/") and not n.startswith("__MACOSX/")]
            tables = [n for n in names if n.lower().endswith(_TABLES)] or names
            if len(tables) != 1:
                raise ValueError(
                    f"The archive holds {quoted(tables) or 'nothing'}. Unpack the one to read."
                )
            _check_bytes(archive.getinfo(tables[0]).file_size)
            return archive.read(tables[0]), tables[0]
    except (zipfile.BadZipFile, RuntimeError) as error:
        raise ValueError(f"The archive is damaged or locked: {error}") from None


def _check_bytes(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise ValueError(f"The file is larger than the limit of {MAX_FILE_BYTES:,} bytes.")
    if size == 0:
        raise ValueError("The file is empty, or was already read to its end.")


def _decoded(data: bytes) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    from bs4 import UnicodeDammit

    found = UnicodeDammit(data, user_encodings=list(_ENCODINGS))
    encoding = found.original_encoding or ""
    if found.contains_replacement_characters or not encoding.startswith(("utf", *_ENCODINGS)):
        raise ValueError("The file is not CSV, TSV, Excel, SPSS or Stata, or needs its encoding=.")
    return found.unicode_markup or "", encoding


def _read_text(text: str, separator: str | None) -> Grid:
    if "\0" in text:
        raise ValueError("The file holds NUL characters: it is damaged, or needs its encoding=.")
    lines = list(islice(io.StringIO(text[:_SAMPLE_CHARACTERS], newline=None), _SAMPLE_LINES))
    separator = separator or _separator_of(lines)
    try:
        records = csv.reader(lines, delimiter=separator, skipinitialspace=True)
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


def _separator_of(lines: list[str]) -> str:
    # What stands in quotes says nothing of the separator, and a long header is mostly that.
    first, *rest = _QUOTED.sub('"x"', "".join(lines)).splitlines(keepends=True) or [""]
    # However long the header is, the separator is what the rows under it have too.
    sample = first + "".join(rest[:30])[:10_000]
    if not re.search(r"[;\t|]", sample):
        return ","
    # CleverCSV is a better `csv` for this, but is compiled, and so missing in Pyodide.
    library = import_module("clevercsv" if find_spec("clevercsv") else "csv")
    try:
        dialect = library.Sniffer().sniff(sample, delimiters=list(",;\t|"))
    except csv.Error:
        dialect = None
    return (dialect and dialect.delimiter) or ","


def _require(package: str, program: str) -> None:
    if not find_spec(package):
        raise ValueError(
            f"Reading {program} files needs the package {package}, which is not installed here. "
            "Save the data as CSV."
        )


def _read_workbook(data: bytes, sheet: str | int | None) -> Grid:
    _require("python_calamine", "Excel")
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = book.sheet_names
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        named = [name for number, name in enumerate(names) if sheet in (name, number)]
        wanted = shown if sheet is None else named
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


def _read_labeled(data: bytes, program: str, encoding: str | None) -> Table:
    _require("pyreadstat", program)
    import pyreadstat

    read: Any = pyreadstat.read_sav if program == "SPSS" else pyreadstat.read_dta
    try:
        about = read(io.BytesIO(data), metadataonly=True, encoding=encoding)[1]
        check_size(about.number_rows or 1, about.number_columns)
        # Stata's .a to .z are missing whatever one thinks; SPSS's declared codes can be overruled.
        frame, about = read(io.BytesIO(data), user_missing=program == "SPSS", encoding=encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        if isinstance(error, UnicodeError) or re.search("encoding|character set", str(error)):
            raise ValueError(
                f"Some text in the {program} file is not in the encoding that the file declares, "
                "as when a long answer was cut in mid-letter. Try encoding='latin1'."
            ) from None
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
                column.with_choices(labels),
                text=tidy(about.column_names_to_labels.get(column.name) or ""),
                level=about.variable_measure.get(column.name, ""),
                missing=tuple(missing),
            )
        )
    return replace(table, columns=tuple(columns))
