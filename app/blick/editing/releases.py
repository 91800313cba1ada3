"""Publishing a draft, going back to an earlier version, and archiving. Each is logged."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from blick.editing import helpers
from blick.editing.actions import files_of
from blick.editing.checking import load
from blick.editing.contents import Listing, read_listing
from blick.editing.differences import Difference, differences
from blick.editing.drafts import draft_row, is_editable, same_files, set_files, update_draft
from blick.editing.sources import set_version_files
from blick.editing.viewing import DraftOrVersion
from blick.monitoring.actions import Experimenter
from blick.participation import publishing
from blick.participation.assets import store_assets
from blick.participation.catalogue import EDITOR, study_row
from blick.participation.publishing import Publication
from blick.participation.runs import Store
from blick.study.definition import Study
from blick.study.loading import LoadedStudy
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.wording import listing


@dataclass(frozen=True)
class Review:
    """What publishing the draft at this revision would do, or why it cannot be done."""

    revision: int
    differences: list[Difference]
    publication: Publication | None
    obstacle: str = ""


def review(store: Store, name: str) -> Review:
    with store.database.read() as connection:
        row = study_row(connection, name)
    if row:
        files_of(store.database, DraftOrVersion(name, row.version))
    revision, changes, study = helpers.reading(store.database, _compare, name)
    try:
        if isinstance(study, InputError):
            raise study
        with store.database.read() as connection:
            return Review(revision, changes, publishing.foresee(store, connection, study))
    except InputError as error:
        return Review(revision, changes, None, str(error))


def _compare(
    connection: sa.Connection, name: str
) -> tuple[int, list[Difference], Study | InputError]:
    revision, row = draft_row(connection, name).revision, study_row(connection, name)
    draft = DraftOrVersion(name)
    changes = differences(connection, DraftOrVersion(name, row.version), draft) if row else []
    try:
        return revision, changes, load(connection, draft)[0].study
    except InputError as error:
        return revision, changes, error


def publish(by: Experimenter, revision: int) -> Publication:
    """Only the revision that was reviewed, so that nobody publishes what they have not seen."""
    store, name = by.store, by.study
    loaded, files = helpers.reading(store.database, _load_at, name, revision)
    store_assets(store.database, loaded.assets)
    with store.database.read() as connection:
        # This reads and remembers the earlier versions, so that the write need not.
        publishing.foresee(store, connection, loaded.study)
    with store.database.write() as connection:
        draft = _locked(connection, name)
        _refuse_if_changed(draft, revision)
        row = study_row(connection, name)
        before = read_listing(connection, name, row.version) if row else {}
        publication = publishing.publish(store, connection, loaded.study, {}, EDITOR)
        set_version_files(connection, name, publication.number, files)
        update_draft(connection, name, editors=[])
        if not publication.is_current:
            what = f"changes to {_changed(before, files)}" if row else f"made from {draft.origin}"
            who = f", edited by {listing(draft.editors)}" * (
                draft.editors not in ([], [by.account])
            )
            by.log(connection, f"published version {publication.number}: {what}{who}")
    return publication


def _load_at(connection: sa.Connection, name: str, revision: int) -> tuple[LoadedStudy, Listing]:
    _refuse_if_changed(draft_row(connection, name), revision)
    return load(connection, DraftOrVersion(name))


def _refuse_if_changed(draft: Any, revision: int) -> None:
    if draft.revision != revision:
        raise InputError("The draft has changed meanwhile. Look it over, and try again.")


def _changed(before: Listing, after: Listing) -> str:
    pairs = [{(path, entry.sha256) for path, entry in files.items()} for files in (before, after)]
    paths = {path for path, _ in pairs[0] ^ pairs[1]}
    folders = ("pictures/", "recordings/")
    return listing(sorted({next(filter(path.startswith, folders), path) for path in paths}))


def restore(by: Experimenter, number: int) -> Publication:
    """Newcomers get this version. The draft follows, unless it holds unpublished changes."""
    store, name = by.store, by.study
    files = files_of(store.database, DraftOrVersion(name, number))
    with store.database.write() as connection:
        draft = _locked(connection, name)
        current = read_listing(connection, name, study_row(connection, name).version)
        publication = publishing.restore(store, connection, name, number)
        if not publication.is_current:
            by.log(connection, f"restored version {number}")
            if same_files(read_listing(connection, name), current):
                _reset(by, connection, draft, files)
    return publication


def discard_changes(by: Experimenter, revision: int) -> None:
    with by.store.database.write() as connection:
        draft, row = _locked(connection, by.study), study_row(connection, by.study)
        _refuse_if_changed(draft, revision)
        if not (files := row and read_listing(connection, by.study, row.version)):
            raise InputError("There is no published version to go back to.")
        _reset(by, connection, draft, files)
        by.log(connection, "discarded the draft's changes")


def _reset(by: Experimenter, connection: sa.Connection, draft: Any, files: Listing) -> None:
    gone = dict.fromkeys(read_listing(connection, draft.name))
    set_files(connection, draft, gone | files, by.account, by.store.database.now_ms())
    update_draft(connection, draft.name, editors=[])


def set_archived(by: Experimenter, archived: bool) -> None:
    with by.store.database.write() as connection:
        if not (row := study_row(connection, by.study, lock=True)):
            raise InputError("Only a published study can be archived.")
        if row.archived != archived:
            publishing.set_archived(connection, by.study, archived)
            by.log(connection, "archived the study" if archived else "took it out of the archive")


def _locked(connection: sa.Connection, name: str) -> Any:
    draft = draft_row(connection, name, lock=True)
    if not is_editable(connection, name):
        raise InputError(f"{name} is now served from a folder. Copy the draft to a new name.")
    return draft
