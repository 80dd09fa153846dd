"""The engine under every model: items, a population, a table of parameters, and one maximizer.

The layers above use only these names, and those of `sirt_core.irt.estimators`, which stands apart
so that drawing a curve never waits for scikit-learn.
"""

from sirt_core.irt.answer_tables import flattened, looked_up, pair_sums
from sirt_core.irt.diagnostics.dimensionality import FEWEST_ITEMS, second_trait
from sirt_core.irt.diagnostics.ends import ends_in_words
from sirt_core.irt.diagnostics.keys import WEAK_SLOPE, keys_of
from sirt_core.irt.diagnostics.notes import LEAK, largest_gaps
from sirt_core.irt.diagnostics.sum_keys import CLEAR_SIGN, find_keys
from sirt_core.irt.estimation.answer_order import answer_ranks
from sirt_core.irt.estimation.design import MEAN_PRIOR, Design
from sirt_core.irt.estimation.factors import hermite_coefficients
from sirt_core.irt.estimation.fitting import Counts, Fit, Settings, fit
from sirt_core.irt.estimation.ghem import ghem
from sirt_core.irt.estimation.lbfgs import Point, ascend, straight
from sirt_core.irt.estimation.maximize import Maximum, Stage, convergence_notes, maximize
from sirt_core.irt.estimation.objective import Objective, evaluate_at
from sirt_core.irt.estimation.refits import Refits
from sirt_core.irt.estimation.start import LOGISTIC_SCALE, starting_values
from sirt_core.irt.inference.comparison import Comparison, FitSummary, compare
from sirt_core.irt.inference.covariance import Covariance
from sirt_core.irt.inference.limited_information import (
    INDICES,
    MarginGroup,
    Misfit,
    approximate_fit,
    can_be_tested,
    class_group,
    fit_note,
    is_cheap_to_test,
    limited_fit,
)
from sirt_core.irt.inference.margins import Margins
from sirt_core.irt.inference.observed_information import MOST_PARAMETERS, inverse_information
from sirt_core.irt.inference.sandwich import Sandwich
from sirt_core.irt.inference.scoring import Scorer
from sirt_core.irt.inference.sum_scores import Reversed, SumModel
from sirt_core.irt.integration.bifactor import BifactorLikelihood
from sirt_core.irt.integration.cross_products import (
    PatternRows,
    column_scales,
    cross_products,
    pattern_rows,
)
from sirt_core.irt.integration.e_step import Block, Expectation, e_step, posteriors
from sirt_core.irt.integration.evidence import Evidence, person_blocks
from sirt_core.irt.integration.exact_gaussian import (
    NormalLikelihood,
    Sums,
    exact_sums,
    expected_sums,
    normal_expectation,
    normal_factors,
    normal_posterior,
)
from sirt_core.irt.integration.grid import resolving_spacing
from sirt_core.irt.integration.grouped import GroupedLikelihood, items_by_group, with_groups
from sirt_core.irt.integration.importance import SampledExpectation, SampledLikelihood, Sampling
from sirt_core.irt.integration.likelihood import (
    Likelihood,
    Persons,
    Posterior,
    Progress,
    Projection,
)
from sirt_core.irt.integration.log_weights import (
    effective_sample_size,
    normalize_log_weights,
    systematic_sample,
)
from sirt_core.irt.integration.normal_nodes import normal_nodes, sobol_nodes
from sirt_core.irt.integration.patterns import BLOCK_ROWS, Patterns, merge_repeats
from sirt_core.irt.integration.principal_grid import GridLikelihood, plan_grid
from sirt_core.irt.integration.propagation import PropagatedLikelihood, sites_of
from sirt_core.irt.integration.proposals import Proposal, posterior_modes
from sirt_core.irt.integration.quadrature import (
    REACH,
    Grid,
    even_grid,
    gauss_hermite,
    needed_spacing,
)
from sirt_core.irt.items.base import (
    DIRECT_EFFECT,
    GUESSING,
    INTERCEPT,
    SLOPE,
    STEEPEST_SLOPE,
    Curvature,
    Curves,
    Family,
    Items,
)
from sirt_core.irt.items.compensatory import (
    assemble,
    nominal_scores,
    residual_variances,
    response_sds,
    table_per_shift,
    with_slopes,
)
from sirt_core.irt.items.diagnostic import DIAGNOSTIC_MODELS, DiagnosticItems
from sirt_core.irt.items.graded import Graded
from sirt_core.irt.items.kinds import bounds_of, cells_by_kind, priors_of
from sirt_core.irt.items.mixed import MixedItems, joined
from sirt_core.irt.items.models import MODELS, Model, blank_items, recast
from sirt_core.irt.items.nominal import Nominal
from sirt_core.irt.items.normal import (
    LOGISTIC_VARIANCE,
    RESIDUAL_VARIANCE,
    VARIANCE_FLOOR,
    NormalItems,
)
from sirt_core.irt.items.partial_credit import PartialCredit
from sirt_core.irt.items.scored_nominal import ScoredNominal
from sirt_core.irt.parameter_table import Parameter, ParameterTable
from sirt_core.irt.parameters import Parameters
from sirt_core.irt.population.gaussian import Gaussian
from sirt_core.irt.population.people import (
    design_effect,
    effective_count,
    effective_weights,
    fitted_rows,
    head_count,
)
from sirt_core.irt.population.profiles import Profiles, all_profiles
from sirt_core.irt.priors import AdaptiveNormal, Beta, Normal, Penalty, Prior, StudentT
from sirt_core.irt.sample import Sample, answer_counts, prepare

