import tempfile
from functools import partial

import pytest
from werkzeug.security import generate_password_hash

from blick.accounts import passwords
from blick.accounts.passwords import account_names, add_account
from tests.dashboard.desk import PASSWORD, Desk


@pytest.fixture
def desk(site, monkeypatch):
    """Starts a site and logs in to it. A second call starts another server on the same data."""
    quick_hash = partial(generate_password_hash, method="scrypt:1024:8:1")
    monkeypatch.setattr(passwords, "generate_password_hash", quick_hash)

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
