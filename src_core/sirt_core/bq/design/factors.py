"""All the latent variables of a model: Q's skills, a general factor, and shared residuals.

Two items that share a residual load on a factor of their own, which is independent of all others.
One number must then fix both loadings. Two discrete items get loadings of equal size, as a testlet
does. Beside a normal item, whose loading is held, the other's is free, so that the
residuals' covariance can take any value.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from sirt_core.arrays import Integers, Mask
from sirt_core.bq.design.q_matrix import QMatrix
from sirt_core.bq.estimation.parameters import FactorTable, ItemEntries
from sirt_core.irt import Items, residual_variances
from sirt_core.survey.question import ItemName
from sirt_core.words import listed

GENERAL = "general"
Pair = tuple[ItemName, ItemName]


@dataclass(frozen=True, eq=False)
class Factors(QMatrix):
    """A column for each skill, then one for any general factor, then one for each pair.

    Attributes:
        n_skills: How many of the columns are Q's.
        general: Whether there is a general factor, in which case no two factors correlate.
    """

    n_skills: int
    general: bool

    @classmethod
    def of(cls, q: QMatrix, general: bool = False, shared_residuals: Iterable[Pair] = ()) -> Self:
        """Pairs with an item that Q lacks are left out."""
        pairs = [pair for pair in shared_residuals if set(pair) <= set(q.items)]
        names = [GENERAL] * general + [f"{first} with {second}" for first, second in pairs]
        if taken := [name for name in names if name in q.skills]:
            raise ValueError(f"The model needs the name {listed(taken)}. Rename that skill.")
        columns = [[True] * len(q.items)] * general
        columns += [[item in pair for item in q.items] for pair in pairs]
        cells = np.column_stack([q.cells, *columns])
        return cls(q.items, (*q.skills, *names), cells, len(q.skills), general)

    @classmethod
    def unnamed(cls, cells: Mask) -> Self:
        """Skills alone, which like the items are known by their positions."""
        n_items, n_skills = cells.shape
        return cls(tuple(range(n_items)), tuple(range(n_skills)), cells, n_skills, False)

    @property
    def q(self) -> QMatrix:
        """The skills alone."""
        return QMatrix(self.items, self.skills[: self.n_skills], self.cells[:, : self.n_skills])

    @property
    def n_common(self) -> int:
        """The skills and any general factor: those that people get a score on."""
        return self.n_skills + self.general

    @property
    def common(self) -> QMatrix:
        """Those factors alone."""
        return QMatrix(self.items, self.skills[: self.n_common], self.cells[:, : self.n_common])

    @property
    def n_correlated(self) -> int:
        """How many of the first factors may correlate."""
        return 1 if self.general else self.n_skills

    @property
    def pairs(self) -> list[tuple[int, int, int]]:
        """Each shared residual's two items and its factor, as positions."""
        columns = range(self.n_common, len(self.skills))
        rows = [np.flatnonzero(self.cells[:, column]).tolist() for column in columns]
        return [(pair[0], pair[1], column) for pair, column in zip(rows, columns, strict=True)]

    @property
    def is_bifactor(self) -> bool:
        """Whether each item has the general factor and at most one skill, and no more."""
        return self.general and not self.pairs and bool(self.cells.sum(axis=1).max() <= 2)

    def held(self, is_normal: Mask) -> Mask:
        """(items, factors): the loading of each pair's first normal item."""
        held = np.zeros_like(self.cells)
        for first, second, column in self.pairs:
            row = first if is_normal[first] else second
            held[row, column] = is_normal[row]
        return held

    def table(
        self,
        like: Items,
        priors: bool = False,
        rasch: Mask | bool = False,
        also: Mask | bool = False,
        direct_effects: bool = False,
    ) -> FactorTable:
        """The parameters of a model with these factors, and loadings that are `also` to be free.

        Args:
            like: Gives the held loadings, and the sign of each shared residual of discrete items.
            rasch: The (items,) that have one loading on a factor between them.
        """
        held = self.held(~np.isnan(residual_variances(like)))
        tied: Integers = 1 * (self.cells & np.reshape(rasch, (-1, 1)))
        for first, second, column in self.pairs:
            if not held[:, column].any():
                opposed = like.slopes[first, column] * like.slopes[second, column] < 0
                tied[[first, second], column] = 1, -1 if opposed else 1
        entries = ItemEntries(like, self.cells & ~held | also, priors, tied, held, direct_effects)
        return FactorTable(entries, self.n_correlated, priors)


def checked_pairs(pairs: Iterable[Iterable[ItemName]]) -> tuple[Pair, ...]:
    """Pairs of two different items, each once."""
    found: dict[frozenset[ItemName], Pair] = {}
    for pair in pairs:
        names = tuple(pair) if isinstance(pair, Iterable) and not isinstance(pair, str) else ()
        if len(names) != 2 or names[0] == names[1]:
            raise ValueError(
                'shared_residuals lists pairs of two different items, such as [("x1", "x2")], '
                f"but has {pair!r}."
            )
        found.setdefault(frozenset(names), (names[0], names[1]))
    return tuple(found.values())
