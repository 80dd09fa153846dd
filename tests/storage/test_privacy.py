"""People's answers don't leave by default: not in a file, a report, a page or a picture."""

import json
import re
import warnings
import zipfile
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

import sirt_widgets as sw
from exported_state import exported_state
from saved_models import fitted
from sirt_core.bq.data.responses import prepare
from sirt_core.irt.estimators import pooled
from sirt_core.storage.disclosure import FEWEST_PEOPLE
from sirt_widgets.kit.widget import Widget

LABEL, SET_ASIDE = "zebra", "quokka"
ITEMS = ["q1", "q2", "q3", "q4", "q5"]
Q = {"skill": ITEMS}


@cache
def export():
    """Answers among an ID, an address and free text, under row labels."""
    survey = sw.simulate(120, 5, "graded", n_answers=3, separation=1.5).survey
    people = range(len(survey))
    return survey.responses.assign(
        quit=survey.classes,
        id=[f"{SET_ASIDE}-{k}" for k in people],
        email=[f"{SET_ASIDE}{k}@example.org" for k in people],
        comment=[f"My {SET_ASIDE} remark, number {k}" if k % 30 == 0 else "" for k in people],
    ).set_axis([f"{LABEL}-{k}" for k in people])


@cache
def survey():
    return sw.read_survey(export(), outcome="quit")


@cache
def model():
    return sw.SupervisedIRT().fit(survey())


@cache
def panel():
    table = sw.simulate_panel(fitted("growth_given"), 40, 3).panel
    return table.assign(person=[f"{LABEL}-{k}" for k in table["person"]], comment=SET_ASIDE)


def growth():
    return sw.GrowthModel(fitted("growth_given").q).fit(panel(), "action")


def markers_in(text):
    return set(re.findall(f"{LABEL}|{SET_ASIDE}", text.lower()))


MODELS = {
    "irt": lambda: sw.IRT().fit(survey()),
    "irt of a table": lambda: sw.IRT().fit(export()),
    "rasch": lambda: sw.IRT("rasch").fit(survey()),
    "gpcm": lambda: sw.IRT("gpcm").fit(survey()),
    "nominal": lambda: sw.SupervisedIRT("nominal").fit(survey()),
    "anchored": lambda: sw.IRT().fit(
        survey(), fixed=model().item_parameters().head(2).drop(columns="direct_effect")
    ),
    "groups": lambda: sw.IRT().fit(survey(), group=np.arange(120) % 2, free=["q1"]),
    "scorecard": model,
    "likelihood ratio": lambda: sw.SupervisedIRT(rule="likelihood_ratio").fit(survey()),
    "q-matrix": lambda: sw.QMatrixModel(Q).fit(export()),
    "mastery": lambda: sw.MasteryModel(Q).fit(export().assign(**export()[ITEMS].clip(0, 1))),
    "regression": lambda: sw.bq_regression(export(), export(), {"q1": ["q2", "q3"]}),
    "growth": growth,
}


@pytest.mark.parametrize("kind", MODELS)
def test_a_saved_model_holds_no_person(kind, tmp_path):
    path, saved = tmp_path / "model.sirt", MODELS[kind]()
    saved.save(path)
    assert not markers_in(path.read_text("latin-1"))
    with zipfile.ZipFile(path) as archive:
        shapes = re.findall(r'"shape":\[(.*?)\]', archive.read("model.json").decode())
    assert shapes and not any("120" in shape.split(",") for shape in shapes)

    saved.save(path, include_people=True)
    expected = set() if kind in ("regression", "growth", "groups") else {LABEL}
    assert markers_in(path.read_text("latin-1")) == expected


