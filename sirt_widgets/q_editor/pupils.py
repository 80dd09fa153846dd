"""Who has mastered what: the class as a whole, pupil by pupil, and one pupil's answers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from sirt_core.mastery import MasteryModel

NEXT_ITEMS = 3
# More than a school has. Sending these takes about as long as a refit.
MOST_PUPILS = 5_000


def class_panel(model: MasteryModel) -> dict[str, Any]:
    """What the model says of the class, with no one's answers: `Contents["class"]` in state.ts."""
    return {
        "skills": model.skill_summary().reset_index(names="name").to_dict("records"),
        "accuracy": model.profile_accuracy_,
    }


def pupils_panel(model: MasteryModel, names: Sequence[str] = ()) -> dict[str, Any]:
    """Each pupil's chances of mastery: `Pupils` in state.ts."""
    chances = _chances(model)
    shown = chances.head(MOST_PUPILS)
    return {
        "count": len(chances),
        "skills": list(chances),
        "names": list(names[:MOST_PUPILS] or map(str, shown.index)),
        "chances": shown.to_numpy().round(3),
    }


def pupil_panel(model: MasteryModel, row: int, names: Sequence[str] = ()) -> dict[str, Any]:
    """The pupil in this row of the answers: `Pupil` in state.ts."""
    data = model.responses_
    assert data is not None
    chances, items = _chances(model).iloc[row], set(model.estimate_.q.items)
    given = zip(data.scales.items, data.scales.questions, data.everyone[row], strict=True)
    marks = [
        (item, question, bool(value > 0))
        for item, question, value in given
        if item in items and question and not np.isnan(value)
    ]
    right = {item: is_right for item, _, is_right in marks}
    # By the answers and not by the row's label, which two pupils may share.
    answers = {item: question.codes[is_right] for item, question, is_right in marks}
    evidence, gains = model.explain(answers), model.next_items(answers).head(NEXT_ITEMS)
    return {
        "name": names[row] if names else str(chances.name),
        "skills": chances.index,
        "chances": chances.round(3),
        "answers": [
            {"item": item, "right": right[item], "evidence": own.round(3)}
            for item, own in zip(evidence.index.tolist(), evidence.to_numpy(), strict=True)
        ],
        "next": [{"item": item, "asked": item in answers} for item in gains.index],
    }


def _chances(model: MasteryModel) -> pd.DataFrame:
    """Where a pupil answered no item of a skill, the chance would only be the class's."""
    return model.predict_proba().where(model.predict().notna().to_numpy())
