"""Step or play through EM, and see what too few nodes do."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import traitlets

from sirt_core.irt import Patterns
from sirt_widgets.curves.fitted import trait_span
from sirt_widgets.kit.models import wording_of
from sirt_widgets.kit.plain import Drawn, plain
from sirt_widgets.kit.trait_ends import trait_ends
from sirt_widgets.teaching.estimation.frames import (
    examples,
    frames_for_browser,
    run_for_browser,
    short_shape,
)
from sirt_widgets.teaching.estimation.runs import Estimation, Run, slopes_per_sd
from sirt_widgets.teaching.lesson import (
    Lesson,
    ModelOrAnswers,
    Report,
    class_names,
    example,
    model_of,
    place_of,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NODE_COUNTS = (2, 3, 5, 9, 21)
MOST_NODES = 101
MOST_LISTED = 12


class EstimationLab(Lesson):
    """Watch a model being fitted, one step at a time.

    The method is expectation-maximization (EM). A few points, the nodes, stand for the trait. An
    E-step spreads each person over the nodes by their answers, and an M-step fits each item's curve
    to the counts that result.

    Parameters
    ----------
    source : IRT, SupervisedIRT, Survey or DataFrame, optional
        A fitted model that has its people, or answers to fit `IRT` to. By default the bundled
        disability survey.
    **settings
        Any of the attributes below, which can also be read and assigned later.

    Attributes
    ----------
    nodes : int, default 21
        How many nodes stand for the trait, from 2 to 101.
    node_counts : list of int
        The numbers of nodes that are on offer and compared. `nodes` is added to them.
    step : int, default 0
        0 is the start, 1 the first E-step, 2 the first M-step. A step past the end shows the end.
    item : str or None
        The item whose counts and curve are shown. None is the first.

    Examples
    --------
    >>> import sirt_widgets as sw
    >>> lab = sw.EstimationLab(sw.datasets.load("lsat7"), nodes=3, node_counts=[5])
    >>> lab.node_comparison().round(2)
           slope_error  fit_lost
    nodes
    3            -0.06      0.47
    5            -0.00      0.03
    """

    _bundle = "estimation-lab"

    nodes = traitlets.CInt(21, min=2, max=MOST_NODES).tag(sync=True)
    node_counts: traitlets.List[int] = traitlets.List(traitlets.CInt(min=2, max=MOST_NODES)).tag(
        sync=True
    )
    step = traitlets.CInt(0, min=0).tag(sync=True)
    item = traitlets.Any(None, allow_none=True).tag(sync=True)
    _lesson = Drawn()
    _frames = Drawn()

    def __init__(self, source: ModelOrAnswers | None = None, **settings: object) -> None:
        model = example("disability") if source is None else model_of(source, "EstimationLab")
        if model.survey_ is None:
            lack = "was saved without them" if model.n_people_ else "was made from parameters"
            raise ValueError(
                "EstimationLab fits the model again, so it needs people's answers, and this model"
                f" {lack}. Pass the survey instead."
            )
        if model.groups_ or model.design_.fixed:
            raise ValueError(
                "EstimationLab starts every curve alike and places everyone on the same nodes, so"
                " it can't show groups or fixed items. Pass a model without them, or the survey."
            )
        self.model = model
        self._people = examples(model.items_, len(model.class_shares_))
        self._estimation: Estimation | None = None
        self._runs: dict[int, Run] = {}
        super().__init__(source, **settings)
        self.observe(self._complete, ["nodes", "node_counts", "item"])
        self._complete()

    def history(self) -> pd.DataFrame:
        """How the fit improves from one iteration to the next, on the chosen nodes.

        Returns
        -------
        DataFrame
            By iteration: the `log_likelihood`, which is higher the better the curves account for
            the answers, and the `objective` that EM raises, which adds any prior on the items.
        """
        rows = [(each.log_likelihood, each.value) for each in self._run().iterations]
        return pd.DataFrame(rows, columns=["log_likelihood", "objective"]).rename_axis("iteration")

    def node_comparison(self) -> pd.DataFrame:
        """What too few nodes cost, against a fit on a fine grid.

        Returns
        -------
        DataFrame
            By number of nodes: `slope_error`, the median error of the items' slopes as a share of
            their size (negative is too flat), and `fit_lost`, how far the objective falls short.
        """
        self.wait()
        rows = {count: (run.slope_error, run.loss) for count, run in sorted(self._runs.items())}
        table = pd.DataFrame.from_dict(rows, "index", columns=["slope_error", "fit_lost"])
        return table.rename_axis("nodes")

    def posterior_weights(self) -> pd.DataFrame:
        """How the latest E-step spreads each person over the nodes.

        Returns
        -------
        DataFrame
            People by nodes, with rows that add up to 1. With an outcome, each person is on the
            nodes of their own class.
        """
        run = self._run()
        survey, answers, classes = self.model.training_rows("Posterior weights")
        patterns = Patterns(answers, self.model.design_.n_answers)
        weights = run.weights(run.at(self.step)[1], patterns)[classes, np.arange(len(classes))]
        return pd.DataFrame(weights, survey.index, pd.Index(run.grid.nodes, name="node"))

    def figure(self) -> Figure:
        """The weights, the counts, the item's curve and the fit so far, at this step.

        Returns
        -------
        matplotlib.figure.Figure
            Save it with `savefig`.
        """
        self.wait()
        figure = self._picture()
        assert figure is not None
        return figure

    def _picture(self) -> Figure | None:
        from sirt_widgets.teaching.estimation.figure import estimation_figure

        if self._estimation is None or self.nodes not in self._runs:
            return None
        run, exact = self._runs[self.nodes], self._estimation.exact
        return estimation_figure(self.model, run, exact, self._people, self._place(), self.step)

    def _run(self) -> Run:
        return self.wait()._runs[self.nodes]

    def _place(self) -> int:
        return 0 if self.item is None else place_of(self.item, self.model.questions_)

    def _complete(self, change: object = None) -> None:
        """Run EM on any count of nodes that is still lacking, and show the chosen run."""
        counts = self.node_counts
        if self.nodes not in counts:
            self.node_counts = [*counts, self.nodes]  # Which leads back here.
            return
        if counts == list(self._runs):
            self._cancel()
            self._show_run()
            return
        ready, known = self._estimation, self._runs

        def work(report: Report) -> tuple[Estimation, dict[int, Run]]:
            estimation, runs = ready or Estimation(self.model), {}
            for done, count in enumerate(counts):
                runs[count] = known.get(count) or estimation.run(
                    count,
                    lambda share: report((done + share) / len(counts)),  # noqa: B023
                )
            return estimation, runs

        def show(result: tuple[Estimation, dict[int, Run]]) -> None:
            self._estimation, self._runs = result
            self._show_run()

        self._prepare("Running EM", self.model, work, show)

    def _show_run(self) -> None:
        frames = self._frames_of(self._runs[self.nodes], [self._place()])
        lesson = self._for_browser(list(range(len(self.model.questions_))))
        with self.hold_sync():
            self._lesson, self._frames = lesson, {str(self.nodes): frames}

    def _exported(self, include_people: bool) -> dict[str, Any]:
        """With no Python to ask, a page needs every run's frames, so it lists only some items."""
        places = sorted({*range(min(MOST_LISTED, len(self.model.questions_))), self._place()})
        frames = {str(count): self._frames_of(run, places) for count, run in self._runs.items()}
        return {"_frames": frames, "_lesson": self._for_browser(places)}

    def _frames_of(self, run: Run, places: list[int]) -> list[dict[str, Any]]:
        models = self.model.item_models_
        return frames_for_browser(run, self._people, {place: models[place] for place in places})

    def _for_browser(self, places: list[int]) -> dict[str, Any]:
        assert self._estimation is not None
        questions, exact = self.model.questions_, self._estimation.exact
        wording, models = wording_of(self.model), self.model.item_models_
        items = [
            {
                "place": j,
                "name": q.name,
                "text": wording[q.name],
                "labels": q.labels,
                "exact": short_shape(exact.items, j, models[j]),
                "slope": slopes_per_sd(exact)[j],
            }
            for j, q in enumerate(questions)
            if j in places
        ]
        return {
            "items": items,
            "itemCount": len(questions),
            "note": self._estimation.note,
            "classes": class_names(self.model),
            "priors": self.model.design_.priors,
            "domain": trait_span(exact),
            "inLogits": exact.sds[0] != 1,
            "ends": trait_ends(self.model),
            "people": {"labels": self._people.labels, "outcomes": self._people.outcomes},
            "runs": [run_for_browser(run, places) for run in self._runs.values()],
        }

    @traitlets.default("node_counts")
    def _usual_counts(self) -> list[int]:
        return sorted({*NODE_COUNTS, self.nodes})

    @traitlets.validate("node_counts")
    def _with_nodes(self, proposal: Any) -> list[int]:
        return sorted({*proposal.value, self.nodes})

    @traitlets.validate("item")
    def _check_item(self, proposal: Any) -> object:
        if proposal.value is None:
            return None
        questions = self.model.questions_
        return questions[place_of(plain(proposal.value), questions)].name

    def _summary(self) -> str:
        return f"{len(self.model.questions_)} items, {self.nodes} nodes"
