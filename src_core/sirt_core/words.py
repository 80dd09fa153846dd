"""Names and counts, as they stand in a sentence."""

from collections.abc import Iterable


def listed(names: Iterable[object], most: int = 8) -> str:
    """Names for a sentence: "a, b and c", cut short when there are many."""
    words = [str(name) for name in names]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def quoted(things: Iterable[object], most: int = 12) -> str:
    """The same for values, as Python would write them."""
    return listed(map(repr, things), most)


def counted(count: int, noun: str) -> str:
    """A count with its noun: "1 item", "1,200 items"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
