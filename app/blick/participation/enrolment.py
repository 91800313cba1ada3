"""Taking in a new participant."""

import secrets
from dataclasses import dataclass, field
from typing import Annotated, Any

import sqlalchemy as sa
from msgspec import Meta, Struct

from blick.participation import slots
from blick.participation.catalogue import Version, study_row
from blick.participation.records import pack
from blick.participation.refusals import RefusalError
from blick.participation.runs import Store, token_hash
from blick.schedule.counterbalance import assignment
from blick.schedule.plan import schedule
from blick.schedule.steps import phases_of
from blick.storage.tables import participants, plans, tokens
from blick.study.definition import Study
from blick.study.recruitment import SESSION_PARAMETERS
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
    simulated: bool = False
    seed: int = field(default_factory=lambda: secrets.randbits(62))


def admission(connection: sa.Connection, row: Any, study: Study, now_ms: int) -> tuple[str, int]:
    """What a newcomer meets (open, paused, closed or full), and the slot that is next."""
    slot = slots.lowest_free(connection, study, now_ms)
    full = row.state == "open" and row.target is not None and slot >= row.target
    return "full" if full else row.state, slot


def enrol(store: Store, name: str, arrival: Arrival) -> None:
    """Give a new token a slot and a plan. A token that has enrolled is left as it is."""
    hashed = token_hash(arrival.token)
    with store.database.write() as connection:
        row, now_ms = study_row(connection, name, lock=True), store.database.now_ms()
        if store.find_run(connection, hashed):
            return
        version = store.catalogue.version(connection, name, row.version)
        origin = _origin(connection, version.study, arrival)
        state, slot = admission(connection, row, version.study, now_ms)
        if state != "open":
            raise RefusalError(state)
        participant = _insert(connection, version, slot, arrival, now_ms, **origin)
        slots.hold(connection, name, slot, participant)


def start_preview(store: Store, name: str, slot: int = 0, phase: str | None = None) -> str:
    """The token of a run as this slot would have it, from this phase on. It takes no slot."""
    arrival = Arrival(secrets.token_hex(16))
    with store.database.write() as connection:
        version = store.catalogue.version(connection, name, study_row(connection, name).version)
        now_ms = store.database.now_ms()
        _insert(connection, version, slot, arrival, now_ms, from_phase=phase, preview=True)
    return arrival.token


def _origin(connection: sa.Connection, study: Study, arrival: Arrival) -> dict[str, Any]:
    """The little that is kept of the link's query and of the device."""
    recruitment = study.settings.recruitment

    def kept(names: list[str]) -> dict[str, str]:
        values = {name: arrival.params[name] for name in names if name in arrival.params}
        for name, value in values.items():
            if len(value) > MAX_PARAMETER_LENGTH or "\0" in value:
                raise RefusalError("bad_request", f"The link's {name} is too long or not text.")
        return values

    recruiter_id = recruitment.recruiter_id(kept(recruitment.id_parameters()))
    if recruiter_id is None and recruitment.service != "link" and not arrival.simulated:
        raise RefusalError("no_id")
    if recruiter_id is not None:
        earlier = sa.select(participants.c.id).filter_by(
            study=study.name, recruiter_id=recruiter_id
        )
        if connection.execute(earlier).first():
            raise RefusalError("duplicate")
    device = arrival.device
    measures = {"screen_width": device.width, "screen_height": device.height, "touch": device.touch}
    return {
        "recruiter_id": recruiter_id,
        "recruiter_details": kept(list(SESSION_PARAMETERS)),
        "covariates": kept(recruitment.keep_parameters)
        | {name: round(value) for name, value in measures.items() if value is not None},
    }


def _insert(
    connection: sa.Connection,
    version: Version,
    slot: int,
    arrival: Arrival,
    now_ms: int,
    from_phase: str | None = None,
    **columns: Any,
) -> int:
    study = version.study
    plan = schedule(study, slot, arrival.seed)
    if from_phase:
        if from_phase not in (phases := phases_of(plan)):
            raise InputError(f"Slot {slot} of {study.name} has no phase called {from_phase}.")
        plan = plan[phases.index(from_phase) :]
    row = {
        # Random, so that data sets from different servers can be pooled.
        "code": "p" + secrets.token_hex(5),
        "study": study.name,
        "version": version.number,
        "slot": slot,
        "seed": arrival.seed,
        "conditions": assignment(study.settings, slot).conditions,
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
    connection.execute(
        tokens.insert(), {"hash": token_hash(arrival.token), "participant": participant}
    )
    return participant
