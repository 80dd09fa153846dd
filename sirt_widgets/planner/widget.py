"""How many people a study needs, filled in as the simulated studies arrive."""

from __future__ import annotations

from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, Any

import pandas as pd
import traitlets

from sirt_core.planning import (
    HIGHEST_TARGET,
    MEASURES,
    MOST_RUNS,
    Plannable,
    Study,
    StudyPlan,
    source_of,
)
from sirt_core.words import counted
from sirt_widgets.curves.widget import ItemCurves
from sirt_widgets.kit.background import STATE_LOCK, Job
from sirt_widgets.kit.plain import Drawn
from sirt_widgets.kit.widget import Widget, suggestion
from sirt_widgets.planner.drawn import drawn

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DESIGN = [
    "n_questions",
    "prevalence",
    "separation",
    "missing",
    "n_leading",
    "form_length",
    "cross_loading",
    "seed",
]
# A sketch of one or two questions is planned as a short scale of such questions.
_USUAL_QUESTIONS = 10
# The slider of questions ends here, or at twice the model's number.
_SLIDER_END = 60
# The picture is redrawn after this many runs at most, which takes about a second.
_LARGEST_BATCH = 4
# The runs of so many designs are kept, so that sliding back costs nothing.
_MOST_KEPT = 100


class StudyPlanner(Widget):
    """Slide the people, the questions and the outcome's rate, and see what a study can expect.

    Parameters
    ----------
    model : IRT, SupervisedIRT, QMatrixModel, MasteryModel, ItemCurves or DataFrame
        As for `plan_study`. The plan follows an `ItemCurves` as its items are dragged.
    **settings
        Any of the attributes.

    Attributes
    ----------
    n_people : int
        The size at which the curves are read.
    measure : str
        The column of the plan for which the people needed are shown.
    targets : dict
        By measure, the value to reach. The others have a usual target.
    sizes : list of int
        The sizes that are simulated. Those too small for a rare outcome are left out.
    n_questions, prevalence, separation, missing, n_leading, form_length, cross_loading
        As for `plan_study`.
    n_runs, seed : int
        As for `plan_study`.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> sketch = sw.ItemCurves(items=[{"difficulty": -1}, {"difficulty": 1}])
    >>> planner = sw.StudyPlanner(sketch, n_questions=8, sizes=[100, 400], n_runs=3)
    >>> planner.plan.summary.index.tolist()
    [100, 400]
    """

    _bundle = "study-planner"

    n_people = traitlets.CInt(200, min=1).tag(sync=True)
    measure = traitlets.Enum(list(MEASURES), "discrimination_error").tag(sync=True)
    targets: traitlets.Dict[str, float] = traitlets.Dict().tag(sync=True)
    sizes: traitlets.List[int] = traitlets.List(
        traitlets.CInt(), [50, 100, 200, 400, 800, 1600]
    ).tag(sync=True)
    n_questions = traitlets.Int(None, allow_none=True).tag(sync=True)
    prevalence = traitlets.Float(None, allow_none=True).tag(sync=True)
    separation = traitlets.Float(None, allow_none=True).tag(sync=True)
    missing = traitlets.Float(0.0).tag(sync=True)
    n_leading = traitlets.Int(None, allow_none=True).tag(sync=True)
    form_length = traitlets.Int(None, allow_none=True).tag(sync=True)
    cross_loading = traitlets.Float(0.3).tag(sync=True)
    n_runs = traitlets.Int(40, min=2, max=MOST_RUNS).tag(sync=True)
    seed = traitlets.Int(0).tag(sync=True)
    _controls = Drawn()
    _shown = Drawn()
    _outdated = traitlets.Bool(False).tag(sync=True)

    def __init__(self, model: Plannable, **settings: object) -> None:
        self.model, self._source = model, source_of(model)
        self._kept: dict[object, list[pd.DataFrame]] = {}
        self._plan: StudyPlan | None = None
        super().__init__(**settings)
        self._simulate()
        self.observe(self._simulate, [*_DESIGN, "sizes", "n_runs"])
        self.observe(self._draw, ["n_people", "targets"])
        if isinstance(model, ItemCurves):
            model.observe(self._follow_sketch, ["items", "moved"])

    @property
    def plan(self) -> StudyPlan:
        """What `plan_study` gives for these settings. It waits for all the runs."""
        with STATE_LOCK:
            plan = self.wait()._plan
        assert plan is not None
        return plan

    def people_needed(self) -> int | None:
        """The number on the screen, once all runs are in.

        Returns
        -------
        int or None
            The fewest people for the target of `measure`, or None if no size is enough.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> items = sw.simulate(n_items=8).item_parameters
        >>> planner = sw.StudyPlanner(items, sizes=[100, 400], n_runs=2)
        >>> planner.targets = {"discrimination_error": 2}
        >>> planner.people_needed()
        100
        """
        needed: int | None = self._chosen()["needed"]
        return needed

    def sentence(self) -> str:
        """The sentence for a proposal, once all runs are in.

        Returns
        -------
        str
            What `plan.sentence` says of `measure` and its target.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> items = sw.simulate(n_items=8).item_parameters
        >>> sw.StudyPlanner(items, sizes=[100], n_runs=2).sentence()[:21]
        'A study of 100 people'
        """
        return str(self._chosen()["sentence"])

    def figure(self) -> Figure:
        """Each measure against the number of people, once all runs are in.

        Returns
        -------
        matplotlib.figure.Figure
        """
        return self.wait()._figure()

    def close(self) -> None:
        """Remove every view, stop the runs, and stop following a sketch."""
        if isinstance(self.model, ItemCurves) and not self._is_closed:
            self.model.unobserve(self._follow_sketch, ["items", "moved"])
        super().close()

    @traitlets.validate(*_DESIGN, "sizes")
    def _check_design(self, proposal: Any) -> Any:
        self._study(**{proposal.trait.name: proposal.value})
        return proposal.value

    @traitlets.validate("targets")
    def _check_targets(self, proposal: Any) -> dict[str, float]:
        for name, value in proposal.value.items():
            if name not in MEASURES:
                raise traitlets.TraitError(f"A plan has no {name!r}.{suggestion(name, MEASURES)}")
            if not (isinstance(value, Real) and 0 <= float(value) <= HIGHEST_TARGET):
                raise traitlets.TraitError(
                    f"A target is a number from 0 to {HIGHEST_TARGET}, not {value!r}."
                )
        return {name: float(value) for name, value in proposal.value.items()}

    def _study(self, **changes: Any) -> tuple[Study, list[int]]:
        """With the sizes to simulate. A refusal is a TraitError, so that the change is undone."""
        design = {name: getattr(self, name) for name in (*_DESIGN, "sizes")} | changes
        sizes, source = design.pop("sizes"), self._source
        if design["n_questions"] is None and source.n_questions < source.fewest_questions:
            design["n_questions"] = _USUAL_QUESTIONS
        try:
            study = Study(source, **design)
            large = [size for size in sizes if size >= study.fewest_people]
            return study, study.checked(large or sizes)
        except ValueError as error:
            raise traitlets.TraitError(str(error)) from error

    def _follow_sketch(self, change: object) -> None:
        with self._reporting(afresh=True):
            self._outdated = True
            self._source, self._kept = source_of(self.model), {}
            self._simulate()

    def _simulate(self, change: object = None) -> None:
        study, sizes = self._study()
        key = (study.design, self.seed, *sizes)
        runs = self._kept[key] = self._kept.pop(key, [])
        if len(self._kept) > _MOST_KEPT:
            del self._kept[next(iter(self._kept))]
        count, usual_most = study.design.n_questions, max(_SLIDER_END, 2 * self._source.n_questions)
        with self.hold_sync():
            self._controls = {
                "questions": count,
                "fewest": max(
                    self._source.fewest_questions, self.n_leading or 0, self.form_length or 0
                ),
                "most": min(max(usual_most, count), self._source.most_questions),
                "prevalence": study.design.prevalence,
                "can_separate": self._source.can_separate,
            }
            self._continue(study, sizes, runs, self.n_runs)

    def _continue(
        self, study: Study, sizes: list[int], runs: list[pd.DataFrame], total: int
    ) -> None:
        """Show the runs that there are, and ask for a few more."""
        with self.hold_sync():
            self._outdated = not runs
            if runs:
                self._plan = study.plan(runs[:total])
                self._draw()
        batch = min(max(len(runs), 1), _LARGEST_BATCH)
        numbers = range(len(runs), min(len(runs) + batch, total))
        if not numbers:
            self._cancel()
            return

        def work(job: Job) -> list[pd.DataFrame]:
            def report(number: int, share: float) -> None:
                job.report((number + share) / total)

            return [study.run(number, sizes, partial(report, number)) for number in numbers]

        def show(more: list[pd.DataFrame]) -> None:
            runs.extend(more)
            self._continue(study, sizes, runs, total)

        self._in_background("Simulating studies", work, show)

    def _draw(self, change: object = None) -> None:
        if self._plan is not None:
            self._shown = drawn(self._plan, self.n_people, self.targets)

    def _chosen(self) -> dict[str, Any]:
        """The `measure`, or the first if this design has no such measure."""
        measures: list[dict[str, Any]] = self.wait()._shown["measures"]
        return next((each for each in measures if each["name"] == self.measure), measures[0])

    def _figure(self) -> Figure:
        from sirt_widgets.planner.figure import plan_figure

        sizes = self._shown["sizes"]
        return plan_figure(self._shown, min(max(self.n_people, sizes[0]), sizes[-1]))

    def _picture(self) -> Figure | None:
        """None while runs arrive: waiting or drawing would hold up the first curves."""
        return None if self._status["stale"] else self._figure()

    def _summary(self) -> str:
        return counted(self._controls["questions"], "question")

    def _arguments(self) -> dict[str, object]:
        return {"model": self.model}
