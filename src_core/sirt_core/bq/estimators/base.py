"""What the estimators of a Q-matrix share, whether skills are continuous or mastered."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, Generic, Protocol, Self, TypeVar, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from sirt_core.arrays import Floats
from sirt_core.bq.data.responses import Responses
from sirt_core.bq.data.scales import Scales
from sirt_core.bq.data.tables import Table
from sirt_core.bq.design.identification import Finding, IdentificationWarning
from sirt_core.bq.design.q_matrix import QMatrix, as_q_matrix, beside_columns
from sirt_core.irt import FitSummary, Progress
from sirt_core.storage import PathName, are_few, write_model
from sirt_core.survey import Survey, WeightKind, as_frame
from sirt_core.threads import threads_for
from sirt_core.words import counted


class AnyEstimate(Protocol):
    """What is known as soon as a fit ends. `q` lacks the items that were set aside."""

    @property
    def q(self) -> QMatrix: ...
    @property
    def scales(self) -> Scales: ...
    @property
    def summary(self) -> FitSummary: ...


EstimateT = TypeVar("EstimateT", bound=AnyEstimate)
Part = TypeVar("Part")


def on_first_use(work: Callable[[Any], Part]) -> cached_property[Part]:
    """A part of a `FittedState` that is costly, and so gets the threads that suit the data."""

    @wraps(work)
    def limited(state: FittedState[Any]) -> Part:
        with threads_for(state.prepared.everyone.size if state.prepared else 0):
            return work(state)

    return cached_property(limited)


def require_same_data(one: AnyEstimate, other: AnyEstimate) -> None:
    """Raise ValueError unless two models have likelihoods that can be compared."""
    fits = one.summary, other.summary
    if set(one.q.items) != set(other.q.items):
        raise ValueError("The two models have different items, so their fit cannot be compared.")
    first, second = one.scales, other.scales.take([*map(other.q.items.index, one.q.items)])
    if (first.is_normal != second.is_normal).any():
        raise ValueError("The two models treat the items differently: their fit is not comparable.")
    numbers = [
        np.r_[scales.means, scales.spreads, summary.n_people, summary.design_effect]
        for scales, summary in zip((first, second), fits, strict=True)
    ]
    if not np.allclose(numbers[0], numbers[1], rtol=1e-9):
        raise ValueError("The two models were fitted to different answers or weights.")


@dataclass(frozen=True, eq=False)
class FittedState(Generic[EstimateT]):
    """A subclass works out each part from the rows on first use. A saved file fills them in.

    Attributes:
        prepared: All items that were read, or None if the model was saved without people.
    """

    estimate: EstimateT
    prepared: Responses | None

    def knowing(self, **parts: object) -> Self:
        """A copy with these parts, and with all others that were worked out so far."""
        state = copy(self)
        vars(state).update(parts)
        return state

    @property
    def read(self) -> Responses:
        """`prepared`, for what cannot do without."""
        if self.prepared is None:
            raise ValueError("This model was saved without people's answers. Pass the responses.")
        return self.prepared

    @cached_property
    def data(self) -> Responses:
        """This Q's items."""
        return self.read.select(self.estimate.q.items)

    @cached_property
    def residuals(self) -> Floats:
        """(items, items): observed less implied correlations."""
        raise NotImplementedError


StateT = TypeVar("StateT", bound=FittedState[Any])


