"""The dashboard's Flask app, and what holds for all its pages."""

from datetime import timedelta
from hashlib import sha256

import sqlalchemy as sa
from flask import Flask, Response, abort, request
from flask.sessions import SecureCookieSessionInterface
from flask_wtf.csrf import CSRFError, CSRFProtect
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from blick.accounts.logins import secret_key
from blick.participation.flags import FLAGS
from blick.participation.refusals import RefusalError
from blick.participation.runs import Store
from blick.web.api import database_failed
from blick.web.config import ServerConfig
from blick.web.dashboard import context, links, login, uploads, wording
from blick.web.dashboard.heatmap import heatmap
from blick.web.dashboard.sections import BLUEPRINTS
from blick.web.pages import TEMPLATES
from blick_analysis.formats.taxonomy import MATCHES

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "media-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
MAX_FORM_BYTES = 100_000


class _Cookies(SecureCookieSessionInterface):
    """Follows each request, since a proxy decides the scheme and the path prefix."""

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure

    def get_cookie_path(self, app: Flask) -> str:
        return request.script_root


def create_dashboard(config: ServerConfig, store: Store) -> Flask:
    app = Flask(__name__, static_folder=None, template_folder=TEMPLATES / "dashboard")
    key = secret_key(store.database)
    app.config.update(
        SECRET_KEY=key,
        MAX_CONTENT_LENGTH=MAX_FORM_BYTES,
        # Browsers share cookies between ports, so each database has a name of its own.
        SESSION_COOKIE_NAME=f"blick-{sha256(key.encode()).hexdigest()[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        # The cookie outlives its login, to show that this browser is known.
        PERMANENT_SESSION_LIFETIME=timedelta(days=365),
        SESSION_REFRESH_EACH_REQUEST=False,
        # A page may stay open for as long as its study runs.
        WTF_CSRF_TIME_LIMIT=None,
        # The token is the defence. The referrer's check fails where a proxy drops the port.
        WTF_CSRF_SSL_STRICT=False,
    )
    app.session_interface = _Cookies()
    app.extensions["blick"] = context.Services(config, store)
    # In this order, so that no visitor's upload is ever parsed.
    for check in (login.require_login, uploads.allow_view_its_size, _refuse_null_characters):
        app.before_request(check)
    CSRFProtect(app)
    for blueprint in BLUEPRINTS:
        app.register_blueprint(blueprint)
    app.after_request(_add_headers)
    _explain_errors(app)
    app.jinja_env.undefined = StrictUndefined
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters |= wording.FILTERS
    app.jinja_env.globals |= {
        "site_path": links.site_path,
        "FLAGS": FLAGS,
        "MATCHES": MATCHES,
        "demo": config.demo,
        "heatmap": heatmap,
    }
    return app


def _refuse_null_characters() -> None:
    """PostgreSQL can neither store them nor look for them."""
    if any("\0" in text for text in (request.path, *request.args.values(), *request.form.values())):
        abort(400, "The request holds a null character.")


def _add_headers(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _explain_errors(app: Flask) -> None:
    def page(status: int, title: str, text: str | None) -> tuple[str, int]:
        # Rendered without Flask's context, which would ask the database who is logged in.
        template = app.jinja_env.get_template("error.html")
        return template.render(title=title, text=text), status

    def unavailable(error: Exception) -> tuple[str, int]:
        database_failed(error)
        return page(503, "The database is not available", "Nothing was changed. Try again shortly.")

    app.register_error_handler(sa.exc.DBAPIError, unavailable)
    app.register_error_handler(sa.exc.TimeoutError, unavailable)
    app.register_error_handler(
        HTTPException, lambda error: page(error.code, error.name, error.description)
    )
    app.register_error_handler(
        RequestEntityTooLarge, lambda _: page(413, "Too large", uploads.too_large())
    )
    app.register_error_handler(RefusalError, lambda error: page(error.status, "Gone", str(error)))
    stale = "Nothing was changed. Go back, reload the page and try again. It needs cookies."
    app.register_error_handler(CSRFError, lambda _: page(400, "The form has expired", stale))
