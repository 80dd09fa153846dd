"""Q-matrix models on the engine of `sirt_core.irt`, and BQ-regression with observed predictors.

The layers above use only these names, and those of `sirt_core.bq.estimators`.
"""

from sirt_core.bq.data.item_coding import item_columns
from sirt_core.bq.data.responses import Responses, prepare
from sirt_core.bq.data.scales import ItemModel, Scales
from sirt_core.bq.data.tables import Table, as_numbers, name_key, named_columns
from sirt_core.bq.design.factors import GENERAL
from sirt_core.bq.design.identification import (
    MOST_CELLS,
    MOST_SKILLS,
    Finding,
    IdentificationWarning,
    analyze_structure,
    check_q,
)
from sirt_core.bq.design.q_matrix import (
    Cell,
    QLike,
    QMatrix,
    SkillName,
    as_q_matrix,
    beside_columns,
    refuse_repeats,
)
from sirt_core.bq.design.suggestion import suggest_q
from sirt_core.bq.design.syntax import (
    Weights,
    answer_guard,
    for_r,
    lavaan_syntax,
    mirt_syntax,
    q_csv,
    r_script,
    wrapped,
)
from sirt_core.bq.estimation.parameters import FactorModel, ItemEntries
from sirt_core.bq.estimation.settings import Settings
from sirt_core.bq.estimation.start import cold_start
from sirt_core.bq.estimation.traits import TRAIT_MODELS, TraitParameters, fit_traits
from sirt_core.bq.inference.sums_and_pairs import traits_fit
from sirt_core.bq.inference.trait_errors import trait_covariance
from sirt_core.bq.regression.observed import BQRegression, bq_regression

__all__ = [
    "GENERAL",
    "MOST_CELLS",
    "MOST_SKILLS",
    "TRAIT_MODELS",
    "BQRegression",
    "Cell",
    "FactorModel",
    "Finding",
    "IdentificationWarning",
    "ItemEntries",
    "ItemModel",
    "QLike",
    "QMatrix",
    "Responses",
    "Scales",
    "Settings",
    "SkillName",
    "Table",
    "TraitParameters",
    "Weights",
    "analyze_structure",
    "answer_guard",
    "as_numbers",
    "as_q_matrix",
    "beside_columns",
    "bq_regression",
    "check_q",
    "cold_start",
    "fit_traits",
    "for_r",
    "item_columns",
    "lavaan_syntax",
    "mirt_syntax",
    "name_key",
    "named_columns",
    "prepare",
    "q_csv",
    "r_script",
    "refuse_repeats",
    "suggest_q",
    "trait_covariance",
    "traits_fit",
    "wrapped",
]
