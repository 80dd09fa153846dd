"""What a cut-off does. js/src/widgets/threshold-explorer/rates.ts does the same while dragging."""

import numpy as np

from sirt_core.arrays import Floats


def confusion(edges: Floats, counts: Floats, cutoff: float) -> Floats:
    """(2, 2) people by outcome and prediction, negative first. A bin that is cut is shared out.

    Args:
        edges: (bins + 1,), rising.
        counts: (2, bins), each class's people.
        cutoff: Scores above it are predicted positive.
    """
    running = np.pad(counts.cumsum(axis=1), ((0, 0), (1, 0)))
    below = np.array([np.interp(cutoff, edges, line) for line in running])
    return np.column_stack([below, running[:, -1] - below])


def at_prevalence(table: Floats, prevalence: float | None) -> Floats:
    """The same table for as many people, of whom this share is positive."""
    if prevalence is None:
        return table
    sizes = table.sum() * np.array([1 - prevalence, prevalence])
    scaled: Floats = table * (sizes / table.sum(axis=1))[:, None]
    return scaled


def rates(table: Floats) -> dict[str, float]:
    """The rates of a confusion table. A predictive value is NaN if no one is predicted so."""
    with np.errstate(invalid="ignore"):
        specificity, sensitivity = table.diagonal() / table.sum(axis=1)
        negative_value, positive_value = table.diagonal() / table.sum(axis=0)
    return {
        "sensitivity": sensitivity,
        "specificity": specificity,
        # Eq. 45, which is not F1.
        "f_score": 2 * sensitivity * specificity / (sensitivity + specificity or 1),
        "prevalence": table[1].sum() / table.sum(),
        "positive_predictive_value": positive_value,
        "negative_predictive_value": negative_value,
        "predicted_positive": table[:, 1].sum() / table.sum(),
    }


def roc(counts: Floats) -> Floats:
    """(2, bins + 1): the share of each class that scores above each edge."""
    running = np.pad(counts.cumsum(axis=1), ((0, 0), (1, 0)))
    shares: Floats = 1 - running / running[:, -1:]
    return shares
