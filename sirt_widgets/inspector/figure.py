"""A case on paper: the answers that weigh most, the neighbors' answers to them, and the trait."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from sirt_core.arrays import Integers
from sirt_core.survey import MISSING, ItemName
from sirt_widgets.inspector.case import Case, Posterior, Standing, label_of
from sirt_widgets.inspector.drawn import PAGE, trait_curves
from sirt_widgets.kit import palette
from sirt_widgets.kit.charts import wrapped
from sirt_widgets.kit.figures import label_rows, paper

_ITEMS = 10
_SHADES = LinearSegmentedColormap.from_list("parts", ["white", (palette.ACCENT, 0.5)])


def case_figure(
    case: Case, wording: Mapping[ItemName, str], groups: Sequence[str], made_up: bool
) -> Figure:
    items = np.argsort(-np.abs(case.points), kind="stable")[:_ITEMS]
    title = "A made-up example, among made-up people" if made_up else "One person"
    if prediction := case.prediction:
        names = [wrapped(group, 24, 1) for group in groups]
        title += (
            f"\nPredicted “{names[prediction['positive']]}” ({prediction['rule']});"
            f" chance of “{names[1]}” {prediction['probability']:.0%}"
        )
    below = 1.6 if isinstance(case.trait, Posterior) else max(1.6, 0.7 + 0.22 * len(case.trait))
    with paper(8, 1.5 + below + 0.36 * len(items)) as figure:
        figure.suptitle(title, x=0.01, ha="left")
        rows = figure.add_gridspec(2, 1, height_ratios=[0.9 + 0.36 * len(items), below])
        upper, lower = figure.add_subfigure(rows[0]), figure.add_subfigure(rows[1])
        points, others = upper.subplots(1, 2, sharey=True, width_ratios=[2, 3])
        _draw_points(points, case, items, wording)
        _draw_neighbors(others, case, items)
        if isinstance(case.trait, Posterior):
            _draw_trait(lower.subplots(), case.trait, groups)
        else:
            _draw_profile(lower.subplots(), case.trait, groups)
    return figure


def _draw_points(axes: Axes, case: Case, items: Integers, wording: Mapping[ItemName, str]) -> None:
    names = []
    for item in items:
        question, place = case.questions[item], case.answers[item]
        label = label_of(question, place) or "No answer"
        code = "" if place == MISSING else f"{question.codes[place]:g}"
        answer = label if code in ("", label) else f"{code}: {label}"
        names.append(f"{wrapped(wording[question.name], 48, 1)}\n{wrapped(answer, 48, 1)}")
    colors = [palette.CLASS_COLORS[int(points > 0)] for points in case.points[items]]
    axes.barh(range(len(items)), case.points[items], height=0.6, color=colors)
    axes.axvline(0, color=palette.MUTED, linewidth=0.6)
    label_rows(axes, names)
    axes.locator_params(axis="x", nbins=4)
    axes.spines["left"].set_visible(False)
    shown = f", top {len(items)} of {len(case.points)}" if len(items) < len(case.points) else ""
    axes.set_title(f"Points{shown}")


def _draw_neighbors(axes: Axes, case: Case, items: Integers) -> None:
    theirs = case.their_answers[:PAGE, items]
    if not len(theirs):
        axes.set_axis_off()
        return
    parts = case.parts[:PAGE, items].T
    axes.imshow(parts, cmap=_SHADES, vmin=0, vmax=parts.max() or 1, aspect="auto")
    for (rank, line), place in np.ndenumerate(theirs):
        code = "–" if place == MISSING else f"{case.questions[items[line]].codes[place]:g}"
        axes.text(rank, line, code, ha="center", va="center", in_layout=False)
    axes.set_xticks(range(len(theirs)), ["●"] * len(theirs), size=13)
    for dot, group in zip(axes.get_xticklabels(), case.their_classes, strict=False):
        dot.set_color(palette.CLASS_COLORS[group])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set(title="The nearest people's answers", xlabel="Their outcomes; shading adds distance")


def _draw_profile(axes: Axes, profile: Sequence[Standing], groups: Sequence[str]) -> None:
    names, means, errors, separations = zip(*profile, strict=True)
    places = range(len(names))
    for centers, group, color in zip(
        np.outer([0, 1], separations), groups, palette.CLASS_COLORS, strict=True
    ):
        axes.plot(centers, places, "|", color=color, ms=11, mew=2, label=wrapped(group, 28, 1))
    axes.errorbar(means, places, xerr=errors, fmt="o", color=palette.ACCENT, label="This person")
    label_rows(axes, [wrapped(str(name), 30, 1) for name in names])
    axes.set(xlabel="Each scale's trait (standard deviations)")
    axes.spines["left"].set_visible(False)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def _draw_trait(axes: Axes, posterior: Posterior, groups: Sequence[str]) -> None:
    trait = trait_curves(posterior)
    for prior, group, color in zip(trait["priors"], groups, palette.CLASS_COLORS, strict=True):
        axes.plot(trait["axis"], prior, color=color, label=wrapped(group, 28, 1))
    look = {"color": palette.ACCENT, "alpha": 0.4, "label": "This person"}
    axes.fill_between(trait["axis"], trait["posterior"], **look)  # type: ignore[arg-type]
    axes.set(xlabel="The trait that the questions share", yticks=[], ylim=(0, None))
    axes.spines["left"].set_visible(False)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
