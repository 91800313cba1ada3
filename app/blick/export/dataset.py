"""Writing the data set folder, one participant at a time, so that memory stays flat."""

import csv
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import astuple, dataclass, field
from importlib.metadata import version as installed_version
from pathlib import Path
from typing import Any, TextIO

from blick.export.codebook import ESCAPING, Column, codebook
from blick.export.materials import Materials
from blick.export.rows import Row, VersionRows, escaped
from blick.participation.records import Record
from blick.schedule.description import method_paragraph
from blick.study.definition import Study

DATASET_FORMAT = 1
STUDY_FILE = "study.json"

WriteRows = Callable[[Iterable[Row]], None]


@dataclass(frozen=True)
class Source:
    """What a data set is made from: a database's snapshot, or a simulation."""

    versions: Mapping[int, Study]
    records: Iterable[Record]
    read_asset: Callable[[str], bytes | None]
    # Further facts for study.json.
    notes: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Written:
    columns: dict[str, tuple[Column, ...]]
    statuses: Counter[str]
    about: dict[str, Any]


@contextmanager
def csv_file(path: Path, header: Iterable[str]) -> Iterator[WriteRows]:
    with _begun(path, header) as file:
        yield csv.writer(file).writerows


def _begun(path: Path, header: Iterable[str]) -> TextIO:
    file = path.open("w", encoding="utf-8", newline="")
    csv.writer(file).writerow(header)
    return file


def write_dataset(source: Source, folder: Path) -> Written:
    """Fill an empty folder. See `blick.export.destination` for putting it in its place."""
    columns, materials = codebook(source.versions.values()), Materials()
    for number, study in source.versions.items():
        materials.add(number, study)
    rows = {n: VersionRows(study, materials.names[n]) for n, study in source.versions.items()}
    statuses: Counter[str] = Counter()
    saw: Counter[int] = Counter()
    simulated = False
    with ExitStack() as stack:
        files = {
            name: stack.enter_context(_begun(folder / name, (column.name for column in own)))
            for name, own in columns.items()
        }
        write = {name: csv.writer(file).writerows for name, file in files.items()}
        for record in source.records:
            person, own = record.participant, rows[record.participant.version]
            write["participants.csv"]([own.participant(record, columns["participants.csv"])])
            write["steps.csv"](own.steps(record))
            if source.versions[person.version].settings.task == "pictures":
                files["choices.csv"].write(own.choices(record))
                files["ratings.csv"].write(own.ratings(record))
            else:
                write["probe_ratings.csv"](own.probe_ratings(record))
            statuses[person.status] += 1
            saw[person.version] += 1
            simulated |= person.simulated
        _write_materials(materials, write)
    for path, asset in materials.pictures.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_bytes(source.read_asset(asset) or b"")
    with csv_file(folder / "codebook.csv", ("file", "column", "type", "description")) as write_rows:
        write_rows(escaped((name, *column)) for name, own in columns.items() for column in own)
        write_rows([("every file", "every text column", "text", ESCAPING)])
    about = _about(source, saw, simulated)
    write_json(folder / STUDY_FILE, about)
    return Written(columns, statuses, about)


def write_json(path: Path, content: object) -> None:
    path.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def _write_materials(materials: Materials, write: Mapping[str, WriteRows]) -> None:
    for item in materials.objects.values():
        write["objects.csv"]([escaped(astuple(item))])
    for name, passage in materials.passages.items():
        write["items.csv"](
            escaped((name, position, sentence, passage.author))
            for position, sentence in enumerate(passage.sentences, 1)
        )


def _about(source: Source, saw: Counter[int], simulated: bool) -> dict[str, Any]:
    latest = source.versions[max(source.versions)]
    # A published completion code or credit address would let anyone claim payment.
    private = {"recruitment": {"finished", "declined", "full"}}
    return {
        "format": DATASET_FORMAT,
        "blick": installed_version("blick"),
        "name": latest.name,
        "title": latest.settings.title,
        "simulated": simulated,
        **source.notes,
        "versions": [
            {
                "version": number,
                "participants": saw[number],
                "method": method_paragraph(study),
                "settings": study.settings.model_dump(exclude=private),
                "pages": study.pages,
                "texts": study.texts,
            }
            for number, study in source.versions.items()
        ],
    }
