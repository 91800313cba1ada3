from dataclasses import dataclass

from blick.storage.location import Location

LOOPBACK = ("127.0.0.0/8", "::1")


@dataclass(frozen=True)
class ServerConfig:
    location: Location
    studies: tuple[str, ...]
    # Networks whose X-Forwarded headers are believed.
    proxies: tuple[str, ...] = LOOPBACK
    enrolments_per_minute: int = 2000


@dataclass(frozen=True)
class Prepared:
    """What start-up has to tell the person who started the server."""

    database: str
    versions: dict[str, int]
