"""All that is stored about a participant, as plain objects."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from itertools import chain, islice
from operator import or_
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sa

from blick.schedule.steps import KINDS, Answer, Step
from blick.schedule.steps.choices import ChoiceStep
from blick.schedule.steps.transcript import Answers, Stretch, Transcript
from blick.schedule.steps.view import Entry
from blick.storage.tables import participants, plans, responses
from blick.study.definition import Study

Kind = TypeVar("Kind")

_ANY_STEP: Any = reduce(or_, KINDS)
_PLAN: msgspec.json.Decoder[list[Step]] = msgspec.json.Decoder(list[_ANY_STEP])
_STEP = msgspec.json.Decoder(_ANY_STEP)
_UNREAD_PLAN = msgspec.json.Decoder(list[msgspec.Raw])
_PLAN_OF = sa.select(plans.c.steps).where(plans.c.participant == sa.bindparam("id"))
_AS_JSON = "coalesce(CAST({} AS TEXT), 'null')".format
_RARE = " || ',' || ".join(map(_AS_JSON, ("step", "away_ms", "gap_ms")))
# One text for each column is read several times faster than a row for each answer.
_COLUMNS = (
    *("CAST(step AS TEXT)", "value", _AS_JSON("rt_ms")),
    f"CASE WHEN coalesce(away_ms, gap_ms) IS NOT NULL THEN '[' || {_RARE} || ']' END",
)
_RECORDS_OF = (
    sa.select(plans.c.participant, plans.c.steps)
    .add_columns(*(sa.func.aggregate_strings(sa.literal_column(cell), ",") for cell in _COLUMNS))
    .outerjoin(responses, responses.c.participant == plans.c.participant)
    .where(plans.c.participant.in_(sa.bindparam("ids", expanding=True)))
    .group_by(plans.c.participant)
)
RECORDS_AT_A_TIME = 50


@dataclass(frozen=True, kw_only=True)
class Participant:
    """A row of the participants table."""

    id: int
    code: str
    study: str
    version: int
    slot: int
    seed: int
    conditions: dict[str, str]
    preview: bool
    simulated: bool
    recruiter_id: str | None
    recruiter_details: dict[str, str]
    covariates: dict[str, Any]
    started_ms: int
    last_seen_ms: int
    finished_ms: int | None
    steps_total: int
    steps_saved: int
    exclusion_reason: str | None
    surplus: bool
    flags: str

    @property
    def status(self) -> str:
        if self.preview:
            return "preview"
        if self.exclusion_reason is not None:
            return "excluded"
        return "finished" if self.steps_saved == self.steps_total else "unfinished"

    @property
    def in_sample(self) -> bool:
        return self.finished_ms is not None and self.status == "finished"


@dataclass(frozen=True)
class Record(Transcript):
    participant: Participant
    plan: list[Step]
    answers: Mapping[int, Answer]

    @cached_property
    def _by_kind(self) -> dict[type, list[tuple[int, Any, Answer]]]:
        plan, by_kind = self.plan, defaultdict(list)
        for number, answer in self.answers.items():
            step = plan[number]
            by_kind[type(step)].append((number, step, answer))
        return by_kind

    def answered(self, *kinds: type[Kind]) -> Iterator[tuple[int, Kind, Answer]]:
        """The answered steps of these kinds, in order."""
        groups = [group for kind, group in self._by_kind.items() if issubclass(kind, kinds)]
        return iter(groups[0] if len(groups) == 1 else sorted(chain(*groups)))

    def stretches(self, study: Study) -> Iterator[Stretch[Step]]:
        """The answered steps in order, cut wherever their kind changes."""
        answers, plan = Answers.of(self.answers), self.plan
        steps = plan if len(answers) == len(plan) else [plan[number] for number in answers]
        return Stretch(study, self, steps, answers).cut(type)

    def judgments(self) -> Iterator[tuple[ChoiceStep, list[str], list[str]]]:
        """Each answered choice after examples, with all of those and the objects chosen."""
        for _, step, answer in self.answered(ChoiceStep):
            if step.generalizes:
                yield step, step.examples + step.picking(self).objects, step.chosen(answer.value)

    def checks(self) -> list[bool]:
        """Whether each check of attention or comprehension that was answered was passed."""
        plan = self.plan
        return [each for n, answer in self.answers.items() for each in plan[n].passed(answer.value)]

    def view(self, study: Study) -> dict[str, list[Entry]]:
        """The answers as the dashboard shows them, by section."""
        entries = []
        for group in self._by_kind.values():
            steps = [step for _, step, _ in group]
            answers = Answers.of({number: answer for number, _, answer in group})
            entries += steps[0].entries(Stretch(study, self, steps, answers))
        sections: dict[str, list[Entry]] = {}
        for _, section, entry in sorted(entries, key=lambda each: each[0]):
            sections.setdefault(section, []).append(entry)
        return sections


@lru_cache(8192)
def _one_copy(step: bytes) -> bytes:
    """Most steps are ratings that other plans have too."""
    return step


class PackedPlan:
    """A plan that is decoded a step at a time, so that a server can keep many in memory."""

    def __init__(self, stored: bytes) -> None:
        self._steps = [_one_copy(bytes(s)) for s in _UNREAD_PLAN.decode(zlib.decompress(stored))]

    def __len__(self) -> int:
        return len(self._steps)

    def __getitem__(self, number: int) -> Step:
        step: Step = _STEP.decode(self._steps[number])
        return step

    def unpacked(self) -> list[Step]:
        return list(map(_STEP.decode, self._steps))


def pack(plan: list[Step]) -> bytes:
    return zlib.compress(msgspec.json.encode(plan), level=3)


def _unpacked(stored: bytes) -> list[Step]:
    return _PLAN.decode(zlib.decompress(stored))


def read_participants(connection: sa.Connection, query: sa.Select[Any]) -> list[Participant]:
    """`query` selects from `participants.select()`."""
    return [Participant(**row) for row in connection.execute(query).mappings()]


def read_participant(connection: sa.Connection, **where: object) -> Participant | None:
    found = read_participants(connection, participants.select().filter_by(**where))
    return found[0] if found else None


def read_plan(connection: sa.Connection, participant_id: int) -> list[Step]:
    return _unpacked(connection.execute(_PLAN_OF, {"id": participant_id}).scalar_one())


def read_record(connection: sa.Connection, participant: Participant) -> Record:
    return next(read_records(connection, [participant]))


def read_records(connection: sa.Connection, people: Iterable[Participant]) -> Iterator[Record]:
    waiting = iter(people)
    while some := list(islice(waiting, RECORDS_AT_A_TIME)):
        rows = connection.execute(_RECORDS_OF, {"ids": [person.id for person in some]})
        stored = {row[0]: row[1:] for row in rows}
        for person in some:
            plan, *columns = stored[person.id]
            yield Record(person, _unpacked(plan), _answers(columns))


def _answers(columns: Iterable[str | None]) -> Answers:
    steps, values, times, rare = (msgspec.json.decode(f"[{column or ''}]") for column in columns)
    del times[len(steps) :]  # Someone without answers is joined to one empty row.
    away, gaps = [None] * len(steps), [None] * len(steps)
    places = {step: place for place, step in enumerate(steps)} if rare else {}
    for step, *milliseconds in rare:
        away[places[step]], gaps[places[step]] = milliseconds
    answers = Answers(steps, values, times, away, gaps)
    return answers if steps == sorted(steps) else Answers.of(dict(sorted(answers.items())))
