"""Who keeps a slot while giving no answer. The test ticks the page's minutes itself."""

import pytest

from tests.browser.participant import Participant, before_each_page

MINUTES = """
const [every, stop, send, timers] = [setInterval, clearInterval, fetch, new Map()];
window.signs = 0;
window.setInterval = (f, ms) => {
  const id = every(f, ms === 60000 ? 1e9 : ms);
  if (ms === 60000) timers.set(id, f);
  return id;
};
window.clearInterval = (id) => (timers.delete(id), stop(id));
window.fetch = (url, options) => {
  if (options?.body === '{"responses":[]}') signs++;
  return send(url, options);
};
window.pass = (minutes) => {
  for (let n = 0; n < minutes; n++) timers.forEach((f) => f());
};
window.hide = (hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
};
"""


@pytest.fixture
def way(link, short_study):
    return link(short_study())


@pytest.fixture
def reader(browser, way):
    before_each_page(browser, MINUTES)
    person = Participant(browser, way.url).agree()
    person.screen("page")
    return person


def signs_during(person, script):
    return person.run(f"signs = 0; {script}; return signs")


def wait_until_seen(way):
    way.wait_until(lambda: way.site.people()[0].last_seen_ms == way.site.now_ms)


def test_a_slow_reader_shows_life_and_an_unattended_page_stops(reader, way):
    way.site.wait(1)
    assert signs_during(reader, "pass(30)") == 5
    wait_until_seen(way)
    assert signs_during(reader, "dispatchEvent(new Event('scroll'))") == 1
    typing = "pass(4); document.body.dispatchEvent(new Event('input'));"
    assert signs_during(reader, typing * 5) == 20


def test_coming_back_to_the_tab_or_reloading_shows_life_at_once(browser, reader, way):
    assert signs_during(reader, "hide(true); pass(10)") == 0
    assert signs_during(reader, "hide(false)") == 1
    way.site.wait(10)
    browser.refresh()
    wait_until_seen(way)
