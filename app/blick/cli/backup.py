from datetime import UTC, datetime
from pathlib import Path

import click

from blick.cli._options import location_options
from blick.storage.location import Location


@click.command()
@click.argument("out", type=click.Path())
@location_options
def backup(out: str, location: Location) -> None:
    """Copy the whole database to one file. Safe while studies run.

    OUT is a new file such as lab.db, or a folder in which to make a dated one. Keep it private:
    it holds recruiters' ids and the dashboard's accounts.
    """
    from blick.storage.backups import back_up

    file = Path(out)
    if file.is_dir() or not file.suffix or out.endswith(("/", "\\")):
        file /= f"blick-{datetime.now(UTC):%Y-%m-%dT%H%M%SZ}.db"
    click.echo(f"Wrote {back_up(location, file)} to {file}")
