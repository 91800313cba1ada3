"""How each kind of step behaves under mouse, touch and keys."""

import pytest
from selenium.webdriver import Keys

from tests.browser.exports import rows
from tests.browser.participant import Participant, before_each_page
from tests.support.browsers import axe_violations, set_viewport


def test_selecting_by_keyboard_and_confirming_an_empty_choice(browser, link, short_study):
    way = link(short_study())
    person = Participant(browser, way.url).agree()
    person.answer_until("choose")
    # Select tiles 1, 2 and 8 of six columns, then take the first back.
    keys = [Keys.TAB, " ", Keys.RIGHT, Keys.ENTER, Keys.DOWN, " ", Keys.HOME, " "]
    person.press(*keys, leaving=False)
    ticked = "[...document.querySelectorAll('.badge')].filter((each) => each.offsetWidth).length"
    assert (person.run(f"return {ticked}"), person.text(".tally")) == (2, "2 selected")
    person.press(Keys.END, Keys.TAB, Keys.ENTER)

    second = person.screen()
    person.act("done", leaving=False)
    assert "No other" in person.text("dialog")
    assert axe_violations(browser) == []
    person.press(Keys.ESCAPE, leaving=False)
    assert person.screen().step == second.step
    person.through_dialog("done")

    choices = rows(person, way, "choices.csv")
    assert len(choices) == 48
    selected = [(row["position"], row["click_order"]) for row in choices if row["selected"] == "1"]
    assert selected == [("2", "1"), ("8", "2")]


@pytest.mark.parametrize("touch", [False, True])
def test_a_double_click_answers_one_step(browser, link, short_study, touch):
    way = link(short_study())
    set_viewport(browser, 1024, 768, touch)
    person = Participant(browser, way.url, touch).agree()
    first = person.answer_until("rate")
    person.click(".point[value='4']", leaving=True, times=2)
    assert person.screen().step == first.step + 1
    person.click(".point[value='4']", leaving=True)
    assert [row["rating"] for row in rows(person, way, "ratings.csv")] == ["4", "4"]


def test_a_held_key_answers_one_step(browser, link, short_study):
    def hold(key, code, text):
        step = person.screen().step
        event = {"key": key, "code": code, "text": text}
        for repeat in range(4):
            down = {"type": "keyDown", "autoRepeat": repeat > 0}
            browser.execute_cdp_cmd("Input.dispatchKeyEvent", event | down)
            person.wait_for(f"!document.querySelector('[data-step=\"{step}\"]')")
            assert person.screen().step == step + 1
        browser.execute_cdp_cmd("Input.dispatchKeyEvent", event | {"type": "keyUp"})

    way = link(short_study())
    person = Participant(browser, way.url).agree()
    hold("Enter", "Enter", "\r")
    person.answer_until("rate")
    hold("7", "Digit7", "7")
    hold("é", "Digit2", "é")  # The 2 key of a French keyboard.
    assert [row["rating"] for row in rows(person, way, "ratings.csv")] == ["7", "2"]


def test_response_time_runs_from_the_paint_and_absence_is_noted(browser, link, short_study):
    way = link(short_study())
    person = Participant(browser, way.url).agree()
    person.answer_until("rate")
    # Holding back the frame shows whether the clock, and the keys, wait for it.
    person.run(
        "const real = requestAnimationFrame;"
        "requestAnimationFrame = (f) => window.paint = () => {"
        "  requestAnimationFrame = real; window.released = performance.now(); real(f) };"
        "addEventListener('keydown', () => window.pressed = performance.now())"
    )
    person.press("1", "2")
    person.run("paint()")
    person.screen()
    person.press("3")
    since_paint = person.run("return pressed - released")

    person.screen()
    tab = browser.current_window_handle
    browser.switch_to.new_window("tab")
    browser.switch_to.window(tab)
    person.press("4")

    ratings = rows(person, way, "ratings.csv")
    assert [row["rating"] for row in ratings] == ["1", "3", "4"]
    assert 0 < int(ratings[1]["rt_ms"]) <= since_paint + 1
    assert [bool(row["away_ms"]) for row in ratings] == [False, False, True]


def test_two_keys_in_quick_succession_answer_one_step(browser, link, short_study):
    way = link(short_study())
    person = Participant(browser, way.url).agree()
    first = person.answer_until("rate")
    person.brisk = False
    person.screen()
    # From within the page, since a busy machine could not be trusted with the interval.
    person.run(
        "const press = (key) => document.activeElement.dispatchEvent("
        "  new KeyboardEvent('keydown', { key, bubbles: true }));"
        "document.querySelector('.screen').answered = true; press('3');"
        "const painted = `main[data-painted] > [data-step='${arguments[0]}']`;"
        "return new Promise((resolve) => new MutationObserver((_, observer) => {"
        "  if (!document.querySelector(painted)) return;"
        "  observer.disconnect(); setTimeout(() => resolve(press('4')), 90);"
        "}).observe(document.querySelector('main'), { attributes: true }))",
        first.step + 1,
    )
    assert person.screen().step == first.step + 1
    assert [row["rating"] for row in rows(person, way, "ratings.csv")] == ["3"]


def test_keys_work_and_are_timed_where_their_time_stamp_is_zero(browser, link, short_study):
    way = link(short_study())
    # As in Safari. The click that Enter makes has the key's stamp.
    before_each_page(
        browser,
        "{const real = Object.getOwnPropertyDescriptor(Event.prototype, 'timeStamp').get;"
        "Object.defineProperty(Event.prototype, 'timeStamp',"
        "  { get() { return this.detail ? real.call(this) : 0 } })}",
    )
    person = Participant(browser, way.url).agree()
    person.answer_until("rate")
    person.press("5")
    person.screen()
    person.press(Keys.TAB, Keys.TAB, Keys.ENTER)
    ratings = rows(person, way, "ratings.csv")
    assert [row["rating"] for row in ratings] == ["5", "2"]
    assert all(int(row["rt_ms"]) > 0 for row in ratings)
