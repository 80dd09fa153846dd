"""How often the classification is right.

A model's own chances overstate this, since it takes its estimates for the truth. How far they do is
found by a parametric bootstrap: refits to simulated classes of the same size are judged by the
model that made those classes.
"""

from dataclasses import replace

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.mastery.cases import Cases
from sirt_core.mastery.classification import chances_right, classify
from sirt_core.mastery.estimation import ROUGH_TOLERANCE, Estimate, starts
from sirt_core.mastery.objective import Objective
from sirt_core.moments import means
from sirt_core.survey.survey import MISSING

# The refits together see about this many people, which leaves an error of about half a point.
SIMULATED_PEOPLE = 4000
MOST_REFITS = 30
# With this many people for each parameter, the overstatement is under half a point.
AMPLE_PEOPLE = 50


def accuracy(estimate: Estimate, cases: Cases, withheld: Mask) -> Floats:
    """(skills + 1,): the share of right decisions, and last of wholly right profiles."""
    said = classify(estimate, cases.answers, withheld)
    claimed = means(chances_right(estimate, cases.answers, said), cases.weights)
    n_people = round(estimate.n_people / estimate.design_effect)
    if n_people > AMPLE_PEOPLE * estimate.n_parameters:
        return claimed
    random = np.random.default_rng(0)
    count = min(-(-SIMULATED_PEOPLE // n_people), MOST_REFITS)
    # Sorted, so that the rows' order changes nothing.
    gaps, which = np.unique(cases.answers == MISSING, axis=0, return_inverse=True)
    shares = np.bincount(which, cases.weights) / cases.weights.sum()
    excess = [
        _overstatement(
            estimate, gaps[random.choice(len(gaps), n_people, p=shares)], withheld, random
        )
        for _ in range(count)
    ]
    typical = np.nan_to_num(means(np.array(excess), np.ones(count)))
    return np.asarray(claimed - typical.clip(0))


def _overstatement(
    truth: Estimate, gaps: Mask, withheld: Mask, random: np.random.Generator
) -> Floats:
    design = truth.design
    answers = np.where(gaps, MISSING, truth.draw(len(gaps), random)[0]).astype(np.int8)
    cases = Cases(answers, None, design.states)
    objective = Objective(design.items, design.population, cases, design.settings.priors)
    found = objective.maximize(starts(design, cases)[0], ROUGH_TOLERANCE).point
    refit = replace(truth, position=found.position)
    said = classify(refit, answers, withheld)
    claimed, true = (chances_right(judge, answers, said) for judge in (refit, truth))
    return means(claimed - true, cases.weights)
