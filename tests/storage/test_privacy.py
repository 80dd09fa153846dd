"""People's answers don't leave by default: not in a file, a report, a page or a picture."""

import base64
import re
import zipfile
from functools import cache

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import sirt_widgets as sw
from saved_models import fitted
from sirt_core.bq.responses import prepare
from sirt_core.storage.pooling import FEWEST_PEOPLE, pooled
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
    "scorecard": model,
    "likelihood ratio": lambda: sw.SupervisedIRT(rule="likelihood_ratio").fit(survey()),
    "q-matrix": lambda: sw.QMatrixModel(Q).fit(export()),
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
    expected = set() if kind in ("regression", "growth") else {LABEL}
    assert markers_in(path.read_text("latin-1")) == expected


def test_columns_outside_q_stay_out_even_with_people(tmp_path):
    table = export()[ITEMS].assign(salary=np.arange(120.0) * 1000)
    sw.QMatrixModel(Q).fit(prepare(table)).save(tmp_path / "model.sirt", include_people=True)
    assert sw.load(tmp_path / "model.sirt")._live.prepared.everyone.shape == (120, len(ITEMS))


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
    figures = re.findall(r"svg\+xml;base64,([^\"]+)", page)
    assert figures and "q3" in page
    assert not markers_in(page + "".join(base64.b64decode(svg).decode() for svg in figures))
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
    "QMatrixEditor": lambda: sw.QMatrixEditor(export(), Q),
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
