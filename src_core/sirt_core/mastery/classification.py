"""Who has which skill, where the answers can say."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from sirt_core.arrays import Floats, Integers, Mask
from sirt_core.mastery.cases import Cases, kinds_of
from sirt_core.mastery.estimation import Estimate
from sirt_core.survey.survey import MISSING, Answers


class Classification(NamedTuple):
    """(people, skills) arrays, with NaN for what is withheld.

    Attributes:
        chances: Of mastery.
        decisions: 1 where that chance is above a half, and else 0.
        profiles: The likeliest profile.
    """

    chances: Floats
    decisions: Floats
    profiles: Floats


def readings(estimate: Estimate, withheld: Mask) -> Floats:
    """(profiles, skills): 1, 0, or NaN where answers cannot show that skill in that profile."""
    return np.where(estimate.structure.settled & ~withheld, estimate.design.nodes, np.nan)


def reading_kinds(estimate: Estimate, withheld: Mask) -> tuple[Integers, Floats]:
    """(profiles,) numbers that equal `readings` share, and the (kinds, skills) reading of each."""
    read = readings(estimate, withheld)
    kinds = kinds_of(np.nan_to_num(read, nan=-1).astype(np.int8))
    return kinds, read[np.unique(kinds, return_index=True)[1]]


def classify(estimate: Estimate, answers: Answers, withheld: Mask) -> Classification:
    """A skill is withheld from a person if profiles that answer alike could tip it either way.

    Someone who answered none of its items has a chance, but gets no decision.
    """
    design, read = estimate.design, readings(estimate, withheld)
    kinds, examples = reading_kinds(estimate, withheld)
    pooling = sparse.csr_array((np.ones(len(kinds), np.float32), (kinds, np.arange(len(kinds)))))
    parts = np.vstack([design.nodes.T, read.T == 1, read.T == 0]).astype(np.float32)
    is_asked = (answers != MISSING).astype(float) @ design.q.cells > 0
    chances, surely, surely_not = sums = np.empty((3, *is_asked.shape))
    profiles = np.empty(is_asked.shape)
    cases = Cases(answers, None, design.states)
    for rows, posterior in cases.posteriors(estimate.log_chances, estimate.log_shares):
        sums[:, rows] = (parts @ posterior).reshape(3, len(withheld), -1).mT
        profiles[rows] = examples[(pooling @ posterior).argmax(axis=0)]
    is_open = withheld | (estimate.structure.is_open & (np.maximum(surely, surely_not) < 0.5))
    chances = np.where(is_open, np.nan, chances.clip(0, 1))
    decisions = np.where(is_asked & ~is_open, chances > 0.5, np.nan)
    return Classification(chances, decisions, np.where(is_asked, profiles, np.nan))


def chances_right(estimate: Estimate, answers: Answers, said: Classification) -> Floats:
    """(people, skills + 1): that each decision is right, and last all that the profile states."""
    nodes = estimate.design.nodes.astype(np.float32)
    right = np.empty((len(answers), nodes.shape[1] + 1))
    cases = Cases(answers, None, estimate.design.states)
    for rows, posterior in cases.posteriors(estimate.log_chances, estimate.log_shares):
        right[rows, :-1] = 1 - np.abs(said.decisions[rows] - posterior.T @ nodes)
        signs = np.nan_to_num(2 * said.profiles[rows] - 1).astype(np.float32)
        agrees = (2 * nodes - 1) @ signs.T == np.abs(signs).sum(axis=1)
        right[rows, -1] = np.where(signs.any(axis=1), (posterior * agrees).sum(axis=0), np.nan)
    return right.clip(0, 1)
