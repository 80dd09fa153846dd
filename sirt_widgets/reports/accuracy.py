"""The report's section on how well the outcome is predicted."""

import numpy as np
import pandas as pd

from sirt_core.prediction.evaluation import Evaluation
from sirt_core.prediction.model import SupervisedIRT
from sirt_widgets.findings import METHOD_TITLES
from sirt_widgets.kit.models import outcome_of
from sirt_widgets.reports.blocks import Block, Notes, Section, picture, shown, table, with_interval
from sirt_widgets.threshold.figure import threshold_figure
from sirt_widgets.threshold.rates import confusion, rates


def accuracy_section(model: SupervisedIRT, evaluation: Evaluation | str) -> Section:
    blocks: list[Block] = []
    if isinstance(evaluation, str):
        blocks.append(f"There is no comparison with the baselines. {evaluation}")
    else:
        blocks += _comparison(evaluation)
    scores, cutoff = model.rule_.distribution, model.threshold_
    at_cutoff = pd.Series(
        {"cutoff": cutoff, **rates(confusion(scores.edges, scores.counts, cutoff))}
    )
    caption = "The model's own out-of-sample scores. Its cut-off was " + (
        "tuned on them, which flatters these rates a little."
        if model.threshold is None
        else "given."
    )
    figure = threshold_figure(model.rule_, outcome_of(model)["labels"], at_cutoff)
    return Section("Accuracy", [*blocks, picture(figure, caption), Notes(model.rule_.notes)])


def _comparison(evaluation: Evaluation) -> list[Block]:
    summary = evaluation.summary
    titles = [METHOD_TITLES[method] for method in summary.index]
    titles[0] += " (this model)"
    ranks = {
        "Method": titles,
        "AUC (95% interval)": with_interval(summary, "auc", ".3f"),
        "Against this model": ["", *with_interval(evaluation.differences, "auc", "+.3f")],
    }
    decisions = {
        "Method": titles,
        "Sensitivity": with_interval(summary, "sensitivity"),
        "Specificity": with_interval(summary, "specificity"),
        "F-score": shown(summary["f_score"]),
        "Brier score": shown(summary["brier"], ".3f"),
        "Calibration slope": shown(np.asarray(summary["calibration_slope"])),
    }
    return [
        f"Each of {evaluation.n_people:,.0f} rows was predicted by a model that never saw it, in "
        f"{evaluation.n_folds} folds. All fitting and tuning, the cut-off's too, was redone in "
        "each fold.",
        table("A difference whose interval holds 0 could be chance.", ranks, marked=[0]),
        table(
            "Sensitivity is the share of the positive group that is found, and specificity the "
            "share of the others who are cleared. The F-score is their harmonic mean, not F1. "
            "Predicted risks are best where the Brier score is low and the slope is near 1.",
            decisions,
            marked=[0],
        ),
        Notes([note for note in evaluation.notes if not note.startswith("f_score")]),
    ]
