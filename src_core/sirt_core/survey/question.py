"""One question and its answer scale."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

ItemName = str | int


@dataclass(frozen=True)
class Question:
    """A question's wording and its answers, lowest first.

    Attributes:
        name: The column's name, or its position where columns have no names.
        text: The wording.
        codes: The number that stands for each answer, ascending.
        labels: The words for each answer.
        column: For an item that was reversed or reordered, the column that it was made from.
        column_codes: The number that stands for each answer in that column.
    """

    name: ItemName
    text: str
    codes: tuple[float, ...]
    labels: tuple[str, ...]
    column: ItemName | None = None
    column_codes: tuple[float, ...] = ()

    def with_answers(self, places: Sequence[int]) -> Self:
        """The same question with only the answers at these places on its scale."""
        return replace(
            self,
            codes=tuple(self.codes[place] for place in places),
            labels=tuple(self.labels[place] for place in places),
            column_codes=self.column_codes and tuple(self.column_codes[place] for place in places),
        )
