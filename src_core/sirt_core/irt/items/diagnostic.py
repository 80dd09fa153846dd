"""Right-or-wrong items whose chance of success depends on which skills a person has mastered.

An item sorts the profiles of skills into states, and has one logit for each. DINA has two states
(all of its skills, or not) and so has DINO (any of them, or none). G-DINA has one for each
combination of the item's skills, and the additive model makes their logits a sum over the skills.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from sirt_core.arrays import Floats, Integers, Mask
from sirt_core.irt.estimation.objective import KEPT_GAP
from sirt_core.irt.population.profiles import all_profiles, damped

DIAGNOSTIC_MODELS = ("dina", "dino", "additive", "gdina")
# The three weights of the prior classified best among 60 to 150 people, on easy tests and on sharp
# ones, and nearby weights do about as well. The first adds answers to the guess and to the slip.
END_ANSWERS = 3.0
# The weight of ln(rise in logit), shared among an item's skills. It keeps each rise above 0.
RISE_WEIGHT = 0.5
# The precision of a rise about its item's mean rise, shared likewise. It steadies rare states.
EVENNESS = 1.5


class Shape(NamedTuple):
    """What like items share. A state's number has a bit for each skill of the item.

    Attributes:
        design: (states, parameters), which gives the logits.
        rises: (steps, states), the change from a state to one with a further skill.
        shares: (states,), how much of the item's skills each state has.
        rise_weight, precision: Of the prior: that of one rise's logarithm, and the (states, states)
            precision that evens the rises out.
    """

    design: Floats
    rises: Floats
    shares: Floats
    rise_weight: float
    precision: Floats


class Block(NamedTuple):
    """The `items` of one shape, and where their states and parameters stand in the vectors."""

    items: Integers
    shape: Shape
    states: slice
    parameters: slice

    def by_item(self, part: Floats) -> Floats:
        return part.reshape(len(self.items), -1)


class DiagnosticItems:
    """The layout of some items' states and parameters, each of which is one flat vector.

    Args:
        cells: (items, skills), the Q-matrix.
        models: By item, one of `DIAGNOSTIC_MODELS`.

    Attributes:
        first, last: (items,), the states with none and with all of the item's skills.
        item_of_state, item_of_parameter: (states,) and (parameters,).
        end_answers: (states,), how many answers the prior adds.
    """

    def __init__(self, cells: Mask, models: Sequence[str]) -> None:
        self.cells, self.models = cells, np.array(models)
        sizes = cells.sum(axis=1)
        self._has_gate = (self.models == "dina") | (self.models == "dino")
        bits = np.where(self._has_gate, np.minimum(sizes, 1), sizes)
        kinds = 2 * bits + ((self.models == "additive") & (bits > 1))
        self.blocks: list[Block] = []
        self.first = np.empty(len(cells), int)
        n_states = n_parameters = 0
        for kind in np.unique(kinds).tolist():
            items, shape = np.flatnonzero(kinds == kind), _shape(kind // 2, bool(kind % 2))
            rows, columns = shape.design.shape
            states = slice(n_states, n_states + len(items) * rows)
            parameters = slice(n_parameters, n_parameters + len(items) * columns)
            self.blocks.append(Block(items, shape, states, parameters))
            self.first[items] = np.arange(states.start, states.stop, rows)
            n_states, n_parameters = states.stop, parameters.stop
        self.last = self.first + 2**bits - 1
        self.item_of_state, self.item_of_parameter = (
            np.concatenate([b.items.repeat(b.shape.design.shape[axis]) for b in self.blocks])
            for axis in (0, 1)
        )
        self.end_answers = np.zeros(n_states)
        self.end_answers[self.first] = self.end_answers[self.last] = END_ANSWERS

    def states(self, profiles: Mask) -> Integers:
        """(items, profiles): the state that each of (profiles, skills) is in."""
        place_values = self.cells * 2.0 ** (self.cells.cumsum(axis=1) - 1)
        codes = (place_values @ profiles.T).astype(int)
        everything = place_values.sum(axis=1, keepdims=True)
        least = np.maximum(np.where(self.models[:, None] == "dina", everything, 1), 1)
        own: Integers = np.where(self._has_gate[:, None], codes >= least, codes)
        return np.asarray(self.first[:, None] + own)

    def members(self, states: Integers) -> Mask:
        """(states, profiles): which profiles each state holds, from their (items, profiles)."""
        return np.asarray(states[self.item_of_state] == np.arange(len(self.item_of_state))[:, None])

    def sizes(self, states: Integers) -> Integers:
        """(items,): the number of parameters that matter, if only these `states` can occur."""
        occurs = np.bincount(states.ravel(), minlength=len(self.item_of_state)) > 0
        counts = np.bincount(self.item_of_state[occurs])
        return np.asarray(np.minimum(counts, np.bincount(self.item_of_parameter)))

    def logits(self, values: Floats) -> Floats:
        """(states,), from a vector that begins with the parameters."""
        return np.concatenate(
            [(b.by_item(values[b.parameters]) @ b.shape.design.T).ravel() for b in self.blocks]
        )

    def pull_back(self, by_state: Floats) -> Floats:
        """The chain rule, from derivatives by the (..., states) logits to (..., parameters)."""
        leading = by_state.shape[:-1]
        parts = [
            by_state[..., b.states].reshape(-1, len(b.shape.design)) @ b.shape.design
            for b in self.blocks
        ]
        return np.concatenate([part.reshape(*leading, -1) for part in parts], axis=-1)

    def start(self, low: Floats, high: Floats, bend: Floats | float = 1.0) -> Floats:
        """(parameters,) that go from (items,) logits `low` to `high`; a `bend` over 1 is late."""
        parts, bends = [], np.broadcast_to(bend, low.shape)[:, None]
        for block in self.blocks:
            design, shares = block.shape.design, block.shape.shares
            logits = (
                low[block.items, None]
                + (high - low)[block.items, None] * shares ** bends[block.items]
            )
            if design.shape[1] < len(design):
                logits = np.linalg.lstsq(design, logits.T)[0].T
            parts.append(logits.ravel())
        return np.concatenate(parts)

    def log_prior(self, logits: Floats, shares_right: Floats) -> tuple[float, Floats]:
        """The value and its (states,) gradient. It is -inf unless every skill raises the chance.

        The added answers are right as often as their item is, by its (items,) `shares_right`.
        Answers that were half right would lower both ends of an easy item, and the fit would make
        up for that with more masters.
        """
        centers = shares_right[self.item_of_state]
        value = float(self.end_answers @ (centers * logits - np.logaddexp(0, logits)))
        gradient = self.end_answers * (centers - expit(logits))
        for block in self.blocks:
            gaps, weight = self._gaps(block, logits), block.shape.rise_weight
            if gaps.min(initial=1) <= 0:
                return -np.inf, gradient
            pull = block.by_item(logits[block.states]) @ block.shape.precision
            value += weight * np.log(gaps).sum() - pull.ravel() @ logits[block.states] / 2
            gradient[block.states] += (weight / gaps @ block.shape.rises - pull).ravel()
        return value, gradient

    def information(self, logits: Floats, answered: Floats, priors: bool) -> list[Floats]:
        """By block, (items, parameters, parameters), if the (states,) `answered` were known."""
        diagonal = self._by_state(logits, answered, priors)
        return [self._information(block, logits, diagonal, priors) for block in self.blocks]

    def solve(
        self, logits: Floats, answered: Floats, priors: bool, gradient: Floats, vector: Floats
    ) -> Floats:
        """The inverse of that information times `vector`, damped by the (states,) `gradient`."""
        diagonal, parts = damped(self._by_state(logits, answered, priors), gradient), []
        for block in self.blocks:
            own, states = vector[block.parameters], diagonal[block.states]
            if priors or len(own) < len(states):
                information = self._information(block, logits, diagonal, priors)
                parts.append(np.linalg.solve(information, block.by_item(own)[..., None]).ravel())
            else:
                parts.append(own / states)
        return np.concatenate(parts)

    def rising_step(self, logits: Floats, step: Floats) -> Floats:
        """The (parameters,) `step`, shortened for each item that it would make fall somewhere."""
        changes, step = self.logits(step), step.copy()
        for block in self.blocks:
            shrinkage = -self._gaps(block, changes) / self._gaps(block, logits)
            excess = (shrinkage / (1 - KEPT_GAP)).max(axis=1, initial=1, keepdims=True)
            block.by_item(step[block.parameters])[:] /= excess
        return step

    def _by_state(self, logits: Floats, answered: Floats, priors: bool) -> Floats:
        answers = answered + priors * self.end_answers
        return np.asarray(answers * expit(logits) * expit(-logits))

    def _information(self, block: Block, logits: Floats, diagonal: Floats, priors: bool) -> Floats:
        design, rises, _, weight, precision = block.shape
        information: Floats = design.T * block.by_item(diagonal[block.states])[:, None] @ design
        if priors:
            steps, gaps = rises @ design, self._gaps(block, logits)
            information += steps.T * (weight / gaps**2)[:, None] @ steps
            information += design.T @ precision @ design
        return information

    @staticmethod
    def _gaps(block: Block, logits: Floats) -> Floats:
        return block.by_item(logits[block.states]) @ block.shape.rises.T


@cache
def _shape(n_bits: int, additive: bool) -> Shape:
    bits = all_profiles(n_bits)
    states = np.eye(len(bits))
    lower, skill = np.nonzero(~bits)
    design = np.column_stack([np.ones(len(bits)), bits]) if additive else states
    shares = bits.mean(axis=1) if n_bits else np.array([0.5])
    rises, n_skills = states[lower + 2**skill] - states[lower], max(n_bits, 1)
    uneven = rises - rises.sum(axis=0) / max(len(rises), 1)
    precision = EVENNESS / n_skills * uneven.T @ uneven
    return Shape(design, rises, shares, RISE_WEIGHT / n_skills, precision)
