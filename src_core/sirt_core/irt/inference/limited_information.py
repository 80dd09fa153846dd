"""Whether a model reproduces the answers to single items and to pairs.

The statistic is M2 (Maydeu-Olivares and Joe, 2005) for items of two answers, and C2 (Cai and
Monroe, 2014) for longer scales: the part of the moments' residuals that no change of the
parameters could remove, squared in the metric of their sampling covariance.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular
from scipy.special import chdtr, chdtrc, chndtrinc

from sirt_core.arrays import Floats, Integers, Mask
from sirt_core.irt.inference.margins import BLOCK, Margins, count_moments
from sirt_core.irt.population.people import variance_weights
from sirt_core.irt.sample import answer_counts
from sirt_core.moments import PairSums, as_correlations, ratio
from sirt_core.survey.survey import MISSING, Answers, Survey
from sirt_core.threads import threads_for

INDICES = ("chi_square", "df", "p_value", "cfi", "tli", "rmsea", "rmsea_low", "rmsea_high", "srmr")
# 100 items of six answers. Their covariance takes 240 MB, and its factor some seconds.
MOST_MOMENTS = 5_500
# Up to here the test is quick enough to be worked out unasked, for a file.
CHEAP_MOMENTS = 2_500
# Different patterns of gaps, times moments squared: 10,000 patterns at the limit above.
MOST_GAP_WORK = 3e11
# A direction of the parameters with less of the information than this moves no moment.
_FLAT = 1e-11
# Keeps a factor in reach where steep items are all but copies of each other.
_RIDGE = 1e-9


@dataclass(frozen=True, eq=False)
class MarginGroup:
    """A group of people, and what the model says of them.

    Attributes:
        jacobian: Gives the (moments, free parameters) derivatives, if the test is within reach.
        answers: (people, items), places or `MISSING`.
        weights: (people,).
        squares: (people,), what each adds to the variance of a weighted sum: a frequency itself,
            and the square of a sampling weight.
    """

    margins: Margins
    jacobian: Callable[[], Floats]
    answers: Answers
    weights: Floats
    squares: Floats


def class_group(
    margins: Margins, jacobian: Callable[[], Floats], rows: tuple[Survey, Answers, Answers], y: int
) -> MarginGroup:
    """The people of class `y`, among the fitted `rows` with their answers and classes."""
    survey, answers, classes = rows
    members = classes == y
    weights = survey.case_weights[members], variance_weights(survey, members, classes[members])
    return MarginGroup(margins, jacobian, answers[members], *weights)


def limited_fit(groups: Sequence[MarginGroup], n_parameters: int | None = None) -> dict[str, float]:
    """The `INDICES`, with NaN for those that cannot be had. `fit_note` says why.

    Each moment rests on those who answered its items, so gaps must be unrelated to the answers.

    Args:
        n_parameters: How many the model identifies. By default the rank of the derivatives.
    """
    seen = [_Observed(group) for group in groups]
    people = sum(each.n_people for each in seen)
    indices = dict.fromkeys(INDICES, np.nan)
    if not people:
        return indices
    indices["srmr"] = np.sqrt(sum(each.n_people * each.mean_square for each in seen) / people)
    if all(each.is_within_reach for each in seen):
        with threads_for(sum(group.answers.size for group in groups)):
            statistic, df = _statistic(np.vstack([each.whitened() for each in seen]), n_parameters)
        indices["df"] = df
        if df > 0:
            # Independent items leave just the pairs' correlations, which then do not covary.
            pairs = sum(each.n_pairs for each in seen)
            baseline = Misfit(sum(each.baseline for each in seen), pairs, pairs)
            # Steiger's (1998) RMSEA for several groups does not fall when a sample is split.
            size = max(people - 1, 1) / len(groups)
            indices |= approximate_fit(Misfit(statistic, df, df), baseline, size)
            indices |= {"chi_square": statistic, "p_value": float(chdtrc(df, statistic))}
    return {name: float(value) for name, value in indices.items()}


def can_be_tested(n_answers: Integers) -> bool:
    """Whether items with (items,) answers are few enough for `limited_fit` to give a statistic."""
    return count_moments(n_answers) <= MOST_MOMENTS


def is_cheap_to_test(n_answers: Integers) -> bool:
    """Whether `limited_fit` is quick for items with (items,) answers."""
    return count_moments(n_answers) <= CHEAP_MOMENTS


def fit_note(
    indices: "Mapping[str, float] | pd.Series[float]", n_answers: Integers, has_people: bool
) -> str:
    """Which statistic the `indices` of items with (items,) answers rest on, or why on none."""
    name, size = "M2" if n_answers.max() == 2 else "C2", count_moments(n_answers)
    if indices["df"] > 0:
        return f"Chi-square is {name}, which tests the answers to single items and to pairs."
    if not can_be_tested(n_answers):
        why = f"these items have {size:,} shares and pairs, and the limit is {MOST_MOMENTS:,}"
    elif indices["df"] == 0 or size == (n_answers - 1).sum():
        why = "the model has as many parameters as the items have shares and pairs"
    elif has_people:
        why = f"the gaps fall in more than {MOST_GAP_WORK / size**2:,.0f} different patterns"
    else:
        why = "it needs people's answers, and was not worked out before the model was saved"
    return f"There is no {name}, RMSEA, CFI or TLI: {why}."


class Misfit(NamedTuple):
    """A chi-square statistic, its degrees of freedom, and its mean if the model were true."""

    statistic: float
    df: int
    expected: float


def approximate_fit(model: Misfit, baseline: Misfit, n_people: float) -> dict[str, float]:
    """CFI, TLI, and RMSEA with its usual 90% interval from the noncentral chi-square."""
    (statistic, df, expected), worst = model, baseline.statistic - baseline.expected
    excess = max(statistic - expected, 0)
    indices = dict.fromkeys(INDICES[3:8], np.nan) | {"cfi": 1 - excess / max(worst, excess, 1e-12)}
    if df > 0:
        indices["rmsea"] = np.sqrt(excess / (df * n_people))
        if worst > 0:
            indices["tli"] = 1 - (statistic - expected) / df * baseline.df / worst
    for name, level in (("rmsea_low", 0.95), ("rmsea_high", 0.05)) if min(df, expected) > 0 else ():
        scaled = statistic * df / expected
        shift = chndtrinc(scaled, df, level) if chdtr(df, scaled) > level else 0.0
        indices[name] = np.sqrt(shift * expected / n_people) / df
    return indices


def _statistic(whitened: Floats, n_parameters: int | None) -> tuple[float, int]:
    """What a regression of the last column on the others leaves, and its degrees of freedom."""
    jacobian, residuals = whitened[:, :-1], whitened[:, -1]
    jacobian = jacobian / np.maximum(np.linalg.norm(jacobian, axis=0), 1e-100)
    sizes, axes = np.linalg.eigh(jacobian.T @ jacobian)
    rank = int((sizes > _FLAT).sum())
    first = len(sizes) - (rank if n_parameters is None else min(rank, n_parameters))
    sizes, axes = sizes[first:], axes[:, first:]
    left = residuals - jacobian @ (axes @ (residuals @ jacobian @ axes / sizes))
    return float(left @ left), len(residuals) - len(sizes)


class _Observed:
    """One group's moments, beside those of the model.

    Attributes:
        n_people: How many unweighted people with both answers stand behind a pair, on average.
        mean_square: Of the observed less the implied correlations.
        baseline, n_pairs: The statistic and the degrees of freedom of independent items.
    """

    def __init__(self, group: MarginGroup) -> None:
        self._group, margins = group, group.margins
        padded = np.column_stack([margins.scores, np.full(len(margins.scores), np.nan)])
        self._scores = padded[np.arange(len(padded)), group.answers]
        self._has = (group.answers != MISSING).astype(float)
        self._both, squares = (
            (self._has.T * each) @ self._has for each in (group.weights, group.squares)
        )
        self._counts = np.divide(self._both**2, squares, out=0 * squares, where=squares > 0)
        observed = PairSums(self._scores, group.weights).correlations()
        pairs = np.triu(np.isfinite(observed), 1)
        misfit = (observed - as_correlations(margins.covariance))[pairs]
        self.n_pairs = len(misfit)
        self.n_people = float(self._counts[pairs].sum()) / max(self.n_pairs, 1)
        self.mean_square = float(misfit @ misfit) / max(self.n_pairs, 1)
        self.baseline = float(self._counts[pairs] @ observed[pairs] ** 2)

    @property
    def is_within_reach(self) -> bool:
        n_answers = self._group.margins.n_answers
        work = count_moments(n_answers) ** 2
        return can_be_tested(n_answers) and len(self._patterns[0]) * work <= MOST_GAP_WORK

    def whitened(self) -> Floats:
        """(moments that anyone has, parameters + 1): derivatives and residuals, of unit noise."""
        group, margins, scores = self._group, self._group.margins, np.nan_to_num(self._scores)
        tally = answer_counts(group.answers, group.weights, margins.shares.shape[1])
        residuals = margins.gather(
            ratio(tally, self._both.diagonal()[:, None]) - margins.shares,
            ratio((scores.T * group.weights) @ scores, self._both) - margins.covariance,
        )
        covariance, counts = margins.moment_covariance(), self._counts[*margins.items]
        columns = np.column_stack([group.jacobian(), residuals]) * np.sqrt(counts)[:, None]
        if not self._patterns[0].all():
            covariance *= self._overlap()
        if not (kept := np.isfinite(residuals)).all():
            covariance, columns = covariance[np.ix_(kept, kept)], columns[kept]
        covariance[np.diag_indices(len(columns))] *= 1 + _RIDGE
        root = np.linalg.cholesky(covariance)
        return np.asarray(solve_triangular(root, columns, lower=True, check_finite=False))

    @cached_property
    def _patterns(self) -> tuple[Mask, Floats]:
        """Each set of items that someone answered, and the `squares` of its people."""
        seen = self._group.answers != MISSING
        packed = np.ascontiguousarray(np.packbits(seen, axis=1))
        _, first, which = np.unique(packed.view(f"V{packed.shape[1]}"), True, True)
        return seen[first], np.bincount(which.ravel(), self._group.squares).astype(float)

    def _overlap(self) -> Floats:
        """(moments, moments): how far two moments rest on the same people, from 0 to 1."""
        (patterns, squares), (one, other) = self._patterns, self._group.margins.items
        shared = np.zeros((len(one), len(one)))
        for first in range(0, len(patterns), BLOCK):
            rows = slice(first, first + BLOCK)
            has = (patterns[rows, one] & patterns[rows, other]) * np.sqrt(squares[rows, None])
            shared += has.T @ has
        sizes = np.sqrt(np.maximum(shared.diagonal(), 1e-300))
        shared /= sizes
        shared /= sizes[:, None]
        return shared
