"""From any source to a table with one row for each response."""

from dataclasses import replace

import pandas as pd
from narwhals.dependencies import is_into_dataframe

from sirt_core.survey.cells.table import Table
from sirt_core.survey.frames import as_frame
from sirt_core.survey.limits import check_size
from sirt_core.survey.readers import long, quizzes, redcap, tools
from sirt_core.survey.readers.coded import table_of
from sirt_core.survey.readers.files import Grid, read_file
from sirt_core.survey.readers.header import lift_header_rows, split_header
from sirt_core.survey.readers.options import Options, Source
from sirt_core.survey.readers.stray_rows import summary_rows
from sirt_core.survey.readers.wording import with_grid_wording
from sirt_core.survey.survey import Survey

# Google Forms needs no reader: its timestamp is a date like any other, and its header is wording.
_READERS = {
    "qualtrics": ("Qualtrics", tools.is_qualtrics, tools.read_qualtrics),
    "surveymonkey": ("SurveyMonkey", tools.is_surveymonkey, tools.read_surveymonkey),
    "limesurvey": ("LimeSurvey", tools.is_limesurvey, tools.read_limesurvey),
    "sosci": ("SoSci Survey", tools.is_sosci, tools.read_sosci),
    "moodle": ("Moodle", quizzes.is_moodle, quizzes.read_moodle),
    "canvas": ("Canvas", quizzes.is_canvas, quizzes.read_canvas),
    "forms": ("Microsoft Forms", quizzes.is_forms, quizzes.read_forms),
    "long": ("", long.is_long, long.read_long),
    "redcap": ("REDCap", redcap.is_redcap, redcap.read_redcap),
}


def read_table(source: Source | Survey, options: Options | None = None) -> Table:
    """The responses in a file or DataFrame. A file's rows are numbered from 0."""
    if isinstance(source, Survey):
        return table_of(source)
    options = options or Options()
    source = as_frame(source) if is_into_dataframe(source) else source
    table = _named_columns(source, options)
    layout: str = "long" if options.long else options.layout
    if layout == "auto":
        layout = next((name for name, (_, fits, _) in _READERS.items() if fits(table)), "plain")
    dictionary = options.dictionary
    if layout == "plain" != options.layout and dictionary is not None and dictionary is not False:
        layout = "redcap"
    if dictionary is None and layout == "redcap":
        dictionary = redcap.dictionary_beside(source)
    if layout in _READERS:
        tool, _, read = _READERS[layout]
        table = read(table.noting(f"Read as a {tool} export.") if tool else table, options)
    elif options.layout == "auto":
        table = quizzes.with_exam_rows(table)
    if dictionary is not None and dictionary is not False:
        table = redcap.with_dictionary(
            table, _named_columns(dictionary, Options(header=1, all_rows=True))
        )
    check_size(len(table.index), len(table.columns))
    if not isinstance(source, pd.DataFrame):
        table = replace(table, index=pd.RangeIndex(len(table.index)), from_file=True)
    return with_grid_wording(table)


def _named_columns(source: Source, options: Options) -> Table:
    if isinstance(source, pd.DataFrame):
        check_size(*source.shape)
        table = lift_header_rows(Table.of(source))
        if not options.all_rows:
            table = table.without(summary_rows(table), "totals or means")
    else:
        cells = read_file(source, options)
        table = split_header(cells, options) if isinstance(cells, Grid) else cells
    check_size(len(table.index), len(table.columns))
    return table
