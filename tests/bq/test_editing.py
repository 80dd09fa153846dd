import dataclasses

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared_files import shared_data
from sirt_core.bq.design.identification import IdentificationWarning, analyze_structure, check_q
from sirt_core.bq.design.q_matrix import as_q_matrix
from sirt_core.bq.design.suggestion import suggest_q
from sirt_core.bq.estimators import QMatrixModel
from sirt_core.bq.estimators.comparison import is_nested
from sirt_widgets import load


@pytest.mark.parametrize(
    ("q", "level", "words"),
    [
        ({"a": "123", "b": ""}, "problem", "No item measures b"),
        ({"a": "123", "b": "4"}, "problem", "b has only one item"),
        ({"a": "12"}, "problem", "a has only two items"),
        ({"a": "123456", "b": "123456"}, "problem", "a and b are marked for exactly the same"),
        ({"a": "123456", "b": "456"}, "problem", "Every item of b is also marked for a"),
        ({"a": "123", "b": "234"}, "problem", "cannot be determined"),
        ({"a": "123", "b": "45"}, "caution", "b has only two items"),
    ],
)
def test_q_is_checked_without_data(q, level, words):
    (finding,) = check_q({skill: list(items) for skill, items in q.items()})
    assert finding.level == level
    assert words in finding.message


def test_an_empty_row_is_named_and_a_sound_q_passes():
    assert [found.items for found in check_q([[1], [1], [1], [0]])] == [(3,)]
    assert check_q(shared_data("ecpe_q")) == []


@given(st.integers(0, 10_000))
def test_the_rank_test_agrees_with_a_numerical_jacobian(seed):
    random = np.random.default_rng(seed)
    cells = random.random((7, 3)) < 0.45

    def covariances(vector):
        loadings, among = np.zeros(cells.shape), np.zeros((3, 3))
        loadings[cells], among[np.triu_indices(3, 1)] = vector[3:], vector[:3]
        return (loadings @ (among + among.T + np.eye(3)) @ loadings.T)[np.triu_indices(7, 1)]

    point = random.uniform(0.1, 0.6, 3 + cells.sum())
    steps = np.eye(len(point)) * 1e-4
    jacobian = [(covariances(point + step) - covariances(point - step)) / 2e-4 for step in steps]
    deficiency = len(point) - np.linalg.matrix_rank(jacobian, tol=1e-9)
    assert analyze_structure(as_q_matrix(cells)).deficiency == deficiency


@pytest.mark.parametrize("answers", [0, 2])
def test_an_unidentified_q_is_explained_and_can_be_mended(simulate, answers):
    table, q = simulate(answers=answers)
    with pytest.warns(IdentificationWarning, match="No item measures c"):
        fit = QMatrixModel(q.assign(c=0)).fit(table)
    sound = QMatrixModel(q).fit(table)
    assert fit.bic_ == pytest.approx(sound.bic_, abs=0.02)
    assert fit.skill_correlation_errors_.loc["c"].isna().tolist() == [True, True, False]
    np.testing.assert_allclose(fit.loading_errors_[["a", "b"]], sound.loading_errors_, rtol=0.01)
    twins = fit.refit(q.assign(c=q.b))
    assert twins.loading_errors_.loc["i7", ["b", "c"]].isna().all()
    assert twins.refit(q).log_likelihood_ == pytest.approx(sound.log_likelihood_, abs=0.01)


def test_skills_that_are_really_one_are_flagged(simulate):
    table, q = simulate(correlation=1, seed=2)
    split = QMatrixModel(q).fit(table)
    merged = split.refit({"all": list(q.index)})
    assert split.converged_
    assert split.log_likelihood_ >= merged.log_likelihood_ - 1e-4
    assert any("hardly tell them apart" in found.message for found in split.identification())
    comparison = split.compare(merged)
    assert (comparison.verdict, comparison.p_value) == ("better", None)


