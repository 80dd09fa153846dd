import html
import re
from copy import copy
from dataclasses import replace
from functools import cache
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

import sirt_widgets as sw
from fitted_models import AWKWARD
from sirt_widgets.reports import items, study
from sirt_widgets.reports.page import sheet_page

BARE = {"evaluation": False, "shortening": False, "curves": []}


@cache
def results():
    """A model of awkward wording with ten outcomes missing, its evaluation and its shortening."""
    survey = sw.simulate(300, 6, "graded", n_answers=3, separation=1.5).survey
    first = replace(survey.questions[0], text=f"{AWKWARD} {{{{ 7 * 7 }}}} 気分\x01")
    classes = np.where(np.arange(300) < 10, -1, survey.classes).astype(np.int8)
    survey = replace(survey, questions=(first, *survey.questions[1:]), classes=classes)
    model = sw.SupervisedIRT().fit(survey)
    evaluation = sw.evaluate(model, methods="sum_score", seed=7, progress=False)
    return model, evaluation, sw.shorten(model, keep="q1", holdout=0.2, seed=8, progress=False)


@cache
def full_page():
    model, evaluation, shortening = results()
    return sw.report(model, evaluation=evaluation, shortening=shortening, curves="q1", title="<A>")


def text_of(page):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page.split("<main>")[1])).split())


def sections(page):
    return re.findall("<h2>(.*?)</h2>", page)


def test_the_report_gives_the_numbers_of_the_results_it_was_handed():
    (_, evaluation, shortening), text = results(), text_of(full_page())
    assert sections(full_page()) == [
        *("Summary", "Data and exclusions", "Ranking of the questions", "Item curves"),
        *("Accuracy", "Short form", "Scoring sheet", "Diagnostics", "Methods"),
    ]
    assert "Rows in the survey 300 Left out for having no outcome 10 Rows analyzed 290" in text
    for method, title in (("scorecard", "Scorecard (this model)"), ("sum_score", "Sum score")):
        row = evaluation.summary.loc[method]
        assert f"{title} {row.auc:.3f} ({row.auc_low:.3f} to {row.auc_high:.3f})" in text
    assert f"AUC is {shortening.curve.auc[shortening.length]:.3f}" in text
    assert f"the search, its AUC is {shortening.holdout_accuracy().auc:.3f}" in text
    sheet = shortening.form().scoring_sheet()
    assert re.findall(r"\((\d+) pt\)", text) == list(map(str, sheet.points["points"]))
    assert f"A total of {sheet.cutoff} or more" in text
    assert "(seed 7)" in text and "(seed 8)" in text
    assert f"sirt-widgets {sw.__version__}" in text and f"NumPy {np.__version__}" in text


def test_wording_stays_text_and_nothing_is_fetched():
    page = full_page()
    assert AWKWARD in text_of(page) and "{{ 7 * 7 }}" in page
    assert "<script" not in page and "<img src=x" not in page and "<A>" not in page
    assert all(url.startswith(("data:", "#")) for url in re.findall(r'(?:src|href)="(.*?)"', page))
    drawn = re.findall(r"<figure>(.*?)<figcaption", page, re.DOTALL)
    words = ["".join(ElementTree.fromstring(each.replace("\x01", "")).itertext()) for each in drawn]
    assert len(words) == 4 and all(AWKWARD in text and "気分" in text for text in words[:2])


def test_one_call_on_a_survey_does_it_all_and_again_gives_the_same_file(tmp_path):
    survey = sw.simulate(120, 4, separation=1.5).survey
    assert sw.report(survey, tmp_path / "report.html", curves=[], seed=3) is None
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "L1 logistic regression" in page and "Scoring sheet" in page
    assert page.count("(seed 3)") == 2
    assert sw.report(survey, curves=[], seed=3) == page


def test_a_form_picked_by_hand_is_flagged_and_nothing_is_recomputed(monkeypatch):
    model, evaluation, shortening = results()
    monkeypatch.setattr(study, "evaluate", lambda *_, **__: pytest.fail("evaluated again"))
    monkeypatch.setattr(study, "shorten", lambda *_, **__: pytest.fail("shortened again"))
    form = shortening.form(items=["q2", "q5"])
    for given in (shortening, None):
        text = text_of(
            sw.report(model, evaluation=evaluation, shortening=given, form=form, curves=[])
        )
        assert "keeps 2 of 6 questions" in text and "may do worse on new ones" in text
        assert f"AUC is {form.accuracy().auc:.3f}" in text


