"""Studies coming in and going out as folders."""

import io
import stat
import wave
import zipfile
from pathlib import Path
from unicodedata import normalize

import pytest
from PIL import Image

from blick.editing import zips
from blick.editing.documents import ROWS
from blick.editing.intake import MAX_FILES
from blick.participation.catalogue import Catalogue, list_versions, read_asset
from blick.storage.location import Location
from blick.study.folders import BUILT_INS
from blick.study.loading import load_study
from blick.study.stand_ins import source_digest, stand_in
from blick.web.startup import prepare
from blick_analysis.formats.errors import InputError
from tests.dashboard.desk import Desk
from tests.editor.drafting import PLACE, Draft, call, files_in, photograph, refusal, zip_of
from tests.support.sites import built_in_study, edit

OBJECTS = "objects.csv"


def digests(admin, name):
    with admin.site.database.read() as connection:
        return [version.digest for version in list_versions(connection, name)]


@pytest.fixture
def with_photographs(own_study):
    folder = own_study("online")
    for name, colour in (("pig", "pink"), ("mutt", "brown")):
        (folder / f"pictures/{name}.svg").unlink()
        (folder / f"pictures/{name}.JPG").write_bytes(photograph(colour))
        edit(folder / "objects.csv", f"{name}.svg", f"{name}.JPG")
    return folder


def test_each_built_in_study_makes_a_draft_that_is_the_same_study(admin, tmp_path):
    for name in BUILT_INS:
        draft = Draft.begun(admin, f"our-{name}", name)
        assert draft.checks()["mistakes"] == 0
        ours = load_study(str(draft.download(tmp_path))).study
        assert (
            ours.model_copy(update={"name": name}).digest() == built_in_study(name).study.digest()
        )


def test_a_zip_comes_back_as_the_same_version_without_the_cameras_data(
    admin, with_photographs, tmp_path
):
    (with_photographs / "Ethik für alle.txt").write_text("Approved", encoding="utf-8")
    files, original = files_in(with_photographs), load_study(str(with_photographs))
    extras = {"__MACOSX/._study.toml": b"\0", "blick-data/blick.db": PLACE}
    draft = Draft.begun(admin, "ours", "zip", zip_of(files | extras, "My study/")).publish()
    back = draft.download(tmp_path / "back", version=1)
    assert digests(admin, "ours") == [original.study.digest()]
    assert load_study(str(back)) == original
    assert files_in(back).keys() == files.keys()
    changed = {path for path, data in files_in(back).items() if data != files[path]}
    assert changed == {"pictures/pig.JPG", "pictures/mutt.JPG"}
    assert Image.open(back / "pictures/pig.JPG").size == (640, 480)

    again = Draft.begun(admin, "again", "zip", zip_of(files_in(back)))
    assert files_in(again.download(tmp_path / "again")) == files_in(back)
    assert not any(PLACE in data for data in files_in(admin.site.location.data).values())


class Unflagged(zipfile.ZipInfo):
    """An entry whose name is these bytes, with nothing to say how they are encoded."""

    def __init__(self, name):
        super().__init__(name.decode("cp437"))

    def _encodeFilenameFlags(self):
        return self.filename.encode("cp437"), self.flag_bits


SYSTEMS = {
    "Mac": (
        lambda path: normalize("NFD", path).encode(),
        ["Wörter/", "Wörter/.DS_Store", "__MACOSX/Wörter/._study.toml"],
    ),
    "Windows": (lambda path: path.encode("cp850"), ["Wörter/Thumbs.db", "Wörter/~$objects.xlsx"]),
    "PowerShell": (lambda path: path.replace("/", "\\").encode(), ["Wörter/pictures/"]),
}


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_zip_holds_the_same_files_whichever_system_made_it(system, tmp_path):
    encoded, clutter = SYSTEMS[system]
    paths = ["Wörter/study.toml", "Wörter/pictures/Bär.svg", *clutter]
    (tmp_path / "a.zip").write_bytes(zip_of({Unflagged(encoded(path)): b"" for path in paths}))
    with zips.open_guarded(tmp_path / "a.zip") as file:
        assert list(zips.folder_in(file).files) == ["study.toml", "pictures/Bär.svg"]


def test_a_picture_cannot_pass_itself_off_as_another(admin, draft):
    def published_as_the_pig(draft, content):
        pig = next(row for row, cells in draft.rows(OBJECTS).items() if cells["object"] == "pig")
        draft.set("pictures/pig.webp", to=content)
        draft.set(OBJECTS, ROWS, pig, "image", to="pictures/pig.webp")
        draft.publish()
        with admin.site.database.read() as connection:
            asset = Catalogue().version(connection, draft.name, 1).study.pictures["pig"]
            red, _, blue = Image.open(io.BytesIO(read_asset(connection, asset))).getpixel((0, 0))
        return "red" if red > blue else "blue"

    real, other = photograph("red", (64, 64)), io.BytesIO()
    Image.new("RGB", (64, 64), "blue").save(other, "WEBP")
    forged = stand_in(source_digest(real), other.getvalue())
    assert published_as_the_pig(draft, draft.upload("a.webp", forged)) == "blue"
    second = Draft.begun(admin, "second", "online")
    assert published_as_the_pig(second, second.upload("a.jpg", real)) == "red"


