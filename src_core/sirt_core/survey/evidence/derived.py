"""Columns that were worked out from the items: totals, means and grades."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.survey.evidence.beside import few_rows, standard_scores
from sirt_core.survey.limits import BLOCK

# Rounding a mean loses a little. No question shares nearly this much with the others.
_EXPLAINED = 0.985
# People beyond the number of terms, without whom anything would fit.
_SPARE_PEOPLE = 8
# A part of a sum of 60 explains at least a sixtieth of what is left, and its F ratio is large.
_MOST_TERMS, _SMALLEST_GAIN, _NEEDED = 60, 1 / 60, 9
# On each side of a pass mark. With fewer, a sharp question can split people by chance.
_FEWEST_ON_A_SIDE = 8
# Fewer will do for a column that is known to be no part of the total.
_FEWEST_TO_FAIL = 3
# No question splits people cleanly at three places or more by chance.
_MANY_STEPS = 4


def derived_items(
    values: Floats, scales: Sequence[tuple[float, ...]], measures: Floats | None = None
) -> Mask:
    """(items,), whether each is a function of the others.

    Args:
        values: (people, items), the codes, with NaN for no answer.
        scales: Each item's codes.
        measures: (people, columns), numbers that are no items. A grade may be cut from one.
    """
    derived = _totals(values, scales)
    blocks = _blocks(scales, ~derived)
    few = few_rows(len(values))
    totals = derived.copy()
    for block in blocks:
        sums = values[:, block].sum(axis=1)
        if np.count_nonzero(~np.isnan(sums)) <= _FEWEST_ON_A_SIDE:
            continue
        rests = sums[few, None] - np.where(block, values[few], 0)
        for item in np.flatnonzero(_is_split_by(rests, values[few])).tolist():
            rest, answers = sums - block[item] * values[:, item], values[:, item]
            # A class is too small to weigh each part by, but large enough to check a plain sum.
            has_steps = not block[item] and len(scales[item]) >= _MANY_STEPS
            totals[item] |= has_steps and _is_told(rest, answers)
            derived[item] |= _is_band(rest, answers) and _is_cut_in_a_crowd(rest, answers)
    derived |= totals
    for total in [*values[:, totals].T, *([] if measures is None else measures.T)]:
        graded = _is_split_by(total[few, None], values[few]) & ~derived
        graded[graded] = [_is_band(total, own, _FEWEST_TO_FAIL) for own in values[:, graded].T]
        for block in blocks:
            graded &= ~_parts_among(graded, total, values, block & ~derived)
        if not graded.any():
            continue
        if any(_explained(total, values[:, b & ~derived & ~graded]) > _EXPLAINED for b in blocks):
            derived |= graded
            continue
        # Where the total's parts are not known, a sharp one of them may pass for a grade.
        graded[graded] = [_is_band(total, answers) for answers in values[:, graded].T]
        if graded.any() and _weighted_sums(total[:, None], values[:, ~derived & ~graded]).all():
            derived |= graded
    return derived


def _totals(values: Floats, scales: Sequence[tuple[float, ...]]) -> Mask:
    """A sum or a mean has clearly more different values than any of its parts."""
    sizes = np.array([len(scale) for scale in scales])
    totals = np.zeros(len(sizes), dtype=bool)
    for size in np.unique(sizes).tolist():
        if (parts := (sizes > 1) & (1.3 * sizes < size)).any():
            totals[sizes == size] = _weighted_sums(values[:, sizes == size], values[:, parts])
    return totals


def _weighted_sums(totals: Floats, parts: Floats) -> Mask:
    """(totals,), whether each is a weighted sum of two or more parts."""
    found = np.zeros(totals.shape[1], dtype=bool)
    if parts.shape[1] < 2:
        return found
    # Parts are chosen with their gaps filled by the mean, and judged by those who left no gap.
    scores = standard_scores(parts)
    products = scores.T @ scores
    for item, (total, target) in enumerate(zip(totals.T, standard_scores(totals).T, strict=True)):
        chosen = _best_parts(products, scores.T @ target, float(target @ target), len(parts))
        rows = ~np.isnan(total + parts[:, chosen].sum(axis=1))
        # Where nearly everyone has one value, the few others can always be fitted.
        commonest = np.unique(total[rows], return_counts=True)[1].max(initial=0)
        spare = int(rows.sum() - commonest) - len(chosen)
        if len(chosen) > 1 and spare >= max(_SPARE_PEOPLE, len(chosen)):
            terms = np.column_stack([np.ones(rows.sum()), parts[np.ix_(rows, chosen)]])
            residuals = total[rows] - terms @ np.linalg.lstsq(terms, total[rows])[0]
            exact = (residuals**2).sum() / spare < (1 - _EXPLAINED) * total[rows].var()
            found[item] = exact and len(np.unique(terms, axis=0)) > terms.shape[1]
    return found


def _explained(total: Floats, parts: Floats) -> float:
    """The share of the total's variance that the plain sum of the parts explains."""
    both = np.column_stack([total, parts.sum(axis=1)])
    both = both[~np.isnan(both).any(axis=1)]
    if len(both) < 2 * _SPARE_PEOPLE:
        return 0.0
    return float(standard_scores(both).prod(axis=1).mean() ** 2)


