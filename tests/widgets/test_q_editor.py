"""The editor with data, against fits made afresh."""

import threading
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import traitlets

import sirt_widgets as sw
from sirt_core.bq.data.responses import prepare
from sirt_widgets.q_editor import fits
from sirt_widgets.q_editor.kinds import continuous
from widget_machine import assert_same

SCORES = sw.datasets.load("holzinger_swineford")
Q = sw.datasets.q_matrix("holzinger_swineford")


@pytest.fixture
def editor():
    editor = sw.QMatrixEditor(SCORES, Q).wait()
    yield editor
    editor.close()


@pytest.fixture
def gate(monkeypatch):
    """Holds every refit until `open` is set. `finished` lists the Qs whose fit ended."""

    gate = SimpleNamespace(entered=threading.Event(), open=threading.Event(), finished=[])
    refit = sw.QMatrixModel.refit

    def held(model, q, **options):
        gate.entered.set()
        assert gate.open.wait(60)
        fitted = refit(model, q, **options)
        gate.finished.append(q)
        return fitted

    monkeypatch.setattr(sw.QMatrixModel, "refit", held)
    yield gate
    gate.open.set()


def test_the_top_suggestion_and_its_test_are_lavaans(editor):
    assert editor._review["fit"]["statistic"][8][0] == pytest.approx(36.4, abs=0.05)
    assert editor.suggestions().loc[0, ["item", "skill", "value"]].tolist() == ["x9", "visual", 1]
    before = editor.fit
    editor.accept_suggestion()
    assert editor.fit.log_likelihood_ == pytest.approx(-3721.283, abs=1e-3)
    change = editor._review["fit"]["change"]
    assert change["edit"] == "Marked x9 for visual"
    assert change["comparison"]["chi_square"] == pytest.approx(32.92, abs=0.01)
    assert editor._review["fit"]["overall"]["verdict"] == "better"
    editor.undo()
    assert editor.fit is before


def test_large_data_show_the_new_fit_before_the_cells(editor, monkeypatch):
    monkeypatch.setattr(continuous, "MANY_ANSWERS", 0)
    before, shown = editor._review, []
    editor.observe(lambda change: shown.append(change["new"]), "_review")
    editor.toggle("x9", "visual")
    editor.wait()
    early, whole = shown
    assert early["revision"] == before["revision"] < whole["revision"] == early["figures_revision"]
    assert early["fit"]["statistic"] == before["fit"]["statistic"]
    assert early["fit"]["change"] == whole["fit"]["change"]
    assert early["fit"]["indices"]["log_likelihood"] == pytest.approx(-3721.283, abs=1e-3)


def test_the_grid_shows_each_figure_in_its_own_cell():
    scores = SCORES.assign(x2=1.0)
    editor = sw.QMatrixEditor(scores, Q.iloc[::-1])
    editor.drop_item("x5")
    editor.toggle("x9", "visual")
    fresh = sw.QMatrixModel(editor.q).fit(scores)
    drawn = {
        name: pd.DataFrame(editor.wait()._review["fit"][name], Q.index[::-1], Q.columns, float)
        for name in ("loading", "error", "statistic")
    }
    assert drawn["loading"].loc[["x2", "x5"]].isna().all(axis=None)
    for cell, row in fresh.drop_evidence().iterrows():
        shown = drawn["loading"].loc[cell], drawn["error"].loc[cell]
        assert shown == pytest.approx((row.loading, row.standard_error), abs=1e-4)
    for cell, index in fresh.modification_indices().modification_index.items():
        assert drawn["statistic"].loc[cell] == pytest.approx(index, abs=1e-3, nan_ok=True)


