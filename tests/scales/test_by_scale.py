"""`item_analysis` with a Q-matrix: against psych, definitions and simulated truth."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sirt_widgets as sw
from shared_files import shared_data
from sirt_core.bq import prepare
from sirt_core.classical import ScaleAnalyzer

PSYCH = json.loads((Path(__file__).parent / "references" / "psych.json").read_text())["scales"]
TABLES = "scales items cells keys item_scale correlations true_correlations subscores options"
BFI, Q = sw.datasets.load("bfi").responses, sw.datasets.q_matrix("bfi")


def assert_same(one, other, names=TABLES):
    for name in names.split():
        pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name), atol=1e-7, obj=name)


@pytest.mark.parametrize("name", PSYCH)
def test_it_meets_psych(name):
    data, expected = name.split("_")[0], pd.DataFrame(PSYCH[name])
    table = shared_data(data).head(60 if "60" in name else None)
    found = sw.item_analysis(table, shared_data(f"{data}_q"))
    # With gaps, psych's interval counts everyone, and its rest score is of pairwise covariances.
    near = {"alpha_low": 2e-4, "alpha_high": 2e-4, "item_rest": 0.01} if data == "bfi" else {}
    for column, values in expected.iterrows():
        ours = (found.scales if column in found.scales else found.cells)[column]
        np.testing.assert_allclose(ours, np.hstack(values.tolist()), atol=near.get(column, 2e-6))


def test_omegas_interval_is_as_wide_as_the_jackknife_says():
    table = BFI.filter(like="O").head(150)
    table = table.mask(np.random.default_rng(0).random(table.shape) < 0.1)
    survey = sw.read_survey(table, reverse=["O2", "O5"])
    scale, rows = sw.item_analysis(survey).scales.iloc[0], np.arange(len(table))
    without = [ScaleAnalyzer(survey.take(rows != row)).analyze(reverse=[]) for row in rows]
    error = np.std([each.scales["omega"].iloc[0] for each in without]) * np.sqrt(len(rows) - 1)
    reach = np.log((1 - scale["omega_low"]) / (1 - scale["omega"])) * (1 - scale["omega"])
    assert reach == pytest.approx(1.976 * error, 0.1)


def test_scores_keys_floor_and_correlations_by_definition():
    found = sw.item_analysis(BFI, Q)
    turned = ["A1", "C4", "C5", "E1", "E2", "O2", "O5"]
    assert found.items.index[found.items["reversed"]].tolist() == turned
    assert "as 7 - x" in found.notes[0]
    keyed = BFI.assign(**(7 - BFI[turned]))
    own = {name: keyed[Q.index[Q[name] == 1]] for name in Q}
    means = pd.DataFrame({k: t.mean(axis=1).where(t.count(axis=1) >= 3) for k, t in own.items()})
    np.testing.assert_allclose(found.mean_scores, means)
    np.testing.assert_allclose(found.correlations, means.corr())
    np.testing.assert_allclose(found.scales["ceiling"], (means == 6).sum() / means.count())
    np.testing.assert_allclose(found.items["floor"], (keyed == 1).sum() / keyed.count())
    np.testing.assert_allclose(found.scales["n_scored"], means.count())
    whole = sw.item_analysis(BFI, Q, min_answered=1).scores["openness"]
    np.testing.assert_allclose(whole, own["openness"].sum(axis=1, skipna=False))
    complete = keyed.dropna()
    expected = complete["A1"].corr(complete.filter(like="N").sum(axis=1))
    assert sw.item_analysis(complete, Q).item_scale.loc["A1", "neuroticism"] == pytest.approx(
        expected
    )


def test_items_are_reversed_about_ends_that_nobody_chose():
    table = BFI.filter(like="A").dropna().query("A1 < 6").head(60)
    expected = table.assign(A1=7 - table["A1"]).sum(axis=1)
    read = sw.read_survey(table, reverse="A1")
    np.testing.assert_allclose(read.responses.sum(axis=1), expected)
    for data in (table, read):
        np.testing.assert_allclose(sw.item_analysis(data, {"a": list(table)}).scores["a"], expected)
    low = table.clip(upper=5)
    stated = sw.item_analysis(low, reverse="A1", ends=(1, 6))
    np.testing.assert_allclose(stated.scores["total"], low.assign(A1=7 - low["A1"]).sum(axis=1))


def test_keys_can_be_given_and_are_never_guessed_from_noise_or_in_an_exam():
    long = sw.item_analysis(BFI, Q)
    short = sw.item_analysis(BFI, {"e": ["E1", "E2", "E3"]}, reverse=long.reversed["extraversion"])
    assert short.reversed == {"e": ["E1", "E2"]}
    assert_same(long, sw.item_analysis(BFI, Q, reverse=long.reversed))
    assert "Against the other items" in sw.item_analysis(BFI, Q, reverse=[]).notes[0]
    table = BFI.filter(like="N").head(100)
    noise = np.random.default_rng(1).integers(1, 7, 100)
    both = [sw.item_analysis(table.assign(x=values)) for values in (noise, 7 - noise)]
    assert not any(each.items["reversed"].any() for each in both)
    assert sum("cannot tell the direction of x" in each.notes[0] for each in both) == 1
    sheet = table.dropna().gt(3).replace({True: "A", False: "B"})
    exam = sw.item_analysis(sw.read_survey(sheet, key="BAAAA"))
    assert not exam.items["reversed"].any() and "Check the key" in exam.notes[0]
    assert "is a guess" in sw.item_analysis(BFI[["E1", "E2", "E3", "E4"]]).notes[1]


def test_subscores_meet_simulated_true_scores():
    rng, correlations = np.random.default_rng(0), [[1, 0.9, 0.4], [0.9, 1, 0.4], [0.4, 0.4, 1]]
    traits = rng.multivariate_normal(np.zeros(3), correlations, 40_000)
    own = np.repeat([0, 1, 2], [3, 10, 4])
    table = pd.DataFrame(traits[:, own] + 1.5 * rng.normal(size=(len(traits), len(own))))
    found = sw.item_analysis(table, np.eye(3, dtype=int)[own])
    np.testing.assert_allclose(found.true_correlations, correlations, atol=0.02)
    total = table.sum(axis=1)
    for scale, trait in enumerate(traits.T):
        own = found.scores[scale]
        for column, given_ in {"own": [own], "total": [total], "both": [own, total]}.items():
            left = np.linalg.lstsq(np.column_stack(given_), trait)[1][0] / (trait @ trait)
            assert found.subscores.loc[scale, f"prmse_{column}"] == pytest.approx(
                1 - left, abs=0.015
            )
    assert found.subscores["adds_value"].tolist() == [False, True, True]


def test_no_subscore_of_ecpe_adds_to_the_total():
    found = sw.item_analysis(shared_data("ecpe"), shared_data("ecpe_q"))
    assert not found.subscores["adds_value"].any()
    assert found.true_correlations.iloc[0, 2] == pytest.approx(0.95, abs=0.01)


def test_measurements_need_no_q():
    table = sw.datasets.load("holzinger_swineford")
    found, covariance = sw.item_analysis(table).scales.iloc[0], table.cov().to_numpy()
    assert found["alpha"] == pytest.approx(9 / 8 * (1 - covariance.trace() / covariance.sum()))
    assert np.isnan(found["floor"])


def test_weights():
    table = BFI.head(200).reset_index(drop=True)
    counts = np.arange(len(table)) % 3 + 1

    def weighted(weights, kind):
        return sw.item_analysis(
            sw.read_survey(table.assign(w=weights), weight="w", weight_kind=kind), Q
        )

    repeated = sw.item_analysis(table.loc[table.index.repeat(counts)].reset_index(drop=True), Q)
    assert_same(weighted(counts, "frequency"), repeated)
    sampled = weighted(counts, "sampling")
    assert_same(sampled, weighted(counts / 7, "sampling"))
    np.testing.assert_allclose(sampled.scales["omega"], repeated.scales["omega"])
    assert (sampled.scales["omega_low"] < repeated.scales["omega_low"]).all()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 2**31), st.integers(3, 80), st.sampled_from([0, 0.1, 0.6]))
def test_any_q_on_small_gappy_data_gives_the_same_by_every_route(seed, people, gaps):
    rng = np.random.default_rng(seed)
    table = BFI.sample(people, random_state=rng).iloc[:, 2:9]
    table = table.mask(rng.random(table.shape) < gaps)
    table.iloc[:3, 0] = 1, 3, 6
    q = pd.DataFrame(rng.random((7, 3)) < 0.4, list(table)).astype(int)
    analyzer = ScaleAnalyzer(prepare(table, list(table), "graded"))
    before = analyzer.analyze(q.assign(x=1)).scales
    found = analyzer.analyze(q)
    assert len(before) == 4 and repr(found) and found._repr_html_()
    assert_same(found, sw.item_analysis(table.iloc[::-1], q), "scales cells subscores correlations")
    assert not (found.scales.filter(regex="alpha|omega|floor|ceiling") > 1 + 1e-9).any(axis=None)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"q": {"a": ["A1", "Z9"]}}, "Z9"),
        ({"q": Q.T}, "q.T"),
        ({"reverse": ["Z9"]}, "Z9"),
        ({"reverse": {"mood": ["A1"]}}, "mood"),
        ({"min_answered": 3}, "share"),
        ({"ends": (1, 5)}, "beyond the ends"),
        ({"ends": 6}, "lowest and the highest"),
    ],
)
def test_bad_input_is_named(options, words):
    with pytest.raises(ValueError, match=words):
        sw.item_analysis(BFI.head(50), **{"q": Q} | options)


def test_items_that_no_one_answered_together_are_named_and_get_the_alpha_of_shorten():
    whole = sw.datasets.load("bfi").responses.iloc[:400, :10]
    answers = whole.copy()
    answers.iloc[:200, 6] = answers.iloc[200:, 8] = np.nan
    q = {"first": list(answers)[:5], "second": list(answers)[5:]}
    analysis = sw.item_analysis(answers, q)
    (note,) = (note for note in analysis.notes if "never answered together" in note)
    assert "'C2' and 'C4'" in note
    assert analysis.alphas.mean() == pytest.approx(sw.shorten(answers, subscales=q).full["alpha"])
    gappy, full = (each.scales.loc["second"] for each in (analysis, sw.item_analysis(whole, q)))
    for kind in ("alpha", "omega"):
        assert gappy[f"{kind}_low"] < full[kind] < gappy[f"{kind}_high"]
        assert gappy[f"{kind}_high"] - gappy[f"{kind}_low"] > np.ptp(
            full.filter(like=f"{kind}_")[:2]
        )


def test_a_scale_with_no_pair_answered_together_has_no_alpha():
    answers = sw.datasets.load("bfi").responses.iloc[:200, 1:3].copy()
    answers.iloc[:100, 0] = answers.iloc[100:, 1] = np.nan
    assert sw.item_analysis(answers).scales[["alpha", "omega"]].isna().all(axis=None)


@pytest.mark.parametrize("q", [None, {"a": ["A2", "A3", "A4"]}])
def test_the_notes_tell_what_a_table_had_for_no_answer(q):
    table = sw.datasets.load("bfi").responses.iloc[:200, 1:4].fillna(99)
    assert any("Took 99 as missing" in note for note in sw.item_analysis(table, q).notes)
