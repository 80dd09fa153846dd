"""The report's sections on the short form and its scoring sheet."""

from typing import Any

import numpy as np
import pandas as pd

from sirt_core.prediction.form import Form
from sirt_core.prediction.sheet import ScoringSheet
from sirt_core.prediction.shortening import Shortening
from sirt_core.words import counted
from sirt_widgets.findings import Finding
from sirt_widgets.kit.models import outcome_of
from sirt_widgets.ranking.figure import length_figure
from sirt_widgets.ranking.lengths import drawn_curve, drawn_form
from sirt_widgets.reports.blocks import (
    Block,
    Notes,
    Section,
    Sheet,
    Table,
    picture,
    shown,
    table,
    with_interval,
)
from sirt_widgets.reports.study import Study

LONGEST_FORM, MOST_BANDS = 60, 20
_PICKED = (
    "These questions were chosen after a look at the same people, so the form may do worse on "
    "new ones."
)


def short_form_parts(study: Study) -> tuple[Finding | None, list[Section]]:
    """The sentence for the summary, and the sections."""
    form, shortening = study.form, study.shortening
    if form is None:
        return None, [Section("Short form", [f"There is no short form. {shortening}"])]
    sheet = form.scoring_sheet()
    total = len(study.model.questions_) + len(study.model.set_aside_)
    headline = f"A short form keeps {len(form)} of {counted(total, 'question')}."
    if len(form) == total:
        headline = "The form keeps every question."
    columns = {"Question": [question.text for question in form.survey.questions]}
    caption = "The questions of the short form."
    if isinstance(shortening, str):
        text = f"Its cross-validated AUC is {sheet.rounding['auc_exact']:.3f}. {_PICKED}"
        finding = Finding("caution", headline, text)
        blocks: list[Block] = [finding]
    else:
        finding, blocks = _searched(shortening, form, headline)
        if len(form) in shortening.frequency:
            chosen = shortening.frequency[len(form)].loc[form.items]
            columns["Chosen in folds"] = shown(chosen, ".0%")
            caption += " Where few folds chose one, another might do as well."
    if len(form) > LONGEST_FORM:
        blocks.append(
            f"With more than {LONGEST_FORM} questions, its list and scoring sheet are not printed. "
            "sw.export_tables(form, path) writes them."
        )
        return finding, [Section("Short form", blocks)]
    blocks.append(table(caption, columns))
    paper = _sheet_section(sheet, outcome_of(study.model)["labels"][1])
    return finding, [Section("Short form", blocks), paper]


def _searched(shortening: Shortening, form: Form, headline: str) -> tuple[Finding, list[Block]]:
    accuracy = drawn_form(shortening, form.items)
    is_found, full = accuracy["searched"], shortening.full["auc"]
    text = f"Its cross-validated AUC is {_auc(accuracy)}, against {full:.3f} with all."
    if not is_found:
        text += f" {_PICKED}"
    elif len(form) == shortening.length and full - accuracy["auc"] <= shortening.max_loss:
        text += f" It is the shortest that loses at most {shortening.max_loss:g}."
    if shortening.holdout_size:
        text += (
            f" On {shortening.holdout_size:,} rows that were kept out of the search, its AUC is "
            f"{_auc(shortening.holdout_accuracy(form.items))}."
        )
        if not is_found:
            text += " That is a fair test only if they were kept out of the choice too."
    useless = shortening.full["auc_low"] <= 0.5
    finding = Finding("fact" if is_found and not useless else "caution", headline, text)
    figure = length_figure(drawn_curve(shortening), None if is_found else accuracy)
    caption = (
        "The questions were chosen anew in each fold, so the choice does not flatter the curve."
    )
    return finding, [finding, picture(figure, caption), Notes(shortening.notes)]


def _auc(accuracy: Any) -> str:
    return with_interval(pd.DataFrame([accuracy]), "auc", ".3f")[0]


def _sheet_section(sheet: ScoringSheet, positive: str) -> Section:
    questions = [
        (rows["text"].iloc[0], list(zip(rows["answer"], shown(rows["points"], ".0f"), strict=True)))
        for _, rows in sheet.points.reset_index().groupby("item", sort=False)
    ]
    [change] = shown([-sheet.rounding["loss"]], "+.3f")
    blocks: list[Block] = [
        "Mark one answer to each question, write its points on the line, and add them up. "
        f"A total of {sheet.cutoff} or more is flagged.",
        Sheet(questions),
        _risks(sheet, positive),
        f"{sheet.decisions()} Rounding to whole points changes the AUC by {change}. The risks are "
        "estimated on this sample, and apply to people like them.",
    ]
    return Section("Scoring sheet", blocks, own_page=True)


def _risks(sheet: ScoringSheet, positive: str) -> Table:
    """Many totals are joined into bands, none of which spans the cut-off."""
    width = -(-len(sheet.risk) // MOST_BANDS)
    rows = []
    for _, part in sheet.risk.groupby((np.asarray(sheet.risk.index) - sheet.cutoff) // width):
        ends = part.iloc[[0, -1]]
        spans = (
            " to ".join(dict.fromkeys(texts))
            for texts in (shown(ends.index, ".0f"), map(_percent, ends["risk"]))
        )
        rows.append([*spans, "Yes" if part["flagged"].iloc[0] else "No"])
    flagged = [place for place, row in enumerate(rows) if row[-1] == "Yes"]
    header = ["Total", f"Chance of “{positive}”", "Flagged"]
    return Table("From total to risk.", header, rows, 3, flagged)


def _percent(risk: float) -> str:
    return "<1%" if risk < 0.005 else ">99%" if risk >= 0.995 else f"{risk:.0%}"
