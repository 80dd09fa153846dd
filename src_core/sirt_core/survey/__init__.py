"""From files and tables to coded answers. The layers above use only the names that are listed here.

`readers` make a table of any file, `cells` say what each value means, `coding` decides what each
column is, `exams` marks by a key, and `evidence` holds the arithmetic for what shows
only across columns.
"""

from sirt_core.survey import datasets
from sirt_core.survey.arguments import (
    AnswerTable,
    AnyFrame,
    ColumnOrValues,
    NewAnswers,
    Numbers,
    NumberTable,
    PerPerson,
)
from sirt_core.survey.cells.table import Column, Table
from sirt_core.survey.cells.values import Value, parse
from sirt_core.survey.coding.candidate import candidate_for
from sirt_core.survey.coding.choices import Choices, as_list
from sirt_core.survey.coding.missing_codes import FAR_CODES
from sirt_core.survey.coding.notes import names_other_columns
from sirt_core.survey.coding.outcome import answer_groups, with_outcome
from sirt_core.survey.coding.plan import Plan, code_plan, code_table, plan_coding
from sirt_core.survey.coding.recoding import UnusableAnswersWarning
from sirt_core.survey.coding.roles import DATE, ID, MEASURE, TEXT
from sirt_core.survey.coding.rows import as_weights, id_key
from sirt_core.survey.coding.scales import Scale
from sirt_core.survey.coding.whole_scales import whole_scales
from sirt_core.survey.evidence.keying import check_keying
from sirt_core.survey.exams.key import FULL_MARKS
from sirt_core.survey.exams.marks import scored_question
from sirt_core.survey.exams.options import LEFT_BLANK, OTHER, option_of
from sirt_core.survey.frames import as_frame, case_weights, in_row_order
from sirt_core.survey.inputs import as_survey, encode
from sirt_core.survey.limits import MAX_ANSWERS, USUAL_ANSWERS
from sirt_core.survey.question import ItemName, Marking, Question, nearest_places
from sirt_core.survey.readers.detect import read_table
from sirt_core.survey.readers.files import Grid, read_file
from sirt_core.survey.readers.options import Options, Source
from sirt_core.survey.readers.wording import in_grid
from sirt_core.survey.reading import read_survey
from sirt_core.survey.survey import MISSING, Answers, Survey, WeightKind, rescaled

__all__ = [
    "DATE",
    "FAR_CODES",
    "FULL_MARKS",
    "ID",
    "LEFT_BLANK",
    "MAX_ANSWERS",
    "MEASURE",
    "MISSING",
    "OTHER",
    "TEXT",
    "USUAL_ANSWERS",
    "AnswerTable",
    "Answers",
    "AnyFrame",
    "Choices",
    "Column",
    "ColumnOrValues",
    "Grid",
    "ItemName",
    "Marking",
    "NewAnswers",
    "NumberTable",
    "Numbers",
    "Options",
    "PerPerson",
    "Plan",
    "Question",
    "Scale",
    "Source",
    "Survey",
    "Table",
    "UnusableAnswersWarning",
    "Value",
    "WeightKind",
    "answer_groups",
    "as_frame",
    "as_list",
    "as_survey",
    "as_weights",
    "candidate_for",
    "case_weights",
    "check_keying",
    "code_plan",
    "code_table",
    "datasets",
    "encode",
    "id_key",
    "in_grid",
    "in_row_order",
    "names_other_columns",
    "nearest_places",
    "option_of",
    "parse",
    "plan_coding",
    "read_file",
    "read_survey",
    "read_table",
    "rescaled",
    "scored_question",
    "whole_scales",
    "with_outcome",
]
