"""What the environment says about a container or managed host.

Nothing is guessed from the machine itself: people also try blick out in containers of their own.
"""

import os
import re
from pathlib import Path

from blick_analysis.formats.errors import InputError

# Set by blick's image, and by Render, Heroku, Fly.io, Railway and Cloud Run.
CONTAINER_VARIABLES = (
    "BLICK_CONTAINER",
    "RENDER",
    "DYNO",
    "FLY_APP_NAME",
    "RAILWAY_PROJECT_ID",
    "K_SERVICE",
)
# Only Render's proxy and the account's own services reach a service there, from these networks.
RENDER_PROXIES = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")
MOUNTS = Path("/proc/self/mounts")
PASSING_FILE_SYSTEMS = ("overlay", "tmpfs", "ramfs")


def in_container() -> bool:
    return any(map(os.environ.get, CONTAINER_VARIABLES))


def host_database() -> str | None:
    """Anywhere else, DATABASE_URL is likely to be another program's."""
    return os.environ.get("DATABASE_URL") if in_container() else None


def host_proxies() -> tuple[str, ...]:
    return RENDER_PROXIES if os.environ.get("RENDER") else ()


def host_site() -> str | None:
    return os.environ.get("RENDER_EXTERNAL_URL")


def check_disk_lasts(file: Path) -> None:
    if in_container() and not is_on_volume(file, MOUNTS.read_text(errors="replace")):
        raise InputError(
            f"{file} is on this container's own disk, and every answer would be lost with the "
            "container. Set BLICK_DATABASE to a PostgreSQL URL, or mount a volume at "
            f"{file.parent}."
        )


def is_on_volume(file: Path, mounts: str) -> bool:
    fields = (line.split() for line in mounts.splitlines())
    kinds = {Path(_unescaped(place)): kind for _, place, kind, *_ in fields}
    # Not the file itself: its log lies beside it.
    mount = next((folder for folder in file.parents[:-1] if folder in kinds), None)
    return mount is not None and kinds[mount] not in PASSING_FILE_SYSTEMS


def _unescaped(place: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), place)
