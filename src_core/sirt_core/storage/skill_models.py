"""`QMatrixModel` as a record, and back."""

from dataclasses import dataclass
from typing import cast

from sirt_core.bq.fitting import Fit
from sirt_core.bq.likelihood import Likelihood
from sirt_core.bq.model import QMatrixModel
from sirt_core.bq.responses import Responses
from sirt_core.bq.state import LiveState, QMatrixState


@dataclass(frozen=True, eq=False)
class SavedQMatrixModel:
    """`responses` are to the items of Q alone, whatever other columns were read with them."""

    state: QMatrixState
    responses: Responses | None

    def restored(self) -> QMatrixModel:
        model, estimate = QMatrixModel.from_state(self.state), self.state.estimate
        if self.responses is not None:
            # The likelihood serves only to work out the tables, which the file has.
            fit = Fit(estimate.solution, cast(Likelihood, None))
            model._state = LiveState(estimate, self.responses, self.responses, fit)
            vars(model._state).update(vars(self.state))
        return model


def saved_q_matrix_model(model: QMatrixModel, include_people: bool) -> SavedQMatrixModel:
    fitted = model._fitted
    has_rows = include_people and isinstance(fitted, LiveState)
    return SavedQMatrixModel(model.state(), model._live.data if has_rows else None)
