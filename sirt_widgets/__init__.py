"""Jupyter widgets that show which questions of a questionnaire matter for an outcome."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each name is imported when first used, so that a slider never waits for scikit-learn.
_HOMES = {
    "CodebookEditor": "sirt_widgets.codebook.widget",
    "Diagnostics": "sirt_widgets.diagnostics.widget",
    "explore": "sirt_widgets.workbench.widget",
    "EstimationLab": "sirt_widgets.teaching.estimation.widget",
    "Exercises": "sirt_widgets.teaching.exercises.widget",
    "ScoringLab": "sirt_widgets.teaching.scoring.widget",
    "SupervisionLab": "sirt_widgets.teaching.supervision.widget",
    "SweepLab": "sirt_widgets.teaching.sweep.widget",
    "IRT": "sirt_core.irt.model",
    "InformativenessRanking": "sirt_widgets.ranking.widget",
    "NeighborInspector": "sirt_widgets.inspector.widget",
    "ThresholdExplorer": "sirt_widgets.threshold.widget",
    "ItemCurves": "sirt_widgets.curves.widget",
    "SupervisedIRT": "sirt_core.prediction.model",
    "Survey": "sirt_core.survey.survey",
    "simulate": "sirt_core.simulation.questionnaires",
    "simulate_from": "sirt_core.simulation.questionnaires",
    "load": "sirt_core.storage.files",
    "evaluate": "sirt_core.prediction.evaluation",
    "shorten": "sirt_core.prediction.shortening",
    "report": "sirt_widgets.reports.page",
    "export_tables": "sirt_widgets.reports.export",
    "read_survey": "sirt_core.survey.reading",
    "bq_regression": "sirt_core.bq.regression",
    "QMatrixModel": "sirt_core.bq.model",
    "GrowthModel": "sirt_core.tracking.model",
    "TrajectoryViewer": "sirt_widgets.trajectory.widget",
    "simulate_panel": "sirt_core.simulation.panels",
    "simulate_skills": "sirt_core.simulation.skills",
    "QMatrixEditor": "sirt_widgets.q_editor.widget",
    "check_q": "sirt_core.bq.identification",
    "suggest_q": "sirt_core.bq.suggestion",
}
_MODULES = {
    "datasets": "sirt_core.survey.datasets",
}

__all__ = sorted([*_HOMES, *_MODULES])


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(_MODULES[name])
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext sirt_widgets` adds the `%sirt` magic."""
    from sirt_widgets.extension import SirtMagics

    shell.register_magics(SirtMagics)
