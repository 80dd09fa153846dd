"""How people answered each item, as a figure."""

from matplotlib.figure import Figure

from sirt_widgets.codebook.entries import Entry
from sirt_widgets.kit import palette
from sirt_widgets.kit.figures import ordered_color, paper, wrapped

FLAGS = {"constant": "constant", "reversed": "runs against the rest", "weak": "weak", "": ""}
_LETTERS_ACROSS = 74


def draw(entries: list[Entry], rows: int, most: int | None = None) -> Figure:
    """A bar for each item that has an order, split by answer. What is left over is missing."""
    items = [entry for entry in entries if entry.role == "item" and entry.flag != "unordered"]
    shown = items[:most]
    with paper(8, 1.1 + 0.36 * max(len(shown), 1)) as figure:
        axes = figure.subplots()
        places, starts, widths, colors = [], [], [], []
        for place, entry in enumerate(shown):
            answers, start = [answer for answer in entry.answers if not answer.missing], 0.0
            for rank, answer in enumerate(answers):
                width, color = 100 * answer.count / rows, ordered_color(rank, len(answers))
                places.append(place)
                starts.append(start)
                widths.append(width)
                colors.append(color)
                if (letters := int(width / 100 * _LETTERS_ACROSS)) >= min(len(answer.label), 6):
                    label = wrapped(answer.label, letters, lines=2)
                    ink = palette.INK if rank < 0.3 * (len(answers) - 1) else "white"
                    axes.text(
                        start + width / 2,
                        place,
                        label,
                        ha="center",
                        va="center",
                        size=6.5,
                        color=ink,
                        linespacing=0.95,
                    )
                start += width
            if entry.flag:
                axes.text(101, place, FLAGS[entry.flag], va="center", size=7.5, color=palette.MUTED)
        axes.barh(places, widths, 0.78, starts, color=colors, edgecolor="white", linewidth=0.5)
        labels = [wrapped(entry.text + " (reversed)" * entry.reversed, 42) for entry in shown]
        axes.set_yticks(range(len(shown)), labels, size=8)
        axes.tick_params(axis="y", length=0)
        axes.set(xlim=(0, 100), ylim=(max(len(shown), 1) - 0.5, -0.5))
        axes.set_xlabel("Share of rows (%), lowest answer first; the gap is missing")
        part = f" (the first {len(shown)} of {len(items)} items)" * (len(shown) < len(items))
        axes.set_title(f"How people answered{part}")
    return figure
