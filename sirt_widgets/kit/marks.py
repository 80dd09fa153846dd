"""What a chart's panel shows, in the units of its axes. Lengths are in points, as for type."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import pairwise
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from sirt_core.arrays import Floats
from sirt_widgets.kit import palette

Dashes: TypeAlias = Literal["-", "--", ":", "-."]


@dataclass(eq=False)
class Mark:
    """`x` and `y` broadcast against each other, and NaN or None is a gap.

    A mark with a `label` is in the legend. One with no place is only there.
    """

    x: ArrayLike = ()
    y: ArrayLike = ()
    color: str = palette.INK
    _: KW_ONLY
    label: str = ""
    opacity: float = 1

    def places(self) -> tuple[Floats, Floats]:
        x, y = np.broadcast_arrays(np.array(self.x, float, ndmin=1), np.array(self.y, float))
        return x, y


@dataclass(eq=False, kw_only=True)
class Line(Mark):
    """A line, with a symbol of this `size` at each point."""

    width: float = 1.6
    dashes: Dashes = "-"
    size: float = 0
    symbol: Literal["dot", "ring", "tick"] = "dot"


@dataclass(eq=False, kw_only=True)
class Dots(Line):
    width: float = 0
    size: float = 6


@dataclass(eq=False, kw_only=True)
class Whiskers(Line):
    """Intervals: `x` or `y` is the pair of their low ends and their high ends."""

    width: float = 1


@dataclass(eq=False, kw_only=True)
class Rule(Line):
    """A line across the panel, at one `x` or one `y`."""

    x: ArrayLike = np.nan
    y: ArrayLike = np.nan
    color: str = palette.MUTED
    width: float = 0.6


@dataclass(eq=False, kw_only=True)
class Area(Mark):
    """`y` is the pair of its lower edge and its upper edge."""

    opacity: float = 0.16

    def outline(self) -> Floats:
        """(corners, 2): along the lower edge, and back along the upper one."""
        lower, upper = np.stack(self.places(), axis=-1)
        known = np.isfinite(lower + upper).all(axis=1)
        return np.concatenate([lower[known], upper[known][::-1]])


@dataclass(eq=False, kw_only=True)
class Bars(Mark):
    """Level bars from 0 to `x`, in the one `color` or each in its own."""

    colors: Sequence[str] = ()
    thickness: float = 0.62


@dataclass(eq=False, kw_only=True)
class Words(Mark):
    """Text that is centered on a place."""

    text: str
    circled: bool = False


def filled(
    x: ArrayLike, y: ArrayLike, color: str, label: str = "", width: float = 1.6
) -> list[Mark]:
    """A line, with a tint down to 0."""
    edges = np.array([np.zeros_like(y), y])
    return [Area(x, edges, color), Line(x, y, color, label=label, width=width)]


def stairs(edges: ArrayLike, heights: ArrayLike) -> tuple[Floats, Floats]:
    """The outline of a histogram, or of one in each row, from 0 and back to it."""
    twice = np.repeat(heights, 2, axis=-1)
    return np.repeat(edges, 2), np.insert(twice, [0, twice.shape[-1]], 0, axis=-1)


def stacked(
    edges: ArrayLike, heights: ArrayLike, colors: Iterable[str], labels: Iterable[str]
) -> list[Mark]:
    """A histogram in layers: one for each row of `heights`, the first at the bottom."""
    x, tops = stairs(edges, np.cumsum(heights, axis=0))
    layers = zip(pairwise([0 * x, *tops]), colors, labels, strict=True)
    return [Area(x, both, color, opacity=1, label=label) for both, color, label in layers]
