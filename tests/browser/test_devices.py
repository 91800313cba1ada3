"""Every screen on every size of device, for every reader, in any language."""

import re
import tomllib

import pytest

from blick.study.folders import BUILT_IN_FOLDER
from blick.web.pages import STATIC, TEMPLATES
from tests.browser.link import dropped
from tests.browser.participant import Participant, hurry
from tests.support.browsers import axe_violations, set_viewport
from tests.support.servers import Visitor
from tests.support.sites import edit, read_csv

CLASSIC = BUILT_IN_FOLDER / "classic"
# What is left of a 1366×768 screen under the browser's bars, and a tablet both ways.
ROOMY = [(1366, 625), (1024, 690), (768, 950)]
PHONES = [(360, 640), (740, 340)]

MEASURE = """
return new Promise((resolve) => requestAnimationFrame(() => setTimeout(() => {
  const page = document.documentElement;
  const boxes = [...document.querySelectorAll("main :is(button, .frame)")]
    .map((node) => node.getBoundingClientRect());
  const overlap = (a, b) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  resolve({
    wider: page.scrollWidth > page.clientWidth, taller: page.scrollHeight > page.clientHeight,
    overlapping: boxes.some((a, index) => boxes.slice(0, index).some((b) => overlap(a, b))),
    tile: document.querySelector(".tile")?.offsetWidth ?? null,
  });
})));
"""


def category_words():
    rows = read_csv(CLASSIC / "objects.csv")
    levels = ("object", "subordinate", "basic", "superordinate")
    nouns = {re.findall("[a-z]+", row[level])[-1] for row in rows for level in levels if row[level]}
    return re.compile(rf"\b({'|'.join(nouns)})s?\b", re.IGNORECASE)


class Inspector:
    """Checks the first screen of each kind."""

    def __init__(self, person):
        self.person, self.seen = person, set()

    def __call__(self, screen):
        if screen.name in self.seen:
            return
        self.seen.add(screen.name)
        driver = self.person.driver
        for size in PHONES + ROOMY[::-1]:
            set_viewport(driver, *size)
            measured, where = self.person.run(MEASURE), (screen.name, size)
            assert not measured["wider"], where
            assert not measured["overlapping"], where
            if size in ROOMY and screen.name != "consent":
                assert not measured["taller"], where
            assert (measured["tile"] or 96) >= (96 if size in ROOMY else 72), where
            if size in (PHONES[0], ROOMY[0]):
                assert axe_violations(driver) == [], where


def inspect(browser, way):
    hurry(browser)
    person = Participant(browser, way.url)
    inspector = Inspector(person)
    inspector(person.screen("consent"))
    return person.agree(), inspector


def test_the_picture_screens(browser, link, short_study):
    listed = '[["dalmatian-1", "mutt", "terrier"]]'
    study = short_study(
        "online", listed=listed, sampling='"learner"', attention_checks="1", familiarization="true"
    )
    way = link(study)
    person, inspector = inspect(browser, way)
    giveaway = category_words()

    def look(screen):
        inspector(screen)
        assert not giveaway.search(person.run("return document.body.outerHTML"))

    last = person.answer_until("questionnaire", look)
    way.spoil("/api/", dropped)
    person.answer(last)
    inspector(person.screen("saving"))
    way.mend()
    inspector(person.screen("finished"))
    person.act("withdraw", leaving=False)
    assert axe_violations(browser) == []
    person.act("confirm")
    inspector(person.screen("withdrawn"))
    assert inspector.seen >= {"page", "show", "sample", "confirmed", "choose", "rate", "attention"}


def test_the_childrens_screens(browser, link, own_study):
    way = link(own_study("children", example_sets='"three"'))
    child, inspector = inspect(browser, way)
    child.answer_until("ask", inspector)
    Visitor(way.site, "ours", token=child.token()).finish()
    browser.refresh()
    inspector(child.screen("finished"))
    assert inspector.seen >= {"questionnaire", "page", "gate", "teach", "ask"}


def test_the_sentence_screens(browser, link, own_study):
    person, inspector = inspect(browser, link(own_study("sentences", counts="[6]")))
    person.answer_until("probe", inspector)
    assert inspector.seen >= {"read", "probe"}


def test_the_sequence_screen(browser, link, short_study):
    way = link(short_study(timing='"sequential"', listed='[["dalmatian-1", "mutt", "terrier"]]'))
    person = Participant(browser, way.url).agree()
    person.answer(person.answer_until("gate"))
    Inspector(person)(person.screen("sequence"))


def test_a_right_to_left_translation_with_plural_forms(browser, link, short_study):
    study = short_study(
        language='"ar"', direction='"rtl"', words='["زاف", "توب"]', plural='"{word}ات"'
    )
    texts = study / "texts.toml"
    # Every Latin letter goes, so any that shows did not come from the study.
    arabic = re.sub(
        r'"(.*?)"',
        lambda value: re.sub(r"(\{\w+\})|[A-Za-z]+", lambda m: m[1] or "نص", value[0]),
        texts.read_text(encoding="utf-8"),
    )
    forms = '{ zero = "لا شيء", one = "واحدة", two = "اثنتان", few = "بضع", other = "كثير" }'
    texts.write_text(re.sub(r"(?m)^selected = .*", f"selected = {forms}", arabic), encoding="utf-8")
    for page in (study / "texts").iterdir():
        page.write_text("# عنوان\n\nنص", encoding="utf-8")
    edit(study / "study.toml", '"Learning new words"', '"كلمات"')
    person = Participant(browser, link(study).url).agree()

    def no_english(screen):
        labels = (
            "[...document.querySelectorAll('[alt], [aria-label]')].map(n => n.alt ?? n.ariaLabel)"
        )
        assert not re.search(
            "[A-Za-z]", person.text("body") + "".join(person.run(f"return {labels}"))
        )

    screen = person.answer_until("choose", no_english)
    tallies = [person.text(".tally")]
    for each in screen.objects[:3]:
        person.select(each)
        tallies.append(person.text(".tally"))
    assert tallies == ["لا شيء", "واحدة", "اثنتان", "بضع"]
    first, second, *_ = browser.find_elements("css selector", ".tile")
    assert first.rect["x"] > second.rect["x"]
    Inspector(person)(screen)
    person.act("done")
    person.answer_until("finished", no_english)


@pytest.fixture
def page_source():
    files = [TEMPLATES / "participant.html", *(STATIC / "participant").rglob("*.*")]
    return "\n".join(path.read_text(encoding="utf-8") for path in files)


def test_the_pages_own_files_name_no_category(page_source):
    assert category_words().findall(page_source) == []


def test_every_text_that_the_page_names_exists(page_source):
    texts = tomllib.loads((CLASSIC / "texts.toml").read_text(encoding="utf-8"))
    named = set(re.findall(rf'"({"|".join(texts)})\.(\w+)"', page_source))
    assert len(named) > 50
    assert [(section, key) for section, key in named if key not in texts[section]] == []
