"""A path as a matplotlib figure."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sirt_widgets.kit import palette
from sirt_widgets.kit.figures import paper, wrapped

MOST_LABELED_STEPS = 12


def path_figure(
    group: dict[str, Any],
    path: dict[str, Any],
    title: str,
    skill: int,
    smooth: bool,
    forecast: tuple[int, str, int],
) -> Figure:
    """`forecast` is the action's place, the legend's words for it, and the horizon."""
    action, words, horizon = forecast
    own, ahead, waves = (
        path["smoothed" if smooth else "filtered"],
        path["forecasts"][action],
        path["waves"],
    )
    joined = {name: {skill: [own[name][skill][-1], *ahead[name][skill][:horizon]]} for name in own}
    with paper(7, 3.8) as figure:
        axes = figure.subplots()
        for across, band, color, style, label in (
            (group["waves"], group, palette.MUTED, "-", "The group, and 90% of it"),
            (waves, own, palette.ACCENT, "o-", "This person, with a 90% band"),
            ([waves[-1], *path["ahead"][:horizon]], joined, palette.series_color(1), "--", words),
        ):
            axes.fill_between(
                across,
                band["lower"][skill],
                band["upper"][skill],
                color=color,
                alpha=0.15,
                linewidth=0,
            )
            axes.plot(across, band["mean"][skill], style, color=color, label=wrapped(label, 30))
        if len(waves) <= MOST_LABELED_STEPS:
            width, place = 80 // (len(waves) + horizon), axes.get_xaxis_transform()
            for wave, later, taken in zip(waves, waves[1:], path["actions"], strict=False):
                text = "" if taken is None else wrapped(taken, width)
                axes.text((wave + later) / 2, 0.02, text, transform=place, ha="center", size=8)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set(xlabel="Wave", ylabel="Skill", title=wrapped(title, 85))
        figure.legend(loc="outside lower center", ncols=3)
    return figure
