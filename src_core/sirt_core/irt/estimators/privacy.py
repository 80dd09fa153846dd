"""Keeping single people out of sight: in the expected counts, and in a small class."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from sirt_core.arrays import Floats, Mask
from sirt_core.irt.estimation.fitting import Counts
from sirt_core.irt.estimators.results import ItemResults
from sirt_core.irt.integration.patterns import BLOCK_ROWS
from sirt_core.irt.population.people import effective_count
from sirt_core.storage import FEWEST_PEOPLE, are_few
from sirt_core.survey.survey import MISSING, Survey


def has_small_class(model: ItemResults) -> bool:
    if (survey := model.survey_) is None:
        smallest = round(model.n_people_ * model.class_shares_.min())
        return model.saved_with_few_ or (model.n_people_ > 0 and are_few(smallest))
    classes = _class_members(model)
    if survey.weight_kind == "frequency":
        # In a table of answer patterns, the commonest may well hold most of the people.
        survey = replace(survey, weights=None)
    return any(
        are_few(effective_count(survey, rows), weigh_alike=not np.ptp(survey.case_weights[rows]))
        for rows in classes
    )


def pooled_counts(model: ItemResults) -> Counts:
    """The model's counts in groups of `FEWEST_PEOPLE`. Without its people they are so already."""
    if (survey := model.survey_) is None:
        return model.counts_
    if survey.weights is None and survey.persons is None:
        return pooled(model.counts_)
    return pooled(model.counts_, _weights_by_node(model))


def pooled(counts: Counts, weights: Floats | None = None) -> Counts:
    """For each item, join neighboring nodes until each group has `FEWEST_PEOPLE` who answered it.

    The most extreme person of a class has the outermost nodes to themselves, and the counts there
    spell out their answers. A group's counts go to the node nearest to its mean, so totals stay.

    Args:
        weights: (2, classes, items, nodes), sums of `_weights_and_squares`. By default everyone
            has one row and a weight of 1.
    """
    answered = counts.expected.sum(axis=2, dtype=float)
    is_first = _first_of_groups(np.array([answered] * 2) if weights is None else weights)
    classes, items, _ = np.nonzero(is_first)
    starts, by_node = np.flatnonzero(is_first), np.moveaxis(counts.expected, 2, 3)
    groups = np.add.reduceat(by_node.reshape(is_first.size, -1), starts, dtype=float)
    sums = np.add.reduceat((answered * counts.nodes[:, None]).ravel(), starts)
    means = sums / np.maximum(groups.sum(axis=1), 1e-300)
    nearest = np.abs(counts.nodes[classes] - means[:, None]).argmin(axis=1)
    expected = np.zeros(counts.expected.shape)
    expected[classes, items, :, nearest] = groups
    return Counts(counts.nodes, expected)


def _class_members(model: ItemResults) -> list[Mask]:
    """The (rows,) that were fitted in each class."""
    survey, classes = model.people("Pooling")
    return [(survey.case_weights > 0) & (classes == y) for y in range(len(model.class_shares_))]


def _first_of_groups(weights: Floats) -> Mask:
    """(classes, items, nodes): where a group starts. It does if enough lie on either side."""

    def are_enough(sums: Floats) -> Mask:
        return np.asarray(sums[0] ** 2 > FEWEST_PEOPLE * sums[1])

    enough_onward = are_enough(weights[..., ::-1].cumsum(axis=-1))[..., ::-1]
    is_first, gathered = np.ones(weights.shape[1:], bool), weights[..., 0]
    for node in range(1, weights.shape[-1]):
        is_first[..., node] = are_enough(gathered) & enough_onward[..., node]
        gathered = np.where(is_first[..., node], 0, gathered) + weights[..., node]
    return is_first


def _weights_by_node(model: ItemResults) -> Floats:
    """The `weights` of `pooled`: each row's are shared among the nodes by its posterior."""
    survey, parameters, counts = model.survey_, model.parameters_, model.counts_
    assert survey is not None
    everyone = model.encode(survey)[0]
    n_classes, n_items, n_answers, n_nodes = counts.expected.shape
    sums = np.zeros((2, n_classes, n_items, n_nodes))
    for y, members in enumerate(_class_members(model)):
        nodes, answers = counts.nodes[y], everyone[members]
        weights = _weights_and_squares(survey, members)
        log_density = parameters.population.log_density(nodes[:, None])[y]
        log_prior = np.log(np.abs(np.gradient(nodes))) + log_density
        logs = np.log(parameters.probabilities(nodes, y))
        for first in range(0, len(answers), BLOCK_ROWS):
            rows = slice(first, first + BLOCK_ROWS)
            chosen = answers[rows, :, None] == np.arange(n_answers)
            posterior = softmax(np.tensordot(chosen, logs, 2) + log_prior, axis=1)
            sums[:, y] += (answers[rows] != MISSING).T @ (weights[:, rows, None] * posterior)
    return sums


def _weights_and_squares(survey: Survey, rows: Mask) -> Floats:
    """(2, rows). Summed over any rows, the first squared over the second counts their people.

    That is Kish's effective number: one heavy weight, or one person's many rows, count as one.
    """
    weights = survey.case_weights[rows]
    persons = np.unique(survey.person.to_numpy()[rows], return_inverse=True)[1]
    return np.array([weights, weights * np.bincount(persons, weights)[persons]])
