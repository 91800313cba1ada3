from dataclasses import dataclass
from pathlib import Path

SQLITE_FILE = "blick.db"


@dataclass(frozen=True)
class Location:
    """Where the data are: a database URL, or else a SQLite file in the data folder."""

    data: Path
    url: str | None = None
