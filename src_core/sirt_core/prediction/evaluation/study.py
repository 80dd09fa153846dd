"""What `evaluate` and `shorten` both start from: a survey's cases, split into sound folds."""

from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
from sklearn.base import clone

from sirt_core.arrays import Mask
from sirt_core.irt import LEAK, largest_gaps
from sirt_core.prediction import arguments
from sirt_core.prediction.cases.cases import Cases
from sirt_core.prediction.cases.duplicates import grouped_cases
from sirt_core.prediction.model import SupervisedIRT
from sirt_core.prediction.outcome_model import check_outcome
from sirt_core.prediction.scorecard.nearby import Nearby
from sirt_core.survey import MISSING, Survey, as_survey
from sirt_core.words import counted, listed

# Each fold refits everything, and holds a mask of all the rows.
MOST_FOLDS = 100


def given_survey(model: Any, X: Any, y: Any, sample_weight: Any, weight_kind: str) -> Survey:
    """The survey that the arguments mean: the model's own if X is None."""
    if not isinstance(model, SupervisedIRT):
        raise TypeError(
            f"The model must be a SupervisedIRT, not {type(model).__name__}. "
            "Pass SupervisedIRT() first, and then the survey."
        )
    model._checked()
    if X is None and (X := getattr(model, "survey_", None)) is None:
        raise ValueError("This needs people's answers, and the model holds none. Pass the survey.")
    return as_survey(X, y, sample_weight, weight_kind)


def read_study(
    model: SupervisedIRT, given: Survey
) -> tuple[SupervisedIRT, Survey, Cases, tuple[str, ...]]:
    """An unfitted copy of the model, the survey of its items, that survey's cases, and notes."""
    survey = _own_items(given, model)
    check_outcome(survey)
    cases, notes = grouped_cases(
        survey, survey.questions, lambda: SupervisedIRT()._refit(survey, None)
    )
    notes += outcome_notes(survey)
    if survey is not given:
        kept = set(survey.items)
        others = [item for item in given.items if item not in kept]
        notes += (f"Left out, since the fitted model does not use them: {listed(others)}.",)
    elif hasattr(model, "questions_") and not {q.name for q in model.questions_} <= {*given.items}:
        notes += ("The model was fitted to other items, so only its settings are used here.",)
    template = clone(model)
    template._read_q(survey)
    return template.set_params(q=template._scales), survey, cases, (*leak_notes(cases), *notes)


def fold_fits(model: Any, survey: Survey) -> dict[bytes, Nearby]:
    """Those that a model keeps, if these are its own people."""
    is_own = isinstance(model, SupervisedIRT) and survey is getattr(model, "survey_", None)
    return model._predictor().fold_fits if is_own else {}


def _own_items(survey: Survey, model: SupervisedIRT) -> Survey:
    """The survey as a fitted model sees it, so that a short form is not judged by the long one."""
    if not hasattr(model, "questions_"):
        return survey
    own = {question.column or question.name for question in (*model.questions_, *model.set_aside_)}
    kept = [q.name for q in survey.questions if (q.column or q.name) in own]
    is_part = len(own) == len(kept) < len(survey.questions)
    return survey.select(kept) if is_part and isinstance(kept[0], str) else survey


def outcome_notes(survey: Survey) -> tuple[str, ...]:
    unknown = int(np.count_nonzero(survey.classes == MISSING))
    return (f"Left out, with no outcome: {counted(unknown, 'row')}.",) if unknown else ()


def leak_notes(cases: Cases) -> tuple[str, ...]:
    """The folds are fitted without warnings, so the result itself has to tell of a leak."""
    counts = np.array([cases.take(cases.classes == outcome).counts for outcome in (0, 1)])
    gaps = largest_gaps(counts, cases.ordered)
    leaks = listed(q.name for q in compress(cases.questions, gaps >= LEAK))
    note = f"The answer to {leaks} gives the outcome away. If it is a leak, this accuracy is false."
    return (note,) if leaks else ()


def rows_and_people(survey: Survey, cases: Cases) -> tuple[int, int]:
    """The rows and the people behind some cases. Only a frequency makes a row count for more."""
    is_counted = survey.weights is not None and survey.weight_kind == "frequency"
    n_rows = round(cases.weights.sum()) if is_counted else len(cases)
    return n_rows, n_rows if survey.persons is None else len(np.unique(survey.persons[cases.rows]))


def in_words(n_rows: int, n_people: int) -> str:
    people = "1 person" if n_people == 1 else f"{n_people:,} people"
    return people if n_rows == n_people else f"{n_rows:,} rows of {people}"


def sound_folds(cases: Cases, n_folds: int, seed: int) -> list[Mask]:
    """The held-out rows of each fold. There are fewer folds if a class has fewer people."""
    arguments.whole("n_folds", n_folds, 2, MOST_FOLDS)
    arguments.whole("seed", seed, 0)
    fewest = min(len(np.unique(cases.groups[cases.classes == y])) for y in (0, 1))
    folds = list(cases.folds(max(min(n_folds, fewest), 2), seed))
    testable = any(cases.take(rows).class_sizes.all() for rows in folds)
    if not (testable and all(cases.take(~rows).can_teach() for rows in folds)):
        raise ValueError(
            "There are too few people to hold some out: every fold must leave both outcomes and an "
            f"item that varies. The rarer outcome has {counted(fewest, 'independent row')}."
        )
    return folds


def set_aside(survey: Survey, cases: Cases, share: float, seed: int) -> tuple[Survey, Cases, Cases]:
    """The survey and the cases without a share of the groups, and the cases of those groups."""
    arguments.whole("seed", seed, 0)
    turns = cases.turns(seed)
    chosen = np.floor((turns + 1) * share) > np.floor(turns * share)
    rest, holdout = cases.take(~chosen), cases.take(chosen)
    present = cases.class_sizes > 0
    if not (holdout.class_sizes[present].all() and rest.class_sizes[present].all()):
        lacking = "both outcomes" if present.all() else "people"
        raise ValueError(f"A holdout of {share:.0%} leaves one side without {lacking}.")
    weights = np.bincount(rest.rows, rest.weights, len(survey)).astype(float)
    if survey.weights is not None and survey.weight_kind == "frequency":
        survey = replace(survey, weights=weights)
    return survey.take(weights > 0), rest, holdout
