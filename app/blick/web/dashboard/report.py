"""The report's page, with its options."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from blick.monitoring.jobs import Order, read_jobs
from blick.monitoring.report_options import FLAG_RULES, ReportOptions, read_offer
from blick.web.dashboard.context import looking_at, services
from blick.web.dashboard.downloads import start
from blick_analysis.formats.errors import InputError

blueprint = Blueprint("report", __name__, url_prefix="/studies/<name>/report")


@blueprint.get("")
def page(name: str) -> ResponseReturnValue:
    return _page(name)


@blueprint.post("")
def build(name: str) -> ResponseReturnValue:
    form = request.form
    rules = map(str.strip, form.get("rules", "").splitlines())
    options = ReportOptions(
        by=list(dict.fromkeys(form.getlist("by"))),
        exclude=list(dict.fromkeys([*form.getlist("exclude"), *filter(None, rules)])),
        ratings=form.get("ratings") or None,
        individual="individual" in form,
    )
    with looking_at(name) as (connection, subject):
        offer = read_offer(connection, services().store.catalogue, subject.study)
    try:
        offer.check(options)
    except InputError as error:
        flash(str(error), "problem")
        return _page(name, typed=options), 400
    start(Order(name, "report", options))
    return redirect(url_for(".page", name=name), 303)


def _page(name: str, typed: ReportOptions | None = None) -> str:
    with looking_at(name) as (connection, subject):
        job = read_jobs(connection, name, subject.now_ms, kind="report").get("report")
        offer = read_offer(connection, services().store.catalogue, subject.study)
    return render_template(
        "report.html",
        subject=subject,
        job=job,
        offer=offer,
        options=typed or (job.order.options if job else ReportOptions()),
        flag_rules=FLAG_RULES,
    )
