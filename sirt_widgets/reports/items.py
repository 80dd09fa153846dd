"""The report's sections on the data and the questions."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from sirt_core.irt import head_count
from sirt_core.irt.estimators import ItemModel, has_cheap_tables
from sirt_core.prediction import SupervisedIRT
from sirt_core.survey import MISSING, ItemName
from sirt_core.words import counted
from sirt_widgets.curves.figure import fitted_chart
from sirt_widgets.curves.scales import fitted_curves
from sirt_widgets.findings import Finding
from sirt_widgets.kit.models import class_labels, wording_of
from sirt_widgets.kit.scales import has_scales
from sirt_widgets.kit.trait_ends import trait_ends
from sirt_widgets.ranking.figure import ranking_chart
from sirt_widgets.reports.blocks import Block, Picture, Section, abridged, shown, table

MOST_ROWS, MOST_BARS, MOST_FLAGS = 40, 15, 10


def wording(model: ItemModel, names: Iterable[ItemName]) -> list[str]:
    texts = wording_of(model)
    return [texts[name] for name in names]


def data_section(model: ItemModel) -> Section:
    """Who and what was analyzed, what was left out, and all that coding decided."""
    if not model.n_people_:
        return Section("Data and exclusions", ["The parameters were given, so there are no data."])
    counts: dict[str, float] = {}
    if (survey := model.survey_) is not None:
        weightless = survey.case_weights == 0
        unknown = np.zeros(len(survey), bool)
        if model.outcome_question_ is not None and survey.classes is not None:
            unknown = (survey.classes == MISSING) & ~weightless
        used = ~weightless & ~unknown
        counts = {
            "Rows in the survey": len(survey),
            "Left out for a weight of 0": int(weightless.sum()),
            "Left out for having no outcome": int(unknown.sum()),
            "Rows analyzed": int(used.sum()),
            "Of those, rows with no answer at all": int(
                (survey.answers[used] < 0).all(axis=1).sum()
            ),
        }
        if survey.persons is not None:
            counts["People behind those rows"] = len(np.unique(survey.persons[used]))
    weighted = survey is None or survey.weights is not None
    is_sampled = survey is not None and weighted and survey.weight_kind == "sampling"
    if model.outcome_question_ is not None:
        for y, label in enumerate(class_labels(model.outcome_question_)):
            share, size = model.class_shares_[y], model.class_shares_[y] * model.n_people_
            if survey is not None:
                size = head_count(survey, used & (survey.classes == y))
            counts[f"In the group “{label}” ({share:.1%}{' by weight' * is_sampled})"] = size
    elif weighted and not is_sampled:
        counts["People"] = model.n_people_
    counts["Questions analyzed"] = len(model.questions_)
    counts["Questions set aside, since no two answers differ"] = len(model.set_aside_)
    counts = {name: count for name, count in counts.items() if count}

    weight = model.n_people_ if survey is None else survey.case_weights[used].sum()
    answered = float(model.counts_.expected.sum()) / (weight * len(model.questions_))
    text = (
        f"{max(1 - answered, 0):.1%} of the answers are missing. They are not filled in: each "
        "person counts for the questions that they answered."
    )
    if answered > 1 - 1e-6:
        text = "No answer is missing."
    if survey is None:
        text += " The model was saved without people's rows, so only its notes count exclusions."
    caption = "What was analyzed." + " Groups are counted by any weights." * (
        weighted and not is_sampled
    )
    columns = {"Data": counts, "Number": shown(counts.values(), ",.0f")}
    return Section("Data and exclusions", [table(caption, columns), text, abridged(model.notes_)])


def ranking_section(model: SupervisedIRT) -> Section:
    assert model.outcome_question_ is not None
    ranking, groups = model.informativeness(), class_labels(model.outcome_question_)
    chart = ranking_chart(
        ranking.head(MOST_BARS), len(ranking), "ks", groups, (), wording_of(model)
    )
    top = ranking.head(MOST_ROWS)
    signs = top["direction"].replace(0, 1)
    columns = {
        "Question": [f"{rank}. {text}" for rank, text in enumerate(wording(model, top.index), 1)],
        **_scale_column(top),
        "Gap (KS)": shown(signs * top["ks"], "+.3f"),
        "Through the trait": shown(top["through_trait"], "+.3f"),
        "Its own": shown(top["direct"], "+.3f"),
        "Gap as counted": shown(top["observed_ks"], ".3f"),
        "KL": shown(top["kl"], ".3f"),
    }
    ordered = [question.ordered for question in model.questions_]
    meaning = "A gap of 0.30 means that the groups differ by 30 percentage points in the share who "
    if all(ordered):
        meaning += "answer at least that high, at some point of the scale."
    else:
        meaning += "give one of some set of answers: the set on which they differ most."
        meaning += " On a scale, it is all answers from some point up." * any(ordered)
    trait = "its scale's trait" if model.traits_ else "the trait that all questions share"
    meaning += f" Part of it comes through {trait}; the rest is the question's own."
    caption = f"The gap is positive where the group “{groups[1]}” answers higher. " * any(ordered)
    caption += "Where answers have no order, the gap is never negative. " * (not all(ordered))
    caption += (
        "KL is the groups' divergence over the variance of the answers, so it favors questions "
        "that few endorse."
    )
    blocks: list[Block] = [
        Picture(chart, meaning),
        table(caption + first_of(len(ranking), MOST_ROWS), columns, 1 + ("scale" in top)),
    ]
    return Section("Ranking of the questions", blocks)


def curves_section(model: ItemModel, order: list[ItemName], chosen: list[ItemName]) -> Section:
    """The curves of the `chosen` items, and the parameters of the first in `order`."""
    fitted = fitted_curves(model)
    blocks: list[Block] = [
        "Each curve shows how the chance of an answer changes along the trait, in standard "
        "deviations. A steep curve separates people sharply. Where the dots lie on the curves, the "
        "model describes the answers well.",
        trait_ends(model),
    ]
    for name, text in zip(chosen, wording(model, chosen), strict=True):
        chart = fitted_chart(
            fitted, fitted.shapes, fitted.places[name], "cumulative", has_scales(model)
        )
        blocks.append(Picture(chart, f"The curves of “{text}”."))

    names = order[:MOST_ROWS]
    estimates, errors = model.item_parameters().loc[names], None
    if model.covariance_ is not None or has_cheap_tables(model):
        errors = model.standard_errors().loc[names]
    # The sign of a nominal item's summary goes by how its answers happen to be listed.
    nominal = estimates.index.isin([q.name for q in model.questions_ if not q.ordered])
    signed = estimates.columns.intersection(["discrimination", "direct_effect"])
    estimates.loc[nominal, signed] = estimates.loc[nominal, signed].abs()
    columns = {"Question": wording(model, names), **_scale_column(estimates)}
    titles = {"discrimination": "Discrimination", "difficulty": "Difficulty"}
    titles |= {"guessing": "Guessing"} if "3pl" in model.item_models_ else {}
    titles |= {"direct_effect": "Direct effect"} if "direct_effect" in estimates else {}
    titles = {column: title for column, title in titles.items() if estimates[column].notna().any()}
    for column, title in titles.items():
        columns[title] = with_errors(estimates[column], None if errors is None else errors[column])
    caption = "Item parameters" + " (with standard errors)" * (errors is not None) + "."
    if "difficulty" in titles and "difficulty_1" in estimates:
        caption += " Difficulty is the mean of an item's thresholds."
    if nominal.any():
        caption += " For answers in no order, a slope is the mean step between the answers' own."
    blocks.append(table(caption + first_of(len(order), MOST_ROWS), columns, 1 + has_scales(model)))
    return Section("Item curves", blocks)


def diagnostics_section(model: ItemModel, found: Mapping[str, Finding]) -> Section:
    blocks: list[Block] = [found["traits"], found["weak"], found["misfit"]]
    if (misfits := found["misfit"].table) is not None:
        top = misfits.head(MOST_FLAGS)
        columns = {
            "Question": wording(model, top.index),
            "RMSEA": shown(top["rmsea"], ".3f"),
            "S-X²": shown(top["s_x2"], ".1f"),
            "df": shown(top["df"], ".0f"),
        }
        caption = "Questions that fit poorly. RMSEA is the size of the misfit."
        blocks.append(table(caption + first_of(len(misfits), MOST_FLAGS), columns))
    blocks.append(found["dependence"])
    if (pairs := found["dependence"].table) is not None:
        shortlist: Any = pairs.head(MOST_FLAGS)
        columns = {
            "Question": wording(model, shortlist.index.get_level_values(0)),
            "Overlaps with": wording(model, shortlist.index.get_level_values(1)),
            "Q3": shown(shortlist["q3"]),
        }
        caption = "Q3 is the correlation that is left once the trait is allowed for."
        blocks.append(table(caption + first_of(len(pairs), MOST_FLAGS), columns, n_worded=2))
    if not has_scales(model):
        blocks.append(
            f"The {counted(len(model.questions_), 'question')} measure the trait with a "
            f"reliability of {model.reliability():.2f}, where 0 is pure noise and 1 has no error."
        )
    return Section("Diagnostics", blocks)


def with_errors(values: "pd.Series[float]", errors: "pd.Series[float] | None") -> list[str]:
    """Each value, with any standard error in parentheses."""
    spreads = [""] * len(values) if errors is None else shown(errors)
    pairs = zip(shown(values), spreads, strict=True)
    return [f"{value} ({error})" if error else value for value, error in pairs]


def _scale_column(by_item: pd.DataFrame) -> dict[str, list[str]]:
    if "scale" not in by_item:
        return {}
    return {"Scale": ["" if trait is None else str(trait) for trait in by_item["scale"]]}


def first_of(count: int, most: int) -> str:
    return f" The first {most} of {count:,}; sw.export_tables writes all." if count > most else ""
