from ipaddress import ip_address, ip_network
from urllib.parse import quote

import click

from blick.cli._options import location_options
from blick.storage.location import Location
from blick.web import hosting
from blick.web.config import DASHBOARD, LOOPBACK, ServerConfig


def _network(text: str) -> str:
    return str(ip_network(text, strict=False))


def _own_addresses() -> list[str]:
    import ifaddr

    addresses = (
        ip_address(str(ip.ip)) for each in ifaddr.get_adapters() for ip in each.ips if ip.is_IPv4
    )
    return [str(ip) for ip in addresses if not (ip.is_loopback or ip.is_link_local)]


@click.command()
@click.argument("studies", metavar="[STUDY]...", nargs=-1, envvar="BLICK_STUDIES")
@location_options
@click.option(
    "--host",
    default=lambda: "0.0.0.0" if hosting.in_container() else "127.0.0.1",
    envvar="BLICK_HOST",
    show_default="127.0.0.1",
    show_envvar=True,
    help="The address to listen on. 0.0.0.0 lets other devices in.",
)
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    default=8000,
    envvar="PORT",
    show_default=True,
    show_envvar=True,
    help="The port.",
)
@click.option(
    "--proxy",
    "proxies",
    type=_network,
    multiple=True,
    metavar="NETWORK",
    envvar="BLICK_PROXY",
    show_envvar=True,
    help="Believe the X-Forwarded headers of a proxy here, as well as of one on this machine.",
)
@click.option(
    "--replace",
    is_flag=True,
    help="Let these folders take over studies of the same name that came from elsewhere.",
)
def serve(
    studies: tuple[str, ...],
    location: Location,
    host: str,
    port: int,
    proxies: tuple[str, ...],
    replace: bool,
) -> None:
    """Run studies for participants, and their dashboard.

    A STUDY is a folder, or a built-in study's name such as online. The default is classic.
    Studies that were published in the dashboard are served as well.
    """
    from blick.web import server

    address = server.check_address(host, port)
    prepared = server.prepare_apart(location, studies, replace)
    everywhere = ip_address(address).is_unspecified
    if everywhere:
        host = "::1" if ":" in address else "127.0.0.1"
    site = hosting.host_site() or f"http://{f'[{host}]' if ':' in host else host}:{port}"
    # A container's own address is of no use outside it.
    addresses = _own_addresses() if everywhere and not hosting.in_container() else []
    network_sites = tuple(f"http://{ip}:{port}" for ip in addresses)
    lines = [
        f"{name} (version {version}): {site}/s/{quote(name)}"
        for name, version in prepared.versions.items()
    ]
    lines += [*prepared.notes, f"Dashboard: {site}{DASHBOARD}/"]
    if network_sites:
        lines.append(f"Other devices reach this server at {' or '.join(network_sites)}")
    lines += [f"Responses are saved in {prepared.database}", "Press Ctrl+C to stop."]
    trusted = LOOPBACK + hosting.host_proxies() + proxies
    config = ServerConfig(location, tuple(prepared.versions), trusted, network_sites=network_sites)
    server.run(config, address, port, on_ready=lambda: click.echo("\n".join(lines)))
