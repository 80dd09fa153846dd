"""A one-trait model as rows of named parameters, like R mirt's `mod2values`, and back."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from sirt_core.arrays import Integers
from sirt_core.irt.estimation.design import Design, cell_names, parameter_table
from sirt_core.irt.items.base import DIRECT_EFFECT, GUESSING
from sirt_core.irt.items.models import MODELS, blank_items
from sirt_core.irt.parameters import Parameters
from sirt_core.irt.population.gaussian import Gaussian
from sirt_core.storage import rows_of

# An item's position or -1 for the population, a class or -1 for all, and the parameter's name.
Key = tuple[int, int, str]
# Grids are sized by slopes, means and SDs, so absurd ones must not reach a prediction.
LARGEST_ESTIMATE = 10_000


def to_rows(design: Design, parameters: Parameters) -> dict[str, list[Any]]:
    """The columns that `from_rows` takes, with one row for what an item's versions share."""
    table, entries = parameter_table(design, parameters), _first_entries(design, parameters)
    items, groups, names = map(list, zip(*entries, strict=True))
    models, kept = [*design.models, ""], [*entries.values()]
    return {
        "item": items,
        "group": groups,
        "model": [models[item] for item in items],
        "parameter": names,
        "value": table.values[kept].tolist(),
        "free": table.free[kept].tolist(),
    }


def parameter_rows(design: Design, parameters: Parameters) -> pd.DataFrame:
    """`to_rows`, with the ties, bounds and priors of `ParameterTable.frame`."""
    table, rows = parameter_table(design, parameters), pd.DataFrame(to_rows(design, parameters))
    frame = table.frame().set_axis(np.flatnonzero(np.isfinite(table.values)))
    frame = frame.loc[[*_first_entries(design, parameters).values()]].reset_index(drop=True)
    return rows.join(frame.drop(columns=["parameter", "value", "free"]))


def row_of_entry(rows: Mapping[str, Any], design: Design, parameters: Parameters) -> Integers:
    """(entries,): which of `rows` holds each entry of the parameter table, or -1."""
    keys = zip(rows["item"], rows["group"], rows["parameter"], strict=True)
    found: dict[Any, int] = {key: row for row, key in enumerate(keys)}
    wanted = _keys(design, parameters)
    if missing := [key for key in wanted if key and key not in found]:
        raise ValueError(f"item {missing[0][0] + 1} has no {missing[0][2]}")
    return np.array([found.get(key, -1) for key in wanted])


def from_rows(
    rows: Mapping[str, Any], n_answers: Integers, n_classes: int, priors: bool, by_outcome: bool
) -> tuple[Design, Parameters]:
    """The model in the columns item, group, model, parameter, value and free."""
    design = _design(rows_of(dict(rows)), n_answers, n_classes, priors, by_outcome)
    items = blank_items(design.models, n_answers, 1 + design.direct_effects)
    blank = Parameters(items, Gaussian.of(np.zeros(n_classes))).with_versions(
        design.versions(n_classes)
    )
    table, places = parameter_table(design, blank), row_of_entry(rows, design, blank)
    given = np.asarray(rows["value"], float)
    parameters = blank.with_arrays(table.split(np.where(places < 0, table.values, given[places])))
    if not np.isfinite(given).all() or len({*places} - {-1}) != len(given):
        raise ValueError("the parameters are not those of these items and groups")
    _check(parameters)
    return design, parameters


def _design(
    rows: list[dict[str, Any]], n_answers: Integers, n_classes: int, priors: bool, by_outcome: bool
) -> Design:
    of_items = [row for row in rows if row["item"] >= 0]
    means = [row for row in rows if row["parameter"] == "mean"]
    models = {row["item"]: row["model"] for row in of_items}
    if len(models) != len(n_answers) or {*models.values()} - {*MODELS} or len(means) != n_classes:
        raise ValueError("the parameters are not those of these items and groups")

    def kind(row: dict[str, Any]) -> str:
        return re.sub(r"_\d+$", "", row["parameter"])

    def is_unit_slope(row: dict[str, Any]) -> bool:
        return MODELS[row["model"]].slope == "unit" and row["value"] == 1 and kind(row) == "slope"

    held = [row for row in of_items if not (row["free"] or is_unit_slope(row))]
    return Design(
        n_answers,
        [models[item] for item in sorted(models)],
        direct_effects=any(kind(row) == DIRECT_EFFECT.name for row in of_items),
        priors=priors,
        separation=0.0 if not by_outcome else None if means[-1]["free"] else means[-1]["value"],
        by_outcome=by_outcome,
        fixed={(row["item"], row["parameter"]): row["value"] for row in held},
        varying=frozenset((row["item"], kind(row)) for row in of_items if row["group"] >= 0),
    )


def _check(parameters: Parameters) -> None:
    items, sds = parameters.items, parameters.sds
    if (
        not (sds > 0).all()
        or not items.is_valid()
        or not (items.guessing >= 0).all()
        or (items.guessing >= 1).any()
    ):
        raise ValueError("the parameters give some answer a probability of 0")
    # The grid spans all classes, in steps that suit the narrowest and the steepest item.
    span = (np.ptp(parameters.means) + sds.max()) / sds.min()
    if max(span, np.abs(parameters.means).max(), parameters.steepest) > LARGEST_ESTIMATE:
        raise ValueError("the parameters are not those of a fitted model")


def _first_entries(design: Design, parameters: Parameters) -> dict[Key, int]:
    """Where each parameter first stands in the parameter table."""
    entries: dict[Key, int] = {}
    for entry, key in enumerate(_keys(design, parameters)):
        if key:
            entries.setdefault(key, entry)
    return entries


def _keys(design: Design, parameters: Parameters) -> list[Key | None]:
    """For each entry of the parameter table. None for padding, and for guessing that is none."""
    names, kinds = cell_names(parameters.items)
    exists, questions = np.isfinite(parameters.items.table), parameters.question_of_row
    classes = np.zeros(len(names), int)
    if parameters.versions is not None:
        classes[parameters.versions] = np.arange(len(parameters.versions))[:, None]
        classes[parameters.versions[0]] = 0
    keys: list[Key | None] = []
    for row, (item, group) in enumerate(zip(questions.tolist(), classes.tolist(), strict=True)):
        guesses = MODELS[design.models[item]].guesses
        for name, kind, is_there in zip(names[row].tolist(), kinds[row], exists[row], strict=True):
            own = group if (item, kind) in design.varying else -1
            keys.append(
                (item, own, name) if is_there and (guesses or kind != GUESSING.name) else None
            )
    return keys + [(-1, y, name) for name in ("mean", "sd") for y in range(len(parameters.means))]
