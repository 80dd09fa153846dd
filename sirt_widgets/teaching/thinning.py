"""The people whom a lesson fits dozens of times: everyone, unless they are very many."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from sirt_core.irt.sample import Sample, prepare
from sirt_core.prediction.fingerprints import pattern_keys

if TYPE_CHECKING:
    from sirt_core.irt.model import ItemModel

MOST_ROWS = 10_000


def lesson_sample(model: "ItemModel") -> tuple[Sample, str]:
    """The rows to fit, weighted to each class's size, and a sentence if they are only a part."""
    assert model.survey_ is not None
    sample = prepare(model.survey_, len(model.class_shares_) == 2)
    if sample.n_rows <= MOST_ROWS:
        return sample, ""
    classes = []
    for answers, weights in sample.classes:
        # Keys shuffle the rows by their content, so that the file's order does not matter.
        order = np.lexsort([weights, pattern_keys(answers)])
        n_kept = min(len(order), MOST_ROWS // len(sample.classes))
        rows = order[np.arange(n_kept) * len(order) // n_kept]
        classes.append((answers[rows], weights[rows] * (weights.sum() / weights[rows].sum())))
    part = replace(sample, classes=classes)
    return part, f"The fits here use a sample of {part.n_rows:,} rows, weighted to stand for all."
