"""What a server does once, before it listens."""

import click

from blick.accounts.logins import secret_key
from blick.accounts.passwords import FIRST_ACCOUNT, ensure_first_account
from blick.participation.catalogue import register
from blick.participation.runs import Store
from blick.participation.standing import finish_interrupted
from blick.schedule.plan import sample_plans
from blick.storage.location import Location
from blick.storage.schema import opened
from blick.study.loading import load_study
from blick.web.config import Prepared
from blick_analysis.formats.errors import InputError


def prepare(location: Location, names_or_paths: tuple[str, ...]) -> Prepared:
    """Check the studies, migrate the database, store each study's version, and make an account."""
    loaded = [load_study(each) for each in names_or_paths]
    names = [each.study.name for each in loaded]
    for each in loaded:
        sample_plans(each.study)
        if names.count(each.study.name) > 1:
            raise InputError(f"Two studies are called {each.study.name}. Rename one's folder.")
    with opened(location, create=True) as database:
        versions = {each.study.name: register(database, each.study, each.assets) for each in loaded}
        finish_interrupted(Store(database))
        secret_key(database)
        ensure_first_account(database, _show_password)
        return Prepared(str(database), versions)


def _show_password(password: str) -> None:
    """At once, and before it is committed, so that no later failure can lose it."""
    click.echo(
        f"Made the dashboard's first account.\n  Name: {FIRST_ACCOUNT}\n  Password: {password}\n"
        "Keep the password: it is not shown again. `blick account reset` makes a new one.\n"
    )
