"""Two growth models of the same panel: the change in fit, and a test where one holds the other."""

from itertools import compress
from typing import Any

import numpy as np

from sirt_core.bq.estimators import require_same_data
from sirt_core.irt import Comparison, compare
from sirt_core.tracking.state import GrowthState

# Of a difference of two log-likelihoods. Expectation propagation's errors mostly cancel in it:
# against a dense grid, 0.02 or less was left for one skill.
EXACT_ERROR, APPROXIMATE_ERROR = 0.001, 0.1


def compare_fits(first: GrowthState, second: GrowthState) -> Comparison:
    """Raises ValueError unless both are fits to the same answers."""
    require_same_data(first, second)
    one, other = first.summary, second.summary
    inner, outer = (first, second) if one.n_parameters <= other.n_parameters else (second, first)
    freed = outer.free_slopes - inner.free_slopes
    nested = inner.free_slopes <= outer.free_slopes
    if outer.scales.shares_loadings:
        nested &= inner.scales.shares_loadings and all(kind != "loading" for kind, *_ in freed)
    # A model with fewer skills lies on a boundary of the other, where the test does not hold.
    alike = set(first.q.skills) == set(second.q.skills) and first.fit.n_waves == second.fit.n_waves
    alike &= _partial_credit(first) == _partial_credit(second)
    error = EXACT_ERROR if first.scales.is_normal.all() else APPROXIMATE_ERROR
    return compare(one, other, alike and nested, error)


def _partial_credit(state: GrowthState) -> set[Any]:
    """The partial credit items of more than two answers, which no graded item holds."""
    counts = np.isfinite(state.measurement.intercepts).sum(axis=1)
    partial = np.isin(state.scales.models, ["gpcm", "rasch"]) & (counts > 1)
    return set(compress(state.q.items, partial))
