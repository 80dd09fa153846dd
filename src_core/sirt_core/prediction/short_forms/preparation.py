"""From a survey to the `Setting` of a search."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from sirt_core.classical import TOTAL, ItemAnalysis, Reverse, item_analysis
from sirt_core.prediction import arguments
from sirt_core.prediction.cases.cases import Cases, cases_in_file_order, is_blank
from sirt_core.prediction.evaluation.study import (
    MOST_FOLDS,
    in_words,
    read_study,
    rows_and_people,
    set_aside,
    sound_folds,
)
from sirt_core.prediction.model import SupervisedIRT
from sirt_core.prediction.parallel import Progress
from sirt_core.prediction.scorecard.nearby import Nearby
from sirt_core.prediction.short_forms.constraints import Quotas
from sirt_core.prediction.short_forms.scale_trial import ScaleTrial
from sirt_core.prediction.short_forms.setting import Fit, Setting, with_known_outcome
from sirt_core.prediction.short_forms.trial import Trial
from sirt_core.survey import MISSING, ItemName, Survey
from sirt_core.words import counted, listed

Study = tuple[SupervisedIRT, Survey, Cases, tuple[str, ...]]
Lists = Mapping[str, Sequence[ItemName]]

# Fewer people leave a fold no covariance to speak of, and could be read from the figures.
FEWEST_FOR_SCALES = 10
_UNSEEN_PAIRS = (
    "Some items of a scale were never answered together. They are taken to correlate as its other "
    "items do."
)


def study_of(model: SupervisedIRT | None, survey: Survey) -> Study:
    """As `read_study` gives it. With no model and no outcome, everyone is of one class."""
    if model is not None or survey.classes is not None:
        return read_study(model or SupervisedIRT(), survey)
    alike = replace(survey, classes=np.where(is_blank(survey.answers), MISSING, 0).astype(np.int8))
    cases = cases_in_file_order(alike, survey.questions)
    _require_people(cases, "A short form needs")
    return SupervisedIRT(), survey, cases.regrouped(cases.groups, survey.index), ()


def prepared(
    study: Study,
    known: Mapping[bytes, Nearby],
    subscales: Lists,
    quotas: Quotas,
    reverse: Reverse,
    holdout: float,
    n_folds: int,
    seed: int,
    progress: Progress,
    n_jobs: int | None,
) -> Setting:
    """`known` is as for `Trial`. The later arguments are those of `shorten`."""
    template, survey, cases, notes = study
    untouched, count, has_outcome = None, (0, 0), survey.classes is not None
    if arguments.between("holdout", holdout, 0, 0.9):
        rest, cases, untouched = set_aside(survey, cases, holdout, seed)
        survey, count = rest, rows_and_people(survey, untouched)
        notes += (f"Held out, and used for nothing here: {in_words(*count)}.",)
    trial, scales, analysis = None, None, None
    if has_outcome:
        trial = Trial(cases, sound_folds(cases, n_folds, seed), known, progress, n_jobs)
        n_folds = len(trial.folds)
    else:
        arguments.whole("seed", seed, 0)
        _require_people(cases, "The search needs")
        if untouched is not None:
            _require_people(untouched, "A holdout needs")
        n_folds = min(arguments.whole("n_folds", n_folds, 2, MOST_FOLDS), len(cases.starts))
    if measured := _measured(cases, subscales, has_outcome):
        analysis = item_analysis(with_known_outcome(survey), measured, reverse=reverse)
        keys = analysis.keys.reindex(survey.items, fill_value=0)
        is_exam = any(question.marking for question in survey.questions)
        guessed = isinstance(reverse, str) and reverse == "auto" and not is_exam
        scales = ScaleTrial(cases, keys, guessed, n_folds, seed)
        notes += _scale_notes(survey, subscales, analysis, scales, has_outcome)
    elif not has_outcome:
        raise ValueError(
            "With no outcome, there must be a scale to shorten: two items or more whose answers "
            "have an order and vary."
        )
    full = Fit(template, survey)
    return Setting(
        full, trial, scales, analysis, untouched, count, subscales, quotas, n_folds, seed, notes
    )


def _measured(cases: Cases, subscales: Lists, has_outcome: bool) -> dict[str, list[ItemName]]:
    """The scales that have a reliability, with their items that can be summed."""
    varies = np.count_nonzero(cases.counts, axis=1) > 1
    usable = [q.name for q, does in zip(cases.questions, varies, strict=True) if does and q.ordered]
    wanted = subscales or ({} if has_outcome else {TOTAL: usable})
    scales = {name: [item for item in usable if item in own] for name, own in wanted.items()}
    return {name: own for name, own in scales.items() if len(own) > 1}


def _scale_notes(
    survey: Survey, subscales: Lists, analysis: ItemAnalysis, scales: ScaleTrial, has_outcome: bool
) -> tuple[str, ...]:
    notes = [_UNSEEN_PAIRS] * scales.has_unseen_pairs
    if turned := [item for own in analysis.reversed.values() for item in own]:
        notes.append(f"Scored in reverse: {listed(dict.fromkeys(turned), 40)}.")
    if few := [name for name in subscales if name not in scales.names]:
        notes.append(f"No figures, for want of two items that can be summed: {listed(few)}.")
    if not has_outcome:
        if not subscales:
            notes.append("There is no outcome and no subscale, so the items count as one scale.")
        named = {item for own in subscales.values() for item in own}
        summed = zip(survey.items, np.abs(scales.keys).sum(axis=1), strict=True)
        if unused := [item for item, is_summed in summed if not (is_summed or item in named)]:
            notes.append(f"In no scale: {listed(unused)}.")
    return tuple(notes)


def _require_people(cases: Cases, who_needs: str) -> None:
    people = len(np.unique(cases.groups))
    if people < FEWEST_FOR_SCALES:
        raise ValueError(
            f"{who_needs} the answers of {FEWEST_FOR_SCALES} people at least, and has "
            f"{counted(people, 'independent row')}."
        )
