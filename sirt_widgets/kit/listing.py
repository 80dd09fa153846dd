"""Which rows of a table of items a widget lists."""

import pandas as pd


def matching(table: pd.DataFrame, search: str) -> pd.DataFrame:
    """The rows whose name or `text` holds every word, as `matches` in js/src/controls/search.ts."""
    words = search.lower().split()
    texts = [f"{name} {text}".lower() for name, text in table["text"].items()]
    return table.loc[[all(word in text for word in words) for text in texts]]


def first_rows(table: pd.DataFrame, top: int) -> pd.DataFrame:
    """The rows that a figure draws."""
    if top < 1:
        raise ValueError(f"`top` is the number of rows to draw, at least 1, not {top}.")
    return table.head(top)