def test_a_served_folder_is_read_only_and_can_be_copied_or_downloaded(
    desk, with_photographs, tmp_path
):
    (with_photographs / "passwords.txt").write_text("not the study's", encoding="utf-8")
    admin = desk(with_photographs)
    assert "Rebuilt" in (
        Draft(admin, "ours").download(tmp_path / "early", version=1) / "study.toml"
    ).read_text(encoding="utf-8")
    prepare(Location(tmp_path / "data"), (str(with_photographs),), replace=True)
    served = Draft(admin, "ours").look(version=1)
    assert "Copy to edit" in served.get("").text
    assert served.post("changes", "[]").status_code == 410
    back = served.download(tmp_path / "back", version=1)
    assert load_study(str(back)) == load_study(str(with_photographs))
    assert (back / "study.toml").read_bytes() == (with_photographs / "study.toml").read_bytes()
    assert not (back / "passwords.txt").exists()
    assert "already" in refusal(call(admin, "", name="ours", copy="ours/1", **{"from": "copy"}))
    copy = Draft.begun(admin, "theirs", "copy", copy="ours/1")
    assert copy.state["files"] == served.state["files"]


def test_versions_that_were_stored_without_their_files_are_rebuilt(site, tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "stored/0.1.0.zip") as archive:
        archive.extractall(tmp_path)
    admin = Desk(site("classic"))
    admin.log_in(password="a stored password")
    for name in (path.name for path in (tmp_path / "exports").iterdir()):
        for number, digest in enumerate(digests(admin, name), 1):
            folder = Draft(admin, name).download(tmp_path / f"back-{number}", version=number)
            assert load_study(str(folder)).study.digest() == digest
            settings = (folder / "study.toml").read_text(encoding="utf-8")
            assert "Rebuilt" in settings
            assert "exactly" not in settings


def link():
    entry = zipfile.ZipInfo("texts/consent.md")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


TOML = {"study.toml": b'title = "a"'}
BAD_ZIPS = {
    "no zip": lambda: b"hello",
    "holds no study.toml": lambda: zip_of({"a.txt": b""}),
    "several studies": lambda: zip_of({"a/study.toml": b"", "b/study.toml": b""}),
    "outside the study": lambda: zip_of(TOML | {"pictures/../../a.svg": b""}),
    "outside the study's": lambda: zip_of(TOML | {"/tmp/a.svg": b""}),
    "is a link": lambda: zip_of(TOML | {link(): b"../../notes.md"}),
    "at most 8 parts": lambda: zip_of(TOML | {"a/" * 9 + "b.txt": b""}),
    "at most 2,000 files": lambda: zip_of(TOML | {f"{n}.txt": b"" for n in range(MAX_FILES)}),
    "2,000 files": lambda: zip_of({f"{n:0200}": b"" for n in range(9000)}, "", zipfile.ZIP_STORED),
    "another file": lambda: zip_of(TOML | {"a.txt": b"1", "A.txt": b"2"}),
    "Deflate": lambda: zip_of(TOML, method=zipfile.ZIP_BZIP2),
    "study.toml: ": lambda: zip_of({"study.toml": b"title = "}),
    "study.toml: the zip is damaged": lambda: zip_of(TOML, "", zipfile.ZIP_STORED).replace(
        b'"a"', b'"b"'
    ),
}


def test_a_bad_zip_is_refused_with_its_cause_and_leaves_nothing(admin):
    for cause, make in BAD_ZIPS.items():
        assert cause in refusal(call(admin, "", make(), name="ours", **{"from": "zip"}))
    assert Draft(admin, "ours").get("").status_code == 404


def test_a_zip_that_unpacks_to_too_much_is_refused_unread(tmp_path):
    data = bytearray(zip_of(TOML | {"big.png": b""}))
    size = data.rindex(b"PK\x01\x02") + 24
    data[size : size + 4] = (zips.MAX_UNPACKED_BYTES + 1).to_bytes(4, "little")
    (tmp_path / "a.zip").write_bytes(data)
    with zips.open_guarded(tmp_path / "a.zip") as file, pytest.raises(InputError, match="500 MB"):
        zips.folder_in(file)


def test_a_zip_with_mistakes_is_taken_and_says_what_was_left_out(admin):
    files = {"study.toml": b'titel = "a"', "pictures/a.png": b"no picture"}
    draft = Draft.begun(admin, "ours", "zip", zip_of(files))
    assert "pictures/a.png" in draft.get("").text
    assert ["study.toml", "titel"] in [each["path"] for each in draft.checks()["problems"]]


def test_uploads_are_what_they_claim_to_be(admin, draft):
    sound = io.BytesIO()
    with wave.open(sound, "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(1600))
    content = draft.upload("hello.wav", sound.getvalue(), recording="")
    assert admin.get(f"/editor/files/{content}.wav").data == sound.getvalue()
    assert "no sound" in refusal(call(admin, "files", b"text", name="a.mp3", recording=""))
    assert "no JPEG" in refusal(call(admin, "files", sound.getvalue(), name="../a.png"))
    assert "ends in" in refusal(call(admin, "files", b"<html>", name="a.html"))
    assert call(admin, "files", bytes(50_000_001), name="a.png").status_code == 413
    content = draft.upload("a.svg", b'<svg xmlns="http://www.w3.org/2000/svg"><script/></svg>')
    assert "sandbox" in admin.get(f"/editor/files/{content}.svg").headers["Content-Security-Policy"]
    assert admin.get(f"/editor/files/{content}.js").status_code == 404
