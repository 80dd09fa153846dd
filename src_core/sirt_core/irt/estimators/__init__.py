"""`IRT`, and the ground that it shares with `SupervisedIRT`."""

from sirt_core.irt.estimators.base import ItemModel
from sirt_core.irt.estimators.groups import group_values, known_classes
from sirt_core.irt.estimators.irt import IRT
from sirt_core.irt.estimators.options import choice
from sirt_core.irt.estimators.privacy import pooled, pooled_counts
from sirt_core.irt.estimators.results import ItemResults
from sirt_core.irt.estimators.saved import has_cheap_tables, item_model_tables, work_out_tables
from sirt_core.irt.estimators.tables import error_columns, parameter_columns, thresholds_in_words

__all__ = [
    "IRT",
    "ItemModel",
    "ItemResults",
    "choice",
    "error_columns",
    "group_values",
    "has_cheap_tables",
    "item_model_tables",
    "known_classes",
    "parameter_columns",
    "pooled",
    "pooled_counts",
    "thresholds_in_words",
    "work_out_tables",
]
