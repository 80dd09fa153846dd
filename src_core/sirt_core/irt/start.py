"""Starting values from the items' leading factor, whichever way each item is keyed."""

import numpy as np
from scipy.special import logit, ndtri

from sirt_core.arrays import Floats
from sirt_core.irt.items import Items
from sirt_core.irt.layout import Design, Parameters
from sirt_core.survey.survey import MISSING, Answers

# Past this many answers, a regular sample of the rows gives the correlations.
MOST_CELLS = 4_000_000
START_GUESSING = 0.15
LOGISTIC_SCALE = 1.7


def starting_values(
    classes: list[tuple[Answers, Floats]], counts: Floats, design: Design
) -> Parameters:
    """A start from each class's answers and weights, and (classes, items, answers) counts."""
    pooled = counts.sum(axis=0)
    at_least = pooled[:, :0:-1].cumsum(axis=1)[:, ::-1] / pooled.sum(axis=1, keepdims=True)
    guesses = np.array(design.models) == "3pl"
    guessing = guesses * np.minimum(START_GUESSING, at_least[:, 0] / 2)
    known = np.maximum(at_least - guessing[:, None], 0) / (1 - guessing[:, None])

    # How fast the mean answer rises with a standard normal response underneath it.
    rise = (1 - guessing) * np.exp(-0.5 * ndtri(known) ** 2).sum(axis=1) / np.sqrt(2 * np.pi)
    sizes = counts.sum(axis=2)
    places = np.arange(counts.shape[2])
    means = (counts @ places + 1e-9 * (pooled @ places) / pooled.sum(axis=1)) / (sizes + 1e-9)
    loadings = (_leading_factor(classes, means) / rise).clip(-0.9, 0.9)
    widening = LOGISTIC_SCALE / np.sqrt(1 - loadings**2)
    slopes = loadings * widening

    separation, share = 0.0, 0.0
    gaps = np.zeros(len(slopes))
    if len(classes) == 2:
        share = sizes[1].sum() / sizes.sum()
        gaps = ((means[1] - means[0]) / rise).clip(-2.5, 2.5) * widening
        slopes, separation = _separate(slopes, gaps, share, design)
    columns = [slopes]
    between = slopes * separation
    if design.direct_effects:
        evidence = 0.02 * share * (1 - share) * sizes.sum(axis=0)
        columns.append((gaps - between) * evidence / (1 + evidence))
    direct = columns[1] if design.direct_effects else 0.0
    variance = slopes**2 + share * (1 - share) * (between + direct) ** 2
    intercepts = logit(known) * np.sqrt(1 + 0.35 * variance)[:, None]
    intercepts -= (between * share + direct * (share - 0.5))[:, None]
    items = Items(np.array(columns).T, intercepts, guessing, bool(guesses.any()))
    return Parameters(items, separation)


def _leading_factor(classes: list[tuple[Answers, Floats]], means: Floats) -> Floats:
    """(items,): each answer's covariance with the first principal axis within the classes."""
    n_items = means.shape[1]
    products, pairs = np.zeros((2, n_items, n_items))
    stride = -(-sum(answers.size for answers, _ in classes) // MOST_CELLS)
    for (answers, weights), mean in zip(classes, means, strict=True):
        sample = answers[::stride]
        roots = np.sqrt(weights[::stride], dtype=np.float32)[:, None]
        if sample.min() == MISSING:
            roots = roots * (sample != MISSING)
        centered = sample - mean.astype(np.float32)
        centered *= roots
        products += centered.T @ centered
        pairs += roots.T @ roots
    covariance = products / (pairs + 1e-9)
    sd = np.sqrt(covariance.diagonal()) + 1e-6
    correlation = covariance / np.outer(sd, sd)
    np.fill_diagonal(correlation, 0)

    strength = (correlation**2).sum(axis=0)
    strongest = strength.argmax()
    loadings = correlation[strongest].copy()
    loadings[strongest] = np.abs(loadings).max() + 0.1
    for _ in range(12):
        pulled = correlation @ loadings + np.minimum(loadings**2, 0.8) * loadings
        loadings = pulled / np.sqrt(abs(pulled @ loadings) + 1e-12)
    # No slope starts at 0, where the likelihood has a saddle.
    covariances: Floats = np.copysign(np.maximum(np.abs(loadings), 0.02), loadings) * sd
    return covariances


def _separate(slopes: Floats, gaps: Floats, share: float, design: Design) -> tuple[Floats, float]:
    """Slopes and a separation that give the classes' (items,) gaps in logits."""
    if slopes @ gaps < 0:
        slopes = -slopes
    if design.separation is None:
        return slopes, min(float(slopes @ gaps / (slopes @ slopes + 0.1)), 5.0)
    # Weigh what the correlations say against what the gaps say. Under a large fixed separation
    # direct effects cannot make up the difference, so the gaps decide either way.
    pull = 2 * design.separation * share * (1 - share)
    return (slopes + pull * gaps) / (1 + pull * design.separation), design.separation
