"""What a Q-matrix cannot tell apart when skills are mastered or not. It needs no data."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import maximum_bipartite_matching

from sirt_core.arrays import Mask
from sirt_core.bq import Finding, QLike
from sirt_core.mastery.cases import kinds_of
from sirt_core.mastery.design import Design, ItemModel, Prerequisites
from sirt_core.words import listed


@dataclass(frozen=True, eq=False)
class Structure:
    """Which profiles answer alike, and which skills can be classified.

    Attributes:
        settled: (profiles, skills), whether all profiles that answer as this one does agree on it.
        n_kinds: How many profiles can be told apart.
        withheld: (skills,), those that can be classified for nobody.
        problems: The reasons for that.
    """

    settled: Mask
    n_kinds: int
    withheld: Mask
    problems: tuple[Finding, ...]

    @property
    def deficiency(self) -> int:
        """How many skills are withheld."""
        return int(self.withheld.sum())

    @property
    def is_open(self) -> Mask:
        """(skills,): those that can be classified for some people only."""
        return np.asarray(~self.settled.all(axis=0) & ~self.withheld)


def check_mastery(
    q: QLike, item_model: ItemModel = "gdina", prerequisites: Prerequisites | None = None
) -> list[Finding]:
    """What Q cannot tell apart in a mastery model, in plain words. It needs no data.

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

    Returns
    -------
    list of Finding
        Problems first. Each skill that a problem names is withheld from the results.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> q = {"add": ["a", "b", "c", "d"], "carry": ["d"]}
    >>> sw.check_mastery(q, "dina")[0].skills
    ('carry',)
    """
    design = Design.of(q, item_model, prerequisites)
    return describe(design, structure_of(design))


def mastery_structure(
    q: QLike, item_model: ItemModel = "gdina", prerequisites: Prerequisites | None = None
) -> Structure:
    """The same as `check_mastery`, as arrays.

    Parameters
    ----------
    q, item_model, prerequisites
        As for `MasteryModel`.

    Returns
    -------
    Structure
        `withheld` is True for each skill that cannot be classified, and `deficiency` counts them.

    Examples
    --------
    >>> mastery_structure({"add": ["a", "b", "c", "d"], "carry": ["d"]}, "dina").withheld
    array([False,  True])
    """
    return structure_of(Design.of(q, item_model, prerequisites))


def structure_of(design: Design) -> Structure:
    nodes, kinds = design.nodes, kinds_of(design.states.T)
    masters = np.column_stack([np.bincount(kinds, has) for has in nodes.T])
    settled = ((masters == 0) | (masters == np.bincount(kinds)[:, None]))[kinds]
    is_told = (settled & nodes).any(axis=0) & (settled & ~nodes).any(axis=0)
    problems = _problems(design, is_told, len(masters))
    named = {skill for problem in problems for skill in problem.skills}
    withheld = np.array([skill in named for skill in design.q.skills])
    return Structure(settled, len(masters), withheld, tuple(problems))


def describe(design: Design, structure: Structure) -> list[Finding]:
    """The problems, and then the cautions."""
    q, kept = design.q, ~structure.withheld
    findings = [*structure.problems, *gaps_in_words(design, structure)]
    if few := tuple(compress(q.skills, kept & (q.cells.sum(axis=0) == 2))):
        message = (
            f"Only two items are marked for {listed(few)}. Their guesses and slips can be "
            "estimated only while the skill goes with other skills. A third item makes it safe."
        )
        findings.append(Finding("caution", message, skills=few))
    elif crowded := _crowded(design, kept):
        message = (
            f"There are too few items to give each of {listed(crowded)} two that no other skill "
            "relies on, so quite different values may fit equally well. Add items for these skills."
        )
        findings.append(Finding("caution", message, skills=crowded))
    return findings


def gaps_in_words(design: Design, structure: Structure) -> list[Finding]:
    """The skills that stay open for some people, and the items that have no skill."""
    q, findings = design.q, []
    if skills := tuple(compress(q.skills, structure.is_open)):
        message = (
            f"The items tell only {structure.n_kinds:,} of the {len(design.nodes):,} profiles "
            f"apart, because no item of its own is marked for {listed(skills)}. Such a skill is "
            "withheld from people whose other skills hide it, and its mastery rate is known only "
            "within a range. Add an item that needs that skill alone."
        )
        findings.append(Finding("caution", message, skills=skills))
    if idle := tuple(compress(q.items, q.cells.sum(axis=1) == 0)):
        message = (
            f"No skill is marked for {listed(idle)}. Everyone gets the same chance on such an "
            "item; mark a skill for it, or drop it."
        )
        findings.append(Finding("caution", message, items=idle))
    return findings


def _problems(design: Design, is_told: Mask, n_kinds: int) -> list[Finding]:
    q, counts = design.q, design.q.cells.sum(axis=0)
    # A prerequisite says which of two like columns is which.
    twins = (q.cells.T[:, None] == q.cells.T).all(axis=2) & ~(design.needs | design.needs.T)
    problems: dict[str, Mask] = {}
    for skill, count, alike, told, alone in zip(
        q.skills, counts, twins, is_told, np.eye(len(counts), dtype=bool), strict=True
    ):
        if count == 0:
            problems[f"No item needs {skill}, so it is withheld. Mark at least three."] = alone
        elif count == 1:
            problems[
                f"Only one item needs {skill}, so a slip cannot be told from a lack of the skill, "
                "and it is withheld. Mark at least three."
            ] = alone
        elif alike.sum() > 1:
            problems[
                f"{listed(compress(q.skills, alike))} are marked for exactly the same items, so no "
                "answer says which of them a person lacks, and they are withheld. Merge them, or "
                "give each items of its own."
            ] = alike
        elif not told:
            problems[
                f"No answers can show both who has {skill} and who lacks it, because other skills "
                "always hide it, so it is withheld. Give it an item that needs it alone."
            ] = alone
    unknowns = int(design.item_sizes.sum()) + min(design.population.n_parameters, n_kinds - 1)
    if not problems and unknowns >= 2 ** len(q.items):
        problems[
            f"The model has {unknowns} unknowns, more than the answers to {len(q.items)} items can "
            "determine, so every skill is withheld. Add items, or merge skills."
        ] = counts > 0
    return [
        Finding("problem", message, skills=tuple(compress(q.skills, which)))
        for message, which in problems.items()
    ]


def _crowded(design: Design, kept: Mask) -> tuple[str | int, ...]:
    """The skills that compete for items, if Q cannot give two different items to each."""
    cells = design.q.cells[:, kept]
    wishes = sparse.csr_array(cells.T.repeat(2, axis=0))
    if not kept.any() or (owned := maximum_bipartite_matching(wishes, "column")).min() >= 0:
        return ()
    crowded: Mask = owned.reshape(-1, 2).min(axis=1) < 0
    for _ in crowded:
        is_wanted = (cells @ crowded)[owned] & (owned >= 0)
        crowded |= is_wanted.reshape(-1, 2).any(axis=1)
    return tuple(compress(compress(design.q.skills, kept), crowded))
