"""How a survey shows itself: its questions and notes, and no person's row."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sirt_core.summary import summary_html
from sirt_core.words import counted

if TYPE_CHECKING:
    from sirt_core.survey.survey import Survey


def as_text(survey: "Survey") -> str:
    return "\n".join([_headline(survey), *(f"- {note}" for note in survey.notes)])


def as_html(survey: "Survey") -> str:
    missing = np.count_nonzero(survey.answers < 0, axis=0) / max(1, len(survey))
    table = pd.DataFrame(
        {
            "Wording": [question.text for question in survey.questions],
            "Answers, lowest first": [" · ".join(question.labels) for question in survey.questions],
            "Missing": [f"{share:.0%}" for share in missing],
        },
        index=survey.items,
    )
    if survey.items == list(table["Wording"]):
        del table["Wording"]
    return summary_html(_headline(survey), table, survey.notes)


def _headline(survey: "Survey") -> str:
    line = f"Survey of {counted(len(survey), 'row')} and {counted(len(survey.questions), 'item')}"
    if survey.classes is None or survey.outcome_question is None:
        return f"{line}, with no outcome"
    outcome = survey.outcome_question
    sizes = [f"{outcome.labels[k]}: {np.count_nonzero(survey.classes == k):,}" for k in (1, 0)]
    return f"{line}. Outcome: {outcome.text} ({'; '.join(sizes)})"
