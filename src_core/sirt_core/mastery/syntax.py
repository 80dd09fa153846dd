"""A mastery model as a script for R's CDM package."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from sirt_core.bq import QLike, Weights, answer_guard, for_r, r_script, wrapped
from sirt_core.mastery.design import Design, ItemModel, Population, Prerequisites

_RULES = {"dina": "DINA", "dino": "DINO", "additive": "ACDM", "gdina": "GDINA"}


def cdm_syntax(
    q: QLike,
    item_model: ItemModel = "gdina",
    prerequisites: Prerequisites | None = None,
    population: Population = "auto",
    codes: Collection[float] = (),
    weights: Weights | None = None,
) -> str:
    """An R script that fits the model to a data frame `responses`, or else to answers.csv.

    CDM has no such priors as ours, so its fit is that of `priors=False`.

    Parameters
    ----------
    q : DataFrame, dict or path
        The Q-matrix, which says what each item measures: a table of items by skills with 0 and 1, a
        dict from each skill to its items, or a CSV or Excel file.
    item_model : {"gdina", "dina", "dino", "additive"} or dict, default "gdina"
        A "dina" item needs all of its skills, and a "dino" item any one. Under "additive" each
        skill adds to the log-odds of success, and "gdina" gives each combination a chance of its
        own. A dict sets this by item.
    prerequisites : dict, optional
        By skill, the skills that nobody has it without.
    population : {"auto", "free", "pairwise"}, default "auto"
        "free" gives each profile of skills its own share, and "pairwise" has a term for each skill
        and each pair. "auto" is free unless the profiles are many.
    codes : list of numbers, optional
        If given, the script stops at any other answer.
    weights : Weights, optional
        The column that holds the weights, and their kind.

    Returns
    -------
    str

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> sw.cdm_syntax({"add": ["a", "b", "c", "d"]}, "dina").splitlines()[0]
    'library(CDM)'
    """
    design = Design.of(q, item_model, prerequisites, population, priors=False)
    q = design.q
    models, used = np.array(design.models), q.cells.any(axis=0)
    needs = design.needs[np.ix_(used, used)]
    # CDM refuses an item that has no skill.
    has_skill = q.cells.sum(axis=1) > 0
    kept = q.select([item for item, has in zip(q.items, has_skill, strict=True) if has] or q.items)
    safe, remarks = for_r(kept)
    if not has_skill.all():
        remarks.append("# Items that have no skill are left out, so the log-likelihood differs.")
    rows = [
        f"  {item} = c({', '.join(map(str, row))})"
        for item, row in zip(safe.items, safe.cells.astype(int), strict=True)
    ]
    body = [
        "# Of an item's two answers, the higher is the right one.",
        "answers[] <- lapply(answers, function(given) +(given == max(given, na.rm = TRUE)))",
        "q <- do.call(rbind, list(",
        ",\n".join(rows),
        "))",
        wrapped(f"colnames(q) <- {_vector(safe.skills)}"),
        "profiles <- as.matrix(expand.grid(rep(list(0:1), ncol(q))))",
        "colnames(profiles) <- colnames(q)",
    ]
    for later, earlier in np.argwhere(needs):
        test = f'profiles[, "{safe.skills[later]}"] <= profiles[, "{safe.skills[earlier]}"]'
        body.append(f"profiles <- profiles[{test}, ]")
    rules = [_RULES[model] for model in models[has_skill]]
    options = [
        wrapped(f"rule = {_vector(rules if len(set(rules)) > 1 else rules[:1])}"),
        "skillclasses = profiles",
        f"reduced.skillspace = {'FALSE' if design.is_free else 'TRUE'}",
        *(['linkfct = "logit"', 'method = "ML"'] if "ACDM" in rules else []),
        *(["weights = weights"] if weights else []),
        "conv.crit = 1e-5",
        "dev.crit = 1e-3",
        "fac.oldxsi = 0",
        "increment.factor = 1",
        "progress = FALSE",
    ]
    body += ["fit <- gdina(", "  answers, q,", ",\n".join(f"  {each}" for each in options), ")"]
    body.append("summary(fit)")
    body.append("# CDM uses no priors: compare its figures with those of priors=False.")
    return r_script("CDM", kept, safe, weights, answer_guard(codes) + remarks + body)


def _vector(names: Collection[object]) -> str:
    """These are R's own kind of name, which needs no escaping."""
    quoted = ", ".join(f'"{name}"' for name in names)
    return f"c({quoted})" if len(names) > 1 else quoted
