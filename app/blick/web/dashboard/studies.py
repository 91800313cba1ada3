"""The list of studies, a study's overview and controls, and its log."""

from math import comb

import sqlalchemy as sa
from flask import Blueprint, Response, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from blick.editing.drafts import list_drafts
from blick.monitoring import findings
from blick.monitoring.actions import LOG_PAGE_SIZE, read_log
from blick.monitoring.balance import read_balance, varying_factors
from blick.monitoring.census import take_census
from blick.monitoring.coverage import MAP_OBJECTS, rated_objects, read_coverage
from blick.monitoring.jobs import read_jobs
from blick.participation.catalogue import list_versions
from blick.participation.enrolment import start_preview
from blick.storage.tables import studies
from blick.study.cells import cells
from blick.study.definition import Study
from blick.web.dashboard import links
from blick.web.dashboard.context import (
    MAX_ID,
    acting_on,
    looking_at,
    page_cursor,
    read_subject,
    services,
)

blueprint = Blueprint("studies", __name__)


@blueprint.get("/")
def home() -> ResponseReturnValue:
    with services().store.database.read() as connection:
        names, drafts = _names(connection), {draft.name for draft in list_drafts(connection)}
    is_all = len(names) == 1 and drafts <= set(names)
    return redirect(url_for(".overview", name=names[0]) if is_all else url_for(".index"))


@blueprint.get("/studies")
def index() -> ResponseReturnValue:
    with services().store.database.snapshot() as connection:
        subjects = [read_subject(connection, name) for name in _names(connection)]
        subjects.sort(key=lambda subject: (not subject.served, subject.archived))
        rows = [(each, take_census(connection, each.study, each.now_ms)) for each in subjects]
    return render_template("studies.html", rows=rows)


@blueprint.get("/studies/<name>")
def overview(name: str) -> ResponseReturnValue:
    phases = services().phases
    with looking_at(name) as (connection, subject):
        study, now_ms = subject.study, subject.now_ms
        census = take_census(connection, study, now_ms)
        dropouts = phases.dropouts(connection, subject.version, census)
        balance = read_balance(connection, study, census, subject.target, now_ms)
        report = read_jobs(connection, name, now_ms, kind="report").get("report")
        edited = len(list_versions(connection, name)) > 1
        rated = len(rated_objects(study))
        coverage = read_coverage(connection, study) if 0 < rated <= MAP_OBJECTS else None
    return render_template(
        "overview.html",
        subject=subject,
        census=census,
        dropouts=dropouts,
        balance=balance,
        report=report,
        generalization=findings.generalization(census.tally),
        plotted=findings.has_plots(study),
        pooled=[*findings.pooled(study), *["the study's versions"] * edited],
        coverage=coverage,
        pairs=comb(rated, 2),
        phases=phases.of(subject.version),
        conditions=_condition_names(study),
        **_link(study),
    )


@blueprint.get("/studies/<name>/pairs")
def pairs(name: str) -> ResponseReturnValue:
    """For a study with too many objects to have them on its overview."""
    with looking_at(name) as (connection, subject):
        if not rated_objects(subject.study):
            abort(404, "Nobody rates pairs in this study.")
        coverage = read_coverage(connection, subject.study)
    return render_template("pairs.html", subject=subject, coverage=coverage)


@blueprint.post("/studies/<name>/state")
def set_state(name: str) -> ResponseReturnValue:
    with acting_on(name) as experimenter:
        experimenter.set_state(request.form.get("state", ""))
    return redirect(url_for(".overview", name=name), 303)


@blueprint.post("/studies/<name>/target")
def set_target(name: str) -> ResponseReturnValue:
    # Whatever is no number becomes 0, which is refused.
    target = request.form.get("target", 0, type=int) if request.form.get("target") else None
    with acting_on(name) as experimenter:
        experimenter.set_target(target)
        flash(f"The target is now {target:,}." if target else "There is now no target.")
    return redirect(url_for(".overview", name=name), 303)


@blueprint.post("/studies/<name>/preview")
def preview(name: str) -> ResponseReturnValue:
    slot = request.form.get("slot", 0, type=int)
    if not 0 <= slot <= MAX_ID:
        abort(400, "There is no such slot.")
    with acting_on(name):
        token = start_preview(services().store, name, slot, request.form.get("phase"))
        return redirect(f"{links.site_path(f's/{name}')}#token={token}", 303)
    return redirect(url_for(".overview", name=name), 303)


@blueprint.get("/studies/<name>/qr.svg")
def qr_code(name: str) -> Response:
    with looking_at(name):
        return Response(links.qr_code(links.study_url(name)), content_type="image/svg+xml")


@blueprint.get("/studies/<name>/projector")
def projector(name: str) -> ResponseReturnValue:
    with looking_at(name) as (connection, subject):
        census = take_census(connection, subject.study, subject.now_ms)
    return render_template("projector.html", subject=subject, census=census, **_link(subject.study))


@blueprint.get("/studies/<name>/log")
def log(name: str) -> ResponseReturnValue:
    with looking_at(name) as (connection, subject):
        entries = read_log(connection, page_cursor(), study=name)
    older = entries[-1].id if len(entries) == LOG_PAGE_SIZE else None
    return render_template("log.html", subject=subject, entries=entries, older=older)


def _names(connection: sa.Connection) -> list[str]:
    return sorted(connection.scalars(sa.select(studies.c.name)))


def _link(study: Study) -> dict[str, object]:
    return {
        "link": links.recruiting_url(study),
        "local": links.only_this_computer(),
        "network_sites": services().config.network_sites,
    }


def _condition_names(study: Study) -> list[str]:
    """Of the first slots, which meet each condition once."""
    conditions = cells(study)
    factors = varying_factors(conditions)
    return [", ".join(f"{name}: {levels[name]}" for name in factors) for levels in conditions]
