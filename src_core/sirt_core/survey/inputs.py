"""What every model calls on the data that it is given."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sirt_core.survey.cells.table import Table, index_of, names_of
from sirt_core.survey.coding.choices import Choices
from sirt_core.survey.coding.outcome import with_labels
from sirt_core.survey.coding.plan import code_table
from sirt_core.survey.coding.recoding import places_of_codes, recode
from sirt_core.survey.coding.rows import with_weights
from sirt_core.survey.frames import Data, as_data, in_row_order, is_file
from sirt_core.survey.limits import check_size
from sirt_core.survey.question import ItemName, Question
from sirt_core.survey.readers.coded import items_of
from sirt_core.survey.readers.detect import read_table
from sirt_core.survey.survey import Answers, Survey


def as_survey(
    X: Any, y: Any = None, sample_weight: Any = None, weight_kind: str = "sampling"
) -> Survey:
    """The survey that `fit(X, y, sample_weight)` means.

    Args:
        X: A `Survey`, or people by items as a DataFrame, an array or nested lists.
        y: (people,), two classes, with gaps allowed. It replaces a survey's own outcome.
        sample_weight: (people,), case weights.
        weight_kind: "sampling", or "frequency" if each weight counts identical rows.
    """
    labeled = isinstance(X, Survey | pd.DataFrame)
    if isinstance(X, Survey):
        survey = X
    else:
        data = as_data(X)
        check_size(*data.shape)
        table = Table.of(data, as_answers=True)
        survey = replace(code_table(table, Choices()), given_columns=names_of(data))
    if not survey.questions:
        raise ValueError(" ".join(["The survey has no items.", *survey.notes[:1]]))
    if labeled:
        y = in_row_order(y, survey.index, "y")
        sample_weight = in_row_order(sample_weight, survey.index, "sample_weight")
    if y is not None:
        survey = with_labels(survey, y)
    if sample_weight is not None:
        survey = with_weights(survey, sample_weight, weight_kind)
    return survey


def encode(
    X: Any, questions: Sequence[Question], known: Sequence[ItemName] = ()
) -> tuple[Answers, pd.Index]:
    """Code new answers by these questions alone.

    An answer among a question's `unused` ones takes the nearest answer's place. One that is off
    its scale is missing, and an absent column is unanswered; one warning names them all. Other
    columns are ignored.

    Args:
        X: A `Survey`, a DataFrame of codes or labels, a dict or Series for one person, a path or
            file in any layout, or an array with one column for each of `known` or of `questions`.
        questions: The model's questions.
        known: `Survey.columns` of the survey that the model was fitted to.

    Returns:
        The (people, questions) places on each scale or `MISSING`, and the rows' labels.
    """
    names = tuple([question.name for question in questions])
    if isinstance(X, Survey):
        own = {question.name: question for question in X.questions}
        if all(own.get(question.name) == question for question in questions):
            return (X if tuple(own) == names else X.select(names)).answers, X.index
        return recode(items_of(X), questions), X.index
    if is_file(X):
        table = read_table(X)
        return recode(table, questions), table.index
    data = as_data(_one_person(X, names))
    given = (
        names_of(data) if _has_names(data, [*names, *known]) else _by_position(data, names, known)
    )
    positions = {name: position for position, name in enumerate(given)}
    if names and len(data) and all(name in positions for name in names):
        chosen = [positions[name] for name in names]
        if given != names:
            data = data.iloc[:, chosen] if isinstance(data, pd.DataFrame) else data[:, chosen]
            given = names
        if (answers := places_of_codes(data, questions)) is not None:
            return answers, index_of(data)
    table = Table.of(data)
    columns = (replace(c, name=name) for c, name in zip(table.columns, given, strict=True))
    return recode(replace(table, columns=tuple(columns)), questions), table.index


def _one_person(X: Any, names: Sequence[ItemName]) -> Any:
    if isinstance(X, pd.Series):
        return X.to_frame().T
    if isinstance(X, Mapping) and not any(np.ndim(answer) for answer in X.values()):
        return pd.DataFrame([dict(X) or dict.fromkeys(names)])
    return X


def _has_names(data: Data, wanted: Sequence[ItemName]) -> bool:
    """A DataFrame's default 0, 1, 2... are names only to a model whose items are called so."""
    if not isinstance(data, pd.DataFrame):
        return False
    unnamed = isinstance(data.columns, pd.RangeIndex)
    return not unnamed or any(isinstance(name, int) for name in wanted)


def _by_position(
    data: Data, names: tuple[ItemName, ...], known: Sequence[ItemName]
) -> tuple[ItemName, ...]:
    for columns in (tuple(known), names):
        if len(columns) == data.shape[1]:
            return columns
    raise ValueError(
        f"X has {data.shape[1]} columns without names, but the model was fitted to "
        f"{len(known) or len(names)}. Pass a DataFrame, whose columns are matched by name."
    )
