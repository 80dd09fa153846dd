"""`report`: one HTML file for a questionnaire, to read on screen or on paper."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

import jinja2

from sirt_core.fairness import Dif
from sirt_core.irt.estimators import ItemModel
from sirt_core.prediction import Evaluation, Form, Progress, Shortening, SupervisedIRT
from sirt_core.storage import PathName, refuse_few, replacing
from sirt_core.survey import ItemName, Survey
from sirt_core.words import counted, quoted
from sirt_widgets.findings import CHECKS, OF_SCALES, Finding, findings
from sirt_widgets.reports.accuracy import accuracy_section
from sirt_widgets.reports.blocks import Block, Section
from sirt_widgets.reports.charts import chart_html
from sirt_widgets.reports.fairness import analysis_of, fairness_section
from sirt_widgets.reports.form_page import form_sections, lone_form
from sirt_widgets.reports.items import (
    curves_section,
    data_section,
    diagnostics_section,
    ranking_section,
)
from sirt_widgets.reports.methods import methods_section
from sirt_widgets.reports.scales import scales_section
from sirt_widgets.reports.short_form import sheet_section, short_form_parts
from sirt_widgets.reports.study import Holdout, Study, gather

USUAL_CURVES = 3
_NO_OUTCOME = (
    "This model has no outcome, so there is no ranking by outcome and no accuracy. For those, "
    "name one with read_survey(..., outcome=...) and fit a SupervisedIRT. A short form has a "
    "report of its own: sw.report(sw.shorten(survey))."
)


def report(
    source: ItemModel | Survey | Form | Shortening,
    path: PathName | None = None,
    *,
    title: str = "Questionnaire report",
    evaluation: Evaluation | Literal[False] | None = None,
    shortening: Shortening | Literal[False] | None = None,
    form: Form | None = None,
    holdout: Holdout = None,
    curves: Sequence[ItemName] | None = None,
    fairness: Dif | ItemName | None = None,
    seed: int = 0,
    progress: Progress = True,
) -> str | None:
    """Write a questionnaire's report as one web page, to read on screen or to print.

    It has the findings in words, the ranking, the curves, the accuracy, a short form and the
    methods. It holds no one's answers, and needs no network.

    Parameters
    ----------
    source : Survey, IRT, SupervisedIRT, Form or Shortening
        A fitted model, or a survey to fit with the default settings. A short form or a shortening
        gets a report on that alone, which needs no outcome.
    path : str or path, optional
        Ends in .html. A file that this package did not write is never replaced.
    title : str, default "Questionnaire report"
        The page's heading.
    evaluation : Evaluation or False, optional
        From `evaluate`. By default it is worked out, and False leaves it out.
    shortening : Shortening or False, optional
        From `shorten`. By default it is worked out, and False leaves it out.
    form : Form, optional
        The short form and cut-off to print, in place of the recommended ones. It brings its own
        shortening.
    holdout : Series or False, optional
        The form's accuracy on the people that the shortening set aside, if you have looked at it
        before, as a widget's `check_holdout` gives it. False leaves those people unused.
    curves : list of str, optional
        The items whose curves are drawn. By default the three most informative.
    fairness : Dif or str, optional
        A result of `dif`, or the background column whose groups to compare.
    seed : int, default 0
        The same seed gives the same result.
    progress : bool or callable, default True
        True shows a text bar during long work. A function is called with (done, total) in its
        place.

    Returns
    -------
    str or None
        The page, if there is no path.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> sw.report(sw.datasets.load("lsat7"), "reasoning.html", title="Reasoning test")
    """
    study = partial(gather, source, evaluation, shortening, form, holdout, seed, progress)

    def page() -> str:
        if (alone := lone_form(source, shortening, form)) is not None:
            return rendered(title, *form_sections(alone, holdout, fairness))
        return _page(study(), title, curves, fairness)

    if path is None:
        return page()
    if not str(path).lower().endswith((".html", ".htm")):
        raise ValueError(
            f"A report is a web page: name it .html, unlike {path}. For a PDF, print it."
        )
    # Opened first, so that a wrong folder shows before the slow work.
    with replacing(path) as file:
        file.write(page().encode())
    return None


def sheet_page(form: Form, title: str = "Questionnaire") -> str:
    """A form's scoring sheet alone, as a page to print."""
    refuse_few(form.model(), "Its scoring sheet would show them.")
    return rendered(title, "", [replace(sheet_section(form), own_page=False)])


def _page(
    study: Study, title: str, curves: Sequence[ItemName] | None, fairness: Dif | ItemName | None
) -> str:
    model = study.model
    found = findings(model, None if isinstance(study.evaluation, str) else study.evaluation)
    source = f"{model.n_people_:,.0f} responses" if model.n_people_ else "with given parameters"
    lead = f"{counted(len(model.questions_), 'question')}, {source}."
    summary: list[Block] = [found["found"]]
    fitted = [question.name for question in model.questions_]
    before: list[Section] = []
    after: list[Section] = []
    if isinstance(model, SupervisedIRT) and model.outcome_question_ is not None:
        strength = model.informativeness()["ks"]
        lead += f" Outcome: {model.outcome_question_.text}"
        short, sections = short_form_parts(study)
        summary += [found["accuracy"], *filter(None, [short])]
        before = [ranking_section(model)]
        if model.traits_:
            summary[1:1] = [found[topic] for topic in OF_SCALES]
            before.insert(0, scales_section(model, found))
        after = [accuracy_section(model, study.evaluation, study.form), *sections]
    else:
        strength = model.item_parameters()["discrimination"].abs()
        summary.append(_NO_OUTCOME)
    order = strength.loc[fitted].sort_values(ascending=False, kind="stable").index.tolist()
    checks = [found[topic] for topic in CHECKS]
    summary.append(_verdict(checks))
    if fairness is not None:
        after.append(fairness_section(analysis_of(fairness, model.survey_)))
    if not model.converged_:
        advice = "Every number below may be off. Raise max_iter, or use priors=True."
        summary.insert(0, Finding("caution", "The fit did not converge.", advice))

    sections = [
        Section("Summary", summary),
        data_section(model),
        *before,
        curves_section(model, order, _chosen(curves, order)),
        *after,
        diagnostics_section(model, found),
        methods_section(study, found),
    ]
    return rendered(title, lead, sections)


def rendered(title: str, lead: str, sections: Sequence[Section]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sirt_widgets", "reports"),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    template = environment.get_template("report.html")
    return template.render(title=title, lead=lead, sections=sections, chart_html=chart_html)


def _verdict(checks: Sequence[Finding]) -> Finding:
    """The checks' headlines as one finding, at the level of the worst."""
    levels = ["caution", "unknown", "good"]
    ordered = sorted(checks, key=lambda check: levels.index(check.level))
    rest = " ".join(check.headline for check in ordered[1:])
    return Finding(ordered[0].level, ordered[0].headline, f"{rest} See Diagnostics.")


def _chosen(curves: Sequence[ItemName] | None, order: list[ItemName]) -> list[ItemName]:
    if curves is None:
        return order[:USUAL_CURVES]
    names: list[ItemName] = [curves] if isinstance(curves, str) else list(curves)
    if unknown := [name for name in names if name not in order]:
        raise ValueError(
            f"curves names {quoted(unknown)}, but the fitted items are {quoted(order)}."
        )
    return names
