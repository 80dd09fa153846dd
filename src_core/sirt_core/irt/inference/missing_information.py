"""The information that is lost because the trait is not seen: the posterior covariance of scores.

It is a sum over the dozen nodes at which a person may be. A long test has a cheaper way. Scores are
smooth in the trait, so each person's are expanded in the polynomials that are orthonormal under
their own posterior. The covariance is then the sum of the coefficients' outer squares, and the
longer the test, the fewer terms count: three or four for hundreds of items.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from sirt_core.arrays import Floats, Mask
from sirt_core.survey.survey import Answers

# What the expansion may leave out, as a share of the complete information. It is far above the
# error of single precision.
TOLERANCE = 3e-6
# A node is left out where its posterior, times the largest squared score or 100, is below this.
NEGLIGIBLE = 1e-7
# Up to this many parameters the sum over nodes is the quicker way: by ten times for nine items.
SHORT_TEST = 180
# A curve that is nearly a step is no polynomial. Past this many terms, the nodes are summed.
MOST_TERMS = 16
# People are expanded in groups of like trait, whose coefficients for every answer fit in the cache.
GROUP_CELLS = 800_000
# Thinner matrix products lose more than the cache gains.
FEWEST_IN_GROUP = 32


class MissingInformation:
    """That of one class. People stand along the last axis of all arrays in here.

    Args:
        scores: (nodes, items, parameters, answers), the gradient of log p.
        prior_scores: (nodes, n), the gradient by the population's parameters, which come last.
        nodes: (nodes,).
        precision: (items * parameters + n,), one over a person's complete information.
    """

    def __init__(
        self, scores: Floats, prior_scores: Floats, nodes: Floats, precision: Floats
    ) -> None:
        self._dtype, self._nodes = scores.dtype, nodes
        self._scores, self._prior_scores = scores, prior_scores.astype(self._dtype)
        self._precision = precision.astype(self._dtype)
        self._places = np.arange(scores.shape[3], dtype=np.int8)[:, None]
        # Under a steep curve, the score of a small guessing is as large as one over it.
        self._negligible = NEGLIGIBLE / max(float(scores.max()), 10.0) ** 2

    def take_from(
        self, information: Floats, answers: Answers, posterior: Floats, weights: Floats
    ) -> Floats:
        """Subtract the scores' covariance in place, and return their (people, size) means.

        `answers` is (items, people) and `posterior` is (nodes, people).
        """
        mean = np.empty((len(weights), len(self._precision)), self._dtype)
        roots = np.sqrt(weights, dtype=self._dtype)
        expanded, summed = [], np.ones(len(weights), bool)
        order = np.argsort(self._nodes @ posterior)
        step = max(FEWEST_IN_GROUP, GROUP_CELLS // self._scores[0].size)
        for group in np.split(order, range(step, len(order), step)):
            terms = self._coefficients(answers.take(group, 1), posterior.take(group, 1))
            mean[group] = next(terms).T
            if mean.shape[1] > SHORT_TEST and (enough := self._enough(terms, roots[group])):
                expanded += enough
                summed[group] = False
        if expanded:
            lost = np.hstack(expanded)
            information -= lost @ lost.T
        if summed.any():
            centers = mean * (roots * summed)[:, None]
            information += centers.T @ centers
            for scores in self._by_node(answers, posterior, weights, summed):
                information -= scores @ scores.T
        return mean

    def _by_node(
        self, answers: Answers, posterior: Floats, weights: Floats, summed: Mask
    ) -> Iterator[Floats]:
        """For each node, the scores of those who may be there, times the root of their weight."""
        likely = (posterior > self._negligible) & summed
        shares = np.sqrt(posterior * weights, dtype=self._dtype)
        for node in np.flatnonzero(likely.any(axis=1)):
            people = likely[node].nonzero()[0]
            roots = shares[node].take(people)
            scores, by_items, by_population = self._columns(len(people))
            chosen = answers.take(people, 1)[:, None] == self._places
            np.matmul(self._scores[node], chosen * roots, out=by_items)
            by_population[:] = self._prior_scores[node, :, None] * roots
            yield scores

    def _enough(self, terms: Iterator[Floats], roots: Floats) -> list[Floats] | None:
        """Columns whose outer squares sum to the covariance, unless that takes too many terms."""
        kept, allowed, before = [], TOLERANCE * float(roots @ roots), 0.0
        for term in islice(terms, MOST_TERMS):
            term *= roots
            kept.append(term)
            size = float(np.vecdot(term, term) @ self._precision)
            # The terms fall off like a geometric series, whose rest is known.
            if size**2 <= allowed * (before - size):
                return kept
            before = size
        return None

    def _coefficients(self, answers: Answers, posterior: Floats) -> Iterator[Floats]:
        """(size, people) for each polynomial in turn."""
        likely = np.flatnonzero(posterior.max(axis=1) > self._negligible)
        window = slice(likely[0], likely[-1] + 1)
        by_node = self._scores[window].reshape(len(posterior[window]), -1).T
        chosen = (answers[:, None] == self._places).astype(self._dtype)
        for weighted in _weighted_polynomials(posterior[window], self._nodes[window, None]):
            # Smaller numbers would give denormal products, which processors are slow on.
            single = weighted.astype(self._dtype) * (np.abs(weighted) > 1e-12)
            term, by_items, by_population = self._columns(answers.shape[1])
            every_answer = (by_node @ single).reshape(*self._scores.shape[1:], -1)
            np.einsum("isap,iap->isp", every_answer, chosen, out=by_items)
            by_population[:] = self._prior_scores[window].T @ single
            yield term

    def _columns(self, n_people: int) -> tuple[Floats, Floats, Floats]:
        """An empty (size, people), and its two parts: by (items, parameters), and the rest."""
        _, n_items, n_own, _ = self._scores.shape
        whole = np.empty((len(self._precision), n_people), self._dtype)
        return whole, whole[: n_items * n_own].reshape(n_items, n_own, -1), whole[n_items * n_own :]


def _weighted_polynomials(posterior: Floats, nodes: Floats) -> Iterator[Floats]:
    """Each person's posterior times their orthonormal polynomials, by rising degree (Lanczos)."""
    yield posterior
    basis = [np.sqrt(posterior)]
    for _ in nodes[1:]:
        vector = basis[-1] * nodes
        for earlier in reversed(basis):
            vector -= np.einsum("np,np->p", earlier, vector) * earlier
        length = np.sqrt(np.einsum("np,np->p", vector, vector))
        basis.append(vector * ((length > 1e-6) / (length + 1e-300)))
        yield basis[0] * basis[-1]
