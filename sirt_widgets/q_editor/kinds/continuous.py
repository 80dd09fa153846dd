"""Skills as amounts: `QMatrixModel`."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from itertools import compress
from typing import Any, Self

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.bq import (
    GENERAL,
    MOST_CELLS,
    MOST_SKILLS,
    Cell,
    Finding,
    analyze_structure,
    check_q,
    lavaan_syntax,
    mirt_syntax,
)
from sirt_core.bq.estimators import QMatrixModel
from sirt_core.irt import Progress
from sirt_widgets.q_editor.design import CellValue, Design
from sirt_widgets.q_editor.kinds.base import Fitted
from sirt_widgets.q_editor.material import Material
from sirt_widgets.q_editor.r_data import answer_codes, weights_of

# From this many normal answers on, the cells' evidence is slow enough to show the fit ahead of it.
MANY_ANSWERS = 200_000
_OF_ZEROS = {"statistic": "modification_index", "loading": "expected_loading"}
_OF_ONES = {"statistic": "wald", "loading": "loading", "error": "standard_error"}


class ContinuousFit(Fitted[QMatrixModel]):
    tab, programs = "scales", ("lavaan", "mirt")
    size_name, cell_words = "standardized", "standardized loading"

    @classmethod
    def unfitted(cls, design: Design, material: Material) -> QMatrixModel:
        return QMatrixModel(design.q, **asdict(material.settings) | _options(design))

    @classmethod
    def refuse(cls, design: Design, material: Material) -> None:
        factors = replace(material.settings, **_options(design)).factors(design.q)
        if len(factors.skills) > MOST_SKILLS or factors.cells.size > MOST_CELLS:
            raise ValueError(
                f"There can be at most {MOST_SKILLS} skills and {MOST_CELLS:,} cells, "
                "and a general factor and each shared residual count as a skill."
            )

    @classmethod
    def check(cls, design: Design) -> list[Finding]:
        return check_q(design.q, **_options(design))

    @classmethod
    def deficiency(cls, design: Design) -> int:
        return analyze_structure(design.q, **_options(design)).deficiency

    @classmethod
    def script(
        cls, program: str, design: Design, material: Material, fit: Self | None, model_only: bool
    ) -> tuple[str, list[str]]:
        """With a fit, items keep its models, and set-aside ones stay out."""
        estimate = fit.model.estimate_ if fit else None
        q = estimate.q if estimate else design.q
        ordered = set(compress(q.items, ~estimate.scales.is_normal)) if estimate else set()
        codes, weights = answer_codes(estimate.scales if estimate else None), weights_of(material)
        models = zip(q.items, estimate.scales.models, strict=True) if estimate else ()
        nominal = [item for item, model in models if model == "nominal"]
        options, remarks = _options(design), []
        if program == "lavaan":
            text = lavaan_syntax(q, ordered, model_only, codes, weights, **options)
            if nominal:
                remarks.append("lavaan has no nominal items, and takes their codes for an order.")
            if ordered:
                remarks.append("lavaan fits ordered items by least squares, so its figures differ.")
            if material.has_answers and _has_unseen_pair(material.prepared.select(q.items).values):
                remarks.append("Some items were never answered together, so lavaan may fail.")
        else:
            settings = material.settings
            options |= {"priors": settings.has_priors, "nominal": nominal}
            if fit and design.model.shared_residuals:
                options["opposed"] = fit.model.shared_correlations().query("correlation < 0").index
            text = mirt_syntax(q, model_only, codes, weights, settings.item_model, **options)
            if estimate and len(ordered) < len(q.items):
                remarks.append("The editor treats items as continuous, which mirt cannot do.")
        return text, remarks

    def refit(self, design: Design, progress: Progress | None) -> QMatrixModel:
        return self.model.refit(design.q, progress=progress, **_options(design))

    @property
    def is_slow(self) -> bool:
        estimate = self.model.estimate_
        large = estimate.n_people * len(estimate.q.items) >= MANY_ANSWERS
        return large or not estimate.scales.is_normal.all()

    def evidence(self, design: Design, progress: Progress) -> dict[str, Floats]:
        """For a 0, `loading` and `size` are what a refit is expected to give."""
        model, n_skills = self.model, len(design.grid.skills)
        zeros = model.modification_indices()
        if self.is_slow:
            # Between that slow part and the standard errors, a newer click may take over.
            progress("")
        arrays = self._in_grid(
            design, (zeros, _OF_ZEROS | {"size": "standardized"}), (model.drop_evidence(), _OF_ONES)
        )
        rows, estimate = self._rows(design), model.estimate_
        sizes = model.standardized_loadings_.to_numpy()[:, :n_skills]
        arrays["size"][rows] = np.where(estimate.q.cells, sizes, arrays["size"][rows])
        arrays["size"][design.grid.cells & np.isnan(arrays["error"])] = np.nan
        # A skill that is not identified has an arbitrary scale, as has a loading expected on it.
        arbitrary = ~design.grid.cells & estimate.structure.loadings[:, :n_skills].any(axis=0)
        arrays["loading"][arbitrary] = arrays["size"][arbitrary] = np.nan
        return arrays | {"advised": 1.0 * (arrays["bic_change"] < 0)}

    def advised_cells(self, design: Design, evidence: Mapping[str, Floats]) -> Iterator[Cell]:
        """Those that promise a lower BIC and leave Q no less identified."""
        promises, grid, estimate = evidence["bic_change"], design.grid, self.model.estimate_
        order = np.argsort(promises[promises < 0], kind="stable")
        for row, column in np.argwhere(promises < 0)[order]:
            cell = grid.items[row], grid.skills[column]
            # A 0 that could not be identified has no index, so only a 1 needs the test.
            if grid.cells[row, column]:
                without = analyze_structure(estimate.q.toggled(cell), **_options(design))
                if without.deficiency > estimate.structure.deficiency:
                    continue
            yield cell

    def extras(self, design: Design) -> dict[str, Any]:
        model = self.model
        extras: dict[str, Any] = {"tied": model.estimate_.scales.shares_loadings}
        if design.model.general:
            general = np.full(len(design.grid.items), np.nan)
            known = model.loading_errors_[GENERAL].notna()
            general[self._rows(design)] = model.standardized_loadings_[GENERAL].where(known)
            extras["general"] = general.round(5)
            extras["bifactor"] = model.bifactor_indices().to_dict("records")
        if design.model.shared_residuals:
            extras["shared"] = model.shared_correlations().reset_index().to_dict("records")
        return extras

    def skill_figures(self) -> dict[str, Any]:
        """Correlations that are not determined are left out."""
        model, errors = self.model, self.model.skill_correlation_errors_
        return {
            "skills": errors.index,
            "measure": "Reliability",
            "quality": model.reliability_,
            # Beside a general factor the skills are uncorrelated by definition.
            "correlations": None if model.general else self._correlations(),
            "errors": errors.to_numpy(),
        }

    def quick_figures(self) -> dict[str, float]:
        sampling = self.model.monte_carlo_
        return super().quick_figures() | ({"monte_carlo_error": sampling.error} if sampling else {})

    def notes(self) -> list[str]:
        notes = super().notes()
        if sampling := self.model.monte_carlo_:
            notes.append(
                f"The fit uses {sampling.n_draws} random draws a person, worth "
                f"{sampling.effective_draws:.0f} on average. "
                "A change counts only beyond their noise."
            )
        return notes

    def better_cells(self, design: Design, progress: Progress) -> list[CellValue]:
        if self.model.estimate_.scales.shares_loadings:
            raise ValueError(
                "The search follows each cell's test, and Rasch items have none."
                ' Search with item_model="gpcm".'
            )
        return super().better_cells(design, progress)

    def _correlations(self) -> Floats:
        unknown, n_skills = self.model.estimate_.structure.correlations, len(self.model.q.skills)
        return np.where(unknown[:n_skills, :n_skills], np.nan, self.model.skill_correlations_)


def _has_unseen_pair(values: Floats) -> bool:
    seen = (~np.isnan(values)).astype(np.float32)
    return not (seen.T @ seen).all()


def _options(design: Design) -> dict[str, Any]:
    """The design's assumptions, as keywords of the model and of the functions beside it."""
    return {name: value for name, value in design.model.options().items() if name != "kind"}
