"""Questions whose answers have no known order, as nominal items."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from sirt_core.survey.coding.candidate import Candidate
from sirt_core.survey.coding.scales import Scale, Unclear, scale_of
from sirt_core.survey.limits import FEWEST_TO_SHARE
from sirt_core.survey.question import ItemName

# Each answer has parameters of its own, so a longer list, as of countries, is beyond most samples.
MOST_ANSWERS = 15


def nominal_scales(
    columns: Mapping[ItemName, Unclear], candidates: Mapping[ItemName, Candidate]
) -> dict[ItemName, Scale]:
    """A scale in no order for each that can have one. An exam's letters wait for their key."""
    people: Counter[str] = Counter()
    for name in columns:
        for value, count in candidates[name].answers.items():
            people[value.key] += count
    scales = {}
    for name, unclear in columns.items():
        item = candidates[name]
        given = [
            value
            for value in item.answers
            if value.plain in unclear.answers or value.number is None
        ]
        kept = [v for v in given if v.number is not None or people[v.key] >= FEWEST_TO_SHARE]
        # Numbers keep their codes, and words follow by spelling, whatever the order of the rows.
        codes: dict[str | float, float] = {v.number: v.number for v in kept if v.number is not None}
        words = sorted({value.key for value in kept if value.number is None})
        codes |= {key: place + max(codes.values(), default=0) for place, key in enumerate(words, 1)}
        # Two answers are unclear only where they may be comments.
        is_question = len(unclear.answers) > 2 and not unclear.holds_letters
        if is_question and 1 < len(codes) <= MOST_ANSWERS:
            scale = scale_of(item, {value: codes[value.identity] for value in kept})
            rare = {value.plain for value in given if value not in kept}
            scales[name] = replace(
                scale,
                question=replace(scale.question, ordered=False),
                missing=tuple(value for value in scale.missing if value not in rare),
                n_rare=sum(item.answers[value] for value in given if value not in kept),
            )
    return scales
