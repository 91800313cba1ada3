"""The server's figures in docs/performance.md. Exits 1 if a response is lost or a bound is passed.

    python -m benchmarks.server [load] [size] [pairs] [kills] [--database sqlite|postgresql]

With no argument, all four run on both databases. Every participant is simulated.
"""

import csv
import os
import random
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import combinations
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import click

from benchmarks.measuring import cost_of, fill, print_heading, print_row
from blick.storage.location import Location
from blick.storage.schema import opened
from blick.storage.tables import pair_counts
from blick.study.folders import copy_study, find_study
from tests.support.crowd import Traffic
from tests.support.postgres import running_cluster
from tests.support.servers import Server, Visitor

LOAD_SECONDS = 10
KILLS = 30
IDLE_MEGABYTES = 150
# How many times more a call, or an export's memory, may cost in the large study.
GROWTH = 1.5
OBJECTS = 500
GROWTH_WITH_PAIRS = 1.3

NewPlace = Callable[[], Location]
Misses = Iterator[str]


@contextmanager
def serving(location: Location, *studies: Path) -> Iterator[Server]:
    server = Server(location.data, studies, location.url)
    try:
        yield server.start()
    finally:
        server.kill()


def cpu_seconds(server: Server) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in server.processes())


def seconds_of(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def faults_of(traffic: Traffic, server: Server) -> dict[str, int]:
    return traffic.ledger.faults_in(server.export(server.data.with_name("export")))


def load(new_place: NewPlace) -> Misses:
    """Each participant saves one response a request, and sends the next at once."""
    print_heading("Participants", "Saves/s", "p50 ms", "p99 ms", "CPU ms a save", "Faults")
    for people in (1, 16, 64):
        with serving(new_place()) as server:
            idle = sum(process.memory_info().rss for process in server.processes()) / 1e6
            before = cpu_seconds(server)
            with Traffic(server.url, people) as traffic:
                time.sleep(LOAD_SECONDS)
            cpu, waits = cpu_seconds(server) - before, traffic.ledger.save_seconds
            stop = seconds_of(lambda: (server.process.terminate(), server.process.wait()))
            start = seconds_of(server.start)
            faults = faults_of(traffic, server)
        cuts = quantiles(waits, n=100)
        milliseconds = (f"{1000 * each:.2f}" for each in (cuts[49], cuts[98], cpu / len(waits)))
        print_row(people, round(len(waits) / LOAD_SECONDS), *milliseconds, faults or "none")
        if faults or traffic.ledger.statuses.keys() != {200}:
            yield f"{people} participants: {faults}, replies {traffic.ledger.statuses}"
    print(f"\nStarts in {start:.2f} s, stops in {stop:.2f} s, idles in {idle:.0f} MB (summed RSS).")
    if idle > IDLE_MEGABYTES:
        yield f"idle memory of {idle:.0f} MB"


def one_visit(server: Server) -> dict[str, float]:
    visitor = Visitor(server)
    return {
        "Study's page": seconds_of(lambda: server.http.request("GET", f"{server.url}/s/classic")),
        "Enrolling": seconds_of(visitor.enrol),
        "Saving one response": median(
            seconds_of(partial(visitor.answer, [step])) for step in visitor.steps[:9]
        ),
        "Resuming": seconds_of(visitor.enrol),
        "Saving the rest and finishing": seconds_of(visitor.finish),
    }


def size(new_place: NewPlace) -> Misses:
    small, large = new_place(), new_place()
    fill(small, 100)
    print_heading("Participants", "CSV export")
    peaks = []
    for total, more in ((1000, 1000), (10_000, 9000)):
        fill(large, more)
        out = large.data.with_name(f"export-{total}")
        cost = cost_of("export", out, *Server(large.data, database=large.url).location)
        print_row(total, cost)
        peaks.append(cost.megabytes)
    if peaks[1] > GROWTH * peaks[0]:
        yield "export's memory grows"

    with serving(small) as few, serving(large) as many:
        visits = [(one_visit(few), one_visit(many)) for _ in range(40)]
    print_heading("Median ms", "Among 100", "Among 10,000", "Ratio")
    for call in visits[0][0]:
        low, high = (1000 * median(pair[side][call] for pair in visits) for side in (0, 1))
        print_row(call, f"{low:.1f}", f"{high:.1f}", f"{high / low:.2f}")
        if high > GROWTH * low:
            yield f"{call} slows down as the study grows"


def with_many_objects(folder: Path) -> list[str]:
    """Makes a copy of `online` with further test objects, and names them all."""
    copy_study(find_study("online"), folder)
    table = folder / "objects.csv"
    with table.open(encoding="utf-8", newline="") as file:
        rows = [row | {"rated_as": ""} for row in csv.DictReader(file)]
    tests = [row for row in rows if row["set"] == "test"]
    name = next(iter(rows[0]))
    rows += [tests[n % len(tests)] | {name: f"further-{n}"} for n in range(OBJECTS - len(rows))]
    with table.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return sorted(row[name] for row in rows)


def pairs(new_place: NewPlace) -> Misses:
    """Whole runs of two calls each, so that little but the totals' cost is in them."""
    fresh, rated = new_place(), new_place()
    folder = fresh.data.with_name("many")
    names = with_many_objects(folder)
    with serving(fresh, folder) as none, serving(rated, folder) as every:
        with opened(rated) as database, database.write() as connection:
            rows = [
                {"study": "many", "first": first, "second": second, "ratings": 1}
                for first, second in combinations(names, 2)
            ]
            connection.execute(pair_counts.insert(), rows)
        spent = {none: 0.0, every: 0.0}
        for run in range(101):
            for server in spent:
                before = cpu_seconds(server)
                Visitor(server, "many").finish()
                spent[server] += (cpu_seconds(server) - before) * (run > 0)
    ratio = spent[every] / spent[none]
    print_heading("Server CPU ms a run", "No pair rated", f"All {len(rows):,} rated", "Ratio")
    print_row(f"{OBJECTS} objects", *(f"{10 * s:.1f}" for s in spent.values()), f"{ratio:.2f}")
    if ratio > GROWTH_WITH_PAIRS:
        yield "a run costs more once many pairs are rated"


def kills(new_place: NewPlace) -> Misses:
    rng = random.Random(0)
    with serving(new_place()) as server:
        with Traffic(server.url, 16) as traffic:
            for _ in range(KILLS):
                traffic.wait_for_saves(rng.randrange(500, 3000))
                server.kill()
                server.start()
        faults = faults_of(traffic, server)
    saved = len(traffic.ledger.acknowledged)
    print(f"\n{KILLS} kills, {saved:,} responses acknowledged. Faults: {faults or 'none'}.")
    if faults:
        yield f"after kills: {faults}"


def sync_milliseconds(folder: Path) -> float:
    with (folder / "probe").open("wb", buffering=0) as file:

        def write() -> None:
            file.write(bytes(4096))
            os.fsync(file.fileno())

        return 1000 * median(seconds_of(write) for _ in range(50))


@contextmanager
def places(database: str) -> Iterator[NewPlace]:
    with ExitStack() as stack:
        on_postgresql = database == "postgresql"
        cluster = stack.enter_context(running_cluster(fsync=True)) if on_postgresql else None

        def new_place() -> Location:
            folder = Path(stack.enter_context(TemporaryDirectory()))
            return Location(folder / "data", cluster and cluster.new_database())

        yield new_place


PARTS = {"load": load, "size": size, "pairs": pairs, "kills": kills}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--database", type=click.Choice(["sqlite", "postgresql"]))
def main(parts: tuple[str, ...], database: str | None) -> None:
    with TemporaryDirectory() as folder:
        print(
            f"{os.cpu_count()} cores; the disk syncs in {sync_milliseconds(Path(folder)):.2f} ms."
        )
    misses = []
    for kind in [database] if database else ["sqlite", "postgresql"]:
        print(f"\n## {kind}")
        for part in parts or PARTS:
            with places(kind) as new_place:
                misses += [f"Missed on {kind}: {miss}" for miss in PARTS[part](new_place)]
    sys.exit("\n".join(misses) or 0)


if __name__ == "__main__":
    main()
