"""The phases of a study, and where in them people dropped out."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import groupby

import sqlalchemy as sa

from blick.monitoring.census import Census, middle_two
from blick.participation.catalogue import Version
from blick.participation.records import read_plan
from blick.schedule.plan import sample_plans
from blick.schedule.steps import Step, phases_of

# A step's phase, its number in the phase from 1, and the phase's length.
Place = tuple[str, int, int]


@dataclass(frozen=True)
class Dropouts:
    people: int = 0
    # Of the person in the middle.
    median: Place | None = None


class Phases:
    """Remembers the phases of plans, which take longer to find than all the rest of a page."""

    def __init__(self) -> None:
        self._of_versions: dict[tuple[str, int], list[str]] = {}
        self._places: dict[tuple[str, int, int], list[Place]] = {}

    def of(self, version: Version) -> list[str]:
        """In the order in which participants meet them."""
        if (key := (version.study.name, version.number)) not in self._of_versions:
            plans = sorted(sample_plans(version.study), key=len, reverse=True)
            phases = (phase for plan in plans for phase in phases_of(plan))
            self._of_versions[key] = list(dict.fromkeys(phases))
        return self._of_versions[key]

    def dropouts(
        self, connection: sa.Connection, current: Version, census: Census
    ) -> dict[str, Dropouts]:
        """By the phase of the first step that was not answered."""
        stopped: dict[str, Counter[Place]] = defaultdict(Counter)
        for version, total, saved, _, dropped, someone in census.unfinished:
            if not dropped:
                continue
            # One stored plan stands for all of its version and length.
            if (shape := (current.study.name, version, total)) not in self._places:
                self._places[shape] = _places(read_plan(connection, someone))
            place = self._places[shape][min(saved, total - 1)]
            stopped[place[0]][place] += dropped
        return dict.fromkeys(self.of(current), Dropouts()) | {
            phase: Dropouts(steps.total(), middle_two(steps)[0]) for phase, steps in stopped.items()
        }


def _places(plan: list[Step]) -> list[Place]:
    lengths = [(phase, len(list(steps))) for phase, steps in groupby(phases_of(plan))]
    return [(phase, step + 1, length) for phase, length in lengths for step in range(length)]
