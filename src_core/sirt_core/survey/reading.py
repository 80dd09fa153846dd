"""`read_survey`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from sirt_core.survey.coding.choices import Blank, ByColumn, Choices, Names
from sirt_core.survey.coding.plan import code_table
from sirt_core.survey.question import ItemName
from sirt_core.survey.readers.detect import read_table
from sirt_core.survey.readers.options import Layout, Options, Repeats, Source
from sirt_core.survey.survey import Survey, WeightKind

Respellings = Mapping[Any, object]
Wording = Mapping[Any, str]
Labels = Mapping[Any, object]


def read_survey(
    source: Source | Survey,
    outcome: ItemName | None = None,
    *,
    positive: object = None,
    cut: object = None,
    items: Names | None = None,
    include: Names = (),
    ignore: Names = (),
    order: ByColumn = (),
    missing: ByColumn = (),
    reverse: Names = (),
    respell: Respellings | None = None,
    wording: Wording | None = None,
    labels: Labels | None = None,
    person: ItemName | Literal[False] | None = None,
    weight: ItemName | None = None,
    weight_kind: WeightKind | None = None,
    key: object = None,
    points: float | Mapping[ItemName, float] | None = None,
    blank: Blank = "wrong",
    layout: Layout = "auto",
    header: int | tuple[int, int] | Literal[False] | None = None,
    sheet: str | int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    dictionary: Source | Literal[False] | None = None,
    long: tuple[ItemName, ItemName, ItemName] | None = None,
    repeats: Repeats = "auto",
    all_rows: bool = False,
) -> Survey:
    """Read and code a questionnaire. The survey's `notes` say all that was decided.

    A column may be named by its header or its wording, and an answer by its code or its label. Case
    and spacing don't matter.

    Parameters
    ----------
    source : path, open file, DataFrame or Survey
        CSV, TSV, Excel, SPSS or Stata, zipped or not, as saved by Qualtrics, Google Forms,
        SurveyMonkey, REDCap, LimeSurvey, Moodle, Canvas, Microsoft Forms or a spreadsheet, or as a
        long table. A DataFrame may be from pandas or polars. A `Survey` is coded again, and keeps
        its outcome, weights and persons.
    outcome : str, optional
        The column to predict.
    positive : value or list, optional
        The outcome's positive value, or a list of them.
    cut : number or str, optional
        For an ordered outcome or a score, the lowest value that is positive.
    items : list, optional
        Use only these columns as items, in this order.
    include : list, optional
        Use these columns as items, though they would be set aside.
    ignore : list, optional
        Set these columns aside.
    order : list or dict, optional
        Answers from lowest to highest: by column, or one list for all the columns that have those
        answers. A listed answer is never taken for missing.
    missing : list or dict, optional
        Further values that are no answer: by column, or one list for all.
    reverse : list, optional
        Turn these items' scales around. "q3" then becomes the item "q3_r".
    respell : dict, optional
        What was meant by each slip, as in `{"Agre": "Agree"}`.
    wording : dict, optional
        The questions' wording, by column.
    labels : dict, optional
        Words for numeric answers, as in `{0: "Never", 1: "Often"}`: by column, or one dict for all
        the items with that scale.
    person : str or False, optional
        The column that tells whose row it is, so that validation keeps a person's rows together. By
        default it is an ID that repeats. False takes each row for a person.
    weight : str, optional
        The column of case weights.
    weight_kind : {"sampling", "frequency"}, optional
        Say "frequency" if each weight counts identical rows. Otherwise they are sampling weights,
        but for those of a `Survey`, which keep their kind.
    key : dict, list, str, path or DataFrame, optional
        An exam's right answers, which score 1: `{"q1": "B", "q2": ["A", "C"]}`, a list, "BDACB", or
        a file or table of them. "scored", for one column or for all, says that it holds marks
        already. By default it is the file's own row titled "Key", if any.
    points : dict or float, optional
        In an exam, each question's full marks, as in `{"essay": 10}`, or one number for all. By
        default they are what the file says, or else 1, or for marks the best that anyone got.
    blank : {"wrong", "missing"}, default "wrong"
        In an exam, whether a blank is wrong, or missing since the question was not presented.
    layout : str, default "auto"
        The tool that made the file, such as "qualtrics", or "plain" for no special handling.
    header : int, (int, int) or False, optional
        The number of the header's row, counted from 1. Give two numbers for a header of two rows,
        and False if there is none.
    sheet : str or int, optional
        A workbook's sheet, by name or by position from 0. By default the largest that is shown.
    separator : str, optional
        The character between a text file's cells.
    encoding : str, optional
        The text's encoding, if it is neither Unicode nor Windows-1252.
    dictionary : path, DataFrame or False, optional
        REDCap's data dictionary. By default it is the one beside the export. False reads none.
    long : (str, str, str), optional
        For a table with a row for each answer, its person, item and answer columns.
    repeats : {"auto", "keep", "first", "last"}, default "auto"
        Where a person answered an item more than once, keep each answer as a row of that person, or
        take the first or the last.
    all_rows : bool, default False
        Keep previews, empty and abandoned rows, and rows of totals.

    Returns
    -------
    Survey
        The coded answers, which every model and widget takes. Print it to read the notes.

    Raises
    ------
    ValueError
        If the file or an argument can't be used. The message names the cause and the fix.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> import pandas as pd
    >>> table = pd.DataFrame({
    ...     "sleep": ["Never", "Often", "Sometimes", "Don't know"],
    ...     "worry": ["Often", "Often", "Never", "Sometimes"],
    ...     "treated": ["No", "Yes", "No", "Yes"],
    ... })
    >>> survey = sw.read_survey(table, outcome="treated")
    >>> survey.responses
       sleep  worry
    0    1.0    3.0
    1    3.0    3.0
    2    2.0    1.0
    3    NaN    2.0
    >>> survey.outcome.tolist()
    [0, 1, 0, 1]
    """
    options = Options(
        layout, header, sheet, separator, encoding, dictionary, long, repeats, all_rows
    )
    choices = Choices(
        outcome=outcome,
        positive=positive,
        cut=cut,
        items=items,
        include=include,
        ignore=ignore,
        order=order,
        missing=missing,
        reverse=reverse,
        respell=respell,
        wording=wording,
        labels=labels,
        person=person,
        weight=weight,
        weight_kind=weight_kind,
        key=key,
        points=points,
        blank=blank,
    )
    return code_table(read_table(source, options), choices)
