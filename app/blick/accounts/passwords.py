"""Accounts and their passwords, of which only hashes are stored."""

import re
import secrets
from collections.abc import Callable

import sqlalchemy as sa
from werkzeug.security import generate_password_hash

from blick.storage.account_tables import accounts, login_attempts, sessions
from blick.storage.database import Database
from blick.storage.schema import alone
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.wording import listing

FIRST_ACCOUNT = "admin"
MIN_PASSWORD_LENGTH = 12

_NAME = re.compile(r"\w[\w.@-]{0,63}")
# No two look alike, since the password is read off a terminal.
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


def new_password() -> str:
    """Four groups of five letters: 99 bits."""
    return "-".join("".join(secrets.choice(_LETTERS) for _ in range(5)) for _ in range(4))


def account_name(typed: str) -> str:
    return typed.strip().lower()


def account_names(connection: sa.Connection) -> list[str]:
    return sorted(connection.scalars(sa.select(accounts.c.name)))


def ensure_first_account(
    database: Database, tell: Callable[[str], object], chosen: str | None = None
) -> None:
    """Make an account if there is none. With no `chosen` password, `tell` must take a new one."""
    with alone(database) as connection:
        if not account_names(connection):
            password = chosen or new_password()
            row = {"name": FIRST_ACCOUNT, "password_hash": _hashed(password)}
            connection.execute(accounts.insert(), row)
            if not chosen:
                tell(password)


def add_account(database: Database, name: str, password: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError("An account's name has 1 to 64 letters, digits and . @ _ -")
    row = {"name": name, "password_hash": _hashed(password)}
    with alone(database) as connection:
        if name in account_names(connection):
            raise InputError(f"{name} exists. For a new password: blick account reset {name}")
        connection.execute(accounts.insert(), row)


def reset_password(database: Database, name: str, password: str) -> None:
    """Also logs the account out everywhere, and lifts any wait after wrong passwords."""
    hashed = _hashed(password)
    with alone(database) as connection:
        _require(connection, name)
        connection.execute(accounts.update().filter_by(name=name).values(password_hash=hashed))
        connection.execute(sessions.delete().filter_by(account=name))
        connection.execute(login_attempts.delete())


def remove_account(database: Database, name: str) -> None:
    with alone(database) as connection:
        _require(connection, name)
        if account_names(connection) == [name]:
            raise InputError(f"{name} is the only account. Add another first.")
        connection.execute(accounts.delete().filter_by(name=name))


def _require(connection: sa.Connection, name: str) -> None:
    if name not in (names := account_names(connection)):
        raise InputError(f"There is no account {name}. There is: {listing(names) or 'none'}.")


def _hashed(password: str) -> str:
    if len(password.strip()) < MIN_PASSWORD_LENGTH:
        raise InputError(f"A password needs at least {MIN_PASSWORD_LENGTH} characters.")
    return generate_password_hash(password.strip())
