"""A private PostgreSQL cluster on this machine, with a fresh database for each test."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from tests.support.programs import find_program, listening
from tests.support.servers import free_port


class Cluster:
    def __init__(self, folder, fsync):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        self.programs = find_program("pg_ctl", *debian).resolve().parent
        self.folder, self.port = folder, free_port()
        # PostgreSQL refuses to run as root.
        self.user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None
        if self.user:
            shutil.chown(folder, self.user)
        self.run("initdb", "-U", "blick", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        with (folder / "data" / "postgresql.conf").open("a", encoding="utf-8") as settings:
            settings.write(
                f"port = {self.port}\n"
                "listen_addresses = '127.0.0.1'\n"
                "unix_socket_directories = ''\n"
                "shared_buffers = 32MB\n"
                f"fsync = {fsync}\n"
            )

    def run(self, program, *arguments):
        command = [self.programs / program, "-D", self.folder / "data", *arguments]
        done = subprocess.run(
            command, user=self.user, cwd=self.folder, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stdout + done.stderr

    def start(self):
        self.run("pg_ctl", "start", "--wait", "--log", self.folder / "log")

    def crash(self):
        """Stops without a checkpoint, so that the next start has to recover."""
        self.run("pg_ctl", "stop", "--wait", "--mode", "immediate")

    def url(self, database):
        return f"postgresql://blick@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


@contextmanager
def running_cluster(fsync=False):
    """Without fsync, commits still outlive a crash of the processes, which is all a test causes."""
    # Not under pytest's own folder, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="blick-postgres-") as folder:
        cluster = Cluster(Path(folder), fsync)
        cluster.start()
        try:
            yield cluster
        finally:
            cluster.crash()


@contextmanager
def pgbouncer_before(cluster):
    """Gives the port of a pooler in transaction mode, whose few sessions take turns."""
    port, folder = free_port(), cluster.folder
    (folder / "pgbouncer.ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={cluster.port} user=blick\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        "auth_type = any\npool_mode = transaction\ndefault_pool_size = 4\n"
        # No session remembers anything, so relying on one fails at once and not by chance.
        "server_round_robin = 1\nserver_reset_query_always = 1\n",
        encoding="utf-8",
    )
    command = [find_program("pgbouncer", "/usr/sbin"), "--quiet", "pgbouncer.ini"]
    with listening(command, port, cwd=folder, user=cluster.user):
        yield port


@pytest.fixture(scope="session")
def postgres():
    """Each pytest-xdist worker has a cluster of its own, so a test may restart it."""
    with running_cluster() as cluster:
        yield cluster


@pytest.fixture
def postgres_url(postgres):
    return postgres.new_database()


@pytest.fixture(params=["sqlite", "postgresql"])
def either_database(request):
    """A value for `--database` that runs the test twice: None (SQLite), then a fresh URL."""
    return request.getfixturevalue("postgres_url") if request.param == "postgresql" else None
