"""What real servers acknowledged, against what is exported afterwards."""

import random
import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import psutil
import psycopg
import pytest

from blick.storage.engines import WAIT_SECONDS
from tests.support.crowd import Traffic, exported_responses, rows_of
from tests.support.experimenter import Experimenter, first_password
from tests.support.faults import unreliable_link
from tests.support.servers import Visitor, run_blick


def assert_nothing_lost(crowd, server, tmp_path):
    assert crowd.ledger.acknowledged
    assert crowd.ledger.faults_in(server.export(tmp_path / "export")) == {}
    assert "Traceback" not in server.output()


def health(server):
    return server.http.request("GET", f"{server.url}/health").status


def test_the_ledger_notices_a_lost_and_an_altered_response(serve, tmp_path):
    server = serve()
    with Traffic(server.url, 1, batch=1000, people=1) as crowd:
        crowd.wait_until(lambda ledger: ledger.finished)
    with closing(sqlite3.connect(server.data / "blick.db")) as database, database:
        database.execute("DELETE FROM responses WHERE step = 100")
        database.execute("UPDATE responses SET value = 10 - value WHERE step = 101")
    assert crowd.ledger.faults_in(server.export(tmp_path / "out")) == {"lost": 1, "altered": 1}


def test_kills_under_load(serve, either_database, tmp_path):
    server, rng = serve(database=either_database), random.Random(1)
    with Traffic(server.url, 16, batch=8, people=32) as crowd:
        for _ in range(2):
            crowd.wait_for_saves(rng.randrange(2000, 4000))
            server.kill()
            server.start()
        crowd.wait_until(lambda ledger: ledger.finished >= 16)
    assert crowd.ledger.statuses[0]
    assert_nothing_lost(crowd, server, tmp_path)


def test_a_crash_and_restart_of_postgresql(serve, postgres, postgres_url, tmp_path):
    server = serve(database=postgres_url)
    with Traffic(server.url, 16, batch=4) as crowd:
        crowd.wait_for_saves(1000)
        postgres.crash()
        try:
            crowd.wait_until(lambda ledger: ledger.statuses[503] > 16)
            assert health(server) == 503
            page = server.http.request("GET", f"{server.url}/s/classic")
            assert (page.status, page.headers["Refresh"]) == (503, "5")
        finally:
            postgres.start()
        crowd.wait_until(lambda ledger: ledger.finished >= 16)
    assert health(server) == 200
    assert crowd.ledger.statuses.keys() == {200, 503}
    assert_nothing_lost(crowd, server, tmp_path)


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux can limit another process's files")
def test_a_full_disk(serve, tmp_path):
    server = serve()

    def limit_files_to(size):
        for process in server.processes():
            process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

    limit_files_to(1_500_000)
    with Traffic(server.url, 16) as crowd:
        crowd.wait_until(lambda ledger: ledger.statuses[503] > 100)
        assert health(server) == 503
        limit_files_to(psutil.RLIM_INFINITY)
        crowd.wait_for_saves(1000)
    assert health(server) == 200
    assert crowd.ledger.statuses.keys() == {200, 503}
    assert "The database failed" in server.output()
    assert_nothing_lost(crowd, server, tmp_path)


@contextmanager
def locked(server, url):
    with closing(
        psycopg.connect(url) if url else sqlite3.connect(server.data / "blick.db")
    ) as held:
        held.execute("LOCK TABLE participants IN EXCLUSIVE MODE" if url else "BEGIN IMMEDIATE")
        yield


def test_a_locked_database(serve, either_database, tmp_path):
    server = serve(database=either_database)
    with Traffic(server.url, 32) as crowd:
        crowd.wait_until(lambda ledger: ledger.enrolled == 32)
        with locked(server, either_database):
            assert server.http.request("GET", f"{server.url}/s/classic").status == 200
            # All are refused after one wait, not after one wait each.
            crowd.wait_until(lambda ledger: ledger.statuses[503] >= 32, 4 * WAIT_SECONDS)
        crowd.wait_for_saves(500)
    assert crowd.ledger.statuses.keys() == {200, 503}
    assert_nothing_lost(crowd, server, tmp_path)


