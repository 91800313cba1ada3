"""Changing a draft, alone and with others."""

import json
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from hypothesis import given
from hypothesis import strategies as st

from blick.editing.contents import folder_holding
from blick.editing.documents import ROWS, read_document, written
from blick.storage.editor_tables import source_files
from blick.study.folders import built_in
from blick_analysis.formats.tables import clean
from tests.editor.drafting import Draft, accepted, call, refusal, zip_of

SETTINGS, OBJECTS, CONSENT = "study.toml", "objects.csv", "texts/consent.md"


def test_a_changed_setting_changes_one_line_and_keeps_the_comments(draft, tmp_path):
    draft.set(SETTINGS, "trials", "examples", to=2)
    draft.set(
        SETTINGS, "questions", ROWS, next(iter(draft.rows(SETTINGS, "questions"))), "min", to=16
    )
    now = (draft.download(tmp_path) / SETTINGS).read_text(encoding="utf-8").splitlines()
    was = built_in("online").read(SETTINGS).decode().splitlines()
    assert [new for old, new in zip(was, now, strict=True) if old != new] == [
        "examples = 2",
        "min = 16",
    ]


def test_two_people_keep_all_their_changes_to_one_file(desk, either_database):
    ann = Draft.begun(desk("classic", url=either_database), "ours", "online")
    ben = Draft(desk("classic", url=either_database), "ours").look()
    first, second, third = list(ann.rows(OBJECTS))[:3]
    assert ann.set(OBJECTS, ROWS, first, to=None) == []
    assert ann.set(OBJECTS, ROWS, third, to=None, moves=True, before=second) == []
    assert ann.set(OBJECTS, ROWS, third, "basic", to="hound") == []
    assert ben.set(OBJECTS, ROWS, third, "subordinate", to="spotted") == []
    assert list(ben.rows(OBJECTS))[:2] == [third, second]
    assert {"basic": "hound", "subordinate": "spotted"}.items() <= ben.rows(OBJECTS)[third].items()

    def type_away(page, section):
        for number in range(4):
            assert page.set("texts.toml", section, "question", to=f"{section} {number}") == []

    with ThreadPoolExecutor() as pool:
        list(pool.map(type_away, (ann, ben), ("rate", "ask")))
    texts = ann.look()["texts.toml",]
    assert (texts["rate"]["question"], texts["ask"]["question"]) == ("rate 3", "ask 3")


def test_a_change_never_overwrites_what_its_author_has_not_seen(admin, draft):
    other = Draft(admin, "ours").look()
    gone, edited = list(draft.rows(OBJECTS))[:2]
    seen = other.rows(OBJECTS)
    changes = [
        {"path": [CONSENT], "was": other[CONSENT,], "now": "Theirs"},
        {"path": [SETTINGS, "title"], "was": other[SETTINGS, "title"], "now": "Free"},
        {"path": [OBJECTS, ROWS, gone, "set"], "was": "training", "now": "test"},
        {"path": [OBJECTS, ROWS, edited], "was": seen[edited], "now": None},
    ]
    draft.set(CONSENT, to="Mine")
    draft.set(OBJECTS, ROWS, gone, to=None)
    draft.set(OBJECTS, ROWS, edited, "basic", to="hound")
    assert other.send(*changes) == [0, 2, 3]
    assert (other[CONSENT,], other[SETTINGS, "title"]) == ("Mine", "Free")
    assert gone not in other.rows(OBJECTS)
    assert other.rows(OBJECTS)[edited]["basic"] == "hound"


def test_changes_sent_twice_count_once_and_leave_no_copies_behind(admin, draft):
    def stored():
        with admin.site.database.read() as connection:
            return connection.scalar(sa.select(sa.func.count()).select_from(source_files))

    before, rows = stored(), len(draft.rows(OBJECTS))
    changes = [
        {"path": [OBJECTS, ROWS, "new"], "now": {"object": "cat"}, "before": ""},
        {"path": [CONSENT], "was": draft[CONSENT,], "now": "Hello"},
    ]
    assert draft.send(*changes) == []
    revision = draft.state["revision"]
    assert draft.send(*changes) == []
    assert (draft.state["revision"], len(draft.rows(OBJECTS))) == (revision, rows + 1)
    assert draft.get("state", since=revision).status_code == 204
    assert list(accepted(draft.get("state", since=revision - 1))["documents"]) == [OBJECTS, CONSENT]
    assert stored() == before


CELL = st.text(st.sampled_from("a,;|\t\"'=\n é😀"), max_size=5).filter(lambda c: c == clean(c))


@given(st.lists(st.dictionaries(st.sampled_from(["examples", "prompt"]), CELL.filter(bool))))
def test_every_row_keeps_its_cells_and_its_id(rows):
    tree = {
        "columns": {"examples": True, "prompt": True},
        ROWS: dict(zip("abcdefgh", rows, strict=False)),
    }
    content = written("trials.csv", tree, b"")
    folder = folder_holding("", {"trials.csv": content.data})
    again = read_document(folder, "trials.csv", "trials.csv", content.entry)
    assert (again, list(again[ROWS])) == (tree, list(tree[ROWS]))


@pytest.mark.parametrize(
    "layout",
    [
        'title = "a"\ntrials.examples = 3\n[ratings]\nfirst = 2\n[trials.yes_no]\nbasic = 1\n',
        'trials = {examples = 3}\r\nquestions = [{name = "a"}]\r\n',
        "[trials.yes_no]\nbasic = 1\n[[questions]]\nname = 'a'\n[trials]\nexamples = 3",
    ],
)
def test_any_layout_of_settings_takes_a_change(layout):
    wanted = tomllib.loads(layout) | {"plural": "{word}en", "factors": {"teacher": ["a", "b"]}}
    wanted["trials"] = {"derived": False, "yes_no": {"nonmatch": 0}}
    assert tomllib.loads(written(SETTINGS, wanted, layout.encode()).data.decode()) == wanted


