"""`ExamReview`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, overload

import pandas as pd
import traitlets

from sirt_core.classical import ItemAnalysis, item_analysis
from sirt_core.exams import SCORINGS, as_exam, review_exam
from sirt_core.spreadsheet import csv_text
from sirt_core.storage import PathName, replacing
from sirt_core.survey import OTHER, ItemName, Source, Survey, as_list, option_of
from sirt_core.words import counted, quoted
from sirt_widgets.exam import drawn, words
from sirt_widgets.exam.grade_list import grade_list, has_names
from sirt_widgets.kit import source as python
from sirt_widgets.kit.plain import Drawn
from sirt_widgets.kit.selection import ItemNames, SelectingWidget
from sirt_widgets.kit.widget import action, suggestion

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Key = dict[ItemName, list[str]]
Edits = tuple[Key, list[ItemName]]


class ExamReview(SelectingWidget):
    """What needs attention in an exam; rekey or drop a question, and see whose grade changes.

    Parameters
    ----------
    survey : Survey, DataFrame, str or path
        From `read_survey(..., key=...)`, or a file or table with a key row or with marks. It is
        never changed: see `marked_survey`.
    **settings
        Any of the attributes below, which can also be read and assigned later.

    Attributes
    ----------
    key : dict
        The accepted options of each question whose key is changed, as in `{"q4": ["A", "C"]}`.
    dropped : list of str
        The questions that count for no one.
    pass_mark : float, default 50
        The lowest percentage that passes.
    scoring : {"correct", "points"}, default "correct"
        Count each question as 1, or as what its file says it is worth.
    selection : list of str
        Names of questions. The last is the one that is shown.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> review = sw.ExamReview(sw.simulate_exam(flaws=True, seed=1), pass_mark=60)
    >>> review.flags()[["item", "headline"]]
      item                                       headline
    0   q4                    The key is likely A, not B.
    1   q9                   B may be right as well as C.
    2  q14  It tells nothing about who knows the subject.
    >>> review.rekey("q4", "A")
    >>> review.changes().to_dict()
    {'up': 136, 'down': 35, 'now_pass': 13, 'now_fail': 2}
    """

    _bundle = "exam-review"

    key: Any = traitlets.Dict().tag(sync=True)
    dropped = ItemNames()
    pass_mark = traitlets.Float(50, min=0, max=100).tag(sync=True)
    scoring = traitlets.Enum(SCORINGS, "correct").tag(sync=True)
    _items = Drawn()
    _flags = Drawn()
    _grades = Drawn()
    _overview = Drawn()
    _history = Drawn()
    _download = Drawn().tag(people=True)

    def __init__(self, survey: Survey | Source, **settings: object) -> None:
        self._source, self.survey = survey, as_exam(survey)
        self._undone: list[Edits] = []
        self._done: list[Edits] = []
        self._n_downloads = 0
        super().__init__(**settings)
        self._done = [({}, [])] * bool(self.key or self.dropped) + [(self.key, self.dropped)]
        self._regrade()
        self.observe(self._on_edit, ["key", "dropped"])
        self.observe(self._regrade, "scoring")
        self.observe(self._show_grades, "pass_mark")
        if not self.selection:
            # Settled now, so that mending a question does not turn the view away from it.
            self.selection = [*(flag.item for flag in self._review.flags), *self.survey.items][:1]

    @property
    def analysis(self) -> ItemAnalysis:
        """The item analysis by the present key. A dropped question is in no scale."""
        return self._review.analysis

    def flags(self) -> pd.DataFrame:
        """The questions that need attention, the most urgent first.

        Returns
        -------
        DataFrame
            A row for each flag: the `item`, the `kind` of trouble, the `option` that it concerns if
            any, a `headline`, and the evidence as `text`.
        """
        return pd.DataFrame(self._flags, columns=["item", "kind", "option", "headline", "text"])

    def changes(self) -> pd.Series[int]:
        """What all your changes did to the grades, against the first key.

        Returns
        -------
        Series
            How many students' percentages went `up` and `down`, and how many `now_pass` and
            `now_fail` who did not before.
        """
        return pd.Series(self._review.grades.changes(self._original.grades, self.pass_mark))

    def grades(self, names: bool = False) -> pd.DataFrame:
        """Each student's grade by the present key.

        Parameters
        ----------
        names : bool, default False
            Add the file's columns of names and IDs.

        Returns
        -------
        DataFrame
            By student, numbered in the file's order: the `score`, what it is `out_of`, the
            `percent`, and the `result` ("pass", "fail" or "absent"). `too_close` marks those whose
            distance from the pass mark is under one standard error of measurement.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> review = sw.ExamReview(sw.simulate_exam(flaws=True, seed=1), pass_mark=60)
        >>> review.grades().head(2)
                score  out_of  percent result  too_close
        number
        1         4.0    20.0     20.0   fail      False
        2        17.0    20.0     85.0   pass      False
        """
        return grade_list(self._review, self.pass_mark, names)

    def marked_survey(self) -> Survey:
        """The exam as it is marked now, to fit a model to.

        Returns
        -------
        Survey
            Scored by the present key, and without the dropped questions.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> review = sw.ExamReview(sw.simulate_exam(flaws=True, seed=1), pass_mark=60)
        >>> review.drop("q14")
        >>> "q14" in review.marked_survey().items
        False
        """
        survey = self._review.survey
        kept = survey.select([item for item in survey.items if item not in self.dropped])
        return replace(kept, notes=(*(f"{edit}." for edit in self._edits()), *survey.notes))

    def save_grades(self, path: PathName, names: bool = False) -> None:
        """Write the table of `grades` for a spreadsheet.

        Parameters
        ----------
        path : str or path
            Ends in .xlsx or .csv. A file that this package did not write is never replaced.
        names : bool, default False
            Add the file's columns of names and IDs.
        """
        from sirt_widgets.reports.export import export_tables

        export_tables({"grades": self.grades(names)}, path)

    @overload
    def report(self, path: None = None, title: str = ...) -> str: ...
    @overload
    def report(self, path: PathName, title: str = ...) -> None: ...
    def report(self, path: PathName | None = None, title: str = "Exam report") -> str | None:
        """Write a web page to print: the grades, your changes, the flags and every question.

        No student is in it.

        Parameters
        ----------
        path : str or path, optional
            Where to write it. A file that this package did not write is never replaced.
        title : str, default "Exam report"
            The page's heading.

        Returns
        -------
        str or None
            The page, if there is no path.
        """
        from sirt_widgets.exam.report import exam_report

        changes = [*edits, self._overview["effect"]] if (edits := self._edits()) else []
        text = exam_report(self._review, self.pass_mark, changes, title)
        if path is None:
            return text
        with replacing(path) as file:
            file.write(text.encode())
        return None

    def code(self) -> python.Source:
        """Python that makes this review again as it is now, say after a restart.

        Returns
        -------
        str
            Code to paste into a cell.
        """
        source = repr(python.written(self._source, "survey"))
        return self._assigned(python.call("sw.ExamReview", [source], self.settings()))

    def figure(self) -> Figure:
        """Who chose each option of the question that is shown, and the spread of the grades.

        Returns
        -------
        matplotlib.figure.Figure
            Save it with `savefig`.
        """
        from sirt_widgets.exam.figure import review_chart
        from sirt_widgets.kit.paper_charts import on_paper

        item = next((i for i in self._items if i["name"] == self.focused_item), self._items[0])
        chart = review_chart(self._overview["verdict"], [item], self._grades, self.pass_mark)
        return on_paper(chart)

    @action
    def rekey(self, item: ItemName, answers: str | Iterable[str]) -> None:
        """Replace a question's key.

        Parameters
        ----------
        item : str
            The question's name.
        answers : str or list of str
            The option or options that are right. No other is accepted.
        """
        self.key = self.key | {self._known(item): as_list(answers)}

    @action
    def accept(self, item: ItemName, answer: str, accepted: bool = True) -> None:
        """Accept an option beside those that are right already.

        Parameters
        ----------
        item : str
            The question's name.
        answer : str
            The option.
        accepted : bool, default True
            False no longer accepts it.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> review = sw.ExamReview(sw.simulate_exam(flaws=True, seed=1), pass_mark=60)
        >>> review.accept("q9", "B")
        >>> review.key
        {'q9': ['B', 'C']}
        """
        item = self._known(item)
        (answer,) = self._options(item, [answer])
        others = [each for each in self._review.survey.key[item] if each != answer]
        self.rekey(item, others + [answer] * accepted)

    @action
    def drop(self, item: ItemName, dropped: bool = True) -> None:
        """Let a question count for no one.

        Parameters
        ----------
        item : str
            The question's name.
        dropped : bool, default True
            False lets it count again.
        """
        item = self._known(item)
        self.dropped = [each for each in self.dropped if each != item] + [item] * dropped

    @action
    def undo(self) -> None:
        """Take back the last change to `key` or `dropped`."""
        if len(self._done) > 1:
            self._undone.append(self._done.pop())
            self._restore()

    @action
    def redo(self) -> None:
        """Make the change again that was last taken back."""
        if self._undone:
            self._done.append(self._undone.pop())
            self._restore()

    @action
    def download(self, what: str, names: bool = False) -> None:
        """What the download buttons call. From Python, use `save_grades` or `report`.

        Parameters
        ----------
        what : {"grades", "report"}
            What is sent to the view that asked, for the browser to save.
        names : bool, default False
            Add names and IDs to the grades.
        """
        if what == "report":
            name, text = "exam-report.html", self.report()
        else:
            table = self.grades(names).reset_index(allow_duplicates=True).astype(object)
            rows = [list(table), *table.mask(table.isna(), "").to_numpy().tolist()]
            # Without the byte order mark, Excel garbles every letter beyond ASCII.
            name, text = "grades.csv", "\ufeff" + csv_text(rows)
        self._n_downloads += 1
        self._download = {"name": name, "text": text, "number": self._n_downloads}

    @traitlets.validate("key")
    def _check_key(self, proposal: Any) -> Key:
        """In one spelling and order, and without the entries that change nothing."""
        given = {self._known(item): answers for item, answers in proposal.value.items()}
        key = {
            item: self._options(item, given[item]) for item in self.survey.items if item in given
        }
        first = self.survey.key
        return {item: answers for item, answers in key.items() if answers != first[item]}

    @traitlets.validate("pass_mark")
    def _check_pass_mark(self, proposal: Any) -> Any:
        if 0 < (mark := proposal.value) < 1:
            raise traitlets.TraitError(f"The pass mark is a percentage, such as {100 * mark:g}.")
        return mark

    @traitlets.validate("dropped")
    def _check_dropped(self, proposal: Any) -> list[ItemName]:
        if len(proposal.value) == len(self.survey.items):
            raise ValueError("At least one question must count.")
        return [item for item in self.survey.items if item in proposal.value]

    def _known(self, item: ItemName) -> ItemName:
        """The keys of a dict come from the browser as text."""
        names = {str(name): name for name in self.survey.items}
        if str(item) not in names:
            raise ValueError(f"There is no question {item!r}.{suggestion(item, names)}")
        return names[str(item)]

    def _options(self, item: ItemName, answers: Any) -> list[str]:
        marking = self.survey.questions[self.survey.items.index(item)].marking
        if marking is None or item not in self.survey.picks:
            raise ValueError(f"{item!r} came already scored, so it can be dropped but not rekeyed.")
        offered = {option.casefold(): option for option in marking.options if option != OTHER}
        wanted = {option_of(answer).casefold(): answer for answer in as_list(answers)}
        if not wanted:
            raise ValueError(f"{item!r} needs a right answer. Accept another first, or drop it.")
        if unknown := [wanted[each] for each in wanted.keys() - offered]:
            raise ValueError(
                f"{item!r} has no option {unknown[0]!r}, only {quoted(offered.values())}. "
                "Give several as a list."
            )
        return [option for folded, option in offered.items() if folded in wanted]

    def _restore(self) -> None:
        with self.hold_sync(), self.hold_trait_notifications():
            self.key, self.dropped = self._done[-1]

    def _on_edit(self, change: object) -> None:
        if (self.key, self.dropped) != self._done[-1]:
            self._done.append((self.key, self.dropped))
            self._undone.clear()
        self._rescore()

    def _regrade(self, change: object = None) -> None:
        self._original = review_exam(self.survey, scoring=self.scoring)
        self._rescore()

    def _rescore(self) -> None:
        self._review = self._original
        if self.key or self.dropped:
            self._review = review_exam(self.survey, self.key, self.dropped, self.scoring)
        items = drawn.items(self._review)
        with self.hold_sync():
            self._items, self._flags = items, drawn.flags(self._review, items)
            self._history = {"undo": len(self._done) > 1, "redo": bool(self._undone)}
            self._show_grades()

    def _show_grades(self, change: object = None) -> None:
        changes = self._review.grades.changes(self._original.grades, self.pass_mark)
        points = {question.marking.points for question in self.survey.questions if question.marking}
        with self.hold_sync():
            self._grades = drawn.grades(self._review, self.pass_mark)
            self._overview = {
                "verdict": words.verdict(self._review),
                "edits": self._edits(),
                "effect": words.effect(changes),
                "has_names": has_names(self._review),
                "has_points": points != {1},
            }

    def _edits(self) -> list[str]:
        return words.edits(self.survey.key, self.key, self.dropped)

    def _item_names(self) -> list[ItemName]:
        return self.survey.items

    def _summary(self) -> str:
        return (
            f"{counted(len(self.survey), 'student')}, {counted(len(self.survey.items), 'question')}"
        )

    def _models(self) -> Iterable[object]:
        return [item_analysis(self.survey)]

    def _exported(self, include_people: bool) -> dict[str, Any]:
        return {"_download": None}
