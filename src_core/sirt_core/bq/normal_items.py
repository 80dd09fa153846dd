"""Normal items: the exact E-step, and the M-step by sweeping."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.bq import normal_information
from sirt_core.bq.cross_products import PatternRows, pattern_rows
from sirt_core.bq.evidence import person_blocks, weighted_squares
from sirt_core.bq.likelihood import Likelihood, Posterior, Projection
from sirt_core.bq.m_step import regress_rows
from sirt_core.bq.measurement import Measurement
from sirt_core.bq.normal_information import Conditional
from sirt_core.bq.parameters import VARIANCE_FLOOR, Parameters
from sirt_core.bq.sweep import identity, invert_stack

ROUGH_PATTERNS = 200


def condition(rows: PatternRows, items: Measurement) -> tuple[Conditional, float]:
    """The posterior of the skills for each row, and the log-likelihood. Nothing is imputed."""
    slopes, variances = items.loadings, items.residual_variances
    scaled, complete = slopes / variances[:, None], rows.is_complete
    inner = (
        (scaled.T @ slopes)[None]
        if complete
        else weighted_squares(rows.observed / variances, slopes)
    )
    inverses, log_determinants = invert_stack((inner + identity(slopes.shape[1])).T)
    covariances = np.ascontiguousarray(inverses.T)
    residuals = rows.residuals(items.intercepts[:, 0])
    pull = residuals @ scaled
    if complete:
        means = pull @ covariances[0]
    else:
        means = np.einsum("nkl,nl->nk", covariances.take(rows.pattern, axis=0), pull)
    whitened = residuals - means @ slopes.T
    whitened *= rows.present
    whitened /= variances
    deviance = rows.counts @ np.log(2 * np.pi * variances) + rows.weight @ log_determinants
    deviance += np.vdot(whitened, residuals)
    return Conditional(means, covariances, whitened), -float(deviance) / 2


def normal_posterior(values: Floats, items: Measurement) -> Posterior:
    """The exact posterior for each row of (people, items)."""
    rows = pattern_rows(values, np.ones(len(values)), compress=False)
    given = condition(rows, items)[0]
    return Posterior(given.means, given.covariances[rows.pattern])


@dataclass(frozen=True, eq=False)
class NormalLikelihood(Likelihood):
    """Exact. `rows` are the compressed `values` (people, items) with their `weights`."""

    rows: PatternRows
    values: Floats
    weights: Floats

    def evaluate(self, items: Measurement) -> tuple[float, Floats]:
        rows, slopes, variances = self.rows, items.loadings, items.residual_variances
        given, log_likelihood = condition(rows, items)
        uncertain = (self._by_item(given.covariances) @ slopes[:, :, None])[:, :, 0]
        uncertain /= variances[:, None]
        gradient = np.empty((len(slopes), slopes.shape[1] + 2))
        gradient[:, :-2] = given.whitened.T @ given.means - uncertain
        gradient[:, -2] = rows.constant @ given.whitened
        squares = np.einsum("nj,nj->j", given.whitened, given.whitened)
        gradient[:, -1] = (squares + (np.vecdot(uncertain, slopes) - rows.counts) / variances) / 2
        return log_likelihood, gradient

    def scores(self, items: Measurement) -> Iterator[tuple[Floats, Floats]]:
        for block in person_blocks(len(self.values), items.loadings.size // 4 + 1):
            weights = self.weights[block]
            rows = pattern_rows(self.values[block], np.ones(len(weights)), compress=False)
            yield weights, normal_information.scores(rows, items, condition(rows, items)[0])

    def information(self, items: Measurement, project: Projection, rough: bool) -> Floats:
        """The expected information."""
        observed, weight = self.rows.observed, self.rows.weight
        if rough and len(weight) > ROUGH_PATTERNS:
            # Systematic sampling of patterns in proportion to their weight.
            share = weight.sum() / ROUGH_PATTERNS
            hits = np.diff(np.floor(weight.cumsum() / share + 0.5), prepend=0)
            observed, weight = observed[hits > 0], share * hits[hits > 0]
        return both_sides(normal_information.expected(observed, weight, items), project)

    def observed_information(self, items: Measurement, project: Projection) -> Floats:
        """Minus the Hessian by the whitened items' parameters, projected."""
        given = condition(self.rows, items)[0]
        return both_sides(normal_information.observed(self.rows, items, given), project)

    def em_step(self, parameters: Parameters, cells: Mask) -> Parameters:
        """One exact E-step and one BQ-regression."""
        rows = self.rows
        given = condition(rows, parameters.whitened)[0]
        predictors = np.column_stack([given.means, rows.constant])
        products = weighted_squares(rows.present.T, predictors)
        products[:, :-1, :-1] += self._by_item(given.covariances)
        overall = predictors.T @ predictors
        overall[:-1, :-1] += np.einsum("p,pkl->kl", rows.weight, given.covariances)
        squares = np.einsum("nj,nj->j", rows.values, rows.values)
        table = regress_items(products, rows.values.T @ predictors, squares, parameters.root, cells)
        return standardize_skills(table, overall, parameters.root)

    def _by_item(self, covariances: Floats) -> Floats:
        """(items, skills, skills): the weighted sum over the patterns that have each item."""
        flat = covariances.reshape(len(covariances), -1)
        return (self.rows.item_weights @ flat).reshape(-1, *covariances.shape[1:])


def regress_items(
    products: Floats, cross: Floats, squares: Floats, root: Floats, cells: Mask
) -> Floats:
    """(items, skills + 2): loadings, intercept and variance, from expected sums with u = (z, 1)."""
    to_skills = np.eye(len(root) + 1)
    to_skills[:-1, :-1] = root
    free = np.column_stack([cells, np.ones(len(cells), dtype=bool)])
    coefficients, misfit = regress_rows(
        to_skills @ products @ to_skills.T, cross @ to_skills.T, squares, free
    )
    variances = np.maximum(misfit / products[:, -1, -1], VARIANCE_FLOOR)
    return np.column_stack([coefficients, variances])


def standardize_skills(table: Floats, products: Floats, root: Floats) -> Parameters:
    """Estimate the skills' mean and covariance, and move both into the items' parameters.

    The slides leave them free, which is not identified. Estimating and then absorbing them keeps
    EM's larger steps. `products` is the expected sum of uu' with u = (z, 1).
    """
    moments = products / products[-1, -1]
    mean = moments[-1, :-1]
    wider = root @ np.linalg.cholesky(moments[:-1, :-1] - mean[:, None] * mean)
    spread = np.sqrt((wider * wider).sum(axis=1))
    items = Measurement.from_table(table, len(root))
    intercepts = items.intercepts + (items.loadings @ (root @ mean))[:, None]
    rescaled = Measurement(items.loadings * spread, intercepts, items.residual_variances)
    return Parameters(rescaled, wider / spread[:, None])


def both_sides(matrix: Floats, project: Projection) -> Floats:
    """Apply the chain rule to both sides of (items, parameters, items, parameters)."""
    return project(project(matrix).transpose(2, 0, 1))
