from ipaddress import ip_address, ip_network
from urllib.parse import quote

import click

from blick.cli._options import location_options
from blick.storage.location import Location
from blick.web.config import DASHBOARD, LOOPBACK, ServerConfig


def _network(text: str) -> str:
    return str(ip_network(text, strict=False))


def _own_addresses() -> list[str]:
    import ifaddr

    own = (
        ip_address(str(ip.ip)) for each in ifaddr.get_adapters() for ip in each.ips if ip.is_IPv4
    )
    return [str(ip) for ip in own if not (ip.is_loopback or ip.is_link_local)]


@click.command()
@click.argument("studies", metavar="[STUDY]...", nargs=-1)
@location_options
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. 0.0.0.0 lets other devices in.",
)
@click.option(
    "--port", type=click.IntRange(1, 65535), default=8000, show_default=True, help="The port."
)
@click.option(
    "--proxy",
    "proxies",
    type=_network,
    multiple=True,
    metavar="NETWORK",
    help="Believe the X-Forwarded headers of a proxy here, as well as of one on this machine.",
)
def serve(
    studies: tuple[str, ...], location: Location, host: str, port: int, proxies: tuple[str, ...]
) -> None:
    """Run studies for participants, and their dashboard.

    A STUDY is a folder, or one of classic (the default), online, children, order-effects and
    sentences.
    """
    from blick.web import server

    address = server.check_address(host, port)
    prepared = server.prepare_apart(location, studies or ("classic",))
    everywhere = ip_address(address).is_unspecified
    if everywhere:
        host = "::1" if ":" in address else "127.0.0.1"
    site = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    network_sites = tuple(f"http://{ip}:{port}" for ip in _own_addresses()) if everywhere else ()
    lines = [
        f"{name} (version {version}): {site}/s/{quote(name)}"
        for name, version in prepared.versions.items()
    ]
    lines.append(f"Dashboard: {site}{DASHBOARD}/")
    if network_sites:
        lines.append(f"Other devices reach this server at {' or '.join(network_sites)}")
    lines += [f"Responses are saved in {prepared.database}", "Press Ctrl+C to stop."]
    config = ServerConfig(
        location, tuple(prepared.versions), LOOPBACK + proxies, network_sites=network_sites
    )
    server.run(config, address, port, on_ready=lambda: click.echo("\n".join(lines)))
