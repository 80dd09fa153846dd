"""An exam marked by one key, with all that follows from it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from sirt_core.arrays import Mask
from sirt_core.classical import TOTAL, ItemAnalysis, analyze_scores
from sirt_core.exams.flags import BY_URGENCY, Evidence, Flag, flags_of
from sirt_core.exams.grades import Grades
from sirt_core.survey import (
    FULL_MARKS,
    MEASURE,
    MISSING,
    ItemName,
    Survey,
    read_survey,
    scored_question,
)
from sirt_core.words import quoted


@dataclass(frozen=True, eq=False)
class Review:
    """See `review_exam`.

    Attributes:
        survey: Marked by the present key, with the dropped questions still in it.
        kept: (items,), those that count.
    """

    survey: Survey
    kept: Mask
    analysis: ItemAnalysis
    grades: Grades

    @cached_property
    def option_rows(self) -> list[slice]:
        """Each question's rows in `analysis.options`."""
        items = self.analysis.items.index.get_indexer(
            self.analysis.options.index.get_level_values(0)
        )
        ends = np.bincount(items, minlength=len(self.kept)).cumsum().tolist()
        return [slice(*pair) for pair in zip([0, *ends], ends, strict=False)]

    @cached_property
    def flags(self) -> list[Flag]:
        """On the questions that count, the most urgent first."""
        items, options = self.analysis.items, self.analysis.options
        labels = options.index.get_level_values("answer").tolist()
        right, shares, correlations = (
            options[name].to_numpy() for name in ("right", "share", "item_rest")
        )
        figures = items[["n", "item_rest", "alpha_without"]].to_numpy().tolist()
        evidence = [
            Evidence(
                item,
                n,
                own,
                alpha,
                labels[rows],
                right[rows],
                shares[rows],
                correlations[rows],
                item in self.survey.picks,
            )
            for item, (n, own, alpha), rows in zip(
                self.survey.items, figures, self.option_rows, strict=True
            )
        ]
        found = [flag for place in np.flatnonzero(self.kept) for flag in flags_of(evidence[place])]
        return sorted(found, key=lambda flag: BY_URGENCY.index(flag.kind))


def as_exam(source: Any) -> Survey:
    """A survey whose every item has a marking. Numbers with no key are taken as marks."""
    survey = source if isinstance(source, Survey) else read_survey(source)
    has_letters = any(note.startswith("Set aside for now (letters") for note in survey.notes)
    if not survey.questions or (has_letters and not survey.key):
        raise ValueError(
            "An exam needs its key: make the survey with sw.read_survey(..., key=...)."
        )
    if unordered := [question.name for question in survey.questions if not question.ordered]:
        raise ValueError(
            f"{unordered[0]!r} needs its right answer: give it in read_survey(key=...)."
        )
    if unmarked := {q.name: "scored" for q in survey.questions if not q.marking}:
        # Read as a questionnaire, a sheet has lost its full marks and any question with many marks.
        lost = {why for why in (FULL_MARKS, MEASURE) if f"({why})" in "".join(survey.notes)}
        if lost and isinstance(source, str | PathLike | pd.DataFrame):
            survey = read_survey(source, key="scored")
        elif FULL_MARKS in lost:
            raise ValueError('To use its row of full marks, read the file with key="scored".')
        else:
            survey = read_survey(survey, key=survey.key | unmarked)
    doubts = {
        q.name: q.marking.points for q in survey.questions if q.marking and q.marking.is_doubtful
    }
    if doubts:
        raise ValueError(
            f"Grades need the full marks of {quoted(doubts)}, which the file does not give. Say "
            f"them in sw.read_survey(..., points=). The best marks are {doubts}."
        )
    return survey


def review_exam(
    exam: Survey,
    key: Mapping[ItemName, Sequence[str]] | None = None,
    dropped: Collection[ItemName] = (),
    scoring: str = "correct",
) -> Review:
    """Mark an exam, analyze it and grade it.

    Args:
        exam: From `as_exam`.
        key: The accepted options of the questions whose key is changed.
        dropped: The questions that count for no one.
        scoring: "correct" counts each question as 1, and part of its marks as that part of 1.
            "points" counts it as what the file says that it is worth.
    """
    survey = _rekeyed(exam, key or {})
    markings = [question.marking for question in survey.questions if question.marking]
    points = np.array([marking.points for marking in markings], float)
    is_bonus = points == 0
    points[is_bonus] = [max(*q.codes, 0, 1) for q in compress(survey.questions, is_bonus)]
    full = np.where([bool(marking.options) for marking in markings], 1, points)
    worth = points if scoring == "points" else np.ones(len(points))
    scores = survey.responses.to_numpy() * (worth / full)
    worth = worth * ~is_bonus
    kept = np.array([item not in dropped for item in survey.items])
    analysis = analyze_scores(survey, scores, {TOTAL: kept})
    given = ~np.isnan(scores) & kept
    score, out_of = np.nan_to_num(scores) @ kept, given @ worth
    weights = survey.case_weights if survey.weight_kind == "frequency" else np.ones(len(survey))
    # The error of a sum grows as the root of its length, and students may have fewer questions.
    usual = np.average(out_of, weights=weights * (out_of > 0)) if out_of.any() else np.nan
    margin = 100 * analysis.scales["sem"].iloc[0] / np.sqrt(usual * worth[given.any(axis=0)].sum())
    return Review(survey, kept, analysis, Grades(score, out_of, weights, float(margin)))


def _rekeyed(exam: Survey, key: Mapping[ItemName, Sequence[str]]) -> Survey:
    answers, questions = exam.answers.copy(), list(exam.questions)
    for place, question in enumerate(exam.questions):
        if question.name in key and question.marking:
            marking = replace(question.marking, right=tuple(key[question.name]))
            accepted = [marking.options.index(option) for option in marking.right]
            given = answers[:, place] != MISSING
            codes, answers[given, place] = np.unique(
                np.isin(exam.picks[question.name][given], accepted), return_inverse=True
            )
            scored = scored_question(question.name, question.text, marking)
            questions[place] = scored.with_answers(codes.astype(int).tolist())
    return replace(exam, answers=answers, questions=tuple(questions))
