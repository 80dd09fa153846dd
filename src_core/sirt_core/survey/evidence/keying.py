"""A first look at the items, before any model: which run against the rest, and which are weak."""

import numpy as np
import pandas as pd

from sirt_core.survey.evidence.beside import all_correlations, standard_scores
from sirt_core.survey.survey import MISSING, Answers

# Correlations are known to about 0.01 from this many rows, which is all that a flag needs.
_ENOUGH_ROWS = 10_000
# The usual least correlation of an item with the rest, and with a partner on another trait.
_WEAK, _RELATED = 0.2, 0.3


def check_keying(answers: Answers) -> pd.DataFrame:
    """For each column of (people, items) `answers`, its `correlation` with the rest and a `flag`.

    The rest is the sum of the other items' standard scores, each turned to agree with the first
    principal component, which points the way of most items. The flag is "constant", "reversed",
    "weak" or "". An item that belongs with another trait's items is not weak.
    """
    # Without its sign, `MISSING` is above every answer.
    varies = answers.view(np.uint8).min(axis=0) < answers.max(axis=0)
    sample = answers[:: -(-len(answers) // _ENOUGH_ROWS)]
    values, given = np.where(sample == MISSING, np.nan, sample), sample != MISSING
    scores, counts = standard_scores(values), np.maximum(given.sum(axis=0), 1)
    pairs, _ = all_correlations(values, scores)
    component = np.linalg.eigh(pairs)[1][:, -1]
    signs = np.sign(component) * varies
    signs *= np.sign(signs.sum() or component.sum() or 1)
    rest = given * ((scores @ signs)[:, None] - scores * signs)
    spread = np.sqrt(counts * (rest**2).sum(axis=0))
    judged = varies & (spread > 1e-6) & (varies.sum() > 2)
    correlation = np.where(judged, (scores * rest).sum(axis=0) / np.maximum(spread, 1e-6), np.nan)
    chance = 2 / np.sqrt(counts)
    against = correlation < -np.maximum(_WEAK, chance)
    weak = (np.abs(correlation) < _WEAK) & (np.abs(pairs).max(axis=0) < _RELATED)
    flags = np.select([~varies, against, weak], ["constant", "reversed", "weak"], "")
    return pd.DataFrame({"correlation": correlation, "flag": flags})
