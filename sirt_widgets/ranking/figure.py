"""The ranking on paper: each item's bar with its two parts."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sirt_widgets.kit import palette
from sirt_widgets.kit.charts import Axis, Chart, Panel, Row, wrapped
from sirt_widgets.kit.marks import Bars, Dots, Mark, Rule, Whiskers
from sirt_widgets.kit.scales import NO_SCALE
from sirt_widgets.kit.wording import direction_in_words

_TITLES = {
    "ks": "Largest gap between the groups (KS)",
    "kl": "Divergence between the groups (KL)",
}
_PARTS = {"through_trait": "Through the trait", "direct": "The question's own"}


def ranking_chart(
    table: pd.DataFrame,
    n_items: int,
    measure: str,
    groups: Sequence[str],
    selection: Sequence[object],
    wording: Mapping[Any, str],
) -> Chart:
    """The rows of `table`, out of `n_items`; the selected ones have their wording in bold.

    `wording` is the model's `wording_of`.
    """
    texts, places = [wording[name] for name in table.index], np.arange(len(table))
    colors = list(map(palette.direction_color, table["direction"]))
    bars = [
        *direction_keys(table["direction"][table["ks"] > 0], groups, texts),
        Bars(table[measure], places, colors=colors),
    ]
    if f"{measure}_low" in table:
        ends = [table[f"{measure}_low"], table[f"{measure}_high"]]
        bars.append(Whiskers(ends, places, label="95% interval"))
    if measure == "ks":
        counted = table["observed_ks"]
        bars.append(Dots(counted, places, symbol="tick", size=11, label="Gap as counted"))
    parts = [
        Bars(
            table[column] * table["direction"].replace(0, 1),
            places + 0.32 * (place - 0.5),
            palette.series_color(place),
            thickness=0.3,
            label=label,
        )
        for place, (column, label) in enumerate(_PARTS.items())
    ]
    scales, lines = _scales(table)
    panels = [
        Panel(
            [*bars, *lines, Rule(x=0)],
            Axis(_TITLES[measure], 0, most_steps=5, grid=True),
            Axis.of_rows(map(Row, texts, table.index.isin(selection).tolist())),
        ),
        Panel(
            [*parts, *lines, Rule(x=0)],
            Axis("The two parts of the largest gap", most_steps=4, grid=True),
            Axis.of_rows(Row(note=wrapped(scale, 18, 1)) for scale in scales),
        ),
    ]
    shown = f" ({len(table)} of {n_items} shown)" if len(table) < n_items else ""
    title = f"Which questions tell the groups apart{shown}"
    return Chart(title, [panels], (7.5, 1.7 + 0.34 * len(table)), widths=(3, 2))


def _scales(table: pd.DataFrame) -> tuple[list[str], list[Rule]]:
    """Each row's scale, or where the rows are grouped, that of each group's first under a line."""
    given = table.get("scale", [""] * len(table))
    scales = [NO_SCALE if trait is None else str(trait) for trait in given]
    firsts = [row for row, name in enumerate(scales) if not row or name != scales[row - 1]]
    if len(firsts) > len(set(scales)):
        return scales, []
    names = [name * (row in firsts) for row, name in enumerate(scales)]
    return names, [Rule(y=row - 0.5, width=0.4) for row in firsts[1:]]


def direction_keys(
    directions: Iterable[int], groups: Sequence[str], texts: Sequence[str]
) -> list[Mark]:
    """A legend's entries for bars with these directions, under questions with these texts."""
    names = [wrapped(group, 28, 1) for group in groups]
    return [
        Bars(color=palette.direction_color(one), label=direction_in_words(one, names, texts))
        for one in sorted({*directions}, key=[-1, 1, 0].index)
    ]
