"""Which columns are no items: IDs, dates, ages, measurements and free text."""

import re
from collections.abc import Collection, Iterable
from datetime import date, time, timedelta
from functools import lru_cache

from sirt_core.survey.cells.table import Column
from sirt_core.survey.cells.values import Value, is_on_a_scale, key_of, parse
from sirt_core.survey.limits import USUAL_ANSWERS
from sirt_core.survey.question import ItemName

ID, DATE, AGE = "an ID", "a date or time", "an age"
TEXT, MEASURE = "free text", "numbers that are no answer scale"
BACKGROUND, RECORD = "background, not a rating", "the export's own record"
CONSTANT, COPY = "the same in every row", "another column, copied or recoded"
TOTAL, SEVERAL = "worked out from other columns", "split into an item for each box"

_BY_NAME = {
    ID: r"(\w+ ){0,2}id|id (number|no|code)|[psu]id|uuid|seqn|rownames|unnamed \d+"
    r"|(respondent|participant|subject|person)(id| number| no)?"
    r"|(record|case|student|patient|user|employee|response)(id| number| no)",
    AGE: r"((what is |whats )?your |\w+ )?age"
    r"( ?(in )?(years?|yrs?|group|grp|cat|band|range)| at \w+)?"
    r"|how old are you|(what|which) .*age (group|band|range|bracket).*",
    DATE: r"time ?stamp|(start|end|submit|birth) ?date|date( of \w+)?|dob"
    r"|(birth )?year( of birth)?",
    BACKGROUND: r"((what is |whats )?your )?(sex|gender|race|ethnicity|country|region)"
    r"|(sex|gender|race|ethnicity) (choice|\d) ?=.*|(fe)?male|girl|marital status"
    r"|wave|time( ?point)?|occasion|condition|(id ?)?booklet|idbook",
    RECORD: r"filter \$",
    TOTAL: r"(\w+ )?(total|sum)( score)?",
}
# A tick list that names one of these asks for it, as one that names a school or a team may not.
_IDENTITY = (
    r"sex|gender|race|ethnic\w*|nationalit\w+|religions?|sexual orientation|marital"
    r"|languages? (do you speak|spoken)"
)
_BACKGROUND = (
    f"{_IDENTITY}|country|region|state|city|site|school|department|team|language|occupation"
    "|education|class|income|job title|role|group|condition|arm"
)
# Background is asked for in a few words. A longer question only mentions it.
_MOST_WORDS = 7
_AGE_BAND = re.compile(r"(under 18|18 (to )?2\d|25 (to )?34|35 (to )?44)( years)?|.*\d years old")
_YOUNGEST, _OLDEST = 14, 99
_CODE = re.compile(r"[\w.#-]*[^\W\d][\w.#-]*\d[\w-]*|\S+@\S+")
_DATE = re.compile(r"\d{1,4}[-/.](\d{1,2}|[A-Za-z]{3})[-/.]\d{1,4}\b.*|\d{1,2}:\d\d\b.*")


@lru_cache(maxsize=16384)
def reason_in_name(name: ItemName) -> str:
    """Why a column of this name is no item, or ""."""
    if re.fullmatch(
        r"_(mi_\w+|merge|index|status|submitted_by|validation_status)|__version__", str(name)
    ):
        return RECORD  # Stata's and KoboToolbox's own columns.
    # REDCap writes a checkbox as field___code.
    words = key_of(re.sub(r"(?<=[a-z\d])(?=[A-Z])|___\w+$", " ", str(name)))
    return next((why for why, pattern in _BY_NAME.items() if re.fullmatch(pattern, words)), "")


def reason_in_header(column: Column) -> str:
    """By its name or, where that is a code such as "Q3", by wording such as "Gender"."""
    by_wording = reason_in_name(column.text)
    return reason_in_name(column.name) or by_wording * (by_wording in (AGE, BACKGROUND))


def is_background(column: Column) -> bool:
    """Whether its name or its wording asks for a category such as gender or region."""
    return _asks_for(_BACKGROUND, column.name) or _asks_for(_BACKGROUND, column.text)


def reason_in_tick_list(*headers: ItemName) -> str:
    """Why a tick-all-that-apply question with this name and wording is no item, or ""."""
    is_identity = any(_asks_for(_IDENTITY, header) for header in headers)
    return reason_in_name(headers[0]) or BACKGROUND * is_identity


def may_be_background(wording: str) -> bool:
    """Whether it is brief, or else at least mentions some."""
    return _is_brief(wording) or _mentions(_BACKGROUND, wording)


def _asks_for(words: str, header: ItemName) -> bool:
    return _mentions(words, header) and _is_brief(header)


def _mentions(words: str, header: ItemName) -> bool:
    return re.search(rf"\b({words})\b", _asked(header)) is not None


