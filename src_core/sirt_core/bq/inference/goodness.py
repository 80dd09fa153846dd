"""How well a fitted model reproduces the items' correlations."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.hermite_e import hermevander
from scipy.special import chdtrc, factorial

from sirt_core.arrays import Floats
from sirt_core.bq.data.responses import Responses
from sirt_core.bq.design.factors import Factors
from sirt_core.bq.estimation.fitting import Solution
from sirt_core.bq.inference.robust import complete_misfits
from sirt_core.bq.regression.normal_em import LOG_TWO_PI
from sirt_core.irt import Items, Misfit, NormalItems, approximate_fit, even_grid, with_slopes
from sirt_core.moments import as_correlations

# The last term is under 1e-3 even for two steep items that correlate at 0.9.
SERIES_TERMS = 40


@dataclass(frozen=True, eq=False)
class Goodness:
    """Indices by name, and (items, items) observed less implied correlations."""

    indices: dict[str, float]
    residual_correlations: Floats


def goodness_of_fit(
    data: Responses,
    solution: Solution,
    factors: Factors,
    n_parameters: int,
    effective_parameters: Callable[[], float],
) -> Goodness:
    """lavaan's indices where all items are normal, robust under sampling weights; else SRMR."""
    items = solution.parameters.whitened
    implied = implied_covariance(items)
    saturated = data.saturated if isinstance(items, NormalItems) else None
    observed = data.correlations if saturated is None else as_correlations(saturated.covariance)
    residuals = observed - as_correlations(implied)
    np.fill_diagonal(residuals, 0)
    if saturated is None:
        pairs = residuals[np.triu(np.isfinite(residuals), 1)]
        return Goodness({"srmr": float(np.sqrt(pairs @ pairs / max(len(pairs), 1)))}, residuals)

    n_items, counts, people = len(implied), data.rows.counts, data.weights.sum()
    reached = solution.log_likelihood - data.change_of_units
    chi_square = max(2 * (saturated.log_likelihood - reached), 0.0)
    # Independent items in standard units have mean 0 and variance 1.
    independent = 2 * saturated.log_likelihood + float(counts.sum()) * (LOG_TWO_PI + 1)
    moments = n_items * (n_items + 3) // 2
    df, baseline_df = moments - n_parameters, moments - 2 * n_items
    spread = np.sqrt(saturated.covariance.diagonal())
    misfit = np.tril((saturated.covariance - implied) / spread / spread[:, None])
    mean_misfit = (saturated.mean - items.intercepts[:, 0]) / spread
    scaling = data.design_effect
    model = Misfit(chi_square, df, scaling * df)
    baseline = Misfit(independent, baseline_df, scaling * baseline_df)
    if df > 0 and (information := data.saturated_information):
        model, baseline = complete_misfits(
            saturated, information, solution.parameters, factors, people, df
        )
        # Yuan and Bentler's mean, as the difference of the two models' effective parameters.
        expected = np.vdot(*information) - effective_parameters()
        scaling = float(expected) / df if expected > 0 else scaling
    # A few heavy weights make the estimated scaling too small, and true models fail its test.
    cautious = max(scaling, data.design_effect)
    indices = {
        "chi_square": chi_square / scaling,
        **({"scaling_factor": scaling} if data.sampled else {}),
        "df": df,
        "p_value": chdtrc(df, chi_square / cautious) if df > 0 else np.nan,
        **approximate_fit(model, baseline, people),
        "srmr": np.sqrt(((misfit**2).sum() + mean_misfit @ mean_misfit) / moments),
    }
    return Goodness({name: float(value) for name, value in indices.items()}, residuals)


def implied_covariance(items: Items) -> Floats:
    """(items, items) of the values, or of the answers' places, for uncorrelated skills.

    An item's mean depends on one normal variable, so by Mehler's formula a pair's covariance is a
    power series in the correlation of their two variables.
    """
    lengths = np.sqrt((items.slopes**2).sum(axis=1))
    terms = np.zeros((len(lengths), SERIES_TERMS))
    terms[:, 1] = lengths
    variances = np.empty(len(lengths))
    for rows, block in with_slopes(items, lengths[:, None]).blocks:
        if isinstance(block, NormalItems):
            variances[rows] = lengths[rows] ** 2 + block.variances
            continue
        grid = even_grid(0.05, reach=9)
        chances = block.probabilities(grid.nodes[:, None])
        places = np.arange(chances.shape[1])
        basis = hermevander(grid.nodes, SERIES_TERMS - 1) / np.sqrt(factorial(range(SERIES_TERMS)))
        terms[rows] = (places @ chances * grid.weights) @ basis
        variances[rows] = places**2 @ chances @ grid.weights - terms[rows, 0] ** 2
    directions = items.slopes / np.maximum(lengths, 1e-12)[:, None]
    cosines = directions @ directions.T
    covariance: Floats = np.zeros_like(cosines)
    for term in terms.T[1 if isinstance(items, NormalItems) else SERIES_TERMS - 1 : 0 : -1]:
        covariance = (covariance + term[:, None] * term) * cosines
    np.fill_diagonal(covariance, variances)
    return covariance
