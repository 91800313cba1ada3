"""Once someone has withdrawn, no file holds what they gave."""

import signal
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager

import pytest

from blick.storage.caretaker import put_away
from blick.storage.scratch import scratch_folder
from tests.support.programs import wait_until
from tests.support.servers import Visitor

PRIVATE = "only-mine"
KILLED_EXPORT = """
import os, sys
from blick.cli import main
from blick.export import formats
write = formats.write_dataset
formats.write_dataset = lambda *arguments: (write(*arguments), os.kill(os.getpid(), 9))
main(sys.argv[1:])
"""


def finished(server):
    visitor = Visitor(server, "online", {"PROLIFIC_PID": f"{PRIVATE} id"})
    visitor.finish(questionnaire={"comments": f"{PRIVATE} comment", "age": 30})
    return visitor


def holds_private(folder):
    """By another process, as closing a file in this one would drop SQLite's locks on it."""
    return subprocess.run(["grep", "-rq", PRIVATE, folder]).returncode != 1


@contextmanager
def reader(data):
    with closing(sqlite3.connect(data / "blick.db")) as database:
        database.execute("BEGIN")
        database.execute("SELECT * FROM participants").fetchall()
        yield
        database.rollback()
        # Still open, as the last connection to close would clean up by itself.
        wait_until(lambda: not holds_private(data))


@pytest.mark.parametrize("restart", [False, True])
def test_a_reader_delays_the_erasure_only_until_it_ends(serve, restart):
    server = serve("online")
    visitor = finished(server)
    with reader(server.data):
        assert visitor.withdraw()[0] == 200
        assert holds_private(server.data)
        if restart:
            server.kill()
            server.start()


def test_a_copy_that_sqlite_left_within_a_page_goes_too(site):
    app = site("online")
    visitor = finished(app)
    # Moving rows between pages does this by chance. Here it is made certain.
    with closing(sqlite3.connect(app.database.file)) as database, database:
        database.execute("PRAGMA secure_delete=OFF")
        database.execute("INSERT INTO assets (name, data) VALUES ('stray', ?)", (PRIVATE * 9,))
        database.execute("DELETE FROM assets WHERE name = 'stray'")
    visitor.withdraw()
    assert holds_private(app.location.data)
    app.database.close()
    put_away(app.location)
    assert not holds_private(app.location.data)
    assert list(app.location.data.iterdir()) == [app.database.file]


def test_a_labs_own_hidden_folder_is_not_taken_for_scratch(site, tmp_path):
    (own := tmp_path / ".blick-data" / "work").mkdir(parents=True)
    site("children").export()
    assert own.exists()


def test_a_killed_export_leaves_nothing_to_publish_and_its_scratch_is_removed(
    site, tmp_path, monkeypatch
):
    app, public, temporary = site("online"), tmp_path / "public", tmp_path / "temporary"
    out = app.export("public/data")
    finished(app)
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    with scratch_folder() as in_use:
        command = [sys.executable, "-c", KILLED_EXPORT, "export", out, "--data", app.location.data]
        assert subprocess.run(command).returncode == -signal.SIGKILL
        assert (holds_private(public), holds_private(temporary)) == (False, True)
        app.export("again")
        assert list(temporary.iterdir()) == [in_use.parent]
