"""ItemCurves on paper: the curves on the left, the information on the right."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from string import ascii_uppercase
from typing import Any

import numpy as np

from sirt_core.arrays import Floats
from sirt_widgets.curves.fitted import REACH, Fitted
from sirt_widgets.curves.scales import FittedScales
from sirt_widgets.curves.shapes import (
    Direct,
    Shape,
    answer_count,
    as_items,
    is_nominal,
    shows_each_answer,
)
from sirt_widgets.kit import palette
from sirt_widgets.kit.charts import Axis, Chart, Panel, wrapped
from sirt_widgets.kit.marks import Dashes, Dots, Line, Mark, Whiskers, Words, filled

# Groups stay apart in black and white, and where color stands for the answers.
_DASHES: tuple[Dashes, ...] = ("-", "--", ":", "-.")
_POINTS, _WIDTHS = 161, (2.1, 1)


def _covariates(trait: Floats, side: float) -> Floats:
    return np.column_stack([trait, np.full_like(trait, side)])


def _curves(shape: Shape, direct: Direct, covariates: Floats, each_answer: bool) -> Floats:
    """(curves, points)."""
    chances: Floats = as_items([shape], [direct]).probabilities(covariates)[0]
    return chances if each_answer else 1 - chances.cumsum(axis=0)[:-1]


def _grid(
    trait: Floats, trait_title: str, chance: str, curves: list[Mark], own: list[Mark], total: Floats
) -> list[list[Panel]]:
    """The curves, beside the items' `own` information over the test's `total`."""
    along = Axis(trait_title, trait[0], trait[-1], most_steps=5)
    main = Panel(curves, along, Axis(chance, -0.02, 1.02, percent=True, grid=True))
    above = Panel(own, replace(along, title=""), Axis("Item information", 0, most_steps=4))
    whole = filled(trait, total, palette.INK)
    return [[main, above], [main, Panel(whole, along, Axis("Test information", 0, most_steps=4))]]


def toy_chart(shapes: Sequence[Shape], active: int, curves: str) -> Chart:
    trait = np.linspace(-REACH, REACH, _POINTS)
    covariates = _covariates(trait, 0)
    information = as_items(shapes, [0] * len(shapes)).information(covariates)
    each_answer, ordered = shows_each_answer(shapes[active], curves), not is_nominal(shapes[active])
    main: list[Mark] = []
    own: list[Mark] = []
    for place, shape in enumerate(shapes):
        color, label = palette.series_color(place), f"Item {place + 1}"
        # A nominal item's answers have the items' colors too.
        own.append(Line(trait, information[place], color, dashes=_DASHES[not ordered], label=label))
        if not (each_answer or is_nominal(shape)):
            main += [Line(trait, curve, color) for curve in _curves(shape, 0, covariates, False)]
    if each_answer:
        chances = _curves(shapes[active], 0, covariates, True)
        for answer, curve in enumerate(chances):
            shade = palette.answer_color(answer, len(chances), ordered)
            label = f"Answer {answer + 1 if ordered else ascii_uppercase[answer]}"
            main.append(Line(trait, curve, shade, label=label))
    graded = any(answer_count(shape) > 2 and not is_nominal(shape) for shape in shapes)
    what = "passing each threshold" if graded else "a right answer"
    chance = f"Chance of {f'each answer to item {active + 1}' if each_answer else what}"
    grid = _grid(trait, "Ability", chance, main, own, information.sum(axis=0))
    return Chart("", grid, (7, 3.6), _WIDTHS)


def fitted_chart(
    model: Fitted | FittedScales,
    shapes: Sequence[Shape],
    place: int,
    curves: str,
    with_ends: bool = False,
) -> Chart:
    """One question, with `shapes` (the fitted ones, or moved ones) for all fitted items."""
    title = model.wording[model.questions[place].name]
    if not model.has_curve(place):
        return Chart(title, [], (7, 1), note=f"No curve: {model.why_no_curve(place)}.")
    fitted, shapes, place = model.of_one_trait(shapes, place)
    trait = np.linspace(*fitted.domain, _POINTS)
    by_group = []
    for y, group in enumerate(fitted.groups):
        theirs = [own[y] or shape for shape, own in zip(shapes, fitted.own, strict=True)]
        by_group.append(as_items(theirs, fitted.direct).information(_covariates(trait, group.side)))
    information = (fitted.shares_at(trait)[:, None] * by_group).sum(axis=0)
    labels, each_answer = fitted.questions[place].labels, shows_each_answer(shapes[place], curves)
    main = _item_marks(fitted, shapes[place], place, trait, each_answer)
    if each_answer:
        chance = "Chance of each answer"
    elif len(labels) == 2:
        chance = f"Chance of “{labels[1]}”"
    else:
        chance = f"Chance of this answer or one nearer to “{labels[-1]}”"
        for k, difficulty in enumerate(shapes[place]["difficulty"], start=1):
            main.append(
                Words(difficulty, 0.5, text=str(k), circled=True, label=f"{k}: {labels[k]}")
            )
    own = filled(trait, information[place], palette.ACCENT)
    along = wrapped(fitted.scale or "Trait", 24, 1)
    grid = _grid(trait, along, chance, main, own, information.sum(axis=0))
    return Chart(title, grid, (7, 4), _WIDTHS, fitted.ends * with_ends)


def _item_marks(
    fitted: Fitted, shape: Shape, place: int, trait: Floats, each_answer: bool
) -> list[Mark]:
    """Each group's curves and observed shares, with their entries in the legend."""
    labels, direct = fitted.questions[place].labels, fitted.direct[place]
    groups, evidence, own = fitted.groups, fitted.evidence(place), fitted.own[place]
    is_moved, ordered = shape != fitted.shapes[place], not is_nominal(shape)
    shades = [palette.answer_color(k, len(labels), ordered) for k in range(len(labels))]
    group_colors = palette.group_colors(len(groups), bool(groups[0].side))
    marks: list[Mark] = []
    for y, (group, group_color) in enumerate(zip(groups, group_colors, strict=True)):
        covariates, dashes = _covariates(trait, group.side), _DASHES[y % len(_DASHES)]
        colors = shades if each_answer else [group_color] * (len(labels) - 1)
        if is_moved and not own[y]:
            before = _curves(fitted.shapes[place], direct, covariates, each_answer)
            marks += [Line(trait, curve, palette.MUTED, width=0.5) for curve in before]
        for answer, curve in enumerate(_curves(own[y] or shape, direct, covariates, each_answer)):
            marks.append(Line(trait, curve, colors[answer], dashes=dashes))
        if evidence:
            marks += _shares(evidence[y], each_answer, colors, is_hollow=y > 0)
        if len(groups) > 1:
            color = palette.MUTED if each_answer else group_color
            marks.append(Line(color=color, dashes=dashes, label=group.label))
    if evidence:
        marks.append(Dots(color=palette.MUTED, size=3, label="Observed, with 95% interval"))
    elif not each_answer:
        marks.append(Line(color=palette.ACCENT, label="From the given parameters"))
    if is_moved:
        marks.append(Line(color=palette.MUTED, width=0.5, label="As fitted, before the move"))
    if each_answer:
        marks += [
            Line(color=shade, label=label) for label, shade in zip(labels, shades, strict=True)
        ]
    return marks


def _shares(
    evidence: dict[str, Any], each_answer: bool, colors: Sequence[str], is_hollow: bool
) -> Iterator[Mark]:
    at, observed = evidence["trait"], evidence["answers" if each_answer else "cumulative"]
    for seen, color in zip(observed, colors, strict=True):
        yield Whiskers(at, [seen["low"], seen["high"]], color, width=0.6, opacity=0.5)
        yield Dots(at, seen["share"], color, size=3, symbol="ring" if is_hollow else "dot")
