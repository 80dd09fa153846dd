"""Seeded answers from models of several skills."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sirt_core.arrays import Floats
from sirt_core.bq import Scales
from sirt_core.bq.estimators import QMatrixModel
from sirt_core.irt import Items, NormalItems, residual_variances
from sirt_core.mastery import MasteryModel
from sirt_core.simulation.questionnaires import draw_answers
from sirt_core.survey import ItemName


@dataclass(frozen=True, eq=False)
class SkillSimulation:
    """What `simulate_skills` draws.

    Attributes
    ----------
    responses : DataFrame
        People by items, in the items' own codes or units.
    skills : DataFrame
        People by skills and any general factor: their true values.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> scores = sw.datasets.load("holzinger_swineford")
    >>> model = sw.QMatrixModel(sw.datasets.q_matrix("holzinger_swineford")).fit(scores)
    >>> sw.simulate_skills(model, 200).skills.columns.tolist()
    ['visual', 'textual', 'speed']
    """

    responses: pd.DataFrame
    skills: pd.DataFrame

    def __repr__(self) -> str:
        return f"SkillSimulation({len(self.responses)} people, {self.responses.shape[1]} items)"


def simulate_skills(
    model: QMatrixModel | MasteryModel, n_people: int = 1000, *, missing: float = 0.0, seed: int = 0
) -> SkillSimulation:
    """Draw new people from a fitted model of several skills.

    Parameters
    ----------
    model : QMatrixModel or MasteryModel
        The fitted model.
    n_people : int, default 1000
        How many people to draw.
    missing : float, default 0
        The share of the answers to leave blank at random.
    seed : int, default 0
        The same seed gives the same result.

    Returns
    -------
    SkillSimulation
        Their `responses`, and their true `skills`.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> scores = sw.datasets.load("holzinger_swineford")
    >>> model = sw.QMatrixModel(sw.datasets.q_matrix("holzinger_swineford")).fit(scores)
    >>> sw.simulate_skills(model, 200)
    SkillSimulation(200 people, 9 items)
    """
    if n_people < 1:
        raise ValueError("n_people must be at least 1.")
    random = np.random.default_rng(seed)
    if isinstance(model, MasteryModel):
        q, scales = model.estimate_.q, model.estimate_.scales
        answers, profiles = model.estimate_.draw(n_people, random)
        wrong, right = np.array([each.codes for each in scales.questions if each], float).T
        responses = with_gaps(
            np.asarray(np.where(answers == 1, right, wrong)), q.items, missing, random
        )
        return SkillSimulation(
            responses, pd.DataFrame(profiles.astype(int), columns=list(q.skills))
        )
    estimate = model.estimate_
    parameters = estimate.solution.parameters
    skills = parameters.population.at(random.standard_normal((n_people, len(parameters.root))), 0)
    responses = draw_responses(parameters.items, estimate.scales, skills, missing, random)
    common = list(estimate.factors.common.skills)
    return SkillSimulation(responses, pd.DataFrame(skills[:, : len(common)], columns=common))


def draw_responses(
    items: Items, scales: Scales, skills: Floats, missing: float, random: np.random.Generator
) -> pd.DataFrame:
    """An answer to each item, in its own codes or units, for each row of (people, skills)."""
    values = random.standard_normal((len(skills), len(scales.items)))
    values *= np.sqrt(residual_variances(items))
    values += skills @ items.slopes.T
    values += items.intercepts[:, 0]
    for rows, block in items.blocks:
        if not isinstance(block, NormalItems):
            values[:, rows] = draw_answers(block, skills, random)
    values *= scales.units
    values += scales.origins
    for column in np.flatnonzero(~scales.is_normal):
        if question := scales.questions[column]:
            values[:, column] = np.take(question.codes, values[:, column].astype(int))
    return with_gaps(values, scales.items, missing, random)


def with_gaps(
    values: Floats, items: Sequence[ItemName], missing: float, random: np.random.Generator
) -> pd.DataFrame:
    """A table of (people, items) values, of which the share `missing` is left out."""
    if not 0 <= missing < 1:
        raise ValueError("missing is a share, from 0 up to 1.")
    values[random.random(values.shape) < missing] = np.nan
    return pd.DataFrame(values, columns=list(items), copy=False)
