"""Chi-square under sampling weights, which is larger than its df even for a true model.

The corrections are those of lavaan's `cfa(..., sampling.weights=, missing="ml")`.
"""

import numpy as np
from scipy.linalg import block_diag

from sirt_core.arrays import Floats
from sirt_core.bq.design.factors import Factors
from sirt_core.bq.estimation.parameters import FactorModel
from sirt_core.bq.regression.normal_em import NormalFit
from sirt_core.irt import Misfit, residual_variances


def complete_misfits(
    saturated: NormalFit,
    information: tuple[Floats, Floats],
    parameters: FactorModel,
    factors: Factors,
    people: float,
    df: int,
) -> tuple[Misfit, Misfit]:
    """The model's and that of independent items, as if no answer were missing (lavaan's FIML-C).

    Args:
        information: `normal_information` of the saturated model: of its means, and then of the
            upper triangle of its covariance.
    """
    (observed, covariance), items, size = information, parameters.whitened, len(factors.items)
    (row, column), precision = np.triu_indices(size), np.linalg.inv(saturated.covariance)
    halves = np.where(row == column, 0.5, 1.0)
    among = precision[row][:, row] * precision[column][:, column]
    among += precision[row][:, column] * precision[column][:, row]
    complete = people * block_diag(precision, among * np.outer(halves, halves))

    def misfit(mean: Floats, implied: Floats, jacobian: Floats, df: int) -> Misfit:
        """Its mean is that of r' complete r, for the part r of the noise that a fit leaves."""
        ratio, gap = np.linalg.solve(implied, saturated.covariance), saturated.mean - mean
        each = ratio.trace() - np.linalg.slogdet(ratio)[1] - size
        each += gap @ np.linalg.solve(implied, gap)
        weighted = jacobian.T @ observed
        fitting = np.linalg.pinv(weighted @ jacobian, 1e-10, hermitian=True) @ weighted
        shared, costs = fitting @ covariance, jacobian.T @ complete
        fitted = np.vdot(shared @ fitting.T, costs @ jacobian) - 2 * np.vdot(shared, costs)
        return Misfit(people * float(each), df, float(np.vdot(complete, covariance) + fitted))

    by_items, pairs = np.zeros((len(observed), *items.table.shape)), size + np.arange(len(row))
    by_items[pairs, row, :-2] = items.slopes[column]
    by_items[pairs, column, :-2] += items.slopes[row]
    by_items[:size, :, -2] = by_items[pairs[row == column], :, -1] = np.eye(size)
    jacobian = factors.table(parameters.items).chain(parameters, by_items)
    implied = items.slopes @ items.slopes.T + np.diag(residual_variances(items))
    # Independent items in standard units have mean 0 and variance 1.
    unrelated = np.zeros(size), np.eye(size), by_items[:, :, -2:].reshape(len(observed), -1)
    baseline = misfit(*unrelated, len(row) - size)
    return misfit(items.intercepts[:, 0], implied, jacobian, df), baseline
