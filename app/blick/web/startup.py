"""What a server does once, before it listens."""

import os
from collections.abc import Iterator
from typing import Any

import click
import sqlalchemy as sa

from blick.accounts.logins import secret_key
from blick.accounts.passwords import FIRST_ACCOUNT, ensure_first_account
from blick.participation.catalogue import BUILT_IN, is_served, list_studies, study_row
from blick.participation.publishing import publish
from blick.participation.runs import Store
from blick.participation.status_changes import finish_interrupted
from blick.schedule.plan import sample_plans
from blick.storage.location import Location
from blick.storage.schema import alone, opened
from blick.study.folders import find_study
from blick.study.loading import LoadedStudy, load_study
from blick.web.config import Prepared
from blick_analysis.formats.errors import InputError

DEFAULT_STUDY = "classic"


def prepare(location: Location, names_or_paths: tuple[str, ...], replace: bool = False) -> Prepared:
    """Check the studies, migrate the database, store each study's version, and make an account.

    The studies are stored last and together, so a start that fails changes none of them.
    """
    given = [(_source(each), _checked(each)) for each in names_or_paths or [DEFAULT_STUDY]]
    names = [loaded.study.name for _, loaded in given]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two studies are called {twice[0]}. Rename one's folder.")
    with opened(location, create=True) as database:
        store = Store(database)
        finish_interrupted(store)
        secret_key(database)
        ensure_first_account(database, _show_password, os.environ.get("BLICK_FIRST_PASSWORD"))
        with alone(database) as connection:
            if not names_or_paths and _is_anothers(connection, names[0], given[0][0]):
                given, names = [], []
            notes = [
                f"{each.study.name}: {sentence}"
                for source, each in given
                for sentence in publish(
                    store, connection, each.study, each.assets, source, replace
                ).consequences
            ]
            rows = list_studies(connection)
        versions = {row.name: row.version for row in rows if is_served(row, names)}
        return Prepared(str(database), versions, (*notes, *_left_out(rows, names)))


def _checked(name_or_path: str) -> LoadedStudy:
    loaded = load_study(name_or_path)
    sample_plans(loaded.study)
    return loaded


def _source(name_or_path: str) -> str:
    path = find_study(name_or_path).path
    return str(path.resolve()) if path else BUILT_IN


def _is_anothers(connection: sa.Connection, name: str, source: str) -> bool:
    row = study_row(connection, name)
    return row is not None and row.source not in (None, source)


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
