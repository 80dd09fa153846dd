"""How sure the ranking is: informativeness and ranks over resamples of the people."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from sirt_core.arrays import Floats
from sirt_core.irt import MOST_PARAMETERS, Parameters
from sirt_core.prediction.bootstrap.one_step import Linearized
from sirt_core.prediction.cases.cases import Cases
from sirt_core.prediction.class_curves import ClassCurves, widest_sets
from sirt_core.prediction.neighbors.metric import METRICS, informativeness_of
from sirt_core.prediction.parallel import Progress, run
from sirt_core.prediction.several_traits import SeveralTraits
from sirt_core.survey import MISSING, Question
from sirt_core.threads import threads_for

# Enough work to be worth sending to a worker, and little enough for the progress to move.
REFITS_A_TASK, STEPS_A_TASK = 5, 20
# What a refit may leave of the log-likelihood: a tenth of a standard error in any direction.
GAIN_LEFT = 0.005
# One Newton step stands in for a refit if each class is worth this many rows without gaps, and if
# in the first resamples no measure is further from the refits' than this share of its error.
FEWEST_ROWS, LARGEST_ERROR = 400, 0.25
# Fewer items leave the slopes nearly open, so a few resamples in a hundred step far too far.
FEWEST_ITEMS = 3
# Of a 95% interval.
TAILS = (0.025, 0.975)


def bootstrap_columns(
    model: SeveralTraits,
    cases: Cases,
    n_resamples: int,
    seed: int,
    progress: Progress,
    n_jobs: int | None,
) -> dict[str, Floats]:
    """By fitted item: each measure and its rank, with their 95% percentile intervals."""
    resampler = Resampler(model, cases, seed)
    with threads_for(cases.answers.size):
        steps = resampler.sound_steps()
        work = resampler.refitted if steps is None else partial(resampler.stepped, steps)
        size, numbers = REFITS_A_TASK if steps is None else STEPS_A_TASK, range(n_resamples)
        batches = [numbers[first : first + size] for first in numbers[::size]]
        results = run(work, batches, len(batches), "Resampling", progress, n_jobs)
    if unconverged := sum(count for _, count in results):
        message = f"{unconverged} of {n_resamples} resampled fits stopped short of the optimum."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)

    draws = np.concatenate([values for values, _ in results])
    columns: dict[str, Floats] = {}
    for name, values, drawn in zip(
        METRICS, informativeness_of(model, cases.questions), draws.swapaxes(0, 1), strict=True
    ):
        # Sizes alone would all lie above 0. With their signs, those of a useless item straddle it.
        below, above = np.quantile(drawn, TAILS, axis=0)
        low, high = np.maximum(below, -above).clip(0), np.maximum(-below, above)
        ranks = pd.Series(values).round(9).rank(method="min", ascending=False).to_numpy()
        by_draw = pd.DataFrame(np.abs(drawn)).round(9).rank(axis=1, method="min", ascending=False)
        best, worst = np.quantile(by_draw, TAILS, axis=0, method="nearest")
        columns |= {
            name: values,
            f"{name}_low": np.minimum(low, values),
            f"{name}_high": np.maximum(high, values),
            f"{name}_rank": ranks,
            f"{name}_rank_low": np.minimum(best, ranks),
            f"{name}_rank_high": np.maximum(worst, ranks),
        }
    return columns


class Resampler:
    """Numbered resamples of a model's cases.

    `refitted` and `stepped` give the (resamples, measures, items) informativeness, negative where
    the positive class answers lower, and how many fits did not converge.
    """

    def __init__(self, model: SeveralTraits, cases: Cases, seed: int) -> None:
        self._cases, self._seed = cases, seed
        # Only what a fit starts from, since this goes to every worker.
        self._start = start = clone(model).set_params(q=model._named_q())
        start.questions_, start.design_ = model.questions_, model.design_
        start.parameters_ = model.parameters_
        self._geometric = model.marginals == "geometric"
        gaps = np.diff(ClassCurves(model.parameters_).shares(self._geometric), axis=0)[0]
        self._gaps = {
            question.name: dict(zip(question.codes, row, strict=False))
            for question, row in zip(model.questions_, gaps, strict=True)
        }
        positive, self._sizes = cases.group_outcomes()
        kinds = (positive == 0, (positive > 0) & (positive < 1), positive == 1)
        self._strata = [np.flatnonzero(kind) for kind in kinds if kind.any()]

    def weights(self, number: int) -> Floats:
        """(cases,): groups drawn with replacement. Each class keeps its number of groups."""
        random = np.random.default_rng([self._seed, number])
        drawn = np.concatenate(
            [own[random.integers(len(own), size=len(own))] for own in self._strata]
        )
        times = np.bincount(drawn, minlength=len(self._sizes))
        return np.asarray(self._cases.weights * np.repeat(times, self._sizes))

    def refitted(self, numbers: Sequence[int]) -> tuple[Floats, int]:
        start, questions = self._start, self._cases.questions
        values, unconverged = np.zeros((len(numbers), len(METRICS), len(questions))), 0
        columns = {question.name: column for column, question in enumerate(questions)}
        tol = GAIN_LEFT / start.items_.table.size
        for place, weights in enumerate(map(self.weights, numbers)):
            sample = replace(self._cases, weights=weights).take(weights > 0)
            if sample.can_teach():
                model = start._refit(sample.survey(), start.design_.separation, start, tol)
                fitted = [columns[question.name] for question in model.questions_]
                observed = model.counts_.expected.sum(axis=3)
                values[place][:, fitted] = self._signed_sizes(
                    model.parameters_, observed, model.questions_
                )
                unconverged += not model.converged_
        return values, unconverged

    def stepped(self, steps: Linearized, numbers: Sequence[int]) -> tuple[Floats, int]:
        """A resample that one step cannot reach is refitted."""
        values = np.empty((len(numbers), len(METRICS), len(self._cases.questions)))
        lost = []
        for place, fit in enumerate(steps.fits(np.array(list(map(self.weights, numbers))))):
            if fit is None:
                lost.append(place)
            else:
                values[place] = self._signed_sizes(*fit, self._cases.questions)
        values[lost], unconverged = self.refitted([numbers[place] for place in lost])
        return values, unconverged

    def sound_steps(self) -> Linearized | None:
        """The shortcut, if it reproduces the first refits."""
        table = self._start.items_.table
        if self._start.traits_ or len(table) < FEWEST_ITEMS or table.size > MOST_PARAMETERS:
            return None
        answered = np.mean(self._cases.answers != MISSING)
        if answered * self._cases.effective_sizes.min() < FEWEST_ROWS:
            return None
        steps = Linearized(self._start, self._cases)
        quick = self.stepped(steps, range(STEPS_A_TASK))[0]
        errors = self.refitted(range(REFITS_A_TASK))[0] - quick[:REFITS_A_TASK]
        close = (errors**2).mean(axis=0) <= LARGEST_ERROR**2 * quick.var(axis=0)
        return steps if close.all() else None

    def _signed_sizes(
        self, parameters: Parameters, observed: Floats, questions: Sequence[Question]
    ) -> Floats:
        """(measures, questions), from a resample's fit to these, with the answers that it met.

        A nominal item has no direction, and chance alone gives it a gap on the set of answers that
        the resample picks. So that set's gap is read from the resample's mirror image about the
        estimate, whose error is independent of the choice.
        """
        curves, ordered = ClassCurves(parameters), np.array([q.ordered for q in questions])
        ks, kl = curves.sizes(observed, ordered, self._geometric)
        negative, positive = curves.shares()
        signs = np.where((positive - negative) @ np.arange(positive.shape[1]) < 0, -1, 1)
        if not ordered.all():
            chosen = widest_sets(curves.shares(self._geometric), ordered)
            for item in np.flatnonzero(~ordered).tolist():
                codes, gaps = questions[item].codes, self._gaps[questions[item].name]
                mirrored = 2 * sum(map(gaps.__getitem__, compress(codes, chosen[item]))) - ks[item]
                ks[item], signs[item] = abs(mirrored), np.copysign(1, mirrored)
        return np.asarray(signs * np.array([ks, kl]))
