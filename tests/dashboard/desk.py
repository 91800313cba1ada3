"""An experimenter's browser without the browser: it keeps cookies, reads pages and sends forms."""

import time
from contextlib import closing

import lxml.html
from werkzeug.test import Client

from blick.monitoring.demonstration import SimulatedVisitors
from tests.support.servers import Visitor

PASSWORD = "a password for tests"


def text(element):
    return " ".join(element.text_content().split())


def rows(element):
    return [[text(cell) for cell in row if text(cell)] for row in element.xpath(".//tr[td]")]


def finisher(site, study=None, params=None, minutes=0, **values):
    visitor = Visitor(site, study or site.names[0], params)
    assert visitor.enrol()[0] == 200
    site.wait(minutes)
    visitor.finish(**values)
    return visitor


def starter(site, steps=0, params=None):
    visitor = Visitor(site, site.names[0], params)
    assert visitor.enrol()[0] == 200
    visitor.answer(visitor.steps[:steps])
    return visitor


def simulate(site, study, *shares):
    with closing(SimulatedVisitors(site.location, study, site.now_ms)) as simulated:
        for share in shares:
            simulated.take_part(share)


class Desk:
    def __init__(self, site, address="127.0.0.1", headers=None):
        self.site, self.headers = site, headers or {}
        self.client, self.environ = Client(site.client.application), {"REMOTE_ADDR": address}
        self.home = "/".join(["/studies", *site.names[:1]])
        self.token = None

    def open(self, method, path, **options):
        return self.client.open(
            f"/dashboard{path}",
            method=method,
            environ_base=self.environ,
            headers=self.headers,
            **options,
        )

    def get(self, path, **query):
        return self.open("GET", path, query_string=query or None)

    def post(self, path, /, **fields):
        return self.open("POST", path, data={"csrf_token": self.token} | fields)

    def page(self, path="", **query):
        """A page of the first study."""
        reply = self.get(self.home + path, **query)
        assert reply.status_code == 200, reply.text
        return lxml.html.fromstring(reply.text)

    def act(self, path, /, **fields):
        assert self.post(self.home + path, **fields).status_code == 303

    def take_token(self, path="/login"):
        page = lxml.html.fromstring(self.get(path).text)
        self.token = page.xpath("//input[@name='csrf_token']/@value")[0]

    def log_in(self, name="admin", password=PASSWORD, path="/login"):
        self.take_token()
        reply = self.post(path, name=name, password=password)
        if reply.status_code == 303:
            self.take_token("/studies")
        return reply

    @property
    def logged_in(self):
        return self.get("/studies").status_code == 200

    def job(self, kind):
        """The job's part of the downloads page, once it has stopped running."""
        deadline = time.monotonic() + 240
        while time.monotonic() < deadline:
            part = self.page("/downloads").get_element_by_id(f"{kind}-job")
            if not part.xpath(".//progress"):
                return part
            time.sleep(0.25)
        raise TimeoutError(text(part))

    def download(self, kind):
        self.act(f"/downloads/{kind}")
        part = self.job(kind)
        assert part.xpath(".//a"), text(part)
        return self.get(part.xpath(".//a/@href")[-1].removeprefix("/dashboard"))
