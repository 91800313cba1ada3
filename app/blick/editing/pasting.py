"""Rows that were copied from a spreadsheet, or saved by one."""

import msgspec

from blick_analysis.formats.errors import InputError
from blick_analysis.formats.grids import grids
from blick_analysis.formats.tables import column_names, read_rows

MAX_ROWS = 5000
PASTED = "The pasted rows"


def read_pasted(data: bytes, file: str, known: list[str], shown: list[str]) -> bytes:
    """As JSON. Without a `known` heading, the cells fill the columns that are `shown`."""
    name = file or PASTED
    headings: list[str] = []
    for grid in grids(data, name):
        for above, (_, cells) in enumerate(grid.top):
            found = [column for column in column_names(cells) if column in known]
            # Among pasted rows, one cell may be a heading's word by chance.
            if file or not above or len(found) > 1:
                headings = max(headings, found, key=len)
    if file and not headings:
        raise InputError(f"{file} needs a row of headings, such as {', '.join(shown[:3])}.")
    if not headings:
        data, headings = "\t".join(shown).encode() + b"\n" + data, shown
    rows = read_rows(data, name, headings)
    if not 0 < len(rows) <= MAX_ROWS:
        raise InputError(f"Give 1 to {MAX_ROWS:,} rows below the headings.")
    return msgspec.json.encode([row.cells for row in rows])
