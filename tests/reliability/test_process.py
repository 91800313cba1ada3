"""The server as a process manager, or a person at a terminal, meets it."""

import json
import os
import signal

import psutil
import pytest

from blick.web.gateway import BODY_SECONDS
from tests.support.crowd import Traffic
from tests.support.faults import begin_request, reply_on
from tests.support.servers import Server, Visitor, run_blick

pytestmark = pytest.mark.skipif(not psutil.LINUX, reason="uses Linux's signals and /proc")


@pytest.fixture
def server(tmp_path):
    server = Server(tmp_path / "data")
    yield server.start(start_new_session=True)
    server.kill()


def assert_all_end(processes):
    _, alive = psutil.wait_procs(processes, timeout=20)
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGINT)],
    ids=["systemd", "Ctrl+C"],
)
def test_a_stop_is_quiet_and_prompt_and_loses_nothing(server, send, number, tmp_path):
    (_, *children), visitor = server.processes(), Visitor(server)
    visitor.enrol()  # Its connection stays open, and idle.
    body = json.dumps({"responses": []}).encode()
    with (
        begin_request(visitor, "/api/responses", f"Content-Length: {len(body)}") as under_way,
        Traffic(server.url, 8) as crowd,
    ):
        crowd.wait_for_saves(200)
        said = server.output()
        send(server.process.pid, number)
        crowd.wait_until(lambda ledger: ledger.statuses[0])
        under_way.sendall(body)
        assert reply_on(under_way)[0] == 200
        assert server.process.wait(20) == 0
    assert_all_end(children)
    assert server.output() == said
    # Someone who copies blick.db alone after a stop has everything.
    assert not (server.data / "blick.db-wal").exists()
    assert crowd.ledger.faults_in(server.export(tmp_path / "export")) == {}


def test_ctrl_c_on_windows_leaves_everything_in_the_file(server):
    """There the worker ends before the supervisor has heard, which Granian takes for a crash."""
    supervisor, *children = server.processes()
    [worker] = [child for child in children if "spawn_main" in " ".join(child.cmdline())]
    Visitor(server).finish()
    supervisor.suspend()
    worker.kill()
    supervisor.send_signal(signal.SIGINT)
    supervisor.resume()
    assert server.process.wait(60) == 0
    assert [path.name for path in server.data.iterdir()] == ["blick.db"]


def test_a_stalled_upload_does_not_prevent_a_stop(server):
    with begin_request(Visitor(server), "/api/responses", "Content-Length: 9"):
        Visitor(server).enrol()
        server.process.terminate()
        assert server.process.wait(BODY_SECONDS / 2) == 0


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGHUP], ids=["killed", "hung up"])
def test_no_worker_outlives_the_supervisor(server, number):
    processes = server.processes()
    server.process.send_signal(number)
    assert_all_end(processes)


def test_a_taken_port_is_refused(server):
    done = run_blick("serve", *server.location, "--port", server.port)
    assert done.returncode == 1
    assert f"Cannot listen on 127.0.0.1, port {server.port}" in done.stderr


def test_serving_loads_no_analysis_and_stays_small(server):
    assert server.http.request("GET", f"{server.url}/s/classic").status == 200
    assert Visitor(server).finish()["completion"]
    processes = server.processes()
    loaded = " ".join(part.path for process in processes for part in process.memory_maps())
    assert "granian" in loaded
    heavy = ["numpy", "pandas", "scipy", "matplotlib", "gensim"]
    assert [name for name in heavy if f"/{name}/" in loaded] == []
    assert sum(process.memory_full_info().pss for process in processes) < 150e6
