"""Correlated traits whose means differ between two classes, with direct effects of the class.

It is the Q-matrix model, with the class as a covariate that the traits and the items regress on.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from sirt_core.arrays import Floats, Integers, Mask
from sirt_core.bq.data.responses import Responses
from sirt_core.bq.data.scales import Scales
from sirt_core.bq.design.factors import Factors
from sirt_core.bq.design.identification import analyze_structure
from sirt_core.bq.estimation.fitting import best_fit
from sirt_core.bq.estimation.integrators import Integrators, row_likelihood
from sirt_core.bq.estimation.multistart import starts
from sirt_core.bq.estimation.parameters import FactorModel, FactorTable, SkillModel
from sirt_core.bq.estimation.settings import Settings
from sirt_core.irt import Gaussian, Items, Sample, items_by_group, with_slopes
from sirt_core.survey.survey import MISSING, Answers
from sirt_core.words import listed

TRAIT_MODELS = ("2pl", "graded", "gpcm", "rasch")


class ClassPosterior(NamedTuple):
    """What each person's answers say if they were of the first class, and if of the second.

    Attributes:
        log_likelihoods: (2, people), ln p(answers | class).
        means, covariances: (2, people, traits) and (2, people, traits, traits).
    """

    log_likelihoods: Floats
    means: Floats
    covariances: Floats


@dataclass(frozen=True, eq=False)
class TraitParameters(SkillModel):
    """Items, and traits that have a variance of 1 within each class and a mean of 0 in the first.

    Attributes:
        items: With a slope on each trait, and then any direct effect, on the class less 1/2.
    """

    @classmethod
    def of(cls, items: Items, separation: Floats, root: Floats) -> Self:
        """With the second class's (traits,) means, and the Cholesky root of the correlations."""
        return cls(items, Gaussian(np.array([0 * separation, separation]), np.array([root, root])))

    @property
    def separation(self) -> Floats:
        """(traits,): how far the second class's means lie above the first's."""
        return np.asarray(self.population.means[1])

    @property
    def loadings(self) -> Floats:
        """(items, traits)."""
        return self.items.slopes[:, : len(self.root)]

    @property
    def has_direct_effects(self) -> bool:
        return len(self.items.slopes.T) > len(self.root)

    @property
    def direct_effects(self) -> Floats:
        """(items,), all 0 if the model has none."""
        return np.asarray(self.items.slopes[:, len(self.root) :].sum(axis=1))

    def factor_model(self) -> FactorModel:
        """The same model with the class as 0 or 1, which moves the intercepts."""
        slopes = np.column_stack([self.loadings, self.direct_effects])
        items = with_slopes(self.items, slopes, -self.direct_effects / 2)
        return FactorModel(items, self.population)

    def table(self, models: Sequence[str], priors: bool) -> FactorTable:
        """The parameters of `factor_model`."""
        factors, rasch = Factors.unnamed(self.loadings != 0), np.array(models) == "rasch"
        like = self.factor_model().items
        return factors.table(like, priors, rasch, direct_effects=self.has_direct_effects)

    def in_class(self, group: int) -> Items:
        """The items as this class answers them, on uncorrelated standard normal axes."""
        return items_by_group(self.factor_model().whitened, 2)[group]

    def posterior(self, answers: Answers) -> ClassPosterior:
        """For (people, items) places on the items' scales. No row has a say in another's."""
        found = []
        for group in range(2):
            items = self.in_class(group)
            persons = row_likelihood(as_floats(answers), items, self.loadings != 0).persons(items)
            means, covariances = persons.posterior
            own = self.population.at(means, group), self.root @ covariances @ self.root.T
            found.append((persons.log_likelihoods, *own))
        return ClassPosterior(*map(np.array, zip(*found, strict=True)))


@dataclass(frozen=True, eq=False)
class TraitFit:
    """A solution, which holds no one's answers.

    Attributes:
        log_likelihood: The weighted sum of ln p(answers | class).
        n_parameters: Without the direct effects, which are shrunk.
    """

    parameters: TraitParameters
    log_likelihood: float
    log_prior: float
    converged: bool
    n_iter: int
    n_parameters: int


def fit_traits(
    sample: Sample,
    cells: Mask,
    models: Sequence[str],
    direct_effects: bool = True,
    priors: bool = True,
    start: TraitParameters | None = None,
    rough: bool = False,
) -> TraitFit:
    """Fit a sample of two classes. Each trait points the way in which its loadings sum above 0.

    Args:
        cells: (items, traits), True where the item measures the trait.
        models: For each item, one of `TRAIT_MODELS`.
        direct_effects: Their prior holds in any case, since only it tells them from the means.
        start: A fit of the same items and answers to like people.
        rough: Stop within about 0.01 of the highest log-likelihood.
    """
    if others := sorted(set(models) - set(TRAIT_MODELS)):
        raise ValueError(f"Several traits take {listed(TRAIT_MODELS)} items, not {listed(others)}.")
    everyone = as_responses(*sample.everyone(), models, sample.n_answers)
    factors = Factors.unnamed(cells)
    begun = [start.factor_model()] if start else [*map(_with_classes, starts(everyone, factors))]
    groups = [as_responses(*each, models, sample.n_answers) for each in sample.classes]
    integrators = Integrators(groups, factors, Settings(priors=priors))
    solution, _, log_prior, n_parameters = best_fit(begun, integrators, None, direct_effects, rough)
    model, slopes = solution.parameters, solution.parameters.items.slopes
    items = with_slopes(
        model.items, slopes if direct_effects else slopes[:, :-1], slopes[:, -1] / 2
    )
    deficiency = analyze_structure(factors, "rasch" in models).deficiency
    return TraitFit(
        TraitParameters(items, model.population),
        solution.log_likelihood,
        log_prior,
        solution.converged,
        solution.steps,
        n_parameters - deficiency - direct_effects * len(cells),
    )


def as_floats(answers: Answers) -> Floats:
    """With NaN for no answer."""
    return np.where(answers == MISSING, np.nan, answers)


def as_responses(
    answers: Answers, weights: Floats, models: Sequence[str], n_answers: Integers
) -> Responses:
    """Discrete items that are known by their positions."""
    scales, index = Scales.plain(range(len(models)), models), pd.RangeIndex(len(answers))
    return Responses(scales, as_floats(answers), weights, False, index, (), (), n_answers)


def _with_classes(model: FactorModel) -> FactorModel:
    """A start in which the classes are alike."""
    slopes = model.items.slopes
    items = with_slopes(model.items, np.column_stack([slopes, np.zeros(len(slopes))]))
    return FactorModel.of(items, model.root, np.zeros((1, len(model.root))))
