"""Designs made of files alone, each taken through a browser to an export of what was clicked."""

import re

import pytest
from selenium.webdriver import Keys

from blick.study.folders import BUILT_INS
from tests.browser.exports import assert_holds_what_was_clicked, object_names
from tests.browser.inspector import Inspector
from tests.browser.participant import Participant, hurry
from tests.support.browsers import set_viewport
from tests.support.designs import build
from tests.support.servers import Visitor
from tests.support.sites import read_csv


class Sitting:
    """One person's way through a design, in the given slot."""

    def __init__(self, browser, way, source, slot, touch):
        self.site, self.source, self.name = way.site, source, way.site.names[0]
        for _ in range(slot):
            Visitor(self.site, self.name).enrol()
        hurry(browser)
        self.person = Participant(browser, way.url, touch).agree()
        self.person.screen()
        self.names = object_names(self.site, self.name, self.person.token(), source)

    def named(self, keys):
        return [self.names[key] for key in keys]

    def finish(self, look=None):
        """Answers the rest, holds the export to every screen, and returns the person's row."""
        self.person.answer_until("finished", look)
        self.export = self.site.export()
        assert_holds_what_was_clicked(self.export, self.person, self.names)
        [row] = [each for each in self.table("participants") if each["status"] == "finished"]
        return row

    def table(self, name):
        return read_csv(self.export / f"{name}.csv")

    def trials(self, column):
        """The screen of each grid trial, with that trial's entry in a column of choices.csv."""
        entries = {int(row["step"]): row[column] for row in self.table("choices")}
        return [(screen, entries[screen.step]) for screen, _ in self.person.given("choose")]


@pytest.fixture
def sit(browser, link, tmp_path):
    def begin(design, slot=0, touch=False):
        source = design if design in BUILT_INS else build(design, tmp_path)
        return Sitting(browser, link(source), source, slot, touch)

    return begin


def test_contrast(sit):
    sitting = sit("contrast")
    sitting.finish()
    seen = [
        (alternative, screen.text.count("Here is a"), "Look at this!" in screen.text)
        for screen, alternative in sitting.trials("alternative")
    ]
    assert sorted(seen) == sorted(
        [("none", 1, False), ("named", 2, False), ("unnamed", 1, True)] * 2
    )


PLACES = """
return [...document.querySelectorAll(".tile")]
  .map((tile) => tile.getBoundingClientRect()).map(({ x, y }) => [x, y + scrollY].map(Math.round));
"""


def test_sampling_by_the_teacher_on_a_phone(browser, sit):
    set_viewport(browser, 360, 640, touch=True)
    sitting, places = sit("sampling", touch=True), set()

    def look(screen):
        if screen.display:
            places.add(str([screen.display, sitting.person.run(PLACES)]))

    assert sitting.finish(look)["sampling"] == "teacher"
    assert len(places) == 1
    asked = [screen for screen, _ in sitting.person.given("ask")]
    assert [(len(screen.display), len(screen.examples)) for screen in asked] == [(30, 3)] * 10
    assert {row["teacher_examples"] for row in sitting.table("choices")} == {"3"}


def test_sampling_by_the_learner_with_keys_and_reloads(browser, sit):
    sitting = sit("sampling", slot=2)
    person, inspector = sitting.person, Inspector(sitting.person)
    screen = person.answer_until("pick")
    assert (len(screen.examples), len(screen.objects)) == (1, 29)
    inspector(screen)
    # The first object is the example, which the keys pass over.
    person.press(
        Keys.TAB, Keys.HOME, Keys.DOWN, " ", Keys.HOME, " ", Keys.END, Keys.TAB, Keys.ENTER
    )
    picks = [screen.display[6], screen.display[1]]
    for name in ("confirmed", "ask"):
        before = person.screen(name)
        assert set(before.examples) == {*screen.examples, *picks}
        person.wait_until_sent()
        browser.refresh()
        assert person.screen() == before
        inspector(before)
        person.answer(before)

    assert sitting.finish()["sampling"] == "learner"
    [(examples, by_teacher, pick_ms)] = {
        (row["examples"], row["teacher_examples"], row["pick_ms"])
        for row in sitting.table("choices")
    }
    assert (examples.split("|"), by_teacher) == (sitting.named(screen.examples + picks), "1")
    assert int(pick_ms) > 0


def test_norming(browser, sit):
    sitting = sit("norming")
    person, inspector = sitting.person, Inspector(sitting.person)
    screen = person.answer_until("write")
    person.press(" ", Keys.ENTER, leaving=False)
    assert "Please type an answer." in person.text()
    inspector(screen)
    person.press("half a na", leaving=False)
    browser.refresh()
    person.screen()
    person.press("me", Keys.ENTER)
    person.answers[screen.step] = (screen, "half a name")
    inspector(person.answer_until("judge"))

    sitting.finish()
    assert len(sitting.table("typed_answers")) == 45
    for row in sitting.table("scale_ratings"):
        screen, _ = person.answers[int(row["step"])]
        assert f" {row['category']}?" in row["prompt"] in screen.text
        assert "Very typical" in screen.text


