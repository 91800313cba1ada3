"""A data set folder as one Excel workbook."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tqdm import tqdm
from xlsxwriter import Workbook

from blick.export.dataset import Written
from blick_analysis.formats.spreadsheet import unescape

EXCEL_ROWS = 1_048_576


def write_workbook(folder: Path, written: Written, out: Path, sheet_rows: int = EXCEL_ROWS) -> None:
    """A sheet for each file, continued on further sheets past Excel's last row."""
    with Workbook(out, {"constant_memory": True, "use_zip64": True, "tmpdir": folder}) as workbook:
        for name, columns in (written.columns | {"codebook.csv": ()}).items():
            numeric = {column.name for column in columns if column.type != "text"}
            with (folder / name).open(encoding="utf-8", newline="") as file:
                _write_table(workbook, Path(name).stem, csv.reader(file), numeric, sheet_rows)
        methods = [[f"version {v['version']}", v["method"]] for v in written.about["versions"]]
        facts = [[key, str(written.about[key])] for key in ("name", "title", "simulated", "blick")]
        _write_table(
            workbook, "study", iter([["fact", "value"], *facts, *methods]), set(), sheet_rows
        )


def _write_table(
    workbook: Workbook, name: str, rows: Iterator[list[str]], numeric: set[str], sheet_rows: int
) -> None:
    header = next(rows)
    is_number = [column in numeric for column in header]
    sheet = _new_sheet(workbook, name, header)
    for index, row in enumerate(tqdm(rows, name, unit=" rows", leave=False, disable=None, delay=1)):
        part, line = divmod(index, sheet_rows - 1)
        if part and not line:
            sheet = _new_sheet(workbook, f"{name} {part + 1}", header)
        for place, cell in enumerate(row):
            if cell and is_number[place]:
                sheet.write_number(line + 1, place, float(cell))
            elif cell:
                # A string cell is never run as a formula, so it needs no apostrophe.
                sheet.write_string(line + 1, place, unescape(cell))


def _new_sheet(workbook: Workbook, name: str, header: list[str]) -> Any:
    sheet = workbook.add_worksheet(name)
    sheet.set_column(0, len(header) - 1, 16)
    sheet.freeze_panes(1, 0)
    sheet.write_row(0, 0, header, workbook.add_format({"bold": True}))
    return sheet
