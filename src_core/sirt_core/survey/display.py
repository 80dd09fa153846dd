"""How a survey shows itself: its questions and notes, and no person's row."""

from html import escape
from typing import TYPE_CHECKING

import numpy as np

from sirt_core.survey.values import counted

if TYPE_CHECKING:
    from sirt_core.survey.survey import Survey

_SHOWN_ITEMS = 15
_LEFT = 'style="text-align:left"'


def as_text(survey: "Survey") -> str:
    return "\n".join([_headline(survey), *(f"- {note}" for note in survey.notes)])


def as_html(survey: "Survey") -> str:
    rows = [_row("th", "Item", "Wording", "Answers, lowest first", "Missing")]
    for question, answers in zip(survey.questions[:_SHOWN_ITEMS], survey.answers.T, strict=False):
        name = "" if question.name == question.text else str(question.name)
        missing = f"{np.count_nonzero(answers < 0) / max(1, len(survey)):.0%}"
        rows.append(_row("td", name, question.text, " · ".join(question.labels), missing))
    hidden = len(survey.questions) - _SHOWN_ITEMS
    more = f"<p>{hidden:,} more are in <code>.codebook</code>.</p>" if hidden > 0 else ""
    notes = "".join(f"<li>{escape(note)}</li>" for note in survey.notes)
    # The classes keep Jupyter from reading "$5 to $10" as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(_headline(survey))}</b></p>'
        f"<table>{''.join(rows)}</table>{more}<ul>{notes}</ul></div>"
    )


def _headline(survey: "Survey") -> str:
    line = f"Survey of {counted(len(survey), 'row')} and {counted(len(survey.questions), 'item')}"
    if survey.classes is None or survey.outcome_question is None:
        return f"{line}, with no outcome"
    outcome = survey.outcome_question
    sizes = [f"{outcome.labels[k]}: {np.count_nonzero(survey.classes == k):,}" for k in (1, 0)]
    return f"{line}. Outcome: {outcome.text} ({'; '.join(sizes)})"


def _row(tag: str, *cells: str) -> str:
    return "<tr>" + "".join(f"<{tag} {_LEFT}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"
