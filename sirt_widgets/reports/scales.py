"""The report's section on several traits: which scale carries the outcome, and what adds to it."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from sirt_core.moments import Z_95
from sirt_core.prediction import SupervisedIRT
from sirt_widgets.findings import Finding
from sirt_widgets.kit import palette
from sirt_widgets.kit.charts import Axis, Chart, Panel, Row, Scale
from sirt_widgets.kit.marks import Bars, Rule, Whiskers
from sirt_widgets.kit.models import class_labels
from sirt_widgets.kit.scales import NO_SCALE
from sirt_widgets.reports.blocks import MOST_CORRELATED, Block, Picture, Section, shown, table
from sirt_widgets.reports.items import MOST_ROWS, first_of, with_errors, wording

_TITLES = {"separation": "Separation (SDs)", "weight": "Weight, with the others held equal"}


def scales_section(model: SupervisedIRT, found: Mapping[str, Finding]) -> Section:
    assert model.outcome_question_ is not None
    effects, groups = model.trait_effects(), class_labels(model.outcome_question_)
    meaning = (
        f"The separation is how many standard deviations the group “{groups[1]}” lies above the "
        "other on a scale's trait. The weight is what one standard deviation adds to the log-odds "
        "of being in that group, among people who are alike on the other traits. Lines are 95% "
        "intervals."
    )
    columns = {
        "Scale": list(map(str, effects.index)),
        "Questions": shown(effects["items"], ".0f"),
        "Reliability": shown(effects["reliability"]),
        "Separation": with_errors(effects["separation"], effects["separation_error"]),
        "Weight": with_errors(effects["weight"], effects["weight_error"]),
    }
    caption = "The scales, with standard errors. Those in bold carry the outcome."
    blocks: list[Block] = [
        found["scales"],
        Picture(_scales_chart(effects, groups), meaning),
        table(caption, columns, marked=np.flatnonzero(effects["carries"]).tolist()),
    ]
    if 1 < len(effects) <= MOST_CORRELATED:
        correlations = model.trait_correlations_
        columns = {"Scale": [f"{k}. {trait}" for k, trait in enumerate(correlations, 1)]}
        columns |= {str(k): shown(correlations[t]) for k, t in enumerate(correlations, 1)}
        blocks.append(table("The traits' correlations, within each group.", columns))
    blocks.append(found["beyond"])
    if (adding := found["beyond"].table) is not None:
        top = adding.head(MOST_ROWS)
        columns = {
            "Question": wording(model, top.index),
            "Scale": [NO_SCALE if trait is None else str(trait) for trait in top["scale"]],
            "Direct effect": with_errors(top["direct_effect"], top["standard_error"]),
        }
        caption = (
            f"A direct effect is the log-odds of a higher answer in the group “{groups[1]}” less "
            "those in the other, at the same traits."
        )
        blocks.append(table(caption + first_of(len(adding), MOST_ROWS), columns, n_worded=2))
    return Section("Scales and the outcome", blocks)


def _scales_chart(effects: pd.DataFrame, groups: Sequence[str]) -> Chart:
    places = np.arange(len(effects))
    ends = {
        column: effects[column].to_numpy() + np.outer([-Z_95, Z_95], effects[f"{column}_error"])
        for column in _TITLES
    }
    both = Scale.of(Axis(), [np.zeros(1), effects[list(_TITLES)].to_numpy(), *ends.values()])
    panels: list[Panel] = []
    for column, label in _TITLES.items():
        colors = [palette.CLASS_COLORS[int(each > 0)] for each in effects[column]]
        marks = [Bars(effects[column], places, colors=colors), Whiskers(ends[column], places)]
        rows = Axis.of_rows(Row("" if panels else str(trait)) for trait in effects.index)
        along = Axis(label, both.low, both.high, most_steps=5)
        panels.append(Panel([*marks, Rule(x=0)], along, rows))
    title = f"Which scale carries the outcome: above 0 goes with “{groups[1]}”"
    return Chart(title, [panels], (7.5, 1.1 + 0.3 * len(effects)))
