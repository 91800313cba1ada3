"""The editor's calls, as its page makes them."""

import io
import json
import zipfile
from functools import reduce

from PIL import Image

from blick.editing.documents import ROWS

PLACE = b"52 Secret Street"


def call(desk, path, body=b"", **query):
    headers, desk.headers = desk.headers, desk.headers | {"X-CSRFToken": desk.token}
    reply = desk.open("POST", f"/editor/{path}", query_string=query, data=body)
    desk.headers = headers
    return reply


def accepted(reply):
    assert reply.status_code == 200, reply.text
    return reply.json


def refusal(reply):
    assert reply.status_code == 422, reply.text
    return reply.json["error"]


def photograph(colour, size=(800, 600)):
    """As from a camera: large, grainy, and saying where it was taken."""
    grain = Image.effect_noise((size[0] // 8, size[1] // 8), 24).resize(size).convert("RGB")
    picture = Image.blend(Image.new("RGB", size, colour), grain, 0.25)
    exif, out = Image.Exif(), io.BytesIO()
    exif[0x010E] = PLACE.decode()
    picture.save(out, "JPEG", quality=95, exif=exif)
    return out.getvalue()


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def zip_of(files, root="", method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for path, data in files.items():
            archive.writestr(root + path if isinstance(path, str) else path, data)
    return out.getvalue()


class Draft:
    """One open page. It knows the draft as it was at its last call."""

    def __init__(self, desk, name):
        self.desk, self.name = desk, name

    @classmethod
    def begun(cls, desk, name, start, body=b"", **query):
        accepted(call(desk, "", body, name=name, **{"from": start}, **query))
        return cls(desk, name).look()

    def get(self, action, **query):
        return self.desk.get(f"/editor/studies/{self.name}/{action}", **query)

    def post(self, action, body=b"", **query):
        return call(self.desk, f"studies/{self.name}/{action}", body, **query)

    def look(self, **query):
        self.state = accepted(self.get("state", **query))
        return self

    def __getitem__(self, path):
        tree = self.state["files"] | self.state["documents"]
        return reduce(lambda tree, key: (tree or {}).get(key), path, tree)

    def rows(self, *table):
        return self[*table, ROWS]

    def send(self, *changes):
        """The places of the changes that are in conflict."""
        self.state = accepted(self.post("changes", json.dumps(changes)))
        return self.state["conflicts"]

    def set(self, *path, to, **placing):
        return self.send({"path": path, "was": self[path], "now": to, **placing})

    def upload(self, name, data, **query):
        return accepted(call(self.desk, "files", data, name=name, **query))["content"]

    def checks(self):
        return accepted(self.get("checks"))

    def review(self):
        return accepted(self.get("review"))

    def publish(self):
        accepted(self.post("publish", revision=self.review()["revision"]))
        return self

    def download(self, into, **query):
        reply = self.get("folder.zip", **query)
        assert reply.status_code == 200, reply.text
        zipfile.ZipFile(io.BytesIO(reply.data)).extractall(into)
        return into / self.name
