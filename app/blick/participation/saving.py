"""Checking responses and storing them."""

import asyncio
from dataclasses import dataclass, field
from typing import Annotated, Any

import msgspec
import sqlalchemy as sa

from blick.participation.refusals import RefusalError
from blick.participation.runs import Run, Store
from blick.participation.status_changes import finish
from blick.schedule.steps import UnfitValueError
from blick.storage.group_commit import GroupCommit
from blick.storage.tables import participants

MAX_BATCH = 1000

Milliseconds = Annotated[float, msgspec.Meta(ge=0, le=1e12)] | None


class _Numbered(msgspec.Struct):
    step: int


class _Response(_Numbered):
    value: Any
    rt_ms: Milliseconds = None
    away_ms: Milliseconds = None
    gap_ms: Milliseconds = None


_RESPONSE = msgspec.json.Decoder(_Response)
_UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)
_IDS = sa.bindparam("ids", type_=sa.Integer, expanding=True)
# Two servers must not each count without the other's responses. The order prevents deadlock.
_LOCK = (
    sa.select(participants.c.id)
    .where(participants.c.id.in_(_IDS))
    .order_by(participants.c.id)
    .with_for_update(key_share=True)
)
_INSERT = sa.text(
    "INSERT INTO responses (participant, step, value, rt_ms, away_ms, gap_ms, received_ms) "
    "VALUES (:participant, :step, :value, :rt_ms, :away_ms, :gap_ms, :now) ON CONFLICT DO NOTHING"
)
_COUNT = sa.text(
    "UPDATE participants SET last_seen_ms = :now, "
    "steps_saved = (SELECT count(*) FROM responses WHERE participant = participants.id) "
    "WHERE id IN :ids RETURNING id, steps_saved"
).bindparams(_IDS)


@dataclass
class Receipt:
    saved: list[int] = field(default_factory=list)
    rejected: list[dict[str, Any]] = field(default_factory=list)
    complete: bool = False


Job = tuple[int, list[dict[str, Any]]]


class Saver:
    """The first answer to a step stands, and a repeat counts as saved."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._together = GroupCommit(self._commit)

    def save(self, run: Run, items: list[msgspec.Raw]) -> Receipt:
        """For a program that has no event loop."""
        return asyncio.run(self.save_with_others(run, items))

    async def save_with_others(self, run: Run, items: list[msgspec.Raw]) -> Receipt:
        """Returns after the commit, which it shares with the saves that wait at the same time."""
        job, receipt = _checked(run, items)
        receipt.complete = _is_whole(run, await self._together.submit(job))
        if receipt.complete:
            await asyncio.to_thread(finish, self._store, run.id)
        return receipt

    def _commit(self, jobs: list[Job]) -> list[int | None]:
        """How many steps each job's participant has saved, or None for one who is gone."""
        database = self._store.database
        ids = {"ids": list({participant for participant, _ in jobs})}
        with database.write(saves=True) as connection:
            now = {"now": database.now_ms()}
            present = set(connection.scalars(_LOCK, ids).all())
            if rows := [row | now for owner, given in jobs if owner in present for row in given]:
                connection.execute(_INSERT, rows)
            counts = {row[0]: row[1] for row in connection.execute(_COUNT, ids | now).all()}
        return [counts.get(participant) for participant, _ in jobs]


def _checked(run: Run, items: list[msgspec.Raw]) -> tuple[Job, Receipt]:
    if len(items) > MAX_BATCH:
        raise RefusalError("too_large", f"Send at most {MAX_BATCH} responses at a time.")
    rows: dict[int, dict[str, Any]] = {}
    rejected = []
    for item in items:
        try:
            row = _checked_row(run, _RESPONSE.decode(item))
            rows.setdefault(row["step"], row)
        except (UnfitValueError, *_UNREADABLE) as error:
            rejected.append({"step": _step_of(item), "error": str(error)})
    return (run.id, list(rows.values())), Receipt(list(rows), rejected)


def _is_whole(run: Run, steps_saved: int | None) -> bool:
    if steps_saved is None:
        raise RefusalError("gone")
    return steps_saved == len(run.plan)


def _checked_row(run: Run, response: _Response) -> dict[str, Any]:
    if not 0 <= response.step < len(run.plan):
        raise UnfitValueError(f"steps run from 0 to {len(run.plan) - 1}")
    value = run.plan[response.step].checked(response.value, run.version.names)
    return {
        "participant": run.id,
        "step": response.step,
        "value": msgspec.json.encode(value).decode(),
        "rt_ms": _whole(response.rt_ms),
        "away_ms": _whole(response.away_ms),
        "gap_ms": _whole(response.gap_ms),
    }


def _whole(milliseconds: float | None) -> int | None:
    return None if milliseconds is None else round(milliseconds)


def _step_of(item: msgspec.Raw) -> int | None:
    try:
        return msgspec.json.decode(item, type=_Numbered).step
    except _UNREADABLE:
        return None
