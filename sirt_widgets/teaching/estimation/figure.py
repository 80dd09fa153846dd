"""One half-step of EM, on paper."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sirt_core.arrays import Floats
from sirt_core.irt import Parameters
from sirt_widgets.curves.fitted import trait_span, trait_title
from sirt_widgets.kit import palette
from sirt_widgets.kit.charts import wrapped
from sirt_widgets.kit.figures import paper
from sirt_widgets.kit.models import wording_of
from sirt_widgets.kit.trait_ends import trait_ends
from sirt_widgets.teaching.estimation.frames import Examples
from sirt_widgets.teaching.estimation.runs import Run
from sirt_widgets.teaching.lesson import above, class_names

if TYPE_CHECKING:
    from sirt_core.irt.estimators import ItemModel


def estimation_figure(
    model: "ItemModel", run: Run, exact: Parameters, people: Examples, place: int, step: int
) -> Figure:
    shown, counted = run.at(step)
    question, names = model.questions_[place], class_names(model)
    colors = palette.CLASS_COLORS if len(names) == 2 else (palette.ACCENT,)
    counts = run.shown_counts(counted, [place])[0, : len(question.labels)]
    parameters = run.iterations[shown].parameters
    nodes = parameters.means[:, None] + parameters.sds[:, None] * run.grid.nodes
    trait = np.linspace(*trait_span(exact), 121)

    ordered = bool(exact.items.ordered[place])
    shades = [palette.answer_color(answer, len(counts), ordered) for answer in range(len(counts))]
    # A nominal item has no thresholds, so each answer gets its curve.
    by_curve = above if ordered else np.asarray

    with paper(8, 5.6) as figure:
        (weights, bars), (curve, climb) = figure.subplots(2, 2)
        title = wrapped(wording_of(model)[question.name], 80)
        figure.suptitle(f"{title} ({len(run.grid.nodes)} nodes)")
        for row, weight in enumerate(people.weights(run, counted)):
            y = people.outcomes[row]
            weights.scatter(nodes[y], np.full(len(weight), row), 260 * weight, colors[y], lw=0)
        weights.set_yticks(range(len(people.labels)), people.labels)
        weights.set(
            title="E-step: weights of made-up people", ylim=(len(people.labels) - 0.4, -0.6)
        )
        _stack(bars, nodes, counts, question.labels, shades)

        for y, color in enumerate(colors):
            own: list[Any] = [color] * (len(counts) - 1) if ordered else shades
            for given, style in ((exact, "--"), (parameters, "-")):
                curve.set_prop_cycle(color=own)
                chances = given.probabilities(trait, y)[place, : len(counts)]
                lines = curve.plot(trait, by_curve(chances).T, style)
                who = f"{names[y]}, " * (len(names) == 2) if ordered else "Each answer, "
                if ordered or not y:
                    lines[0].set_label(who + ("now" if style == "-" else "with enough nodes"))
            totals = counts[:, y].sum(axis=0)
            sizes = (8 + 110 * totals / totals.max()) * (totals >= 0.5)
            for shares, shade in zip(
                by_curve(counts[:, y]) / np.maximum(totals, 1e-30), own, strict=True
            ):
                curve.scatter(nodes[y], shares, sizes, color=shade, alpha=0.55, lw=0)
        curve.set(title="M-step: the curve moves to the dots", ylabel="Chance")
        keys = curve.get_legend_handles_labels()
        ends = wrapped(trait_ends(model), 115, 4)
        figure.legend(*keys, loc="outside lower center", ncols=2, title=ends, title_fontsize=8)
        for axes in (weights, bars, curve):
            axes.set(xlim=(trait[0], trait[-1]), xlabel=trait_title(exact))

        values = [iteration.value for iteration in run.iterations]
        climb.plot(values, color=palette.GRID)
        climb.plot(values[: shown + 1], color=palette.ACCENT, marker="o", markevery=[shown])
        climb.set(
            title=f"After {shown} of {len(values) - 1} iterations",
            xlabel="Iteration",
            ylabel="Penalized log-likelihood" if model.design_.priors else "Log-likelihood",
        )
    return figure


def _stack(
    axes: Axes, nodes: Floats, counts: Floats, labels: tuple[str, ...], shades: list[Any]
) -> None:
    """Bars of (answers, classes, nodes) counts at (classes, nodes) places."""
    width = min(0.5, 0.7 * np.diff(nodes[0]).min())
    if len(nodes) == 2:
        counts = counts * [[-1], [1]]
        axes.axhline(0, color=palette.INK, lw=0.8)
    floors = counts.cumsum(axis=0) - counts
    for answer, text in enumerate(labels):
        axes.bar(
            nodes.ravel(),
            counts[answer].ravel(),
            width,
            floors[answer].ravel(),
            color=shades[answer],
            label=wrapped(text, 24, 1),
        )
    axes.set(
        title="E-step: expected counts",
        ylabel="People" + " (below 0: negative class)" * (len(nodes) == 2),
    )
    axes.legend()
