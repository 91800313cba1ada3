"""The data set folder."""

import json
import os
import zipfile

import pytest

from blick.export.codebook import DEVICE, PARTICIPANTS, codebook
from blick.participation.catalogue import Catalogue
from blick.participation.status_changes import exclude
from blick.study.folders import BUILT_INS
from blick.study.reserved import PARTICIPANT_COLUMNS, is_taken_in_trials
from blick.study.trial_table import COLUMNS
from blick_analysis.dataset.loading import load_dataset
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.spreadsheet import unescape
from tests.support.designs import build
from tests.support.servers import Visitor, run_blick
from tests.support.sites import built_in_study, edit, read_csv, set_key

AWKWARD = ['Zoë, "quoted"\r\nسلم 😀', "=1+1", "+x", "-x", "@x", "\t=x", "'=x", "'plain", " a "]


def names_of(app, study):
    with app.database.read() as connection:
        return Catalogue().version(connection, study, 1).names


def test_choices_hold_grid_positions_click_order_and_times(site, either_database):
    app = site(url=either_database)
    visitor, names = Visitor(app), names_of(app, "classic")
    visitor.enrol()
    app.wait(2.5)
    visitor.finish(choose=lambda step: [step["objects"][7], step["objects"][2]], rt_ms=812.4)
    trial = [step for step in visitor.steps if step["kind"] == "choose"][4]
    rows = [row for row in read_csv(app.export() / "choices.csv") if row["trial"] == "5"]
    assert [row["object"] for row in rows] == [names[key] for key in trial["objects"]]
    chosen = [(row["position"], row["click_order"]) for row in rows if row["selected"] == "1"]
    assert chosen == [("3", "2"), ("8", "1")]
    assert {(r["word"], r["examples"], r["teacher_examples"], r["rt_ms"]) for r in rows} == {
        (trial["word"], "|".join(names[key] for key in trial["examples"]), "3", "812")
    }
    (person,) = read_csv(app.export() / "participants.csv")
    assert (person["started_utc"], person["finished_utc"], person["duration_s"]) == (
        "2027-01-15T08:00:00Z",
        "2027-01-15T08:02:30Z",
        "150.0",
    )


def test_a_learners_picks_are_examples_that_the_teacher_did_not_give(site, own_study):
    app = site(own_study(sampling='"learner"', ratings='"nobody"'))
    visitor, names = Visitor(app, "ours"), names_of(app, "ours")
    visitor.finish()
    step = visitor.steps[-1]
    row = read_csv(app.export() / "choices.csv")[-1]
    assert row["examples"].split("|") == [
        names[k] for k in step["examples"] + step["candidates"][:2]
    ]
    assert row["teacher_examples"] == "1"


@pytest.mark.parametrize("study", BUILT_INS)
def test_the_codebook_describes_every_column_and_every_step_is_exported(site, study):
    app = site(study)
    visitor = Visitor(app, study)
    visitor.finish()
    out = app.export()
    described = {(row["file"], row["column"]): row for row in read_csv(out / "codebook.csv")}
    exported_steps = set()
    for path in set(out.glob("*.csv")) - {out / "codebook.csv"}:
        for row in read_csv(path):
            exported_steps.add(row.get("step"))
            for column, cell in row.items():
                entry = described[path.name, column]
                assert entry["description"]
                {"text": str, "integer": int, "number": float}[entry["type"]](cell or 0)
    assert exported_steps - {None} == {str(step["step"]) for step in visitor.steps}
    assert json.loads((out / "study.json").read_bytes())["versions"][0]["participants"] == 1


def test_no_question_can_take_the_name_of_a_column():
    assert {column.name for column in (*PARTICIPANTS, *DEVICE)} < set(PARTICIPANT_COLUMNS)
    files = codebook(built_in_study(name).study for name in ("contrast", "sampling", "norming"))
    names = {c.name for file in files.values() if file[1].name == "trial" for c in file}
    free = {name for name in names if not is_taken_in_trials(name) and name not in COLUMNS}
    assert free == {"alternative", "category"}


def test_any_text_survives_and_stays_text_under_an_ascii_locale_in_another_zone(site, tmp_path):
    app = site("online")
    for text in AWKWARD:
        Visitor(app, "online").finish(questionnaire={"comments": text})
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = run_blick(
        "export", tmp_path / "out", "--data", app.location.data, env=ascii_only | {"TZ": "JST-9"}
    )
    assert read_csv(tmp_path / "out/participants.csv")[0]["started_utc"] == "2027-01-15T08:00:00Z"
    assert "9 participants of online (9 finished)" in done.stdout
    cells = [row["comments"] for row in read_csv(tmp_path / "out/participants.csv")]
    assert [unescape(cell) for cell in cells] == AWKWARD
    assert not [cell for cell in cells if cell[0] in "=+-@\t"]


