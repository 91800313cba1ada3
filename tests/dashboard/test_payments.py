"""Paying people: Prolific's export of submissions, and the payment list."""

import io

import lxml.html

from blick.web.dashboard.payments import MAX_EXPORT_BYTES
from tests.dashboard.desk import finisher, rows, starter, text
from tests.support.sites import read_csv

HEADER = "Submission id,Participant id,Status,Started at,Age\n"


def link(name):
    return {"PROLIFIC_PID": name, "SESSION_ID": f"s-{name}"}


def export(**statuses):
    return HEADER + "".join(f"s-{name},{name},{each},,31\n" for name, each in statuses.items())


def upload(admin, content, encoding="utf-8"):
    file = (io.BytesIO(content.encode(encoding)), "prolific.csv")
    reply = admin.post(f"{admin.home}/payments", submissions=file)
    return lxml.html.fromstring(reply.text) if reply.status_code == 200 else admin.page("/payments")


def offered(page, field):
    return {text(box.getparent()): box.value for box in page.xpath(f"//input[@name='{field}']")}


def test_the_export_says_whom_to_approve_delete_and_free(desk, either_database):
    admin = desk("children", url=either_database)
    site = admin.site
    for name in ("done", "excluded", "paid", "regretted", "late"):
        finisher(site, params=link(name))
    for name in ("left", "stalled", "early", "unlisted"):
        starter(site, 2, link(name))
    code = {person.recruiter_id: person.code for person in site.people()}
    admin.act(f"/participants/{code['excluded']}/exclude", reason="pilot")
    waiting = dict.fromkeys(("done", "excluded", "early", "stranger"), "AWAITING REVIEW")
    returned = dict.fromkeys(("regretted", "left", "declined"), "RETURNED")
    content = export(**waiting, **returned, paid="APPROVED", late="TIMED-OUT", stalled="TIMED-OUT")

    page = upload(admin, content)
    assert page.get_element_by_id("to-approve").value == "done,excluded"
    assert list(offered(page, "delete")) == ["regretted", "left"]
    assert list(offered(page, "free")) == ["stalled"]
    assert [row[0] for row in rows(page)] == ["early", "stranger", "late"]
    assert "It lacks 1 person" in text(page)
    assert len(site.people()) == 9

    ticked = {field: list(offered(page, field).values()) for field in ("delete", "free")}
    admin.act("/payments/confirm", **ticked)
    assert len(site.people()) == 9
    for outcome in ("Deleted 2 participants", "Nobody was left"):
        admin.act("/payments/confirm", **ticked, sure="yes")
        assert outcome in text(admin.page("/payments"))
    assert {p.recruiter_id for p in site.people()} == code.keys() - {"regretted", "left"}
    overview = admin.page()
    assert "2 withdrawn" in text(overview)
    assert "2 held" in text(overview.get_element_by_id("balance"))
    assert [what for _, _, what in rows(admin.page("/log"))[:-1]] == [
        f"freed the slot of {code['stalled']}",
        f"deleted the returned submission of {code['left']}",
        f"deleted the returned submission of {code['regretted']}",
    ]
    assert offered(upload(admin, content), "delete") == {}


def test_returning_another_study_deletes_nobody_from_this_one(desk):
    admin = desk("children")
    finisher(admin.site, params=link("known"))
    finisher(admin.site, params={"PROLIFIC_PID": "plain"})
    both = export(known="AWAITING REVIEW", plain="APPROVED") + "x,known,RETURNED\ny,plain,RETURNED"
    page = upload(admin, both)
    assert offered(page, "delete") == {}
    assert page.get_element_by_id("to-approve").value == "known"
    assert len(rows(page)) == 3
    assert "Nobody in this file has data here" in text(upload(admin, export(other="RETURNED")))

    elsewhere = desk("sentences")
    elsewhere.act("/payments/confirm", delete=admin.site.people()[0].code, sure="yes")
    assert len(admin.site.people()) == 2


def test_an_export_is_read_as_people_save_it_or_refused_with_the_cause(desk):
    admin = desk("children")
    finisher(admin.site, params=link("abc"))
    clean = export(abc="AWAITING REVIEW")
    for content, encoding in (
        (clean.replace(",", ";"), "utf-8-sig"),
        (clean.replace(",", "\t").upper(), "utf-16"),
        (clean + clean, "utf-8"),
    ):
        assert upload(admin, content, encoding).get_element_by_id("to-approve").value == "abc"
    for content, cause in (
        ("participant,status\nabc,finished", "lacks submission_id, participant_id"),
        (HEADER, "no submissions"),
        (export(abc="LOST"), "line 2: 'LOST' is not one of Prolific's statuses"),
        (HEADER + "s,,RETURNED", "line 2: the participant id is empty"),
    ):
        assert cause in text(upload(admin, content))
    admin.act("/payments")
    assert "Choose the file" in text(admin.page("/payments"))
    assert "10,000 submissions" in text(
        upload(admin, export(**{f"p{n}": "ACTIVE" for n in range(10_000)}))
    )
    huge = admin.post(
        f"{admin.home}/payments", submissions=(io.BytesIO(bytes(MAX_EXPORT_BYTES)), "x")
    )
    assert (huge.status_code, "at most 5.0 MB" in huge.text) == (413, True)


def test_the_payment_list_has_the_flags_of_unfinished_people(desk):
    site = desk("children").site
    careless = starter(site, params=link("careless"))
    careless.answer(careless.steps[:-1], ask=True)
    (paid,) = read_csv(site.export("payments.csv", "payments"))
    (exported,) = read_csv(site.export() / "participants.csv")
    assert paid["status"] == "unfinished"
    assert "other_domain" in paid["flags"]
    assert paid["flags"] == exported["flags"]
