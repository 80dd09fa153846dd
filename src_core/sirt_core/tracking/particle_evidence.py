"""The likelihood of answers at hundreds of particles each, which is most of a filter's work.

`bq.given_answers` writes an answer's chance as a product of two sides, one for each threshold that
it lies beside, and keeps both for the derivatives. A filter needs none, so here a binary or
outermost answer has only one side, and one logarithm serves many items: 4 passes over the particles
for each side, against 11 for each answer. Each person's sides are listed first, which only many
particles repay.
"""

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.bq.evidence import Evidence, person_blocks
from sirt_core.bq.measurement import Measurement

# The product of this many sides seldom overflows.
SIDES_AT_ONCE = 24


class ParticleEvidence:
    """A model's own items as an `EvidenceModel`. The error is about 1e-7 an answer."""

    def __init__(self, items: Measurement) -> None:
        self._is_normal = items.is_normal
        self._normal = Evidence(items.select(self._is_normal))
        self._discrete = items.select(~self._is_normal)
        self._bounds = np.pad(
            self._discrete.intercepts, ((0, 0), (1, 1)), constant_values=(np.inf, -np.inf)
        )

    def log_likelihood(self, values: Floats, draws: Floats) -> Floats:
        """(people, particles), from (people, items) values and (people, particles, skills)."""
        sides, constant = self._sides(values[:, ~self._is_normal])
        points = np.ones((len(draws), sides.shape[2], draws.shape[1]), np.float32)
        points[:, :-1] = draws.mT
        logs = np.zeros(draws.shape[:2], np.float32)
        for first in range(0, sides.shape[1], SIDES_AT_ONCE):
            some = sides[:, first : first + SIDES_AT_ONCE]
            for rows in person_blocks(len(draws), some.shape[1] * draws.shape[1]):
                logs[rows] += _surprise(some[rows], points[rows])
        result: Floats = constant[:, None] - logs
        if self._is_normal.any():
            result += self._normal.log_likelihood(values[:, self._is_normal], draws)
        return result

    def _sides(self, answers: Floats) -> tuple[Floats, Floats]:
        """Each side's log odds against it, as (people, sides, skills + 1) weights of (skills, 1).

        Also the sum of ln(1 - exp(out - into)) over each person's answers.
        """
        seen, places = ~np.isnan(answers), np.fmax(answers, 0).astype(np.intp)
        items, loadings = np.arange(answers.shape[1]), self._discrete.loadings
        into = np.where(seen, self._bounds[items, places], np.inf)
        out_of = np.where(seen, self._bounds[items, places + 1], -np.inf)
        intercepts = np.hstack([-into, out_of])
        absent = np.isinf(intercepts)
        kept = np.argsort(absent, axis=1, kind="stable")[:, : (~absent).sum(axis=1).max()]
        # Lists are padded with odds that vanish beside 1, since infinities upset matrix products.
        padding = np.take_along_axis(absent, kept, axis=1)
        slopes = np.vstack([-loadings, loadings])[kept] * ~padding[:, :, None]
        offsets = np.where(padding, -30, np.take_along_axis(intercepts, kept, axis=1))
        sides = np.dstack([slopes, offsets]).astype(np.float32)
        return sides, np.log(-np.expm1(out_of - into)).sum(axis=1)


def _surprise(sides: Floats, points: Floats) -> Floats:
    """(people, particles): the sum over the sides of ln(1 + odds)."""
    odds = sides @ points
    with np.errstate(over="ignore"):
        np.exp(odds, out=odds)
        odds += 1
        logs: Floats = np.log(odds.prod(axis=1))
    if (overflowed := np.isinf(logs.max(axis=1))).any():
        logs[overflowed] = np.logaddexp(0, sides[overflowed] @ points[overflowed]).sum(axis=1)
    return logs
