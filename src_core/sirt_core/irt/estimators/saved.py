"""A fitted one-trait model as the tables of a saved file, and back."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from sirt_core import storage
from sirt_core.arrays import Integers
from sirt_core.irt.estimation.fitting import Counts
from sirt_core.irt.estimators.checks import FitChecks
from sirt_core.irt.estimators.privacy import has_small_class, pooled_counts
from sirt_core.irt.estimators.results import ItemResults
from sirt_core.irt.estimators.rows import from_rows, row_of_entry, to_rows
from sirt_core.irt.inference.covariance import Covariance
from sirt_core.irt.inference.limited_information import is_cheap_to_test
from sirt_core.storage import Table, Tables

# Up to both limits, saving works out the tables that cannot be had later without people's rows.
CHEAP_PARAMETERS = 1_000
CHEAP_WORK = 2_000_000_000  # Rows times parameters squared.


def has_cheap_tables(model: ItemResults) -> bool:
    """Whether standard errors and diagnostics can be worked out unasked."""
    size, survey = model.parameters_.items.table.size, model.survey_
    return survey is not None and size <= CHEAP_PARAMETERS and len(survey) * size**2 <= CHEAP_WORK


def work_out_tables(model: FitChecks) -> None:
    """Before the people are left out: whatever needs them, and is cheap."""
    if has_cheap_tables(model):
        model.covariance()
        model.item_fit()
        model.local_dependence()
        if is_cheap_to_test(model.design_.n_answers):
            model.fit_indices()


def item_model_tables(model: FitChecks, settings: dict[str, Any], with_people: bool) -> Tables:
    check_is_fitted(model, "items_")
    # Who is in which group is background, which never leaves.
    with_people = with_people and not model.groups_
    if not with_people:
        work_out_tables(model)
    counts = model.counts_ if with_people else pooled_counts(model)
    parameters = to_rows(model.design_, model.parameters_)
    labels = model.groups_ or [None] * len(model.class_shares_)
    summary = {
        "n_people": model.n_people_,
        "log_likelihood": model.log_likelihood_,
        "converged": model.converged_,
        "priors": bool(model.design_.priors),
        "design_effect": model.design_effect_,
        "rests_on_few": has_small_class(model),
    }
    tables = storage.question_tables(
        item=model.questions_, set_aside=model.set_aside_, outcome=[model.outcome_question_]
    ) | {
        "settings": storage.by_name(settings),
        "columns": {"name": model.columns_},
        "notes": {"text": model.notes_},
        "fit": storage.one_row(summary),
        "trace": {"objective": model.trace_},
        "groups": {"label": labels, "share": model.class_shares_},
        "parameters": parameters,
        "expected_counts": {"trait": counts.nodes, "count": counts.expected},
    }
    if model.covariance_ is not None:
        tables["covariance"] = _pairs(model, model.covariance_, parameters)
    if model.item_fit_ is not None:
        tables["item_fit"] = model.item_fit_
    if model.residual_correlations_ is not None:
        tables["residual_correlations"] = {"correlation": model.residual_correlations_}
    if model.overall_fit_ is not None:
        tables["fit_indices"] = storage.by_name(model.overall_fit_)
    if with_people and model.survey_ is not None:
        tables |= storage.survey_tables(model.survey_)
    return tables


def restore(model: ItemResults, tables: Tables) -> None:
    """Give an unfitted model its fitted attributes."""
    questions, summary = storage.questions_from(tables), storage.only_row(tables["fit"])
    model.questions_, model.set_aside_ = questions["item"], questions["set_aside"]
    model.outcome_question_ = next(iter(questions["outcome"]), None)
    model.columns_, model.notes_ = tuple(tables["columns"]["name"]), tuple(tables["notes"]["text"])
    model.n_people_, model.converged_ = summary["n_people"], summary["converged"]
    model.log_likelihood_, model.trace_ = summary["log_likelihood"], tables["trace"]["objective"]
    model.class_shares_ = tables["groups"]["share"]
    model.counts_ = Counts(tables["expected_counts"]["trait"], tables["expected_counts"]["count"])
    lengths = [len(question.codes) for question in model.questions_]
    if model.counts_.expected.shape[1:3] != (len(lengths), max(lengths)):
        raise ValueError("the counts are not those of the questions")
    labels, model.design_effect_ = tuple(tables["groups"]["label"]), summary["design_effect"]
    model.groups_, model.row_groups_ = () if labels[0] is None else labels, None
    by_outcome = model.outcome_question_ is not None
    if len(labels) != (2 if by_outcome else len(model.groups_) or 1):
        raise ValueError("the groups are not those of the model")
    model.design_, model.parameters_ = from_rows(
        tables["parameters"], np.array(lengths), len(labels), summary["priors"], by_outcome
    )
    model.covariance_ = _covariance(model, tables) if "covariance" in tables else None
    model.item_fit_ = tables.get("item_fit")
    model.residual_correlations_ = tables.get("residual_correlations", {}).get("correlation")
    indices = tables.get("fit_indices")
    model.overall_fit_ = storage.named_values(indices) if indices else None
    model.survey_ = storage.survey_from(tables) if "people" in tables else None
    if summary["rests_on_few"]:
        model.saved_with_few_ = True


def _pairs(model: ItemResults, covariance: Covariance, parameters: Table) -> Table:
    """By rows of `parameters`: the pairs within each item, and within the population."""
    first, second = _rows_of_pairs(model, parameters)
    values = np.append(covariance.blocks, covariance.population)
    kept = (first >= 0) & (second >= 0) & (values != 0)
    return {"first": first[kept], "second": second[kept], "value": values[kept]}


def _covariance(model: ItemResults, tables: Tables) -> Covariance:
    pairs, (n_items, width) = tables["covariance"], model.parameters_.items.table.shape
    known = dict(
        zip(zip(pairs["first"], pairs["second"], strict=True), pairs["value"], strict=True)
    )
    wanted = zip(*_rows_of_pairs(model, tables["parameters"]), strict=True)
    blocks, population = np.split([known.get(pair, 0.0) for pair in wanted], [n_items * width**2])
    size = 2 * len(model.class_shares_)
    return Covariance(blocks.reshape(n_items, width, width), population.reshape(size, size))


def _rows_of_pairs(model: ItemResults, parameters: Table) -> tuple[Integers, Integers]:
    """For each number of a `Covariance` in turn: its two rows of `parameters`, or -1."""
    rows, table = (
        row_of_entry(parameters, model.design_, model.parameters_),
        model.parameters_.items.table,
    )
    items, population = rows[: table.size].reshape(table.shape), rows[table.size :]
    blocks = np.broadcast_arrays(items[:, :, None], items[:, None])
    corner = np.broadcast_arrays(population[:, None], population)
    return np.append(blocks[0], corner[0]), np.append(blocks[1], corner[1])
