"""What an item analysis decided or found, in words."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from sirt_core.classical.item_scores import ItemScores
from sirt_core.classical.scales import Scale
from sirt_core.irt import CLEAR_SIGN
from sirt_core.survey import ItemName
from sirt_core.words import listed, quoted


def keying_notes(data: ItemScores, keys: pd.DataFrame, guessed: bool) -> Iterator[str]:
    turned = (keys < 0).any(axis=1).to_numpy()
    for pivot in np.unique(data.pivots[turned]):
        why = "Reversed, since they run against their scale" if guessed else "Reversed"
        names = listed(keys.index[turned & (data.pivots == pivot)], most=len(keys))
        yield f"{why}: {names}, as {pivot:g} - x."
    if guessed and (balanced := keys.columns[keys.any() & (keys.sum() == 0)].tolist()):
        yield (
            f"Half of the items of {quoted(balanced)} are reversed, so which end is high is a "
            "guess. Name the reversed items in reverse=[...]."
        )


def scale_notes(
    data: ItemScores, scales: Sequence[Scale], cells: pd.DataFrame, left_out: list[ItemName]
) -> Iterator[str]:
    if left_out:
        yield f"In no scale, for want of an order or of answers: {quoted(left_out)}."
    for scale in scales:
        if len(pairs := np.argwhere(np.isnan(scale.pairwise))):
            pair = [data.items[place] for place in np.flatnonzero(scale.members)[pairs[0]]]
            yield (
                f"Some items of a scale were never answered together, such as {quoted(pair)}. "
                "They are taken to correlate as its other items do."
            )
    counts = np.concatenate([data.n_answered[scale.members] for scale in scales])
    errors, items = cells["item_rest"] * np.sqrt(counts), cells.index.get_level_values(0)
    if against := items[errors < -CLEAR_SIGN].unique().tolist():
        advice = "Check the key in sw.ExamReview." if data.is_exam else "See reverse=."
        yield f"Against the other items, which lowers alpha: {quoted(against)}. {advice}"
    # Where no item is reversed, one that leans the right way needs no look.
    doubted = (errors.abs() <= CLEAR_SIGN) & ((errors < 0) | cells["reversed"].any())
    if not data.is_exam and (weak := items[doubted].unique().tolist()):
        yield f"The data cannot tell the direction of {listed(weak)}. Check it by the wording."
    if not data.is_exam and any((data.weights @ (1 - s.given[1])).any() for s in scales):
        is_alike = all(
            np.ptp(data.ends[s.members], axis=0).max() == 0 for s in scales if any(s.keys)
        )
        filled = (
            "Gaps are filled with the mean of the person's answers on that scale."
            if is_alike
            else "A gap is filled as far up its item's range as the person's other answers are."
        )
        yield f"A score needs {scales[0].min_answered:.0%} of its scale's answers. {filled}"
    if abs(data.n_people - (rows := np.count_nonzero(data.weights))) >= 1 and not data.counts_rows:
        yield (
            f"With their weights, the {rows:,} people are worth {data.n_people:,.0f} unweighted "
            "ones. The counts and the intervals go by that number."
        )
    if data.survey.persons is not None and len({*data.survey.persons}) < len(data.weights):
        yield "Several rows of one person count as several people, so the intervals are too narrow."
