"""The participant's page as one reply, with its styles and scripts inside.

On a slow link it is the round trips that take the time. `static/participant/loader.js` runs the
scripts.
"""

import gzip
import posixpath
import re
from base64 import b64encode
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from flask import Response, render_template, request
from jinja2.utils import htmlsafe_json_dumps

_IMPORT = re.compile(r'(?m)^(?:(?:import|export)\b[^";]*\bfrom |import )"(\.[^"]+)"')
# Indentation, and comments that have their lines to themselves.
_FOR_READERS = re.compile(r"(?m)^[ \t]*(?://.*|/\*(?:[^*]|\*(?!/))*\*/)?\n|^[ \t]+")


class OnePage:
    def __init__(self, static: Path) -> None:
        folder = static / "participant"
        scripts = {
            path.relative_to(folder).as_posix(): _bare(path)
            for path in sorted(folder.rglob("*.js"))
        }
        loader = scripts.pop("loader.js")
        first = _with_imports("main.js", scripts)
        sheets = [static / "base.css", *sorted(folder.glob("styles/*.css"))]
        styles = "".join(map(_with_drawings, sheets))
        self._parts = {
            "styles": styles,
            "loader": loader,
            "first": htmlsafe_json_dumps({p: code for p, code in scripts.items() if p in first}),
            "later": htmlsafe_json_dumps({p: c for p, c in scripts.items() if p not in first}),
        }
        self._policy = (
            f"default-src 'none'; script-src {_hash(loader)} blob:; style-src {_hash(styles)}; "
            "img-src 'self' blob: data:; media-src 'self' blob:; connect-src 'self'; "
            "base-uri 'none'; form-action 'none'"
        )
        self._rendered = lru_cache(maxsize=16)(self._render)

    def response(self, page: dict[str, Any]) -> Response:
        plain, zipped = self._rendered(msgspec.json.encode(page))
        response = Response(plain, mimetype="text/html")
        if request.accept_encodings["gzip"]:
            response.data, response.content_encoding = zipped, "gzip"
        response.headers["Content-Security-Policy"] = self._policy
        response.headers["Cache-Control"] = "no-store"
        # The link can hold a recruiter's id, which other sites must not learn.
        response.headers["Referrer-Policy"] = "no-referrer"
        return response

    def _render(self, page: bytes) -> tuple[bytes, bytes]:
        html = render_template("participant.html", page=msgspec.json.decode(page), **self._parts)
        return html.encode(), gzip.compress(html.encode(), 6)


def _bare(path: Path) -> str:
    return _FOR_READERS.sub("", path.read_text(encoding="utf-8"))


def _with_drawings(sheet: Path) -> str:
    def inlined(found: re.Match[str]) -> str:
        drawing = b64encode((sheet.parent / found[1]).read_bytes()).decode()
        return f'url("data:image/svg+xml;base64,{drawing}")'

    return re.sub(r'url\("([^":]+\.svg)"\)', inlined, _bare(sheet))


def _with_imports(path: str, scripts: dict[str, str]) -> set[str]:
    imported = (posixpath.join(path, "..", each) for each in _IMPORT.findall(scripts[path]))
    return {path}.union(*(_with_imports(posixpath.normpath(each), scripts) for each in imported))


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
