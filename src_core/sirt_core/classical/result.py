"""`ItemAnalysis`."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from sirt_core import moments
from sirt_core.arrays import Floats
from sirt_core.bq import SkillName
from sirt_core.classical import reliability
from sirt_core.classical.item_scores import ItemScores
from sirt_core.classical.notes import keying_notes, scale_notes
from sirt_core.classical.options import group_count, option_table
from sirt_core.classical.scales import Scale, shares_at
from sirt_core.classical.subscores import added_value, true_correlations
from sirt_core.storage import FEWEST_PEOPLE
from sirt_core.summary import summary_html
from sirt_core.survey import ItemName
from sirt_core.words import counted

TOTAL = "total"


class ItemAnalysis:
    """What `item_analysis` finds. A number that the data don't define is NaN.

    Start with `scales` for reliability, `items` for each item's part in it, and `scores` for each
    person's sums. Each table is made when it is first read.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> analysis = sw.item_analysis(sw.datasets.load("lsat7"))
    >>> analysis.items[["difficulty", "item_rest", "alpha_without"]].head(3).round(2)
           difficulty  item_rest  alpha_without
    item
    item1        0.83       0.25           0.40
    item2        0.66       0.25           0.39
    item3        0.77       0.31           0.35
    """

    def __init__(
        self,
        data: ItemScores,
        scales: Mapping[SkillName, Scale],
        left_out: list[ItemName],
        guessed: bool,
    ) -> None:
        self._data, self._scales = data, list(scales.values())
        self._left_out, self._guessed = left_out, guessed
        self._by_scale = pd.Index(list(scales), name="scale")
        self._by_item = pd.Index(data.items, name="item")
        self._keys = np.column_stack([scale.keys for scale in self._scales])
        # An item's own figures are those in its first scale. One in none is set against the first.
        self._homes = np.arange(len(data.items)), (self._keys != 0).argmax(axis=1)

    @cached_property
    def scales(self) -> pd.DataFrame:
        """By scale: its reliability, and how its sum is spread.

        Cronbach's `alpha` and McDonald's `omega` have 95% intervals, from `alpha_low` to
        `alpha_high` and from `omega_low` to `omega_high`. `omega_raw` is for the items in their own
        units. `mean`, `sd` and `sem` (the standard error of measurement) are those of the sum.
        `floor` and `ceiling` are the shares of people with the lowest and highest possible score.
        The counts are `n_items`, `n_reversed`, `n_people` who answered any item, and `n_scored`
        people.
        """
        return pd.DataFrame([scale.figures for scale in self._scales], self._by_scale)

    @cached_property
    def keys(self) -> pd.DataFrame:
        """Items by scales: 1, or -1 where the item is reversed, or 0 where it is no part."""
        return pd.DataFrame(self._keys.astype(int), self._by_item, self._by_scale)

    @cached_property
    def cells(self) -> pd.DataFrame:
        """By item and scale, for each scale that the item is part of.

        `item_rest` is its correlation with the scale's other items, `alpha_without` is the scale's
        alpha if it were dropped, and `reversed` says whether it was turned round.
        """
        scales, items = np.nonzero(self._keys.T)
        columns = {
            "item_rest": np.concatenate([scale.item_rest for scale in self._scales]),
            "alpha_without": np.concatenate([scale.alpha_without for scale in self._scales]),
            "reversed": self._keys[items, scales] < 0,
        }
        index = pd.MultiIndex.from_arrays([self._by_item[items], self._by_scale[scales]])
        return pd.DataFrame(columns, index)

    @cached_property
    def item_scale(self) -> pd.DataFrame:
        """Items by scales: the correlation with the scale's sum, less the item if it is a part."""
        values = self._data.keyed(self._keys[self._homes])
        pairs = moments.PairSums(np.hstack([values, self._standings]), self._data.weights)
        found = pairs.correlations()[: len(self._keys), len(self._keys) :]
        found.T[self._keys.T != 0] = self.cells["item_rest"]
        return pd.DataFrame(found, self._by_item, self._by_scale)

    @cached_property
    def items(self) -> pd.DataFrame:
        """By item, as it is scored in its first `scale`.

        `n` counts its answers, which have a `mean` and `sd`. `difficulty` is the mean as a share of
        the way from the lowest score to the highest, so in an exam the share right. `item_rest` is
        its correlation with the scale's other items, and `alpha_without` is the scale's alpha if it
        were dropped. `reversed` says whether it was turned round. `floor` and `ceiling` are the
        shares of the lowest and highest answer.
        """
        data, keys = self._data, self._keys[self._homes]
        values, without = data.keyed(keys), np.full(self._keys.shape, np.nan)
        without.T[self._keys.T != 0] = self.cells["alpha_without"]
        means, (low, high) = moments.means(values, data.weights), data.ends.T
        floor, ceiling = shares_at(values, data.ends, data.weights)
        columns = {
            "scale": np.where(keys != 0, self._by_scale.to_numpy(object)[self._homes[1]], ""),
            "n": data.n_answered,
            "mean": means,
            "sd": np.sqrt(data.covariance.diagonal().clip(0)),
            "difficulty": moments.ratio(means - low, high - low),
            "item_rest": self.item_scale.to_numpy()[self._homes],
            "alpha_without": without[self._homes],
            "reversed": keys < 0,
            "floor": floor,
            "ceiling": ceiling,
        }
        return pd.DataFrame(columns, self._by_item)

    @cached_property
    def options(self) -> pd.DataFrame:
        """By item and answer: who chooses it.

        The columns are whether it is `right` (in an exam), its `count` and `share`, the correlation
        `item_rest` of choosing it with the other items' score, and its share in each group of
        ability, from the lowest, `ability_1`, up.
        """
        data, homes = self._data, self._homes[1]
        rest = self._standings[:, homes]
        for place, scale in enumerate(self._scales):
            others = reliability.rest_scores(*scale.centered)[1]
            rest[:, scale.members & (homes == place)] = others[:, homes[scale.members] == place]
        n_groups = group_count(float(np.median(data.n_answered)))
        return option_table(data.survey, rest[:, data.coded], data.weights, n_groups)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """People by scales: the sum, prorated over gaps. It is never exported."""
        return pd.DataFrame(self._sums, self._data.survey.index, self._by_scale)

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """Scales by scales: the correlations of the scores."""
        found = moments.PairSums(self._sums, self._data.weights).correlations()
        return pd.DataFrame(found, self._by_scale, self._by_scale)

    @cached_property
    def true_correlations(self) -> pd.DataFrame:
        """Scales by scales: the correlations, corrected for unreliability and shared items."""
        found = true_correlations(self._data.covariance, self._keys, self.alphas.to_numpy())
        return pd.DataFrame(found, self._by_scale, self._by_scale)

    @cached_property
    def subscores(self) -> pd.DataFrame:
        """By scale, if there are several: whether it is worth reporting beside the total.

        The proportional reduction in mean squared error (PRMSE) is the share of the scale's true
        score that is explained by its own sum (`prmse_own`), by the total (`prmse_total`) or by
        both (`prmse_both`). The scale `adds_value` if the first is above the second.
        """
        total = self._keys[self._homes]
        found = added_value(self._data.covariance, self._keys, total, self.alphas.to_numpy())
        table = pd.DataFrame(found, self._by_scale)
        # A scale that is the whole questionnaire ties with the total, but for rounding.
        table["adds_value"] = table["prmse_own"] > table["prmse_total"] + 1e-9
        return table if len(table) > 1 else table.iloc[:0]

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was reversed, was left out or needs a look."""
        return (
            *keying_notes(self._data, self.keys, self._guessed),
            *scale_notes(self._data, self._scales, self.cells, self._left_out),
            *self._data.notes,
        )

    @property
    def alphas(self) -> pd.Series[float]:
        """By scale, alpha alone. Unlike `scales`, it takes no pass over the people."""
        return pd.Series([scale.alpha for scale in self._scales], self._by_scale, name="alpha")

    @property
    def _sums(self) -> Floats:
        return np.column_stack([scale.scores for scale in self._scales])

    @cached_property
    def _standings(self) -> Floats:
        """(people, scales): like the sums, but for everyone who has an answer."""
        return np.column_stack([reliability.rest_scores(*s.centered)[0] for s in self._scales])

    @property
    def mean_scores(self) -> pd.DataFrame:
        """People by scales: `scores` over the number of items, so in the units of one answer."""
        return self.scores / self.scales["n_items"]

    @property
    def reversed(self) -> dict[SkillName, list[ItemName]]:
        """By scale, its reversed items. Pass it as `reverse=` to score other people alike."""
        return {name: self.keys.index[self.keys[name] < 0].tolist() for name in self.scales.index}

    def __repr__(self) -> str:
        return "\n".join([*self._headlines, *(f"- {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        if len(self.scales) == 1:
            return summary_html(self._headlines[0], self.items.drop(columns="scale"), self.notes)
        headline = f"{counted(len(self.scales), 'scale')} of {counted(len(self.items), 'item')}"
        table = self.scales.filter(regex="^(n_items|n_reversed|alpha|omega(?!_raw)|floor|ceiling)")
        return summary_html(headline, table, self.notes, digits=2)

    @property
    def _headlines(self) -> list[str]:
        return [
            f"{name}: " * (name != TOTAL)
            + f"{counted(scale['n_items'], 'item')}, {scale['n_people']:,.0f} people: "
            + "".join(
                f"{kind} {scale[kind]:.2f} ({scale[f'{kind}_low']:.2f} to "
                f"{scale[f'{kind}_high']:.2f}), "
                for kind in ("alpha", "omega")
            )
            + f"standard error of measurement {scale['sem']:.2f}"
            for name, scale in self.scales.to_dict("index").items()
        ]

    def _rests_on_few(self) -> bool:
        return bool(np.min(self.scales["n_people"]) < FEWEST_PEOPLE)
