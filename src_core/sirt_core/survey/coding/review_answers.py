"""The steps of the review that find what a column's values mean."""

from collections import Counter
from dataclasses import replace

from sirt_core.survey.cells.label_order import (
    is_unsure,
    lacks_a_middle,
    rank_labels,
)
from sirt_core.survey.coding.anchors import find_anchored, with_ends
from sirt_core.survey.coding.findings import Findings, Found
from sirt_core.survey.coding.notes import describe_doubt
from sirt_core.survey.evidence.scale_ends import judge_ends
from sirt_core.survey.limits import BLOCK
from sirt_core.survey.question import ItemName
from sirt_core.words import quoted

# "Not sure" is a scale's middle if it has this share of the answers; a way out is rarer.
_MIDDLE_SHARE = 0.1
# A code is no answer everywhere if a block of items shows it, but not where it is a common answer.
_MOST_WITH_NO_ANSWER = 0.25


def words_at_the_ends(findings: Findings) -> Found:
    unclear = [c for c in findings.open_to_review() if c.column.name not in findings.scales]
    for scale in find_anchored(unclear):
        columns, shown = with_ends(scale, findings.values, findings.rows)
        yield from columns
        if columns and not shown:
            yield (
                f"Check which word is which end in {quoted(c.name for c in columns)}: it was taken "
                "from their meaning, since the answers don't show it. If it is wrong, use order=."
            )


def unsure_middles(findings: Findings) -> Found:
    items = [item for item in findings.open_to_review() if lacks_a_middle(item.labels)]
    unsure = sum(
        count
        for item in items
        for value, count in zip(item.column.values, item.column.counts.tolist(), strict=True)
        if is_unsure(value.key)
    )
    common = unsure >= _MIDDLE_SHARE * (unsure + sum(item.n_answered for item in items))
    for item in items:
        ranks = {**(rank_labels(item.labels) or {})}
        middle = [value for value in item.column.values if is_unsure(value.key)]
        numbers = item.numbers.answers
        inside = any(numbers and numbers[0] < (v.number or 0) < numbers[-1] for v in middle)
        if middle and (inside or common) and not any(map(middle[0].matches, item.missing)):
            values = [value for value in item.answers if value.key in ranks] + middle
            rising = sorted(
                values, key=lambda v: (v.number or 0) if inside else ranks.get(v.key, 0)
            )
            yield replace(item.column, order=tuple({v.key: v.words for v in rising}.values()))


def codes_of_no_answer(findings: Findings) -> Found:
    """A label or a number that stands apart from several scales is no answer in any."""
    apart = Counter(
        value.key or value.number
        for name, scale in findings.scales.items()
        for value in findings.candidates[name].answers
        if value.number in scale.missing and (value.key or (value.number or 0) < 10)
    )
    for item in findings.open_to_review():
        numbers = [value.number for value in item.answers if value.number is not None]
        kept = findings.scales.get(item.column.name)
        doubted = kept.doubted if kept else ()
        codes = {
            value.number: count
            for value, count in item.answers.items()
            if value.number is not None
            and apart[value.key or value.number] >= BLOCK
            and (
                value.number < 0
                or value.number in doubted
                or (value.key and value.number in (0, *sorted(numbers)[-2:]))
            )
        }
        still = kept is None or not codes.keys() <= {*kept.missing}
        rare = sum(codes.values()) < _MOST_WITH_NO_ANSWER * item.n_answered
        if codes and still and rare:
            yield replace(item.column, missing=(*item.column.missing, *codes))


def ends_that_are_no_answer(findings: Findings) -> Found:
    names = list(findings.scales)
    questions = [
        # Labels of a known scale, and answers that someone put in order, are not in doubt.
        replace(scale.question, codes=())
        if findings.candidates[name].order or rank_labels(findings.candidates[name].labels)
        else scale.question
        for name, scale in findings.scales.items()
    ]
    missing, undecided = judge_ends(findings.values, questions)
    codes: dict[ItemName, list[float]] = {}
    for end in missing:
        for item in end.items:
            codes.setdefault(names[item], []).append(end.code)
        if end.code:
            label = questions[end.items[0]].labels[-1]
            yield (
                f"Check {label!r} in {quoted(names[item] for item in end.items)}: read as no "
                "answer, since those who chose it are about average on the related questions. If "
                "it is one, list the answers in order=."
            )
    for name, own in codes.items():
        column = findings.candidates[name].column
        yield replace(column, missing=(*column.missing, *own))
    for code in dict.fromkeys(end.code for end in undecided):
        doubted = [names[item] for end in undecided if end.code == code for item in end.items]
        yield describe_doubt((code,), doubted)
