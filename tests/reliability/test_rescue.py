"""A SQLite file with a damaged page."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from blick.cli import main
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


def damage(sound, data, table, places):
    """Zeroes these leaves of the table in a copy, and says how many rows they held."""
    query = "SELECT pageno, ncell FROM dbstat WHERE name = ? AND pagetype = 'leaf' ORDER BY path"
    leaves = rows(sound, query, table)
    data.mkdir()
    with open(shutil.copy(sound, data), "r+b") as file:  # noqa: PTH123
        for place in places:
            file.seek((leaves[place][0] - 1) * PAGE_BYTES)
            file.write(bytes(PAGE_BYTES))
    return sum(leaves[place][1] for place in places)


def blick(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("places", [[0], [-1], [9], [2, 12, -2]], ids=str)
def test_damage_is_named_and_only_the_bad_pages_rows_are_lost(sound, tmp_path, places):
    data, new = tmp_path / "data", tmp_path / "new"
    lost = damage(sound, data, "responses", places)
    before = (data / "blick.db").read_bytes()
    with pytest.raises(InputError, match=r"is damaged.*blick rescue"):
        prepare(Location(data), ())
    for command in ("export", "backup"):
        assert "blick rescue" in blick(command, tmp_path / command, "--data", data).output

    said = blick("rescue", new, "--data", data).output
    assert "could not be read, of: responses." in said
    assert (data / "blick.db").read_bytes() == before
    everything, rescued = (
        set(rows(f, "SELECT * FROM responses")) for f in (sound, new / "blick.db")
    )
    assert rescued < everything
    # An interior page holds the row between two leaves, which may go with its neighbour.
    assert len(everything - rescued) <= lost + 2 * len(places)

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


def test_a_file_without_its_first_page_gets_a_message_and_no_folder(sound, tmp_path):
    (tmp_path / "blick.db").write_bytes(bytes(PAGE_BYTES) + sound.read_bytes()[PAGE_BYTES:])
    assert "first page is lost" in blick("rescue", tmp_path / "new", "--data", tmp_path).output
    assert not (tmp_path / "new").exists()
