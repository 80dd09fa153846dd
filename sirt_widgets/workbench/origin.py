"""What `explore` was given: how it becomes a fitted model, and how code names it again."""

import inspect
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sirt_core.irt.model import IRT, ItemModel
from sirt_core.prediction.model import SupervisedIRT
from sirt_core.survey.question import Question
from sirt_core.survey.reading import read_survey
from sirt_core.survey.survey import Survey
from sirt_widgets.kit.models import all_questions, require_fitted
from sirt_widgets.kit.source import written

READING = tuple(inspect.signature(read_survey).parameters)[1:]
# Up to this many answers the fit is over before a progress bar would be of use.
_QUICK_ANSWERS = 500_000


class Origin:
    """The data or the model behind a workbench.

    Attributes:
        model: The fitted model, if one was given.
        survey: None for a model that was saved without its people.
        questions: All of them, with those that the fit sets aside.
        outcome: The outcome's question, if the workbench has one.
    """

    def __init__(self, source: Any, reading: Mapping[str, Any]) -> None:
        self._source, self._reading = source, dict(reading)
        self.model: ItemModel | None = None
        self.survey: Survey | None
        self.questions: tuple[Question, ...]
        if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".sirt":
            from sirt_core.storage.files import load

            source = load(source)
        if hasattr(source, "fit") and not isinstance(source, pd.DataFrame):
            self.model = model = _checked_model(source, reading)
            self.survey, self.outcome = model.survey_, model.outcome_question_
            self.questions = all_questions(model)
        else:
            self.survey = survey = _read(source, reading)
            self.questions, self.outcome = survey.questions, survey.outcome_question

    @property
    def is_quick(self) -> bool:
        return bool(self.model or (self.survey and self.survey.answers.size <= _QUICK_ANSWERS))

    def fitted(self) -> ItemModel:
        """The model that was given, or a new one under the default settings."""
        return self.model or (SupervisedIRT() if self.outcome else IRT()).fit(self.survey)

    def arguments(self) -> tuple[list[str], dict[str, Any]]:
        """The source and the reading options, for `kit.source.call`."""
        usual = "survey" if isinstance(self._source, Survey) else "data"
        source = written(self._source, "model" if self.model else usual)
        keywords = {name: written(value, name) for name, value in self._reading.items()}
        return [repr(source)], keywords


def _checked_model(source: Any, reading: Mapping[str, Any]) -> ItemModel:
    if not isinstance(source, ItemModel):
        raise TypeError(
            f"explore takes a fitted IRT or SupervisedIRT, not {type(source).__name__}. "
            "A QMatrixModel opens in sw.QMatrixEditor."
        )
    if reading:
        raise TypeError(
            f"A fitted model has read its data already, so it takes no {', '.join(reading)}. "
            "To change that, pass the data."
        )
    return require_fitted(source, "explore")


def _read(source: Any, reading: Mapping[str, Any]) -> Survey:
    if isinstance(source, Survey) and not reading:
        return source
    if isinstance(source, np.ndarray):
        source = pd.DataFrame(source)
    if not (
        isinstance(source, Survey | pd.DataFrame | str | os.PathLike) or hasattr(source, "read")
    ):
        raise TypeError(
            "explore takes a survey, a DataFrame, a file's path or a fitted model, "
            f"not {type(source).__name__}."
        )
    return read_survey(source, **reading)
