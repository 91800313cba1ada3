"""No answer is lost, whatever happens to the link, the tab or the browser's storage."""

import json
import threading
from collections import Counter
from itertools import cycle

import pytest
from werkzeug.wrappers import Response

from blick.storage.tables import responses
from tests.browser.exports import assert_holds_what_was_clicked, object_names
from tests.browser.link import PREFIX, dropped, unavailable
from tests.browser.participant import Participant, hurry


@pytest.fixture
def study(short_study):
    return short_study(code='"DONE42"')


@pytest.fixture
def way(link, study):
    return link(study)


@pytest.fixture
def person(browser, way):
    hurry(browser)
    return Participant(browser, way.url).agree()


@pytest.fixture
def assert_nothing_lost(way, study):
    def check(person):
        token = way.tokens()[-1]
        names = object_names(way.site, study.name, token, study)
        assert_holds_what_was_clicked(way.site.export(), person, names)
        assert [each.finished_ms is not None for each in way.site.people()] == [True]

    return check


def test_dropped_repeated_delayed_and_reordered_requests(browser, way, assert_nothing_lost):
    held, happened = [], Counter()

    def reply_lost(request, deliver):
        deliver()

    def repeated(request, deliver):
        deliver()
        return deliver()

    def held_back(request, deliver):
        held.append(deliver)

    def overtaking(request, deliver):
        response = deliver()
        while held:
            held.pop()()
        return response

    def sign_in_page(request, deliver):
        return Response("<h1>Hotel Wi-Fi</h1>", content_type="text/html")

    def proxy_error(request, deliver):
        return Response("<h1>Not found</h1>", 404, content_type="text/html")

    faults = [reply_lost, repeated, held_back, dropped, repeated, overtaking]
    faults += [sign_in_page, proxy_error, repeated]
    turns = cycle(faults)

    def in_turn(request, deliver):
        happened[fault := next(turns)] += 1
        return fault(request, deliver)

    way.spoil("/api/", in_turn)
    hurry(browser)
    person = Participant(browser, way.url).agree()
    person.answer_until("finished")

    assert happened.keys() == set(faults)
    assert_nothing_lost(person)
    assert [request.path for request in way.requests if not request.path.startswith(PREFIX)] == []
    assert not any("Set-Cookie" in response.headers for response in way.responses)


def test_the_queue_outlasts_503s_and_a_closed_tab(browser, way, person, assert_nothing_lost):
    way.spoil("/api/responses", unavailable)
    before = person.answer_until("rate")
    first_tab = browser.window_handles[0]
    browser.close()
    browser.switch_to.window(first_tab)
    browser.switch_to.new_window("tab")
    hurry(browser)
    browser.get(way.url)
    assert person.screen().objects == before.objects

    for _ in range(8):
        person.answer()
    person.screen("saving")
    person.wait_for("document.body.innerText.includes('connection is down')")
    assert "13 answers are on their way" in person.text()
    assert "DONE42" not in browser.page_source
    assert way.site.people()[0].steps_saved == 0

    way.mend()
    assert "DONE42" in person.screen("finished").text
    assert_nothing_lost(person)
    assert person.stored("answer") == []


def test_a_request_that_hangs_is_given_up_and_sent_again(browser, way):
    first, released = threading.Lock(), threading.Event()

    def hang_once(request, deliver):
        if first.acquire(blocking=False):
            released.wait(60)
            return None
        return deliver()

    way.spoil("/api/responses", hang_once)
    hurry(browser, up_to_ms=60_000)
    person = Participant(browser, way.url).agree()
    person.answer_until("choose")
    person.wait_until_sent()
    released.set()
    assert way.site.people()[0].steps_saved == 2


def test_a_page_that_is_left_sends_what_it_still_holds(browser, way):
    released = threading.Event()
    way.spoil("/api/responses", lambda request, deliver: released.wait(60) and None)
    person = Participant(browser, way.url).agree()
    person.answer_until("choose")
    way.mend()
    browser.get("about:blank")
    way.wait_until(lambda: way.site.people()[0].steps_saved == 2)
    released.set()


