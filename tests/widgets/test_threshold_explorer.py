import numpy as np
import pytest
import traitlets
from hypothesis import given, settings
from hypothesis import strategies as st

import sirt_widgets as sw
from fitted_models import phq9, without_people
from sirt_widgets.threshold.rates import at_prevalence, confusion, rates


@settings(max_examples=30)
@given(st.integers(0, 1000), st.integers(0, 10), st.floats(0.001, 0.999))
def test_the_rates_are_those_of_counting_and_of_bayes_rule(seed, edge, prevalence):
    random = np.random.default_rng(seed)
    scores, classes, weights = random.uniform(0, 10, 60), np.arange(60) % 2, random.random(60)
    edges = np.arange(11.0)
    counts = np.array(
        [np.histogram(scores, edges, weights=weights * (classes == y))[0] for y in (0, 1)]
    )
    found = rates(at_prevalence(confusion(edges, counts, edge), prevalence))
    hits, alarms = (np.average(scores > edge, weights=weights * (classes == y)) for y in (1, 0))
    assert (found["sensitivity"], found["specificity"]) == pytest.approx((hits, 1 - alarms))
    if hits + alarms:
        bayes = prevalence * hits / (prevalence * hits + (1 - prevalence) * alarms)
        assert found["positive_predictive_value"] == pytest.approx(bayes)


def test_the_cut_off_comes_back_in_a_copy_of_the_model_and_in_code():
    model, survey = phq9(), sw.datasets.load("phq9")
    widget = sw.ThresholdExplorer(model)
    assert widget.cutoff == model.threshold_
    widget.threshold, widget.prevalence = np.float32(-1.5), 0.02
    assert (widget.cut_model().predict(survey) == (model.rule_scores(survey) > -1.5)).all()
    assert model.threshold is None
    assert widget.code() == "sw.ThresholdExplorer(model, prevalence=0.02, threshold=-1.5)"
    assert widget.table().sum(axis=1).tolist() == pytest.approx([0.98 * 5055, 0.02 * 5055])
    # The widget's scores are out of sample, and so close to these but not equal.
    in_sample = widget.cut_model().predict(survey)[survey.outcome == 1].mean()
    assert widget.rates()["sensitivity"] == pytest.approx(in_sample, abs=0.03)


@pytest.mark.filterwarnings("error")
def test_a_model_without_people_is_enough():
    widget = sw.ThresholdExplorer(without_people())
    assert widget.rates().equals(sw.ThresholdExplorer(phq9()).rates())
    assert "image/png" in widget._repr_mimebundle_()[0]


@pytest.mark.parametrize("bad", [{"prevalence": 5}, {"prevalence": 0}, {"threshold": np.nan}])
def test_impossible_settings_are_refused(bad):
    with pytest.raises(traitlets.TraitError, match=next(iter(bad))):
        sw.ThresholdExplorer(phq9(), **bad)
