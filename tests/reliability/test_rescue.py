"""A SQLite file with a damaged page."""

import random
import shutil
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from blick.cli import main
from blick.storage.backups import back_up
from blick.storage.location import Location
from blick.web.startup import prepare
from blick_analysis.formats.errors import InputError
from tests.support.servers import Visitor
from tests.support.sites import Site, read_csv

PAGE_BYTES = 4096
PEOPLE = 8


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    app = Site(tmp_path_factory.mktemp("sound"), ["classic"])
    for _ in range(PEOPLE):
        Visitor(app).finish()
    app.database.close()
    return app.database.file


def rows(file, query, *values):
    with closing(sqlite3.connect(file)) as database:
        return database.execute(query, values).fetchall()


def damage(sound, data, table, places, kind="leaf"):
    """Zeroes these pages of the table in a copy, and says how many rows they held."""
    query = "SELECT pageno, ncell FROM dbstat WHERE name = ? AND pagetype = ? ORDER BY path"
    pages = rows(sound, query, table, kind)
    data.mkdir()
    with shutil.copyfile(sound, data / "blick.db").open("r+b") as file:
        for place in places:
            file.seek((pages[place][0] - 1) * PAGE_BYTES)
            file.write(bytes(PAGE_BYTES))
    return sum(pages[place][1] for place in places)


def blick(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("places", [[9], [0, 12, -1]], ids=str)
def test_damage_is_named_and_only_the_bad_pages_rows_are_lost(sound, tmp_path, places):
    data, new = tmp_path / "data", tmp_path / "new"
    lost = damage(sound, data, "responses", places)
    before = (data / "blick.db").read_bytes()
    with pytest.raises(InputError, match=r"is damaged.*blick rescue"):
        prepare(Location(data), ())
    for command in ("export", "backup"):
        assert "blick rescue" in blick(command, tmp_path / command, "--data", data).output

    said = blick("rescue", new, "--data", data).output
    assert "may lack rows: responses." in said
    assert (data / "blick.db").read_bytes() == before
    everything, rescued = (
        set(rows(f, "SELECT * FROM responses")) for f in (sound, new / "blick.db")
    )
    assert rescued < everything
    assert len(everything - rescued) == lost

    assert blick("export", tmp_path / "out", "--data", new).exit_code == 0
    short = [p for p in read_csv(tmp_path / "out/participants.csv") if p["status"] != "finished"]
    assert f"some answers lost: {len(short)} participant" in said
    assert "never overwrites" in blick("rescue", new, "--data", data).output


@pytest.mark.parametrize(
    "table", ["studies", "plans", "tokens", "slots", "alembic_version", "ix_tokens_participant"]
)
def test_the_study_goes_on_whichever_table_was_hit(sound, site, tmp_path, table):
    held = damage(sound, tmp_path / "damaged", table, [0])
    said = blick("rescue", tmp_path / "data", "--data", tmp_path / "damaged").output
    kept = PEOPLE - held if table == "plans" else PEOPLE
    assert f"Rescued {kept} participant" in said
    assert (f"Lost: {held} participant" in said) == (table == "plans")
    app = site()
    app.set(state="open")
    Visitor(app).finish()
    assert len(read_csv(app.export() / "participants.csv")) == kept + 1


@pytest.mark.parametrize(
    ("table", "kind", "backup"),
    [
        ("plans", "internal", False),
        ("assets", "internal", False),
        ("sqlite_schema", "internal", False),
        ("versions", "overflow", True),
        ("participants", "leaf", True),
        ("responses", "internal", True),
    ],
)
def test_rows_below_a_lost_page_or_in_a_backup_all_come_back(sound, tmp_path, table, kind, backup):
    damage(sound, tmp_path / "data", table, [0], kind)
    options = ["--backup", sound] if backup else []
    done = blick("rescue", tmp_path / "new", "--data", tmp_path / "data", *options)
    assert (done.exit_code, "Lost" in done.output) == (0, False)
    for name in ("versions", "assets", "participants", "plans", "responses"):
        query = f"SELECT * FROM {name} ORDER BY 1, 2"
        assert rows(tmp_path / "new/blick.db", query) == rows(sound, query), name


def test_the_log_is_rescued_too_and_a_backup_brings_back_nobody_who_withdrew(site, tmp_path):
    app = site()
    stays, leaves = Visitor(app), Visitor(app)
    stays.finish()
    leaves.finish()
    back_up(app.location, tmp_path / "backup.db")
    leaves.withdraw()
    Visitor(app).finish()
    said = blick("rescue", tmp_path / "whole", "--data", app.location.data).output
    assert said.startswith("Rescued 2 participants")
    damage(tmp_path / "whole/blick.db", tmp_path / "damaged", "participants", [0])
    options = ["--data", tmp_path / "damaged", "--backup", tmp_path / "backup.db"]
    said = blick("rescue", tmp_path / "new", *options).output
    assert said.startswith("Rescued 1 participant ")
    assert "Lost: 1 participant," in said


def test_a_file_of_noise_gets_a_message_and_no_database(tmp_path):
    (tmp_path / "blick.db").write_bytes(random.Random(0).randbytes(300 * PAGE_BYTES))
    assert "Nothing of blick's" in blick("rescue", tmp_path / "new", "--data", tmp_path).output
    assert not list(tmp_path.glob("new/*"))
