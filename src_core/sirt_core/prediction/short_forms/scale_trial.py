"""The scales in the folds: what a form's figures are, once its choosing is paid for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from sirt_core.arrays import Floats, Integers, Mask
from sirt_core.classical import find_keys, ratio
from sirt_core.moments import PairSums, effective_size
from sirt_core.prediction.cases.cases import Cases
from sirt_core.prediction.short_forms.moments import FIGURES, completed, figures, moments
from sirt_core.prediction.short_forms.scale_search import KeyedScale
from sirt_core.prediction.short_forms.trial import Columns

# Intervals come from leaving out each of about this many blocks of people. Their error is then
# known to within 7%, and the work no longer grows with the people.
N_BLOCKS = 100
_OF_RELIABILITY = np.isin(FIGURES, ["alpha", "r_corrected"])
_OF_OUTCOME = FIGURES.index("r_outcome")


@dataclass(frozen=True, eq=False)
class Figures:
    """Each scale's `FIGURES` in one form.

    Attributes:
        values: (scales, figures).
        deviations: (blocks, scales, figures), how they move when a block is left out.
        optimism: (scales, figures), what was taken off them. It is an estimate whose error is about
            its own size, so it widens the intervals.
    """

    values: Floats
    deviations: Floats
    optimism: Floats

    def mean(self, counted: Mask) -> Self:
        """Those of one scale that is the average of the `counted`."""
        parts = self.values, self.deviations, self.optimism
        return type(self)(*(part[..., counted, :].mean(axis=-2, keepdims=True) for part in parts))

    def columns(self) -> dict[str, Floats]:
        """Each figure with the jackknife's 95% interval, which is symmetric in Fisher's z."""
        n_blocks = len(self.deviations)
        errors = np.sqrt((n_blocks - 1) * self.deviations.var(axis=0) + self.optimism**2)
        inside = self.values.clip(-1 + 1e-9, 1 - 1e-9)
        reach = stdtrit(n_blocks - 1, 0.975) * errors / (1 - inside**2)
        low = np.minimum(np.tanh(np.arctanh(inside) - reach), self.values)
        high = np.maximum(np.tanh(np.arctanh(inside) + reach), self.values)
        ends = {"": self.values, "_low": low, "_high": high}
        return {
            name + end: table[:, place]
            for place, name in enumerate(FIGURES)
            for end, table in ends.items()
        }


class ScaleSample:
    """Some people's answers to the scales, as covariances.

    Args:
        keys: (items, scales), 1, -1 for a reversed item, or 0 for one outside the scale.
        blocks: (rows,), numbered from 0, and equal within a group.
    """

    def __init__(self, cases: Cases, keys: Floats, blocks: Integers) -> None:
        self.keys, self._weights = keys, cases.weights
        self._values = np.column_stack([cases.survey().responses, cases.classes])
        self._members = [np.flatnonzero(own) for own in keys.T]
        self._everyone = self._covariance(np.ones(len(cases), bool))
        self._products = [self._by_block(own, blocks) for own in self._members]
        self._known: dict[tuple[int, bytes], tuple[Floats, Floats]] = {}

    @property
    def has_unseen_pairs(self) -> bool:
        """Whether some items of a scale were never answered together."""
        return any(np.isnan(self._everyone[np.ix_(own, own)]).any() for own in self._members)

    @cached_property
    def long(self) -> Figures:
        return self.figures(tuple(range(len(self.keys))))

    def chosen(self, form: Columns) -> list[Mask]:
        """For each scale, which of its members are in the form."""
        taken = np.bincount(form, None, len(self.keys)) > 0
        return [taken[own] for own in self._members]

    def figures(self, form: Columns) -> Figures:
        """As these people give them, whoever chose the form."""
        found = [self._of_scale(scale, own) for scale, own in enumerate(self.chosen(form))]
        values, deviations = zip(*found, strict=True)
        return Figures(np.array(values), np.stack(deviations, axis=1), np.zeros(np.shape(values)))

    def _of_scale(self, scale: int, chosen: Mask) -> tuple[Floats, Floats]:
        if (key := (scale, chosen.tobytes())) not in self._known:
            keys = self.keys[self._members[scale], scale]
            values = figures(moments(self._among(self._everyone, self.keys, scale), keys, chosen))
            values[_OF_RELIABILITY & (chosen.sum() < 2)] = np.nan
            products = self._products[scale]
            without = figures(moments(products.sum(axis=0) - products, keys, chosen))
            self._known[key] = values, np.nan_to_num(without - values)
        return self._known[key]

    def _covariance(self, rows: Mask) -> Floats:
        weights = self._weights[rows]
        return PairSums(self._values[rows], weights).covariances(
            weights.sum() / effective_size(weights)
        )

    def _among(self, covariance: Floats, keys: Floats, scale: int) -> Floats:
        own = self._members[scale]
        return completed(covariance[np.ix_([*own, -1], [*own, -1])], keys[own, scale])

    def _by_block(self, members: Integers, blocks: Integers) -> Floats:
        """(blocks, members + 1, members + 1): each block's part of the covariances."""
        values = self._values[:, [*members, -1]]
        seen = ~np.isnan(values) * self._weights[:, None]
        means = ratio(self._weights @ np.nan_to_num(values), seen.sum(axis=0))
        centered = np.nan_to_num(values - means) * np.sqrt(self._weights[:, None])
        parts = (centered[blocks == block] for block in range(blocks.max() + 1))
        products = np.array([part.T @ part for part in parts])
        return np.asarray(products * np.nan_to_num(ratio(1, seen.T @ (seen > 0))))


