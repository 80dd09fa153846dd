"""What people answered along the trait, from the expected counts of the last E-step."""

from typing import Any

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.moments import Z_95

_BIN_WIDTH = 0.5  # In standard deviations of the trait: narrow enough for a curve to be straight.
_FEWEST_PEOPLE = (5, 20)  # In a bin that is shown: a twentieth of the group, within these limits.
_NEGLIGIBLE_PEOPLE = 1e-4


def _proportions(chosen: Floats, people: Floats) -> list[dict[str, Floats]]:
    """Wilson intervals for each row of (curves, bins) counts."""
    share = np.clip(chosen / people, 0, 1)
    spread = Z_95**2 / people
    middle = (share + spread / 2) / (1 + spread)
    reach = np.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    rounded = np.round([share, middle - reach, middle + reach], 3).swapaxes(0, 1)
    return [{"share": share, "low": low, "high": high} for share, low, high in rounded]


def group_evidence(nodes: Floats, counts: Floats, sd: float = 1.0) -> dict[str, Any]:
    """One group's answers to one item, as `Evidence` in js/src/widgets/item-curves/state.ts.

    Args:
        nodes: (nodes,), trait values.
        counts: (answers, nodes), the expected number of people.
        sd: Of the group's trait.
    """
    counts = counts.astype(float)
    at_node = counts.sum(axis=0)
    bins = np.floor(nodes / (_BIN_WIDTH * sd) + 0.5)
    members = (bins[:, None] == np.unique(bins)).astype(float)
    members = members[:, at_node @ members >= np.clip(at_node.sum() / 20, *_FEWEST_PEOPLE)]
    binned, people = counts @ members, at_node @ members
    occupied = at_node > _NEGLIGIBLE_PEOPLE
    return {
        "nodes": nodes[occupied].round(4),
        "counts": counts[:, occupied].round(4),
        "trait": ((at_node * nodes) @ members / people).round(3),
        "answers": _proportions(binned, people),
        "cumulative": _proportions(people - binned.cumsum(axis=0)[:-1], people),
    }
