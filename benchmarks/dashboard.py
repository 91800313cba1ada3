"""What each dashboard page costs with 10,000 simulated participants, against 100.

    python -m benchmarks.dashboard [--postgres]

Everyone enrols and saves through the real code; 30% drop out and 2% are excluded. The two
databases are asked in turn, in this process, so the times leave out the network and the browser.
"""

import re
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import click
from tqdm import trange
from werkzeug.test import Client

from blick.accounts.passwords import add_account, new_password
from blick.monitoring.actions import Experimenter
from blick.monitoring.demonstration import Crowd
from blick.participation.catalogue import register
from blick.participation.records import read_participants
from blick.participation.runs import Store
from blick.storage.database import Database, utc_ms
from blick.storage.location import Location
from blick.storage.schema import opened
from blick.storage.tables import participants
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
LOCAL = {"REMOTE_ADDR": "127.0.0.1"}


def fill(location: Location, people: int) -> None:
    loaded, rng = load_study(STUDY), Random(0)
    with opened(location, create=True) as database:
        register(database, loaded.study, loaded.assets)
        with closing(Crowd(location, STUDY, 0)) as crowd:
            for to_come in trange(people, 0, -1, desc="Simulating", leave=False, disable=None):
                crowd.now_ms = utc_ms() - (to_come + 20) * 60_000
                share = rng.random() if rng.random() < 0.3 else 1
                crowd.take_part(share, PROLIFIC_PID=f"{rng.getrandbits(96):024x}")
        with database.read() as connection:
            some = read_participants(connection, participants.select())[::50]
        experimenter = Experimenter(Store(database), "benchmark", STUDY)
        for person in some:
            experimenter.exclude(person, "one in fifty")


def timer(
    location: Location, clock: Callable[[], float], stack: ExitStack
) -> Callable[[str], float]:
    """Logs in, and gives a function that fetches a page and says how many ms it took."""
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

    def fetch(page: str) -> float:
        start = clock()
        reply = client.get(HOME + page.format(**vars(person)), environ_base=LOCAL)
        if reply.status_code != 200:
            raise click.ClickException(f"{page} answered {reply.status}")
        return (clock() - start) * 1000

    return fetch


def compare(small: Location, large: Location, repeats: int) -> None:
    with ExitStack() as stack:
        # SQLite works in this process, whose CPU time a busy machine disturbs least.
        clock, unit = (time.perf_counter, "wall") if large.url else (time.process_time, "CPU")
        timers = timer(small, clock, stack), timer(large, clock, stack)
        click.echo(f"{f'median {unit} ms':24}{'small':>8}{'large':>8}{'ratio':>8}")
        for title, page in PAGES.items():
            pairs = [[fetch(page) for fetch in timers] for _ in range(repeats)]
            few, many = map(median, zip(*pairs, strict=True))
            click.echo(f"{title:24}{few:8.1f}{many:8.1f}{many / few:8.2f}")


@click.command(help=__doc__)
@click.option("--small", default=100, show_default=True)
@click.option("--large", default=10_000, show_default=True)
@click.option("--repeats", default=101, show_default=True)
@click.option("--postgres", is_flag=True, help="Start a private PostgreSQL instead of SQLite.")
def main(small: int, large: int, repeats: int, postgres: bool) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        urls: list[str | None] = [None, None]
        if postgres:
            from tests.support.postgres import running_cluster

            cluster = stack.enter_context(running_cluster())
            urls = [cluster.new_database(), cluster.new_database()]
        few, many = Location(folder / "small", urls[0]), Location(folder / "large", urls[1])
        fill(few, small)
        fill(many, large)
        click.echo(f"{small:,} and {large:,} simulated participants of {STUDY}")
        compare(few, many, repeats)


if __name__ == "__main__":
    main()
