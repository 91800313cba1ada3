"""Consent, links from the dashboard, new versions and withdrawing."""

from blick.participation.enrolment import start_preview
from blick.participation.status_changes import erase
from blick.storage.tables import tokens
from blick.study.loading import load_study
from blick.web.drafts import preview_page, store_preview
from tests.browser.inspector import Inspector
from tests.browser.link import dropped
from tests.browser.participant import Participant, hurry
from tests.support.browsers import axe_violations
from tests.support.sites import set_key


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


def test_a_browser_whose_run_was_deleted_drops_its_queue_and_can_start_again(
    browser, link, short_study
):
    way = link(short_study())
    person = Participant(browser, way.url).agree()
    person.screen("page")
    way.site.act(erase, way.site.people()[0].id, "deleted")
    person.answer()
    Inspector(person)(person.screen("deleted"))
    assert person.stored() == []
    person.act("retry")
    assert person.agree().screen().step == 0
    assert [each.steps_saved for each in way.site.people()] == [0]


def test_declining_after_agreeing_in_another_tab_offers_to_withdraw(browser, link, short_study):
    way = link(short_study())
    person, second = Participant(browser, way.url), browser.current_window_handle
    person.screen("consent")
    browser.switch_to.new_window("tab")
    Participant(browser, way.url).agree().answer_until("choose")
    browser.switch_to.window(second)
    person.screen("consent")
    person.through_dialog("decline")
    person.screen("withdrawn")
    assert way.site.people() == []


def test_people_get_the_version_that_they_agreed_to(browser, link, short_study):
    study = short_study(title='"First title"')
    way = link(study)
    person = Participant(browser, way.url)
    person.screen("consent")
    set_key(study, "title", '"Second title"')
    set_key(study, "shared_device", "true")
    (study / "texts/consent.md").write_text("# Other terms")
    way.site.register(study)
    person.agree().screen("page")
    browser.refresh()
    person.screen("page")
    assert (browser.title, person.text("#title")) == ("First title",) * 2
    assert "Next" not in person.text("#tools")

    person = Participant(browser, way.url + "?PROLIFIC_PID=b")
    assert "Other terms" in person.screen("consent").text
    set_key(study, "timing", '["simultaneous", "sequential"]')
    (study / "texts/consent.md").write_text("# Third terms")
    way.site.register(study)
    assert "Third terms" in person.agree().screen("consent").text
    assert "has changed" in person.text("#notice")
    person.agree().screen("page")
    assert [each.version for each in way.site.people()] == [1, 3]


def test_a_draft_is_previewed_to_its_end_and_nothing_is_stored(browser, link, short_study):
    way, draft = link("sentences"), load_study(str(short_study(code='"PAID"', pairs_each="2")))
    path = store_preview(way.site.store, preview_page(draft.study), draft.assets)
    person = Participant(browser, f"{way.root}/{path}").agree()
    assert "PAID" not in person.answer_until("finished").text + browser.page_source
    assert "Preview" in person.text("#preview")
    assert {request.method for request in way.requests} == {"GET"}
    assert (person.stored(), way.site.get("/s/ours").status_code) == ([], 404)


def test_consent_needs_nothing_but_the_page(browser, link, short_study):
    way = link(short_study())
    way.fault = lambda request, deliver: deliver() if "/s/" in request.path else None
    Participant(browser, way.url).agree().screen("connecting")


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
