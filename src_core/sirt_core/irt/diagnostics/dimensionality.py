"""Whether the answers hold a second trait: a pattern in the correlations that the fit leaves."""

from dataclasses import dataclass

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.irt.answer_tables import pair_sums
from sirt_core.irt.inference.scoring import Scorer
from sirt_core.survey.survey import Answers
from sirt_core.threads import threads_for

# One trait fits any three items' correlations exactly.
FEWEST_ITEMS = 4
# A correlation of fewer people is too far from normal for the noise below to hold.
FEWEST_PAIRED = 10
# The largest eigenvalue of noise scatters around its limit by a share that shrinks as
# items^(-2/3) (Tracy and Widom).
_SCATTER, _MARGIN = 0.8, 1.1


@dataclass(frozen=True)
class SecondTrait:
    """Strengths are variances of the standardized answers, as shares of the first trait's.

    Attributes:
        strength: 0 if the pattern is no more than chance would give.
        detectable: The least strength that these data would show.
        sides: (items,), far above 0 for the items of one trait and far below for the other's.
    """

    strength: float
    detectable: float
    sides: Floats


def second_trait(
    scorer: Scorer, class_shares: Floats, answers: Answers, weights: Floats, design_effect: float
) -> SecondTrait:
    """Compare the largest eigenvalue of observed less implied correlations with that of noise.

    Args:
        answers: (people, items), places on each scale.
        design_effect: How far sampling weights inflate a variance.
    """
    with threads_for(answers.size):
        return _second_trait(scorer, class_shares, answers, weights, design_effect)


def _second_trait(
    scorer: Scorer, class_shares: Floats, answers: Answers, weights: Floats, design_effect: float
) -> SecondTrait:
    population = (class_shares[:, None] * scorer.priors).ravel()
    chances = np.concatenate(list(scorer.probabilities), axis=2)
    places = scorer.answer_values
    means, squares = (places[:, None] @ chances)[:, 0], (places[:, None] ** 2 @ chances)[:, 0]
    center = means @ population
    scale = np.sqrt(squares @ population - center**2)
    expected = (means - center[:, None]) / scale[:, None]
    own = (squares - means**2) / scale[:, None] ** 2
    implied = (expected * population) @ expected.T

    counts = pair_sums(answers, weights)
    standard = (places - center[:, None]) / scale[:, None]
    observed = pair_sums(answers, weights, standard) / np.maximum(counts, 1e-300)
    people = counts / design_effect
    known = (people >= FEWEST_PAIRED) & ~np.eye(len(people), dtype=bool)
    variances, directions = np.linalg.eigh(implied)
    common, first = variances[-1], directions[:, -1]
    # What lies along the first trait is an error in the slopes, not another trait.
    across = np.eye(len(first)) - np.outer(first, first)
    left, patterns = np.linalg.eigh(across @ np.where(known, observed - implied, 0) @ across)

    # The fit absorbs the luck of who was sampled, except where pairs rest on different people.
    everyone = weights.sum() / design_effect
    unique = (own * population) @ own.T
    total = ((own + expected**2) * population) @ (own + expected**2).T - implied**2
    each = 1 / np.maximum(people, 1)
    noise = unique * each + (total - unique) * np.maximum(each - 1 / everyone, 0)
    spread = np.sqrt(np.linalg.eigvalsh(np.where(known, noise, 0))[-1])
    chance = 2 * spread * (_MARGIN + _SCATTER * len(first) ** (-2 / 3))
    # Where items are many for the people, all eigenvalues of noise lean upward (Marchenko-Pastur).
    largest = left[-1] - (own @ population) @ each.diagonal()

    def strength(eigenvalue: float) -> float:
        """Noise lifts a true eigenvalue s to s + spread^2 / s."""
        return float((eigenvalue + np.sqrt(eigenvalue**2 - 4 * spread**2)) / 2 / common)

    testable = len(first) >= FEWEST_ITEMS and known.any()
    return SecondTrait(
        strength(largest) if testable and largest > chance else 0.0,
        strength(chance) if testable else np.inf,
        _sides(first * np.sqrt(common), patterns[:, -1] * np.sqrt(max(left[-1], 0))),
    )


def _sides(first: Floats, second: Floats) -> Floats:
    """(items,): how much more each item loads on one trait than on the other, after varimax.

    The second pattern's own signs won't do. Where the traits are unrelated, it is the second
    trait itself, and its signs are those of that trait's keys.
    """
    # Squaring a complex number doubles its angle, so that an item's key drops out.
    doubled = (first + 1j * second) ** 2
    communalities = np.abs(doubled)
    directions = doubled / np.maximum(communalities, 1e-300)
    directions -= np.average(directions, weights=communalities)
    axis = np.angle(communalities @ directions**2) / 2
    sides: Floats = communalities * (directions * np.exp(-1j * axis)).real
    return sides
