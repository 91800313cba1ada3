"""A SQLite file with a damaged page."""

import random
import shutil
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from blick.cli import main
from blick.rescue import rescuing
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
    folder = tmp_path_factory.mktemp("sound")
    prepare(Location(folder / "data"), ())
    app = Site(folder, ["classic"])
    for number in range(PEOPLE):
        Visitor(app, params={"id": f"person {number}"}).finish()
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


def rescue(data, *options):
    return blick("rescue", "--data", data, *options).output


def everything(file, table):
    return rows(file, f"SELECT * FROM {table} ORDER BY 1, 2, 3")


@pytest.mark.parametrize("places", [[9], [0, 12, -1]], ids=str)
def test_the_messages_lead_to_a_running_study_that_lacks_only_the_bad_pages(
    sound, tmp_path, places
):
    data = tmp_path / "data"
    lost = damage(sound, data, "responses", places)
    before = (data / "blick.db").read_bytes()
    with pytest.raises(InputError, match=r"is damaged.*blick rescue"):
        prepare(Location(data), ())
    for command in ("export", "backup"):
        assert "blick rescue" in blick(command, tmp_path / command, "--data", data).output
    assert "again with --no-backup" in rescue(data)
    assert [file.read_bytes() for file in data.iterdir()] == [before]

    said = rescue(data, "--no-backup")
    assert [file.read_bytes() for file in data.glob("damaged-*")] == [before]
    all_of_them, rescued = (set(everything(f, "responses")) for f in (sound, data / "blick.db"))
    assert rescued < all_of_them
    assert len(all_of_them - rescued) == lost

    assert prepare(Location(data), ()).versions == {"classic": 1}
    assert blick("export", tmp_path / "out", "--data", data).exit_code == 0
    short = [p for p in read_csv(tmp_path / "out/participants.csv") if p["status"] != "finished"]
    assert f"some answers lost: {len(short)} participant" in said
    counts = "SELECT tally ->> 'finished', (SELECT sum(filled) FROM slots) FROM studies"
    assert rows(data / "blick.db", counts) == [(PEOPLE - len(short),) * 2]


@pytest.mark.parametrize(
    ("table", "kind"),
    [
        *((table, "leaf") for table in ("studies", "versions", "plans", "slots", "assets")),
        *((table, "leaf") for table in ("version_files", "alembic_version")),
        *((table, "internal") for table in ("plans", "sqlite_schema")),
        ("versions", "overflow"),
        ("assets", "overflow"),
    ],
)
def test_whichever_other_page_is_hit_the_study_goes_on_with_everyone(
    sound, site, tmp_path, table, kind
):
    data = tmp_path / "data"
    blick("export", tmp_path / "export", "--data", sound.parent)
    damage(sound, data, table, [-1], kind)
    with pytest.raises(InputError, match="blick rescue"):
        prepare(Location(data), ())
    assert ("Paused" in rescue(data, "--no-backup")) == (table == "studies")
    for name in ("participants", "responses", "slots", "assets", "pair_counts"):
        assert everything(data / "blick.db", name) == everything(sound, name), name
    assert prepare(Location(data), ()).versions == {"classic": 1}
    app = site()
    app.set(state="open")
    Visitor(app).finish()
    assert len(read_csv(app.export() / "participants.csv")) == PEOPLE + 1


def test_people_whose_own_rows_are_lost_keep_their_answers_conditions_and_ids(sound, tmp_path):
    data = tmp_path / "data"
    damage(sound, data, "participants", [0])
    assert f"inferred: {PEOPLE} participants" in rescue(data, "--no-backup")
    logged = rows(data / "blick.db", "SELECT code FROM actions ORDER BY 1")
    assert logged == rows(sound, "SELECT code FROM participants ORDER BY 1")
    known = "SELECT id, code, version, slot, conditions, recruiter_id, steps_saved"
    for query in (f"{known} FROM participants", "SELECT * FROM responses", "SELECT * FROM slots"):
        assert rows(data / "blick.db", query) == rows(sound, query)


@pytest.mark.parametrize("spoilt", ["steps_total = 0", "conditions = char(123, 0, 0)"])
def test_a_row_that_is_well_formed_but_holds_noise_is_not_believed(sound, tmp_path, spoilt):
    file = shutil.copyfile(sound, tmp_path / "blick.db")
    with closing(sqlite3.connect(file)) as database, database:
        database.execute(f"UPDATE participants SET {spoilt} WHERE id = 3")
    rescue(tmp_path, "--backup", sound)
    assert everything(file, "participants") == everything(sound, "participants")


@pytest.mark.parametrize(("table", "kind"), [("participants", "leaf"), ("responses", "internal")])
def test_a_backup_fills_the_holes(sound, tmp_path, table, kind):
    damage(sound, tmp_path / "data", table, [0], kind)
    assert f"Rescued {PEOPLE} participants" in rescue(tmp_path / "data", "--backup", sound)
    assert everything(tmp_path / "data/blick.db", table) == everything(sound, table)


def test_a_database_in_use_is_left_alone_and_a_killed_servers_log_is_rescued(
    serve, tmp_path, monkeypatch
):
    server = serve("children")
    stays, leaves = Visitor(server, "children"), Visitor(server, "children")
    stays.finish()
    leaves.finish()
    back_up(Location(server.data), tmp_path / "backup.db")
    leaves.withdraw()
    # Only here, since a killed server can take a moment to let go of the file.
    with monkeypatch.context() as impatient:
        impatient.setattr(rescuing, "WAIT_SECONDS", 0)
        assert "Stop blick" in rescue(server.data)
    Visitor(server, "children").finish()
    server.kill()
    assert rescue(server.data).startswith("Rescued 2 participants")
    damage(server.data / "blick.db", tmp_path / "damaged", "participants", [0])
    said = rescue(tmp_path / "damaged", "--backup", tmp_path / "backup.db")
    assert said.startswith("Rescued 2 participants"), "Whoever withdrew must not come back."
    assert "inferred: 1 participant." in said


def test_a_file_of_noise_gets_a_message_and_is_left_as_it_is(tmp_path):
    (tmp_path / "blick.db").write_bytes(random.Random(0).randbytes(300 * PAGE_BYTES))
    assert "Nothing of blick's" in rescue(tmp_path)
    assert "Use another" in blick("restore", tmp_path / "blick.db", "--data", tmp_path).output
    assert list(tmp_path.iterdir()) == [tmp_path / "blick.db"]
