"""Finding participants, and acting on one."""

import lxml.html

from blick.monitoring import roster
from tests.dashboard.desk import Desk, finisher, rows, starter, text
from tests.support.servers import Visitor

MARKUP = '<img src=x onerror="alert(1)">'


def found(desk, **query):
    return [row[0] for row in rows(desk.page("/participants", **query))]


def test_search_filters_and_pages(desk, either_database, monkeypatch):
    admin = desk("children", url=either_database)
    site = admin.site
    starter(site, params={"PROLIFIC_PID": "Quiet_One"})
    site.wait(11)
    finisher(site, params={"PROLIFIC_PID": "quietXone"}, minutes=5, ask=False)
    finisher(site, minutes=5, ask=True)
    finisher(site, minutes=5, ask=False)
    starter(site)
    admin.act("/preview")
    dropped, careful, careless, excluded, active, preview = (p.code for p in site.people())
    admin.act(f"/participants/{excluded}/exclude", reason="The parent answered")

    for query, expected in (
        ({}, [active, excluded, careless, careful, dropped]),
        ({"status": "active"}, [active]),
        ({"status": "finished"}, [careless, careful]),
        ({"status": "dropped"}, [dropped]),
        ({"status": "excluded"}, [excluded]),
        ({"status": "preview"}, [preview]),
        ({"flag": "any"}, [careless]),
        ({"flag": "other_domain"}, [careless]),
        ({"flag": "left_tab"}, []),
        ({"text": " QUIET "}, [careful, dropped]),
        ({"text": "quiet_"}, [dropped]),
        ({"text": "quiet", "status": "finished"}, [careful]),
        ({"text": active[2:]}, [active]),
        ({"text": active}, [active]),
        ({"text": "Quiet_One"}, [dropped]),
        ({"text": "parent"}, [excluded]),
        ({"text": "%' OR 1=1 --"}, []),
        ({"before": "9" * 30, "status": "active"}, [active]),
    ):
        assert found(admin, **query) == expected, query
    assert admin.get(f"{admin.home}/participants", text="\0").status_code == 400
    assert admin.get(f"{admin.home}/participants/p0").status_code == 404
    assert admin.get("/studies/other").status_code == 404

    monkeypatch.setattr(roster, "PAGE_SIZE", 2)
    pages, links = [], [f"{admin.home}/participants"]
    while links:
        page = admin.page(links[0].partition(admin.home)[2])
        pages.append([row[0] for row in rows(page)])
        links = page.xpath("//a[.='Older']/@href")
    assert pages == [[active, excluded], [careless, careful], [dropped]]


def test_the_pictures_are_the_ones_that_were_chosen(desk):
    admin = desk("online")
    visitor = finisher(admin.site, rate=7)
    urls = visitor.enrol()[1]["pictures"]
    page = admin.page(f"/participants/{admin.site.people()[0].code}")
    trials = [step for step in visitor.steps if step["kind"] == "choose"]
    for step, trial in zip(trials, page.xpath("//section[h2='Choices']/div"), strict=True):
        examples, chosen = (set(part.xpath(".//img/@src")) for part in trial)
        assert examples == {urls[key].removeprefix("..") for key in step["examples"]}
        assert chosen == {urls[key].removeprefix("..") for key in step["objects"][:3]}
    (rated,) = page.xpath("//details[.//img]")
    assert text(rated).startswith("Rated 7")
    assert len(rated.find_class("pictures")) == 60