def test_background_never_leaves_and_a_model_by_group_holds_only_its_labels(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "model.sirt"
    sex, school = (rng.choice(each, 120) for each in (["Female", "Male"], [SET_ASIDE, "Other"]))
    data = sw.read_survey(export().assign(sex=sex, school=school), outcome="quit")
    assert {"sex", "school"} <= set(data.background)
    for each in (sw.IRT(), sw.SupervisedIRT(), sw.QMatrixModel(Q)):
        each.fit(data).save(path, include_people=True)
        assert markers_in(path.read_text("latin-1")) == {LABEL}
        assert b"Female" not in path.read_bytes()

    by_sex = sw.IRT().fit(data, group="sex")
    by_sex.save(path, include_people=True)
    loaded = sw.load(path)
    assert loaded.groups_ == ("Female", "Male")
    assert loaded.survey_ is None and loaded.row_groups_ is None
    people = loaded.counts_.expected.sum(axis=2)
    assert people[people > 0].min() >= FEWEST_PEOPLE


def test_a_table_of_people_is_refused_unless_they_were_asked_for(tmp_path):
    class Careless(sw.IRT):
        def _saved(self, with_people):
            return super()._saved(True)

    with pytest.raises(ValueError, match="no part of the format"):
        Careless().fit(survey()).save(tmp_path / "model.sirt")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("weights", [(1, 1), (50, *[1] * 7)])
def test_a_group_of_a_few_leaves_only_when_asked(weights, tmp_path):
    groups, everyone = np.arange(120) < len(weights), np.r_[weights, np.ones(120 - len(weights))]
    with warnings.catch_warnings(action="ignore"):
        small = sw.IRT().fit(survey(), sample_weight=everyone, group=groups)
    with pytest.raises(ValueError, match="so few people"):
        small.save(tmp_path / "model.sirt")
    small.save(tmp_path / "model.sirt", include_people=True)
    with pytest.raises(ValueError, match="so few people"):
        sw.load(tmp_path / "model.sirt").save(tmp_path / "again.sirt")


def test_columns_outside_q_stay_out_even_with_people(tmp_path):
    table = export()[ITEMS].assign(salary=np.arange(120.0) * 1000)
    sw.QMatrixModel(Q).fit(prepare(table)).save(tmp_path / "model.sirt", include_people=True)
    assert sw.load(tmp_path / "model.sirt").responses_.everyone.shape == (120, len(ITEMS))


@pytest.mark.parametrize("kind", ["neighbors_ks", "from_paper"])
def test_a_neighbor_rule_asks_before_it_is_saved(kind, tmp_path):
    with pytest.raises(ValueError, match=r"predicts by neighbors.*include_people=True"):
        fitted(kind).save(tmp_path / "model.sirt")
    assert not list(tmp_path.iterdir())


@cache
def long_test():
    """A model, and the answers of the person with the highest trait."""
    data = sw.simulate(200, 120, seed=1).survey
    long = sw.IRT().fit(data)
    return long, long.encode(data)[0][long.trait_scores(data)["trait"].argmax()]


def test_counts_along_the_trait_do_not_spell_out_the_top_scorer(tmp_path):
    long, answers = long_test()

    def best_guess(counts):
        """How many of that person's answers the counts give away, at the best node."""
        table = counts.expected[0][..., counts.expected[0].sum(axis=(0, 1)) > 0]
        shares = table[np.arange(len(answers)), answers] / table.sum(axis=1)
        return (shares > 0.9).mean(axis=0).max()

    long.save(tmp_path / "model.sirt")
    saved = sw.load(tmp_path / "model.sirt").counts_
    assert best_guess(long.counts_) == 1
    assert best_guess(saved) < 0.9
    people = saved.expected[0, 0].sum(axis=0)
    assert people[people > 0].min() >= FEWEST_PEOPLE
    np.testing.assert_allclose(saved.expected.sum(axis=3), long.counts_.expected.sum(axis=3))
    np.testing.assert_array_equal(pooled(saved).expected, saved.expected)


def test_a_report_and_its_tables_hold_no_person(tmp_path):
    evaluation = sw.evaluate(model(), methods="sum_score", progress=False)
    shortening = sw.shorten(model(), progress=False)
    page = sw.report(model(), evaluation=evaluation, shortening=shortening, curves="q3")
    assert "<figure>" in page and "q3" in page and "base64" not in page
    assert not markers_in(page)
    files = sw.export_tables([survey(), model(), evaluation, shortening], tmp_path / "all.csv")
    assert not markers_in("".join(path.read_text() for path in files))
    assert all(len(pd.read_csv(path)) != len(survey()) for path in files)


WIDGETS = [
    name
    for name in sw.__all__
    if isinstance(getattr(sw, name), type) and issubclass(getattr(sw, name), Widget)
]
# Any other widget is given the model.
MAKERS = {
    "CodebookEditor": lambda: sw.CodebookEditor(export(), "quit", column="comment"),
    "ExamReview": lambda: sw.ExamReview(export()),
    "FairnessExplorer": lambda: sw.FairnessExplorer(export(), np.arange(120) % 2),
    "QMatrixEditor": lambda: sw.QMatrixEditor(export(), Q),
    "ShortFormPicker": lambda: sw.ShortFormPicker(survey(), {"all": ITEMS}),
    "StudyPlanner": lambda: sw.StudyPlanner(model(), sizes=[60, 120], n_runs=2),
    "SweepLab": lambda: sw.SweepLab(export()[ITEMS]),
    "TrajectoryViewer": lambda: sw.TrajectoryViewer(growth(), panel()),
    "workbench": lambda: sw.explore(model()),
    "short form": lambda: sw.InformativenessRanking(model(), mode="short_form"),
    "inspector of neighbors": lambda: sw.NeighborInspector(
        sw.SupervisedIRT(rule="neighbors_ks", k=7).fit(survey()), export(), row=3
    ),
}


@pytest.mark.parametrize("name", dict.fromkeys([*WIDGETS, *MAKERS]))
def test_no_widget_exports_or_pictures_a_person(name):
    widget = MAKERS[name]() if name in MAKERS else getattr(sw, name)(model())
    picture = widget.wait()._picture()
    words = [text.get_text() for text in picture.findobj(Text)]
    assert any(words)
    assert not markers_in(" ".join([widget.to_html(), repr(widget), *words]))
    assert SET_ASIDE not in markers_in(widget.to_html(include_people=True))
    widget.close()


def readable(counts, n_items):
    """At any node above the positive class's mean, how many of the first items read as 0."""
    table = counts.expected[1, :n_items][..., counts.nodes[1] > counts.nodes[1].mean() + 0.5]
    return (table[:, 0] > table.sum(axis=1) / 2).sum(axis=0).max()


@pytest.mark.parametrize("way", ["frequency", "sampling", "repeated rows", "skipped by others"])
def test_counts_give_no_one_away_whatever_their_weight(way, tmp_path):
    data = sw.simulate(150, 40, "graded", separation=1.0, seed=2).survey
    order = sw.IRT().fit(data).trait_scores(data)["trait"].to_numpy().argsort()[::-1]
    top = order[data.classes[order] == 1]
    # The highest scorer, who alone gives the lowest answer to the first three items.
    answers = data.answers.copy()
    answers[top[0]] = [0] * 3 + [4] * 37
    answers[top[1:40], :3] = answers[top[1:40], :3].clip(1)
    data = replace(data, answers=answers)
    if way == "repeated rows":
        rows = np.r_[np.arange(150), [top[0]] * 9]
        data = replace(data.take(rows), persons=rows, index=pd.RangeIndex(len(rows)))
    elif way == "skipped by others":
        answers[top[1:12], :3] = -1
    else:
        weights = np.where(np.arange(150) == top[0], 1000.0, 200.0)
        data = replace(data, weights=weights, weight_kind=way)
    whole = sw.SupervisedIRT().fit(data)
    whole.save(tmp_path / "model.sirt")
    saved = sw.load(tmp_path / "model.sirt").counts_
    assert readable(whole.counts_, 3) == 3
    assert readable(saved, 3) == 0
    np.testing.assert_allclose(saved.expected.sum(3), whole.counts_.expected.sum(3), rtol=1e-5)


@cache
def with_a_class_of(size, weights=None):
    data = sw.simulate(80, 6, "graded", separation=1.0).survey
    classes = (np.arange(80) < size).astype(np.int8)
    weights = weights and np.r_[weights, np.ones(80 - size)]
    data = replace(data, classes=classes, weights=weights, weight_kind="sampling")
    with warnings.catch_warnings(action="ignore"):
        return sw.SupervisedIRT().fit(data)


@pytest.mark.parametrize("few", [(2,), (4, (1, 2, 3, 4)), (8, (50, *[1] * 7))])
def test_a_class_of_a_few_leaves_only_when_asked(few, tmp_path):
    small = with_a_class_of(*few)
    ranking = sw.InformativenessRanking(small).wait()
    with pytest.raises(ValueError, match=r"so few people.*include_people=True"):
        small.save(tmp_path / "model.sirt")
    with pytest.raises(ValueError, match=r"so few people.*include_people=True"):
        ranking.to_html(tmp_path / "page.html")
    with pytest.raises(ValueError, match="so few people"):
        sw.report(small, tmp_path / "report.html", evaluation=False, shortening=False)
    assert not list(tmp_path.iterdir())
    assert "image/png" not in ranking._repr_mimebundle_()[0]
    assert "_rows" in ranking.keys and "_rows" not in ranking.get_state()

    small.save(tmp_path / "model.sirt", include_people=True)
    assert sw.load(tmp_path / "model.sirt").answer_shares().equals(small.answer_shares())
    assert exported_state(ranking, include_people=True)["_rows"]


def test_a_class_of_three_is_saved(tmp_path):
    with_a_class_of(3).save(tmp_path / "model.sirt")
    assert sw.load(tmp_path / "model.sirt").class_shares_[1] == pytest.approx(3 / 80)


def test_an_executed_notebook_holds_no_person():
    cells = [
        "import dataclasses, pandas as pd, sirt_widgets as sw",
        f"labels = pd.Index([{LABEL[:2]!r} + f'{LABEL[2:]}-{{k}}' for k in range(80)])",
        "survey = dataclasses.replace(sw.simulate(80, 5, separation=1.0).survey, index=labels)",
        "bench = sw.explore(survey)",
        "page = bench.to_html()",
        "inspector = sw.NeighborInspector(bench.model).wait()\ninspector.row = 3\ninspector",
        "growth = sw.GrowthModel.from_parameters([[1.0]], 0.5)",
        "panel = sw.simulate_panel(growth, 80, 1).panel.assign(person=labels)",
        "viewer = sw.TrajectoryViewer(growth, panel)\nviewer.step(1)\nviewer",
    ]
    notebook = new_notebook(cells=[new_code_cell(cell) for cell in cells])
    NotebookClient(notebook, kernel_name="python3").execute()
    stored = json.dumps(notebook)
    assert "neighbor-inspector" in json.dumps(notebook.metadata.widgets)
    assert not markers_in(stored)


def test_one_heavy_person_or_a_label_of_one_stops_the_other_models(tmp_path):
    weights = np.r_[5000, np.ones(119)]
    heavy = sw.QMatrixModel(Q, item_model="normal")
    rare = panel().assign(site=np.where(panel()["person"] == f"{LABEL}-1", "North", "South"))
    with warnings.catch_warnings(action="ignore"):
        heavy.fit(export()[ITEMS], sample_weight=weights)
    for each in (heavy, sw.GrowthModel(fitted("growth_given").q).fit(rare, background="site")):
        with pytest.raises(ValueError, match="so few people"):
            each.save(tmp_path / "model.sirt")
        with pytest.raises(ValueError, match="so few people"):
            sw.export_tables(each, tmp_path / "tables.xlsx")
    assert not list(tmp_path.iterdir())
