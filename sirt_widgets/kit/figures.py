"""Figures in one style, with no pyplot state. Import this where used: matplotlib loads slowly."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import zip_longest
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.transforms import ScaledTranslation

from sirt_widgets.kit import palette

_STYLE: dict[Any, Any] = {
    # Wording such as "$5 to $10" is text, not a formula.
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    "text.color": palette.INK,
    "figure.facecolor": "white",
    "figure.titlesize": 10,
    "figure.titleweight": "bold",
    "axes.facecolor": "white",
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    # Left to find a title's place, matplotlib measures every tick again at each pass.
    "axes.titley": 1.0,
    "axes.labelcolor": palette.INK,
    "axes.edgecolor": palette.MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=palette.SERIES),
    "grid.color": palette.GRID,
    "xtick.color": palette.MUTED,
    "ytick.color": palette.MUTED,
    "xtick.labelcolor": palette.INK,
    "ytick.labelcolor": palette.INK,
    "lines.linewidth": 1.6,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "savefig.dpi": 300,
    # Journals ask for embedded TrueType fonts.
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
}


def _styled() -> AbstractContextManager[None]:
    return matplotlib.rc_context(_STYLE)


class PaperFigure(Figure):
    """A figure that keeps its style when saved, and shows in a notebook without pyplot."""

    def draw(self, renderer: Any) -> None:
        # Ticks and their labels are made while drawing.
        with _styled():
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with _styled():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        return png(self)


@contextmanager
def paper(width: float = 7.0, height: float = 4.0) -> Iterator[Figure]:
    """An empty figure, sized in inches. Draw on it inside the `with`, where the style holds."""
    with _styled():
        figure = PaperFigure(figsize=(width, height), dpi=100, layout="constrained")
        yield figure
    # Measuring is most of the cost of drawing, and these never reach past the ticks' labels.
    for axes in figure.axes:
        for artist in (*axes.spines.values(), *axes.lines, *axes.patches, *axes.collections):
            artist.set_in_layout(False)


def label_rows(
    axes: Axes, labels: Iterable[str], bold: Iterable[bool] = (), notes: Iterable[str] = ()
) -> None:
    """Write labels left of rows 0, 1, ..., and notes right of them. Ticks would cost far more."""
    left, right = (
        axes.get_yaxis_transform() + ScaledTranslation(gap, 0, axes.figure.dpi_scale_trans)
        for gap in (-0.06, 0.06)
    )
    rows = list(zip_longest(labels, bold, notes))
    for row, (label, is_bold, note) in enumerate(rows):
        look: dict[str, Any] = {"va": "center", "size": 8}
        if label:
            weight = "bold" if is_bold else "normal"
            axes.text(0, row, label, transform=left, ha="right", weight=weight, **look)
        if note:
            axes.text(1, row, note, transform=right, color=palette.MUTED, **look)
    axes.set(yticks=[], ylim=(max(len(rows), 1) - 0.5, -0.5))


def png(figure: Figure) -> bytes:
    """The figure at screen size."""
    file = io.BytesIO()
    options = {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 3}}
    with warnings.catch_warnings():
        # The widget itself has the browser's fonts, so gaps in the picture are not worth a warning.
        warnings.filterwarnings("ignore", "(?s)Glyph .* missing from")
        # `savefig` would lay everything out twice.
        FigureCanvasAgg(figure).print_png(file, **options)  # type: ignore[no-untyped-call]
    return file.getvalue()
