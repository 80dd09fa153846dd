"""Who is compared with whom, and on which items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from sirt_core.arrays import Floats, Mask
from sirt_core.bq import QLike, as_q_matrix
from sirt_core.irt import effective_weights
from sirt_core.irt.estimators import group_values
from sirt_core.survey import MISSING, Answers, ItemName, Survey, as_survey
from sirt_core.words import counted, listed, quoted

# With fewer people, a group's own slope and thresholds say next to nothing.
SMALLEST_GROUP = 30
# An item that fewer of a group answered has no curve there.
FEWEST_ANSWERS = 20
# A group's own trait is not identified by fewer items.
FEWEST_ITEMS = 3
WHOLE = "All items"


@dataclass(frozen=True, eq=False)
class Groups:
    """The people who are compared. The first group is the reference.

    Attributes:
        survey: Their rows. Its weights sum to each group's effective size, and count as
            frequencies, so that unequal weights and repeated people don't inflate a test.
        column: The name of what forms the groups.
        rows: (rows,), each one's group.
        counts: (rows,), how many responses each stands for.
        left_out: How many responses each group has that is too small.
    """

    survey: Survey
    column: Any
    labels: tuple[Any, ...]
    rows: Answers
    counts: Floats
    left_out: dict[Any, float]
    notes: tuple[str, ...]

    def people(self, items: Sequence[ItemName]) -> Floats:
        """(groups,), how many have answered any of these."""
        answered = (self.survey.select(items).answers != MISSING).any(axis=1)
        people = np.bincount(self.rows, self.counts * answered, len(self.labels))
        return people.astype(float).round(6)


def usable_columns(survey: Survey) -> list[ItemName]:
    """The background columns in which at least two groups are large enough to compare."""
    return [
        name
        for name, values in survey.background_columns.items()
        if np.count_nonzero(_sizes(survey, values)["effective"] >= SMALLEST_GROUP) >= 2
    ]


def read_groups(X: Any, group: Any, reference: Any, sample_weight: Any, weight_kind: str) -> Groups:
    is_name = np.ndim(group) == 0
    is_column = is_name and isinstance(X, pd.DataFrame) and group in X.columns
    survey = as_survey(X.drop(columns=group) if is_column else X, None, sample_weight, weight_kind)
    values: pd.Categorical[Any]
    if is_name and group in survey.items:
        place = survey.items.index(group)
        names = pd.Index(survey.questions[place].labels)
        values = pd.Categorical.from_codes(survey.answers[:, place], names)
        survey = survey.select([item for item in survey.items if item != group])
    else:
        values = group_values(group, X, survey.index)

    sizes = _sizes(survey, values)
    large = sizes["effective"] >= SMALLEST_GROUP
    labels = sizes.index[large].tolist()
    if len(labels) < 2:
        largest = sizes["effective"].sort_values(ascending=False, kind="stable")
        found = listed(f"{label!r} has {int(size + 1e-6):,}" for label, size in largest.items())
        worth = "" if np.allclose(*sizes.to_numpy().T) else ", counted as unweighted people"
        raise ValueError(
            f"Comparing needs two groups of at least {SMALLEST_GROUP} people, but "
            f"{found or 'nobody has a group'}{worth}. Join small groups, or choose another column."
        )
    if reference is not None:
        if reference not in labels:
            raise ValueError(f"reference must be one of {quoted(labels)}, not {reference!r}.")
        labels.insert(0, labels.pop(labels.index(reference)))

    notes = []
    if unknown := int(np.count_nonzero(values.isna())):
        notes.append(f"Left out, since they have no group: {counted(unknown, 'row')}.")
    if small := int(np.count_nonzero(~large)):
        notes.append(
            f"Left out, with fewer than {SMALLEST_GROUP} people: {counted(small, 'group')}."
        )
    rows = pd.Index(labels).get_indexer(pd.Index(np.asarray(values)))
    kept = (rows != MISSING) & _take_part(survey)
    weights = effective_weights(survey, kept, rows)
    return Groups(
        replace(survey.take(kept), weights=weights, weight_kind="frequency", persons=None),
        group if is_name else getattr(group, "name", None) or "group",
        tuple(labels),
        rows[kept].astype(np.int8),
        survey.case_weights[kept] if survey.weight_kind == "frequency" else np.ones(kept.sum()),
        sizes["people"][~large].to_dict(),
        tuple(notes),
    )


def _take_part(survey: Survey) -> Mask:
    return np.asarray((survey.case_weights > 0) & (survey.answers != MISSING).any(axis=1))


def _sizes(survey: Survey, values: pd.Categorical) -> pd.DataFrame:
    """By group that has anyone: its `people`, and the `effective` number that they are worth."""
    rows, codes = _take_part(survey) & ~values.isna(), values.codes.astype(np.int64)
    counts = survey.case_weights[rows] if survey.weight_kind == "frequency" else None
    weights = {"people": counts, "effective": effective_weights(survey, rows, codes)}
    size = len(values.categories)
    sums = {name: np.bincount(codes[rows], each, size).round(6) for name, each in weights.items()}
    table = pd.DataFrame(sums, index=values.categories, dtype=float)
    return table[table["people"] > 0]


def read_scales(
    groups: Groups, q: QLike | None
) -> tuple[dict[Any, list[ItemName]], dict[ItemName, str]]:
    """Each scale's items that can be tested, and for every other item the reason why not."""
    survey = groups.survey
    skills: dict[ItemName, list[Any]] = {item: [WHOLE] for item in survey.items}
    scales: dict[Any, list[ItemName]] = {WHOLE: []}
    if q is not None:
        matrix = as_q_matrix(q)
        if absent := [item for item in matrix.items if item not in skills]:
            raise ValueError(f"q names items that the data lack: {quoted(absent)}.")
        scales = {skill: [] for skill in matrix.skills}
        skills = {
            item: [matrix.skills[place] for place in np.flatnonzero(row)]
            for item, row in zip(matrix.items, matrix.cells, strict=True)
        }
    reasons = {}
    for question, answers in zip(survey.questions, survey.answers.T, strict=True):
        name, given = question.name, answers != MISSING
        answered = np.bincount(groups.rows, survey.case_weights * given)
        if not question.ordered and len(question.codes) > 2:
            reasons[name] = "the answers have no order"
        elif len(np.unique(answers[given])) < 2:
            reasons[name] = "everyone gave the same answer"
        elif answered.min() < FEWEST_ANSWERS:
            reasons[name] = f"fewer than {FEWEST_ANSWERS} people of some group answered"
        elif len(own := skills.get(name, [])) != 1:
            reasons[name] = f"q gives {'several scales' if own else 'no scale'}"
        else:
            scales[own[0]].append(name)
    for items in scales.values():
        if len(items) < FEWEST_ITEMS:
            reasons |= dict.fromkeys(items, f"the scale has under {FEWEST_ITEMS} items to test")
    return {name: items for name, items in scales.items() if len(items) >= FEWEST_ITEMS}, reasons
