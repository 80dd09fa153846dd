"""Growth models with known parameters, for the tests of tracking and of its widget."""

import numpy as np
import pandas as pd

import sirt_widgets as sw

SKILLS = ["algebra", "geometry", "proof"]


def known_model(kind="normal", n_skills=2, n_items=12, **changes):
    """Items that are "normal", "binary", "graded" or "mixed"; the last needs two skills."""
    random = np.random.default_rng(1)
    skills, items = SKILLS[:n_skills], [f"q{number}" for number in range(n_items)]
    cells = np.arange(n_items)[:, None] % n_skills == np.arange(n_skills)
    cells[-1, 0] = True
    kinds = np.resize(["normal", "binary", "graded"] if kind == "mixed" else [kind], n_items)
    loadings = cells * random.uniform(0.6, 1.2, cells.shape)
    loadings[kinds != "normal"] *= 1.6
    intercepts = random.normal(0, 0.8, (n_items, 1)) + np.array([0, -1.2, -2.4])
    intercepts[kinds == "graded"] += 1.2
    intercepts[kinds != "graded", 1:] = np.nan
    arguments = {
        "loadings": pd.DataFrame(loadings, items, skills),
        "residual_variances": np.where(kinds == "normal", random.uniform(0.4, 1, n_items), np.nan),
        "intercepts": intercepts,
        "transition": 0.75 * np.eye(n_skills) + 0.15 * np.eye(n_skills, k=-1),
        "drift": 0.05,
        "innovation": 0.15 * np.eye(n_skills) + 0.05,
        "initial_covariance": 0.6 * np.eye(n_skills) + 0.4,
        "action_effects": {"drill": {"algebra": 0.3}, "tutor": 0.2},
    }
    return sw.GrowthModel.from_parameters(**arguments | changes)
