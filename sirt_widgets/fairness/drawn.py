"""A DIF analysis as the browser and the figure draw it. Nothing here is about one person."""

from typing import Any

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.fairness import Dif, ScaleResult, total_distributions
from sirt_core.survey import ItemName
from sirt_widgets.fairness import words

# A dot stands for about this many people or more, and a group has at most so many dots.
PEOPLE_A_DOT, MOST_DOTS = 20, 7
# The axis reaches this many SDs past every group's mean.
REACH = 2.5


def leading_first(result: Dif) -> list[ItemName]:
    return result.items.sort_values(["flagged", "p_value"], ascending=[False, True]).index.tolist()


def drawn(result: Dif, order: list[ItemName]) -> dict[str, Any]:
    """`order` is that of the rows."""
    names, wording = words.group_names(result), words.wording_in(result)
    scales = [_scale(result, name, scale) for name, scale in result.by_scale.items()]
    charts = {
        item: {"scale": place, **chart}
        for place, scale in enumerate(result.by_scale.values())
        for item, chart in zip(scale.items, _charts(scale, scales[place]["trait"]), strict=True)
    }
    items = [
        {
            "name": item,
            "text": wording[item],
            **row[["effect", "effect_low", "effect_high", "anchor", "flagged"]].to_dict(),
            "verdict": words.verdict(row),
            "sentence": words.item_sentence(result, item, row, names),
            "chart": charts.get(item),
        }
        for item, (_, row) in zip(order, result.items.loc[order].iterrows(), strict=True)
    ]
    return {
        "groups": names,
        "items": items,
        "scales": scales,
        "headline": words.headline(result),
        "caveat": words.CAVEAT,
        "notes": result.notes,
    }


def _scale(result: Dif, name: Any, scale: ScaleResult) -> dict[str, Any]:
    flagged = result.items["flagged"].loc[scale.items].to_numpy()
    totals, shares = total_distributions(scale, flagged)
    reaching = shares[..., ::-1].cumsum(axis=2)[..., ::-1]
    everyone = np.average(reaching[0], axis=0, weights=result.groups["people"].xs(name))
    ends = (scale.means - REACH * scale.sds).min(), (scale.means + REACH * scale.sds).max()
    return {
        "name": str(name),
        "trait": np.linspace(*ends, 49).round(3),
        **{str(column): result.groups[column].xs(name) for column in result.groups},
        "n_flagged": int(flagged.sum()),
        "totals": totals,
        "middle": totals[1:][np.abs(everyone[1:] - 0.5).argmin()],
        "reaching": reaching[0].round(7),
        "reaching_without": reaching[1].round(7),
    }


def _charts(scale: ScaleResult, trait: Floats) -> list[dict[str, Any]]:
    curves = np.stack([scale.curves(group, trait) for group in range(len(scale.means))], axis=1)
    return [
        {
            "range": [points[0], points[len(question.codes) - 1]],
            "curves": own.round(4),
            "dots": [
                _dots(*group, points) for group in zip(counts.nodes, counts.expected, strict=True)
            ],
        }
        for question, points, own, counts in zip(
            scale.questions, scale.points, curves, scale.counts, strict=True
        )
    ]


def _dots(nodes: Floats, expected: Floats, points: Floats) -> Floats:
    """(2, dots): the mean trait and mean points of equal slices of a group."""
    people = expected.sum(axis=0)
    sums = np.array([people, people * nodes, points @ expected])
    running = np.pad(sums.cumsum(axis=1, dtype=float), [(0, 0), (1, 0)])
    count = int(np.clip(round(people.sum()) // PEOPLE_A_DOT, 1, MOST_DOTS))
    edges = np.linspace(0, running[0, -1], count + 1)
    slices = np.diff([np.interp(edges, running[0], each) for each in running])
    return np.asarray((slices[1:] / slices[0]).round(4))
