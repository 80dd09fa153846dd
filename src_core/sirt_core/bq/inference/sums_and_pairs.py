"""A Q-matrix model of discrete items as `limited_fit` and `SumModel` take it."""

from collections.abc import Callable, Sequence

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.bq.data.responses import Responses
from sirt_core.bq.data.scales import Scales
from sirt_core.bq.design.factors import Factors
from sirt_core.bq.design.identification import analyze_structure
from sirt_core.bq.estimation.parameters import FactorModel, FactorTable
from sirt_core.bq.estimation.traits import TraitParameters
from sirt_core.bq.inference.goodness import implied_covariance
from sirt_core.irt import (
    INDICES,
    Items,
    MarginGroup,
    Margins,
    SumModel,
    can_be_tested,
    class_group,
    items_by_group,
    limited_fit,
    needed_spacing,
    normal_nodes,
    with_slopes,
)
from sirt_core.survey import Answers, Survey
from sirt_core.words import listed

# The moments themselves are exact, and the nodes only weigh their residuals. Eight times as many
# move the statistic by under 0.1%.
FIT_NODES = 2**11
# A sum's trait is then right to about 0.001, and that of the rarest sums to 0.005.
SUM_NODES = 2**15


def discrete_fit(
    data: Responses, model: FactorModel, table: FactorTable, n_parameters: int
) -> dict[str, float]:
    """M2 or C2 and its indices."""
    if not can_be_tested(model.items.n_answers):
        return dict.fromkeys(INDICES, np.nan)
    squares = data.weights**2 if data.sampled else data.weights
    group = MarginGroup(*_margins(model, table), data.answers, data.weights, squares)
    return limited_fit([group], n_parameters)


def traits_fit(
    parameters: TraitParameters,
    cells: Mask,
    models: Sequence[str],
    rows: tuple[Survey, Answers, Answers],
) -> dict[str, float]:
    """The same for traits in two classes, from the fitted `rows` with their answers and classes.

    Direct effects count as free, though their prior shrinks them.
    """
    model, effects = parameters.factor_model(), parameters.has_direct_effects
    table = parameters.table(models, priors=False)
    groups = [class_group(*_margins(model, table, y), rows, y) for y in range(2)]
    # A separation does nothing that its items' direct effects could not.
    deficiency = analyze_structure(Factors.unnamed(cells), "rasch" in models).deficiency
    return limited_fit(groups, table.n_parameters - deficiency - effects * cells.shape[1])


def _margins(
    model: FactorModel, table: FactorTable, group: int | None = None
) -> tuple[Margins, Callable[[], Floats]]:
    """The moments and their derivatives. A `group` is the value of the items' last covariate."""
    items = model.whitened if group is None else items_by_group(model.whitened, 2)[group]
    nodes, weights = _nodes(items, FIT_NODES)
    if group is not None:
        nodes = np.column_stack([nodes, np.full(len(nodes), group)])
    curves = model.whitened.curves(nodes)
    margins = Margins(curves.probabilities, weights, items.n_answers)
    # Alone, an item sees one normal variable, and a pair's covariance is a series.
    alone = with_slopes(items, np.linalg.norm(items.slopes, axis=1, keepdims=True))
    line, line_weights = _nodes(alone, FIT_NODES)
    margins.shares = alone.probabilities(line) @ line_weights
    offsets = np.vecdot(margins.shares, margins.scores)
    margins.covariance = implied_covariance(items) + np.outer(offsets, offsets)
    return margins, lambda: margins.by_curves(curves, lambda each: table.chain(model, each))


def sum_model(
    model: FactorModel, scales: Scales, members: Mask, trait: int, n_people: float
) -> SumModel:
    """Of the (items,) `members`, over every skill that they measure."""
    rows = np.flatnonzero(members)
    if normal := [scales.items[row] for row in rows if scales.is_normal[row]]:
        raise ValueError(
            f"A score table needs discrete items, and {listed(normal)} were fitted as continuous. "
            'Fit answers on a scale with item_model="graded", or use skill_scores().'
        )
    items, direction = model.whitened.take(rows), model.root[trait]
    _, sizes, axes = np.linalg.svd(np.vstack([direction, items.slopes]), full_matrices=False)
    axes = axes[sizes > 1e-6 * sizes[0]]
    items = with_slopes(items, items.slopes @ axes.T)
    nodes, weights = _nodes(items, SUM_NODES)
    questions = [question for row in rows if (question := scales.questions[row])]
    return SumModel(
        questions, items.probabilities(nodes), weights, nodes @ axes @ direction, n_people
    )


def _nodes(items: Items, n_nodes: int) -> tuple[Floats, Floats]:
    lengths = np.linalg.norm(items.slopes, axis=1)
    # An answer's information is at most its slope squared times the variance of its places.
    information = float(lengths**2 @ (items.n_answers - 1.0)) / 2
    spacing = needed_spacing(information, float(lengths.max()))
    return normal_nodes(items.slopes.shape[1], n_nodes, spacing)
