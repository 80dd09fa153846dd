"""The columns that say who a student is, for a grade list."""

import re
from collections.abc import Container, Sequence
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from sirt_core.survey.cells.table import Column
from sirt_core.survey.cells.values import key_of
from sirt_core.survey.coding import roles
from sirt_core.survey.limits import USUAL_ANSWERS
from sirt_core.survey.question import ItemName

_NAME = re.compile(
    r"((first|last|full|given|family|student|user|fore|sur|vor|nach) ?)?name|student( code)?|pupil"
    r"|candidate|e ?mail( address)?"
)
_SAMPLED = 20


def is_titled_as_name(column: Column) -> bool:
    return (
        bool(_NAME.fullmatch(key_of(column.name))) or roles.reason_in_name(column.name) == roles.ID
    )


def _tells_apart(column: Column) -> bool:
    """Names recur in a class, and a number of as many values may be a total."""
    is_worded = all(value.number is None for value in column.values[:_SAMPLED])
    is_varied = len(column.distinct) > max(len(column.cells) / 4, USUAL_ANSWERS)
    return is_worded and is_varied and not roles.holds_dates(column)


def names_among(
    columns: Sequence[Column], questions: Container[ItemName]
) -> dict[ItemName, NDArray[np.object_]]:
    """Those named so and, in any language, those before the questions that tell students apart."""
    leading = list(takewhile(lambda column: column.name not in questions, columns))
    others = [c for c in columns if c.name not in questions and len(c.distinct) > 1]
    named = [c for c in others if is_titled_as_name(c) or (c in leading and _tells_apart(c))]
    distinct = (c for c in others if len(c.distinct) > 0.9 * len(c.cells))
    named = named or [column for column in distinct if not roles.holds_dates(column)][:1]
    return {column.name: np.array(column.texts(), dtype=object) for column in named}
