"""`CodebookEditor`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import traitlets

from sirt_core.survey import (
    USUAL_ANSWERS,
    Choices,
    ItemName,
    Options,
    Source,
    Survey,
    code_plan,
    plan_coding,
    read_table,
)
from sirt_core.words import counted
from sirt_widgets.codebook.edits import Draft, Plain, shares_order, with_same_answers
from sirt_widgets.codebook.entries import Entry, describe, listed_wording
from sirt_widgets.kit import source as python
from sirt_widgets.kit.origins import made_by
from sirt_widgets.kit.plain import Drawn, plain
from sirt_widgets.kit.widget import Keywords, Option, Widget, action, suggestion

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CODING = [field.name for field in fields(Choices)]
_READING = [field.name for field in fields(Options)]
_PICTURED_ITEMS = 20
# Arguments that may be a Series by column or by answer.
_MAPPINGS = ("wording", "respell", "labels")


class CodebookEditor(Widget):
    """Check and change how a file is coded: each column's role, order, missing codes and key.

    It shows what is left to decide, and opens at the first such column. Take the result from
    `survey`, and the call that repeats it from `read_call`. The source is never changed.

    Parameters
    ----------
    source : str, path, file, DataFrame or Survey
        What `read_survey` takes.
    outcome : str, optional
        The column to predict.
    column : str, optional
        The column to show in detail.
    **arguments
        Any others of `read_survey`, such as `reverse` or `missing`.

    Attributes
    ----------
    choices : dict
        The arguments of `read_survey` that concern coding. Assign a new dict to change them.
    column : str
        The column that is shown in detail.

    Examples
    --------
    >>> import pandas as pd
    >>> import sirt_widgets as sw
    >>> data = pd.DataFrame({"calm": [1, 2, 3, 3], "tense": [3, 2, 1, 2]})
    >>> editor = sw.CodebookEditor(data)
    >>> editor.set_reversed("tense")
    >>> editor.survey.responses
       calm  tense_r
    0   1.0      1.0
    1   2.0      2.0
    2   3.0      3.0
    3   3.0      2.0
    >>> editor.read_call()
    sw.read_survey(data, reverse=['tense'])
    """

    _bundle = "codebook-editor"

    choices = traitlets.Dict()
    column = traitlets.Any().tag(sync=True)
    # These show the values of columns that are set aside.
    _entries = Drawn().tag(people=True)
    _overview = Drawn().tag(people=True)

    def __init__(
        self,
        source: Source | Survey,
        outcome: ItemName | None = None,
        *,
        column: ItemName | None = None,
        **arguments: Option,
    ) -> None:
        for name in arguments.keys() - {*_CODING, *_READING}:
            advice = suggestion(name, [*_CODING, *_READING])
            raise TypeError(f"CodebookEditor has no argument {name!r}.{advice}")
        self._source = source
        self._reading = {name: arguments.pop(name) for name in _READING if name in arguments}
        self._table = read_table(source, Options(**self._reading))
        super().__init__()
        self.choices = ({} if outcome is None else {"outcome": outcome}) | arguments
        if not self._entries:  # Choices that stayed empty may have told no observer.
            self._recode()
        if column is not None:
            self.column = column

    @property
    def survey(self) -> Survey:
        """The survey as it is coded now. It raises what `read_survey` would raise."""
        return self._survey or code_plan(self._plan)

    @property
    def problem(self) -> str:
        """Why there is no `survey` yet, or ""."""
        return str(self._overview["problem"])

    @property
    def needs_decision(self) -> bool:
        """Whether a column is unused until it has an order, or there is a `problem`."""
        return bool(self.problem) or any(entry.flag == "unordered" for entry in self._described)

    def arguments(self) -> Keywords:
        """The choices made so far, of coding and of reading the file.

        Returns
        -------
        dict
            The keywords of `read_survey` that make `survey`.
        """
        return {
            name: self.choices[name] for name in _CODING if name in self.choices
        } | self._reading

    def read_call(self) -> python.Source:
        """The `read_survey` call that makes `survey` again, with no widget.

        Returns
        -------
        str
            Code to paste into a cell or a script.
        """
        return self._call("sw.read_survey")

    def code(self) -> python.Source:
        """Python that makes this editor again as it is now, say after a restart.

        Returns
        -------
        str
            Code to paste into a cell.
        """
        return self._assigned(self._call("sw.CodebookEditor", column=self.column))

    def figure(self) -> Figure:
        """How people answered each item, as stacked bars with any flags.

        Returns
        -------
        matplotlib.figure.Figure
            Save it with `savefig`.
        """
        from sirt_widgets.codebook.figure import draw

        return draw(self._described, len(self._table.index))

    @action
    def set_role(self, column: ItemName, role: str) -> None:
        """Say what a column is for. A column that loses its role to this one is ignored.

        Parameters
        ----------
        column : str
            The column's name.
        role : {"item", "outcome", "weight", "person", "ignored"}
            A question, what is to be predicted, each row's weight, who gave the row, or unused.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> editor = sw.CodebookEditor(sw.datasets.load("lsat7"))
        >>> editor.set_role("item5", "ignored")
        >>> editor.survey.items
        ['item1', 'item2', 'item3', 'item4']
        """
        with self._editing(column) as (draft, entry):
            draft.set_role(entry, role)

    @action
    def set_order(self, column: ItemName, answers: list[Plain], alike: bool = False) -> None:
        """Put a column's answers in order.

        Parameters
        ----------
        column : str
            The column's name.
        answers : list
            Its answers, the lowest first.
        alike : bool, default False
            Do the same in the other items that have these answers, but for any in another order.

        Examples
        --------
        >>> import pandas as pd
        >>> import sirt_widgets as sw
        >>> editor = sw.CodebookEditor(pd.DataFrame({"tea": ["Hot", "Cold", "Warm"] * 5}))
        >>> editor.set_order("tea", ["Cold", "Warm", "Hot"])
        >>> editor.survey.questions[0].labels
        ('Cold', 'Warm', 'Hot')
        """
        with self._editing(column) as (draft, entry):
            draft.set_order(entry, list(answers), alike)

    @action
    def set_missing(
        self, column: ItemName, answer: Plain, missing: bool = True, alike: bool = False
    ) -> None:
        """Take one of a column's values for no answer, as with a code for "don't know".

        Parameters
        ----------
        column : str
            The column's name.
        answer : str or number
            The value, as the file has it.
        missing : bool, default True
            False makes it an answer again.
        alike : bool, default False
            Do the same in the other items that have this column's answers.

        Examples
        --------
        >>> import pandas as pd
        >>> import sirt_widgets as sw
        >>> editor = sw.CodebookEditor(pd.DataFrame({"calm": [1, 2, 3, 4]}))
        >>> editor.set_missing("calm", 4)
        >>> editor.survey.questions[0].codes
        (1, 2, 3)
        """
        with self._editing(column) as (draft, entry):
            draft.set_missing(entry, answer, missing, alike)

    @action
    def set_reversed(self, column: ItemName, turned: bool = True) -> None:
        """Reverse an item, so that its highest answer counts as the lowest.

        Parameters
        ----------
        column : str
            The item's name.
        turned : bool, default True
            False turns it back.
        """
        with self._editing(column) as (draft, entry):
            draft.set_reversed(entry, turned)

    @action
    def set_positive(self, answer: Plain, positive: bool = True) -> None:
        """Count one of the outcome's answers as positive: the result that is to be detected.

        Parameters
        ----------
        answer : str or number
            The answer, as the file has it.
        positive : bool, default True
            False counts it as negative.
        """
        if self._plan.choices.outcome is None:
            raise ValueError("Choose the outcome's column first.")
        with self._editing(self._plan.choices.outcome) as (draft, entry):
            draft.set_positive(entry, answer, positive)

    @contextmanager
    def _editing(self, column: ItemName) -> Iterator[tuple[Draft, Entry]]:
        draft = Draft(self.choices, self._plan, self._described)
        yield draft, self._entry(column)
        self.choices = draft.arguments()

    def _entry(self, column: ItemName) -> Entry:
        name = self._plan.table.find(column, "column").name
        return next(entry for entry in self._described if entry.name == name)

    @traitlets.validate("column")
    def _known_column(self, proposal: Any) -> ItemName:
        return self._entry(proposal.value).name

    @traitlets.validate("choices")
    def _possible_choices(self, proposal: Any) -> Any:
        tables = {name: proposal.value.get(name) for name in _MAPPINGS}
        tables = {name: dict(table) for name, table in tables.items() if table is not None}
        choices = plain(proposal.value | tables)
        for name in choices.keys() - set(_CODING):
            raise ValueError(f"{name!r} is not a choice of coding.{suggestion(name, _CODING)}")
        self._plan = plan_coding(self._table, Choices(**choices))
        return choices

    @traitlets.observe("choices")
    def _recode(self, change: object = None) -> None:
        self._described = entries = describe(self._plan)
        self._survey: Survey | None = None
        try:
            self._survey, problem = code_plan(self._plan), ""
            made_by(self._survey, self.read_call())
        except ValueError as error:
            problem = _in_the_editors_words(entries) or str(error)
        wording, notes = listed_wording(entries), (self._survey or self._plan.table).notes
        with self.hold_sync():
            self._entries = [
                entry.as_dict() | {"listed": wording[entry.name]} | company
                for entry, company in zip(entries, _company(entries), strict=True)
            ]
            self._overview = {
                "rows": len(self._table.index),
                "problem": problem,
                "checks": [note for note in notes if note.startswith("Check")],
                "notes": [note for note in notes if not note.startswith("Check")],
                "call": self.read_call(),
            }
            # At the start, and when a list of ticks is split into a column for each.
            if self.column not in wording:
                self.column = max(entries, key=lambda entry: _urgency(entry, problem)).name

    def _call(self, function: str, **more: object) -> python.Source:
        keywords = {name: python.written(value, name) for name, value in self.arguments().items()}
        keywords |= more
        usual_name = "survey" if isinstance(self._source, Survey) else "data"
        return python.call(function, [repr(python.written(self._source, usual_name))], keywords)

    def _summary(self) -> str:
        items = sum(entry.is_used for entry in self._described)
        return f"{counted(len(self._described), 'column')}, {counted(items, 'item')}"

    def _picture(self) -> Figure:
        from sirt_widgets.codebook.figure import draw

        return draw(self._described, len(self._table.index), _PICTURED_ITEMS)

    def _exported(self, include_people: bool) -> dict[str, Any]:
        """Only coded answers leave. The call may hold a path, and a complaint may quote values."""

        def may_leave(entry: dict[str, Any]) -> bool:
            if entry["role"] == "outcome":
                return self._survey is not None and len(entry["answers"]) <= USUAL_ANSWERS
            return bool(entry["role"] == "item" and entry["flag"] not in ("unordered", "letters"))

        problem = "The coding is not finished." * (self._survey is None)
        return {
            "_entries": [e if may_leave(e) else e | {"answers": []} for e in self._entries],
            "_overview": self._overview | {"problem": problem, "call": ""},
        }


def _company(entries: list[Entry]) -> list[dict[str, int]]:
    """For each entry, how many other items have its answers, and how many of them another order."""
    counts: dict[object, dict[str, int]] = {}
    keys = [(entry.role, entry.has_order, tuple(entry.ranks)) for entry in entries]
    for key, entry in dict(zip(keys, entries, strict=True)).items():
        others = with_same_answers(entry, entries)
        apart = sum(not shares_order(other, entry) for other in others)
        counts[key] = {"alike": len(others), "apart": apart}
    return [counts[key] for key in keys]


def _urgency(entry: Entry, problem: str) -> tuple[bool, ...]:
    """The editor opens where there is something to decide, or else at the first item."""
    is_undecided = entry.role == "outcome" and bool(problem)
    return is_undecided, entry.flag in ("unordered", "nominal"), entry.role == "item"


def _in_the_editors_words(entries: list[Entry]) -> str:
    """What is left to decide, where a click can settle it."""
    for entry in entries:
        if entry.role == "outcome" and len(entry.scale) > 1 and entry.answers[0].code is None:
            return f"Tick the answers of the outcome, {entry.text!r}, that count as positive."
    return ""
