"""The data folder is deleted, moved or overwritten under a running server."""

import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from blick.storage.backups import back_up
from tests.support.programs import wait_until
from tests.support.servers import Visitor
from tests.support.sites import Site


def copy(source, target):
    """By another process, as closing a file in this one would drop SQLite's locks on it."""
    subprocess.run(["cp", "-R", source, target], check=True)


def swap(data, earlier):
    data.rename(data.with_name("moved"))
    earlier.rename(data)


def other_database(data, _):
    other = Site(data.parent / "other", ["children"])
    for _ in range(9):
        Visitor(other, "children").enrol()
    other.database.close()
    copy(other.database.file, data)


MISHAPS = {
    "deleted": lambda data, _: shutil.rmtree(data),
    "moved": lambda data, _: data.rename(data.with_name("moved")),
    "log deleted": lambda data, _: (data / "blick.db-wal").unlink(),
    "swapped for an earlier copy": swap,
    "overwritten by an earlier copy": lambda data, earlier: copy(f"{earlier}/.", data),
    "file overwritten by an earlier one": lambda data, earlier: copy(earlier / "blick.db", data),
    "overwritten by a backup": lambda data, _: copy(data.parent / "backup.db", data / "blick.db"),
    "overwritten by another database": other_database,
}


@pytest.mark.parametrize("mishap", MISHAPS)
def test_nothing_is_acknowledged_afterwards(site, tmp_path, mishap, caplog):
    app = site("children")
    app.database.empty_log()
    copy(app.location.data, tmp_path / "earlier")
    at_work = Visitor(app, "children")
    at_work.enrol()
    app.database.empty_log()
    back_up(app.location, tmp_path / "backup.db")
    assert at_work.answer(at_work.steps[:2])[0] == 200

    MISHAPS[mishap](app.location.data, tmp_path / "earlier")

    assert at_work.answer(at_work.steps[2:4])[0] == 503
    assert at_work.enrol()[0] == Visitor(app, "children").enrol()[0] == 503
    assert app.get("/health").status_code == 503
    assert "NO ANSWERS ARE BEING SAVED" in caplog.text


def test_an_idle_server_says_so_and_carries_on_once_the_folder_is_back(serve, tmp_path):
    server = serve("children")
    visitor = Visitor(server, "children")
    visitor.enrol()
    server.data.rename(tmp_path / "moved")
    wait_until(lambda: "blick.db was deleted or moved" in server.output())
    assert visitor.answer(visitor.steps)[0] == 503
    assert not server.data.exists()

    (tmp_path / "moved").rename(server.data)
    assert visitor.finish()["completion"]

    # After a lull the file holds everything without its log, however the server ends.
    def is_finished_in_the_file_alone():
        (alone := tmp_path / "alone").mkdir(exist_ok=True)
        copy(server.data / "blick.db", alone)
        query = "SELECT count(finished_ms) FROM participants"
        with closing(sqlite3.connect(f"file:{alone}/blick.db?immutable=1", uri=True)) as database:
            return database.execute(query).fetchone() == (1,)

    wait_until(is_finished_in_the_file_alone)
