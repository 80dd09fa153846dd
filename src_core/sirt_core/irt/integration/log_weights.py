"""Weights of draws or of people: normalizing them, their worth, and a sample by them."""

import numpy as np

from sirt_core.arrays import Floats, Integers


def normalize_log_weights(log_weights: Floats) -> tuple[Floats, Floats]:
    """Weights that sum to 1 over the last axis, and the log of their sum before that.

    A case whose draws are all impossible gets equal weights and a log sum of minus infinity.
    """
    largest = log_weights.max(axis=-1, keepdims=True)
    impossible = np.isneginf(largest)
    weights = log_weights - np.where(impossible, 0, largest)
    np.exp(weights, out=weights)
    weights[impossible[..., 0]] = 1
    total = weights.sum(axis=-1, keepdims=True)
    weights /= total
    return weights, (largest + np.log(total))[..., 0]


def effective_sample_size(weights: Floats) -> Floats:
    """How many equally weighted draws the normalized weights (..., draws) are worth (Kish)."""
    size: Floats = 1 / np.einsum("...r,...r->...", weights, weights)
    return size


def systematic_sample(weights: Floats, count: int) -> Integers:
    """`count` rows at even steps through the summed (rows,) weights."""
    marks: Floats = (np.arange(count) + 0.5) * weights.sum() / count
    return np.searchsorted(weights.cumsum(), marks)
