from dataclasses import replace
from io import BytesIO
from pathlib import Path

import pytest
from PIL import ExifTags, Image, ImageChops, ImageCms

from blick.study.folders import BUILT_IN_FOLDER, StudyFolder, files_in
from blick.study.media import read_picture
from blick.study.stored_pictures import publishable
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.pictures import thumbnail

DRAWINGS = sorted(BUILT_IN_FOLDER.glob("*/pictures/*.svg"))
EDITORS_DRAWING = """<?xml version="1.0"?><!-- a poodle -->
<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"
  xmlns:ink="http://www.inkscape.org/namespaces/inkscape" ink:docname="poodle.svg"
  viewBox="0 0 10 10" aria-label="poodle" onload="poodle()">
  <title>poodle</title><desc>poodle</desc><script>poodle()</script><ink:view id="poodle-view"/>
  <style>/* poodle */ .poodle-fur { fill: #abc; opacity: .9 } #poodle-ear { fill: url(#poodle) }
  </style>
  <linearGradient id="poodle"><stop stop-color="red"/></linearGradient>
  <g ink:label="poodle" data-name="poodle"><rect class="poodle-fur" width="5" height="9"/>
  <rect id="poodle-ear" x="5" width="2" height="2"/><use xlink:href="#poodle-ear" y="4"/></g></svg>
"""


NESTED_USES = "".join(f'<g id="{n + 1}">' + f'<use href="#{n}"/>' * 10 + "</g>" for n in range(9))


def svg(content):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9">{content}</svg>'


def served(path):
    return read_picture(StudyFolder("ours", files_in(path.parent)), path.name).data


def look_the_same(svg, other):
    one, two = (thumbnail(each, ".svg") for each in (svg, other))
    assert len(one.getcolors(10**6)) > 2
    return ImageChops.difference(one, two).getbbox() is None


def test_the_built_in_drawings_are_distinct_light_and_unchanged_by_serving():
    sources = {path.read_bytes() for path in DRAWINGS}
    assert len(sources) == len(DRAWINGS) == 119
    assert sum(map(len, sources)) < 900_000
    assert all(look_the_same(path.read_bytes(), served(path)) for path in DRAWINGS)


def test_an_editors_drawing_loses_its_names_and_keeps_its_look(tmp_path):
    (tmp_path / "a.svg").write_text(EDITORS_DRAWING)
    assert b"poodle" not in served(tmp_path / "a.svg")
    assert look_the_same(EDITORS_DRAWING.encode(), served(tmp_path / "a.svg"))


@pytest.mark.parametrize(
    "outward",
    [
        '<style>@import "//elsewhere.test/a.css"; @IMPORT url(//elsewhere.test);</style>',
        "<style>@font-face { src: u\\72l(https://elsewhere.test/a.woff) }</style>",
        '<style>g { background: image-set("//elsewhere.test" 1x) }</style>',
        '<style><g/>@import "//elsewhere.test";</style>',
        """<g style="cursor: URL( '//elsewhere.test' )" fill="url(//elsewhere.test#a)"/>""",
        '<a><set attributeName="href" to="javascript:elsewhere()"/></a>',
        '<a><animate attributeName="xlink:href" values="javascript:elsewhere()"/></a>',
        '<a href="data:text/html,elsewhere"/>',
    ],
)
def test_a_drawing_fetches_and_runs_nothing_even_if_it_was_stored_so(tmp_path, outward):
    drawing = svg(outward + '<style>circle { fill: red }</style><circle r="8"/>')
    (tmp_path / "a.svg").write_text(drawing)
    data = served(tmp_path / "a.svg")
    assert b"elsewhere" not in data
    assert publishable("a.svg", drawing.encode()) == publishable("a.svg", data) == data
    assert look_the_same(svg('<circle r="8" fill="red"/>').encode(), data)


