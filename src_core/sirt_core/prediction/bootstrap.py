"""How sure the ranking is: informativeness and ranks over resamples of the people."""

import warnings
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from sirt_core.arrays import Floats
from sirt_core.prediction.cases import Cases
from sirt_core.prediction.metric import METRICS, informativeness_of
from sirt_core.prediction.supervised import OutcomeModel
from sirt_core.prediction.work import Progress, run

BATCH = 5
TAILS = (0.025, 0.975)


def bootstrap_columns(
    model: OutcomeModel,
    cases: Cases,
    n_resamples: int,
    seed: int,
    progress: Progress,
    n_jobs: int | None,
) -> dict[str, Floats]:
    """By fitted item: each measure and its rank, with their 95% percentile intervals."""
    start = clone(model)
    start.questions_, start.items_ = model.questions_, model.items_
    start.separation_ = model.separation_
    work = partial(_batch, start, model.design_.separation, cases, seed)
    batches = [range(n_resamples)[first : first + BATCH] for first in range(0, n_resamples, BATCH)]
    results = run(work, batches, len(batches), "Resampling", progress, n_jobs)
    if unconverged := sum(count for _, count in results):
        message = f"{unconverged} of {n_resamples} resampled fits stopped short of the optimum."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)

    draws = np.concatenate([values for values, _ in results])
    columns: dict[str, Floats] = {}
    for name, values, drawn in zip(
        METRICS, informativeness_of(model, cases.questions), draws.swapaxes(0, 1), strict=True
    ):
        low, high = np.quantile(drawn, TAILS, axis=0)
        ranks = pd.Series(values).round(9).rank(method="min", ascending=False).to_numpy()
        by_draw = pd.DataFrame(drawn).round(9).rank(axis=1, method="min", ascending=False)
        best, worst = np.quantile(by_draw, TAILS, axis=0, method="nearest")
        # A size near 0 is only ever overstated, so its percentiles can lie wholly above it.
        columns |= {
            name: values,
            f"{name}_low": np.minimum(low, values),
            f"{name}_high": np.maximum(high, values),
            f"{name}_rank": ranks,
            f"{name}_rank_low": np.minimum(best, ranks),
            f"{name}_rank_high": np.maximum(worst, ranks),
        }
    return columns


def resampled(cases: Cases, random: np.random.Generator) -> Cases:
    """Groups drawn with replacement, as weights. Each class keeps its number of groups."""
    positive, sizes = cases.group_outcomes()
    times = np.zeros(len(sizes))
    for stratum in (positive == 0, (positive > 0) & (positive < 1), positive == 1):
        size = int(stratum.sum())
        times[stratum] = np.bincount(random.integers(max(size, 1), size=size), minlength=size)
    weights = cases.weights * np.repeat(times, sizes)
    return replace(cases, weights=weights).take(weights > 0)


def _batch(
    start: OutcomeModel, separation: float | None, cases: Cases, seed: int, numbers: range
) -> tuple[Floats, int]:
    """(resamples, measures, items), and how many of the fits did not converge."""
    values, unconverged = np.zeros((len(numbers), len(METRICS), len(cases.questions))), 0
    for place, number in enumerate(numbers):
        sample = resampled(cases, np.random.default_rng([seed, number]))
        if sample.can_teach():
            model = start._refit(sample.survey(), separation, warm=start)
            values[place] = informativeness_of(model, cases.questions)
            unconverged += not model.converged_
    return values, unconverged
