"""Two models of the same answers: the change in fit, and a test where one holds the other."""

import numpy as np

from sirt_core.bq.estimators import AnyEstimate, require_same_data
from sirt_core.irt import Comparison, compare
from sirt_core.mastery.design import Design
from sirt_core.mastery.estimation import Estimate

# Differences in log-likelihood below this lie within the tolerance of the fits.
PRECISION = 0.02


def compare_fits(first: Estimate, second: AnyEstimate, noise: float) -> Comparison:
    """Raises ValueError unless both are models of the same answers to the same items."""
    require_same_data(first, second)
    nested = (
        isinstance(second, Estimate)
        and not (first.structure.deficiency or second.structure.deficiency)
        and (_is_within(first.design, second.design) or _is_within(second.design, first.design))
    )
    return compare(first.summary, second.summary, nested, PRECISION + noise)


def _is_within(inner: Design, outer: Design) -> bool:
    """Prerequisites set shares to 0, a boundary where the likelihood ratio is not chi-square."""
    if set(inner.q.skills) != set(outer.q.skills) or inner.settings.priors != outer.settings.priors:
        return False
    rows = [*map(outer.q.items.index, inner.q.items)]
    columns = [*map(outer.q.skills.index, inner.q.skills)]
    own, other = inner.q.cells, outer.q.cells[np.ix_(rows, columns)]
    own_model, other_model = inner.items.models, outer.items.models[rows]
    is_simple = own.sum(axis=1) <= 1
    holds = (other_model == "gdina") | (
        (other_model == "additive") & (is_simple | (own_model == "additive"))
    )
    is_same = (own == other).all(axis=1) & (is_simple | (own_model == other_model))
    return bool(
        (is_same | (holds & (own <= other).all(axis=1)) | ~own.any(axis=1)).all()
        and (inner.needs == outer.needs[np.ix_(columns, columns)]).all()
        and inner.population.n_parameters <= outer.population.n_parameters
    )
