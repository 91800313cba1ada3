"""What each dashboard page costs with 10,000 simulated participants against 100, and what the
overview costs with 500 objects against 50.

    python -m benchmarks.dashboard [--postgres] [--only people|objects]

Everyone enrols and saves through the real code; 30% drop out and 2% are excluded. For the objects,
every pair is then marked as rated, which is the worst case. The two databases are asked in turn,
in this process, so the times leave out the network and the browser.
"""

import re
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import combinations, cycle
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory, mkdtemp

import click
from tqdm import trange
from werkzeug.test import Client

from blick.accounts.passwords import add_account, new_password
from blick.monitoring.actions import Experimenter
from blick.monitoring.coverage import rated_objects
from blick.monitoring.demonstration import SimulatedVisitors
from blick.participation.publishing import register
from blick.participation.records import read_participants
from blick.participation.runs import Store
from blick.storage.database import Database, utc_ms
from blick.storage.location import Location
from blick.storage.schema import opened
from blick.storage.tables import pair_counts, participants
from blick.study.definition import Study
from blick.study.loading import load_study
from blick.web.app import create_app
from blick.web.config import ServerConfig

STUDY = "online"
HOME = f"/dashboard/studies/{STUDY}"
PAGES = {
    "overview": "",
    "participants": "/participants",
    "only dropped": "/participants?status=dropped",
    "only excluded": "/participants?status=excluded",
    "a flag that nobody has": "/participants?flag=left_tab",
    "search for an id": "/participants?text={recruiter_id}",
    "search for part of one": "/participants?text={recruiter_id:.10}",
    "one participant": "/participants/{code}",
    "downloads": "/downloads",
    "log": "/log",
}
OBJECT_PAGES = {"overview": "", "rating pairs, not polled": "/pairs"}
LOCAL = {"REMOTE_ADDR": "127.0.0.1"}


def with_objects(study: Study, number: int) -> Study:
    """Further rated objects, as copies of the study's own."""
    objects, pictures = dict(study.objects), dict(study.pictures)
    originals = cycle(rated_objects(study))
    while len(objects) < number:
        original, name = next(originals), f"copy-{len(objects)}"
        objects[name] = replace(original, name=name, set="training")
        pictures[name] = pictures[original.name]
    return study.model_copy(update={"objects": objects, "pictures": pictures})


def rate_every_pair(database: Database, study: Study) -> None:
    pairs, rng = combinations(sorted(item.name for item in rated_objects(study)), 2), Random(0)
    rows = [{"first": a, "second": b, "ratings": rng.randint(1, 9)} for a, b in pairs]
    with database.write() as connection:
        connection.execute(pair_counts.delete())
        connection.execute(pair_counts.insert().values(study=STUDY), rows)


def fill(location: Location, people: int, objects: int = 0) -> None:
    loaded, rng = load_study(STUDY), Random(0)
    study = with_objects(loaded.study, objects)
    with opened(location, create=True) as database:
        register(database, study, loaded.assets)
        with closing(SimulatedVisitors(location, STUDY, 0)) as simulated:
            for to_come in trange(people, 0, -1, desc="Simulating", leave=False, disable=None):
                simulated.now_ms = utc_ms() - (to_come + 20) * 60_000
                share = rng.random() if rng.random() < 0.3 else 1
                simulated.take_part(share, PROLIFIC_PID=f"{rng.getrandbits(96):024x}")
        with database.read() as connection:
            some = read_participants(connection, participants.select())[::50]
        experimenter = Experimenter(Store(database), "benchmark", STUDY)
        for person in some:
            experimenter.exclude(person, "one in fifty")
        if objects:
            rate_every_pair(database, study)


def timer(
    location: Location, clock: Callable[[], float], stack: ExitStack
) -> Callable[[str], tuple[float, float]]:
    """Logs in, and gives a function that fetches a page and says its ms and its kB."""
    database = stack.enter_context(closing(Database(location)))
    name, password = f"benchmark-{utc_ms()}", new_password()
    add_account(database, name, password)
    client = Client(create_app(ServerConfig(location, (STUDY,)), Store(database)))
    form = client.get("/dashboard/login", environ_base=LOCAL).text
    token = re.findall(r'name="csrf_token" value="([^"]+)"', form)[0]
    login = {"name": name, "password": password, "csrf_token": token}
    client.post("/dashboard/login", data=login, environ_base=LOCAL)
    with database.read() as connection:
        finishers = participants.select().where(participants.c.finished_ms.is_not(None))
        person = read_participants(connection, finishers.limit(1))[0]

    def fetch(page: str) -> tuple[float, float]:
        start = clock()
        reply = client.get(HOME + page.format(**vars(person)), environ_base=LOCAL)
        if reply.status_code != 200:
            raise click.ClickException(f"{page} answered {reply.status}")
        return (clock() - start) * 1000, len(reply.data) / 1000

    return fetch


def compare(small: Location, large: Location, pages: dict[str, str], repeats: int) -> None:
    with ExitStack() as stack:
        # SQLite works in this process, whose CPU time a busy machine disturbs least.
        clock, unit = (time.perf_counter, "wall") if large.url else (time.process_time, "CPU")
        timers = timer(small, clock, stack), timer(large, clock, stack)
        headings = "".join(f"{h:>10}" for h in ("small", "large", "ratio", "small kB", "large kB"))
        click.echo(f"{f'median {unit} ms':26}{headings}")
        for title, page in pages.items():
            runs = [[*timers[0](page), *timers[1](page)] for _ in range(repeats)]
            few, few_kb, many, many_kb = map(median, zip(*runs, strict=True))
            figures = (few, many, many / few, few_kb, many_kb)
            click.echo(f"{title:26}" + "".join(f"{figure:10.1f}" for figure in figures))


@click.command(help=__doc__)
@click.option("--small", default=100, show_default=True)
@click.option("--large", default=10_000, show_default=True)
@click.option("--objects", type=(int, int), default=(50, 500), show_default=True)
@click.option("--only", type=click.Choice(["people", "objects"]))
@click.option("--repeats", default=101, show_default=True)
@click.option("--postgres", is_flag=True, help="Start a private PostgreSQL instead of SQLite.")
def main(
    small: int, large: int, objects: tuple[int, int], only: str | None, repeats: int, postgres: bool
) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        cluster = None
        if postgres:
            from tests.support.postgres import running_cluster

            cluster = stack.enter_context(running_cluster())

        def filled(people: int, objects: int = 0) -> Location:
            url = cluster.new_database() if cluster else None
            location = Location(Path(mkdtemp(dir=folder)), url)
            fill(location, people, objects)
            return location

        if only != "objects":
            click.echo(f"{small:,} and {large:,} simulated participants of {STUDY}")
            compare(filled(small), filled(large), PAGES, repeats)
        if only != "people":
            few, many = objects
            click.echo(f"{few:,} and {many:,} objects, with {small:,} simulated participants")
            compare(filled(small, few), filled(small, many), OBJECT_PAGES, repeats)


if __name__ == "__main__":
    main()
