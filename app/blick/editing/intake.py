"""Which files a draft may hold, and the form in which they are kept."""

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import PurePosixPath

from blick.editing.contents import Content, FileEntry, content_of, folder_holding, vouched_for
from blick.study.folders import MAX_DEPTH, StudyFolder
from blick.study.media import MAX_SERVED_BYTES, read_picture, read_recording
from blick.study.stand_ins import served_form, source_digest, stand_in
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.folder import is_clutter
from blick_analysis.formats.tables import folded

MAX_FILES = 2000
MAX_STUDY_BYTES = 100_000_000
MAX_PATH_LENGTH = 200
PICTURE_ENDINGS = (
    *(".svg", ".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif"),
    *(".bmp", ".tif", ".tiff", ".heic", ".heif"),
)


def check_path(path: str) -> None:
    """It must unpack inside the study's folder, on any system."""
    parts = path.split("/")
    if {"", ".."} & set(parts) or re.search(r"[\\:\x00-\x1f]", path) or is_clutter(path):
        raise InputError(f"{path!r} is no name for a file inside a study's folder.")
    if len(parts) > MAX_DEPTH or len(path) > MAX_PATH_LENGTH:
        raise InputError(
            f"{path[:60]}…: a path has at most {MAX_DEPTH} parts and {MAX_PATH_LENGTH} characters."
        )


def check_count(files: int) -> None:
    if files > MAX_FILES:
        raise InputError(f"A study holds at most {MAX_FILES:,} files.")


def check_size(entries: Iterable[FileEntry]) -> None:
    if sum(entry.size for entry in entries) > MAX_STUDY_BYTES:
        raise InputError(f"A study's files take at most {MAX_STUDY_BYTES // 10**6} MB in all.")


def check_listing(listing: Mapping[str, FileEntry]) -> None:
    check_count(len(listing))
    check_size(listing.values())
    _check_distinct(listing)


def _check_distinct(paths: Collection[str]) -> None:
    taken = {folded(path.rpartition("/")[0]) for path in paths}
    taken |= {str(parent) for path in taken for parent in PurePosixPath(path).parents}
    for path in paths:
        if folded(path) in taken:
            raise InputError(f"{path}: another file or folder has this name.")
        taken.add(folded(path))


def kept_form(folder: StudyFolder, path: str) -> Content:
    """A photograph as participants see it, without its metadata. Any other file as it is."""
    if not path.lower().endswith(PICTURE_ENDINGS):
        return content_of(folder.read(path, MAX_SERVED_BYTES))
    asset, data = read_picture(folder, path), folder.files[path].read()
    return content_of(data) if served_form(data) else reduced(data, {asset.name: asset.data})


def reduced(data: bytes, assets: Mapping[str, bytes]) -> Content:
    """A stand-in, if one of the assets was made from this photograph or oversized drawing."""
    digest = source_digest(data)
    names = [f"{digest}.webp", *[f"{digest}.svg"] * (len(data) > MAX_SERVED_BYTES)]
    return vouched_for(
        next((stand_in(name, assets[name]) for name in names if name in assets), data)
    )


def uploaded(name: str, data: bytes, is_recording: bool) -> Content:
    """A single picture or recording, if participants could be sent it."""
    name = re.sub(r"[/\\]", "-", name)
    folder = folder_holding("", {name: data})
    if is_recording:
        return content_of(read_recording(folder, name).data)
    if not name.lower().endswith(PICTURE_ENDINGS):
        raise InputError(f"{name}: a picture's name ends in one of {' '.join(PICTURE_ENDINGS)}")
    return kept_form(folder, name)
