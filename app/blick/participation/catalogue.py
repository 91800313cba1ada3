"""The studies in a database, and their versions."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any

import sqlalchemy as sa

from blick.storage.database import Database
from blick.storage.schema import alone
from blick.storage.tables import assets, participants, studies, versions
from blick.study.definition import Study
from blick_analysis.formats.errors import InputError


@dataclass(frozen=True)
class Version:
    number: int
    study: Study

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
            query = sa.select(versions.c.definition).filter_by(study=study, number=number)
            definition = Study.model_validate_json(connection.execute(query).scalar_one())
            self._versions[study, number] = Version(number, definition)
        return self._versions[study, number]


def register(database: Database, study: Study, files: dict[str, bytes]) -> int:
    """Make this the version that newcomers get, and give its number."""
    with alone(database) as connection:
        if study_row(connection, study.name, lock=True) is None:
            connection.execute(
                studies.insert().values(name=study.name, version=1, state="open", tally={})
            )
        _refuse_another_task(connection, study)
        query = sa.select(versions.c.digest, versions.c.number).filter_by(study=study.name)
        known = {row.digest: row.number for row in connection.execute(query)}
        number: int = known.get(study.digest(), len(known) + 1)
        if number > len(known):
            connection.execute(
                versions.insert().values(
                    study=study.name,
                    number=number,
                    digest=study.digest(),
                    created_ms=database.now_ms(),
                    definition=study.model_dump_json(),
                )
            )
            for name in files.keys() - set(connection.scalars(sa.select(assets.c.name))):
                connection.execute(assets.insert().values(name=name, data=files[name]))
        connection.execute(studies.update().filter_by(name=study.name).values(version=number))
    return number


def _refuse_another_task(connection: sa.Connection, study: Study) -> None:
    """One data set cannot hold both choices among pictures and ratings of sentences."""
    seen = sa.select(participants.c.version).filter_by(study=study.name, preview=False).limit(1)
    if number := connection.scalar(seen):
        task = Catalogue().version(connection, study.name, number).study.settings.task
        if task != study.settings.task:
            raise InputError(
                f"People have taken part in {study.name} as a study of {task}. "
                f"Rename the folder, to run the {study.settings.task} as a new study."
            )


def study_row(connection: sa.Connection, name: str, *, lock: bool = False) -> Any:
    """The study's row, or None. Whoever changes its slots or tally locks it first."""
    query = sa.select(studies.c.name, studies.c.version, studies.c.state, studies.c.target)
    query = query.filter_by(name=name)
    return connection.execute(query.with_for_update(key_share=True) if lock else query).first()


def read_asset(connection: sa.Connection, name: str) -> bytes | None:
    data: bytes | None = connection.scalar(sa.select(assets.c.data).filter_by(name=name))
    return data
