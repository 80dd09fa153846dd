import numpy as np
import pandas as pd
import pytest

import sirt_widgets as sw
from growth_models import SKILLS, known_model
from shared_files import shared_data, shared_path


@pytest.mark.parametrize("kind", ["normal", "mixed"])
def test_growth_is_recovered(kind):
    truth = known_model(kind, background_effects={"age": {"algebra": 0.1}})
    panel = sw.simulate_panel(truth, 500, 4, missing=0.1).panel
    model = sw.GrowthModel(truth.q).fit(panel, action="action", background=["age"])
    table = model.coefficients()
    assert model.converged_
    assert (
        (table["effect"] - truth.coefficients()["effect"]).abs() < 3.5 * table["standard_error"]
    ).all()
    assert table["standard_error"].max() < 0.06
    np.testing.assert_allclose(model.innovation_, truth.innovation_, atol=0.06)
    tracked = model.track(panel).log_likelihood.sum()
    assert model.log_likelihood_ == pytest.approx(tracked, abs=1e-6 if kind == "normal" else 5)
    again = sw.GrowthModel.from_state(model.state())
    pd.testing.assert_frame_equal(again.coefficients(), table)


def test_the_fit_reaches_the_maximum_under_a_mask():
    truth = known_model(n_items=6, action_effects=None)
    panel = sw.simulate_panel(truth, 200, 4, missed_waves=0.2).panel
    model = sw.GrowthModel(truth.q).fit(panel, mask={"geometry": {"algebra": 0}})
    assert model.transition_.loc["algebra", "geometry"] == 0
    names = "loadings residual_variances transition drift innovation intercepts initial_covariance"
    found = {name: getattr(model, f"{name}_") for name in names.split()}

    def likelihood(**changes):
        return sw.GrowthModel.from_parameters(**found | changes).track(panel).log_likelihood.sum()

    assert likelihood() == pytest.approx(model.log_likelihood_)
    for name, value in found.items():
        assert max(likelihood(**{name: value * by}) for by in (0.99, 1.01)) < likelihood()


@pytest.mark.parametrize("seed", range(3))
def test_growth_without_noise_is_fitted_in_few_steps(seed):
    truth = known_model(innovation=0)
    panel = sw.simulate_panel(truth, 100, 4, missing=0.1, seed=seed).panel
    model = sw.GrowthModel(truth.q).fit(panel, "action")
    assert model.converged_ and model.n_iter_ < 40
    assert model.log_likelihood_ > truth.track(panel).log_likelihood.sum()
    assert np.abs(model.innovation_).max(axis=None) < 0.05


def test_a_start_from_some_rows_leads_to_the_same_fit(monkeypatch):
    truth = known_model()
    panel = sw.simulate_panel(truth, 200, 4, missing=0.2).panel
    whole = sw.GrowthModel(truth.q).fit(panel, "action")
    monkeypatch.setattr("sirt_core.tracking.estimation.fitting.STARTING_ANSWERS", 100)
    sampled = sw.GrowthModel(truth.q).fit(panel, "action")
    np.testing.assert_allclose(sampled.transition_, whole.transition_, atol=1e-5)
    np.testing.assert_allclose(sampled.loadings_, whole.loadings_, atol=1e-5)


def test_a_short_scale_beside_a_long_one_gets_the_full_errors(monkeypatch):
    loadings = pd.DataFrame(np.repeat(0.9 * np.eye(2), [9, 3], axis=0), columns=SKILLS[:2])
    truth = known_model(loadings=loadings.add_prefix("q", axis=0))
    panel = sw.simulate_panel(truth, 150, 4).panel
    errors = sw.GrowthModel(truth.q).fit(panel, "action").state().errors
    monkeypatch.setattr("sirt_core.tracking.estimation.fitting.LONG_SCALE", 100)
    full = sw.GrowthModel(truth.q).fit(panel, "action").state().errors
    np.testing.assert_allclose(errors, full, rtol=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_one_item_at_two_waves_leaves_the_carry_over_open(seed):
    truth = known_model(n_skills=1, n_items=1, action_effects=None)
    model = sw.GrowthModel(truth.q).fit(sw.simulate_panel(truth, 200, 2, seed=seed).panel)
    with pytest.warns(UserWarning, match="does not determine"):
        errors = model.coefficients()["standard_error"]
    assert errors["transition"].isna().all()


def test_the_trial_shows_no_effect_through_real_drop_out():
    panel = shared_data("pospsy_long")
    model = sw.GrowthModel(shared_path("data/pospsy_long_q.csv"), "normal").fit(
        panel, "treatment", reference=4
    )
    effects = model.action_effects()
    assert model.converged_ and len(effects) == 6
    assert ((effects["lower"] < 0) & (effects["upper"] > 0)).all()


def test_an_effect_that_is_planted_in_the_trial_is_found():
    panel, q = shared_data("pospsy_long"), shared_path("data/pospsy_long_q.csv")
    plain = sw.GrowthModel(q, "normal").fit(panel, "treatment", reference=4)
    # What 0.3 a step in the first skill adds up to by each wave, and what that does to the items.
    transition, gains = plain.transition_.to_numpy(), [np.zeros(2)]
    for _ in range(panel["wave"].nunique() - 1):
        gains.append(transition @ gains[-1] + [0.3, 0])
    steps = panel["wave"].rank(method="dense").astype(int) - 1
    shifts = np.array(gains)[steps] @ plain.loadings_.T.to_numpy()
    planted, items = panel.copy(), plain.loadings_.index
    planted[items] = panel[items] + shifts * panel[["treatment"]].eq(1).to_numpy()
    found = sw.GrowthModel(q, "normal").fit(planted, "treatment", reference=4)
    change = found.action_effects()["effect"] - plain.action_effects()["effect"]
    np.testing.assert_allclose(change, [0.3, 0, 0, 0, 0, 0], atol=0.03)


def test_an_effect_that_cannot_be_estimated_is_named():
    truth = known_model()
    panel = sw.simulate_panel(truth, 30, 3).panel
    with pytest.raises(ValueError, match="effect of tutored cannot"):
        sw.GrowthModel(truth.q).fit(
            panel.assign(tutored=panel["action"] == "tutor"), "action", ["tutored"]
        )


def test_answers_drawn_from_a_q_matrix_model_give_it_back():
    truth = known_model("mixed")
    model = sw.QMatrixModel(truth.q, n_draws=32).fit(sw.simulate_panel(truth, 500, 1).panel)
    again = sw.QMatrixModel(truth.q, n_draws=32).fit(
        sw.simulate_skills(model, 3000, missing=0.1).responses
    )
    np.testing.assert_allclose(
        again.standardized_loadings_, model.standardized_loadings_, atol=0.08
    )
