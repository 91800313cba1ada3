"""Where a study comes from, which version newcomers get, and what a new version does to slots."""

import shutil
from collections import Counter

import pytest
from PIL import Image

from blick.participation.catalogue import EDITOR, list_versions, study_row
from blick.participation.publishing import foresee, publish, restore, set_archived
from blick.participation.status_changes import exclude
from blick.storage.schema import opened
from blick.study.loading import load_study
from blick.web.drafts import preview_page, store_preview
from blick.web.startup import prepare
from blick_analysis.formats.errors import InputError
from tests.support.servers import Visitor
from tests.support.sites import edit, set_key

ONE_CELL = {"order": '"one-first"', "timing": '"simultaneous"'}


@pytest.fixture
def folder(own_study):
    return own_study("order-effects", **ONE_CELL)


def stored_versions(location):
    with opened(location) as database, database.read() as connection:
        return study_row(connection, "ours").version, len(list_versions(connection, "ours"))


def from_editor(app, folder):
    loaded = load_study(str(folder))
    return app.act(publish, loaded.study, loaded.assets, EDITOR)


def fill(app):
    while (visitor := Visitor(app, "ours")).enrol()[0] == 200:
        visitor.finish()


def test_another_folder_of_the_same_name_is_refused_and_nothing_changes(site, folder, tmp_path):
    location = site("sentences").location
    prepare(location, (str(folder),))
    other = shutil.copytree(folder, tmp_path / "elsewhere/ours")
    assert prepare(location, (str(other),)).versions == {"ours": 1}

    set_key(other, "title", '"Another"')
    with pytest.raises(InputError, match=r"(?s)comes from the folder .*add --replace"):
        prepare(location, ("children", str(other)))
    assert stored_versions(location) == (1, 1)
    assert "children" not in " ".join(prepare(location, (str(folder),)).notes)

    assert prepare(location, (str(other),), replace=True).versions == {"ours": 2}
    with pytest.raises(InputError, match="elsewhere"):
        prepare(location, (str(folder),))


def test_a_folder_that_was_moved_and_edited_is_the_same_study(site, folder, tmp_path):
    location = site("sentences").location
    prepare(location, (str(folder),))
    moved = shutil.move(folder, tmp_path / "new place/ours")
    set_key(moved, "title", '"Edited"')
    assert prepare(location, (str(moved),)).versions == {"ours": 2}
    set_key(shutil.copytree(moved, folder), "title", '"A stranger at the old place"')
    with pytest.raises(InputError, match="new place"):
        prepare(location, (str(folder),))


def test_machines_that_share_a_database_keep_the_folder_in_places_of_their_own(
    site, folder, tmp_path, postgres_url
):
    location = site("sentences", url=postgres_url).location
    prepare(location, (str(folder),))
    second = shutil.move(folder, tmp_path / "second machine/ours")
    assert prepare(location, (str(second),)).versions == {"ours": 1}
    for number, (old, new) in enumerate([(second, folder), (folder, second)], 2):
        set_key(shutil.move(old, new), "title", f'"Edit {number}"')
        assert prepare(location, (str(new),)).versions == {"ours": number}
    stranger = shutil.move(second, tmp_path / "third machine/ours")
    set_key(stranger, "title", '"Another"')
    with pytest.raises(InputError, match="--replace"):
        prepare(location, (str(stranger),))


def test_a_study_stored_without_a_source_keeps_its_consent_and_code(site, folder, tmp_path):
    app = site(folder)
    app.set(source=None)
    paying, other = (shutil.copytree(folder, tmp_path / each / "ours") for each in "ab")
    set_key(paying, "code", '"OTHER"')
    (other / "texts/consent.md").write_text("# Other terms")
    for stranger in (paying, other):
        with pytest.raises(InputError, match="another consent text or completion code"):
            prepare(app.location, (str(stranger),))
    set_key(folder, "title", '"Edited at the upgrade"')
    assert prepare(app.location, (str(folder),)).versions == {"ours": 2}


def test_a_restart_takes_a_photograph_from_the_database(site, folder, monkeypatch):
    location = site("sentences").location
    Image.new("RGB", (40, 30), "red").save(folder / "pictures/cat.png")
    edit(folder / "objects.csv", "cat.svg", "cat.png")
    prepare(location, (str(folder),))
    monkeypatch.delattr(Image.Image, "save")
    assert prepare(location, (str(folder),)).versions == {"ours": 1}


def test_a_study_off_the_command_line_keeps_its_people_and_takes_no_others(site, folder):
    app = site(folder, "sentences")
    stays, leaves = Visitor(app, "ours"), Visitor(app, "ours")
    assert stays.enrol()[0] == leaves.enrol()[0] == 200
    [note] = prepare(app.location, ("sentences",), replace=True).notes
    assert note.startswith("ours is in this database and not on the command line")
    app.serve("sentences")
    assert app.get("/s/ours").status_code == 200
    assert app.get("/api/studies/ours").json["state"] == "closed"
    assert Visitor(app, "ours").enrol()[1]["error"] == "closed"
    assert stays.enrol()[0] == leaves.withdraw()[0] == 200
    assert stays.finish()["completion"]


