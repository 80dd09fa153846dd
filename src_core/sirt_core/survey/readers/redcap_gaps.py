"""What REDCap writes where there is no answer: codes in letters, and 0 in every checkbox."""

import re
from dataclasses import replace

import numpy as np

from sirt_core.arrays import Mask
from sirt_core.survey.cells.factorize import BLANK
from sirt_core.survey.cells.table import Column, Table
from sirt_core.survey.coding.roles import RECORD

# REDCap's missing data codes, which are HL7's. An export of labels has "Unknown (UNK)".
_CODES = "NI|INV|UNK|NASK|ASKU|NAV|NAVU|MSK|NA|NP|QS|QI|TRC|UNC|DER|PINF|NINF|OTH"
_MISSING = re.compile(rf"({_CODES})|.* \(({_CODES})\)")
_BOX = re.compile(r"(?P<field>.+?)(___(?P<code>\w+)| \(choice=(?P<label>.*)\))")


def with_missing_codes(table: Table) -> Table:
    """Declare the codes missing. A checkbox field has a box for each, which blanks its others."""
    columns = []
    coded: dict[str, Mask] = {}
    for column in table.columns:
        box = _BOX.fullmatch(str(column.name))
        if box and _MISSING.fullmatch((box["code"] or "").upper() or box["label"]):
            coded[box["field"]] = coded.get(box["field"], False) | _ticked(column)
            column = replace(column, aside=RECORD)
        elif column.distinct.dtype.kind in "OU" and len(column.distinct) < len(column.cells):
            codes = tuple(cell for cell in column.distinct if _MISSING.fullmatch(str(cell)))
            column = replace(column, missing=codes)
        columns.append(column)
    for place, column in enumerate(columns):
        if (box := _BOX.fullmatch(str(column.name))) and box["field"] in coded:
            columns[place] = _blanked(column, coded[box["field"]])
    return replace(table, columns=tuple(columns))


def with_unopened_forms(table: Table) -> Table:
    """Blank the checkboxes of a form on which nothing was entered. Each form ends in its status."""
    form: list[Column] = []
    for column in table.columns[1:]:
        if not re.search(r"_complete$|^Complete\?", str(column.name)):
            form += [column] * (column.aside != RECORD)
            continue
        boxes = [each for each in form if _BOX.fullmatch(str(each.name))]
        opened = _ticked(column)
        for each in form if boxes else ():
            opened |= _ticked(each) if each in boxes else each.cells != BLANK
        table = table.with_columns(_blanked(box, ~opened) for box in boxes)
        form = []
    return table


def _ticked(column: Column) -> Mask:
    """Who has anything but the 0, "Unchecked" or "Incomplete" that REDCap fills in."""
    return column.rows_with(
        [v.number != 0 and v.key not in ("unchecked", "incomplete") for v in column.values]
    )


def _blanked(column: Column, rows: Mask) -> Column:
    return replace(column, cells=np.where(rows, BLANK, column.cells)).compact()
