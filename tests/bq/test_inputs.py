import warnings

import numpy as np
import pandas as pd
import pytest

import sirt_widgets as sw
from sirt_core.bq.data.responses import prepare
from sirt_core.bq.design.identification import IdentificationWarning
from sirt_core.bq.design.q_matrix import as_q_matrix
from sirt_core.bq.estimators import QMatrixModel
from sirt_core.survey.inputs import as_survey

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "text",
    [
        "item,a,b\nx,1,0\ny,0,1\nz,1,1\n",
        "\ufeff;a;b\r\nx;1;\r\ny;;1\r\nz;1;1\r\n;;\r\n",
        "question, a, b,\nx , 1, 0,\ny, 0, 1,\nz, 1.0, 1,\n",
        "My Q,,\n,,\nitem,a,b\nx,TRUE,FALSE\ny,FALSE,TRUE\nz,TRUE,TRUE\n",
        "a\tItem\tb\n1\tx\t0\n0\ty\t1\n1\tz\t1\n",
    ],
)
def test_q_files_as_people_save_them(tmp_path, text):
    (tmp_path / "q.csv").write_text(text, encoding="utf-8")
    found, expected = as_q_matrix(tmp_path / "q.csv"), {"a": ["x", "z"], "b": ["y", "z"]}
    pd.testing.assert_frame_equal(found.frame(), as_q_matrix(expected).frame().sort_index())


def test_names_survive_windows_encodings_workbooks_and_formula_guards(tmp_path):
    q = pd.DataFrame({"Größe": [1, 0], "-Müdigkeit": [0, 1]}, index=["Übelkeit", "NA"])
    q.rename(columns={"-Müdigkeit": "'-Müdigkeit"}).to_csv(tmp_path / "q.csv", encoding="cp1252")
    q.to_excel(tmp_path / "q.xlsx")
    for name in ("q.csv", "q.xlsx"):
        pd.testing.assert_frame_equal(as_q_matrix(tmp_path / name).frame(), q.rename_axis("item"))


def test_an_error_in_a_workbook_is_not_read_as_0(tmp_path):
    q = pd.DataFrame({"a": [1, None, 1], "b": [0, 1, "#REF!"]}, index=[*"xyz"])
    q.to_excel(tmp_path / "q.xlsx")
    with pytest.raises(ValueError, match=r"Row 4 .* of 'b'"):
        as_q_matrix(tmp_path / "q.xlsx")


def test_an_accent_matches_however_it_is_stored(simulate):
    table, q = simulate()
    fit = QMatrixModel(q.rename({"i0": "caf\u00e9"})).fit(
        table.rename(columns={"i0": "cafe\u0301"})
    )
    assert fit.log_likelihood_ == QMatrixModel(q).fit(table).log_likelihood_


def test_a_q_without_names_takes_the_columns_names(simulate):
    table, q = simulate()
    fit = QMatrixModel(q.to_numpy()).fit(table)
    assert fit.refit(q.to_numpy()).loadings_.index.tolist() == table.columns.tolist()
    pd.testing.assert_frame_equal(fit.skill_scores(table.iloc[:, ::-1]), fit.skill_scores())


def test_an_array_is_scored_in_the_order_of_the_fitted_table(simulate, tmp_path):
    table, q = simulate()
    table = table.iloc[:, ::-1]
    fit = QMatrixModel(q).fit(table.assign(secret=1.5))
    fit.save(tmp_path / "fit.sirt")
    assert b"secret" not in (tmp_path / "fit.sirt").read_bytes()
    for model in (fit, sw.load(tmp_path / "fit.sirt")):
        for given in (table, table.assign(secret=1.5)):
            np.testing.assert_allclose(model.skill_scores(given.to_numpy()), fit.skill_scores())


def test_a_normal_item_takes_numbers_that_it_has_not_seen(simulate):
    table, q = simulate(answers=5)
    fit = QMatrixModel(q, "normal").fit(table[table.i0 > 0])
    person = table.iloc[[0] * 5].assign(i0=[0, 1, 2, 2.5, 4.5])
    scores = fit.skill_scores(person).iloc[:, 0].to_numpy()
    slopes = np.diff(scores) / np.diff(person.i0)
    assert slopes == pytest.approx(slopes[1]) and slopes[1] > 0
    with pytest.warns(UserWarning, match="99"):
        coded = fit.skill_scores(person.assign(i0=99))
    pd.testing.assert_frame_equal(coded, fit.skill_scores(person.assign(i0=np.nan)))


