"""How people answered each item, as a figure."""

from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from sirt_widgets.codebook.entries import Entry, listed_wording
from sirt_widgets.kit import palette
from sirt_widgets.kit.charts import wrapped
from sirt_widgets.kit.figures import label_rows, paper

_FLAGS = {
    "nominal": "in no order",
    "constant": "constant",
    "reversed": "runs against the rest",
    "weak": "weak",
}
_LETTERS_ACROSS = 74
_UNORDERED = ("#bdbebf", "#d6d6d7")


def draw(entries: list[Entry], rows: int, most: int | None = None) -> Figure:
    """A bar for each item that is used, split by answer. What is left over is missing."""
    items = [entry for entry in entries if entry.is_used]
    shown = items[:most]
    with paper(8, 1.1 + 0.36 * max(len(shown), 1)) as figure:
        axes = figure.subplots()
        boxes, colors = [], []
        for place, entry in enumerate(shown):
            answers, start = [answer for answer in entry.answers if not answer.missing], 0.0
            for rank, answer in enumerate(answers):
                width, color = 100 * answer.count / rows, palette.ordered_color(rank, len(answers))
                ink = palette.INK if rank < 0.3 * (len(answers) - 1) else "white"
                if entry.flag == "nominal":
                    color, ink = _UNORDERED[rank % 2], palette.INK
                end, low, high = start + width, place - 0.39, place + 0.39
                boxes.append([(start, low), (end, low), (end, high), (start, high)])
                colors.append(color)
                if (letters := int(width / 100 * _LETTERS_ACROSS)) >= min(len(answer.label), 6):
                    label = wrapped(answer.label, letters, lines=2)
                    axes.text(
                        start + width / 2,
                        place,
                        label,
                        ha="center",
                        va="center",
                        size=6.5,
                        color=ink,
                        linespacing=0.95,
                        in_layout=False,
                    )
                start += width
            if entry.flag:
                axes.text(
                    101, place, _FLAGS[entry.flag], va="center", size=7.5, color=palette.MUTED
                )
        axes.add_collection(PolyCollection(boxes, fc=colors, ec="white", lw=0.5))
        wording = listed_wording(entries)
        labels = [wording[each.name] + " (reversed)" * each.reversed for each in shown]
        label_rows(axes, [wrapped(label, 42) for label in labels])
        axes.set_xlim(0, 100)
        axes.set_xlabel("Share of rows (%), lowest answer first; the gap is missing")
        part = f" (the first {len(shown)} of {len(items)} items)" * (len(shown) < len(items))
        axes.set_title(f"How people answered{part}")
    return figure
