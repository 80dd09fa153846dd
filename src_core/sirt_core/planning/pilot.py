"""What a one-trait pilot makes plausible: a population for each run."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from sirt_core.arrays import Floats
from sirt_core.irt import Parameters, effective_count, looked_up
from sirt_core.irt.estimators import ItemModel
from sirt_core.irt.items.normal import LOGISTIC_VARIANCE
from sirt_core.planning.doubt import plausible_slopes, real_strength, with_answers_kept
from sirt_core.planning.effects import Effects, chances_from
from sirt_core.planning.outcome import as_cases
from sirt_core.planning.population import Population, split_by
from sirt_core.prediction.rules.roc import Roc
from sirt_core.prediction.scorecard.terms import Terms
from sirt_core.simulation.questionnaires import draw_people
from sirt_core.survey import MISSING

# So many simulated people stand for a model. An AUC among them is within 0.005 of the model's.
SIMULATED = 2000
# A larger pilot lends a run this many of its people, which bounds the run's cost.
MOST_LENT = 3000
# The model always counts for this many people, so that no answer pattern is impossible.
LEAST_MODEL = 10
# Chance explains 1 / people of an outcome for each term. An item has two terms, and resampling
# doubles that.
CAUTION = 4
# Where the pilot's people are not known, this many simulated ones give its correlations.
STAND_INS = 20_000


class Pilot:
    """A population is a blend of the pilot's own people and people simulated from its model.

    The model alone would promise too much wherever it is wrong, as with several traits. The people
    alone would take their chance patterns for real.

    Attributes:
        n_people: How many independent people of equal weight the pilot is worth.
        strength: The `real_strength` of its trait.
        own_share: Of its people in the blend: the share of their misfit that is not chance.
        effects: Of the answers on the outcome, if there is one.
    """

    def __init__(self, model: ItemModel) -> None:
        self._model = model
        weights: Floats
        if model.survey_ is None:
            self.n_people, weights = model.n_people_ / model.design_effect_, np.ones(STAND_INS)
            random = np.random.default_rng(0)
            answers, classes, _ = draw_people(
                model.parameters_, model.class_shares_, STAND_INS, random
            )
        else:
            survey, answers, classes = model.training_rows("A plan")
            self.n_people = effective_count(survey, survey.case_weights > 0)
            # No plan may depend on the order of the file's rows.
            order = np.lexsort([survey.case_weights, classes, *answers.T])
            answers, classes, weights = answers[order], classes[order], survey.case_weights[order]
        self._answers, self._weights = answers, weights / weights.sum()
        terms = Terms.of(as_cases(answers, model.questions_, 0 * classes, weights))
        self._scores, self._standardized = terms.linear, looked_up(terms.linear, answers)
        # With gaps at the mean, an item that was often skipped has a variance below 1.
        self._spreads = np.sqrt(terms.correlations.diagonal()) + 1e-12
        correlations = terms.correlations / np.outer(self._spreads, self._spreads)
        self.strength = real_strength(correlations, self.n_people)
        self.own_share = 0.0 if model.survey_ is None else self._real_misfit(terms)
        self._errors = np.full(len(model.questions_), np.nan)
        with suppress(ValueError):  # Some saved models and the very largest have no errors.
            self._errors = model.standard_errors()["slope"].to_numpy()[: len(self._errors)]
        self.effects = None
        if model.outcome_question_ is not None:
            rate = self._weights @ classes
            self._classes = classes
            self._outcome = self._weights * (classes - rate) / np.sqrt(rate * (1 - rate))
            with_outcome = self._outcome @ self._standardized / self._spreads
            self.effects = Effects(correlations, with_outcome, self.n_people)

    def draw(self, share: float, random: np.random.Generator) -> Population:
        """A population of which the pilot's own people make this `share`."""
        model = self._model
        count = int(SIMULATED * max(1 - share, 0.1))
        answers = draw_people(self._plausible(random), model.class_shares_, count, random)[0]
        like = random.choice(len(self._weights), count, p=self._weights)
        answers[self._answers[like] == MISSING] = MISSING
        weights = np.full(count, (1 - share) / count)
        lent = random.permutation(len(self._weights))[: MOST_LENT if share else 0]
        if share:
            # The Bayesian bootstrap. Choosing among more than twice as many people varies enough.
            dealt = random.exponential(size=len(lent)) if len(self._weights) < 2 * MOST_LENT else 1
            own = self._weights[lent] * dealt
            answers = np.concatenate([answers, self._answers[lent]])
            weights = np.append(weights, share * own / own.sum())
        if self.effects is None:
            return Population(answers, model.questions_, weights[None], np.ones(1))
        coefficients, correlation = self.effects.draw(random)
        coefficients /= self._spreads
        auc = 0.5 + correlation * self._auc_per_correlation(coefficients) if correlation else 0.5
        scores = looked_up(self._scores, answers) @ coefficients
        chances = chances_from(scores, weights, model.class_shares_[1], auc)
        # A large pilot's own outcomes also hold what no straight line does, and little luck.
        luck = CAUTION * len(coefficients) / self.n_people
        if correlation**2 > luck:
            chances[count:] += (1 - luck / correlation**2) * (self._classes[lent] - chances[count:])
        within = split_by(chances, weights)
        return Population(answers, model.questions_, within, model.class_shares_)

    def _auc_per_correlation(self, coefficients: Floats) -> float:
        """What a score's AUC gains with its correlation. That depends on its shape in the pilot."""
        scores, rate = self._standardized @ coefficients, self._weights @ self._classes
        normal = 1 / np.sqrt(4 * np.pi * rate * (1 - rate))
        correlation = self._outcome @ scores / np.sqrt(self._weights @ scores**2)
        gain = (Roc(scores, self._classes, self._weights).auc - 0.5) / correlation
        # The ratio of two small numbers is noise, so it stays near that of a normal score.
        return float(np.clip(gain, 0.4 * normal, 1.2 * normal))

    def _plausible(self, random: np.random.Generator) -> Parameters:
        parameters = self._model.parameters_
        items, unit, rows = parameters.items, parameters.sds[0], parameters.question_of_row
        slopes = np.abs(items.slopes[: len(self._errors), 0]) + 1e-9
        noise = np.full(len(slopes), np.sqrt(LOGISTIC_VARIANCE) / unit)
        drawn = plausible_slopes(slopes, self._errors, noise, self.strength, self.n_people, random)
        flat = items.transformed(0.0).table
        steep = np.subtract(items.table, flat, out=np.zeros(flat.shape), where=np.isfinite(flat))
        items = items.with_table(flat + (drawn / slopes)[rows, None] * steep)
        stretch = np.hypot(drawn, noise) / np.hypot(slopes, noise)
        return replace(parameters, items=with_answers_kept(items, stretch[rows]))

    def _real_misfit(self, terms: Terms) -> float:
        """The James-Stein share of the squared gaps between observed and implied correlations."""
        scorer = self._model.scorer()
        people = (self._model.class_shares_[:, None] * scorer.priors).ravel()
        expected: Floats = np.hstack(np.einsum("cian,ia->cin", scorer.probabilities, self._scores))
        expected -= (expected @ people)[:, None]
        gaps = terms.correlations - terms.overlaps * (expected * people @ expected.T)
        scores, axis = self._standardized, terms.leading_axis()
        axis = axis / np.linalg.norm(axis)
        squares = (scores - np.outer(scores @ axis, axis) * (self._answers != MISSING)) ** 2
        by_chance = self._weights * squares.T @ squares / self.n_people
        pairs = np.triu_indices(len(gaps), 1)
        real = 1 - by_chance[pairs].sum() / ((gaps[pairs] ** 2).sum() + 1e-12)
        return float(np.clip(real, 0, self.n_people / (self.n_people + LEAST_MODEL)))
