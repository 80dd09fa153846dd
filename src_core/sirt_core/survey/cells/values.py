"""What a cell says, however it was typed."""

import math
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple

from sirt_core.survey.cells.label_order import Ranks, rank_labels

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d{1,2})?", re.IGNORECASE)
_INVISIBLE = re.compile("[\u200b-\u200f\ufeff]")
# No scale has more, so such words need not be ranked.
_MOST_SPELLINGS = 100
_NUMBERED = (
    re.compile(r"[(\[]?(?P<number>[+-]?\d+) ?[-–—.,:=)\]]+ ?(?P<words>[^\W\d].*)"),
    re.compile(r"(?P<number>[+-]?\d+) ?\((?P<words>[^\W\d].*)\)"),
    re.compile(r"(?P<words>[^\W\d]\D*?) ?([(\[=]| [-–] ) ?(?P<number>[+-]?\d+)[)\]]?"),
)
# The points between a scale's worded ends, as in "(1) Never", "(2)" or "2)".
_BRACKETED = re.compile(r"[(\[]?(\d{1,2})[)\]]")
_NUMBERED_BY_SPACE = (
    re.compile(r"(?P<number>[+-]?\d+) (?P<words>[^\W\d]\D*)"),
    re.compile(r"(?P<words>[^\W\d]\D*) (?P<number>[+-]?\d+)"),
)
_NO_ANSWER = re.compile(
    r"|n ?a|n a .*|.* n a|nan|inf|null|nil|#n a|#(null|value|ref|name|num|div 0)|dk( ?na)?|<na>"
    r"|missing|blank|unknown|inapplicable"
    r"|(i )?(dont|do not) know( .*)?|(im |i am )?(not sure|unsure)|no (opinion|answer|response)"
    r"|(n ?a )?not applicable( .*)?|(does not|doesnt) apply|not (answered|asked|stated)"
    r"|(i |id )?(would )?(prefer|rather|choose) not( to)?( say| answer| respond| disclose)?"
    r"|(refused?|declined?)( to \w+)?|skip(ped)?|(cant|cannot) (say|choose|remember)"
)
_REMARK = re.compile(
    r"(#+|\*+|†|//) (?!of )|(notes?|sources?|remarks?|comments?|n\.?b\.?) ?:|\W{3,}$", re.IGNORECASE
)


class Value(NamedTuple):
    """A cell's number, its words, or both, as in "4. Often".

    Attributes:
        key: The words without regard to case, spacing or punctuation.
    """

    number: float | None
    words: str = ""
    key: str = ""

    @property
    def is_no_answer(self) -> bool:
        """Whether it says "Don't know", "N/A" or the like."""
        # A remark may follow: "No answer; Refused".
        key = key_of(self.words.partition(";")[0]) if ";" in self.words else self.key
        return bool(self.words) and _NO_ANSWER.fullmatch(key) is not None

    @property
    def label(self) -> str:
        return self.words or (
            f"{self.number:.6g}" if isinstance(self.number, float) else str(self.number)
        )

    @property
    def plain(self) -> str | float:
        """How a user would write it in an argument."""
        return self.words if self.number is None else self.number

    @property
    def identity(self) -> str | float:
        """What all the spellings of one answer have in common."""
        return self.key if self.number is None else self.number

    @property
    def gist(self) -> str:
        """The key without a gloss, as in "Often (weekly)" or "Yes, I left"."""
        return key_of(re.split(r"[(,:/|]| [-–—] ", self.words)[0])

    def matches(self, other: "Value") -> bool:
        if self.words and other.words:
            return self.key == other.key or self.words == other.words
        return self.number is not None and self.number == other.number


def tidy(text: object) -> str:
    """Text on one line, with single spaces and nothing invisible."""
    visible = _INVISIBLE.sub("", str(text))
    return " ".join(unicodedata.normalize("NFC", visible).split())


def key_of(text: object) -> str:
    """Text without regard to case, spacing or punctuation."""
    return _key_of(str(text))


@lru_cache(maxsize=4096)
def _key_of(text: str) -> str:
    folded = unicodedata.normalize("NFKC", re.sub("['’‘`´]", "", tidy(text))).casefold()
    folded = re.sub(r"(?<=\d)[.,](?=\d{3}\b)| (?<=\d )(?=000\b)", "", folded)  # Thousands.
    return " ".join(re.sub(r"[-–—_.,;:!?*/\\()\[\]\"“”…]", " ", folded).split())


def count_words(text: str) -> int:
    """Its words, not counting numbers, e-mail addresses and codes such as "P017"."""
    return sum(not re.search(r"[\d@]", word) for word in text.split())


def is_marked_as_remark(text: str) -> bool:
    """Whether it begins as comments and footnotes do, or is a rule or a code fence."""
    return _REMARK.match(text) is not None


def as_code(number: float) -> float:
    """3 for 3.0, so that codes print as people write them."""
    return int(number) if float(number).is_integer() else float(number)


def parse(cell: Any) -> Value:
    """Read one cell that isn't blank."""
    if isinstance(cell, str):
        return _parse_text(cell)
    if isinstance(cell, Real | Decimal) and not isinstance(cell, bool) and math.isfinite(cell):
        return Value(as_code(float(cell)))
    return _parse_text(str(cell))


@lru_cache(maxsize=4096)
def _parse_text(cell: str) -> Value:
    text = tidy(cell)
    signed = text.replace("−", "-")
    if _NUMBER.fullmatch(digits := unicodedata.normalize("NFKC", signed).lstrip("'")):
        return Value(as_code(float(digits.replace(",", "."))))
    if found := _BRACKETED.fullmatch(digits):
        return Value(int(found[1]))
    if (key := key_of(text)) in ("false", "true"):
        return Value(int(key == "true"), key.capitalize(), key)
    for pattern in _NUMBERED:
        if found := pattern.fullmatch(signed):
            return Value(int(found["number"]), found["words"], key_of(found["words"]))
    for pattern in _NUMBERED_BY_SPACE:
        found = pattern.fullmatch(signed)
        # "4 Often" is a numbered label, but "4 days" is not.
        if found and rank_labels(frozenset([words := key_of(found["words"])])):
            return Value(int(found["number"]), found["words"], words)
    return Value(None, text, key)


def as_anchor(value: Value, ends: set[float]) -> Value:
    """Beside 2, 3 and 4, "1 No way" and "5 or more" are the numbers at the scale's ends."""
    found = value.number is None and re.fullmatch(r"(\d{1,2})\D+", value.words)
    return value._replace(number=int(found[1])) if found and int(found[1]) in ends else value


def is_on_a_scale(value: Value) -> bool:
    """Whether it is a number or a label of some known scale."""
    return value.number is not None or bool(value.key and rank_labels(frozenset([value.key])))


def rank_values(values: Sequence[Value]) -> Ranks | None:
    """A rank for each key, if the order of the words is known, with or without their glosses."""
    if len(values) > _MOST_SPELLINGS:
        return None
    # A bare number among words, such as 150000 above "$100,000 - $149,999", is a label too.
    gists = {value.key or value.label: value.gist for value in values}
    if ranks := rank_labels(frozenset(gists)):
        return ranks
    ranks = rank_labels(frozenset(gists.values()))
    if ranks is None or len(ranks) < len(gists) or "" in ranks:
        return None
    return {key: ranks[gist] for key, gist in gists.items()}
