"""The model that a user asks for, as entries of a parameter table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sirt_core.arrays import Floats, Integers, Mask
from sirt_core.irt.items.base import (
    DIRECT_EFFECT,
    GUESSING,
    INTERCEPT,
    SLOPE,
    Items,
    Kind,
)
from sirt_core.irt.items.graded import Graded
from sirt_core.irt.items.kinds import bounds_of, cells_by_kind, priors_of
from sirt_core.irt.items.models import MODELS
from sirt_core.irt.parameter_table import Parameter, ParameterTable
from sirt_core.irt.parameters import Parameters
from sirt_core.irt.priors import Falling, Normal

# Groups that do not overlap at all would move apart without end.
MEAN_PRIOR = Normal(5.0)
# Maximum likelihood can ask for a variance of 0, where no grid has a width.
SMALLEST_SD = 0.02
# A group may lack an answer that others gave. A tenth of a person keeps its thresholds apart.
UNSEEN_WEIGHT = 0.1
# The ties of whole models, by `Model.slope`. Those between an item's versions come after them.
_TIES = {"free": 0, "tied": 1, "unit": 2}


@dataclass(frozen=True, eq=False)
class Design:
    """The model to fit. An item is known by its position.

    Attributes:
        n_answers: (items,), the length of each scale.
        models: For each item, its name in `MODELS`.
        separation: Of an outcome's classes: its fixed value, or None to estimate it.
        by_outcome: Whether the classes are an outcome's, and so all have an SD of 1.
        fixed: Values by item and parameter's name.
        varying: The items and kinds of parameter that differ between classes.
    """

    n_answers: Integers
    models: Sequence[str]
    direct_effects: bool = False
    priors: bool = True
    separation: float | None = 0.0
    by_outcome: bool = False
    fixed: Mapping[tuple[int, str], float] = field(default_factory=dict)
    varying: frozenset[tuple[int, str]] = frozenset()

    def versions(self, n_classes: int) -> Integers | None:
        """`Parameters.versions`: each further class gets its own row for an item that varies."""
        if not (varied := sorted({item for item, _ in self.varying})):
            return None
        versions = np.tile(np.arange(len(self.models)), (n_classes, 1))
        further = np.arange((n_classes - 1) * len(varied)).reshape(n_classes - 1, -1)
        versions[1:, varied] = len(self.models) + further
        return versions


def cell_names(items: Items) -> tuple[NDArray[np.str_], NDArray[np.str_]]:
    """Like `items.table`: each parameter's name, and that of its kind."""
    names, kinds = np.zeros((2, *items.table.shape), "U32")
    for rows, block in items.blocks:
        columns = block.columns(_covariates(items))
        names[rows, : len(columns)] = [column.name for column in columns]
        kinds[rows, : len(columns)] = [column.kind.name for column in columns]
    return names, kinds


def _covariates(items: Items) -> Sequence[Kind]:
    return (SLOPE, DIRECT_EFFECT)[: items.slopes.shape[1]]


@lru_cache(maxsize=4)
def parameter_table(design: Design, parameters: Parameters) -> ParameterTable:
    """The table of `Parameters.arrays`. Free entries, and a fixed population, take their values.

    The first class sets the trait's origin and unit, unless fixed parameters do. Another class has
    a mean if it shares an intercept with the first, and an SD if it shares a slope. Refits share
    one start, and so one table.
    """
    cells = _Cells(design, parameters)
    first = np.arange(len(parameters.means)) == 0
    if design.by_outcome:
        free_mean, free_sd = ~first & (design.separation is None), np.zeros(len(first), bool)
    else:
        free_mean, free_sd = (
            np.where(first, (own & ~cells.free).any(), (own & ~cells.varies).any())
            for own in (cells.of_kind(INTERCEPT.name), cells.of_kind(SLOPE.name))
        )
    return ParameterTable(
        items=cells.parameter(),
        mean=Parameter(parameters.means, free_mean, priors=[(MEAN_PRIOR, design.priors)]),
        # An SD acts as a slope that all items share.
        sd=Parameter(
            parameters.sds,
            free_sd,
            lower=SMALLEST_SD,
            upper=SLOPE.upper,
            priors=[(SLOPE.prior, design.priors)],
        ),
    )


def own_parameters(design: Design, parameters: Parameters) -> Integers:
    """(items,): how many free parameters each has alone. Shrunken direct effects do not count."""
    cells = _Cells(design, parameters)
    shared = np.isin(np.abs(cells.tie), [_TIES["tied"], _TIES["unit"]])
    own = cells.free & ~shared & ~cells.of_kind(DIRECT_EFFECT.name)
    return np.asarray(own[: len(design.models)].sum(axis=1))


class _Cells:
    """What holds for each cell of `Items.table`."""

    def __init__(self, design: Design, parameters: Parameters) -> None:
        self._design = design
        self.values, self._questions = parameters.items.table, parameters.question_of_row
        exists = np.isfinite(self.values)
        self._parts = cells_by_kind(parameters.items, _covariates(parameters.items))
        models = [MODELS[design.models[item]] for item in self._questions.tolist()]
        guesses = np.array([model.guesses for model in models])[:, None]
        self.free = exists & (guesses | ~self.of_kind(GUESSING.name))
        rules = np.array([_TIES[model.slope] for model in models])[:, None]
        self.tie = rules * self.of_kind(SLOPE.name)
        if not design.by_outcome:
            self._fix(self.tie == _TIES["unit"], 1.0)
        if design.fixed:
            rows_of_names = zip(
                self._questions.tolist(), cell_names(parameters.items)[0].tolist(), strict=True
            )
            given = np.array(
                [
                    [design.fixed.get((item, name), np.nan) for name in names]
                    for item, names in rows_of_names
                ]
            )
            self._fix(~np.isnan(given), given[~np.isnan(given)])
        self.varies = np.zeros(self.free.shape, bool)
        for item, name in design.varying:
            self.varies |= (self._questions == item)[:, None] & self.of_kind(name) & self.free
        # Format 1 let a 1PL item take the shared slope with the opposite sign.
        self.tie = np.where(self.values < 0, -self.tie, self.tie) * ~self.varies
        if parameters.versions is not None:
            numbers = len(_TIES) + np.arange(self.values.size).reshape(self.values.shape)
            repeated = np.bincount(self._questions)[self._questions, None] > 1
            shared = repeated & ~self.varies & (self.tie == 0)
            self.tie = np.where(shared, numbers[self._questions], self.tie)

    def of_kind(self, kind: str) -> Mask:
        found = np.zeros(self.values.shape, bool)
        for _, own, cells in self._parts:
            if own.name == kind:
                found |= cells
        return found

    def parameter(self) -> Parameter:
        lower, upper = bounds_of(self._parts)
        # A parameter that an item's versions share has its prior once.
        is_first = self._questions == np.arange(len(self._questions))
        counted = self.free & (is_first[:, None] | self.varies)
        priors = priors_of(self._parts, counted, self._design.priors)
        for block, kind, cells in self._parts:
            if (
                self._design.priors
                and self._design.varying
                and kind is INTERCEPT
                and isinstance(block, Graded)
            ):
                sizes = (cells & self.varies).sum(axis=1)
                priors.append((Falling(UNSEEN_WEIGHT, sizes[sizes > 0]), cells & self.varies))
        return Parameter(self.values, self.free, self.tie, lower, upper, priors)

    def _fix(self, cells: Mask, value: Floats | float) -> None:
        self.values[cells], self.free[cells] = value, False
