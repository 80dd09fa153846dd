"""The order of answers that are amounts: counts, ranges and rates."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from sirt_core.survey.cells import phrases

_NUMBER = re.compile(r"(\d+)(k\b)?")
_RATE = re.compile(
    r"(?P<below>less (?:often )?than |fewer than )?(?P<above>more than )?(?:about |at least )?"
    r"(?:(?P<count>\d+)(?: (?:to |or )?(?P<to>\d+))?(?: or more|\+)?|(?P<few>a few|several))?"
    r" ?(?:times?|days?)? ?(?:an?|per|each|every) (?P<unit>day|week|month|year)"
    r"(?P<or_less> or less)?(?: or more)?(?: often)?"
)
_PER_YEAR = {"day": 365, "week": 52, "month": 12, "year": 1}
# "A few times" lies between twice and three times.
_FEW = 2.5


class Amount(NamedTuple):
    """A count or a range.

    Attributes:
        unit: The beginnings of the words after its numbers, so that "pet" and "pets" are one.
        leads: Whether it is a range or begins with its number, as "Group 2" does not.
    """

    low: float
    high: float
    unit: frozenset[str]
    leads: bool


def by_amount(keys: frozenset[str]) -> Mapping[str, float] | None:
    """Ranks for counts and ranges of one unit, such as "None", "1-2 days" and "3 or more days".

    Only "none" and the number words need English: ranges that don't overlap have one order.
    """
    nothing = {key for key in keys if re.fullmatch(r"never|not at all|none( \D*)?|no( \w+)?", key)}
    amounts = {key: amount for key in keys - nothing if (amount := _amount(key))}
    if len(amounts) + len(nothing) < len(keys) or len(keys) < 2 or not amounts:
        return None
    rising = sorted(amounts.values(), key=lambda amount: amount.low + amount.high)
    if any(below.high > above.low for below, above in pairwise(rising)):
        return None
    # The ends are worded otherwise: "under 5 years", "10 or more years".
    inner = rising[0 if nothing else 1 : -1] or [
        min(rising, key=lambda a: (not a.leads, len(a.unit)))
    ]
    unit = inner[0].unit
    one_unit = all(a.unit == unit for a in inner) and all(a.unit >= unit for a in rising)
    if not (one_unit and all(amount.leads for amount in inner)):
        return None
    ranks = {key: (amount.low + amount.high) / 2 for key, amount in amounts.items()}
    return ranks | dict.fromkeys(nothing, -1)


def by_rate(keys: frozenset[str]) -> Mapping[str, float] | None:
    """Times a year, for answers such as "Once a month or less" and "2-3 times a week"."""
    rates = {key: rate for key in keys if (rate := _rate(key)) is not None}
    return rates if len(rates) == len(keys) and not keys <= phrases.RATES.keys() else None


def _in_digits(key: str) -> str:
    return " ".join(phrases.NUMBER_WORDS.get(word, word) for word in key.split())


def _amount(key: str) -> Amount | None:
    text = _in_digits(key)
    found = list(_NUMBER.finditer(text))
    numbers = [float(n[1]) * (1000 if n[2] else 1) for n in found]
    if not 0 < len(numbers) <= 2 or numbers[0] > numbers[-1]:
        return None
    # Beside "1", "under 1" and "over 1" need their side.
    side = 0.0
    if len(numbers) == 1:
        side = 0.25 * bool(re.match(r"more|over|>", text))
        side -= 0.25 * bool(re.match(r"less|fewer|under|<", text))
    words = re.findall(r"[^\W\d]+", text[found[-1].end() :])
    unit = frozenset(word[:3] for word in words if word not in ("time", "times"))
    leads = len(numbers) == 2 or not re.search(r"\w", text[: found[0].start()])
    return Amount(numbers[0] + side, numbers[-1] + side, unit, leads)


def _rate(key: str) -> float | None:
    if key in phrases.RATES:
        return phrases.RATES[key]
    text = re.sub(r"daily|weekly|monthly|yearly|annually", _as_period, _in_digits(key))
    almost = re.sub(r"^(almost|nearly) ", "less than ", text)
    if (rate := _RATE.fullmatch(almost)) is None:
        return None
    count = (
        _FEW
        if rate["few"]
        else (float(rate["count"] or 1) + float(rate["to"] or rate["count"] or 1)) / 2
    )
    side = 1 + 0.1 * bool(rate["above"]) - 0.1 * bool(rate["below"] or rate["or_less"])
    return count * _PER_YEAR[rate["unit"]] * side


def _as_period(word: re.Match[str]) -> str:
    return "a " + {"daily": "day", "annually": "year"}.get(word[0], word[0].removesuffix("ly"))
