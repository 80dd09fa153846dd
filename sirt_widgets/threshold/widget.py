"""Both classes' scores, the ROC curve and the confusion table under one cut-off."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any

import pandas as pd
import traitlets

from sirt_core.arrays import Floats
from sirt_widgets.kit.models import Cutoff, outcome_of, require_fitted
from sirt_widgets.kit.plain import Drawn
from sirt_widgets.kit.widget import Widget
from sirt_widgets.threshold.rates import at_prevalence, confusion, rates

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from sirt_core.prediction import Rule, SupervisedIRT


class ThresholdExplorer(Widget):
    """Drag the cut-off, and see whom the model then finds, misses and flags wrongly.

    Parameters
    ----------
    model : SupervisedIRT
        A fitted model. It is never changed: see `cut_model`.
    **settings
        Any of the attributes below, which can also be read and assigned later.

    Attributes
    ----------
    threshold : float or None
        The cut-off on the scale of `model.rule_scores`. None is the model's own.
    prevalence : float or None
        The share of positive people where the model will be used. None is the sample's.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> model = sw.SupervisedIRT().fit(sw.datasets.load("phq9"))
    >>> explorer = sw.ThresholdExplorer(model, prevalence=0.05)
    >>> explorer.rates()[["sensitivity", "specificity", "positive_predictive_value"]].round(2)
    sensitivity                  0.69
    specificity                  0.73
    positive_predictive_value    0.12
    dtype: float64
    """

    _bundle = "threshold-explorer"

    threshold = Cutoff()
    prevalence = traitlets.Float(None, allow_none=True).tag(sync=True)
    _outcome = Drawn()
    _scores = Drawn()

    def __init__(self, model: SupervisedIRT, **settings: object) -> None:
        self.model = require_fitted(model, "ThresholdExplorer", supervised=True)
        super().__init__(**settings)
        self._outcome = outcome_of(model)
        self._in_background("Scoring people", lambda job: model.rule_, self._show)

    @property
    def cutoff(self) -> float:
        """The cut-off that is shown: scores above it are predicted positive."""
        return float(self.wait()._scores["threshold"] if self.threshold is None else self.threshold)

    def cut_model(self) -> SupervisedIRT:
        """The model to predict by, once the cut-off is chosen.

        Returns
        -------
        SupervisedIRT
            A copy of the fitted model that predicts at this cut-off.
        """
        cutoff, model = self.cutoff, copy.copy(self.model)
        model.set_params(threshold=cutoff)
        return model

    def table(self) -> pd.DataFrame:
        """How many people the cut-off gets right and wrong: the confusion table.

        Returns
        -------
        DataFrame
            True outcomes by predicted ones, for as many people as were scored, at the chosen
            prevalence. The counts need not be whole.
        """
        labels = self._outcome["labels"]
        index, columns = (pd.Index(labels, name=name) for name in ("outcome", "predicted"))
        return pd.DataFrame(self._confusion(), index, columns)

    def rates(self) -> pd.Series[float]:
        """How well the cut-off does, at the chosen prevalence.

        Returns
        -------
        Series
            The `cutoff` and the `prevalence`. `sensitivity` and `specificity` are the shares of
            positive and of negative people who are predicted rightly, and `f_score` is their
            harmonic mean (not F1). `positive_predictive_value` and `negative_predictive_value` say
            how often a flag, or its absence, is right. `predicted_positive` is the share flagged.
        """
        return pd.Series({"cutoff": self.cutoff, **rates(self._confusion())})

    def figure(self) -> Figure:
        """Both classes' scores, and what each cut-off finds against its false alarms (ROC curve).

        Returns
        -------
        matplotlib.figure.Figure
            Save it with `savefig`.
        """
        from sirt_widgets.kit.paper_charts import on_paper
        from sirt_widgets.threshold.figure import threshold_chart

        chart = threshold_chart(self.wait()._rule, self._outcome["labels"], self.rates())
        return on_paper(chart)

    @traitlets.validate("prevalence")
    def _check_prevalence(self, proposal: Any) -> Any:
        if proposal.value is not None and not 0 < proposal.value < 1:
            raise traitlets.TraitError(
                f"prevalence is a share between 0 and 1, such as 0.05, not {proposal.value}."
            )
        return proposal.value

    def _confusion(self) -> Floats:
        scores = self.wait()._rule.distribution
        return at_prevalence(confusion(scores.edges, scores.counts, self.cutoff), self.prevalence)

    def _show(self, rule: Rule) -> None:
        self._rule, scores = rule, rule.distribution
        self._scores = {
            "edges": scores.edges,
            "counts": scores.counts,
            "chances": rule.probability(scores.edges),
            "auc": scores.auc,
            "threshold": self.model.threshold_,
            "rule": rule.title,
            "notes": rule.notes,
        }

    def _picture(self) -> Figure | None:
        return self.figure() if self._is_ready_soon() else None

    def _summary(self) -> str:
        return f"{len(self.model.questions_)} items"

    def _arguments(self) -> dict[str, object]:
        return {"model": self.model}