IMPOSSIBLE_CHANGES = [
    (["../other/study.toml"], {}),
    (["/etc/texts/a.md"], "a"),
    (["conditions/../../texts/a.md"], "a"),
    (["C:\\a.webp"], "0" * 64),
    (["pictures/new.webp"], "0" * 64),
    (["texts/new.md"], {"not": "text"}),
    (["texts/new.md"], "a\0b"),
    (["texts/new.md"], "a" * 1_000_001),
    (["texts/consent.md/texts/a.md"], "a"),
    ([SETTINGS, "exclude"], [None]),
    (["trials.csv", ROWS, "a"], {"examples": 3}),
    (["trials.csv", ROWS, "a"], ["examples"]),
    ([], 1),
]


def test_an_impossible_change_is_refused_whole(draft):
    good = {"path": [SETTINGS, "title"], "was": draft[SETTINGS, "title"], "now": "New"}
    before = draft.state
    for path, now in IMPOSSIBLE_CHANGES:
        reply = draft.post("changes", json.dumps([good, {"path": path, "now": now}]))
        assert refusal(reply), path
        assert draft.look().state == before, path


def test_a_page_of_a_deleted_draft_cannot_change_its_namesake(admin, draft):
    accepted(draft.post("delete"))
    assert draft.get("state").status_code == 410
    Draft.begun(admin, "ours", "sentences")
    assert draft.post("changes", "[]", key="the-old-one").status_code == 410


def test_each_problem_names_its_field(draft):
    question = list(draft.rows(SETTINGS, "questions"))[1]
    item = list(draft.rows(OBJECTS))[3]
    assert draft.checks()["mistakes"] == 0
    faults = {
        (SETTINGS, "trials", "examples"): 99,
        (SETTINGS, "questions", ROWS, question, "name"): "1st",
        ("texts.toml", "choose", "done"): "{unknown}",
        (OBJECTS, ROWS, item, "image"): "pictures/none.png",
        ("texts/story.md",): "",
    }
    draft.send(*({"path": path, "was": draft[path], "now": now} for path, now in faults.items()))
    found = draft.checks()
    assert {tuple(each["path"]) for each in found["problems"]} == set(faults)
    assert found["design"] is None


def test_a_trials_problem_is_at_its_cell_whatever_lies_above(draft):
    rows = {"a": {}, "b": {"examples": "pig", "prompt": "Two\nlines"}, "c": {"examples": "pog"}}
    draft.set("trials.csv", to={"columns": {"examples": True}, ROWS: rows})
    [mistake] = (each for each in draft.checks()["problems"] if each["kind"] == "mistake")
    assert mistake["path"] == ["trials.csv", ROWS, "c", "examples"]


def test_pasted_rows_are_read_with_or_without_headings(admin):
    def pasted(text):
        columns = ["examples", "prompt"]
        return call(
            admin, "rows", text.encode(), known=[*columns, "contrast_examples"], shown=columns
        )

    assert accepted(pasted('a|b\t"Which, then;\nnow?"\r\nc\t\r\n')) == [
        {"examples": "a|b", "prompt": "Which, then;\nnow?"},
        {"examples": "c", "prompt": ""},
    ]
    assert accepted(pasted("Contrast examples\tMine\na\tb")) == [
        {"contrast_examples": "a", "mine": "b"}
    ]
    assert accepted(pasted("Examples\na|b")) == [{"examples": "a|b"}]
    assert accepted(pasted("My trials\t\nExamples\tPrompt\na\tb")) == [
        {"examples": "a", "prompt": "b"}
    ]
    assert len(accepted(pasted("a\tb\nc\tPrompt"))) == 2
    assert "3 cells" in refusal(pasted("a\tb\tc"))
    assert "rows" in refusal(pasted(""))


def test_a_table_saved_another_way_becomes_a_csv_file_at_its_first_change(admin):
    folder = built_in("classic")
    files = {path: folder.read(path) for path in folder.files}
    files["Objects.tsv"] = files.pop(OBJECTS).replace(b",", b"\t")
    draft = Draft.begun(admin, "ours", "zip", zip_of(files))
    draft.set(OBJECTS, ROWS, next(iter(draft.rows(OBJECTS))), "note", to="spots")
    assert [path for path in draft.state["files"] if "bjects" in path] == [OBJECTS]
    assert draft.checks()["mistakes"] == 0


def test_the_english_is_remembered_when_a_translation_begins(draft):
    draft.set(CONSENT, to="# Our own consent")
    draft.set(SETTINGS, "language", to="de")
    draft.set(CONSENT, to="# Einwilligung")
    draft.set(SETTINGS, "language", to="de-CH")
    assert draft.state["originals"][CONSENT] == "# Our own consent"
    assert draft.state["pages"][CONSENT] == "<h1>Einwilligung</h1>\n"


def test_the_derived_table_is_offered_only_if_it_holds_for_every_condition(draft):
    before = draft.checks()["design"]
    draft.set("trials.csv", to=before["derived"])
    after = draft.checks()["design"]
    assert [after[key] for key in ("minutes", "people")] == [before["minutes"], before["people"]]
    draft.set("trials.csv", to=None)
    draft.set(SETTINGS, "factors", "amount", to=["few", "many"])
    draft.set("conditions/amount/few/study.toml", "trials", "examples", to=2)
    design = draft.checks()["design"]
    assert (design["conditions"], design["derived"]) == (["amount: few", "amount: many"], None)
