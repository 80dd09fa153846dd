"""A model of several skills, and its entries in the engine's table of parameters.

Skills are root @ z with z standard normal, so every likelihood is computed for uncorrelated z
with slopes loadings @ root. The correlation matrix is never inverted, and may become singular.
Each group but the first adds a covariate of 0 or 1, on which the skills and the items regress.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from sirt_core.arrays import Floats, Integers, Mask
from sirt_core.irt import (
    DIRECT_EFFECT,
    MEAN_PRIOR,
    RESIDUAL_VARIANCE,
    SLOPE,
    VARIANCE_FLOOR,
    Gaussian,
    Items,
    Parameter,
    ParameterTable,
    ScoredNominal,
    bounds_of,
    cells_by_kind,
    items_by_group,
    joined,
    nominal_scores,
    priors_of,
    response_sds,
    with_slopes,
)


@dataclass(frozen=True, eq=False)
class SkillModel:
    """Items, and skills whose correlations are the same in every group."""

    items: Items
    population: Gaussian

    @property
    def root(self) -> Floats:
        """(skills, skills)."""
        return np.asarray(self.population.roots[0])

    @property
    def correlations(self) -> Floats:
        """(skills, skills)."""
        return self.root @ self.root.T


@dataclass(frozen=True, eq=False)
class FactorModel(SkillModel):
    """Items, with normal ones in standard units, and skills of mean 0 and variance 1.

    Further groups have means of their own, and the items have a direct effect for each.
    """

    @classmethod
    def of(cls, items: Items, root: Floats, means: Floats | None = None) -> Self:
        """With this root of the correlations, and further groups' (groups, skills) means."""
        first = np.zeros((1, len(root)))
        if means is None or not len(means):
            return cls(items, Gaussian(first, root[None]))
        return cls(items, Gaussian(np.vstack([first, means]), np.array([root] * (len(means) + 1))))

    @cached_property
    def axes(self) -> Floats:
        """From (z, groups) to (skills, groups): the root, the means beside it, and an identity."""
        root, means = self.root, self.population.means[1:]
        if not len(means):
            return root
        return np.vstack([np.hstack([root, means.T]), np.eye(sum(means.shape))[len(root) :]])

    @cached_property
    def whitened(self) -> Items:
        """The same items, as measures of z and the groups."""
        return with_slopes(self.items, self.items.slopes @ self.axes)

    @cached_property
    def item_spreads(self) -> Floats:
        """(items,): the SD of each item, or of the logistic variable behind its answers."""
        return response_sds(items_by_group(self.whitened, len(self.population.means))[0])

    @property
    def standardized_loadings(self) -> Floats:
        """(items, skills), in units of `item_spreads`."""
        return self.items.slopes[:, : len(self.root)] / self.item_spreads[:, None]

    @property
    def signs(self) -> Floats:
        """(skills,): -1 where the standardized loadings sum below 0.

        Nominal items count only where no other does, and then by the order of their answers.
        """
        loadings, ordered = self.standardized_loadings, self.items.ordered
        sums = ordered @ loadings
        if not ordered.all():
            trends = np.nan_to_num(nominal_scores(self.items)).sum(axis=1)
            sums = np.where(sums == 0, np.sign(trends) @ loadings, sums)
        return np.where(sums < 0, -1.0, 1.0)

    def oriented(self) -> Self:
        """With each skill times its sign, and each nominal item's loadings summing above 0."""
        signs = self.signs
        root = self.root * signs[:, None]
        # Adding 0 keeps a turned skill's zeros from showing as -0.
        means = self.population.means[1:] * signs
        turned = with_slopes(self.items, self.items.slopes * np.r_[signs, [1] * len(means)] + 0)
        blocks = [
            (rows, block.rescored(np.copysign(1, block.slopes.sum(axis=1))))
            if isinstance(block, ScoredNominal)
            else (rows, block)
            for rows, block in turned.blocks
        ]
        return self.of(joined(blocks), root * np.copysign(1, root.diagonal()) + 0, means)


class ItemEntries:
    """`Items.table` as one `Parameter`, with Q's zeros fixed, and each family's bounds and priors.

    A residual variance is entered as the root of what it has above the floor, so that a floored
    variance is an ordinary maximum.

    Args:
        cells: (items, skills), the loadings that are free.
        tied: Those of them that are one parameter for each skill, as in the Rasch model. Where it
            is -1, a loading has the opposite sign.
        held: The loadings that keep the values of `like`.
        direct_effects: Whether the slopes on the groups, which follow the skills, are free.

    Attributes:
        is_variance: Like `Items.table`.
        shape: The number of skills, and of skills and groups.
    """

    def __init__(
        self,
        like: Items,
        cells: Mask,
        priors: bool = False,
        tied: Mask | Integers | bool = False,
        held: Mask | bool = False,
        direct_effects: bool = False,
    ) -> None:
        table, n_skills, width = like.table, cells.shape[1], like.slopes.shape[1]
        covariates = [SLOPE] * n_skills + [DIRECT_EFFECT] * (width - n_skills)
        free, tie = np.isfinite(table), np.zeros(table.shape, int)
        free[:, :n_skills], tie[:, :n_skills] = cells, tied * np.arange(1, n_skills + 1)
        free[:, n_skills:width] = direct_effects
        for rows, block in like.blocks:
            if isinstance(block, ScoredNominal):
                first = block.table.shape[1] - block.scores.shape[1]
                free[rows, first + np.abs(block.scores).argmax(axis=1)] = False
        parts, self.shape = cells_by_kind(like, covariates), (n_skills, width)
        self._like, self.is_variance = like, np.zeros(table.shape, bool)
        for part in parts:
            self.is_variance |= part.cells & (part.kind is RESIDUAL_VARIANCE)
        values = self.values(like)
        values[:, :n_skills] *= cells | held
        values[:, n_skills:width] *= direct_effects
        self.parameter = Parameter(
            values + 0, free, tie, *bounds_of(parts), priors_of(parts, free, priors)
        )

    def values(self, items: Items) -> Floats:
        """The entries of these items."""
        table = items.table
        table[self.is_variance] = np.sqrt(np.maximum(table[self.is_variance] - VARIANCE_FLOOR, 0))
        return table

    def items(self, values: Floats) -> Items:
        """The reverse of `values`."""
        return self._like.with_table(np.where(self.is_variance, VARIANCE_FLOOR + values**2, values))

    def stretch(self, values: Floats) -> Floats:
        """The derivative of each cell of `Items.table` by its entry."""
        return np.where(self.is_variance, 2 * values, 1.0)