def test_fast_edits_show_at_once_and_only_the_last_two_are_fitted(editor, gate):
    editor.toggle("x9", "visual")
    assert gate.entered.wait(60)
    editor.toggle("x7", "visual")
    editor.toggle("x1", "textual")
    assert np.array_equal(editor._design["cells"], editor.q)
    assert editor._review["revision"] < editor._design["revision"]
    gate.open.set()
    pd.testing.assert_frame_equal(editor.fit.q_, editor.q)
    assert len(gate.finished) == 2
    assert editor._review["fit"]["change"]["edit"] == "Marked x1 for textual"
    assert editor.history().bic_change.sum() == pytest.approx(editor.compare().bic_change)


def test_a_lock_lets_the_fit_in_flight_finish(editor, gate):
    editor.toggle("x9", "visual")
    assert gate.entered.wait(60)
    gate.entered.clear()
    editor.lock("x1")
    gate.open.set()
    editor.wait()
    assert (len(gate.finished), gate.entered.is_set()) == (1, False)


def test_closing_stops_the_work(editor, gate):
    editor.toggle("x9", "visual")
    assert gate.entered.wait(60)
    editor.close()
    gate.open.set()
    with editor._fits.turn:
        assert not gate.finished


def test_it_opens_before_the_data_are_read(monkeypatch):
    release = threading.Event()

    def slow(*arguments, **options):
        assert release.wait(60)
        return prepare(*arguments, **options)

    monkeypatch.setattr("sirt_widgets.q_editor.material.prepare", slow)
    given, suggested = sw.QMatrixEditor(SCORES, Q), sw.QMatrixEditor(SCORES)
    assert (given._design["skills"], given._review) == (list(Q.columns), None)
    assert "image/png" not in suggested._repr_mimebundle_()[0]
    release.set()
    assert given.fit.converged_
    assert suggested.q.shape == (9, 3)


def test_versions_are_tested_only_if_nested(editor):
    editor.toggle("x9", "visual")
    editor.save_version("wider")
    editor.toggle("x9", "speed")
    editor.save_version("one skill", q={"g": list(Q.index)})
    assert editor.compare("Start", "wider").df == 1
    assert editor.compare().p_value is None
    assert editor.compare("Start", "one skill").p_value is None
    assert editor.versions().n_parameters.tolist() == [30, 31, 27, 30]
    editor.drop_item("x1")
    with pytest.raises(ValueError, match="different items"):
        editor.compare()
    assert editor.wait()._review["fit"]["change"]["comparison"] is None
    editor.restore_version("wider")
    assert editor.fit.bic_ == pytest.approx(editor.versions().bic["wider"])


def test_locks_hold_against_suggestions_and_the_search(editor):
    editor.lock("x9", "visual")
    assert ["x9", "visual"] not in editor.suggestions()[["item", "skill"]].to_numpy().tolist()
    editor.improve()
    assert editor.q.loc["x9", "visual"] == 0
    assert editor.history().verdict.tolist() == ["", "", "better"]
    editor.improve()
    assert len(editor.history()) == 3


def test_a_suggested_q_keeps_to_the_locks(editor):
    editor.toggle("x1", "textual")
    editor.lock("x1", "textual")
    editor.lock("x9", "visual")
    editor.toggle("x4", "speed")
    locked = editor.locked
    editor.suggest()
    expected = Q.assign(textual=Q.textual + (Q.index == "x1"))
    pd.testing.assert_frame_equal(editor.q, expected, check_like=True)
    pd.testing.assert_frame_equal(editor.locked, locked, check_like=True)
    editor.lock("x9")
    with pytest.raises(ValueError, match=r"no skill like \w+, where cells are locked"):
        editor.suggest(2)
    editor.suggest(4)
    assert editor.q.loc["x9"][lambda row: row == 1].index.tolist() == ["speed"]
    editor.unlock()
    editor.suggest(2)
    assert editor.fit.q_.columns.tolist() == ["skill1", "skill2"]


def test_rasch_items_show_their_shared_loading_and_refuse_the_search():
    answers = (SCORES[Q.index].median() < SCORES[Q.index]).astype(int)
    editor = sw.QMatrixEditor(answers, {"g": list(Q.index)}, item_model="rasch")
    (shown,) = {text.get_text() for text in editor.figure().axes[0].texts}
    assert float(shown) == pytest.approx(editor._review["fit"]["size"][0][0], abs=0.005)
    with pytest.raises(ValueError, match="Rasch items have none"):
        editor.improve()


