import tempfile

import pytest

from blick.accounts.passwords import account_names, add_account
from tests.dashboard.desk import PASSWORD, Desk


@pytest.fixture
def desk(site):
    """Starts a site and logs in to it. A second call starts another server on the same data."""

    def start(*sources, **options):
        own = Desk(site(*sources, **options))
        with own.site.database.read() as connection:
            first = not account_names(connection)
        if first:
            add_account(own.site.database, "admin", PASSWORD)
        assert own.log_in().status_code == 303
        return own

    return start


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """Where this test's servers keep their temporary folders."""
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder
