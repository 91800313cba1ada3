"""Exports and reports, made by real subprocesses."""

import csv
import io
import os
import threading
import time
from zipfile import ZipFile

import psutil
import sqlalchemy as sa
from openpyxl import load_workbook

from blick.monitoring import runner
from blick.monitoring.jobs import SILENT_SECONDS, Order, place_order
from blick.storage.dashboard_tables import job_parts
from tests.dashboard.desk import finisher, rows, starter, text


def codes_in(reply):
    table = ZipFile(io.BytesIO(reply.data)).read("participants.csv").decode()
    return [row["participant"] for row in csv.DictReader(io.StringIO(table))]


def stored_parts(site):
    with site.database.read() as connection:
        return connection.scalar(sa.select(sa.func.count()).select_from(job_parts))


def test_every_format_downloads(desk, own_study, temporary):
    folder = own_study("children")
    admin = desk(folder.rename(folder.with_name("wörter")))
    finisher(admin.site, params={"PROLIFIC_PID": "private-id"})
    admin.act("/preview")
    code = admin.site.people()[0].code

    psych_ds = ZipFile(io.BytesIO(admin.download("psych-ds").data))
    assert "dataset_description.json" in psych_ds.namelist()
    assert not any(b"private-id" in psych_ds.read(name) for name in psych_ds.namelist())
    sheet = load_workbook(io.BytesIO(admin.download("excel").data))["participants"]
    assert [cell.value for cell in sheet["A"]] == ["participant", code]
    payments = admin.download("payments")
    assert payments.text.splitlines()[1].startswith(f"private-id,{code},finished")
    assert payments.headers["Content-Disposition"] == (
        "attachment; filename*=UTF-8''w%C3%B6rter-2027-01-15-payments.csv"
    )
    assert [entry[1:] for entry in rows(admin.page("/log"))[:2]] == [
        ["admin", "downloaded the payment list"],
        ["admin", "asked for the payment list"],
    ]
    assert list(temporary.iterdir()) == []
    assert admin.post(f"{admin.home}/downloads/pdf").status_code == 404
    assert admin.get(f"{admin.home}/downloads/payments/data.zip").status_code == 404


def test_any_server_has_the_file_until_someone_in_it_withdraws(desk, either_database, monkeypatch):
    monkeypatch.setattr(runner, "PART_BYTES", 20_000)
    one, other = desk("children", url=either_database), desk("children", url=either_database)
    site, path = one.site, f"{one.home}/downloads/dataset/data.zip"
    leaving = finisher(site)
    made = one.download("dataset")
    assert stored_parts(site) > 1
    assert other.get(path).data == made.data
    assert codes_in(made) == [site.people()[0].code]

    starter(site).withdraw()
    assert other.get(path).status_code == 200
    assert "Out of date" in text(other.job("dataset"))

    leaving.withdraw()
    assert stored_parts(site) == 0
    assert other.get(path).status_code == 404
    assert "Someone withdrew" in text(other.job("dataset"))


def test_a_kept_file_is_current_until_anything_in_it_would_differ(
    desk, either_database, monkeypatch
):
    monkeypatch.setattr(runner.JobRunner, "_export", lambda *given: given[-1].write_text("data"))
    admin = desk("children", url=either_database)
    site = admin.site
    slow, excluded, _ = starter(site), starter(site), finisher(site)
    _, excluded_page, finished_page = (f"/participants/{p.code}" for p in site.people())

    def outdates(change):
        admin.download("dataset")
        assert "Out of date" not in text(admin.job("dataset"))
        change()
        return "Out of date" in text(admin.job("dataset"))

    assert outdates(lambda: starter(site))
    assert outdates(lambda: slow.answer(slow.steps[:1]))
    assert outdates(slow.finish)
    assert outdates(lambda: finisher(site))
    assert outdates(lambda: starter(site).withdraw())
    assert outdates(lambda: admin.act(f"{excluded_page}/exclude", reason="pilot"))
    assert outdates(lambda: excluded.answer(excluded.steps[:1]))
    assert outdates(lambda: admin.act(f"{excluded_page}/include"))
    assert not outdates(lambda: admin.act(f"{finished_page}/include"))
    assert not outdates(lambda: admin.act("/preview"))
    assert not outdates(lambda: admin.act("/state", state="paused"))


def test_a_withdrawal_while_it_is_being_made_starts_it_again(desk, monkeypatch):
    admin = desk("children")
    leaving, keep = [finisher(admin.site)], runner.JobRunner._keep
    finisher(admin.site)

    def keep_after_a_withdrawal(*arguments):
        while leaving:
            leaving.pop().withdraw()
        keep(*arguments)

    monkeypatch.setattr(runner.JobRunner, "_keep", keep_after_a_withdrawal)
    admin.act("/downloads/dataset")
    for thread in threading.enumerate():
        if thread.name.startswith("job-"):
            thread.join()
    reply = admin.get(f"{admin.home}/downloads/dataset/data.zip")
    assert codes_in(reply) == [person.code for person in admin.site.people()]
    assert len(codes_in(reply)) == 1


def test_a_job_runs_once_at_low_priority_and_explains_its_failure(desk, postgres_url, temporary):
    admin = desk("sentences", url=postgres_url)
    admin.act("/downloads/report")
    admin.act("/downloads/report")
    assert len(rows(admin.page("/log"))) == 1

    def exporting():
        running = (p for p in psutil.Process().children() if p.status() != psutil.STATUS_ZOMBIE)
        return [p for p in running if "export" in p.cmdline() and p.nice() > os.nice(0)]

    deadline = time.monotonic() + 60
    while not (found := exporting()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    assert "postgresql" not in " ".join(found[0].cmdline())
    assert "step 1 of 2" in text(admin.page("/downloads"))

    outcome = text(admin.job("report"))
    assert "That did not work" in outcome
    assert "ratings" in outcome
    assert "Traceback" not in outcome
    assert str(temporary) not in outcome
    assert list(temporary.iterdir()) == []


def test_a_killed_servers_job_fails_and_can_be_asked_for_again(desk):
    admin = desk("children")
    place_order(admin.site.database, Order("children", "dataset"))
    assert "Waiting" in text(admin.page("/downloads"))
    admin.site.wait((SILENT_SECONDS + 1) / 60)
    assert "The server stopped" in text(admin.job("dataset"))
    assert place_order(admin.site.database, Order("children", "dataset"))
