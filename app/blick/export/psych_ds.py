"""Rearranging a data set folder by the rules of Psych-DS 1.5."""

from pathlib import Path

from blick.export.codebook import ESCAPING
from blick.export.dataset import Written, write_json
from blick_analysis.formats.folder import psych_ds_name

DESCRIPTION_FILE = "dataset_description.json"


def convert_to_psych_ds(folder: Path, written: Written) -> None:
    (folder / "data").mkdir()
    meanings: dict[str, dict[str, None]] = {}
    for name, columns in written.columns.items():
        (folder / name).rename(folder / psych_ds_name(name.removesuffix(".csv")))
        for column in columns:
            meanings.setdefault(column.name, {})[column.description] = None
    about = written.about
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
