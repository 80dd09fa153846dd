"""The three checks of a one-trait model, as the browser gets them."""

from collections.abc import Callable
from typing import Any

from sirt_widgets import findings

CHECKS: dict[str, Callable[[Any], findings.Finding]] = {
    "traits": findings.is_one_trait_enough,
    "misfit": findings.misfitting_items,
    "dependence": findings.dependent_pairs,
}


def drawn_finding(finding: findings.Finding) -> dict[str, str]:
    """`Finding` in js/src/findings/card.ts."""
    return {"level": finding.level, "headline": finding.headline, "text": finding.text}
