"""What coding decided, in words. Notes are saved and printed, so they quote only items' answers."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

from sirt_core.survey.coding.scales import Scale, Unclear
from sirt_core.survey.question import ItemName, Question
from sirt_core.words import counted, listed, quoted

Key = TypeVar("Key", bound=Hashable)
_EVERY = 500
# Notes are ranked by how they begin: first what needs a decision, then what changed the data,
# and last what is routine.
_RANKS = (
    "Used in no order",
    "Set aside for now",
    "Check",
    "Outcome",
    "No outcome",
    "Left out",
    "Took",
    "Read",
    "",
    "Set aside",
    "Ordered",
    "Recoded",
)


def ranked(notes: Iterable[str]) -> tuple[str, ...]:
    """Each note once, and those that matter most first."""

    def rank(note: str) -> int:
        return _RANKS.index(max(filter(note.startswith, _RANKS), key=len))

    return tuple(sorted(dict.fromkeys(notes), key=rank))


def names_other_columns(note: str) -> bool:
    """Whether it names columns that are no items, which a page for others must not hold."""
    return note.startswith("Set aside")


def describe_unordered(
    columns: Mapping[ItemName, Unclear], nominal: Mapping[ItemName, Scale]
) -> list[str]:
    """No order is offered: the one in which the answers first appear would look like advice."""
    letters = [name for name, unclear in columns.items() if unclear.holds_letters]
    notes = []
    advice = (
        "If they have one, give it in sw.CodebookEditor, or list them from lowest to highest in "
        "order=[...], which orders every column with those answers. A slip can be mended with "
        "respell=, and a value that is no answer named in missing=."
    )
    if nominal:
        notes.append(
            f"Used in no order, since that of the answers is not known: {quoted(nominal, _EVERY)}. "
            + advice
        )
    if rare := {name: scale.n_rare for name, scale in nominal.items() if scale.n_rare}:
        notes.append(
            f"Took {counted(sum(rare.values()), 'answer')} as missing in {quoted(rare, _EVERY)}: "
            "hardly anyone else wrote the same."
        )
    if others := [name for name in columns if name not in letters and name not in nominal]:
        notes.append(
            "Set aside for now (too many or too rare answers, in no known order): "
            f"{quoted(others, _EVERY)}. " + advice * (not nominal)
        )
    if letters:
        notes.append(
            f"Set aside for now (letters, as in an exam): {quoted(letters, _EVERY)}. "
            f"They need a key, as in key={{{letters[0]!r}: 'B', ...}} or key='BDAC...'."
        )
    return notes


def describe_doubt(codes: Sequence[float], names: Sequence[ItemName]) -> str:
    return (
        f"Check {quoted(codes)} in {quoted(names, _EVERY)}: read as on the scale, but the data "
        f"can't tell. If it means no answer, use missing={{{names[0]!r}: {list(codes)}}}, or "
        f"missing={list(codes)} for every column."
    )


def describe_lone(names: Sequence[ItemName]) -> str:
    return (
        f"Check {quoted(names, _EVERY)}: read as ordered, but in no block of like questions. "
        "Background, such as sex or age, and the codes of a list in no order belong in ignore=, "
        "an outcome in outcome=, and a true question in include=."
    )


def describe_aside(reasons: Mapping[ItemName, str]) -> list[str]:
    groups = _grouped((why, name) for name, why in reasons.items())
    return [f"Set aside ({why}): {quoted(names, _EVERY)}." for why, names in groups.items()]


def describe_recoded(questions: Iterable[Question]) -> list[str]:
    recoded = _grouped(
        ((q.column_codes, q.codes), f"{q.column!r} as {q.name!r}")
        for q in questions
        if q.column is not None
    )
    return [
        f"Recoded {', '.join(map(str, pairs))}: {_numbers(old)} became {_numbers(new)}."
        for (old, new), pairs in recoded.items()
    ]


def _numbers(codes: Iterable[float]) -> str:
    return listed((f"{code:g}" for code in codes), 12)


def describe_scales(scales: Sequence[Scale]) -> list[str]:
    def where(names: Iterable[ItemName]) -> str:
        every = list(names)
        return "every item" if len(every) == len(scales) > 1 else quoted(every, _EVERY)

    notes = [
        f"Ordered as {' < '.join(labels)}{how} in {where(names)}."
        for by, how in (("user", ", as asked,"), ("words", ""))
        for labels, names in _orders([scale for scale in scales if scale.ordered_by == by]).items()
        if len(labels) > 1
    ]
    if names := [s.question.name for s in scales if s.ordered_by == "chance"]:
        notes.append(f"Ordered by spelling, since two answers need no order, in {where(names)}.")
    if names := [s.question.name for s in scales if s.ordered_by == "codes"]:
        notes.append(
            f"Check the order of the answers in {where(names)}: it is that of the file's codes. "
            "If they have no order, use ignore=."
        )
    missing = _grouped((s.missing, s.question.name) for s in scales if s.missing)
    notes += [f"Took {quoted(values)} as missing in {where(n)}." for values, n in missing.items()]
    if imputed := {s.question.name: s.imputed for s in scales if s.imputed}:
        notes.append(
            f"Took {counted(sum(imputed.values()), 'fraction')} as missing in {where(imputed)}: "
            "among whole answers, they were imputed. To keep them, list them in order=."
        )
    doubted = _grouped((s.doubted, s.question.name) for s in scales if s.doubted)
    notes += [describe_doubt(values, names) for values, names in doubted.items()]
    for count, what in enumerate(("No one answered", "Everyone gave the same answer to")):
        if names := [s.question.name for s in scales if len(s.question.codes) == count]:
            notes.append(f"{what} {quoted(names, _EVERY)}.")
    return notes


def _orders(scales: Sequence[Scale]) -> dict[tuple[str, ...], list[ItemName]]:
    """The items by their answers. One on which some answer went unused is under the whole scale."""
    labels = {scale.question.name: scale.question.labels for scale in scales}
    longest_first = sorted(dict.fromkeys(labels.values()), key=len, reverse=True)
    wholes = {part: next(w for w in longest_first if _is_part(part, w)) for part in longest_first}
    return _grouped((wholes[own], name) for name, own in labels.items())


def _is_part(labels: tuple[str, ...], whole: tuple[str, ...]) -> bool:
    remaining = (label.casefold() for label in whole)
    return all(label.casefold() in remaining for label in labels)


def _grouped(pairs: Iterable[tuple[Key, ItemName]]) -> dict[Key, list[ItemName]]:
    groups: dict[Key, list[ItemName]] = {}
    for key, name in pairs:
        groups.setdefault(key, []).append(name)
    return groups
