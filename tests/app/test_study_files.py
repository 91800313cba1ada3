"""`blick new`, `blick check`, and what they say about each kind of mistake."""

from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from blick.cli import main
from blick.schedule.plan import sample_plans
from blick.schedule.review import review
from blick.study.folders import BUILT_INS, find_study
from blick.study.loading import load_study
from blick_analysis.formats.errors import InputError
from tests.support.sites import built_in_study, edit, set_key


def blick(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def mistakes(folder):
    result = blick("check", folder)
    assert result.exit_code == 1
    return result.output


@pytest.mark.parametrize("name", BUILT_INS)
def test_a_copy_is_the_same_study(name, tmp_path):
    assert blick("new", tmp_path / name, "--from", name).exit_code == 0
    assert load_study(str(tmp_path / name)) == built_in_study(name)


def test_new_overwrites_nothing(tmp_path):
    (tmp_path / "study.toml").write_text("mine")
    assert "already exists" in blick("new", tmp_path).output
    assert (tmp_path / "study.toml").read_text() == "mine"


def test_check_prints_the_design_and_draws_the_pictures(tmp_path):
    result = blick("check", "order-effects", "--sheet", tmp_path / "sheet.png")
    assert "Crossed: order (one-first, three-first)" in result.output
    assert "dalmatian-1, mutt, terrier" in result.output
    assert "Expected length: about" in result.output
    assert len(Image.open(tmp_path / "sheet.png").getcolors(10**7)) > 10_000


def test_mistakes_in_several_files_are_named_together(own_study):
    folder = own_study(timing='"at once"')
    edit(folder / "study.toml", "familiarization = ", "familiarisation = ")
    edit(folder / "texts.toml", "[general]", '[general]\ncontinu = "On"')
    (folder / "pictures/pig.svg").unlink()
    (folder / "texts/consent.md").unlink()
    output = mistakes(folder)
    assert "has 5 mistakes" in output
    assert "study.toml, trials.familiarisation: unknown key; did you mean familiarization" in output
    assert (
        "study.toml, factors.timing: give 'simultaneous' or 'sequential', not 'at once'" in output
    )
    assert "texts.toml, general.continu: unknown key; did you mean continue?" in output
    assert "objects.csv, image of pig: pictures/pig.svg: the file is missing" in output
    assert "texts/consent.md: the file is missing" in output


@pytest.mark.parametrize(
    ("source", "keys", "message"),
    [
        ("classic", {"words": '["a", "b"]'}, "words: too few words: the trials need 12, and 2"),
        ("children", {"words": '["a", "b", "A"]'}, "words: a is listed twice"),
        ("classic", {"examples": "4"}, "trials.examples: 4 are needed, but animal has only 3"),
        ("classic", {"examples": "true"}, "trials.examples: give at least 2, not true"),
        ("classic", {"title": '""'}, "title: this cannot be empty"),
        ("classic", {"language": '"Deutsch"'}, "language: give a language tag such as de"),
        ("classic", {"plural": '"s"'}, "plural: give a pattern that holds {word}, not 's'"),
        ("classic", {"listed": '[["pig", "cow"]]'}, "set 1: cow is not in objects.csv"),
        ("children", {"response": '"grid"\nderived = false'}, "there are no trials"),
        ("classic", {"order": '["one-first", "one-first"]'}, "order lists a level twice"),
        ("classic", {"title": '"unclosed'}, "study.toml: Illegal character"),
        ("classic", {"service": '"prolific"'}, "prolific needs a code or a url"),
        ("classic", {"url": '"javascript:alert(1)"'}, "recruitment.finished.url"),
        ("classic", {"puppet": '"../ours/pictures/puppet.svg"'}, "inside the study's folder"),
        ("children", {"basic": "3"}, "trials.yes_no.basic: 3 questions are wanted"),
        ("children", {"name": '"Status"'}, "the column name status is taken"),
        ("children", {"min": "999"}, "questions[1]: min is above max"),
        ("sentences", {"counts": "[7]"}, "items.csv, line 2, sentences: 7 are needed"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_field(own_study, source, keys, message):
    assert message in mistakes(own_study(source, **keys))


def test_a_misnamed_recording_is_named(own_study):
    folder = own_study("children")
    (folder / "recordings").mkdir()
    for name in ("ask-question-fep.mp3", "ask-blick.mp3"):
        (folder / "recordings" / name).write_bytes(
            (Path(__file__).parent / "media/tone.mp3").read_bytes()
        )
    output = mistakes(folder)
    assert "has 1 mistake:" in output
    assert "recordings/ask-blick: no prompt has this name; did you mean" in output


def test_likely_slips_are_queried(own_study, tmp_path):
    folder = own_study("order-effects")
    assert review(find_study(str(folder))).problems == []
    edit(folder / "objects.csv", "labrador,test,,dog", "labrador,test,,dogs")
    edit(folder / "objects.csv", "basset-hound,test", "basset-hound,training")
    edit(folder / "objects.csv", "bee,test,,,animal", "bee,test,,,")
    output = " ".join(blick("check", folder, "--sheet", tmp_path / "sheet.png").output.split())
    assert "basic of labrador: no other object is in dogs; did you mean dog?" in output
    assert "superordinate of bee: this test object is in no category" in output
    assert "no test object matches dalmatian-1 at just the basic level" in output


def test_common_slips_get_advice(own_study):
    folder = own_study(order='"one-first"\norder = "three-first"')
    (folder / "objects.csv").rename(folder / "objects.numbers")
    output = mistakes(folder)
    assert "The file already has this setting or section" in output
    assert "objects.csv: the file is missing; did you mean objects.numbers?" in output


def test_a_taxonomy_that_is_no_tree_is_refused(own_study):
    folder = own_study()
    edit(folder / "objects.csv", "mutt,training,,dog,animal", "mutt,training,,dog,vehicle")
    assert "objects.csv, line 5: the taxonomy is no tree" in mistakes(folder)


def test_a_study_too_long_to_finish_is_refused(own_study):
    folder = own_study()
    with (folder / "objects.csv").open("a") as objects:
        objects.writelines(f"more{n},test,,,animal,,pictures/pig.svg\n" for n in range(100))
    assert "over the limit of 5000" in mistakes(folder)


def test_a_translation_must_be_whole_but_english_need_not_be(own_study):
    folder = own_study()
    edit(folder / "texts.toml", 'continue = "Continue"', "")
    assert load_study(str(folder)).study.texts["general"]["continue"] == "Continue"
    set_key(folder, "language", '"ar"')
    assert "general.continue: the translation is missing" in mistakes(folder)


def test_placeholders_and_plural_forms_are_checked(own_study):
    folder = own_study()
    edit(folder / "texts.toml", 'continue = "Continue"', 'continue = "On, {name}"')
    edit(folder / "texts.toml", 'yes = "Yes"', 'yes = { one = "Yes" }')
    output = mistakes(folder)
    assert "general.continue: {name} is unknown here" in output
    assert "ask.yes: plural forms are" in output


def test_irregular_plurals_and_plural_patterns(own_study):
    folder = own_study("children", words='["a", ["b", "bee"], "c"]', plural='"ma{word}"')
    forms = load_study(str(folder)).study.settings.word_forms()
    assert forms == [("a", "maa"), ("b", "bee"), ("c", "mac")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them_give_the_same_study(own_study, encoding):
    folder = own_study(folder="classic")
    for name in ("study.toml", "texts.toml", "texts/consent.md", "objects.csv"):
        text = (folder / name).read_text(encoding="utf-8")
        if name == "objects.csv":
            text = "Our objects\n\n" + text.replace(",", ";").replace("object;set", "Object;SET")
        (folder / name).write_text(text, encoding=encoding, newline="\r\n")
    assert load_study(str(folder)) == built_in_study("classic")


NOISE = st.sampled_from([*'"[]{}=,|\n\0-.#0é', "1e999", "nan", "true", "[[x]]", "../"])


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("online", "study.toml"),
        ("online", "objects.csv"),
        ("sentences", "texts.toml"),
        ("sentences", "items.csv"),
        ("online", "pictures/puppet.svg"),
    ],
)
def test_a_damaged_file_gives_a_study_or_a_message(own_study, source, name):
    folder = own_study(source)
    if source == "online":  # One tiny picture for all keeps each try quick.
        for picture in (folder / "pictures").glob("*.svg"):
            if picture.stem != "puppet":
                picture.write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    lines = (folder / name).read_text(encoding="utf-8").splitlines()
    lines = [line for line in lines if line and not line.startswith("#")]
    text, refusals = "\n".join(lines), []

    @given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), NOISE), min_size=1, max_size=3))
    def damage(changes):
        damaged = text
        for place, length, noise in changes:
            start = int(place * len(damaged))
            damaged = damaged[:start] + noise + damaged[start + length :]
        (folder / name).write_text(damaged, encoding="utf-8")
        try:
            assert all(sample_plans(load_study(str(folder)).study))
        except InputError as error:
            refusals.append(str(error))

    damage()
    assert refusals
    assert all(any(file in text for file in (".toml", ".csv")) for text in refusals)


def test_an_unknown_study_lists_the_built_ins(tmp_path):
    assert "nor a built-in study (classic, children" in mistakes(tmp_path)
