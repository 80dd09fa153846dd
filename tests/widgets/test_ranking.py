import base64
import io

import pandas as pd
import pytest
import traitlets
from matplotlib.image import imread

import sirt_widgets as sw
from fitted_models import awkward, long_worded, phq9


def test_the_table_follows_the_settings():
    model = phq9()
    widget = sw.InformativenessRanking(model, selection="sleep")
    table = widget.table()
    pd.testing.assert_frame_equal(table.drop(columns=["rank", "selected"]), model.informativeness())
    assert table["rank"].tolist() == list(range(1, 10))
    assert table.index[table["selected"]].tolist() == ["sleep"]

    widget.measure = "KL"
    assert widget.table()["kl"].is_monotonic_decreasing
    widget.sort = "questionnaire"
    assert widget.table().index.tolist() == [question.name for question in model.questions_]
    widget.search = "THINGS little"
    assert widget.table().index.tolist() == ["interest"]
    assert eval(widget.code()).settings() == widget.settings()
    assert repr(widget) == "InformativenessRanking(9 items)"


def test_the_figures_bars_are_the_models_and_the_parts_add_up():
    bars, parts = sw.InformativenessRanking(long_worded(430)).figure(top=20).axes
    expected = long_worded(430).informativeness()["ks"].head(20).tolist()
    assert [bar.get_width() for bar in bars.patches] == pytest.approx(expected)
    sums = [
        one.get_width() + other.get_width() for one, other in zip(*parts.containers, strict=True)
    ]
    assert sums == pytest.approx(expected)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("search", ["", "nothing has this"])
def test_the_static_picture_is_small_at_430_items(search):
    data, _ = sw.InformativenessRanking(long_worded(430), search=search)._repr_mimebundle_()
    assert imread(io.BytesIO(base64.b64decode(data["image/png"]))).shape[0] < 600


def test_a_linked_selection_may_hold_an_item_that_was_set_aside():
    ranking, curves = sw.InformativenessRanking(awkward()), sw.ItemCurves(awkward())
    traitlets.link((ranking, "selection"), (curves, "selection"))
    ranking.selection = ["third", "constant"]
    assert curves.focused_item == "constant"


def test_classes_that_are_bare_numbers_are_named_after_the_outcome():
    assert sw.InformativenessRanking(awkward())._outcome["labels"] == ["outcome: 0", "outcome: 1"]
    assert sw.InformativenessRanking(phq9())._outcome["labels"][1] == "Takes medication"


def test_a_model_with_no_outcome_is_explained():
    with pytest.raises(ValueError, match="needs a model with an outcome"):
        sw.InformativenessRanking(sw.IRT().fit(sw.datasets.load("lsat7")))
