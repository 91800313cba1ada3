"""The editor's page, and the calls by which it reads, changes and checks a draft."""

from pathlib import PurePath
from typing import Any

import sqlalchemy as sa
from flask import Response, abort, make_response, render_template, request
from flask.typing import ResponseReturnValue

from blick.editing import helpers
from blick.editing.actions import files_of
from blick.editing.checking import check, load
from blick.editing.contents import read_content, store_contents, sweep
from blick.editing.drafts import draft_row, find_draft, is_editable
from blick.editing.intake import uploaded
from blick.editing.pasting import read_pasted
from blick.editing.viewing import DraftOrVersion, declarations, read_state
from blick.participation.assets import delete_lapsed_assets
from blick.participation.catalogue import study_row
from blick.study.folders import MAX_TEXT_BYTES
from blick.study.media import MAX_FILE_BYTES
from blick.study.stand_ins import served_form
from blick.web.dashboard.context import read_subject, services
from blick.web.dashboard.links import site_path
from blick.web.dashboard.uploads import accepts
from blick.web.drafts import preview_page, store_preview
from blick.web.editor.common import author, database, editor_blueprint, json_reply, number, source
from blick.web.pages import ASSET_POLICY, MEDIA_TYPES

blueprint = editor_blueprint("editor")

MEDIA_ENDINGS = (".svg", ".webp", ".mp3", ".m4a", ".wav")


@blueprint.get("/studies/<name>/")
def page(name: str) -> ResponseReturnValue:
    with database().snapshot() as connection:
        row, draft = study_row(connection, name), find_draft(connection, name)
        if not (row or draft):
            abort(404, "There is no study of this name.")
        subject = row and read_subject(connection, name)
        version = None if is_editable(connection, name) else row.version
    sweep(database())
    delete_lapsed_assets(database())
    key = None if version else draft.key
    return render_template(
        "editor/page.html",
        name=name,
        subject=subject,
        version=version,
        key=key,
        most_bytes=MAX_FILE_BYTES,
    )


@blueprint.get("/declarations")
def declared() -> Response:
    return json_reply(declarations())


@blueprint.get("/studies/<name>/state")
def state(name: str) -> Response:
    """No content, if the draft is still at the revision that the page has."""
    wanted, since = source(name), number("since", -1)
    if wanted.number:
        files_of(database(), wanted)
    else:
        with database().read() as connection:
            revision = draft_row(connection, name, key=request.args.get("key")).revision
        if revision == since:
            return Response(status=204)
    return json_reply(helpers.reading(database(), read_state, wanted, since, []))


@blueprint.post("/studies/<name>/changes")
@accepts(2 * MAX_TEXT_BYTES)
def changes(name: str) -> Response:
    with database().read() as connection:
        draft_row(connection, name, key=request.args.get("key"))
    conflicts = author().change(name, request.get_data())
    since = number("since", -1)
    return json_reply(
        helpers.reading(database(), read_state, DraftOrVersion(name), since, conflicts)
    )


@blueprint.get("/studies/<name>/checks")
def checks(name: str) -> Response:
    return json_reply(helpers.reading(database(), check, source(name)))


@blueprint.post("/studies/<name>/preview")
def preview(name: str) -> ResponseReturnValue:
    slot, phase = max(0, number("slot")), request.args.get("phase")
    run, files = helpers.reading(database(), _preview, source(name), slot, phase)
    return {"location": site_path(store_preview(services().store, run, files))}


def _preview(
    connection: sa.Connection, of: DraftOrVersion, slot: int, phase: str | None
) -> tuple[dict[str, Any], dict[str, bytes]]:
    loaded, _ = load(connection, of)
    return preview_page(loaded.study, slot, phase), loaded.assets


@blueprint.post("/rows")
@accepts(MAX_TEXT_BYTES)
def rows() -> Response:
    file, known, shown = (
        request.args.get("file", ""),
        *map(request.args.getlist, ("known", "shown")),
    )
    return json_reply(helpers.unpacking(read_pasted, request.get_data(), file, known, shown))


@blueprint.post("/files")
@accepts(MAX_FILE_BYTES)
def upload() -> ResponseReturnValue:
    """Stores a picture or recording, which a change can then put into a draft."""
    name, is_recording = request.args.get("name", ""), "recording" in request.args
    content = helpers.unpacking(uploaded, name, request.get_data(), is_recording)
    store_contents(database(), {name: content})
    return {"content": content.entry.sha256}


@blueprint.get("/files/<name>")
def file(name: str) -> Response:
    """By its SHA-256, with the ending that it has for participants."""
    content, ending = PurePath(name).stem, PurePath(name).suffix
    with database().read() as connection:
        data = read_content(connection, content) if ending in MEDIA_ENDINGS else None
    if data is None:
        abort(404, "There is no such file.")
    response = make_response(served_form(data) or data)
    response.content_type = MEDIA_TYPES[ending]
    response.headers["Cache-Control"] = "private, max-age=31536000, immutable"
    response.headers["Content-Security-Policy"] = ASSET_POLICY
    return response
