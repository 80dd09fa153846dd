"""Standard errors of several traits with two classes, from the outer product of people's scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.bq.design.factors import Factors
from sirt_core.bq.design.identification import analyze_structure
from sirt_core.bq.estimation.integrators import Integrators, row_likelihood
from sirt_core.bq.estimation.traits import TraitParameters, as_responses
from sirt_core.bq.inference.errors import Estimated
from sirt_core.bq.inference.score_sample import score_sample
from sirt_core.irt import Items, Sandwich, items_by_group, table_per_shift, with_groups
from sirt_core.survey.survey import Answers, Survey


@dataclass(frozen=True, eq=False)
class TraitCovariance:
    """NaN marks what is on a bound or not identified. What is fixed has 0.

    Attributes:
        blocks: (items, parameters, parameters), in the order of `Items.table`.
        separation: (traits, traits).
        weights: (traits, traits), of the inverse correlations times the separation, which are the
            traits' weights in the log-odds of the class.
    """

    blocks: Floats
    separation: Floats
    weights: Floats


def trait_covariance(
    parameters: TraitParameters,
    models: Sequence[str],
    priors: bool,
    survey: Survey,
    answers: Answers,
    classes: Answers,
) -> TraitCovariance:
    """The inverse information; a sandwich under sampling weights or with several rows a person.

    `answers` and `classes` are those of the rows of `survey`, coded by the fitted model.
    """
    model, cells = parameters.factor_model(), parameters.loadings != 0
    table, factors = parameters.table(models, priors), Factors.unnamed(cells)
    structure = analyze_structure(factors, "rasch" in models)
    estimated = Estimated(model, table, cells, structure)
    prior = table.prior_information(model, estimated.free)
    information, sandwich = prior.copy(), Sandwich(survey, len(prior))
    for group, items in enumerate(items_by_group(model.whitened, 2)):

        def project(derivatives: Floats, group: int = group, items: Items = items) -> Floats:
            return estimated.project(with_groups(derivatives, items, group, 2))

        rows = np.flatnonzero((classes == group) & (survey.case_weights > 0))
        data = as_responses(answers[rows], survey.case_weights[rows], models, items.n_answers)
        placed = Integrators([data], factors).placed(items)
        # Each class's people make up half of those that the parameters need.
        likelihood, scale = score_sample(placed, items, data, len(prior) // 2)
        information += scale * likelihood.score_products(items, project, 1)
        if sandwich.is_needed:
            for block, scores in row_likelihood(data.everyone, items, cells).scores(items):
                sandwich.add(rows[: len(block)], project(scores))
                rows = rows[len(block) :]
    covariance = estimated.invert(information, structure.deficiency).covariance
    if sandwich.is_needed:
        covariance = covariance @ (sandwich.meat() + np.diag(prior.diagonal().clip(0))) @ covariance

    among, by_pairs, by_means = estimated.of_population(covariance)
    by_means, precision = by_means[:, :, 0], np.linalg.pinv(model.correlations, hermitian=True)
    by_weights = (by_means - by_pairs @ precision @ parameters.separation) @ precision
    separation, weights = (each.T @ among @ each for each in (by_means, by_weights))
    if (is_open := estimated.unknown.loadings.any(axis=0)).any():
        separation[is_open] = separation[:, is_open] = weights[:] = np.nan
    blocks = _about_the_middle(estimated.among(covariance, ()), parameters)
    return TraitCovariance(blocks, separation, weights)


def _about_the_middle(blocks: Floats, parameters: TraitParameters) -> Floats:
    """The intercepts of `parameters` are those of the fit plus half the direct effect."""
    place, items = len(parameters.root), parameters.items
    if not parameters.has_direct_effects:
        return np.delete(np.delete(blocks, place, axis=1), place, axis=2)
    halves = table_per_shift(items) * np.isfinite(items.table) / 2
    blocks = blocks + halves[:, :, None] * np.nan_to_num(blocks[:, None, place])
    return np.asarray(blocks + halves[:, None] * np.nan_to_num(blocks[:, :, place, None]))
