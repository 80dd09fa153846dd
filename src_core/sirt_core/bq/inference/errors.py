"""Standard errors and modification indices, from one information matrix over all of Q's cells."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from sirt_core.arrays import Floats, Integers, Mask
from sirt_core.bq.data.responses import Responses
from sirt_core.bq.design.factors import Factors
from sirt_core.bq.design.identification import (
    Structure,
    correlation_changes,
    independent_root_cells,
    places_of,
    undetermined,
)
from sirt_core.bq.estimation.fitting import Fit
from sirt_core.bq.estimation.integrators import grid_for_errors
from sirt_core.bq.estimation.parameters import FactorModel, FactorTable, ItemEntries, turns
from sirt_core.bq.inference.score_sample import score_sample
from sirt_core.bq.inference.shared_residuals import shared_correlations
from sirt_core.information import Inverse, invert_information
from sirt_core.irt import VARIANCE_FLOOR

# A skill with a smaller share of its own in the root correlates at 0.999 with the earlier ones.
SMALLEST_PIVOT = 0.05
# An eigenvalue of the unit-diagonal information below this is 0, as far as rounding can tell.
SINGULAR = 1e-8


@dataclass(frozen=True, eq=False)
class Inference:
    """In the units of `FactorModel`. NaN marks what is on a bound or cannot be determined.

    Attributes:
        covariance: (items, parameters, parameters), as in `Items.table`; 0 for fixed cells.
        correlation_errors: (skills, skills).
        modification_indices: (items, skills), for the zeros of Q.
        expected_loadings: (items, skills), for the same.
        undetermined: (items, skills), the loadings that these data leave open.
        undetermined_correlations: (skills, skills), likewise.
        shared_errors: (pairs,), of the correlations of shared residuals.
    """

    covariance: Floats
    correlation_errors: Floats
    modification_indices: Floats
    expected_loadings: Floats
    undetermined: Mask
    undetermined_correlations: Mask
    shared_errors: Floats

    @property
    def errors(self) -> Floats:
        """(items, parameters)."""
        return _root(self.covariance.diagonal(axis1=1, axis2=2))


def on_bounds(model: FactorModel, entries: ItemEntries | None = None) -> Mask:
    """(items, parameters): floored variances, and loadings that are as steep as they may be."""
    entries, table = entries or ItemEntries(model.items, model.items.slopes != 0), model.items.table
    steep = np.isfinite(table) & (np.abs(table) >= np.asarray(entries.parameter.upper))
    # The likelihood is flat in the root of a variance, so a fit ends a little above the floor.
    return np.asarray(steep | (entries.is_variance & (table < 5 * VARIANCE_FLOOR)))


class Estimated:
    """The parameters of a fit that have an error: of the loadings, only those in `cells`.

    Attributes:
        free: Their places in the table's vector.
        slots: By array of the table, each entry's place among them, or -1.
        unknown: What Q, and after `invert` the data too, leave undetermined.
    """

    def __init__(
        self, model: FactorModel, table: FactorTable, cells: Mask, structure: Structure
    ) -> None:
        self.model, self.table, self.unknown, root = model, table, structure, model.root
        self._on_bounds = on_bounds(model, table.entries)
        moving, turning = ~self._on_bounds, np.ones(table.cells["root"].shape, bool)
        moving[:, : len(root)] &= cells
        turning[:, : len(root)] = independent_root_cells(root) & (root.diagonal() >= SMALLEST_PIVOT)
        self.free = places_of(table, moving, turning)
        order = np.full(table.size + 1, -1)
        order[self.free] = np.arange(len(self.free))
        self.slots = table.split(order[table.places])

    def project(self, derivatives: Floats) -> Floats:
        """The chain rule, from the whitened items' parameters to these."""
        return self.table.chain(self.model, derivatives)[..., self.free]

    def invert(self, information: Floats, deficiency: int) -> Inverse:
        """With so many directions that are known to be flat."""
        inverse = invert_information(information, SINGULAR, deficiency)
        if inverse.flat.shape[1] > deficiency:
            found = undetermined(inverse.null, self.free, self.table, self.model.root)
            known = self.unknown
            masks = found.loadings | known.loadings, found.correlations | known.correlations
            self.unknown = Structure(found.deficiency, *masks)
        return inverse

    def among(self, covariance: Floats, cells: tuple[Integers, ...]) -> Floats:
        """(..., n, n) from that of `free`, for (..., n) cells of `Items.table`. 0 if fixed."""
        stretch = np.where(self._on_bounds, np.nan, self.table.stretch(self.model))
        stretch[:, : len(self.model.root)][self.unknown.loadings] = np.nan
        stretch[self.table.split(self.table.tie)["items"] < 0] *= -1
        own = self.slots["items"][cells]
        factors = stretch[cells] * (own >= 0)
        rows, columns = (..., slice(None), None), (..., None, slice(None))
        return np.asarray(covariance[own[rows], own[columns]] * factors[rows] * factors[columns])

    def of_population(self, covariance: Floats) -> tuple[Floats, Floats, Floats]:
        """The covariance of the root's and the means' parameters, and how each moves the
        (skills, skills) correlations and the (skills, groups) means.
        """
        slots, root = self.slots["root"], self.model.root
        moving = slots[slots >= 0]
        by_root, by_means = np.split(1.0 * (slots == moving[:, None, None]), [len(root)], axis=2)
        return covariance[np.ix_(moving, moving)], correlation_changes(root, by_root), by_means


