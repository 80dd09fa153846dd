"""All that a fitted mastery model knows. Each part is worked out from the rows on first use."""

from functools import cached_property

import numpy as np
from scipy.special import chdtrc

from sirt_core.arrays import Floats, Mask
from sirt_core.bq.estimators import FittedState, on_first_use
from sirt_core.mastery.accuracy import accuracy
from sirt_core.mastery.cases import Cases, as_answers
from sirt_core.mastery.classification import Classification, classify
from sirt_core.mastery.errors import Errors, standard_errors
from sirt_core.mastery.estimation import Estimate
from sirt_core.mastery.evidence import Turned, skill_effects, turn_cells
from sirt_core.mastery.goodness import fit_statistics, residual_correlations
from sirt_core.moments import means

# A skill is withheld unless its items together show it at this level.
SUPPORT_LEVEL = 0.01


class State(FittedState[Estimate]):
    """A saved file fills in all the parts that hold no person."""

    @cached_property
    def cases(self) -> Cases:
        return Cases.of(self.data, self.estimate.design.states)

    @on_first_use
    def added(self) -> Turned:
        return turn_cells(self.estimate, self.cases, ~self.estimate.q.cells)

    @on_first_use
    def dropped(self) -> Turned:
        return turn_cells(self.estimate, self.cases, self.estimate.q.cells)

    @on_first_use
    def effects(self) -> Floats:
        return skill_effects(self.estimate, self.cases)

    @cached_property
    def unsupported(self) -> Mask:
        """(skills,): those that Q could identify, but that these answers do not show.

        What two items share counts once for each of them, so the usual chi-square is halved.
        """
        cells = self.estimate.q.cells
        lost = (
            -np.nansum(self.dropped.log_likelihood.clip(max=0), axis=0)
            / self.estimate.design_effect
        )
        is_weak = ~(chdtrc(cells.sum(axis=0), lost) < SUPPORT_LEVEL)
        return np.asarray(is_weak & ~self.estimate.structure.withheld)

    @property
    def withheld(self) -> Mask:
        """(skills,)."""
        return self.estimate.structure.withheld | self.unsupported

    @on_first_use
    def classification(self) -> Classification:
        """Of every row of the data."""
        return classify(self.estimate, as_answers(self.data.everyone), self.withheld)

    @cached_property
    def classified(self) -> Floats:
        """(skills,): the share of the people who get a decision."""
        decided = ~np.isnan(self.classification.decisions)
        counts = self.data.case_weights * ~np.isnan(self.data.everyone).all(axis=1)
        return means(decided.astype(float), counts)

    @on_first_use
    def accuracy(self) -> Floats:
        return accuracy(self.estimate, self.cases, self.withheld)

    @on_first_use
    def errors(self) -> Errors:
        return standard_errors(self.estimate, self.cases, self.data.sampled)

    @on_first_use
    def indices(self) -> dict[str, float]:
        return fit_statistics(self.estimate, self.cases)

    @cached_property
    def residuals(self) -> Floats:
        return residual_correlations(self.estimate, self.data)
