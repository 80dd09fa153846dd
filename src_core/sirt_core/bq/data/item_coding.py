"""Which model each item gets, and how its answers become the numbers that the model reads."""

from collections.abc import Sequence
from contextlib import suppress
from typing import get_args

import numpy as np
import pandas as pd

from sirt_core.arrays import Floats, Integers, Mask
from sirt_core.bq.data.scales import ItemModel, as_values
from sirt_core.bq.data.tables import NotNumeric, as_numbers
from sirt_core.survey.cells.table import Table
from sirt_core.survey.coding.choices import Choices
from sirt_core.survey.coding.plan import code_table
from sirt_core.survey.inputs import as_survey
from sirt_core.survey.limits import USUAL_ANSWERS
from sirt_core.survey.question import ItemName, Question
from sirt_core.survey.survey import Survey
from sirt_core.words import listed

# Where every scale has more answers than this, "auto" treats them as continuous.
MOST_GRADED_ANSWERS = 7
# A column of whole numbers may hold this many codes for "no answer" beside its scale.
SPARE_CODES = 3


def code_items(
    frame: pd.DataFrame, survey: Survey | None, counted: Mask, item_model: ItemModel, nominal: bool
) -> tuple[Floats, list[str], list[Question | None], tuple[str, ...]]:
    """Values (people, items), models, questions and notes. Only `counted` rows shape a scale."""
    allowed = [name for name in get_args(ItemModel) if nominal or name != "nominal"]
    if item_model not in allowed:
        known = ", ".join(f'"{name}"' for name in allowed)
        raise ValueError(f"item_model must be one of {known}, not {item_model!r}.")
    values, worded = _numbers(frame)
    distinct, short = _short_scales(values if counted.all() else values[counted])
    scaled = np.flatnonzero(short | worded).tolist()
    notes: tuple[str, ...] = ()
    if scaled and survey is None:
        columns = frame if len(scaled) == len(worded) else frame.take(scaled, axis=1)
        survey = _coded(columns, worded[scaled], named=True)
        notes = survey.notes if survey else ()
    found = {item: place for place, item in enumerate(survey.items)} if survey else {}
    given = {
        item: np.flatnonzero(np.bincount(survey.answers[counted, found[item]] + 1)[1:])
        for item in frame.columns.tolist()
        if survey and item in found
    }
    sizes = [len(used) for used in given.values() if len(used) > 1]
    # A mixture with continuous items has no test of fit and no score table, so it is a last resort.
    most_graded = MOST_GRADED_ANSWERS
    if sizes and min(sizes) <= most_graded and len(sizes) >= np.count_nonzero(distinct > 1):
        most_graded = USUAL_ANSWERS

    models: list[str] = []
    questions: list[Question | None] = []
    for column, item in enumerate(frame.columns.tolist()):
        question, count = None, distinct[column]
        if survey and item in found:
            question, places = survey.questions[found[item]], survey.answers[:, found[item]]
            count = len(used := given[item])
        elif worded[column] and frame[item].nunique() > 1:
            raise ValueError(f"{item} holds neither numbers nor ordered answers. {' '.join(notes)}")
        unordered = question is not None and count > 2 and not question.ordered
        if unordered and not (nominal and item_model in ("auto", "nominal")):
            raise ValueError(unordered_note([item]))
        wanted = "nominal" if unordered else item_model
        model = _model_for(item, wanted, count, bool(question), most_graded)
        if question and model != "normal" and count < len(question.codes):
            renumbered = np.full(len(question.codes) + 1, -1, dtype=np.int8)
            renumbered[used] = np.arange(count)
            question, places = question.with_answers(used.tolist()), renumbered[places]
        if question:
            values[:, column] = as_values(places, question, model)
        models.append(model)
        questions.append(question)
    return values, models, questions, notes


def unordered_note(items: Sequence[ItemName]) -> str:
    return (
        f"This model needs answers in order, and that of {listed(items)} is not known. "
        "Give it in sw.CodebookEditor or in read_survey(..., order=[...])."
    )


