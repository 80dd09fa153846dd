"""How large a survey may be."""

MAX_ROWS = 20_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 1_000_000_000
MAX_FILE_BYTES = 2_000_000_000
MAX_ANSWERS = 101
# A 0-10 scale. A column with more distinct answers is an item only on request.
USUAL_ANSWERS = 11
# So many questions of one kind are a block, and no coincidence.
BLOCK = 3
# What fewer people wrote is a slip or their own "other" answer, and must not become a label.
FEWEST_TO_SHARE = 3
# Far more than the spellings of any scale, so that such a column need not be read value by value.
CROWDED = 1_000


def check_size(rows: int, columns: int) -> None:
    """Refuse a table that is empty or past a limit."""
    for count, limit, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise ValueError(f"The table has {count:,} {unit}; the limit is {limit:,}.")
        if count == 0:
            raise ValueError(f"The table has no {unit} of answers.")
