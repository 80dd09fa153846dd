from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import chi2
from sklearn.exceptions import ConvergenceWarning, NotFittedError

import dense_grid
import sirt_widgets as sw
from optimum import gain_left
from shared_files import shared_data
from sirt_core.irt.estimation import fitting
from sirt_core.irt.integration import grid
from sirt_core.irt.integration.e_step import e_step
from sirt_core.irt.items.base import STEEPEST_SLOPE
from sirt_core.irt.items.graded import Graded

pytestmark = pytest.mark.filterwarnings("error")


def two_pl(slopes, difficulties, n_people, seed=0):
    random = np.random.default_rng(seed)
    chances = expit(slopes * (random.normal(size=(n_people, 1)) - difficulties))
    return (random.random(chances.shape) < chances).astype(int)


@pytest.mark.parametrize("item_model", ["1pl", "2pl", "3pl", "graded"])
def test_truth_lies_within_the_errors(item_model):
    truth = sw.simulate(6000, 16, item_model, separation=0.8, missing=0.1, seed=1)
    model = sw.SupervisedIRT(item_model, direct_effects=False).fit(truth.survey)
    columns = truth.item_parameters.columns.drop([] if item_model == "3pl" else "guessing")
    errors = (model.item_parameters() - truth.item_parameters)[columns] / model.standard_errors()[
        columns
    ]
    assert errors.abs().max().max() < 4
    assert 0.5 < np.sqrt((errors**2).mean().mean()) < 1.5
    assert abs(model.separation_ - 0.8) < 3 * model.separation_error_
    assert model.log_likelihood_ == pytest.approx(
        dense_grid.model_log_likelihood(model, truth.survey), abs=0.005
    )


@pytest.mark.parametrize("quadrature", ["grid", "gauss_hermite"])
@pytest.mark.parametrize("case", ["long", "steep"])
def test_quadrature_follows_the_items(case, quadrature):
    if case == "long":
        survey = sw.simulate(2000, 430, seed=2).survey
    else:
        survey = sw.read_survey(
            pd.DataFrame(two_pl(np.linspace(7, 10, 12), np.linspace(-1, 1, 12), 5000))
        )
    model = sw.IRT(quadrature=quadrature).fit(survey)
    assert model.log_likelihood_ == pytest.approx(
        dense_grid.model_log_likelihood(model, survey), abs=0.05
    )
    assert gain_left(model) < 0.02
    dense = sw.IRT(n_nodes=401).fit(survey)
    assert dense.counts_.nodes.shape == (1, 401)
    assert model.log_likelihood_ == pytest.approx(dense.log_likelihood_, abs=0.1)


def test_steep_items_in_real_data_are_integrated_exactly():
    survey = sw.read_survey(shared_data("house_votes"), outcome="outcome")
    model = sw.SupervisedIRT().fit(survey)
    assert model.item_parameters()["discrimination"].abs().max() > 8
    assert model.log_likelihood_ == pytest.approx(
        dense_grid.model_log_likelihood(model, survey), abs=0.05
    )


def test_a_first_grid_that_is_too_coarse_is_refined(monkeypatch):
    first = iter([0.6])
    monkeypatch.setattr(
        fitting, "resolving_spacing", lambda at: next(first, 0) or grid.resolving_spacing(at)
    )
    survey = sw.simulate(500, 150).survey
    model = sw.IRT().fit(survey)
    assert model.log_likelihood_ == pytest.approx(
        dense_grid.model_log_likelihood(model, survey), abs=0.05
    )
    assert gain_left(model) < 0.02


def test_too_few_nodes_are_reported():
    with pytest.warns(UserWarning, match="21 nodes are too few"):
        sw.IRT(quadrature="gauss_hermite", n_nodes=21).fit(sw.simulate(500, 150).survey)


@pytest.fixture
def passes(monkeypatch):
    """The weight of the people in each E-step, from here on."""
    seen = []

    def counting(patterns, *rest):
        seen.append(patterns.weights.sum())
        return e_step(patterns, *rest)

    monkeypatch.setattr(grid, "e_step", counting)
    return seen


def test_a_large_sample_is_fitted_exactly_in_single_precision():
    truth = sw.simulate(45_000, 30, "graded", separation=1.0, direct_effect_sd=0.4, missing=0.2)
    model = sw.SupervisedIRT().fit(truth.survey)
    found = dense_grid.model_log_likelihood(model, truth.survey)
    assert model.log_likelihood_ == pytest.approx(found, abs=0.005)
    assert gain_left(model) < 0.02
    # Twice the maximum's lead over the truth is chi-square, with a degree for each parameter.
    survey, items = truth.survey, truth.parameters.items
    lead = found - dense_grid.by_person(survey.answers, items, 1.0, survey.classes).sum()
    assert 0.001 < chi2.cdf(2 * lead, items.table.size) < 0.999