def test_a_renamed_skill_is_the_same_skill(editor):
    before = editor.fit.estimate_.solution
    editor.rename_skill("visual", "spatial")
    assert editor.fit.estimate_.solution is before
    assert editor.fit.loadings_.columns[0] == "spatial"
    editor.toggle("x9", "spatial")
    editor.merge_skills("textual", into="speed")
    editor.tab = "versions"
    pair = editor.wait()._tabs["versions"]["content"]["pairs"][0]
    assert (pair["names"], pair["counterparts"]) == (["Start", "Current"], [[0, 0], [2, 1]])


def test_the_draws_that_a_finding_advises_are_taken():
    answers = (SCORES[Q.index].median() < SCORES[Q.index]).astype(int).assign(x1=SCORES.x1)
    editor = sw.QMatrixEditor(answers, Q, n_draws=16)
    assert editor.fit.monte_carlo_.n_draws == 16
    assert "n_draws=16" in editor.code()
    assert sw.QMatrixEditor(editor.fit, n_draws=32).fit.monte_carlo_.n_draws == 32


def test_the_responses_for_r_are_those_that_were_fitted():
    words = ["Never", "Rarely", "Sometimes", "Often", "Always"]
    places = SCORES[["x1", "x2", "x3"]].rank(pct=True).mul(4.99).astype(int)
    table = places.assign(x1=places.x1.map(words.__getitem__), x2=places.x2 / 2, weight=SCORES.x4)
    table.loc[table.index[1], "x3"] = 99
    weights = np.arange(len(table)) % 3
    for item_model in ("auto", "normal"):
        editor = sw.QMatrixEditor(
            table, {"a": list(table)}, item_model=item_model, n_draws=16, sample_weight=weights
        )
        found = editor.responses
        assert found.index.equals(table.index[weights > 0])
        assert (found.x2.tolist(), found.x3.isna().sum()) == (table.x2[weights > 0].tolist(), 1)
        again = sw.QMatrixModel(editor.q, item_model, n_draws=16).fit(found, None, found.weight_)
        assert again.log_likelihood_ == pytest.approx(editor.fit.log_likelihood_, abs=1e-3)
        assert 'responses[answered, "weight_"]' in editor.to_lavaan()


def test_no_export_replaces_the_answers(editor, tmp_path):
    SCORES.to_csv(path := tmp_path / "answers.csv")
    before = path.read_bytes()
    for export in (editor.to_csv, editor.to_html):
        with pytest.raises(FileExistsError):
            export(path)
    assert path.read_bytes() == before


@pytest.mark.filterwarnings("error")
def test_a_q_that_is_not_identified_is_explained_and_can_be_mended():
    editor = sw.QMatrixEditor(SCORES, Q.assign(twin=Q.speed))
    assert "exactly the same items" in editor.findings()[0].message
    assert not editor._review["fit"]["identified"]
    editor.toggle("x1", "twin")
    assert (editor.compare().nested, editor.compare().p_value) == (True, None)
    editor.undo()
    editor.merge_skills("twin", into="speed")
    assert editor.findings() == []
    assert editor.fit.log_likelihood_ == pytest.approx(-3737.745, abs=1e-3)


def test_sampling_noise_is_no_improvement():
    answers = (SCORES[Q.index].median() < SCORES[Q.index]).astype(int).assign(x1=SCORES.x1)
    editor = sw.QMatrixEditor(sw.QMatrixModel(Q, n_draws=16).fit(answers))
    editor.q = Q.iloc[:, ::-1].rename(columns=str.upper)
    comparison = editor.wait()._review["fit"]["change"]["comparison"]
    assert comparison["bic_change"] != 0
    assert comparison["verdict"] == "unclear"


