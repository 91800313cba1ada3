"""A study's files as labs really keep them, and what must not get through."""

import shutil
import wave
from pathlib import Path
from unicodedata import normalize

import pandas as pd
import pytest

from blick.study.loading import load_study
from blick.study.queries import queries
from blick.study.texts import english_texts, with_defaults
from blick.study.translation import untranslated
from blick_analysis.formats.errors import InputError
from tests.support.sites import built_in_study, edit, set_key

MEDIA = Path(__file__).parent / "media"


def study_in(folder):
    return load_study(str(folder)).study


def mistakes(folder):
    with pytest.raises(InputError) as error:
        load_study(str(folder))
    return str(error.value)


@pytest.mark.parametrize(("source", "table"), [("classic", "objects"), ("sentences", "items")])
def test_a_workbook_gives_the_same_study(own_study, source, table):
    folder = own_study(source, folder=source)
    pd.read_csv(folder / f"{table}.csv").to_excel(folder / f"{table.title()}.xlsx", index=False)
    (folder / f"{table}.csv").unlink()
    assert load_study(str(folder)) == built_in_study(source)


def test_text_in_a_code_page_is_refused_with_its_line(own_study):
    folder = own_study()
    (folder / "texts/consent.md").write_bytes("# Hello\n\n£1.50. It’s voluntary".encode("cp1252"))
    assert "texts/consent.md, line 3: the text is not UTF-8. Save it as UTF-8" in mistakes(folder)


def test_names_match_as_on_windows_and_a_mac(own_study):
    folder = own_study("children", words='["fèp", "b", "c"]')
    before = study_in(folder).pictures
    (folder / "pictures/pig.svg").rename(folder / normalize("NFD", "pictures/COCHON-É.SVG"))
    edit(folder / "objects.csv", "pictures/pig.svg", r"Pictures\cochon-é.svg")
    (folder / "recordings").mkdir()
    shutil.copy(MEDIA / "tone.m4a", folder / normalize("NFD", "recordings/ask-question-fèp.MP3"))
    for clutter in ("desktop.ini", "Thumbs.db", "._ask.mp3"):
        (folder / "recordings" / clutter).write_text("x")
    study = study_in(folder)
    assert study.pictures == before
    assert {name: asset[-4:] for name, asset in study.recordings.items()} == {
        "ask-question-fèp": ".m4a"
    }


@pytest.mark.parametrize("link", ["pictures/pig.svg", "pictures", "texts/story.md"])
def test_a_link_out_of_the_folder_is_refused(own_study, tmp_path, link):
    folder = own_study()
    (folder / link).symlink_to((folder / link).rename(folder / "inside"))
    (folder / "loop").symlink_to(folder)
    assert study_in(folder).pictures == built_in_study("classic").study.pictures
    (folder / link).unlink()
    (folder / link).symlink_to((folder / "inside").rename(tmp_path / "outside"))
    assert "must lie inside the study's folder" in mistakes(folder)


def silence(path, frames):
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(2 * frames))


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("mp3", lambda path: path.write_bytes(b""), "holds no sound"),
        ("mp3", lambda path: path.write_bytes(b"not a sound " * 500), "holds no sound"),
        ("m4a", lambda path: path.write_bytes(b"not a sound " * 500), "holds no sound"),
        ("wav", lambda path: silence(path, 0), "holds no sound"),
        ("ogg", lambda path: shutil.copy(MEDIA / "tone.ogg", path), "cannot play audio/ogg"),
        ("mp3", lambda path: shutil.copy(MEDIA / "tone.ogg", path), "cannot play audio/ogg"),
        ("m4a", lambda path: shutil.copy(MEDIA / "lossless.m4a", path), "cannot play audio/mp4"),
    ],
)
def test_a_recording_that_some_participants_could_not_hear_is_refused(
    own_study, name, write, message
):
    folder = own_study("children")
    (folder / "recordings").mkdir()
    silence(folder / "recordings/finished-child.wav", 800)
    write(folder / f"recordings/teach-ready.{name}")
    found = mistakes(folder)
    assert "has 1 mistake" in found
    assert message in found


def test_a_page_shows_the_folders_pictures_and_keeps_html_as_text(own_study):
    folder = own_study()
    story = folder / "texts/story.md"
    shutil.copy(MEDIA / "sideways.heic", folder / "texts/our lab.heic")
    story.write_text("# Hi <script>x</script>\n\n![a](pictures/pig.svg) ![b](<our lab.heic>)")
    loaded = load_study(str(folder))
    html = loaded.study.pages["story"]
    assert html.startswith("<h1>Hi &lt;script&gt;")
    shown = [name for name in loaded.assets if f'src="../assets/{name}"' in html]
    assert sorted(name.split(".")[1] for name in shown) == ["svg", "webp"]
    story.write_text("# Hi\n\n![a](https://a.example/b.png)")
    assert "line 3: https://a.example/b.png: save the picture in the study's" in mistakes(folder)
    story.write_text("![a](../../secret.png)")
    assert "must lie inside the study's folder" in mistakes(folder)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a = " + "9" * 5000, "too many digits"),
        ("a" + ".a" * 20_000 + " = 1", "line 1: a key has over 32 dotted parts"),
        ("a = { b" + ' . "c d"' * 5000 + " = 1 }", "line 1: a key has over 32 dotted parts"),
    ],
    ids=["number", "key", "inner key"],
)
def test_absurd_toml_is_refused(own_study, line, message):
    folder = own_study()
    (folder / "study.toml").write_text(line)
    assert message in mistakes(folder)


def test_a_translation_lists_all_that_is_still_english(own_study):
    folder = own_study("online")
    assert not list(untranslated(study_in(folder)))
    set_key(folder, "language", '"he"')
    edit(folder / "texts.toml", 'continue = "Continue"', 'continue = "המשך"')
    (folder / "texts/consent.md").write_text("# השתתפתי במחקר", encoding="utf-8")
    asked = {(file, place): text for file, place, text in untranslated(study_in(folder))}
    for place in ("title", "words", "plural", "questions[1].prompt", "direction"):
        assert ("study.toml", place) in asked
    assert ("texts/story.md", "") in asked
    assert ("texts/consent.md", "") not in asked
    assert "cancel" in asked["texts.toml", "general"]
    assert "continue" not in asked["texts.toml", "general"]


@pytest.mark.parametrize(
    ("source", "file", "place"),
    [
        ("norming", "trials.csv", "prompt"),
        ("norming", "trials.csv", "low_label"),
        ("norming", "texts/blocks/naming.md", ""),
        ("sampling", "conditions/sampling/learner/texts/story.md", ""),
    ],
)
def test_english_is_found_in_a_table_and_a_conditions_folder(source, file, place):
    study = built_in_study(source).study
    german = study.settings.model_copy(update={"language": "de"})
    found = queries(study.model_copy(update={"settings": german}))
    assert (file, place) in {(each.file, each.place) for each in found}


def test_texts_that_a_study_lacks_are_shown_in_english():
    shown = with_defaults({"general": {"continue": "Weiter"}})
    assert shown["general"] == english_texts()["general"] | {"continue": "Weiter"}
    assert shown.keys() == english_texts().keys()
