"""Finding participants, a page at a time and newest first."""

from dataclasses import dataclass

import sqlalchemy as sa

from blick.monitoring.census import EXCLUDED, FLAGGED, PREVIEW, SURPLUS, UNFINISHED, among
from blick.participation.flags import FLAGS
from blick.participation.records import Participant, read_participants
from blick.participation.slots import is_quiet
from blick.storage.tables import participants
from blick.study.definition import Study

PAGE_SIZE = 50
STATUSES = ("active", "finished", "dropped", "excluded", "surplus", "preview")
ANY_FLAG = "any"


@dataclass(frozen=True)
class Search:
    """Empty fields, and unknown statuses and flags, leave nobody out but previews."""

    text: str = ""
    status: str = ""
    flag: str = ""
    # The id at which the page before ended.
    before: int | None = None


def find_people(
    connection: sa.Connection, study: Study, search: Search, now_ms: int
) -> tuple[list[Participant], int | None]:
    """A page of people, and the `before` of the next page if there is one."""
    columns = participants.c
    statuses = {
        "active": UNFINISHED & ~is_quiet(study, now_ms),
        "finished": columns.finished_ms.is_not(None) & ~PREVIEW & ~EXCLUDED,
        "dropped": UNFINISHED & is_quiet(study, now_ms),
        "excluded": EXCLUDED & ~PREVIEW,
        "surplus": SURPLUS,
        "preview": PREVIEW,
    }
    query = participants.select().filter_by(study=study.name)
    query = query.where(statuses.get(search.status, ~PREVIEW))
    if search.flag == ANY_FLAG:
        query = query.where(FLAGGED)
    elif search.flag in FLAGS:
        query = query.where(FLAGGED, columns.flags.contains(search.flag))
    if search.text:
        query = query.where(_matching(connection, study, search.text))
    if search.before is not None:
        query = query.where(columns.id < search.before)
    people = read_participants(connection, query.order_by(columns.id.desc()).limit(PAGE_SIZE + 1))
    return people[:PAGE_SIZE], people[PAGE_SIZE - 1].id if people[PAGE_SIZE:] else None


def _matching(connection: sa.Connection, study: Study, text: str) -> sa.ColumnElement[bool]:
    """A whole code or id finds its owner by an index. Anything else is looked for in every row."""
    names = (participants.c.code, participants.c.recruiter_id)
    for name in names:
        if owner := connection.scalar(among(study, participants.c.id).where(name == text)):
            return participants.c.id == int(owner)
    searched = (*names, participants.c.exclusion_reason)
    return sa.or_(*(column.icontains(text, autoescape=True) for column in searched))
