"""Taking in a new participant."""

import secrets
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

import sqlalchemy as sa
from msgspec import Meta, Struct

from blick.participation import slots
from blick.participation.catalogue import Version, list_versions, study_row
from blick.participation.records import pack
from blick.participation.refusals import RefusalError
from blick.participation.runs import Store, store_token, token_hash
from blick.schedule.counterbalance import assignment
from blick.schedule.plan import schedule
from blick.schedule.steps import Step, phases_of
from blick.storage.tables import participants, plans, tokens
from blick.study.definition import Study
from blick.study.recruitment import SESSION_PARAMETERS, session_id
from blick_analysis.formats.errors import InputError

MAX_PARAMETER_LENGTH = 500

Pixels = Annotated[float, Meta(ge=0, le=100_000)]


class Device(Struct, frozen=True):
    width: Pixels | None = None
    height: Pixels | None = None
    touch: bool | None = None
    automated: bool = False


@dataclass(frozen=True)
class Arrival:
    token: str
    params: dict[str, str] = field(default_factory=dict)
    device: Device = field(default_factory=Device)
    # The version whose consent page was shown. Without one, the current version.
    version: int | None = None
    # Earlier people at the same device, whose answers are still on their way.
    unsent_tokens: list[str] = field(default_factory=list)
    # Given by a shared device alone: those who left it unfinished, with nothing more to send.
    left_tokens: list[str] | None = None
    simulated: bool = False
    seed: int = field(default_factory=lambda: secrets.randbits(62))


def admission(
    connection: sa.Connection,
    row: Any,
    study: Study,
    now_ms: int,
    left_device: Container[int] | None = None,
) -> tuple[str, int | None]:
    """What a newcomer meets (open, paused, closed or full), and if it is open their slot."""
    if row.archived or row.state != "open":
        return "closed" if row.archived else row.state, None
    slot = slots.next_slot(connection, study, row.target, now_ms, left_device)
    return "full" if slot is None else "open", slot


def may_reopen(connection: sa.Connection, row: Any, study: Study) -> bool:
    """Whether a newcomer to a full study may be replacing someone whose hold has yet to lapse."""
    is_reached = slots.finishers(connection, row.name) >= row.target
    return study.settings.recruitment.replaces_dropouts and not is_reached


def reception(
    store: Store, connection: sa.Connection, row: Any, served: bool, params: Mapping[str, str]
) -> str:
    """What this link meets in a browser without a token: open, resume, or a refusal's code."""
    study = store.catalogue.version(connection, row.name, row.version).study
    if earlier := _earlier(connection, study, params):
        return "resume" if _is_same_session(earlier, params) else "duplicate"
    if not served:
        return "closed"
    if row.state == "open" and study.settings.recruitment.lacks_id(params):
        return "no_id"
    return admission(connection, row, study, store.database.now_ms())[0]


def enrol(store: Store, name: str, arrival: Arrival, served: bool = True) -> None:
    """Give a new token a slot and a plan. A token that has enrolled is left as it is."""
    with store.database.write() as connection:
        row, now_ms = study_row(connection, name, lock=True), store.database.now_ms()
        if store.find_run(connection, token_hash(arrival.token)):
            return
        version = _version_seen(store, connection, row, arrival.version)
        study, origin = version.study, _origin(version.study, arrival)
        if earlier := _earlier(connection, study, arrival.params):
            if not _is_same_session(earlier, arrival.params):
                raise RefusalError("duplicate")
            store_token(connection, arrival.token, earlier.id)
            return
        if study.settings.recruitment.lacks_id(arrival.params) and not arrival.simulated:
            raise RefusalError("no_id")
        _mark_seen(connection, arrival.unsent_tokens, now_ms)
        if not served:
            raise RefusalError("closed")
        left = None if arrival.left_tokens is None else _owners(connection, arrival.left_tokens)
        state, slot = admission(connection, row, study, now_ms, left)
        if slot is None:
            raise RefusalError(state)
        plan = schedule(study, slot, arrival.seed)
        participant = _insert(connection, version, slot, plan, arrival, now_ms, **origin)
        slots.hold(connection, name, version.design, slot, participant)


def rejoin(store: Store, name: str, arrival: Arrival) -> None:
    """Let a new token continue the run that has the link's id and session, if there is one."""
    with store.database.write() as connection:
        row = study_row(connection, name, lock=True)
        study = store.catalogue.version(connection, name, row.version).study
        earlier = _earlier(connection, study, arrival.params)
        if earlier and _is_same_session(earlier, arrival.params):
            store_token(connection, arrival.token, earlier.id)


