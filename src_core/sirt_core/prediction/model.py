"""`SupervisedIRT`: the item model with a rule that predicts the outcome."""

from typing import Any, Self

from sklearn.base import ClassifierMixin

from sirt_core.irt import options
from sirt_core.prediction.supervised import OutcomeModel
from sirt_core.survey.inputs import as_survey


class SupervisedIRT(ClassifierMixin, OutcomeModel):  # type: ignore[misc]
    """Item response theory with a two-class outcome.

    Args:
        direct_effects: Let each item depend on the outcome beyond the trait, shrunk toward 0.
        separation: The distance between the classes' mean traits in SDs, or None to estimate it.
        gamma: The precision of the trait on the scale of `item_parameters`. It changes no fit.
        marginals: "exact", or "geometric" for the KS of Eq. 42.

    The other arguments are those of `IRT`.
    """

    def __init__(
        self,
        item_model: options.ItemModels = "auto",
        *,
        direct_effects: bool = True,
        priors: bool = True,
        separation: float | None = None,
        gamma: float = 1.0,
        marginals: str = "exact",
        solver: str = "newton",
        quadrature: str = "grid",
        n_nodes: int | None = None,
        tol: float = options.TOLERANCE,
        max_iter: int = options.MOST_ITERATIONS,
    ) -> None:
        self.item_model = item_model
        self.direct_effects = direct_effects
        self.priors = priors
        self.separation = separation
        self.gamma = gamma
        self.marginals = marginals
        self.solver = solver
        self.quadrature = quadrature
        self.n_nodes = n_nodes
        self.tol = tol
        self.max_iter = max_iter

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fit a `Survey` with an outcome, or people by items and their outcomes."""
        self._fit_classes(as_survey(X, y, sample_weight), self.separation)
        return self
