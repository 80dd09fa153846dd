"""The log-likelihood plus the log prior of a mastery model, for the engine's maximizer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.irt import (
    DiagnosticItems,
    Expectation,
    Maximum,
    Point,
    Profiles,
    Stage,
    ascend,
    maximize,
    straight,
)

# The prior spreads this many people evenly over the profiles, so that none is ruled out.
# More classify no better, and draw the rates toward a half.
PRIOR_PEOPLE = 3.0
# The information with the profiles known misses many directions, which the history has to learn.
MEMORY = 20
# Fits take 20 to 300 steps. One that has not arrived by now is on a ridge.
MOST_STEPS = 3000


def log_chances_of(logits: Floats) -> Floats:
    """(2, states): the logs of the chances of a wrong and a right answer."""
    return np.asarray(-np.logaddexp(0, [logits, -logits]))


class Integral(Protocol):
    """A sum over each person's unknown profile.

    Attributes:
        noise: How far rounding can move the log-likelihood.
    """

    noise: float

    @property
    def shares_right(self) -> Floats:
        """(items,), of the answers given, and never 0 or 1."""

    def expectation(self, log_chances: Floats, log_shares: Floats) -> Expectation:
        """From the (2, states) logs of a wrong and a right answer. The counts have that shape."""


@dataclass(frozen=True, eq=False)
class Objective:
    """The fit to the people of an `Integral`. The items' parameters lead the vector."""

    items: DiagnosticItems
    population: Profiles
    integral: Integral
    priors: bool

    def evaluate(self, position: Floats) -> Point | None:
        items, population, n_own = self.items, self.population, len(self.items.item_of_parameter)
        logits, log_shares = items.logits(position[:n_own]), population.log_shares(position[n_own:])
        shares_right = self.integral.shares_right
        prior, pull = items.log_prior(logits, shares_right) if self.priors else (0.0, 0.0)
        if prior == -np.inf:
            return None
        log_chances = log_chances_of(logits)
        log_likelihood, (wrong, right), people = self.integral.expectation(log_chances, log_shares)
        chances, added = np.exp(log_chances), self.priors * PRIOR_PEOPLE / len(log_shares)
        implied = (people + added).sum() * np.exp(log_shares)
        by_state = right * chances[0] - wrong * chances[1] + pull
        by_profile = people + added - implied

        def solve(vector: Floats) -> Floats:
            """With the information that known profiles would give, as in an M-step."""
            own = items.solve(logits, np.maximum(wrong + right, 0), self.priors, by_state, vector)
            return np.concatenate([own, population.solve(implied, by_profile, vector[n_own:])])

        value = log_likelihood + prior + added * float(log_shares.sum())
        gradient = np.concatenate([items.pull_back(by_state), population.pull_back(by_profile)])
        return Point(position, log_likelihood, value, gradient, self.integral.noise, solve)

    def maximize(
        self, start: Floats, tolerance: float, progress: Callable[[], object] | None = None
    ) -> Maximum[Point]:
        """Climb from `start`. If it holds only the items, all profiles start equally common."""
        size = len(self.items.item_of_parameter) + self.population.size
        first = self.evaluate(np.pad(start, (0, size - len(start))))
        assert first is not None
        steps = ascend(self.evaluate, first, MEMORY, self._rising if self.priors else straight)
        return maximize(Stage(steps, tolerance, MOST_STEPS), progress)

    def _rising(self, point: Point, step: Floats) -> Floats:
        """The position after a step that the priors allow."""
        return point.position + self.items.rising_step(self.items.logits(point.position), step)
