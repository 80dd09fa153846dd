"""What the other items say of the people who gave an answer. It holds in any language."""

import numpy as np
from scipy.special import chdtri

from sirt_core.arrays import Floats, Mask

# Correlations are known to 0.02 from this many rows. With many items, fewer rows hold as much.
_MOST_ROWS, _FEWEST_ROWS, _ENOUGH_CELLS = 2_000, 500, 60_000
# Nearly every pair of columns shows in so many rows that neither is a function of the other.
_ENOUGH_TO_RULE_OUT = 100
# Odds of 100 to 1, as a log-likelihood ratio.
DECISIVE = 4.6
# A smaller correlation, in standard errors, may be chance, and would only add noise.
_RELATED = 2.5
# How often an item that has nothing to do with the others may pass for one that has.
_BY_CHANCE = 0.001


def some_rows(n_rows: int, n_items: int) -> slice:
    """Enough rows to judge by, spread over the table."""
    enough = min(_MOST_ROWS, max(_FEWEST_ROWS, _ENOUGH_CELLS // max(1, n_items)))
    return slice(None, None, max(1, n_rows // enough))


def few_rows(n_rows: int) -> slice:
    """Enough rows to rule out what must hold for everyone."""
    return slice(None, None, max(1, n_rows // _ENOUGH_TO_RULE_OUT))


def standard_scores(values: Floats) -> Floats:
    """(people, items) with a mean of 0 and a variance of 1 among those who answered; 0 for NaN."""
    given = ~np.isnan(values)
    counts, scores = np.maximum(given.sum(axis=0), 1), np.where(given, values, 0.0)
    scores -= scores.sum(axis=0) / counts
    scores *= given
    scores /= np.maximum(np.sqrt(np.einsum("pi,pi->i", scores, scores) / counts), 1e-12)
    return scores


def correlations(values: Floats) -> Floats:
    """(items, items), among those who answered both; 0 on the diagonal, and for mere chance."""
    pairs, chi_squares = all_correlations(values)
    return np.where(chi_squares > _RELATED**2, pairs, 0)


def related_items(values: Floats) -> Mask:
    """(items,), whether each goes with the others. Among many, any has a partner by chance."""
    pairs, chi_squares = all_correlations(values)
    others = np.maximum(np.count_nonzero(pairs, axis=0), 1)
    related: Mask = chi_squares.sum(axis=0) > chdtri(others, _BY_CHANCE)
    return related


def all_correlations(values: Floats, scores: Floats | None = None) -> tuple[Floats, Floats]:
    """(items, items) each: the correlations, and their squares in standard errors.

    `scores` are the `standard_scores`, if they are at hand.
    """
    scores = standard_scores(values) if scores is None else scores
    given = (~np.isnan(values)).astype(np.float32)
    both = np.maximum(given.T @ given, 1, dtype=float)
    pairs = scores.T @ scores / both
    np.fill_diagonal(pairs, 0)
    return pairs, pairs**2 * both


def expected_standing(values: Floats) -> Floats:
    """(people, items): how high each person should answer each item, by their other answers.

    It is a standard score, and NaN where the person answered no related item.
    """
    weights = correlations(values)
    heard = ~np.isnan(values) @ np.abs(weights)
    sums = standard_scores(values) @ weights
    known = heard > 0
    standing = standard_scores(np.where(known, sums / np.where(known, heard, 1), np.nan))
    return np.where(known, standing, np.nan)


def log_odds(
    standing: Floats, these: Floats | float, others: Floats | float, weights: Floats | float = 1
) -> float:
    """The log-likelihood ratio of two means for the standings that aren't NaN.

    A person's cells are no separate evidence, so each row counts once, or by its (people,) weight.
    """
    cells = ((standing - others) ** 2 - (standing - these) ** 2) / 2
    counts = np.maximum((~np.isnan(cells)).sum(axis=1), 1)
    return float((weights * np.nansum(cells, axis=1) / counts).sum())
