from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sirt_widgets as sw
from shared_files import shared_data
from sirt_core.fairness import accuracy_by_group, total_distributions
from sirt_core.irt.estimation import refits
from two_groups import two_groups

NUMBERS = ["statistic", "effect", "effect_low", "effect_high"]


@cache
def example():
    table, effects = two_groups(people=1500, items=7, shifted=2, shift=0.8, answers=3)
    return table, effects, sw.dif(table, "group")


@pytest.mark.parametrize("case", ["tied", "binary", "graded", "three"])
def test_statistics_meet_r_mirt(case):
    expected = pd.read_csv(Path(__file__).with_name("mirt_dif.csv")).query("case == @case")
    if case in ("tied", "binary"):
        table = shared_data("msatb")
        group = table.pop("gender")
        anchors = table.columns[0 if case == "tied" else 12 :]
    else:
        people = shared_data("bfi2")
        table = people[[f"i{number}" for number in range(1, 37, 5)]]
        group = people["Gender"] if case == "graded" else pd.cut(people["Age"], [0, 18, 21, 100])
        anchors = table.columns[:3]
    found = sw.dif(table, group, anchors).items.loc[expected["item"]]
    assert found["df"].tolist() == expected["df"].tolist()
    np.testing.assert_allclose(found["statistic"], expected["statistic"], rtol=0.01)


def test_item_49_leads_and_is_flagged_alone():
    result = sw.dif(sw.read_survey(shared_data("msatb")), group="gender")
    assert result.flagged == ["Item49"] == [result.items["statistic"].idxmax()]
    assert result.items.loc["Item49", "statistic"] == pytest.approx(14.43, abs=0.01)
    assert "Flagged: Item49." in repr(result)
    assert "Item49" in result._repr_html_()


def test_one_way_dif_does_not_spoil_the_anchors():
    flagged, covered, gaps = [], [], []
    for seed in range(100, 108):
        table, effects = two_groups(people=1000, items=12, shifted=4, seed=seed)
        result = sw.dif(table, "group")
        items = result.items
        flagged.append(items["flagged"])
        covered.append((items["effect_low"] <= effects) & (effects <= items["effect_high"]))
        gaps.append(result.groups[["mean", "naive_mean", "mean_margin"]].iloc[1])
    flagged = np.array(flagged)
    assert flagged[:, :4].mean() > 0.8
    assert flagged[:, 4:].mean() < 0.05
    assert np.mean(covered) > 0.88
    anchored, naive, margin = np.mean(gaps, axis=0)
    # Known traits would give 1.96 * sqrt(2 / 1000) = 0.088.
    assert 0.09 < margin < 0.14
    assert anchored == pytest.approx(-0.5, abs=0.06)
    assert naive < -0.62


def test_a_huge_sample_flags_by_size():
    table, _ = two_groups(people=20_000, items=6, shifted=1, shift=0.12)
    result = sw.dif(table, "group")
    assert result.items.loc["q1", "p_adjusted"] < 0.01
    assert result.flagged == []
    assert "q1" in sw.dif(table, "group", min_size=0).flagged


def test_stand_ins_give_the_statistics_of_everyone(monkeypatch):
    table, _ = two_groups(people=6000, items=8, shifted=2, shift=0.3, answers=4)
    table["q8"] = table["q8"].where(table.index % 60 == 0)
    anchors = ["q4", "q5", "q6", "q7"]
    exact = sw.dif(table, "group", anchors).items
    monkeypatch.setattr(refits, "MOST_ANSWERS", 8000)
    found = sw.dif(table, "group", anchors).items
    assert not found["statistic"].equals(exact["statistic"])
    np.testing.assert_allclose(found["statistic"], exact["statistic"], rtol=0.01, atol=0.02)
    np.testing.assert_allclose(found["effect"], exact["effect"], atol=0.001)


