"""The ranking on paper: each item's bar, and the two parts of its gap."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from sirt_widgets.kit import palette
from sirt_widgets.kit.figures import paper, wrapped

_TITLES = {
    "ks": "Largest gap between\nthe groups (KS)",
    "kl": "Divergence between\nthe groups (KL)",
}
_PARTS = {"through_trait": "Through the trait", "direct": "The question's own"}


def ranking_figure(
    table: pd.DataFrame,
    n_items: int,
    measure: str,
    groups: Sequence[str],
    selection: Collection[object],
) -> Figure:
    """The rows of `table`, out of `n_items`; the selected ones have their wording in bold."""
    places = np.arange(len(table))
    with paper(7.5, 1.7 + 0.34 * len(table)) as figure:
        shown = f" ({len(table)} of {n_items} shown)" if len(table) < n_items else ""
        figure.suptitle(f"Which questions tell the groups apart{shown}", x=0.01, ha="left")
        bars, parts = figure.subplots(1, 2, width_ratios=[3, 2])
        for axes in (bars, parts):
            axes.set(ylim=(max(len(table), 1) - 0.5, -0.5), yticks=[])
            axes.spines["left"].set_visible(False)
            axes.axvline(0, color=palette.MUTED, linewidth=0.6)
            axes.grid(axis="x")
            axes.locator_params(axis="x", nbins=4)

        colors = [palette.CLASS_COLORS[int(direction > 0)] for direction in table["direction"]]
        bars.barh(places, table[measure], height=0.62, color=colors)
        bars.set_xlabel(_TITLES[measure])
        bars.set_xlim(left=0, auto=True)
        bars.set_yticks(places, [wrapped(text, 46) for text in table["text"]], size=8)
        bars.tick_params(axis="y", length=0)
        for name, label in zip(table.index, bars.get_yticklabels(), strict=True):
            label.set_fontweight("bold" if name in selection else "normal")
        keys: list[Patch | Line2D] = [
            Patch(color=color, label=f"“{wrapped(group, 28, 1)}” answers higher")
            for group, color in zip(groups, palette.CLASS_COLORS, strict=True)
            if color in colors
        ]
        if measure == "ks":
            look = {"color": palette.INK, "marker": "|", "markersize": 11, "linestyle": ""}
            keys += bars.plot(table["observed_ks"], places, label="Observed gap", **look)

        for place, (column, title) in enumerate(_PARTS.items()):
            color = palette.series_color(place)
            widths = table[column] * table["direction"]
            parts.barh(places + 0.32 * (place - 0.5), widths, height=0.3, color=color)
            keys.append(Patch(color=color, label=title))
        parts.set_xlabel("The two parts\nof the largest gap")
        figure.legend(handles=keys, loc="outside lower center", ncols=3)
    return figure
