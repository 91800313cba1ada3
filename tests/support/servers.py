"""Real `blick serve` processes on this machine, and participants who call them over HTTP."""

import json
import secrets
import socket
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
import urllib3

BLICK = [sys.executable, "-m", "blick"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def run_blick(*arguments, **options):
    command = [*BLICK, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)


class Server:
    def __init__(self, data, studies=(), database=None, options=()):
        self.data, self.port = data, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.location = ["--data", str(data), *(["--database", database] if database else [])]
        self.arguments = [*map(str, studies), *self.location, "--port", str(self.port), *options]
        self.log = data.with_name(f"{data.name}-{self.port}.log")
        self.http = urllib3.PoolManager(maxsize=64, retries=False, timeout=30)
        self.process = None

    def start(self, wait=True, **options):
        with self.log.open("a") as log:
            command = [*BLICK, "serve", *self.arguments]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **options)
        return self.wait() if wait else self

    def wait(self):
        deadline = time.monotonic() + 90
        while time.monotonic() < deadline and self.process.poll() is None:
            with suppress(urllib3.exceptions.HTTPError):
                if self.http.request("GET", f"{self.url}/health").status == 200:
                    return self
            time.sleep(0.1)
        raise RuntimeError(f"The server did not start:\n{self.output()}")

    def output(self):
        return self.log.read_text(encoding="utf-8")

    def processes(self):
        top = psutil.Process(self.process.pid)
        return [top, *top.children(recursive=True)]

    def kill(self):
        """Ends the server and its worker at once, as a power cut would."""
        if self.process and self.process.poll() is None:
            for process in self.processes():
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self.process.wait()
            with suppress(OSError):
                while True:
                    socket.create_connection(("127.0.0.1", self.port), timeout=1).close()
                    time.sleep(0.01)
        self.http.clear()

    def export(self, out, *options):
        done = run_blick("export", out, *self.location, *options)
        assert done.returncode == 0, done.stderr
        return out

    def post(self, path, body, token):
        """The status and the decoded reply."""
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        reply = self.http.request("POST", self.url + path, body=json.dumps(body), headers=headers)
        return reply.status, reply.json()


class Visitor:
    """A participant's side of the protocol, over anything with a `post` like the server's."""

    def __init__(self, server, study="classic", params=None, token=None):
        self.server, self.study, self.params = server, study, params or {}
        self.token = token or secrets.token_hex(16)
        self.steps = []

    def enrol(self, **more):
        body = {"consent": True, "params": self.params} | more
        status, reply = self.server.post(
            f"/api/studies/{self.study}/participants", body, self.token
        )
        self.steps = reply.get("steps", self.steps)
        return status, reply

    def send(self, *responses):
        return self.server.post("/api/responses", {"responses": responses}, self.token)

    def answer(self, steps, **values):
        """Answers the steps. `rate=5` or `choose=lambda step: ...` sets a kind's value."""
        return self.send(*(response_to(step, **values) for step in steps))

    def finish(self, **values):
        if not self.steps:
            status, reply = self.enrol()
            assert status == 200, reply
        status, reply = self.answer(self.steps, **values)
        assert (status, reply["rejected"]) == (200, [])
        return reply

    def withdraw(self):
        return self.server.post("/api/withdraw", {}, self.token)


FITTING = {
    "choose": lambda step: step["objects"][:3],
    "sample": lambda step: {
        "picked": step["candidates"][: step["picks"]],
        "chosen": step["objects"][:2],
    },
    "pick": lambda step: step["candidates"][: step["picks"]],
    "judge": lambda step: step["step"] % step["scale"] + 1,
    "write": lambda step: f"thing {step['step']}",
    "ask": lambda step: step["step"] % 2 == 0,
    "rate": lambda step: step["step"] % 9 + 1,
    "probe": lambda step: step["step"] % step["scale"] + 1,
    "attention": lambda step: step["target"],
    "questionnaire": lambda step: {
        question["name"]: question["options"][0]
        if question["type"] == "choice"
        else question["min"]
        for question in step["questions"]
        if question["required"]
    },
}


def response_to(step, rt_ms=900, **values):
    value = (FITTING | values).get(step["kind"])
    return {
        "step": step["step"],
        "value": value(step) if callable(value) else value,
        "rt_ms": rt_ms,
    }


@pytest.fixture
def serve(tmp_path):
    """Starts servers that share one data folder, and ends them after the test."""
    servers = []

    def start(*studies, database=None, options=(), wait=True):
        servers.append(Server(tmp_path / "data", studies, database, options))
        return servers[-1].start(wait)

    yield start
    for server in servers:
        server.kill()
