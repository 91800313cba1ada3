"""The editor in a real browser, against a real server."""

from selenium.webdriver import Keys

from blick.study.settings import Settings
from tests.browser.participant import Participant
from tests.editor.builder import Builder
from tests.editor.drafting import photograph
from tests.support.servers import Visitor

# Each kind's first photograph is an example.
KINDS = {
    ("plant", "flower", "rose"): ("#d22", "#c33", "#b44"),
    ("plant", "flower", "iris"): ("#52d", "#63c", "#74b"),
    ("tool", "hammer", "mallet"): ("#876", "#765", "#654"),
}
FIELDS = "return [...document.querySelectorAll('input, select, textarea, fieldset')].map(e => e.id)"


def leaves(tree, path):
    for key, value in tree.items():
        yield from leaves(value, f"{path}/{key}") if isinstance(value, dict) else [f"{path}/{key}"]


def add_and_sort_photographs(me, folder):
    folder.mkdir()
    for (*_, kind), colours in KINDS.items():
        for number, colour in enumerate(colours, 1):
            (folder / f"{kind} {number}.jpg").write_bytes(photograph(colour))
    me.click("Select all", "Remove")
    me.find("#add-pictures").send_keys(str(folder / "iris 1.jpg"))
    me.sees(".tray", "1 in no category")
    (folder / "iris 1.jpg").rename(folder / ".hidden")
    me.drop(folder, on="#section h2")
    me.sees(".tray", "9 in no category")
    for domain, basic, kind in KINDS:
        me.named(f"{kind}-1", "button").send_keys(Keys.SPACE)
        me.press(Keys.ARROW_RIGHT, Keys.SPACE, Keys.ARROW_RIGHT, Keys.ENTER)
        me.press(domain, Keys.TAB, basic, Keys.TAB, kind, Keys.ENTER)
        me.sees(f"[aria-label={domain}] [aria-label={basic}] [aria-label={kind}]", f"{kind}-3")
    assert not me.all(".tray .tile")
    me.click("rose-1", "iris-1", "mallet-1", "Example")
    me.until(lambda: all(image.get_property("naturalWidth") for image in me.all(".tile img")))
    me.check_page()


def write_the_trials(me):
    me.click("Trials", "Start an empty table", "Add a column", "Contrast examples", "Add a trial")
    me.click("Examples of row 1: pick", "rose-1")
    me.check_page()
    me.click("Done", "Contrast examples of row 1: pick", "iris-1", "Done")
    me.choose("Foil of row 1", "named")
    me.click("Paste rows")
    me.type("Rows", "Examples,Foil\nrose-1,none\nmalet-1,")
    me.click("Take the rows")
    me.sees(".problems", "mallet-1")
    me.check_page()
    # The list of checks leads to the cell, which the keyboard alone can mend.
    me.click("Settings")
    me.find(".finding.mistake").click()
    me.press(Keys.ENTER)
    me.type("Or type their names, joined by |", "mallet-1" + Keys.ESCAPE)
    assert "No mistakes" in me.settled()


def rename_what_the_study_names_in_several_places(me):
    me.click("Texts", "Story")
    me.choose("As seen by", "foil: named")
    me.type("Story", "Two kinds")
    me.click("Settings")
    me.choose("As seen by", "Everyone")
    me.type("Exclude", "foil = named")
    me.click("Design", "Rename the level named")
    me.type("New name", "told" + Keys.ENTER)
    me.click("Rename the factor foil")
    me.type("New name", "Rival" + Keys.ENTER)
    me.click("Rename the factor rival")
    me.type("New name", "mistaken" + Keys.ENTER)
    me.sees(".toast", "mistaken")
    me.click("Undo", "Pictures", "Select none", "iris-1")
    me.type("Name", "flag" + Keys.ENTER)
    me.click("Trials")
    me.named("Contrast examples of row 1: flag", "button")
    assert me.named("Rival of row 1").get_property("value") == "told"
    me.click("Settings")
    assert me.named("Exclude").get_property("value") == "rival=told"
    me.type("Exclude", Keys.DELETE)
    assert "No mistakes" in me.settled()


