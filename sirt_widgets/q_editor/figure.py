"""The grid as a figure for a paper."""

from collections.abc import Mapping

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from sirt_core.arrays import Floats
from sirt_core.survey import ItemName
from sirt_widgets.kit import palette
from sirt_widgets.kit.charts import wrapped
from sirt_widgets.kit.figures import paper
from sirt_widgets.q_editor.assumptions import Assumptions
from sirt_widgets.q_editor.design import Design
from sirt_widgets.q_editor.kinds import kind_of


def grid_figure(
    design: Design, evidence: Mapping[str, Floats], wording: Mapping[ItemName, str], top: int | None
) -> Figure:
    """The first `top` items that are in use. `evidence` is a `Review`'s, or empty with no fit."""
    items, skills = design.q.items[:top], design.q.skills
    rows = [design.row(item) for item in items]
    cells, blank = design.grid.cells[rows], np.full(design.grid.cells.shape, np.nan)
    sizes, statistics, advised = (
        evidence.get(name, blank)[rows] for name in ("size", "statistic", "advised")
    )
    wanted = ~cells & (advised == 1)
    colors = np.tile(to_rgba(palette.GRID, 0.5), (*cells.shape, 1))
    colors[wanted] = to_rgba(palette.DIVERGING[-1])
    colors[wanted, 3] = 0.08 + 0.45 * statistics[wanted] / statistics[wanted].max(initial=1)
    colors[cells] = to_rgba(palette.ACCENT)
    labels = [wrapped(wording.get(item) or item, 48) for item in items]
    margin = 0.5 + 0.062 * max(len(line) for label in labels for line in label.split("\n") or [""])

    with paper(max(5.5, margin + 0.85 * len(skills)), 1.2 + 0.31 * len(items)) as figure:
        axes = figure.subplots()
        axes.pcolormesh(colors, edgecolors="white", linewidth=1.5)
        for row, column in np.argwhere(cells | wanted):
            text, color = f"+{statistics[row, column]:.0f}", palette.INK
            if cells[row, column]:
                known = np.isfinite(sizes[row, column])
                text = f"{sizes[row, column]:.2f}" if known else "?" if evidence else "1"
                text, color = text.replace("-", "−"), "white"
            axes.text(
                column + 0.5,
                row + 0.5,
                text,
                color=color,
                ha="center",
                va="center",
                in_layout=False,
            )
        axes.set_xticks(np.arange(len(skills)) + 0.5, [wrapped(skill, 12) for skill in skills])
        axes.set_yticks(np.arange(len(items)) + 0.5, labels, fontsize=8)
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        axes.invert_yaxis()
        axes.spines[:].set_visible(False)
        caption = "Filled: the item measures the skill."
        if evidence:
            caption = f"Filled: {kind_of(design).cell_words}.\n"
            caption += "+: the χ² that a new 1 is expected to gain."
        if design.model != Assumptions():
            caption += f"\nThe model is of {design.model.in_words()}."
        if len(items) < len(design.q.items):
            caption += f"\nThe first {len(items)} of {len(design.q.items)} items."
        figure.supxlabel(caption, fontsize=8, color=palette.MUTED)
    return figure
