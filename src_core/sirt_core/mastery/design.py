"""From a Q-matrix and the user's settings to the engine's items and population."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self, TypedDict, get_args

import numpy as np
import pandas as pd

from sirt_core.arrays import Integers, Mask
from sirt_core.bq import QLike, QMatrix, SkillName, as_q_matrix
from sirt_core.irt import DIAGNOSTIC_MODELS, DiagnosticItems, Profiles, all_profiles
from sirt_core.survey import ItemName
from sirt_core.words import listed, quoted

# Every person is summed over 2 ** skills profiles.
MOST_SKILLS = 15
# An additive or G-DINA item has 2 ** skills states, and no sample fills more than these.
MOST_SKILLS_OF_AN_ITEM = 8
# The standard errors invert a matrix with a row for each free share.
MOST_FREE_PROFILES = 1024
# "auto" frees this many shares. Beyond 16, a few hundred people are classified better by the
# pairwise structure. Plain maximum likelihood is there to match other programs, and stays free.
FREE_PROFILES = {"priors": 16, "plain": 256}

ItemModel = str | Mapping[ItemName, str]
Population = Literal["auto", "free", "pairwise"]
Prerequisites = Mapping[SkillName, Iterable[SkillName] | SkillName]


class Changes(TypedDict, total=False):
    """The settings that a refit may change."""

    item_model: ItemModel
    priors: bool
    population: Population
    prerequisites: Prerequisites | None


def same_skills(old: QMatrix, new: QMatrix) -> dict[SkillName, SkillName]:
    """Old names -> new. A skill is renamed if an unknown name takes its place and its items."""
    names = {skill: skill for skill in old.skills if skill in new.skills}
    if old.items == new.items:
        columns = zip(old.skills, new.skills, old.cells.T, new.cells.T, strict=False)
        for before, after, one, other in columns:
            if before not in names and after not in old.skills and (one == other).all():
                names[before] = after
    return names


@dataclass(frozen=True)
class Settings:
    """The arguments of `MasteryModel` but Q, checked, and as plain dicts and tuples."""

    item_model: ItemModel = "gdina"
    priors: bool = True
    population: Population = "auto"
    prerequisites: Mapping[SkillName, tuple[SkillName, ...]] | None = None

    @classmethod
    def checked(
        cls,
        item_model: ItemModel = "gdina",
        priors: bool = True,
        population: Population = "auto",
        prerequisites: Prerequisites | None = None,
    ) -> Self:
        by_item = dict(item_model) if isinstance(item_model, Mapping | pd.Series) else None
        for name in [item_model] if by_item is None else by_item.values():
            if name not in DIAGNOSTIC_MODELS:
                raise ValueError(
                    f"item_model must be one of {quoted(DIAGNOSTIC_MODELS)}, or a dict that gives "
                    f"items one of these, not {name!r}."
                )
        if population not in get_args(Population):
            known = quoted(get_args(Population))
            raise ValueError(f"population must be one of {known}, not {population!r}.")
        if priors not in (True, False):
            raise TypeError(f"priors must be True or False, not {priors!r}.")
        if not isinstance(prerequisites, Mapping | None):
            raise TypeError('prerequisites is a dict such as {"division": ["multiplication"]}.')
        needs = {
            skill: (earlier,) if isinstance(earlier, str | int) else tuple(earlier)
            for skill, earlier in (prerequisites or {}).items()
        }
        needs = {skill: earlier for skill, earlier in needs.items() if earlier}
        return cls(
            item_model if by_item is None else by_item, bool(priors), population, needs or None
        )

    def models(self, q: QMatrix) -> tuple[str, ...]:
        """By item. One that a dict does not name is G-DINA, which holds the other three."""
        given = self.item_model
        return tuple(
            given if isinstance(given, str) else given.get(item, "gdina") for item in q.items
        )

    def require_names(self, items: Container[ItemName], skills: Container[SkillName]) -> None:
        """Raise ValueError if an item or a skill is named that is not among these."""
        by_item = () if isinstance(self.item_model, str) else self.item_model
        if unknown := [item for item in by_item if item not in items]:
            raise ValueError(f"item_model names {listed(unknown)}, but Q has no such item.")
        needs = self.prerequisites or {}
        named = dict.fromkeys(name for skill in needs for name in (skill, *needs[skill]))
        if strangers := [skill for skill in named if skill not in skills]:
            raise ValueError(f"prerequisites names {listed(strangers)}, but Q has no such skill.")

    def carried(self, old: QMatrix, new: QMatrix) -> Self:
        """For another Q, in which skills may be renamed or gone."""
        names = same_skills(old, new)
        needs = {
            names[skill]: tuple(names[each] for each in earlier if each in names)
            for skill, earlier in (self.prerequisites or {}).items()
            if skill in names
        }
        return replace(self, prerequisites={k: v for k, v in needs.items() if v} or None)


@dataclass(frozen=True, eq=False)
class Design:
    """A model without its values. Making one refuses a Q that is past the limits."""

    q: QMatrix
    settings: Settings

    @classmethod
    def of(
        cls,
        q: QLike,
        item_model: ItemModel,
        prerequisites: Prerequisites | None,
        population: Population = "auto",
        priors: bool = True,
    ) -> Self:
        """From a user's arguments, which are checked."""
        q = as_q_matrix(q)
        settings = Settings.checked(item_model, priors, population, prerequisites)
        settings.require_names(q.items, q.skills)
        return cls(q, settings)

    def __post_init__(self) -> None:
        if (count := len(self.q.skills)) > MOST_SKILLS:
            raise ValueError(
                f"Q has {count} skills, and a mastery model takes up to {MOST_SKILLS}: each "
                "one doubles the profiles. Merge skills, or fit the parts of the test apart."
            )
        if wide := self.q.names(self.q.cells & self.too_wide(self.q.cells)[:, None])[0]:
            raise ValueError(
                f"An additive or G-DINA item takes up to {MOST_SKILLS_OF_AN_ITEM} skills, and more "
                f'are marked for {listed(wide)}. Mark fewer, or use item_model="dina".'
            )
        if circle := [self.q.skills[k] for k in np.flatnonzero(self.needs.diagonal())]:
            raise ValueError(f"The prerequisites run in a circle through {listed(circle)}.")
        if self.settings.population == "free" and len(self.nodes) > MOST_FREE_PROFILES:
            raise ValueError(
                f"These skills have {len(self.nodes):,} profiles, and up to {MOST_FREE_PROFILES:,} "
                'can have free shares. Use population="pairwise", or state prerequisites.'
            )

    @cached_property
    def models(self) -> tuple[str, ...]:
        return self.settings.models(self.q)

    def differs_only_in_names(self, other: "Design") -> bool:
        """Whether the two give one fit, whatever they call the skills."""
        return (
            (self.q.items, self.models, self.settings.priors, self.is_free)
            == (other.q.items, other.models, other.settings.priors, other.is_free)
            and np.array_equal(self.q.cells, other.q.cells)
            and np.array_equal(self.needs, other.needs)
        )

    def too_wide(self, rows: Mask) -> Mask:
        """(items,): whether each item's model would refuse these (items, skills) cells."""
        has_many_states = np.isin(self.models, ("additive", "gdina"))
        return np.asarray(has_many_states & (rows.sum(axis=1) > MOST_SKILLS_OF_AN_ITEM))

    @cached_property
    def needs(self) -> Mask:
        """(skills, skills): whether the row's skill needs the column's, directly or not."""
        skills = self.q.skills
        needs = np.zeros((len(skills), len(skills)), bool)
        for skill, earlier in (self.settings.prerequisites or {}).items():
            needs[skills.index(skill), [*map(skills.index, earlier)]] = True
        for between in range(len(skills)):
            needs |= needs[:, [between]] & needs[between]
        return needs

    @cached_property
    def nodes(self) -> Mask:
        """(profiles, skills): those that the prerequisites allow."""
        nodes = all_profiles(len(self.q.skills))
        return np.asarray(nodes[~(nodes @ self.needs & ~nodes).any(axis=1)])

    @cached_property
    def items(self) -> DiagnosticItems:
        return DiagnosticItems(self.q.cells, self.models)

    @cached_property
    def population(self) -> Profiles:
        wanted, most = (
            self.settings.population,
            FREE_PROFILES["priors" if self.settings.priors else "plain"],
        )
        return Profiles(
            self.nodes, len(self.nodes) > most if wanted == "auto" else wanted != "free"
        )

    @property
    def is_free(self) -> bool:
        """Whether each profile has a share of its own."""
        return self.population.features is None

    @cached_property
    def states(self) -> Integers:
        """(items, profiles)."""
        return self.items.states(self.nodes)

    @cached_property
    def item_sizes(self) -> Integers:
        """(items,): how many parameters each has."""
        return self.items.sizes(self.states)

    @property
    def n_parameters(self) -> int:
        return int(self.item_sizes.sum()) + self.population.n_parameters