def test_from_an_empty_server_to_the_report(serve, new_browser, tmp_path):
    server, me = serve(), Builder(new_browser())
    me.log_in(server)
    me.begin("Our flowers", "order-effects")
    add_and_sort_photographs(me, tmp_path / "photographs")

    me.click("Design", "three-first", "sequential", "Familiarization")
    me.type("Factor", "foil")
    me.type("Levels, with commas between them", "none, named" + Keys.ENTER)
    me.check_page()
    write_the_trials(me)
    rename_what_the_study_names_in_several_places(me)
    me.sees(".numbers", "2\nconditions")

    editor = me.browser.current_window_handle
    me.choose("Condition", "rival: told")
    me.click("Preview")
    me.browser.switch_to.window(me.until(lambda: set(me.browser.window_handles) - {editor}).pop())
    me.sees("body", "Preview")
    me.browser.close()
    me.browser.switch_to.window(editor)

    me.click("Publish", "Publish version 1")
    link = me.find("#link").get_attribute("value")
    assert link == f"{server.url}/s/Our-flowers"

    # The second to arrive has the contrast, and is still at work when the study changes.
    Visitor(server, "Our-flowers").finish()
    person = Participant(new_browser(), link).agree()
    person.answer_until("choose")
    assert any("Two kinds" in screen.text for screen, _ in person.answers.values())
    me.click("Edit", "Texts", "Debrief")
    me.type("Debrief", "# Many **thanks**")
    me.sees(".page strong", "thanks")
    me.check_page()
    me.click("Publish")
    me.sees(".meaning", "1 finished, 1 unfinished")
    me.sees(".differences", "thanks")
    me.check_page()
    me.click("Publish version 2")
    me.sees("#heading", "version 2")

    assert "suspicious coincidence" in person.answer_until("finished").text
    assert sorted(len(screen.evidence["contrast"]) for screen, _ in person.given("choose")) == [
        0,
        1,
    ]
    for _ in range(2):
        assert "Many" in Visitor(server, "Our-flowers").finish()["completion"]["debrief"]

    me.click("Report", "Build", "Open the report")
    me.sees("body", "rival")


def test_nothing_typed_is_lost_to_a_colleague_an_outage_or_a_restart(serve, new_browser):
    server, ann, ben = serve(), Builder(new_browser()), Builder(new_browser())
    ann.log_in(server)
    ann.begin("ours", "children")
    ben.log_in(server)
    ben.click("ours", "Texts", "Story")
    ann.click("Texts", "Story")
    ann.type("Story", "Once")
    ben.sees(".page", "Once")

    server.kill()
    ann.named("Story").send_keys(" upon a time")
    ben.named("Story").send_keys(" more")
    ben.click("Settings")
    ben.type("Title", "Ben's title")
    ben.sees("#editor", "kept in this browser")
    editor = ben.browser.current_url
    ben.browser.get("about:blank")
    server.start()
    ann.settled()

    ben.browser.get(editor)
    ben.sees(".conflict", "Yours\nOnce more")
    ben.sees(".conflict", "Theirs\nOnce upon a time")
    ben.browser.get_log("browser")
    ben.check_page()
    ben.click("Texts", "Story")
    ben.type("Story", "Once upon a time, and once more")
    ben.click("Keep mine")
    ann.sees(".page", "Once upon a time, and once more")
    ann.click("Settings")
    assert ann.named("Title").get_property("value") == "Ben's title"

    ann.type("Language", "pl")
    ann.click("Texts", "Buttons and prompts", "Only what is left to translate")
    left = int(ann.find("[aria-pressed=true] .badge").text.split()[0])
    ann.type("Continue", "Dalej")
    ann.sees("[aria-pressed=true] .badge", f"{left - 1} left")
    assert ann.find(".short-text .original").text == "Continue"
    assert ann.named("Unsent, few")
    ann.browser.get_log("browser")
    fields = set()
    for section in ("Texts", "Questions", "Recordings", "Design", "Settings"):
        ann.click(section)
        ann.check_page()
        fields |= set(ann.browser.execute_script(FIELDS))
    declared = Settings(title="?").model_dump(exclude={"sentences", "questions"})
    assert set(leaves(declared, "at-study.toml")) <= fields
    ann.click("All studies", "classic", "Edit", "Trials")
    ann.settled()
    ann.check_page()
    ann.click("Copy to edit")
    ann.named("The study to copy")
    ann.check_page()
