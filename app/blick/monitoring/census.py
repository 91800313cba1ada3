"""How many people stand where. Finishers come from the running tally, and are never scanned."""

from bisect import bisect
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import sqlalchemy as sa

from blick.participation.records import Participant
from blick.participation.slots import has_dropped, is_quiet
from blick.participation.tally import read_tally
from blick.storage.tables import participants
from blick.study.definition import Study

PREVIEW = participants.c.preview == sa.true()
SIMULATED = participants.c.simulated == sa.true()
SURPLUS = participants.c.surplus == sa.true()
EXCLUDED = participants.c.exclusion_reason.is_not(None)
# Not as a parameter, which would keep the database from using its index of the flagged.
FLAGGED = participants.c.flags != sa.literal_column("''")
UNFINISHED = sa.and_(participants.c.finished_ms.is_(None), ~PREVIEW, ~EXCLUDED)


class Unfinished(NamedTuple):
    """Those who have come equally far in plans of one version and length."""

    version: int
    steps_total: int
    steps_saved: int
    people: int
    dropped: int
    someone: int


@dataclass(frozen=True)
class Census:
    """Everyone who started is active, finished, dropped, excluded or erased. Previews are not."""

    tally: dict[str, float]
    unfinished: Sequence[Unfinished]
    excluded: int

    def count(self, key: str) -> int:
        return round(self.tally.get(key, 0))

    def under(self, heading: str) -> Counter[str]:
        """The tally's counts whose keys begin with `heading|`."""
        prefix = f"{heading}|"
        keys = (key for key in self.tally if key.startswith(prefix))
        return +Counter({key.removeprefix(prefix): self.count(key) for key in keys})

    @cached_property
    def dropped(self) -> int:
        return sum(group.dropped for group in self.unfinished)

    @cached_property
    def active(self) -> int:
        return sum(group.people for group in self.unfinished) - self.dropped

    @property
    def finished(self) -> int:
        return self.count("finished")

    @property
    def started(self) -> int:
        erased = self.count("withdrawn") + self.count("deleted")
        return self.active + self.finished + self.dropped + self.excluded + erased

    @property
    def median_minutes(self) -> float | None:
        spread = {float(minutes): people for minutes, people in self.under("minutes").items()}
        return sum(middle_two(spread)) / 2 if spread else None


def middle_two(counts: Mapping[Any, int]) -> tuple[Any, Any]:
    """The low and the high median of values that come with their frequencies."""
    values = sorted(counts)
    ranks = list(accumulate(counts[value] for value in values))
    return values[bisect(ranks, (ranks[-1] - 1) // 2)], values[bisect(ranks, ranks[-1] // 2)]


def status_of(person: Participant, study: Study, now_ms: int) -> str:
    """The export's status, with `unfinished` told apart as active or dropped."""
    if person.status != "unfinished":
        return person.status
    return "dropped" if has_dropped(person, study, now_ms) else "active"


def take_census(connection: sa.Connection, study: Study, now_ms: int) -> Census:
    columns, everyone = participants.c, sa.func.count()
    how_far = (columns.version, columns.steps_total, columns.steps_saved)
    quiet = everyone.filter(is_quiet(study, now_ms))
    groups = among(study, *how_far, everyone, quiet, sa.func.min(columns.id))
    unfinished = connection.execute(groups.where(UNFINISHED).group_by(*how_far)).all()
    return Census(
        read_tally(connection, study.name),
        list(map(Unfinished._make, unfinished)),
        connection.execute(among(study, everyone).where(EXCLUDED, ~PREVIEW)).scalar_one(),
    )


def has_simulated(connection: sa.Connection, study: Study) -> bool:
    query = among(study, participants.c.simulated).where(SIMULATED).limit(1)
    return connection.execute(query).first() is not None


def among(study: Study, *columns: Any) -> Any:
    return sa.select(*columns).select_from(participants).where(participants.c.study == study.name)