def unordered_items(survey: Survey) -> list[ItemName]:
    """Those whose order matters to a model, and is not known. Two answers fit either way round."""
    return [each.name for each in survey.questions if len(each.codes) > 2 and not each.ordered]


def item_columns(frame: pd.DataFrame) -> list[ItemName]:
    """The columns that look like items, when no Q names them.

    Where answer scales are the majority, only they count. Among measurements, any column of numbers
    does, unless it numbers the rows.
    """
    values, worded = _numbers(frame)
    distinct, short = _short_scales(values)
    survey = (
        _coded(frame.loc[:, short | worded], worded[short | worded])
        if (short | worded).any()
        else None
    )
    chosen = frame.columns.isin(survey.items if survey else []) | (~worded & (distinct < 2))
    measured = ~worded & ~chosen
    if measured.sum() >= chosen.sum():
        numbering = [
            (column == column.round()).all() and len(np.unique(column)) == len(column)
            for column in values.T
        ]
        chosen |= measured & ~np.array(numbering, bool)
    return list(
        frame.columns[chosen & ~frame.columns.isin(unordered_items(survey) if survey else [])]
    )


def _numbers(frame: pd.DataFrame) -> tuple[Floats, Mask]:
    """The numeric columns' values, and which columns hold words (and so are left NaN)."""
    worded = np.zeros(frame.shape[1], dtype=bool)
    with suppress(NotNumeric):
        return as_numbers(frame), worded
    for position, (_, column) in enumerate(frame.items()):
        numbers = pd.to_numeric(column.astype(object), errors="coerce")
        worded[position] = numbers.count() < column.count()
    values = np.full(frame.shape, np.nan)
    if not worded.all():
        values[:, ~worded] = as_numbers(frame.loc[:, ~worded])
    return values, worded


def _short_scales(values: Floats) -> tuple[Integers, Mask]:
    """By column: at least how many values it has, and whether they look like a scale of answers."""
    most = USUAL_ANSWERS + SPARE_CODES
    # The first rows settle it for measurements, and spare a sort of them all.
    for rows in (values[: 4 * most], values):
        ordered = np.sort(rows, axis=0)
        distinct = (ordered[1:] > ordered[:-1]).sum(axis=0) + 1
        if distinct.min() > most:
            return distinct, distinct <= most
    ordered *= 2
    halves = ~(np.floor(ordered) < ordered).any(axis=0)
    return distinct, (distinct == 2) | ((distinct > 2) & (distinct <= most) & halves)


def _coded(frame: pd.DataFrame, worded: Mask, named: bool = False) -> Survey | None:
    """If the columns were `named` as items, a pass mark or a short total among them stays one."""
    try:
        survey = as_survey(frame)
        # Numbers that make no answer scale are measurements, and no note may call them set aside.
        kept = worded | frame.columns.isin(survey.items)
        if named and len(survey.items) < len(kept):
            few = frame.nunique().between(2, MOST_GRADED_ANSWERS).to_numpy()
            if lost := frame.columns[few & ~frame.columns.isin(survey.items)].tolist():
                return code_table(Table.of(frame.loc[:, kept | few]), Choices(include=lost))
        return survey if kept.all() else as_survey(frame.loc[:, kept])
    except ValueError:
        # A few words may be answers in an unknown order. Many are names, dates or free text.
        if (frame.loc[:, worded].nunique() <= USUAL_ANSWERS).any():
            raise
        return None


def _model_for(
    item: ItemName, wanted: ItemModel, count: int, on_scale: bool, most_graded: int
) -> str:
    if wanted == "normal" or count < 2:
        return "normal"
    if wanted == "auto" and not (on_scale and count <= most_graded):
        if count == 2:
            raise ValueError(f"{item} has two values that cannot be read as answers. Use 0 and 1.")
        return "normal"
    if not on_scale or (wanted == "2pl" and count > 2):
        raise ValueError(
            f'{item} has {count} different values or more, which item_model="{wanted}" cannot fit. '
            'With "auto", each item gets the model that suits it.'
        )
    if wanted in ("gpcm", "rasch", "nominal"):
        return wanted
    return "2pl" if count == 2 else "graded"
