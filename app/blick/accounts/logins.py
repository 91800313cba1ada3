"""Logging in and out. Nothing here knows where a request came from."""

import secrets
import threading
from functools import cache
from hashlib import sha256

import sqlalchemy as sa
from werkzeug.security import check_password_hash, generate_password_hash

from blick.storage.account_tables import accounts, login_attempts, secret_keys, sessions
from blick.storage.database import Database
from blick.storage.schema import alone

MAX_ATTEMPTS = 10
ATTEMPT_MINUTES = 15
SESSION_DAYS = 7

_COUNT_ATTEMPT = sa.text(
    "INSERT INTO login_attempts (hash, attempts, expires_ms) VALUES (:hash, 1, :expires_ms) "
    "ON CONFLICT (hash) DO UPDATE SET attempts = login_attempts.attempts + 1 RETURNING attempts"
)
# One check at a time: each takes 32 MB and a core that participants need.
_checking = threading.Lock()


class TooManyAttemptsError(Exception):
    pass


def secret_key(database: Database) -> str:
    """The key that signs cookies, made on first use and shared by every server."""
    stored = sa.select(secret_keys.c.value).filter_by(name="cookie")
    with database.read() as connection:
        if key := connection.scalar(stored):
            return str(key)
    with alone(database) as connection:
        if connection.scalar(stored) is None:
            row = {"name": "cookie", "value": secrets.token_hex(32)}
            connection.execute(secret_keys.insert(), row)
        return str(connection.scalar(stored))


def log_in(database: Database, name: str, password: str, browser: str = "") -> str | None:
    """A new session's token, or None if the name or the password is wrong.

    Attempts are counted for each name. A `browser` that has logged in under this name before
    has a count of its own, so that a stranger's guesses cannot lock the experimenter out.
    """
    # Cut short, since what is typed as a name is sometimes a password.
    counter = _digest(f"{browser}/{name}")[:8]
    stored = _count_attempt(database, counter, name)
    with _checking:
        right = check_password_hash(stored or _nobodys_hash(), password.strip())
    if not right:
        return None
    token, now_ms = secrets.token_hex(32), database.now_ms()
    with database.write() as connection:
        # The password may have been reset while it was being checked.
        unchanged = accounts.select().filter_by(name=name, password_hash=stored).with_for_update()
        if connection.execute(unchanged).first() is None:
            return None
        connection.execute(login_attempts.delete().filter_by(hash=counter))
        connection.execute(sessions.delete().where(sessions.c.expires_ms < now_ms))
        expires_ms = now_ms + SESSION_DAYS * 86_400_000
        row = {"hash": _digest(token), "account": name, "expires_ms": expires_ms}
        connection.execute(sessions.insert(), row)
    return token


def account_of(database: Database, token: str) -> str | None:
    query = sa.select(sessions.c.account).filter_by(hash=_digest(token))
    with database.read() as connection:
        name: str | None = connection.scalar(query.where(sessions.c.expires_ms > database.now_ms()))
    return name


def log_out(database: Database, token: str) -> None:
    with database.write() as connection:
        connection.execute(sessions.delete().filter_by(hash=_digest(token)))


def _count_attempt(database: Database, counter: str, name: str) -> str | None:
    """Counts before the check, so that guesses sent together count too. Gives the stored hash."""
    now_ms = database.now_ms()
    with database.write() as connection:
        connection.execute(login_attempts.delete().where(login_attempts.c.expires_ms <= now_ms))
        row = {"hash": counter, "expires_ms": now_ms + ATTEMPT_MINUTES * 60_000}
        if connection.execute(_COUNT_ATTEMPT, row).scalar_one() > MAX_ATTEMPTS:
            raise TooManyAttemptsError
        query = sa.select(accounts.c.password_hash).filter_by(name=name)
        stored: str | None = connection.scalar(query)
    return stored


@cache
def _nobodys_hash() -> str:
    """An unknown name takes as long to refuse as a wrong password."""
    return generate_password_hash(secrets.token_hex(16))


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()
