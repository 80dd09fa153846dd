"""Whose row it is, and what it counts for."""

from dataclasses import replace
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from sirt_core.arrays import Floats, Integers
from sirt_core.survey.cells.factorize import BLANK
from sirt_core.survey.cells.table import Column
from sirt_core.survey.cells.values import parse
from sirt_core.survey.survey import MISSING, Survey, WeightKind
from sirt_core.words import counted, quoted


def as_weights(given: Any, n_rows: int) -> Floats:
    """(rows,), a copy of case weights that are fit for use."""
    try:
        weights = np.array(given, dtype=float)
    except (TypeError, ValueError):
        raise ValueError("Weights must be numbers, with no gaps.") from None
    if weights.shape != (n_rows,):
        raise ValueError(
            f"There must be one weight for each of {n_rows:,} rows, not {weights.shape}."
        )
    if not (weights.min() >= 0 and 0 < weights.sum() < np.inf):
        raise ValueError("Weights must be finite and not negative, with no gaps, and not all zero.")
    return weights


def require_weight_kind(kind: str) -> WeightKind:
    if kind not in ("sampling", "frequency"):
        raise ValueError(f'weight_kind must be "sampling" or "frequency", not {kind!r}.')
    return "frequency" if kind == "frequency" else "sampling"


def with_weights(survey: Survey, given: Any, kind: str) -> Survey:
    """The survey with these case weights. Whole numbers prove nothing: survey weights often are."""
    decided, weights = require_weight_kind(kind), as_weights(given, len(survey))
    counts = decided == "frequency"
    meaning = "counts of identical rows" if counts else "sampling weights, rescaled to a mean of 1"
    notes = (*survey.notes, f"The weights are taken as {meaning} (weight_kind={decided!r}).")
    return replace(survey, weights=weights, weight_kind=decided, notes=notes)


def with_weight_column(survey: Survey, column: Column, kind: str) -> Survey:
    """The survey weighted by this column. A row with no weight counts for nothing."""
    if words := [v.words for v in column.values if v.number is None and not v.is_no_answer]:
        raise ValueError(f"The weights in {column.name!r} must be numbers, not {quoted(words, 3)}.")
    column.refuse_unclear_commas()
    weights = column.numbered([value.number for value in column.values])
    blank = np.isnan(weights)
    note = f"Weighted by {column.name!r}."
    if blank.any():
        note += f" No weight in {counted(int(blank.sum()), 'row')}: taken as 0."
    return with_weights(
        replace(survey, notes=(*survey.notes, note)), np.where(blank, 0, weights), kind
    )


def id_key(cell: object) -> str:
    """What the spellings of one ID have in common: 7, "7.0", " 7" and a full-width 7."""
    return normalize("NFKC", str(cell)).strip().removesuffix(".0")


def identify(column: Column) -> Integers:
    """(rows,), numbers from 0 in order of appearance, equal for equal IDs; `BLANK` for none."""
    spelled = np.array([*map(id_key, column.distinct.tolist())], dtype=object)
    numbers = pd.factorize(spelled)[0]
    # "N/A" in many rows is no one's ID.
    for common in np.argsort(-column.counts)[:3]:
        if parse(spelled[common]).is_no_answer:
            numbers[common] = BLANK
    same = np.append(numbers, BLANK)[column.cells]
    named = same != BLANK
    same[named] = pd.factorize(same[named])[0]
    return same


def with_persons(survey: Survey, column: Column) -> Survey:
    """The survey with an anonymous number for each ID. A row with no ID is a person of its own."""
    same = identify(column)
    persons, distinct = pd.factorize(np.where(same == BLANK, -1 - np.arange(len(same)), same))
    note = f"{column.name!r} tells whose row it is: "
    if len(distinct) == len(survey):
        return replace(survey, notes=(*survey.notes, note + "no one has more than one."))
    note += f"{len(survey):,} rows come from {len(distinct):,} people."
    return _with_shared_outcome(
        replace(survey, persons=persons, notes=(*survey.notes, note)), persons
    )


def _with_shared_outcome(survey: Survey, persons: Integers) -> Survey:
    """Where outcomes stand on rows of their own, give them to the rows that hold the answers."""
    if survey.classes is None:
        return survey
    known = survey.classes != MISSING
    if (survey.answers[known] != MISSING).any() or np.bincount(persons[known]).max() > 1:
        return survey
    by_person = np.full(len(survey), MISSING, dtype=np.int8)
    by_person[persons[known]] = survey.classes[known]
    classes = np.where(known, MISSING, by_person[persons]).astype(np.int8)
    note = "Each outcome stood on a row with no answers, and was moved to that person's other rows."
    return replace(survey, classes=classes, notes=(*survey.notes, note))
