import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from blick.accounts.logins import log_in, secret_key
from blick.accounts.passwords import ensure_first_account
from blick.cli import main
from blick.storage.location import Location
from blick.storage.schema import opened
from blick.web.startup import prepare


def password_in(output):
    return re.search(r"Password: (\S+)", output)[1]


def test_the_first_start_tells_a_password_of_its_own_once(tmp_path, capsys):
    secrets = set()
    for location in (Location(tmp_path / "one"), Location(tmp_path / "other")):
        prepare(location, ("sentences",))
        password = password_in(capsys.readouterr().out)
        prepare(location, ("sentences",))
        assert capsys.readouterr().out == ""
        with opened(location) as database:
            assert log_in(database, "admin", password)
            secrets |= {password, secret_key(database)}
    assert len(secrets) == 4


def test_a_password_that_could_not_be_shown_is_not_kept(tmp_path):
    def closed_terminal(_):
        raise BrokenPipeError

    told = []
    with opened(Location(tmp_path), create=True) as database:
        with pytest.raises(BrokenPipeError):
            ensure_first_account(database, closed_terminal)
        ensure_first_account(database, told.append)
        assert log_in(database, "admin", told[0])


def test_a_chosen_first_password_is_never_shown_and_resets_nothing(tmp_path):
    with opened(Location(tmp_path), create=True) as database:
        for chosen in ("the host's own password", "a later password"):
            ensure_first_account(database, pytest.fail, chosen)
        assert log_in(database, "admin", "the host's own password")


def test_servers_that_start_together_make_one_account_and_one_key(tmp_path, either_database):
    location, told = Location(tmp_path, either_database), []

    def start(_):
        with opened(location) as database:
            key = secret_key(database)
            ensure_first_account(database, told.append)
            return key

    with opened(location, create=True) as database, ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(start, range(4)))) == len(told) == 1
        assert log_in(database, "admin", told[0])


def test_the_command_adds_resets_lists_and_removes(tmp_path):
    def account(*arguments, typed=None):
        return CliRunner().invoke(main, ["account", *arguments, "--data", str(tmp_path)], typed)

    assert "There is no database" in account("add", "ada").output
    with opened(Location(tmp_path), create=True) as database:
        ensure_first_account(database, print)
        assert log_in(database, "ada", password_in(account("add", "Ada").output))
        assert log_in(database, "admin", password_in(account("reset").output))
        chosen = account("reset", "ada", "--choose", typed="one of my own making\n" * 2)
        assert "my own" not in chosen.output
        assert log_in(database, "ada", "one of my own making")
    assert account("list").output.split() == ["ada", "admin"]
    assert account("remove", "admin").exit_code == 0
    for refused, cause in (
        (account("add", "ada"), "exists"),
        (account("add", "two words"), "letters"),
        (account("reset", "eve"), "no account eve"),
        (account("remove", "ada"), "only account"),
        (account("reset", "ada", "--choose", typed="short\n" * 2), "at least 12"),
    ):
        assert refused.exit_code == 1
        assert cause in refused.output
