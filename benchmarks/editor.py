"""The editor with 500 photographs and 1,000 trials, and what its work costs participants' saves.

uv run python -m benchmarks.editor
"""

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median, quantiles
from typing import Any
from urllib.parse import urlencode
from urllib.request import Request

import psutil

from benchmarks.measuring import print_heading, print_row
from blick.editing.documents import ROWS
from tests.editor.builder import Builder
from tests.editor.drafting import photograph
from tests.support.browsers import start_chromium
from tests.support.crowd import Traffic
from tests.support.experimenter import Experimenter, first_password
from tests.support.servers import Server

PICTURES, TRIALS = 500, 1000
CAMERA = (4000, 3000)
# Participants who answer 20 times a second each, so that every moment of a job meets a save.
PARTICIPANTS, PAUSE_SECONDS = 5, 0.05
OBJECTS = [f"object-{number}" for number in range(PICTURES)]

# The median time from a click or a key to the end of the frame that shows it.
REACTION = """
const element = document.querySelector(arguments[0]), times = [];
for (let n = 0; n < 9; n++) {
  const start = performance.now();
  element.value += "a";
  element.dispatchEvent(new Event(element.matches("input") ? "input" : "click"));
  await new Promise((go) => requestAnimationFrame(() => setTimeout(go)));
  times.push(performance.now() - start);
}
return times.sort((a, b) => a - b)[4];
"""


class Editor:
    def __init__(self, server: Server) -> None:
        self.me = Experimenter(server.url)
        self.me.log_in(first_password(server))
        self.token = self.me.page("/dashboard/editor/").xpath(
            "//meta[@name='csrf-token']/@content"
        )[0]
        self.revision = -1

    def call(self, path: str, body: bytes | None = None, **query: object) -> Any:
        url = f"{self.me.url}/dashboard/editor/{path}?{urlencode(query)}"
        headers = {"X-CSRFToken": self.token, "Content-Type": "application/octet-stream"}
        with self.me.opener.open(Request(url, body, headers), timeout=600) as reply:
            content = reply.read()
        return content if path.endswith(".zip") else json.loads(content)

    def change(self, *changes: tuple[list[str], Any, Any]) -> None:
        sent = json.dumps([{"path": path, "was": was, "now": now} for path, was, now in changes])
        state = self.call("studies/large/changes", sent.encode(), since=self.revision)
        assert not state["conflicts"]
        self.revision = state["revision"]

    def add_pictures(self, files: list[bytes]) -> None:
        changes = []
        for (number, name), data in zip(enumerate(OBJECTS), files, strict=True):
            image = f"pictures/{name}.webp"
            content = self.call("files", data, name=f"{name}.jpg")["content"]
            row = {"object": name, "set": "training" if number % 5 else "test", "image": image}
            row |= {"basic": f"kind-{number // 10}", "superordinate": f"domain-{number // 100}"}
            changes += [([image], None, content), (["objects.csv", ROWS, name], None, row)]
        old = self.call("studies/large/state")["documents"]["objects.csv"][ROWS]
        self.change(
            *changes, *((["objects.csv", ROWS, key], row, None) for key, row in old.items())
        )

    def paste_trials(self) -> None:
        lines = ["examples\tobjects\tword\tblock"]
        for number in range(TRIALS):
            test = "|".join(OBJECTS[(number + n) * 5 % PICTURES] for n in range(6))
            lines.append(
                f"{OBJECTS[number * 5 % PICTURES + 1]}\t{test}\tw{number % 20}\tb{number // 100}"
            )
        rows = self.call("rows", "\n".join(lines).encode(), known="examples")
        self.change(*((["trials.csv", ROWS, f"r{n}"], None, row) for n, row in enumerate(rows)))

    def check(self) -> None:
        found = self.call("studies/large/checks")
        assert not found["mistakes"], found["problems"][:3]