def test_exclusion_needs_a_reason_can_be_undone_and_is_logged(desk, either_database):
    admin = desk("online", url=either_database)
    finisher(admin.site, params={"PROLIFIC_PID": MARKUP}, questionnaire={"comments": MARKUP})
    code = admin.site.people()[0].code
    person = f"/participants/{code}"
    for reason in (" ", "x" * 501):
        admin.act(f"{person}/exclude", reason=reason)
        assert "Give a reason" in text(admin.page(person))
    assert admin.site.people()[0].status == "finished"

    for reason in (MARKUP, MARKUP, "a second reason"):
        admin.act(f"{person}/exclude", reason=reason)
        assert ("first reason stands" in text(admin.page(person))) == (reason != MARKUP)
    assert admin.site.people()[0].exclusion_reason == MARKUP
    for page in (admin.page(person), admin.page("/participants", text=MARKUP), admin.page("/log")):
        assert MARKUP in text(page)
        assert not page.xpath("//*[@onerror]")
    for _ in range(2):
        admin.act(f"{person}/include")
    assert admin.site.people()[0].status == "finished"
    assert [entry[1:] for entry in rows(admin.page("/log"))] == [
        ["admin", f"undid the exclusion of {code}"],
        ["admin", f"excluded {code} {MARKUP}"],
    ]


def test_a_resume_link_carries_on_the_run_and_a_reload_issues_no_other(desk):
    admin = desk("children")
    first = starter(admin.site, 5)
    person = f"/participants/{admin.site.people()[0].code}"
    pages = [admin.post(f"{admin.home}{person}/resume-link").text for _ in range(2)]
    (link,) = {lxml.html.fromstring(p).get_element_by_id("resume-link").value for p in pages}
    address, token = link.split("#token=")
    assert address == "http://localhost/s/children"
    _, run = Visitor(admin.site, "children", token=token).enrol(consent=False)
    assert (run["steps"], run["saved"]) == (first.steps, [0, 1, 2, 3, 4])
    later = admin.get(admin.home + person).text
    assert later.count("issued a resume link") == 1
    assert token not in later

    starter(admin.site)
    other = f"{admin.home}/participants/{admin.site.people()[1].code}/resume-link"
    assert token not in admin.post(other).text
    colleague = Desk(admin.site)
    colleague.log_in()
    assert token not in colleague.post(f"{admin.home}{person}/resume-link").text


def test_a_study_that_is_not_served_says_so_and_lets_its_people_finish(desk):
    earlier = desk("children")
    starter(earlier.site, 5)
    admin, person = desk("sentences"), f"/participants/{earlier.site.people()[0].code}"
    admin.home = earlier.home
    for path in ("", person, "/projector"):
        page = admin.page(path)
        assert "This study is not served" in text(page)
        assert not page.xpath("//*[@id='link']")
    assert admin.page(person).xpath("//form[contains(@action, 'resume-link')]")
    page = lxml.html.fromstring(admin.post(f"{admin.home}{person}/resume-link").text)
    _, token = page.get_element_by_id("resume-link").value.split("#token=")
    assert admin.site.get("/s/children").status_code == 200
    assert Visitor(admin.site, "children", token=token).finish()["completion"]


def test_deletion_and_withdrawal_leave_only_a_code_in_the_log(desk, either_database):
    admin = desk("online", url=either_database)
    site, private = admin.site, ["private-comment", "private-id", "private-reason"]
    visitors = [
        finisher(site, params={"PROLIFIC_PID": id_}, questionnaire={"comments": private[0]})
        for id_ in ("private-id-1", "private-id-2")
    ]
    deleted, withdrawn = (person.code for person in site.people())
    for code in (deleted, withdrawn):
        admin.act(f"/participants/{code}/exclude", reason="private-reason")

    def on_disk():
        stored = b"".join(path.read_bytes() for path in site.location.data.glob("*"))
        return [each for each in private if each.encode() in stored]

    assert on_disk() == ([] if either_database else private)
    admin.act(f"/participants/{deleted}/delete")
    assert len(site.people()) == 2
    for _ in range(2):
        admin.act(f"/participants/{deleted}/delete", sure="yes")
        notice = admin.page("/participants").find_class("notice")[-1]
        assert (deleted in text(notice), notice.get("role")) == (True, "status")
    visitors[1].withdraw()

    assert site.people() == on_disk() == []
    assert visitors[0].send()[0] == 410
    assert [what for _, _, what in rows(admin.page("/log"))] == [
        f"deleted {deleted}",
        f"excluded {withdrawn}",
        f"excluded {deleted}",
    ]
