"""The evidence on each cell of Q: its item is refitted with the cell turned, and the rest held.

DINA's rows are not nested in each other, so no score test exists. What the other items say of each
person stays fixed, and so a whole refit can only do better than this says.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sirt_core.arrays import Floats, Integers, Mask
from sirt_core.irt import DiagnosticItems, Expectation, Profiles, all_profiles
from sirt_core.mastery.cases import Cases
from sirt_core.mastery.estimation import Estimate
from sirt_core.mastery.objective import Objective, log_chances_of

# Trial items are fitted together for as long as their people's odds fill this many numbers.
MOST_ENTRIES = 2**25
# Of all trial items together, whose gains are read to one decimal.
TOLERANCE = 0.02
# Trial items start from their item's guess and slip, but no further out than this logit.
START_LOGIT = 3.0
# No answer is taken as rarer than this, so that single precision can divide by its chance.
SMALLEST_CHANCE = 1e-12


class Turned(NamedTuple):
    """(items, skills): what turning a cell changes. NaN where it was not asked for, or can't be."""

    log_likelihood: Floats
    parameters: Floats


def turn_cells(estimate: Estimate, cases: Cases, wanted: Mask) -> Turned:
    """Try each of the `wanted` (items, skills) cells on its own."""
    design, cells = estimate.design, estimate.q.cells
    wanted = wanted & (
        cells | ~design.too_wide(np.column_stack([cells, wanted.any(axis=1)]))[:, None]
    )
    found = Turned(np.full(cells.shape, np.nan), np.full(cells.shape, np.nan))
    for item, skill in _batches(estimate, np.argwhere(wanted), len(cases.weights)):
        rows = cells[item] ^ np.eye(cells.shape[1], dtype=bool)[skill]
        trials = DiagnosticItems(rows, design.items.models[item].tolist())
        states = trials.states(design.nodes)
        held = _Held(estimate, cases, trials, item, states)
        low, high = (
            estimate.logits[end[item]].clip(-START_LOGIT, START_LOGIT)
            for end in (design.items.first, design.items.last)
        )
        objective = Objective(trials, Profiles(all_profiles(0)), held, design.settings.priors)
        best = objective.maximize(trials.start(low, np.maximum(high, low + 0.5)), TOLERANCE).point
        log_chances = log_chances_of(trials.logits(best.position))
        found.log_likelihood[item, skill] = held.gains(log_chances)[0]
        found.parameters[item, skill] = trials.sizes(states) - design.item_sizes[item]
    return found


def skill_effects(estimate: Estimate, cases: Cases) -> Floats:
    """(items, skills): how much more often masters are right, among people otherwise alike.

    People are alike if they are in one state of the item without that skill, and the states are
    pooled with Mantel and Haenszel's weights. Under DINA and DINO only one of them counts.
    """
    design, effects = estimate.design, np.empty(estimate.q.cells.shape)
    counts = cases.by_profile(estimate.log_chances, estimate.log_shares).counts
    right, answered = counts[:, 1].ravel(), counts.sum(axis=1).clip(0).ravel()
    for skill, has in enumerate(design.nodes.T):
        others = DiagnosticItems(
            design.q.cells & (np.arange(len(design.q.skills)) != skill), design.models
        )
        places, size = (2 * others.states(design.nodes) + has).ravel(), len(others.item_of_state)
        hits, people = (
            np.bincount(places, each, 2 * size).reshape(-1, 2).T for each in (right, answered)
        )
        matters, models = np.ones(size), others.models
        for model, idle in (("dina", others.first), ("dino", others.last)):
            matters[idle[(models == model) & (others.first != others.last)]] = 0
        scale = matters / (people.sum(axis=0) + 1e-12)
        rise, weight = (
            np.bincount(others.item_of_state, scale * each)
            for each in (hits[1] * people[0] - hits[0] * people[1], people[0] * people[1])
        )
        effects[:, skill] = rise / np.where(weight > 1e-6, weight, np.nan)
    return effects.clip(-1, 1)


def _batches(estimate: Estimate, places: Integers, n_people: int) -> Iterator[Integers]:
    """(2, trials) items and skills."""
    items = estimate.design.items
    sizes = 2 * (items.last - items.first + 1)[places[:, 0]] * n_people + len(estimate.shares)
    batch = sizes.cumsum() // MOST_ENTRIES
    return (places[batch == number].T for number in np.unique(batch))


class _Held:
    """An `Integral` for trial items, each of which stands in for one `item` of the fit.

    A person's odds of a trial item's states leave out their answer to the item, and are scaled so
    that the fitted item gives that answer a likelihood of 1.
    """

    def __init__(
        self, fit: Estimate, cases: Cases, trials: DiagnosticItems, item: Integers, states: Integers
    ) -> None:
        self._trials, self._weights = trials, cases.weights
        self.shares_right = cases.shares_right[item]
        self.noise = 1e-7 * np.sqrt(len(item)) * float(cases.weights.sum())
        self._odds = np.empty((len(trials.item_of_state), len(cases.weights)), np.float32)
        # (items, profiles, answers). A missing answer is -1, and finds the 1 at the end.
        inverse = np.ones((*fit.design.states.shape, 3), np.float32)
        inverse[..., :2] = 1 / np.exp(fit.log_chances.T).clip(SMALLEST_CHANCE)[fit.design.states]
        for rows, posterior in cases.with_wide_blocks().posteriors(fit.log_chances, fit.log_shares):
            posterior = posterior.astype(np.float32)
            for each in np.unique(item):
                own = np.flatnonzero(item[trials.item_of_state] == each)
                members = (states[trials.item_of_state[own]] == own[:, None]).astype(np.float32)
                without = inverse[each].take(cases.answers[rows, each], axis=1) * posterior
                self._odds[own, rows] = members @ without
        # By block, (trials, 2, people): who gave a wrong and a right answer.
        self._given = [
            (cases.answers.T[item[block.items], None] == np.arange(2)[:, None]).astype(np.float32)
            for block in trials.blocks
        ]
        self._unanswered = [1 - given.sum(axis=1) for given in self._given]

    def expectation(self, log_chances: Floats, log_shares: Floats) -> Expectation:
        gains, counts = self.gains(log_chances)
        return Expectation(float(gains.sum()), counts, np.ones(1))

    def gains(self, log_chances: Floats) -> tuple[Floats, Floats]:
        """(trials,) changes in the log-likelihood, and the (2, states) expected counts."""
        gains, counts = np.empty(len(self._trials.first)), np.exp(log_chances).clip(SMALLEST_CHANCE)
        weights = self._weights.astype(np.float32)
        for block, given, unanswered in zip(
            self._trials.blocks, self._given, self._unanswered, strict=True
        ):
            odds = self._odds[block.states].reshape(len(given), -1, len(weights))
            chances = counts[:, block.states].reshape(2, len(given), -1).transpose(1, 0, 2)
            likelihood = np.einsum("tap,tap->tp", chances.astype(np.float32) @ odds, given)
            likelihood += unanswered
            gains[block.items] = np.log(likelihood) @ self._weights
            sums = given * (weights / likelihood)[:, None] @ odds.mT
            counts[:, block.states] *= sums.transpose(1, 0, 2).reshape(2, -1)
        return gains, counts
