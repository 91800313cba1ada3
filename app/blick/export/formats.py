"""Exporting a stored study, from one snapshot of the database."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

import sqlalchemy as sa

from blick.export.dataset import ExportSource, Written, write_dataset
from blick.export.destination import staged_dataset, staged_file
from blick.export.earlier import ERASED, check_export_replaces
from blick.export.payments import write_payment_list
from blick.export.psych_ds import convert_to_psych_ds
from blick.export.rows import utc
from blick.participation.catalogue import Catalogue, read_asset, study_row
from blick.participation.records import Participant, read_participants, read_records
from blick.participation.tally import read_tally
from blick.storage.database import Database
from blick.storage.scratch import scratch_folder
from blick.storage.tables import participants, studies, versions
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.wording import count

PEOPLE_AT_A_TIME = 500


def export_study(
    database: Database, name: str | None, out: Path, form: str = "csv", *, previews: bool = False
) -> str:
    """Write csv, psych-ds, excel or payments to `out`, and say what was written."""
    with database.snapshot() as connection:
        name = _chosen_study(connection, name)
        wanted = {"study": name} | ({} if previews else {"preview": False})
        if form == "payments":
            with staged_file(out) as file:
                listed = write_payment_list(connection, _people(connection, wanted), file)
            ids = count(listed, "recruiter's id", "recruiters' ids")
            return f"{ids} of {name} (keep this list private)"
        source = _source(connection, name, wanted)
        if form == "excel":
            from blick.export.workbook import write_workbook

            with staged_file(out) as file, scratch_folder() as folder:
                written = write_dataset(source, folder)
                write_workbook(folder, written, file)
        else:
            check_export_replaces(out, connection, name, source.notes)
            with staged_dataset(out) as folder:
                written = write_dataset(source, folder)
                if form == "psych-ds":
                    convert_to_psych_ds(folder, written)
    return describe(written)


def describe(written: Written) -> str:
    kind = "SIMULATED participant" if written.about["simulated"] else "participant"
    whole = f"{count(written.statuses.total(), kind)} of {written.about['name']}"
    parts = ", ".join(f"{number:,} {status}" for status, number in written.statuses.most_common())
    return f"{whole} ({parts})" if parts else whole


def _chosen_study(connection: sa.Connection, name: str | None) -> str:
    known = sorted(connection.scalars(sa.select(studies.c.name)))
    if not known:
        raise InputError("The database has no study yet.")
    if name is None:
        used = sa.select(participants.c.study).filter_by(preview=False).distinct()
        candidates = sorted(connection.scalars(used)) or known
        if len(candidates) == 1:
            return str(candidates[0])
        raise InputError(f"Choose a study with --study: {', '.join(candidates)}.")
    if name not in known:
        raise InputError(f"The database has no study called {name}. It has: {', '.join(known)}.")
    return name


def _source(connection: sa.Connection, name: str, wanted: Mapping[str, object]) -> ExportSource:
    seen = sa.select(participants.c.version).filter_by(**wanted).distinct()
    numbers = sorted(connection.scalars(seen)) or [study_row(connection, name).version]
    tally = read_tally(connection, name)
    created = sa.select(versions.c.created_ms).filter_by(study=name, number=1)
    return ExportSource(
        versions={n: Catalogue().version(connection, name, n).study for n in numbers},
        records=read_records(connection, _people(connection, wanted)),
        read_asset=partial(read_asset, connection),
        notes={"created_utc": utc(connection.scalar(created))}
        | {gone: int(tally.get(gone, 0)) for gone in ERASED},
    )


def _people(connection: sa.Connection, wanted: Mapping[str, object]) -> Iterator[Participant]:
    ids = connection.scalars(sa.select(participants.c.id).filter_by(**wanted).order_by("id")).all()
    for start in range(0, len(ids), PEOPLE_AT_A_TIME):
        some = participants.c.id.in_(ids[start : start + PEOPLE_AT_A_TIME])
        yield from read_participants(connection, participants.select().where(some).order_by("id"))