def jobs(
    editor: Editor, camera: bytes, pictures: list[bytes]
) -> Iterator[tuple[str, int, Callable[[], object]]]:
    """Each with how often it is done."""
    call, blocks = editor.call, (f"b{number}" for number in range(100))
    cell, was = ["trials.csv", ROWS, "r0", "block"], [next(blocks)]

    def change_cell() -> None:
        was.append(next(blocks))
        editor.change((cell, *was[-2:]))

    yield "Nothing", 3, partial(time.sleep, 1)
    yield "Make the first draft", 1, partial(call, "", b"", name="large", **{"from": "online"})
    yield (
        f"Upload a photograph of {len(camera) / 1e6:.1f} MB",
        5,
        partial(call, "files", camera, name="a.jpg"),
    )
    yield f"Upload {PICTURES} small photographs", 1, partial(editor.add_pictures, pictures)
    yield f"Check {PICTURES} pictures", 5, partial(call, "studies/large/checks")
    yield f"Paste {TRIALS:,} trials", 1, editor.paste_trials
    yield "Save one cell of them", 9, change_cell
    yield "Check the pictures and trials", 5, editor.check
    yield "Preview", 3, partial(call, "studies/large/preview", b"")
    yield "Publish", 1, lambda: call("studies/large/publish", b"", revision=editor.revision)
    change_cell()
    yield "Review a change", 3, partial(call, "studies/large/review")
    yield "Publish it", 1, lambda: call("studies/large/publish", b"", revision=editor.revision)
    yield "Download", 1, lambda: was.append(call("studies/large/folder.zip"))
    yield "Upload that zip", 1, lambda: call("", was[-1], name="again", **{"from": "zip"})


def cpu_seconds(server: Server) -> float:
    return sum(
        sum(process.cpu_times()[:2])
        for process in server.processes()
        if process.status() != psutil.STATUS_ZOMBIE
    )


def time_the_server(server: Server) -> None:
    shades = product(range(0, 256, 32), repeat=3)
    pictures = [photograph(next(shades), (800, 600)) for _ in OBJECTS]
    editor = Editor(server)
    print_heading(
        "Job", "Seconds", "CPU seconds", "Saves", "Median save, ms", "99th percentile", "Slowest"
    )
    with Traffic(server.url, PARTICIPANTS, pause=PAUSE_SECONDS) as traffic:
        traffic.wait_for_saves(50)
        for name, times, job in jobs(editor, photograph("teal", CAMERA), pictures):
            first, cpu, seconds = len(traffic.ledger.save_seconds), cpu_seconds(server), []
            for _ in range(times):
                with timed(seconds):
                    job()
            cpu = (cpu_seconds(server) - cpu) / times
            traffic.wait_for_saves(PARTICIPANTS)
            saves = [1000 * each for each in traffic.ledger.save_seconds[first:]]
            waits = median(saves), quantiles(saves, n=100, method="inclusive")[-1], max(saves)
            print_row(
                name,
                f"{median(seconds):.2f}",
                f"{cpu:.2f}",
                len(saves),
                *(f"{w:.0f}" for w in waits),
            )


@contextmanager
def timed(seconds: list[float]) -> Iterator[None]:
    start = time.perf_counter()
    yield
    seconds.append(time.perf_counter() - start)


def time_the_page(server: Server) -> None:
    print_heading("In the browser", "Milliseconds")
    with start_chromium() as browser:
        me, opening = Builder(browser), list[float]()
        me.log_in(server)
        with timed(opening):
            browser.get(f"{server.url}/dashboard/editor/studies/large/")
            me.find(".tile")
        print_row("Open the pictures", f"{1000 * opening[0]:.0f}")
        me.settled()
        print_row("Select a picture", f"{browser.execute_script(REACTION, '.tile'):.0f}")
        me.click("Trials")
        me.find("td input")
        print_row("Type a letter in a trial", f"{browser.execute_script(REACTION, 'td input'):.0f}")
        me.settled()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder) / "data").start()
        try:
            time_the_server(server)
            time_the_page(server)
        finally:
            server.kill()


if __name__ == "__main__":
    main()
