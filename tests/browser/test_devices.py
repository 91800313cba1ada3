"""Every screen on every size of device, for every reader, in any language."""

import re
import tomllib

import pytest

from blick.study.folders import BUILT_IN_FOLDER
from blick.web.pages import STATIC, TEMPLATES
from tests.browser.inspector import Inspector
from tests.browser.link import dropped
from tests.browser.participant import Participant, hurry
from tests.support.browsers import axe_violations
from tests.support.servers import Visitor
from tests.support.sites import edit, read_csv

CLASSIC = BUILT_IN_FOLDER / "classic"


def category_words():
    rows = read_csv(CLASSIC / "objects.csv")
    levels = ("object", "subordinate", "basic", "superordinate")
    nouns = {re.findall("[a-z]+", row[level])[-1] for row in rows for level in levels if row[level]}
    return re.compile(rf"\b({'|'.join(nouns)})s?\b", re.IGNORECASE)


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


def test_a_wide_table_and_long_labels_fit_a_phone(browser, link, short_study):
    study = short_study(shared_device="true")
    cells = "| Verantwortliche | datenschutzbeauftragte@example.org | Aufbewahrungsfrist | Zweck |"
    table = f"# Einwilligung\n\n{cells}\n|-|-|-|-|\n{cells}\n\n    {cells}\n\n"
    picture = "![Pip](pictures/puppet.svg)"
    for page in ("consent", "story"):
        text = table if page == "consent" else f"# Hallo\n\n{picture}"
        (study / "texts" / f"{page}.md").write_text(text, encoding="utf-8")
    edit(study / "texts.toml", '"Withdraw"', '"Teilnahmeeinverständniserklärung zurückziehen"')
    edit(study / "texts.toml", '"Next participant"', '"Nächste teilnehmende Person aufrufen"')
    person, inspector = inspect(browser, link(study))
    inspector(person.screen("page"))
    assert person.run("return document.querySelector('.prose img').src").startswith("blob:")
    assert person.sees_every_picture()


EVERY_SCREEN = """\
block,examples,negative_examples,contrast_examples,unnamed_examples,objects,response,correct
a,dalmatian-1|dalmatian-1|dalmatian-1,mutt,terrier,pig,,grid,cat
b,green-pepper-1,yellow-pepper,,,onion,scale,
c,yellow-truck-1,,pickup-truck,,car,text,
"""


def test_a_right_to_left_translation_with_plural_forms(browser, link, short_study):
    study = short_study(
        listed="[]",
        derived="true",
        language='"ar"',
        direction='"rtl"',
        words='["زاف", "توب", "دوك", "فيب", "كيف"]',
        plural='"{word}ات"',
    )
    (study / "trials.csv").write_text(EVERY_SCREEN, encoding="utf-8")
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
    person, inspector = inspect(browser, link(study))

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
    statements = browser.find_elements("css selector", ".statement")
    assert statements[-2].rect["x"] > statements[-1].rect["x"]
    inspector(screen)
    person.act("done")

    def look(screen):
        no_english(screen)
        if screen.name in ("feedback", "teach", "judge", "write"):
            inspector(screen)

    person.answer_until("finished", look)
    assert inspector.seen >= {"feedback", "teach", "judge", "write"}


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