def test_other_anchors_give_what_a_fresh_call_gives():
    table, _, result = example()
    again = result.with_anchors(["q3"]).with_anchors(["q4", "q5"])
    pd.testing.assert_frame_equal(again.items, sw.dif(table, "group", ["q5", "q4"]).items)
    alone = result.with_anchors("q3")
    assert alone.items.loc["q3", NUMBERS].isna().all()
    assert "only anchor" in alone.notes[0]
    assert "Some anchors are flagged" in result.with_anchors(["q1", "q3", "q4"]).notes[0]


def test_effects_are_in_the_points_of_the_scale_whichever_way_it_runs():
    table, effects, result = example()
    np.testing.assert_allclose(result.items["effect"], effects, atol=0.07)
    turned = sw.dif(table.assign(q1=2 - table["q1"], q2=2 * table["q2"]), "group")
    factors = np.array([-1, 2, 1, 1, 1, 1, 1])
    np.testing.assert_allclose(turned.items["effect"], result.items["effect"] * factors, atol=1e-3)
    total = result.items["effect"].iloc[:2] @ [1, 2]
    assert turned.groups["total_effect"].iloc[1] == pytest.approx(total, abs=2e-3)
    swapped = sw.dif(table, "group", result.anchors, reference="b")
    np.testing.assert_allclose(swapped.items["statistic"], result.items["statistic"], atol=0.02)
    assert (swapped.items["effect"].iloc[:2] > 0.15).all()


def test_the_group_that_differs_is_named():
    table, _ = two_groups(people=700, items=6, shifted=1, shift=1, groups="abc")
    result = sw.dif(table, "group")
    assert result.flagged == ["q1"]
    assert result.items.loc["q1", ["group", "df"]].tolist() == ["c", 4]
    assert abs(result.effects.loc[("q1", "b"), "effect"]) < 0.06


def test_each_scale_has_its_own_gap():
    first, _ = two_groups(people=800, items=5, shifted=1, shift=1, gap=1)
    second, _ = two_groups(people=800, items=5, shifted=0, gap=-1, seed=1)
    second = second.drop(columns="group").add_prefix("other_")
    q = {"one": [*first.columns[:5]], "two": [*second.columns, "q5"]}
    result = sw.dif(first.join(second), "group", q=q)
    assert result.flagged == ["q1"]
    assert result.untested == {"q5": "q gives several scales"}
    np.testing.assert_allclose(result.groups["mean"], [0, -1, 0, 1], atol=0.25)


def test_weights():
    table, _ = two_groups(people=300, items=5, shifted=1)
    counts = np.random.default_rng(0).integers(0, 4, len(table))
    repeated = sw.dif(table.loc[table.index.repeat(counts)].reset_index(drop=True), "group")
    counted = sw.dif(table, "group", sample_weight=counts, weight_kind="frequency")
    np.testing.assert_allclose(counted.items[NUMBERS], repeated.items[NUMBERS], atol=0.01)
    # Weighing a whole group up tells nothing new about it.
    oversampled = sw.dif(table, "group", sample_weight=np.repeat([1, 20], 300))
    plain = sw.dif(table, "group")
    np.testing.assert_allclose(oversampled.items[NUMBERS], plain.items[NUMBERS], atol=0.01)
    uneven = sw.dif(table, "group", repeated.anchors, sample_weight=counts)
    assert (uneven.items["statistic"] < repeated.items["statistic"] / 1.5).all()


