"""What Qualtrics, SurveyMonkey, LimeSurvey and SoSci Survey add to the answers."""

import re
from dataclasses import replace

import numpy as np

from sirt_core.survey.cells.table import Column, Table
from sirt_core.survey.cells.values import Value, key_of
from sirt_core.survey.coding.roles import RECORD, TEXT, holds_dates, holds_remarks
from sirt_core.survey.readers.options import Options

_QUALTRICS = (
    r"(start|end|recorded) ?date|status|ip ?address|progress|duration.*|finished|response ?(id|set)"
    r"|name|emailaddress|recipient.*|external ?(data ?)?reference"
    r"|location ?(latitude|longitude|accuracy)|distribution ?channel|user ?language"
    r"|q recaptcha.*|sc\d+( \d+)?|.* nps group|.* (first click|last click|page submit|click count)"
    r"|.*\d (browser|version|operating system|resolution)"
)
# Display orders and the checks of a response's quality, which only their capitals tell apart.
_QUALTRICS_EXACTLY = re.compile(
    r".*_DO(_.*)?|DO-.*|RO-.*|Q_([A-Z]{1,4}|([A-Z]+[a-z]*){2,}(_\w+)?|Language)"
)
_ADDED_TO_A_QUESTION = re.compile(
    r'_(DO|BROWSER|VERSION|OS|RESOLUTION|\w+_CLICK|CLICK_COUNT|PAGE_SUBMIT)["_]'
)
# Status is a sum of 1 for a preview, 2 for a test, 4 if imported, 8 for spam, 16 if offline...
_PREVIEW_TEST_OR_SPAM = 1 | 2 | 8
_SURVEYMONKEY = (
    r"(respondent|collector) ?(id|nm)|(start|end) date|date (created|modified)"
    r"|(ip|email) address|(first|last) name|custom (data )?\d+"
)
_LIMESURVEY = (
    r"(response )?id|submitdate|date (submitted|started|last action)|last ?page|start ?language"
    r"|seed|token|startdate|datestamp|ipaddr|ip address|refurl|referrer url"
    r"|interviewtime|total time|grouptime\d+|(group|question) time .*|\w*\dtime"
)
_SOSCI = (
    r"case|serial|ref|questnnr|mode|language|started|time(\d{3}| sum| rsi)|mailsent|lastdata"
    r"|status|finished|q viewer|lastpage|maxpage|missing|missrel|deg time|\w+ cp"
)
_OTHER_OR_COMMENT = re.compile(r"(\[|^\w+_)(other|\w*comment)\]?$", re.IGNORECASE)
_CODE_AND_TEXT = re.compile(r"(?P<code>\w+(\[\w+\])*)\. (?P<text>.+)")


def is_qualtrics(table: Table) -> bool:
    others = r"(start|recorded) ?date|duration in seconds|status|progress|finished"
    return _count_named(table, others) > (1 if _count_named(table, "response ?id") else 3)


def with_import_ids(table: Table, import_ids: list[str]) -> Table:
    """Qualtrics' third header row tells its questions, "QID7", from all that it adds."""
    asked = ["QID" in cell and not _ADDED_TO_A_QUESTION.search(cell) for cell in import_ids]
    if not any(asked):
        return table
    added = {c for c, is_asked in zip(table.columns, asked, strict=True) if not is_asked}
    return table.setting_aside(RECORD, added.__contains__)


def read_qualtrics(table: Table, options: Options) -> Table:
    table = with_record(table, _QUALTRICS)
    table = table.setting_aside(TEXT, lambda c: str(c.name).endswith("_TEXT"))
    table = table.setting_aside(
        RECORD, lambda c: _QUALTRICS_EXACTLY.fullmatch(str(c.name)) or c.text.startswith("Timing")
    )
    if (status := table.get("Status")) and not options.all_rows:
        rows = status.rows_with([_is_no_response(value) for value in status.values])
        if rows.all():
            raise ValueError(
                f"Qualtrics marks all {len(rows):,} rows as previews, tests or spam. To read them "
                "all the same, pass all_rows=True."
            )
        table = table.without(rows, "preview, test or spam")
    if status and status.values and not any(value.words for value in status.values):
        table = table.noting(
            "Check the order of the answers: this export holds numeric codes, which in Qualtrics "
            "need not follow it. An export of the labels is safer."
        )
    return table


def _is_no_response(status: Value) -> bool:
    if status.number is None:
        return re.search("preview|test|spam", status.key) is not None
    return bool(int(status.number) & _PREVIEW_TEST_OR_SPAM)


def is_surveymonkey(table: Table) -> bool:
    return _count_named(table, r"(respondent|collector) ?(id|nm)") == 2


def read_surveymonkey(table: Table, options: Options) -> Table:
    return with_record(table, _SURVEYMONKEY)


def is_limesurvey(table: Table) -> bool:
    named = _count_named(table, r"(submitdate|date submitted|last ?page|start ?language)( .*)?")
    return named >= 2 or bool(table.get("startlanguage") or _limesurvey_record(table))


def _limesurvey_record(table: Table) -> tuple[Column, ...]:
    """Under translated headings: an ID, a date, the last page, a language's code and a seed."""
    if len(table.columns) <= 4:
        return ()
    _, date, page, language, seed = record = table.columns[:5]
    codes = [re.fullmatch(r"[a-z]{2}(-\w+)*", str(cell)) for cell in language.distinct[:20]]
    fits = codes and all(codes) and 2 * len(seed.distinct) > len(seed.cells) and holds_dates(date)
    return record if fits and all(value.number is not None for value in page.values) else ()


def read_limesurvey(table: Table, options: Options) -> Table:
    columns = (
        replace(column, name=found["code"], text=found["text"])
        if (found := _CODE_AND_TEXT.fullmatch(str(column.name)))
        else column
        for column in table.columns
    )
    table = with_record(replace(table, columns=tuple(columns)), _LIMESURVEY)
    table = table.setting_aside(RECORD, _limesurvey_record(table).__contains__)
    table = table.setting_aside(TEXT, lambda c: _OTHER_OR_COMMENT.search(str(c.name)))
    answered = np.full(len(table.index), options.all_rows)
    for column in table.columns:
        if not (column.aside or holds_remarks(column)):
            # A yes/no question that was never shown is exported as "N/A".
            answered |= column.rows_with([not value.is_no_answer for value in column.values])
    return table.without(~answered, "abandoned with no answers")


def is_sosci(table: Table) -> bool:
    return _count_named(table, "case|questnnr|lastpage|maxpage") > 2


def read_sosci(table: Table, options: Options) -> Table:
    return with_record(table, _SOSCI)


def with_record(table: Table, pattern: str) -> Table:
    """Set aside the tool's own columns, whose names match."""
    return table.setting_aside(RECORD, lambda column: _is_named(column.name, pattern))


def _is_named(name: object, pattern: str) -> bool:
    return re.fullmatch(pattern, key_of(name)) is not None


def _count_named(table: Table, pattern: str) -> int:
    return sum(_is_named(column.name, pattern) for column in table.columns)