def test_negative(sit):
    sitting = sit("negative")
    sitting.finish()
    assert {
        excluded: ("This is not a" in screen.text, sitting.named(screen.evidence["negative"]))
        for screen, excluded in sitting.trials("excluded")
    } == {
        "nothing": (False, []),
        "same kind": (True, ["yellow-pepper"]),
        "same domain": (True, ["tractor"]),
    }


def test_how_many(sit):
    sitting = sit("how-many")
    inspector = Inspector(sitting.person)
    sitting.finish(lambda screen: len(screen.examples) == 6 and inspector(screen))
    captions = {shown: screen.text.split(".")[0] for screen, shown in sitting.trials("shown")}
    assert captions.pop("1").startswith("Here is a ")
    assert captions.pop("one three times").startswith("Here is the same ")
    assert {shown: caption.split()[2] for shown, caption in captions.items()} == {
        count: count for count in "236"
    }


def test_confidence(sit):
    sitting = sit("confidence")
    sitting.finish()
    rows = sitting.table("scale_ratings")
    assert sorted(row["points"] for row in rows) == ["5"] * 3 + ["7"] * 4
    for row in rows:
        screen, _ = sitting.person.answers[int(row["step"])]
        assert f"How sure are you that this is a {row['word']}?" in screen.text
        assert f"keys 1 to {row['points']}" in screen.text
        assert ("Surely not" in screen.text) == (row["points"] == "7")


def test_the_digit_that_answers_a_scale_is_not_typed_into_the_next_answer(browser, link, tmp_path):
    folder = build("confidence", tmp_path)
    (folder / "trials.csv").write_text(
        "block,prompt,objects,response\n1,Typical?,cat,scale\n2,Its name?,cat,text"
    )
    person = Participant(browser, link(folder).url).agree()
    person.answer_until("judge")
    key = {"type": "keyDown", "key": "2", "code": "Digit2", "text": "2"}
    browser.execute_cdp_cmd("Input.dispatchKeyEvent", key)
    person.screen("write")
    browser.execute_cdp_cmd("Input.dispatchKeyEvent", key | {"autoRepeat": True})
    person.press("cat", leaving=False)
    assert person.run("return document.querySelector('.typed input').value") == "cat"


@pytest.mark.parametrize(("slot", "teacher"), [(0, "expert"), (1, "novice")])
def test_instructions(sit, slot, teacher):
    sitting = sit("instructions", slot)
    story = sitting.source / f"conditions/teacher/{teacher}/texts/story.md"
    shown = sitting.person.screen().text
    assert all(line.lstrip("# ") in shown for line in story.read_text("utf-8").splitlines())
    assert sitting.finish()["teacher"] == teacher


@pytest.mark.parametrize(("slot", "domain"), [(0, "animal"), (1, "vehicle")])
def test_picture_sets(sit, slot, domain):
    sitting = sit("picture-sets", slot)
    assert sitting.finish()["picture_set"] == f"{domain}s"
    domains = {row["object"]: row["superordinate"] for row in sitting.table("objects")}
    for screen, _ in sitting.person.given("choose"):
        assert {domains[name] for name in sitting.named(screen.objects + screen.examples)} == {
            domain
        }


def test_practice_gives_feedback_and_keeps_the_first_answer(browser, sit):
    sitting = sit("practice")
    person, keys = sitting.person, {name: key for key, name in sitting.names.items()}

    screen = person.answer_until("choose")
    assert "Select all the animals." in screen.text
    person.answers[screen.step] = (screen, [keys["cat"], keys["car"]])
    person.select(keys["cat"], keys["car"])
    person.act("done")
    person.screen("feedback")
    browser.refresh()
    assert re.search("(?s)Not quite.*Select all the animals", person.screen("feedback").text)
    tags = {
        name: person.text(f".tile:has([data-object='{keys[name]}'])")
        for name in ("cat", "bear", "car", "corn")
    }
    assert tags == {"cat": "Right", "bear": "Missed", "car": "Wrong", "corn": ""}

    comments = {}
    row = sitting.finish(lambda s: s.name == "feedback" and comments.update({s.step: s.text}))
    assert len(comments) == 3
    for each in sitting.table("practice"):
        if int(each["step"]) != screen.step:
            assert ("That's right!" in comments[int(each["step"])]) == (each["correct"] == "1")
    assert int(row["checks_passed"]) == sum("That's right!" in text for text in comments.values())


def test_ratings_only(sit):
    sitting = sit("ratings-only")
    sitting.finish()
    assert len(sitting.table("ratings")) == 20
