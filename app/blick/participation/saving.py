"""Checking responses and storing them."""

import asyncio
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

import msgspec

from blick.participation.refusals import RefusalError
from blick.participation.runs import Run, Store
from blick.participation.status_changes import finish
from blick.schedule.steps import UnfitValueError
from blick.storage.group_commit import GroupCommit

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


class _Statements(NamedTuple):
    """In the driver's own SQL, since filling in SQLAlchemy's would cost more than running them."""

    lock: str
    insert: str
    recount: str


@lru_cache(maxsize=256)
def _statements(is_sqlite: bool, people: int) -> _Statements:
    mark = "?" if is_sqlite else "%s"
    among = f"id IN ({', '.join([mark] * people)})"
    # Two servers must not each count without the other's responses. The order prevents deadlock.
    locking = "" if is_sqlite else "ORDER BY id FOR NO KEY UPDATE"
    return _Statements(
        f"SELECT id FROM participants WHERE {among} {locking}",
        "INSERT INTO responses (participant, received_ms, step, value, rt_ms, away_ms, gap_ms) "
        f"VALUES ({', '.join([mark] * 7)}) ON CONFLICT DO NOTHING",
        f"UPDATE participants SET last_seen_ms = {mark}, "
        "steps_saved = (SELECT count(*) FROM responses WHERE participant = participants.id) "
        f"WHERE {among} RETURNING id, steps_saved",
    )


@dataclass
class Receipt:
    saved: list[int] = field(default_factory=list)
    rejected: list[dict[str, Any]] = field(default_factory=list)
    complete: bool = False


# A step's number, its value as JSON, and its three times.
Row = tuple[Any, ...]
Job = tuple[int, list[Row]]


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
        ids = tuple({participant for participant, _ in jobs})
        sql = _statements(database.is_sqlite, len(ids))
        with database.write(saves=True) as connection:
            execute, now = connection.exec_driver_sql, database.now_ms()
            present = {row[0] for row in execute(sql.lock, ids).all()}
            rows = [(who, now, *row) for who, given in jobs if who in present for row in given]
            if rows:
                execute(sql.insert, rows)
            counts = {row[0]: row[1] for row in execute(sql.recount, (now, *ids)).all()}
        return [counts.get(participant) for participant, _ in jobs]


def _checked(run: Run, items: list[msgspec.Raw]) -> tuple[Job, Receipt]:
    if len(items) > MAX_BATCH:
        raise RefusalError("too_large", f"Send at most {MAX_BATCH} responses at a time.")
    rows: dict[int, Row] = {}
    rejected = []
    for item in items:
        try:
            row = _checked_row(run, _RESPONSE.decode(item))
            rows.setdefault(row[0], row)
        except (UnfitValueError, *_UNREADABLE) as error:
            rejected.append({"step": _step_of(item), "error": str(error)})
    return (run.id, list(rows.values())), Receipt(list(rows), rejected)


def _is_whole(run: Run, steps_saved: int | None) -> bool:
    if steps_saved is None:
        raise RefusalError("gone")
    return steps_saved == len(run.plan)


def _checked_row(run: Run, response: _Response) -> Row:
    if not 0 <= response.step < len(run.plan):
        raise UnfitValueError(f"steps run from 0 to {len(run.plan) - 1}")
    value = run.plan[response.step].checked(response.value, run.version.names)
    times = map(_whole, (response.rt_ms, response.away_ms, response.gap_ms))
    return (response.step, msgspec.json.encode(value).decode(), *times)


def _whole(milliseconds: float | None) -> int | None:
    return None if milliseconds is None else round(milliseconds)


def _step_of(item: msgspec.Raw) -> int | None:
    try:
        return msgspec.json.decode(item, type=_Numbered).step
    except _UNREADABLE:
        return None