def test_only_nested_models_of_the_same_data_are_tested(simulate):
    table, q = simulate()
    fit = QMatrixModel(q).fit(table)
    first, second = (fit.refit(fit.q.toggled((item, "b"))) for item in ("i0", "i1"))
    assert fit.compare(first).df == first.compare(fit).df == 1
    assert fit.compare(first).chi_square == pytest.approx(
        2 * (first.log_likelihood_ - fit.log_likelihood_)
    )
    assert first.compare(second).p_value is None
    assert is_nested(q[["b", "a"]].set_axis(["x", "y"], axis=1)[::-1], first.q)
    with pytest.raises(ValueError, match="different items"):
        fit.compare(fit.refit(q[1:]))
    with pytest.raises(ValueError, match="different answers"):
        fit.compare(QMatrixModel(q).fit(table[1:]))


@pytest.mark.parametrize("answers", [0, 3])
def test_the_search_mends_q_but_not_its_locked_cells(simulate, answers):
    table, q = simulate(600, each=5, answers=answers)
    wrong = as_q_matrix(q).toggled(("i0", "a"), ("i0", "b"), ("i9", "a"))
    fit = QMatrixModel(wrong).fit(table)
    found = fit.search()
    np.testing.assert_array_equal(found.q, q)
    assert found.steps.bic_change.sum() == pytest.approx(found.model.bic_ - fit.bic_)
    for locked in ([("i9", "a")], pd.DataFrame({"a": [True]}, index=["i9"])):
        assert (fit.search(locked).q != q).sum().tolist() == [1, 0]


def test_a_callback_can_cancel(simulate):
    table, q = simulate()
    fit = QMatrixModel(q).fit(table)

    def cancel(words):
        raise InterruptedError(words)

    with pytest.raises(InterruptedError, match="Fitting"):
        fit.refit(fit.q.toggled(("i0", "b")), progress=cancel)
    np.testing.assert_array_equal(fit.q_, q)


@pytest.mark.parametrize(("skills", "answers"), [(1, 0), (2, 2), (4, 5)])
def test_a_first_q_comes_from_the_data(simulate, skills, answers):
    table, q = simulate(800, skills, each=5, answers=answers)
    table["i1"] = table.i1.max() - table.i1
    np.testing.assert_array_equal(suggest_q(table), q)


@pytest.mark.parametrize("answers", [0, 4])
def test_ids_dates_and_free_text_are_no_items(simulate, answers):
    table, q = simulate(answers=answers)
    table = table.assign(
        id=range(400),
        day=pd.date_range("2020", periods=400),
        remark=[f"I would like to say {row}" for row in range(400)],
        **({"age": np.arange(400) % 50 + 18} if answers else {}),
    )
    np.testing.assert_array_equal(suggest_q(table), q)


def test_the_suggested_q_finds_holzinger_and_swinefords_three():
    found = suggest_q(shared_data("hs"))
    assert is_nested(shared_data("hs_q"), found)
    assert found.to_numpy().sum() <= 11


@pytest.mark.parametrize("answers", [0, 3, [2, 0] * 4])
def test_the_state_holds_no_rows_yet_shows_tables_and_scores(simulate, answers, tmp_path):
    table, q = simulate(150, answers=answers)
    fit = QMatrixModel(q, n_draws=16).fit(table)

    def largest(part):
        if dataclasses.is_dataclass(part):
            return max(largest(getattr(part, field.name)) for field in dataclasses.fields(part))
        return max(part.shape) if isinstance(part, np.ndarray) else 0

    fit.save(tmp_path / "model.sirt")
    loaded = load(tmp_path / "model.sirt")
    assert max(map(largest, vars(loaded._fitted).values())) == len(q)
    assert repr(loaded) == repr(fit)
    pd.testing.assert_frame_equal(loaded.modification_indices(), fit.modification_indices())
    pd.testing.assert_series_equal(loaded.fit_indices(), fit.fit_indices())
    pd.testing.assert_frame_equal(loaded.skill_scores(table), fit.skill_scores())
    with pytest.raises(ValueError, match="without people's answers"):
        loaded.refit(q)
