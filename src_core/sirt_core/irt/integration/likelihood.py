"""What the ways of integrating over the skills have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.irt.items.base import Items

# The chain rule from derivatives (..., items, parameters) to (..., coordinates).
Projection = Callable[[Floats], Floats]
# Called often during long work with a few words on it. To cancel the work, raise from it.
Progress = Callable[[str], object]
# The relative error of a log-likelihood whose terms are computed in single precision.
SINGLE_ROUNDING = 1e-8


class Posterior(NamedTuple):
    """Each person's means (people, skills) and covariances (people, skills, skills)."""

    means: Floats
    covariances: Floats


class Persons(NamedTuple):
    """Each row's weight and ln p(answers), both (people,), and its posterior."""

    weights: Floats
    log_likelihoods: Floats
    posterior: Posterior


ItemsT = TypeVar("ItemsT", bound=Items)


class Likelihood(ABC, Generic[ItemsT]):
    """The marginal likelihood of fixed data, for items that measure uncorrelated skills.

    Attributes:
        method: "exact", "quadrature", "propagation" or "sampling".
    """

    method: ClassVar[str]

    @property
    def rounding(self) -> float:
        """The relative error that rounding may leave in the log-likelihood."""
        return 1e-12

    @abstractmethod
    def evaluate(self, items: ItemsT) -> tuple[float, Floats]:
        """The log-likelihood and its gradient (items, parameters), zero cells included."""

    @abstractmethod
    def scores(self, items: ItemsT) -> Iterator[tuple[Floats, Floats]]:
        """Blocks of case weights and those cases' own gradients (cases, items, parameters)."""

    def log_likelihood(self, items: ItemsT) -> float:
        """The value to report, which may be more exact than the one that `evaluate` climbs."""
        return self.evaluate(items)[0]

    def persons(self, items: ItemsT) -> Persons:
        """What the answers say of each row."""
        raise NotImplementedError

    def score_moments(self, items: ItemsT) -> tuple[Floats, Floats]:
        """(skills, skills): the covariance of people's posterior means, and their mean one."""
        weights, _, (means, covariances) = self.persons(items)
        between = np.atleast_2d(np.cov(means.T, ddof=0, aweights=weights))
        return between, np.average(covariances, axis=0, weights=weights)

    def observed_information(self, items: ItemsT, project: Projection) -> Floats:
        """Minus the Hessian by the items' parameters, projected."""
        raise NotImplementedError

    def information(self, items: ItemsT, project: Projection, rough: bool) -> Floats:
        """The information matrix. A `rough` one need only be good enough to steer the ascent."""
        return self.score_products(items, project, 1)

    def score_products(self, items: ItemsT, project: Projection, power: int) -> Floats:
        """The sum over cases of weight ** power times the outer square of the gradient."""
        total: Floats | float = 0.0
        waiting: list[Floats] = []
        for weights, scores in self.scores(items):
            # Blocks are sized for the cache, which is too thin for a quick matrix product.
            if sum(map(len, waiting)) > 1000:
                rows, waiting = np.concatenate(waiting), []
                total = total + rows.T @ rows
            waiting.append(project(scores) * weights[:, None] ** (power / 2))
        rows = np.concatenate(waiting)
        return total + rows.T @ rows


def both_sides(matrix: Floats, project: Projection) -> Floats:
    """Apply the chain rule to both sides of (items, parameters, items, parameters)."""
    return project(project(matrix).transpose(2, 0, 1))
