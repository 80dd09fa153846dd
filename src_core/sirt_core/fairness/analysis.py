"""`dif`: which items work differently in some group, and by how much."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import compress, count
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc
from scipy.stats import false_discovery_control

from sirt_core.bq import QLike
from sirt_core.fairness.groups import FEWEST_ITEMS, Groups, read_groups, read_scales
from sirt_core.fairness.scale import Scale, ScaleResult
from sirt_core.irt import WEAK_SLOPE
from sirt_core.moments import Z_95
from sirt_core.summary import summary_html
from sirt_core.survey import AnswerTable, ColumnOrValues, ItemName, PerPerson
from sirt_core.words import counted, listed, quoted

# The share of the significant items that may be so by chance.
LEVEL = 0.05
# In SDs of the item's points: 5 points in 100 for a yes-or-no item of middling difficulty.
MIN_SIZE = 0.1
Anchors = ItemName | Iterable[ItemName] | None


@dataclass(frozen=True, eq=False, repr=False)
class Dif:
    """What `dif` finds about items that work differently in some group.

    Attributes
    ----------
    items : DataFrame
        By item: its `scale`; the likelihood-ratio test's `statistic`, `df` and `p_value`;
        `p_adjusted`, which allows for the number of items (Benjamini and Hochberg); the columns of
        `effects` for the `group` in which it differs most; and whether it is an `anchor` or
        `flagged`. An item that can't be tested has NaN.
    effects : DataFrame
        By item and group: the `effect`, or how many more points the group gets than people of the
        reference group with the same trait; its 95% interval from `effect_low` to `effect_high`;
        and `size`, the mean absolute difference in SDs of the item's points.
    groups : DataFrame
        By scale and group: the `people` who answered any of it; the trait's `mean` and `sd` in the
        reference group's units; `mean_margin`, half of the mean's 95% interval; `naive_mean`, which
        trusts every item; and `total_effect`, the flagged items' effect on the total score.
    untested : dict
        For each item that has no test, the reason.
    min_size : float
        The least `size` that is flagged.
    by_scale, compared : object
        For internal use: the arrays behind the tables, and the people.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> survey = sw.datasets.load("bfi").select(["N1", "N2", "N3", "N4", "N5"])
    >>> sw.dif(survey, group="gender").groups[["people", "mean", "naive_mean"]].round(2)
                      people  mean  naive_mean
    scale     group
    All items Male     919.0  0.00        0.00
              Female  1881.0  0.31        0.26
    """

    items: pd.DataFrame
    effects: pd.DataFrame
    groups: pd.DataFrame
    untested: Mapping[ItemName, str]
    min_size: float
    by_scale: Mapping[Any, ScaleResult]
    compared: Groups
    _scales: Mapping[Any, Scale]

    @property
    def anchors(self) -> list[ItemName]:
        """The items that were taken to work alike, and so put the groups on one scale."""
        return self.items.index[self.items["anchor"]].tolist()

    @property
    def flagged(self) -> list[ItemName]:
        """The items that differ beyond chance and by `min_size`, as `shorten(drop=...)` takes."""
        return self.items.index[self.items["flagged"]].tolist()

    @property
    def reference(self) -> Any:
        """The group that the others are compared with."""
        return self.compared.labels[0]

    @property
    def left_out(self) -> dict[Any, float]:
        """The groups that are too small to compare, with their sizes."""
        return self.compared.left_out

    @property
    def notes(self) -> tuple[str, ...]:
        """Who and what was left out, and what to doubt. They name no small group."""
        return (*self.compared.notes, *_untested_notes(self.untested), *self._doubts())

    def with_anchors(
        self, anchors: Anchors, progress: Callable[[float], object] = lambda share: None
    ) -> Dif:
        """The analysis with other anchors, at less cost than a new `dif`.

        Parameters
        ----------
        anchors : list or None
            The items that are known to work alike in all groups. None finds them.
        progress : callable, optional
            It is called with the share of the work that is done.

        Returns
        -------
        Dif

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> survey = sw.datasets.load("bfi").select(["N1", "N2", "N3", "N4", "N5"])
        >>> sw.dif(survey, group="gender").with_anchors(["N1", "N2"]).flagged
        ['N1', 'N2', 'N3', 'N5']
        """
        return _tested(self.compared, self._scales, self.untested, anchors, self.min_size, progress)

    def __repr__(self) -> str:
        return "\n".join([self._headline, *(f"- {note}" for note in self._all_notes)])

    def _repr_html_(self) -> str:
        table = self.items.sort_values("p_value").drop(columns=["scale", "p_value"])
        return summary_html(self._headline, table, self._all_notes, digits=3)

    @property
    def _headline(self) -> str:
        tested = counted(int(self.items["statistic"].count()), "item")
        found = listed(self.flagged) or "none"
        return (
            f"DIF of {tested} in {quoted(self.compared.labels[1:])} against {self.reference!r}, "
            f"with {counted(len(self.anchors), 'anchor')}. Flagged: {found}."
        )

    @property
    def _all_notes(self) -> tuple[str, ...]:
        small = listed(f"{label!r} ({size:,.0f})" for label, size in self.left_out.items())
        return (*self.notes, *[f"The groups that are too small: {small}."] * bool(small))

    def _doubts(self) -> Iterator[str]:
        for name, scale in self.by_scale.items():
            where = f" of {name}" * (len(self.by_scale) > 1)
            flagged = self.items["flagged"].loc[scale.items].to_numpy()
            if against := listed(compress(scale.items, scale.slopes < -WEAK_SLOPE)):
                yield (
                    f"A high trait{where} goes with low answers to {against}. If those are not "
                    "the reverse-keyed items, read the groups' means with the opposite sign."
                )
            if scale.anchors.sum() == 1:
                yield f"The only anchor{where} can't be tested, and every result rests on it."
            if (flagged & scale.anchors).any():
                yield f"Some anchors{where} are flagged. They distort the other items' results."
            if flagged.mean() >= 0.5:
                yield (
                    f"Half or more of the items{where} are flagged, so the data can't say which "
                    "ones are sound. Choose anchors by their content, or give q if the items "
                    "measure several things."
                )
            if not scale.converged:
                yield f"A fit{where} did not converge, so its test may be off."


def dif(
    survey: AnswerTable,
    group: ColumnOrValues,
    anchors: Anchors = None,
    *,
    q: QLike | None = None,
    reference: Hashable = None,
    min_size: float = MIN_SIZE,
    sample_weight: PerPerson | None = None,
    weight_kind: str = "sampling",
) -> Dif:
    """Find the items that people with the same trait answer differently in some group.

    This is differential item functioning (DIF). Each group has its own mean and SD, so a true gap
    between groups is not taken for DIF. The anchors are items that work alike in all groups, and
    put them on one scale. Each item gets a test of whether its discrimination and difficulties are
    the same in all groups.

    Parameters
    ----------
    survey : Survey or DataFrame
        The answers, with a row for each person.
    group : str or array-like
        A value for each row, or the name of a column of `survey` or of its `background`.
    anchors : list, optional
        The items that are known to work alike. A scale with none of them gets those that agree best
        on the gap between the groups.
    q : DataFrame, dict or path, optional
        Which items make each scale, as a table of 0 and 1 or a dict of lists. By default all items
        make one.
    reference : label, optional
        The group to compare the others with. By default the first in sorted order.
    min_size : float, default 0.1
        A significant item is flagged only if the groups differ by this many SDs of its points.
    sample_weight : array-like, optional
        A weight for each row. Without it, a survey keeps its own weights and their kind.
    weight_kind : {"sampling", "frequency"}, default "sampling"
        Say "frequency" if each weight counts identical rows. The scale of sampling weights does not
        matter.

    Returns
    -------
    Dif
        `flagged` names the items that differ, `items` has each one's test and effect, and `groups`
        has the groups' means. `shorten(survey, drop=result.flagged)` leaves them out.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> survey = sw.datasets.load("bfi").select(["N1", "N2", "N3", "N4", "N5"])
    >>> result = sw.dif(survey, group="gender")
    >>> result.flagged
    ['N1', 'N4', 'N5']
    >>> result.items.loc[result.flagged, ["group", "effect", "size"]].round(2)
           group  effect  size
    item
    N1    Female   -0.24  0.15
    N4    Female   -0.26  0.17
    N5    Female    0.50  0.31
    """
    if not min_size >= 0:
        raise ValueError(f"min_size must be 0 or more, not {min_size!r}.")
    groups = read_groups(survey, group, reference, sample_weight, weight_kind)
    members, untested = read_scales(groups, q)
    if not members:
        needed = f"Comparing groups needs a scale of at least {FEWEST_ITEMS} items."
        raise ValueError(" ".join([needed, *_untested_notes(untested)]))
    scales = {name: Scale(groups, items) for name, items in members.items()}
    return _tested(groups, scales, untested, anchors, min_size, lambda share: None)


def _untested_notes(untested: Mapping[ItemName, str]) -> Iterator[str]:
    for reason in dict.fromkeys(untested.values()):
        names = listed(item for item, own in untested.items() if own == reason)
        yield f"Not tested, since {reason}: {names}."


def _tested(
    groups: Groups,
    scales: Mapping[Any, Scale],
    untested: Mapping[ItemName, str],
    anchors: Anchors,
    min_size: float,
    progress: Callable[[float], object],
) -> Dif:
    names = groups.survey.items
    given = [anchors] if isinstance(anchors, str | int) else [] if anchors is None else [*anchors]
    for name in given:
        if name not in names:
            raise ValueError(f"There is no item {name!r} to anchor. The items: {quoted(names)}.")
        if name in untested:
            raise ValueError(f"{name!r} can't be an anchor, since {untested[name]}.")
    done = count()

    def step() -> None:
        progress(next(done) / (len(names) - len(untested)))

    results = {}
    for name, scale in scales.items():
        own = np.array([item in given for item in scale.items])
        results[name] = scale.test(own, step) if own.any() else scale.with_found_anchors
    effects = _effects(results, groups)
    items = _items(results, effects, min_size).reindex(pd.Index(names, name="item"))
    items = items.assign(anchor=items["anchor"].eq(True), flagged=items["flagged"].eq(True))
    by_group = _groups(results, groups, items["flagged"])
    return Dif(items, effects, by_group, untested, min_size, results, groups, scales)


def _joined(results: Mapping[Any, ScaleResult], field: str) -> Any:
    """A field of every scale, with the items along its last axis."""
    return np.concatenate([getattr(result, field) for result in results.values()], axis=-1)


def _effects(results: Mapping[Any, ScaleResult], groups: Groups) -> pd.DataFrame:
    effect, error, size = (
        _joined(results, field)[1:].T.ravel() for field in ("effects", "errors", "sizes")
    )
    margin = Z_95 * error
    items = [item for result in results.values() for item in result.items]
    index = pd.MultiIndex.from_product([items, groups.labels[1:]], names=["item", "group"])
    ends = {"effect_low": effect - margin, "effect_high": effect + margin}
    return pd.DataFrame({"effect": effect, **ends, "size": size}, index)


def _items(
    results: Mapping[Any, ScaleResult], effects: pd.DataFrame, min_size: float
) -> pd.DataFrame:
    statistic, df = _joined(results, "statistics"), _joined(results, "df")
    p_value, tested = chdtrc(df, statistic), ~np.isnan(statistic)
    adjusted = p_value.copy()
    adjusted[tested] = false_discovery_control(p_value[tested])
    sizes = np.nan_to_num(_joined(results, "sizes")[1:])
    largest = effects.iloc[len(sizes) * np.arange(len(df)) + sizes.argmax(axis=0)]
    largest = largest.reset_index("group")
    columns = {
        "scale": [name for name, result in results.items() for _ in result.items],
        "statistic": statistic,
        "df": df,
        "p_value": p_value,
        "p_adjusted": adjusted,
        **{name: largest[name].to_numpy() for name in largest},
        "anchor": _joined(results, "anchors"),
        "flagged": (adjusted < LEVEL) & (sizes.max(axis=0) >= min_size),
    }
    return pd.DataFrame(columns, largest.index)


def _groups(
    results: Mapping[Any, ScaleResult], groups: Groups, flagged: pd.Series[bool]
) -> pd.DataFrame:
    totals = [
        np.nan_to_num(result.effects) @ (result.keys * flagged.loc[result.items].to_numpy())
        for result in results.values()
    ]
    columns = {
        "people": np.concatenate([groups.people(result.items) for result in results.values()]),
        "mean": _joined(results, "means"),
        "mean_margin": Z_95 * _joined(results, "mean_errors"),
        "sd": _joined(results, "sds"),
        "naive_mean": _joined(results, "naive_means"),
        "total_effect": np.concatenate(totals),
    }
    index = pd.MultiIndex.from_product([list(results), groups.labels], names=["scale", "group"])
    return pd.DataFrame(columns, index)
