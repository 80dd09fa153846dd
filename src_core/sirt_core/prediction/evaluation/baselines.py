"""Plain methods to compare with. Each learns from training cases and scores other answers."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from sirt_core.arrays import Floats
from sirt_core.prediction.cases.cases import Cases
from sirt_core.prediction.evaluation.lasso import l1_path
from sirt_core.prediction.neighbors.metric import Metric
from sirt_core.prediction.neighbors.votes import neighbor_scores
from sirt_core.prediction.rules.tuning import MOST_ROWS
from sirt_core.prediction.scorecard.coding import Coding, contrasts, row_blocks, totals
from sirt_core.prediction.scorecard.logistic import FREE, NORMAL, fit_logistic, in_one_block
from sirt_core.prediction.scorecard.terms import Terms
from sirt_core.survey import MISSING, Answers

# The L1 penalty, as shares of the one that zeroes every coefficient.
PENALTIES = tuple(np.geomspace(0.7, 0.002, 9).tolist())
# LMNN weighs every pair of rows at every step.
LMNN_ROWS = 500
# Few and small trees. scikit-learn's defaults overfit surveys, and take four times as long.
TREES = {
    "max_iter": 40,
    "learning_rate": 0.15,
    "max_leaf_nodes": 6,
    "min_samples_leaf": 10,
    "l2_regularization": 5,
    "early_stopping": False,
}


def sum_scores(training: Cases, answers: Answers, _: object = None) -> Floats:
    """(1, people): the sum of places, with gaps at the mean.

    Items that run against the rest are reversed, and the whole is turned toward the outcome. A
    nominal item's answers are put in the order of their optimal scaling.
    """
    training = training.sample(MOST_ROWS)
    counts, terms = training.counts, Terms.of(training)
    places = np.broadcast_to(np.arange(counts.shape[1], dtype=float), counts.shape)
    if not training.ordered.all():
        ranks = pd.DataFrame(terms.linear.round(9)).where(counts > 0).rank(axis=1).to_numpy()
        places = np.where(training.ordered[:, None], places, ranks)
    means = np.nansum(terms.shares * places, axis=1, keepdims=True)
    table = np.sign(terms.leading_axis().round(9))[:, None] * np.nan_to_num(places - means)
    # The totals have a mean of 0, so the positives' sum gives the direction.
    direction = np.sign(np.vdot(training.take(training.classes == 1).counts, table))
    return np.asarray(direction * totals(table, answers))[None]


def euclidean_scores(training: Cases, answers: Answers, ks: Sequence[int]) -> Floats:
    """(ks, people): Eq. 31 with A = I."""
    metric = Metric(np.ones(answers.shape[1]), training.questions)
    return neighbor_scores(metric.to, training, answers, ks)


def lmnn_scores(training: Cases, answers: Answers, ks: Sequence[int]) -> Floats:
    """(ks, people): Eq. 31 under a full metric, learned on a balanced sample."""
    from scipy.spatial.distance import cdist

    from sirt_core.prediction.evaluation.lmnn import learn_map

    coded = _plain_coding(training)
    sample = training.sample(LMNN_ROWS)
    mapping = learn_map(coded(sample.answers), sample.classes, sample.weights)

    def distances_to(others: Answers) -> Callable[[Answers], Floats]:
        theirs = coded(others) @ mapping
        return lambda people: np.asarray(
            cdist(coded(people) @ mapping, theirs, "sqeuclidean").round(9), np.float32
        )

    return neighbor_scores(distances_to, training, answers, ks)


def ridge_odds(training: Cases, answers: Answers) -> Floats:
    """(people,): log-odds by ridge regression on standardized answers, with gaps at the mean."""
    coded = _plain_coding(training)
    weights = training.weights * training.effective_sizes.sum() / training.weights.sum()
    priors = np.repeat([FREE, NORMAL], [1, len(coded)])
    fit = fit_logistic(in_one_block(_design(coded, training)), training.classes, weights, priors)
    points = coded.points(fit.coefficients[1:], answers.shape[1])
    return np.asarray(fit.coefficients[0] + totals(points, answers))


def tree_odds(training: Cases, answers: Answers) -> Floats:
    """(people,): log-odds by gradient-boosted trees, which can use gaps and interactions."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    sample = training.sample(MOST_ROWS)
    # Equally good splits go to the first column, so the columns go by name.
    order = np.argsort([str(question.name) for question in sample.questions])
    order = order[sample.counts[order].any(axis=1)]
    taught, asked = (
        np.where(rows == MISSING, np.nan, rows)[:, order] for rows in (sample.answers, answers)
    )
    nominal = ~sample.ordered[order]
    for column in np.flatnonzero(nominal).tolist():
        # And to the first category, so those go by the rows.
        known = pd.Index(sample.given_answers(order[column]))
        for rows in (taught, asked):
            codes = known.get_indexer(pd.Index(rows[:, column]))
            rows[:, column] = np.where(codes < 0, np.nan, codes)
    # On trees this small, threads spend longer waiting for each other than working.
    with threadpool_limits(1, "openmp"):
        trees = HistGradientBoostingClassifier(categorical_features=nominal, **TREES)
        trees.fit(taught, sample.classes, sample.weights / sample.weights.mean())
        return np.asarray(trees.decision_function(asked))


def l1_scores(training: Cases, answers: Answers, penalties: Sequence[float]) -> Floats:
    """(penalties, people): L1 logistic regression on standardized answers, classes balanced."""
    coded = _plain_coding(training)
    weights = training.weights / training.class_sizes[training.classes] / 2
    path = l1_path(_design(coded, training), training.classes, weights, penalties)
    return np.asarray(path[:, :1] + path[:, 1:] @ coded(answers).T)


def _design(coded: Coding, cases: Cases) -> Floats:
    """(rows, 1 + features), with a 1 first and each feature's values side by side."""
    coded = coded.in_working_precision(cases)
    design = np.ones((1 + len(coded), len(cases)), coded.table.dtype)
    for rows in row_blocks(len(cases)):
        design[1:, rows] = coded(cases.answers[rows]).T
    return design.T


def _plain_coding(training: Cases) -> Coding:
    """The standardized answer to each ordered item, and indicators for the nominal ones."""
    linear = contrasts(training.counts, training.questions)[0]
    return Coding.of_items(linear, training.ordered) + Coding.indicators(training)
