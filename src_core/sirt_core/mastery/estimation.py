"""The best of a few fixed starts, and all that is known as soon as that fit ends."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import logit

from sirt_core.arrays import Floats, Mask
from sirt_core.bq import QMatrix, Scales
from sirt_core.irt import FitSummary, Maximum, Point
from sirt_core.mastery.cases import Cases
from sirt_core.mastery.design import Design
from sirt_core.mastery.identification import Structure
from sirt_core.mastery.objective import Objective, log_chances_of
from sirt_core.survey.survey import Answers

# A step's expected gain understates what is left up to a hundredfold, so this ends within 0.01.
TOLERANCE = 1e-5
# Maxima worth choosing between differ by several units, and show their order by then.
ROUGH_TOLERANCE = 2e-2
# An item of middling difficulty starts with a guess and a slip of about a quarter.
START_RISE = 1.2
# G-DINA has several maxima. Its items start as additive ones, and then like DINA and like DINO.
BENDS = (1.0, 3.0, 0.5)


@dataclass(frozen=True, eq=False)
class Estimate:
    """Parameters and totals, without anyone's answers.

    Attributes:
        position: The items' parameters, and then the population's.
        n_people: The summed weight of those who answered anything.
        design_effect: 1, or Kish's estimate of how far sampling weights inflate a chi-square.
    """

    design: Design
    scales: Scales
    structure: Structure
    position: Floats
    log_likelihood: float
    converged: bool
    n_people: float
    design_effect: float
    notes: tuple[str, ...]

    @property
    def q(self) -> QMatrix:
        """Without the items that were set aside."""
        return self.design.q

    @property
    def n_parameters(self) -> int:
        return self.design.n_parameters

    @property
    def summary(self) -> FitSummary:
        return FitSummary(self.log_likelihood, self.n_parameters, self.n_people, self.design_effect)

    @cached_property
    def logits(self) -> Floats:
        """(states,)."""
        return self.design.items.logits(self.position[: -self.design.population.size])

    @cached_property
    def log_chances(self) -> Floats:
        """(2, states), of a wrong and a right answer."""
        return log_chances_of(self.logits)

    @cached_property
    def chances(self) -> Floats:
        """(states,), of a right answer."""
        return np.asarray(np.exp(self.log_chances[1]))

    @cached_property
    def log_shares(self) -> Floats:
        """(profiles,)."""
        population = self.design.population
        return population.log_shares(self.position[-population.size :])

    @cached_property
    def shares(self) -> Floats:
        """(profiles,)."""
        return np.exp(self.log_shares)

    def draw(self, n_people: int, random: np.random.Generator) -> tuple[Answers, Mask]:
        """New people's (people, items) answers, and their (people, skills) true profiles."""
        drawn = random.choice(len(self.shares), n_people, p=self.shares)
        chances = self.chances[self.design.states.T[drawn]]
        answers = random.random(chances.shape) < chances
        return answers.astype(np.int8), self.design.nodes[drawn]


def starts(design: Design, cases: Cases) -> list[Floats]:
    """The items' parameters, around their shares of right answers."""
    middle = logit(cases.shares_right)
    is_bent = (design.items.models == "gdina") & (design.q.cells.sum(axis=1) > 1)
    return [
        design.items.start(middle - START_RISE, middle + START_RISE, bend)
        for bend in (BENDS if is_bent.any() else BENDS[:1])
    ]


def best_fit(
    design: Design, cases: Cases, progress: Callable[[], object] | None = None
) -> Maximum[Point]:
    """The same for the same answers and Q, whatever was fitted before."""
    objective = Objective(design.items, design.population, cases, design.settings.priors)
    everywhere = starts(design, cases)
    if not design.settings.priors and design.item_sizes.max() > 2:
        # Without priors, a state can settle early on a chance of 0 or 1. The priors lead past that.
        guide = Objective(design.items, design.population, cases, priors=True)
        everywhere.append(guide.maximize(everywhere[0], ROUGH_TOLERANCE, progress).point.position)
    first, *others = everywhere
    if others:
        rough = [objective.maximize(start, ROUGH_TOLERANCE, progress).point for start in everywhere]
        first = max(rough, key=lambda point: point.value).position
    return objective.maximize(first, TOLERANCE, progress)