class Information(Estimated):
    """The expected information at a fit, and what follows from it, each part on request.

    Indices use the expected information and errors the observed one, as in lavaan. With discrete
    items the outer product of people's scores stands in for the first, and also for the second
    where no grid is affordable.

    Attributes:
        modification_indices, expected_loadings: As in `Inference`.
    """

    def __init__(
        self, fit: Fit, data: Responses, factors: Factors, structure: Structure, priors: bool
    ) -> None:
        model, cells, rasch = fit.solution.parameters, factors.cells, data.scales.shares_loadings
        # Where a skill has one loading, a cell is no parameter, and so has no index.
        tested = ~cells & (np.arange(cells.shape[1]) < factors.n_skills) & (not rasch)
        table = factors.table(model.items, priors, rasch, also=tested)
        super().__init__(model, table, cells, structure)
        self._data, self._factors, items, free = data, factors, model.whitened, self.free
        self._sample = likelihood, scale = score_sample(fit.likelihood, items, data, len(free))
        prior = table.log_prior(table.expand(table.position(model)))
        information = likelihood.information(items, partial(table.chain, model), False)
        information.flat[:: table.size + 1] += table.collect(prior.precision) / scale
        self._by_items = fit.likelihood.evaluate(items)[1]
        gradient = table.chain(model, self._by_items) + table.collect(prior.gradient)
        # Holding a parameter on its bound may itself remove a null direction.
        deficiency = 0 if likelihood.method == "exact" else structure.deficiency
        self._inverse = self.invert(information[np.ix_(free, free)], deficiency)

        candidates = table.split(table.places)["items"][:, : cells.shape[1]][tested]
        across = information[np.ix_(candidates, free)]
        explained, alone = across @ self._inverse.covariance, information.diagonal()[candidates]
        remaining = alone - (explained * across).sum(axis=1)
        remaining = np.where(remaining > 1e-6 * alone, scale * remaining, np.nan)
        # Neyman's adjustment removes what is left of the free parameters' gradient.
        score = gradient[candidates] - explained @ gradient[free]
        self.modification_indices, self.expected_loadings = np.full((2, *cells.shape), np.nan)
        self.modification_indices[tested] = score**2 / remaining
        self.expected_loadings[tested] = score / remaining

    def inference(self) -> Inference:
        """The indices together with the standard errors."""
        model, covariance, unknown = self.model, self.covariance[0], self.unknown
        among, changes, _ = self.of_population(covariance)
        correlation_errors = _root((np.tensordot(among, changes, 1) * changes).sum(axis=0))
        merged = (np.abs(model.correlations) > 0.998) & ~np.eye(len(model.root), dtype=bool)
        correlation_errors[unknown.correlations | merged] = np.nan
        shared = [
            each[each != 0] @ self.among(covariance, each.nonzero()) @ each[each != 0]
            for each in shared_correlations(model.items, self._factors)[1]
        ]
        indices = self.modification_indices, self.expected_loadings
        masks = unknown.loadings, unknown.correlations
        blocks = self.among(covariance, ())
        return Inference(blocks, correlation_errors, *indices, *masks, _root(np.array(shared)))

    @cached_property
    def covariance(self) -> tuple[Floats, float]:
        """That of `free`, and the effective number of parameters, which weights inflate."""
        (likelihood, scale), items = self._sample, self.model.whitened
        inverse, n_null = self._inverse.covariance, self._inverse.flat.shape[1]
        prior = self.table.prior_information(self.model, self.free)
        is_exact = likelihood.method == "exact"
        if precise := likelihood if is_exact else grid_for_errors(items, self._data):
            gradient = self._by_items if is_exact else precise.evaluate(items)[1]
            observed = precise.observed_information(items, self.project)
            observed += prior - self._hessian_of_product(gradient)
            found = invert_information(observed, SINGULAR, n_null)
            # Where it curves the wrong way, the fit lies on a ridge, and it says nothing of errors.
            if is_exact or found.flat.shape[1] == n_null:
                likelihood, scale, inverse = precise, 1.0, found.covariance
        if not self._data.sampled:
            return inverse / scale, len(inverse) - n_null
        meat = likelihood.score_products(items, self.project, 2)
        inflation = inverse @ (meat + np.diag(prior.diagonal().clip(0)) / scale)
        return inflation @ inverse / scale, float(inflation.trace())

    def _hessian_of_product(self, gradient: Floats) -> Floats:
        """The part of the Hessian that comes from slopes being loadings times the root."""
        root, n_skills = self.model.root, len(self.model.root)
        by_slopes, turning = gradient[:, :n_skills], turns(root)
        own, shared = self.slots["items"][:, :n_skills], self.slots["root"]
        hessian = np.zeros((len(self.free) + 1,) * 2)
        np.add.at(hessian, (own[:, :, None], shared), np.tensordot(by_slopes, turning, (1, 2)))
        hessian += hessian.T
        # The root is bent against the correlations, which counts wherever their gradient is not 0.
        by_root = self.model.items.slopes.T @ by_slopes
        if root.diagonal().min() < SMALLEST_PIVOT:
            # On that edge the root's own curvature holds, with its rows turning on a sphere.
            by_pair = np.diag(np.vecdot(by_root, root))
        else:
            by_pair = np.linalg.solve(root.T, by_root.T)
        free = shared >= 0
        skill, turning = np.nonzero(free)[0], turning[free]
        bent = (by_pair + by_pair.T)[skill[:, None], skill] / 2 * (turning @ turning.T)
        hessian[np.ix_(shared[free], shared[free])] = -bent
        return hessian[:-1, :-1]


def _root(variances: Floats) -> Floats:
    return np.sqrt(np.where(variances >= 0, variances, np.nan))
