"""A growth model as the tables of a saved file, and back."""

from collections import defaultdict
from dataclasses import asdict, astuple

import numpy as np

from sirt_core.bq.estimators import measurement_from, measurement_tables
from sirt_core.storage import Tables, are_few, from_rows, one_row, only_row, rows_of
from sirt_core.tracking.dynamics import Dynamics
from sirt_core.tracking.panels.design import Background, Design
from sirt_core.tracking.state import FitRecord, GrowthState

# The file's name for each field of `Dynamics`.
_DYNAMICS = ("initial_effects", "initial_covariance", "transition", "effects", "innovation")


def state_tables(state: GrowthState) -> Tables:
    tables = measurement_tables(state.q, state.scales, state.measurement)
    tables |= _design_tables(state.design)
    tables["dynamics"] = dict(zip(_DYNAMICS, astuple(state.dynamics), strict=True))
    if state.record:
        record = asdict(state.record)
        tables |= {"notes": {"text": record.pop("notes")}, "fit": one_row(record)}
    if state.errors is not None:
        transition, effects = np.hsplit(state.errors, [len(state.errors)])
        tables["dynamics_errors"] = {"transition": transition, "effects": effects}
    return tables


def state_from(tables: Tables) -> GrowthState:
    q, scales, items = measurement_from(tables)
    dynamics = Dynamics(*(tables["dynamics"][name] for name in _DYNAMICS))
    record = errors = None
    if "fit" in tables:
        record = FitRecord(**only_row(tables["fit"]), notes=tuple(tables["notes"]["text"]))
    if parts := tables.get("dynamics_errors"):
        errors = np.hstack([parts["transition"], parts["effects"]])
    return GrowthState(q, scales, _design(tables), items, dynamics, record, errors)


def has_rare_background(state: GrowthState) -> bool:
    """The effect of a label that one person has is that person's skills."""
    if state.record is None:
        return False
    shares = [1.0]
    for column, _ in state.design.levels:
        later = [term.center for term in state.design.background if term.column == column]
        shares += [1 - sum(later), *later]
    sizes = (np.array(shares) * state.record.n_people).round()
    return are_few(sizes[sizes > 0].min())


def _design_tables(design: Design) -> Tables:
    panel = {
        "action": design.action,
        "lasting_actions": design.lasting,
        "first_wave": design.first_wave,
        "spacing": design.spacing,
        "monthly": design.monthly,
    }
    levels = [(column, level) for column, each in design.levels for level in each]
    covariates = map(astuple, design.background)
    return {
        "panel": one_row(panel),
        "actions": {"label": design.actions},
        "covariates": from_rows(covariates, "column", "level", "center", "unit"),
        "covariate_levels": from_rows(levels, "column", "level"),
    }


def _design(tables: Tables) -> Design:
    panel, levels = only_row(tables["panel"]), defaultdict(list)
    for row in rows_of(tables["covariate_levels"]):
        levels[row["column"]].append(row["level"])
    return Design(
        panel["action"],
        tuple(tables["actions"]["label"]),
        panel["lasting_actions"],
        tuple(Background(**row) for row in rows_of(tables["covariates"])),
        tuple((column, tuple(each)) for column, each in levels.items()),
        panel["first_wave"],
        panel["spacing"],
        panel["monthly"],
    )
