"""Which column tells whose row it is, where no one has said."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sirt_core.arrays import Integers
from sirt_core.survey.cells.factorize import BLANK
from sirt_core.survey.cells.table import Column
from sirt_core.survey.coding import roles
from sirt_core.survey.coding.rows import identify

# Fewer values than this name sites or classes, and so do more rows to each than this.
_FEWEST_PEOPLE, _MOST_ROWS_EACH = 10, 100
# Beside an ID that is different in every row, one with more rows to each names a group.
_MOST_WAVES = 6


def repeating_id(aside: Sequence[tuple[Column, str]]) -> Column | None:
    """The finest ID that repeats, among the columns that are set aside and their reasons."""
    counts = {column: _rows_of_each(column) for column, why in aside if _is_id(column, why)}
    unique = any(c.max(initial=0) == 1 and roles.reason_in_name(i.name) for i, c in counts.items())
    most = _MOST_WAVES if unique else _MOST_ROWS_EACH
    ages = [column for column, why in aside if why == roles.AGE]
    repeating = [
        column
        for column, rows in counts.items()
        if len(rows) >= _FEWEST_PEOPLE
        and 1 < rows.mean() <= most
        and 5 * rows.max() <= rows.sum()
        and not (ages and all(_differs_within(age, column) for age in ages))
    ]
    return max(repeating, key=lambda column: len(counts[column]), default=None)


def _differs_within(age: Column, group: Column) -> bool:
    """Whether the rows of one ID are of all ages, as a household's or a village's are."""
    years = pd.to_numeric(pd.Series([*age.distinct, None]), errors="coerce").iloc[age.cells]
    return bool(years.groupby(group.cells).var().mean() > years.var() / 2)


def _is_id(column: Column, why: str) -> bool:
    """By its name or, in any language, by values that all recur equally often."""
    alike = why in (roles.TEXT, roles.MEASURE) and len(set(column.counts.tolist())) == 1
    return why == roles.ID or alike


def _rows_of_each(column: Column) -> Integers:
    if column.counts.max(initial=0) <= 1:
        return column.counts
    people = identify(column)
    return np.bincount(people[people != BLANK])
