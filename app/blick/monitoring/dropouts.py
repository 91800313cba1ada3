"""The phases of a study, and the one in which each dropout stopped."""

from collections import Counter

import sqlalchemy as sa

from blick.monitoring.census import UNFINISHED, among, is_quiet
from blick.participation.catalogue import Version
from blick.participation.records import read_plan
from blick.schedule.plan import sample_plans
from blick.schedule.steps import phases_of
from blick.storage.tables import participants
from blick.study.definition import Study


class Phases:
    """Remembers the phases of plans, which take longer to find than all the rest of a page."""

    def __init__(self) -> None:
        self._of_versions: dict[tuple[str, int], list[str]] = {}
        self._of_plans: dict[tuple[str, int, int], list[str]] = {}

    def of(self, version: Version) -> list[str]:
        """In the order in which participants meet them."""
        if (key := (version.study.name, version.number)) not in self._of_versions:
            plans = sorted(sample_plans(version.study), key=len, reverse=True)
            phases = (phase for plan in plans for phase in phases_of(plan))
            self._of_versions[key] = list(dict.fromkeys(phases))
        return self._of_versions[key]

    def dropouts(self, connection: sa.Connection, study: Study, now_ms: int) -> Counter[str]:
        place = (participants.c.version, participants.c.steps_total, participants.c.steps_saved)
        query = among(study, *place, sa.func.count(), sa.func.min(participants.c.id))
        query = query.where(UNFINISHED, is_quiet(study, now_ms)).group_by(*place)
        stopped: Counter[str] = Counter()
        for version, total, saved, people, someone in connection.execute(query).all():
            # One stored plan stands for all of its version and length.
            if (shape := (study.name, version, total)) not in self._of_plans:
                self._of_plans[shape] = phases_of(read_plan(connection, someone))
            stopped[self._of_plans[shape][min(saved, total - 1)]] += people
        return stopped
