"""The report's sections on the short form and its scoring sheet."""

from typing import Any

import numpy as np
import pandas as pd

from sirt_core.prediction import Form, ScoringSheet, Shortening
from sirt_core.survey import ItemName
from sirt_core.words import counted
from sirt_widgets.findings import Finding
from sirt_widgets.kit.models import outcome_of
from sirt_widgets.kit.wording import marked
from sirt_widgets.ranking.length_figure import length_chart
from sirt_widgets.ranking.lengths import LONGEST_SHEET, drawn_curve
from sirt_widgets.reports.accuracy import cutoff_blocks, rates_at_cutoff
from sirt_widgets.reports.blocks import (
    Block,
    Notes,
    Picture,
    Section,
    Sheet,
    Table,
    shown,
    table,
    with_interval,
)
from sirt_widgets.reports.short_scales import scale_sections, scale_sentences
from sirt_widgets.reports.study import Holdout, Study

MOST_BANDS = 20
_PICKED = (
    "These questions were chosen after a look at the same people, so the form may do worse on "
    "new ones."
)


def short_form_parts(study: Study) -> tuple[Finding | None, list[Section]]:
    """The sentence for the summary, and the sections."""
    form, shortening = study.form, study.shortening
    if form is None:
        return None, [Section("Short form", [f"There is no short form. {shortening}"])]
    set_aside = {question.name for question in study.model.set_aside_} - {*form.items}
    return form_parts(form, study.holdout, set_aside, isinstance(shortening, Shortening))


def form_parts(
    form: Form, holdout: Holdout, set_aside: set[ItemName], with_search: bool = True
) -> tuple[Finding, list[Section]]:
    """The same of a form, of whose questionnaire the `set_aside` questions are not counted."""
    found, finding = form.shortening, _finding(form, holdout, set_aside)
    blocks: list[Block] = [finding, *(_search_blocks(form) if with_search else [])]
    sections = [] if found.analysis is None else scale_sections(form, holdout)
    if not found.has_outcome:
        return finding, [Section("Short form", [*blocks, _questions(form)]), *sections]
    if len(form) > LONGEST_SHEET:
        blocks.append(
            f"With more than {LONGEST_SHEET} questions, its list and scoring sheet are not "
            "printed. sw.export_tables(form, path) writes them."
        )
    else:
        blocks.append(_questions(form))
        sections.append(sheet_section(form))
    blocks += cutoff_blocks(form.model(), "form")
    return finding, [Section("Short form", blocks), *sections]


def _questions(form: Form) -> Table:
    found, caption = form.shortening, "The questions of the short form."
    columns = {"Question": [marked(question) for question in form.survey.questions]}
    if found.analysis is not None and len(form.q):
        items = form.analysis().items.reindex(form.items)
        keys = found.analysis.keys.reindex(form.items, fill_value=0)
        columns["Item"] = list(map(str, form.items))
        columns["Scale"] = [
            ", ".join(f"{name}{' (reversed)' * (key < 0)}" for name, key in own.items() if key)
            for own in keys.to_dict("records")
        ]
        titles = {"mean": "Mean", "sd": "SD", "item_rest": "Item-rest"}
        columns |= {title: shown(items[name]) for name, title in titles.items()}
        caption += (
            " Reversed answers are turned. Item-rest is the correlation with the rest of "
            "the short scale."
        )
    n_worded = min(len(columns), 3)
    if len(form) in found.frequency:
        columns["Chosen in folds"] = shown(found.frequency[len(form)].loc[form.items], ".0%")
        caption += " Where few folds chose one, another might do as well."
    return table(caption, columns, n_worded)


def _finding(form: Form, holdout: Holdout, set_aside: set[ItemName]) -> Finding:
    shortening = form.shortening
    total, accuracy = len({*shortening.survey.items} - set_aside), form.accuracy()
    headline = f"A short form keeps {len(form)} of {counted(total, 'question')}."
    if len(form) == total:
        headline = "The form keeps every question."
    sentences, is_sound = [], form.searched
    if shortening.has_outcome:
        sentences.append(f"Its cross-validated AUC is {_interval(accuracy, 'auc')}.")
        if len(form) < total:
            full, loss = shortening.full["auc"], _interval(accuracy, "loss")
            sentences.append(f"Against {full:.3f} with all, it loses {loss}.")
        is_sound &= shortening.full["auc_low"] > 0.5
    if shortening.analysis is not None:
        on_scales, all_sound = scale_sentences(form)
        sentences, is_sound = sentences + on_scales, is_sound and all_sound
    if form.searched and len(form) == shortening.length:
        sentences.append(shortening.verdict)
    elif not form.searched:
        sentences.append(_PICKED)
    if shortening.holdout_size:
        sentences.append(_on_holdout(form, holdout))
    if shortening.has_outcome:
        at_cutoff = rates_at_cutoff(form.model())
        sentences.append(
            f"Its cut-off finds {at_cutoff['sensitivity']:.0%} of the group "
            f"“{outcome_of(form.model())['labels'][1]}”, and clears "
            f"{at_cutoff['specificity']:.0%} of the others."
        )
    return Finding("fact" if is_sound else "caution", headline, " ".join(sentences))


def _on_holdout(form: Form, given: Holdout) -> str:
    people = form.shortening.holdout_in_words
    if given is False:
        return f"It is still to be tested on {people} who were kept out of the search."
    accuracy = form.shortening.holdout_accuracy(form.items) if given is None else given
    parts = []
    if "auc" in accuracy:
        parts.append(f"its AUC is {_interval(accuracy, 'auc')}")
        if len(form) < len(form.shortening.survey.items):
            parts.append(f"it loses {_interval(accuracy, 'loss')}")
    if "alpha" in accuracy:
        alpha, r = (_interval(accuracy, name) or "not defined" for name in ("alpha", "r"))
        parts.append(f"its mean alpha is {alpha} and its mean r with the long form {r}")
    text = f"On {people} who were kept out of the search, {', and '.join(parts)}"
    if str(accuracy.name).startswith("not a fair test"):
        return f"{text}. That is {accuracy.name}."
    if not form.searched and accuracy.name is None:
        return f"{text}. That is a fair test only if they were kept out of the choice too."
    return f"{text}."


def _search_blocks(form: Form) -> list[Block]:
    shortening = form.shortening
    place = {**form.accuracy(), "length": len(form), "searched": form.searched}
    is_recommended = form.searched and len(form) == shortening.length
    chart = length_chart(drawn_curve(shortening), None if is_recommended else place)
    caption = (
        "The questions were chosen anew in each fold, so the choice does not flatter the curve."
    )
    notes = [
        note for note in shortening.notes if not (is_recommended and note == shortening.verdict)
    ]
    return [Picture(chart, caption), Notes(notes)]


def _interval(accuracy: Any, column: str) -> str:
    return with_interval(pd.DataFrame([accuracy]), column, ".3f")[0]


def sheet_section(form: Form) -> Section:
    sheet, positive = form.scoring_sheet(), outcome_of(form.model())["labels"][1]
    questions = [
        (rows["text"].iloc[0], list(zip(rows["answer"], shown(rows["points"], ".0f"), strict=True)))
        for _, rows in sheet.points.reset_index().groupby("item", sort=False)
    ]
    assert sheet.rounding is not None
    [change] = shown([-sheet.rounding["loss"]], "+.3f")
    blocks: list[Block] = [
        Notes(sheet.instructions()),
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
