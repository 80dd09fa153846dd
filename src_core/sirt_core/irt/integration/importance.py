"""Importance sampling over the skills: the slides' stochastic E-step, for items of any kind."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.irt.integration.evidence import Evidence, person_blocks
from sirt_core.irt.integration.given_answers import PersonScores, Precision
from sirt_core.irt.integration.likelihood import SINGLE_ROUNDING, Likelihood, Persons, Posterior
from sirt_core.irt.integration.log_weights import effective_sample_size, normalize_log_weights
from sirt_core.irt.integration.proposals import (
    Draws,
    Proposal,
    half_difference,
    posterior_draws,
    posterior_modes,
    prior_draws,
)
from sirt_core.irt.items.base import Items

# Draws are made for this many (person, draw, skill) cells at a time, and kept up to a total.
BATCH_CELLS, KEPT_CELLS = 1_000_000, 30_000_000
# From this many (person, item, draw) cells on, single precision saves time that can be felt.
SINGLE_PRECISION_FROM = 200_000


@dataclass(frozen=True)
class Sampling:
    """How to draw. With `alike`, a person's draws depend on their answers alone."""

    n_draws: int
    proposal: Proposal = "posterior"
    seed: int = 0
    alike: bool = False


class SampledExpectation(NamedTuple):
    """One pass over the draws. Arrays by person are in the order of the rows.

    Attributes:
        log_likelihood: Corrected for the bias of a logarithm of a mean.
        gradient: (items, parameters).
        posterior: Each person's moments.
        deviations: (people,), weighted; their sum of squares is the Monte Carlo variance.
        effective_draws: (people,).
        by_person: (people,), the terms of `log_likelihood`.
    """

    log_likelihood: float
    gradient: Floats
    posterior: Posterior
    deviations: Floats
    effective_draws: Floats
    by_person: Floats


class _Block(NamedTuple):
    weights: Floats
    points: Floats
    imbalance: Floats
    posterior: Floats
    log_likelihood: Floats
    scores: PersonScores


class SampledLikelihood(Likelihood[Items]):
    """A likelihood on draws that stay fixed, and so a smooth one, near the items it is made for.

    Attributes:
        modes: (people, skills), where the draws are centered once a pass is made. Those of an
            earlier likelihood shorten the search for them.
    """

    method = "sampling"

    def __init__(
        self,
        values: Floats,
        weights: Floats,
        near: Items,
        sampling: Sampling,
        modes: Floats | None = None,
    ) -> None:
        self._values, self._weights, self._sampling = values, weights, sampling
        self._n_skills = near.slopes.shape[1]
        self.modes = np.zeros((len(values), self._n_skills)) if modes is None else modes.copy()
        self._roots: dict[int, Floats] = {}
        # Rounding depends on a row's neighbors, which `alike` must not let show.
        single = values.size * sampling.n_draws >= SINGLE_PRECISION_FROM and not sampling.alike
        self._precision: Precision = np.float32 if single else np.float64
        self._near = Evidence(near, self._precision)
        cells = sampling.n_draws * self._n_skills
        self._batch = max(1, BATCH_CELLS // cells)
        self._keeps = len(values) * cells <= KEPT_CELLS
        self._cells_each = sampling.n_draws * int((~np.isnan(values)).sum(axis=1).max(initial=1))
        self._kept: dict[int, Draws] = {}
        self._expected: tuple[Items, SampledExpectation] | None = None

    @property
    def rounding(self) -> float:
        return SINGLE_ROUNDING if self._precision is np.float32 else super().rounding

    def evaluate(self, items: Items) -> tuple[float, Floats]:
        if self._expected and self._expected[0] is items:
            return self._expected[1][:2]
        value, gradient = 0.0, np.zeros(items.table.shape)
        for block in self._blocks(items):
            value += float(block.weights @ block.log_likelihood)
            gradient += block.scores(block.posterior, block.weights)
        return value, gradient

    def scores(self, items: Items) -> Iterator[tuple[Floats, Floats]]:
        for block in self._blocks(items):
            yield block.weights, block.scores(block.posterior)

    def expect(self, items: Items) -> SampledExpectation:
        """The E-step, with what is needed to judge its error. The last one is remembered."""
        if self._expected and self._expected[0] is items:
            return self._expected[1]
        gradient, parts = np.zeros(items.table.shape), []
        for block in self._blocks(items):
            difference = half_difference(block.posterior)
            bias = (block.imbalance**2 - difference**2) / 2
            gradient += block.scores(block.posterior, block.weights)
            means = np.einsum("nr,nrk->nk", block.posterior, block.points)
            centered = block.points - means[:, None]
            covariances = (centered.mT * block.posterior[:, None]) @ centered
            deviations = block.weights * (difference - block.imbalance)
            effective = effective_sample_size(block.posterior)
            parts.append((means, covariances, deviations, effective, block.log_likelihood - bias))
        means, covariances, *by_person = map(np.concatenate, zip(*parts, strict=True))
        value = float(self._weights @ by_person[-1])
        found = SampledExpectation(value, gradient, Posterior(means, covariances), *by_person)
        self._expected = items, found
        return found

    def log_likelihood(self, items: Items) -> float:
        return self.expect(items).log_likelihood

    def persons(self, items: Items) -> Persons:
        found = self.expect(items)
        return Persons(self._weights, found.by_person, found.posterior)

    def _blocks(self, items: Items) -> Iterator[_Block]:
        evidence = Evidence(items, self._precision)
        for first in range(0, len(self._values), self._batch):
            batch = slice(first, first + self._batch)
            values, weights = self._values[batch], self._weights[batch]
            draws = self._kept.get(first) or self._draw(values, first)
            if self._keeps:
                self._kept[first] = draws
            imbalance = np.broadcast_to(draws.imbalance, len(values))
            for rows in person_blocks(len(values), self._cells_each):
                points = draws.points[rows]
                logs, scores = evidence.with_scores(values[rows], points)
                posterior, totals = normalize_log_weights(logs + draws.log_ratios[rows])
                yield _Block(weights[rows], points, imbalance[rows], posterior, totals, scores)

    def _draw(self, values: Floats, first: int) -> Draws:
        how = self._sampling
        random = np.random.default_rng([how.seed, 0 if how.alike else first])
        if how.proposal == "prior":
            return prior_draws(len(values), how.n_draws, self._n_skills, random)
        modes = self.modes[first : first + len(values)]
        if first not in self._roots:
            modes[:], information = posterior_modes(self._near, values, modes)
            covariances = np.linalg.inv(information + np.eye(self._n_skills))
            self._roots[first] = np.linalg.cholesky(covariances)
        return posterior_draws(modes, self._roots[first], how.n_draws, random, how.alike)
