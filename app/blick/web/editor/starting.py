"""Making a study: from a built-in one, a copy or a zip."""

import re
import shutil
from functools import cache
from typing import Any

import sqlalchemy as sa
from flask import flash, render_template, request, url_for
from flask.typing import ResponseReturnValue

from blick.editing import helpers
from blick.editing.beginnings import Beginning, from_built_in, from_zip
from blick.editing.drafts import free_name, is_editable, list_drafts
from blick.editing.intake import MAX_FILES
from blick.editing.viewing import DraftOrVersion
from blick.storage.scratch import scratch_folder
from blick.storage.tables import studies
from blick.study.folders import BUILT_INS, SETTINGS_FILE, built_in
from blick.web.config import MAX_UPLOAD_BYTES
from blick.web.dashboard.uploads import accepts
from blick.web.editor.common import author, database, editor_blueprint
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.wording import count, listing

blueprint = editor_blueprint("starting")


@blueprint.get("/")
def choices() -> ResponseReturnValue:
    with database().read() as connection:
        published = connection.execute(sa.select(studies.c.name, studies.c.version)).all()
        drafts = [draft.name for draft in list_drafts(connection)]
    copies = {f"{name}/": f"{name}, the draft" for name in drafts}
    copies |= {f"{name}/{number}": f"{name}, version {number}" for name, number in published}
    if (asked := request.args.get("copy", "")).count("/") == 1:
        copies.setdefault(asked, asked.replace("/", ", version "))
    return render_template(
        "editor/start.html",
        built_ins=_built_ins(),
        copies=dict(sorted(copies.items())),
        asked=asked,
        most_bytes=MAX_UPLOAD_BYTES,
        most_files=MAX_FILES,
    )


@blueprint.post("/")
@accepts(MAX_UPLOAD_BYTES)
def begin() -> ResponseReturnValue:
    """A zip is the request's body."""
    typed, start = request.args.get("name", ""), request.args.get("from", "")
    with database().read() as connection:
        free_name(connection, typed)
    if start in BUILT_INS:
        beginning = helpers.unpacking(from_built_in, start)
        name = author().begin(typed, beginning, f"the built-in study {start}")
    elif start == "zip":
        beginning = _unpacked()
        name = author().begin(typed, beginning, "an uploaded zip")
        if left_out := beginning.left_out:
            flash(f"{count(len(left_out), 'file')} left out. {listing(left_out, 4)}.", "problem")
    elif start == "copy":
        study, _, number = request.args.get("copy", "").partition("/")
        name = author().copy(
            typed, DraftOrVersion(study, int(number[:9]) if number.isdecimal() else None)
        )
    else:
        raise InputError("Choose what to start from.")
    return {"location": url_for("editor.page", name=name)}


def _unpacked() -> Beginning:
    with scratch_folder() as folder:
        with (folder / "study.zip").open("wb") as file:
            shutil.copyfileobj(request.stream, file)
        return helpers.unpacking(from_zip, folder / "study.zip")


@cache
def _built_ins() -> dict[str, str]:
    """Each one's settings begin with a sentence that says what it is."""
    settings = {name: built_in(name).read(SETTINGS_FILE).decode() for name in BUILT_INS}
    return {name: _first_sentence(text) for name, text in settings.items()}


def _first_sentence(comments: str) -> str:
    return re.split(r"(?<=\.)\s", comments.replace("# ", ""), maxsplit=1)[0]


@blueprint.app_template_global()
def unpublished_drafts() -> list[Any]:
    """Each with whether its name is still its own."""
    with database().read() as connection:
        published = set(connection.scalars(sa.select(studies.c.name)))
        drafts = [(d, is_editable(connection, d.name)) for d in list_drafts(connection)]
    return [
        (draft, editable)
        for draft, editable in drafts
        if not editable or draft.name not in published
    ]
