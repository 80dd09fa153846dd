"""The aggregate tables of each kind of model and result, by name."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import pandas as pd

from sirt_core.adaptive import AdaptiveQuestionnaire
from sirt_core.bq import BQRegression
from sirt_core.bq.estimators import QMatrixModel
from sirt_core.classical import ItemAnalysis
from sirt_core.fairness import Dif
from sirt_core.irt.estimators import IRT
from sirt_core.mastery import MasteryModel
from sirt_core.planning import StudyPlan
from sirt_core.prediction import Evaluation, Form, ScoringSheet, Shortening, SupervisedIRT
from sirt_core.storage import refuse_few
from sirt_core.survey import Survey
from sirt_core.tracking import GrowthModel

Named = tuple[object, "pd.DataFrame | pd.Series[Any]"]

# Attributes and methods. `Evaluation.predictions` and a survey's responses are people's rows.
_TABLES: dict[type, str] = {
    Survey: "codebook",
    ItemAnalysis: "items scales options keys correlations true_correlations subscores",
    IRT: "item_parameters",
    SupervisedIRT: "informativeness answer_shares answer_points item_parameters",
    Evaluation: "summary differences calibration",
    Shortening: "curve frequency",
    ScoringSheet: "points gaps risk",
    QMatrixModel: "q_ loadings_ loading_errors_ standardized_loadings_ skill_correlations_ "
    "reliability_ item_parameters fit_indices modification_indices drop_evidence "
    "residual_correlations",
    MasteryModel: "q_ skill_summary profile_shares item_parameters success_chances "
    "skill_correlations_ fit_indices modification_indices drop_evidence residual_correlations",
    Dif: "items effects groups",
    StudyPlan: "summary simulation_errors",
    AdaptiveQuestionnaire: "summary curve fixed_forms usage",
    BQRegression: "coefficients coefficient_errors intercepts intercept_errors "
    "residual_covariance residual_covariance_errors",
    GrowthModel: "coefficients loadings_ intercepts_ residual_variances_ transition_ innovation_",
}
# A large model has these only while it has its people, or if they were asked for before saving.
_IF_KNOWN = ("standard_errors", "item_fit", "local_dependence")
_ALL_THE_SAME = "To export a table all the same, pass the table itself."
_RENAMED = {
    (Evaluation, "summary"): "accuracy",
    (Shortening, "curve"): "accuracy_by_length",
    (Shortening, "frequency"): "chosen_in_folds",
}


def tables_of(source: Any) -> Iterator[Named]:
    """The tables of anything that `export_tables` takes."""
    if isinstance(source, pd.DataFrame | pd.Series):
        yield "table", source
    elif isinstance(source, Mapping):
        for label, part in source.items():
            own = isinstance(part, pd.DataFrame | pd.Series)
            yield from (
                (label if own else f"{label}_{name}", found) for name, found in tables_of(part)
            )
    elif isinstance(source, list | tuple):
        for part in source:
            yield from tables_of(part)
    elif isinstance(source, Form):
        yield from _form_tables(source)
    else:
        yield from _own_tables(source)


def _form_tables(form: Form) -> Iterator[Named]:
    if form.shortening.has_outcome:
        refuse_few(form.model(), _ALL_THE_SAME)
        yield from tables_of(form.scoring_sheet())
    if (long := form.shortening.analysis) is not None:
        refuse_few(long, _ALL_THE_SAME)
        yield "keys", long.keys.reindex(form.items, fill_value=0)
        yield "scales", form.scales()
        for name in ("correlations", "fit_indices", "score_table"):
            with suppress(ValueError):
                yield name, getattr(form, name)()


def _own_tables(source: object) -> Iterator[Named]:
    refuse_few(source, _ALL_THE_SAME)
    kind = next((kind for kind in _TABLES if isinstance(source, kind)), None)
    if kind is None:
        raise TypeError(
            "There are tables in a fitted model, a survey, an analysis, a plan, a form or a "
            f"DataFrame, but none in {type(source).__name__}."
        )
    for name in _TABLES[kind].split():
        found: pd.DataFrame | Callable[[], pd.DataFrame] = getattr(source, name)
        yield _RENAMED.get((kind, name), name.rstrip("_")), found() if callable(found) else found
    if isinstance(source, SupervisedIRT) and source.traits_:
        yield "trait_effects", source.trait_effects()
        yield "loadings", source.loadings_
        yield "trait_correlations", source.trait_correlations_
        with suppress(ValueError):
            yield "item_effects", source.item_effects()
    if isinstance(source, IRT | SupervisedIRT):
        for name in _IF_KNOWN:
            with suppress(ValueError):
                yield name, getattr(source, name)()
