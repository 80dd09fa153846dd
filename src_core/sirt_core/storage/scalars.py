"""Values that JSON lacks, and that turn up as names, row labels and classes."""

import datetime
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple
from uuid import UUID

import pandas as pd


class Scalar(NamedTuple):
    """`parts` gives plain values, from which `build` makes the value again."""

    kind: type
    parts: Callable[[Any], list[Any]]
    build: Callable[..., Any]


def _iso(value: Any) -> list[str]:
    return [value.isoformat()]


def _text(value: Any) -> list[str]:
    return [str(value)]


# A subclass comes before its base.
SCALARS = {
    "float": Scalar(float, _text, float),
    "na": Scalar(type(pd.NA), lambda _: [], lambda: pd.NA),
    "nat": Scalar(type(pd.NaT), lambda _: [], lambda: pd.NaT),
    "timestamp": Scalar(pd.Timestamp, _iso, pd.Timestamp),
    "datetime": Scalar(datetime.datetime, _iso, datetime.datetime.fromisoformat),
    "date": Scalar(datetime.date, _iso, datetime.date.fromisoformat),
    "time": Scalar(datetime.time, _iso, datetime.time.fromisoformat),
    "duration": Scalar(datetime.timedelta, lambda value: _iso(pd.Timedelta(value)), pd.Timedelta),
    "period": Scalar(pd.Period, lambda value: [str(value), value.freqstr], pd.Period),
    "interval": Scalar(
        pd.Interval, lambda value: [value.left, value.right, value.closed], pd.Interval
    ),
    "decimal": Scalar(Decimal, _text, Decimal),
    "uuid": Scalar(UUID, _text, UUID),
    "bytes": Scalar(bytes, lambda value: [value.hex()], bytes.fromhex),
}
