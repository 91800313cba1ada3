"""Turning a lab's pictures and recordings into what participants are sent."""

import re
from dataclasses import dataclass
from hashlib import sha256
from io import BytesIO
from pathlib import PurePath

from lxml import etree
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from blick.study.folders import StudyFolder
from blick_analysis.formats.errors import InputError

MAX_FILE_BYTES = 50_000_000
MAX_PIXELS = 120_000_000
MAX_SERVED_BYTES = 2_000_000
LONGEST_SIDE = 640
PHOTOGRAPHS = (".jpg", ".jpeg", ".png", ".webp")
RECORDINGS = (".mp3", ".m4a", ".ogg", ".wav")

Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow's own limit warns about some phones' photographs.

SVG = "{http://www.w3.org/2000/svg}"
KEPT_NAMESPACES = ("{http://www.w3.org/1999/xlink}href", "{http://www.w3.org/XML/1998/namespace}")
UNDRAWN = {f"{SVG}{tag}" for tag in ("title", "desc", "metadata", "script", "foreignObject")}


@dataclass(frozen=True)
class Asset:
    name: str
    data: bytes


def read_picture(folder: StudyFolder, relative: str) -> Asset:
    suffix = PurePath(relative).suffix.lower()
    if suffix != ".svg" and suffix not in PHOTOGRAPHS:
        raise InputError(f"{relative}: a picture must be a JPEG, PNG, WebP or SVG file")
    source = folder.read(relative, MAX_FILE_BYTES)
    try:
        served = _anonymous_svg(source) if suffix == ".svg" else _small_upright_webp(source)
    except UnidentifiedImageError as error:
        raise InputError(f"{relative}: the file holds no JPEG, PNG or WebP picture") from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{relative}: the picture cannot be used: {error}") from error
    if len(served) > MAX_SERVED_BYTES:
        raise InputError(f"{relative}: the drawing is over 2 MB; save it as a PNG")
    return _asset(source, served, ".svg" if suffix == ".svg" else ".webp")


def read_recording(folder: StudyFolder, relative: str) -> Asset:
    suffix = PurePath(relative).suffix.lower()
    if suffix not in RECORDINGS:
        raise InputError(f"{relative}: a recording must end in {', '.join(RECORDINGS)}")
    data = folder.read(relative, MAX_SERVED_BYTES)
    return _asset(data, data, suffix)


def _asset(source: bytes, served: bytes, suffix: str) -> Asset:
    # Named after the source, so that a newer encoder does not make a new version of the study.
    return Asset(sha256(source).hexdigest()[:24] + suffix, served)


def _small_upright_webp(source: bytes) -> bytes:
    picture: Image.Image = Image.open(BytesIO(source), formats=("JPEG", "PNG", "WEBP"))
    if picture.width * picture.height > MAX_PIXELS:
        raise ValueError(f"it has over {MAX_PIXELS // 10**6} million pixels")
    if picture.mode.startswith("I"):
        picture = picture.point(lambda grey: grey / 256)  # Converting alone clips 16-bit greys.
    if picture.mode not in ("RGB", "CMYK") or picture.has_transparency_data:
        picture = picture.convert("RGBA")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    picture = ImageOps.exif_transpose(picture)
    if profile := picture.info.get("icc_profile"):
        picture = _in_srgb(picture, ImageCms.ImageCmsProfile(BytesIO(profile)))
    out = BytesIO()
    picture.save(out, "WEBP", quality=82, exif=b"", icc_profile=b"", xmp=b"")
    return out.getvalue()


def _in_srgb(picture: Image.Image, profile: ImageCms.ImageCmsProfile) -> Image.Image:
    """Phones shoot in wider colour spaces, which look washed out once the profile is dropped."""
    if profile.profile.xcolor_space.strip() not in picture.mode:
        return picture
    mode = "RGBA" if picture.mode == "RGBA" else "RGB"
    srgb = ImageCms.createProfile("sRGB")
    return ImageCms.profileToProfile(picture, profile, srgb, outputMode=mode) or picture


def _anonymous_svg(source: bytes) -> bytes:
    """Drawing programs keep titles, layer names and file names, which would teach the answer."""
    parser = etree.XMLParser(remove_comments=True, remove_pis=True)
    root = etree.fromstring(source, parser)
    if root.tag != f"{SVG}svg":
        raise ValueError('it does not start with <svg xmlns="http://www.w3.org/2000/svg">')
    unwanted = {node.tag for node in root.iter() if not node.tag.startswith(SVG)} | UNDRAWN
    etree.strip_elements(root, *unwanted, with_tail=False)
    for node in root.iter():
        for attribute in map(str, node.keys()):
            foreign = attribute[0] == "{" and not attribute.startswith(KEPT_NAMESPACES)
            if foreign or attribute.startswith(("on", "data-", "aria-")) or attribute == "name":
                del node.attrib[attribute]
    box = root.get("viewBox", "").replace(",", " ").split()
    # Browsers disagree about the size on a canvas of a drawing that states none of its own.
    if len(box) == 4 and any(root.get(side, "%").endswith("%") for side in ("width", "height")):
        root.attrib.update({"width": box[2], "height": box[3]})
    _rename_ids_and_classes(root)
    etree.cleanup_namespaces(root)
    return etree.tostring(root)


def _rename_ids_and_classes(root: etree._Element) -> None:
    names: dict[str, str] = {}

    def renamed(name: str) -> str:
        return names.setdefault(name, f"n{len(names)}")

    def in_urls(text: str) -> str:
        return re.sub(r"""(url\(\s*['"]?#)([^'")\s]+)""", lambda m: m[1] + renamed(m[2]), text)

    def in_selector(rule: re.Match[str]) -> str:
        return re.sub(r"([.#])([^\W\d][\w-]*)", lambda m: m[1] + renamed(m[2]), rule[0])

    for node in root.iter():
        for key, raw in node.items():
            attribute, value = str(key), str(raw)
            if attribute in ("id", "class"):
                node.set(attribute, " ".join(map(renamed, value.split())))
            elif attribute.endswith("href") and value.startswith("#"):
                node.set(attribute, "#" + renamed(value[1:]))
            elif attribute.endswith("href") and not value.startswith("data:"):
                raise ValueError(f"it links to {value[:60]}; embed that, or save it as a PNG")
            else:
                node.set(attribute, in_urls(value))
        if node.tag == f"{SVG}style" and node.text:
            css = re.sub(r"(?s)/\*.*?(\*/|$)", "", node.text)
            node.text = in_urls(re.sub(r"(?:^|(?<=[{}]))[^{}]*\{", in_selector, css))
