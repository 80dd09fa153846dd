"""Distances, votes and ties against brute force."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import check_grad
from scipy.spatial.distance import pdist, squareform

import sirt_widgets as sw
from sirt_core.prediction.cases.cases import cases_in_file_order
from sirt_core.prediction.evaluation import lmnn
from sirt_core.prediction.neighbors import directory, votes
from sirt_core.prediction.neighbors.metric import Metric


def brute_distances(people, others, diagonal, span):
    parts = ((people[:, None] - others) / span) ** 2 * diagonal
    with np.errstate(invalid="ignore"):
        return np.nansum(parts, axis=2) * diagonal.sum() / (~np.isnan(parts) @ diagonal)


@given(st.integers(0, 10**6), st.sampled_from([2, 3, 40]), st.sampled_from([0, 0.4]))
def test_votes_share_the_last_places_among_all_who_tie(seed, n_answers, missing):
    survey = sw.simulate(
        40, 3, "graded", n_answers=n_answers, separation=1.0, missing=missing, seed=seed
    ).survey
    cases, X = cases_in_file_order(survey, survey.questions), survey.responses.to_numpy()
    diagonal, ks = np.array([1.0, 1.0, 2.0]), [1, 4, 15, 99]
    metric = Metric(diagonal, survey.questions)
    distances = metric(survey.answers, survey.answers)
    expected = brute_distances(X, X, diagonal, n_answers - 1)
    assert np.allclose(distances, np.where(np.isnan(expected), np.inf, expected), rtol=1e-3)

    scores = votes.neighbor_scores(metric.to, cases, survey.answers, ks)
    for k, by_person in zip(ks, scores, strict=True):
        for row, score in zip(distances, by_person, strict=True):
            nearer, tied = (row < row[:, None]).sum(axis=1), (row == row[:, None]).sum(axis=1)
            shares = ((k - nearer) / tied).clip(0, 1) * np.isfinite(row)
            counts = 1 + np.bincount(cases.classes, shares) * 20 / cases.class_sizes
            assert score == pytest.approx(np.log(counts[1] / counts[0]), abs=1e-9)


@pytest.mark.parametrize("metric", ["ks", "kl"])
def test_neighbors_are_the_nearest_by_the_papers_metrics(metric, monkeypatch):
    monkeypatch.setattr(directory, "BLOCK_PAIRS", 500)
    survey = sw.simulate(200, 12, separation=1.0, missing=0.1).survey
    model, X = sw.SupervisedIRT().fit(survey), survey.responses
    diagonal = model.informativeness()[metric][X.columns].to_numpy() + (metric == "kl")
    expected = brute_distances(X.to_numpy()[:9], X.to_numpy(), diagonal, 1)
    np.fill_diagonal(expected, np.inf)
    found = model.neighbors(X[:9], k=5, metric=metric)
    assert np.allclose(found["distance"], np.sort(expected)[:, :5].ravel(), rtol=1e-4)
    assert np.allclose(found["distance"], expected[np.arange(9).repeat(5), found["row"]], rtol=1e-4)
    assert np.array_equal(found["outcome"], survey.outcome[found["neighbor"]])
    parts = model.neighbor_distances(X[:9], k=5, metric=metric)
    assert np.allclose(parts.sum(axis=1), found["distance"])


def test_ties_are_counted_and_listed_alike_in_any_row_order():
    survey = sw.simulate(300, 4, separation=1.0).survey
    X, y = survey.responses, survey.outcome
    found = sw.SupervisedIRT().fit(X, y).neighbors(X[:1], k=3)
    twins = (X.iloc[0] == X).all(axis=1) & (X.index != 0)
    assert list(found["tied"]) == [twins.sum()] * 3
    assert np.allclose(found["tied_positive"], y[twins].mean())
    backward = sw.SupervisedIRT().fit(X[::-1], y[::-1]).neighbors(X[:1], k=3)
    pd.testing.assert_frame_equal(backward.drop(columns="row"), found.drop(columns="row"))


def test_nobody_is_their_own_neighbor():
    survey = sw.simulate(60, 20, separation=1.0).survey
    table = survey.responses.assign(y=survey.outcome, who=np.arange(60) // 3)
    model = sw.SupervisedIRT().fit(sw.read_survey(table, outcome="y", person="who"))
    found = model.neighbors(survey.responses, k=100)
    assert len(found) == 60 * 57
    assert (found["row"] // 3 != found.index.get_level_values("person") // 3).all()

    stranger = survey.responses[4:5].set_axis(["new"])
    assert model.neighbors(stranger, k=1)["row"].item() == 4
    assert model.neighbors(stranger, k=1, exclude=5)["row"].item() not in (3, 4, 5)
    for bad in ({"exclude": 60}, {"exclude": [1, 2]}, {"k": 0}, {"metric": "euclid"}):
        with pytest.raises(ValueError, match=next(iter(bad))):
            model.neighbors(stranger, **bad)


def test_the_reference_sample_keeps_the_rare_class_and_the_prevalence():
    survey = sw.simulate(2000, 3, separation=1.0, prevalence=0.02).survey
    cases = cases_in_file_order(survey, survey.questions)
    sample = cases.sample(200)
    assert (len(sample), sample.classes.sum()) == (200, cases.classes.sum())
    assert np.allclose(sample.class_sizes, cases.class_sizes)


def test_lmnn_follows_its_gradient_and_mends_the_nearest_neighbor():
    random = np.random.default_rng(0)
    classes = np.arange(60, dtype=np.int8) % 2
    points = random.normal(size=(60, 3)) * [0.1, 1, 1] + np.outer(classes, [0.4, 0, 0])
    given = (points, classes, np.full(60, 1 / 60), (np.arange(60)[:, None] + [2, 4]) % 60)
    value, gradient = (
        lambda flat, part=part: lmnn.objective(flat, *given)[part] for part in (0, 1)
    )
    assert check_grad(value, gradient, random.normal(size=9)) < 1e-3

    def errors(mapping):
        apart = squareform(pdist(points @ mapping)) + np.diag([np.inf] * 60)
        return np.mean(classes[apart.argmin(axis=1)] != classes)

    assert errors(lmnn.learn_map(points, classes, np.ones(60))) < errors(np.eye(3)) / 2
