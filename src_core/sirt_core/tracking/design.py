"""How the columns of actions and background variables become the inputs of growth."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sirt_core.arrays import Floats, Mask
from sirt_core.bq.tables import as_numbers
from sirt_core.tracking.panel import Grid, still_ahead, tidy
from sirt_core.words import listed

Label = str | int | float
NOT_RECORDED = "(not recorded)"
USUAL_REFERENCES = ("control", "none", "no action", "nothing", "placebo", "no", "usual")
MOST_LABELS = 50


@dataclass(frozen=True)
class Background:
    """One input: (a column's number, or whether it holds `level`, less `center`) over `unit`."""

    column: str
    level: Label | None = None
    center: float = 0.0
    unit: float = 1.0

    @property
    def name(self) -> str:
        return self.column if self.level is None else f"{self.column}: {self.level}"

    def read(self, grid: Grid) -> Floats:
        """(waves, people). A gap takes the person's last value before it, or else their first."""
        column = grid.column(self.column)
        if self.level is None:
            numbers = as_numbers(column.to_frame())[:, 0]
        else:
            labels = _labels(column)
            numbers = np.where(pd.isna(labels), np.nan, labels == self.level)
        filled: Floats = _filled(np.append(numbers, np.nan)[grid.rows])
        if (blank := np.isnan(filled[0])).any():
            raise ValueError(
                f"{self.column} is blank at every wave for person {listed(grid.people[blank])}. "
                "Fill it in, or leave those people out."
            )
        return (filled - self.center) / self.unit


@dataclass(frozen=True)
class Design:
    """The inputs are a constant, one indicator for each action, and the background.

    Attributes:
        action: The column of actions, if any.
        actions: The reference, whose effect is 0, comes first.
        lasting: Whether people keep their action through missed waves, like a trial's arm.
        levels: The labels that each background column of words may hold.
        first_wave: None means the lowest of each panel.
        spacing: The difference between the numbers of two successive waves.
    """

    action: str | None = None
    actions: tuple[Label, ...] = ()
    lasting: bool = False
    background: tuple[Background, ...] = ()
    levels: tuple[tuple[str, tuple[Label, ...]], ...] = ()
    first_wave: int | None = None
    spacing: int = 1

    @property
    def columns(self) -> list[str]:
        """The panel's columns that the inputs come from."""
        names = [self.action, *(term.column for term in self.background)]
        return [name for name in dict.fromkeys(names) if name is not None]

    @property
    def names(self) -> list[Label]:
        """Of the inputs after the constant."""
        return [*self.actions, *(term.name for term in self.background)]

    @property
    def action_inputs(self) -> slice:
        return slice(1, 1 + len(self.actions))

    @property
    def background_inputs(self) -> slice:
        return slice(1 + len(self.actions), None)

    def place(self, action: object) -> int:
        """An action's place in `actions`."""
        if tidy(action) not in self.actions:
            known = f"Its actions are {listed(map(repr, self.actions))}." if self.actions else ""
            raise ValueError(f"The model has no action {action!r}. {known}".strip())
        return self.actions.index(tidy(action))

    def inputs(self, grid: Grid) -> Floats:
        """(waves, people, inputs). Those of a wave act on the step to the next."""
        inputs = np.zeros((*grid.rows.shape, 1 + len(self.names)))
        inputs[:, :, 0] = 1
        if self.action is not None:
            taken = _actions_taken(grid, self.action, self.lasting)
            for label in pd.unique(taken[:-1].ravel()):
                if label != NOT_RECORDED:
                    self.place(label)
            inputs[:, :, self.action_inputs] = taken[..., None] == np.array(self.actions, object)
        for column, levels in self.levels:
            if new := [label for label in _distinct(grid.column(column)) if label not in levels]:
                raise ValueError(f"{column} was fitted with {listed(levels)}, not {listed(new)}.")
        for place, term in enumerate(self.background, self.background_inputs.start):
            inputs[:, :, place] = term.read(grid)
        return inputs


def learn_design(
    grid: Grid, answered: Mask, action: str | None, background: Sequence[str], reference: object
) -> Design:
    """The design of a panel that has answers in the (waves, people) cells of `answered`."""
    actions: list[Label] = []
    lasting = False
    if action is not None:
        labels = _distinct(grid.column(action))
        lasting = _is_lasting(grid, action)
        taken = _actions_taken(grid, action, lasting)
        acting = set(taken[:-1].ravel())
        actions = [label for label in labels if label in acting]
        if (taken[still_ahead(answered)] == NOT_RECORDED).any():
            # Beside a single action, a blank can only mean going without it.
            actions.insert(len(actions) if len(actions) > 1 else 0, NOT_RECORDED)
        if len(actions) < 2:
            raise ValueError(f"{action} needs two different actions before the last wave.")
        if reference is None:
            usual = (label for label in actions if str(label).lower() in USUAL_REFERENCES)
            reference = next(usual, actions[0])
        actions.insert(0, actions.pop(Design(action, tuple(actions)).place(reference)))
    elif reference is not None:
        raise ValueError("A reference is one of the actions: name their column with action=.")

    terms, levels = [], []
    for name in background:
        column = grid.column(name)
        numbers = pd.to_numeric(column.astype(object), errors="coerce")
        if column.nunique() < 2:
            raise ValueError(f"{name} is the same for everyone, so it can have no effect.")
        if numbers.count() and not isinstance(column.dtype, pd.CategoricalDtype):
            values = Background(name).read(grid)
            terms.append(Background(name, None, float(values[0].mean()), float(values.std())))
        else:
            levels.append((name, tuple(_distinct(column))))
            for level in levels[-1][1][1:]:
                terms.append(
                    Background(name, level, float(Background(name, level).read(grid)[0].mean()))
                )
    waves = grid.waves
    return Design(
        action, tuple(actions), lasting, tuple(terms), tuple(levels), waves.start, waves.step
    )


def _labels(column: "pd.Series[Any]") -> np.ndarray[Any, Any]:
    """Tidy labels, and None where blank."""
    places, labels = pd.factorize(column)
    tidied = [None if tidy(label) == "" else tidy(label) for label in labels]
    return np.array([*tidied, None], dtype=object)[places]


def _distinct(column: "pd.Series[Any]") -> list[Label]:
    """In the order of a categorical column's categories, or else sorted."""
    ordered = _labels(pd.Series(pd.factorize(column, sort=True)[1]))
    labels = [label for label in dict.fromkeys(ordered) if label is not None]
    if len(labels) > MOST_LABELS:
        raise ValueError(
            f"{column.name} has {len(labels):,} different labels, and the limit is {MOST_LABELS}. "
            "An amount belongs in background=[...], as a column of numbers."
        )
    return labels


def _recorded(grid: Grid, column: str) -> np.ndarray[Any, Any]:
    """(waves, people). A blank between a person's rows is a label; one in their last is None."""
    labels = np.append(_labels(grid.column(column)), np.array([None]))[grid.rows]
    present = grid.rows >= 0
    labels[pd.isna(labels) & present & still_ahead(present)] = NOT_RECORDED
    return labels


def _is_lasting(grid: Grid, column: str) -> bool:
    recorded = _recorded(grid, column)
    places = pd.factorize(recorded.ravel())[0].reshape(recorded.shape)
    return bool(((places < 0) | (places == places.max(axis=0))).all())


def _actions_taken(grid: Grid, column: str, lasting: bool) -> np.ndarray[Any, Any]:
    labels = _recorded(grid, column)
    labels = _filled(labels) if lasting else labels
    return np.where(pd.isna(labels), NOT_RECORDED, labels)


def _filled(cells: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """(waves, people), with each gap filled from the wave before, or else from the first known."""
    known = ~pd.isna(cells)
    source = np.where(known, np.arange(len(cells))[:, None], known.argmax(axis=0))
    return np.take_along_axis(cells, np.maximum.accumulate(source), axis=0)
