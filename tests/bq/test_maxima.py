"""A fit is the highest maximum, and depends on Q and the data alone."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from shared_files import shared_data
from sirt_core.bq.data.responses import prepare
from sirt_core.bq.estimation.fitting import best_fit
from sirt_core.bq.estimation.integrators import Integrators
from sirt_core.bq.estimation.start import as_model, cold_start
from sirt_core.bq.estimators import QMatrixModel


def merged(q, skill, into):
    return q.assign(**{into: q[skill] | q[into]}).drop(columns=skill)


def test_either_merge_of_two_skills_is_the_fresh_fit():
    q = shared_data("nonvoters_q", index_col=0)
    data = prepare(shared_data("nonvoters"), list(q.index), "normal")
    fit = QMatrixModel(q, "normal").fit(data)
    bics = {pair: fit.refit(merged(q, *pair)).bic_ for pair in permutations(q.columns, 2)}
    assert bics["patriotism", "trust"] == pytest.approx(339071.5, abs=0.1)
    for (skill, into), bic in bics.items():
        assert bic == pytest.approx(bics[into, skill], abs=1e-3)


@pytest.mark.parametrize("answers", [0, 3, [2, 0, 0] * 5])
def test_every_route_gives_the_fresh_fit_to_the_last_digit(simulate, answers):
    table, q = simulate(150, skills=3, each=5, answers=answers)
    table[["i3", "i4"]] = table[["i3", "i4"]].max() - table[["i3", "i4"]]
    fit = QMatrixModel(q, n_draws=16).fit(table)
    # Without i0 and i1, most items of the first skill are reversed, and it turns round.
    for edited in [merged(q, "c", "b"), q.drop(index=["i0", "i1"]), q, q.rename(columns=str.upper)]:
        fit, fresh = fit.refit(edited), QMatrixModel(edited, n_draws=16).fit(table)
        assert fit.log_likelihood_ == pytest.approx(fresh.log_likelihood_, abs=1e-8)
        pd.testing.assert_frame_equal(fit.loadings_, fresh.loadings_, atol=1e-8)
        assert (fit.standardized_loadings_.sum() > 0).all()


@pytest.mark.parametrize("answers", [0, 4])
def test_a_few_close_items_outweigh_many_loose_ones(answers):
    """The leading eigenvector follows the many, and the highest maximum the few."""
    random = np.random.default_rng(0)
    loadings = np.r_[[0.95] * 3, [0.55] * 10]
    values = random.normal(size=(500, 2))[:, [0] * 3 + [1] * 10] * loadings
    values += random.normal(size=values.shape) * np.sqrt(1 - loadings**2)
    data = prepare(np.digitize(values, [-0.8, 0, 0.8]) if answers else values)
    fit = QMatrixModel(np.ones((13, 1))).fit(data)
    single = best_fit(
        [cold_start(data, fit.q)], Integrators([data], fit.estimate_.factors)
    ).solution
    assert fit.log_likelihood_ > single.log_likelihood + 20
    assert fit.standardized_loadings_.iloc[:3, 0].min() > 0.85


@pytest.mark.parametrize("seed", range(4))
def test_no_random_start_beats_the_fit_of_a_poor_q(seed):
    random, q = np.random.default_rng(seed), shared_data("bfi_q", index_col=0)
    for _ in range(2):
        q = merged(q, *random.choice(q.columns, 2, replace=False))
    data = prepare(shared_data("bfi").sample(80, random_state=seed), list(q.index), "normal")
    fit = QMatrixModel(q, "normal").fit(data)
    for loadings in random.normal(0, 0.4, (8, *q.shape)) * fit.q.cells:
        start = as_model(data, loadings, np.eye(3))
        found = best_fit([start], Integrators([data], fit.estimate_.factors)).solution
        assert found.log_likelihood < fit.log_likelihood_ + 1e-3
    mirrored = fit.refit(q.iloc[::-1, ::-1])
    assert mirrored.log_likelihood_ == pytest.approx(fit.log_likelihood_, abs=1e-4)
