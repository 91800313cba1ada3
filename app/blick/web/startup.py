"""What a server does once, before it listens."""

import dataclasses
import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import click
import sqlalchemy as sa

from blick.accounts.logins import secret_key
from blick.accounts.passwords import FIRST_ACCOUNT, ensure_first_account
from blick.editing.sources import keep_folder
from blick.participation.catalogue import BUILT_IN, is_served, list_studies, read_asset, study_row
from blick.participation.publishing import publish
from blick.participation.runs import Store
from blick.participation.status_changes import finish_interrupted
from blick.schedule.plan import sample_plans
from blick.storage.database import FAILURES, Database
from blick.storage.location import Location
from blick.storage.schema import alone, opened
from blick.storage.tables import assets
from blick.study.folders import StudyFolder, find_study
from blick.study.loading import LoadedStudy, read_study
from blick.web.config import Prepared
from blick_analysis.formats.errors import InputError

DEFAULT_STUDY = "classic"


def prepare(location: Location, names_or_paths: tuple[str, ...], replace: bool = False) -> Prepared:
    """Check the studies, migrate the database, store each study's version, and make an account.

    The studies are stored last and together, so a start that fails changes none of them.
    """
    with _stored_assets(location) as served:
        given = [_read(each, served) for each in names_or_paths or [DEFAULT_STUDY]]
    names = [folder.name for folder, _ in given]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two studies are called {twice[0]}. Rename one's folder.")
    with opened(location, create=True) as database:
        store = Store(database)
        finish_interrupted(store)
        secret_key(database)
        ensure_first_account(database, _show_password, os.environ.get("BLICK_FIRST_PASSWORD"))
        with alone(database) as connection:
            if not names_or_paths and _is_taken(connection, given[0][0]):
                given, names = [], []
            publications = [
                publish(store, connection, loaded.study, loaded.assets, _source(folder), replace)
                for folder, loaded in given
            ]
            rows = list_studies(connection)
        for (folder, loaded), publication in zip(given, publications, strict=True):
            keep_folder(database, folder, loaded, publication.number)
        notes = [f"{each.name}: {note}" for each in publications for note in each.consequences]
        # With those that are named and archived, which the dashboard may open again.
        versions = {r.name: r.version for r in rows if r.name in names or is_served(r, names)}
        return Prepared(str(database), versions, (*notes, *_left_out(rows, names)))


@contextmanager
def _stored_assets(location: Location) -> Iterator[Callable[[str], bytes | None]]:
    """Saves encoding a photograph again. A database that is new or unusable has none to give."""
    with closing(Database(location)) as database:
        names: set[str] = set()
        if database.file is None or database.file.exists():
            with suppress(*FAILURES), database.read() as connection:
                names = set(connection.scalars(sa.select(assets.c.name)))

        def stored(name: str) -> bytes | None:
            if name in names:
                with suppress(*FAILURES), database.read() as connection:
                    return read_asset(connection, name)
            return None

        yield stored


def _read(
    name_or_path: str, served: Callable[[str], bytes | None]
) -> tuple[StudyFolder, LoadedStudy]:
    folder = dataclasses.replace(find_study(name_or_path), served=served)
    loaded = read_study(folder).or_refuse(name_or_path)
    sample_plans(loaded.study)
    return folder, loaded


def _source(folder: StudyFolder) -> str:
    return str(folder.path.resolve()) if folder.path else BUILT_IN


def _is_taken(connection: sa.Connection, folder: StudyFolder) -> bool:
    row = study_row(connection, folder.name)
    return row is not None and row.source not in (None, _source(folder))


def _left_out(rows: list[Any], names: list[str]) -> Iterator[str]:
    for row in rows:
        if row.archived and row.name in names:
            yield f"{row.name} is archived, so it takes no newcomers. The dashboard can undo that."
        elif not row.archived and not is_served(row, names):
            yield (
                f"{row.name} is in this database and not on the command line, so it takes no "
                "newcomers here. Those who have begun can still finish or withdraw."
            )


def _show_password(password: str) -> None:
    """At once, and before it is committed, so that no later failure can lose it."""
    click.echo(
        f"Made the dashboard's first account.\n  Name: {FIRST_ACCOUNT}\n  Password: {password}\n"
        "Keep the password: it is not shown again. `blick account reset` makes a new one.\n"
    )
