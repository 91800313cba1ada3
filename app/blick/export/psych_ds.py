"""Rearranging a data set folder by the rules of Psych-DS 1.5.

The bundle is for publishing, and a time to the second could be matched with a recruiter's records.
So it gives dates only.
"""

import csv
from collections.abc import Callable
from pathlib import Path
from typing import Any

from blick.export.codebook import ESCAPING
from blick.export.dataset import STUDY_FILE, Written, csv_file, write_json
from blick_analysis.formats.folder import psych_ds_name

DESCRIPTION_FILE = "dataset_description.json"
TIME_ENDING = "_utc"
DATE_LENGTH = len("2000-01-31")
DATES_ONLY = " This copy gives the date only."


def convert_to_psych_ds(folder: Path, written: Written) -> None:
    (folder / "data").mkdir()
    meanings: dict[str, dict[str, None]] = {}
    for name, columns in written.columns.items():
        if any(column.name.endswith(TIME_ENDING) for column in columns):
            _edit_rows(folder / name, _without_times)
        (folder / name).rename(folder / psych_ds_name(name.removesuffix(".csv")))
        for column in columns:
            meanings.setdefault(column.name, {})[_meaning(column.name, column.description)] = None
    _edit_rows(
        folder / "codebook.csv",
        lambda row: row | {"description": _meaning(row["column"], row["description"])},
    )
    about = _without_times(written.about)
    write_json(folder / STUDY_FILE, about)
    origin = "SIMULATED data, from a model and not from people. " if about["simulated"] else ""
    write_json(
        folder / DESCRIPTION_FILE,
        {
            "@context": "https://schema.org",
            "@type": "Dataset",
            "name": about["title"],
            "description": f"{origin}{about['versions'][-1]['method']} {ESCAPING}",
            "variableMeasured": [
                {"@type": "PropertyValue", "name": name, "description": " Or: ".join(descriptions)}
                for name, descriptions in meanings.items()
            ],
        },
    )


def _without_times(row: dict[str, Any]) -> dict[str, Any]:
    return row | {key: row[key][:DATE_LENGTH] for key in row if key.endswith(TIME_ENDING)}


def _meaning(column: str, description: str) -> str:
    return description + DATES_ONLY * column.endswith(TIME_ENDING)


def _edit_rows(table: Path, edit: Callable[[dict[str, str]], dict[str, str]]) -> None:
    with table.open(encoding="utf-8", newline="") as file:
        reader = csv.DictReader(file)
        header, rows = reader.fieldnames or (), list(reader)
    with csv_file(table, header) as write_rows:
        write_rows(tuple(edit(row).values()) for row in rows)