__all__ = [
    "BLOCK_ROWS",
    "CLEAR_SIGN",
    "DIAGNOSTIC_MODELS",
    "DIRECT_EFFECT",
    "FEWEST_ITEMS",
    "GUESSING",
    "INDICES",
    "INTERCEPT",
    "LEAK",
    "LOGISTIC_SCALE",
    "LOGISTIC_VARIANCE",
    "MEAN_PRIOR",
    "MODELS",
    "MOST_PARAMETERS",
    "REACH",
    "RESIDUAL_VARIANCE",
    "SLOPE",
    "STEEPEST_SLOPE",
    "VARIANCE_FLOOR",
    "WEAK_SLOPE",
    "AdaptiveNormal",
    "Beta",
    "BifactorLikelihood",
    "Block",
    "Comparison",
    "Counts",
    "Covariance",
    "Curvature",
    "Curves",
    "Design",
    "DiagnosticItems",
    "Evidence",
    "Expectation",
    "Family",
    "Fit",
    "FitSummary",
    "Gaussian",
    "Graded",
    "Grid",
    "GridLikelihood",
    "GroupedLikelihood",
    "Items",
    "Likelihood",
    "MarginGroup",
    "Margins",
    "Maximum",
    "Misfit",
    "MixedItems",
    "Model",
    "Nominal",
    "Normal",
    "NormalItems",
    "NormalLikelihood",
    "Objective",
    "Parameter",
    "ParameterTable",
    "Parameters",
    "PartialCredit",
    "PatternRows",
    "Patterns",
    "Penalty",
    "Persons",
    "Point",
    "Posterior",
    "Prior",
    "Profiles",
    "Progress",
    "Projection",
    "PropagatedLikelihood",
    "Proposal",
    "Refits",
    "Reversed",
    "Sample",
    "SampledExpectation",
    "SampledLikelihood",
    "Sampling",
    "Sandwich",
    "ScoredNominal",
    "Scorer",
    "Settings",
    "Stage",
    "StudentT",
    "SumModel",
    "Sums",
    "all_profiles",
    "answer_counts",
    "answer_ranks",
    "approximate_fit",
    "ascend",
    "assemble",
    "blank_items",
    "bounds_of",
    "can_be_tested",
    "cells_by_kind",
    "class_group",
    "column_scales",
    "compare",
    "convergence_notes",
    "cross_products",
    "design_effect",
    "e_step",
    "effective_count",
    "effective_sample_size",
    "effective_weights",
    "ends_in_words",
    "evaluate_at",
    "even_grid",
    "exact_sums",
    "expected_sums",
    "find_keys",
    "fit",
    "fit_note",
    "fitted_rows",
    "flattened",
    "gauss_hermite",
    "ghem",
    "head_count",
    "hermite_coefficients",
    "inverse_information",
    "is_cheap_to_test",
    "items_by_group",
    "joined",
    "keys_of",
    "largest_gaps",
    "limited_fit",
    "looked_up",
    "maximize",
    "merge_repeats",
    "needed_spacing",
    "nominal_scores",
    "normal_expectation",
    "normal_factors",
    "normal_nodes",
    "normal_posterior",
    "normalize_log_weights",
    "pair_sums",
    "pattern_rows",
    "person_blocks",
    "plan_grid",
    "posterior_modes",
    "posteriors",
    "prepare",
    "priors_of",
    "recast",
    "residual_variances",
    "resolving_spacing",
    "response_sds",
    "second_trait",
    "sites_of",
    "sobol_nodes",
    "starting_values",
    "straight",
    "systematic_sample",
    "table_per_shift",
    "with_groups",
    "with_slopes",
]
