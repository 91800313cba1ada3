"""The participant's page, the pictures and recordings, and the health check."""

import gzip
from functools import lru_cache
from importlib.resources import files
from pathlib import Path, PurePath
from urllib.parse import quote

import sqlalchemy as sa
from flask import Blueprint, Response, abort, redirect, request
from werkzeug.wrappers import Response as Redirect

from blick.participation.catalogue import read_asset
from blick.participation.refusals import RefusalError
from blick.participation.runs import Store
from blick.storage.database import FAILURES
from blick.storage.tables import studies
from blick.web.api import database_failed, landing, refused
from blick.web.config import ServerConfig
from blick.web.drafts import read_draft
from blick.web.one_page import OnePage

STATIC = Path(str(files("blick_static")))
TEMPLATES = Path(str(files("blick_templates")))
# Stated, since Windows takes these from its registry, where .js can be plain text.
MEDIA_TYPES = {
    **{".svg": "image/svg+xml", ".webp": "image/webp", ".mp3": "audio/mpeg"},
    **{".m4a": "audio/mp4", ".ogg": "audio/ogg", ".wav": "audio/wav"},
    **{".js": "text/javascript", ".css": "text/css"},
}
ASSET_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"
UNHEALTHY_SECONDS = 60
COME_BACK = "The study is not available just now. This page will try again by itself."


def pages_blueprint(store: Store, config: ServerConfig) -> Blueprint:
    pages = Blueprint("pages", __name__)
    one_page = OnePage(STATIC)

    @lru_cache(maxsize=256)
    def asset_data(name: str) -> tuple[bytes, bytes | None]:
        with store.database.read() as connection:
            data = read_asset(connection, name)
        if data is None:
            abort(404)
        return data, gzip.compress(data) if name.endswith(".svg") else None

    @pages.get("/s/<name>")
    def study_page(name: str) -> Response:
        try:
            return one_page.response(landing(store, config, name))
        except RefusalError:
            abort(404, "There is no study of this name here. Please check the link.")
        except FAILURES as error:
            database_failed(error)
            return Response(COME_BACK, 503, {"Refresh": "5"}, mimetype="text/plain")

    @pages.get("/preview/<key>")
    def draft_page(key: str) -> Response:
        page = read_draft(store, key) if key.isalnum() else None
        return one_page.response(page or abort(404, "This preview has lapsed. Start another."))

    @pages.get("/s/<name>/")
    def study_page_with_slash(name: str) -> Redirect:
        query = request.query_string.decode("latin-1")
        return redirect(f"../{quote(name)}" + (f"?{query}" if query else ""))

    @pages.get("/assets/<name>")
    def asset(name: str) -> Response:
        suffix = PurePath(name).suffix
        if suffix not in MEDIA_TYPES or not name.removesuffix(suffix).isalnum():
            abort(404)
        data, zipped = asset_data(name)
        response = Response(data, content_type=MEDIA_TYPES[suffix])
        if zipped and request.accept_encodings["gzip"]:
            response.data, response.content_encoding = zipped, "gzip"
        response.headers["Vary"] = "Accept-Encoding"
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        response.headers["Content-Security-Policy"] = ASSET_POLICY
        return response

    @pages.get("/health")
    def health() -> Response | dict[str, str]:
        with store.database.read() as connection:
            connection.execute(sa.select(studies.c.name).limit(1))
        # A full disk can still be read.
        if store.database.failed_to_write(UNHEALTHY_SECONDS):
            return refused(RefusalError("unavailable"))
        return {"status": "ok"}

    return pages
