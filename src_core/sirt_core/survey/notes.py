"""What coding decided, in words. Notes are saved and printed, so they quote only items' answers."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

from sirt_core.survey.question import ItemName
from sirt_core.survey.scales import Scale
from sirt_core.words import quoted

Key = TypeVar("Key", bound=Hashable)
_EVERY = 500


def describe_aside(reasons: Mapping[ItemName, str]) -> list[str]:
    groups = _grouped((why, name) for name, why in reasons.items())
    return [f"Set aside ({why}): {quoted(names, _EVERY)}." for why, names in groups.items()]


def describe_scales(scales: Sequence[Scale]) -> list[str]:
    worded = [scale.question for scale in scales if scale.ordered_by_words]
    longest_first = sorted(dict.fromkeys(q.labels for q in worded), key=len, reverse=True)
    # A question on which no one chose some answer is listed under the whole scale.
    wholes = {
        labels: next(whole for whole in longest_first if _is_part(labels, whole))
        for labels in longest_first
    }
    orders = _grouped((wholes[question.labels], question.name) for question in worded)
    missing = _grouped((s.missing, s.question.name) for s in scales if s.missing)

    def where(names: list[ItemName]) -> str:
        return "every item" if len(names) == len(scales) > 1 else quoted(names, _EVERY)

    notes = [
        f"Ordered as {' < '.join(labels)} in {where(names)}."
        for labels, names in orders.items()
        if len(labels) > 1
    ]
    notes += [
        f"Read {quoted(values)} as missing in {where(names)}." for values, names in missing.items()
    ]
    doubted = _grouped((s.doubted, s.question.name) for s in scales if s.doubted)
    notes += [
        f"Read {quoted(values)} as on the scale in {where(names)}; if not, use missing=."
        for values, names in doubted.items()
    ]
    for scale in scales:
        if (question := scale.question).column is not None:
            notes.append(
                f"Recoded {question.column!r} as {question.name!r}: "
                f"{quoted(question.column_codes)} became {quoted(question.codes)}."
            )
    for count, what in enumerate(("No one answered", "Everyone gave the same answer to")):
        if names := [s.question.name for s in scales if len(s.question.codes) == count]:
            notes.append(f"{what} {quoted(names, _EVERY)}.")
    return notes


def _is_part(labels: tuple[str, ...], whole: tuple[str, ...]) -> bool:
    remaining = (label.casefold() for label in whole)
    return all(label.casefold() in remaining for label in labels)


def _grouped(pairs: Iterable[tuple[Key, ItemName]]) -> dict[Key, list[ItemName]]:
    groups: dict[Key, list[ItemName]] = {}
    for key, name in pairs:
        groups.setdefault(key, []).append(name)
    return groups
