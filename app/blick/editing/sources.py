"""The files that each version was made from."""

import sqlalchemy as sa

from blick.editing.contents import Listing, folder_of, read_listing, store_contents
from blick.editing.intake import reduced
from blick.participation.catalogue import study_row
from blick.storage.database import Database
from blick.storage.editor_tables import version_files
from blick.study.folders import SETTINGS_FILE, StudyFolder
from blick.study.loading import LoadedStudy

REBUILT = (
    "# Rebuilt from the database, since this version was stored without its files.\n"
    "# The original's comments are lost, and its pictures are as participants saw them.\n"
)


def keep_folder(database: Database, folder: StudyFolder, loaded: LoadedStudy, number: int) -> None:
    """Store the files that the loader read, unless the version has its own already."""
    with database.read() as connection:
        kept = folder_of(connection, folder.name, read_listing(connection, folder.name, number))
        if kept.files and not kept.read(SETTINGS_FILE).startswith(REBUILT.encode()):
            return
    contents = {path: reduced(folder.files[path].read(), loaded.assets) for path in folder.used}
    listing = store_contents(database, contents)
    with database.write() as connection:
        set_version_files(connection, folder.name, number, listing)


def set_version_files(connection: sa.Connection, name: str, number: int, listing: Listing) -> None:
    study_row(connection, name, lock=True)
    connection.execute(version_files.delete().filter_by(study=name, number=number))
    rows = [{"path": path, "sha256": entry.sha256} for path, entry in listing.items()]
    connection.execute(version_files.insert().values(study=name, number=number), rows)
