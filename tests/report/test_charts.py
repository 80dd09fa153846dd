"""A chart is the same in a report as in matplotlib."""

import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from fitted_models import AWKWARD
from sirt_widgets.kit.charts import Axis, Chart, Panel, Row
from sirt_widgets.kit.figures import png
from sirt_widgets.kit.marks import Area, Bars, Dots, Line, Rule, Whiskers, Words
from sirt_widgets.kit.paper_charts import on_paper
from sirt_widgets.reports.charts import chart_html


def alone(marks, x, y):
    return Chart("", [[Panel(marks, x, y)]], (5, 3))


def parsed(chart):
    return ElementTree.fromstring(f"<div>{chart_html(chart)}</div>")


def percents(elements, *names):
    return np.array([[float(each.get(name).rstrip("%")) for name in names] for each in elements])


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_dots_and_ticks_lie_where_matplotlib_puts_them(seed, log):
    random = np.random.default_rng(seed)
    x, y = random.lognormal(3, 1.5, 9), random.normal(size=9) * 10.0 ** random.integers(-3, 5)
    chart = alone([Dots(x, y)], Axis(log=log), Axis())
    (axes,), page = on_paper(chart).axes, parsed(chart)
    inside = axes.transData + axes.transAxes.inverted()
    expected = [0, 100] + [100, -100] * inside.transform(np.column_stack([x, y]))
    assert percents(page.iter("circle"), "cx", "cy") == pytest.approx(expected, abs=0.01)
    assert expected.min() > 0 and expected.max() < 100

    below = [text for text in page.iter("text") if text.get("dy")]
    assert [text.text for text in below] == [label.get_text() for label in axes.get_xticklabels()]
    said = [[float(text.text.replace(",", "").replace("−", "-")), 0] for text in below]
    assert len(said) > 1
    assert percents(below, "x")[:, 0] == pytest.approx(100 * inside.transform(said)[:, 0], abs=0.01)


def test_bars_start_at_zero_and_gaps_stay_gaps():
    marks = [Bars([2, -1, np.nan], range(3)), Line([0, 1, None, 2, 3], [0, 0, 0, 1, 1])]
    page = parsed(alone(marks, Axis("", -1, 3), Axis.of_rows(map(Row, "abc"))))
    assert percents(page.iter("rect"), "x", "width").tolist() == [[25, 50], [0, 25]]
    (path,) = page.iter("path")
    assert re.findall("[A-Z]", path.get("d")) == list("MLML")


def test_a_chart_of_nothing_known_can_be_drawn():
    gaps = [np.nan, None]
    marks = [Dots(gaps, 1), Area([0, 1], [gaps, gaps]), Whiskers([gaps, gaps], 1), Rule(y=None)]
    chart = alone(marks, Axis(low=5), Axis(percent=True))
    assert "nan" not in chart_html(chart) and png(on_paper(chart))


def test_every_text_stays_text():
    marks = [Words(0, 0, text=AWKWARD), Line(label=AWKWARD)]
    x, y = Axis(AWKWARD, ticks={0: AWKWARD}), Axis.of_rows([Row(AWKWARD, note=AWKWARD)])
    page = parsed(Chart(AWKWARD, [[Panel(marks, x, y, AWKWARD)]], (5, 3), note=AWKWARD))
    assert list(page.itertext()) == [AWKWARD] * 9


def test_ticks_follow_the_ends_that_a_user_sets():
    (axes,) = on_paper(alone([Line([0, 1], [0, 1])], Axis(percent=True), Axis())).axes
    axes.set_xlim(2, 2.3)
    assert [label.get_text() for label in axes.get_xticklabels()][:2] == ["200%", "205%"]


def test_a_report_does_not_wait_for_matplotlib():
    code = "import sys, sirt_widgets as sw; sw.report; assert 'matplotlib' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