class QEstimator(BaseEstimator, Generic[EstimateT, StateT]):  # type: ignore[misc]
    """A subclass reads its answers in `_prepare`, and sets `_state` in `_fit`."""

    q: QMatrix
    _state: StateT | None = None

    def fit(
        self,
        X: Table | Survey | Responses,
        y: object = None,
        sample_weight: ArrayLike | None = None,
        weight_kind: WeightKind = "sampling",
        *,
        progress: Progress | None = None,
        quiet: bool = False,
    ) -> Self:
        """Estimate the model from people's answers.

        If no data could determine all of Q's parameters, a warning explains why, and what is left
        open gets no figure. An item with no skill is warned of too.

        Parameters
        ----------
        X : Survey, DataFrame or array
            The answers, with a row for each person. Gaps are allowed. Columns that Q does not name
            are ignored. A mastery model takes 1 for right and 0 for wrong.
        y : None
            Ignored, as in any scikit-learn estimator that has no outcome.
        sample_weight : array-like, optional
            A weight for each row. Without it, a survey keeps its own weights and their kind.
        weight_kind : {"sampling", "frequency"}, default "sampling"
            Say "frequency" if each weight counts identical rows. The scale of sampling weights does
            not matter.
        progress : callable, optional
            It is called at every step with a few words. Raise an exception in it to cancel.
        quiet : bool, default False
            Leave concerns to `notes_` and `identification()`, with no warning.

        Returns
        -------
        Self
            This model, fitted.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> q = sw.datasets.q_matrix("holzinger_swineford")
        >>> sw.QMatrixModel(q).fit(sw.datasets.load("holzinger_swineford"))
        QMatrixModel(9 items, 3 skills, normal, log-likelihood -3737.7)
        >>> test = sw.simulate_mastery()
        >>> sw.MasteryModel(test.q, "dina").fit(test.responses).converged_
        True
        """
        # A pipeline's classes 0 and 1 are not all positive.
        values = np.asarray(y if sample_weight is None else None)
        if values.dtype.kind in "iuf" and values.size and (values > 0).all():
            message = "y is ignored. If these are weights, pass them as sample_weight=."
            warnings.warn(message, stacklevel=2)
        X = X if isinstance(X, Survey | Responses) else as_frame(X)
        columns = X.columns.tolist() if isinstance(X, pd.DataFrame) else getattr(X, "items", ())
        self.q = beside_columns(as_q_matrix(self.q), columns)
        return self._fit(self._prepare(X, sample_weight, weight_kind), progress, quiet)

    @property
    def estimate_(self) -> EstimateT:
        """For internal use: the fit as plain arrays."""
        return cast(EstimateT, self._fitted.estimate)

    @property
    def responses_(self) -> Responses | None:
        """All the items that were read, or None if the model was saved without people."""
        return self._fitted.prepared

    @property
    def q_(self) -> pd.DataFrame:
        """The Q that was fitted, without items that were set aside."""
        return self.estimate_.q.frame()

    @property
    def log_likelihood_(self) -> float:
        """The log-likelihood of the fitted answers, without the priors."""
        return self.estimate_.summary.log_likelihood

    @property
    def bic_(self) -> float:
        """The Bayesian information criterion, which is lower for the better of two models."""
        return self.estimate_.summary.bic

    def residual_correlations(self) -> pd.DataFrame:
        """Find pairs of items whose correlation the model misses.

        Returns
        -------
        DataFrame
            Items by items: the observed correlation less the one that the model implies.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> scores = sw.datasets.load("holzinger_swineford")
        >>> model = sw.QMatrixModel(sw.datasets.q_matrix("holzinger_swineford")).fit(scores)
        >>> model.residual_correlations().loc[["x7", "x9"], ["x1", "x2", "x3"]].round(2)
        item    x1    x2    x3
        item
        x7   -0.14 -0.19 -0.08
        x9    0.15  0.07  0.15
        """
        return pd.DataFrame(self._fitted.residuals, self._items, self._items, copy=True)

    def save(self, path: PathName, *, include_people: bool = False) -> None:
        """Write the model to a file that `load` opens. By default it holds no one's answers.

        Parameters
        ----------
        path : str or path
            The file to write, such as "model.sirt".
        include_people : bool, default False
            Also store everyone's answers, which refitting needs. Without it, a model of so few
            people that its numbers could give them away is refused.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> test = sw.simulate_mastery()
        >>> sw.MasteryModel(test.q, "dina").fit(test.responses).save("mastery.sirt")
        """
        write_model(self, path, include_people)

    def _prepare(
        self, X: Table | Survey | Responses, weights: ArrayLike | None, kind: WeightKind
    ) -> Responses:
        raise NotImplementedError

    def _fit(self, prepared: Responses, progress: Progress | None, quiet: bool) -> Self:
        raise NotImplementedError

    @property
    def _fitted(self) -> StateT:
        if self._state is None:
            raise NotFittedError("The model has not been fitted: call fit(responses) first.")
        return self._state

    @property
    def _items(self) -> pd.Index:
        return pd.Index(self.estimate_.q.items, name="item")

    @staticmethod
    def _warn_of(findings: Sequence[Finding]) -> None:
        if findings:
            message = " ".join(finding.message for finding in findings)
            warnings.warn(message, IdentificationWarning, stacklevel=4)

    def __repr__(self) -> str:
        q = as_q_matrix(self.q) if self._state is None else self.estimate_.q
        words = [counted(len(q.items), "item"), counted(len(q.skills), "skill"), *self._in_words()]
        if self._state is None or not self.converged_:
            words.append("not converged" if self._state else "not fitted")
        return f"{type(self).__name__}({', '.join(words)})"

    def _rests_on_few(self) -> bool:
        if self._state is None:
            return False
        fit = self.estimate_.summary
        return are_few(fit.n_people / fit.design_effect, weigh_alike=fit.design_effect == 1)

    def __sklearn_is_fitted__(self) -> bool:
        return self._state is not None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    # A notebook shows the model's own line, and not scikit-learn's diagram of the settings.
    _repr_html_ = _repr_mimebundle_ = None
