from pathlib import Path

import click

from blick.cli._options import location_options
from blick.storage.location import Location


@click.command()
@click.argument("backup", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@location_options
def restore(backup: Path, location: Location) -> None:
    """Fill a new database from a backup. Never overwrites data.

    A backup of either SQLite or PostgreSQL restores to either.
    """
    from blick.storage import backups

    click.echo(f"Restored {backups.restore(backup, location)}")
