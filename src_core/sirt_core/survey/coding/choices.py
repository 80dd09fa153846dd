"""The arguments that override what coding would decide."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sirt_core.survey.question import ItemName
from sirt_core.survey.survey import WeightKind

Names = ItemName | Iterable[ItemName]
Blank = Literal["wrong", "missing"]
ByColumn = Sequence[Any] | Mapping[Any, Sequence[Any]]


@dataclass(frozen=True)
class Choices:
    """See `read_survey`, whose arguments these are."""

    outcome: ItemName | None = None
    positive: Any = None
    cut: Any = None
    items: Names | None = None
    include: Names = ()
    ignore: Names = ()
    order: ByColumn = ()
    missing: ByColumn = ()
    reverse: Names = ()
    respell: Mapping[Any, Any] | None = None
    wording: Mapping[Any, str] | None = None
    labels: Mapping[Any, Any] | None = None
    person: ItemName | Literal[False] | None = None
    weight: ItemName | None = None
    weight_kind: WeightKind | None = None
    key: Any = None
    points: float | Mapping[Any, float] | None = None
    blank: Blank = "wrong"


def as_list(given: Any) -> list[Any]:
    """One name or value stands for a list of one."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
