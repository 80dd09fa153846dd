"""Chooses between the exact answer and particles, and takes people through in blocks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np
import pandas as pd

from sirt_core.arrays import Floats
from sirt_core.irt import Evidence, NormalItems
from sirt_core.threads import threads_for
from sirt_core.tracking.filters.kalman import guided_kernel, smooth, smoothing_kernels
from sirt_core.tracking.filters.laplace import log_levels, normal_filter
from sirt_core.tracking.filters.particles import Sampler, run_particles
from sirt_core.tracking.filters.protocols import EvidenceModel, Growth
from sirt_core.tracking.filters.resampling import Summary
from sirt_core.tracking.filters.samplers import Answers, Auxiliary, Bootstrap, LinearGrowth
from sirt_core.tracking.filters.tracks import (
    Method,
    Tracks,
    check_level,
    half_width,
    label_tracks,
    standard_deviations,
)
from sirt_core.tracking.panels.panel import Panel
from sirt_core.tracking.state import GrowthState
from sirt_core.words import listed

# A block's particles have this many numbers, which stay in the cache.
BLOCK_CELLS = 80_000
# One person's particles at all waves may have this many.
MOST_PATH_CELLS = 100_000_000
# Logistic likelihoods have heavier tails than their normal curves, so the guide is made wider.
GUIDE_CURVATURE = 0.8


@dataclass(frozen=True)
class FilterSettings:
    """How to track; `GrowthModel.track` describes each setting."""

    method: Method = "auto"
    n_particles: int = 1000
    smooth: bool = False
    level: float = 0.9
    seed: int = 0
    growth: Growth | None = None
    evidence: EvidenceModel | None = None

    def __post_init__(self) -> None:
        if self.method not in ("auto", "exact", "particles"):
            raise ValueError(f'method must be "auto", "exact" or "particles", not {self.method!r}.')
        if not isinstance(self.n_particles, Integral) or self.n_particles < 2:
            raise ValueError(
                f"n_particles must be a whole number from 2 up, not {self.n_particles!r}."
            )
        check_level(self.level)

    @property
    def plugged_in(self) -> bool:
        return self.growth is not None or self.evidence is not None


def track_panel(state: GrowthState, panel: Panel, how: FilterSettings) -> Tracks:
    """Everyone's skills at every wave."""
    is_linear_normal = isinstance(state.measurement, NormalItems) and not how.plugged_in
    if how.method == "exact" and not is_linear_normal:
        raise ValueError(
            'Only normal items under linear growth have an exact answer. Use "particles".'
        )
    method = "exact" if is_linear_normal and how.method != "particles" else "particles"
    summarize = _exact_summary if method == "exact" else _particle_summary
    with threads_for(panel.values.size):
        summary, logs = summarize(state, panel, how)
    if how.evidence is None:
        logs = logs - (~np.isnan(panel.values) @ np.log(state.scales.units))[panel.grid.rows].sum(0)
    if (lost := np.isneginf(logs)).any():
        raise ValueError(
            f"No particle can give the answers of person {listed(panel.grid.people[lost])}. "
            "Check the evidence model, or use more particles."
        )
    return label_tracks(state, panel, summary, logs, method, how.smooth, how.level)


def _exact_summary(state: GrowthState, panel: Panel, how: FilterSettings) -> tuple[Summary, Floats]:
    """The Kalman filter or smoother, and each person's log-likelihood."""
    dynamics, evidence = state.dynamics, Evidence(state.measurement)
    offsets = dynamics.offsets(panel.inputs)
    (means, covariances), factors = normal_filter(dynamics, evidence, panel, exact=True)
    if how.smooth:
        means, covariances, _, log_mass = smooth(dynamics, offsets, factors)
    else:
        log_mass = smoothing_kernels(dynamics, offsets, factors)[1]
    reach = half_width(standard_deviations(covariances), how.level)
    effective = np.full(means.shape[:2], np.inf)
    summary = Summary(means, covariances, means - reach, means + reach, effective)
    return summary, log_mass + log_levels(evidence, panel, means.shape[2])


