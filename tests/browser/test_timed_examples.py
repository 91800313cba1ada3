"""Examples that come one at a time are seen one at a time, and seen to their end."""

import pytest

from tests.browser.exports import object_names, rows
from tests.browser.participant import HURRY, Participant, hurry
from tests.support.browsers import axe_violations
from tests.support.sites import edit


def test_the_learners_examples_never_show_together_and_outlast_a_reload(browser, link, short_study):
    study = short_study(
        sampling='"learner"', timing='"sequential"', listed='[["dalmatian-1", "mutt", "terrier"]]'
    )
    way = link(study)
    hurry(browser)
    person = Participant(browser, way.url).agree()
    person.answer_until("gate")
    person.watch_pictures()
    screen = person.answer_until("sample")
    [[first], _, offered] = [each for each in person.pictures_watched() if each]
    assert offered == screen.objects
    person.select(offered[0])
    assert person.run("return document.querySelector('[data-action=done]').disabled")
    person.select(*offered[1:3])  # A third pick takes the place of the first.
    assert axe_violations(browser) == []
    person.act("done")
    person.screen("confirmed")

    browser.refresh()
    assert person.screen().name == "confirmed"
    person.watch_pictures()
    grid = person.answer(person.answer_until("choose"))
    examples = [first, *offered[1:3]]
    in_turn = [[each] for each in examples] * 2
    assert [each for each in person.pictures_watched() if each] == [*in_turn, grid.objects]

    names = object_names(way.site, "ours", person.token(), study)
    row = rows(person, way, "choices.csv")[0]
    assert row["examples"].split("|") == [names[each] for each in examples]
    assert row["teacher_examples"] == "1"
    assert int(row["pick_ms"]) > 0


def test_examples_missed_in_another_tab_are_shown_again(browser, link, short_study):
    way = link(short_study(timing='"sequential"', listed='[["dalmatian-1"]]'))
    person = Participant(browser, way.url).agree()
    person.answer(person.answer_until("gate"))
    person.screen("sequence")
    tab = browser.current_window_handle
    browser.switch_to.new_window("tab")
    browser.switch_to.window(tab)
    assert person.screen().name == "gate"


@pytest.mark.parametrize(
    ("setting", "playing"), [("sequential", "sequence"), ("simultaneous", "teach")]
)
def test_nothing_plays_behind_the_withdraw_dialog(browser, link, short_study, setting, playing):
    study = short_study(timing=f'"{setting}"', listed='[["dalmatian-1", "mutt", "terrier"]]')
    if playing == "teach":
        edit(study / "study.toml", "[trials]", '[trials]\nresponse = "yes-no"')
    way = link(study)
    person = Participant(browser, way.url).agree()
    person.answer(person.answer_until("gate"))
    step = person.screen(playing).step
    person.run(
        "document.querySelector('.screen').answered = true;"
        "document.querySelector('[data-action=withdraw]').click()"
    )
    assert person.screen().name == "gate"
    person.act("cancel", leaving=False)

    person.run(HURRY % 5000)
    person.answer()
    person.answer()
    table = "steps.csv" if playing == "teach" else "choices.csv"
    row = next(each for each in rows(person, way, table) if each["step"] == str(step))
    assert int(row["away_ms"]) > 0
