"""Enough people for the outer product of their scores to be a sound information matrix.

With fewer people than parameters that product is singular, whatever the model. Its expectation is
the information, so people who are simulated from the fit can make up the number.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.bq.data.responses import Responses
from sirt_core.irt import (
    GridLikelihood,
    Items,
    Likelihood,
    NormalLikelihood,
    PropagatedLikelihood,
    SampledLikelihood,
    Sampling,
    residual_variances,
    systematic_sample,
)

# With these many, the product's noise moves an error by a few percent.
FEWEST_PEOPLE, PEOPLE_A_PARAMETER = 2000, 4
# For each person's scores, whose own noise is then about 1% of their spread.
DRAWS = 128


def score_sample(
    likelihood: Likelihood[Any], items: Items, data: Responses, n_parameters: int
) -> tuple[Likelihood[Any], float]:
    """The people themselves, and if they are few, simulated ones with the same gaps.

    Of very many people with gaps in normal items, a sample stands in. The number divides the
    inverse of this likelihood's information to give that of the data.
    """
    if isinstance(likelihood, NormalLikelihood):
        if few := data.stand_ins:
            likelihood = NormalLikelihood(few.rows, few.values, few.weights)
        return likelihood, 1.0
    wanted, total = max(FEWEST_PEOPLE, PEOPLE_A_PARAMETER * n_parameters), data.weights.sum()
    # Large frequencies on a few rows do not make those rows span more directions.
    by_rows = data.sampled or (total >= wanted and len(data.weights) < 2 * n_parameters)
    people, share = float(len(data.weights) if by_rows else total), 1.0
    if (count := int(wanted - people)) > 0:
        values, weights = data.in_order
        rows = systematic_sample(np.ones(len(weights)) if by_rows else weights, count)
        simulated = np.where(np.isnan(values[rows]), np.nan, _simulate(items, count))
        weights = np.r_[weights, weights[rows] if by_rows else np.ones(count)]
        more = replace(data, everyone=np.vstack([values, simulated]), case_weights=weights)
        if isinstance(likelihood, GridLikelihood):
            likelihood = GridLikelihood(*more.patterns, likelihood.grid)
        elif isinstance(likelihood, PropagatedLikelihood):
            answers, patterns = more.patterns
            likelihood = PropagatedLikelihood(answers, patterns.weights, items, likelihood.cells)
        else:
            likelihood = SampledLikelihood(more.values, more.weights, items, Sampling(DRAWS))
        people, share = people + count, float(total / more.weights.sum())
    # The inverse of a sum of outer squares is too large by this factor (the inverse Wishart mean).
    return likelihood, share * people / (people - n_parameters)


def _simulate(items: Items, count: int) -> Floats:
    """(count, items), coded as `Responses.values`, for uncorrelated skills."""
    # With streams of their own, a further skill leaves the other draws as they were.
    for_skills, random = np.random.default_rng(0).spawn(2)
    skills = for_skills.standard_normal((items.slopes.shape[1], count)).T
    variances = residual_variances(items)
    noise = random.standard_normal((count, len(variances))) * np.sqrt(variances)
    at_most = items.probabilities(skills).cumsum(axis=1)[:, :-1]
    places = np.minimum(
        (random.random(noise.shape).T[:, None] > at_most).sum(axis=1).T, items.n_answers - 1
    )
    return np.where(
        np.isnan(noise), places, skills @ items.slopes.T + items.intercepts[:, 0] + noise
    )
