"""Expected counts that show no single person."""

import numpy as np

from sirt_core.irt.fitting import Counts

FEWEST_PEOPLE = 5


def pooled(counts: Counts) -> Counts:
    """Join neighboring nodes until each group has `FEWEST_PEOPLE`; totals stay as they are.

    The most extreme person of a class has the outermost nodes to themselves, and the counts there
    spell out their answers. A group's counts go to the node nearest to its mean.
    """
    expected = np.zeros(counts.expected.shape)
    for y, (nodes, table) in enumerate(zip(counts.nodes, counts.expected, strict=True)):
        people = table.sum(axis=1, dtype=float).max(axis=0)
        starts, gathered = [0], 0.0
        for node, (here, beyond) in enumerate(
            zip(people, people.sum() - people.cumsum(), strict=True)
        ):
            gathered += here
            if gathered >= FEWEST_PEOPLE and beyond >= FEWEST_PEOPLE:
                starts.append(node + 1)
                gathered = 0.0
        means = np.add.reduceat(people * nodes, starts) / np.add.reduceat(people, starts)
        nearest = np.abs(nodes - means[:, None]).argmin(axis=1)
        expected[y][:, :, nearest] = np.add.reduceat(table, starts, axis=2, dtype=float)
    return Counts(counts.nodes, expected)
