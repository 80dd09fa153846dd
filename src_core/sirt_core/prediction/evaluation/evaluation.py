"""`evaluate`: out-of-sample accuracy of our rules and of plain baselines, on the same people."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from sirt_core.arrays import Floats, Mask
from sirt_core.irt.estimators import choice
from sirt_core.prediction.cases.cases import Cases
from sirt_core.prediction.evaluation.estimates import Judge, variance_inflation
from sirt_core.prediction.evaluation.external import NewPeople, new_people, predict_new
from sirt_core.prediction.evaluation.methods import (
    METHOD_TITLES,
    METHODS,
    SEARCHING,
    judged_sample,
    predict_fold,
)
from sirt_core.prediction.evaluation.study import (
    fold_fits,
    given_survey,
    in_words,
    read_study,
    rows_and_people,
    sound_folds,
)
from sirt_core.prediction.model import SupervisedIRT
from sirt_core.prediction.neighbors.votes import REFERENCE_SIZE
from sirt_core.prediction.parallel import Progress, run
from sirt_core.prediction.rules.tuning import unconverged_folds_note
from sirt_core.summary import summary_html
from sirt_core.survey import AnswerTable, ItemName, PerPerson
from sirt_core.threads import threads_for
from sirt_core.words import listed

SHOWN = ["auc", "auc_low", "auc_high", "f_score", "sensitivity", "specificity"]
# A smaller difference in AUC is no reason to change methods, however sure it is.
CLEAR_AUC = 0.01
# In log-odds: a chance of 20% that should be 24%.
CLEAR_SHIFT = 0.25
_NO_PEOPLE = (
    "The model was saved without its people. So no baseline could learn from them, and an overlap "
    "with them may go unnoticed, which would flatter it. Save it with include_people=True for both."
)


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """What `evaluate` finds: the accuracy on people whom the model has not seen.

    Attributes
    ----------
    summary : DataFrame
        By method, the model's own rule first. `auc`, the area under the ROC curve, is how often a
        positive person scores above a negative one. `sensitivity` is the share of the positive
        class that is flagged, `specificity` the share of the others who are not, and `f_score`
        their harmonic mean, which is not F1. `brier` is the mean squared error of the chances.
        `calibration_in_the_large` is above 0 if the chances are too low, and `calibration_slope` is
        below 1 if they are too extreme. Each has a 95% interval, as from `auc_low` to `auc_high`.
    differences : DataFrame
        By method, the same measures less those of the model's rule, paired by person.
    calibration : DataFrame
        By method and tenth of the predicted chance: the number of `people`, their mean `predicted`
        chance, and the `observed` share of positives.
    predictions : DataFrame
        By row: its fold, its outcome and each method's chance, or NaN if that method was not judged
        on it. These are people's rows, unlike the other tables.
    notes : tuple of str
        What a reader of the tables must not miss.
    rule : str
        The model's own rule.
    threshold : float or None
        Its cut-off if that was given, or None if it was tuned.
    items, outcome : tuple and str
        The names of what predicts, and of what is predicted.
    external : bool
        Whether the fitted model was judged on other people. If not, its settings were
        cross-validated in `n_folds` folds.
    surely_new : bool
        False if some of them could have trained the model unnoticed: it was saved without its
        people, or has too few items to know them by their answers.
    n_rows, n_people : int
        How many were judged. A sampling weight adds to neither.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> survey = sw.datasets.load("phq9").take(range(600))
    >>> model = sw.SupervisedIRT().fit(survey)
    >>> sw.evaluate(model, methods="sum_score").verdicts.to_dict()
    {'sum_score': 'no clear difference'}
    """

    summary: pd.DataFrame
    differences: pd.DataFrame
    calibration: pd.DataFrame
    predictions: pd.DataFrame
    rule: str
    threshold: float | None
    items: tuple[ItemName, ...]
    outcome: ItemName
    external: bool
    surely_new: bool
    n_folds: int
    seed: int
    n_rows: int
    n_people: int
    notes: tuple[str, ...]

    @property
    def design(self) -> str:
        """What was done, as a sentence."""
        people = in_words(self.n_rows, self.n_people)
        if self.external:
            doubt = "" if self.surely_new else ", if these people are all new"
            return f"External validation{doubt}: the model was judged as it stands, on {people}."
        return (
            f"Cross-validation: {people} were split into {self.n_folds} folds, each predicted anew."
        )

    @property
    def verdicts(self) -> pd.Series[str]:
        """By method: "better" or "worse", if by a margin that matters and is more than chance."""
        gaps = self.differences
        sizable = gaps["auc"].abs() >= CLEAR_AUC
        clear = [sizable & (gaps["auc_low"] > 0), sizable & (gaps["auc_high"] < 0)]
        return pd.Series(np.select(clear, ["better", "worse"], "no clear difference"), gaps.index)

    def __repr__(self) -> str:
        table = self._shown().to_string(float_format="{:.3f}".format)
        return "\n".join([self.design, table, *(f"- {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        return summary_html(self.design, self._shown(), self.notes)

    def _shown(self) -> pd.DataFrame:
        return self.summary[SHOWN + ["calibration_in_the_large"] * self.external]


def evaluate(
    model: SupervisedIRT,
    X: AnswerTable | None = None,
    y: PerPerson | None = None,
    sample_weight: PerPerson | None = None,
    *,
    weight_kind: str = "sampling",
    methods: str | Sequence[str] | None = None,
    n_folds: int = 5,
    seed: int = 0,
    progress: Progress = True,
    n_jobs: int | None = None,
) -> Evaluation:
    """How well a model predicts people whom it has not seen, beside plain baselines.

    A fitted model that is given other people is judged as it stands, without any who trained it.
    With its own people, or unfitted, its settings are cross-validated: all fitting and tuning is
    redone inside each fold. The result's `external` and `design` say which was done.

    Parameters
    ----------
    model : SupervisedIRT
        Fitted or not. If it is fitted to some of the items, only those count.
    X : Survey, DataFrame or array, optional
        The answers, with a row for each person. By default those that the model was fitted to.
    y : array-like, optional
        Each person's outcome. By default the survey's own.
    sample_weight : array-like, optional
        A weight for each row. Without it, a survey keeps its own weights and their kind.
    weight_kind : {"sampling", "frequency"}, default "sampling"
        Say "frequency" if each weight counts identical rows. The scale of sampling weights does not
        matter.
    methods : str or list of str, optional
        What to compare with the model's own rule: other rules, "sum_score", "l1_logistic" (lasso),
        "ridge_logistic", "boosted_trees", "euclidean_knn" (nearest neighbors) and "lmnn" (the same
        with a learned distance), or "all". By default all but "lmnn".
    n_folds : int, default 5
        Into how many parts cross-validation splits the people.
    seed : int, default 0
        The same seed gives the same result.
    progress : bool or callable, default True
        True shows a text bar during long work. A function is called with (done, total) in its
        place.
    n_jobs : int, optional
        How many processes share the work, through joblib. By default one.

    Returns
    -------
    Evaluation
        Its `summary` has each method's area under the ROC curve (`auc`), sensitivity and
        specificity with intervals, and its `verdicts` say which methods do better or worse.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> survey = sw.datasets.load("phq9").take(range(600))
    >>> model = sw.SupervisedIRT().fit(survey)
    >>> sw.evaluate(model, methods="sum_score").summary[["auc", "auc_low", "auc_high"]].round(2)
                auc  auc_low  auc_high
    method
    scorecard  0.76     0.68      0.82
    sum_score  0.76     0.68      0.82
    """
    survey = given_survey(model, X, y, sample_weight, weight_kind)
    cases, notes, surely_new = NewPeople()
    if X is not None and hasattr(model, "questions_"):
        cases, notes, surely_new = new_people(model, X, survey, by_value=y is not None)
    external = cases is not None
    if cases is None:
        template, survey, cases, of_study = read_study(model, survey)
        names, notes = _method_names(template.rule, methods), notes + of_study
        folds = sound_folds(cases, n_folds, seed)
        work = partial(predict_fold, template, names, cases, judged_sample(cases, folds))
        with threads_for(cases.answers.size):
            results = run(work, folds, len(folds), "Evaluating", progress, n_jobs)
        kept = fold_fits(model, survey)
        kept.clear()
        kept.update(fit for result in results for fit in result.fits.items())
        items, n_taught = survey.items, len(cases) - int(np.sum(folds, axis=1).min())
    else:
        names = _method_names(model.rule_.name, methods)
        if model.survey_ is None:
            names, notes = names[:1], (_NO_PEOPLE, *notes)
        folds = [np.ones(len(cases), bool)]
        with threads_for(cases.answers.size):
            results = run(partial(predict_new, model, names), [cases], 1, "Evaluating", progress, 1)
        items = [question.name for question in (*model.questions_, *model.set_aside_)]
        n_taught = len(model.survey_ or ())

    order = np.concatenate([np.flatnonzero(rows) for rows in folds]).argsort()
    scores, chances, predicted = (
        np.hstack([getattr(result, field) for result in results])[:, order]
        for field in ("scores", "chances", "predicted")
    )
    by_row = {"fold": np.argmax(folds, axis=0), "outcome": cases.classes}
    predictions = pd.DataFrame(by_row | dict(zip(names, chances, strict=True)), cases.rows)
    predictions = predictions.sort_index(kind="stable")
    notes += unconverged_folds_note(sum(result.unconverged for result in results))
    assert survey.outcome_question is not None
    result = Evaluation(
        *_tables(names, cases, folds, scores, chances, predicted),
        predictions.set_axis(survey.index[predictions.index]),
        names[0],
        model.threshold,
        tuple(items),
        survey.outcome_question.name,
        external,
        surely_new,
        len(folds),
        seed,
        *rows_and_people(survey, cases),
        notes,
    )
    remarks = (*_findings(result), *_sampling_notes(predictions[names], n_taught))
    return replace(result, notes=(*notes, *remarks))


def _method_names(rule: str, methods: str | Sequence[str] | None) -> list[str]:
    if methods is None:
        methods = [name for name in METHODS if name != "lmnn"]
    elif isinstance(methods, str):
        methods = METHODS if methods == "all" else [methods]
    return list(dict.fromkeys([rule, *(choice("methods", name, METHODS) for name in methods)]))


def _tables(
    names: Sequence[str],
    cases: Cases,
    folds: Sequence[Mask],
    scores: Floats,
    chances: Floats,
    predicted: Mask,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The summary, the differences and the calibration, from (methods, cases) predictions."""
    summary: list[dict[str, float]] = [{} for _ in names]
    differences: list[dict[str, float]] = [{} for _ in names]
    calibration = []
    for row in range(len(names)):
        rows = np.isfinite(scores[row])
        judged = cases if rows.all() else cases.represented_by(rows)
        judge = Judge(judged, [fold[rows] for fold in folds])
        estimates, own = (
            judge.measures(scores[method, rows], predicted[method, rows], chances[method, rows])
            for method in (row, 0)
        )
        factors = [
            variance_inflation(each["auc"], len(cases.questions)) if len(folds) > 1 else 1.0
            for each in (estimates, own)
        ]
        for measure, estimate in estimates.items():
            summary[row] |= estimate.columns(measure, factors[0])
            differences[row] |= (estimate - own[measure]).columns(measure, max(factors))
        calibration.append(judge.bins(chances[row, rows]))
    index = pd.Index(names, name="method")
    return (
        pd.DataFrame(summary, index),
        pd.DataFrame(differences, index).iloc[1:],
        pd.concat(calibration, keys=index),
    )


