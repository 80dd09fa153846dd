import json
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.text import Text

import sirt_widgets as sw
from sirt_widgets.findings import findings
from sirt_widgets.kit.models import wording_of
from sirt_widgets.kit.paper_charts import on_paper
from sirt_widgets.kit.wording import stems_last
from sirt_widgets.ranking.figure import ranking_chart

BOTHERED = "Over the last 2 weeks, how often have you been bothered by the following problems:"
TRUST = "How much would you say you trust each of the following?"
ROWS = ["feeling down?", "feeling tired?", "poor appetite?", "moving slowly? Or the opposite?"]


def shown(texts):
    return list(stems_last(dict(enumerate(texts))).values())


@pytest.mark.parametrize(
    "stem",
    [
        BOTHERED,
        "Over the last 2 weeks, how often have you been bothered by",
        "Thinking of the U.S. Congress in the last year, rate this. Be frank.",
        "Because of a physical, mental, or emotional condition,",
    ],
)
def test_a_block_is_cut_at_one_place_though_some_rows_start_alike(stem):
    assert shown([f"{stem} {row}" for row in ROWS]) == [f"{row} ({stem})" for row in ROWS]


def test_each_block_has_its_own_stem_and_other_items_stay():
    able = "Over the last 2 weeks, how often have you been able to do these things:"
    blocks = {BOTHERED: ROWS, able: ["work", "rest"], TRUST: ["The police", "The news media"]}
    pairs = [(stem, row) for stem, rows in blocks.items() for row in rows]
    texts = [f"{stem} {row}" for stem, row in pairs]
    assert shown([*texts, "Age"]) == [*(f"{row} ({stem})" for stem, row in pairs), "Age"]


def test_a_stem_with_no_spaces():
    stem = "過去二週間に次のような問題にどのくらい頻繁に悩まされていますかお答えください\uff1a"
    assert shown([f"{stem}食欲", f"{stem}睡眠"]) == [f"食欲 ({stem})", f"睡眠 ({stem})"]


@pytest.mark.parametrize(
    "texts",
    [
        ["I am the life of the party", "I am the last to leave"],
        [f"{BOTHERED} feeling down?"] * 2,
        [f"{BOTHERED} feeling down.", f"{BOTHERED} feeling down..1"],
        [f"{TRUST} Be frank. Thanks", f"{TRUST} Be frank? Thanks"],
        [f"The police ({TRUST} Now)", f"The police ({TRUST} Then)"],
        ["", " "],
    ],
)
def test_what_is_left_alone(texts):
    assert shown(texts) == texts


PHRASES = st.lists(st.sampled_from([BOTHERED, TRUST, "a", "b,", "-", "(c", "d)"]), max_size=5)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(PHRASES.map(" ".join), max_size=8))
def test_no_word_is_lost_and_order_does_not_matter(texts):
    for text, result in zip(texts, shown(texts), strict=True):
        assert all(word in result for word in text.split())
        assert Counter(result) - Counter(text) in (Counter(), Counter("()"))
    assert shown(texts[::-1]) == shown(texts)[::-1]


@pytest.fixture(scope="module")
def model():
    survey = sw.datasets.load("phq9")
    wording = {each.name: f"{BOTHERED} {each.text}" for each in survey.questions}
    return sw.SupervisedIRT().fit(sw.read_survey(survey, wording=wording))


def labels(figure):
    return " | ".join(" ".join(text.get_text().split()) for text in figure.findobj(Text))


@pytest.mark.parametrize(
    "name",
    [
        "InformativenessRanking",
        "ItemCurves",
        "Diagnostics",
        "NeighborInspector",
        "QMatrixEditor",
        "CodebookEditor",
    ],
)
def test_widgets_and_their_figures_put_the_stem_last(model, name):
    widget = getattr(sw, name)(model.survey_ if name.endswith("Editor") else model).wait()
    assert f'"Poor appetite or overeating ({BOTHERED})"' in json.dumps(
        widget.get_state(widget.keys)
    )
    drawn = labels(widget.figure())
    assert "Little interest" in drawn
    assert "| Over the last" not in f"| {drawn}"
    widget.close()


def test_the_reports_chart_and_findings_put_the_stem_last(model):
    figure = on_paper(
        ranking_chart(model.informativeness(), 9, "ks", ("no", "yes"), (), wording_of(model))
    )
    assert "| Poor appetite or overeating (Over" in labels(figure)
    assert "“Over the last" not in repr(findings(model))


@pytest.mark.parametrize("name", ["InformativenessRanking", "Diagnostics"])
def test_tables_keep_the_wording_and_search_finds_all_of_it(model, name):
    widget = getattr(sw, name)(model, search="problems: appetite")
    assert widget.table()["text"].tolist() == [f"{BOTHERED} Poor appetite or overeating"]
    widget.close()


def test_headers_that_are_the_wording():
    names = [f"{BOTHERED} {row}" for row in ROWS]
    editor = sw.QMatrixEditor(q=pd.DataFrame({"mood": 1}, names)).wait()
    assert editor._about["items"][0] == {"name": names[0], "text": f"{ROWS[0]} ({BOTHERED})"}
    assert editor.q.index.tolist() == names


def test_a_question_that_another_goes_on_from_stays_whole_and_no_opening_word_moves():
    asked = "How is the main dish typically cooked?"
    eaten = "How many times a week do you eat"
    texts = [asked, f"{asked} - Other (please specify)", "How old are you?"]
    texts += [f"{eaten} fish?", f"{eaten} meat?"]
    assert list(stems_last(dict(enumerate(texts))).values()) == [
        asked,
        f"Other (please specify) ({asked})",
        "How old are you?",
        f"fish? ({eaten})",
        f"meat? ({eaten})",
    ]
