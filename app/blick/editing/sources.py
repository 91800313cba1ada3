"""The files that each version was made from."""

from dataclasses import replace

import sqlalchemy as sa

from blick.editing.contents import Listing, content_of, read_listing, store_contents
from blick.editing.intake import PICTURE_ENDINGS, kept_form
from blick.participation.catalogue import study_row
from blick.storage.database import Database
from blick.storage.editor_tables import version_files
from blick.study.folders import StudyFolder
from blick.study.loading import LoadedStudy


def keep_folder(database: Database, folder: StudyFolder, loaded: LoadedStudy, number: int) -> None:
    """Store the files that the loader read, unless the version has its files already."""
    with database.read() as connection:
        if read_listing(connection, folder.name, number):
            return
    folder = replace(folder, served=loaded.assets.get)
    contents = {
        path: kept_form(folder, path)
        if path.lower().endswith(PICTURE_ENDINGS)
        else content_of(folder.files[path].read())
        for path in sorted(folder.used)
    }
    listing = store_contents(database, contents)
    with database.write() as connection:
        set_version_files(connection, folder.name, number, listing)


def set_version_files(connection: sa.Connection, name: str, number: int, listing: Listing) -> None:
    study_row(connection, name, lock=True)
    connection.execute(version_files.delete().filter_by(study=name, number=number))
    rows = [{"path": path, "sha256": entry.sha256} for path, entry in listing.items()]
    connection.execute(version_files.insert().values(study=name, number=number), rows)
