"""CSV in which users' text stays text when a spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Sequence

_FORMULA = re.compile(r"'*[=+@-]")
# Where the list separator is a semicolon, an unquoted one would start a new cell.
_OTHER_SEPARATORS = re.compile(r"[;\t\r]")


def csv_text(rows: Sequence[Sequence[object]]) -> str:
    """Text that would run as a formula gets an apostrophe. Numbers stay as they are."""
    risky = any(
        isinstance(cell, str) and _OTHER_SEPARATORS.search(cell) for row in rows for cell in row
    )
    file, quoting = io.StringIO(), csv.QUOTE_NONNUMERIC if risky else csv.QUOTE_MINIMAL
    csv.writer(file, lineterminator="\n", quoting=quoting).writerows(  # type: ignore[arg-type]
        map(_inert, row) for row in rows
    )
    return file.getvalue()


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell.strip()) else cell