@pytest.mark.parametrize(
    ("item_model", "most_passes"), [("1pl", 4), ("2pl", 6), ("graded", 6), ("3pl", 11)]
)
def test_a_long_test_reaches_its_optimum_in_a_few_passes(item_model, most_passes, passes):
    """Plain EM takes many times as many, so this fails if a part of the solver stops helping."""
    model = sw.IRT(item_model).fit(sw.simulate(3000, 60, item_model, seed=1).survey)
    assert len(passes) <= most_passes
    assert gain_left(model) < 0.005


def test_a_general_optimizer_finds_nothing_better_for_the_3pl():
    survey = sw.simulate(8000, 6, "3pl", seed=5).survey
    model = sw.IRT("3pl", priors=False).fit(survey)
    answers, counts = np.unique(survey.answers, axis=0, return_counts=True)

    def loss(flat):
        table = flat.reshape(-1, 3)
        return -counts @ dense_grid.by_person(
            answers, Graded(table[:, :1], table[:, 1:2], table[:, 2])
        )

    bounds = [(-25, 25), (None, None), (0, 0.9)] * 6
    best = minimize(loss, model.items_.table.ravel(), bounds=bounds, options={"maxiter": 30})
    assert -best.fun < model.log_likelihood_ + 0.02


@pytest.mark.parametrize("item_model", ["1pl", "2pl", "3pl", "graded"])
def test_ghem_never_falls_and_reaches_the_same_optimum(item_model):
    survey = sw.simulate(800, 8, item_model, separation=1.0, missing=0.05, seed=4).survey
    fast = sw.SupervisedIRT(item_model, tol=1e-8).fit(survey)
    plain = sw.SupervisedIRT(item_model, solver="ghem", quadrature="gauss_hermite", tol=1e-7).fit(
        survey
    )
    assert plain.n_iter_ > fast.n_iter_
    assert np.diff(plain.trace_).min() >= -1e-9
    assert plain.trace_[-1] == pytest.approx(fast.trace_[-1], abs=0.01)
    assert_allclose(plain.items_.table, fast.items_.table, atol=0.03)


@pytest.mark.parametrize("solver", ["newton", "ghem"])
def test_stopping_short_is_never_silent(solver):
    with pytest.warns(ConvergenceWarning):
        model = sw.IRT(solver=solver, max_iter=1).fit(sw.datasets.load("phq9"))
    assert not model.converged_
    assert "stopped short" in model.notes_[-1]


