import sqlite3
import stat
from contextlib import closing

import pytest
import sqlalchemy as sa
from click.testing import CliRunner

from blick.cli import main
from blick.storage.backups import back_up, restore
from blick.storage.location import Location
from blick.storage.schema import alone, connected, opened, revision_of, revisions, upgrade
from blick_analysis.formats.errors import InputError
from tests.support.servers import Visitor
from tests.support.sites import Site

AWKWARD = 'naïve \t \\N "quoted"\r\n🐕'
SAMPLES = {
    str: AWKWARD,
    bytes: bytes(range(256)),
    int: 1,
    bool: True,
    float: 0.5,
    dict: {"a": [AWKWARD]},
}


def tables_in(connection):
    found = sa.MetaData()
    found.reflect(connection)
    return found.sorted_tables


def everything_in(location):
    with opened(location) as database, database.read() as connection:
        return {
            table.name: sorted(map(repr, connection.execute(table.select())))
            for table in tables_in(connection)
        }


def put_a_row_in_each_empty_table(database):
    def sample(column):
        parents = [connection.scalar(sa.select(key.column)) for key in column.foreign_keys]
        kind = dict if isinstance(column.type, sa.JSON) else column.type.python_type
        return parents[0] if parents else SAMPLES[kind]

    with database.write() as connection:
        for table in tables_in(connection):
            if connection.execute(table.select()).first() is None:
                connection.execute(table.insert().values({c.name: sample(c) for c in table.c}))


@pytest.fixture(params=["to sqlite", "to postgresql"])
def new_location(request, tmp_path):
    on_postgresql = request.param == "to postgresql"
    url = request.getfixturevalue("postgres").new_database() if on_postgresql else None
    return Location(tmp_path / "new" / "data", url)


@pytest.fixture
def backup(site, tmp_path):
    here = site()
    Visitor(here).finish()
    back_up(here.location, tmp_path / "backup.db")
    return tmp_path / "backup.db"


def test_every_row_of_every_table_comes_back_and_people_carry_on(
    site, either_database, new_location, tmp_path
):
    old = site("online", url=either_database)
    done, halfway, left = (Visitor(old, "online", {"PROLIFIC_PID": AWKWARD + n}) for n in "123")
    for visitor in (done, left):
        visitor.finish()
    left.withdraw()
    halfway.enrol()
    halfway.answer(halfway.steps[:30])
    put_a_row_in_each_empty_table(old.database)

    holds = f"2 participants and {len(done.steps) + 30} responses"
    assert back_up(old.location, tmp_path / "backup.db") == holds
    assert restore(tmp_path / "backup.db", new_location).startswith(holds)
    assert everything_in(new_location) == everything_in(old.location)

    new = halfway.server = left.server = Site(tmp_path / "new", ["online"], new_location.url)
    with closing(new.database):
        assert halfway.enrol()[1]["saved"] == list(range(30))
        assert halfway.finish()["completion"]
        assert left.enrol()[0] == 410
        Visitor(new, "online", {"PROLIFIC_PID": "4"}).finish()
        assert [person.slot for person in new.people()] == [0, 1, 2]


def test_a_backup_leaves_an_older_schema_alone_and_a_restore_migrates_it(
    either_database, new_location, tmp_path
):
    old = Location(tmp_path / "old", either_database)
    with connected(old, create=True) as database:
        with alone(database) as connection:
            upgrade(connection, "0001")
        back_up(old, tmp_path / "backup.db")
        assert revision_of(database) == "0001"
    restore(tmp_path / "backup.db", new_location)
    with connected(new_location) as database:
        assert revision_of(database) == revisions()[-1]


def test_nothing_is_overwritten(backup, new_location):
    restore(backup, new_location)
    before = everything_in(new_location), backup.read_bytes()
    with pytest.raises(InputError, match="never overwrites"):
        restore(backup, new_location)
    with pytest.raises(InputError, match="already exists"):
        back_up(new_location, backup)
    assert (everything_in(new_location), backup.read_bytes()) == before


def test_a_log_left_by_a_deleted_database_stops_a_restore(backup, tmp_path):
    (tmp_path / "blick.db-wal").write_bytes(b"later commits")
    with pytest.raises(InputError, match=r"blick\.db-wal already holds data"):
        restore(backup, Location(tmp_path))


def from_a_newer_version(file):
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file: file.write_bytes(b""), "holds no blick data"),
        (lambda file: file.write_bytes(b"participant,trial\n" * 99), "not a database"),
        (lambda file: file.write_bytes(file.read_bytes()[:-9000]), "malformed|damaged"),
        (
            lambda file: file.write_bytes(file.read_bytes()[:-9000] + bytes(9000)),
            "malformed|damaged",
        ),
        (from_a_newer_version, "newer blick"),
    ],
)
def test_a_spoilt_backup_is_refused_and_leaves_nothing(backup, tmp_path, spoil, message):
    spoil(backup)
    with pytest.raises(InputError, match=message):
        restore(backup, Location(tmp_path / "new"))
    assert not (tmp_path / "new").exists()


def test_a_restore_that_fails_midway_leaves_postgresql_empty(backup, postgres_url, tmp_path):
    with closing(sqlite3.connect(backup)) as database, database:
        database.execute("UPDATE responses SET participant = 99 WHERE step = 400")
    location = Location(tmp_path, postgres_url)
    with pytest.raises(InputError, match="foreign key"):
        restore(backup, location)
    with connected(location) as database, database.read() as connection:
        assert tables_in(connection) == []


def test_a_folder_gets_one_dated_private_file(site, tmp_path):
    data = site().location.data
    done = CliRunner().invoke(main, ["backup", str(tmp_path / "backups"), "--data", str(data)])
    [file] = (tmp_path / "backups").iterdir()
    assert done.output == f"Wrote 0 participants and 0 responses to {file}\n"
    assert file.match("blick-20*Z.db")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
