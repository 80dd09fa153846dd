"""`evaluate`: out-of-sample accuracy of our rules and of plain baselines, on the same folds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from sirt_core.irt.options import choice
from sirt_core.prediction.estimates import Judge, widening
from sirt_core.prediction.methods import METHODS, MOST_JUDGED, SEARCHING, FoldResult, predict_fold
from sirt_core.prediction.model import SupervisedIRT
from sirt_core.prediction.study import read_study, sound_folds
from sirt_core.prediction.tuning import convergence_notes
from sirt_core.prediction.votes import REFERENCE_SIZE
from sirt_core.prediction.work import Progress, run
from sirt_core.summary import summary_html
from sirt_core.survey.question import ItemName
from sirt_core.words import listed

SHOWN = ["auc", "auc_low", "auc_high", "f_score", "sensitivity", "specificity"]


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """Held-out accuracy. A column `x` comes with `x_low` and `x_high`, its 95% interval.

    Attributes:
        summary: By method, the model's own rule first: auc, f_score (Eq. 45, not F1),
            sensitivity, specificity, brier and calibration_slope.
        differences: By method, the same measures less those of the model's rule, paired.
        calibration: By method and tenth of the predicted chance: people, predicted, observed.
        predictions: By row: its fold, its outcome and each method's chance. These are people's
            rows, unlike the other tables. A row on which a method was not judged has NaN.
        rule: The model's own rule.
        items, outcome: The names of what predicts, and of what is predicted.
    """

    summary: pd.DataFrame
    differences: pd.DataFrame
    calibration: pd.DataFrame
    predictions: pd.DataFrame
    rule: str
    items: tuple[ItemName, ...]
    outcome: ItemName
    n_folds: int
    seed: int
    n_people: float
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        table = self.summary[SHOWN].to_string(float_format="{:.3f}".format)
        return "\n".join([self._headline(), table, *(f"- {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        return summary_html(self._headline(), self.summary[SHOWN], self.notes)

    def _headline(self) -> str:
        return f"Held-out accuracy in {self.n_folds} folds of {self.n_people:,.0f} rows"


def evaluate(
    model: SupervisedIRT,
    X: Any = None,
    y: Any = None,
    sample_weight: Any = None,
    *,
    methods: str | Sequence[str] | None = None,
    n_folds: int = 5,
    seed: int = 0,
    progress: Progress = True,
    n_jobs: int | None = None,
) -> Evaluation:
    """Cross-validate a model's settings. All fitting and tuning is redone inside each fold.

    Args:
        model: Its estimates are never used. If it is fitted to some of the items, only those count.
        X, y, sample_weight: As for `fit`. By default, what the model was fitted to.
        methods: What to compare with the model's own rule: other rules, "sum_score",
            "euclidean_knn", "l1_logistic" and "lmnn", or "all". By default all but LMNN.
        progress: A text bar for long work, False, or a function of (done, total).
        n_jobs: How many folds joblib runs at once.
    """
    template, survey, cases, notes = read_study(model, X, y, sample_weight)
    names = _method_names(template._checked()[0], methods)
    folds = sound_folds(cases, n_folds, seed)
    work = partial(predict_fold, template, names, cases)
    results = run(work, folds, len(folds), "Evaluating", progress, n_jobs)

    order = np.concatenate([np.flatnonzero(rows) for rows in folds]).argsort()
    scores, chances, predicted = (
        np.hstack([getattr(result, field) for result in results])[:, order]
        for field in ("scores", "chances", "predicted")
    )
    summary: list[dict[str, float]] = [{} for _ in names]
    differences: list[dict[str, float]] = [{} for _ in names]
    calibration = []
    for row in range(len(names)):
        rows = np.isfinite(scores[row])
        judged = cases if rows.all() else cases.sample(MOST_JUDGED)
        judge = Judge(judged, [fold[rows] for fold in folds])
        estimates, own = (
            judge.measures(scores[method, rows], predicted[method, rows], chances[method, rows])
            for method in (row, 0)
        )
        factors = [widening(each["auc"], len(cases.questions)) for each in (estimates, own)]
        for measure, estimate in estimates.items():
            summary[row] |= estimate.columns(measure, factors[0])
            differences[row] |= (estimate - own[measure]).columns(measure, max(factors))
        calibration.append(judge.bins(chances[row, rows]))

    assert survey.outcome_question is not None
    index = pd.Index(names, name="method")
    by_row = {"fold": np.argmax(folds, axis=0), "outcome": cases.classes}
    predictions = pd.DataFrame(by_row | dict(zip(names, chances, strict=True)), cases.rows)
    predictions = predictions.sort_index(kind="stable")
    return Evaluation(
        pd.DataFrame(summary, index),
        pd.DataFrame(differences, index).iloc[1:],
        pd.concat(calibration, keys=index),
        predictions.set_axis(survey.index[predictions.index]),
        names[0],
        tuple(survey.items),
        survey.outcome_question.name,
        len(folds),
        seed,
        float(cases.weights.sum()),
        (*notes, *_notes(names, summary[0], results, len(cases))),
    )


def _method_names(rule: str, methods: str | Sequence[str] | None) -> list[str]:
    if methods is None:
        methods = [name for name in METHODS if name != "lmnn"]
    elif isinstance(methods, str):
        methods = METHODS if methods == "all" else [methods]
    return list(dict.fromkeys([rule, *(choice("methods", name, METHODS) for name in methods)]))


def _notes(
    names: Sequence[str], own: dict[str, float], results: Sequence[FoldResult], n_rows: int
) -> Iterator[str]:
    if own["auc_low"] <= 0.5:
        yield "The model's AUC cannot be told from chance (0.5)."
    searching = [name for name in names if name in SEARCHING]
    if searching and n_rows - min(result.scores.shape[1] for result in results) > REFERENCE_SIZE:
        yield f"Neighbors are sought in a seeded sample of {REFERENCE_SIZE:,} training rows."
    if n_rows > MOST_JUDGED and (sampled := [name for name in searching if name != names[0]]):
        yield f"Judged on a seeded sample of {MOST_JUDGED:,} held-out rows: {listed(sampled)}."
    yield from convergence_notes(sum(result.unconverged for result in results))
    yield "f_score is the harmonic mean of sensitivity and specificity, not F1."
