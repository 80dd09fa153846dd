"""All that a growth model knows. None of it is a person's row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.bq import QMatrix, Scales
from sirt_core.irt import FitSummary, Items
from sirt_core.tracking.dynamics import Dynamics
from sirt_core.tracking.panels.design import Design


@dataclass(frozen=True)
class FitRecord:
    """How the fit went. `log_likelihood` is that of the answers in their own units."""

    log_likelihood: float
    converged: bool
    n_iterations: int
    n_people: int
    n_waves: int
    notes: tuple[str, ...]
    design_effect: float


@dataclass(frozen=True, eq=False)
class GrowthState:
    """Frozen dataclasses of arrays, numbers and text.

    Attributes:
        q: Without the items that were set aside.
        measurement: With normal items in the standard units of `scales`.
        record: None for a model that was given its parameters.
        errors: (skills, skills + inputs), the standard errors of transition and effects.
    """

    q: QMatrix
    scales: Scales
    design: Design
    measurement: Items
    dynamics: Dynamics
    record: FitRecord | None = None
    errors: Floats | None = None

    @property
    def fit(self) -> FitRecord:
        """`record`, which must be there."""
        if self.record is None:
            raise ValueError("This model was given its parameters, and fitted to no panel.")
        return self.record

    @property
    def summary(self) -> FitSummary:
        """People are the independent cases, so BIC counts them, and not their waves."""
        fit, items = self.fit, self.measurement
        own = np.isfinite(items.table[:, len(self.q.skills) :]).sum()
        # The first wave's correlations and the innovation's triangle fill a square between them.
        count = len(self.free_slopes) + int(own) + len(self.q.skills) ** 2
        if self.scales.shares_loadings:
            count -= int(self.q.cells.sum()) - len(self.q.skills)
        return FitSummary(fit.log_likelihood, count, fit.n_people, fit.design_effect)

    @property
    def free_slopes(self) -> set[tuple[Any, ...]]:
        """The estimated loadings and effects, by name. Only a fixed effect is exactly 0."""
        design, dynamics, skills = self.design, self.dynamics, self.q.skills
        actions = [(design.action, design.lasting, action) for action in design.actions]
        inputs = [None, *actions, *((term.column, term.level) for term in design.background)]

        def named(kind: str, cells: Any, rows: Sequence[Any], columns: Sequence[Any]) -> set[Any]:
            return {(kind, rows[row], columns[column]) for row, column in np.argwhere(cells)}

        return (
            named("loading", self.q.cells, self.q.items, skills)
            | named("start", dynamics.start, skills, inputs)
            | named("transition", dynamics.transition, skills, skills)
            | named("effect", dynamics.effects, skills, inputs)
        )
