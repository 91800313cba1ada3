"""Publishing, restoring and archiving."""

import lxml.html
import sqlalchemy as sa

from blick.editing.documents import ROWS
from blick.monitoring.actions import read_log
from blick.storage.backups import back_up, restore
from blick.storage.editor_tables import source_files
from blick.storage.location import Location
from tests.editor.drafting import Draft, accepted, photograph, refusal
from tests.support.servers import Visitor

SETTINGS, STORY = "study.toml", "texts/story.md"


def log(admin):
    with admin.site.database.read() as connection:
        return [entry.action for entry in reversed(read_log(connection, study="ours"))]


def story_of(visitor):
    return visitor.enrol()[1]["pages"]["story"]


def test_a_draft_reaches_nobody_until_it_is_published_and_then_on_every_server(
    desk, either_database
):
    admin, other = desk("classic", url=either_database), desk("classic", url=either_database).site
    draft = Draft.begun(admin, "ours", "online")
    assert other.get(accepted(draft.post("preview", slot=0))["location"]).status_code == 200
    assert other.get("/s/ours").status_code == 404
    assert other.people() == []

    draft.publish().set(STORY, to="# Meet Pop")
    early = Visitor(other, "ours")
    assert "Meet Pip" in story_of(early)
    review = draft.review()
    [difference] = review["differences"]
    assert (difference["path"], ["added", "Pop"] in difference["pieces"]) == ([STORY], True)
    assert "1 unfinished" in review["consequences"][0]
    assert "design is the same" in review["consequences"][1]

    draft.publish()
    assert "Meet Pop" in story_of(Visitor(other, "ours"))
    assert "Meet Pip" in story_of(early)
    assert early.finish()["completion"]

    accepted(draft.post("restore", version=1))
    assert "Meet Pip" in story_of(Visitor(other, "ours"))
    assert "Meet Pip" in draft.look()[STORY,]

    for _ in range(2):
        accepted(draft.post("archive"))
    assert Visitor(other, "ours").enrol()[0] != 200
    accepted(draft.post("archive", undo=""))
    assert Visitor(other, "ours").enrol()[0] == 200
    assert log(admin) == [
        "published version 1: made from the built-in study online",
        "published version 2: changes to texts/story.md",
        "restored version 1",
        "archived the study",
        "took it out of the archive",
    ]


def test_only_a_reviewed_draft_without_mistakes_is_published(admin, draft):
    seen = draft.review()["revision"]
    draft.set(SETTINGS, "words", to=["fep"])
    assert "changed meanwhile" in refusal(draft.post("publish", revision=seen))
    assert "words" in draft.review()["obstacle"]
    assert "words" in refusal(draft.post("publish", revision=seen + 1))
    assert admin.site.get("/s/ours").status_code == 404


def test_the_review_names_each_kind_of_change_and_a_new_design(admin, draft):
    Visitor(draft.publish().desk.site, "ours").finish()
    draft.set(SETTINGS, "factors", "timing", to=["simultaneous", "sequential"])
    draft.set("pictures/pig.webp", to=draft.upload("pig.jpg", photograph("pink", (64, 64))))
    draft.set(
        "objects.csv", ROWS, next(iter(draft.rows("objects.csv"))), "image", to="pictures/pig.webp"
    )
    review = draft.review()
    assert [(each["path"], each["summary"]) for each in review["differences"]] == [
        (["objects.csv"], "1 row changed"),
        ([SETTINGS, "factors", "timing"], ""),
        ([], "1 file added"),
    ]
    assert "design differs" in review["consequences"][1]
    accepted(draft.post("discard", revision=review["revision"]))
    assert draft.review()["differences"] == []


def test_restoring_keeps_unpublished_changes(draft):
    draft.publish().set(STORY, to="Second")
    draft.publish().set(STORY, to="Third")
    accepted(draft.post("restore", version=1))
    assert draft.look()[STORY,] == "Third"
    assert "no such" in refusal(draft.post("restore", version=7))
    assert "archived, not deleted" in refusal(draft.post("delete"))


def test_a_draft_outlasts_a_folder_that_takes_its_name(admin, draft, own_study):
    draft.set(STORY, to="Mine")
    admin.site.register(own_study())
    assert "folder" in refusal(draft.post("publish", revision=draft.state["revision"]))
    page = lxml.html.fromstring(admin.get("/studies").text)
    assert page.xpath("//a[contains(@href, 'copy=ours')]")
    assert Draft.begun(admin, "mine", "copy", copy="ours/")[STORY,] == "Mine"


def test_files_that_nothing_holds_are_deleted(admin, draft, caplog):
    def stored():
        with admin.site.database.read() as connection:
            return set(connection.scalars(sa.select(source_files.c.sha256)))

    stray = draft.upload("a.jpg", photograph("red", (64, 64)))
    second = Draft.begun(admin, "second", "children")
    accepted(second.post("delete"))
    assert "admin deleted the draft second" in caplog.text
    assert stored() == {stray, *draft.state["files"].values()}
    for _ in range(25):
        admin.site.wait(60)
        assert admin.logged_in
    pig = draft["pictures/pig.svg",]
    draft.set("pictures/pig.svg", to=None)
    draft.get("")
    assert pig in stored(), "the removal can still be undone"
    admin.site.wait(2)
    draft.get("")
    assert stored() == set(draft.state["files"].values())


def test_drafts_and_versions_are_in_a_backup(desk, either_database, tmp_path):
    admin = desk("classic")
    draft = Draft.begun(admin, "ours", "online").publish()
    draft.set(
        "objects.csv",
        ROWS,
        "new",
        to={"object": "cat"},
        before=next(iter(draft.rows("objects.csv"))),
    )
    version = Draft(admin, "ours").look(version=1).state
    back_up(admin.site.location, tmp_path / "backup.db")
    (tmp_path / "data").rename(tmp_path / "lost")
    restore(tmp_path / "backup.db", Location(tmp_path / "data", either_database))
    again = Draft(desk("classic", url=either_database), "ours")
    assert again.look().state == draft.state
    assert again.look(version=1).state == version
