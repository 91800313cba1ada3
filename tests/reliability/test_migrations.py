from importlib import import_module
from pkgutil import iter_modules

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import blick.storage
from blick.storage.location import Location
from blick.storage.schema import alone, connected, opened, revision_of, revisions, upgrade
from blick.storage.tables import metadata
from blick_analysis.formats.errors import InputError
from tests.support.servers import free_port, run_blick


@pytest.fixture
def location(tmp_path, either_database):
    return Location(tmp_path / "data", either_database)


@pytest.mark.parametrize("start", revisions())
def test_migrating_from_each_revision_gives_the_models(location, start):
    for module in iter_modules(blick.storage.__path__, "blick.storage."):
        import_module(module.name)
    with connected(location, create=True) as database, alone(database) as connection:
        upgrade(connection, start)
    with opened(location) as database, database.read() as connection:
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        assert compare_metadata(context, metadata) == []
        assert revision_of(database) == revisions()[-1]


def test_a_failed_migration_leaves_the_database_as_it_was(location):
    with connected(location, create=True) as database, alone(database) as connection:
        upgrade(connection, "0001")
        connection.exec_driver_sql("CREATE TABLE job_parts (in_the_way INTEGER)")
        before = sa.inspect(connection).get_table_names()
    with pytest.raises(InputError, match="job_parts"), opened(location):
        pass
    with connected(location) as database, database.read() as connection:
        assert sorted(sa.inspect(connection).get_table_names()) == sorted(before)
        assert revision_of(database) == "0001"


def test_a_database_from_a_newer_version_is_refused(location):
    with opened(location, create=True) as database, database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    for create in (True, False):
        with pytest.raises(InputError, match="newer blick"), opened(location, create=create):
            pass


def test_every_commit_waits_for_the_disk(location):
    with opened(location, create=True) as database, database.write() as connection:
        setting = "PRAGMA synchronous" if database.is_sqlite else "SHOW synchronous_commit"
        assert connection.exec_driver_sql(setting).scalar() == (2 if database.is_sqlite else "on")


def test_a_url_as_hosts_hand_it_out(tmp_path, postgres_url):
    url = postgres_url.replace("postgresql://blick", "postgres://blick:s3cret") + "?sslmode=prefer"
    with opened(Location(tmp_path, url), create=True) as database:
        assert "s3cret" not in str(database)


def test_an_unreachable_database_is_one_message_without_the_password(postgres):
    url = postgres.url("missing").replace("blick@", "blick:s3cret@")
    done = run_blick("serve", "--database", url, "--port", free_port())
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert '"missing" does not exist' in done.stderr
    assert "s3cret" not in done.stderr
