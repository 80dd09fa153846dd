"""The one way that surveys, models and results show themselves in a notebook."""

from collections.abc import Iterable
from html import escape

import pandas as pd

MOST_ROWS = 15


def summary_html(
    headline: str, table: pd.DataFrame | None = None, notes: Iterable[str] = (), digits: int = 3
) -> str:
    """A headline, the first rows of a table, and notes, with all text escaped."""
    parts = [f"<p><b>{escape(headline)}</b></p>"]
    if table is not None:
        shown = table.head(MOST_ROWS)
        cells = shown.to_html(border=0, na_rep="", float_format=f"{{:.{digits}f}}".format)
        parts.append(cells)
        if len(table) > MOST_ROWS:
            parts.append(f"<p>The first {MOST_ROWS} of {len(table):,} rows.</p>")
    parts.append(f"<ul>{''.join(f'<li>{escape(note)}</li>' for note in notes)}</ul>")
    # The classes keep Jupyter from reading "$5 to $10" as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
