"""The report's section on how well the outcome is predicted."""

import pandas as pd

from sirt_core.prediction import METHOD_TITLES, Evaluation, Form, SupervisedIRT
from sirt_widgets.kit.models import outcome_of
from sirt_widgets.reports.blocks import Block, Notes, Picture, Section, shown, table, with_interval
from sirt_widgets.threshold.figure import threshold_chart
from sirt_widgets.threshold.rates import confusion, rates


def accuracy_section(
    model: SupervisedIRT, evaluation: Evaluation | str, form: Form | None
) -> Section:
    """Where there is a form, the one cut-off that is drawn is the form's, in its own section."""
    blocks: list[Block] = []
    if isinstance(evaluation, str):
        blocks.append(f"There is no comparison with the baselines. {evaluation}")
    else:
        blocks += _comparison(evaluation)
    if form is None:
        blocks += cutoff_blocks(model, "model")
    return Section("Accuracy", blocks)


def rates_at_cutoff(model: SupervisedIRT) -> "pd.Series[float]":
    scores, cutoff = model.rule_.distribution, model.threshold_
    return pd.Series({"cutoff": cutoff, **rates(confusion(scores.edges, scores.counts, cutoff))})


def cutoff_blocks(model: SupervisedIRT, noun: str) -> list[Block]:
    caption = f"The {noun}'s own out-of-sample scores. Its cut-off was " + (
        "tuned on them, which flatters these rates a little."
        if model.threshold is None
        else "given."
    )
    chart = threshold_chart(model.rule_, outcome_of(model)["labels"], rates_at_cutoff(model))
    return [Picture(chart, caption), Notes(model.rule_.notes)]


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
        "Calibration in the large": shown(summary["calibration_in_the_large"], "+.2f"),
        "Calibration slope": shown(summary["calibration_slope"]),
    }
    return [
        f"{evaluation.design} {what_was_learned(evaluation)}",
        table("A difference whose interval holds 0 could be chance.", ranks, marked=[0]),
        table(
            "With all the questions. "
            "Sensitivity is the share of the positive group that is found, and specificity the "
            "share of the others who are cleared. The F-score is their harmonic mean, not F1. "
            "Predicted risks are best where the Brier score is low, calibration in the large is "
            "near 0 (above it, they are too low) and the slope is near 1.",
            decisions,
            marked=[0],
        ),
        Notes([note for note in evaluation.notes if not note.startswith("f_score")]),
    ]


def what_was_learned(evaluation: Evaluation) -> str:
    if evaluation.external:
        return "Nothing was fitted or tuned on these people, the cut-off included."
    if evaluation.threshold is None:
        return "All fitting and tuning, the cut-off's too, was redone in each fold."
    return (
        f"The model's cut-off was given, and stayed at {evaluation.threshold:.3f}. All other "
        "fitting and tuning was redone in each fold."
    )
