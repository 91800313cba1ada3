"""Turning a lab's pictures and recordings into what participants are sent."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from io import BytesIO

from PIL import Image, ImageCms, UnidentifiedImageError
from tinytag import TinyTag, TinyTagException

from blick.study.folders import StudyFile, StudyFolder
from blick.study.stand_ins import served_form, source_digest
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.photographs import KINDS, UNREADABLE, small_upright
from blick_analysis.formats.svg import anonymous_svg

MAX_FILE_BYTES = 50_000_000
MAX_SERVED_BYTES = 2_000_000
LONGEST_SIDE = 640
# What every browser plays, by the start of its media type. An iPad plays no Ogg before iOS 18.4.
_PLAYABLE = {
    ".mp3": r"audio/mpeg$",
    ".m4a": r'audio/mp4; codecs="mp4a',
    ".wav": r'audio/wav; codecs="(1|3|FFFE)"',
}


@dataclass(frozen=True)
class Asset:
    name: str
    data: bytes


def read_picture(folder: StudyFolder, relative: str) -> Asset:
    file = folder.file(relative, MAX_FILE_BYTES)
    is_drawing = relative.lower().endswith(".svg")
    name = _asset_name(file, ".svg" if is_drawing else ".webp")
    try:
        served = folder.served(name) or (anonymous_svg if is_drawing else _photograph)(file.read())
    except UnidentifiedImageError as error:
        raise InputError(f"{relative}: the file holds no {KINDS} picture") from error
    except UNREADABLE as error:
        raise InputError(f"{relative}: the picture cannot be used: {error}") from error
    if len(served) > MAX_SERVED_BYTES:
        raise InputError(f"{relative}: the drawing is over 2 MB; save it as a PNG")
    return Asset(name, served)


def read_recording(folder: StudyFolder, relative: str) -> Asset:
    """It goes by what the file holds, since phones and converters do not all name files truly."""
    file = folder.file(relative, MAX_SERVED_BYTES)
    data, remedy = file.read(), "save it as MP3, M4A (AAC) or WAV"
    try:
        sound = TinyTag.get(file_obj=BytesIO(data), tags=False)
    except TinyTagException as error:
        raise InputError(f"{relative}: the file holds no sound; {remedy}") from error
    if not sound.duration:
        raise InputError(f"{relative}: the file holds no sound; {remedy}")
    for suffix, media_type in _PLAYABLE.items():
        if re.match(media_type, sound.mime_type or ""):
            return Asset(_asset_name(file, suffix), data)
    raise InputError(f"{relative}: iPads or other browsers cannot play {sound.mime_type}; {remedy}")


def same_pictures(pictures: Mapping[str, str]) -> Iterator[list[str]]:
    """Each group of objects that have one picture between them."""
    by_asset = defaultdict(list)
    for name, asset in pictures.items():
        by_asset[asset].append(name)
    return (names for names in by_asset.values() if len(names) > 1)


def _asset_name(file: StudyFile, suffix: str) -> str:
    # Named after the source, so that a newer encoder does not make a new version of the study.
    return (file.sha256[:24] or source_digest(file.read())) + suffix


def _photograph(data: bytes) -> bytes:
    picture = small_upright(data, LONGEST_SIDE)
    return served_form(data) or _webp(picture)  # A stand-in is not encoded twice.


def _webp(picture: Image.Image) -> bytes:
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
