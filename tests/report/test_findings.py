import numpy as np
import pandas as pd
import pytest

import sirt_widgets as sw
from fitted_models import long_worded, phq9
from shared_files import shared_data
from sirt_widgets import findings


def graded(traits, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        np.digitize(1.7 * traits + random.logistic(size=traits.shape), [-1, 0, 1.5])
    )


def two_traits(correlation, n_people=1000):
    covariance = [[1, correlation], [correlation, 1]]
    traits = np.random.default_rng(1).multivariate_normal([0, 0], covariance, n_people)
    return graded(traits.repeat(6, axis=1))


def one_trait(n_people, n_items=10):
    return np.random.default_rng(2).normal(size=(n_people, 1)).repeat(n_items, axis=1)


def test_the_main_finding_quotes_the_raw_answers():
    survey, finding = sw.datasets.load("phq9"), findings.what_was_found(phq9())
    best = phq9().informativeness().index[0]
    answers = survey.responses[best].dropna()
    shares = pd.DataFrame({k: (answers >= k).groupby(survey.outcome).mean() for k in (1, 2, 3)})
    cut = (shares.loc[1] - shares.loc[0]).abs().idxmax()
    assert finding.items[0] == best
    assert finding.text.startswith(f"{shares.loc[1, cut]:.0%} of the group")
    assert f"“{survey.codebook.labels[best][cut]}” or higher" in finding.text
    assert f"against {shares.loc[0, cut]:.0%}" in finding.text


def test_an_outcome_of_noise_is_called_unpredictable():
    outcome = np.random.default_rng(0).integers(2, size=600)
    found = findings.findings(sw.SupervisedIRT().fit(graded(one_trait(600)), outcome))
    assert found["accuracy"].level == "caution"
    assert found["found"].headline == "No question clearly tells the groups apart."


@pytest.mark.parametrize(
    ("n_people", "n_items", "kind", "missing", "separation"),
    [(400, 10, "graded", 0.1, 1.0), (150, 60, "2pl", 0, None), (4000, 40, "2pl", 0.8, None)],
)
def test_one_trait_data_show_no_second_trait(n_people, n_items, kind, missing, separation):
    for seed in range(4):
        options = {"separation": separation, "direct_effect_sd": 0.5} if separation else {}
        survey = sw.simulate(n_people, n_items, kind, missing=missing, seed=seed, **options).survey
        model = (sw.SupervisedIRT() if separation else sw.IRT()).fit(survey)
        assert findings.is_one_trait_enough(model).headline == "One trait is enough."


@pytest.mark.parametrize(("correlation", "verdict"), [(0, "not"), (0.5, "not"), (0.85, "nearly")])
def test_two_traits_are_judged_by_how_distinct_they_are(correlation, verdict):
    answers = two_traits(correlation)
    finding = findings.is_one_trait_enough(sw.IRT().fit(answers))
    assert finding.headline == f"One trait is {verdict} enough."
    if correlation:
        assert sorted(item < 6 for item in finding.items[1:3]) == [False, True]


@pytest.mark.parametrize(
    ("name", "verdict"), [("bfi", "not"), ("nonvoters", "not"), ("nhanes_phq9", "nearly")]
)
def test_real_questionnaires_get_their_known_verdict(name, verdict):
    model = sw.IRT().fit(shared_data(name).drop(columns="outcome", errors="ignore"))
    assert findings.is_one_trait_enough(model).headline == f"One trait is {verdict} enough."


def test_small_data_are_not_given_a_clean_bill():
    few_people = findings.findings(sw.IRT().fit(graded(one_trait(30, 5))))
    few_items = findings.findings(sw.IRT().fit(graded(one_trait(500, 3))))
    assert few_people["traits"].level == few_people["misfit"].level == "unknown"
    assert few_items["traits"].level == few_items["dependence"].level == "unknown"


def test_misfit_needs_size_as_well_as_significance():
    traits = one_trait(20_000)
    traits[:, 0] = traits[:, 0] ** 2 - 1
    traits[:, 1] += 0.15 * traits[:, 1] ** 2
    model = sw.IRT().fit(graded(traits))
    finding = findings.misfitting_items(model)
    assert model.item_fit().loc[1, "p_value"] < 1e-4
    assert finding.items == (0,)
    assert "detectable, but small" in finding.text


@pytest.mark.parametrize("reversed_item", [None, 3])
def test_a_dependent_pair_is_found_whatever_its_keys(reversed_item):
    traits = one_trait(1000)
    assert findings.dependent_pairs(sw.IRT().fit(graded(traits))).level == "good"
    traits[:, [3, 7]] += np.random.default_rng(3).normal(size=(1000, 1))
    answers = graded(traits)
    if reversed_item:
        answers[reversed_item] = 3 - answers[reversed_item]
    assert list(findings.dependent_pairs(sw.IRT().fit(answers)).table.index) == [(3, 7)]


def test_sampling_weights_that_vary_do_not_invent_a_trait():
    weights = np.random.default_rng(4).lognormal(0, 1, 1500)
    found = findings.findings(sw.IRT().fit(graded(one_trait(1500)), sample_weight=weights))
    assert found["traits"].headline == "One trait is enough."
    assert found["misfit"].level == found["dependence"].level == "good"


def test_sentences_stay_short_under_long_wording():
    assert max(len(repr(finding)) for finding in findings.findings(long_worded(40)).values()) < 700
