"""Consent, recruiters' ids, links from the dashboard, withdrawing and shared devices."""

import pytest

from blick.participation.enrolment import start_preview
from blick.participation.status_changes import issue_resume_token
from blick.storage.tables import tokens
from tests.browser.link import dropped
from tests.browser.participant import Participant, hurry
from tests.support.browsers import axe_violations
from tests.support.servers import Visitor
from tests.support.sites import edit

# The links are read, never followed.
RETURN = "https://app.prolific.com/submissions/complete?cc="


@pytest.fixture
def prolific(link, short_study):
    study = short_study(service='"prolific"', pairs_each="2")
    for outcome in ("finished", "declined", "full"):
        section = f"[recruitment.{outcome}]\n"
        edit(study / "study.toml", f'{section}code = ""', f'{section}code = "{outcome.upper()}1"')
    return link(study)


def claim(person):
    return person.text(".code"), person.run("return document.querySelector('.claim a').href")


def test_nothing_is_stored_or_sent_without_consent(browser, prolific):
    person = Participant(browser, prolific.url + "?PROLIFIC_PID=a")
    person.screen("consent")
    person.act("decline")
    person.screen("declined")

    assert claim(person) == ("DECLINED1", RETURN + "DECLINED1")
    assert axe_violations(browser) == []
    assert {request.method for request in prolific.requests} == {"GET"}
    assert (person.stored(), browser.get_cookies(), prolific.site.people()) == ([], [], [])


def test_finishing_gives_the_code_now_and_on_return(browser, prolific):
    person = Participant(browser, prolific.url + "?PROLIFIC_PID=a")
    person.screen("consent")
    person.act("agree", times=2)
    assert person.screen().step == 0
    person.answer_until("finished")
    assert claim(person) == ("FINISHED1", RETURN + "FINISHED1")
    assert axe_violations(browser) == []

    browser.refresh()
    assert "FINISHED1" in person.screen("finished").text
    assert len(prolific.site.people()) == 1
    assert Participant(browser, prolific.url + "?PROLIFIC_PID=b").screen().name == "consent"


def test_newcomers_are_turned_away_and_those_who_began_carry_on(browser, prolific):
    early = prolific.url + "?PROLIFIC_PID=early"
    Participant(browser, early).agree().screen("page")
    late = Participant(browser, prolific.url + "?PROLIFIC_PID=late")
    prolific.site.set(target=1)
    late.agree().screen("full")
    assert claim(late) == ("FULL1", RETURN + "FULL1")

    for state in ("paused", "closed"):
        prolific.site.set(state=state)
        browser.refresh()
        assert late.screen().name == state
    assert Participant(browser, early).screen().name == "page"


def test_a_second_arrival_is_told_what_to_do_and_a_resume_link_works(browser, prolific):
    elsewhere = Visitor(prolific.site, "ours", {"PROLIFIC_PID": "a"})
    elsewhere.enrol()
    elsewhere.answer(elsewhere.steps[:3])
    person = Participant(browser, prolific.url + "?PROLIFIC_PID=a").agree()
    assert "ask the researchers for a link" in person.screen("duplicate").text

    with prolific.site.database.write() as connection:
        token = issue_resume_token(connection, prolific.site.people()[0].id)
    resumed = Participant(browser, f"{prolific.url}#token={token}")
    assert resumed.screen().step == 3
    assert "FINISHED1" in resumed.answer_until("finished").text
    assert len(prolific.site.people()) == 1


def test_faulty_links_say_so(browser, prolific):
    person = Participant(browser, prolific.url + "?PROLIFIC_PID={{%PROLIFIC_PID%}}").agree()
    assert person.screen().name == "no_id"
    for number, token in enumerate(["0" * 32, "cut-short"]):
        person = Participant(browser, f"{prolific.url}?try={number}#token={token}")
        assert person.screen().name == "bad_link"
    assert prolific.site.people() == []


def test_a_preview_is_marked_and_leaves_the_devices_own_run_alone(browser, link, short_study):
    way = link(short_study())
    person = Participant(browser, way.url).agree()
    person.answer_until("choose")
    assert person.text("#preview") == ""

    browser.get(f"{way.url}#token={start_preview(way.site.store, 'ours', phase='ratings')}")
    way.wait_until(lambda: len(set(way.tokens())) == 2)
    assert "How similar" in person.screen().text
    assert "Preview" in person.text("#preview")
    assert axe_violations(browser) == []
    person.answer()
    assert Participant(browser, way.url).screen().name == "choose"


def test_withdrawing_in_an_outage_is_carried_out_later(browser, link, short_study):
    way = link(short_study())
    hurry(browser)
    person = Participant(browser, way.url).agree()
    person.answer_until("choose")
    person.wait_until_sent()
    way.spoil("/api/", dropped)
    person.answer()
    person.screen()
    person.through_dialog("withdraw")
    person.screen("withdrawing")
    assert person.stored("answer") == []

    browser.refresh()
    person.screen("withdrawing")
    assert len(way.site.people()) == 1
    way.mend()
    person.screen("withdrawn")
    assert way.site.people() == []
    browser.refresh()
    assert person.screen().name == "withdrawn"


def test_a_browser_drops_its_queue_once_the_participant_is_gone(browser, link, short_study):
    way = link(short_study())
    person = Participant(browser, way.url).agree()
    person.screen("page")
    Visitor(way.site, token=person.token()).withdraw()
    person.answer()
    person.screen("withdrawn")
    assert person.stored("answer") == []


def test_answers_to_a_run_that_the_server_lacks_join_no_other(browser, link, short_study):
    way = link(short_study())
    way.spoil("/api/responses", dropped)
    person = Participant(browser, way.url).agree()
    person.answer_until("choose")
    with way.site.database.write() as connection:
        connection.execute(tokens.delete())
    way.mend()
    browser.refresh()
    assert person.agree().screen().step == 0
    assert [each.steps_saved for each in way.site.people()] == [0, 0]


def test_next_participant_keeps_unsent_answers(browser, link, short_study):
    way = link(short_study(shared_device="true"))
    way.spoil("/api/responses", dropped)
    hurry(browser)
    person = Participant(browser, way.url).agree()
    person.answer_until("rate")
    person.through_dialog("next_participant")
    person.screen("consent")
    assert "5 earlier answers" in person.text("#notice")

    browser.refresh()
    assert person.agree().answer().step == 0
    person.screen()
    way.mend()
    person.wait_until_sent()
    assert [each.steps_saved for each in way.site.people()] == [5, 1]
