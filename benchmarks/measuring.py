"""What the benchmarks of the server and of the commands share."""

import secrets
import subprocess
import sys
import time
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
import psutil
from tqdm import trange

from blick.participation.enrolment import Arrival, enrol
from blick.participation.runs import Store, token_hash
from blick.participation.saving import Saver
from blick.storage.location import Location
from blick.storage.schema import opened
from blick.web.presentation import whole_run
from blick.web.startup import prepare
from tests.support.servers import BLICK, response_to


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def cost_of(*arguments: object, folder: Path | None = None) -> Cost:
    """The wall time and peak memory of a whole `blick` command."""
    start, peak = time.perf_counter(), 0
    command = [*BLICK, *map(str, arguments)]
    process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    if process.returncode:
        sys.exit(f"Failed: blick {' '.join(command[len(BLICK) :])}")
    return Cost(time.perf_counter() - start, peak / 1e6)


def fill(location: Location, people: int) -> None:
    """Add simulated finishers of the classic study, through the server's own code."""
    with redirect_stdout(None):
        prepare(location, ("classic",))
    with opened(location) as database:
        store = Store(database)
        saver = Saver(store)
        for _ in trange(people, desc="Filling", leave=False, disable=None):
            token = secrets.token_hex(16)
            enrol(store, "classic", Arrival(token, simulated=True))
            run = store.remembered_run(token_hash(token))
            responses = (response_to(step, 1500) for step in whole_run(run, {})["steps"])
            saver.save(run, [msgspec.Raw(msgspec.json.encode(each)) for each in responses])


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")