def _is_brief(header: ItemName) -> bool:
    return len(_asked(header).split()) <= _MOST_WORDS


def _asked(header: ItemName) -> str:
    """Without the instructions after the question, and the stock words that lead into it."""
    question = key_of(str(header).partition("?")[0])
    return re.sub(r"of (the following|these) |best describes? ", "", question)


def holds_remarks(column: Column) -> bool:
    """Whether it is for whoever keeps the data. People fill in "Comments" or "Lecture notes"."""
    keeper = r"((coder|interviewer|admin|staff|internal)s? )?(remarks?|notes)"
    return re.fullmatch(keeper, key_of(column.name)) is not None and not holds_ratings(column)


def holds_ratings(column: Column) -> bool:
    sample = column.distinct[:20].tolist()
    return sum(is_on_a_scale(parse(cell)) for cell in sample) > max(1, len(sample) / 2)


def holds_dates(column: Column) -> bool:
    sample = column.distinct[:20]
    dated = (isinstance(c, date | time | timedelta) or _DATE.fullmatch(str(c)) for c in sample)
    return sample.dtype.kind in "mM" or 2 * sum(map(bool, dated)) > len(sample)


def holds_marks(column: Column) -> bool:
    """Whether it is a quiz's score, such as "7 / 10"."""
    marks = [re.fullmatch(r"[\d.]+ / \d+", str(cell)) for cell in column.distinct[:20]]
    return bool(marks) and all(marks)


def holds_codes(column: Column) -> bool:
    """Whether it has many values such as "P017" or "ann@example.org": IDs in any language."""
    if len(column.distinct) <= USUAL_ANSWERS + 3:
        return False
    sample = [str(cell).strip() for cell in column.distinct[:20]]
    return all(_CODE.fullmatch(text) and parse(text).number is None for text in sample)


def reason_in_labels(values: Iterable[Value]) -> str:
    """Why a column with these answers is no item whatever its name, or ""."""
    keys = {value.key for value in values}
    if any(keys >= pair for pair in ({"male", "female"}, {"man", "woman"}, {"rural", "urban"})):
        return BACKGROUND
    in_english = sum(_AGE_BAND.fullmatch(key) is not None for key in keys) > 1
    return AGE if in_english or _are_ages(keys) else ""


def may_be_ages(keys: Collection[str]) -> bool:
    """Whether several of these labels have numbers, and all of those lie in an adult's years."""
    bounds = _bounds(keys)
    lifetime = all(_YOUNGEST <= number <= _OLDEST for each in bounds for number in each)
    return len(bounds) > 1 and lifetime and not re.search("[%$£€]", "".join(keys))


def _are_ages(keys: Collection[str]) -> bool:
    """Ranges that start at 18 or go by decades, as those of minutes or hours hardly do."""
    ranges = [each for each in _bounds(keys) if len(each) == 2]
    telling = any(low == 18 for low, _ in ranges) or sum(b - a == 9 for a, b in ranges) > 1
    return len(ranges) > 1 and telling and may_be_ages(keys)


def _bounds(keys: Collection[str]) -> list[list[int]]:
    return [list(map(int, found)) for key in keys if (found := re.findall(r"\d{1,9}", key))]


def is_rescaled(column: Column, answers: tuple[float, ...]) -> bool:
    """Whether a few odd numbers recur, as after standardizing or filling gaps with the mean."""
    few = len(answers) <= min(USUAL_ANSWERS + 1, column.counts.sum() / 4)
    weights = re.search(r"weight|wgt|wt|^w$", key_of(column.name))
    # From 1 on, with whole numbers among them, thirds are a mean of ratings.
    mean = answers[0] >= 1 and sum(not number % 1 for number in answers) > 2
    return bool(few and not weights and not mean and all(abs(number) <= 15 for number in answers))


def is_slider(answers: tuple[float, ...]) -> bool:
    """Whether these distinct numbers, ascending, may be from a slider of 0 to 100."""
    if len(answers) <= USUAL_ANSWERS or any(number % 1 for number in answers):
        return False
    low, high = answers[0], answers[-1]
    return low >= 0 and high <= 100 and high - low >= 40 and (low <= 15 or high >= 85)


def is_scale(answers: tuple[float, ...]) -> bool:
    """Whether these distinct numbers, ascending, look like the codes of answers."""
    if len(answers) > USUAL_ANSWERS:
        return False
    small = all(abs(number) <= 15 and number * 4 % 1 == 0 for number in answers)
    # Some instruments are scored 0, 25, 50, 75, 100 or 0, 33, 67, 100.
    percent = all(abs(n) <= 100 and (n % 5 == 0 or round(n) in (33, 66, 67)) for n in answers)
    return small or percent
