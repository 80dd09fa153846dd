"""What a short form must hold: items to keep or drop, and quotas for subscales."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sirt_core.arrays import Integers, Mask
from sirt_core.bq import QLike, as_q_matrix
from sirt_core.prediction import arguments
from sirt_core.survey import ItemName, as_list
from sirt_core.words import quoted

ItemNames = ItemName | Iterable[ItemName] | None
Subscales = QLike | None
Quota = int | tuple[int, int]
Quotas = Quota | Mapping[str, Quota] | None


def marked(argument: str, wanted: ItemNames, names: Sequence[ItemName]) -> Mask:
    """(items,): which of `names` are wanted."""
    listed = [wanted] if isinstance(wanted, str | int) else [] if wanted is None else list(wanted)
    if unknown := [name for name in listed if name not in names]:
        raise ValueError(
            f"{argument} names items that the survey lacks: {quoted(unknown)}. "
            f"Its items: {quoted(names)}."
        )
    return np.array([name in listed for name in names])


def as_lists(subscales: Subscales) -> dict[str, list[ItemName]]:
    """The items of each subscale.

    Parameters
    ----------
    subscales : dict, DataFrame, path or None
        As `shorten` takes them.

    Returns
    -------
    dict
        Empty for None.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> from sirt_core.prediction import as_lists
    >>> as_lists(sw.datasets.q_matrix("wellbeing"))["mood"]
    ['interest', 'down', 'failure', 'anxious']
    """
    if subscales is None or isinstance(subscales, Mapping):
        return {name: as_list(own) for name, own in (subscales or {}).items()}
    table = subscales if isinstance(subscales, pd.DataFrame) else as_q_matrix(subscales).frame()
    return {str(name): cells.index[cells.fillna(0) != 0].tolist() for name, cells in table.items()}


class Constraints:
    """The forms that are allowed.

    Attributes:
        kept, open: (items,), those in every form, and those that are not dropped.
        fullest: (items,), a form of the longest length.
        shortest, longest: The range of lengths.
    """

    def __init__(
        self,
        names: Sequence[ItemName],
        keep: ItemNames,
        drop: ItemNames,
        subscales: Subscales,
        quotas: Quotas,
    ) -> None:
        self.names = list(names)
        self.kept, dropped = marked("keep", keep, names), marked("drop", drop, names)
        if both := [name for name, clash in zip(names, self.kept & dropped, strict=True) if clash]:
            raise ValueError(f"These items are both kept and dropped: {quoted(both)}.")
        if dropped.all():
            raise ValueError("Every item is dropped, so there is no form to choose.")
        self.open = ~dropped
        subscales = as_lists(subscales)
        members = [marked(f"The subscale {name!r}", own, names) for name, own in subscales.items()]
        self._members = np.array(members, int).reshape(len(members), len(names))
        self._least, self._most = _bounds(list(subscales), quotas, len(names))
        available, fixed = self._members @ self.open, self._members @ self.kept
        for place in np.flatnonzero((available < self._least) | (fixed > self._most)):
            why = f"{fixed[place]} of its items are kept, and it allows {self._most[place]}"
            if available[place] < self._least[place]:
                why = f"it asks for {self._least[place]} of only {available[place]} items"
            raise ValueError(
                f"The quota of {list(subscales)[place]!r} cannot be met: {why}. "
                "Give quotas= as a dict, with a number for each scale."
            )

        chosen = self.kept.copy()
        while self._lacking(chosen).any():
            self._add_one(chosen, 0)
        self.shortest = max(int(chosen.sum()), 1)
        while self.additions(chosen, len(names)).any():
            self._add_one(chosen, len(names))
        self.fullest, self.longest = chosen, int(chosen.sum())
        if not self.longest:
            raise ValueError("The quotas leave room for no item.")

    @property
    def identity(self) -> tuple[bytes, ...]:
        """Equal for constraints on the same items that allow the same forms."""
        parts = self.kept, self.open, self._members, self._least, self._most
        return tuple(part.tobytes() for part in parts)

    def additions(self, chosen: Mask, room: int) -> Mask:
        """(items,): what may be added, with `room` places left to meet the quotas in."""
        full = self._members @ chosen >= self._most
        allowed = self.open & ~chosen & ~self._members[full].any(axis=0)
        lacking = self._lacking(chosen)
        if lacking.any():
            helps = self._members[lacking > 0].sum(axis=0) * allowed
            allowed &= helps >= (max(helps.max(), 1) if room < lacking.sum() else 1)
        return np.asarray(allowed)

    def swaps(self, chosen: Mask) -> Mask:
        """(chosen, items): which may be replaced by which."""
        allowed = ~self.kept[chosen, None] & self.open & ~chosen
        counts = self._members @ chosen
        at_a_limit = (counts <= self._least) | (counts >= self._most)
        for place in np.flatnonzero(at_a_limit):
            members = self._members[place]
            after = counts[place] - members[chosen, None] + members
            allowed &= (self._least[place] <= after) & (after <= self._most[place])
        return np.asarray(allowed)

    def allows(self, chosen: Mask) -> bool:
        """Whether a form meets the quotas."""
        counts = self._members @ chosen
        return bool(((self._least <= counts) & (counts <= self._most)).all())

    def check(self, chosen: Mask, length: int) -> None:
        if self._lacking(chosen).any() or not chosen.any():
            raise ValueError(
                f"No form of {length} items was found that meets the quotas of these overlapping "
                "subscales. Loosen a quota, or give each item one subscale."
            )

    def _lacking(self, chosen: Mask) -> Integers:
        return np.asarray(np.maximum(self._least - self._members @ chosen, 0))

    def _add_one(self, chosen: Mask, room: int) -> None:
        if not (allowed := self.additions(chosen, room)).any():
            self.check(chosen, int(chosen.sum()) + 1)
        chosen[min(np.flatnonzero(allowed), key=lambda item: str(self.names[item]))] = True


def _bounds(subscales: list[str], quotas: Any, n_items: int) -> tuple[Integers, Integers]:
    """The least and most items of each subscale. Without quotas, each gets at least one."""
    if quotas is not None and not subscales:
        raise ValueError("quotas need subscales, such as subscales={'sleep': ['q1', 'q2']}.")
    if not isinstance(quotas, Mapping):
        quotas = dict.fromkeys(subscales, 1 if quotas is None else quotas)
    if unknown := [name for name in quotas if name not in subscales]:
        raise ValueError(f"quotas name {quoted(unknown)}; the subscales are {quoted(subscales)}.")
    bounds = np.zeros((2, len(subscales)), int)
    for place, name in enumerate(subscales):
        quota = quotas.get(name, 0)
        is_pair = isinstance(quota, tuple | list) and len(quota) == 2
        least, most = quota if is_pair else (quota, None)
        arguments.whole(f"The quota of {name!r}", least, 0)
        if most is not None:
            arguments.whole(f"The upper quota of {name!r}", most, least)
        bounds[:, place] = least, n_items if most is None else most
    return bounds[0], bounds[1]
