"""Two Q-matrices on the same data: the change in fit, and a test where one holds the other."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from sirt_core.bq.design.q_matrix import QLike, as_q_matrix
from sirt_core.bq.estimators.base import require_same_data
from sirt_core.bq.estimators.state import Estimate, State
from sirt_core.irt import MODELS, Comparison, SampledLikelihood, compare
from sirt_core.survey.question import ItemName

# Differences in log-likelihood below these lie within the tolerance of the fit or of the grid.
PRECISION = {"exact": 0.001, "quadrature": 0.025, "propagation": 0.1, "sampling": 0.025}


def is_nested(smaller: QLike, larger: QLike) -> bool:
    """Whether `larger` has the same items and skills, under any names, and every 1 of `smaller`.

    Fewer skills do not count: that model lies on a boundary of the other (a correlation of 1),
    where the likelihood ratio is not chi-square.
    """
    inner, outer = as_q_matrix(smaller), as_q_matrix(larger)
    if set(inner.items) != set(outer.items) or len(inner.skills) != len(outer.skills):
        return False
    lost = inner.cells.T.astype(int) @ ~outer.select(inner.items).cells
    return not lost[linear_sum_assignment(lost)].any()


def compare_fits(first: State, second: State) -> Comparison:
    """Raises ValueError unless both are models of the same answers to the same items."""
    one, other = first.estimate, second.estimate
    require_same_data(one, other)
    nested = _is_within(one, other) or _is_within(other, one)
    scaling = _scaling(first, second) if nested and one.n_parameters != other.n_parameters else None
    return compare(one.summary, other.summary, nested, _error(first, second), scaling)


def _is_within(inner: Estimate, outer: Estimate) -> bool:
    """Where a skill has one loading, a further 1 in Q frees nothing."""
    models = dict(zip(outer.q.items, outer.scales.models, strict=True))
    pairs = {
        (own, models[item]) for item, own in zip(inner.q.items, inner.scales.models, strict=True)
    }
    special = all(
        own == other or (own != "normal" and other in MODELS[own].within) for own, other in pairs
    )
    same_kind = inner.factors.general == outer.factors.general and _pairs(inner) <= _pairs(outer)
    return (
        special and same_kind and not outer.scales.shares_loadings and is_nested(inner.q, outer.q)
    )


def _pairs(estimate: Estimate) -> set[frozenset[ItemName]]:
    items = estimate.q.items
    return {frozenset((items[first], items[second])) for first, second, _ in estimate.factors.pairs}


def _scaling(first: State, second: State) -> float:
    """Satorra and Bentler's (2001) for a difference, or Kish's where theirs is none or below 0."""
    kish = first.estimate.design_effect
    if kish == 1 or first.estimate.solution.method != "exact":
        return kish
    one, other = (state.goodness.indices for state in (first, second))
    if "scaling_factor" not in one or "scaling_factor" not in other:
        return kish
    expected = one["scaling_factor"] * one["df"] - other["scaling_factor"] * other["df"]
    scaling = expected / (one["df"] - other["df"])
    return scaling if scaling > 0 else kish


def _error(first: State, second: State) -> float:
    """Fits from the same seed share most of their noise, which pairing people removes."""
    solutions = [state.estimate.solution for state in (first, second)]
    reports = [solution.monte_carlo for solution in solutions if solution.monte_carlo]
    passes = [
        state.fit.likelihood.expect(solution.parameters.whitened).deviations
        for state, solution in zip((first, second), solutions, strict=True)
        if solution.monte_carlo
        and state.fit
        and isinstance(state.fit.likelihood, SampledLikelihood)
    ]
    if len(passes) == 2 and len(passes[0]) == len(passes[1]):
        paired = float(np.linalg.norm(passes[0] - passes[1]))
        noise = float(np.linalg.norm([paired, *(report.shortfall for report in reports)]))
    else:
        noise = sum(report.error for report in reports)
    precision = max(PRECISION[solution.method] for solution in solutions)
    return float(np.hypot(noise, precision))