def _findings(result: Evaluation) -> Iterator[str]:
    """What a reader of the table must not miss."""
    own, aucs = result.summary.iloc[0], result.summary["auc"]
    if own["auc_low"] <= 0.5:
        yield "The model's AUC cannot be told from chance (0.5)."
    better = aucs.iloc[1:][result.verdicts == "better"].sort_values(ascending=False)
    if len(better):
        rivals = listed(f"{METHOD_TITLES[str(name)]} ({auc:.3f})" for name, auc in better.items())
        yield f"Clearly better than this model's AUC of {own['auc']:.3f}: {rivals}."
    low, shift, high = (own[f"calibration_in_the_large{end}"] for end in ("_low", "", "_high"))
    if abs(shift) >= CLEAR_SHIFT and low * high > 0:
        bins = result.calibration.loc[result.rule]
        expected, found = np.average(bins[["predicted", "observed"]], 0, bins["people"])
        yield (
            f"The model's chances are too {'low' if found > expected else 'high'} for these "
            f"people: it expects {expected:.1%} to be positive, and {found:.1%} are."
        )


def _sampling_notes(chances: pd.DataFrame, n_taught: int) -> Iterator[str]:
    if chances.columns.isin(SEARCHING).any() and n_taught > REFERENCE_SIZE:
        yield f"Neighbors are sought in a seeded sample of {REFERENCE_SIZE:,} training rows."
    if sampled := list(chances.columns[chances.count() < len(chances)]):
        size = chances.count().min()
        yield f"Judged on a seeded sample of {size:,} held-out rows: {listed(sampled)}."
    yield "f_score is the harmonic mean of sensitivity and specificity, not F1."
