"""Arriving from a recruiting service, and going back to it."""

import threading

import pytest
from werkzeug.wrappers import Response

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
    assert person.run("return document.querySelector('.claim a').target") == "_top"
    assert axe_violations(browser) == []

    browser.refresh()
    assert "FINISHED1" in person.screen("finished").text
    assert len(prolific.site.people()) == 1
    assert Participant(browser, prolific.url + "?PROLIFIC_PID=b").screen().name == "consent"


def test_newcomers_are_turned_away_and_those_who_began_carry_on(browser, prolific):
    early = prolific.url + "?PROLIFIC_PID=early"
    Participant(browser, early).agree().screen("page")
    late = Participant(browser, prolific.url + "?PROLIFIC_PID=late")
    late.screen("consent")
    prolific.site.set(target=1)
    late.agree().screen("full")
    assert claim(late) == ("FULL1", RETURN + "FULL1")

    for state in ("paused", "closed"):
        prolific.site.set(state=state)
        browser.refresh()
        assert "go back to Prolific and return your submission" in late.screen(state).text
    assert Participant(browser, early).screen().name == "page"


def test_a_replacement_who_comes_at_once_gets_the_place_when_the_hold_lapses(browser, prolific):
    gave_up = Visitor(prolific.site, "ours", {"PROLIFIC_PID": "a"})
    gave_up.enrol()
    gave_up.answer(gave_up.steps[:2])
    prolific.site.set(target=1)
    hurry(browser, up_to_ms=10_000)
    person = Participant(browser, prolific.url + "?PROLIFIC_PID=b")
    assert "keep this page open" in person.screen("full").text
    prolific.site.wait(3.1)
    person.agree().answer_until("finished")
    assert [each.slot for each in prolific.site.people()] == [0, 0]
    third = Participant(browser, prolific.url + "?PROLIFIC_PID=c")
    assert "all the participants that we need" in third.screen("full").text


def test_the_return_link_takes_the_whole_window_out_of_a_frame(browser, link, short_study):
    way = link("sentences")
    way.site.register(short_study(url=f'"{way.root}/health"', pairs_each="2"))
    way.site.serve("ours")
    visitor = Visitor(way.site, "ours")
    visitor.finish()
    frame = f'<iframe width=900 height=600 src="{way.root}/s/ours#token={visitor.token}"></iframe>'
    way.spoil("/survey", lambda *_: Response(frame, mimetype="text/html"))
    # Another name for this machine, so that the frame is of another origin.
    person = Participant(browser, way.root.replace("127.0.0.1", "localhost") + "/survey")
    browser.switch_to.frame(0)
    person.screen("finished")
    browser.find_element("css selector", ".claim a").click()
    browser.switch_to.default_content()
    way.wait_until(lambda: browser.current_url == f"{way.root}/health")


def test_a_second_arrival_is_told_what_to_do_and_a_resume_link_works(browser, prolific):
    elsewhere = Visitor(prolific.site, "ours", {"PROLIFIC_PID": "a"})
    elsewhere.enrol()
    elsewhere.answer(elsewhere.steps[:3])
    person = Participant(browser, prolific.url + "?PROLIFIC_PID=a")
    assert "ask the researchers for a link" in person.screen("duplicate").text

    token = prolific.site.resume_token(prolific.site.people()[0])
    resumed = Participant(browser, f"{prolific.url}#token={token}")
    assert resumed.screen().step == 3
    assert "FINISHED1" in resumed.answer_until("finished").text
    assert len(prolific.site.people()) == 1


def test_faulty_links_say_so(browser, prolific):
    person = Participant(browser, prolific.url + "?PROLIFIC_PID={{%PROLIFIC_PID%}}")
    assert person.screen().name == "no_id"
    for number, token in enumerate(["0" * 32, "cut-short"]):
        person = Participant(browser, f"{prolific.url}?try={number}#token={token}")
        assert person.screen().name == "bad_link"
    assert prolific.site.people() == []


def test_an_enrolment_that_lands_after_the_withdrawal_stores_nothing(browser, prolific):
    withdrawn, statuses = threading.Event(), []

    def late(request, deliver):
        withdrawn.wait(60)
        statuses.append(deliver().status_code)

    prolific.spoil("/participants", late)
    person = Participant(browser, prolific.url + "?PROLIFIC_PID=a").agree()
    person.screen("connecting")
    person.through_dialog("withdraw")
    assert "return your submission" in person.screen("withdrawn").text
    withdrawn.set()
    prolific.wait_until(lambda: statuses)
    assert (statuses[0], prolific.site.people()) == (410, [])


def test_a_submission_carries_on_in_another_browser_when_the_study_is_full(browser, prolific):
    elsewhere = Visitor(prolific.site, "ours", {"PROLIFIC_PID": "a", "SESSION_ID": "s1"})
    elsewhere.enrol()
    elsewhere.answer(elsewhere.steps[:3])
    prolific.site.set(target=1)
    address = prolific.url + "?PROLIFIC_PID=a&SESSION_ID="
    assert Participant(browser, address + "s2").screen().name == "duplicate"
    assert Participant(browser, address + "s1").screen().step == 3
