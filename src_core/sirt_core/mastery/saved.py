"""A fitted mastery model as the tables of a saved file, and back."""

import numpy as np

from sirt_core import storage
from sirt_core.bq.estimators import people_from, people_tables, q_from, q_tables
from sirt_core.mastery.design import Design, Settings
from sirt_core.mastery.errors import Errors
from sirt_core.mastery.estimation import Estimate
from sirt_core.mastery.evidence import Turned
from sirt_core.mastery.identification import structure_of
from sirt_core.mastery.state import State
from sirt_core.storage import Tables


def state_tables(state: State, with_people: bool) -> Tables:
    estimate = state.estimate
    design, settings = estimate.design, estimate.design.settings
    needs = settings.prerequisites or {}
    summary = {
        "n_people": estimate.n_people,
        "log_likelihood": estimate.log_likelihood,
        "converged": estimate.converged,
        "design_effect": estimate.design_effect,
        "profile_accuracy": state.accuracy[-1],
    }
    chosen = {
        "item_model": settings.item_model if isinstance(settings.item_model, str) else None,
        "priors": settings.priors,
        "population": settings.population,
        "free_shares": design.is_free,
    }
    own = {"mastery_model": design.models, "effect": state.effects}
    tables = q_tables(design.q, estimate.scales, own) | {
        "settings": storage.by_name(chosen),
        "notes": {"text": estimate.notes},
        "prerequisites": storage.from_rows(
            [(skill, each) for skill in needs for each in needs[skill]], "skill", "needs"
        ),
        "fit": storage.one_row(summary),
        "parameters": {"value": estimate.position},
        "chance_errors": {"error": state.errors.chances},
        "skill_results": {
            "rate_error": state.errors.rates,
            "accuracy": state.accuracy[:-1],
            "classified": state.classified,
        },
        "cells_added": state.added._asdict(),
        "cells_dropped": state.dropped._asdict(),
        "fit_indices": storage.by_name(state.indices),
        "residual_correlations": {"correlation": state.residuals},
    }
    if with_people and state.prepared is not None:
        tables |= people_tables(state.data)
    return tables


def state_from(tables: Tables) -> State:
    q, scales = q_from(tables)
    fit, chosen = storage.only_row(tables["fit"]), storage.named_values(tables["settings"])
    needs: dict[str | int, list[str | int]] = {}
    for row in storage.rows_of(tables["prerequisites"]):
        needs.setdefault(row["skill"], []).append(row["needs"])
    models = chosen["item_model"] or dict(
        zip(q.items, tables["items"]["mastery_model"], strict=True)
    )
    design = Design(q, Settings.checked(models, chosen["priors"], chosen["population"], needs))
    position, errors = tables["parameters"]["value"], tables["chance_errors"]["error"]
    sizes = (
        len(design.items.item_of_parameter) + design.population.size,
        len(design.items.item_of_state),
    )
    if (len(position), len(errors)) != sizes or design.is_free != chosen["free_shares"]:
        raise ValueError("its parameters do not belong to its Q-matrix")
    notes, skills = tuple(tables["notes"]["text"]), tables["skill_results"]
    totals = {name: fit[name] for name in fit if name != "profile_accuracy"}
    estimate = Estimate(design, scales, structure_of(design), position, notes=notes, **totals)
    return State(estimate, people_from(tables, scales, notes)).knowing(
        added=Turned(**tables["cells_added"]),
        dropped=Turned(**tables["cells_dropped"]),
        effects=tables["items"]["effect"],
        errors=Errors(errors, skills["rate_error"]),
        accuracy=np.append(skills["accuracy"], fit["profile_accuracy"]),
        classified=skills["classified"],
        indices=storage.named_values(tables["fit_indices"]),
        residuals=tables["residual_correlations"]["correlation"],
    )