def test_a_column_that_q_names_is_an_item_even_if_it_follows_from_the_others(simulate):
    table, _ = simulate(200, skills=1, each=5, answers=2)
    table = table.assign(total=table.sum(axis=1), passed=(table.sum(axis=1) > 2).astype(int))
    found = prepare(table, list(table)).scales
    assert found.models == ("2pl",) * 5 + ("graded", "2pl")
    assert sw.suggest_q(table).index.tolist() == list(table)[:5]


def test_short_sum_scores_are_measurements(simulate):
    table, q = simulate(answers=[13, 11] * 4)
    assert QMatrixModel(q).fit(table).notes_ == ("All items are treated as continuous (normal).",)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda q: q * 2, "only 0 and 1, but has '2' for item i0 and skill a"),
        (lambda q: q.rename(index={"i0": "other"}), "Q names other, which cannot be found"),
        (lambda q: q.rename(index={"i0": "i1"}), "i1 repeats"),
        (lambda q: q.T, "items as its columns"),
        (lambda q: q.to_numpy()[1:], "expects 7 columns"),
        (lambda q: {}, "Q is empty"),
    ],
)
def test_a_wrong_q_is_refused_in_plain_words(simulate, change, message):
    table, q = simulate()
    with pytest.raises(ValueError, match=message):
        QMatrixModel(change(q)).fit(table)


@pytest.mark.parametrize("item_model", ["auto", "normal"])
def test_every_spelling_of_the_answers_gives_the_same_fit(simulate, item_model):
    table, q = simulate(200, answers=[5, 5, 5, 2] * 2)
    table = table.mask(np.random.default_rng(0).random(table.shape) < 0.05)
    expected = QMatrixModel(q, item_model).fit(table)
    words = dict(enumerate(["Never", "Rarely", "Sometimes", "Often", "Always"]))
    for variant in [
        table.to_numpy(),
        table.iloc[::-1, ::-1].assign(name="someone"),
        table.astype("Int64").astype({"i3": "boolean"}),
        table.astype("category"),
        (table + 1).fillna(99),
        table.assign(i0=table.i0.map(words)),
        as_survey(table),
    ]:
        fit = QMatrixModel(q, item_model).fit(variant)
        assert fit.log_likelihood_ == pytest.approx(expected.log_likelihood_, abs=1e-6)
        np.testing.assert_allclose(fit.loadings_, expected.loadings_, atol=1e-6)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Answers that the model has not seen.* 99")
            np.testing.assert_allclose(fit.skill_scores(variant), fit.skill_scores())


def test_long_scales_beside_short_ones_are_graded_and_get_a_test_of_fit(simulate):
    table, q = simulate(300, answers=[5] * 4 + [9] * 4)
    fit = QMatrixModel(q).fit(table)
    assert set(fit.item_models_) == {"graded"} and fit.fit_indices()["rmsea"] < 0.06
    assert set(QMatrixModel(q.iloc[4:, 1:]).fit(table).item_models_) == {"normal"}


def test_auto_says_what_it_chose(simulate):
    table, q = simulate(200, answers=[2, 5, 11, 0] * 2)
    fit = QMatrixModel(q, n_draws=16).fit(table)
    assert fit.item_models_.tolist() == ["2pl", "graded", "normal", "normal"] * 2
    assert "i0 and i4 as binary (2PL)" in fit.notes_[0]
    with pytest.raises(ValueError, match="i1 has 5 different values"):
        QMatrixModel(q, "2pl").fit(table)


@pytest.mark.parametrize("answers", [0, 3])
def test_useless_items_and_empty_rows_are_set_aside(simulate, answers):
    table, q = simulate(200, each=5, answers=answers)
    expected = QMatrixModel(q.drop(index=["i0", "i9"])).fit(table)
    padded = table.assign(i0=1, i9=np.nan).reindex(range(201))
    fit = QMatrixModel(q).fit(padded)
    assert "i0 and i9" in fit.notes_[-1]
    assert fit.bic_ == pytest.approx(expected.bic_)
    assert fit.skill_scores().loc[200].tolist() == [0, 0]
    assert fit.skill_score_errors().loc[200].tolist() == [1, 1]
    assert fit.search().q.shape == q.shape


@pytest.mark.parametrize("answers", [0, 3])
def test_frequency_weights_are_repeated_rows(simulate, answers):
    table, q = simulate(200, answers=answers)
    counts = np.arange(200) % 4
    weighted = QMatrixModel(q).fit(table, None, counts, "frequency")
    repeated = QMatrixModel(q).fit(table.loc[table.index.repeat(counts)])
    pd.testing.assert_series_equal(weighted.fit_indices(), repeated.fit_indices(), atol=1e-4)
    np.testing.assert_allclose(weighted.loading_errors_, repeated.loading_errors_, rtol=1e-3)


