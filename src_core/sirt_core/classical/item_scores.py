"""The numbers that sums are made of, from a survey or from a table with measurements in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from sirt_core.arrays import Floats, Mask
from sirt_core.bq import QMatrix, Responses, beside_columns, item_columns, name_key, prepare
from sirt_core.moments import PairSums, effective_size
from sirt_core.survey import MISSING, ItemName, Survey, as_frame, as_survey
from sirt_core.words import listed


@dataclass(frozen=True, eq=False)
class ItemScores:
    """People's scores on the items, before any is reversed.

    Attributes:
        survey: The rows, their weights, and those of the items that have a list of answers.
        values: (people, items), NaN for a gap or for an answer that has no order.
        ends: (items, 2), the lowest and highest score that can be given. NaN for a measurement.
        set_aside: Columns that were not read, or that have no two different answers.
        notes: What was decided in reading a table, which no `Survey` has shown the user.
    """

    survey: Survey
    items: tuple[ItemName, ...]
    values: Floats
    ends: Floats
    set_aside: tuple[ItemName, ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def of_survey(cls, survey: Survey) -> Self:
        ordered = [question.ordered for question in survey.questions]
        values = np.where(ordered, survey.responses.to_numpy(), np.nan)
        ends = np.array([question.ends for question in survey.questions], float)
        return cls(survey, tuple(survey.items), values, ends)

    @classmethod
    def of_responses(cls, responses: Responses) -> Self:
        scales = responses.scales
        values = responses.everyone * scales.units + scales.origins
        coded = {place: each for place, each in enumerate(scales.questions) if each}
        answers = np.full((len(values), len(coded)), MISSING, np.int8)
        for column, (place, question) in enumerate(coded.items()):
            given, codes = ~np.isnan(values[:, place]), np.array(question.codes)
            places = values[given, place]
            if scales.is_normal[place]:
                places = np.searchsorted((codes[1:] + codes[:-1]) / 2, places)
            answers[given, column] = places
            has_order = question.ordered or len(codes) == 2
            values[given, place] = codes[answers[given, column]] if has_order else np.nan
        survey = Survey(
            answers,
            tuple(coded.values()),
            responses.index,
            weights=responses.case_weights,
            weight_kind="sampling" if responses.sampled else "frequency",
        )
        ends = np.array(
            [each.ends if each else (np.nan, np.nan) for each in scales.questions], float
        )
        return cls(survey, scales.items, values, ends, responses.set_aside)

    def with_ends(self, ends: tuple[float, float], chosen: Mask) -> Self:
        """With the same lowest and highest score for these (items,)."""
        if np.shape(ends) != (2,) or not (np.isfinite(ends).all() and ends[0] < ends[1]):
            raise ValueError(f"ends must be the lowest and the highest answer, not {ends!r}.")
        beyond = ((self.values < ends[0]) | (self.values > ends[1])).any(axis=0) & chosen
        if beyond.any():
            names = listed(np.array(self.items, object)[beyond])
            raise ValueError(f"There are answers beyond the ends {ends!r} in {names}.")
        return replace(self, ends=np.where(chosen[:, None], ends, self.ends))

    @cached_property
    def weights(self) -> Floats:
        """(people,), 0 for those who have no score."""
        weights: Floats = self.survey.case_weights * ~np.isnan(self.values).all(axis=1)
        if not weights.any():
            raise ValueError(
                "No one has answered an item whose answers have an order. If they have one, give "
                "it in read_survey(..., order=[...]), or an exam's right answers in key=."
            )
        return weights

    @property
    def counts_rows(self) -> bool:
        return self.survey.weight_kind == "frequency"

    @property
    def is_exam(self) -> bool:
        return any(question.marking for question in self.survey.questions)

    @cached_property
    def coded(self) -> list[int]:
        """Where the survey's questions stand among the items."""
        return self.place_of(self.survey.items, "The survey")

    @cached_property
    def n_answered(self) -> Floats:
        """(items,)."""
        given = ~np.isnan(self.values)
        given[:, self.coded] = self.survey.answers != MISSING
        return self.head_counts(given)

    @cached_property
    def n_people(self) -> float:
        """Kish's number, under sampling weights."""
        return float(self.weights.sum()) if self.counts_rows else effective_size(self.weights)

    @cached_property
    def pairs(self) -> PairSums:
        return PairSums(self.values, self.weights)

    @cached_property
    def covariance(self) -> Floats:
        return self.pairs.covariances(self.weights.sum() / self.n_people)

    @cached_property
    def pivots(self) -> Floats:
        """(items,): a reversed score is this less the score. A measurement keeps its range."""
        counted = self.values if self.weights.all() else self.values[self.weights > 0]
        seen = np.fmin.reduce(counted) + np.fmax.reduce(counted)
        return np.asarray(np.where(np.isnan(self.ends[:, 0]), seen, self.ends.sum(axis=1)))

    def head_counts(self, given: Mask) -> Floats:
        """(columns,): how many people the True rows of (people, columns) are worth."""
        return np.asarray(self.weights @ given * (self.n_people / self.weights.sum()))

    def keyed(self, keys: Floats) -> Floats:
        """(people, items), reversed where the (items,) key is -1."""
        return np.where(keys < 0, self.pivots - self.values, self.values)

    def place_of(self, names: Sequence[ItemName], what: str) -> list[int]:
        """Where these items stand. One that `read_survey` reversed answers to its column, too."""
        known = {name_key(q.column): q.name for q in self.survey.questions if q.column is not None}
        known |= {name_key(item): item for item in self.items}
        if absent := [name for name in names if name_key(name) not in known]:
            raise ValueError(
                f"{what} names {listed(absent)}, which cannot be found among the items. "
                f"These are {listed(self.items)}. If a survey's notes say that a column was set "
                "aside, name it in read_survey(..., include=[...])."
            )
        places = {item: place for place, item in enumerate(self.items)}
        return [places[known[name_key(name)]] for name in names]


def item_scores(data: Survey | Responses | pd.DataFrame, q: QMatrix | None) -> ItemScores:
    """With a Q, only a table's columns that it names are read. They may be measurements."""
    if not isinstance(data, Survey | Responses) and q is not None:
        frame = as_frame(data)
        columns = frame.columns.tolist()
        read = prepare(frame, beside_columns(q, columns).items, "normal")
        scores = ItemScores.of_responses(read)
        unread = [name for name in columns if name not in scores.items]
        return replace(scores, set_aside=(*scores.set_aside, *unread), notes=read.notes)
    if isinstance(data, Responses):
        return ItemScores.of_responses(data)
    try:
        survey = as_survey(data)
    except ValueError:
        # A table of nothing but measurements makes no survey.
        if isinstance(data, Survey) or not (measured := item_columns(as_frame(data))):
            raise
        read = prepare(data, measured, "normal")
        return replace(ItemScores.of_responses(read), notes=read.notes)
    return replace(ItemScores.of_survey(survey), notes=() if survey is data else survey.notes)
