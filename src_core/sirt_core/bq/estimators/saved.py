"""A fitted Q-matrix model as the tables of a saved file, and back."""

from dataclasses import asdict

import numpy as np

from sirt_core import storage
from sirt_core.bq.data.responses import Responses
from sirt_core.bq.data.scales import Scales
from sirt_core.bq.design.identification import Structure
from sirt_core.bq.design.q_matrix import QMatrix
from sirt_core.bq.estimation.fitting import MonteCarlo, Solution
from sirt_core.bq.estimation.parameters import FactorModel
from sirt_core.bq.estimation.settings import Settings
from sirt_core.bq.estimators.state import Estimate, State
from sirt_core.bq.inference.errors import Inference
from sirt_core.bq.inference.goodness import Goodness
from sirt_core.irt import Items, assemble, is_cheap_to_test, nominal_scores, residual_variances
from sirt_core.storage import Table, Tables


def q_tables(q: QMatrix, scales: Scales, item_columns: Table) -> Tables:
    """What any model with a Q-matrix knows of its items, with its own further columns."""
    is_coded = np.array([question is not None for question in scales.questions])
    return storage.question_tables(item=scales.questions) | {
        "columns": {"name": scales.columns},
        "skills": {"name": q.skills},
        "items": item_columns
        | {"name": q.items, "model": scales.models, "q": q.cells}
        | {"mean": scales.means, "sd": scales.spreads, "code_limits": scales.limits}
        | {"question": np.where(is_coded, is_coded.cumsum() - 1, -1)},
    }


def q_from(tables: Tables) -> tuple[QMatrix, Scales]:
    items, coded = tables["items"], storage.questions_from(tables)["item"]
    q = QMatrix(tuple(items["name"]), tuple(tables["skills"]["name"]), items["q"])
    questions = tuple(coded[place] if place >= 0 else None for place in items["question"])
    columns = tuple(tables["columns"]["name"])
    numbers = items["mean"], items["sd"], items["code_limits"]
    return q, Scales(q.items, tuple(items["model"]), questions, *numbers, columns)


def measurement_tables(q: QMatrix, scales: Scales, items: Items) -> Tables:
    """The same for items with loadings."""
    return q_tables(q, scales, _item_columns(items))


def measurement_from(tables: Tables) -> tuple[QMatrix, Scales, Items]:
    q, scales = q_from(tables)
    return q, scales, _items(scales, tables["items"])


def state_tables(state: State, with_people: bool) -> Tables:
    estimate, inference, goodness = state.estimate, state.inference, state.goodness
    # M2 or C2 is kept if it is known already, or is quick.
    is_tested = "overall_fit" in vars(state) or is_cheap_to_test(
        estimate.solution.parameters.items.n_answers
    )
    solution, structure = estimate.solution, estimate.structure
    summary = {
        "n_people": estimate.n_people,
        "log_likelihood": solution.log_likelihood,
        "converged": solution.converged,
        "n_iterations": solution.steps,
        "n_parameters": estimate.n_parameters,
        "n_unidentified": structure.deficiency,
        "design_effect": estimate.design_effect,
        "method": solution.method,
    }
    errors = solution.parameters.items.with_table(inference.errors)
    tables = measurement_tables(estimate.factors, estimate.scales, solution.parameters.items) | {
        "settings": storage.by_name(asdict(estimate.settings)),
        "notes": {"text": estimate.notes},
        "fit": storage.one_row(summary),
        "fit_indices": storage.by_name(state.overall_fit if is_tested else goodness.indices),
        "correlations": {
            "cholesky": solution.parameters.root,
            "error": inference.correlation_errors,
            "unidentified": structure.correlations,
            "undetermined": inference.undetermined_correlations,
        },
        "item_errors": _item_columns(errors)
        | {"unidentified": structure.loadings, "undetermined": inference.undetermined},
        "item_covariance": {"covariance": inference.covariance},
        "modification_indices": {
            "index": inference.modification_indices,
            "expected_loading": inference.expected_loadings,
        },
        "residual_correlations": {"correlation": goodness.residual_correlations},
        "reliability": {"reliability": state.reliability},
    }
    if estimate.factors.pairs:
        tables["shared_residuals"] = {"error": inference.shared_errors}
    if solution.monte_carlo:
        tables["monte_carlo"] = storage.one_row(asdict(solution.monte_carlo))
    if with_people and state.prepared:
        tables |= people_tables(state.data)
    return tables


