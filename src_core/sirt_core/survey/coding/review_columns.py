"""The steps of the review that find which columns are questions."""

from collections import Counter
from dataclasses import replace
from itertools import compress

import numpy as np

from sirt_core.survey.cells.label_order import (
    is_answer_code,
    rank_labels,
)
from sirt_core.survey.cells.values import key_of, rank_values
from sirt_core.survey.coding import roles
from sirt_core.survey.coding.candidate import Candidate
from sirt_core.survey.coding.findings import Findings, Found
from sirt_core.survey.coding.notes import describe_lone
from sirt_core.survey.coding.scales import Unclear
from sirt_core.survey.coding.screening import Company, reason_in_values
from sirt_core.survey.evidence.beside import correlations
from sirt_core.survey.evidence.copies import copies
from sirt_core.survey.evidence.derived import derived_items
from sirt_core.survey.evidence.lone import boxes_of_one_choice, lone_items
from sirt_core.survey.limits import BLOCK, USUAL_ANSWERS
from sirt_core.survey.readers.wording import question_in

# Background seldom correlates this much with a question on its scale.
_CLOSELY_RELATED = 0.3


def questions_despite_their_names(findings: Findings) -> Found:
    """Such as "Sex" with the others' labels, or "Country" among other kinds of music."""
    for name, item in findings.candidates.items():
        named = findings.found[name] == roles.reason_in_header(item.column)
        if named and not (item.column.aside or reason_in_values(item)) and _is_like(item, findings):
            yield replace(item.column, is_question=True)


def _is_like(item: Candidate, findings: Findings) -> bool:
    """Whether it is on the others' scale. Bare numbers need their stem, place or answers too."""
    if key_of(item.column.name) in ("female", "male"):
        return False
    worded = [value for value in item.answers if value.key and not is_answer_code(value.key)]
    if worded and rank_values(worded):
        return any(len(item.labels & findings.candidates[n].labels) > 1 for n in findings.scales)
    codes, names = item.numbers.answers, list(findings.candidates)
    alike = {name: scale.question.codes == codes for name, scale in findings.scales.items()}
    stem = question_in(item.column.name)
    if stem and sum(same and question_in(name) == stem for name, same in alike.items()) > 1:
        return True
    if min(len(codes), sum(alike.values())) <= BLOCK:
        return False
    place = names.index(item.column.name)
    amid = sum(alike.get(name, False) for name in names[max(0, place - 1) : place + 2]) == 2
    values = np.column_stack(
        [item.numbers_at(findings.rows), findings.values[:, [*alike.values()]]]
    )
    return amid or bool(np.abs(correlations(values)[0]).max() > _CLOSELY_RELATED)


def copied_questions(findings: Findings) -> Found:
    """In a file, a column that another tells. A score tells only a grade that is put in words."""
    found = findings.found
    items = [c for name, c in findings.candidates.items() if not isinstance(found[name], str)]
    if not (findings.from_file and items):
        return
    different = {(item.labels, tuple(sorted(item.tally.values()))) for item in items}
    uses = Counter(label for labels, _ in different for label in labels)

    def is_unordered_scale(item: Candidate) -> bool:
        """Labels that other questions have too are a scale, whose order their codes give."""
        shared = sum(uses[label] > 1 for label in item.labels)
        return isinstance(found[item.column.name], Unclear) and shared > 2

    items = [*findings.scores, *sorted(items, key=is_unordered_scale)]
    answers = np.column_stack([item.groups_at(findings.rows) for item in items])
    names = [item.column.name for item in items]
    for source, copy in copies(answers, [*map(str, names)]):
        kind = found[names[copy]]
        if not isinstance(found[names[source]], str) and not isinstance(kind, str):
            yield replace(items[copy].column, aside=roles.COPY)
        elif isinstance(kind, Unclear):
            yield replace(items[copy].column, aside=roles.TOTAL)


def possible_background(findings: Findings) -> Found:
    """In bare codes, or a language that is not known, nothing tells sex from a question."""
    varies = [len(scale.question.codes) > 1 for scale in findings.scales.values()]
    questions = [scale.question for scale in compress(findings.scales.values(), varies)]
    if not questions:
        return
    values = findings.values[:, varies]
    company = Company(list(findings.candidates.values()))
    names = []
    for question, is_lone, is_box in zip(
        questions,
        lone_items(values, questions),
        boxes_of_one_choice(values, questions),
        strict=True,
    ):
        item = findings.candidates[question.name]
        if item.forced or item.order:
            continue
        if len(item.labels) > 1:  # With one, as in "5 or more", the numbers are bare.
            is_pair = len(item.labels) == len(question.codes) == 2
            odd = (is_pair and not rank_labels(item.labels)) or roles.may_be_ages(item.labels)
            # Bands of income or of years have numbers in their labels.
            odd |= is_lone and any(map(str.isdigit, "".join(item.labels)))
            if odd and company.stands_alone(item) and roles.is_background(item.column):
                yield replace(item.column, aside=roles.BACKGROUND)
                continue
            doubted = (is_pair and is_lone) or (odd and company.stands_alone(item))
        else:
            doubted = is_lone and len(question.codes) <= USUAL_ANSWERS
        if is_box or (doubted and roles.may_be_background(question.text)):
            names.append(question.name)
    if names:
        yield describe_lone(names)


def totals_and_grades(findings: Findings) -> Found:
    measures = [item.numbers_at(findings.rows) for item in findings.scores]
    scales = [scale.question.codes for scale in findings.scales.values()]
    values = findings.values.copy()
    for item, (name, scale) in enumerate(findings.scales.items()):
        if scale.imputed:  # Or it is a mean of a few items, which is often whole.
            values[:, item] = findings.candidates[name].numbers_at(findings.rows)
            scales[item] = findings.candidates[name].numbers.answers
    derived = derived_items(values, scales, np.array(measures).T if measures else None)
    for name, is_derived in zip(findings.scales, derived, strict=True):
        if is_derived and not findings.candidates[name].column.order:
            yield replace(findings.candidates[name].column, aside=roles.TOTAL)
