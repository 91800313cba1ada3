"""Making lost rows again from others that say the same, so that no readable answer goes with them.

A version and its pictures follow from its files, a plan from its slot and seed, and most of a
person's row from their slot and the indexes.
"""

from collections.abc import Container, Mapping
from typing import Any

import sqlalchemy as sa

from blick.editing.contents import folder_of, read_listing
from blick.participation.catalogue import Catalogue, list_versions
from blick.participation.records import pack, read_participants, read_plan
from blick.rescue.salvage import IndexEntries
from blick.schedule.counterbalance import assignment
from blick.schedule.plan import schedule
from blick.storage.dashboard_tables import actions
from blick.storage.database import utc_ms
from blick.storage.editor_tables import version_files
from blick.storage.tables import assets, participants, plans, responses, slots, versions
from blick.study.definition import Study
from blick.study.loading import read_study
from blick_analysis.formats.wording import count

INFERRED = "inferred the start and version of"


def rebuild_versions(target: sa.Connection, holed: Container[str]) -> None:
    key = (version_files.c.study, version_files.c.number)
    for name, number, size in target.execute(sa.select(*key, sa.func.count()).group_by(*key)).all():
        place, files = {"study": name, "number": number}, read_listing(target, name, number)
        loaded = read_study(folder_of(target, name, files)).loaded
        digest = target.scalar(sa.select(versions.c.digest).filter_by(**place))
        whole = len(files) == size and "version_files" not in holed
        if loaded:
            for asset, data in loaded.assets.items():
                target.execute(
                    assets.insert().prefix_with("OR REPLACE"), {"name": asset, "data": data}
                )
        if loaded and whole and not digest:
            _add_version(target, loaded.study, number)
        elif not (loaded and (whole or digest == loaded.study.digest())):
            # The editor makes a version's files from the version, when it has none.
            target.execute(version_files.delete().filter_by(**place))


def _add_version(target: sa.Connection, study: Study, number: int) -> None:
    theirs = sa.select(sa.func.min(participants.c.started_ms), sa.func.max(slots.c.design))
    theirs = theirs.filter(participants.c.study == study.name, participants.c.version == number)
    first_ms, design = target.execute(theirs.outerjoin_from(participants, slots)).one()
    designs = [each.design for each in list_versions(target, study.name)]
    row = {
        "study": study.name,
        "number": number,
        "design": design or max(designs, default=0) + 1,
        "digest": study.digest(),
        "created_ms": first_ms or utc_ms(),
        "definition": study.model_dump_json(),
    }
    target.execute(versions.insert(), row)


def rebuild_people(target: sa.Connection, indexes: Mapping[str, IndexEntries]) -> list[str]:
    """Says whose rows could be made again only in part."""
    catalogue, planned = Catalogue(), sa.select(plans.c.participant)
    unplanned = participants.select().filter_by(preview=False)
    unplanned = unplanned.where(
        participants.c.id.not_in(planned),
        sa.tuple_(participants.c.study, participants.c.version).in_(
            sa.select(versions.c.study, versions.c.number)
        ),
    )
    for person in read_participants(target, unplanned):
        study = catalogue.version(target, person.study, person.version).study
        if len(plan := schedule(study, person.slot, person.seed)) == person.steps_total:
            target.execute(plans.insert(), {"participant": person.id, "steps": pack(plan)})
    holder = slots.c.participant
    rowless = slots.select().where(holder.in_(planned), holder.not_in(sa.select(participants.c.id)))
    found = (_row_of(target, catalogue, slot, indexes) for slot in target.execute(rowless).all())
    if not (rows := list(filter(None, found))):
        return []
    target.execute(participants.insert(), rows)
    entry = actions.insert().values(at_ms=utc_ms(), account="blick rescue", action=INFERRED)
    target.execute(entry, [{"study": row["study"], "code": row["code"]} for row in rows])
    return [
        "Kept with their answers, but without their device and the link's other parameters, and "
        f"with their start and version inferred: {count(len(rows), 'participant')}."
    ]


def _row_of(
    target: sa.Connection, catalogue: Catalogue, slot: Any, indexes: Mapping[str, IndexEntries]
) -> dict[str, Any] | None:
    """Whoever has a slot is no preview, and is neither excluded nor surplus."""
    # SQLite numbers the indexes of a table's unique keys.
    code, recruiter, simulated = (
        indexes.get(index, {}).get(slot.participant)
        for index in (
            "sqlite_autoindex_participants_1",
            "sqlite_autoindex_participants_2",
            "ix_participants_simulated",
        )
    )
    received, func = responses.c.received_ms, sa.func
    times = sa.select(func.min(received), func.max(received), func.total(responses.c.rt_ms))
    first_ms, last_ms, answering_ms = target.execute(
        times.filter_by(participant=slot.participant)
    ).one()
    possible = [each for each in list_versions(target, slot.study) if each.design == slot.design]
    if not (code and first_ms and possible):
        return None
    version = max(possible, key=lambda each: (each.created_ms <= first_ms, each.number)).number
    study = catalogue.version(target, slot.study, version).study
    steps_total = len(read_plan(target, slot.participant))
    return {
        "id": slot.participant,
        "code": code[0],
        "study": slot.study,
        "version": version,
        "slot": slot.number,
        "seed": 0,
        "conditions": assignment(study, slot.number).conditions,
        "preview": False,
        "simulated": bool(simulated),
        "recruiter_id": recruiter and recruiter[-1],
        "recruiter_details": {},
        "covariates": {},
        "started_ms": min(first_ms, last_ms - int(answering_ms)),
        "last_seen_ms": last_ms,
        "steps_total": steps_total,
        # Mending corrects this to what is left.
        "steps_saved": steps_total * slot.filled,
        "surplus": False,
        "flags": "",
    }
