"""What a fit shows about identification, in plain words."""

import numpy as np

from sirt_core.arrays import Mask
from sirt_core.bq.design.identification import Finding, Level, Structure
from sirt_core.bq.design.q_matrix import QMatrix
from sirt_core.bq.estimation.fitting import Solution
from sirt_core.bq.inference.errors import SMALLEST_PIVOT, Inference, on_bounds
from sirt_core.irt import STEEPEST_SLOPE
from sirt_core.words import counted, listed

# Standard errors above these, on the scale of a correlation, say next to nothing.
WEAK_LOADING, WEAK_CORRELATION = 0.25, 0.2
# Skills that correlate above this share 90% of their variance.
NEARLY_ONE = 0.95
# What AIC asks of two parameters: a comparison can turn on more.
LARGE_SHORTFALL = 2.0


def diagnose(
    q: QMatrix, structure: Structure, solution: Solution, inference: Inference
) -> list[Finding]:
    """Bounds that were reached, and estimates that the data hardly determine."""
    parameters, n_skills = solution.parameters, len(q.skills)
    held = on_bounds(parameters)
    findings = []
    if not solution.converged:
        message = "The fit stopped before it converged. The likelihood is very flat near here."
        findings.append(Finding("problem", message))
    if (sampling := solution.monte_carlo) and sampling.shortfall > LARGE_SHORTFALL:
        message = (
            f"With {sampling.n_draws} draws a person, the log-likelihood may lie about "
            f"{sampling.shortfall:.0f} below its maximum. To come closer, give QMatrixModel or "
            f"QMatrixEditor more draws, such as n_draws={4 * sampling.n_draws}."
        )
        findings.append(Finding("caution", message))
    if floored := q.names(held[:, n_skills:])[0]:
        message = (
            f"The residual variance of {listed(floored)} reached 0 and is held at a floor. "
            "Usually a skill has too few items, or two items are near copies."
        )
        findings.append(Finding("problem", message, items=floored))

    weak = inference.errors[:, :n_skills] / parameters.item_spreads[:, None] > WEAK_LOADING
    by_cells: list[tuple[Level, Mask, str]] = [
        (
            "problem",
            held[:, :n_skills],
            f"grow without end, and are held at {STEEPEST_SLOPE:g}",
        ),
        ("problem", inference.undetermined & ~structure.loadings, "are left open by these data"),
        ("caution", weak, "are weakly identified: their standard errors are very large"),
    ]
    for level, cells, words in by_cells:
        if cells.any():
            pairs = [f"{q.items[row]} on {q.skills[column]}" for row, column in np.argwhere(cells)]
            message = f"These loadings {words}: {listed(pairs)}."
            findings.append(Finding(level, message, *q.names(cells)))
    return findings + _correlation_findings(q, structure, solution, inference)


def _correlation_findings(
    q: QMatrix, structure: Structure, solution: Solution, inference: Inference
) -> list[Finding]:
    correlations = solution.parameters.correlations
    alike = np.triu(np.abs(correlations) > NEARLY_ONE, 1) & ~structure.correlations
    findings = []
    for first, second in np.argwhere(alike):
        pair = (q.skills[first], q.skills[second])
        message = (
            f"{listed(pair)} correlate at {correlations[first, second]:.2f}: the data hardly "
            "tell them apart. Consider merging them."
        )
        findings.append(Finding("caution", message, skills=pair))
    if solution.parameters.root.diagonal().min() < SMALLEST_PIVOT:
        sizes = np.linalg.eigvalsh(correlations)
        dimensions = min(int((sizes > 0.01).sum()), len(sizes) - 1)
        message = (
            f"The skills' correlations are at their limit: the data support only "
            f"{counted(dimensions, 'separate skill')} of these {len(sizes)}."
        )
        findings.append(Finding("problem", message))
    by_cells: list[tuple[Level, Mask, str]] = [
        (
            "problem",
            inference.undetermined_correlations & ~structure.correlations,
            "left open by these data",
        ),
        ("caution", inference.correlation_errors > WEAK_CORRELATION, "weakly identified"),
    ]
    for level, cells, words in by_cells:
        if cells.any():
            pairs = [f"{q.skills[a]} with {q.skills[b]}" for a, b in np.argwhere(np.triu(cells))]
            message = f"These correlations are {words}: {listed(pairs)}."
            findings.append(Finding(level, message, skills=q.names(cells)[1]))
    return findings
