"""People who take turns at one device."""

import pytest

from tests.browser.inspector import Inspector
from tests.browser.link import dropped
from tests.browser.participant import Participant, hurry
from tests.support.servers import Visitor


@pytest.fixture
def way(browser, link, short_study):
    hurry(browser)
    return link(short_study(shared_device="true", service='"link"\nid_parameter = "id"'))


def saved(way):
    return [(each.recruiter_id, each.slot, each.steps_saved) for each in way.site.people()]


def give_id(person, text):
    person.screen("next_id")
    person.press(text + "\n")


def test_unsent_answers_and_their_slot_outlast_a_long_outage(browser, way):
    way.spoil("/api/responses", dropped)
    person = Participant(browser, way.url).agree()
    person.answer_until("rate")
    way.site.wait(120)
    person.through_dialog("next_participant")
    person.screen("consent")
    assert "5 earlier answers" in person.text("#notice")

    browser.refresh()
    assert person.agree().answer().step == 0
    person.screen()
    way.mend()
    person.wait_until_sent()
    assert saved(way) == [(None, 0, 5), (None, 1, 1)]


def test_the_next_person_gets_consent_while_the_server_is_down_and_no_one_elses_slot(browser, way):
    Visitor(way.site, "ours").enrol()  # At another tablet, whose answers have yet to come.
    person = Participant(browser, way.url).agree()
    person.answer_until("choose")
    person.wait_until_sent()
    way.spoil("/", dropped)
    person.through_dialog("next_participant")
    person.agree().wait_for("document.querySelector('main [role=status]')?.innerText")
    way.site.wait(120)
    way.mend()
    assert person.screen().step == 0
    # Only the slot of the one who left this tablet is known to be free.
    assert saved(way) == [(None, 0, 0), (None, 1, 2), (None, 1, 0)]


def test_after_a_resume_link_the_next_person_joins_no_earlier_run(browser, link, short_study):
    way = link(short_study(shared_device="true"))
    Visitor(way.site, "ours").enrol()
    person = Participant(browser, way.url).agree()
    person.answer_until("choose")
    person.wait_until_sent()
    token = way.site.resume_token(way.site.people()[0])
    person = Participant(browser, f"{way.url}?resumed#token={token}")
    person.screen("page")
    person.through_dialog("next_participant")
    person.agree().answer()
    person.screen()
    person.wait_until_sent()
    assert [each.steps_saved for each in way.site.people()] == [0, 2, 1]


def test_with_ids_the_page_asks_who_is_next_and_the_last_can_come_back(browser, way):
    person = Participant(browser, way.url + "?id=S1&room=2").agree()
    person.answer_until("choose")
    person.through_dialog("next_participant")
    Inspector(person)(person.screen("next_id"))
    browser.refresh()
    give_id(person, "S2")
    assert person.agree().screen().step == 0
    assert browser.current_url.endswith("?id=S2&room=2")
    person.through_dialog("next_participant")
    give_id(person, "S1")
    assert person.screen().step == 2
    person.wait_until_sent()
    assert saved(way) == [("S1", 0, 2), ("S2", 1, 0)]