def test_dropped_repeated_delayed_and_reordered_requests(serve, either_database, tmp_path):
    server = serve(database=either_database)
    with (
        unreliable_link(server.url) as (url, mishaps),
        Traffic(url, 16, batch=40, people=16) as crowd,
    ):
        crowd.wait_until(lambda ledger: ledger.finished == 16)
    assert all(mishaps[kind] for kind in ("lose request", "lose reply", "repeat", "overtaken"))
    assert_nothing_lost(crowd, server, tmp_path)
    people = list(rows_of(tmp_path / "export" / "participants.csv"))
    assert sorted(int(person["slot"]) for person in people) == list(range(16))
    assert {(person["status"], person["surplus"]) for person in people} == {("finished", "0")}


def test_two_tabs_on_two_servers_make_one_whole_run(serve, either_database, tmp_path):
    servers = [serve(database=either_database, wait=False) for _ in range(2)]
    tabs = [Visitor(server.wait(), token="ab" * 16) for server in servers]

    def work(tab, rating):
        assert tab.enrol()[0] == 200
        steps = random.Random(rating).sample(tab.steps, len(tab.steps))
        return [tab.answer(steps[at : at + 10], rate=rating) for at in range(0, len(steps), 10)]

    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(work, tabs, (2, 8)))
    assert {status for own in replies for status, _ in own} == {200}
    assert all(own[-1][1]["completion"] for own in replies)
    first = list(rows_of(servers[0].export(tmp_path / "first") / "ratings.csv"))
    assert len(first) == 403
    tabs[0].finish(rate=5)
    assert list(rows_of(servers[1].export(tmp_path / "later") / "ratings.csv")) == first
    [person] = rows_of(tmp_path / "later" / "participants.csv")
    assert (person["status"], person["surplus"]) == ("finished", "0")


def test_200_enrol_at_once_from_one_address_and_are_assigned_evenly(
    serve, either_database, tmp_path
):
    server = serve("order-effects", database=either_database)
    with Traffic(server.url, 200, "order-effects", batch=1000, people=200) as crowd:
        crowd.wait_until(lambda ledger: ledger.finished == 200)
    assert 429 not in crowd.ledger.statuses
    assert_nothing_lost(crowd, server, tmp_path)
    people = list(rows_of(tmp_path / "export" / "participants.csv"))
    assert sorted(int(person["slot"]) for person in people) == list(range(200))
    assert list(Counter((p["order"], p["timing"]) for p in people).values()) == [50] * 4


def test_an_export_a_report_and_a_backup_during_load(serve, either_database, tmp_path):
    server = serve(database=either_database)
    with Traffic(server.url, 4, batch=1000, people=4) as earlier:
        earlier.wait_until(lambda ledger: ledger.finished == 4)
    with Traffic(server.url, 4, pause=0.1, after=earlier) as crowd:
        crowd.wait_for_saves(50)
        before = crowd.ledger.so_far()
        during = server.export(tmp_path / "during")
        assert run_blick("backup", tmp_path / "backup.db", *server.location).returncode == 0
        if not either_database:  # A report reads only an export, so one database will do.
            experimenter = Experimenter(server.url)
            experimenter.log_in(first_password(server))
            assert b"suspicious" in experimenter.download("classic", "report").lower()
        crowd.wait_for_saves(20)
    assert crowd.ledger.statuses.keys() == {200}
    assert_nothing_lost(crowd, server, tmp_path)

    restored = ["--data", tmp_path / "restored"]
    assert run_blick("restore", tmp_path / "backup.db", *restored).returncode == 0
    assert run_blick("export", tmp_path / "from-backup", *restored).returncode == 0
    for export in (during, tmp_path / "from-backup"):
        assert before.faults_in(export) == {}
        counted = sum(int(row["steps_saved"]) for row in rows_of(export / "participants.csv"))
        assert counted == len(exported_responses(export)), "not a picture of one moment"
