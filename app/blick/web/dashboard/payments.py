"""Checking Prolific's submissions: whom to approve, and who returned or timed out."""

from collections.abc import Iterator

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from blick.monitoring.submissions import Reconciliation, read_submissions, review
from blick.participation.records import Participant, read_participant
from blick.web.dashboard.context import Subject, acting_on, looking_at, services
from blick.web.dashboard.uploads import accepts
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.wording import count

MAX_EXPORT_BYTES = 5_000_000

blueprint = Blueprint("payments", __name__, url_prefix="/studies/<name>/payments")


@blueprint.get("")
def page(name: str) -> ResponseReturnValue:
    with looking_at(name) as (_, subject):
        return _page(subject)


@blueprint.post("")
@accepts(MAX_EXPORT_BYTES)
def check(name: str) -> ResponseReturnValue:
    """Changes nothing, so it is safe to repeat."""
    with acting_on(name):
        if not (file := request.files.get("submissions")):
            raise InputError("Choose the file that you exported from Prolific.")
        submissions = read_submissions(file.read(), (file.filename or "")[:100])
        with looking_at(name) as (connection, subject):
            found = review(connection, name, submissions)
        return _page(subject, found)
    return redirect(url_for(".page", name=name), 303)


@blueprint.post("/confirm")
@accepts(MAX_EXPORT_BYTES)
def confirm(name: str) -> ResponseReturnValue:
    with acting_on(name) as experimenter:
        if request.form.getlist("delete") and request.form.get("sure") != "yes":
            raise InputError("Nothing was changed. Tick the box to confirm.")
        deleted = experimenter.delete_returned(_ticked(name, "delete"))
        freed = experimenter.free_slots(_ticked(name, "free"))
        outcome = f"Deleted {count(deleted, 'participant')} and freed {count(freed, 'other slot')}."
        if deleted:
            outcome += " Files that you downloaded earlier still hold the deleted answers."
        flash(outcome if deleted or freed else "Nobody was left to delete or free.")
    return redirect(url_for(".page", name=name), 303)


def _page(subject: Subject, found: Reconciliation | None = None) -> str:
    return render_template(
        "payments.html", subject=subject, review=found, most_bytes=MAX_EXPORT_BYTES
    )


def _ticked(name: str, field: str) -> Iterator[Participant]:
    """Those who are still here."""
    for code in request.form.getlist(field):
        with services().store.database.read() as connection:
            person = read_participant(connection, study=name, code=code)
        if person:
            yield person