def test_what_is_left_out_is_said():
    table, _ = two_groups(people=60, items=6, answers=4)
    table.loc[:3, "group"], table.loc[4:5, "group"] = "tiny", None
    table["q5"] = table["q5"].where(table["group"] == "a")
    table.loc[table["group"] == "b", "q6"] = table["q6"].clip(1, 2)
    table["pet"] = np.resize(["cat", "dog", "fish"], len(table))
    result = sw.dif(table, "group")
    assert result.left_out == {"tiny": 4}
    assert result.untested == {
        "q5": "fewer than 20 people of some group answered",
        "pet": "the answers have no order",
    }
    assert "no group: 2 rows" in result.notes[0]
    assert "tiny" in repr(result)
    assert "tiny" not in " ".join(result.notes)
    assert np.isfinite(result.items.drop(["q5", "pet"])[NUMBERS]).all(axis=None)
    with pytest.raises(ValueError, match="'pet' can't be an anchor, since the answers"):
        result.with_anchors(["pet"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"group": "sex"}, "no column 'sex'"),
        ({"group": ["a"] * 2990 + ["b"] * 10}, "at least 30 people, but 'a' has 2,990 and 'b' has"),
        ({"group": [None] * 3000}, "nobody has a group"),
        ({"group": "group", "anchors": ["q99"]}, "no item 'q99'"),
        ({"group": "group", "reference": "c"}, "reference must be one of 'a' and 'b'"),
        ({"group": "group", "q": {"short": ["q1", "q2"]}}, "a scale of at least 3 items"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(ValueError, match=message):
        sw.dif(example()[0], **arguments)


def test_totals_agree_with_the_people():
    table, effects, result = example()
    (scale,) = result.by_scale.values()
    totals, (now, without) = total_distributions(scale, result.items["flagged"].to_numpy())
    observed = table.drop(columns="group").sum(axis=1)
    for shares, group in zip(now, "ab", strict=True):
        own = observed[table["group"] == group]
        np.testing.assert_allclose(shares.cumsum(), [(own <= t).mean() for t in totals], atol=0.025)
    moved = (now - without) @ totals
    np.testing.assert_allclose(moved, result.groups["total_effect"], atol=1e-3)
    assert moved[1] == pytest.approx(effects.sum(), abs=0.1)


@pytest.mark.parametrize("direction", [1, -1])
def test_accuracy_by_group(direction):
    table, _ = two_groups(people=300, items=6, answers=3)
    group, total = table.pop("group"), table.sum(axis=1)
    outcome = direction * (total - 5 + np.random.default_rng(0).normal(0, 2, len(table))) > 0
    result = sw.dif(sw.read_survey(table.assign(y=outcome * 1), outcome="y"), group)
    found = accuracy_by_group(result.compared, *result.by_scale.values(), 6)
    is_right = ((total >= 6) == (direction > 0)) == outcome
    expected = is_right.groupby([group, outcome]).mean().unstack()
    np.testing.assert_allclose(found[["specificity", "sensitivity"]], expected)
    np.testing.assert_allclose(found["observed"], outcome.groupby(group).mean())
    assert found["predicted"].mean() == pytest.approx(outcome.mean(), abs=1e-4)


def test_a_short_form_leaves_flagged_items_out():
    table, _, result = example()
    items = table.drop(columns="group").iloc[:200]
    outcome = items["q1"] + np.random.default_rng(0).normal(size=200) > 1
    shortening = sw.shorten(items, outcome, drop=result.flagged, progress=False)
    assert result.flagged == ["q1", "q2"]
    assert not {"q1", "q2"} & set(shortening.form(5).items)


def test_true_and_false_with_gaps_are_groups():
    table, _ = two_groups(people=100, items=4)
    group = table.pop("group").map({"a": False, "b": True}).mask(table.index < 5)
    assert sw.dif(table, group).groups["people"].droplevel("scale").to_dict() == {
        False: 95,
        True: 100,
    }


def test_an_anchor_that_only_the_likelihood_ratio_rejects_is_freed():
    table, _ = two_groups(people=40, items=6, shifted=0)
    table["q1"] = table["q1"].where(table["group"] == "a", 0)
    result = sw.dif(table, "group")
    assert result.flagged == ["q1"]
    assert "q1" not in result.anchors


def test_the_notes_say_which_way_a_half_reversed_scale_points():
    survey = sw.datasets.load("bfi").select(["C2", "C3", "C4", "C5"])
    notes = " ".join(sw.dif(survey, "gender").notes)
    assert "goes with low answers to C2 and C3" in notes


def test_each_scale_counts_those_who_answered_it():
    survey = sw.datasets.load("bfi")
    q = {trait: [f"{trait}{n}" for n in range(1, 6)] for trait in "NC"}
    table = survey.responses[[*q["N"], *q["C"]]].iloc[:400].copy()
    table.iloc[:100, :5] = np.nan
    people = sw.dif(table, np.arange(400) % 2, q=q).groups["people"]
    assert people.tolist() == [150, 150, 200, 200]
