"""One scale's fits: the groups apart, linked by anchors, and with each item switched in turn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import chdtrc

from sirt_core.arrays import Floats, Mask
from sirt_core.fairness.groups import Groups
from sirt_core.fairness.linking import Link, find_anchors
from sirt_core.irt import (
    INTERCEPT,
    SLOPE,
    Counts,
    Design,
    Gaussian,
    Graded,
    Parameters,
    Refits,
    Settings,
    evaluate_at,
    even_grid,
    fit,
    inverse_information,
    prepare,
    resolving_spacing,
    starting_values,
)
from sirt_core.survey import ItemName, Question

# In smaller groups, maximum likelihood often runs off to an infinite slope.
PRIORS_BELOW = 150
# In small groups a Wald test can miss an item that differs a great deal. Freeing it costs a second
# round of fits, so the level is stricter than that of the search.
REJECTED = 0.01
# For averages over a group. It is fine enough for the steepest slopes of real items.
_NORMAL = even_grid(0.1, 5)


@dataclass(frozen=True, eq=False)
class ScaleResult:
    """A scale under one choice of anchors. Each item is seen in the fit that leaves it free.

    Attributes:
        points: (items, answers), what each answer scores.
        means, sds: (groups,), of the trait, as the anchors have it.
        mean_errors: (groups,), the means' standard errors.
        naive_means: The means if all items are taken to work alike.
        statistics, df: (items,), the likelihood-ratio tests. A lone anchor has NaN.
        effects, errors: (groups, items), the group's mean points less those that the reference's
            curve would give it, and their standard errors.
        sizes: (groups, items), the mean absolute difference, in SDs of the item's points.
        tables: (groups, items, parameters).
        counts: By item, with `expected` (groups, answers, nodes).
    """

    questions: tuple[Question, ...]
    points: Floats
    anchors: Mask
    means: Floats
    sds: Floats
    mean_errors: Floats
    naive_means: Floats
    statistics: Floats
    df: Floats
    effects: Floats
    errors: Floats
    sizes: Floats
    tables: Floats
    counts: tuple[Counts, ...]
    converged: bool

    @property
    def items(self) -> list[ItemName]:
        return [question.name for question in self.questions]

    @property
    def slopes(self) -> Floats:
        """(items,), the mean over the groups."""
        return np.asarray(self.tables[:, :, 0].mean(axis=0))

    @property
    def keys(self) -> Floats:
        """(items,): -1 where higher answers go with a lower trait, and else 1."""
        return np.where(self.slopes < 0, -1.0, 1.0)

    def probabilities(self, group: int, trait: Floats) -> Floats:
        """(items, answers, points)."""
        return _graded(self.tables[group]).probabilities(trait[:, None])

    def curves(self, group: int, trait: Floats) -> Floats:
        """(items, points): the expected points."""
        return _expected(self.tables[group], self.points, trait)


class Scale:
    """The part of the work that no choice of anchors changes."""

    def __init__(self, groups: Groups, items: Sequence[ItemName]) -> None:
        self._sample = sample = prepare(groups.survey.select(items), groups.rows)
        self.items = [question.name for question in sample.questions]
        counts = sample.counts
        self._points = np.zeros(counts.shape[1:])
        for row, question in zip(self._points, sample.questions, strict=True):
            codes = np.array(question.codes)
            row[: len(codes)] = np.arange(len(codes)) if (codes % 1).any() else codes
        shares = counts.sum(axis=0) / counts.sum(axis=(0, 2))[:, None]
        centered = self._points - np.vecdot(shares, self._points)[:, None]
        self._point_sds = np.sqrt(np.vecdot(shares, centered**2))
        lacks_an_answer = ((counts > 0).sum(axis=2) < sample.n_answers).any()
        self._priors = bool(lacks_an_answer or min(sample.class_sizes) < PRIORS_BELOW)

        design = self._design(np.zeros(len(self.items), bool))
        apart = fit(sample, design, next(starting_values(sample, design)), Settings()).parameters
        self._apart, self._spacing = _tables(apart), resolving_spacing(apart)
        covariances = self._covariances(design, apart)
        self._links = [
            Link(self._apart[[0, group]], [covariances[0], covariances[group]])
            for group in range(1, len(counts))
        ]
        means, sds = np.array([(0, 1), *((link.mean, link.sd) for link in self._links)]).T
        moved = zip(self._apart, means, sds, strict=True)
        linked = [_graded(table).transformed(1 / sd, -mean / sd).table for table, mean, sd in moved]
        rows = _graded(np.concatenate(linked))
        self._linked = Parameters(rows, Gaussian.of(means, sds), apart.versions)

    @cached_property
    def with_found_anchors(self) -> ScaleResult:
        """Wald tests choose the anchors, and those that the likelihood ratio rejects are freed."""
        result = self.test(find_anchors(self._links), lambda: None)
        kept = result.anchors & (chdtrc(result.df, result.statistics) > REJECTED)
        return self.test(kept, lambda: None) if 2 <= kept.sum() < result.anchors.sum() else result

    def test(self, anchors: Mask, step: Callable[[], None]) -> ScaleResult:
        """Tie each free item in turn, and free each anchor. `step` is called before each."""
        solution = self._fit(anchors)
        # A switched item's slopes lie between those that it has here and when fitted apart.
        grid = even_grid(min(self._spacing, resolving_spacing(solution)))
        refits = Refits(self._sample, solution, grid)
        base = refits.fit(self._design(anchors), solution)
        statistics, free, converged = np.full(len(anchors), np.nan), [], base.converged
        for item, is_anchor in enumerate(anchors):
            step()
            switched, other = anchors ^ (np.arange(len(anchors)) == item), base
            if switched.any():
                other = refits.fit(*self._start(switched, base.parameters))
                gain = other.log_likelihood - base.log_likelihood
                statistics[item] = max(2 * (gain if is_anchor else -gain), 0)
            free.append(other if is_anchor else base)
            converged &= other.converged
        tables = np.stack([_tables(each.parameters)[:, j] for j, each in enumerate(free)], axis=1)
        differences = np.array(
            [
                _differences(tables[:, item], self._points[item], each.parameters.population)
                for item, each in enumerate(free)
            ]
        )
        unknown = np.where(np.isnan(statistics), np.nan, 1)
        return ScaleResult(
            questions=self._sample.questions,
            points=self._points,
            anchors=anchors,
            means=base.parameters.means,
            sds=base.parameters.sds,
            mean_errors=np.sqrt([0, *(link.mean_variance(anchors) for link in self._links)]),
            naive_means=self._naive_means,
            statistics=statistics,
            df=self._sample.n_answers * len(self._links) * 1.0,
            effects=(differences @ _NORMAL.weights).T * unknown,
            errors=self._errors(anchors) * unknown,
            sizes=(np.abs(differences) @ _NORMAL.weights).T / self._point_sds * unknown,
            tables=tables,
            counts=tuple(
                replace(each.counts, expected=each.counts.expected[:, item].copy())
                for item, each in enumerate(free)
            ),
            converged=converged,
        )

    @cached_property
    def _naive_means(self) -> Floats:
        return self._fit(np.ones(len(self.items), bool)).means

    def _design(self, anchors: Mask) -> Design:
        n_answers = self._sample.n_answers
        models = ["graded" if count > 2 else "2pl" for count in n_answers]
        free = np.flatnonzero(~anchors).tolist()
        varying = frozenset((item, kind.name) for item in free for kind in (SLOPE, INTERCEPT))
        return Design(n_answers, models, priors=self._priors, varying=varying)

    def _start(self, anchors: Mask, near: Parameters) -> tuple[Design, Parameters]:
        """The design with these anchors, and its parameters that are most like `near`."""
        design, tables, sizes = self._design(anchors), _tables(near), self._sample.class_sizes
        first = np.where(anchors[:, None], np.average(tables, axis=0, weights=sizes), tables[0])
        rows = np.concatenate([first, *tables[1:, ~anchors]])
        return design, Parameters(_graded(rows), near.population, design.versions(len(tables)))

    def _fit(self, anchors: Mask) -> Parameters:
        """Where half of the items are reversed, fits would differ on which way the trait points."""
        found = fit(self._sample, *self._start(anchors, self._linked), Settings()).parameters
        agrees = found.items_in(0).slopes[:, 0] @ self._apart[0, :, 0] > 0
        return found if agrees else found.turned()

    def _covariances(self, design: Design, apart: Parameters) -> list[Floats]:
        """That of each group's parameters, when the groups share none."""
        grid, covariances = even_grid(self._spacing), []
        for group, patterns in enumerate(self._sample.patterns()):
            point = evaluate_at([patterns], design, Parameters(apart.items_in(group)), grid)
            inverse = inverse_information(point, [self._sample.classes[group][0]], lambda *_: None)
            cells = point.objective.table.cells["items"].ravel()
            covariances.append(inverse.matrix[np.ix_(cells, cells)])
        return covariances

    def _errors(self, anchors: Mask) -> Floats:
        """(groups, items), by the delta method."""
        variances = np.zeros((len(self._apart), len(anchors)))
        for group, link in enumerate(self._links, 1):
            expected = _graded(self._apart[0]).transformed(link.sd, link.mean)
            gradients = map(self._gradient, (expected, _graded(self._apart[group])))
            variances[group] = link.effect_variances(anchors, *gradients)
        return np.sqrt(np.where(variances < 0, np.nan, variances))

    def _gradient(self, items: Graded) -> Floats:
        """(items, parameters): of the mean points of standard normal people."""
        curves = items.curves(_NORMAL.nodes[:, None])
        return curves.scores(curves.probabilities * self._points[:, :, None]) @ _NORMAL.weights


def _tables(parameters: Parameters) -> Floats:
    """(groups, items, parameters): slopes, then intercepts."""
    return np.array([parameters.items_in(group).table for group in range(len(parameters.means))])


def _differences(tables: Floats, points: Floats, population: Gaussian) -> Floats:
    """(groups, nodes): a group's curve of one item less the reference's, where its people are."""
    differences = []
    for group in range(len(tables)):
        trait = population.at(_NORMAL.nodes[:, None], group)[:, 0]
        reference, own = _expected(tables[[0, group]], np.array([points, points]), trait)
        differences.append(own - reference)
    return np.array(differences)


def _graded(table: Floats) -> Graded:
    return Graded(table[:, :1], table[:, 1:], np.zeros(len(table)))


def _expected(table: Floats, points: Floats, trait: Floats) -> Floats:
    probabilities = _graded(table).probabilities(trait[:, None])
    return np.asarray(np.einsum("iak,ia->ik", probabilities, points))
