"""How each kind of step behaves under mouse, touch and keys."""

import pytest
from selenium.webdriver import ActionChains, Keys

from tests.browser.exports import object_names
from tests.browser.participant import Participant, hurry
from tests.support.browsers import axe_violations, set_viewport
from tests.support.sites import read_csv


def rows(person, way, table):
    person.screen()
    person.wait_until_sent()
    return read_csv(way.site.export() / table)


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


WATCH_EXAMPLES = """
window.shown = [];
new MutationObserver(() => {
  const now = [...document.querySelectorAll(".frame:not(.covered) img, .tile canvas")];
  const objects = now.map((image) => image.dataset.object);
  if (String(objects) !== String(shown.at(-1))) shown.push(objects);
}).observe(document.querySelector("main"), { subtree: true, childList: true, attributes: true });
"""


def test_the_learner_picks_examples_which_then_appear_in_turn(browser, link, short_study):
    study = short_study(
        sampling='"learner"', timing='"sequential"', listed='[["dalmatian-1", "mutt", "terrier"]]'
    )
    way = link(study)
    hurry(browser)
    person = Participant(browser, way.url).agree()
    screen = person.answer_until("sample")
    person.select(screen.objects[0])
    assert person.run("return document.querySelector('[data-action=done]').disabled")
    person.select(*screen.objects[1:3])  # A third pick takes the place of the first.
    assert axe_violations(browser) == []
    person.act("done")
    assert person.answer().examples == screen.objects[1:3]

    person.screen("gate")
    person.run(WATCH_EXAMPLES)
    person.answer()
    grid = person.answer()
    examples = screen.examples + screen.objects[1:3]
    in_turn = [[each] for each in examples] * 2
    assert [each for each in person.run("return shown") if each] == [*in_turn, grid.objects]

    names = object_names(way.site, "ours", person.token(), study)
    row = rows(person, way, "choices.csv")[0]
    assert row["examples"].split("|") == [names[each] for each in examples]
    assert row["teacher_examples"] == "1"


def test_examples_missed_in_another_tab_are_shown_again(browser, link, short_study):
    way = link(short_study(timing='"sequential"', listed='[["dalmatian-1"]]'))
    person = Participant(browser, way.url).agree()
    person.answer(person.answer_until("gate"))
    person.screen("sequence")
    tab = browser.current_window_handle
    browser.switch_to.new_window("tab")
    browser.switch_to.window(tab)
    assert person.screen().name == "gate"


QUESTIONS = """
[[questions]]
name = "height"
prompt = "Height <b>in metres</b>?"
type = "number"
min = 0
max = 3
required = true
when = "before"

[[questions]]
name = "hand"
prompt = "Which hand?"
type = "choice"
options = ["Left", "Right"]
required = true
when = "before"

[[questions]]
name = "remark"
prompt = "Anything else?"
when = "before"
"""


def test_the_questionnaire_explains_mistakes_and_keeps_any_text(browser, link, short_study):
    way = link(short_study(append=QUESTIONS))
    person = Participant(browser, way.url).agree()
    assert "Height <b>in metres</b>?" in person.screen().text
    person.act("submit", leaving=False)
    assert person.text().count("Please answer this question.") == 2
    assert axe_violations(browser) == []

    for typed, problem in [("tall", "enter a number."), ("180", "3 or less"), ("-1", "0 or more")]:
        person.press(typed, Keys.ENTER, leaving=False)
        assert problem in person.text(".problem")
        person.press(Keys.BACKSPACE * len(typed), leaving=False)
    remark = 'Ça va, "שלום"\n<i>1</i>'
    ActionChains(browser).send_keys("1,8", Keys.TAB, Keys.RIGHT, Keys.TAB).perform()
    browser.execute_cdp_cmd("Input.insertText", {"text": remark})
    person.act("submit")

    [row] = rows(person, way, "participants.csv")
    assert (row["height"], row["hand"], row["remark"]) == ("1.8", "Right", remark)
