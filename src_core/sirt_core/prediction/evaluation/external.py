"""External validation: a fitted model, as it stands, on people who did not train it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from sirt_core.prediction.cases.cases import Cases, cases_in_file_order
from sirt_core.prediction.cases.duplicates import grouped_cases
from sirt_core.prediction.evaluation.methods import FoldResult, judged_sample, predict_people
from sirt_core.prediction.evaluation.overlap import overlap
from sirt_core.prediction.evaluation.study import leak_notes, outcome_notes
from sirt_core.prediction.model import SupervisedIRT
from sirt_core.prediction.outcome_model import check_outcome
from sirt_core.prediction.rules.rule import margins
from sirt_core.survey import Survey
from sirt_core.words import counted, listed

_INSTEAD = "So the model's settings were cross-validated, and its estimates were not used."


class NewPeople(NamedTuple):
    """The cases on which to judge a model as it stands, or None to cross-validate it instead."""

    cases: Cases | None = None
    notes: tuple[str, ...] = ()
    surely_new: bool = True


def new_people(model: SupervisedIRT, X: Any, given: Survey, by_value: bool) -> NewPeople:
    """Those in a survey who did not train the model.

    Args:
        given: The survey that `X` and the other arguments mean.
        by_value: Whether the outcome came as `y`, whose values are then those of `classes_`.
    """
    check_outcome(given)
    names = [{q.column or q.name for q in each} for each in (model.questions_, given.questions)]
    by_position = not isinstance(X, Survey) and not any(isinstance(name, str) for name in names[1])
    if names[0].isdisjoint(names[1]) and not by_position:
        return NewPeople()
    answers, classes = model.encode(X)[0], model._classes_in(given, by_value)
    survey = replace(given, answers=answers, questions=model.questions_, classes=classes)

    rows = cases_in_file_order(survey, survey.questions)
    shared = overlap(model, given, rows)
    if shared.seen.all():
        return NewPeople()
    if shared.hidden:
        note = (
            "These people answer too much like those who trained the model to be all new, and "
            f"the new ones cannot be picked out. {_INSTEAD} To judge it as it stands, pass only "
            "people whom it has not seen."
        )
        return NewPeople(None, (note,))
    seen = f"{counted(len(np.unique(rows.rows[shared.seen])), 'row')} of people who trained"
    if not rows.take(~shared.seen).class_sizes.all():
        note = f"Apart from {seen} the model, there is only one outcome. {_INSTEAD}"
        return NewPeople(None, (note,))

    cases, notes = grouped_cases(survey, survey.questions, lambda: model)
    cases = cases.take(~np.isin(cases.rows, rows.rows[shared.seen]))
    if shared.seen.any():
        notes = (f"Left out, since they are not new: {seen} the model.", *notes)
    if unasked := listed(q.name for q in compress(cases.questions, cases.counts.sum(axis=1) == 0)):
        notes += (f"Judged with gaps, since none of these people answered {unasked}.",)
    notes = (*leak_notes(cases), *notes, *outcome_notes(survey), *_renamed(model, given))
    return NewPeople(cases, notes, shared.sure)


def predict_new(model: SupervisedIRT, methods: Sequence[str], cases: Cases) -> FoldResult:
    """The model's own predictions, then those of the other methods, taught by its own people."""
    people = cases.survey()
    scores = model.rule_scores(people).to_numpy(float)[None]
    predicted = margins(scores, model.threshold_, cases.answers) > 0
    own = FoldResult(scores, model.predict_proba(people)[None, :, 1], predicted, 0, {})
    if not methods[1:]:
        return own
    fitted = model._predictor()
    template = clone(fitted.model).set_params(q=fitted.model._named_q())
    sampled = judged_sample(cases, [np.ones(len(cases), bool)])
    others = predict_people(template, methods[1:], fitted.grouped[0], cases.answers, sampled)
    return FoldResult(
        np.vstack([own.scores, others.scores]),
        np.vstack([own.chances, others.chances]),
        np.vstack([own.predicted, others.predicted]),
        others.unconverged,
        {},
    )


def _renamed(model: SupervisedIRT, given: Survey) -> tuple[str, ...]:
    own, theirs = model.outcome_question_, given.outcome_question
    assert own is not None and theirs is not None
    if set(own.labels) == set(theirs.labels) or theirs.labels == ("0", "1"):
        return ()
    return (f"The outcome “{theirs.labels[1]}” stands for the model's “{own.labels[1]}”.",)
