"""BQ-regression with observed predictors: weights, missing outcomes and zeros, all at once."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sirt_core.arrays import Floats, Mask
from sirt_core.bq.data.tables import Table, as_numbers, named_columns, varying_columns
from sirt_core.bq.design.q_matrix import QLike, QMatrix, as_q_matrix
from sirt_core.bq.regression.errors import joint_errors, separate_errors
from sirt_core.bq.regression.least_squares import regress_jointly, regress_rows
from sirt_core.bq.regression.normal_em import LOG_TWO_PI, Imputer
from sirt_core.bq.regression.squarem import squarem
from sirt_core.irt import column_scales, cross_products, maximize, pattern_rows
from sirt_core.storage import PathName, Tables, one_row, only_row, write_model
from sirt_core.survey import WeightKind, case_weights
from sirt_core.sweep import reverse_sweep, sweep, sweep_where
from sirt_core.words import listed

# Their covariance then has 1,830 parameters, whose information takes seconds.
MOST_CORRELATED_OUTCOMES = 60


@dataclass(frozen=True, eq=False, repr=False)
class BQRegression:
    """What `bq_regression` estimates.

    Attributes
    ----------
    coefficients, coefficient_errors : DataFrame
        Outcomes by predictors: the slopes and their standard errors. Both are 0 where Q is 0.
    intercepts, intercept_errors : Series
        By outcome.
    residual_covariance, residual_covariance_errors : DataFrame
        Outcomes by outcomes: the covariance of what the predictors leave unexplained.
    log_likelihood : float
        That of the observed outcomes, given the predictors.
    converged : bool
        Whether the fit reached its maximum.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> scores = sw.datasets.load("holzinger_swineford")
    >>> sw.bq_regression(scores, scores, {"x1": ["x4", "x9"]}).intercepts.round(2).tolist()
    [1.23, 3.71]
    """

    coefficients: pd.DataFrame
    intercepts: pd.Series[float]
    residual_covariance: pd.DataFrame
    coefficient_errors: pd.DataFrame
    intercept_errors: pd.Series[float]
    residual_covariance_errors: pd.DataFrame
    log_likelihood: float
    converged: bool

    def predict(self, X: Table) -> pd.DataFrame:
        """The outcomes to expect for given predictors.

        Parameters
        ----------
        X : DataFrame or array
            A row for each case, and a column for each predictor.

        Returns
        -------
        DataFrame
            Cases by outcomes.
        """
        frame = named_columns(X, self.coefficients.columns.tolist(), "X")
        values = as_numbers(frame) @ self.coefficients.to_numpy().T + self.intercepts.to_numpy()
        return pd.DataFrame(values, index=frame.index, columns=self.coefficients.index)

    def save(self, path: PathName, *, include_people: bool = False) -> None:
        """Write the estimates to a file that `load` opens.

        Parameters
        ----------
        path : str or path
            The file to write, such as "model.sirt".
        include_people : bool, default False
            It has no effect, since the estimates hold no case.
        """
        write_model(self, path, include_people)

    @classmethod
    def from_saved(cls, tables: Tables) -> Self:
        """For internal use by `load`: the estimates in a saved file.

        Parameters
        ----------
        tables : dict
            The file's tables by name.

        Returns
        -------
        Self
        """
        outcomes = pd.Index(tables["outcomes"]["name"], name="item")
        predictors = tables["predictors"]["name"]
        parts: list[Any] = []
        for table in (tables["estimates"], tables["errors"]):
            parts.append(pd.DataFrame(table["coefficients"], outcomes, predictors))
            parts.append(pd.Series(table["intercept"], outcomes, name="intercept"))
            parts.append(pd.DataFrame(table["residual_covariance"], outcomes, outcomes))
        return cls(*parts, **only_row(tables["fit"]))

    def _saved(self, with_people: bool) -> tuple[str, Tables]:
        names = ("coefficients", "intercept", "residual_covariance")
        estimates = (self.coefficients, self.intercepts, self.residual_covariance)
        errors = (self.coefficient_errors, self.intercept_errors, self.residual_covariance_errors)
        return "regression", {
            "fit": one_row({"log_likelihood": self.log_likelihood, "converged": self.converged}),
            "outcomes": {"name": self.coefficients.index.tolist()},
            "predictors": {"name": self.coefficients.columns.tolist()},
            "estimates": dict(zip(names, estimates, strict=True)),
            "errors": dict(zip(names, errors, strict=True)),
        }

    def __repr__(self) -> str:
        outcomes, predictors = self.coefficients.shape
        return (
            f"BQRegression({outcomes} outcomes, {predictors} predictors, "
            f"log-likelihood {self.log_likelihood:.2f})"
        )


def bq_regression(
    Y: Table,
    X: Table,
    q: QLike,
    sample_weight: ArrayLike | None = None,
    weight_kind: WeightKind = "sampling",
    residuals: Literal["diagonal", "full"] = "diagonal",
) -> BQRegression:
    """Regress several outcomes on observed predictors, with a slope of 0 wherever Q has a 0.

    Parameters
    ----------
    Y : DataFrame or array
        Cases by outcomes. Values may be missing at random.
    X : DataFrame or array
        Cases by predictors, with no gaps.
    q : DataFrame, dict or path
        Outcomes by predictors, of 0 and 1, or a dict from each predictor to its outcomes.
    sample_weight : array-like, optional
        A weight for each case.
    weight_kind : {"sampling", "frequency"}, default "sampling"
        Say "frequency" if each weight counts identical rows. The scale of sampling weights does not
        matter.
    residuals : {"diagonal", "full"}, default "diagonal"
        Whether the outcomes' residuals are independent, or may correlate.

    Returns
    -------
    BQRegression
        The maximum likelihood `coefficients`, `intercepts` and `residual_covariance`, each with
        standard errors.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> scores = sw.datasets.load("holzinger_swineford")
    >>> q = {"x1": ["x4", "x9"], "x7": ["x9"]}  # x4 does not depend on x7
    >>> sw.bq_regression(scores[["x4", "x9"]], scores[["x1", "x7"]], q).coefficients.round(2)
            x1    x7
    item
    x4    0.37  0.00
    x9    0.32  0.29
    """
    if residuals not in ("diagonal", "full"):
        raise ValueError(f'residuals must be "diagonal" or "full", not {residuals!r}.')
    design = as_q_matrix(q)
    values, weights = _read(Y, X, design, sample_weight, weight_kind)
    center, scale = column_scales(values, weights)
    size = len(design.skills)
    standard = (values - center) / scale
    predictors = np.column_stack([np.ones(len(values)), standard[:, :size]])
    outcomes = standard[:, size:]
    free = np.column_stack([np.ones(len(design.items), dtype=bool), design.cells])

    coefficients, covariance, log_likelihood = _independent(
        predictors, outcomes, weights, free, design
    )
    converged = True
    if residuals == "full":
        coefficients, covariance, log_likelihood, converged = _correlated(
            standard, weights, free, coefficients, covariance
        )

    # Takes coefficients of the standardized predictors to those of the given ones.
    units = np.diag(np.r_[1, 1 / scale[:size]])
    units[1:, 0] = -center[:size] / scale[:size]
    sandwich = sample_weight is not None and weight_kind == "sampling"
    errors_of = joint_errors if residuals == "full" else separate_errors
    misfit = outcomes - predictors @ coefficients.T
    spread, covariance_errors = errors_of(predictors, misfit, weights, free, covariance, sandwich)
    scale = scale[size:]
    errors = np.sqrt(np.einsum("ak,jab,bk->jk", units, spread, units)) * scale[:, None]
    estimates = coefficients @ units * scale[:, None]
    index, squares = pd.Index(design.items, name="item"), np.outer(scale, scale)
    return BQRegression(
        design.label(estimates[:, 1:]),
        pd.Series(estimates[:, 0] + center[size:], index=index, name="intercept"),
        pd.DataFrame(covariance * squares, index=index, columns=index),
        design.label(errors[:, 1:]),
        pd.Series(errors[:, 0], index=index, name="intercept"),
        pd.DataFrame(covariance_errors * squares, index=index, columns=index),
        log_likelihood - float(weights @ ~np.isnan(outcomes) @ np.log(scale)),
        converged,
    )


def _read(
    Y: Table, X: Table, design: QMatrix, sample_weight: ArrayLike | None, kind: WeightKind
) -> tuple[Floats, Floats]:
    """The predictors beside the outcomes, and the weights, for the cases that count."""
    outcomes, predictors = named_columns(Y, design.items, "Y"), named_columns(X, design.skills, "X")
    if len(outcomes) != len(predictors):
        raise ValueError(f"Y has {len(outcomes)} rows, but X has {len(predictors)}.")
    if not len(outcomes):
        raise ValueError("There are no rows to fit.")
    labeled = isinstance(Y, pd.DataFrame) and isinstance(X, pd.DataFrame)
    if labeled and not outcomes.index.equals(predictors.index):
        raise ValueError("Y and X label their rows differently. Give them the same index.")
    weights = case_weights(sample_weight, kind, outcomes.index)
    values = np.hstack([as_numbers(predictors), as_numbers(outcomes)])[weights > 0]
    names = np.array([*design.skills, *design.items], dtype=object)
    if gaps := names[np.isnan(values[:, : len(design.skills)]).any(axis=0).nonzero()].tolist():
        raise ValueError(f"Predictors must be complete, but {listed(gaps)} has missing values.")
    if (flat := ~varying_columns(values)).any():
        raise ValueError(f"There are no two different values in {listed(names[flat])}.")
    return values, weights[weights > 0]


def _independent(
    predictors: Floats, outcomes: Floats, weights: Floats, free: Mask, design: QMatrix
) -> tuple[Floats, Floats, float]:
    """Regress each outcome on its row of Q, in the cases that have it: exact, in one step."""
    seen = ~np.isnan(outcomes)
    filled, counted = np.where(seen, outcomes, 0), seen * weights[:, None]
    products = np.array([(predictors.T * column) @ predictors for column in counted.T])
    coefficients, squares = regress_rows(
        products, (filled * counted).T @ predictors, weights @ filled**2, free
    )
    counts = counted.sum(axis=0)
    names = np.array(design.items, dtype=object)
    if (collinear := (sweep_where(products, free)[1] != free).any(axis=1)).any():
        raise ValueError(
            f"The predictors of {listed(names[collinear])} repeat one another in the cases that "
            "have this outcome, so their effects cannot be told apart."
        )
    if (exact := squares < 1e-12 * counts).any():
        raise ValueError(f"The predictors of {listed(names[exact])} leave it no residual variance.")
    variances = squares / counts
    return coefficients, np.diag(variances), -counts @ (LOG_TWO_PI + np.log(variances) + 1) / 2


def _correlated(
    values: Floats, weights: Floats, free: Mask, coefficients: Floats, covariance: Floats
) -> tuple[Floats, Floats, float, bool]:
    """The slides' EM, on the joint T of (1, x, y), with an M-step that is maximum likelihood."""
    if len(free) > MOST_CORRELATED_OUTCOMES:
        raise ValueError(f"Full residuals allow at most {MOST_CORRELATED_OUTCOMES} outcomes.")
    size = free.shape[1]
    seen = ~np.isnan(values[:, size - 1 :])
    if not (seen.T @ seen).all():
        raise ValueError("Full residuals need every two outcomes to be observed together.")
    imputer = Imputer(pattern_rows(values, weights))
    margin = cross_products(values[:, : size - 1], weights)

    def step(parameters: Floats) -> tuple[Floats, float]:
        slopes, residual = parameters[:, :size], parameters[:, size:]
        swept = np.block([[sweep(margin, range(size)), slopes.T], [slopes, residual]])
        expected, log_likelihood = imputer.expect(reverse_sweep(swept, range(size)))
        return np.hstack(regress_jointly(expected, free, residual)), log_likelihood

    try:
        found = maximize(squarem(step, np.hstack([coefficients, covariance]), 1e-9))
    except np.linalg.LinAlgError as error:
        raise ValueError(
            "A full residual covariance cannot be estimated: there are too few cases, or one "
            'outcome or predictor is a combination of others. Use residuals="diagonal".'
        ) from error
    deviance = (size - 1) * (LOG_TWO_PI + 1) + np.linalg.slogdet(margin)[1]
    estimates, given_x = found.point.position, found.point.value + weights.sum() * deviance / 2
    return estimates[:, :size], estimates[:, size:], given_x, found.converged
