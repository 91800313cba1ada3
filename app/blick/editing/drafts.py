"""Drafts in the database."""

import re
import secrets
from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from blick.editing.contents import FileEntry, Listing
from blick.participation.catalogue import EDITOR, study_row
from blick.storage.editor_tables import draft_files, drafts
from blick_analysis.formats.errors import InputError

MAX_NAME_LENGTH = 60


class NoDraftError(InputError):
    pass


def find_draft(connection: sa.Connection, name: str, *, lock: bool = False) -> Any:
    """The draft's row, or None. Whoever changes its files locks it first."""
    query = drafts.select().filter_by(name=name)
    return connection.execute(query.with_for_update() if lock else query).first()


def draft_row(
    connection: sa.Connection, name: str, *, lock: bool = False, key: str | None = None
) -> Any:
    row = find_draft(connection, name, lock=lock)
    if row is None or key not in (None, row.key):
        raise NoDraftError(f"The draft {name} is not there. Someone may have deleted it.")
    return row


def is_editable(connection: sa.Connection, name: str) -> bool:
    """Not if the study comes from a folder, even one that took over a draft's name."""
    study = study_row(connection, name)
    return bool(find_draft(connection, name)) and (study is None or study.source == EDITOR)


def list_drafts(connection: sa.Connection) -> list[Any]:
    columns = (drafts.c.name, drafts.c.changed_ms, drafts.c.editors)
    return list(connection.execute(sa.select(*columns).order_by(drafts.c.name)))


def free_name(connection: sa.Connection, typed: str) -> str:
    """The name as a folder of that name would have it, so that a download is the same study."""
    name = re.sub(r"[^\w-]+", "-", typed).strip("-")
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise InputError(f"Give the study a name of 1 to {MAX_NAME_LENGTH} letters and digits.")
    if study_row(connection, name) or find_draft(connection, name):
        raise InputError(f"There is a study called {name} already. Choose another name.")
    return name


def insert_draft(connection: sa.Connection, name: str, origin: str, originals: Any) -> None:
    row = {"name": name, "key": secrets.token_hex(8), "origin": origin, "originals": originals}
    connection.execute(drafts.insert().values(**row, revision=0, changed_ms=0, editors=[]))


def set_files(
    connection: sa.Connection,
    draft: Any,
    files: Mapping[str, FileEntry | None],
    account: str,
    now_ms: int,
) -> None:
    """Make the next revision of a locked draft. None removes a file."""
    revision = draft.revision + 1
    in_draft = draft_files.c.draft == draft.name
    connection.execute(draft_files.delete().where(in_draft, draft_files.c.path.in_(list(files))))
    rows = [
        {"path": path, "sha256": entry.sha256, "row_places": entry.row_places}
        for path, entry in files.items()
        if entry
    ]
    if rows:
        connection.execute(draft_files.insert().values(draft=draft.name, revision=revision), rows)
    editors = [*(other for other in draft.editors if other != account), account]
    update_draft(connection, draft.name, revision=revision, changed_ms=now_ms, editors=editors)


def update_draft(connection: sa.Connection, name: str, **columns: object) -> None:
    connection.execute(drafts.update().filter_by(name=name).values(**columns))


def same_files(one: Listing, other: Listing) -> bool:
    return one.keys() == other.keys() and all(e.sha256 == other[p].sha256 for p, e in one.items())