def test_unfinished_and_excluded_people_are_marked(site):
    app = site("children")
    for _ in range(2):
        Visitor(app, "children").finish()
    Visitor(app, "children").enrol()
    app.act(exclude, app.people()[1].id, "Sibling helped")
    rows = read_csv(app.export() / "participants.csv")
    assert [(row["status"], row["exclusion_reason"], row["age_months"]) for row in rows] == [
        ("finished", "", "12.0"),
        ("excluded", "Sibling helped", "12.0"),
        ("unfinished", "", ""),
    ]


def test_an_object_that_changed_between_versions_gets_a_name_of_its_own(site, own_study):
    folder = own_study("order-effects")
    app = site(folder)
    Visitor(app, "ours").finish()
    (folder / "pictures/cat.svg").write_bytes((folder / "pictures/puppet.svg").read_bytes())
    app.register(folder)
    Visitor(app, "ours").finish()
    objects = {row["object"]: row for row in read_csv(app.export() / "objects.csv")}
    assert len(objects) == 46
    assert len({(app.export() / objects[n]["image"]).read_bytes() for n in ("cat", "cat@v2")}) == 2
    rows = read_csv(app.export() / "choices.csv")
    saw = {(row["participant"], row["object"]) for row in rows if row["object"].startswith("cat")}
    assert saw == {(app.people()[0].code, "cat"), (app.people()[1].code, "cat@v2")}


def export_after_edits(site, folder, *edits):
    """One person in each version. Each edit gives a file, and what makes its new text."""
    app = site(folder)
    Visitor(app, "ours").finish()
    for name, changed in edits:
        (folder / name).write_text(changed((folder / name).read_text("utf-8")), "utf-8")
        app.register(folder)
        Visitor(app, "ours").finish()
    assert len({person.version for person in app.people()}) == len(edits) + 1
    return load_dataset(app.export()).objects


RETITLE = ("study.toml", lambda text: text.replace('title = "', 'title = "New '))


def test_a_renamed_category_or_a_comment_in_a_drawing_splits_no_object(site, own_study):
    rename = ("objects.csv", lambda text: text.replace(",dog,", ",hound,"))
    comment = ("pictures/cat.svg", lambda text: text.replace("</svg>", "<!-- Ours -->\n</svg>"))
    objects = export_after_edits(site, own_study("order-effects"), rename, RETITLE, comment)
    assert (len(objects), (objects["basic"] == "hound").sum()) == (45, 9)


def test_taxonomies_that_contradict_each_other_stand_side_by_side_once(site, own_study):
    move = ("objects.csv", lambda text: text.replace(",dog,animal", ",dog,pet"))
    folder = own_study("order-effects", examples=2)
    objects = export_after_edits(site, folder, move, RETITLE, RETITLE)
    assert len(objects) == 90


def test_a_clock_that_is_set_back_gives_no_negative_duration(site):
    app = site("children")
    visitor = Visitor(app, "children")
    visitor.enrol()
    app.wait(-60)
    visitor.finish()
    (person,) = read_csv(app.export() / "participants.csv")
    assert (person["duration_s"], person["finished_utc"]) == ("0.0", person["started_utc"])


def test_a_labs_factors_rules_and_kinds_of_question_reach_the_export(site, tmp_path):
    app = site(build("instructions", tmp_path), build("practice", tmp_path), "contrast")
    replies = {"knowledge": 6, "cues": ["What it is for", "Shape"]}
    for _ in range(2):
        Visitor(app, "instructions").finish(questionnaire=replies)
    out = app.export("a", study="instructions")
    assert [
        (p["teacher"], p["knowledge"], p["cues"]) for p in read_csv(out / "participants.csv")
    ] == [(level, "6", "Shape|What it is for") for level in ("expert", "novice")]
    (version,) = json.loads((out / "study.json").read_bytes())["versions"]
    assert "begun to learn" in version["conditions"]["teacher"]["novice"]["pages"]["story"]
    assert (out / version["question_pictures"]["pictures/puppet.svg"]).stat().st_size

    right = {"choose": lambda step: step.get("correct", []), "ask": True}
    Visitor(app, "practice").finish(**right)
    out = app.export("b", study="practice")
    (person,) = read_csv(out / "participants.csv")
    assert (person["checks_passed"], person["checks_failed"], person["order"]) == ("2", "1", "")
    wrong = [row["object"] for row in read_csv(out / "practice.csv") if row["correct"] == "0"]
    assert (wrong, {row["block"] for row in read_csv(out / "choices.csv")}) == (["crane"], {"test"})
    assert json.loads((out / "study.json").read_bytes())["exclude"] == ["checks_passed<3"]

    about = json.loads((app.export("c", study="contrast") / "study.json").read_bytes())
    assert [(each["name"], each["varies"], each["levels"]) for each in about["factors"]] == [
        ("list", "between", ["a", "b", "c"]),
        ("alternative", "within", ["none", "unnamed", "named"]),
        ("target_shown", "within", ["first", "second"]),
    ]


