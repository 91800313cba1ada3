"""The app in the test's own process, on a migrated database, with a clock that the test moves."""

import asyncio
import csv
import re
import secrets
import threading
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from werkzeug.test import Client
from werkzeug.wrappers import Request, Response

from blick.export.formats import export_study
from blick.participation.publishing import register
from blick.participation.records import read_participants
from blick.participation.runs import Store
from blick.participation.status_changes import add_token
from blick.storage.database import Database
from blick.storage.file_guard import clear_stamp
from blick.storage.location import Location
from blick.storage.schema import opened
from blick.storage.tables import participants, studies
from blick.study.folders import BUILT_INS, copy_study, find_study
from blick.study.loading import load_study
from blick.web.app import create_app
from blick.web.config import ServerConfig
from blick.web.gateway import Gateway

built_in_study = cache(load_study)


@cache
def event_loop():
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


async def through(gateway, request):
    """The gateway's response to a request."""
    scope = {"type": "http", "http_version": "1.1", "client": (request.remote_addr, 1)}
    scope |= {"method": request.method, "path": request.path, "query_string": request.query_string}
    scope["headers"] = [(k.lower().encode(), v.encode("latin-1")) for k, v in request.headers]
    sent = []

    async def receive():
        return {"type": "http.request", "body": request.get_data(), "more_body": False}

    async def send(message):
        sent.append(message)

    await gateway(scope, receive, send)
    headers = [(name.decode(), value.decode()) for name, value in sent[0]["headers"]]
    return Response(b"".join(each["body"] for each in sent[1:]), sent[0]["status"], headers)


@cache
def migrated_file():
    """What the migrations make of an empty SQLite file. They take longer than most tests."""
    with TemporaryDirectory() as folder:
        with opened(Location(Path(folder)), create=True) as database:
            file = database.file
        clear_stamp(file)
        return file.read_bytes()


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def set_key(folder, key, value):
    """Sets the first key of this name in study.toml to a TOML value."""
    path = folder / "study.toml"
    line = re.search(rf"(?m)^{key} = (\[\n(.*\n)*?\]|.*)", path.read_text(encoding="utf-8"))
    edit(path, "\n" + line[0], f"\n{key} = {value}")


class Site:
    def __init__(self, folder, sources, url=None, **config):
        self.folder, self.now_ms = folder, 1_800_000_000_000
        self.location = Location(folder / "data", url)
        self.database = Database(self.location, clock=lambda: self.now_ms)
        if (file := self.database.file) and not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(migrated_file())
        with opened(self.location, create=True):
            self.store = Store(self.database)
        self.names = tuple(self.register(source) for source in sources)
        self.serve(*self.names, **config)

    def serve(self, *names, **config):
        """As after a restart with these studies on the command line."""
        self.app = create_app(ServerConfig(self.location, names, **config), self.store)
        self._gateway = Gateway(self.app, self.store)
        self.client = Client(self._application)

    def _application(self, environ, start_response):
        """Participants' calls pass the gateway. Pages skip it, so that their faults are raised."""
        if not environ["PATH_INFO"].startswith("/api/"):
            return self.app(environ, start_response)
        call = through(self._gateway, Request(environ))
        response = asyncio.run_coroutine_threadsafe(call, event_loop()).result()
        return response(environ, start_response)

    def register(self, source):
        loaded = (built_in_study if source in BUILT_INS else load_study)(str(source))
        register(self.database, loaded.study, loaded.assets)
        return loaded.study.name

    def get(self, path, **options):
        return self.client.get(path, environ_base={"REMOTE_ADDR": "127.0.0.1"}, **options)

    def post(self, path, body, token):
        reply = self.client.post(
            path,
            json=body,
            headers={"Authorization": f"Bearer {token}"},
            environ_base={"REMOTE_ADDR": "127.0.0.1"},
        )
        return reply.status_code, reply.json

    def wait(self, minutes):
        self.now_ms += round(minutes * 60_000)

    def set(self, **columns):
        with self.database.write() as connection:
            connection.execute(studies.update().values(**columns))

    def act(self, action, *arguments):
        with self.database.write() as connection:
            return action(self.store, connection, *arguments)

    def resume_token(self, person):
        token = secrets.token_hex(16)
        with self.database.write() as connection:
            add_token(connection, person.id, token)
        return token

    def people(self):
        with self.database.read() as connection:
            return read_participants(connection, participants.select().order_by("id"))

    def export(self, name="export", form="csv", study=None, **options):
        export_study(self.database, study, self.folder / name, form, **options)
        return self.folder / name


@pytest.fixture
def site(tmp_path):
    sites = []

    def start(*sources, **options):
        sites.append(Site(tmp_path, sources or ["classic"], **options))
        return sites[-1]

    yield start
    for each in sites:
        each.database.close()


@pytest.fixture
def own_study(tmp_path):
    """Makes a lab's copy of a built-in study, with some keys of study.toml set."""

    def make(source="classic", folder="ours", **keys):
        copy_study(find_study(source), tmp_path / folder)
        for key, value in keys.items():
            set_key(tmp_path / folder, key, value)
        return tmp_path / folder

    return make
