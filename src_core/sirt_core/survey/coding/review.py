"""What shows only when the columns are seen together.

Each step writes what it finds into the columns, as if the file had said so, and the scales are
then found again. So whatever the user says still comes first.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import takewhile

from sirt_core.survey.cells.table import Column, Table
from sirt_core.survey.coding import review_answers, review_columns
from sirt_core.survey.coding.candidate import Candidate, candidate_for
from sirt_core.survey.coding.choices import Choices
from sirt_core.survey.coding.findings import Findings
from sirt_core.survey.coding.notes import describe_doubt
from sirt_core.survey.coding.outcome import answer_groups
from sirt_core.survey.coding.scales import find_scales
from sirt_core.survey.limits import BLOCK, CROWDED, USUAL_ANSWERS
from sirt_core.survey.question import ItemName

_STEPS = (
    review_columns.questions_despite_their_names,
    review_answers.words_at_the_ends,
    review_answers.unsure_middles,
    review_answers.codes_of_no_answer,
    review_answers.ends_that_are_no_answer,
    review_columns.copied_questions,
    review_columns.totals_and_grades,
    review_columns.possible_background,
)


def reviewed(
    table: Table, names: list[ItemName], choices: Choices, forced: set[ItemName]
) -> tuple[Table, Findings]:
    """Find each column's scale, and again whenever the columns together show more."""

    def found_in(columns: list[Column], known: Mapping[ItemName, Candidate]) -> Findings:
        fresh = {c.name: candidate_for(table, c, choices, c.name in forced) for c in columns}
        candidates = {**known, **fresh}
        found = dict(zip(candidates, find_scales(list(candidates.values())), strict=True))
        return Findings(len(table.index), table.from_file, candidates, found)

    findings = found_in([table.find(name, "items") for name in names], {})
    for step in _STEPS if names else ():
        results = list(step(findings))
        table = table.noting(*(each for each in results if isinstance(each, str)))
        if changed := [each for each in results if isinstance(each, Column)]:
            table = table.with_columns(changed)
            findings = found_in(changed, findings.candidates)
    if choices.outcome is not None:
        table = _with_outcomes_gaps(table, table.find(choices.outcome, "outcome"), findings)
        outcome = candidate_for(table, table.find(choices.outcome, "outcome"), choices)
        table = table.noting(*_doubts_of_outcome(outcome, findings))
    return table, findings


def _doubts_of_outcome(outcome: Candidate, findings: Findings) -> Iterator[str]:
    """An 8 stands apart from items of 1 to 3, but not from an outcome of 1 to 7."""
    gaps = findings.gaps
    if gaps and 2 < len(outcome.column.distinct) <= CROWDED and not outcome.order:
        highest = [group[0] for group in answer_groups(outcome)[0]][::-1]
        doubted = takewhile(lambda value: not value.words and gaps[value.plain] >= BLOCK, highest)
        if codes := sorted(value.number for value in doubted if value.number is not None):
            yield describe_doubt(codes, [outcome.column.name])


def _with_outcomes_gaps(table: Table, outcome: Column, findings: Findings) -> Table:
    """Where 0 or -1 is no answer in most items, it is none in an outcome with two other values."""
    usual = [code for code, items in findings.gaps.items() if 2 * items > len(findings.scales)]
    codes = [code for code in usual if not isinstance(code, str) and code <= 0]
    if not (codes and 2 < len(outcome.distinct) <= USUAL_ANSWERS):
        return table
    counts = dict(zip((v.number for v in outcome.values), outcome.counts.tolist(), strict=True))
    rare = [code for code in codes if 10 * counts.get(code, 0) < len(outcome.cells)]
    return table.with_columns([replace(outcome, missing=(*outcome.missing, *rare))] * bool(rare))
