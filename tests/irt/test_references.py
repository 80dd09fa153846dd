"""Against R mirt 1.46.1."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import sirt_widgets as sw
from shared_files import reference, shared_data

CLASSICS = ["lsat6", "lsat7", "sat12", "science"]


def theirs(rows):
    return pd.DataFrame(rows).filter(regex=r"^(a1|d\d?)$").to_numpy()


def ours(table):
    return table.filter(regex="^(slope|intercept)").to_numpy()


@pytest.fixture(scope="module", params=CLASSICS)
def classic(request):
    data = shared_data(request.param)
    return sw.IRT(priors=False).fit(data), data, reference(f"mirt_{request.param}")


def test_estimates_and_errors(classic):
    model, _, expected = classic
    assert model.converged_
    assert model.log_likelihood_ == pytest.approx(expected["log_likelihood"], abs=0.05)
    assert_allclose(ours(model.item_parameters()), theirs(expected["estimates"]), atol=0.01)
    assert_allclose(ours(model.standard_errors()), theirs(expected["standard_errors"]), rtol=0.02)


def test_scores_information_and_reliability(classic):
    model, data, expected = classic
    scores = model.trait_scores(data.head(10))
    assert_allclose(scores["trait"], expected["eap_first_rows"], atol=0.005)
    assert_allclose(scores["standard_error"], expected["eap_se_first_rows"], atol=0.005)
    information = model.test_information([-2, -1, 0, 1, 2])
    assert_allclose(information, expected["test_information_at_minus2_to_2"], rtol=0.005)
    assert model.reliability() == pytest.approx(expected["marginal_reliability"], abs=0.001)


def test_item_fit(classic):
    model, _, expected = classic
    table, expected = model.item_fit(), pd.DataFrame(expected["s_x2"]).set_index("item")
    # For these two, mirt adds up pooled cells of the lowest scores that hold different answers.
    table, expected = (t.drop(["Comfort", "Work"], errors="ignore") for t in (table, expected))
    assert table["df"].tolist() == expected["df.S_X2"].tolist()
    assert_allclose(table["s_x2"], expected["S_X2"], atol=0.03)
    assert_allclose(table["p_value"], expected["p.S_X2"], atol=0.005)
    assert_allclose(table["rmsea"], expected["RMSEA.S_X2"], atol=0.001)


def test_ecpe():
    model, expected = sw.IRT(priors=False).fit(shared_data("ecpe")), reference("mirt_ecpe_uni")
    assert model.log_likelihood_ == pytest.approx(expected["loglik"], abs=0.05)
    both = np.column_stack([expected["slopes"], expected["intercepts"]])
    assert_allclose(ours(model.item_parameters()), both, atol=0.01)


@pytest.mark.parametrize("name", ["nhanes_phq9", "nhanes_disability"])
@pytest.mark.parametrize("solver", ["newton", "ghem"])
def test_two_groups(name, solver):
    data, expected = shared_data(name), reference(f"mirt_supervised_{name}")
    outcome = data.pop("outcome")
    model = sw.SupervisedIRT(direct_effects=False, priors=False, solver=solver).fit(data, outcome)
    assert model.log_likelihood_ == pytest.approx(expected["log_likelihood"], abs=0.05)
    assert model.separation_ == pytest.approx(expected["separation"], abs=0.01)
    assert_allclose(ours(model.item_parameters()), theirs(expected["estimates"]), atol=0.01)
