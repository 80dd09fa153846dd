"""All that a fitted Q-matrix model knows."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.bq.data.scales import Scales
from sirt_core.bq.design.factors import Factors
from sirt_core.bq.design.identification import Structure
from sirt_core.bq.design.q_matrix import QMatrix
from sirt_core.bq.estimation.fitting import Fit, Solution
from sirt_core.bq.estimation.settings import Settings
from sirt_core.bq.estimators.base import FittedState, on_first_use
from sirt_core.bq.inference.errors import Inference, Information
from sirt_core.bq.inference.goodness import Goodness, goodness_of_fit
from sirt_core.bq.inference.scoring import reliability
from sirt_core.bq.inference.sums_and_pairs import discrete_fit
from sirt_core.irt import FitSummary


@dataclass(frozen=True, eq=False)
class Estimate:
    """What is known as soon as the fit ends.

    Attributes:
        q: Without the items that were set aside.
        n_people: The summed weight of those who answered anything.
        design_effect: 1, or Kish's estimate of how far sampling weights inflate a chi-square.
    """

    settings: Settings
    q: QMatrix
    scales: Scales
    structure: Structure
    solution: Solution
    n_parameters: int
    n_people: float
    design_effect: float
    notes: tuple[str, ...]

    @cached_property
    def factors(self) -> Factors:
        """Q's skills and what the settings add. The estimates have a column for each."""
        return self.settings.factors(self.q)

    @property
    def is_identified(self) -> Mask:
        """(skills and any general factor,): False where Q leaves the scores arbitrary."""
        known = self.factors.cells.any(axis=0) & ~self.structure.loadings.any(axis=0)
        return np.ravel(known)[: self.factors.n_common]

    @property
    def summary(self) -> FitSummary:
        value = self.solution.log_likelihood
        return FitSummary(value, self.n_parameters, self.n_people, self.design_effect)


@dataclass(frozen=True, eq=False)
class State(FittedState[Estimate]):
    """A model from a file has no `fit`, since the file has all that follows from it."""

    fit: Fit | None = None

    @property
    def indices(self) -> Information | Inference:
        """The modification indices, without the cost of standard errors that are not yet known."""
        return self.inference if "inference" in vars(self) else self._information

    @on_first_use
    def _information(self) -> Information:
        estimate, priors = self.estimate, self.estimate.settings.has_priors
        return Information(
            cast(Fit, self.fit), self.data, estimate.factors, estimate.structure, priors
        )

    @on_first_use
    def inference(self) -> Inference:
        found = self._information.inference()
        vars(self).pop("_information", None)  # It may hold a large matrix and simulated people.
        return found

    @on_first_use
    def goodness(self) -> Goodness:
        estimate = self.estimate
        fitted = estimate.solution, estimate.factors, estimate.n_parameters
        return goodness_of_fit(self.data, *fitted, lambda: self._information.covariance[1])

    @cached_property
    def residuals(self) -> Floats:
        return self.goodness.residual_correlations

    @on_first_use
    def overall_fit(self) -> dict[str, float]:
        """The indices of `goodness`, with M2 or C2 if all items are discrete."""
        estimate, known = self.estimate, self.goodness.indices
        if "df" in known or estimate.scales.is_normal.any() or self.prepared is None:
            return known
        model = estimate.solution.parameters
        table = estimate.factors.table(model.items, rasch=estimate.scales.is_rasch)
        return discrete_fit(self.data, model, table, estimate.n_parameters) | known

    @on_first_use
    def reliability(self) -> Floats:
        return reliability(cast(Fit, self.fit).likelihood, self.estimate.solution.parameters)
