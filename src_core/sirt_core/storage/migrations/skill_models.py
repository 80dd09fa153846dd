"""The records of `QMatrixModel`, `GrowthModel` and a regression as tables."""

import numpy as np

from sirt_core.storage.migrations.records import Record, labels, picked
from sirt_core.storage.surveys import question_tables
from sirt_core.storage.tables import Tables, by_name, from_rows, one_row
from sirt_core.survey.coding.whole_scales import whole_scales
from sirt_core.survey.question import Question


def q_matrix(model: Record) -> Tables:
    estimate, inference, goodness = (
        model["state"][name] for name in ("estimate", "inference", "goodness")
    )
    solution, structure, errors = estimate["solution"], estimate["structure"], inference["errors"]
    parameters, n_skills = solution["parameters"], len(estimate["q"]["skills"])
    tables = _measurement(estimate["q"], estimate["scales"], parameters["measurement"]) | {
        "settings": by_name(estimate["settings"]),
        "notes": {"text": estimate["notes"]},
        "fit": one_row(
            picked(estimate, "n_people", "n_parameters", "design_effect")
            | picked(solution, "log_likelihood", "converged", "method", n_iterations="steps")
            | picked(structure, n_unidentified="deficiency")
        ),
        "fit_indices": by_name(goodness["indices"]),
        "correlations": {
            "cholesky": parameters["root"],
            "error": inference["correlation_errors"],
            "unidentified": structure["correlations"],
            "undetermined": inference["undetermined_correlations"],
        },
        "item_errors": {
            "loadings": errors[:, :n_skills],
            "intercepts": errors[:, n_skills:-1],
            "residual_variance": errors[:, -1],
            "unidentified": structure["loadings"],
            "undetermined": inference["undetermined"],
        },
        "modification_indices": picked(
            inference, index="modification_indices", expected_loading="expected_loadings"
        ),
        "residual_correlations": picked(goodness, correlation="residual_correlations"),
        "reliability": picked(model["state"], "reliability"),
    }
    if solution["monte_carlo"]:
        tables["monte_carlo"] = one_row(solution["monte_carlo"])
    if rows := model["responses"]:
        tables["people"] = picked(rows, scores="everyone", weight="case_weights")
        tables["people"]["label"] = labels(rows["index"], len(rows["everyone"]))
        about = {
            "label_names": rows["index"]["names"],
            "weight_kind": "sampling" if rows["sampled"] else "frequency",
            "set_aside": list(rows["set_aside"]),
        }
        tables["survey"] = one_row(about)
    return tables


def growth(model: Record) -> Tables:
    design, record, errors = model["design"], model["record"], model["errors"]
    panel = picked(design, "action", "first_wave", "spacing", lasting_actions="lasting")
    levels = [(column, level) for column, each in design["levels"] for level in each]
    names = ("column", "level", "center", "unit")
    item_model = "normal" if set(model["scales"]["models"]) == {"normal"} else "auto"
    tables = _measurement(model["q"], model["scales"], model["measurement"]) | {
        "settings": by_name({"item_model": item_model, "priors": False}),
        "panel": one_row(panel | {"monthly": False}),
        "actions": {"label": design["actions"]},
        "covariates": {name: [term[name] for term in design["background"]] for name in names},
        "covariate_levels": from_rows(levels, "column", "level"),
        "dynamics": picked(model["dynamics"], "transition", "effects", "innovation")
        | picked(model["dynamics"], initial_effects="start", initial_covariance="start_covariance"),
    }
    if record:
        names = ("n_people", "log_likelihood", "converged", "n_waves")
        tables["fit"] = one_row(
            picked(record, *names, n_iterations="steps") | {"design_effect": 1.0}
        )
        tables["notes"] = {"text": record["notes"]}
    if errors is not None:
        transition, effects = np.hsplit(errors, [len(errors)])
        tables["dynamics_errors"] = {"transition": transition, "effects": effects}
    return tables


def regression(model: Record) -> Tables:
    frame = model["coefficients"]
    n_outcomes, n_predictors = frame["values"].shape
    values = {
        key: part["values"] if isinstance(part, dict) else part for key, part in model.items()
    }
    return {
        "fit": one_row(picked(model, "log_likelihood", "converged")),
        "outcomes": {"name": labels(frame["index"], n_outcomes)},
        "predictors": {"name": labels(frame["columns"], n_predictors)},
        "estimates": picked(values, "coefficients", "residual_covariance", intercept="intercepts"),
        "errors": picked(
            values,
            coefficients="coefficient_errors",
            intercept="intercept_errors",
            residual_covariance="residual_covariance_errors",
        ),
    }


def _measurement(q: Record, scales: Record, items: Record) -> Tables:
    coded = [Question(**each) for each in scales["questions"] if each]
    # These files do not say how many gave each answer, so none is taken to be rare.
    whole = whole_scales(coded, lambda item: np.full(len(coded[item].codes), 1e9))
    is_coded = np.array([each is not None for each in scales["questions"]])
    return question_tables(item=whole) | {
        "columns": {"name": scales.get("columns", ())},  # Format 1 has none.
        "skills": {"name": q["skills"]},
        "items": picked(q, name="items", q="cells")
        | picked(scales, model="models", mean="means", sd="spreads")
        | picked(items, "loadings", "intercepts", residual_variance="residual_variances")
        | {"code_limits": np.tile([-np.inf, np.inf], (len(is_coded), 1))}
        | {"question": np.where(is_coded, is_coded.cumsum() - 1, -1)},
    }