def state_from(tables: Tables) -> State:
    factors, scales, items = measurement_from(tables)
    settings = Settings(**storage.named_values(tables["settings"]))
    # The file has a column for every factor, and Q's skills are those that the settings don't add.
    count = len(factors.skills) - len(
        settings.factors(QMatrix(factors.items, (), factors.cells[:, :0])).skills
    )
    q = QMatrix(factors.items, factors.skills[:count], factors.cells[:, :count])
    fit, errors = storage.only_row(tables["fit"]), tables["item_errors"]
    correlations, indices = tables["correlations"], tables["modification_indices"]
    sampling = tables.get("monte_carlo")
    solution = Solution(
        FactorModel.of(items, correlations["cholesky"]),
        fit["log_likelihood"],
        fit["converged"],
        fit["n_iterations"],
        fit["method"],
        MonteCarlo(**storage.only_row(sampling)) if sampling else None,
    )
    estimate = Estimate(
        settings,
        q,
        scales,
        Structure(fit["n_unidentified"], errors["unidentified"], correlations["unidentified"]),
        solution,
        fit["n_parameters"],
        fit["n_people"],
        fit["design_effect"],
        tuple(tables["notes"]["text"]),
    )
    # Formats 1 and 2 have each parameter's error, but not how two of them covary.
    variances = _items(scales, errors).table ** 2
    alone = np.where(np.eye(variances.shape[1]), variances[:, None], np.nan)
    inference = Inference(
        tables.get("item_covariance", {"covariance": alone})["covariance"],
        correlations["error"],
        indices["index"],
        indices["expected_loading"],
        errors["undetermined"],
        correlations["undetermined"],
        tables.get("shared_residuals", {"error": np.zeros(0)})["error"],
    )
    residuals = tables["residual_correlations"]["correlation"]
    goodness = Goodness(storage.named_values(tables["fit_indices"]), residuals)
    state = State(estimate, people_from(tables, scales, estimate.notes))
    reliability = tables["reliability"]["reliability"]
    return state.knowing(inference=inference, goodness=goodness, reliability=reliability)


def _item_columns(items: Items) -> Table:
    scores = {} if items.ordered.all() else {"answer_scores": nominal_scores(items)}
    return scores | {
        "loadings": items.slopes,
        "intercepts": items.intercepts,
        "residual_variance": residual_variances(items),
    }


def _items(scales: Scales, table: Table) -> Items:
    return assemble(
        scales.models,
        table["loadings"],
        table["intercepts"],
        table["residual_variance"],
        table.get("answer_scores"),
    )


def people_tables(data: Responses) -> Tables:
    about = {
        "label_names": list(data.index.names),
        "weight_kind": "sampling" if data.sampled else "frequency",
        "set_aside": list(data.set_aside),
    }
    labels = storage.row_labels(data.index)
    people = {"label": labels, "scores": data.everyone, "weight": data.case_weights}
    return {"people": people, "survey": storage.one_row(about)}


def people_from(tables: Tables, scales: Scales, notes: tuple[str, ...]) -> Responses | None:
    if "people" not in tables:
        return None
    people, about = tables["people"], storage.only_row(tables["survey"])
    return Responses(
        scales,
        people["scores"],
        people["weight"],
        about["weight_kind"] == "sampling",
        storage.index_from(people["label"], about["label_names"]),
        tuple(about["set_aside"]),
        notes,
    )
