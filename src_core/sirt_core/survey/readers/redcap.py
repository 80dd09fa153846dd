"""REDCap: raw codes, a separate dictionary, and several rows for one person."""

import html
import os
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from sirt_core.survey.cells.factorize import BLANK
from sirt_core.survey.cells.table import Column, Table
from sirt_core.survey.cells.values import key_of, tidy
from sirt_core.survey.coding.candidate import Candidate
from sirt_core.survey.coding.roles import ID, RECORD, TEXT, reason_in_name
from sirt_core.survey.coding.rows import identify
from sirt_core.survey.coding.scales import find_scales
from sirt_core.survey.limits import USUAL_ANSWERS
from sirt_core.survey.readers.long import one_value_each
from sirt_core.survey.readers.options import Options, Source
from sirt_core.survey.readers.redcap_gaps import with_missing_codes, with_unopened_forms
from sirt_core.survey.readers.tools import with_record
from sirt_core.words import quoted

_OWN_COLUMNS = (
    r"redcap .*|.* (complete|timestamp)|complete( \d+)?|event name|repeat inst(rument|ance)"
    r"|data access group|survey identifier"
)
_FIXED_CHOICES = {"yesno": "0, No | 1, Yes", "truefalse": "0, False | 1, True"}
_CHOICE_FIELDS = ("radio", "dropdown", "checkbox", "slider", *_FIXED_CHOICES)
# The names that the download and the API give to the dictionary's columns.
_DICTIONARY = {
    "name": "variable field name|field name",
    "type": "field type",
    "label": "field label",
    "choices": "(select )?choices.*",
    "identifier": "identifier",
}


def is_redcap(table: Table) -> bool:
    keys = [key_of(column.name) for column in table.columns]
    completes = any(key.endswith("complete") for key in keys)
    has_record = "record id" in keys or (keys[0].endswith("id") and keys[-1].endswith("complete"))
    return any(key.startswith("redcap ") for key in keys) or (completes and has_record)


def read_redcap(table: Table, options: Options) -> Table:
    table = with_unopened_forms(with_missing_codes(with_record(table, _OWN_COLUMNS)))
    record = table.get("record_id") or table.columns[0]
    if record.aside or (
        len(record.distinct) <= USUAL_ANSWERS and reason_in_name(record.name) != ID
    ):
        return table  # The export was made without the record's ID.
    others = [column for column in table.columns if column is not record]
    table = replace(
        table, columns=(replace(record, aside=ID), *others), roles={"person": record.name}
    )
    persons = identify(record)
    people = int(persons.max()) + 1
    if options.repeats == "keep" or people == len(persons) or (persons == BLANK).any():
        return table
    repeated = [
        column
        for column in others
        if column.aside != RECORD and np.bincount(persons[column.cells != BLANK]).max(initial=0) > 1
    ]
    note = f"Joined {len(persons):,} rows into one for each of {people:,} people."
    if repeated and options.repeats != "auto":
        note = f"Took each person's {options.repeats} answer to each question."
    elif repeated:
        # A log of visits or drugs is no reason to leave a person's answers on several rows.
        if not all(isinstance(why, str) for why in find_scales([*map(Candidate, repeated)])):
            return table
        varying = tuple(column.name for column in repeated)
        kept = tuple(column for column in table.columns if column not in repeated)
        table = replace(table, columns=kept, varying=varying)
        note += f" Set aside (differs between a person's rows): {quoted(varying)}."
    last = options.repeats == "last"
    columns = tuple(one_value_each(column, persons, people, last) for column in table.columns)
    return replace(table, columns=columns, index=pd.RangeIndex(people)).noting(note)


def dictionary_beside(source: Source) -> Path | None:
    """The dictionary in the export's folder: data_dictionary.csv, or the project's latest."""
    if not isinstance(source, str | os.PathLike):
        return None
    path = Path(source).expanduser()
    project = re.escape(re.sub(r"_DATA_.*", "", path.stem))
    pattern = re.compile(rf"{project}[_ -]?(data[_ -]?)?dictionary.*\.csv", re.IGNORECASE)
    return max(
        (file for file in path.parent.iterdir() if pattern.fullmatch(file.name)), default=None
    )


def with_dictionary(table: Table, dictionary: Table) -> Table:
    """Give the columns the wording and the choices of their fields."""
    parts = {
        part: column
        for part, pattern in _DICTIONARY.items()
        for column in dictionary.columns
        if re.fullmatch(pattern, key_of(column.name))
    }
    if not {"name", "type", "label", "choices"} <= parts.keys():
        raise ValueError(
            "The dictionary lacks REDCap's columns Variable / Field Name, Field Type, Field Label "
            "and Choices. To read the export without it, pass dictionary=False."
        )
    rows = (
        {part: c.text_at(row) for part, c in parts.items()} for row in range(len(dictionary.index))
    )
    fields = {row["name"].lower(): row for row in rows}
    columns = tuple(_described(column, fields) for column in table.columns)
    return replace(table, columns=columns).noting(
        "Wording and labels come from REDCap's dictionary."
    )


def _described(column: Column, fields: dict[str, dict[str, str]]) -> Column:
    name, _, box = str(column.name).lower().partition("___")
    if (field := fields.get(name)) is None:
        return column
    text = _plain(field["label"])
    if field.get("identifier", "").lower() == "y":
        return replace(column, text=text, aside=ID)
    if field["type"] not in _CHOICE_FIELDS:
        reason = "calculated from other fields" if field["type"] == "calc" else TEXT
        return replace(column, text=text, aside=column.aside or reason)
    choices = _FIXED_CHOICES.get(field["type"], field["choices"]).split("|")
    pairs = [choice.split(",", 1) for choice in choices if "," in choice]
    labels = {code.strip(): _plain(label) for code, label in pairs if field["type"] != "slider"}
    if box:
        own = (label for code, label in labels.items() if code.lower().replace("-", "_") == box)
        text = f"{text} [{next(own, box)}]"
        labels = {"0": "Unchecked", "1": "Checked"}
    aside = "" if column.aside == RECORD else column.aside
    return replace(column.with_choices(labels), text=text, aside=aside)


def _plain(markup: str) -> str:
    """Labels from REDCap's rich text editor are HTML."""
    return tidy(html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", " ", markup)))
