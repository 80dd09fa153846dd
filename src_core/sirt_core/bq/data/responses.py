"""People's answers, prepared once for any number of fits. Nothing here is ever saved."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sirt_core.arrays import Floats, Integers
from sirt_core.bq.data.item_coding import code_items, item_columns, unordered_items, unordered_note
from sirt_core.bq.data.scales import ItemModel, Scales, as_places
from sirt_core.bq.data.tables import (
    Table,
    code_limits,
    missing_codes,
    name_key,
    named_columns,
    varying_columns,
)
from sirt_core.bq.regression.errors import normal_information
from sirt_core.bq.regression.normal_em import NormalFit, fit_normal_rows
from sirt_core.irt import (
    PatternRows,
    Patterns,
    column_scales,
    merge_repeats,
    pattern_rows,
    systematic_sample,
)
from sirt_core.moments import pair_correlations
from sirt_core.survey import as_frame, case_weights
from sirt_core.survey.question import ItemName
from sirt_core.survey.survey import Answers, Survey, WeightKind
from sirt_core.words import listed

# The unrestricted model is fitted only if one E-step takes fewer multiplications than this.
MOST_SATURATED_WORK = 2e9
# The same for its information, which is worked out once: about 60 items and 5,000 people.
MOST_INFORMATION_WORK = 5e10
# From this many answers on, quadrature runs in single precision, at twice the speed.
SINGLE_PRECISION_FROM = 20_000
# A grid over several skills has thousands of nodes, so fewer people fill the cache.
GRID_ROWS = 512
# The normal model's information costs as much again for each pattern of gaps. Past the first
# number, the second number of people stand in, which moves a standard error by about 1%.
MOST_PATTERNS, STAND_INS = 20_000, 8_000


@dataclass(frozen=True, eq=False, repr=False)
class Responses:
    """Make one with `prepare`.

    Attributes:
        everyone: (people, items): normal items in standard units, others as places on their
            scales, NaN where missing.
        case_weights: (people,).
        sampled: Whether the weights are sampling weights.
        set_aside: Items that were asked for, but have no two different answers.
        n_answers: (items,), if these people are only some of those who gave the scales' answers.
    """

    scales: Scales
    everyone: Floats
    case_weights: Floats
    sampled: bool
    index: pd.Index
    set_aside: tuple[ItemName, ...]
    notes: tuple[str, ...]
    n_answers: Integers | None = None
    _selections: dict[tuple[ItemName, ...], "Responses"] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        return f"Responses({len(self.everyone)} people, {len(self.scales.items)} items)"

    def select(self, items: Sequence[ItemName]) -> "Responses":
        """These items, less any that were set aside. The last selection is kept for reuse."""
        kept = tuple(item for item in items if item not in self.set_aside)
        if kept == self.scales.items:
            return self
        if (selection := self._selections.get(kept)) is None:
            columns = {item: column for column, item in enumerate(self.scales.items)}
            if unknown := [item for item in kept if item not in columns]:
                raise ValueError(f"The prepared responses have no item {listed(unknown)}.")
            if not kept:
                raise ValueError("No item of Q has two different answers.")
            chosen = [columns[item] for item in kept]
            self._selections.clear()
            selection = self._selections[kept] = replace(
                self, scales=self.scales.take(chosen), everyone=self.everyone[:, chosen]
            )
        return selection

    @cached_property
    def _counted(self) -> Integers:
        return np.flatnonzero((self.case_weights > 0) & ~np.isnan(self.everyone).all(axis=1))

    @cached_property
    def values(self) -> Floats:
        """(cases, items): the people who have a weight and an answer."""
        whole = len(self._counted) == len(self.everyone)
        return self.everyone if whole else self.everyone[self._counted]

    @cached_property
    def weights(self) -> Floats:
        """(cases,)."""
        weights = self.case_weights[self._counted]
        return weights / weights.mean() if self.sampled else weights

    @property
    def design_effect(self) -> float:
        """Kish's estimate of how much sampling weights inflate a chi-square statistic."""
        return float(np.mean(self.weights**2)) if self.sampled else 1.0

    @property
    def change_of_units(self) -> float:
        """What a log-likelihood of `values` lacks of that of the answers in their own units."""
        return -float(self.rows.counts @ np.log(self.scales.units))

    @cached_property
    def rows(self) -> PatternRows:
        """The cases, compressed for a normal model."""
        return pattern_rows(self.values, self.weights)

    @cached_property
    def answers(self) -> Answers:
        """`values`, if all items are discrete."""
        return as_places(self.values)

    @cached_property
    def patterns(self) -> tuple[Answers, Patterns]:
        """The cases' discrete answers, for quadrature."""
        answers, weights = self.answers, self.weights
        n_answers = (
            answers.max(axis=0).astype(int) + 1 if self.n_answers is None else self.n_answers
        )
        precision = np.float32 if answers.size >= SINGLE_PRECISION_FROM else np.float64
        if not self.sampled:
            answers, weights = merge_repeats(answers, n_answers, weights)
        return answers, Patterns(answers, n_answers, weights, precision, GRID_ROWS)

    @cached_property
    def in_order(self) -> tuple[Floats, Floats]:
        """Values and weights sorted by the answers, so that no draw depends on the file's order."""
        by_name = np.argsort([str(item) for item in self.scales.items])
        order = np.lexsort([self.weights, *self.values.T[by_name]])
        return self.values[order], self.weights[order]

    @cached_property
    def stand_ins(self) -> "Responses | None":
        """A systematic sample with the weight of all, if there are too many patterns of gaps.

        None also where a sample could miss what matters: heavy people, or a rare pair of items.
        """
        if self.sampled or len(self.rows.weight) <= MOST_PATTERNS:
            return None
        # By a sum of the answers in which no two items count alike, so that the order of the
        # file's rows and columns does not matter.
        places = np.argsort(np.argsort([str(item) for item in self.scales.items]))
        order = np.argsort(np.nan_to_num(self.values) @ np.log(places + np.pi))
        values = self.values[order[systematic_sample(self.weights[order], STAND_INS)]]
        seen = np.isfinite(values).astype(np.float32)
        if (seen.T @ seen).min() < STAND_INS / 2:
            return None
        weights = np.full(STAND_INS, self.weights.sum() / STAND_INS)
        return replace(self, everyone=values, case_weights=weights)

    @cached_property
    def correlations(self) -> Floats:
        """(items, items), each among the cases that have both items; NaN if there are none."""
        rows = self.rows
        weighted = rows.present * rows.constant[:, None]
        counts, sums = weighted.T @ weighted, rows.values.T @ weighted
        squares, products = (rows.values**2).T @ rows.present, rows.values.T @ rows.values
        return pair_correlations(counts, sums, squares, products)

    @cached_property
    def saturated(self) -> NormalFit | None:
        """The unrestricted normal model, if the data determine it."""
        seen = self.rows.observed
        shorter = np.minimum(seen.sum(axis=1), (~seen).sum(axis=1)).astype(float)
        work = len(self.rows.pattern) * seen.shape[1] ** 2 + 10 * (shorter**3).sum()
        if np.isnan(self.correlations).any() or work > MOST_SATURATED_WORK:
            return None
        with suppress(np.linalg.LinAlgError), np.errstate(invalid="ignore"):
            if (fit := fit_normal_rows(self.rows, 1e-7)).converged:
                return fit
        return None

    @cached_property
    def saturated_information(self) -> tuple[Floats, Floats] | None:
        """Its `normal_information` under sampling weights, if it is determined and not too large.

        Its sandwich is far too small unless the people are worth more than it has parameters.
        """
        people, n_items = self.values.shape
        size = (n_items + 1) * (n_items + 2) // 2
        if not self.sampled or people / self.design_effect < size:
            return None
        if (people + 4 * size) * size**2 > MOST_INFORMATION_WORK or not (fit := self.saturated):
            return None
        constant, free = np.ones((people, 1)), np.ones((n_items, 1), bool)
        return normal_information(
            constant, self.values - fit.mean, self.weights, free, fit.covariance, True
        )