def test_a_form_brings_its_holdout_and_its_loss():
    model, evaluation, shortening = results()
    form = shortening.form(3)
    tested = shortening.holdout_accuracy(form.items)

    def text(**options):
        return text_of(sw.report(model, evaluation=evaluation, form=form, curves=[], **options))

    words = f"its AUC is {tested.auc:.3f} ({tested.auc_low:.3f} to {tested.auc_high:.3f}), and it"
    assert f"On 58 people who were kept out of the search, {words} loses " in text()
    seen = tested.rename("not a fair test: these people were on show before")
    assert "That is not a fair test" in text(holdout=seen)
    assert words not in (unopened := text(holdout=False)) and "still to be tested on 58" in unopened


def test_the_summary_and_the_sheet_follow_a_given_cutoff():
    model, _, shortening = results()
    cut = copy(model).set_params(threshold=-2.0)
    found = 1 - cut.rule_.distribution.share_up_to(-2.0)[1]
    assert found > 0.9 > 1 - model.rule_.distribution.share_up_to(model.threshold_)[1]
    evaluation = sw.evaluate(cut, methods=[])
    text = text_of(sw.report(cut, evaluation=evaluation, form=shortening.form(4), curves=[]))
    for pattern in (r"Its cut-off finds (\d+)%", r"has a sensitivity of (\d+)%"):
        assert int(re.search(pattern, text)[1]) == pytest.approx(100 * found, abs=3)
    assert "was given, and stayed at -2.000" in text and "the cut-off's too" not in text

    strict = shortening.form(4, threshold=1.0)
    flagged = f"A total of {strict.scoring_sheet().cutoff} or more"
    assert flagged not in text and flagged in text_of(sheet_page(strict))
    assert flagged in text_of(sw.report(cut, evaluation=evaluation, form=strict, curves=[]))


def test_external_validation_and_sampled_people_are_reported_as_such():
    survey = sw.simulate(400, 4, separation=1.5).survey
    own, new = survey.take(np.arange(250)), survey.take(np.arange(250, 400))
    model = sw.SupervisedIRT().fit(own, sample_weight=5_000 + 10_000 * own.outcome)
    evaluation = sw.evaluate(model, new, methods=[])
    text = text_of(sw.report(model, **BARE | {"evaluation": evaluation}))
    assert "external validation on 150 other people" in text and "fold" not in text
    assert f"by weight) {own.outcome.sum()} " in text and "250 responses" in text


def test_reversed_questions_and_the_ends_of_the_trait_are_named():
    survey = sw.simulate(200, 4, "graded", separation=1.5).survey
    table = survey.responses.assign(y=survey.outcome, q1=4 - survey.responses["q1"])
    model = sw.SupervisedIRT().fit(sw.read_survey(table, outcome="y", reverse=["q1"]))
    form = sw.shorten(model, n_folds=2).form(4)
    parts = sw.report(model, evaluation=False, form=form, curves=[]).split("<h2>")
    marked = [part.split("<")[0] for part in parts if "(reversed) q1" in part]
    assert {"Ranking of the questions", "Item curves", "Short form"} <= set(marked)
    assert any("A high trait goes with" in part for part in parts)


def test_an_order_set_by_hand_is_among_the_notes_which_keep_their_order():
    survey = sw.simulate(200, 4, "graded", n_answers=3, separation=1.5).survey
    table, order = survey.responses.assign(y=survey.outcome), ["mango", "kiwi", "plum"]
    table["q1"] = np.take(order, survey.answers[:, 0])
    model = sw.SupervisedIRT().fit(sw.read_survey(table, outcome="y", order={"q1": order}))
    notes = [html.unescape(note) for note in re.findall("<li>(.*?)</li>", sw.report(model, **BARE))]
    assert notes == list(model.notes_)
    assert any(re.search("mango.*kiwi.*plum", note) for note in notes)