def test_typed_answers_survive_and_stay_text(site):
    app = site("norming")
    Visitor(app, "norming").finish(
        write=lambda step: (AWKWARD * 9 + ["a,\r\nb"] * 99)[step["step"] * 2]
    )
    typed = {row["text"] for row in read_csv(app.export() / "typed_answers.csv")}
    assert set(map(unescape, typed)) == {*AWKWARD, "a,\r\nb"}
    assert not [cell for cell in typed if cell[0] in "=+-@\t"]


def test_an_export_replaces_an_earlier_one_and_nothing_else(site, tmp_path):
    app = site("children")
    assert read_csv(app.export() / "participants.csv") == []
    (tmp_path / "export/notes.txt").write_text("mine")
    Visitor(app, "children").finish()
    assert len(read_csv(app.export() / "participants.csv")) == 1
    assert (tmp_path / "export/notes.txt").read_text() == "mine"
    (tmp_path / "export/study.json").unlink()
    with pytest.raises(InputError, match="not an earlier export"):
        app.export()
    assert not list(tmp_path.rglob(".blick-*"))


@pytest.mark.parametrize(
    ("name", "form"), [("data/blick.db", "payments"), ("a.zip", "csv"), ("a.xlsx", "excel")]
)
def test_no_other_file_is_overwritten(site, tmp_path, name, form):
    app = site("children")
    (tmp_path / name).touch()
    with pytest.raises(InputError, match="already exists"):
        app.export(name, form)


@pytest.mark.parametrize("name", ["export", "export.zip"])
def test_another_databases_export_of_the_same_study_is_not_replaced(site, tmp_path, name):
    app = site("children")
    assert app.export(name) == app.export(name)
    app.database.close()
    (tmp_path / "data").rename(tmp_path / "first")
    later = site("online")
    later.wait(5)
    with pytest.raises(InputError, match="not an earlier export"):
        later.export(name, study=later.register("children"))


def test_a_change_of_format_leaves_no_table_of_the_earlier_export(site):
    app = site("children")
    stays, leaves = Visitor(app, "children"), Visitor(app, "children")
    stays.finish()
    leaves.finish()
    code = app.people()[1].code
    assert code in (app.export() / "choices.csv").read_text()
    leaves.withdraw()
    out = app.export(form="psych-ds")
    assert not [path for path in out.rglob("*.csv") if code.encode() in path.read_bytes()]
    for readable in (out, app.export("archive.zip", "psych-ds")):
        assert len(load_dataset(readable).choices) == 30


def test_a_picture_that_is_redrawn_after_the_first_have_rated_is_rated_again(site, own_study):
    folder = own_study(ratings='"first"', first=1)
    app = site(folder)
    Visitor(app, "ours").finish()
    edit(folder / "pictures/dalmatian-1.svg", "</svg>", '<circle r="1"/></svg>')
    app.register(folder)
    Visitor(app, "ours").finish()
    rated = {row["object_a"] for row in read_csv(app.export() / "ratings.csv")}
    assert {"dalmatian-1", "dalmatian-1@v2"} <= rated


def test_a_question_renamed_only_in_letter_case_stays_one_column(site, own_study):
    folder = own_study("children")
    app = site(folder)
    Visitor(app, "ours").finish()
    set_key(folder, "name", '"Age_Months"')
    app.register(folder)
    Visitor(app, "ours").finish()
    assert [row["age_months"] for row in read_csv(app.export() / "participants.csv")] == [
        "12.0"
    ] * 2


def test_versions_that_cannot_be_pooled_are_refused(site, own_study, tmp_path):
    folder = own_study("sentences")
    app = site(folder)
    Visitor(app, "ours").finish()
    set_key(folder, "scale", 3)
    app.register(folder)
    Visitor(app, "ours").finish()
    assert "--where version=2" in run_blick("fit", app.export(), "--out", tmp_path / "r").stderr
    with pytest.raises(InputError, match="as a study of sentences"):
        app.register(own_study(folder="other/ours"))


def test_a_zip_holds_the_same_files(site):
    app = site("children")
    Visitor(app, "children").finish()
    with zipfile.ZipFile(app.export("data.zip")) as archive:
        assert archive.read("choices.csv") == (app.export() / "choices.csv").read_bytes()


def test_the_study_must_be_named_only_where_it_is_in_doubt(site):
    app = site("children", "online")
    Visitor(app, "children").finish()
    assert read_csv(app.export() / "participants.csv")[0]["study"] == "children"
    Visitor(app, "online").finish()
    with pytest.raises(InputError, match="--study: children, online"):
        app.export()
    with pytest.raises(InputError, match="no study called classic"):
        app.export(study="classic")


def test_exporting_where_nothing_was_served_makes_no_database(tmp_path):
    done = run_blick("export", "out", cwd=tmp_path)
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
    assert done.stderr.startswith("Error: There is no database at")
