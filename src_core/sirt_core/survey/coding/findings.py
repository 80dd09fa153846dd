"""What is known of the columns, at one step of the review."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.survey.cells.table import Column
from sirt_core.survey.coding import roles
from sirt_core.survey.coding.candidate import Candidate
from sirt_core.survey.coding.scales import Scale, Unclear
from sirt_core.survey.evidence.beside import some_rows
from sirt_core.survey.limits import CROWDED
from sirt_core.survey.question import ItemName

# What a step of the review finds: columns as they should be, and notes on what it can't settle.
Found = Iterator[Column | str]


@dataclass(frozen=True)
class Findings:
    """Each column that may be an item, with its scale, or why it has none."""

    n_rows: int
    from_file: bool
    candidates: Mapping[ItemName, Candidate]
    found: Mapping[ItemName, Scale | Unclear | str]

    @cached_property
    def scales(self) -> dict[ItemName, Scale]:
        return {name: each for name, each in self.found.items() if isinstance(each, Scale)}

    @cached_property
    def gaps(self) -> Counter[str | float]:
        """In how many items each value is taken for no answer."""
        return Counter(code for scale in self.scales.values() for code in {*scale.missing})

    @cached_property
    def rows(self) -> slice:
        return some_rows(self.n_rows, len(self.candidates))

    @cached_property
    def values(self) -> Floats:
        """(some people, items), the codes, with NaN for no answer."""
        n_rows = len(range(self.n_rows)[self.rows])
        values = np.empty((n_rows, len(self.scales)), order="F")
        for column, (name, scale) in zip(values.T, self.scales.items(), strict=True):
            codes = np.array([*scale.question.codes, np.nan])[[*scale.places, -1]]
            column[:] = codes[self.candidates[name].column.cells[self.rows]]
        return values

    @property
    def scores(self) -> list[Candidate]:
        """The totals and other numbers that are no items, but that a grade may be cut from."""
        return [
            item
            for name, item in self.candidates.items()
            if self.found[name] in (roles.MEASURE, roles.TOTAL)
            and len(item.column.distinct) <= CROWDED
        ]

    def open_to_review(self) -> list[Candidate]:
        """The columns that are not set aside, and whose answers no one has put in order."""
        return [
            item
            for name, item in self.candidates.items()
            if not (item.order or isinstance(self.found[name], str))
        ]
