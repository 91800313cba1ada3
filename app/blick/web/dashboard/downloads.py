"""Asking for the report and the exports, and fetching them."""

from datetime import UTC, datetime
from pathlib import PurePath
from urllib.parse import quote

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from blick.monitoring.jobs import KINDS, Order, place_order, read_file, read_jobs
from blick.monitoring.runner import JobRunner
from blick.web.dashboard.context import acting_on, looking_at, services

# The report's own script runs in an origin of its own, from which the dashboard is out of reach.
REPORT_POLICY = (
    "sandbox allow-scripts; default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
    "script-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
MEDIA_TYPES = {
    ".html": "text/html",
    ".zip": "application/zip",
    ".csv": "text/csv",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

blueprint = Blueprint("downloads", __name__, url_prefix="/studies/<name>/downloads")


@blueprint.get("")
def index(name: str) -> ResponseReturnValue:
    with looking_at(name) as (connection, subject):
        jobs = read_jobs(connection, name, subject.now_ms)
    return render_template("downloads.html", subject=subject, jobs=jobs, kinds=KINDS)


@blueprint.post("/<kind>")
def prepare(name: str, kind: str) -> ResponseReturnValue:
    if kind not in KINDS:
        abort(404)
    with looking_at(name) as (connection, subject):
        last = read_jobs(connection, name, subject.now_ms, kind=kind).get(kind)
    # A report is built again with the options that it had.
    start(last.order if last else Order(name, kind))
    if kind == "report":
        return redirect(url_for("report.page", name=name), 303)
    return redirect(url_for(".index", name=name, _anchor=kind), 303)


def start(order: Order) -> None:
    database, location = services().store.database, services().config.location
    with acting_on(order.study) as experimenter:
        if job := place_order(database, order):
            JobRunner(database, location, order, job).start()
            experimenter.note(f"asked for the {KINDS[order.kind].title}")


@blueprint.get("/<kind>/<file>")
def fetch(name: str, kind: str, file: str) -> Response:
    with looking_at(name) as (connection, subject):
        job = read_jobs(connection, name, subject.now_ms, kind=kind).get(kind)
    if job is None or file not in job.sizes:
        abort(
            404, "This file is not ready, or was deleted with someone's answers. Prepare it anew."
        )
    parts = read_file(services().store.database, job, file)
    response = Response(parts, mimetype=MEDIA_TYPES[PurePath(file).suffix])
    response.content_length = job.sizes[file]
    if response.mimetype == "text/html":
        response.headers["Content-Security-Policy"] = REPORT_POLICY
    else:
        day = datetime.fromtimestamp(job.started_ms / 1000, UTC).date()
        saved_as = quote(f"{name}-{'SIMULATED-' * subject.simulated}{day}-{file}")
        response.headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{saved_as}"
        if request.method == "GET":
            with acting_on(name) as experimenter:
                experimenter.note(f"downloaded the {KINDS[kind].title}")
    return response
