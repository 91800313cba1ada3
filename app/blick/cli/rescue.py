from pathlib import Path

import click

from blick.cli._options import location_options
from blick.storage.location import Location


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--backup",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Take what cannot be read from this backup, as far as it has it.",
)
@location_options
def rescue(folder: Path, backup: Path | None, location: Location) -> None:
    """Copy all that can be read of a damaged database into a new data folder.

    The damaged one is left as it is. Afterwards give FOLDER as --data, or put it in the old
    folder's place.
    """
    from blick.storage import rescue

    click.echo("\n".join(rescue.rescue(location, folder, backup)))
