"""M2 and C2: against R mirt, and against a sum over every pattern of answers."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, stats

import sirt_widgets as sw
from shared_files import shared_data
from sirt_core.bq import fit_traits, traits_fit
from sirt_core.irt import INDICES, Misfit, approximate_fit, even_grid
from sirt_core.irt.estimation.design import parameter_table
from sirt_core.irt.inference import limited_information

MIRT = json.loads((Path(__file__).parent / "references" / "mirt.json").read_text())["fit"]
TWO = [f"i{n}" for n in (1, 6, 11, 16, 21, 4, 9, 14, 19, 24)]
FACETS = [f"i{n}" for n in (1, 16, 31, 46, 11, 26, 41, 56)]


@pytest.fixture(scope="module")
def bfi():
    return sw.datasets.load("bfi").responses.iloc[:400]


def meets_mirt(model, name, names=None):
    found = model.fit_indices()
    for index in names or MIRT[name]:
        assert found[index] == pytest.approx(MIRT[name][index], rel=1e-3, abs=5e-4), index


@pytest.mark.parametrize(
    "name", ["lsat7_2pl", "lsat7_rasch", "ecpe_2pl", "science_graded", "promis_anxiety_graded"]
)
def test_one_trait_meets_mirt(name):
    data, item_model = name.rsplit("_", 1)
    table = shared_data(data).drop(columns=["age", "gender", "education"], errors="ignore")
    meets_mirt(sw.IRT(item_model=item_model, priors=False).fit(table), name)
    meets_mirt(sw.QMatrixModel({"all": list(table)}, item_model, priors=False).fit(table), name)


def test_two_traits_and_a_bifactor_model_meet_mirt():
    table = shared_data("bfi2")
    meets_mirt(sw.QMatrixModel({"e": TWO[:5], "n": TWO[4:]}, priors=False).fit(table), "two_traits")
    q = pd.DataFrame(np.eye(2, 1, dtype=int).repeat(4, axis=0), FACETS)
    meets_mirt(sw.QMatrixModel(q, general=True, priors=False).fit(table), "bifactor")


def test_groups_meet_mirt_but_for_steigers_rmsea():
    table = shared_data("bfi2")
    groups = sw.IRT(priors=False).fit(table[TWO[:5]], group=table["Gender"])
    outcome = sw.SupervisedIRT(priors=False, direct_effects=False)
    for name, model in {
        "groups": groups,
        "outcome": outcome.fit(table[TWO[:5]], table["Gender"]),
    }.items():
        meets_mirt(model, name, ["chi_square", "df", "cfi", "tli"])
        assert model.fit_indices()["rmsea"] == pytest.approx(2**0.5 * MIRT[name]["rmsea"], 2e-3)


def by_enumeration(model):
    """The statistic and its df by their definition, with derivatives by differences."""
    survey, answers, classes = model.training_rows("")
    parameters, grid = model.parameters_, even_grid(0.1)
    table, items = parameter_table(model.design_, parameters), np.arange(answers.shape[1])
    sizes, values = model.items_.n_answers, model.items_.answer_values()
    patterns = np.array(list(product(*map(range, sizes))))

    def chances(position, y):
        moved = parameters.with_arrays(table.unpack(position))
        curves = moved.probabilities(moved.means[y] + moved.sds[y] * grid.nodes, y)
        return curves[items, patterns].prod(axis=1) @ grid.weights

    def moments(rows, center):
        given = np.where(rows < 0, np.nan, 0)
        scores, (one, other) = values[items, rows] - center + given, np.triu_indices(len(items), 1)
        shares = [(rows[:, i] == k) + given[:, i] for i in items for k in range(1, sizes[i])]
        return np.column_stack([*shares, scores[:, one] * scores[:, other]])

    residuals, jacobians, covariances, at = [], [], [], table.pack()
    for y in range(len(parameters.means)):
        p, weights = chances(at, y), survey.case_weights[classes == y]
        center = p @ values[items, patterns]
        each, seen = moments(patterns, center), moments(answers[classes == y], center)
        shares = ~np.isnan(seen) * weights[:, None]
        shares /= shares.sum(axis=0)
        residuals.append(np.vecdot(shares.T, np.nan_to_num(seen).T) - p @ each)
        covariances.append(np.cov(each.T, aweights=p, ddof=0) * (shares.T @ shares))
        steps = 1e-5 * np.eye(len(at))
        jacobians.append(np.array([chances(at + h, y) - chances(at - h, y) for h in steps]) @ each)
    rest = linalg.null_space(np.hstack(jacobians), 1e-7)
    left = np.concatenate(residuals) @ rest
    return left @ np.linalg.solve(rest.T @ linalg.block_diag(*covariances) @ rest, left), len(left)


@pytest.mark.parametrize("case", ["gpcm", "rasch", "3pl", "mixed", "groups", "outcome"])
def test_every_family_with_gaps_and_weights_meets_the_definition(bfi, case):
    rng = np.random.default_rng(0)
    table = (bfi[["N1", "N2", "N3", "N4", "N5", "E2"]] + 1) // 2
    table = (table > 1).where(table.notna()).astype(float) if case == "3pl" else table
    table, weights = table.mask(rng.random(table.shape) < 0.15), rng.uniform(0.5, 2, len(table))
    split = bfi["A1"] > 2
    if case == "outcome":
        model = sw.SupervisedIRT().fit(table, split, weights)
    elif case == "groups":
        model = sw.IRT().fit(table, None, weights, group=split, free=["N1"])
    else:
        kinds = {"N1": "gpcm", "N2": "nominal"} if case == "mixed" else case
        model = sw.IRT(item_model=kinds).fit(table, None, weights)
    statistic, df = by_enumeration(model)
    found = model.fit_indices()
    assert found["df"] == df and found["chi_square"] == pytest.approx(statistic, 1e-4)
    assert found["p_value"] == pytest.approx(stats.chi2.sf(statistic, df), 1e-2)


def test_the_rmsea_interval_inverts_the_noncentral_chi_square():
    def interval(statistic):
        found = approximate_fit(Misfit(statistic, 40, 40), Misfit(900.0, 45, 45), 300)
        return found["rmsea_low"], found["rmsea_high"]

    levels = [stats.ncx2.cdf(90, 40, 40 * 300 * each**2) for each in interval(90.0)]
    assert levels == pytest.approx([0.95, 0.05])
    assert interval(1.0) == (0, 0)


def test_order_keys_and_frequencies_change_nothing(bfi):
    table, q = bfi.filter(regex="^[AN]"), sw.datasets.q_matrix("bfi").filter(regex="^[AN]", axis=0)
    q, counts = q.loc[:, q.any()], np.arange(len(table)) % 3 + 1
    first = sw.QMatrixModel(q).fit(table, None, counts, "frequency")
    other = table.loc[table.index.repeat(counts)].iloc[::-1].assign(A1=lambda t: 7 - t["A1"])
    second = sw.QMatrixModel(q.iloc[::-1]).fit(other)
    np.testing.assert_allclose(first.fit_indices(), second.fit_indices(), 2e-3, 1e-9)


@pytest.mark.parametrize("direct_effects", [False, True])
def test_traits_in_two_classes_agree_with_one_trait(bfi, direct_effects):
    model = sw.SupervisedIRT(direct_effects=direct_effects).fit(bfi.filter(like="N"), bfi["A1"] > 2)
    cells = np.ones((5, 1), bool)
    fit = fit_traits(model.sample(), cells, model.item_models_, direct_effects)
    found = traits_fit(fit.parameters, cells, model.item_models_, model.training_rows(""))
    np.testing.assert_allclose(list(found.values()), model.fit_indices()[list(INDICES)], 0.01, 1e-6)


def test_two_traits_in_two_classes_are_not_rejected_when_true():
    rng, cells = np.random.default_rng(0), np.eye(2, dtype=bool).repeat(5, axis=0)
    y = rng.integers(0, 2, 3000)
    traits = rng.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], len(y)) + np.outer(y, [1, -0.5])
    hidden = 1.5 * traits @ cells.T + np.outer(y, np.eye(10)[0]) + rng.logistic(size=(len(y), 10))
    one = sw.SupervisedIRT().fit(np.digitize(hidden, [-1, 1]), y)
    found = {}
    for effects in (False, True):
        fit = fit_traits(one.sample(), cells, one.item_models_, effects)
        found[effects] = traits_fit(fit.parameters, cells, one.item_models_, one.training_rows(""))
    # Twice 20 shares and 45 pairs, less 30 item parameters, 2 separations and a correlation.
    assert found[False]["df"] == 97 and found[False]["p_value"] < 1e-4
    assert found[True]["df"] == 97 - 8 and found[True]["p_value"] > 0.01


def test_a_shared_residual_costs_one_degree_and_takes_up_its_misfit(bfi):
    plain = sw.QMatrixModel({"n": list(bfi.filter(like="N"))}).fit(bfi)
    shared = plain.refit(shared_residuals=[("N1", "N2")])
    change = plain.fit_indices() - shared.fit_indices()
    assert change["df"] == 1
    assert change["chi_square"] == pytest.approx(plain.compare(shared).chi_square, 0.3)


def test_pairs_that_nobody_answered_are_left_out(bfi):
    table = bfi.filter(like="N").copy()
    table.iloc[::2, 0] = table.iloc[1::2, 1] = np.nan
    found = sw.IRT().fit(table).fit_indices()
    assert found["df"] == 4 and found.notna().all()


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:These items are too few")
@pytest.mark.parametrize("n_items", [1, 2, 3])
def test_too_few_items_have_no_test(bfi, n_items):
    model = sw.IRT().fit(bfi.filter(like="N").iloc[:, :n_items])
    assert np.isnan(model.fit_indices()["chi_square"]) and "as many param" in model.fit_note()


@pytest.mark.parametrize(
    ("limit", "words"), [("MOST_MOMENTS", "the limit is 20"), ("MOST_GAP_WORK", "patterns")]
)
def test_beyond_a_limit_there_is_only_srmr(bfi, monkeypatch, limit, words):
    monkeypatch.setattr(limited_information, limit, 20)
    model = sw.IRT().fit(bfi.filter(like="N"))
    assert model.fit_indices()[list(INDICES)].dropna().index.tolist() == ["srmr"]
    assert words in model.fit_note()


def test_a_file_keeps_the_test_or_says_that_it_lacks_it(bfi, monkeypatch, tmp_path):
    table, path = bfi.filter(like="N"), tmp_path / "model.sirt"
    for model in (sw.IRT(), sw.QMatrixModel({"n": list(table)})):
        with monkeypatch.context() as patch:
            patch.setattr(limited_information, "CHEAP_MOMENTS", 20)
            model.fit(table).save(path)
            assert "needs people's answers" in sw.load(path).fit_note()
        model.save(path)
        pd.testing.assert_series_equal(sw.load(path).fit_indices(), model.fit_indices())
        assert "is C2" in sw.load(path).fit_note()


def test_a_refit_forgets_the_last_test(bfi):
    model = sw.IRT().fit(bfi.filter(like="N"))
    assert model.fit_indices()["df"] == 5
    assert model.fit(bfi.filter(regex="N[1-4]")).fit_indices()["df"] == 2
