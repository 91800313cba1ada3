"""The calls that a participant's browser makes, but for saving, which `gateway` takes."""

import gzip
import json
import logging
import time
from functools import lru_cache
from typing import Annotated, Any, Literal, TypeVar

import msgspec
import sqlalchemy as sa
from flask import Blueprint, Response, request
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from werkzeug.exceptions import RequestEntityTooLarge

from blick.participation import status_changes
from blick.participation.catalogue import is_served, study_row
from blick.participation.enrolment import Arrival, Device, enrol, may_reopen, reception, rejoin
from blick.participation.refusals import RefusalError
from blick.participation.runs import Run, Store, token_hash
from blick.participation.saving import Receipt
from blick.storage.tables import responses
from blick.study.recruitment import session_id
from blick.web import presentation
from blick.web.config import ServerConfig

Body = TypeVar("Body")
MAX_BODY_BYTES = 1_000_000

_Tokens = Annotated[list[str], msgspec.Meta(max_length=100)]


class _Enrolment(msgspec.Struct):
    consent: bool = False
    params: dict[str, str] = {}
    device: Device = Device()
    version: int | None = None
    unsent_tokens: _Tokens = []
    left_tokens: _Tokens | None = None


class _Flag(msgspec.Struct):
    flag: Literal["unplayed_recording"]


class _Responses(msgspec.Struct):
    responses: list[msgspec.Raw]


def api_blueprint(store: Store, config: ServerConfig) -> Blueprint:
    api = Blueprint("api", __name__, url_prefix="/api")
    # Addresses are held in memory for a minute, and are never written anywhere.
    limiter = FixedWindowRateLimiter(MemoryStorage())
    enrolment_rate = RateLimitItemPerMinute(config.enrolments_per_minute)

    def count_new_token() -> None:
        if not limiter.hit(enrolment_rate, request.remote_addr or ""):
            raise RefusalError("rate_limited")

    @api.get("/studies/<name>")
    def study(name: str) -> Response:
        response = _json(landing(store, config, name))
        response.headers["Cache-Control"] = "no-store"
        return response

    @api.post("/studies/<name>/participants")
    def enrol_or_resume(name: str) -> Response:
        hashed, body = token_hash(_token()), _decoded(request.get_data(), _Enrolment)
        with store.database.read() as connection:
            row = _study(connection, name)
        if (known := _resumed(store, hashed, name)) is not None:
            return _zipped(known)
        arrival = Arrival(
            _token(), body.params, body.device, body.version, body.unsent_tokens, body.left_tokens
        )
        if body.consent:
            count_new_token()
            enrol(store, name, arrival, is_served(row, config.studies))
        elif session_id(body.params):
            count_new_token()
            rejoin(store, name, arrival)
        if (joined := _resumed(store, hashed, name)) is None:
            raise RefusalError("no_consent")
        return _zipped(joined)

    @api.post("/flags")
    def flag() -> Response:
        run = store.remembered_run(token_hash(_token()))
        status_changes.raise_flag(store, run.id, _decoded(request.get_data(), _Flag).flag)
        return _json({})

    @api.post("/withdraw")
    def withdraw() -> Response:
        with store.database.read() as connection:
            if store.find_run(connection, token_hash(_token())) is None:
                count_new_token()
        status_changes.withdraw(store, _token())
        return _json({})

    api.register_error_handler(RefusalError, refused)
    api.register_error_handler(RequestEntityTooLarge, lambda _: refused(too_large()))
    return api


def landing(store: Store, config: ServerConfig, name: str) -> dict[str, Any]:
    """What the page needs before consent, for the link in this request's query."""
    with store.database.snapshot() as connection:
        row = _study(connection, name)
        state = reception(store, connection, row, is_served(row, config.studies), request.args)
        version = store.catalogue.version(connection, name, row.version)
        for_now = state == "full" and may_reopen(connection, row, version.study)
    return presentation.landing(version, state, request.args) | {"may_reopen": for_now}


def bearer(authorization: str) -> str:
    scheme, _, token = authorization.partition(" ")
    return token if scheme.lower() == "bearer" else ""


def items_in(body: bytes) -> list[msgspec.Raw]:
    return _decoded(body, _Responses).responses


def receipt_json(run: Run, receipt: Receipt) -> bytes:
    completion = presentation.completion(run) if receipt.complete else None
    return msgspec.json.encode(
        {"saved": receipt.saved, "rejected": receipt.rejected, "completion": completion}
    )


def refused(refusal: RefusalError) -> Response:
    response = _json({"error": refusal.code, "message": str(refusal)}, refusal.status)
    if refusal.status in (429, 503):
        response.headers["Retry-After"] = "10" if refusal.status == 429 else "1"
    return response


def database_failed(error: Exception) -> Response:
    # The driver's first line only: its details can quote a recruiter's id.
    cause = str(getattr(error, "orig", error)).partition("\n")[0]
    _log_once(cause, minute=time.monotonic() // 60)
    return refused(RefusalError("unavailable"))


@lru_cache(maxsize=16)
def _log_once(cause: str, minute: float) -> None:
    """Every waiting browser tries again every few seconds."""
    logging.getLogger(__name__).error("The database failed: %s", cause)


def too_large() -> RefusalError:
    return RefusalError("too_large", f"The limit is {MAX_BODY_BYTES} bytes.")


def _study(connection: sa.Connection, name: str) -> Any:
    if "\0" in name or (row := study_row(connection, name)) is None:
        raise RefusalError("unknown_study")
    return row


def _resumed(store: Store, hashed: str, name: str) -> dict[str, Any] | None:
    with store.database.snapshot() as connection:
        run = store.find_run(connection, hashed)
        if run is None:
            return None
        query = sa.select(responses.c.step, responses.c.value).filter_by(participant=run.id)
        saved = dict(connection.execute(query).all())
    if run.version.study.name != name:
        raise RefusalError("other_study")
    if len(saved) == len(run.plan):
        status_changes.finish(store, run.id)
    return presentation.whole_run(run, saved)


def _token() -> str:
    return bearer(request.headers.get("Authorization", ""))


def _decoded(body: bytes, shape: type[Body]) -> Body:
    try:
        try:
            return msgspec.json.decode(body, type=shape)
        except msgspec.ValidationError:
            raise
        except msgspec.DecodeError:
            # A browser sends half an emoji as an escape that msgspec refuses. It becomes "?",
            # or one typed answer would block every other in the participant's queue.
            mended = json.dumps(json.loads(body), ensure_ascii=False).encode(errors="replace")
            return msgspec.json.decode(mended, type=shape)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise RefusalError("bad_request", f"{error}.") from error


def _zipped(content: object) -> Response:
    response = _json(content)
    if request.accept_encodings["gzip"]:
        response.data, response.content_encoding = gzip.compress(response.data, 3), "gzip"
    return response


def _json(content: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, content_type="application/json")
