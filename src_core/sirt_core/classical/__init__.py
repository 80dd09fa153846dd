"""Classical test theory: what sums of answers say, with no model."""

from sirt_core.classical.analysis import ScaleAnalyzer, analyze_scores, item_analysis
from sirt_core.classical.keying import Reverse
from sirt_core.classical.one_factor import omega
from sirt_core.classical.reliability import alpha, completed
from sirt_core.classical.result import TOTAL, ItemAnalysis
from sirt_core.irt import find_keys
from sirt_core.moments import ratio

__all__ = [
    "TOTAL",
    "ItemAnalysis",
    "Reverse",
    "ScaleAnalyzer",
    "alpha",
    "analyze_scores",
    "completed",
    "find_keys",
    "item_analysis",
    "omega",
    "ratio",
]
