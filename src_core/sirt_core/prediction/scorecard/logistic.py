"""Logistic regression whose penalties are chosen by the evidence, and the fits close to it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs, dtrtri

from sirt_core.arrays import Floats, Integers
from sirt_core.survey import Answers

# The prior of a coefficient: wide and fixed, Student's t, normal, or a multivariate t for each
# group. All but the first learn a scale.
FREE, HEAVY_TAILED, NORMAL, GROUPED = range(4)
# An SD of 5 in log-odds rules out nothing, and one of 0.14 is usual for one answer among many.
START_VARIANCES = (25.0, 0.02, 0.02, 0.02)
# From a coefficient that is as good as 0 to one that is as good as free.
VARIANCE_RANGE = (1e-5, 10.0)
# The heaviest tail that still has a variance.
DEGREES_OF_FREEDOM = 3.0
# A step costs a factorization and an update next to nothing. So many bring a variance within 15%
# of that with the highest evidence.
TUNING_STEPS, UPDATES_A_STEP = 6, 4
# Only limits: Newton's method needs about ten steps here, and seldom halves one.
MOST_STEPS, MOST_HALVINGS = 100, 30
# Mean squares of a step in log-odds: one that is not worth a pass while the scales are still being
# learned, and one that ends the fit.
SMALL_STEP, TOLERANCE = 1e-3, 1e-7
# How far single precision can move a log-likelihood, as a share of it.
ROUNDING = 1e-7
# The curvature is kept until the weights behind it have changed by this share.
STALE = 0.1

# The rows of each block and their (rows, features) values, in single or double precision. The first
# feature is 1. A fit goes through them many times.
Blocks = Iterable[tuple[slice, Floats]]


@dataclass(frozen=True)
class Logistic:
    """A fitted regression.

    Attributes:
        coefficients, gradient: (features,), the second of the log-likelihood.
        residuals, working_weights: (rows,), the weighted error and variance of each fitted chance.
        penalty_curvature: (features,).
    """

    coefficients: Floats
    gradient: Floats
    residuals: Floats
    working_weights: Floats
    penalty_curvature: Floats


class Point(NamedTuple):
    """The log-likelihood at some coefficients; `Logistic` describes the last three."""

    value: float
    gradient: Floats
    residuals: Floats
    working_weights: Floats


class Curvature:
    """The log-likelihood's (features, features) `information`, renewed only when it is stale."""

    def __init__(self, blocks: Blocks, point: Point) -> None:
        self._blocks, self._weights = blocks, np.full(len(point.working_weights), np.inf)
        self.follow(point)

    def follow(self, point: Point) -> None:
        weights = point.working_weights
        if np.abs(weights - self._weights).sum() > STALE * weights.sum():
            self._weights, self.total_weight = weights, weights.sum()
            self.information = _information(self._blocks, weights)


def in_one_block(features: Floats) -> Blocks:
    return [(slice(None), features)]


def fit_logistic(
    blocks: Blocks,
    classes: Answers,
    weights: Floats,
    priors: Integers,
    groups: Integers | None = None,
) -> Logistic:
    """The posterior mode.

    Args:
        priors: (features,), each coefficient's kind of prior.
        groups: (features,), equal for heavy-tailed coefficients that are large or small together.
    """
    sizes = np.bincount(classes, weights, 2) + 1e-9
    center = np.zeros(len(priors))
    center[0] = np.log(sizes[1] / sizes[0])
    scales = _PriorVariances(priors, groups)
    tuning_steps = TUNING_STEPS * (priors != FREE).any()
    offsets, signs = np.zeros(len(priors)), 2.0 * classes - 1
    point = evaluated(blocks, center, signs, weights)
    curvature = Curvature(blocks, point)
    for number in range(MOST_STEPS):
        information = curvature.information
        target = point.gradient + information @ offsets
        if tuning := number < tuning_steps:
            scales.learn(information, target)
        precision = 1 / scales.variances
        step = solve(information, precision, target) - offsets
        gain = step @ (point.gradient - precision * offsets)
        if gain <= (SMALL_STEP if tuning else TOLERANCE) * curvature.total_weight:
            if tuning:
                continue
            break
        floor = point.value - precision @ offsets**2 / 2
        for _ in range(MOST_HALVINGS):
            point = evaluated(blocks, center + offsets + step, signs, weights)
            if point.value - precision @ (offsets + step) ** 2 / 2 >= floor - ROUNDING * abs(floor):
                break
            step /= 2
        offsets += step
        curvature.follow(point)
    return Logistic(center + offsets, *point[1:], scales.penalty_curvature(offsets))


def evaluated(blocks: Blocks, coefficients: Floats, signs: Floats, weights: Floats) -> Point:
    """One pass over the rows, whose classes are given as `signs` of -1 and 1."""
    value, gradient = 0.0, np.zeros(len(coefficients))
    residuals, working_weights = np.empty((2, len(signs)))
    for rows, features in blocks:
        odds_against = np.exp(np.minimum(signs[rows] * _product(features, -coefficients), 600))
        right = 1 / (1 + odds_against)
        errors = weights[rows] * odds_against * right
        np.multiply(signs[rows], errors, out=residuals[rows])
        np.multiply(errors, right, out=working_weights[rows])
        value += weights[rows] @ np.log(right)
        gradient += _product(features.T, residuals[rows])
    return Point(value, gradient, residuals, working_weights)