def test_what_the_editor_publishes_restores_and_archives_holds_on_every_server(
    site, folder, either_database
):
    here, there = (site("sentences", url=either_database) for _ in range(2))

    def title():
        reply = Visitor(there, "ours").enrol()[1]
        return reply.get("title") or reply["error"]

    assert title() == "unknown_study"
    for name in ("One", "Two"):
        set_key(folder, "title", f'"{name}"')
        from_editor(here, folder)
        assert title() == name
    under_way = Visitor(there, "ours")
    under_way.enrol()
    under_way.answer(under_way.steps[:3])
    assert here.act(restore, "ours", 1).consequences[0].startswith("Newcomers get version 1")
    assert title() == "One"
    under_way.server = here
    assert under_way.enrol()[1]["title"] == "Two"
    assert under_way.finish()["completion"]
    assert prepare(here.location, ()).versions == {"classic": 1, "ours": 1}
    with pytest.raises(InputError, match="comes from the editor"):
        prepare(here.location, (str(folder),))
    for archived, expected in ((True, "closed"), (False, "One")):
        with here.database.write() as connection:
            set_archived(connection, "ours", archived)
        assert title() == expected


def test_an_archived_folder_stays_so_over_a_restart_and_can_be_opened_again(site, folder):
    app = site("sentences")
    prepare(app.location, (str(folder),))
    with app.database.write() as connection:
        set_archived(connection, "ours", True)
    prepared = prepare(app.location, (str(folder),))
    assert prepared.notes[0].startswith("ours is archived")
    app.serve(*prepared.versions)
    assert Visitor(app, "ours").enrol()[1]["error"] == "closed"
    app.set(archived=False)
    assert Visitor(app, "ours").enrol()[0] == 200


def test_the_default_study_gives_way_to_the_editors_of_its_name(site, own_study):
    app = site("sentences")
    from_editor(app, own_study("order-effects", "classic"))
    assert prepare(app.location, ()).versions == {"classic": 1}


def test_a_previews_files_lapse_with_it_unless_they_were_published(site, folder):
    app, addresses = site("sentences"), []
    for colour in ("red", "blue", "green"):
        drawing = f'<svg xmlns="http://www.w3.org/2000/svg"><rect fill="{colour}"/></svg>'
        (folder / "pictures/cat.svg").write_text(drawing)
        draft = load_study(str(folder))
        path = store_preview(app.store, preview_page(draft.study), draft.assets)
        addresses += [f"/{path}", f"/assets/{draft.study.pictures['cat']}"]
        if colour == "red":
            from_editor(app, folder)
        app.wait(24 * 60 + 1 if colour == "blue" else 0)
    assert [app.get(each).status_code for each in addresses] == [404, 200, 404, 404, 200, 200]


def test_each_design_is_balanced_on_its_own(site, folder, either_database):
    app = site(folder, url=either_database)
    app.set(target=8)
    for _ in range(4):
        Visitor(app, "ours").finish()
    set_key(folder, "title", '"Only reworded"')
    app.register(folder)
    late = Visitor(app, "ours")
    late.enrol()
    set_key(folder, "timing", '["simultaneous", "sequential"]')
    coming = app.act(foresee, load_study(str(folder)).study)
    assert (coming.changes_design, coming.finished, coming.unfinished) == (True, 4, 1)
    assert "up to 8 more can finish, which makes 12 in all" in coming.consequences[-1]
    app.register(folder)
    fill(app)
    late.finish()
    people = app.people()
    assert [each.slot for each in people] == [*range(5), *range(8)]
    assert not any(each.surplus for each in people)
    assert list(Counter(each.conditions["timing"] for each in people[5:]).values()) == [4, 4]

    app.act(exclude, people[1].id, "Asleep")
    assert Visitor(app, "ours").enrol()[1]["error"] == "full"
    app.act(restore, "ours", 2)
    assert Visitor(app, "ours").enrol()[1]["error"] == "closed"
    app.set(state="open")
    fill(app)
    assert [each.slot for each in app.people()[13:]] == [1, 5, 6, 7]


def test_a_new_design_opens_no_places_in_a_study_whose_last_people_are_at_work(site, folder):
    app = site(folder)
    app.set(target=2)
    Visitor(app, "ours").finish()
    at_work = Visitor(app, "ours")
    at_work.enrol()
    set_key(folder, "timing", '["simultaneous", "sequential"]')
    app.register(folder)
    assert Visitor(app, "ours").enrol()[1]["error"] == "closed"
    assert at_work.finish()["completion"]


def test_the_first_people_of_a_later_version_rate_its_new_objects(site, folder):
    set_key(folder, "ratings", '"first"')
    with (folder / "study.toml").open("a") as settings:
        settings.write("\n[ratings]\nfirst = 1\n")
    app = site(folder)

    def rates():
        visitor = Visitor(app, "ours")
        visitor.finish()
        return any(step["kind"] == "rate" for step in visitor.steps)

    assert [rates(), rates()] == [True, False]
    edit(folder / "objects.csv", "\ncat,", "\nkitten,")
    app.register(folder)
    assert [rates(), rates()] == [True, False]