def test_a_model_with_no_outcome_has_fewer_sections_and_says_why():
    page = sw.report(sw.datasets.load("lsat7"), curves=[])
    assert sections(page) == [
        "Summary",
        "Data and exclusions",
        "Item curves",
        "Diagnostics",
        "Methods",
    ]
    assert "This model has no outcome" in page


def test_a_loaded_model_reports_what_it_can_and_says_what_it_lacks(tmp_path):
    results()[0].save(tmp_path / "model.sirt")
    text = text_of(sw.report(sw.load(tmp_path / "model.sirt"), curves=[]))
    assert "no comparison with the baselines. It needs people's answers" in text
    assert "no short form. It needs people's answers" in text
    assert "Whether one trait is enough was not checked" in text
    assert "with standard errors" in text and "Checked on the 290 people" in text


def test_too_few_people_and_a_failed_fit_are_said_and_not_raised():
    answers = np.zeros((12, 4), int)
    answers[5] = 1
    with pytest.warns(ConvergenceWarning):
        model = sw.SupervisedIRT(max_iter=1).fit(answers, [1] * 3 + [0] * 9)
    text = text_of(sw.report(model, curves=[]))
    assert "The fit did not converge." in text
    assert "no short form. There are too few people" in text


def test_a_group_of_one_is_kept_out_of_reports_and_tables(tmp_path):
    model = sw.SupervisedIRT().fit(sw.simulate(40, 4).survey.responses, [1] + [0] * 39)
    with pytest.raises(ValueError, match="A report of it would show them"):
        sw.report(model, **BARE)
    with pytest.raises(ValueError, match="pass the table itself"):
        sw.export_tables(model, tmp_path / "tables.xlsx")


def test_a_long_questionnaire_gets_a_report_of_bounded_length():
    survey = sw.simulate(200, 430, separation=1.0, missing=0.02).survey
    page = sw.report(sw.SupervisedIRT().fit(survey), **BARE)
    assert page.count(f"The first {items.MOST_ROWS} of 430") == 2
    assert page.count("<tr") < 2 * items.MOST_ROWS + 30 and len(page) < 300_000


def test_wrong_arguments_are_refused_and_the_old_report_stays(tmp_path):
    model, evaluation, shortening = results()
    three = model.survey_.select(["q1", "q2", "q3"])
    other, short = (
        sw.SupervisedIRT(rule="likelihood_ratio").fit(three),
        sw.SupervisedIRT().fit(three),
    )
    stayed = sw.SupervisedIRT().fit(three, (1 - three.outcome).rename("stayed"))
    of_quitting = sw.evaluate(short, three, three.outcome.rename("quit"), methods=[])
    path = tmp_path / "report.html"
    path.write_text(full_page(), "utf-8")
    for source, options, message in [
        (other, {"evaluation": evaluation}, "of the rule 'scorecard'"),
        (other, {"shortening": shortening}, "items that the model lacks"),
        (short, {"evaluation": evaluation}, "differ in the items 'q4'"),
        (stayed, {"evaluation": of_quitting}, "predicts 'quit', but the model predicts 'stayed'"),
        (model, {"evaluation": shortening}, "evaluation takes"),
        (model, {"curves": ["q9"]}, "curves names 'q9'"),
        (model, {"seed": -1}, "seed"),
        (sw.IRT().fit(model.survey_), {"evaluation": evaluation}, "no outcome"),
        (sw.SupervisedIRT(), {}, "needs a fitted"),
        (model.survey_.responses, {}, "not of DataFrame"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            sw.report(source, path, **BARE | options)
    with pytest.raises(ValueError, match="For a PDF, print it"):
        sw.report(model, tmp_path / "report.pdf")
    assert [file.read_text("utf-8") for file in tmp_path.iterdir()] == [full_page()]


@pytest.mark.parametrize("item_model", ["rasch", "gpcm", "nominal"])
def test_every_item_model_has_a_report_whether_it_was_fitted_or_given(item_model):
    fitted = sw.IRT(item_model).fit(sw.simulate(200, 5, "graded").survey)
    assert "200 responses" in sw.report(fitted)
    given = sw.report(sw.IRT.from_parameters(fitted.item_parameters()))
    assert "with given parameters" in given and "saved without" not in given
