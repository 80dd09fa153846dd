"""The tables on a short form's scales that a validation paper needs."""

from typing import Any

import numpy as np
import pandas as pd

from sirt_core.prediction import Form, Shortening
from sirt_core.words import counted, listed
from sirt_widgets.reports.blocks import (
    MOST_CORRELATED,
    Block,
    Section,
    Table,
    shown,
    table,
    with_interval,
)
from sirt_widgets.reports.study import Holdout

# No one looks up a sum in a longer table.
_MOST_SUMS = 80
_EXPECTED = "to expect on new people, with 95% intervals"
_ELSEWHERE = "sw.export_tables(form, path) writes"


def scale_sentences(form: Form) -> tuple[list[str], bool]:
    """For the summary: what the scales keep, and whether all of them are sound."""
    scales, aims = form.scales(omega=False), form.shortening.aims
    kept = scales[scales["n_items"] > 0]
    sentences = []
    if len(kept):
        subject = "its scales have alphas" if len(kept) > 1 else "it has an alpha"
        sentences.append(
            f"On new people, {subject} of {_span(kept['alpha'])} (long form: "
            f"{_span(kept['long_alpha'])}) and {'correlate' if len(kept) > 1 else 'correlates'} at "
            f"{_span(kept['r'])} with the long form, or at {_span(kept['r_corrected'])} without "
            "their overlap."
        )
    if lacking := scales.index[~scales["sound"]].tolist():
        sentences.append(
            f"What cannot be trusted to keep an alpha of {aims.min_alpha:g} (or nearly the long "
            f"form's) and to correlate at {aims.min_agreement:g}: {listed(lacking)}."
        )
    return sentences, not lacking


def scale_sections(form: Form, holdout: Holdout) -> list[Section]:
    scales, found = form.scales(), form.shortening
    blocks: list[Block] = [_reliability(scales), _agreement(scales)]
    if found.holdout_size and holdout is not False:
        blocks.append(_on_holdout(form, "" if holdout is None else str(holdout.name)))
    if found.has_outcome:
        columns = {
            **_names(scales),
            "Short form": with_interval(scales, "r_outcome"),
            "Long form": shown(scales["long_r_outcome"]),
        }
        blocks.append(table(f"Each sum's correlation with the outcome, {_EXPECTED}.", columns))
    if not len(form.q):
        return [Section("The short form's scales", blocks)]
    blocks += [*_correlations(form), _structure(form)]
    if isinstance(found, Shortening) and found.curve.index[0] <= len(form) <= found.curve.index[-1]:
        blocks += _trade_offs(found, len(form))
    sheets = Section("From sums to scores", _score_tables(form), own_page=True)
    return [Section("The short form's scales", blocks), sheets]


def scale_methods(form: Form) -> list[str]:
    found, aims = form.shortening, form.shortening.aims
    outcome = f", with a weight of {aims.outcome_weight:g} for the AUC beside the scales"
    return [
        "The search weighed each scale's coefficient alpha and its squared correlation with the "
        f"long scale as {1 - aims.agreement_weight:g} to {aims.agreement_weight:g}"
        f"{outcome * found.has_outcome}.",
        f"The whole search was repeated in {found.n_folds} folds (seed {found.seed}), and the "
        "form's reliabilities and correlations with the long form were lowered by their optimism: "
        "how much better the folds' forms did on those who chose them than on those held out.",
        "Each covariance rests on those who answered both items. Omega is that of one factor. "
        "Intervals for alpha and the correlations are from a grouped jackknife, and the overlap of "
        "part and whole was removed by Levy's (1967) correction.",
    ]


def _span(values: "pd.Series[float]") -> str:
    ends = dict.fromkeys(shown([values.min(), values.max()]))
    return " to ".join(ends) or "none"


def _names(scales: pd.DataFrame) -> dict[str, list[str]]:
    return {"Scale": list(map(str, scales.index))}


def _reliability(scales: pd.DataFrame) -> Table:
    sizes = zip(scales["n_items"], scales["long_n_items"], strict=True)
    columns = {
        **_names(scales),
        "Items": [f"{short} of {long}" for short, long in sizes],
        "Alpha": with_interval(scales, "alpha"),
        "Long form's alpha": shown(scales["long_alpha"]),
    }
    if "omega" in scales:
        columns["Omega"] = with_interval(scales, "omega")
        columns["Long form's omega"] = shown(scales["long_omega"])
    lacking = np.flatnonzero(~scales["sound"]).tolist()
    caption = f"Reliability {_EXPECTED}." + " Scales in bold fall short." * bool(lacking)
    return table(caption, columns, marked=lacking)


def _agreement_columns(scales: pd.DataFrame) -> dict[str, list[str]]:
    return {
        "With the long sum": with_interval(scales, "r"),
        "Without their overlap": with_interval(scales, "r_corrected"),
    }


def _agreement(scales: pd.DataFrame) -> Table:
    caption = (
        f"Correlations of each short sum {_EXPECTED}. The long sum holds the short one, whose "
        "errors lift the first figure. The second is what the two forms would show if they were "
        "answered apart."
    )
    rest = {"With the items left out": with_interval(scales, "r_rest")}
    return table(caption, _names(scales) | _agreement_columns(scales) | rest)


