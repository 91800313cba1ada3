"""All that is stored about a participant, as plain objects."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sa

from blick.schedule.answers import Answer, judged
from blick.schedule.steps import Ask, Choose, Sample, Step
from blick.storage.tables import participants, plans, responses

Kind = TypeVar("Kind")

_PLAN = msgspec.json.Decoder(list[Step])
_STEP = msgspec.json.Decoder(Step)
_UNREAD_PLAN = msgspec.json.Decoder(list[msgspec.Raw])
_PLAN_OF = sa.select(plans.c.steps).where(plans.c.participant == sa.bindparam("id"))
_ANSWERS_OF = (
    sa.select(*(responses.c[name] for name in ("step", "value", "rt_ms", "away_ms", "gap_ms")))
    .where(responses.c.participant == sa.bindparam("id"))
    .order_by(responses.c.step)
)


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
class Record:
    participant: Participant
    plan: list[Step]
    answers: dict[int, Answer]

    def answered(self, *kinds: type[Kind]) -> Iterator[tuple[int, Kind, Answer]]:
        for number, answer in self.answers.items():
            if isinstance(step := self.plan[number], kinds):
                yield number, step, answer

    def judgments(self) -> Iterator[tuple[Choose | Sample | Ask, list[str], list[str]]]:
        """Each answered choice, with all its examples and the objects that were chosen."""
        for number, answer in self.answers.items():
            if isinstance(step := self.plan[number], Choose | Sample | Ask):
                yield step, *judged(step, answer.value)


class PackedPlan:
    """A plan that is decoded a step at a time, so that a server can keep many in memory."""

    def __init__(self, stored: bytes) -> None:
        self._steps = _UNREAD_PLAN.decode(zlib.decompress(stored))

    def __len__(self) -> int:
        return len(self._steps)

    def __getitem__(self, number: int) -> Step:
        step: Step = _STEP.decode(self._steps[number])
        return step


def pack(plan: list[Step]) -> bytes:
    return zlib.compress(msgspec.json.encode(plan), level=3)


def read_participants(connection: sa.Connection, query: sa.Select[Any]) -> list[Participant]:
    """`query` selects from `participants.select()`."""
    return [Participant(**row) for row in connection.execute(query).mappings()]


def read_participant(connection: sa.Connection, **where: object) -> Participant | None:
    found = read_participants(connection, participants.select().filter_by(**where))
    return found[0] if found else None


def read_plan(connection: sa.Connection, participant_id: int) -> list[Step]:
    stored = connection.execute(_PLAN_OF, {"id": participant_id}).scalar_one()
    return _PLAN.decode(zlib.decompress(stored))


def read_record(connection: sa.Connection, participant: Participant) -> Record:
    decode = msgspec.json.decode
    rows = connection.execute(_ANSWERS_OF, {"id": participant.id}).all()
    answers = {step: Answer(decode(value), rt, away, gap) for step, value, rt, away, gap in rows}
    return Record(participant, read_plan(connection, participant.id), answers)
