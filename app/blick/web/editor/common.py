"""What the editor's views share."""

from flask import Blueprint, Response, request

from blick.editing.actions import Author
from blick.editing.drafts import NoDraftError
from blick.editing.helpers import BusyError, OverworkedError
from blick.editing.viewing import DraftOrVersion
from blick.monitoring.actions import Experimenter
from blick.storage.database import Database
from blick.web.dashboard.context import MAX_ID, account, services
from blick.web.pages import TEMPLATES
from blick_analysis.formats.errors import InputError

STATUSES = {NoDraftError: 410, InputError: 422, BusyError: 503, OverworkedError: 504}


def editor_blueprint(name: str) -> Blueprint:
    """Its refusals are JSON, which the page's script shows."""
    blueprint = Blueprint(name, __name__, template_folder=TEMPLATES, url_prefix="/editor")
    for kind, status in STATUSES.items():
        blueprint.register_error_handler(kind, lambda e, status=status: ({"error": str(e)}, status))
    return blueprint


def database() -> Database:
    return services().store.database


def author() -> Author:
    return Author(database(), account())


def experimenter(name: str) -> Experimenter:
    return Experimenter(services().store, account(), name)


def number(parameter: str, default: int = 0) -> int:
    return max(-1, min(request.args.get(parameter, default, type=int), MAX_ID))


def source(name: str) -> DraftOrVersion:
    """The draft, unless the request names a version."""
    return DraftOrVersion(name, number("version") or None)


def json_reply(encoded: bytes) -> Response:
    return Response(encoded, content_type="application/json")