def _on_holdout(form: Form, fairness: str) -> Table:
    scales = form.shortening.holdout_scales(form.items)
    caption = f"The same on {form.shortening.holdout_in_words} who were kept out of the search."
    caption += f" That is {fairness}." * fairness.startswith("not a fair test")
    columns = {"Alpha": with_interval(scales, "alpha"), **_agreement_columns(scales)}
    return table(caption, _names(scales) | columns)


def _correlations(form: Form) -> list[Block]:
    pairs, names = form.correlations(), list(form.q)
    if pairs.empty:
        return []
    change = (pairs["short"] - pairs["long"]).abs()
    text = (
        f"The correlations between the scales differ from the long form's by {change.mean():.2f} "
        f"on average, and by {change.max():.2f} at most."
    )
    if len(names) > MOST_CORRELATED:
        return [f"{text} {_ELSEWHERE} them all."]
    cells = np.full((len(names), len(names)), np.nan)
    above = np.triu_indices(len(names), 1)
    cells[above], cells.T[above] = pairs["long"], pairs["short"]
    columns = {"Scale": [f"{k}. {name}" for k, name in enumerate(names, 1)]}
    columns |= {str(k): shown(column) for k, column in enumerate(cells.T, 1)}
    caption = (
        "Correlations between the scales, on those who were searched: the short form's below the "
        f"diagonal, and the long form's above. {text}"
    )
    return [table(caption, columns)]


def _structure(form: Form) -> Block:
    try:
        fit = form.fit_indices()
    except ValueError as refusal:
        return f"The fit of the structure is not given. {refusal}"
    columns = {
        "Form": ["Short", "Long"],
        "χ²": shown(fit["chi_square"], ",.1f"),
        "df": shown(fit["df"], ",.0f"),
        "CFI": shown(fit["cfi"], ".3f"),
        "TLI": shown(fit["tli"], ".3f"),
        "RMSEA": with_interval(fit, "rmsea", ".3f"),
        "SRMR": shown(fit["srmr"], ".3f"),
    }
    caption = (
        "Confirmatory factor analysis by maximum likelihood, with a factor for each scale. It "
        "takes the answers as continuous, and so differs from a fit of graded items. It is of "
        "those who were searched, so it may flatter the short form, though the search does not "
        "look at fit. RMSEA has a 90% interval. A blank cannot be had with so few items or people."
    )
    return table(caption, columns)


def _trade_offs(found: Shortening, length: int) -> list[Block]:
    blocks: list[Block] = []
    alongs: Any = {"agreement": "agreement"} | (
        {"outcome": "the outcome"} if found.has_outcome else {}
    )
    for along, words in alongs.items():
        forms, own = found.trade_off(length, along), getattr(found.aims, f"{along}_weight")
        forms = forms[~forms["items"].duplicated() | (forms.index == own)]
        forms = forms[(forms["items"] != forms["items"].loc[own]) | (forms.index == own)]
        columns = {
            f"Weight of {words}": shown(forms.index),
            "Mean alpha": shown(forms["alpha"], ".3f"),
            "Lowest alpha": shown(forms["lowest_alpha"], ".3f"),
            "Mean r with the long form": shown(forms["r"], ".3f"),
        }
        if found.has_outcome:
            columns["AUC"] = shown(forms["auc"], ".3f")
        caption = (
            f"The forms of {counted(length, 'item')} that another weight of {words} would choose. "
            "The search's own is in bold."
        )
        if len(forms) > 1:
            blocks.append(table(caption, columns, marked=[list(forms.index).index(own)]))
    return blocks


def _score_tables(form: Form) -> list[Block]:
    blocks: list[Block] = [
        "Turn the reversed answers, add up a scale's questions, and look up the sum. A T-score has "
        "a mean of 50 and a standard deviation of 10 among people like those who were searched. "
        "The tables rest on an item response model of each long scale, and are for those who "
        "answered all of its short form. Standard errors are in parentheses."
    ]
    pivots = {question.name: sum(question.ends) for question in form.survey.questions}
    for name in form.q.columns:
        try:
            scores = form.score_table(name)
        except ValueError as refusal:
            blocks.append(f"There is no table for {name}. {refusal}")
            continue
        if len(scores) > _MOST_SUMS:
            blocks.append(f"{name} has {len(scores):,} sums. {_ELSEWHERE} its table.")
            continue
        is_unseen = scores["share"] == 0
        columns = {
            "Sum": [f"{total:g}" + "*" * unseen for total, unseen in is_unseen.items()],
            "Long form's sum": _with_error(scores, "long_sum"),
            "T-score": _with_error(scores, "t_score"),
            "Percentile": shown(scores["percentile"], ".1f"),
        }
        turned = [f"{item} (as {pivots[item]:g} − x)" for item in scores.attrs["reversed"]]
        caption = f"{name}." + f" Reversed: {listed(turned, len(turned))}." * bool(turned)
        if is_unseen.any():
            caption += " * This sum takes an answer that nobody gave, so its row is only a guess."
        blocks.append(table(caption, columns, 0))
    return blocks


def _with_error(scores: pd.DataFrame, name: str) -> list[str]:
    values, errors = shown(scores[name], ".1f"), shown(scores[f"{name}_error"], ".1f")
    return [f"{value} ({error})" for value, error in zip(values, errors, strict=True)]
