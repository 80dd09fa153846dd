"""The colors of figures: those of the light theme in js/src/kit/theme.css."""

import numpy as np

NEGATIVE = "#0072b2"
POSITIVE = "#d55e00"
CLASS_COLORS = (NEGATIVE, POSITIVE)
ACCENT = "#5243aa"
SERIES = ("#5243aa", "#2a9d8f", "#cc6677", "#999933", "#4aa8d8", "#882255", "#117733", "#aa4499")
# For the gap of a nominal item, where neither class answers higher.
UNORDERED = SERIES[3]
ORDERED = ("#c9a800", "#21918c", "#46247a")
DIVERGING = ("#b0479b", "#ffffff", "#1b9467")
INK = "#1f2328"
MUTED = "#595c60"
GRID = "#ebebec"


def series_color(place: int) -> str:
    """For things with no order: items, skills, methods."""
    return SERIES[place % len(SERIES)]


def direction_color(direction: float) -> str:
    """That of the class that answers higher, if either does."""
    return CLASS_COLORS[int(direction > 0)] if direction else UNORDERED


def group_colors(count: int, by_outcome: bool) -> list[str]:
    """The classes of an outcome keep their colors for themselves."""
    return list(CLASS_COLORS) if by_outcome else [series_color(place) for place in range(count)]


def ordered_color(place: int, count: int) -> str:
    """For the answers of a scale, lowest first."""
    stops = np.array([list(bytes.fromhex(color[1:])) for color in ORDERED])
    share, along = place / (count - 1) if count > 1 else 0.5, np.linspace(0, 1, len(stops))
    return "#" + bytes(round(np.interp(share, along, channel)) for channel in stops.T).hex()


def answer_color(place: int, count: int, ordered: bool) -> str:
    """A place on a scale, or a hue that suggests no order. Hues come back at half strength."""
    if ordered:
        return ordered_color(place, count)
    return series_color(place) + "80" * (place >= len(SERIES))
