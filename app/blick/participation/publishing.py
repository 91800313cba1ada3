"""Choosing the version of a study that newcomers get, on every server at once.

Those that take a connection run in the caller's write transaction.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from blick.participation import slots
from blick.participation.assets import add_assets
from blick.participation.catalogue import BUILT_IN, list_versions, study_row
from blick.participation.runs import Store
from blick.participation.sources import source_after
from blick.schedule.design_key import same_design
from blick.storage.database import Database
from blick.storage.schema import alone
from blick.storage.tables import participants, studies, versions
from blick.study.definition import Study
from blick_analysis.formats.errors import InputError


@dataclass(frozen=True)
class Publication:
    """What it means to make a version the current one."""

    name: str
    number: int
    design: int
    is_new: bool = True
    is_current: bool = False
    changes_design: bool = False
    # People so far, in all versions.
    finished: int = 0
    unfinished: int = 0
    target: int | None = None
    # How many more people of its design the target lets finish.
    places: int | None = None
    # A new design has free places, which must not open by themselves in a study that was full.
    closes: bool = False

    @property
    def consequences(self) -> list[str]:
        people = self.finished + self.unfinished
        if self.is_current or not people:
            return []
        sentences = [
            f"Newcomers get version {self.number}. Everyone who has begun keeps their version "
            f"({self.finished} finished, {self.unfinished} unfinished)."
        ]
        if not self.changes_design:
            return [*sentences, "The design is the same, so the balance carries on."]
        sentences.append("The design differs, so its conditions are balanced on their own.")
        if self.places is not None:
            sentences.append(
                f"The target of {self.target} counts only this design's people, so up to "
                f"{self.places} more can finish, which makes {self.finished + self.places} in all. "
                "Lower the target if that is more than you mean to pay."
            )
        if self.closes:
            sentences.append("The study was full, so this closes it until you open it.")
        return sentences


def foresee(store: Store, connection: sa.Connection, study: Study) -> Publication:
    """What `publish` would do."""
    row = study_row(connection, study.name)
    if row is None:
        return Publication(study.name, number=1, design=1)
    _refuse_another_task(store, connection, study)
    stored, digest = list_versions(connection, study.name), study.digest()
    if same := [each.number for each in stored if each.digest == digest]:
        return _switch(store, connection, row, same[0])
    latest = {each.design: each.number for each in stored}
    candidates = (
        store.catalogue.version(connection, study.name, number)
        for number in (row.version, *latest.values())
    )
    design = next((v.design for v in candidates if same_design(v.study, study)), max(latest) + 1)
    return _switch(store, connection, row, stored[-1].number + 1, design)


def publish(
    store: Store,
    connection: sa.Connection,
    study: Study,
    files: Mapping[str, bytes],
    source: str,
    replace: bool = False,
) -> Publication:
    """A name stays with its source, unless `replace` lets another take it over."""
    row = study_row(connection, study.name, lock=True)
    publication = foresee(store, connection, study)
    if row is None:
        first = {"version": 1, "state": "open", "tally": {}, "source": source}
        connection.execute(studies.insert().values(name=study.name, **first))
    else:
        if not replace:
            current = store.catalogue.version(connection, row.name, row.version).study
            source = source_after(
                row, current, study, source, only_machine=store.database.is_sqlite
            )
        connection.execute(studies.update().filter_by(name=study.name).values(source=source))
    if publication.is_new:
        connection.execute(
            versions.insert().values(
                study=study.name,
                number=publication.number,
                design=publication.design,
                digest=study.digest(),
                created_ms=store.database.now_ms(),
                definition=study.model_dump_json(),
            )
        )
    add_assets(connection, files)  # Also for a known version, whose file a rescue may have lost.
    return _make_current(connection, publication)


def restore(store: Store, connection: sa.Connection, name: str, number: int) -> Publication:
    row = study_row(connection, name, lock=True)
    if number not in [each.number for each in list_versions(connection, name)]:
        raise InputError(f"{name} has no version {number}.")
    _refuse_another_task(store, connection, store.catalogue.version(connection, name, number).study)
    return _make_current(connection, _switch(store, connection, row, number))


def set_archived(connection: sa.Connection, name: str, archived: bool) -> None:
    connection.execute(studies.update().filter_by(name=name).values(archived=archived))


def register(database: Database, study: Study, files: Mapping[str, bytes]) -> int:
    """Publish a study that a program has made, and give its version's number."""
    with alone(database) as connection:
        return publish(Store(database), connection, study, files, BUILT_IN, replace=True).number


def _switch(
    store: Store, connection: sa.Connection, row: Any, number: int, new_design: int | None = None
) -> Publication:
    """From the current version to a stored one, or to a new one of this design."""
    current = store.catalogue.version(connection, row.name, row.version)
    design = new_design or store.catalogue.version(connection, row.name, number).design
    counts = sa.select(sa.func.count(), sa.func.count(participants.c.finished_ms))
    everyone, finished = connection.execute(
        counts.select_from(participants).filter_by(study=row.name, preview=False)
    ).one()
    full = slots.is_full(connection, current.study, row.target, store.database.now_ms())
    return Publication(
        row.name,
        number,
        design,
        is_new=new_design is not None,
        is_current=number == current.number,
        changes_design=design != current.design,
        finished=finished,
        unfinished=everyone - finished,
        target=row.target,
        places=row.target and max(0, row.target - slots.finishers(connection, row.name, design)),
        closes=design != current.design and full and row.state == "open",
    )


def _make_current(connection: sa.Connection, publication: Publication) -> Publication:
    change = studies.update().filter_by(name=publication.name).values(version=publication.number)
    connection.execute(change.values(state="closed") if publication.closes else change)
    return publication


def _refuse_another_task(store: Store, connection: sa.Connection, study: Study) -> None:
    """One data set cannot hold both choices among pictures and ratings of sentences."""
    seen = sa.select(participants.c.version).filter_by(study=study.name, preview=False).limit(1)
    if number := connection.scalar(seen):
        task = store.catalogue.version(connection, study.name, number).study.settings.task
        if task != study.settings.task:
            raise InputError(
                f"People have taken part in {study.name} as a study of {task}. "
                f"Give it another name, to run the {study.settings.task} as a new study."
            )