def test_an_iphones_photograph_is_served_upright():
    picture = Image.open(BytesIO(served(Path(__file__).parent / "media/sideways.heic")))
    assert picture.size == (64, 96)
    assert picture.getpixel((32, 10))[0] > 230 > 25 > picture.getpixel((32, 86))[0]


def test_a_photograph_that_is_stored_is_not_encoded_again(tmp_path):
    Image.new("RGB", (9, 9)).save(tmp_path / "a.png")
    folder = StudyFolder("ours", files_in(tmp_path))
    stored = {read_picture(folder, "a.png").name: b"as stored"}
    assert read_picture(replace(folder, served=stored.get), "a.png").data == b"as stored"
    Image.new("RGB", (9, 8)).save(tmp_path / "a.png")
    assert read_picture(replace(folder, served=stored.get), "a.png").data != b"as stored"


def test_a_cameras_photograph_is_served_upright_small_and_without_metadata(tmp_path):
    photograph = Image.new("RGB", (4000, 3000), "blue")
    photograph.paste("red", (0, 0, 2000, 3000))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.Base.ImageDescription] = "my poodle"
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    photograph.save(tmp_path / "IMG.JPG", exif=exif, icc_profile=profile, comment="poodle")
    data = served(tmp_path / "IMG.JPG")
    picture = Image.open(BytesIO(data))
    assert picture.size == (480, 640)
    assert picture.getpixel((240, 50))[0] > 240 > 15 > picture.getpixel((240, 600))[0]
    assert b"poodle" not in data
    assert not picture.getexif()
    assert not picture.info.get("icc_profile")


@pytest.mark.parametrize(
    ("name", "mode", "colour", "expected"),
    [
        ("a.png", "RGBA", (0, 0, 0, 0), (0, 0, 0, 0)),
        ("a.png", "I;16", 32768, (128, 128, 128, 255)),
        ("a.png", "1", 1, (255, 255, 255, 255)),
        ("a.jpg", "CMYK", (0, 255, 255, 0), (255, 0, 0, 255)),
        ("a.jpg", "L", 100, (100, 100, 100, 255)),
        *(
            (f"a.{kind}", "RGB", (0, 200, 0), (0, 200, 0, 255))
            for kind in ("webp", "gif", "bmp", "tiff", "jfif")
        ),
    ],
)
def test_colours_survive_in_every_mode(tmp_path, name, mode, colour, expected):
    Image.new(mode, (900, 900), colour).save(tmp_path / name)
    pixel = Image.open(BytesIO(served(tmp_path / name))).convert("RGBA").getpixel((9, 9))
    assert pixel == pytest.approx(expected, abs=4)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jpg", "words", "holds no JPEG, PNG, WebP, GIF, BMP, TIFF or HEIC picture"),
        ("a.heic", "", "holds no JPEG"),
        ("a.svg", svg(f'<rect id="0"/>{NESTED_USES}'), "repeat or nest too much"),
        ("a.svg", svg('<g id="a"><use href="#a"/></g>'), "repeat or nest too much"),
        ("a.svg", "<svg", "cannot be used"),
        ("a.svg", "<html/>", "does not start with <svg"),
        ("a.svg", EDITORS_DRAWING.replace('"#poodle-ear"', '"dog.png"'), "it links to dog.png"),
        ("a.svg", '<!DOCTYPE a [<!ENTITY b SYSTEM "secret">]><svg>&b;</svg>', "cannot be used"),
    ],
)
def test_an_unusable_picture_is_refused_with_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        served(tmp_path / name)


def test_pictures_past_the_limits_are_refused(tmp_path):
    Image.new("1", (12_000, 11_000)).save(tmp_path / "wide.png")
    with pytest.raises(InputError, match="over 120 million"), pytest.warns(match="exceeds limit"):
        served(tmp_path / "wide.png")
    with (tmp_path / "heavy.jpg").open("wb") as heavy:
        heavy.truncate(50_000_001)
    with pytest.raises(InputError, match="over the limit of 50 MB"):
        served(tmp_path / "heavy.jpg")