def prepare(
    responses: Table | Survey | Responses,
    items: Sequence[ItemName] | None = None,
    item_model: ItemModel = "auto",
    sample_weight: ArrayLike | None = None,
    weight_kind: WeightKind = "sampling",
    *,
    nominal: bool = False,
) -> Responses:
    """Code these items, or all that look like items. A Survey brings its own weights.

    Args:
        nominal: Whether the model takes nominal items. If not, answers in no order are refused.
    """
    if isinstance(responses, Responses):
        if sample_weight is not None:
            raise ValueError("Prepared responses carry their own weights.")
        return responses
    survey = responses if isinstance(responses, Survey) else None
    table = responses.responses if isinstance(responses, Survey) else as_frame(responses)
    if survey is not None and sample_weight is None:
        sample_weight, weight_kind = survey.weights, survey.weight_kind
    if not len(table):
        raise ValueError("There are no rows to fit.")
    left_out: tuple[str, ...] = ()
    if items is None:
        items, left_out = _likely_items(table, survey)
    frame = named_columns(table, items, "the responses")
    weights = case_weights(sample_weight, weight_kind, frame.index)
    values, models, questions, notes = code_items(frame, survey, weights > 0, item_model, nominal)
    limits = code_limits(values)
    limits[[question is not None for question in questions]] = -np.inf, np.inf
    if (codes := missing_codes(values, limits)).any():
        found = listed([f"{code:g}" for code in np.unique(values[codes])])
        notes += (f"Took {found} for no answer in {listed(frame.columns[codes.sum(axis=0) > 0])}.",)
        values[codes] = np.nan

    counted = values if sample_weight is None else values[weights > 0]
    varies = varying_columns(counted)
    set_aside = tuple(items[column] for column in np.flatnonzero(~varies).tolist())
    if not varies.any():
        raise ValueError("No item has two different answers.")
    by_key = {name_key(item): item for item in items}
    columns = tuple(by_key.get(name_key(name)) for name in table.columns.tolist())
    with np.errstate(invalid="ignore"):
        means, spreads = column_scales(values, weights)
    named = set(items) <= set(columns)
    scales = Scales(
        tuple(items), tuple(models), tuple(questions), means, spreads, limits, columns * named
    )
    if set_aside:
        scales, values = scales.take(np.flatnonzero(varies).tolist()), values[:, varies]
        notes += (f"Set aside, for want of two different answers: {listed(set_aside)}.",)
    notes += left_out
    if sample_weight is not None:
        notes += (f"The weights are taken as {weight_kind} weights.",)
    sampled = sample_weight is not None and weight_kind == "sampling"
    values -= scales.origins
    values /= scales.units
    return Responses(scales, values, weights, sampled, frame.index, set_aside, notes)


def _likely_items(
    table: pd.DataFrame, survey: Survey | None
) -> tuple[list[ItemName], tuple[str, ...]]:
    """The items where no Q names them, and a note on the columns that are left out."""
    if survey is None:
        items = item_columns(table)
        others: list[ItemName] = [name for name in table.columns if name not in items]
        note = f"Left out, since they do not look like items: {listed(others)}."
        if not items:
            raise ValueError("No column holds numbers, or answers in a known order.")
    else:
        others = unordered_items(survey)
        items, note = [name for name in survey.items if name not in others], unordered_note(others)
        if not items:
            raise ValueError(note)
    return items, (note,) if others else ()
