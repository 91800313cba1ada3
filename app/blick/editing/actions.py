"""What an account does to a draft. Helpers do the thinking, and only short writes happen here."""

import logging
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from blick.editing import helpers
from blick.editing.beginnings import Beginning
from blick.editing.changes import Edit, work_out
from blick.editing.contents import (
    Listing,
    delete_if_unused,
    insert_contents,
    read_listing,
    store_contents,
    sweep,
)
from blick.editing.drafts import (
    draft_row,
    find_draft,
    free_name,
    insert_draft,
    is_editable,
    set_files,
    update_draft,
)
from blick.editing.rebuilding import rebuild
from blick.editing.sources import set_version_files
from blick.editing.viewing import DraftOrVersion
from blick.participation.catalogue import list_versions, study_row
from blick.storage.database import Database
from blick.storage.editor_tables import drafts
from blick_analysis.formats.errors import InputError

# Each is spoilt only by another change that was stored meanwhile.
TRIES = 5

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Author:
    database: Database
    account: str

    def begin(self, typed_name: str, beginning: Beginning, origin: str) -> str:
        """Make a draft, and give its name."""
        listing = store_contents(self.database, beginning.contents)
        return self._insert(typed_name, listing, origin, {})

    def copy(self, typed_name: str, source: DraftOrVersion) -> str:
        listing = files_of(self.database, source)
        with self.database.read() as connection:
            draft = find_draft(connection, source.name)
        which = f"version {source.number}" if source.number else "the draft"
        origin = f"a copy of {which} of {source.name}"
        return self._insert(typed_name, listing, origin, draft.originals if draft else {})

    def _insert(self, typed_name: str, listing: Listing, origin: str, originals: Any) -> str:
        with self.database.write() as connection:
            name = free_name(connection, typed_name)
            insert_draft(connection, name, origin, originals)
            draft = draft_row(connection, name)
            set_files(connection, draft, listing, self.account, self.database.now_ms())
        return name

    def change(self, name: str, sent: bytes) -> list[int]:
        """Store the changes that are in no conflict, and give the conflicts."""
        for _ in range(TRIES):
            edit = helpers.reading(self.database, work_out, name, sent)
            if not edit.files:
                return edit.conflicts
            with self.database.write() as connection:
                draft = draft_row(connection, name, lock=True)
                if draft.revision == edit.revision:
                    self._store(connection, draft, edit)
                    return edit.conflicts
        raise helpers.BusyError("Others are changing this draft.")

    def _store(self, connection: sa.Connection, draft: Any, edit: Edit) -> None:
        now_ms = self.database.now_ms()
        insert_contents(connection, edit.contents, now_ms)
        set_files(connection, draft, edit.files, self.account, now_ms)
        # Or every pause in typing would leave a copy of the file.
        delete_if_unused(connection, edit.outdated)
        if edit.originals:
            update_draft(connection, draft.name, originals=edit.originals)

    def delete(self, name: str) -> None:
        with self.database.write() as connection:
            draft_row(connection, name, lock=True)
            if is_editable(connection, name) and study_row(connection, name):
                raise InputError(f"{name} has been published. It can be archived, not deleted.")
            listing = read_listing(connection, name)
            connection.execute(drafts.delete().filter_by(name=name))
        # It has no study's log to be in.
        _logger.warning("%s deleted the draft %s.", self.account, name)
        sweep(self.database, at_once=listing.values())


def files_of(database: Database, source: DraftOrVersion) -> Listing:
    """A version that was stored without its files is given rebuilt ones now."""
    with database.read() as connection:
        if listing := read_listing(connection, source.name, source.number):
            return listing
        if source.number not in [each.number for each in list_versions(connection, source.name)]:
            raise InputError(f"There is no such draft or version of {source.name}.")
    assert source.number
    listing = store_contents(
        database, helpers.reading(database, rebuild, source.name, source.number)
    )
    with database.write() as connection:
        set_version_files(connection, source.name, source.number, listing)
    return listing
