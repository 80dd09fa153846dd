"""A swept matrix, on paper."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from sirt_widgets.kit import palette
from sirt_widgets.kit.charts import wrapped
from sirt_widgets.kit.figures import paper

# By how many of a cell's two variables are swept.
_BLOCKS = {
    "What is left: residual covariances": to_rgba(palette.MUTED, 0.08),
    "Regression coefficients": to_rgba(palette.SERIES[1], 0.3),
    "Minus the inverse": to_rgba(palette.ACCENT, 0.22),
}


def sweep_figure(matrix: pd.DataFrame, swept: Sequence[object]) -> Figure:
    size, chosen = len(matrix), matrix.index.isin(swept).astype(int)
    with paper(max(6.0, 1.6 + 0.8 * size), 1.4 + 0.36 * size) as figure:
        axes = figure.subplots()
        colors = np.array(list(_BLOCKS.values()))
        axes.pcolormesh(colors[chosen[:, None] + chosen], edgecolors="white", lw=2)
        for (row, column), value in np.ndenumerate(matrix.to_numpy()):
            axes.text(
                column + 0.5, row + 0.5, f"{value:z.3g}", ha="center", va="center", in_layout=False
            )
        middles = np.arange(size) + 0.5
        axes.set_xticks(middles, [wrapped(name, 12) for name in matrix.columns], size=8)
        axes.set_yticks(middles, [wrapped(name, 24) for name in matrix.index], size=8)
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        axes.invert_yaxis()
        axes.spines[:].set_visible(False)
        figure.suptitle(wrapped(f"Swept on {', '.join(map(str, swept)) or 'nothing'}", 70))
        keys = [Patch(facecolor=color, label=text) for text, color in _BLOCKS.items()]
        figure.legend(handles=keys, loc="outside lower center", ncols=3)
    return figure
