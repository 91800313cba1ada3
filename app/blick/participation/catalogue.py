"""The studies in a database, and their versions."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any

import sqlalchemy as sa

from blick.storage.tables import assets, studies, versions
from blick.study.definition import Study

# A study's source is one of these, or the path of a folder.
EDITOR = "editor"
BUILT_IN = "built-in"

_STUDIES = sa.select(*(column for column in studies.c if column is not studies.c.tally))


@dataclass(frozen=True)
class Version:
    number: int
    study: Study
    design: int

    @cached_property
    def keys(self) -> dict[str, str]:
        """The opaque string by which the browser knows each object."""
        return {
            name: sha256(f"{name}/{picture}".encode()).hexdigest()[:10]
            for name, picture in self.study.pictures.items()
        }

    @cached_property
    def names(self) -> dict[str, str]:
        return {key: name for name, key in self.keys.items()}


class Catalogue:
    """Reads each version once: a stored version never changes."""

    def __init__(self) -> None:
        self._versions: dict[tuple[str, int], Version] = {}

    def version(self, connection: sa.Connection, study: str, number: int) -> Version:
        if (study, number) not in self._versions:
            query = versions.select().filter_by(study=study, number=number)
            row = connection.execute(query).one()
            definition = Study.model_validate_json(row.definition)
            self._versions[study, number] = Version(number, definition, row.design)
        return self._versions[study, number]


def study_row(connection: sa.Connection, name: str, *, lock: bool = False) -> Any:
    """The study's row, or None. Whoever changes its slots or tally locks it first."""
    query = _STUDIES.filter_by(name=name)
    return connection.execute(query.with_for_update(key_share=True) if lock else query).first()


def list_studies(connection: sa.Connection) -> list[Any]:
    return list(connection.execute(_STUDIES.order_by(studies.c.name)))


def list_versions(connection: sa.Connection, name: str) -> list[Any]:
    columns = (versions.c[each] for each in ("number", "design", "digest", "created_ms"))
    return list(connection.execute(sa.select(*columns).filter_by(study=name).order_by("number")))


def is_served(row: Any, on_command_line: Container[str]) -> bool:
    """Whether this server takes newcomers to the study. Its own people can always go on."""
    return not row.archived and (row.source == EDITOR or row.name in on_command_line)


def read_asset(connection: sa.Connection, name: str) -> bytes | None:
    data: bytes | None = connection.scalar(sa.select(assets.c.data).filter_by(name=name))
    return data