def test_two_tabs_share_one_run(browser, way, assert_nothing_lost):
    person = Participant(browser, way.url)
    person.screen("consent")
    tabs = [browser.current_window_handle]
    browser.switch_to.new_window("tab")
    tabs.append(browser.current_window_handle)
    browser.get(way.url)
    person.screen("consent")  # Or a slow tab would find the other's run, and not ask.
    for tab in tabs:
        browser.switch_to.window(tab)
        person.agree().screen("page")

    for step, tab in zip(range(13), cycle(tabs)):
        browser.switch_to.window(tab)
        person.wait_for(f"document.querySelector('[data-step=\"{step}\"]')")
        person.answer()
    for tab in tabs:
        browser.switch_to.window(tab)
        person.screen("finished")
    assert_nothing_lost(person)


def spoil_step(way, step, times):
    """Makes the server reject the step's answer, by garbling it on the way."""
    remaining = iter(range(times))

    def garble(request, deliver):
        body = request.get_json()
        for response in body["responses"]:
            if response["step"] == step and next(remaining, None) is not None:
                response["value"] = 99
        return deliver(json.dumps(body))

    way.spoil("/api/responses", garble)


def test_a_rejected_answer_is_asked_for_again(way, person, assert_nothing_lost):
    spoil_step(way, 12, times=1)
    while person.answer().step != 12:
        pass
    assert person.screen().step == 12
    assert "could not be saved" in person.text("#notice")
    person.answer_until("finished")
    assert_nothing_lost(person)


def test_an_answer_rejected_twice_shows_the_reason_and_is_kept(way, person, assert_nothing_lost):
    spoil_step(way, 12, times=2)
    assert "a rating is a whole number" in person.answer_until("error").text
    [kept] = person.stored("rejected")
    assert kept["value"] == person.answers[12][1]

    person.act("retry")
    person.answer_until("finished")
    assert_nothing_lost(person)


def test_steps_that_a_restored_backup_lacks_are_asked_again(way, person, assert_nothing_lost):
    person.answer_until("rate")
    person.wait_until_sent()
    with way.site.database.write() as connection:
        connection.execute(responses.delete().where(responses.c.step == 3))
    seen = []
    person.answer_until("finished", look=lambda screen: seen.append(screen.step))
    assert seen == [*range(5, 13), 3, -1]
    assert_nothing_lost(person)


def test_blocked_storage_does_not_stop_a_run(new_browser, way, assert_nothing_lost):
    browser = new_browser({"profile.default_content_setting_values.cookies": 2})
    person = Participant(browser, way.url).agree()
    assert person.run("try { localStorage } catch { return 'blocked' }") == "blocked"
    before = person.answer_until("rate")
    assert "keep this tab open" in person.text("#notice")

    way.wait_until(lambda: way.site.people()[0].steps_saved == before.step)
    browser.refresh()
    assert person.screen() == before
    person.answer_until("finished")
    assert_nothing_lost(person)


def test_a_trial_waits_for_its_pictures_which_are_fetched_once(browser, way):
    hurry(browser)
    person = Participant(browser, way.url)
    person.screen("consent")
    puppet = person.run("return document.querySelector('.puppet img').src").rpartition("/")[2]
    way.spoil("/assets/", lambda request, deliver: deliver() if puppet in request.path else None)
    person.agree()
    for _ in range(2):
        person.answer()
    person.screen("loading")

    delivered = Counter()

    def counted(request, deliver):
        delivered[request.path] += 1
        response = deliver()
        response.headers["Cache-Control"] = "no-store"
        return response

    def all_drawn(screen):
        assert person.sees_every_picture()

    way.spoil("/assets/", counted)
    person.answer_until("finished", look=all_drawn)
    assert len(delivered) > 24
    assert set(delivered.values()) == {1}
