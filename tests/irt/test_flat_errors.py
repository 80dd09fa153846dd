"""Standard errors of small, awkward fits, against a numerical Hessian on the dense grid."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import dense_grid
import sirt_widgets as sw
from differences import numerical_errors

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def awkward_answers(seed, kind):
    """Few people and items, whose slopes are weak, usual or near steps, by the seed."""
    random = np.random.default_rng(seed)
    people, items = random.choice([30, 60, 120, 300]), random.integers(3, 9)
    ranges = (0.1, 0.7), (0.5, 2), (0.5, 7)
    slopes = [random.uniform(*limits, items) for limits in ranges][seed // 3 % 3]
    leaning = slopes * (random.normal(size=(people, 1)) + random.normal(0, 0.7, items))
    cuts = [-1, 0, 1.5] if kind == "graded" else [0]
    answers = np.digitize(leaning + random.logistic(size=leaning.shape), cuts).astype(float)
    if kind == "3pl":
        answers[random.random(answers.shape) < 0.2] = 1
    answers[random.random(answers.shape) < random.choice([0, 0.15])] = np.nan
    return answers


def both_errors(model):
    """The model's and the numerical ones, of the items' parameters that are not on a bound."""
    items, survey, supervised = model.items_, model.survey_, len(model.class_shares_) == 2
    free, steps = np.isfinite(items.table), 5e-4 * np.maximum(np.abs(items.table), 1)
    free[:, 0] = np.abs(items.slopes[:, 0]) < 24.999
    if items.fits_guessing:
        free[:, -1], steps[:, -1] = items.guessing > 1e-6, np.minimum(items.guessing / 3, 1e-4)
    count, answers = free.sum(), model.encode(survey)[0]

    def moved(x):
        table = items.table
        table[free] = x[:count]
        return items.with_table(table)

    def by_person(x):
        outcome = (x[-1], survey.classes) if supervised else ()
        return dense_grid.by_person(answers, moved(x), *outcome)

    def log_prior(x):
        slopes, intercepts = moved(x).slopes, moved(x).intercepts
        value = -2 * np.log1p(slopes[:, 0] ** 2 / (3 * 2.5**2)).sum()
        value -= (intercepts[np.isfinite(intercepts)] ** 2).sum() / (2 * 15**2)
        if supervised:
            value -= len(slopes) * np.log(0.3**2 + (slopes[:, 1] ** 2).mean() / 2) + x[-1] ** 2 / 50
        return value * model.priors

    at = np.r_[items.table[free], [model.separation_] * supervised]
    steps = np.r_[steps[free], [5e-4] * supervised]
    expected = numerical_errors(by_person, at, survey.case_weights, steps, log_prior)
    return np.sqrt(np.einsum("ipp->ip", model.covariance().blocks)[free]), expected[:count]


@pytest.mark.parametrize(("seed", "kind"), [(24, "2pl"), (47, "graded")])
def test_the_slopes_prior_counts_with_its_own_curvature(seed, kind):
    assert_allclose(*both_errors(sw.IRT(kind).fit(awkward_answers(seed, kind))), rtol=0.005)


def test_the_direct_effects_prior_counts_with_its_own_curvature():
    survey = sw.simulate(100, 4, separation=1.0, direct_effect_sd=1.5, seed=1).survey
    assert_allclose(*both_errors(sw.SupervisedIRT().fit(survey)), rtol=0.005)


@pytest.mark.parametrize(
    ("seed", "kind"), [(150, "2pl"), (65, "graded"), (407, "graded"), (16, "3pl")]
)
def test_errors_of_nearly_flat_fits_are_right_or_absent(seed, kind):
    found, expected = both_errors(sw.IRT(kind, priors=False).fit(awkward_answers(seed, kind)))
    given = ~np.isnan(found)
    assert given.mean() >= 0.5
    assert_allclose(found[given], expected[given], rtol=0.01)
