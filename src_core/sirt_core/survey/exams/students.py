"""The columns that say who a student is, for a grade list."""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from sirt_core.survey.cells.table import Column
from sirt_core.survey.cells.values import key_of
from sirt_core.survey.coding import roles
from sirt_core.survey.question import ItemName

_NAME = re.compile(
    r"((first|last|full|given|family|student|user) ?)?name|surname|student( code)?|pupil|candidate"
    r"|e ?mail( address)?"
)


def is_titled_as_name(column: Column) -> bool:
    return (
        bool(_NAME.fullmatch(key_of(column.name))) or roles.reason_in_name(column.name) == roles.ID
    )


def names_among(others: Iterable[Column]) -> dict[ItemName, NDArray[np.object_]]:
    """Those named so or, in any language, the first in which nearly every row is different."""
    columns = [column for column in others if len(column.distinct) > 1]
    named = [column for column in columns if is_titled_as_name(column)]
    distinct = (c for c in columns if len(c.distinct) > 0.9 * len(c.cells))
    named = named or [column for column in distinct if not roles.holds_dates(column)][:1]
    return {column.name: np.array(column.texts(), dtype=object) for column in named}
