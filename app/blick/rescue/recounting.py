"""Working out the slots and the running totals afresh, from the people who were rescued."""

import sqlalchemy as sa

from blick.participation.catalogue import list_studies
from blick.participation.records import read_participants, read_record
from blick.participation.runs import Store
from blick.participation.slots import claim
from blick.participation.status_changes import finish_interrupted
from blick.participation.tally import count_finisher, read_tally
from blick.storage.tables import pair_counts, participants, slots, studies, versions

_OWN_VERSION = (versions.c.study == participants.c.study) & (
    versions.c.number == participants.c.version
)
_SLOTS_GIVEN = (
    sa.select(participants.c.study, versions.c.design, participants.c.slot, sa.false())
    .filter_by(preview=False)
    .join_from(participants, versions, _OWN_VERSION)
)


def recount(store: Store) -> None:
    with store.database.write() as connection:
        add = slots.insert().prefix_with("OR IGNORE")
        connection.execute(add.from_select(["study", "design", "number", "filled"], _SLOTS_GIVEN))
        connection.execute(
            slots.update().filter_by(filled=True).values(participant=None, filled=False)
        )
        connection.execute(pair_counts.delete())
        for row in list_studies(connection):
            tally = read_tally(connection, row.name)
            gone = {why: tally[why] for why in ("withdrawn", "deleted") if why in tally}
            connection.execute(studies.update().filter_by(name=row.name).values(tally=gone))
        people = read_participants(connection, participants.select().order_by("surplus", "id"))
        connection.execute(participants.update().values(surplus=False))
        for person in people:
            if person.in_sample:
                claim(connection, person)
                version = store.catalogue.version(connection, person.study, person.version)
                count_finisher(connection, read_record(connection, person), version, +1)
    finish_interrupted(store)
