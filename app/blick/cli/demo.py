import socket
import webbrowser
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from blick.storage.location import Location
from blick.web.config import DASHBOARD, ServerConfig

HOST = "127.0.0.1"
STUDY = "demo"
PEOPLE = 25


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), help="The port.  [default: any free one]")
@click.option("--browser/--no-browser", default=True, help="Open the dashboard, logged in.")
def demo(port: int | None, browser: bool) -> None:
    """Open the dashboard on a temporary study of 25 simulated participants, with its report."""
    from blick.web import server

    port = port or _free_port()
    address, site = server.check_address(HOST, port), f"http://{HOST}:{port}"
    click.echo(f"Simulating {PEOPLE} participants and building their report...")
    with TemporaryDirectory(prefix="blick-demo-", ignore_cleanup_errors=True) as folder:
        location = Location(Path(folder))
        name, password = server.run_apart(partial(_fill, location))

        def on_ready() -> None:
            click.echo(
                f"Dashboard: {site}{DASHBOARD}/\n  Name: {name}\n  Password: {password}\n"
                f"Take part yourself: {site}/s/{STUDY}\n"
                f"All {PEOPLE} participants are SIMULATED. Press Ctrl+C to stop and delete it all."
            )
            if browser:
                webbrowser.open(f"{site}{DASHBOARD}/login#name={name}&password={password}")

        server.run(ServerConfig(location, (STUDY,), demo=True), address, port, on_ready)


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def _fill(location: Location) -> tuple[str, str]:
    from blick.accounts.passwords import FIRST_ACCOUNT, new_password
    from blick.monitoring.demonstration import fill

    password = new_password()
    fill(location, STUDY, PEOPLE, password)
    return FIRST_ACCOUNT, password
