"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from blick.storage.location import Location
from blick.web.hosting import host_database


def location_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --data and --database, and passes them on as `location`."""

    @click.option(
        "--data",
        type=click.Path(file_okay=False, path_type=Path),
        default="blick-data",
        envvar="BLICK_DATA",
        show_default=True,
        show_envvar=True,
        help="The folder of the SQLite database.",
    )
    @click.option(
        "--database",
        metavar="URL",
        envvar="BLICK_DATABASE",
        show_envvar=True,
        help="Use this database instead, such as postgresql://USER:PASSWORD@HOST/NAME.",
    )
    @wraps(command)
    def with_location(data: Path, database: str | None, **arguments: Any) -> None:
        if click.get_current_context().get_parameter_source("data") is ParameterSource.DEFAULT:
            database = database or host_database()
        command(location=Location(data, database), **arguments)

    return with_location