def _parts_among(items: Mask, total: Floats, values: Floats, block: Mask) -> Mask:
    """(items,), those that the block's sum needs. In a class a total may split one by chance."""
    parts = items & block
    for item in np.flatnonzero(parts):
        rest = block & (np.arange(len(block)) != item)
        parts[item] = _explained(total, values[:, rest]) < _explained(total, values[:, block])
    return parts


def _best_parts(products: Floats, with_total: Floats, squares: float, n_people: int) -> list[int]:
    """Forward selection, less the parts that later ones made needless.

    Args:
        products: (parts, parts), their sums of cross-products.
        with_total: (parts,), those with the total, whose sum of `squares` is to be explained.
    """
    chosen: list[int] = []
    factors = np.zeros((0, len(products)))
    left, own, unexplained = with_total.copy(), products.diagonal().copy(), squares
    while len(chosen) < min(_MOST_TERMS, n_people // 3):
        gains = np.where(own > 1e-6, left**2 / np.maximum(own, 1e-6), 0)
        part = int(gains.argmax())
        if gains[part] <= max(_SMALLEST_GAIN * unexplained, 1e-9):
            break
        factor = (products[part] - factors[:, part] @ factors) / np.sqrt(own[part])
        left -= factor * left[part] / np.sqrt(own[part])
        own -= factor**2
        unexplained -= gains[part]
        factors = np.vstack([factors, factor])
        chosen.append(part)
    if not chosen or 2 * unexplained > squares:
        return []
    inverse = np.linalg.inv(products[np.ix_(chosen, chosen)])
    losses = (inverse @ with_total[chosen]) ** 2 / inverse.diagonal()
    needed = losses > max(_NEEDED * unexplained / n_people, 1e-6)
    return [part for part, is_needed in zip(chosen, needed, strict=True) if is_needed]


def _blocks(scales: Sequence[tuple[float, ...]], kept: Mask) -> list[Mask]:
    """The items on each common scale, with those on which an answer went unused."""
    common = [set(s) for s, count in Counter(scales).items() if count > BLOCK]
    return [
        kept & np.array([2 * len(s) > len(codes) and codes.issuperset(s) for s in scales])
        for codes in common
        if len(codes) > 1
    ]


def _is_cut_in_a_crowd(scores: Floats, answers: Floats) -> bool:
    """A sharp question also splits people cleanly, but only where few are near the line."""
    known = ~np.isnan(scores + answers)
    order = np.argsort(scores[known])
    scores, answers = scores[known][order], answers[known][order]
    cuts = np.flatnonzero(np.diff(answers))
    lines = (scores[cuts] + scores[cuts + 1]) / 2
    near = np.abs(scores[:, None] - lines) < scores.std() / 2
    below = scores[:, None] < lines
    return bool(min((near & below).sum(), (near & ~below).sum()) >= _FEWEST_ON_A_SIDE)


def _is_split_by(scores: Floats, values: Floats) -> Mask:
    """(items,), whether those above an item's mean answer all lie to one side of the rest in score.

    Args:
        scores: (people, 1), or (people, items) for another score for each item.
    """
    known = ~np.isnan(scores + values)
    high = known & (values * known.sum(axis=0) > np.where(known, values, 0).sum(axis=0))
    (low_least, low_most), (high_least, high_most) = (
        (np.where(side, scores, np.inf).min(axis=0), np.where(side, scores, -np.inf).max(axis=0))
        for side in (known & ~high, high)
    )
    split: Mask = (low_most < high_least) | (high_most < low_least)
    return split


def _is_band(scores: Floats, answers: Floats, fewest: int = _FEWEST_ON_A_SIDE) -> bool:
    """Whether the score alone tells the answer, as it tells a pass or a grade."""
    known = ~np.isnan(scores + answers)
    # A band holds several scores. Items that all say the same do not make each other grades.
    wide = len(np.unique(scores[known])) >= 1.5 * len(np.unique(answers[known]))
    return wide and _is_told(scores, answers, fewest)


def _is_told(scores: Floats, answers: Floats, fewest: int = _FEWEST_ON_A_SIDE) -> bool:
    """Whether the answer is a function of the score that runs one way, among enough people."""
    known = ~np.isnan(scores + answers)
    pairs = np.unique(np.column_stack([scores, answers])[known], axis=0)
    score_steps, answer_steps = np.diff(pairs, axis=0).T
    one_way = (answer_steps >= 0).all() or (answer_steps <= 0).all()
    counts = np.unique(answers[known], return_counts=True)[1]
    varied = counts.sum() - counts.max(initial=0) >= fewest
    return bool(varied and one_way and (score_steps > 0).all())
