"""Publishing, versions and their downloads, the archive, and deleting a draft."""

from dataclasses import asdict
from io import BytesIO

from flask import Response, flash, request, send_file, url_for
from flask.typing import ResponseReturnValue

from blick.editing import helpers, releases
from blick.editing.actions import files_of
from blick.editing.drafts import is_editable
from blick.editing.zips import zipped
from blick.participation.catalogue import list_versions, study_row
from blick.participation.publishing import Publication
from blick.web.dashboard import links, wording
from blick.web.dashboard.context import services
from blick.web.editor.common import author, database, editor_blueprint, experimenter, number, source

blueprint = editor_blueprint("releases")


@blueprint.get("/studies/<name>/review")
def review(name: str) -> ResponseReturnValue:
    with database().snapshot() as connection:
        row, editable = study_row(connection, name), is_editable(connection, name)
        versions = list_versions(connection, name)
    reply = {
        "current": row and row.version,
        "archived": bool(row and row.archived),
        "link": links.study_url(name),
        "versions": [
            {"number": each.number, "design": each.design, "made": wording.utc(each.created_ms)}
            for each in reversed(versions)
        ],
    }
    if editable:
        found = releases.review(services().store, name)
        reply |= asdict(found)
        reply["consequences"] = found.publication.consequences if found.publication else []
    return reply


@blueprint.post("/studies/<name>/publish")
def publish(name: str) -> ResponseReturnValue:
    return _announce(releases.publish(experimenter(name), number("revision")), "published")


@blueprint.post("/studies/<name>/restore")
def restore(name: str) -> ResponseReturnValue:
    return _announce(releases.restore(experimenter(name), number("version")), "restored")


def _announce(publication: Publication, done: str) -> ResponseReturnValue:
    flash(" ".join([f"Version {publication.number} is {done}.", *publication.consequences]))
    return {"location": url_for("studies.overview", name=publication.name)}


@blueprint.post("/studies/<name>/discard")
def discard(name: str) -> ResponseReturnValue:
    releases.discard_changes(experimenter(name), number("revision"))
    return {}


@blueprint.post("/studies/<name>/archive")
def archive(name: str) -> ResponseReturnValue:
    archived = "undo" not in request.args
    releases.set_archived(experimenter(name), archived)
    flash(f"{name} is {'archived' if archived else 'out of the archive'}.")
    return {"location": url_for("studies.overview", name=name)}


@blueprint.post("/studies/<name>/delete")
def delete(name: str) -> ResponseReturnValue:
    author().delete(name)
    flash(f"The draft {name} is deleted.")
    return {"location": url_for("studies.index")}


@blueprint.get("/studies/<name>/folder.zip")
def download(name: str) -> Response:
    wanted = source(name)
    files_of(database(), wanted)
    data = helpers.reading(database(), zipped, wanted)
    # A system that unpacks it makes the folder inside, which has the study's name.
    which = f"version-{wanted.number}" if wanted.number else "draft"
    return send_file(BytesIO(data), as_attachment=True, download_name=f"{name}-{which}.zip")