class Expansion:
    """A fit's log-likelihood to the second order, from which a nearby fit is one Newton step."""

    def __init__(self, fit: Logistic, blocks: Blocks) -> None:
        self._coefficients, self._gradient = fit.coefficients, fit.gradient
        self._penalty_curvature = fit.penalty_curvature
        self._information = _information(blocks, fit.working_weights)

    def without(self, blocks: Blocks, residuals: Floats, working_weights: Floats) -> Floats:
        """The coefficients once some rows are taken out, given their part of `Logistic`."""
        gradient = np.sum([_product(features.T, residuals[rows]) for rows, features in blocks], 0)
        rest = np.subtract(self._information, _information(blocks, working_weights))
        return self._coefficients - solve(rest, self._penalty_curvature, gradient)

    def within(self, basis: Floats, priors: Integers) -> tuple[Floats, float]:
        """The fit on some (features, fewer) sums of the features, whose priors are learned anew.

        Returns its (features,) coefficients, and the mean square of its step in log-odds.
        """
        center = self._coefficients * (np.arange(len(basis)) == 0)
        target = (self._gradient + self._information @ (self._coefficients - center)) @ basis
        information = basis.T @ self._information @ basis
        scales = _PriorVariances(priors)
        for _ in range(TUNING_STEPS):
            scales.learn(information, target)
        coefficients = center + basis @ solve(information, 1 / scales.variances, target)
        step = coefficients - self._coefficients
        return coefficients, float(step @ self._information @ step / self._information[0, 0])


def fit_free(features: Floats, classes: Answers, weights: Floats) -> Logistic:
    """The regression on a few (rows, features), of which the first is 1, with wide priors."""
    priors = np.full(features.shape[1], FREE)
    return fit_logistic(in_one_block(features), classes, weights, priors)


def platt_scaling(scores: Floats, classes: Answers, weights: Floats) -> tuple[float, float]:
    """The intercept and slope of the log-odds in `scores` (Platt 1999)."""
    mean = np.average(scores, weights=weights)
    sd = np.sqrt(np.average((scores - mean) ** 2, weights=weights)) + 1e-6
    features = np.column_stack([np.ones(len(scores)), (scores - mean) / sd])
    intercept, slope = fit_free(features, classes, weights).coefficients
    return float(intercept - slope * mean / sd), float(slope / sd)


class _PriorVariances:
    """One for each kind of prior, times a factor for each group of heavy-tailed coefficients."""

    def __init__(self, priors: Integers, groups: Integers | None = None) -> None:
        groups = np.arange(len(priors)) if groups is None else groups
        self._priors, self._groups = priors, groups
        self._heavy = (priors == HEAVY_TAILED) | (priors == GROUPED)
        self._degrees = DEGREES_OF_FREEDOM + np.bincount(groups)[groups]
        self._has_groups = self._degrees.max() > DEGREES_OF_FREEDOM + 1
        self._shared, self._own = np.array(START_VARIANCES), np.ones(len(priors))
        self.variances: Floats = self._shared[priors]

    def learn(self, information: Floats, target: Floats) -> None:
        """Climb the Laplace evidence: MacKay's update, and the variational one for the tails.

        One factorization says what the data tell of each coefficient under the others' priors,
        and that is held through the updates.
        """
        priors, n_kinds, (least, most) = self._priors, len(self._shared), VARIANCE_RANGE
        precisions = 1 / self.variances
        # The covariance is half @ half.T. Only its diagonal and one product are needed.
        half = dtrtri(_root(information, precisions), overwrite_c=True)[0]
        posterior_variances = np.vecdot(half, half)
        data_precisions = np.maximum(1 / posterior_variances - precisions, 0)
        weighted_means = half @ (target @ half) / posterior_variances
        for _ in range(UPDATES_A_STEP):
            posterior_variances = self.variances / (data_precisions * self.variances + 1)
            squares = np.square(weighted_means * posterior_variances)
            determined = np.bincount(priors, data_precisions * posterior_variances, n_kinds)
            learned = np.bincount(priors, squares / self._own, n_kinds) / (determined + 1e-9)
            self._shared[1:] = np.minimum(np.maximum(learned[1:], least), most)
            shared = self._shared[priors]
            sizes = (squares + posterior_variances) / shared
            if self._has_groups:
                sizes = np.bincount(self._groups, sizes)[self._groups]
            np.divide(DEGREES_OF_FREEDOM + sizes, self._degrees, out=self._own, where=self._heavy)
            self.variances = shared * self._own

    def penalty_curvature(self, coefficients: Floats) -> Floats:
        """(features,). A heavy tail gives way as its coefficient grows."""
        relief = self._heavy * 2 * coefficients**2 / (self._degrees * self.variances)
        return np.asarray(np.maximum(1 - relief, 0.1) / self.variances)


def _root(information: Floats, precision: Floats) -> Floats:
    """The upper Cholesky factor of the posterior's curvature."""
    curvature = information.copy()
    curvature.flat[:: len(precision) + 1] += precision
    # A search for short forms makes thousands of these, so small that SciPy's checks cost more.
    root, failure = dpotrf(curvature.T, overwrite_a=True)
    if failure:
        raise np.linalg.LinAlgError("The regression's curvature is not positive definite.")
    return np.asarray(root)


def solve(information: Floats, precision: Floats, vector: Floats) -> Floats:
    """A Newton step, under the (features,) precisions of a normal prior."""
    return np.asarray(dpotrs(_root(information, precision), vector)[0])


def _product(matrix: Floats, vector: Floats) -> Floats:
    """Computed in the matrix's precision, and returned in double."""
    return (matrix @ vector.astype(matrix.dtype, copy=False)).astype(float, copy=False)


def _information(blocks: Blocks, working_weights: Floats) -> Floats:
    total: Floats = np.zeros(())
    for rows, features in blocks:
        scaled = features * np.sqrt(working_weights[rows, None], dtype=features.dtype)
        total = total + scaled.T @ scaled
    return total
