"""How many people stand behind a fit, where rows have weights or share a person."""

import numpy as np

from sirt_core.arrays import Floats, Integers, Mask
from sirt_core.survey.survey import MISSING, Answers, Survey


def fitted_rows(survey: Survey, by_outcome: bool) -> Mask:
    """(rows,): those with a weight, and with an outcome if the model has one."""
    rows: Mask = survey.case_weights > 0
    return rows & (survey.classes != MISSING) if by_outcome else rows


def head_count(survey: Survey, rows: Mask) -> float:
    """How many responses these rows hold. Only a frequency makes a row more or less than one."""
    if survey.weight_kind == "frequency":
        return float(survey.case_weights[rows].sum())
    return float(np.count_nonzero(rows))


def effective_count(survey: Survey, rows: Mask) -> float:
    """Kish's number of unweighted people that these rows are worth."""
    weights = survey.case_weights[rows]
    variances = variance_weights(survey, rows, np.zeros(len(weights), int))
    return float(weights.sum() ** 2 / variances.sum()) if len(weights) else 0.0


def design_effect(survey: Survey, rows: Mask) -> float:
    """Kish's estimate of how far sampling weights and several rows a person inflate a variance."""
    if survey.persons is None and (survey.weights is None or survey.weight_kind == "frequency"):
        return 1.0
    return float(survey.case_weights[rows].sum()) / effective_count(survey, rows)


def effective_weights(survey: Survey, rows: Mask, groups: Integers) -> Floats:
    """The weights of these rows, scaled to sum to Kish's number within each of (rows,) `groups`.

    A weighted share of a group then varies as a share of that many people would. A person's rows
    in one group count as one answer given several times, which errs on the careful side.
    """
    weights, groups = survey.case_weights[rows], groups[rows]
    each = weights, variance_weights(survey, rows, groups)
    sums, squares = (np.bincount(groups, part)[groups] for part in each)
    return weights * sums / squares


def variance_weights(survey: Survey, rows: Mask, groups: Integers | Answers) -> Floats:
    """What each of these rows adds to the variance of a weighted sum within its group.

    `groups` has an entry for each of the chosen rows.
    """
    weights = survey.case_weights[rows]
    # A frequency of 3 stands for three such people, not for one who counts thrice.
    sizes = np.ones(len(weights)) if survey.weight_kind == "frequency" else weights
    if survey.persons is None:
        return weights * sizes
    unit = np.unique([survey.persons[rows], groups], axis=1, return_inverse=True)[1].ravel()
    return weights * np.bincount(unit, sizes)[unit]
