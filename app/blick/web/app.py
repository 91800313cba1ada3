"""The WSGI application."""

import mimetypes
import re
from collections.abc import Iterable
from functools import lru_cache
from ipaddress import ip_address, ip_network
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import sqlalchemy as sa
from flask import Flask, redirect
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.middleware.proxy_fix import ProxyFix

from blick.participation.runs import Store
from blick.storage.database import Database
from blick.web.api import MAX_BODY_BYTES, api_blueprint, database_failed
from blick.web.config import DASHBOARD, ServerConfig
from blick.web.dashboard.app import create_dashboard
from blick.web.pages import MEDIA_TYPES, STATIC, TEMPLATES, pages_blueprint


def create_app(config: ServerConfig, store: Store | None = None) -> Flask:
    """The app over a database that is migrated and holds the studies."""
    store = store or Store(Database(config.location))
    for suffix, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app = Flask(
        __name__, static_folder=STATIC, static_url_path="/static", template_folder=TEMPLATES
    )
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY_BYTES
    app.register_blueprint(api_blueprint(store, config))
    app.register_blueprint(pages_blueprint(store, config))
    app.register_error_handler(sa.exc.DBAPIError, database_failed)
    app.register_error_handler(sa.exc.TimeoutError, database_failed)
    app.add_url_rule("/", "home", lambda: redirect(f".{DASHBOARD}/"))
    dashboard = _with_tidy_prefix(create_dashboard(config, store))
    both = DispatcherMiddleware(app.wsgi_app, {DASHBOARD: dashboard})
    app.wsgi_app = _behind_proxies(both, config.proxies)  # type: ignore[method-assign, assignment]
    return app


def _with_tidy_prefix(app: WSGIApplication) -> WSGIApplication:
    """A proxy's prefix may end in a slash, which would double in every link and cookie path."""

    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ["SCRIPT_NAME"] = re.sub("/+", "/", environ["SCRIPT_NAME"])
        return app(environ, start_response)

    return application


def _behind_proxies(app: WSGIApplication, proxies: tuple[str, ...]) -> WSGIApplication:
    """Take the address, scheme, host and path prefix from a trusted proxy, and from no one else."""
    forwarded = ProxyFix(app, x_for=1, x_proto=1, x_host=1, x_prefix=1)
    networks = [ip_network(proxy, strict=False) for proxy in proxies]

    @lru_cache(maxsize=64)
    def trusted(peer: str) -> bool:
        return any(ip_address(peer) in network for network in networks)

    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        chosen = forwarded if trusted(environ["REMOTE_ADDR"]) else app
        return chosen(environ, start_response)

    return application
