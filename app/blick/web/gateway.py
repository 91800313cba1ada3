"""What every request passes through first, on the server's event loop.

A body is read here, within its limits, so a slow or stalled client never occupies a thread. Saves,
which are nearly all of the traffic, wait here for their shared commit. The rest goes on to Flask.

Only an upload to the dashboard may be larger. It has threads of its own, and is read only as the
dashboard asks for it, which it does for nobody but an account.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from typing import Any
from urllib.parse import quote_from_bytes
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from a2wsgi import WSGIMiddleware
from flask import Flask, Response

from blick.participation.refusals import RefusalError
from blick.participation.runs import Store, token_hash
from blick.participation.saving import Saver
from blick.storage.database import FAILURES
from blick.web import api
from blick.web.config import DASHBOARD, MAX_UPLOAD_BYTES

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

THREADS = 12
UPLOAD_THREADS = 3
BODY_SECONDS = 30
QUEUE_SECONDS = 10
# Pieces of a reply that may wait for a slow reader without a thread: enough for any public file.
WAITING_PIECES = 32

_JSON = [(b"content-type", b"application/json")]
_FRAMING = (b"content-length", b"transfer-encoding")
_ASCII = bytes(range(128))


class Gateway:
    """An ASGI application."""

    def __init__(self, app: Flask, store: Store, body_seconds: float = BODY_SECONDS) -> None:
        self._store = store
        self._saver = Saver(store)
        self._body_seconds = body_seconds
        self._flask: Any = WSGIMiddleware(_unless_overdue(app), THREADS, WAITING_PIECES)
        self._uploads: Any = WSGIMiddleware(app, UPLOAD_THREADS, WAITING_PIECES)  # type: ignore[arg-type]

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        declared = int(headers.get(b"content-length", 0))
        if not scope["query_string"].isascii():  # As a2wsgi expects it to be.
            scope["query_string"] = quote_from_bytes(scope["query_string"], _ASCII).encode()
        try:
            if declared > api.MAX_BODY_BYTES and scope["path"].startswith(f"{DASHBOARD}/"):
                await self._upload(scope, declared, receive, send)
                return
            body = await self._whole_body(declared, receive)
            if (scope["method"], scope["path"]) == ("POST", "/api/responses"):
                await _reply(send, 200, _JSON, await self._save(headers, body))
            else:
                await self._pass_on(scope, body, send)
        except RefusalError as refusal:
            await _refuse(send, api.refused(refusal))
        except FAILURES as error:
            await _refuse(send, api.database_failed(error))

    async def _whole_body(self, declared: int, receive: Receive) -> bytes:
        body = bytearray()
        try:
            async with asyncio.timeout(self._body_seconds):
                while max(declared, len(body)) <= api.MAX_BODY_BYTES:
                    message = await receive()
                    if message["type"] == "http.disconnect":
                        raise RefusalError("incomplete")
                    body += message["body"]
                    if not message["more_body"] and len(body) <= api.MAX_BODY_BYTES:
                        return bytes(body)
        except TimeoutError:
            raise RefusalError("incomplete") from None
        raise api.too_large()

    async def _upload(self, scope: Message, declared: int, receive: Receive, send: Send) -> None:
        async def unless_stalled() -> Message:
            try:
                return await asyncio.wait_for(receive(), self._body_seconds)
            except TimeoutError:
                return {"type": "http.disconnect"}

        if declared > MAX_UPLOAD_BYTES:
            raise RefusalError("too_large", f"The limit is {MAX_UPLOAD_BYTES // 10**6} MB.")
        await self._uploads(scope, unless_stalled, send)

    async def _save(self, headers: dict[bytes, bytes], body: bytes) -> bytes:
        hashed = token_hash(api.bearer(headers.get(b"authorization", b"").decode("latin-1")))
        run = self._store.run_in_memory(hashed)
        if run is None:
            run = await asyncio.to_thread(self._store.remembered_run, hashed)
        return api.receipt_json(run, await self._saver.save_with_others(run, api.items_in(body)))

    async def _pass_on(self, scope: Message, body: bytes, send: Send) -> None:
        async def replay() -> Message:
            return {"type": "http.request", "body": body, "more_body": False}

        headers = [header for header in scope["headers"] if header[0] not in _FRAMING]
        scope["headers"] = [*headers, (b"content-length", b"%d" % len(body))]
        scope["deadline"] = time.monotonic() + QUEUE_SECONDS
        await self._flask(scope, replay, send)


def _unless_overdue(app: WSGIApplication) -> Any:
    """When the database is stuck, a backlog is turned away at once, not one time-out at a time."""

    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        overdue = time.monotonic() > environ["asgi.scope"]["deadline"]
        chosen = api.refused(RefusalError("unavailable")) if overdue else app
        return chosen(environ, start_response)

    return application


async def _reply(send: Send, status: int, headers: list[tuple[bytes, bytes]], body: bytes) -> None:
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})


async def _refuse(send: Send, response: Response) -> None:
    headers = [(name.lower().encode(), value.encode()) for name, value in response.headers]
    await _reply(send, response.status_code, headers, response.get_data())
