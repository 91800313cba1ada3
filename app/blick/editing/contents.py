"""The contents of study files in the database, and a study folder made of them."""

import threading
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256

import sqlalchemy as sa

from blick.storage.database import Database
from blick.storage.editor_tables import draft_files, drafts, source_files, version_files
from blick.storage.statements import insert
from blick.study.folders import StudyFile, StudyFolder
from blick.study.stand_ins import DIGEST_LENGTH, served_form, source_digest

# In one transaction, for which a participant's save may have to wait.
BYTES_AT_A_TIME = 500_000
FILES_AT_A_TIME = 12
# An upload is stored before a draft names it.
UNUSED_FOR_MS = 24 * 60 * 60 * 1000
# A page offers to undo a removal, which needs the removed file.
UNDO_MS = 60 * 1000

RowPlaces = dict[str, dict[str, int]]


@dataclass(frozen=True)
class FileEntry:
    """One file of a draft or a version."""

    sha256: str
    digest: str
    size: int
    revision: int = 0
    row_places: RowPlaces = field(default_factory=dict)


Listing = dict[str, FileEntry]


@dataclass(frozen=True)
class Content:
    entry: FileEntry
    data: bytes


def content_of(data: bytes, row_places: RowPlaces | None = None) -> Content:
    """Anyone can write a stand-in's mark, so one from elsewhere is named after its own bytes.

    If this server has made the same stand-in, the stored entry stays, with the original's digest.
    """
    whole = sha256(data).hexdigest()
    digest = whole[:DIGEST_LENGTH] if served_form(data) is None else whole[-DIGEST_LENGTH:]
    return Content(FileEntry(whole, digest, len(data), 0, row_places or {}), data)


def vouched_for(data: bytes) -> Content:
    """A file whose mark, if it has one, is known to name its original."""
    return Content(FileEntry(sha256(data).hexdigest(), source_digest(data), len(data)), data)


def read_listing(connection: sa.Connection, name: str, number: int | None = None) -> Listing:
    """The files of a version, or without a number, of the draft."""
    if number is None:
        table, further = draft_files, [draft_files.c.revision, draft_files.c.row_places]
        where = [table.c.draft == name]
    else:
        table, further = version_files, []
        where = [table.c.study == name, table.c.number == number]
    query = sa.select(table.c.path, *_DESCRIPTION, *further).join_from(table, source_files)
    return {
        path: FileEntry(*rest) for path, *rest in sorted(connection.execute(query.where(*where)))
    }


_DESCRIPTION = (source_files.c.sha256, source_files.c.digest, source_files.c.size)


def stored_entry(connection: sa.Connection, sha256: str) -> FileEntry | None:
    row = connection.execute(sa.select(*_DESCRIPTION).filter_by(sha256=sha256)).first()
    return FileEntry(*row) if row else None


_DATA = sa.select(source_files.c.data).filter_by(sha256=sa.bindparam("sha256"))


def read_content(connection: sa.Connection, sha256: str) -> bytes | None:
    data: bytes | None = connection.scalar(_DATA, {"sha256": sha256})
    return data


def folder_of(connection: sa.Connection, name: str, listing: Listing) -> StudyFolder:
    # The loader reads pictures on several threads.
    one_reader = threading.Lock()

    def read(entry: FileEntry) -> bytes:
        with one_reader:
            return read_content(connection, entry.sha256) or b""

    photographs = {f"{e.digest}.webp": e for e in listing.values() if is_stand_in(e)}
    return StudyFolder(
        name,
        {path: StudyFile(e.size, partial(read, e), e.digest) for path, e in listing.items()},
        served=lambda asset: (
            served_form(read(photographs[asset])) if asset in photographs else None
        ),
    )


def folder_holding(name: str, files: Mapping[str, bytes]) -> StudyFolder:
    return StudyFolder(name, {p: StudyFile(len(d), partial(bytes, d)) for p, d in files.items()})


def is_stand_in(entry: FileEntry) -> bool:
    return not entry.sha256.startswith(entry.digest)


def store_contents(database: Database, contents: Mapping[str, Content]) -> Listing:
    for batch in _batches(contents.values()):
        with database.write() as connection:
            insert_contents(connection, batch, database.now_ms())
    return {path: content.entry for path, content in contents.items()}


def insert_contents(connection: sa.Connection, contents: Iterable[Content], now_ms: int) -> None:
    statement = insert(connection, source_files).on_conflict_do_update(
        index_elements=["sha256"], set_={"stored_ms": now_ms}
    )
    # In order, so that two servers cannot each wait for a file that the other has begun.
    for content in sorted(contents, key=lambda content: content.entry.sha256):
        described = {column.name: getattr(content.entry, column.name) for column in _DESCRIPTION}
        connection.execute(statement, {**described, "stored_ms": now_ms, "data": content.data})


def _batches(contents: Iterable[Content]) -> Iterator[list[Content]]:
    batch: list[Content] = []
    for content in contents:
        batch.append(content)
        if len(batch) == 50 or sum(each.entry.size for each in batch) > BYTES_AT_A_TIME:
            yield batch
            batch = []
    if batch:
        yield batch


_UNUSED = [
    ~sa.exists().where(table.c.sha256 == source_files.c.sha256)
    for table in (draft_files, version_files)
]


def delete_if_unused(connection: sa.Connection, contents: list[str]) -> None:
    connection.execute(source_files.delete().where(source_files.c.sha256.in_(contents), *_UNUSED))


def sweep(database: Database, at_once: Iterable[FileEntry] = ()) -> None:
    """Delete the contents that nothing holds: these, and any that were stored over a day ago."""
    now_ms = database.now_ms()
    may_be_undone = sa.exists().where(drafts.c.changed_ms > now_ms - UNDO_MS)
    old = (source_files.c.stored_ms < now_ms - UNUSED_FOR_MS) & ~may_be_undone
    wanted = source_files.c.sha256.in_([entry.sha256 for entry in at_once])
    with database.read() as connection:
        unused = list(
            connection.scalars(sa.select(source_files.c.sha256).where(*_UNUSED, old | wanted))
        )
    for start in range(0, len(unused), FILES_AT_A_TIME):
        with database.write() as connection:
            delete_if_unused(connection, unused[start : start + FILES_AT_A_TIME])