def test_from_a_fitted_model_and_from_a_saved_one(tmp_path):
    fit = sw.QMatrixModel(Q).fit(SCORES, None, np.arange(len(SCORES)) % 3, "frequency")
    editor = sw.QMatrixEditor(fit)
    assert editor.fit is fit
    editor.toggle("x9", "visual")
    assert editor.fit.estimate_.n_people == fit.estimate_.n_people
    assert "rep(seq_along(weights), weights)" in editor.to_lavaan()
    fit.save(tmp_path / "fit.sirt")
    saved = sw.QMatrixEditor(sw.load(tmp_path / "fit.sirt"))
    assert saved.fit.bic_ == fit.bic_
    assert "Add the weights" in saved.to_lavaan()
    saved.toggle("x9", "visual")
    assert saved.fit is None


def test_a_survey_brings_wording_and_any_of_its_items_can_be_linked():
    survey = sw.datasets.load("wellbeing").take(np.arange(400))
    editor = sw.QMatrixEditor(survey, {"mood": ["interest", "down", "failure"]})
    other = sw.QMatrixEditor(q=sw.datasets.q_matrix("wellbeing"))
    traitlets.link((other, "selection"), (editor, "selection"))
    other.selection = ["walking"]
    assert editor.focused_item == "walking"
    assert "hopeless" in editor._about["items"][1]["text"]
    assert "ordered = TRUE" in editor.to_lavaan()
    assert "stopifnot(unlist(answers) %in% c(0, 1, 2, 3, NA))" in editor.to_mirt()


def test_with_no_q_an_id_and_free_text_are_not_items_and_stay_out_of_the_page():
    count = np.arange(len(SCORES))
    table = SCORES[Q.index].assign(pupil_id=count + 1000, remark=[f"secret {n}" for n in count])
    editor = sw.QMatrixEditor(table)
    assert editor.q.index.tolist() == Q.index.tolist()
    assert "pupil_id and remark" in editor._about["notes"][0]
    page = editor.to_html()
    assert "pupil_id" not in page
    assert "secret" not in page


def test_a_tab_is_worked_out_only_while_it_is_open(editor):
    assert editor._tabs is None
    editor.tab = "residuals"
    content = editor.wait()._tabs["residuals"]["content"]
    residuals = editor.fit.residual_correlations()
    assert content["lower"][4] == round(residuals.loc["x4", "x2"], 3)
    assert abs(residuals.iloc[*content["largest"][0]]) == residuals.abs().max(axis=None)


def test_old_fits_are_forgotten_but_not_the_versions(editor, monkeypatch):
    monkeypatch.setattr(fits, "RECENT_FITS", 1)
    start = editor.fit
    for item in ("x4", "x5", "x9"):
        editor.toggle(item, "visual")
        editor.wait()
    assert len(editor._fits._fits) == 3
    editor.go_to(0)
    assert editor.fit is start


def test_the_file_reads_back_and_the_figure_shows_loadings_and_indices(editor, tmp_path):
    editor.rename_skill("speed", "=Tempo ü")
    editor.to_csv(tmp_path / "q.csv")
    pd.testing.assert_frame_equal(sw.QMatrixEditor(q=tmp_path / "q.csv").q, editor.q)
    texts = [text.get_text() for text in editor.figure().axes[0].texts]
    assert {"0.77", "+36"} <= set(texts)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((), TypeError, "needs responses"),
        ((Q,), TypeError, "q=q"),
        ((SCORES, {"a": ["x1", "x22"]}), ValueError, "x22"),
        ((sw.QMatrixModel(Q),), ValueError, "fitted"),
        ((None, np.ones((7000, 1))), ValueError, "at most"),
    ],
)
def test_bad_arguments_are_refused_at_once(arguments, error, message):
    with pytest.raises(error, match=message):
        sw.QMatrixEditor(*arguments)


