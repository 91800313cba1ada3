"""PostgreSQL behind PgBouncer in transaction mode, as managed hosts offer it."""

from blick.storage.backups import back_up, restore
from blick.storage.location import Location
from blick.storage.schema import opened
from tests.support.postgres import pgbouncer_before
from tests.support.servers import Visitor
from tests.support.sites import read_csv


def test_everything_works_and_the_settings_hold_in_every_transaction(site, postgres, tmp_path):
    with pgbouncer_before(postgres) as port:
        first, second = (
            postgres.new_database().replace(f":{postgres.port}/", f":{port}/") for _ in "12"
        )
        app = site("children", url=first)
        # psycopg would prepare a statement on its fifth use.
        for _ in range(8):
            assert Visitor(app, "children").finish()["completion"]
        assert len(read_csv(app.export() / "participants.csv")) == 8
        back_up(app.location, tmp_path / "backup.db")
        assert restore(tmp_path / "backup.db", Location(tmp_path, second)).startswith("8 part")
        with opened(app.location) as database:
            for transaction in (database.write, database.read, database.snapshot):
                with transaction() as connection:
                    assert connection.exec_driver_sql("SHOW lock_timeout").scalar() == "5s"
        app.database.close()
