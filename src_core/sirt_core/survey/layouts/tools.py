"""What Qualtrics, SurveyMonkey and LimeSurvey add to the answers."""

import re
from dataclasses import replace

import numpy as np

from sirt_core.survey.layouts.options import Options
from sirt_core.survey.roles import RECORD, TEXT, holds_remarks
from sirt_core.survey.table import Table
from sirt_core.survey.values import key_of

_QUALTRICS = (
    r"(start|end|recorded) ?date|status|ip ?address|progress|duration.*|finished|response ?id"
    r"|recipient.*|external ?(data ?)?reference|location ?(latitude|longitude|accuracy)"
    r"|distribution ?channel|user ?language|sc\d+|.*\d do( .*)?|.* nps group"
    r"|q (recaptcha|relevantid|ballotbox|duplicate|totalduration|language|url|terminate|straight).*"
    r"|.* (first click|last click|page submit|click count)"
    r"|.*\d (browser|version|operating system|resolution)"
)
# Previews, test responses and spam, by label and by code.
_NOT_RESPONSES = re.compile(r".*(preview|test|spam).*|1|2|8|9|12|17", re.IGNORECASE)
_SURVEYMONKEY = (
    r"(respondent|collector) ?(id|nm)|(start|end) date|date (created|modified)"
    r"|(ip|email) address|(first|last) name|custom (data )?\d+"
)
_LIMESURVEY = (
    r"(response )?id|submitdate|date (submitted|started|last action)|last ?page|start ?language"
    r"|seed|token|startdate|datestamp|ipaddr|ip address|refurl|referrer url"
    r"|interviewtime|total time|grouptime\d+|(group|question) time .*|\w*\dtime"
)
_CODE_AND_TEXT = re.compile(r"(?P<code>\w+(\[\w+\])*)\. (?P<text>.+)")


def is_qualtrics(table: Table) -> bool:
    others = r"(start|recorded) ?date|duration in seconds|status|progress|finished"
    return _count_named(table, "response ?id") > 0 and _count_named(table, others) > 1


def read_qualtrics(table: Table, options: Options) -> Table:
    table = set_aside(set_aside(table, _QUALTRICS, RECORD), r".* text", TEXT)
    if (status := table.get("Status")) and not options.all_rows:
        rows = status.spread([bool(_NOT_RESPONSES.fullmatch(v.label)) for v in status.values]) == 1
        table = table.without(rows, "preview, test or spam")
    if status and status.values and not any(value.words for value in status.values):
        table = table.noting(
            "This export holds numeric codes, which in Qualtrics need not follow the order of the "
            "answers. Check them, or export the labels."
        )
    return table


def is_surveymonkey(table: Table) -> bool:
    return _count_named(table, r"(respondent|collector) ?(id|nm)") == 2


def read_surveymonkey(table: Table, options: Options) -> Table:
    return set_aside(table, _SURVEYMONKEY, RECORD)


def is_limesurvey(table: Table) -> bool:
    return _count_named(table, r"(submitdate|date submitted|last ?page|start ?language)( .*)?") >= 2


def read_limesurvey(table: Table, options: Options) -> Table:
    columns = (
        replace(column, name=found["code"], text=found["text"])
        if (found := _CODE_AND_TEXT.fullmatch(str(column.name)))
        else column
        for column in table.columns
    )
    table = set_aside(replace(table, columns=tuple(columns)), _LIMESURVEY, RECORD)
    table = set_aside(table, r".* (other|\w*comment)", TEXT)
    answered = np.full(len(table.index), options.all_rows)
    for column in table.columns:
        if not (column.aside or holds_remarks(column)):
            # A yes/no question that was never shown is exported as "N/A".
            answered |= (
                np.append([not v.is_no_answer for v in column.values], False)[column.cells] > 0
            )
    return table.without(~answered, "abandoned with no answers")


def set_aside(table: Table, pattern: str, reason: str) -> Table:
    """Mark the columns whose names match."""
    columns = (
        replace(column, aside=reason) if _is_named(column.name, pattern) else column
        for column in table.columns
    )
    return replace(table, columns=tuple(columns))


def _is_named(name: object, pattern: str) -> bool:
    return re.fullmatch(pattern, key_of(name)) is not None


def _count_named(table: Table, pattern: str) -> int:
    return sum(_is_named(column.name, pattern) for column in table.columns)