def test_the_scales_move_before_the_refit(editor, gate):
    before = editor.item_analysis().scales
    assert editor._scales["details"] is None
    editor.tab = "scales"
    editor.toggle("x9", "visual")
    assert gate.entered.wait(60)
    editor._wait_for("scales")
    assert editor._review["revision"] < editor._scales["revision"] == editor._design["revision"]
    details = editor._scales["details"]
    visual, textual, _ = details["scales"]
    four = SCORES[["x1", "x2", "x3", "x9"]]
    alpha = 4 / 3 * (1 - four.var().sum() / four.sum(axis=1).var())
    assert visual["alpha"] == editor._scales["alphas"][0] == pytest.approx(alpha)
    assert visual["alpha_change"] == pytest.approx(alpha - before.alpha["visual"])
    assert textual["alpha_change"] == 0
    rest = four.x9.corr(four.iloc[:, :3].sum(axis=1))
    assert details["item_rest"][8][0] == pytest.approx(rest, abs=1e-4)
    assert details["alpha_without"][8][0] == pytest.approx(before.alpha["visual"], abs=1e-4)
    gate.open.set()
    editor.rename_skill("visual", "spatial")
    assert editor.wait()._scales["details"]["scales"][0] == visual | {"name": "spatial"}


def test_a_reversed_item_is_marked_in_its_own_row_and_costs_no_reliability(editor):
    other = sw.QMatrixEditor(SCORES.assign(x5=-SCORES.x5), Q)
    for each in (editor, other):
        each.drop_item("x2")
        each.wait()
    assert np.argwhere(np.array(other._scales["keys"]) == -1).tolist() == [[4, 1]]
    assert other._scales["alphas"] == pytest.approx(editor._scales["alphas"])


def test_a_general_factor_and_a_shared_residual_are_steps_like_any_other(editor):
    editor.share_residual("x8", "x7")
    fresh = sw.QMatrixModel(Q, shared_residuals=[("x7", "x8")]).fit(SCORES)
    assert editor.fit.log_likelihood_ == pytest.approx(fresh.log_likelihood_, abs=1e-3)
    assert editor._review["fit"]["change"]["comparison"]["df"] == 1
    (pair,) = editor._review["fit"]["shared"]
    assert pair["correlation"] == pytest.approx(
        fresh.shared_correlations().correlation.item(), 1e-3
    )
    assert "x7 ~~ x8" in editor.to_lavaan()
    editor.undo()
    editor.remove_skill("visual")
    editor.drop_item("x1")
    editor.set_model(general=True)
    fresh = sw.QMatrixModel(editor.q, general=True).fit(SCORES)
    general = editor.wait()._review["fit"]["general"]
    assert general[0] is None
    assert general[3] == pytest.approx(fresh.standardized_loadings_.general["x4"], abs=1e-3)
    assert_same(editor._review["fit"]["bifactor"], fresh.bifactor_indices().to_dict("records"))
    assert editor.history().edit.iloc[-1] == "Added a general factor"
    assert editor.versions().model["Current"] == "continuous skills with a general factor"
    with pytest.raises(ValueError, match="general"):
        editor.rename_skill("speed", "general")


def test_the_reliability_of_a_skill_that_is_not_identified_is_withheld(editor):
    editor.add_skill("unmeasured")
    editor.tab = "skills"
    quality = editor.wait()._tabs["skills"]["content"]["quality"]
    assert [value is None for value in quality] == [False, False, False, True]


def test_answers_in_no_order_are_fitted_as_nominal_and_stay_out_of_the_sum():
    places = SCORES[["x1", "x4", "x5", "x6"]].rank(pct=True).mul(2.99).astype(int)
    survey = sw.read_survey(places.assign(x1=places.x1.map({0: "tea", 1: "ale", 2: "milk"})))
    editor = sw.QMatrixEditor(survey, {"textual": survey.items}).wait()
    assert editor.fit.item_models_["x1"] == "nominal"
    others = sw.item_analysis(places.drop(columns="x1"))
    assert editor._scales["alphas"] == pytest.approx(others.scales.alpha.tolist())
    assert '"nominal"' in editor.to_mirt()
    assert "no nominal items" in editor.to_lavaan()
