"""A questionnaire stores what was meant, and loses nothing that was typed."""

import pytest
from selenium.webdriver import Keys

from tests.browser.exports import rows
from tests.browser.inspector import Inspector
from tests.browser.participant import Participant
from tests.support.browsers import axe_violations

QUESTIONS = {
    "height": 'prompt = "Height <b>in metres</b>?"\ntype = "number"\nmin = -5\nmax = 30',
    "hand": 'prompt = "Which hand?"\ntype = "choice"\noptions = ["Left", "Right"]',
    "remark": 'prompt = "Anything else?"',
}
FURTHER = {
    "ease": 'prompt = "Easy?"\ntype = "scale"\nmin = 0\nmax = 10\nlow = "No"\nhigh = "Very"',
    "seen": 'prompt = "Where?"\ntype = "multiple"\noptions = ["Home", "Zoo", "Film"]\n'
    'picture = "pictures/cat.svg"',
}


@pytest.fixture
def begin(browser, link, short_study):
    def start(questions, required=(), **keys):
        append = "".join(
            f'\n[[questions]]\nname = "{name}"\nwhen = "before"\n{rest}\n'
            f"required = {str(name in required).lower()}\n"
            for name, rest in questions.items()
        )
        way = link(short_study(append=append, **keys))
        person = Participant(browser, way.url).agree()
        person.screen("questionnaire")
        return person, way

    return start


def paste(person, text):
    person.driver.execute_cdp_cmd("Input.insertText", {"text": text})


def test_mistakes_are_explained_and_any_text_is_kept(browser, begin):
    person, way = begin(QUESTIONS, required=("height", "hand"))
    assert "Height <b>in metres</b>?" in person.text()
    person.act("submit", leaving=False)
    assert person.text().count("Please answer this question.") == 2
    assert axe_violations(browser) == []

    for typed, problem in [("tall", "enter a number."), ("180", "30 or less"), ("-6", "5 or more")]:
        person.press(typed, Keys.ENTER, leaving=False)
        assert problem in person.text(".problem")
        person.press(Keys.BACKSPACE * len(typed), leaving=False)
    person.press("1,8", Keys.TAB, Keys.RIGHT, Keys.TAB, leaving=False)
    # The limit counts characters, and this one takes two of JavaScript's units.
    remark = 'Ça va, "שלום"\n<i>1</i>'.ljust(2000, "😀")
    paste(person, remark + "!!")
    assert "shorten this by 2 characters" in person.text()
    person.act("submit", leaving=False)
    person.press(Keys.BACKSPACE * 2, leaving=False)
    person.act("submit")

    [row] = rows(person, way, "participants.csv")
    assert (row["height"], row["hand"], row["remark"]) == ("1.8", "Right", remark)


def test_enter_moves_on_a_reload_keeps_answers_and_a_choice_can_be_cleared(browser, begin):
    person, way = begin(QUESTIONS)
    person.press(Keys.TAB, "+20", Keys.ENTER, " ", Keys.ENTER, "so far", leaving=False)
    browser.refresh()
    assert person.screen().name == "questionnaire"
    assert person.run("return document.getElementById('question-1').checked")
    person.act("clear", leaving=False)
    person.act("submit")

    [row] = rows(person, way, "participants.csv")
    assert (row["height"], row["hand"], row["remark"]) == ("20", "", "so far")
    assert "so far" not in str(person.stored())


@pytest.mark.parametrize(("language", "ambiguous"), [("en", "1,000"), ("de", "1.000")])
def test_numbers_are_read_as_people_write_them(begin, language, ambiguous):
    numbers = {"+20": 20, ".5": 0.5, "−3": -3, "–3,25": -3.25, "7.": 7, "0,125": 0.125}
    numbers |= {"\u200e-\u0663\u066b\u0665": -3.5, "\u096a\u096e": 48, "\uff14\uff18": 48}
    others = [ambiguous, ".", "-", "2²", "½", "1e3", "1 2", "1.2.3", "9" * 15]
    questions = {f"n{place}": 'prompt = "How many?"\ntype = "number"' for place in range(9)}
    person, way = begin(questions, language=f'"{language}"')
    fill = "document.querySelectorAll('input').forEach((box, n) => box.value = arguments[0][n])"
    person.run(fill, others)
    person.act("submit", leaving=False)
    assert person.text().count("Please enter a number.") == len(others)
    person.run(fill, list(numbers))
    person.act("submit")
    [row] = rows(person, way, "participants.csv")
    assert [float(row[name]) for name in questions] == list(numbers.values())


def test_a_scale_several_options_and_a_picture(browser, begin):
    person, way = begin(FURTHER, required=("ease", "seen"))
    assert person.run("return document.querySelectorAll('.field img').length") == 1
    assert person.sees_every_picture()
    person.act("submit", leaving=False)
    assert person.text().count("Please answer this question.") == 2
    person.press(" ", Keys.ENTER, " ", Keys.TAB, Keys.TAB, " ", leaving=False)
    Inspector(person)(person.screen())
    person.act("submit")

    [row] = rows(person, way, "participants.csv")
    assert (row["ease"], row["seen"]) == ("0", "Home|Film")
