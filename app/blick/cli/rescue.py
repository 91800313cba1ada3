from pathlib import Path

import click

from blick.cli._options import location_options
from blick.storage.location import Location


@click.command()
@click.option(
    "--backup",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Take what cannot be read from this backup, as far as it has it.",
)
@click.option("--no-backup", is_flag=True, help="Go ahead without one, even if something is lost.")
@location_options
def rescue(backup: Path | None, no_backup: bool, location: Location) -> None:
    """Replace a damaged database by all that can still be read of it.

    The damaged file is kept beside the new one. Stop the server first.
    """
    from blick.rescue import rescuing

    click.echo("\n".join(rescuing.rescue(location, backup, no_backup or backup is not None)))
