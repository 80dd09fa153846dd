"""Logistic regression whose penalties are chosen by the evidence, and its held-out scores."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, cholesky
from scipy.linalg.lapack import dtrtri
from scipy.special import expit

from sirt_core.arrays import Floats, Integers, Mask
from sirt_core.survey.survey import Answers

# The prior of a coefficient: wide and fixed, Student's t, or normal. The last two learn a scale.
FREE, HEAVY_TAILED, NORMAL = 0, 1, 2
START_VARIANCES = (25.0, 0.02, 0.02)
VARIANCE_RANGE = (1e-5, 10.0)
DEGREES = 3.0
TUNING_STEPS, UPDATES_A_STEP = 6, 4
MOST_STEPS, TOLERANCE = 100, 1e-7
# The curvature is kept until the weights behind it have changed by this share.
STALE = 0.1

# Yields the rows of each block and their (rows, features) values. The first feature is 1.
Blocks = Callable[[], Iterable[tuple[slice, Floats]]]


@dataclass(frozen=True)
class Logistic:
    """A fitted regression.

    Attributes:
        coefficients: (features,).
        scores: (rows,), in-sample log-odds.
        stiffness: (features,), the curvature of the penalty.
    """

    coefficients: Floats
    scores: Floats
    stiffness: Floats


def fit_logistic(blocks: Blocks, classes: Answers, weights: Floats, priors: Integers) -> Logistic:
    """The posterior mode, with each coefficient's kind of prior in `priors` (features,)."""
    sizes = np.bincount(classes, weights, 2) + 1e-9
    center = np.zeros(len(priors))
    center[0] = np.log(sizes[1] / sizes[0])
    scales = _Scales(priors)
    offsets, spread = np.zeros(len(priors)), np.zeros(len(classes))
    scores, value, gradient = _evaluate(blocks, center, classes, weights)
    for number in range(MOST_STEPS):
        chances = expit(scores)
        now = weights * chances * (1 - chances)
        if number == 0 or np.abs(now - spread).sum() > STALE * now.sum():
            spread, information = now, _information(blocks, now)
        target = gradient + information @ offsets
        if number < TUNING_STEPS:
            scales.learn(information, target)
        precision = 1 / scales.variances
        step = cho_solve((_root(information, precision), False), target) - offsets
        if step @ (gradient - precision * offsets) < TOLERANCE:
            if number >= TUNING_STEPS:
                break
            continue
        floor = value - precision @ offsets**2 / 2
        for _ in range(30):
            scores, value, gradient = _evaluate(blocks, center + offsets + step, classes, weights)
            if value - precision @ (offsets + step) ** 2 / 2 >= floor - 1e-12 * abs(floor):
                break
            step /= 2
        offsets += step
    return Logistic(center + offsets, scores, scales.stiffness(offsets))


def held_out_scores(
    fit: Logistic,
    blocks: Blocks,
    folds: Iterable[tuple[Mask, Blocks]],
    classes: Answers,
    weights: Floats,
) -> Floats:
    """(rows,): each fold's scores after the Newton step that takes its rows out of the fit.

    Leaving out one row at a time would not do: among people with the same answers, every positive
    would score below every negative.
    """
    chances = expit(fit.scores)
    residuals, spread = weights * (classes - chances), weights * chances * (1 - chances)
    curvature = _information(blocks, spread) + np.diag(fit.stiffness)
    scores = np.empty(len(classes))
    for members, own in folds:
        pull = sum(residuals[members][rows] @ features for rows, features in own())
        step = np.linalg.solve(curvature - _information(own, spread[members]), pull)
        without = fit.coefficients - step
        scores[members] = np.concatenate([features @ without for _, features in own()])
    return scores


def straight_line(scores: Floats, classes: Answers, weights: Floats) -> tuple[float, float]:
    """The intercept and slope of the log-odds in `scores`."""
    mean = np.average(scores, weights=weights)
    sd = np.sqrt(np.average((scores - mean) ** 2, weights=weights)) + 1e-6
    features = np.column_stack([np.ones(len(scores)), (scores - mean) / sd])
    fit = fit_logistic(lambda: [(slice(None), features)], classes, weights, np.full(2, FREE))
    intercept, slope = fit.coefficients
    return float(intercept - slope * mean / sd), float(slope / sd)


class _Scales:
    """Prior variances: one for each kind of prior, times a factor for each heavy-tailed one."""

    def __init__(self, priors: Integers) -> None:
        self._priors = priors
        self._heavy = priors == HEAVY_TAILED
        self._shared, self._own = np.array(START_VARIANCES), np.ones(len(priors))

    @property
    def variances(self) -> Floats:
        return np.asarray(self._shared[self._priors] * self._own)

    def learn(self, information: Floats, target: Floats) -> None:
        """Climb the Laplace evidence: MacKay's update, and the variational one for the tails."""
        for _ in range(UPDATES_A_STEP):
            variances = self.variances
            # The covariance is half @ half.T. Only its diagonal and one product are needed.
            half = dtrtri(_root(information, 1 / variances), overwrite_c=True)[0]
            squares, doubts = (half @ (target @ half)) ** 2, np.einsum("ij,ij->i", half, half)
            determined = np.bincount(self._priors, 1 - doubts / variances, 3)
            learned = np.bincount(self._priors, squares / self._own, 3) / (determined + 1e-9)
            self._shared[1:] = learned[1:].clip(*VARIANCE_RANGE)
            sizes = (squares + doubts)[self._heavy] / self._shared[HEAVY_TAILED]
            self._own[self._heavy] = (DEGREES + sizes) / (DEGREES + 1)

    def stiffness(self, coefficients: Floats) -> Floats:
        """(features,), the penalty's curvature. A heavy tail gives way as its coefficient grows."""
        give = self._heavy * 2 * coefficients**2 / ((DEGREES + 1) * self.variances)
        return np.asarray(np.maximum(1 - give, 0.1) / self.variances)


def _root(information: Floats, precision: Floats) -> Floats:
    """The upper Cholesky factor of the posterior's curvature."""
    curvature = information.copy()
    curvature.flat[:: len(precision) + 1] += precision
    return np.asarray(cholesky(curvature.T, overwrite_a=True, check_finite=False))


def _evaluate(
    blocks: Blocks, coefficients: Floats, classes: Answers, weights: Floats
) -> tuple[Floats, float, Floats]:
    """The scores, the log-likelihood and its gradient."""
    scores, gradient = np.empty(len(classes)), np.zeros(len(coefficients))
    for rows, features in blocks():
        scores[rows] = features @ coefficients
        gradient += (weights[rows] * (classes[rows] - expit(scores[rows]))) @ features
    losses = np.log1p(np.exp(-np.abs(scores))) + np.maximum(scores, 0) - classes * scores
    return scores, -float(weights @ losses), gradient


def _information(blocks: Blocks, spread: Floats) -> Floats:
    scaled = (features * np.sqrt(spread[rows, None]) for rows, features in blocks())
    return np.asarray(sum(block.T @ block for block in scaled))
