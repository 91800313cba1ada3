"""The list of a study's participants, each one's answers, and what can be done about one."""

from functools import partial

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from blick.monitoring.actions import MAX_REASON_LENGTH, read_log
from blick.monitoring.balance import varying_factors
from blick.monitoring.census import status_of
from blick.monitoring.roster import STATUSES, Search, find_people
from blick.participation.flags import flags_of
from blick.participation.records import Participant, read_participant, read_record
from blick.schedule.steps.view import Entry
from blick.study.cells import cells
from blick.web.dashboard import links, login
from blick.web.dashboard.context import acting_on, looking_at, page_cursor, services
from blick_analysis.formats.taxonomy import LEVELS

GONE = "There is no such participant. They may have withdrawn or been deleted."

blueprint = Blueprint("people", __name__, url_prefix="/studies/<name>/participants")


@blueprint.get("")
def roster(name: str) -> ResponseReturnValue:
    asked = {key: request.args.get(key, "").strip() for key in ("text", "status", "flag")}
    search = Search(**asked, before=page_cursor())
    with looking_at(name) as (connection, subject):
        people, older = find_people(connection, subject.study, search, subject.now_ms)
    return render_template(
        "roster.html",
        subject=subject,
        people=people,
        search=search,
        asked={key: value for key, value in asked.items() if value},
        older=older,
        statuses=STATUSES,
        status=partial(status_of, study=subject.study, now_ms=subject.now_ms),
        factors=varying_factors(cells(subject.study)),
    )


@blueprint.get("/<code>")
def person(name: str, code: str) -> ResponseReturnValue:
    return _person_page(name, code)


@blueprint.post("/<code>/exclude")
def exclude(name: str, code: str) -> ResponseReturnValue:
    with acting_on(name) as experimenter:
        experimenter.exclude(_still_here(name, code), request.form.get("reason", ""))
        flash(f"Excluded {code}.")
    return redirect(url_for(".person", name=name, code=code), 303)


@blueprint.post("/<code>/include")
def include(name: str, code: str) -> ResponseReturnValue:
    with acting_on(name) as experimenter:
        experimenter.include(_still_here(name, code))
        flash(f"{code} is no longer excluded.")
    return redirect(url_for(".person", name=name, code=code), 303)


@blueprint.post("/<code>/resume-link")
def resume_link(name: str, code: str) -> ResponseReturnValue:
    with acting_on(name) as experimenter:
        # The same for the whole login, so that a reload or a second click issues no other.
        token = login.secret_for(f"resume {code}")
        experimenter.issue_resume_token(_still_here(name, code), token)
        return _person_page(name, code, links.study_url(name, token))
    return redirect(url_for(".person", name=name, code=code), 303)


@blueprint.post("/<code>/delete")
def delete(name: str, code: str) -> ResponseReturnValue:
    if request.form.get("sure") != "yes":
        flash("Nothing was deleted. Tick the box to confirm.", "problem")
        return redirect(url_for(".person", name=name, code=code), 303)
    with acting_on(name) as experimenter:
        experimenter.delete(_still_here(name, code))
        flash(f"Deleted {code} for good. Files that you downloaded earlier still hold them.")
    return redirect(url_for(".roster", name=name), 303)


def _person_page(name: str, code: str, resume_link: str | None = None) -> str:
    with looking_at(name) as (connection, subject):
        found = read_participant(connection, study=name, code=code) or abort(404, GONE)
        study = services().store.catalogue.version(connection, name, found.version).study
        record = read_record(connection, found)
        entries = read_log(connection, code=code)
    return render_template(
        "person.html",
        subject=subject,
        person=found,
        status=status_of(found, subject.study, subject.now_ms),
        flags=flags_of(record, study),
        answers=record.view(study),
        pictures=study.pictures,
        shows_matches=_shows_matches,
        entries=entries,
        resume_link=resume_link,
        local=links.only_this_computer(),
        max_reason=MAX_REASON_LENGTH,
    )


def _shows_matches(entries: list[Entry]) -> bool:
    groups = (group for entry in entries for group in entry.answered)
    return any(mark in LEVELS for group in groups for _, mark in group.objects)


def _still_here(name: str, code: str) -> Participant:
    """A second click, or a page that has stood open, may be about someone who has gone."""
    with services().store.database.read() as connection:
        found = read_participant(connection, study=name, code=code)
    if found is None:
        flash(f"{code[:20]} has been deleted, or has withdrawn. Nothing of them is stored here.")
        abort(redirect(url_for(".roster", name=name), 303))
    return found
