"""What the editor was given. Checking it is quick; reading the answers waits for the first fit."""

import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from os import PathLike
from typing import Any, cast

import pandas as pd
from numpy.typing import ArrayLike

from sirt_core.bq import (
    QLike,
    QMatrix,
    Responses,
    Settings,
    Table,
    item_columns,
    named_columns,
    prepare,
)
from sirt_core.bq.estimators import QMatrixModel
from sirt_core.mastery import MasteryModel
from sirt_core.survey import ItemName, Question, Survey, WeightKind, as_frame
from sirt_core.words import listed
from sirt_widgets.kit.plain import plain
from sirt_widgets.kit.source import Source, call
from sirt_widgets.kit.wording import marked, stems_last
from sirt_widgets.q_editor.assumptions import Assumptions, ModelOptions, Rule
from sirt_widgets.q_editor.design import Design, q_keywords, read_q

AnyModel = QMatrixModel | MasteryModel
Wording = Mapping[Any, str]


class Material:
    """The arguments of `QMatrixEditor`, which describes them.

    Attributes:
        q: The Q to start from, or None if one is to be suggested.
        items: The rows that were asked for, if any.
        model: The fitted model that was given, if any.
        settings: How to fit continuous skills. They differ from that model's only in `n_draws`.
        assumptions: The model to start from.
        fitted_design: What the model that was given is the fit of, under these settings.
        n_rows: Of the answers.
        has_answers: Whether a Q can be fitted. A loaded model has no answers.
        names: Every item that a linked widget might select.
        wording: By item, as it is shown. An item with none has its name.
        pupil_names: By row, if an exam's file has them. They are for the screen, never a page.
        literals: The keywords that `opening` writes out.
    """

    def __init__(
        self,
        responses: Table | Survey | AnyModel | None,
        q: QLike | None,
        items: Iterable[ItemName] | None,
        wording: Wording | None,
        settings: Settings,
        sample_weight: ArrayLike | None,
        weight_kind: WeightKind,
        options: ModelOptions,
    ) -> None:
        self.settings, self._weights = settings, (sample_weight, weight_kind)
        self._reading = threading.Lock()
        self.items = None if items is None else plain(list(items))
        self.q: QMatrix | None = None if q is None else read_q(q, self.items)
        self.model: AnyModel | None = None
        self.fitted_design: Design | None = None
        self.assumptions, self.n_rows = Assumptions(), 0
        self.has_answers = responses is not None
        self.names: list[ItemName] = []
        self.wording: dict[ItemName, str] = {}
        self.pupil_names: list[str] = []
        self._questions: list[Question] = []
        self._left_out: list[ItemName] = []
        if isinstance(responses, AnyModel):
            self._take_model(responses)
        elif responses is not None:
            self._take_answers(responses)
        elif self.q is None:
            if not self.items:
                raise TypeError("QMatrixEditor needs responses, a Q-matrix as q=..., or both.")
            self.q = read_q({"skill1": []}, self.items)
        self.names += self.q.items if self.q else []
        self.wording |= {
            item: str(text)
            for item, text in dict({} if wording is None else wording).items()
            if pd.notna(text)
        }
        if not isinstance(responses, Survey):
            # A table's headers may be the wording.
            self.wording |= {name: str(name) for name in self.names if not self.wording.get(name)}
        self.wording = stems_last(self.wording)
        self.wording |= {
            each.name: marked(each, self.wording[each.name]) for each in self._questions
        }
        self._responses, self._tables = (
            responses,
            {"wording": wording, "sample_weight": sample_weight},
        )
        self.literals: dict[str, Any] = {}
        if self.q and (q is not None or items is not None):
            # Q is written out, since its file or variable may be overwritten with the result.
            self.literals |= q_keywords(self.q)
        elif self.items is not None:
            self.literals["items"] = self.items
        for name, value, default in [
            ("item_model", settings.item_model, "auto"),
            ("n_draws", settings.n_draws, None),
            ("weight_kind", weight_kind, "sampling"),
        ]:
            if value != default:
                self.literals[name] = value
        given, self.assumptions = self.assumptions, self.assumptions.changed(options)
        self.literals |= self.assumptions.options(since=given)

    def start(self, q: QMatrix) -> Design:
        """The first design. Options that were inherited from a model keep to this Q's names."""
        if self.model is None:
            return Design(q).with_model(cast(ModelOptions, self.assumptions.options()))
        own = self.assumptions.in_effect(q.items).for_skills({skill: skill for skill in q.skills})
        return Design(q, assumptions=own)

    def opening(self, name_of: Callable[[object, str], str]) -> Source:
        """The call that opens an editor on the same material. `name_of` names its variables."""
        usual = "survey" if isinstance(self._responses, Survey) else "responses"
        usual = "fit" if self.model else usual
        arguments = [] if self._responses is None else [name_of(self._responses, usual)]
        variables = {
            name: Source(name_of(table, name))
            for name, table in self._tables.items()
            if table is not None
        }
        return call("sw.QMatrixEditor", arguments, self.literals | variables)

    @property
    def prepared(self) -> Responses:
        """The coded answers. This is slow for large data, and several lanes ask at once."""
        with self._reading:
            return self._prepared

    @cached_property
    def _prepared(self) -> Responses:
        if self.model and self.model.responses_ is not None:
            return self.model.responses_
        items = self.q.items if self.q else self.items
        answers = self._answers
        if items is None and isinstance(answers, pd.DataFrame):
            if not (items := item_columns(answers)):
                raise ValueError("No column looks like an item. Name the items with items=[...].")
            self._left_out = [name for name in answers.columns if name not in items]
        return prepare(answers, items, self.settings.item_model, *self._weights, nominal=True)

    @property
    def notes(self) -> list[str]:
        if not self._left_out:
            return []
        return [f"Not taken for items: {listed(self._left_out)}. To choose, give items=[...]."]

    def _take_model(self, model: AnyModel) -> None:
        if not hasattr(model, "estimate_"):
            name = type(model).__name__
            raise ValueError(f"QMatrixEditor needs a fitted model: {name}(q).fit(responses).")
        if self.settings.item_model != "auto" or self._weights[0] is not None:
            raise ValueError("A fitted model brings its own item_model and weights.")
        self.model, self.q = model, self.q or read_q(model.q, self.items)
        self.has_answers = model.responses_ is not None
        is_refitted = False
        if isinstance(model, QMatrixModel):
            draws = self.settings.n_draws or model.settings.n_draws
            self.settings = replace(model.settings, n_draws=draws)
            is_refitted = self.has_answers and self.settings != model.settings
        self.assumptions = self.assumptions.changed(_options_of(model))
        if not is_refitted:
            self.fitted_design = Design(model.q, assumptions=self.assumptions)
        scales = self.prepared.scales if self.has_answers else model.estimate_.scales
        if self.has_answers:
            self.n_rows = len(self.prepared.select(self.q.items).everyone)
        self._take_wording(scales.questions)
        self.names += scales.items

    def _take_answers(self, responses: Table | Survey) -> None:
        is_q = isinstance(responses, pd.DataFrame) and responses.index.name == "item"
        if is_q or isinstance(responses, str | PathLike | Mapping) or hasattr(responses, "fit"):
            raise TypeError(
                "The first argument is a table of answers, a Survey or a fitted model of a Q. "
                "Read a survey's export with sw.read_survey, or test scores with pandas.read_csv. "
                "Give a Q with no data as QMatrixEditor(q=q)."
            )
        self._answers: Survey | pd.DataFrame
        if isinstance(responses, Survey):
            self._answers, header = responses, pd.DataFrame(columns=responses.items)
            self._take_wording(responses.questions)
            self.names += responses.columns
            parts = zip(*responses.name_columns.values(), strict=True)
            self.pupil_names = [" ".join(filter(None, own)) for own in parts]
        else:
            # The fit runs later, and must not see changes that are made to the table meanwhile.
            self._answers = as_frame(responses).copy()
            header = self._answers.head(0)
        columns: list[Any] = header.columns.tolist()
        self.names += columns
        self.n_rows = len(self._answers)
        if items := self.q.items if self.q else self.items:
            named_columns(header, items, "the responses")
        if self.q and self.q.items == tuple(range(len(columns))) and 0 not in columns:
            self.q = replace(self.q, items=tuple(columns))

    def _take_wording(self, questions: Iterable[Question | None]) -> None:
        self._questions = [question for question in questions if question]
        self.wording |= {question.name: question.text for question in self._questions}


def _options_of(model: AnyModel) -> ModelOptions:
    if isinstance(model, MasteryModel):
        settings = model.settings
        return {
            "rule": cast(Rule, settings.item_model),
            "prerequisites": settings.prerequisites or {},
        }
    return {"general": model.general, "shared_residuals": model.shared_residuals or ()}
