"""The middle of a sandwich covariance, for sampling weights and several rows a person."""

import numpy as np

from sirt_core.arrays import Floats, Integers
from sirt_core.survey.survey import Survey


def needs_sandwich(survey: Survey) -> bool:
    repeats = survey.persons is not None and len(np.unique(survey.persons)) < len(survey)
    return survey.weight_kind == "sampling" or repeats


class Sandwich:
    """The outer squares of each person's summed scores, where rows are not independent draws."""

    def __init__(self, survey: Survey, size: int) -> None:
        _, person, n_rows = np.unique(survey.person, return_inverse=True, return_counts=True)
        self.is_needed = needs_sandwich(survey)
        self._weights = survey.case_weights
        if survey.weight_kind == "frequency":
            # A weight of 3 stands for three such people, not for one who counts thrice.
            self._weights = (
                self._weights / np.sqrt(np.bincount(person, self._weights) / n_rows)[person]
            )
        # Only people with several rows have to wait for the rest of them.
        self._place = np.where(n_rows > 1, np.cumsum(n_rows > 1) - 1, -1)[person]
        self._waiting = np.zeros((self._place.max() + 1, size))
        self._total = np.zeros((size, size) if self.is_needed else 0)

    def add(self, rows: Integers, scores: Floats) -> None:
        """Take in the (rows, size) scores of these rows of the survey."""
        if self.is_needed:
            scores = scores * self._weights[rows, None]
            alone = self._place[rows] < 0
            np.add.at(self._waiting, self._place[rows[~alone]], scores[~alone])
            scores = scores[alone]
            self._total += scores.T @ scores

    def meat(self) -> Floats:
        """(size, size)."""
        total: Floats = self._total + self._waiting.T @ self._waiting
        return total