def start_preview(store: Store, name: str, slot: int = 0, phase: str | None = None) -> str:
    """The token of a run as this slot would have it, from this phase on. It takes no slot."""
    arrival = Arrival(secrets.token_hex(16))
    with store.database.write() as connection:
        version = store.catalogue.version(connection, name, study_row(connection, name).version)
        plan = preview_plan(version.study, slot, arrival.seed, phase)
        _insert(connection, version, slot, plan, arrival, store.database.now_ms(), preview=True)
    return arrival.token


def preview_plan(study: Study, slot: int, seed: int, phase: str | None) -> list[Step]:
    plan = schedule(study, slot, seed)
    if not phase:
        return plan
    if phase not in (phases := phases_of(plan)):
        raise InputError(f"Slot {slot} of {study.name} has no phase called {phase}.")
    return plan[phases.index(phase) :]


def _version_seen(store: Store, connection: sa.Connection, row: Any, number: int | None) -> Version:
    """People join the version that they agreed to, for as long as its design is the current one."""
    current = store.catalogue.version(connection, row.name, row.version)
    if number in (None, current.number):
        return current
    for stored in list_versions(connection, row.name):
        if (stored.number, stored.design) == (number, current.design):
            return store.catalogue.version(connection, row.name, stored.number)
    raise RefusalError("outdated")


def _owners(connection: sa.Connection, given: list[str]) -> set[int]:
    query = sa.select(tokens.c.participant).where(tokens.c.hash.in_(list(map(token_hash, given))))
    return set(connection.scalars(query)) if given else set()


def _mark_seen(connection: sa.Connection, unsent_tokens: list[str], now_ms: int) -> None:
    if owners := _owners(connection, unsent_tokens):
        theirs = participants.update().where(participants.c.id.in_(owners))
        connection.execute(theirs.values(last_seen_ms=now_ms))


def _earlier(connection: sa.Connection, study: Study, params: Mapping[str, str]) -> Any:
    """The row of whoever has begun under this link's id, or None."""
    recruiter_id = study.settings.recruitment.recruiter_id(params)
    if recruiter_id is None or "\0" in recruiter_id:
        return None
    query = sa.select(participants.c.id, participants.c.recruiter_details)
    return connection.execute(query.filter_by(study=study.name, recruiter_id=recruiter_id)).first()


def _is_same_session(earlier: Any, params: Mapping[str, str]) -> bool:
    """An id is known to every researcher whom its owner has worked for. A session is not."""
    known, given = session_id(earlier.recruiter_details), session_id(params)
    return bool(known and given and secrets.compare_digest(known.encode(), given.encode()))


def _origin(study: Study, arrival: Arrival) -> dict[str, Any]:
    """The little that is kept of the link's query and of the device."""
    recruitment = study.settings.recruitment

    def kept(names: list[str]) -> dict[str, str]:
        values = {name: arrival.params[name] for name in names if name in arrival.params}
        for name, value in values.items():
            if len(value) > MAX_PARAMETER_LENGTH or "\0" in value:
                raise RefusalError("bad_request", f"The link's {name} is too long or not text.")
        return values

    device = arrival.device
    measures = {"screen_width": device.width, "screen_height": device.height, "touch": device.touch}
    return {
        "recruiter_id": recruitment.recruiter_id(kept(recruitment.id_parameters())),
        "recruiter_details": kept(list(SESSION_PARAMETERS)),
        "covariates": kept(recruitment.keep_parameters)
        | {name: round(value) for name, value in measures.items() if value is not None},
    }


def _insert(
    connection: sa.Connection,
    version: Version,
    slot: int,
    plan: list[Step],
    arrival: Arrival,
    now_ms: int,
    **columns: Any,
) -> int:
    study = version.study
    row = {
        # Random, so that data sets from different servers can be pooled.
        "code": "p" + secrets.token_hex(5),
        "study": study.name,
        "version": version.number,
        "slot": slot,
        "seed": arrival.seed,
        "conditions": assignment(study, slot).conditions,
        "preview": False,
        "simulated": arrival.simulated,
        "recruiter_details": {},
        "covariates": {},
        "started_ms": now_ms,
        "last_seen_ms": now_ms,
        "steps_total": len(plan),
        "steps_saved": 0,
        "surplus": False,
        "flags": "automated" if arrival.device.automated else "",
    }
    added = connection.execute(participants.insert().returning(participants.c.id), row | columns)
    participant: int = added.scalar_one()
    connection.execute(plans.insert(), {"participant": participant, "steps": pack(plan)})
    if not store_token(connection, arrival.token, participant):
        raise RefusalError("gone")  # It has just been withdrawn, through another server.
    return participant
