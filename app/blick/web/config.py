from dataclasses import dataclass

from blick.storage.location import Location

LOOPBACK = ("127.0.0.0/8", "::1")
DASHBOARD = "/dashboard"
MAX_UPLOAD_BYTES = 200_000_000


@dataclass(frozen=True)
class ServerConfig:
    location: Location
    # Those of the command line. The editor's are served too.
    studies: tuple[str, ...]
    # Networks whose X-Forwarded headers are believed.
    proxies: tuple[str, ...] = LOOPBACK
    enrolments_per_minute: int = 2000
    # Where other devices on the network reach this server, such as http://192.168.1.5:8000.
    network_sites: tuple[str, ...] = ()
    demo: bool = False


@dataclass(frozen=True)
class Prepared:
    """What start-up has to tell the person who started the server."""

    database: str
    versions: dict[str, int]
    notes: tuple[str, ...]
