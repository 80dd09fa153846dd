"""The table of parameters, its priors, and the maximizer."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sirt_core.irt import Parameter, ParameterTable, Stage, maximize
from sirt_core.irt.priors import (
    AdaptiveNormal,
    Beta,
    Falling,
    JointStudentT,
    Normal,
    OnContrasts,
    StudentT,
)


@pytest.fixture
def table():
    loading = np.array([[1.0, 0.0], [2.0, -2.0], [3.0, -np.inf]])
    return ParameterTable(
        loading=Parameter(
            loading,
            free=loading != 0,
            tie=[[0, 0], [-7, 7], [0, 0]],
            lower=-5,
            upper=4,
            priors=[(Normal(2.0), [True, False])],
            labels={"item": np.array(["a", "b", "c"])[:, None]},
        ),
        mean=Parameter(np.array([0.5])),
    )


def test_fixed_and_absent_entries_stay_and_ties_move_together(table):
    assert_allclose(table.pack(), [1, 3, 0.5, -2])
    arrays = table.unpack(np.array([1.5, 2.5, 0.0, 3.0]))
    assert_allclose(arrays["loading"], [[1.5, 0], [-3, 3], [2.5, -np.inf]])
    assert_allclose(table.pack(arrays), [1.5, 2.5, 0, 3])
    assert_allclose(table.confine(np.array([9.0, -9, 9, 0])), [4, -5, 9, 0])


def test_pulling_back_is_the_chain_rule_under_any_leading_axes(table):
    derivatives = np.random.default_rng(0).normal(size=(4, 3, 2))
    flat = np.column_stack([derivatives.reshape(4, -1), np.zeros(4)])
    assert_allclose(table.pull_back({"loading": derivatives}), flat @ jacobian(table))


def test_squares_take_the_chain_rule_on_both_sides(table):
    moves, root = jacobian(table), np.random.default_rng(0).normal(size=(7, 7))
    information = table.collect_square(root @ root.T)
    assert_allclose(information, moves.T @ root @ root.T @ moves)
    assert_allclose(table.spread_square(information), moves @ information @ moves.T)


def jacobian(table):
    """(entries, size), from what a unit step does to the entries."""
    before, *after = (table.expand(step).clip(-9) for step in np.eye(table.size + 1)[:, 1:])
    return (after - before).T


def test_the_frame_names_every_entry_that_exists(table):
    frame = table.frame()
    assert frame["parameter"].tolist() == ["loading"] * 5 + ["mean"]
    assert frame["item"].tolist()[:5] == list("aabbc")
    assert frame["prior"].ne("").tolist() == [True, False, True, False, True, False]


@pytest.mark.parametrize(
    "prior",
    [
        Normal(2.0),
        StudentT(0.3, 3.0),
        Beta(2.0, 8.0),
        Falling(0.1, np.array([1, 4])),
        JointStudentT(0.3, 3.0, np.array([2, 3])),
        AdaptiveNormal(0.3),
        OnContrasts(AdaptiveNormal(0.3), np.array([1, 4])),
    ],
    ids=repr,
)
def test_a_priors_derivatives_match_differences(prior):
    values = np.array([0.2, 0.9, 0.7, 0.35, 0.1])
    ends = [[prior.log_density(values + s * h) for s in (1, -1)] for h in 1e-6 * np.eye(5)]
    slopes = [(up.value - down.value) / 2e-6 for up, down in ends]
    assert_allclose(prior.log_density(values).gradient, slopes, rtol=1e-6)
    information = np.zeros((5, 5))
    prior.add_information(information, np.arange(5), values)
    assert_allclose(information, [(b.gradient - a.gradient) / 2e-6 for a, b in ends], atol=1e-5)


def test_a_prior_on_contrasts_does_not_care_which_answer_is_first():
    prior, answers = OnContrasts(Normal(2.0), np.array([3])), np.array([0, 1.0, -2, 0.5])
    values = [prior.log_density(np.delete(answers - answers[k], k)).value for k in range(4)]
    assert_allclose(values, values[0])


def halving(gain):
    while True:
        yield SimpleNamespace(value=-gain, noise=0.0), gain
        gain /= 2


def test_the_maximizer_refines_until_the_result_stands():
    def refine(point, arrived):
        return Stage(halving(-point.value), 1.0, 100)

    found = maximize(Stage(halving(64.0), 8.0, 100, refine=refine))
    assert (found.converged, found.trace, found.n_iter) == (True, [-8, -4, -2, -1], 6)


def test_the_maximizer_gives_up_on_steps_and_on_stages():
    def endless(point, arrived):
        return Stage(halving(1.0), 1.0, 100, refine=endless)

    assert not maximize(Stage(halving(64.0), 1.0, 2)).converged
    assert not maximize(endless(None, True)).converged
