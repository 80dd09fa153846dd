"""What the teaching widgets share: where their model comes from, and how frames are prepared."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from traitlets import TraitError

from sirt_core.arrays import Floats
from sirt_core.survey import AnswerTable, Question
from sirt_widgets.kit.models import class_labels, require_fitted
from sirt_widgets.kit.widget import Widget, suggestion

if TYPE_CHECKING:
    from sirt_core.irt.estimators import ItemModel

Frames = TypeVar("Frames")
Report = Callable[[float], None]
ModelOrAnswers: TypeAlias = "ItemModel | AnswerTable"

TRAIT_TITLE = "Trait (standard deviations)"
# Up to this many answers the frames are made at once, so that a saved notebook has its picture.
_QUICK_ANSWERS = 60_000
_QUICK_ITEMS = 30


class Lesson(Widget):
    """A widget that works with no argument, with a fitted model, or with data."""

    def __init__(self, source: object, **settings: Any) -> None:
        self._source = source
        super().__init__(**settings)

    def _arguments(self) -> dict[str, object]:
        if self._source is None:
            return {}
        return {"model" if hasattr(self._source, "fit") else "data": self._source}

    def _models(self) -> list[object]:
        """Given data, a lesson fits a model of its own."""
        return [getattr(self, "model", self._source)]

    def _prepare(
        self,
        label: str,
        model: "ItemModel",
        work: Callable[[Report], Frames],
        done: Callable[[Frames], None],
    ) -> None:
        """Make the frames now if the model is small, and otherwise with a progress bar."""
        n_items = len(model.questions_)
        if n_items <= _QUICK_ITEMS and n_items * model.n_people_ <= _QUICK_ANSWERS:
            done(work(lambda share: None))
        else:
            self._in_background(label, lambda job: work(job.report), done)


def model_of(source: Any, widget: str, *, supervised: bool = False) -> "ItemModel":
    """The fitted model itself, or one fitted to the data."""
    if hasattr(source, "fit"):
        fitted: ItemModel = require_fitted(source, widget, supervised=supervised)
        return fitted
    if supervised:
        from sirt_core.prediction import SupervisedIRT

        # With no direct effects, the separation alone carries the outcome.
        return SupervisedIRT(direct_effects=False).fit(source)
    from sirt_core.irt.estimators import IRT

    return IRT().fit(source)


@cache
def example(name: str, *, supervised: bool = False) -> "ItemModel":
    """A model of a bundled data set."""
    from sirt_core.survey import datasets

    return model_of(datasets.load(name), name, supervised=supervised)


def class_names(model: "ItemModel") -> tuple[str, ...]:
    outcome = model.outcome_question_
    return ("Everyone",) if outcome is None else class_labels(outcome)


def place_of(name: object, questions: Sequence[Question]) -> int:
    """An item's place. Names are compared as text, since JSON's keys are text."""
    names = [str(question.name) for question in questions]
    if str(name) not in names:
        raise TraitError(f"There is no fitted item {name!r}.{suggestion(name, names)}")
    return names.index(str(name))


def above(by_answer: Floats) -> Floats:
    """For each threshold, the sum over the answers above it, along the first axis."""
    return by_answer[:0:-1].cumsum(axis=0)[::-1]


def significant(values: ArrayLike, digits: int) -> Floats:
    """Numbers of any size, rounded so that their JSON is short."""
    numbers = np.asarray(values, float)
    written = f"%.{digits}g " * numbers.size % tuple(numbers.ravel().tolist())
    return np.array(written.split(), float).reshape(numbers.shape)
