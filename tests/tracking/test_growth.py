import numpy as np
import pandas as pd
import pytest

import sirt_widgets as sw
from growth_models import known_model
from shared_files import shared_path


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
    assert model.log_likelihood_ == pytest.approx(model.track(panel).log_likelihood.sum(), abs=5)
    again = sw.GrowthModel.from_state(model.state())
    pd.testing.assert_frame_equal(again.coefficients(), table)


def test_em_reaches_the_maximum_under_a_mask():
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


def test_the_trial_shows_no_effect_through_real_drop_out():
    panel = pd.read_csv(shared_path("data/pospsy_long.csv"))
    model = sw.GrowthModel(shared_path("data/pospsy_long_q.csv"), "normal").fit(
        panel, "treatment", reference=4
    )
    effects = model.action_effects()
    assert model.converged_ and len(effects) == 6
    assert ((effects["lower"] < 0) & (effects["upper"] > 0)).all()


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
