"""`QMatrixModel`, which stands apart so that reading a Q never waits for scikit-learn."""

from sirt_core.bq.estimators.base import (
    AnyEstimate,
    FittedState,
    QEstimator,
    on_first_use,
    require_same_data,
)
from sirt_core.bq.estimators.model import QMatrixModel
from sirt_core.bq.estimators.saved import (
    measurement_from,
    measurement_tables,
    people_from,
    people_tables,
    q_from,
    q_tables,
)
from sirt_core.bq.estimators.search import Locked, Search, locked_cells, stepwise_search
from sirt_core.bq.estimators.tables import cell_table, item_table

__all__ = [
    "AnyEstimate",
    "FittedState",
    "Locked",
    "QEstimator",
    "QMatrixModel",
    "Search",
    "cell_table",
    "item_table",
    "locked_cells",
    "measurement_from",
    "measurement_tables",
    "on_first_use",
    "people_from",
    "people_tables",
    "q_from",
    "q_tables",
    "require_same_data",
    "stepwise_search",
]
