"""`item_analysis`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from sirt_core import moments
from sirt_core.arrays import Floats, Mask
from sirt_core.bq import QLike, Responses, SkillName, as_q_matrix, beside_columns
from sirt_core.classical.item_scores import ItemScores, item_scores
from sirt_core.classical.keying import Reverse, chosen_keys, is_auto
from sirt_core.classical.result import TOTAL, ItemAnalysis
from sirt_core.classical.scales import Scale
from sirt_core.survey import ItemName, Survey

# The half rule of the SF-36 and of most scoring manuals.
HALF = 0.5


def item_analysis(
    survey: Survey | pd.DataFrame | Responses,
    q: QLike | None = None,
    *,
    reverse: Reverse = "auto",
    min_answered: float = HALF,
    ends: tuple[float, float] | None = None,
) -> ItemAnalysis:
    """Each scale's reliability and scores, each item's part in it, and who chooses each option.

    No item response model is fitted. Case weights count. With gaps, each covariance rests on those
    who answered both items.

    Parameters
    ----------
    survey : Survey or DataFrame
        From `read_survey`, with `key=` for an exam; or people by items.
    q : DataFrame, dict or path, optional
        Which items make each scale, as a table of 0 and 1 or a dict of lists. By default all items
        make one.
    reverse : "auto", list or dict, default "auto"
        The reverse-keyed items, or those of each scale. "auto" finds the items that run against
        most of their scale, but never reverses an exam's question. `[]` reverses none.
    min_answered : float, default 0.5
        The share of a scale's items that a person must answer to get a score. Their gaps are then
        filled with the mean of their answers.
    ends : (low, high), optional
        The lowest and highest answer to the scales' items, about which they are reversed. By
        default each question's own, with those that nobody chose but that like questions have.

    Returns
    -------
    ItemAnalysis
        The tables `scales`, `items`, `scores`, `correlations`, `subscores` and more.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> analysis = sw.item_analysis(sw.datasets.load("bfi"), sw.datasets.q_matrix("bfi"))
    >>> analysis.scales.loc[["extraversion", "openness"], ["alpha", "omega"]].round(2)
                  alpha  omega
    scale
    extraversion   0.76   0.76
    openness       0.60   0.62
    >>> analysis.reversed["extraversion"]
    ['E1', 'E2']
    """
    matrix = None if q is None else as_q_matrix(q)
    data = item_scores(survey, matrix)
    if ends is not None:
        data = data.with_ends(ends, np.any([*_members(data, matrix)[0].values()], axis=0))
    return ScaleAnalyzer(data, min_answered).analyze(matrix, reverse)


def _members(data: ItemScores, q: QLike | None) -> tuple[dict[SkillName, Mask], list[ItemName]]:
    """The (items,) of each scale, and the items of Q that were set aside."""
    if q is None:
        return {TOTAL: np.ones(len(data.items), bool)}, []
    matrix = beside_columns(as_q_matrix(q), data.items)
    constant = [item for item in matrix.items if item in data.set_aside]
    matrix = matrix.select([item for item in matrix.items if item not in constant])
    members = np.zeros((len(data.items), len(matrix.skills)), bool)
    members[data.place_of(matrix.items, "Q")] = matrix.cells
    return dict(zip(matrix.skills, members.T, strict=True)), constant


class ScaleAnalyzer:
    """`item_analysis` for one Q after another: only the scales that changed are worked out again.

    Parameters
    ----------
    data : Survey, DataFrame or Responses
        `Responses` come from `sirt_core.bq.prepare`, and may hold measurements.
    min_answered : float, default 0.5
        As in `item_analysis`.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> from sirt_core.classical import ScaleAnalyzer
    >>> analyzer = ScaleAnalyzer(sw.datasets.load("bfi"))
    >>> analyzer.analyze({"agreeableness": ["A1", "A2", "A3"]}).reversed
    {'agreeableness': ['A1']}
    """

    def __init__(
        self, data: Survey | pd.DataFrame | Responses | ItemScores, min_answered: float = HALF
    ) -> None:
        if not 0 <= min_answered <= 1:
            raise ValueError(f"min_answered is a share from 0 to 1, not {min_answered!r}.")
        self._data = data if isinstance(data, ItemScores) else item_scores(data, None)
        self._min_answered = min_answered
        self._last: dict[bytes, Scale] = {}

    def analyze(self, q: QLike | None = None, reverse: Reverse = "auto") -> ItemAnalysis:
        """The analysis with these scales.

        Parameters
        ----------
        q, reverse
            As in `item_analysis`.

        Returns
        -------
        ItemAnalysis
        """
        members, constant = _members(self._data, q)
        return self._of(members, reverse, constant)

    def _of(
        self, wanted: Mapping[SkillName, Mask], reverse: Reverse, constant: list[ItemName]
    ) -> ItemAnalysis:
        data, names, members = self._data, list(wanted), np.column_stack(list(wanted.values()))
        # An item that fewer than two people answered has no variance to add.
        unknown = np.isnan(data.covariance.diagonal())
        left_out = [*compress(data.items, unknown & members.any(axis=1)), *constant]
        keys = chosen_keys(data, names, members & ~unknown[:, None], reverse).T
        scales = [
            self._last.get(own.tobytes()) or Scale(data, own, self._min_answered) for own in keys
        ]
        self._last = {scale.keys.tobytes(): scale for scale in scales}
        return ItemAnalysis(data, dict(zip(names, scales, strict=True)), left_out, is_auto(reverse))


def analyze_scores(
    survey: Survey, scores: Floats, scales: Mapping[SkillName, Mask]
) -> ItemAnalysis:
    """The analysis of an exam's (people, items) `scores`, with the (items,) members of each scale.

    Each item's scores are a multiple of its marks.
    """
    data = ItemScores.of_survey(survey)
    worth = moments.ratio(np.nansum(scores, axis=0), np.nansum(data.values, axis=0))
    data = replace(data, values=scores, ends=data.ends * np.nan_to_num(worth, nan=1)[:, None])
    return ScaleAnalyzer(data)._of(scales, (), [])
