"""What a fitted one-trait model tells along the trait: curves, information and people's scores."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sirt_core.arrays import Floats
from sirt_core.irt.estimators.groups import group_values, known_classes
from sirt_core.irt.estimators.results import ItemResults
from sirt_core.irt.inference.sum_scores import Reversed, SumModel
from sirt_core.survey import ColumnOrValues, NewAnswers, PerPerson
from sirt_core.survey.question import ItemName
from sirt_core.survey.survey import Answers

# Where all but 1 in 15,000 people lie, in steps fine enough to draw.
TRAIT_AXIS = np.linspace(-4, 4, 81)
# Given parameters are taken to rest on so many people that every slope's sign holds.
PUBLISHED_PEOPLE = 1e9


class TraitScores(ItemResults):
    """The curves and scores of an `ItemModel`."""

    def score_table(
        self,
        items: Iterable[ItemName] | None = None,
        *,
        reverse: Reversed = "auto",
        group: Hashable = None,
    ) -> pd.DataFrame:
        """What each sum of the answers' codes says, for someone who answered every item.

        Parameters
        ----------
        items : list, optional
            A short form, whose sum is then also turned into that of all items.
        reverse : "auto" or list, default "auto"
            The reverse-keyed items, which are turned round before they are added. "auto" finds
            those that run against the rest. The table names them in its corner and in
            `attrs["reversed"]`.
        group : label, optional
            One of the fitted groups, or an answer to the outcome. By default everyone.

        Returns
        -------
        DataFrame
            By `sum`: the mean `trait` of those who have it, with its `standard_error`; the same as
            `t_score` (mean 50, SD 10, rising with the sum) and `t_score_error`; and the sum's
            `percentile` and `share` under the model. With `items`, also the expected `long_sum`
            and its `long_sum_error`.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> model = sw.IRT().fit(sw.datasets.load("lsat7"))
        >>> model.score_table().loc[3:, ["trait", "t_score", "percentile"]].round(1)
             trait  t_score  percentile
        sum
        3     -0.4     45.9        26.8
        4      0.2     51.5        53.2
        5      0.7     57.3        84.6
        """
        scorer, labels = self.scorer(), self._class_labels()
        if group is not None and group not in labels:
            raise ValueError(f"group must be one of {list(labels)}, not {group!r}.")
        everyone = self.class_shares_[:, None] * scorer.priors
        mean = everyone.sum(axis=0) @ scorer.trait
        norm = mean, np.sqrt(everyone.sum(axis=0) @ (scorer.trait - mean) ** 2)
        chosen = slice(None) if group is None else [labels.index(group)]
        model = SumModel(
            self.questions_,
            np.concatenate(scorer.probabilities[chosen], axis=2),
            everyone[chosen].ravel() / everyone[chosen].sum(),
            np.tile(scorer.trait, len(everyone[chosen])),
            self.n_people_ / self.design_effect_ or PUBLISHED_PEOPLE,
            # Given parameters bring the norms of those who were calibrated with them.
            (0.0, 1.0) if self.design_.fixed else norm,
        )
        return model.table(items, reverse, self.set_aside_)

    def curves(self, trait: ArrayLike, outcome: int | None = None) -> Floats:
        """The probability of each answer to each item, along the trait.

        Parameters
        ----------
        trait : float or array-like
            The values of the trait.
        outcome : int, optional
            1 for the positive class of an outcome and 0 for the other, or a group's position. By
            default everyone at that trait counts.

        Returns
        -------
        ndarray
            Of shape (fitted items, answers, trait values), with the lowest answer first.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> model = sw.IRT().fit(sw.datasets.load("lsat7"))
        >>> model.curves([-2, 0, 2])[0, 1].round(2)  # the first item's chance of being right
        array([0.47, 0.86, 0.98])
        """
        trait = np.atleast_1d(np.asarray(trait, float))
        parameters = self.parameters_
        shares = self._class_shares_at(trait, outcome)
        curves: Floats = np.zeros(())
        for y, share in enumerate(shares):
            curves = curves + share * parameters.probabilities(trait, y)
        return curves

    def item_information(self, trait: ArrayLike = TRAIT_AXIS) -> pd.DataFrame:
        """How much each item tells about people at each value of the trait.

        Parameters
        ----------
        trait : float or array-like, optional
            The values of the trait. By default they run from -4 to 4 in steps of 0.1.

        Returns
        -------
        DataFrame
            Trait values by fitted items: the Fisher information of one answer. The higher it is,
            the more precisely the item measures there.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> model = sw.IRT().fit(sw.datasets.load("lsat7"))
        >>> model.item_information([-2, 0, 2]).round(2)
        item   item1  item2  item3  item4  item5
        trait
        -2.0    0.24   0.19   0.40   0.11   0.13
         0.0    0.11   0.25   0.35   0.14   0.06
         2.0    0.02   0.05   0.02   0.06   0.02
        """
        trait = np.atleast_1d(np.asarray(trait, float))
        parameters = self.parameters_
        information = sum(
            share * parameters.information(trait, y)
            for y, share in enumerate(self._class_shares_at(trait, None))
        )
        return pd.DataFrame(np.transpose(information), pd.Index(trait, name="trait"), self._index())

    def test_information(self, trait: ArrayLike = TRAIT_AXIS) -> pd.Series[float]:
        """How much all items together tell about people at each value of the trait.

        Parameters
        ----------
        trait : float or array-like, optional
            The values of the trait. By default they run from -4 to 4 in steps of 0.1.

        Returns
        -------
        Series
            By trait value, the items' summed information. One over its square root is about the
            standard error of a score there.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> model = sw.IRT().fit(sw.datasets.load("lsat7"))
        >>> model.test_information([-2, 0, 2]).round(2).tolist()
        [1.08, 0.91, 0.17]
        """
        return self.item_information(trait).sum(axis=1).rename("information")

    def reliability(self) -> float:
        """The marginal reliability: about the share of the trait's variance that scores capture.

        Returns
        -------
        float
            The mean of I / (I + 1 / variance) over the people's traits, where I is the test
            information.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> round(sw.IRT().fit(sw.datasets.load("phq9")).reliability(), 2)
        0.72
        """
        scorer = self.scorer()
        population = self.class_shares_ @ scorer.priors
        variance = population @ (scorer.trait - population @ scorer.trait) ** 2
        information = self.test_information(scorer.trait).to_numpy()
        return float(population @ (information / (information + 1 / variance)))

    def trait_scores(
        self, X: NewAnswers, y: PerPerson | None = None, *, group: ColumnOrValues = None
    ) -> pd.DataFrame:
        """Score people on the trait.

        Parameters
        ----------
        X : Survey, DataFrame, array, dict or path
            Answers as codes or labels, with a row for each person. A dict holds one person's.
            Columns are matched by name, and gaps are allowed.
        y : array-like, optional
            For a `SupervisedIRT`, each person's outcome, if it should count as evidence. A survey's
            own outcome is not used.
        group : str or array-like, optional
            For a model that was fitted with groups, each person's group or the column that holds
            it. Without it, their group is taken as unknown.

        Returns
        -------
        DataFrame
            By person: the `trait` that is expected given their answers (the posterior mean, or EAP
            score), and its `standard_error`. Someone with no answers gets the mean.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> survey = sw.datasets.load("phq9")
        >>> sw.IRT().fit(survey).trait_scores(survey).tail(3).round(2)
              trait  standard_error
        5052   0.56            0.33
        5053  -0.94            0.67
        5054   1.13            0.26
        """
        answers, index = self.encode(X)
        mean, sd = self.scorer().moments(answers, self._known(y, group, X, index))
        return pd.DataFrame({"trait": mean, "standard_error": sd}, index)

    def posterior(
        self, X: NewAnswers, y: PerPerson | None = None, *, group: ColumnOrValues = None
    ) -> pd.DataFrame:
        """How likely each value of the trait is for each person, given their answers.

        Parameters
        ----------
        X : Survey, DataFrame, array, dict or path
            Answers as codes or labels, with a row for each person. A dict holds one person's.
            Columns are matched by name, and gaps are allowed.
        y : array-like, optional
            For a `SupervisedIRT`, each person's outcome, if it should count as evidence. A survey's
            own outcome is not used.
        group : str or array-like, optional
            For a model that was fitted with groups, each person's group or the column that holds
            it. Without it, their group is taken as unknown.

        Returns
        -------
        DataFrame
            People by evenly spaced trait values: probabilities that sum to 1 along each row.
        """
        answers, index = self.encode(X)
        scorer = self.scorer()
        posterior = scorer.posterior(answers, self._known(y, group, X, index))
        return pd.DataFrame(posterior, index, pd.Index(scorer.trait, name="trait"))

    def _known(self, y: Any, group: Any, X: Any, index: pd.Index) -> Answers | None:
        """Each row's class, as far as the caller gave it."""
        classes = self._classes(y, X, len(index))
        if group is None:
            return classes
        if not self.groups_:
            raise ValueError("This model has no groups, so it takes no group.")
        return known_classes(group_values(group, X, index), self.groups_, "group")

    def _classes(self, y: Any, X: Any, n_people: int) -> Answers | None:
        if y is not None:
            raise ValueError("This model has no outcome, so it takes no y.")
        return None

    def _class_shares_at(self, trait: Floats, outcome: int | None) -> Floats:
        """(classes, points): who the people at each trait value are."""
        classes = np.arange(len(self.class_shares_))[:, None]
        if outcome is not None:
            if outcome not in classes:
                raise ValueError(f"outcome must be None or one of {classes.ravel().tolist()}.")
            return np.asarray(classes == outcome, float)
        logs = self.parameters_.population.log_density(trait[:, None])
        logs += np.log(self.class_shares_)[:, None]
        shares: Floats = np.exp(logs - np.logaddexp.reduce(logs, axis=0))
        return shares
