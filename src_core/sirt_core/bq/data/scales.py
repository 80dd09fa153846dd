"""The fitted items' scales, and new people's answers on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pandas as pd

from sirt_core.arrays import Floats, Mask
from sirt_core.bq.data.tables import Table, as_numbers, missing_codes, named_columns
from sirt_core.survey import as_frame
from sirt_core.survey.frames import is_file
from sirt_core.survey.inputs import encode
from sirt_core.survey.question import ItemName, Question
from sirt_core.survey.survey import MISSING, Answers, Survey
from sirt_core.words import listed

ItemModel = Literal["auto", "normal", "2pl", "graded", "gpcm", "rasch", "nominal"]


@dataclass(frozen=True, eq=False)
class Scales:
    """By item: its model, its question (None if continuous), and its mean and SD in the data.

    Attributes:
        limits: (items, 2), the `code_limits` of those that have no question.
        columns: The item in each column of the fitted table, or None. Without it, `items`.
    """

    items: tuple[ItemName, ...]
    models: tuple[str, ...]
    questions: tuple[Question | None, ...]
    means: Floats
    spreads: Floats
    limits: Floats
    columns: tuple[ItemName | None, ...] = ()

    @classmethod
    def plain(cls, items: Sequence[ItemName], models: Sequence[str]) -> Self:
        """Of items whose answers are already the numbers that their models read."""
        size, limits = len(items), np.tile([-np.inf, np.inf], (len(items), 1))
        return cls(
            tuple(items), tuple(models), (None,) * size, np.zeros(size), np.ones(size), limits
        )

    @cached_property
    def is_normal(self) -> Mask:
        """(items,)."""
        return np.array([model == "normal" for model in self.models])

    @property
    def is_rasch(self) -> Mask:
        """(items,)."""
        return np.array([model == "rasch" for model in self.models])

    @property
    def shares_loadings(self) -> bool:
        """Whether all items of a skill have one loading on it, as in the Rasch model."""
        return "rasch" in self.models

    @cached_property
    def units(self) -> Floats:
        """(items,): what the model divides each item by."""
        return np.where(self.is_normal, self.spreads, 1.0)

    @property
    def origins(self) -> Floats:
        """(items,): what the model subtracts from each item."""
        return np.where(self.is_normal, self.means, 0.0)

    def take(self, columns: Sequence[int]) -> Self:
        """Only the items at these positions."""
        return type(self)(
            tuple(self.items[column] for column in columns),
            tuple(self.models[column] for column in columns),
            tuple(self.questions[column] for column in columns),
            self.means[list(columns)],
            self.spreads[list(columns)],
            self.limits[list(columns)],
            self.columns,
        )

    def read(self, responses: Table | Survey) -> tuple[Floats, pd.Index]:
        """New people's (people, items) values on these scales, and the rows' labels."""
        source: Survey | pd.DataFrame
        numbers: dict[int, Floats] = {}
        if is_file(responses) and all(self.questions):
            every = tuple(filter(None, self.questions))
            places, index = encode(responses, every)
            responses = Survey(places, every, index)
        if isinstance(responses, Survey):
            source, table = responses, responses.responses
        else:
            table = self._named(as_frame(responses))
            source, numbers = self._without_new_numbers(table)
        values: Floats = np.empty((len(source), len(self.items)))
        coded = [column for column, question in enumerate(self.questions) if question]
        if coded:
            questions = [question for question in self.questions if question]
            answers = encode(source, questions)[0]
            for column, question, places in zip(coded, questions, answers.T, strict=True):
                values[:, column] = as_values(places, question, self.models[column])
        if plain := [column for column, question in enumerate(self.questions) if not question]:
            names = [self.items[column] for column in plain]
            given = as_numbers(named_columns(table, names, "the responses"))
            given[missing_codes(given, self.limits[plain])] = np.nan
            if coded:
                values[:, plain] = given
            else:
                values = given
        for column, new in numbers.items():
            np.copyto(values[:, column], new, where=~np.isnan(new))
        values -= self.origins
        values /= self.units
        return values, source.index

    def _named(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Columns without names are those of the fitted table, or only its items."""
        if not frame.columns.equals(pd.RangeIndex(frame.shape[1])):
            return frame
        items = [name for name in self.columns if name is not None]
        for names in (self.columns, items, [name for name in items if name in self.items]):
            # To items that are themselves called 0, 1, 2..., those are names.
            if len(names) == frame.shape[1] and any(isinstance(name, str) for name in names):
                return frame.set_axis(list(names), axis=1).loc[:, pd.notna(list(names))]
        return named_columns(frame, self.items, "the responses")

    def _without_new_numbers(self, frame: pd.DataFrame) -> tuple[pd.DataFrame, dict[int, Floats]]:
        """Take out the numbers that a normal item has not seen, but can use, by column.

        These are fractions, and any answer of a longer scale that holds the item's. Others, such
        as 99, are left to be coded as missing.
        """
        scales = {frozenset(question.codes) for question in self.questions if question}
        numbers, rest = {}, frame.copy(deep=False)
        for column, (item, question) in enumerate(zip(self.items, self.questions, strict=True)):
            if not (question and self.is_normal[column]) or question.column or item not in frame:
                continue
            if frame[item].ndim == 1 and pd.api.types.is_any_real_numeric_dtype(frame[item]):
                given = frame[item].to_numpy(float, na_value=np.nan)
                wider = [code for own in scales if own >= set(question.codes) for code in own]
                usable = (given % 1 > 0) | ((min(wider) <= given) & (given <= max(wider)))
                if (new := usable & ~np.isin(given, question.codes)).any():
                    numbers[column], rest[item] = (
                        np.where(new, given, np.nan),
                        frame[item].mask(new),
                    )
        return rest, numbers

    def describe(self) -> str:
        """Which items got which model, in a sentence."""
        words = {"normal": "continuous (normal)", "2pl": "binary (2PL)", "graded": "graded"}
        words |= {"gpcm": "generalized partial credit items", "rasch": "Rasch items"}
        words |= {"nominal": "nominal (answers in no order)"}
        if len(set(self.models)) == 1:
            return f"All items are treated as {words[self.models[0]]}."
        groups = pd.Series(self.items).groupby(list(self.models))
        parts = [f"{listed(names)} as {words[str(model)]}" for model, names in groups]
        return f"Items are treated by their answers: {'; '.join(parts)}."


def as_values(places: Answers, question: Question, model: str) -> Floats:
    scale = question.codes if model == "normal" else range(len(question.codes))
    values: Floats = np.array([*scale, np.nan])[places]
    return values


def as_places(values: Floats) -> Answers:
    """The values of discrete items, with `MISSING` for NaN."""
    return np.fmax(values, MISSING).astype(np.int8)
