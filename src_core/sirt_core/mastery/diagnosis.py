"""What a fit shows to be wrong or weak, in plain words."""

from itertools import compress

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.bq import Finding
from sirt_core.mastery.estimation import Estimate
from sirt_core.mastery.state import State
from sirt_core.moments import as_correlations
from sirt_core.words import listed

# An item on which masters gain less than this hardly moves anyone's chances.
WEAK_ITEM = 0.1
# Two skills that correlate above this differ for about one person in forty.
LIKE_SKILLS = 0.95


def skill_correlations(estimate: Estimate) -> Floats:
    """(skills, skills): phi, between having one and having the other."""
    nodes, shares = estimate.design.nodes, estimate.shares
    centered = nodes - shares @ nodes
    return as_correlations(centered.T * shares @ centered)


def diagnose(state: State) -> list[Finding]:
    estimate, findings = state.estimate, []
    q, items = estimate.q, estimate.design.items
    if skills := tuple(compress(q.skills, state.unsupported)):
        message = (
            f"These answers do not show {listed(skills)}: the items fit about as well without it. "
            "Such a skill is withheld. It needs sharper items, or more people."
        )
        findings.append(Finding("problem", message, skills=skills))
    rises = estimate.chances[items.last] - estimate.chances[items.first]
    if weak := tuple(compress(q.items, (rises < WEAK_ITEM) & q.cells.any(axis=1))):
        message = (
            f"On {listed(weak)}, people who have the skills do hardly better than those who lack "
            "them, or worse. Check the key, and the skills that are marked."
        )
        findings.append(Finding("caution", message, items=weak))
    kept = ~state.withheld
    alike = (skill_correlations(estimate) > LIKE_SKILLS) & kept & kept[:, None]
    for first, second in np.argwhere(np.triu(alike, 1)):
        pair = (q.skills[first], q.skills[second])
        message = f"Nearly everyone has both {listed(pair)} or neither. They may be one skill."
        findings.append(Finding("caution", message, skills=pair))
    return findings
