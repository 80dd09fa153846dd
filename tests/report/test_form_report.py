"""The report on a short form of several scales, and its tables."""

import html
import re

import pandas as pd
import pytest

import sirt_widgets as sw

SURVEY = sw.datasets.load("bfi").take(slice(400))
SCALES = {"<b>warm": ["A1", "A2", "A3", "A4", "A5"], "tense": ["N1", "N2", "N3", "N4", "N5"]}


def text_of(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


@pytest.fixture(scope="module")
def found():
    return sw.shorten(SURVEY, subscales=SCALES, holdout=0.25)


def test_with_no_outcome_it_has_the_forms_own_figures(found):
    form = found.form(6)
    page = sw.report(form, fairness="gender")
    text, row = text_of(page), form.scales().iloc[0]
    for name in ("alpha", "omega", "r", "r_corrected", "r_rest"):
        assert (
            "{:.2f} ({:.2f} to {:.2f})".format(*row[[name, f"{name}_low", f"{name}_high"]]) in text
        )
    assert f"{form.fit_indices()['cfi']['short']:.3f}" in text
    assert f"{form.score_table('tense')['long_sum'].iloc[3]:.1f}" in text
    assert "The same on 100 people who were kept out" in text
    assert "<h2>Fairness" in page
    assert "AUC" not in text and "<b>warm" not in page


def test_a_scale_that_falls_short_is_named_and_a_holdout_stays_shut_on_request(found):
    page = sw.report(SURVEY, form=found.form(items=["A1", "N1", "N2", "N3", "N4"]), holdout=False)
    text = text_of(page)
    assert "finding caution" in page and "correlate at 0.9: <b>warm." in text
    assert "still to be tested" in text and "The same on" not in text
    with pytest.raises(ValueError, match="lacks"):
        sw.report(sw.datasets.load("lsat7"), form=found.form())


def test_with_an_outcome_the_scales_stand_beside_the_sheet():
    X = SURVEY.responses[[item for own in SCALES.values() for item in own]]
    model = sw.SupervisedIRT().fit(X, SURVEY.background["gender"] == "Female")
    form = sw.shorten(model, subscales=SCALES).form(6)
    text = text_of(sw.report(model, form=form, evaluation=False, curves=[]))
    for part in ("correlation with the outcome", "From sums to scores", "Scoring sheet", "Levy"):
        assert part in text


def test_its_tables_go_to_a_spreadsheet(found, tmp_path):
    [file] = sw.export_tables(found.form(6), tmp_path / "form.xlsx")
    sheets = pd.read_excel(file, None, engine="openpyxl")
    assert list(sheets) == ["keys", "scales", "correlations", "fit_indices", "score_table"]
    assert sheets["scales"]["r"].tolist() == pytest.approx(found.form(6).scales()["r"].tolist())


def test_questions_in_no_scale_are_not_counted_as_left_out():
    survey = sw.datasets.load("bfi").responses.head(300)
    scales = {trait: [f"{trait}{n}" for n in range(1, 6)] for trait in "NA"}
    form = sw.shorten(sw.read_survey(survey), subscales=scales, progress=False).form(6)
    page = sw.report(form)
    assert "keeps 6 of 10 questions" in page and "questionnaire of 10 questions" in page
    assert all(form.score_table(name)["trait"].is_monotonic_increasing for name in scales)
