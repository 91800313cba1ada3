"""Writing the data set folder, one participant at a time, so that memory stays flat."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from blick.export.about import about_the_study
from blick.export.codebook import ESCAPING, ITEMS_FILE, OBJECTS_FILE, PARTICIPANTS_FILE, codebook
from blick.export.lines import Lines, line_of
from blick.export.materials import Materials
from blick.export.rows import Row, escaped, participant_row
from blick.participation.records import Record
from blick.schedule.steps.columns import Files
from blick.study.definition import Study

STUDY_FILE = "study.json"

WriteRows = Callable[[Iterable[Row]], None]


@dataclass(frozen=True)
class ExportSource:
    """What a data set is made from: a database's snapshot, or a simulation."""

    versions: Mapping[int, Study]
    records: Iterable[Record]
    read_asset: Callable[[str], bytes | None]
    # Further facts for study.json.
    notes: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Written:
    columns: Files
    statuses: Counter[str]
    about: dict[str, Any]


@contextmanager
def csv_file(path: Path, header: Iterable[str]) -> Iterator[WriteRows]:
    with _begun(path, header) as file:
        yield lambda rows: file.writelines(map(line_of, rows))


def _begun(path: Path, header: Iterable[str]) -> BinaryIO:
    file = path.open("wb", buffering=2**18)
    file.write(line_of(header))
    return file


def write_dataset(source: ExportSource, folder: Path) -> Written:
    """Fill an empty folder. See `blick.export.destination` for putting it in its place."""
    columns = codebook(source.versions.values())
    materials = Materials(source.versions, source.read_asset)
    lines = {number: Lines(columns, materials.names[number]) for number in source.versions}
    statuses: Counter[str] = Counter()
    saw: Counter[int] = Counter()
    simulated = False
    with ExitStack() as stack:
        files = {
            name: stack.enter_context(_begun(folder / name, (column.name for column in header)))
            for name, header in columns.items()
        }
        for record in source.records:
            person, study = record.participant, source.versions[record.participant.version]
            stretches = list(record.stretches(study))
            row = participant_row(record, study, stretches, columns[PARTICIPANTS_FILE])
            files[PARTICIPANTS_FILE].write(line_of(row))
            for stretch in stretches:
                for file, cells in stretch.steps[0].rows(stretch):
                    files[file].writelines(lines[person.version].of(file, person.code, cells))
            statuses[person.status] += 1
            saw[person.version] += 1
            simulated |= person.simulated
        _write_materials(materials, files)
    for path, picture in materials.pictures():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_bytes(picture)
    with csv_file(folder / "codebook.csv", ("file", "column", "type", "description")) as write_rows:
        write_rows(escaped((file, *each[:3])) for file in columns for each in columns[file])
        write_rows([("every file", "every text column", "text", ESCAPING)])
    about = about_the_study(source.versions, saw, {"simulated": simulated, **source.notes})
    write_json(folder / STUDY_FILE, about)
    return Written(columns, statuses, about)


def write_json(path: Path, content: object) -> None:
    path.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def _write_materials(materials: Materials, files: Mapping[str, BinaryIO]) -> None:
    for item in materials.objects.values():
        files[OBJECTS_FILE].write(line_of(escaped(astuple(item))))
    for name, passage in materials.passages.items():
        for position, sentence in enumerate(passage.sentences, 1):
            files[ITEMS_FILE].write(line_of(escaped((name, position, sentence, passage.author))))