@pytest.mark.parametrize("answers", [0, 2])
def test_more_items_than_people(simulate, answers):
    table, q = simulate(20, each=15, answers=answers)
    fit = QMatrixModel(q).fit(table)
    assert np.isfinite(fit.loadings_).all(axis=None)
    assert np.isfinite(fit.fit_indices()["chi_square"]) == bool(answers)
    assert ("M2" if answers else "cannot all be estimated") in fit.fit_note()
    assert fit.identification() if answers else fit.converged_


def test_each_person_sees_a_tenth_of_the_items(simulate):
    table, q = simulate(3000, each=20)
    fit = QMatrixModel(q).fit(table.mask(np.random.default_rng(0).random(table.shape) > 0.1))
    ones = fit.drop_evidence()
    assert fit.converged_
    assert ((ones.loading - 1.5) / ones.standard_error).std() == pytest.approx(1, abs=0.3)


def test_skills_never_seen_together_have_no_correlation(simulate):
    table, q = simulate()
    table.iloc[:200, :4] = table.iloc[200:, 4:] = np.nan
    fit = QMatrixModel(q).fit(table)
    assert np.isnan(fit.skill_correlation_errors_.loc["a", "b"])
    assert "a with b" in fit.identification()[0].message


def test_two_items_warn_and_a_copied_item_is_floored(simulate):
    table, q = simulate()
    with pytest.warns(IdentificationWarning, match="only two items"):
        assert QMatrixModel({"a": ["i0", "i1"]}).fit(table).loading_errors_.isna().all(axis=None)
    fit = QMatrixModel(q).fit(table.assign(i1=table.i0))
    assert fit.converged_
    assert fit.identification()[0].items == ("i0", "i1")
    assert fit.modification_indices().modification_index.notna().any()


def test_units_change_nothing_but_units(simulate):
    table, q = simulate()
    plain, scaled = QMatrixModel(q).fit(table), QMatrixModel(q).fit(table * 1e6 + 1e9)
    np.testing.assert_allclose(scaled.loadings_ / 1e6, plain.loadings_, atol=1e-6)
    np.testing.assert_allclose(scaled.reliability_, plain.reliability_, atol=1e-6)


def test_normal_scores_are_the_regression_scores(simulate):
    table, q = simulate()
    fit = QMatrixModel(q).fit(table)
    items, among = fit.items_, fit.skill_correlations_.to_numpy()
    covariance = items.slopes @ among @ items.slopes.T + np.diag(items.variances)
    gain = np.linalg.solve(covariance, items.slopes @ among)
    np.testing.assert_allclose(fit.skill_scores(), (table - table.mean()).values @ gain, atol=1e-4)
    np.testing.assert_allclose(fit.reliability_, np.diag(among @ items.slopes.T @ gain), atol=1e-4)


def test_marks_are_read_as_other_numbers_are_and_numbered_names_are_not_marks():
    table = pd.DataFrame({"task": ["1. Add", "2. Halve"], "a": ["1E+00", "0,0"], "b": ["", "TRUE"]})
    q = QMatrixModel(table).q
    assert (q.items, q.cells.tolist()) == (("1. Add", "2. Halve"), [[True, False], [False, True]])


def test_weights_follow_their_row_labels(simulate):
    table, q = simulate(200)
    table = table.set_axis([f"person {row}" for row in range(200)])
    weights = pd.Series(np.arange(1.0, 201), table.index)
    in_order, shuffled = (QMatrixModel(q).fit(table, None, w) for w in (weights, weights[::-1]))
    assert shuffled.log_likelihood_ == in_order.log_likelihood_


@pytest.mark.parametrize("item_model", ["2pl", "graded"])
def test_difficulty_is_not_suggested_as_a_skill(item_model):
    survey = sw.simulate(6000, 100, item_model, separation=1.0, missing=0.02).survey
    assert np.linalg.eigvalsh(survey.responses.corr())[-2] > 1.3
    assert sw.suggest_q(survey).shape == (100, 1)


def test_weights_in_the_place_of_y_are_not_passed_over_in_silence():
    name = "holzinger_swineford"
    scores, q = sw.datasets.load(name), sw.datasets.q_matrix(name)
    with pytest.warns(UserWarning, match="sample_weight="):
        sw.QMatrixModel(q).fit(scores, np.linspace(0.5, 2, len(scores)))
