"""The stated limits, and clients that are slow or break off, against a real server."""

import asyncio
import json
import secrets
import socket
from contextlib import ExitStack
from itertools import product

import pytest
from werkzeug.wrappers import Request, Response

from blick.participation.saving import MAX_BATCH
from blick.web.api import MAX_BODY_BYTES
from blick.web.config import MAX_UPLOAD_BYTES
from blick.web.gateway import THREADS, UPLOAD_THREADS, Gateway
from tests.support.faults import begin_request, reply_on
from tests.support.servers import Server, Visitor, response_to
from tests.support.sites import through

PATHS = ["/api/responses", "/api/studies/classic/participants"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("limits") / "data").start()
    yield server
    server.kill()
    assert "Traceback" not in server.output()


@pytest.fixture
def visitor(server):
    visitor = Visitor(server)
    assert visitor.enrol()[0] == 200
    return visitor


def chunk(data):
    return b"%x\r\n%b\r\n" % (len(data), data)


@pytest.mark.parametrize("path", PATHS)
def test_a_large_body_is_refused_before_it_is_sent(visitor, path):
    with begin_request(visitor, path, f"Content-Length: {MAX_BODY_BYTES + 1}") as link:
        status, reply = reply_on(link)
    assert (status, reply["error"]) == (413, "too_large")


@pytest.mark.parametrize("path", PATHS)
def test_an_endless_chunked_body_is_refused_at_the_limit(visitor, path):
    body = chunk(b" " * MAX_BODY_BYTES) + chunk(b" ")
    with begin_request(visitor, path, "Transfer-Encoding: chunked", body) as link:
        assert reply_on(link)[0] == 413


@pytest.mark.parametrize("path", PATHS)
def test_a_chunked_body_of_exactly_the_limit_is_read(visitor, path):
    content = json.dumps({"responses": [response_to(visitor.steps[0])]}).encode()
    body = chunk(content) + chunk(b" " * (MAX_BODY_BYTES - len(content))) + chunk(b"")
    with begin_request(visitor, path, "Transfer-Encoding: chunked", body) as link:
        assert reply_on(link)[0] == 200


def test_the_limit_on_a_batch(visitor):
    response = response_to(visitor.steps[0])
    assert visitor.send(*[response] * (MAX_BATCH + 1))[0] == 413
    assert visitor.enrol()[1]["saved"] == []
    assert visitor.send(*[response] * MAX_BATCH)[1]["saved"] == [0]


@pytest.mark.parametrize("path", PATHS)
def test_deep_nesting_is_refused(visitor, path):
    body = b'{"responses": [' + b"[" * 400_000 + b"]" * 400_000 + b"]}"
    with begin_request(visitor, path, f"Content-Length: {len(body)}", body) as link:
        assert reply_on(link)[0] == 400


def test_stalled_uploads_hold_up_nobody(server, visitor):
    with ExitStack() as links:
        for path in [*PATHS, "/dashboard/login"] * 3 * THREADS:
            links.enter_context(begin_request(visitor, path, "Content-Length: 100", b"{"))
        assert Visitor(server).finish()["completion"]


@pytest.mark.parametrize("size", [MAX_BODY_BYTES + 1, MAX_UPLOAD_BYTES + 1])
def test_a_visitors_large_form_is_refused_before_it_is_sent(visitor, size):
    headers = f"Content-Type: multipart/form-data; boundary=x\r\nContent-Length: {size}"
    with begin_request(visitor, "/dashboard/login", headers) as link:
        assert int(link.recv(12).split()[1]) == 413


def test_uploads_are_streamed_and_stalled_ones_hold_up_no_participant(site):
    here, size, lengths = site("sentences"), 3 * MAX_BODY_BYTES, []

    def application(environ, start_response):
        if environ["PATH_INFO"] != "/dashboard/upload":
            return here.app(environ, start_response)
        lengths.append(len(environ["wsgi.input"].read()))
        return Response()(environ, start_response)

    async def upload(gateway, pieces):
        scope = {"type": "http", "http_version": "1.1", "method": "POST", "query_string": b""}
        scope |= {"path": "/dashboard/upload", "headers": [(b"content-length", b"%d" % size)]}
        await gateway(scope, pieces.get, asyncio.Queue().put)

    async def scene():
        gateway = Gateway(application, here.store)
        queues = [asyncio.Queue() for _ in range(THREADS + UPLOAD_THREADS)]
        uploads = asyncio.gather(*(upload(gateway, each) for each in queues))
        health = Request.from_values("/health", environ_base={"REMOTE_ADDR": "127.0.0.1"})
        assert (await through(gateway, health)).status_code == 200
        for pieces, more in product(queues, (True, True, False)):
            pieces.put_nowait({"body": bytes(MAX_BODY_BYTES), "more_body": more})
        await uploads

    asyncio.run(scene())
    assert lengths == [size] * (THREADS + UPLOAD_THREADS)


def test_clients_that_leave_before_the_reply_hold_up_nobody(server, visitor):
    for _ in range(3 * THREADS):
        begin_request(visitor, PATHS[1], "Content-Length: 2", b"{}").close()
    assert Visitor(server).finish()["completion"]


def test_a_body_that_breaks_off_saves_nothing(visitor):
    body = json.dumps({"responses": [response_to(visitor.steps[0])]}).encode()
    with begin_request(visitor, PATHS[0], f"Content-Length: {len(body) + 5}", body) as link:
        link.shutdown(socket.SHUT_WR)
        link.recv(1000)
    assert visitor.enrol()[1]["saved"] == []


def test_a_stalled_body_is_given_up_with_a_reply_that_the_page_retries(site):
    here, sent = site(), []
    gateway = Gateway(here.app, here.store, body_seconds=0.01)

    async def send(message):
        sent.append(message)

    asyncio.run(gateway({"headers": [], "query_string": b""}, asyncio.Event().wait, send))
    assert (sent[0]["status"], json.loads(sent[1]["body"])["error"]) == (503, "incomplete")


@pytest.mark.parametrize(
    ("target", "status"),
    [
        ("/s/classic?id=é".encode(), 200),
        (b"/s/classic?id=%ff%00", 200),
        (b"/s/%ff%00", 404),
        (b"/assets/%00.svg", 404),
        (b"/static/../app/blick/__init__.py", 404),
        (b"/api/responses", 404),
    ],
)
def test_odd_addresses(server, target, status):
    with socket.create_connection(("127.0.0.1", server.port), timeout=10) as link:
        link.sendall(b"GET %b HTTP/1.1\r\nHost: x\r\n\r\n" % target)
        assert int(link.recv(12).split()[1]) == status


@pytest.mark.parametrize(("peer", "second"), [("127.0.0.1", 200), ("192.0.2.1", 429)])
def test_only_a_trusted_proxy_may_name_the_address(site, peer, second):
    client = site(enrolments_per_minute=1).client

    def enrol_from(address):
        headers = {"Authorization": f"Bearer {secrets.token_hex(16)}", "X-Forwarded-For": address}
        call = {"json": {"consent": True}, "environ_base": {"REMOTE_ADDR": peer}}
        return client.post(PATHS[1], headers=headers, **call).status_code

    assert (enrol_from("192.0.2.7"), enrol_from("192.0.2.8")) == (200, second)
