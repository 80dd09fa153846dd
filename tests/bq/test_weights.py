"""Weights are sampling weights, however whole they are, unless they are said to be counts."""

import numpy as np
import pandas as pd
import pytest

import sirt_widgets as sw
from shared_files import shared_data

WHOLE = 1000 * (1 + np.arange(150) % 7)


@pytest.mark.parametrize("answers", [0, 3])
def test_whole_weights_add_no_people(simulate, answers):
    table, q = simulate(150, answers=answers)
    whole, fractions = (sw.QMatrixModel(q).fit(table, None, w) for w in (WHOLE, WHOLE / 7777))
    assert whole.fit_indices().n_people == pytest.approx(150)
    pd.testing.assert_series_equal(whole.fit_indices(), fractions.fit_indices(), atol=1e-4)
    assert sw.QMatrixEditor(table, q, sample_weight=WHOLE).fit.bic_ == pytest.approx(whole.bic_)
    counts = sw.QMatrixEditor(table, q, sample_weight=WHOLE, weight_kind="frequency")
    assert counts.fit.fit_indices().n_people == WHOLE.sum()


@pytest.mark.parametrize(("kind", "people"), [("sampling", 150), ("frequency", WHOLE.sum())])
def test_a_survey_keeps_its_own_kind(simulate, kind, people):
    table, q = simulate(150, answers=4)
    survey = sw.read_survey(table.assign(w=WHOLE), weight="w", weight_kind=kind)
    for fit in (sw.QMatrixModel(q).fit(survey), sw.QMatrixEditor(survey, q).fit):
        assert fit.fit_indices().n_people == pytest.approx(people)


def test_whole_weights_make_no_skills_out_of_noise(simulate):
    table, _ = simulate(150, skills=1, each=16)
    assert sw.suggest_q(table, sample_weight=WHOLE).shape == (16, 1)
    assert sw.suggest_q(table, sample_weight=WHOLE, weight_kind="frequency").shape[1] > 1


def test_a_regression_s_errors_ignore_the_size_of_the_weights(simulate):
    table, _ = simulate(150)
    errors = [
        sw.bq_regression(table[["i0"]], table[["i1"]], {"i1": ["i0"]}, w).coefficient_errors
        for w in (WHOLE, WHOLE / 7777)
    ]
    pd.testing.assert_frame_equal(*errors)


def test_no_kind_is_guessed(simulate):
    table, q = simulate(150)
    with pytest.raises(ValueError, match='"sampling" or "frequency"'):
        sw.QMatrixModel(q).fit(table, None, WHOLE, "auto")


@pytest.mark.parametrize("people", [100, 500])
def test_weights_do_not_make_a_true_model_misfit(simulate, people):
    found = []
    for seed in range(20):
        table, q = simulate(people, skills=3, seed=seed)
        weights = np.random.default_rng(seed).lognormal(0, 1, people)
        found.append(sw.QMatrixModel(q).fit(table, None, weights).fit_indices())
    typical = pd.DataFrame(found).median()
    assert typical.cfi > 0.96
    assert typical.rmsea < 0.035
    assert sum(indices.p_value < 0.05 for indices in found) <= 3


def test_the_scaled_difference_is_that_of_lavaans_anova(tmp_path):
    def fits(name):
        table = shared_data(name)
        fit = sw.QMatrixModel(shared_data("hs_q")).fit(table, None, table.w)
        return fit, fit.refit(fit.q.toggled(("x9", "visual")))

    fit, wider = fits("hs_w")
    assert fit.compare(wider).chi_square == pytest.approx(18.124, rel=1e-3)
    fit.save(tmp_path / "fit.sirt")
    wider.save(tmp_path / "wider.sirt")
    fit, wider = sw.load(tmp_path / "fit.sirt"), sw.load(tmp_path / "wider.sirt")
    assert wider.compare(fit).chi_square == pytest.approx(18.124, rel=1e-3)
    # Here lavaan's scaling is negative, and it gives no test.
    fit, wider = fits("hs_miss_w")
    ratio = 2 * (wider.log_likelihood_ - fit.log_likelihood_)
    assert fit.compare(wider).chi_square == pytest.approx(ratio / fit.estimate_.design_effect)