def _particle_summary(
    state: GrowthState, panel: Panel, how: FilterSettings
) -> tuple[Summary, Floats]:
    (n_waves, people), n_skills = panel.grid.rows.shape, len(state.q.skills)
    cells = n_skills * how.n_particles
    if cells * n_waves > MOST_PATH_CELLS:
        raise ValueError(f"Particles times skills times waves may be at most {MOST_PATH_CELLS:,}.")
    size = max(1, min(BLOCK_CELLS, MOST_PATH_CELLS // 10 // n_waves) // cells)
    blocks = [slice(first, first + size) for first in range(0, people, size)]
    offsets = np.random.default_rng([how.seed, 0]).uniform(size=len(panel.grid.waves))
    samplers = (_bootstraps if how.plugged_in else _auxiliaries)(state, panel, how, blocks)
    summaries, logs = [], []
    for sampler, levels in samplers:
        shape = (len(levels), n_skills, how.n_particles)
        summary, log_weight = run_particles(sampler, shape, offsets, how.smooth, how.level)
        summaries.append(summary)
        logs.append(log_weight + levels)
    joined = (np.concatenate(parts, axis=1) for parts in zip(*summaries, strict=True))
    return Summary(*joined), np.concatenate(logs)


def _auxiliaries(
    state: GrowthState, panel: Panel, how: FilterSettings, blocks: list[slice]
) -> Iterator[tuple[Sampler, Floats]]:
    """Each block's sampler, and the part of its log-likelihoods that the weights leave out."""
    dynamics, evidence = state.dynamics, Evidence(state.measurement)
    exact = isinstance(state.measurement, NormalItems)
    all_offsets = dynamics.offsets(panel.inputs)
    n_waves, people, n_skills = all_offsets.shape
    all_factors = normal_filter(dynamics, evidence, panel, exact, GUIDE_CURVATURE)[1]
    all_levels = log_levels(evidence, panel, n_skills) if exact else np.zeros(people)
    # All people share their noise, so that no one's result depends on who else is in the panel.
    random = np.random.default_rng([how.seed, 1])
    half = random.standard_normal((n_waves, n_skills, (how.n_particles + 1) // 2))
    noise = np.stack([half, -half], axis=3).reshape(n_waves, n_skills, -1)[..., : how.n_particles]
    for block in blocks:
        offsets, factors = all_offsets[:, block], all_factors.at(slice(None), block)
        levels = all_levels[block]
        if how.smooth:
            kernels, log_mass = smoothing_kernels(dynamics, offsets, factors)
            levels = levels + log_mass
        else:
            kernels = [
                guided_kernel(dynamics.root(wave), factors.at(wave)) for wave in range(n_waves)
            ]
        answers = None if exact else Answers(evidence, panel.values, panel.grid.rows[:, block])
        yield (
            Auxiliary(dynamics.transition, offsets, factors, kernels, noise, answers, how.smooth),
            levels,
        )


def _bootstraps(
    state: GrowthState, panel: Panel, how: FilterSettings, blocks: list[slice]
) -> Iterator[tuple[Sampler, Floats]]:
    grid, design = panel.grid, state.design
    if how.evidence is None:
        answers = Answers(Evidence(state.measurement), panel.values, grid.rows)
    else:
        own_units = panel.values * state.scales.units + state.scales.origins
        answers = Answers(how.evidence, own_units, grid.rows)
    offsets, inputs = state.dynamics.offsets(panel.inputs), panel.inputs.copy()
    for place, term in enumerate(design.background, design.background_inputs.start):
        inputs[:, :, place] = inputs[:, :, place] * term.unit + term.center
    random = np.random.default_rng([how.seed, 1])
    for block in blocks:
        tables = [
            pd.DataFrame(cells[block, 1:], grid.people[block], design.names).assign(wave=wave)
            for wave, cells in zip(grid.waves, inputs, strict=True)
        ]
        growth = how.growth or LinearGrowth(state.dynamics, offsets[:, block], grid.waves)
        own = replace(answers, rows=grid.rows[:, block])
        yield Bootstrap(growth, tables, own, random), np.zeros(len(tables[0]))
