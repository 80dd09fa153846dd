"""The log-likelihood (Eq. 12) plus the log prior, as a function of the solver's vector."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.irt.estimation.design import Design, parameter_table
from sirt_core.irt.estimation.preconditioner import Preconditioner, Structure
from sirt_core.irt.integration.e_step import Expectation
from sirt_core.irt.integration.grid import GridIntegral
from sirt_core.irt.integration.patterns import Patterns
from sirt_core.irt.integration.quadrature import Grid
from sirt_core.irt.items.base import STEEPEST_SLOPE, Curvature, Curves
from sirt_core.irt.items.models import MODELS
from sirt_core.irt.parameters import Parameters

# The share of their gap that two thresholds keep in a step which would have crossed them.
KEPT_GAP = 0.1
# The expected information overstates the curvature along the 3PL's ridge. Steps this much longer
# save one pass in nine.
RIDGE_STRIDE = 1.25
# Within this distance in every parameter, the curvature is not worth computing again.
SAME_CURVATURE = 0.4


class Objective:
    """The fit of a design to each class's answers on one grid. `like` gives the arrays' shapes."""

    def __init__(
        self, classes: Sequence[Patterns], design: Design, like: Parameters, grid: Grid
    ) -> None:
        self.integral = GridIntegral(classes, grid)
        self.table = parameter_table(design, like)
        self.has_ridge = any(MODELS[model].guesses for model in design.models)
        self._like = like

    @cached_property
    def structure(self) -> Structure:
        return Structure(self.table, self.integral)

    def at(self, parameters: Parameters) -> "Evaluation":
        point = self.evaluate(self.table.pack(parameters.arrays()))
        if point is None:
            raise ValueError("The starting values give some answer a probability of 0.")
        return point

    def evaluate(self, position: Floats, held: Expectation | None = None) -> "Evaluation | None":
        """The objective; or, with the counts `held`, the lower bound of Eq. 17 up to a constant."""
        position = self.table.confine(position)
        values = self.table.expand(position)
        parameters = self._like.with_arrays(self.table.split(values))
        prior = self.table.log_prior(values)
        if prior.value == -np.inf or not parameters.items.is_valid():
            return None
        curves = self.integral.curves(parameters)
        log_probabilities = np.log(curves.probabilities)
        if held is None:
            expectation = self.integral.expectation(parameters, log_probabilities)
            value = expectation.log_likelihood
        else:
            expectation, value = held, float(np.vdot(held.counts, log_probabilities))
        by_entry = self.scores(parameters, curves, expectation.counts) + prior.gradient
        return Evaluation(
            self, position, parameters, value + prior.value, self.table.collect(by_entry),
            curves, expectation, prior.precision, trait_known=held is not None,
        )  # fmt: skip

    def scores(self, parameters: Parameters, curves: Curves, counts: Floats) -> Floats:
        """(entries,): the log-likelihood's gradient, from expected counts (Fisher's identity)."""
        by_parameter, by_shift = curves.derivatives(counts)
        by_trait = (parameters.items.slopes[:, 0] @ by_shift).reshape(len(parameters.means), -1)
        by_mean, by_sd = by_trait.sum(axis=1), by_trait @ self.integral.grid.nodes
        return np.concatenate([by_parameter.sum(axis=2).ravel(), by_mean, by_sd])


@dataclass(eq=False)
class Evaluation:
    """The objective at one position: a `Point` for `ascend`."""

    objective: Objective
    position: Floats
    parameters: Parameters
    value: float
    gradient: Floats
    curves: Curves
    expectation: Expectation
    prior_precision: Floats
    trait_known: bool

    @property
    def noise(self) -> float:
        return self.objective.integral.rounding * abs(self.value)

    def solve(self, vector: Floats) -> Floats:
        stride = RIDGE_STRIDE if self.objective.has_ridge and not self.trait_known else 1
        return stride * self.preconditioner.solve(vector)

    @cached_property
    def curvature(self) -> Curvature:
        return self.curves.curvature(np.maximum(self.expectation.counts.sum(axis=1), 0.0))

    @cached_property
    def preconditioner(self) -> Preconditioner:
        return Preconditioner(
            self.objective.structure,
            self.parameters,
            self.curvature,
            self.position,
            self.gradient,
            self.prior_precision,
            self.trait_known,
        )

    def with_counts_held(self) -> "Evaluation":
        """The lower bound of Eq. 17, which has the same gradient here."""
        held = float(np.vdot(self.expectation.counts, np.log(self.curves.probabilities)))
        value = self.value - self.expectation.log_likelihood + held
        bound = replace(self, value=value, trait_known=True)
        bound.curvature = self.curvature
        return bound

    def evaluator(self) -> Callable[[Floats], "Evaluation | None"]:
        """The same function at other positions, where near ones share a preconditioner."""
        objective, anchor = self.objective, self
        held = self.expectation if self.trait_known else None

        def evaluate(position: Floats) -> Evaluation | None:
            nonlocal anchor
            point = objective.evaluate(position, held)
            # On the 3PL's ridge the curvature changes fast.
            if point is not None and not objective.has_ridge:
                near = np.abs(point.position - anchor.position).max() < SAME_CURVATURE
                # Only a preconditioner that was made near a bound knows of it.
                on_bound = (point.position == objective.table.bounds).any()
                if near and not on_bound and point.parameters.steepest < STEEPEST_SLOPE / 2:
                    point.preconditioner = anchor.preconditioner
                else:
                    anchor = point
            return point

        return evaluate

    def move_in_order(self, step: Floats) -> Floats:
        """The position after a step that crosses no thresholds."""
        table = self.objective.table
        arrays = table.unpack(self.position + step)
        return table.pack(
            arrays | {"items": self.parameters.items.toward(arrays["items"], KEPT_GAP)}
        )


def evaluate_at(
    classes: Sequence[Patterns], design: Design, parameters: Parameters, grid: Grid
) -> Evaluation:
    return Objective(classes, design, parameters, grid).at(parameters)
