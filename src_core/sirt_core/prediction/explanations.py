"""Why a fitted `SupervisedIRT` predicts what it does: points, and the nearest people."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sirt_core.arrays import Integers
from sirt_core.irt.estimators import options
from sirt_core.prediction import arguments
from sirt_core.prediction.neighbors.directory import NOBODY, Matches
from sirt_core.prediction.neighbors.metric import METRICS, Metric
from sirt_core.prediction.predictions import Predictions
from sirt_core.prediction.sheets.sheet import ScoringSheet, scoring_sheet
from sirt_core.survey import (
    Answers,
    NewAnswers,
)

# Far beyond any use: it only turns a slip of the finger into an error.
MOST_POINTS = 1000


class Explanations(Predictions):
    """A person's score by item, the scoring sheet, and their neighbors."""

    @property
    def base_points_(self) -> float:
        """What a person's `points` are added to."""
        return self._predictor().explanation.base

    def answer_points(self) -> pd.Series[float]:
        """What each answer adds to the scorecard's log-odds of the positive outcome.

        Under the likelihood ratio these are the `answer_weights`. Under a neighbor rule they are a
        scorecard fitted on the side. Neither adds up to that rule's score.

        Returns
        -------
        Series
            By item and answer.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> survey = sw.datasets.load("phq9")
        >>> model = sw.SupervisedIRT().fit(survey)
        >>> model.answer_points()["down"].round(2)
        answer
        Not at all                -0.21
        Several days               0.48
        More than half the days    0.97
        Nearly every day           1.26
        Name: points, dtype: float64
        """
        return self._by_answer({"points": self._predictor().explanation.points})["points"]

    def points(self, X: NewAnswers) -> pd.DataFrame:
        """Explain each person's score, item by item.

        Parameters
        ----------
        X : Survey, DataFrame, array, dict or path
            Answers as codes or labels, with a row for each person. A dict holds one person's.
            Columns are matched by name, and gaps are allowed.

        Returns
        -------
        DataFrame
            People by items: the `answer_points` of their answers. With `base_points_` they add up
            to the scorecard's score. A gap gets what the person's other answers predict, and any
            points of its own (see `skipping`).

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> survey = sw.datasets.load("phq9").take(range(600))
        >>> model = sw.SupervisedIRT().fit(survey)
        >>> model.points(dict.fromkeys(survey.items, 2))[["down", "sleep", "tired"]].round(2)
        item  down  sleep  tired
        0     0.37   0.42  -0.11
        """
        answers, index = self.encode(X)
        return pd.DataFrame(self._predictor().explanation.by_item(answers), index, self._index())

    def skipping(self) -> pd.DataFrame:
        """The items for which giving no answer predicts the outcome. Often there are none.

        Only the scorecard uses these points. Under the other rules they are found on the side, if
        the model has its people.

        Returns
        -------
        DataFrame
            By item, the largest effect first: its `text`; the share of the `negative` and of the
            `positive` class that skipped it; the `points`, or log-odds, that skipping adds beyond
            the other answers; and `alone`, which is False if the item only shares in the effect of
            how many items are skipped.
        """
        found = self._predictor().skipping
        columns = {
            "text": [question.text for question in self.questions_],
            "negative": found.shares[0],
            "positive": found.shares[1],
            "points": found.points,
            "alone": found.alone,
        }
        table: pd.DataFrame = pd.DataFrame(columns, self._index()).loc[found.points != 0]
        return table.sort_values("points", key=abs, ascending=False, kind="stable")

    def scoring_sheet(self, most_points: int | None = None) -> ScoringSheet:
        """The scorecard in whole points, for pencil and paper.

        Its cut-off comes as close as it can to `threshold_`. Under the other rules it is a
        scorecard fitted on the side, cut near their sensitivity and specificity.

        Parameters
        ----------
        most_points : int, optional
            The most for any one answer. By default the fewest that lose next to nothing.

        Returns
        -------
        ScoringSheet
            Print it for the points and the instructions. Its `risk` has the chance of the outcome
            at each total, and `cutoff` is the lowest total that is flagged.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> survey = sw.datasets.load("phq9")
        >>> model = sw.SupervisedIRT().fit(survey)
        >>> model.scoring_sheet(most_points=3).points.loc["down", "points"].to_dict()
        {'Not at all': 0, 'Several days': 1, 'More than half the days': 2, 'Nearly every day':
        3, '(no answer)': 0}
        """
        if most_points is not None:
            arguments.whole("most_points", most_points, 1, MOST_POINTS)
        predictor = self._predictor()
        return scoring_sheet(*predictor.on_paper, predictor.rule, self.threshold_, most_points)

    def neighbors(
        self,
        X: NewAnswers,
        k: int = 7,
        *,
        metric: str | None = None,
        exclude: ArrayLike | None = None,
    ) -> pd.DataFrame:
        """Find the training people who answered most like each person.

        A training row, known by its label and answers, skips itself and its person's other rows.

        Parameters
        ----------
        X : Survey, DataFrame, array, dict or path
            Answers as codes or labels, with a row for each person. A dict holds one person's.
            Columns are matched by name, and gaps are allowed.
        k : int, default 7
            How many neighbors to find for each person.
        metric : {"ks", "kl"}, optional
            Which measure of `informativeness` weighs the items in the distance. By default that of
            the rule, or else "ks".
        exclude : array-like, optional
            For each person, the position in `survey_` of their own row, or -1 for none.

        Returns
        -------
        DataFrame
            By person and rank: the `neighbor`'s label, their `row` in `survey_`, the squared
            `distance`, and their `outcome`. `tied` counts all who are at that distance, listed or
            not, and `tied_positive` is the positive class's share of them.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> survey = sw.datasets.load("phq9").take(range(600))
        >>> model = sw.SupervisedIRT().fit(survey)
        >>> model.neighbors(survey.take([5]), k=2)[["neighbor", "outcome", "tied"]]
                     neighbor  outcome  tied
        person rank
        5      1          122        0     1
               2          229        0     1
        """
        matches, index, _, _ = self._matches(X, k, metric, exclude)
        directory = self._predictor().directory
        rows = directory.cases.rows[matches.cases]
        columns = {
            "neighbor": directory.survey.index.to_flat_index()[rows],
            "row": rows,
            "distance": matches.distances.astype(float),
            "outcome": self.classes_[directory.cases.classes[matches.cases]],
            "tied": matches.tied,
            "tied_positive": matches.tied_positive,
        }
        return pd.DataFrame(columns, index)

    def neighbor_distances(
        self,
        X: NewAnswers,
        k: int = 7,
        *,
        metric: str | None = None,
        exclude: ArrayLike | None = None,
    ) -> pd.DataFrame:
        """Split the distance to each of a person's `neighbors` by item.

        Parameters
        ----------
        X : Survey, DataFrame, array, dict or path
            Answers as codes or labels, with a row for each person. A dict holds one person's.
            Columns are matched by name, and gaps are allowed.
        k : int, default 7
            How many neighbors to find for each person.
        metric : {"ks", "kl"}, optional
            Which measure of `informativeness` weighs the items in the distance. By default that of
            the rule, or else "ks".
        exclude : array-like, optional
            For each person, the position in `survey_` of their own row, or -1 for none.

        Returns
        -------
        DataFrame
            By person and rank, with a column for each item: its part of the squared distance.
        """
        matches, index, answers, measure = self._matches(X, k, metric, exclude)
        theirs = self._predictor().directory.cases.answers[matches.cases]
        return pd.DataFrame(measure.by_item(answers[matches.people], theirs), index, self._index())

    def own_rows(self, X: NewAnswers) -> Integers:
        """Tell which of these rows the model was fitted to, by their labels and answers.

        Parameters
        ----------
        X : Survey, DataFrame, array, dict or path
            Answers as codes or labels, with a row for each person. A dict holds one person's.
            Columns are matched by name, and gaps are allowed.

        Returns
        -------
        ndarray
            By person, the position of their row in `survey_`, or -1 if they have none.
        """
        return self._predictor().directory.recognize(*self.encode(X))

    def _matches(
        self, X: Any, k: int, metric: str | None, exclude: ArrayLike | None
    ) -> tuple[Matches, pd.MultiIndex, Answers, Metric]:
        arguments.whole("k", k, 1)
        predictor = self._predictor()
        directory = predictor.directory
        name = options.choice("metric", metric or predictor.own_metric, METRICS)
        measure = predictor.metrics[name]
        answers, labels = self.encode(X)
        own_rows = directory.recognize(answers, labels) if exclude is None else np.ravel(exclude)
        if own_rows.shape != (len(answers),) or own_rows.dtype.kind not in "iu":
            raise ValueError(f"exclude needs a row position for each of {len(answers)} people.")
        if own_rows.min() < NOBODY or own_rows.max() >= len(directory.survey):
            raise ValueError(f"exclude takes positions from -1 to {len(directory.survey) - 1}.")
        matches = directory.search(measure, answers, own_rows, k)
        return matches, matches.index(labels), answers, measure