class ScaleTrial(ScaleSample):
    """The scales of the cases that are searched, in the folds that `Cases.folds` makes.

    Args:
        keys: Items by scales.
        guessed: Whether the keys were found in these data, so that each fold must find its own.

    Attributes:
        training: The scales as each fold's training rows have them, and last as all the rows do.
    """

    def __init__(
        self, cases: Cases, keys: pd.DataFrame, guessed: bool, n_folds: int, seed: int
    ) -> None:
        blocks = cases.turns(seed) % (n_folds * max(N_BLOCKS // n_folds, 1))
        super().__init__(cases, keys.to_numpy(float), blocks)
        self.names = keys.columns
        self.training: list[list[KeyedScale]] = []
        self._fold_keys = []
        for fold in range(n_folds):
            rows = blocks % n_folds != fold
            covariance = self._covariance(rows)
            self._fold_keys.append(self._found_keys(covariance, rows) if guessed else self.keys)
            self.training.append(self._keyed(covariance, self._fold_keys[-1]))
        self.training.append(self._keyed(self._everyone, self.keys))
        self._sides = [_on_both_sides(products, n_folds) for products in self._products]

    def fair_figures(self, form: Columns, by_fold: Sequence[Columns]) -> Figures:
        """The form's own figures, less their optimism.

        That is how much better the folds' forms look on those who chose them than on those who
        were held out. The held-out figures alone would not do for a table by scale: a fold's
        form may give a scale more items than this form does.
        """
        own, in_folds = self.figures(form), [self.chosen(each) for each in by_fold]
        sums = np.zeros((len(self._members), 2, 6))
        for scale, chosen in enumerate(self.chosen(form)):
            for fold, keys in enumerate(self._fold_keys):
                # Of a whole scale only the keys were chosen.
                taken = chosen if chosen.all() else in_folds[fold][scale]
                signs = keys[self._members[scale], scale]
                sums[scale] += moments(self._sides[scale][fold], signs, taken)
        training, held_out = figures(sums).swapaxes(0, 1)
        optimism = np.nan_to_num(training - held_out)
        better = np.ones(optimism.shape)
        better[:, _OF_OUTCOME] = np.sign(own.values[:, _OF_OUTCOME])
        optimism = better * (better * optimism).clip(0)
        return Figures(own.values - optimism, own.deviations, optimism)

    def _found_keys(self, covariance: Floats, rows: Mask) -> Floats:
        """They point the way of `keys`, so that the folds agree on which end is high."""
        n_people = np.count_nonzero(~np.isnan(self._values[rows, :-1]), axis=0).astype(float)
        keys = find_keys(covariance[:-1, :-1], self.keys != 0, n_people)
        return np.asarray(keys * np.where((keys * self.keys).sum(axis=0) < 0, -1, 1))

    def _keyed(self, covariance: Floats, keys: Floats) -> list[KeyedScale]:
        return [
            KeyedScale(own, self._among(covariance, keys, scale)[:-1, :-1] * np.outer(signs, signs))
            for scale, own in enumerate(self._members)
            for signs in [keys[own, scale]]
        ]


def _on_both_sides(products: Floats, n_folds: int) -> Floats:
    """(folds, 2, ...): the sums of the blocks' products in training, and held out."""
    held_out = np.array([products[fold::n_folds].sum(axis=0) for fold in range(n_folds)])
    return np.stack([products.sum(axis=0) - held_out, held_out], axis=1)