def test_item_models_mix():
    data = sw.simulate(1500, 7, "graded", n_answers=4).survey.responses
    data.iloc[:, :5] = (data.iloc[:, :5] > 1).astype(float)
    asked = {"q1": "3PL", "q2": "1pl", "q3": "1pl", "q7": "1pl"}
    table = sw.IRT(asked).fit(data).item_parameters()
    assert table["model"].tolist() == ["3pl", "1pl", "1pl", "2pl", "2pl", "graded", "1pl"]
    assert table.loc[["q2", "q3", "q7"], "slope"].nunique() == 1
    assert (table["guessing"] > 0).tolist() == [True] + [False] * 6
    assert sw.IRT("3pl").fit(data).item_models_[-1] == "graded"
    with pytest.raises(ValueError, match="q6 has 4 answers"):
        sw.IRT({"q6": "3pl"}).fit(data)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"item_model": "4pl"}, "item_model must be one of"),
        ({"item_model": {"nope": "2pl"}}, "nope"),
        ({"solver": "em"}, "solver must be one of"),
        ({"n_nodes": 1}, "n_nodes"),
        ({"max_iter": 0}, "max_iter"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        sw.IRT(**options).fit(sw.datasets.load("lsat7"))


def test_an_unfitted_model_has_no_tables():
    with pytest.raises(NotFittedError):
        sw.IRT().item_parameters()


def test_frequencies_are_repeated_rows():
    survey = sw.simulate(300, 6, "graded", separation=1.0, missing=0.1).survey
    weights = np.random.default_rng(0).integers(0, 4, 300)
    weighted = sw.IRT().fit(survey, sample_weight=weights, weight_kind="frequency")
    repeated = sw.IRT().fit(survey.take(np.arange(300).repeat(weights)))
    assert weighted.log_likelihood_ == pytest.approx(repeated.log_likelihood_)
    for table in ("item_parameters", "standard_errors", "item_fit", "local_dependence"):
        pd.testing.assert_frame_equal(
            getattr(weighted, table)(), getattr(repeated, table)(), atol=1e-4
        )


def test_the_scale_of_sampling_weights_does_not_matter():
    survey = sw.simulate(500, 6).survey
    weights = np.random.default_rng(0).lognormal(0, 0.8, 500)
    small, large = (sw.IRT().fit(survey, sample_weight=weights * c) for c in (0.01, 30_000))
    pd.testing.assert_frame_equal(small.standard_errors(), large.standard_errors(), rtol=1e-4)


def test_only_the_separation_matters_and_gamma_sets_the_scale():
    survey = sw.datasets.load("disability")
    unit = sw.SupervisedIRT(separation=2.0).fit(survey)
    narrow = sw.SupervisedIRT(separation=2.0, gamma=4.0).fit(survey)
    assert unit.separation_ == 2.0
    assert narrow.log_likelihood_ == unit.log_likelihood_
    assert_allclose(
        narrow.item_parameters()["discrimination"], 2 * unit.item_parameters()["discrimination"]
    )
    assert_allclose(
        narrow.item_parameters()["difficulty"], unit.item_parameters()["difficulty"] / 2
    )


def test_swapping_the_classes_turns_the_trait():
    survey = sw.simulate(1000, 8, separation=1.0).survey
    one, other = (
        sw.SupervisedIRT(priors=False).fit(s)
        for s in (survey, replace(survey, classes=1 - survey.classes))
    )
    assert other.separation_ == pytest.approx(one.separation_, abs=0.002)
    assert_allclose(other.items_.slopes, -one.items_.slopes, atol=0.005)


def test_the_planted_item_ranks_first():
    random = np.random.default_rng(0)
    survey = sw.simulate(2000, 10, separation=0.1).survey
    data = survey.responses.assign(planted=random.random(2000) < 0.2 + 0.6 * survey.classes)
    ranking = sw.SupervisedIRT().fit(data, survey.outcome).informativeness()
    assert ranking.index[0] == "planted"
    assert ranking.loc["planted", "ks"] == pytest.approx(0.6, abs=0.04)
    assert ranking.loc["planted", "direct"] == pytest.approx(0.6, abs=0.04)


def test_the_papers_table_1_ranks_x1_first_and_turns_x2():
    model = sw.SupervisedIRT().fit(sw.datasets.load("paper_synthetic"))
    assert model.informativeness().index.tolist() == ["x1", "x2"]
    assert model.item_parameters().loc["x2", "discrimination"] < 0


def test_simulating_from_a_model_gives_its_answer_shares():
    model = sw.SupervisedIRT().fit(sw.datasets.load("phq9"))
    drawn = sw.simulate_from(model, 40_000, seed=1).survey
    seen = drawn.responses["down"][drawn.outcome == 1].value_counts(normalize=True).sort_index()
    assert_allclose(seen, model.answer_shares().loc["down", "positive"], atol=0.025)
    assert (
        sw.simulate_from(model, 50, seed=1).survey.answers
        == sw.simulate_from(model, 50, seed=1).survey.answers
    ).all()


def test_of_two_traits_the_likelier_is_found_and_not_the_larger():
    """Twelve weak items have the leading factor, but six steep ones the higher likelihood."""
    steep = two_pl(np.full(6, 3.2), np.linspace(-0.3, 0.3, 6), 1500, seed=1)
    weak = two_pl(np.full(12, 1.45), np.linspace(-0.5, 0.5, 12), 1500, seed=2)
    answers = np.hstack([steep, weak])
    assert np.abs(np.linalg.eigh(np.corrcoef(answers.T))[1][:6, -1]).max() < 0.2

    def by_chance(block):
        shares = block.mean(axis=0)
        return len(block) * (shares @ np.log(shares) + (1 - shares) @ np.log(1 - shares))

    on_steep = sw.IRT().fit(steep).log_likelihood_ + by_chance(weak)
    on_weak = sw.IRT().fit(weak).log_likelihood_ + by_chance(steep)
    model = sw.IRT().fit(answers)
    assert model.log_likelihood_ > on_steep > on_weak + 50
    assert gain_left(model) < 0.005


def test_a_shared_slope_that_ends_on_its_bound_has_converged():
    answers = sw.simulate(1200, 1, "1pl").survey.answers.repeat(2, axis=1)
    with pytest.warns(UserWarning, match="is a step"):
        model = sw.IRT("1pl").fit(answers)
    assert model.converged_
    assert model.parameters_.steepest == STEEPEST_SLOPE


@pytest.mark.parametrize("seed", range(8))
def test_a_variance_that_ends_on_its_bound_converges_at_once(seed):
    """Half of the items run against the rest, so Rasch items find no trait."""
    random = np.random.default_rng(seed)
    logits = 3 * random.normal(size=(250, 1)) * np.tile([1, -1], 8) + random.normal(size=16)
    with pytest.warns(UserWarning, match="does not vary|against|revers"):
        model = sw.IRT("rasch").fit(random.random(logits.shape) < expit(logits))
    assert model.converged_
    assert model.n_iter_ < 20