class FactorTable(ParameterTable):
    """The "items" and the "root", whose rows are scaled to length 1 when they are read.

    A correlation of 1 is then an ordinary maximum. Beside the root stand the groups' means.

    Args:
        n_correlated: Only so many of the first skills correlate.
        priors: Whether the means have theirs.

    Attributes:
        n_parameters: Each row of the root has one entry that follows from its length.
    """

    def __init__(self, entries: ItemEntries, n_correlated: int, priors: bool = False) -> None:
        self.entries, self.n_correlated, shape = entries, n_correlated, entries.shape
        turning, is_mean = np.tri(*shape, dtype=bool), np.arange(shape[1]) >= shape[0]
        turning[0] = turning[self.n_correlated :] = False
        root = Parameter(np.eye(*shape), turning | is_mean, priors=[(MEAN_PRIOR, is_mean & priors)])
        super().__init__(items=self.entries.parameter, root=root)
        self.n_parameters = self.size - (self.n_correlated - 1)

    def position(self, model: FactorModel) -> Floats:
        """(size,)."""
        root = model.axes[: len(model.root)]
        return self.pack({"items": self.entries.values(model.items), "root": root})

    def model(self, position: Floats) -> FactorModel:
        """At the nearest position within the bounds."""
        arrays = self.unpack(self.confine(position))
        size = len(arrays["root"])
        root, means = arrays["root"][:, :size], arrays["root"][:, size:].T
        root = root / np.sqrt(np.vecdot(root, root))[:, None]
        return FactorModel.of(self.entries.items(arrays["items"]), root, means)

    def prior_information(self, model: FactorModel, places: Integers) -> Floats:
        """Minus the log prior's Hessian, by these places in the vector."""
        if not self._priors:
            return np.zeros((len(places),) * 2)
        by_entry = np.zeros((len(self.values),) * 2)
        self.add_prior_information(by_entry, self.expand(self.position(model)))
        return np.asarray(self.collect_square(by_entry)[np.ix_(places, places)])

    def stretch(self, model: FactorModel) -> Floats:
        """`ItemEntries.stretch` at this model."""
        return self.entries.stretch(self.entries.values(model.items))

    def chain(self, model: FactorModel, derivatives: Floats) -> Floats:
        """The chain rule, from (..., items, parameters) of the whitened items to (..., size)."""
        root, axes = model.root, model.axes
        by_slopes = derivatives[..., : len(axes)]
        by_root = model.items.slopes.T[: len(root)] @ by_slopes
        turning = by_root[..., : len(root)]
        turning -= np.vecdot(turning, root)[..., None] * root
        by_items = derivatives * self.stretch(model)
        by_items[..., : len(axes)] = by_slopes @ axes.T
        return self.pull_back({"items": by_items, "root": by_root})

    def chain_blocks(self, model: FactorModel, blocks: Floats) -> Floats:
        """`chain` on both sides of a matrix that joins no two items, given as its blocks."""
        axes, size, places = model.axes, len(model.axes), self.split(self.places)
        by_own = self.stretch(model)[:, None] * np.eye(blocks.shape[1])
        by_own[:, :size, :size] = axes.T
        turning = turns(np.pad(model.root, [(0, 0), (0, size - len(model.root))]))
        free = places["root"] >= 0
        by_root = np.zeros((*blocks.shape[:2], free.sum()))
        by_root[:, :size] = model.items.slopes[:, None, np.nonzero(free)[0]] * turning[free].T
        # Fixed entries have the place -1, and so fall into a last row and column.
        result = np.zeros((self.size + 1,) * 2)
        own, shared = places["items"][:, :, None], places["root"][free]
        np.add.at(result, (own, own.mT), by_own.mT @ blocks @ by_own)
        np.add.at(result, (own, shared), by_own.mT @ blocks @ by_root)
        result[shared] = result[:, shared].T
        result[np.ix_(shared, shared)] = np.tensordot(by_root, blocks @ by_root, ([0, 1], [0, 1]))
        return result[:-1, :-1].copy()


def may_correlate(size: int, n_correlated: int) -> Mask:
    """(skills, skills): the diagonal, and the pairs of the first `n_correlated`."""
    allowed = np.eye(size, dtype=bool)
    allowed[:n_correlated, :n_correlated] = True
    return allowed


def turns(root: Floats) -> Floats:
    """(skills, skills, skills): how a row of the root changes with each of its entries."""
    return np.eye(root.shape[1]) - root[:, :, None] * root[:, None]
