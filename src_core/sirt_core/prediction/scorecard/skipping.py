"""Points for "no answer" itself, where skipping predicts the outcome."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri

from sirt_core.arrays import Floats, Mask
from sirt_core.prediction.cases.cases import Cases
from sirt_core.prediction.scorecard import logistic
from sirt_core.survey import MISSING, Answers

# The chance that a survey whose gaps are random gets any points for them.
FALSE_ALARMS = 0.05
# Each term costs a small regression. The count of skips takes up what the first few leave.
MOST_TERMS = 12
# Of those who skip anything, this share skip no more than is usual.
USUAL_SHARE = 0.95
# A test on the first regression's residuals differs little from the true one, which costs another
# regression. That is spared where no statistic reaches this share of the critical value.
NEARLY = 0.75


class Skips:
    """The gaps in some answers, row by row.

    Attributes:
        rows, counts: (skippers,), the position of each who skipped anything, and how many items.
        people, items: (skips,), each one's place among the skippers, and its item.
    """

    def __init__(self, answers: Answers) -> None:
        self._n_items = answers.shape[1]
        rows, self.items = np.divmod(np.flatnonzero(answers == MISSING), self._n_items)
        counts = np.bincount(rows)
        self.rows = np.flatnonzero(counts > 0)
        self.counts = counts[self.rows]
        self.people = np.arange(len(self.rows)).repeat(self.counts)

    def marks(self) -> Floats:
        """(skippers, items), 1 or 0."""
        marks = np.zeros((len(self.rows), self._n_items))
        marks[self.people, self.items] = 1
        return marks

    def sums(self, table: Floats) -> Floats:
        """(n, skippers): an (n, items) table, summed over the items that each skipped."""
        if len(self.items) * len(table) > len(self.rows) * self._n_items:
            return table @ self.marks().T
        return np.array([np.bincount(self.people, row[self.items]) for row in table], float)

    def worth(self, usual: int) -> Floats:
        """(skips,): 1, or less where a person has more than the `usual` number."""
        return np.asarray(usual / np.maximum(self.counts, usual)).repeat(self.counts)


@dataclass(frozen=True, eq=False)
class Skipping:
    """What a gap adds to the log-odds, beyond the answer that it is expected to hide.

    Attributes:
        points: (items,).
        alone: (items,): where skipping that very item predicts, and not just how many are skipped.
        usual: Someone who skips more items than this gets only as many items' worth of points.
            The data say nothing of them, and their skips single out no item.
        shares: (2, items), of each class that skipped the item, among those who answered anything.
    """

    points: Floats
    alone: Mask
    usual: int
    shares: Floats

    @classmethod
    def none(cls, n_items: int) -> Self:
        return cls(np.zeros(n_items), np.zeros(n_items, bool), n_items, np.zeros((2, n_items)))


class Skippers:
    """Those of the cases who skipped anything, and whether that predicts the outcome.

    Attributes:
        usual: How many items they skip at most, but for a few.
    """

    def __init__(self, cases: Cases, weights: Floats) -> None:
        self._cases, self._weights, self._skips = cases, weights, (skips := Skips(cases.answers))
        self._people, self._items = skips.rows[skips.people], skips.items
        people = np.bincount(skips.counts, weights[skips.rows], 2)[1:]
        self.usual = 1 + int(np.argmax(people.cumsum() >= USUAL_SHARE * people.sum()))
        self._worth = skips.worth(self.usual)
        n_skipped = np.count_nonzero(np.bincount(self._items, weights[self._people]))
        self._critical = float(ndtri(FALSE_ALARMS / 2 / (n_skipped + 1)) ** 2)

    @property
    def shares(self) -> Floats:
        """(2, items): the share of each class that skipped each item."""
        classes, n_items = self._cases.classes.astype(np.intp), len(self._cases.questions)
        cells = classes[self._people] * n_items + self._items
        skipped = np.bincount(cells, self._weights[self._people], 2 * n_items).reshape(2, -1)
        return np.asarray(skipped / (np.bincount(classes, self._weights, 2)[:, None] + 1e-300))

    def may_tell(self, fit: logistic.Logistic) -> bool:
        """Whether `telling` may find a term, by the residuals of the regression on the answers."""
        return bool(self._score_tests(fit).max() > NEARLY * self._critical)

    def telling(self, scores: Floats) -> Floats:
        """(items, terms): the sums of skips that predict the outcome beyond the (rows,) `scores`.

        A term is one item's skip, or the count of all. They enter one by one, by score tests with
        Bonferroni's correction.
        """
        cases, weights, n_items = self._cases, self._weights, len(self._cases.questions)
        candidates = np.column_stack([np.eye(n_items), np.ones(n_items)])
        features = [np.ones(len(cases)), scores - np.average(scores, weights=weights)]
        chosen: list[int] = []
        while len(chosen) < MOST_TERMS:
            statistics = self._score_tests(
                logistic.fit_free(np.array(features).T, cases.classes, weights)
            )
            statistics[chosen] = 0
            # Where the count is one item's skip over again, the item comes first.
            best = int(statistics.round(6).argmax())
            if statistics[best] < self._critical:
                break
            chosen.append(best)
            parts = self._worth * candidates[self._items, best]
            features.append(np.bincount(self._people, parts, len(cases)).astype(float))
        return candidates[:, chosen]

    def _score_tests(self, fit: logistic.Logistic) -> Floats:
        """(items + 1,): a chi-square for each item's skip, and last for their count.

        The variance is the larger of the expected and the observed. With the first alone one
        skipper who has a rare outcome would pass, and with the second a dozen who have the common
        one.
        """
        cases, skips, n_items = self._cases, self._skips, len(self._cases.questions)
        working = fit.working_weights
        by_row = np.array([fit.residuals, working, working * self._weights, fit.residuals**2])
        # Each gap is an entry of its item's term, and each skipper one of the count.
        terms = np.append(self._items, np.full(len(skips.rows), n_items))
        values = np.append(self._worth, np.minimum(skips.counts, self.usual))
        entries = by_row.take(np.append(self._people, skips.rows), axis=1) * values
        sums = np.array([np.bincount(terms, row) for row in entries])
        squares = np.array([np.bincount(terms, row * values) for row in entries[2:]])
        totals = by_row.sum(axis=1, keepdims=True)
        means = sums[1] / totals[1]
        variances = (squares - 2 * means * sums[2:] + means**2 * totals[2:]).max(axis=0)
        rows_a_group = len(cases) / len(cases.starts)
        return np.asarray((sums[0] - means * totals[0]) ** 2 / (variances * rows_a_group + 1e-9))
